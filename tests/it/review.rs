//! Review has no dead ends: each way out, taken through the actions that the console and the commands share.

mod decisions;

use faturista::actions::links;
use faturista::actions::review;
use faturista::app::ActionResult;
use faturista::fiscal::Decisions;
use faturista::fiscal::ReasonCode::{self, *};
use faturista::fiscal::lifecycle::SaleStatus::{self, Issued, Review, Skipped};
use faturista::sandbox::{
    Effect, Fault, HeldDocument, HeldState, HeldType, LineSpec, Operation, Sale, SaleSpec, TaxSpec,
};
use faturista::store::SaleId;
use faturista::store::billing::timeline::{self, TimelineEvent};
use serde_json::json;

use crate::world::{ACTOR, DAY, Provider, Seller, World, on_both_providers, refusal};

/// A person with one sale open.
struct Desk<'a> {
    world: &'a World,
    seller: &'a Seller,
    sale: Sale,
    id: SaleId,
}

impl<'a> Desk<'a> {
    fn at(world: &'a World, seller: &'a Seller, sale: Sale) -> Self {
        world.process(seller, &sale.events);
        Self { world, seller, id: world.sale(seller, &sale.id).id, sale }
    }

    fn new(world: &'a World, seller: &'a Seller, spec: &SaleSpec) -> Self {
        Self::at(world, seller, seller.shop.invoice(spec))
    }

    fn settled<T>(&self, result: ActionResult<T>) -> ActionResult<T> {
        self.world.settle();
        result
    }

    fn retry(&self) -> ActionResult<bool> {
        Ok(self.settled(review::retry(&self.world.app, ACTOR, self.id, None))? == review::Retried::Queued)
    }

    fn decide(&self, decisions: Decisions) -> ActionResult<()> {
        self.settled(faturista::actions::decisions::decide(&self.world.app, ACTOR, self.id, None, decisions, false))
    }

    fn exclude(&self) -> ActionResult<()> {
        self.settled(review::exclude(&self.world.app, ACTOR, self.id, None, "Faturada noutro programa"))?;
        Ok(())
    }

    fn confirm(&self, send_again: bool) -> ActionResult<()> {
        let act = if send_again { review::confirm } else { review::skip_follow_up };
        self.settled(act(&self.world.app, ACTOR, self.id, None))
    }

    fn link(&self, numbers: &str, accept_difference: bool) -> ActionResult<()> {
        let (app, row) = (&self.world.app, self.world.sale(self.seller, &self.sale.id));
        let links = links::read(app, &self.world.company(self.seller), &row, numbers)?;
        self.settled(links::link(app, ACTOR, self.id, None, links, accept_difference))?;
        Ok(())
    }

    fn by_hand(&self, total: i64) -> String {
        let today = self.world.company(self.seller).today();
        self.seller.books.issue_by_hand(HeldType::FR, today, "", total, None).number.unwrap()
    }

    #[track_caller]
    fn is(&self, state: SaleStatus, reasons: &[ReasonCode]) {
        let report = self.world.report(self.seller, &self.sale.id);
        assert_eq!((report.state, &report.reasons[..]), (state, reasons));
    }

    #[track_caller]
    fn document(&self) -> HeldDocument {
        self.is(Issued, &[]);
        self.seller.document(&self.sale.id)
    }
}

fn in_spain() -> SaleSpec {
    SaleSpec::of([LineSpec::new("Plano mensal", 1000).tax(TaxSpec::new("21", "ES"))])
}

#[test]
fn review_fix_and_retry_issue_the_same_sale() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller, &in_spain());
        desk.retry().unwrap();
        desk.is(Review, &[TaxUnmapped]);
        world.apply(seller, json!({"taxes": [seller.rule("21", "ES")]})).unwrap();
        world.process(seller, &desk.sale.events);
        desk.is(Review, &[TaxUnmapped]);
        assert!(desk.retry().unwrap());
        assert_eq!((desk.document().total, world.sales(seller).len()), (1210, 1));
        assert!(!desk.retry().unwrap(), "an issued sale is left as it is");
        assert_eq!(refusal(desk.exclude()), "already_issued");
    });
}

#[test]
fn one_fix_releases_every_sale_with_that_cause_and_no_other() {
    let world = World::new();
    let seller = world.toconline("oficina");
    let desks =
        [in_spain(), in_spain(), SaleSpec::new().customer_balance(5)].map(|spec| Desk::new(&world, &seller, &spec));
    let company = world.apply(&seller, json!({"taxes": [seller.rule("21", "ES"), seller.rule("23", "PT")]})).unwrap();
    let released =
        review::retry_all(&world.app, ACTOR, company.id, |sale| sale.state.reason_codes().contains(&TaxUnmapped));
    world.settle();
    assert_eq!(
        (released.unwrap(), desks.map(|desk| world.state(&seller, &desk.sale.id))),
        (2, [Issued, Issued, Review])
    );
}

#[test]
fn an_action_from_a_stale_page_is_refused() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller, &in_spain());
    let seen = Some(world.sale(&seller, &desk.sale.id).version);
    review::exclude(&world.app, ACTOR, desk.id, seen, "Venda de teste").unwrap();
    assert_eq!(refusal(review::retry(&world.app, ACTOR, desk.id, seen)), "changed_meanwhile");
    assert_eq!(refusal(review::exclude(&world.app, ACTOR, desk.id, None, " \n")), "note_missing");
}

#[test]
fn excluding_deletes_the_draft_and_can_be_undone() {
    on_both_providers(json!({"document": {"finalize": false}}), |world, seller| {
        let desk = Desk::new(world, seller, &SaleSpec::new());
        desk.exclude().unwrap();
        world.process(seller, &desk.sale.events);
        desk.is(Skipped, &[Excluded]);
        assert!(seller.books.documents().is_empty());
        world.apply(seller, json!({})).unwrap();
        desk.retry().unwrap();
        assert_eq!(desk.document().state, HeldState::Final);
    });
}

#[test]
fn documents_made_by_hand_are_read_compared_and_linked() {
    on_both_providers(json!({}), |world, seller| {
        let (desk, other) = (Desk::new(world, seller, &in_spain()), Desk::new(world, seller, &in_spain()));
        let (first, second) = (desk.by_hand(1000), desk.by_hand(210));
        assert_eq!(refusal(desk.link("FR WEB/99", false)), "document_unknown");
        assert_eq!(refusal(desk.link(&first, false)), "link_total");
        desk.link(&format!(" {} ;{second}\r\n{second}", first.to_lowercase()), false).unwrap();
        desk.is(Issued, &[]);
        assert_eq!(world.report(seller, &desk.sale.id).documents.len(), 2);
        assert_eq!(refusal(other.link(&first, true)), "document_taken");
        other.link(&other.by_hand(1200), true).unwrap();
        assert_eq!(seller.books.faults().calls(Operation::Create), 0);
    });
}

#[test]
fn promise_7_a_document_of_another_company_in_the_same_account_cannot_be_linked() {
    let world = World::new();
    let owner = world.invoicexpress("oficina");
    let neighbour = Seller { slug: "padaria".into(), shop: world.stripe.shop("padaria"), ..owner.clone() };
    world.apply(&neighbour, json!({"series": [{"name": "OUTRA"}]})).unwrap();
    let issued = Desk::new(&world, &owner, &SaleSpec::new());
    let desk = Desk::new(&world, &neighbour, &in_spain());
    for number in [issued.document().number.unwrap(), issued.by_hand(1210)] {
        assert_eq!(refusal(desk.link(&number, true)), "document_of_another");
    }
}

#[test]
fn promise_2_a_link_waits_until_the_provider_confirms_that_the_draft_is_gone() {
    on_both_providers(json!({"document": {"finalize": false}}), |world, seller| {
        let desk = Desk::new(world, seller, &SaleSpec::new());
        seller.books.faults().add(Fault::on(Operation::Delete, Effect::Throttle(3000)).times(1));
        desk.link(&desk.by_hand(1230), false).unwrap();
        assert!(world.sale(seller, &desk.sale.id).state.request().is_some());

        // Someone finalises it in the meantime, so the link comes too late.
        assert!(seller.books.finalise_by_hand(&seller.document(&desk.sale.id).id));
        world.run_for(DAY);
        let shown: Vec<_> = world
            .documents(seller, &desk.sale.id)
            .into_iter()
            .map(|row| row.step.provider_id().map(str::to_owned))
            .collect();
        assert_eq!(shown, [Some(desk.document().id)]);
        assert!(
            world.read(|db| timeline::of_sale(db, desk.id)).iter().any(|entry| entry.what == TimelineEvent::TooLate)
        );
    });
}

#[test]
fn an_exclusion_made_while_the_draft_is_being_created_stops_it() {
    on_both_providers(json!({}), |world, seller| {
        let app = world.app.clone();
        seller.once(
            Operation::Create,
            Effect::after(move || _ = review::exclude(&app, ACTOR, SaleId(1), None, "Engano").unwrap()),
        );
        Desk::new(world, seller, &SaleSpec::new()).is(Skipped, &[Excluded]);
        assert!(seller.books.documents().is_empty());
    });
}

#[test]
fn a_deleted_draft_is_sent_again_only_on_a_persons_word() {
    on_both_providers(json!({"document": {"finalize": false}}), |world, seller| {
        let desk = Desk::new(world, seller, &SaleSpec::new());
        assert!(seller.books.delete_by_hand(&seller.document(&desk.sale.id).id));
        world.settle();
        desk.is(Review, &[DraftDeleted]);
        assert_eq!(refusal(desk.retry()), "confirm_first");
        assert_eq!(review::retry_all(&world.app, ACTOR, world.company(seller).id, |_| true).unwrap(), 0);
        desk.confirm(true).unwrap();
        assert_eq!(seller.document(&desk.sale.id).state, HeldState::Draft);
    });
}

#[test]
fn promise_2_a_receipt_or_an_email_in_doubt_is_repeated_only_on_a_persons_word() {
    on_both_providers(json!({"document": {"type": "FT", "email": true}}), |world, seller| {
        for operation in [Operation::Receipt, Operation::Email] {
            for send_again in [false, true] {
                let calls = seller.books.faults().calls(operation);
                seller.once(operation, Effect::Drop);
                let desk = Desk::new(world, seller, &SaleSpec::new());
                desk.retry().unwrap();
                desk.is(Review, &[OutcomeUnknown]);
                desk.confirm(send_again).unwrap();
                desk.is(Issued, &[]);
                assert_eq!(seller.books.faults().calls(operation) - calls, 1 + usize::from(send_again));
                assert_eq!(refusal(desk.confirm(true)), "nothing_to_confirm");
            }
        }
    });
}

#[test]
fn a_draft_stranded_in_another_account_has_every_way_out() {
    let world = World::new();
    let old = world.seller("oficina", Provider::InvoiceXpress, json!({"document": {"finalize": false}}));
    let sales = [(); 3].map(|()| world.sell(&old, &SaleSpec::new()));
    let new = Seller::new(&world, "oficina", Provider::TocOnline, old.shop.clone());
    world.apply(&new, json!({})).unwrap();
    let desks = sales.map(|sale| Desk::at(&world, &new, sale));
    for desk in &desks {
        desk.retry().unwrap();
        desk.is(Review, &[OutcomeUnknown]);
    }
    desks[0].exclude().unwrap();
    desks[0].is(Skipped, &[Excluded]);
    desks[1].link(&desks[1].by_hand(1230), false).unwrap();
    desks[1].is(Issued, &[]);
    desks[2].confirm(true).unwrap();
    assert_eq!((desks[2].document().total, new.books.documents().len()), (1230, 2));
}

#[test]
fn of_two_sales_with_one_payment_a_person_picks_the_one_to_issue() {
    on_both_providers(json!({}), |world, seller| {
        let attach = |paid: &Desk| seller.shop.attach_payment(&seller.shop.open_invoice(&SaleSpec::new()), &paid.sale);
        let untaxed = SaleSpec::of([LineSpec::new("Sinal", 1230).untaxed()]);
        let payment = Desk::at(world, seller, seller.shop.payment_intent(&untaxed));
        let invoice = Desk::at(world, seller, attach(&payment));
        invoice.settled(review::take_payment(&world.app, ACTOR, invoice.id, None)).unwrap();
        payment.is(Skipped, &[Superseded]);
        assert_eq!((invoice.document().total, refusal(payment.retry())), (1230, "sale_superseded".into()));

        let issued = Desk::at(world, seller, seller.shop.checkout(&SaleSpec::new()));
        let late = Desk::at(world, seller, attach(&issued));
        assert_eq!(refusal(review::take_payment(&world.app, ACTOR, late.id, None)), "holder_has_document");
    });
}

//! Settings, people and payments that change while a sale is on its way.

use std::time::Duration;

use faturista::actions::credits::{self, Consent};
use faturista::actions::{companies, decisions, links, replace, review};
use faturista::app::App;
use faturista::fiscal::lifecycle::{CreditStatus, SaleState, SaleStatus};
use faturista::fiscal::{Decisions, ReasonCode, Verdict};
use faturista::sandbox::{
    BuyerSpec, Effect, Fault, HeldState, HeldType, LineSpec, Operation, SaleSpec, Service, TaxSpec,
};
use faturista::store::billing::refunds;
use faturista::store::review::findings::{self, FindingKind};
use faturista::{queue, work};
use serde_json::{Value, json};

use crate::world::{ACTOR, DAY, HOUR, MINUTE, Provider, Seller, World, on_both_providers};

/// Each skips a sale of `plug_in_sale` that is paid on the first day.
fn narrower_scopes() -> [Value; 2] {
    [json!({"start_date": "2027-03-11"}), json!({"exclusions": [{"metadata": {"key": "loja"}}]})]
}

fn plug_in_sale() -> SaleSpec {
    SaleSpec::new().metadata("loja", "exemplo")
}

/// Saves the usual settings, and runs to their end the jobs that this wakes, from inside another job's call.
fn widen_the_scope(world: &World, seller: &Seller) -> Effect {
    let app = world.app.clone();
    let settings = seller.settings(Value::Null);
    Effect::before(move || {
        companies::apply(&app, ACTOR, settings.clone()).unwrap();
        while let Some(job) = app.store.write(|db| queue::take_one(db, |_| 0)).unwrap() {
            work::run(&app, &job).unwrap();
        }
    })
}

#[test]
fn promise_8_a_replacement_is_issued_although_the_settings_now_skip_its_sale() {
    for narrower in narrower_scopes() {
        let world = World::new();
        let seller = world.invoicexpress("oficina");
        let sale = seller.shop.invoice(&plug_in_sale());
        world.process(&seller, &sale.events);
        let company = world.apply(&seller, narrower).unwrap();
        assert!(seller.books.cancel_by_hand(&seller.document(&sale.id).id));

        let row = world.sale(&seller, &sale.id);
        let preview = decisions::preview(&world.app, &company, company.policy(), &row, Some(Decisions::default()));
        assert!(matches!(preview.unwrap(), Verdict::Issue(..)));
        replace::replace(&world.app, ACTOR, &company, &row, None, Decisions::default(), false).unwrap();
        world.settle();

        assert_eq!(seller.document(&format!("{}-2", sale.id)).state, HeldState::Final);
    }
}

#[test]
fn promise_2_a_further_payment_does_not_release_a_sale_that_earlier_settings_skipped() {
    for narrower in narrower_scopes() {
        let world = World::new();
        let seller = world.seller("oficina", Provider::InvoiceXpress, narrower);
        let sale = seller.shop.pay_part(&seller.shop.open_invoice(&plug_in_sale()), 50);
        world.process(&seller, &sale.events);
        assert_eq!(world.sale(&seller, &sale.id).status(), SaleStatus::Skipped);
        world.apply(&seller, Value::Null).unwrap();
        world.run_for(DAY * 2);

        world.process(&seller, &seller.shop.pay(&sale).events);

        assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::MaybeInvoicedElsewhere]);
        assert!(seller.books.documents().is_empty());
    }
}

#[test]
fn promise_3_a_sale_is_not_skipped_by_settings_that_changed_while_it_was_read() {
    for narrower in narrower_scopes() {
        let world = World::new();
        let seller = world.seller("oficina", Provider::InvoiceXpress, narrower);
        let sale = seller.shop.pay_part(&seller.shop.open_invoice(&plug_in_sale()), 50);
        world.clock.advance(HOUR / 2);
        world.stripe.faults().add(Fault::any(widen_the_scope(&world, &seller)).containing(&sale.id).times(1));

        world.process(&seller, &sale.events);

        assert!(world.reasons(&seller, &sale.id).contains(&ReasonCode::MaybeInvoicedElsewhere));
    }
}

#[test]
fn promise_3_a_sale_is_not_skipped_by_settings_that_changed_while_it_was_planned() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"active": false}));
    let sale = seller.shop.invoice(&plug_in_sale());
    world.process(&seller, &sale.events);
    let [_, exclusion] = narrower_scopes();
    world.apply(&seller, exclusion).unwrap();
    world.stripe.faults().add(Fault::any(widen_the_scope(&world, &seller)).containing(&sale.id).times(1));

    world.settle();

    assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::MaybeInvoicedElsewhere]);
    assert_eq!(seller.books.faults().calls(Operation::Create), 0);
}

#[test]
fn promise_8_a_passing_404_does_not_pass_a_final_invoice_off_as_a_deleted_draft() {
    on_both_providers(Value::Null, |world, seller| {
        seller.once(Operation::Finalise, Effect::LoseReply);
        let sale = seller.shop.invoice(&plug_in_sale());
        world.deliver(seller, &sale.events);
        while seller.books.faults().calls(Operation::Finalise) == 0 {
            world.run_for(Duration::from_secs(1));
        }
        seller.books.faults().add(Fault::on(Operation::Read, Effect::Status(404)).times(3));

        let row = world.sale(seller, &sale.id);
        review::exclude(&world.app, ACTOR, row.id, None, "Faturado noutro lado").unwrap();
        world.settle();

        assert_eq!(world.sale(seller, &sale.id).status(), SaleStatus::Issued);
        let found = world.read(|db| findings::of_sale(db, row.id));
        assert!(found.iter().any(|finding| finding.kind == FindingKind::RequestTooLate));
    });
}

#[test]
fn a_credit_note_for_another_invoice_is_not_adopted_after_a_rollback() {
    on_both_providers(json!({"active": false}), |world, seller| {
        let line = LineSpec::new("Artigo de exemplo", 12_300).tax(TaxSpec::new("23", "PT").inclusive());
        let sale = seller.shop.invoice(&SaleSpec::of([line]));
        let refund = seller.shop.refund(&sale, 1_230);
        world.process(seller, sale.events.iter().chain(&refund.events));
        let before_any_link = world.snapshot();

        link_and_approve(world, seller, &sale.id, &refund.id);
        let first_invoice = seller.document(&refund.id).parent;
        world.roll_back(&before_any_link);
        link_and_approve(world, seller, &sale.id, &refund.id);

        let company = world.company(seller).id;
        let row = world.read(|db| refunds::find(db, company, &refund.id)).unwrap();
        assert_eq!(row.credit.status(), CreditStatus::Review);
        assert_eq!(seller.document(&refund.id).parent, first_invoice);
    });
}

/// Links the sale to a new invoice made by hand, and approves its refund's credit note.
fn link_and_approve(world: &World, seller: &Seller, sale: &str, refund: &str) {
    let company = world.company(seller);
    let row = world.sale(seller, sale);
    let invoice = seller.books.issue_by_hand(HeldType::FR, company.today(), "", row.total.0, None);
    let found = links::read(&world.app, &company, &row, &invoice.number.unwrap()).unwrap();
    links::link(&world.app, ACTOR, row.id, None, found, false).unwrap();
    let refund = world.read(|db| refunds::find(db, company.id, refund)).unwrap();
    credits::approve(&world.app, ACTOR, refund.id, None, &Consent::default()).unwrap();
    world.apply(seller, Value::Null).unwrap();
    world.settle();
}

#[test]
fn promise_3_days_that_a_later_start_date_passed_over_are_swept_when_it_moves_back() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    world.apply(&seller, json!({"start_date": "2027-03-11"})).unwrap();
    // No money moves, so only its event tells of it.
    let sale = seller.shop.pay_out_of_band(&seller.shop.open_invoice(&SaleSpec::new()));
    world.run_for(DAY);

    world.apply(&seller, Value::Null).unwrap();
    world.run_for(HOUR * 2);

    assert_eq!(world.sale(&seller, &sale.id).status(), SaleStatus::Review);
}

#[test]
fn a_doubt_about_a_replaced_invoices_email_does_not_stop_its_replacement() {
    let mut world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"document": {"email": true}}));
    seller.once(Operation::Email, Effect::LoseReply);
    let sale = seller.shop.invoice(&SaleSpec::new().buyer(BuyerSpec::new("Rita Exemplo")));
    world.deliver(&seller, &sale.events);
    while seller.books.faults().calls(Operation::Email) == 0 {
        world.run_for(Duration::from_secs(1));
    }
    assert!(seller.books.cancel_by_hand(&seller.document(&sale.id).id));
    // After a restart, the sale's job has to read the catalog before it goes on.
    world.restart();
    world.clock.advance(MINUTE);
    let desk = App::new(world.app.store.clone(), world.app.config.clone(), world.app.transport.clone()).unwrap();
    let row = world.sale(&seller, &sale.id);
    let replace_it = move || {
        let company = desk.company(row.company_id).unwrap();
        replace::replace(&desk, ACTOR, &company, &row, None, Decisions::default(), false).unwrap();
    };
    seller.once(Operation::Catalog, Effect::before(replace_it));

    world.settle();

    assert_eq!(world.sale(&seller, &sale.id).state, SaleState::Issued);
    assert_eq!(seller.document(&format!("{}-2", sale.id)).state, HeldState::Final);
}

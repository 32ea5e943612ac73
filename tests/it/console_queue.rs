//! Every way out of the queue, through the console's own forms.

use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{BuyerSpec, Effect, HeldState, HeldType, LineSpec, Operation, Sale, SaleSpec, TaxSpec};
use serde_json::json;

use crate::browser::{Browser, complaint, hidden_fields};
use crate::desk::Desk;
use crate::world::{DAY, Provider, World};

fn taxed(rate: &str, country: &str) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Plano mensal", 1000).tax(TaxSpec::new(rate, country))])
}

fn untaxed() -> SaleSpec {
    SaleSpec::of([LineSpec::new("Consulta", 1230).untaxed()])
}

#[test]
fn one_rule_releases_a_whole_group_and_says_how_many() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sales: Vec<Sale> = (0..5).map(|_| desk.sell(&taxed("21", "ES"))).collect();
    let stubborn = desk.sell(&taxed("21", "ES").buyer(BuyerSpec::new("Rita Exemplo").tax_id("eu_vat", "PT123456780")));
    let home = desk.browser.page("/");
    assert!(home.contains("6 sales") && home.contains("Due today"));
    assert!(desk.browser.page(&desk.group()).contains("No document has been issued"));

    let group = desk.group();
    let wrong = desk.send(&group, &[("do", "rule"), ("rule", "")]);
    assert!(wrong.status == 422 && complaint(&wrong.text()).contains("#rule"));
    let preview = desk.fix(&group, &[("do", "rule"), ("rule", &format!("tax:{}", seller.books.tax_id("21", "ES")))]);
    assert!(
        preview.contains("5 sales get their documents")
            && preview.contains("1 gets none")
            && preview.contains("not an invoice")
    );
    assert!(sales.iter().all(|sale| seller.document(&sale.id).total == 1210));
    assert_eq!(world.reasons(&seller, &stubborn.id), [ReasonCode::TaxIdInvalid]);

    let refused = desk.send(&desk.url(&stubborn), &[("do", "buyer"), ("tax_id", "123 456 781")]);
    assert!(
        complaint(&refused.text()).contains("fails its check") && refused.text().contains(r#"value="123 456 781""#)
    );
    desk.fix(&desk.url(&stubborn), &[("do", "buyer"), ("tax_id", "pt 123.456.789")]);
    assert_eq!(desk.state(&stubborn), SaleStatus::Issued);
    assert!(desk.browser.page("/").contains("Nothing to do"));
}

#[test]
fn the_queue_shows_how_late_each_group_is() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    desk.sell(&untaxed());
    world.clock.advance(DAY / 4);
    let later = |days| {
        world.clock.advance(days * DAY);
        let email = format!("dia{days}@example.com");
        Browser::signed_in(&world, &email, faturista::store::access::users::Role::Reader, None).page("/")
    };
    assert!(later(1).contains("limit 17/03/2027"));
    assert!(later(7).contains("Past the fifth working day"));
    assert!(later(20).contains("Crosses into another month"));
}

#[test]
fn a_stated_tax_serves_these_sales_or_stands_for_later_ones() {
    for (keep, later) in [("once", SaleStatus::Review), ("company", SaleStatus::Issued)] {
        let world = World::new();
        let seller = world.toconline("oficina");
        let desk = Desk::new(&world, &seller);
        let sale = desk.sell(&untaxed());
        desk.fix(
            &desk.group(),
            &[("do", "stated"), ("stated", &format!("tax:{}", seller.books.tax_id("23", "PT"))), ("keep", keep)],
        );
        assert_eq!(seller.document(&sale.id).tax, 230);
        assert!(desk.browser.page(&desk.url(&sale)).contains("ana@example.com"), "the sale shows who decided");
        assert_eq!(desk.state(&desk.sell(&untaxed())), later);
    }
}

#[test]
fn series_amounts_and_exchange_rates_are_settled_in_place() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"series": [{"name": "WEB", "year": 2026}]}));
    let desk = Desk::new(&world, &seller);
    let sales = [desk.sell(&SaleSpec::new()), desk.sell(&SaleSpec::new())];
    desk.fix(&desk.url(&sales[0]), &[("do", "series"), ("series", "WEB")]);
    assert_eq!(sales.map(|sale| desk.state(&sale)), [SaleStatus::Issued; 2], "one sale's fix releases the other");

    let sale = desk.sell(&SaleSpec::new().customer_balance(615));
    desk.fix(&desk.url(&sale), &[("do", "amount"), ("amount", "paid"), ("as_policy", "on")]);
    assert_eq!(seller.document(&sale.id).total, 615);
    assert_eq!(desk.state(&desk.sell(&SaleSpec::new().customer_balance(100))), SaleStatus::Issued);

    let sale = desk.sell(&SaleSpec::new().currency("aed"));
    desk.fix(&desk.url(&sale), &[("do", "exchange"), ("rate", " 4,1 ")]);
    assert_eq!(seller.document(&sale.id).total, 300);
}

#[test]
fn lines_are_edited_with_the_total_fixed() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let credit = LineSpec::new("Tempo não usado", -100).tax(TaxSpec::new("6", "PT"));
    let sale = desk.sell(&SaleSpec::of([LineSpec::new("Plano <b>Pro</b>", 1000), credit]));
    let (path, tax) = (format!("{}/lines", desk.url(&sale)), format!("tax:{}", seller.books.tax_id("23", "PT")));
    assert!(!desk.browser.page(&path).contains("<b>"), "Stripe's text stays text");
    let line =
        |gross| [("do", "lines"), ("description0", "Plano Pro"), ("gross0", gross), ("tax0", &*tax), ("gross1", "")];
    assert!(complaint(&desk.send(&path, &line("12,30")).text()).contains("add up to 11.24"));
    desk.fix(&path, &line("11,24 €"));
    assert_eq!(seller.document(&sale.id).total, 1124);
}

#[test]
fn an_exclusion_needs_a_reason_and_can_be_undone_by_linking() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&untaxed());
    assert!(complaint(&desk.send(&desk.group(), &[("do", "exclude"), ("note", " ")]).text()).contains("Give a reason"));
    desk.send(&desk.group(), &[("do", "exclude"), ("note", "Faturada ao balcão")]);
    assert_eq!(desk.state(&sale), SaleStatus::Skipped);

    let by_hand = seller.books.issue_by_hand(HeldType::FR, world.company(&seller).today(), "", 1230, None);
    let number = by_hand.number.unwrap();
    let preview = desk.fix(&format!("{}/link", desk.url(&sale)), &[("numbers", &number.to_lowercase())]);
    assert!(preview.contains("agrees with the sale"));
    assert_eq!((desk.state(&sale), seller.books.documents().len()), (SaleStatus::Issued, 1));
}

#[test]
fn a_receipt_of_unknown_outcome_is_sent_again_only_on_a_persons_word() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"document": {"type": "FT"}}));
    let desk = Desk::new(&world, &seller);
    seller.once(Operation::Receipt, Effect::Drop);
    let sale = desk.sell(&SaleSpec::new());
    assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::OutcomeUnknown]);
    desk.fix(&desk.group(), &[("do", "confirm")]);
    assert_eq!(seller.books.documents().iter().map(|it| it.kind).collect::<Vec<_>>(), [HeldType::FT, HeldType::RC]);
}

#[test]
fn a_document_is_replaced_only_once_the_original_is_void() {
    let world = World::new();
    let seller = world.toconline("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&SaleSpec::new());
    let path = format!("{}/replace", desk.url(&sale));
    assert!(desk.browser.page(&path).contains("Still stands"));
    seller.books.cancel_by_hand(&seller.document(&sale.id).id);
    desk.fix(&path, &[("do", "replace"), ("tax_id", "599999993"), ("name", "Oficina Inventada, Lda")]);
    let states: Vec<_> = seller.books.documents().iter().map(|it| it.state).collect();
    assert_eq!(states, [HeldState::Cancelled, HeldState::Final]);
    let page = desk.browser.page(&desk.url(&sale));
    assert!(page.contains("Cancelled") && page.contains("599999993"));
}

#[test]
fn credit_notes_are_approved_with_a_changed_split_or_in_bulk() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = desk
        .sell(&SaleSpec::of([LineSpec::new("Plano", 1000), LineSpec::new("Livro", 1000).tax(TaxSpec::new("6", "PT"))]));
    let refunds = [1060, 300, 200].map(|amount| seller.shop.refund(&sale, amount));
    world.process(&seller, refunds.iter().flat_map(|refund| &refund.events));
    let path = format!("/companies/oficina/refunds/{}", refunds[0].id);
    let split = |book| [("do", "approve"), ("reason", "Livro devolvido"), ("part0", ""), ("part1", book)];
    assert!(complaint(&desk.send(&path, &split("10")).text()).contains("add up to 10.60"));
    desk.fix(&path, &split("10,60"));
    assert_eq!(seller.document(&refunds[0].id).tax, 60);
    desk.fix(&desk.group(), &[("do", "approve"), ("reason", "Desconto")]);
    assert_eq!([1, 2].map(|index| seller.document(&refunds[index].id).total), [300, 200]);
}

#[test]
fn a_finding_leaves_the_queue_with_its_explanation() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&SaleSpec::new());
    let dispute = seller.shop.dispute(&sale);
    world.process(&seller, &seller.shop.lose_dispute(&dispute.id).events);
    desk.send(&desk.group(), &[("do", "explain"), ("note", "Crédito incobrável")]);
    assert!(desk.browser.page("/").contains("Nothing to do"));
    assert!(desk.browser.page(&desk.url(&sale)).contains("Crédito incobrável"));
}

#[test]
fn promise_7_a_form_cannot_name_another_companys_sale() {
    let world = World::new();
    let (seller, other) = (world.invoicexpress("oficina"), world.invoicexpress("atelier"));
    let desk = Desk::new(&world, &seller);
    desk.sell(&untaxed());
    let theirs = other.shop.invoice(&untaxed());
    world.process(&other, &theirs.events);
    let page = desk.browser.page(&format!("/companies/atelier/sales/{}", theirs.id));
    let item = hidden_fields(&page).into_iter().find(|(name, _)| name == "item").unwrap().1;
    assert_eq!(desk.browser.post(&desk.group(), &[("do", "exclude"), ("note", "x"), ("item", &item)]).status, 404);
    assert_eq!(world.sale(&other, &theirs.id).status(), SaleStatus::Review);
}

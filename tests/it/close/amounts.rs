//! Each figure that the close shows is current, and says what it is.

use faturista::actions::{links, offboarding, review};
use faturista::close::tables::{Table, Topic, Value};
use faturista::fiscal::Cents;
use faturista::sandbox::{HeldType, LineSpec, Sale, SaleSpec};
use faturista::store::closing::closings;
use faturista::store::review::findings::FindingKind;
use faturista::words::Language;
use jiff::civil::date;
use serde_json::json;

use super::{approve, explain, jump, priced, report, sell, sign_off};
use crate::browser::Browser;
use crate::sweep::reconcile;
use crate::world::{ACTOR, Seller, World};

/// Links a document made by hand on 10 March, whatever its total.
fn link_by_hand(world: &World, seller: &Seller, sale: &Sale, total: i64) {
    let made = seller.books.issue_by_hand(HeldType::FR, date(2027, 3, 10), "", total, None);
    let row = world.sale(seller, &sale.id);
    let found = links::read(&world.app, &world.company(seller), &row, &made.number.unwrap()).unwrap();
    links::link(&world.app, ACTOR, row.id, None, found, true).unwrap();
    world.settle();
}

fn untaxed(amount: i64) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Curso", amount).untaxed()])
}

fn include_23_percent(world: &World, seller: &Seller) {
    let tax = json!({"provider_tax": seller.books.tax_id("23", "PT")});
    world.apply(seller, json!({"standing_taxes": [{"tax": tax, "decided_by": ACTOR}]})).unwrap();
}

fn amounts(world: &World, seller: &Seller, topic: Topic) -> Vec<i64> {
    let table = Table::of(&report(world, seller, "2027-03"), &world.company(seller), topic, Language::En);
    let column = table.columns.iter().position(|column| column.title == "Amount").unwrap();
    let amount = |value: &Value| match value {
        Value::Money(Cents(amount), _) => *amount,
        _ => 0,
    };
    let mut amounts: Vec<_> = table.rows.iter().map(|row| amount(&row.values[column])).collect();
    amounts.sort_unstable();
    amounts
}

#[test]
fn the_firms_page_follows_a_sale_that_is_resolved_after_the_last_comparison() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    jump(&world, "2027-03-31T10:00:00Z");
    sell(&world, &seller, &priced(10_000));
    let stuck = sell(&world, &seller, &untaxed(123_000));
    jump(&world, "2027-04-01T10:00:00Z");
    reconcile(&world, &seller);
    let browser = Browser::administrator(&world);
    assert!(browser.page("/close").contains("23.00"));

    include_23_percent(&world, &seller);
    review::retry(&world.app, ACTOR, world.sale(&seller, &stuck.id).id, None).unwrap();
    world.settle();
    let company = world.company(&seller).id;
    let saved = world.read(|db| closings::last_figures(db, company, "2027-03".parse().unwrap())).unwrap();
    assert_eq!(saved.figures.vat[0].tax, Cents(2300), "no comparison has run since");
    assert!(browser.page("/close").contains("253.00"), "before it is signed off");
    sign_off(&world, &seller, "2027-03", "").unwrap();
    assert!(browser.page("/close").contains("253.00"), "beside the signature");
}

#[test]
fn a_charge_without_a_sale_has_its_amount() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = seller.shop.payment_intent(&priced(1000));
    let charge = seller.shop.object(&sale.id)["latest_charge"].as_str().unwrap().to_owned();
    seller.shop.overwrite(&charge, json!({"payment_intent": null}));
    seller.shop.overwrite(&sale.id, json!({"status": "canceled"}));
    reconcile(&world, &seller);
    assert_eq!(amounts(&world, &seller, Topic::Differences), [sale.total]);
}

#[test]
fn one_cancelled_invoice_of_two_has_its_own_amount() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = sell(&world, &seller, &untaxed(3000));
    let parts = [1000, 2000].map(|total| seller.books.issue_by_hand(HeldType::FR, date(2027, 3, 10), "", total, None));
    let numbers = parts.each_ref().map(|part| part.number.clone().unwrap()).join(", ");
    let row = world.sale(&seller, &sale.id);
    let found = links::read(&world.app, &world.company(&seller), &row, &numbers).unwrap();
    links::link(&world.app, ACTOR, row.id, None, found, false).unwrap();
    seller.books.cancel_by_hand(&parts[0].id);
    reconcile(&world, &seller);
    assert_eq!(amounts(&world, &seller, Topic::Differences), [1000]);
}

#[test]
fn the_sales_csv_tells_stripes_figures_from_the_documents() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    include_23_percent(&world, &seller);
    let refund = seller.shop.refund(&sell(&world, &seller, &untaxed(4000)), 1230);
    world.process(&seller, &refund.events);
    approve(&world, &seller, &refund.id);

    let csv = Browser::administrator(&world).page("/sales.csv");
    let lines: Vec<Vec<&str>> = csv.lines().map(|line| line.split(';').collect()).collect();
    let cell = |title: &str| lines[0].iter().position(|it| *it == title).map(|column| lines[1][column]);
    let titles = ["Total in Stripe", "VAT in Stripe", "Refunded in Stripe"];
    assert_eq!(titles.map(cell), ["40,00", "0,00", "12,30"].map(Some), "{csv}");
    let titles = ["Invoiced (EUR)", "VAT invoiced (EUR)", "Credited (EUR)", "VAT credited (EUR)"];
    assert_eq!(titles.map(cell), ["40,00", "7,48", "12,30", "2,30"].map(Some), "{csv}");
}

#[test]
fn a_finding_has_its_amount_before_and_after_it_is_explained() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let dispute = seller.shop.dispute(&sell(&world, &seller, &priced(4000)));
    world.process(&seller, &seller.shop.lose_dispute(&dispute.id).events);
    let cancelled = sell(&world, &seller, &priced(2000));
    seller.books.cancel_by_hand(&seller.document(&cancelled.id).id);
    seller.books.issue_by_hand(HeldType::FR, date(2027, 3, 10), "", 123_456, None);
    reconcile(&world, &seller);
    assert_eq!(amounts(&world, &seller, Topic::Differences), [2460, 4920, 123_456]);

    explain(&world, &seller, FindingKind::DisputeLost, "Crédito incobrável");
    explain(&world, &seller, FindingKind::DocumentWithoutPayment, "Pago por transferência");
    assert_eq!(amounts(&world, &seller, Topic::Accounted), [4920, 123_456]);
}

#[test]
fn an_accepted_difference_is_listed_as_the_difference() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = sell(&world, &seller, &untaxed(1845));
    link_by_hand(&world, &seller, &sale, 123);
    assert_eq!(amounts(&world, &seller, Topic::Accounted), [1722]);
}

#[test]
fn reopening_asks_first_and_keeps_the_note_that_the_month_was_signed_with() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    sell(&world, &seller, &untaxed(1845));
    jump(&world, "2027-04-01T10:00:00Z");
    reconcile(&world, &seller);
    sign_off(&world, &seller, "2027-03", "Falta a resposta do cliente").unwrap();
    let is_signed = || report(&world, &seller, "2027-03").status.sign_off.is_some();
    let browser = Browser::administrator(&world);
    let reopen = "/companies/oficina/close/2027-03/reopen";

    browser.post(reopen, &[]);
    assert!(is_signed(), "one click is not enough");
    let question = browser.get(reopen);
    assert!(question.text().contains("Falta a resposta do cliente"));
    let page = browser.follow(browser.confirm(reopen, &question));
    assert!(!is_signed() && page.contains("Falta a resposta do cliente"), "{page}");
    assert!(!world.holds_in_the_clear("Falta a resposta"));

    jump(&world, "2027-04-01T10:05:00Z");
    sign_off(&world, &seller, "2027-03", "O cliente não respondeu").unwrap();
    browser.post("/search", &[("submission", "another form")]);
    assert_eq!(browser.confirm(reopen, &question).status, 422);
    assert!(is_signed(), "the question was about another sign-off");
    let earlier = &json!(report(&world, &seller, "2027-03"))["earlier_sign_offs"];
    assert_eq!(earlier[0]["note"], "Falta a resposta do cliente");

    let mut bytes = Vec::new();
    offboarding::export(&world.app, ACTOR, &world.company(&seller), &mut bytes).unwrap();
    let export: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
    let (standing, withdrawn) = (&export["closings"][0], &export["reopenings"][0]);
    assert_eq!((&standing["note"], &standing["balanced"]), (&json!("O cliente não respondeu"), &json!(false)));
    assert_eq!((&withdrawn["month"], &withdrawn["note"]), (&json!("2027-03"), &json!("Falta a resposta do cliente")));
    assert_eq!(withdrawn["reopened_at"], "2027-04-01T10:00:00.000Z");
    assert_eq!(withdrawn["figures"], standing["figures"]);
}

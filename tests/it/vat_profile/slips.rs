//! The profile in a hurry: wrong days, a colleague at the same time, and the company's NIF in the buyer's place.

use faturista::actions::{decisions, rehearsal};
use faturista::fiscal::{BuyerCorrection, Decisions, ReasonCode, Regime};
use faturista::sandbox::{BuyerSpec, LineSpec, SaleSpec, TaxSpec};
use faturista::store::firm::rehearsals;
use serde_json::json;

use super::{NIF, PAGE, position, profile};
use crate::browser::{Browser, complaint};
use crate::desk::Desk;
use crate::world::{ACTOR, DAY, Provider, Seller, World, refusal};

fn coach(world: &World) -> Seller {
    let mut settings = profile("art53", "services");
    settings["default_exemption"] = json!("M10");
    settings["other_turnover"] = json!([{"year": 2027, "domestic": 1_870_000}]);
    world.seller("oficina", Provider::InvoiceXpress, settings)
}

fn untaxed(amount: i64) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Sessão", amount).untaxed()])
}

fn regimes(world: &World, seller: &Seller) -> Vec<Regime> {
    world.company(seller).policy().vat.iter().map(|position| position.regime).collect()
}

fn first_select(page: &str) -> String {
    format!("tax-{}", &page.split_once(r#"<select id="tax-"#).unwrap().1[..12])
}

#[test]
fn the_companys_own_nif_in_a_field_is_not_the_buyers() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::TocOnline, profile("normal", "services"));
    let tax_id_of = |spec: SaleSpec| seller.document(&world.sell(&seller, &spec).id).buyer.tax_id;
    let printed_on_every_invoice = BuyerSpec::new("Rui Exemplo").custom_field("NIF", "PT 599 999 993");
    assert_eq!(tax_id_of(SaleSpec::new().buyer(printed_on_every_invoice.clone())), None);
    let with_the_buyers = SaleSpec::new().buyer(printed_on_every_invoice).metadata("contribuinte", "123456789");
    assert_eq!(tax_id_of(with_the_buyers).as_deref(), Some("123456789"));
    assert_eq!(tax_id_of(SaleSpec::new().buyer(BuyerSpec::new("Eva Exemplo")).metadata("nif", NIF)), None);
}

#[test]
fn a_buyer_cannot_be_corrected_to_the_companys_own_nif() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, profile("normal", "services"));
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&SaleSpec::new().buyer(BuyerSpec::new("Rui Exemplo").custom_field("NIF", "123456780")));
    let page = desk.send(&desk.url(&sale), &[("do", "buyer"), ("tax_id", "599 999 993")]).text();
    assert!(complaint(&page).contains("own NIF"));
    let buyer = Some(BuyerCorrection { tax_id: Some(NIF.to_owned()), ..BuyerCorrection::default() });
    let added = Decisions { buyer, ..Decisions::default() };
    let id = world.sale(&seller, &sale.id).id;
    assert_eq!(refusal(decisions::decide(&world.app, ACTOR, id, None, added, false)), "buyer_is_seller");
}

#[test]
fn a_regime_that_issued_invoices_contradict_is_asked_about() {
    let world = World::new();
    let seller = coach(&world);
    world.sell(&seller, &untaxed(1000));
    let ana = Browser::administrator(&world);
    let question = ana.post(PAGE, &position("01/02/2027", "normal"));
    assert!(question.text().contains("1 sale since then already has a document under M10"));
    assert_eq!(regimes(&world, &seller), [Regime::Art53]);
    assert_eq!(ana.post(PAGE, &position("10/03/2027", "normal")).status, 303, "its first day can have both");
    ana.post(&format!("{PAGE}/remove"), &[("entry", "2027-03-10")]);
    assert_eq!(ana.confirm(PAGE, &ana.post(PAGE, &position("01/02/2027", "normal"))).status, 303);
    assert_eq!(regimes(&world, &seller), [Regime::Art53, Regime::Normal]);
}

#[test]
fn a_first_answer_does_not_silently_replace_a_colleagues_or_leave_today_without_a_regime() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    let answer = |from, regime, nif| ana.post(PAGE, &[position(from, regime), vec![("tax_id", nif)]].concat());
    assert!(answer("01/01/2072", "art9", NIF).text().contains("no regime before 01/01/2072"));
    assert_eq!(answer("01/01/2027", "art9", NIF).status, 303);
    assert_eq!(answer("01/01/2027", "art9", NIF).status, 303, "a double click");
    assert!(complaint(&answer("01/01/2027", "art9", "500000000").text()).contains("was not applied"));
    assert!(answer("01/01/2027", "normal", NIF).text().contains("This replaces"));
    assert_eq!(regimes(&world, &seller), [Regime::Art9]);
}

#[test]
fn leaving_art53_offers_to_release_the_sales_that_crossed() {
    let world = World::new();
    let seller = coach(&world);
    let crossing = world.sell(&seller, &untaxed(12_300));
    let ana = Browser::administrator(&world);
    assert!(!ana.page("/companies/oficina/taxes").contains("Release"));
    let too_late = ana.post(PAGE, &position("01/04/2027", "normal"));
    assert!(too_late.text().contains("since 10/03/2027"));

    let walk = "/companies/oficina/setup/regime-rules?from=2027-03-10";
    let field = first_select(&ana.follow(ana.post(PAGE, &position("10/03/2027", "normal"))));
    let tax = format!("tax:{}", seller.books.tax_id("23", "PT"));
    assert!(ana.follow(ana.post(walk, &[(&field, &tax)])).contains("Preview 1 sale<"));
    assert!(complaint(&ana.post(walk, &[(&field, &tax)]).text()).contains("was not applied"));
    ana.confirm("/companies/oficina/release", &ana.post("/companies/oficina/release", &[]));
    world.settle();
    assert_eq!(seller.document(&crossing.id).tax, 2300);
}

#[test]
fn the_rehearsal_reports_what_each_guard_would_stop() {
    let world = World::new();
    let mut settings = profile("normal", "goods");
    settings["start_date"] = json!("2027-03-10");
    settings["default_exemption"] = json!("M10");
    settings["other_turnover"] = json!([{"year": 2026, "eu_consumers": 1_000_001}]);
    let seller = Seller::new(&world, "oficina", Provider::InvoiceXpress, world.stripe.shop("oficina"));
    settings["taxes"] = json!([seller.rule("23", "PT"), {"reason": "reverse_charge", "exemption": "M16"}]);
    let seller = world.add(seller, settings);
    let company = BuyerSpec::new("Beispiel GmbH").address("DE", "10115", "Berlin").tax_id("eu_vat", "DE111111125");
    let exempt = LineSpec::new("Sapatos", 1000).tax(TaxSpec::new("0", "DE").reason("reverse_charge"));
    let exempt = SaleSpec::of([exempt]).buyer(company.clone());
    world.vies.strike_off("DE111111125");
    let to_france = SaleSpec::new().buyer(BuyerSpec::new("Jean Exemple").address("FR", "75001", "Paris"));
    for spec in [untaxed(1000), untaxed(1000).buyer(company), exempt.clone().shipped_to("PT"), exempt, to_france] {
        seller.shop.invoice(&spec.paid_at(world.clock.now() - 5 * DAY));
    }
    rehearsal::start(&world.app, ACTOR, &world.company(&seller), 30).unwrap();
    world.settle();

    let tally = world.read(|db| rehearsals::get(db, world.company(&seller).id)).unwrap().tally;
    let codes: Vec<ReasonCode> = tally.stops.iter().map(|(reason, _)| reason.code()).collect();
    let page = Browser::administrator(&world).page("/companies/oficina/rehearsal");
    for (code, words) in [
        (ReasonCode::RegimeConflict, "has not been under art. 53"),
        (ReasonCode::TaxMissing, "no VAT data"),
        (ReasonCode::DestinationDiffers, "shipping address is in Portugal"),
        (ReasonCode::VatIdInvalid, "VIES"),
        (ReasonCode::ThresholdCrossed, "Distance sales in 2026"),
    ] {
        assert!(codes.contains(&code) && page.contains(words), "{code}: {codes:?}");
    }
}

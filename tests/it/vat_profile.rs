//! A company's VAT profile: its page, its reminder, the account's NIF, and goods at the provider.

mod routine;
mod slips;
mod thresholds;

use faturista::actions::{checkup, companies};
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{Cents, ReasonCode, Regime};
use faturista::sandbox::{LineSpec, Quirks, SaleSpec};
use faturista::store::review::findings::FindingKind;
use faturista::store::review::problems::ProblemCode;
use faturista::words::Language;
use serde_json::{Value, json};

use crate::browser::{Browser, complaint};
use crate::world::{ACTOR, HOUR, Provider, Seller, World, on_both_providers};

const PAGE: &str = "/companies/oficina/setup/vat";
const NIF: &str = "599999993";

fn profile(regime: &str, supplies: &str) -> Value {
    json!({"tax_id": NIF, "vat": [{"from": "2026-01-01", "regime": regime, "supplies": supplies}]})
}

fn position<'a>(from: &'a str, regime: &'a str) -> Vec<(&'a str, &'a str)> {
    vec![("from", from), ("regime", regime), ("period", "quarterly"), ("region", "PT"), ("supplies", "services")]
}

#[test]
fn a_company_without_a_profile_issues_and_is_reminded_until_it_answers() {
    let world = World::new();
    let seller = Seller::new(&world, "oficina", Provider::InvoiceXpress, world.stripe.shop("oficina"));
    let company = companies::apply(&world.app, ACTOR, seller.settings(Value::Null)).unwrap().company;
    world.assume_selftest_passed(&company);
    let sale = world.sell(&seller, &SaleSpec::new());
    assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
    assert_eq!(world.finding_kinds(&seller), [FindingKind::VatProfileMissing]);

    let ana = Browser::administrator(&world);
    assert!(ana.page("/companies/oficina/queue?topic=finding:vat_profile_missing").contains(PAGE));
    let mut fields = position("1/1/2027", "normal");
    fields.push(("tax_id", "599999990"));
    let refused = ana.post(PAGE, &fields).text();
    assert!(complaint(&refused).contains("not a valid Portuguese NIF") && refused.contains("1/1/2027"));
    fields.pop();
    fields.push(("tax_id", "PT 599 999 993"));
    assert_eq!(ana.post(PAGE, &fields).status, 303);
    assert_eq!(world.finding_kinds(&seller), []);
    assert!(ana.page("/companies/oficina/setup").contains("NIF 599999993 · Normal regime"));
}

#[test]
fn the_first_answer_saves_the_other_turnover_with_it() {
    let world = World::new();
    let seller = Seller::new(&world, "oficina", Provider::InvoiceXpress, world.stripe.shop("oficina"));
    companies::apply(&world.app, ACTOR, seller.settings(json!({"active": false}))).unwrap();
    let ana = Browser::administrator(&world);
    let page = ana.page(PAGE);
    let form = page.split("<form").find(|form| form.contains(r#"name="regime""#)).unwrap();
    assert!(form.contains(r#"name="domestic2026""#));

    let fields = [position("1/1/2027", "normal"), vec![("tax_id", NIF), ("domestic2026", "12.500,00")]].concat();
    assert_eq!(ana.post(PAGE, &fields).status, 303);
    assert_eq!(world.company(&seller).policy().other_turnover[0].domestic, Cents(1_250_000));
}

#[test]
fn only_a_change_of_regime_leads_to_the_rules_that_it_affects() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, profile("art53", "services"));
    let ana = Browser::administrator(&world);
    let walk = Some("/companies/oficina/setup/regime-rules?from=2027-04-01");
    assert!(ana.post(PAGE, &position("01/02/2027", "art53")).header("location").unwrap().starts_with(PAGE));
    assert_eq!(ana.post(PAGE, &position("01/04/2027", "normal")).header("location"), walk);
    let regimes: Vec<Regime> = world.company(&seller).policy().vat.iter().map(|position| position.regime).collect();
    assert_eq!(regimes, [Regime::Art53, Regime::Art53, Regime::Normal]);
    assert!(ana.page(PAGE).contains("Normal regime, from 01/04/2027"));
    assert_eq!(ana.post(&format!("{PAGE}/remove"), &[("entry", "2027-04-01")]).header("location"), walk);
}

#[test]
fn other_turnover_and_products_are_saved_as_typed() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, profile("art53", "services"));
    seller.shop.invoice(&SaleSpec::of([LineSpec::new("Sapatos", 1000).product("prod_sapatos")]));
    let ana = Browser::administrator(&world);
    let turnover = format!("{PAGE}/turnover");
    assert!(complaint(&ana.post(&turnover, &[("domestic2027", "muito")]).text()).contains("muito"));
    ana.post(&turnover, &[("domestic2027", "12 500,50 €"), ("eu_consumers2027", ""), ("domestic2026", "0")]);
    assert_eq!(world.company(&seller).policy().other_turnover_in(2027).domestic, Cents(1_250_050));
    assert!(ana.page("/companies/oficina").contains("At least 12,500.50"));
    assert_eq!(world.finding_kinds(&seller), [FindingKind::ThresholdNear]);

    let product = [("product", "sapatos"), ("product_supplies", "goods"), ("item", " SAPATO ")];
    assert!(ana.follow(ana.post(&format!("{PAGE}/products"), &product)).contains("Goods · Item SAPATO"));
    ana.post(&format!("{PAGE}/products/remove"), &[("entry", "prod_sapatos")]);
    assert_eq!(world.company(&seller).policy().products, []);
}

#[test]
fn nothing_is_issued_in_an_account_with_another_nif() {
    let world = World::new();
    let seller = Seller::new(&world, "oficina", Provider::TocOnline, world.stripe.shop("oficina"));
    seller.books.set_quirks(Quirks { owner_nif: Some("PT500000000".to_owned()), ..Quirks::default() });
    let seller = world.add(seller, profile("normal", "services"));
    world.run_for(2 * HOUR);
    assert_eq!(world.problems(&seller), [ProblemCode::ProviderNifDiffers], "it shows before any sale");
    let sale = world.sell(&seller, &SaleSpec::new());
    world.run_for(HOUR);
    assert_eq!(world.state(&seller, &sale.id), SaleStatus::Pending);
    assert!(seller.books.documents().is_empty());
    let faults = checkup::check(&world.app, &world.company(&seller), Language::En).unwrap().faults;
    assert!(faults.concat().contains("belongs to NIF 500000000"));

    world.apply(&seller, json!({"tax_id": "500000000"})).unwrap();
    world.settle();
    assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
    assert_eq!(world.problems(&seller), []);
}

#[test]
fn goods_and_named_items_reach_the_provider() {
    let mut settings = profile("normal", "services");
    settings["products"] = json!([
        {"product": "prod_meias", "supplies": "goods"},
        {"product": "prod_sapatos", "supplies": "goods", "item": "SAPATO"},
    ]);
    on_both_providers(settings, |world, seller| {
        let lines = ["prod_arranjo", "prod_meias", "prod_sapatos"].map(|id| LineSpec::new("Artigo", 1000).product(id));
        let sale = world.sell(seller, &SaleSpec::of(lines));
        let items: Vec<String> = seller.document(&sale.id).lines.into_iter().map(|line| line.item).collect();
        let is_toconline = seller.provider_url.contains("toconline");
        let expected =
            if is_toconline { ["STRIPE", "STRIPE-BENS", "SAPATO"] } else { ["VENDA-IVA23", "BENS-IVA23", "SAPATO"] };
        assert_eq!(items, expected);
    });
}

#[test]
fn an_item_that_toconline_lacks_stops_the_sale_and_leaves_no_draft() {
    let world = World::new();
    let products = json!({"products": [{"product": "prod_1", "item": "NENHUM"}]});
    let seller = world.seller("oficina", Provider::TocOnline, products);
    let sale = world.sell(&seller, &SaleSpec::of([LineSpec::new("Artigo", 1000).product("prod_1")]));
    assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::ProviderRefused]);
    assert!(seller.books.documents().is_empty());
}

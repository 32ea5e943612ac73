//! A guard that stops routine sales is a fault. Five kinds of company, once set up, take ordinary sales from Stripe's
//! webhook to the provider, with the thresholds and VIES in between.

use std::collections::BTreeSet;

use fastrand::Rng;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{BuyerSpec, LineSpec, SaleSpec, TaxSpec};
use serde_json::{Value, json};

use super::profile;
use crate::world::{ACTOR, MINUTE, Provider, Seller, World};

/// `FATURISTA_TEST_SALES` asks for more. `vat_rules::routine` takes a thousand through the planner alone.
const SALES: usize = 60;
const POSTCODES: [&str; 4] = ["1000-001", "4000-001", "9000-018", "9500-150"];
const EVERYONE: [&str; 5] = ["portugal", "eu_consumer", "eu_business", "other_consumer", "other_business"];

/// Issues every sale, and gives the exemptions that were used.
#[track_caller]
fn trade(settings: impl Fn(&Seller) -> Value, sell: fn(&mut Rng) -> SaleSpec) -> String {
    let world = World::new();
    let seller = Seller::new(&world, "oficina", Provider::InvoiceXpress, world.stripe.shop("oficina"));
    let settings = settings(&seller);
    let seller = world.add(seller, settings);
    let sales = std::env::var("FATURISTA_TEST_SALES").map_or(SALES, |count| count.parse().unwrap());
    let mut rng = Rng::with_seed(2027);
    for _ in 0..sales {
        world.run_for(MINUTE);
        let sale = world.sell(&seller, &sell(&mut rng));
        assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued, "{:?}", world.reasons(&seller, &sale.id));
    }
    let documents = seller.books.documents();
    assert_eq!(documents.len(), sales);
    let used: BTreeSet<String> = documents.into_iter().filter_map(|document| document.exemption).collect();
    Vec::from_iter(used).join(" ")
}

/// In the OSS, and past the limit of distance sales since last year.
fn selling_abroad(seller: &Seller, supplies: &str, untaxed: Value) -> Value {
    let mut settings = profile("normal", supplies);
    settings["vat"][0]["oss"] = json!(true);
    settings["other_turnover"] = json!([{"year": 2026, "eu_consumers": 5_000_000}]);
    let mut rules = vec![seller.rule("23", "PT"), seller.rule("20", "FR")];
    rules.extend(untaxed.as_array().unwrap().clone());
    settings["taxes"] = json!(rules);
    settings
}

fn consumer(country: &str) -> BuyerSpec {
    BuyerSpec::new(&format!("Cliente {country}")).address(country, "10115", "Cidade")
}

fn german_company() -> BuyerSpec {
    BuyerSpec::new("Beispiel GmbH").address("DE", "10115", "Berlin").tax_id("eu_vat", "DE111111125")
}

/// A person or a company anywhere in Portugal, or someone of whom Stripe knows nothing.
fn at_home(rng: &mut Rng) -> BuyerSpec {
    let postcode = rng.choice(POSTCODES).unwrap();
    match rng.u8(0..4) {
        0 => BuyerSpec::anonymous(),
        1 => BuyerSpec::new(&format!("Empresa {postcode}, Lda"))
            .address("PT", postcode, "Vila")
            .tax_id("eu_vat", "PT500000000"),
        _ => BuyerSpec::new(&format!("Cliente {postcode}")).address("PT", postcode, "Vila"),
    }
}

fn anyone(rng: &mut Rng) -> BuyerSpec {
    match rng.u8(0..8) {
        0 => consumer("FR"),
        1 => consumer("US"),
        2 => german_company(),
        _ => at_home(rng),
    }
}

/// A buyer, their country, and the tax that Stripe gives a seller in the OSS.
fn taxed_by_stripe(rng: &mut Rng) -> (BuyerSpec, &'static str, TaxSpec) {
    match rng.u8(0..8) {
        0 => (consumer("FR"), "FR", TaxSpec::new("20", "FR")),
        1 => (consumer("US"), "US", TaxSpec::new("0", "US").reason("not_collecting")),
        2 => (german_company(), "DE", TaxSpec::new("0", "DE").reason("reverse_charge")),
        _ => (at_home(rng), "PT", TaxSpec::new("23", "PT")),
    }
}

fn untaxed(description: &str, amount: i64, buyer: BuyerSpec) -> SaleSpec {
    SaleSpec::of([LineSpec::new(description, amount).untaxed()]).buyer(buyer)
}

#[test]
fn a_saas_with_foreign_customers() {
    let rules =
        json!([{"reason": "reverse_charge", "exemption": "M40"}, {"reason": "not_collecting", "exemption": "M44"}]);
    let used = trade(
        |seller| selling_abroad(seller, "digital", rules.clone()),
        |rng| {
            let (buyer, _, tax) = taxed_by_stripe(rng);
            SaleSpec::of([LineSpec::new("Plano", rng.i64(900..50_000)).tax(tax)]).buyer(buyer)
        },
    );
    assert_eq!(used, "M40 M44");
}

#[test]
fn an_art53_coach() {
    let mut settings = profile("art53", "services");
    settings["default_exemption"] = json!("M10");
    settings["standing_taxes"] = json!([{"tax": {"exemption": "M40"}, "buyers": ["eu_business"], "decided_by": ACTOR}]);
    assert_eq!(trade(|_| settings.clone(), |rng| untaxed("Aula", rng.i64(800..1500), anyone(rng))), "M10 M40");
}

#[test]
fn an_art9_clinic() {
    let mut settings = profile("art9", "services");
    settings["default_exemption"] = json!("M07");
    let used = trade(
        |_| settings.clone(),
        |rng| {
            let patient = if rng.u8(0..5) == 0 { consumer("FR") } else { at_home(rng) };
            untaxed("Consulta", rng.i64(4000..200_000), patient)
        },
    );
    assert_eq!(used, "M07");
}

#[test]
fn a_shop() {
    let rules =
        json!([{"reason": "reverse_charge", "exemption": "M16"}, {"reason": "not_collecting", "exemption": "M05"}]);
    let used = trade(
        |seller| selling_abroad(seller, "goods", rules.clone()),
        |rng| {
            let (mut buyer, destination, tax) = taxed_by_stripe(rng);
            // A present from abroad.
            if destination == "PT" && rng.u8(0..5) == 0 {
                buyer = consumer("FR");
            }
            let line = LineSpec::new("Sapatos", rng.i64(300..9000)).tax(tax);
            SaleSpec::of([line]).buyer(buyer).shipped_to(destination)
        },
    );
    assert_eq!(used, "M05 M16");
}

#[test]
fn a_holiday_let() {
    let settings = |seller: &Seller| {
        let mut settings = profile("normal", "services");
        let tax = json!({"provider_tax": seller.books.tax_id("6", "PT").to_string()});
        settings["standing_taxes"] = json!([{"tax": tax, "buyers": EVERYONE, "decided_by": ACTOR}]);
        settings
    };
    assert_eq!(trade(settings, |rng| untaxed("Estadia", rng.i64(8000..500_000), anyone(rng))), "");
}

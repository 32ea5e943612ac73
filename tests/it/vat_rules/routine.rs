//! A guard that stops routine sales is a fault. Five kinds of company, once set up, take a year of ordinary sales.

use std::collections::BTreeSet;

use fastrand::Rng;
use faturista::fiscal::{BilledPeriod, Buyer, Cents, Decisions, Line, Sale};
use jiff::civil::{Date, date};
use jiff::{SignedDuration, ToSpan};
use serde_json::{Value, json};

use super::{EVERYONE, at_postcode, business, consumer, instruction, planned, policy, sale, taxed, untaxed};

const SALES: i32 = 1000;
const POSTCODES: [&str; 4] = ["1000-001", "4000-001", "9000-018", "9500-150"];

/// Plans every sale, and gives the taxes and exemptions that were used, and the turnover with VAT.
#[track_caller]
fn trade(settings: Value, sell: fn(&mut Rng, Date) -> Sale) -> (String, Cents) {
    let policy = policy(settings);
    let mut rng = Rng::with_seed(2027);
    let mut used = BTreeSet::new();
    let mut turnover = Cents::ZERO;
    for number in 0..SALES {
        let sale = sell(&mut rng, date(2027, 1, 1) + (number * 365 / SALES).days());
        let plan = planned(&policy, &sale, &Decisions::default());
        assert_eq!(plan.total(), sale.total);
        turnover += sale.total;
        used.extend(plan.lines.into_iter().map(|line| line.exemption.unwrap_or(line.provider_tax.id)));
    }
    (Vec::from_iter(used).join(" "), turnover)
}

fn position(regime: &str, supplies: &str, oss: bool) -> Value {
    json!([{"from": "2026-01-01", "regime": regime, "supplies": supplies, "oss": oss}])
}

fn rules(untaxed: Value) -> Value {
    let mut rules = Vec::new();
    for (country, rate) in [("PT", 23), ("PT", 6), ("DE", 19), ("FR", 20)] {
        rules.push(json!({"rate": rate, "country": country, "provider_tax": format!("{country}:{rate}")}));
    }
    rules.extend(untaxed.as_array().unwrap().clone());
    Value::Array(rules)
}

/// A person or a company anywhere in Portugal, or someone of whom Stripe knows nothing.
fn at_home(rng: &mut Rng) -> Buyer {
    let postcode = rng.choice(POSTCODES).unwrap();
    match rng.u8(0..4) {
        0 => Buyer::default(),
        1 => at_postcode(business("PT"), postcode),
        _ => at_postcode(consumer("PT"), postcode),
    }
}

fn anyone(rng: &mut Rng) -> Buyer {
    match rng.u8(0..10) {
        0 => consumer("FR"),
        1 => consumer("US"),
        2 => business("DE"),
        3 => business("US"),
        _ => at_home(rng),
    }
}

/// A buyer, with the rate, the country and the reason that Stripe Tax gives a seller in the OSS.
fn under_stripe_tax(rng: &mut Rng) -> (Buyer, i64, &'static str, &'static str) {
    match rng.u8(0..10) {
        0 => (consumer("FR"), 20, "FR", "standard_rated"),
        1 => (consumer("DE"), 19, "DE", "standard_rated"),
        2 => (business("ES"), 0, "ES", "reverse_charge"),
        3 => (consumer("US"), 0, "US", "not_collecting"),
        4 => (business("US"), 0, "US", "not_collecting"),
        _ => (at_home(rng), 23, "PT", "standard_rated"),
    }
}

#[test]
fn a_saas_with_foreign_customers() {
    let taxes = rules(json!([
        {"reason": "reverse_charge", "exemption": "M40"},
        {"reason": "not_collecting", "buyers": ["other_business"], "exemption": "M40"},
        {"reason": "not_collecting", "exemption": "M44"},
    ]));
    let (used, _) = trade(json!({"vat": position("normal", "digital", true), "taxes": taxes}), |rng, day| {
        let (buyer, rate, country, reason) = under_stripe_tax(rng);
        let mut lines = vec![taxed(rng.i64(900..50_000), rate, country, reason)];
        if rng.u8(0..10) == 0 {
            lines.push(taxed(-rng.i64(100..800), rate, country, reason));
        }
        let mut sale = Sale { uses_stripe_tax: true, ..sale(day, buyer, lines) };
        let end = sale.arose_at + SignedDuration::from_hours(30 * 24);
        sale.lines[0].period = Some(BilledPeriod { start: sale.arose_at, end });
        sale
    });
    assert_eq!(used, "DE:19 FR:20 M40 M44 PT:23");
}

#[test]
fn an_art53_coach() {
    let settings = json!({
        "vat": position("art53", "services", false),
        "default_exemption": "M10",
        "standing_taxes": [instruction("M40", json!({"buyers": ["eu_business", "other_business"]}))],
    });
    let (used, turnover) =
        trade(settings, |rng, day| sale(day, anyone(rng), vec![untaxed("prod_aula", rng.i64(800..1500))]));
    assert_eq!(used, "M10 M40");
    assert!(turnover < Cents(1_500_000));
}

#[test]
fn an_art9_clinic() {
    let settings = json!({"vat": position("art9", "services", false), "default_exemption": "M07"});
    let (used, _) = trade(settings, |rng, day| {
        let patient = match rng.u8(0..10) {
            0 => consumer("FR"),
            1 => consumer("GB"),
            _ => at_home(rng),
        };
        sale(day, patient, vec![untaxed("prod_consulta", rng.i64(4000..12_000))])
    });
    assert_eq!(used, "M07");
}

#[test]
fn a_shop() {
    let taxes = rules(json!([
        {"reason": "reverse_charge", "exemption": "M16"},
        {"reason": "not_collecting", "exemption": "M05"},
    ]));
    let (used, _) = trade(json!({"vat": position("normal", "goods", true), "taxes": taxes}), |rng, day| {
        let (buyer, rate, country, reason) = under_stripe_tax(rng);
        let mut lines: Vec<Line> =
            (0..rng.u8(1..5)).map(|_| taxed(rng.i64(300..9000), rate, country, reason)).collect();
        if country == "PT" && rng.bool() {
            lines.push(taxed(rng.i64(900..3000), 6, country, "reduced_rated"));
        }
        Sale { uses_stripe_tax: true, shipped_to: Some(country.into()), ..sale(day, buyer, lines) }
    });
    assert_eq!(used, "DE:19 FR:20 M05 M16 PT:23 PT:6");
}

#[test]
fn a_holiday_let() {
    let settings = json!({
        "vat": position("normal", "services", false),
        "standing_taxes": [instruction("PT:6", json!({"buyers": EVERYONE}))],
    });
    let (used, _) =
        trade(settings, |rng, day| sale(day, anyone(rng), vec![untaxed("prod_estadia", rng.i64(8000..150_000))]));
    assert_eq!(used, "PT:6");
}

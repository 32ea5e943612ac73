//! Dated rules, kinds of buyer, the regime, the destination and a document's dates, at the planner's level.

mod coverage;
mod guards;
mod routine;

use faturista::fiscal::{
    self, Address, Buyer, Catalog, Cents, Decisions, DocumentKind, GivenTaxId, Line, LineTax, Payment, Plan,
    PlanContext, Policy, ProviderTax, Sale, Series, Verdict, money,
};
use jiff::civil::{Date, date};
use serde_json::{Value, json};

const DAY: Date = date(2027, 3, 10);
const EVERYONE: [&str; 5] = ["portugal", "eu_consumer", "eu_business", "other_consumer", "other_business"];
/// The provider's taxes. Each has the id `{region}:{rate}`.
const TAXES: [(&str, i64); 8] =
    [("PT", 23), ("PT", 6), ("PT", 0), ("PT-MA", 22), ("PT-AC", 16), ("DE", 19), ("FR", 20), ("ES", 21)];

fn catalog() -> Catalog {
    let mut catalog = Catalog::default();
    for (region, rate) in TAXES {
        let id = format!("{region}:{rate}");
        catalog.taxes.push(ProviderTax { name: id.clone(), id, rate: rate.into(), region: Some(region.into()) });
    }
    catalog.series.push(Series { id: "1".into(), name: "WEB".into(), kind: DocumentKind::FR, registered: true });
    catalog
}

/// Not yet checked.
fn parsed(mut settings: Value) -> serde_json::Result<Policy> {
    settings["start_date"] = json!("2026-01-01");
    settings["series"] = json!([{"name": "WEB"}]);
    serde_json::from_value(settings)
}

#[track_caller]
fn policy(settings: Value) -> Policy {
    let policy = parsed(settings).unwrap();
    policy.check().unwrap();
    policy
}

/// `tax` is an exemption code, or the id of one of `TAXES`.
fn instruction(tax: &str, mut fields: Value) -> Value {
    fields["tax"] = if tax.starts_with('M') { json!({"exemption": tax}) } else { json!({"provider_tax": tax}) };
    fields["decided_by"] = json!("ana@example.com");
    fields
}

fn consumer(country: &str) -> Buyer {
    let address = Address { country: Some(country.into()), ..Address::default() };
    Buyer { name: Some("Cliente Exemplo".into()), address, ..Buyer::default() }
}

fn business(country: &str) -> Buyer {
    let number = match country {
        "PT" => "599999993",
        "DE" => "DE111111125",
        "ES" => "ESB12345674",
        _ => "98-7654321",
    };
    Buyer { tax_id: Some(GivenTaxId { text: number.into(), ..GivenTaxId::default() }), ..consumer(country) }
}

fn at_postcode(mut buyer: Buyer, postcode: &str) -> Buyer {
    buyer.address.postcode = Some(postcode.into());
    buyer
}

fn untaxed(product: &str, gross: i64) -> Line {
    let description = Some("Artigo de exemplo".into());
    Line { description, quantity: 1.into(), gross: Cents(gross), product: Some(product.into()), ..Line::default() }
}

fn taxed(gross: i64, rate: i64, country: &str, reason: &str) -> Line {
    let tax = LineTax {
        amount: money::included_tax(Cents(gross), rate.into()),
        rate: rate.into(),
        statutory_rate: rate.into(),
        country: Some(country.into()),
        reason: reason.into(),
        ..LineTax::default()
    };
    Line { taxes: vec![tax], ..untaxed("prod_exemplo", gross) }
}

/// Paid in full, at noon.
fn sale(day: Date, buyer: Buyer, lines: Vec<Line>) -> Sale {
    let total = lines.iter().map(|line| line.gross).sum();
    let time = day.at(12, 0, 0, 0).in_tz("Europe/Lisbon").unwrap().timestamp();
    Sale {
        currency: "eur".into(),
        total,
        tax: lines.iter().map(Line::tax).sum(),
        lines,
        buyer,
        payments: vec![Payment { amount: total, ..Payment::default() }],
        arose_at: time,
        paid_at: Some(time),
        ..Sale::default()
    }
}

/// The one place that builds the planner's context. It plans on the day after the sale.
fn verdict(policy: &Policy, sale: &Sale, decisions: &Decisions) -> Verdict {
    let context = PlanContext {
        policy,
        catalog: &catalog(),
        decisions,
        exchange: None,
        doubts: &[],
        today: policy.day_of(sale.arose_at).tomorrow().unwrap(),
        series_last_date: None,
        month_signed_off: false,
    };
    fiscal::plan(sale, &context)
}

#[track_caller]
fn planned(policy: &Policy, sale: &Sale, decisions: &Decisions) -> Plan {
    match verdict(policy, sale, decisions) {
        Verdict::Issue(plan, _) => *plan,
        other => panic!("{other:?} for {sale:?}"),
    }
}

/// The first line's exemption code or tax, or else the codes of the reasons for review.
fn decided(policy: &Policy, sale: &Sale, decisions: &Decisions) -> String {
    match verdict(policy, sale, decisions) {
        Verdict::Issue(plan, _) => plan.exemption().unwrap_or(&plan.lines[0].provider_tax.id).to_owned(),
        Verdict::Review(reasons) => {
            reasons.iter().map(|reason| reason.code().to_string()).collect::<Vec<_>>().join(" ")
        }
        Verdict::Skip(reason) => panic!("{reason:?}"),
    }
}

fn outcome(policy: &Policy, day: Date, buyer: Buyer, line: Line) -> String {
    decided(policy, &sale(day, buyer, vec![line]), &Decisions::default())
}

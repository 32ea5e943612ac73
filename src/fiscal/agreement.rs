//! Does what the provider holds say what the plan says?

use std::collections::BTreeMap;

use rust_decimal::Decimal;

use super::{Cents, Document, Plan};

/// The first thing that differs in what the buyer owes and the State is told: enough to adopt a document.
pub fn amounts_differ(plan: &Plan, document: &Document) -> Option<&'static str> {
    // The provider's arithmetic cannot always reach Stripe's VAT; up to a cent a line is rounding.
    let slack = Cents(plan.lines.len() as i64);
    let mut gap_by_rate = BTreeMap::<Decimal, Cents>::new();
    for line in &plan.lines {
        *gap_by_rate.entry(line.provider_tax.rate).or_default() += line.gross;
    }
    for line in &document.lines {
        *gap_by_rate.entry(line.rate).or_default() -= line.gross;
    }
    let exemption_differs = document.exemption.as_deref().is_some_and(|code| Some(code) != plan.exemption());
    first([
        (document.total != plan.total(), "total"),
        ((document.tax - plan.tax()).abs() > slack, "vat"),
        (gap_by_rate.values().any(|gap| gap.abs() > slack + Cents(1)), "lines"),
        (exemption_differs, "exemption"),
        (document.irregularity.is_some(), "terms"),
    ])
}

/// The first thing that differs in a document that we made from this very plan.
pub fn differs(plan: &Plan, document: &Document) -> Option<&'static str> {
    let other_tax = plan.lines.iter().zip(&document.lines).any(|(planned, found)| {
        let wanted = &planned.provider_tax;
        found.rate != wanted.rate
            || found.tax_id.as_ref().is_some_and(|id| *id != wanted.id)
            || found.region.as_ref().zip(wanted.region.as_ref()).is_some_and(|(found, wanted)| found != wanted)
    });
    amounts_differ(plan, document).or_else(|| {
        first([
            (document.kind != plan.kind, "type"),
            (document.lines.len() != plan.lines.len() || other_tax, "lines"),
            (document.series.as_ref().is_some_and(|name| *name != plan.series.name), "series"),
            (document.date != plan.date, "date"),
        ])
    })
}

fn first<const N: usize>(checks: [(bool, &'static str); N]) -> Option<&'static str> {
    checks.into_iter().find_map(|(differs, what)| differs.then_some(what))
}

//! Does what the provider holds say what the plan says?

use std::collections::BTreeMap;

use rust_decimal::Decimal;

use super::withholding::Withheld;
use super::{Cents, Document, DocumentLine, DocumentState, Plan, PlanLine};

/// How a document at the provider differs from the one that was wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Mismatch {
    Total,
    /// A draft's total is a cent off, which the account's way of rounding explains.
    Rounding,
    Vat,
    Lines,
    Exemption,
    Withholding,
    /// Something that we never ask for, such as a header discount, or another reference.
    Terms,
    Type,
    Series,
    Date,
    Buyer,
    Cancelled,
    /// It is not the only one.
    Several,
}

/// The first thing that differs in what the buyer owes and the State is told: enough to adopt a document.
pub fn amounts_differ(plan: &Plan, document: &Document) -> Option<Mismatch> {
    // The provider's arithmetic cannot always reach Stripe's VAT; up to a cent a line is rounding.
    let slack = Cents(plan.lines.len() as i64);
    if document.total != plan.total() {
        let is_draft_a_cent_off =
            document.state == DocumentState::Draft && (document.total - plan.total()).abs() == Cents(1);
        let is_rounding = is_draft_a_cent_off && document.has_rounding_setting;
        return Some(if is_rounding { Mismatch::Rounding } else { Mismatch::Total });
    }
    if (document.tax - plan.tax()).abs() > slack {
        return Some(Mismatch::Vat);
    }
    if largest_gap_at_one_rate(plan, document) > slack + Cents(1) {
        return Some(Mismatch::Lines);
    }
    if document.exemption.as_deref().is_some_and(|code| Some(code) != plan.exemption()) {
        return Some(Mismatch::Exemption);
    }
    if !Withheld::agree(plan.withholding, document.withholding) {
        return Some(Mismatch::Withholding);
    }
    if document.irregularity.is_some() {
        return Some(Mismatch::Terms);
    }
    None
}

/// The first thing that differs in a document that we made from this very plan.
pub fn differs(plan: &Plan, document: &Document) -> Option<Mismatch> {
    if let Some(mismatch) = amounts_differ(plan, document) {
        return Some(mismatch);
    }
    if document.kind != plan.kind {
        return Some(Mismatch::Type);
    }
    let has_planned_taxes = plan.lines.iter().zip(&document.lines).all(|(planned, found)| has_tax(found, planned));
    if document.lines.len() != plan.lines.len() || !has_planned_taxes {
        return Some(Mismatch::Lines);
    }
    if document.series.as_ref().is_some_and(|name| *name != plan.series.name) {
        return Some(Mismatch::Series);
    }
    let has_other_due_date = plan.due_date.zip(document.due_date).is_some_and(|(planned, found)| planned != found);
    if document.date != plan.date || has_other_due_date {
        return Some(Mismatch::Date);
    }
    None
}

fn largest_gap_at_one_rate(plan: &Plan, document: &Document) -> Cents {
    let mut gaps = BTreeMap::<Decimal, Cents>::new();
    for line in &plan.lines {
        *gaps.entry(line.provider_tax.rate).or_default() += line.gross;
    }
    for line in &document.lines {
        *gaps.entry(line.rate).or_default() -= line.gross;
    }
    gaps.into_values().map(Cents::abs).max().unwrap_or_default()
}

/// As far as the provider's reply tells.
fn has_tax(found: &DocumentLine, planned: &PlanLine) -> bool {
    let wanted = &planned.provider_tax;
    let other_id = found.tax_id.as_ref().is_some_and(|id| *id != wanted.id);
    let other_region = found.region.is_some() && wanted.region.is_some() && found.region != wanted.region;
    found.rate == wanted.rate && !other_id && !other_region
}

//! From a sale's lines to a document's: checked, taxed, netted and scaled.

use std::collections::BTreeMap;

use super::amount_reasons::inconsistent;
use super::reason::Reasons;
use super::tax_rules::{Basis, Resolver, Treatment};
use super::{AmountCheck, Cents, EditedLine, Item, Line, PlanLine, Reason, Sale, dating, description, money, text};

const MAX_DESCRIPTION_CHARS: usize = 200;

/// A planned line, and its index among the sale's lines.
struct IndexedLine {
    index: usize,
    line: PlanLine,
}

/// A negative line that lowered the others.
pub(super) struct NettedCredit {
    description: String,
    /// Positive, with tax, in the sale's currency.
    amount: Cents,
}

fn planned(description: String, quantity: i64, gross: Cents, tax: Option<Cents>, treatment: Treatment) -> PlanLine {
    PlanLine {
        description,
        period: None,
        quantity: quantity.max(1),
        gross,
        tax: tax.unwrap_or_else(|| money::included_tax(gross, treatment.tax.rate)),
        provider_tax: treatment.tax,
        exemption: treatment.exemption,
        basis: treatment.basis,
        stripe_line: None,
        item: Item::default(),
        credited_line: None,
    }
}

fn item(resolver: &Resolver, product: Option<&str>) -> Item {
    resolver.policy.item_for(product, resolver.policy.day_of(resolver.sale.arose_at))
}

/// The lines that have a value, in the sale's currency, and the credits netted into them.
pub(super) fn from_sale(sale: &Sale, resolver: &Resolver, reasons: &mut Reasons) -> (Vec<PlanLine>, Vec<NettedCredit>) {
    let sum = |part: fn(&Line) -> Cents| sale.lines.iter().map(part).sum::<Cents>();
    if sum(|line| line.gross) != sale.total || sum(Line::tax) != sale.tax {
        reasons.add(inconsistent(AmountCheck::Total));
    }
    let mut lines = Vec::new();
    let mut all_taxed = true;
    for (index, line) in sale.lines.iter().enumerate().filter(|(_, line)| !line.gross.is_zero()) {
        let default = resolver.policy.default_description.as_deref();
        let description = description::choose(line.description.as_deref(), sale.source, default);
        if description.is_none() && line.gross.is_positive() {
            reasons.add(Reason::DescriptionMissing { lines: vec![index + 1] });
        }
        match resolver.line(line) {
            Ok(treatment) => {
                let tax = (!line.taxes.is_empty()).then(|| line.tax());
                let (description, quantity) = line.in_whole_units(&description.unwrap_or_default());
                let planned = planned(description, quantity, line.gross, tax, treatment);
                let period = line.period.map(|period| period.in_days(resolver.policy));
                let item = item(resolver, line.product.as_deref());
                let line = PlanLine { period, stripe_line: line.id.clone(), item, ..planned };
                lines.push(IndexedLine { index, line });
            }
            Err(reason) => {
                all_taxed = false;
                reasons.add(reason.on_line(index));
            }
        }
    }
    if all_taxed {
        check_declared_tax(sale, &lines, reasons);
    }
    let mut by_tax = BTreeMap::<_, Vec<&mut IndexedLine>>::new();
    for entry in &mut lines {
        by_tax.entry((entry.line.provider_tax.id.clone(), entry.line.exemption.clone())).or_default().push(entry);
    }
    let mut credits = Vec::new();
    for group in by_tax.values_mut() {
        check_rate(group, reasons);
        if all_taxed {
            credits.extend(net_credits(group, reasons));
        }
    }
    (lines.into_iter().map(|entry| entry.line).filter(|line| line.gross.is_positive()).collect(), credits)
}

/// A default must not contradict the tax that the payment itself states.
fn check_declared_tax(sale: &Sale, lines: &[IndexedLine], reasons: &mut Reasons) {
    let Some(declared) = sale.declared_tax.filter(|tax| tax.is_positive()) else { return };
    let has_default =
        lines.iter().any(|entry| matches!(entry.line.basis, Basis::DefaultExemption | Basis::DefaultTax(_)));
    let tax: Cents = lines.iter().map(|entry| entry.line.tax).sum();
    if has_default && (tax - declared).abs() > Cents(lines.len() as i64) {
        reasons.add(inconsistent(AmountCheck::DeclaredTax));
    }
}

/// A merchant can send Stripe any amount under any rate. Rounding explains up to a cent a line, and no more.
fn check_rate(group: &[&mut IndexedLine], reasons: &mut Reasons) {
    let gross: Cents = group.iter().map(|entry| entry.line.gross).sum();
    let tax: Cents = group.iter().map(|entry| entry.line.tax).sum();
    let tax_at_rate = money::included_tax(gross, group[0].line.provider_tax.rate);
    if (tax - tax_at_rate).abs() > Cents(group.len() as i64) {
        for entry in group {
            reasons.add(inconsistent(AmountCheck::Rate).on_line(entry.index));
        }
    }
}

/// No document may show a negative line, so credits lower the positive lines of the same tax, pro rata.
fn net_credits(group: &mut [&mut IndexedLine], reasons: &mut Reasons) -> Vec<NettedCredit> {
    let gross: Cents = group.iter().map(|entry| entry.line.gross).sum();
    let mut credits = Vec::new();
    for credit in group.iter().filter(|entry| entry.line.gross.is_negative()) {
        credits.push(NettedCredit { description: credit.line.description.clone(), amount: credit.line.gross.abs() });
        if gross.is_negative() {
            reasons.add(Reason::NegativeAmount { lines: vec![credit.index + 1] });
        }
    }
    if !credits.is_empty() && !gross.is_negative() {
        spread_over_positive_lines(group, gross);
    }
    credits
}

/// In Portuguese, like the document. The sum comes first, since long notes are cut.
pub(super) fn credits_note(credits: &[NettedCredit], currency: &str) -> String {
    let sum = written(credits.iter().map(|credit| credit.amount).sum(), currency);
    let mut parts = Vec::new();
    for credit in credits.iter().filter(|credit| !credit.description.is_empty()) {
        if credits.len() == 1 {
            parts.push(credit.description.clone());
        } else {
            parts.push(format!("{}: {}", credit.description, written(credit.amount, currency)));
        }
    }
    if parts.is_empty() {
        return format!("Crédito deduzido: {sum}.");
    }
    format!("Crédito deduzido: {sum} ({}).", parts.join("; "))
}

fn written(amount: Cents, currency: &str) -> String {
    format!("{} {}", money::with_comma(money::major(amount, currency)), currency.to_uppercase())
}

fn spread_over_positive_lines(group: &mut [&mut IndexedLine], gross: Cents) {
    let weights: Vec<Cents> = group.iter().map(|entry| entry.line.gross.max(Cents::ZERO)).collect();
    let parts = money::apportion(gross, &weights);
    // Each credit brought its own rounding, which can be more than the lines that remain could account for.
    let stripe_tax: Cents = group.iter().map(|entry| entry.line.tax).sum();
    let tax_at_rate = money::included_tax(gross, group[0].line.provider_tax.rate);
    let remaining = parts.iter().filter(|part| part.is_positive()).count() as i64;
    let tax = if (stripe_tax - tax_at_rate).abs() > Cents(remaining) { tax_at_rate } else { stripe_tax };
    let taxes = money::apportion(tax.clamp(Cents::ZERO, gross), &parts);
    for (position, entry) in group.iter_mut().enumerate() {
        entry.line.gross = parts[position];
        entry.line.tax = taxes[position];
    }
}

pub(super) fn from_edits(
    edits: &[EditedLine],
    amount: Cents,
    resolver: &Resolver,
    reasons: &mut Reasons,
) -> Vec<PlanLine> {
    if edits.iter().map(|line| line.gross).sum::<Cents>() != amount {
        reasons.add(inconsistent(AmountCheck::Total));
    }
    let period = dating::shared_period(resolver.sale, resolver.policy);
    let basis = Basis::Stated(resolver.decisions.taxes_decided_by.clone());
    let mut lines = Vec::new();
    for (index, line) in edits.iter().enumerate() {
        match resolver.stated(&line.tax, basis.clone()) {
            Ok(treatment) => {
                let planned = planned(text::clean(&line.description), line.quantity, line.gross, None, treatment);
                lines.push(PlanLine { period, item: item(resolver, only_product(resolver.sale)), ..planned });
            }
            Err(reason) => reasons.add(reason.on_line(index)),
        }
    }
    lines
}

/// Edited lines name no product. They are still of the sale's, if it has only one.
fn only_product(sale: &Sale) -> Option<&str> {
    let first = sale.lines.first()?.product.as_deref()?;
    sale.lines.iter().all(|line| line.product.as_deref() == Some(first)).then_some(first)
}

/// Brings the lines to a new total (the amount paid, or the total in euros), each keeping its share and its rate.
pub(super) fn scale(lines: &mut Vec<PlanLine>, total: Cents) {
    let parts = money::apportion(total, &lines.iter().map(|line| line.gross).collect::<Vec<_>>());
    for (line, gross) in lines.iter_mut().zip(parts) {
        line.gross = gross;
        line.tax = money::included_tax(gross, line.provider_tax.rate);
    }
    lines.retain(|line| line.gross.is_positive());
}

/// Keeps the quantity only where the unit price is a whole number of cents, with and without tax.
pub(super) fn settle_quantity(line: &mut PlanLine) {
    let count = line.quantity;
    if line.gross.0 % count != 0 || (line.gross - line.tax).0 % count != 0 {
        line.quantity = 1;
        line.description = description::with_quantity(&line.description, count.into());
    }
    line.description = text::fit(&line.description, MAX_DESCRIPTION_CHARS);
}

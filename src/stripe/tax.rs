//! Stripe's ways of stating a line's tax: on invoices, in Checkout and in a Stripe Tax calculation.

use rust_decimal::Decimal;

use super::wire::Text;
use super::wire::customer::TaxExempt;
use super::wire::tax::{CalculatedTax, TaxRate};
use crate::fiscal::{Cents, Line, LineTax, money};

/// Stripe's types for VAT and for its counterparts in other countries. Any other type is a levy.
const GENERAL_TAXES: [&str; 9] = ["vat", "gst", "hst", "igst", "jct", "pst", "qst", "rst", "sales_tax"];
/// Stripe's reason for a manual rate.
const NO_REASON: &str = "not_available";
const REVERSE_CHARGE: &str = "reverse_charge";
const CUSTOMER_EXEMPT: &str = "customer_exempt";

#[derive(Clone)]
pub(super) struct Rate {
    id: Option<String>,
    pub statutory: Decimal,
    effective: Option<Decimal>,
    country: Option<String>,
    state: Option<String>,
    is_levy: bool,
}

impl Rate {
    pub fn of(rate: &TaxRate) -> Self {
        Self {
            id: rate.id.get(),
            statutory: rate.percentage.0,
            effective: rate.effective_percentage.map(|percentage| percentage.0),
            country: rate.country.to_uppercase(),
            state: rate.state.to_uppercase(),
            is_levy: rate.flat_amount.is_some() || is_levy(&rate.tax_type),
        }
    }

    fn of_calculated(tax: &CalculatedTax) -> Self {
        let statutory = match &tax.tax_rate_details {
            Some(details) => details.percentage_decimal.0,
            None => Decimal::ZERO,
        };
        Self {
            id: None,
            statutory,
            effective: None,
            country: tax.jurisdiction.country.to_uppercase(),
            state: tax.jurisdiction.state.to_uppercase(),
            is_levy: tax.tax_rate_details.as_ref().is_some_and(|details| is_levy(&details.tax_type)),
        }
    }

    pub fn line_tax(self, amount: Cents, stated_reason: &Text, exempt: Option<TaxExempt>) -> LineTax {
        let reason = reason(amount, stated_reason, exempt);
        // A cent or two at the standard rate carry no tax either, and are still taxed lines.
        let charged = !amount.is_zero() || matches!(reason, "standard_rated" | "reduced_rated" | NO_REASON);
        let rate = if charged { self.effective.unwrap_or(self.statutory) } else { Decimal::ZERO };
        LineTax {
            amount,
            rate,
            statutory_rate: self.statutory,
            country: self.country,
            state: self.state,
            reason: reason.to_owned(),
            rate_id: self.id,
            is_levy: self.is_levy,
        }
    }
}

/// A manual rate states no reason. When it charges nothing, the buyer's `tax_exempt` says why.
fn reason(amount: Cents, stated: &Text, exempt: Option<TaxExempt>) -> &str {
    let stated = stated.as_str().unwrap_or(NO_REASON);
    if stated != NO_REASON || !amount.is_zero() {
        return stated;
    }
    match exempt {
        Some(TaxExempt::Reverse) => REVERSE_CHARGE,
        Some(TaxExempt::Exempt) => CUSTOMER_EXEMPT,
        Some(TaxExempt::Other) | None => NO_REASON,
    }
}

fn is_levy(tax_type: &Text) -> bool {
    tax_type.as_str().is_some_and(|tax_type| !GENERAL_TAXES.contains(&tax_type))
}

/// Stripe's own invoice says "reverse charge" even without a rate, so no default exemption covers it.
pub(super) fn reverse_charge() -> LineTax {
    LineTax { reason: REVERSE_CHARGE.to_owned(), ..LineTax::default() }
}

pub(super) fn calculated_taxes(breakdown: &[CalculatedTax]) -> Vec<LineTax> {
    breakdown.iter().map(|tax| Rate::of_calculated(tax).line_tax(tax.amount, &tax.taxability_reason, None)).collect()
}

/// Stripe takes a manual inclusive rate out of an exempt customer's price, and the line may still show the whole price.
/// `waived` has the positions of such lines. They are lowered only if that explains the total.
pub(super) fn remove_waived_tax(lines: &mut [Line], waived: &[usize], total: Cents) {
    let excess = lines.iter().map(|line| line.gross).sum::<Cents>() - total;
    let included_tax =
        |line: &Line| money::included_tax(line.gross, line.taxes.iter().map(|tax| tax.statutory_rate).sum());
    let mut taxes: Vec<Cents> = waived.iter().map(|&position| included_tax(&lines[position])).collect();
    let rounding = excess - taxes.iter().sum::<Cents>();
    if excess.is_zero() || rounding.abs() > Cents(waived.len() as i64) {
        return;
    }
    let weights: Vec<Cents> = taxes.iter().map(|tax| tax.abs()).collect();
    for (tax, cents) in taxes.iter_mut().zip(money::apportion(rounding, &weights)) {
        *tax += cents;
    }
    for (&position, tax) in waived.iter().zip(taxes) {
        lines[position].gross -= tax;
    }
}

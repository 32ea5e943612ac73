//! Stripe's ways of stating tax: on invoices, in Checkout, on shipping, and in a Stripe Tax calculation.

use rust_decimal::Decimal;

use super::wire::customer::TaxExempt;
use super::wire::payment::PaymentIntent;
use super::wire::tax::{
    Association, AutomaticTax, AutomaticTaxStatus, CalculatedLine, CalculatedTax, Calculation, ShippingCost, TaxAmount,
    TaxBehavior, TaxRate, WithShipping,
};
use super::wire::{Expandable, Text, id_of, required};
use super::{Result, Stripe};
use crate::fiscal::{Cents, Line, LineTax};
use crate::net::Cause;

const SHIPPING: &str = "Portes de envio";
/// Stripe's reason for a manual rate.
const NO_REASON: &str = "not_available";
const REVERSE_CHARGE: &str = "reverse_charge";
const CUSTOMER_EXEMPT: &str = "customer_exempt";

#[derive(Clone)]
pub(super) struct Rate {
    id: Option<String>,
    statutory: Decimal,
    effective: Option<Decimal>,
    country: Option<String>,
    state: Option<String>,
}

impl Rate {
    fn of(rate: &TaxRate) -> Self {
        Self {
            id: rate.id.get(),
            statutory: rate.percentage.0,
            effective: rate.effective_percentage.map(|percentage| percentage.0),
            country: rate.country.to_uppercase(),
            state: rate.state.to_uppercase(),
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
        }
    }

    fn line_tax(self, amount: Cents, stated_reason: &Text, exempt: Option<TaxExempt>) -> LineTax {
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

/// Stripe was to work out the tax and did not. That is a reason for a zero, so no default exemption covers it.
fn not_calculated() -> LineTax {
    LineTax { reason: "not_calculated".to_owned(), ..LineTax::default() }
}

/// For an invoice or a Checkout Session whose automatic tax failed.
pub(super) fn flag_failed_automatic_tax(automatic_tax: &AutomaticTax, lines: &mut [Line]) {
    if !automatic_tax.enabled || automatic_tax.status == Some(AutomaticTaxStatus::Complete) {
        return;
    }
    for line in lines {
        if line.taxes.is_empty() {
            line.taxes.push(not_calculated());
        }
    }
}

impl Stripe {
    /// The taxes of an invoice line, a Checkout item or shipping.
    pub(super) fn line_taxes(&self, entries: &[TaxAmount], exempt: Option<TaxExempt>) -> Result<Vec<LineTax>> {
        // Stripe's own invoice says "reverse charge" even without a rate, so no default exemption covers it.
        if entries.is_empty() && exempt == Some(TaxExempt::Reverse) {
            return Ok(vec![LineTax { reason: REVERSE_CHARGE.to_owned(), ..LineTax::default() }]);
        }
        let mut taxes = Vec::new();
        for entry in entries {
            let rate = match required(entry.rate(), "tax rate")? {
                Expandable::Id(id) => self.tax_rate(id)?,
                Expandable::Object(rate) => Rate::of(rate),
            };
            taxes.push(rate.line_tax(entry.amount, &entry.taxability_reason, exempt));
        }
        Ok(taxes)
    }

    pub fn percentage_of(&self, tax_rate: &str) -> Result<Decimal> {
        Ok(self.tax_rate(tax_rate)?.statutory)
    }

    fn tax_rate(&self, id: &str) -> Result<Rate> {
        if let Some(known) = self.tax_rates.lock().get(id) {
            return Ok(known.clone());
        }
        let rate = Rate::of(&self.get(&["tax_rates", id], &[])?);
        self.tax_rates.lock().insert(id.to_owned(), rate.clone());
        Ok(rate)
    }

    /// Shipping is not among Stripe's lines. Its taxes come only when asked for, so the sale at `path` is read again.
    pub(super) fn shipping(
        &self,
        cost: Option<&ShippingCost>,
        path: &[&str],
        exempt: Option<TaxExempt>,
    ) -> Result<Option<Line>> {
        if cost.is_none_or(|cost| cost.amount_total.is_zero()) {
            return Ok(None);
        }
        let WithShipping { shipping_cost } = self.get(path, &[("expand[]", "shipping_cost.taxes")])?;
        let taxes = self.line_taxes(&shipping_cost.taxes, exempt)?;
        Ok(Some(shipping_line(shipping_cost.amount_total, taxes)))
    }

    /// The lines of a PaymentIntent's Stripe Tax calculation, or else one line for the whole payment.
    pub(super) fn bare_payment_lines(&self, intent: &PaymentIntent) -> Result<Vec<Line>> {
        let whole = Line {
            description: intent.description.get(),
            quantity: 1,
            gross: intent.amount_received,
            ..Line::default()
        };
        let Some(id) = self.calculation_id(intent)? else {
            return Ok(vec![whole]);
        };
        let query = [("expand[]", "shipping_cost.tax_breakdown")];
        let calculation: Calculation = match self.get(&["tax", "calculations", &id], &query) {
            Ok(calculation) => calculation,
            Err(failure) if failure.cause == Cause::NotFound => {
                return Ok(vec![Line { taxes: vec![not_calculated()], ..whole }]);
            }
            Err(failure) => return Err(failure),
        };
        let entries: Vec<CalculatedLine> =
            self.list(&["tax", "calculations", &id, "line_items"], &[("expand[]", "data.tax_breakdown")])?;
        let mut lines = Vec::new();
        for entry in &entries {
            lines.push(Line {
                id: None,
                description: calculated_description(&intent.description, &entry.reference, entries.len()),
                quantity: entry.quantity.unwrap_or(1),
                gross: calculated_gross(entry.amount, entry.amount_tax, entry.tax_behavior),
                taxes: calculated_taxes(&entry.tax_breakdown),
                product: id_of(&entry.product),
            });
        }
        lines.extend(calculated_shipping(&calculation));
        Ok(lines)
    }

    fn calculation_id(&self, intent: &PaymentIntent) -> Result<Option<String>> {
        let named = id_of(&intent.hooks.inputs.tax.calculation).or_else(|| intent.metadata.get("tax_calculation"));
        if named.is_some() {
            return Ok(named);
        }
        match self.get::<Association>(&["tax", "associations", "find"], &[("payment_intent", &intent.id)]) {
            Ok(association) => Ok(id_of(&association.calculation)),
            Err(failure) if matches!(failure.cause, Cause::NotFound | Cause::Refused) => Ok(None),
            Err(failure) => Err(failure),
        }
    }
}

fn shipping_line(gross: Cents, taxes: Vec<LineTax>) -> Line {
    Line { description: Some(SHIPPING.to_owned()), quantity: 1, gross, taxes, ..Line::default() }
}

fn calculated_shipping(calculation: &Calculation) -> Option<Line> {
    let cost = calculation.shipping_cost.as_ref()?;
    let gross = calculated_gross(cost.amount, cost.amount_tax, cost.tax_behavior);
    if gross.is_zero() {
        return None;
    }
    Some(shipping_line(gross, calculated_taxes(&cost.tax_breakdown)))
}

/// A reference is the merchant's own key for the line: a description only when it reads like one.
fn calculated_description(of_payment: &Text, reference: &Text, line_count: usize) -> Option<String> {
    let Some(of_payment) = of_payment.get() else {
        return reference.get().filter(|reference| reference.contains(' '));
    };
    match reference.as_str() {
        Some(reference) if line_count > 1 => Some(format!("{of_payment} ({reference})")),
        _ => Some(of_payment),
    }
}

fn calculated_gross(amount: Cents, tax: Cents, behavior: Option<TaxBehavior>) -> Cents {
    if behavior == Some(TaxBehavior::Inclusive) { amount } else { amount + tax }
}

fn calculated_taxes(breakdown: &[CalculatedTax]) -> Vec<LineTax> {
    if breakdown.is_empty() {
        return vec![not_calculated()];
    }
    breakdown.iter().map(|tax| Rate::of_calculated(tax).line_tax(tax.amount, &tax.taxability_reason, None)).collect()
}

//! The lines of a PaymentIntent that has no Checkout Session: those of its Stripe Tax calculation, and its tip.

use rust_decimal::Decimal;

use super::client::Query;
use super::wire::payment::PaymentIntent;
use super::wire::tax::{Association, CalculatedCustomer, CalculatedLine, Calculation, TaxBehavior};
use super::wire::{Text, id_of};
use super::{Result, Stripe, shipping, tax};
use crate::fiscal::{Cents, Line, LineTax};
use crate::net::Cause;

const TIP_DESCRIPTION: &str = "Gratificação";
pub(super) const WITH_SHIPPING_BREAKDOWN: Query = &[("expand[]", "shipping_cost.tax_breakdown")];
pub(super) const WITH_LINE_BREAKDOWNS: Query = &[("expand[]", "data.tax_breakdown")];

/// What a payment was for.
#[derive(Default)]
pub(super) struct Basket {
    pub lines: Vec<Line>,
    pub uses_stripe_tax: bool,
    /// As its calculation has them.
    pub customer: Option<CalculatedCustomer>,
}

impl Stripe {
    pub(super) fn bare_payment_basket(&self, intent: &PaymentIntent) -> Result<Basket> {
        let tip = intent.amount_details.tip.amount.unwrap_or_default();
        let whole = Line {
            description: intent.description.get(),
            quantity: Decimal::ONE,
            gross: intent.amount_received - tip,
            ..Line::default()
        };
        let mut basket = Basket { lines: vec![whole], ..Basket::default() };
        if let Some(id) = self.calculation_id(intent)? {
            basket.uses_stripe_tax = true;
            if let Some(calculation) = self.calculation(&id)? {
                basket.lines = self.calculated_lines(&id, intent)?;
                shipping::add(&mut basket.lines, calculated_shipping(&calculation));
                basket.customer = Some(calculation.customer_details);
            }
        }
        if !tip.is_zero() {
            basket.lines.push(tip_line(tip));
        }
        Ok(basket)
    }

    /// `None` once it has expired.
    fn calculation(&self, id: &str) -> Result<Option<Calculation>> {
        match self.get(&["tax", "calculations", id], WITH_SHIPPING_BREAKDOWN) {
            Ok(calculation) => Ok(Some(calculation)),
            Err(failure) if failure.cause == Cause::NotFound => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    fn calculated_lines(&self, id: &str, intent: &PaymentIntent) -> Result<Vec<Line>> {
        let entries: Vec<CalculatedLine> =
            self.list(&["tax", "calculations", id, "line_items"], WITH_LINE_BREAKDOWNS)?;
        let mut lines = Vec::new();
        for entry in &entries {
            lines.push(Line {
                id: None,
                description: calculated_description(&intent.description, &entry.reference, entries.len()),
                quantity: entry.quantity.unwrap_or(1).into(),
                gross: calculated_gross(entry.amount, entry.amount_tax, entry.tax_behavior),
                taxes: tax::calculated_taxes(&entry.tax_breakdown),
                product: id_of(&entry.product),
                period: None,
            });
        }
        Ok(lines)
    }

    fn calculation_id(&self, intent: &PaymentIntent) -> Result<Option<String>> {
        let named = id_of(&intent.hooks.inputs.tax.calculation).or_else(|| intent.metadata.get("tax_calculation"));
        if named.is_some() {
            return Ok(named);
        }
        self.associated_calculation(&intent.id)
    }

    pub(super) fn associated_calculation(&self, payment: &str) -> Result<Option<String>> {
        match self.get::<Association>(&["tax", "associations", "find"], &[("payment_intent", payment)]) {
            Ok(association) => Ok(id_of(&association.calculation)),
            Err(failure) if matches!(failure.cause, Cause::NotFound | Cause::Refused) => Ok(None),
            Err(failure) => Err(failure),
        }
    }
}

/// A tip is not part of the price, so it takes a rule of its own and never the tax of what was sold.
fn tip_line(gross: Cents) -> Line {
    let untaxed = LineTax { reason: LineTax::TIP.to_owned(), ..LineTax::default() };
    let description = Some(TIP_DESCRIPTION.to_owned());
    Line { description, quantity: Decimal::ONE, gross, taxes: vec![untaxed], ..Line::default() }
}

fn calculated_shipping(calculation: &Calculation) -> Option<Line> {
    let cost = calculation.shipping_cost.as_ref()?;
    let gross = calculated_gross(cost.amount, cost.amount_tax, cost.tax_behavior);
    if gross.is_zero() {
        return None;
    }
    Some(shipping::line(gross, tax::calculated_taxes(&cost.tax_breakdown)))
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

//! Stripe's ways of stating tax: on invoices, in Checkout, on shipping, and in a Stripe Tax calculation.

use rust_decimal::Decimal;
use serde_json::Value;

use super::{Result, Stripe, cents, id_of, items, required};
use crate::fiscal::{Cents, Line, LineTax};
use crate::net::{Cause, decimal, text};

const SHIPPING: &str = "Portes de envio";
/// Stripe's reason for a manual rate.
const NO_REASON: &str = "not_available";

#[derive(Clone)]
pub(super) struct TaxRate {
    id: Option<String>,
    statutory: Decimal,
    effective: Option<Decimal>,
    country: Option<String>,
    state: Option<String>,
}

impl TaxRate {
    fn of(rate: &Value) -> Result<Self> {
        Ok(Self {
            id: text(&rate["id"]),
            statutory: required(decimal(&rate["percentage"]), "percentage")?,
            effective: decimal(&rate["effective_percentage"]),
            country: code(&rate["country"]),
            state: code(&rate["state"]),
        })
    }

    /// `exempt` is the buyer's `tax_exempt`, which is why a manual rate can charge nothing.
    fn applied(self, entry: &Value, exempt: &Value) -> LineTax {
        let amount = cents(&entry["amount"]);
        let stated = text(&entry["taxability_reason"]).unwrap_or_else(|| NO_REASON.to_owned());
        let reason = match (stated.as_str(), exempt.as_str(), amount) {
            (NO_REASON, Some("reverse"), Cents::ZERO) => "reverse_charge".to_owned(),
            (NO_REASON, Some("exempt"), Cents::ZERO) => "customer_exempt".to_owned(),
            _ => stated,
        };
        // A cent or two at the standard rate carry no tax either, and are still taxed lines.
        let charged = !amount.is_zero() || matches!(&*reason, "standard_rated" | "reduced_rated" | NO_REASON);
        let rate = if charged { self.effective.unwrap_or(self.statutory) } else { Decimal::ZERO };
        let Self { id, statutory, country, state, .. } = self;
        LineTax { amount, rate, statutory_rate: statutory, country, state, reason, rate_id: id }
    }
}

fn code(value: &Value) -> Option<String> {
    text(value).map(|code| code.to_uppercase())
}

/// Stripe was to work out the tax and did not. That is a reason for a zero, so no default exemption covers it.
pub(super) fn not_calculated() -> LineTax {
    LineTax { reason: "not_calculated".to_owned(), ..LineTax::default() }
}

/// For an invoice or a Checkout Session whose automatic tax failed.
pub(super) fn flag_failed_automatic_tax(sale: &Value, lines: &mut [Line]) {
    if sale["automatic_tax"]["enabled"] == true && sale["automatic_tax"]["status"] != "complete" {
        lines.iter_mut().filter(|line| line.taxes.is_empty()).for_each(|line| line.taxes.push(not_calculated()));
    }
}

impl Stripe {
    /// Entries of an invoice line, a Checkout item or shipping. Each embeds its rate or names it.
    pub(super) fn taxes(&self, entries: &Value, exempt: &Value) -> Result<Vec<LineTax>> {
        // Stripe's own invoice says "reverse charge" even without a rate, so no default exemption covers it.
        if items(entries).is_empty() && exempt == "reverse" {
            return Ok(vec![LineTax { reason: "reverse_charge".to_owned(), ..LineTax::default() }]);
        }
        let tax = |entry: &Value| {
            let places = [&entry["tax_rate_details"]["tax_rate"], &entry["rate"], &entry["tax_rate"]];
            let rate = required(places.into_iter().find(|rate| !rate.is_null()), "tax rate")?;
            Ok(rate.as_str().map_or_else(|| TaxRate::of(rate), |id| self.tax_rate(id))?.applied(entry, exempt))
        };
        items(entries).iter().map(tax).collect()
    }

    pub fn percentage_of(&self, tax_rate: &str) -> Result<Decimal> {
        self.tax_rate(tax_rate).map(|rate| rate.statutory)
    }

    fn tax_rate(&self, id: &str) -> Result<TaxRate> {
        if let Some(known) = self.tax_rates.lock().get(id) {
            return Ok(known.clone());
        }
        let rate = TaxRate::of(&self.get(&["tax_rates", id], &[])?)?;
        self.tax_rates.lock().insert(id.to_owned(), rate.clone());
        Ok(rate)
    }

    /// Shipping is not among Stripe's lines, and its taxes come only when asked for.
    pub(super) fn shipping(&self, sale: &Value, path: &[&str], exempt: &Value) -> Result<Option<Line>> {
        if cents(&sale["shipping_cost"]["amount_total"]).is_zero() {
            return Ok(None);
        }
        let cost = &self.get(path, &[("expand[]", "shipping_cost.taxes")])?["shipping_cost"];
        Ok(Some(shipping_line(cents(&cost["amount_total"]), self.taxes(&cost["taxes"], exempt)?)))
    }

    /// The lines of a bare PaymentIntent's Stripe Tax calculation, if it has one.
    pub(super) fn calculated_lines(&self, intent: &Value, whole: &Line) -> Result<Option<Vec<Line>>> {
        let named = id_of(&intent["hooks"]["inputs"]["tax"]["calculation"])
            .or_else(|| text(&intent["metadata"]["tax_calculation"]));
        let Some(id) = named.map_or_else(|| self.associated_calculation(intent), |id| Ok(Some(id)))? else {
            return Ok(None);
        };
        let calculation = match self.get(&["tax", "calculations", &id], &[("expand[]", "shipping_cost.tax_breakdown")])
        {
            Err(failure) if failure.cause == Cause::NotFound => {
                return Ok(Some(vec![Line { taxes: vec![not_calculated()], ..whole.clone() }]));
            }
            calculation => calculation?,
        };
        let entries = self.list(&["tax", "calculations", &id, "line_items"], &[("expand[]", "data.tax_breakdown")])?;
        let line = |entry: &Value| {
            // A reference is the merchant's own key for the line: a description only when it reads like one.
            let description = match (&whole.description, text(&entry["reference"])) {
                (Some(payment), Some(reference)) if entries.len() > 1 => Some(format!("{payment} ({reference})")),
                (payment, reference) => payment.clone().or(reference.filter(|reference| reference.contains(' '))),
            };
            let (gross, taxes) = calculated(entry);
            let quantity = entry["quantity"].as_i64().unwrap_or(1);
            Line { id: None, description, quantity, gross, taxes, product: id_of(&entry["product"]) }
        };
        let (shipping, shipping_taxes) = calculated(&calculation["shipping_cost"]);
        let shipping = (!shipping.is_zero()).then(|| shipping_line(shipping, shipping_taxes));
        Ok(Some(entries.iter().map(line).chain(shipping).collect()))
    }

    fn associated_calculation(&self, intent: &Value) -> Result<Option<String>> {
        let id = required(text(&intent["id"]), "id")?;
        match self.get(&["tax", "associations", "find"], &[("payment_intent", &id)]) {
            Ok(association) => Ok(id_of(&association["calculation"])),
            Err(failure) if matches!(failure.cause, Cause::NotFound | Cause::Refused) => Ok(None),
            Err(failure) => Err(failure),
        }
    }
}

fn shipping_line(gross: Cents, taxes: Vec<LineTax>) -> Line {
    Line { description: Some(SHIPPING.to_owned()), quantity: 1, gross, taxes, ..Line::default() }
}

/// The gross and the taxes of a calculation's line or shipping.
fn calculated(entry: &Value) -> (Cents, Vec<LineTax>) {
    let added = if entry["tax_behavior"] == "inclusive" { Cents::ZERO } else { cents(&entry["amount_tax"]) };
    let tax = |part: &Value| {
        let statutory = decimal(&part["tax_rate_details"]["percentage_decimal"]).unwrap_or_default();
        let (country, state) = (code(&part["jurisdiction"]["country"]), code(&part["jurisdiction"]["state"]));
        TaxRate { id: None, statutory, effective: None, country, state }.applied(part, &Value::Null)
    };
    let taxes: Vec<LineTax> = items(&entry["tax_breakdown"]).iter().map(tax).collect();
    (cents(&entry["amount"]) + added, if taxes.is_empty() { vec![not_calculated()] } else { taxes })
}

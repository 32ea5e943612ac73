//! A line's taxes, with each rate read from Stripe once.

use rust_decimal::Decimal;

use super::tax::{Rate, reverse_charge};
use super::wire::customer::TaxExempt;
use super::wire::tax::TaxAmount;
use super::wire::{Expandable, required};
use super::{Result, Stripe};
use crate::fiscal::LineTax;

impl Stripe {
    /// The taxes of an invoice line, a Checkout item or shipping.
    pub(super) fn line_taxes(&self, entries: &[TaxAmount], exempt: Option<TaxExempt>) -> Result<Vec<LineTax>> {
        if entries.is_empty() && exempt == Some(TaxExempt::Reverse) {
            return Ok(vec![reverse_charge()]);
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
}

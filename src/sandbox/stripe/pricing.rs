//! Stripe's arithmetic on a sale's lines. Amounts are in minor units.

use std::collections::HashMap;

use rust_decimal::{Decimal, RoundingStrategy};
use serde_json::{Value, json};

use super::spec::{LineSpec, SaleSpec, TaxSpec};

impl SaleSpec {
    pub(super) fn priced(&self) -> Priced<'_> {
        let mut running = HashMap::new();
        let mut lines = Vec::new();
        for spec in self.lines.iter().chain(&self.shipping) {
            lines.push(self.price_line(spec, &mut running));
        }
        let total = lines.iter().map(|line| line.gross).sum::<i64>() + self.tip.unwrap_or(0);
        let tax = lines.iter().map(|line| line.tax).sum();
        let shipping = if self.shipping.is_some() { lines.pop() } else { None };
        Priced { lines, shipping, total, tax }
    }

    /// `running` has the sum of the earlier lines at each rate.
    fn price_line<'a>(&self, spec: &'a LineSpec, running: &mut HashMap<String, i64>) -> PricedLine<'a> {
        let after = spec.amount - spec.discount - spec.billing_credit;
        let Some(rate) = &spec.tax else {
            return PricedLine { spec, tax: 0, gross: after };
        };
        let sum = running.entry(rate.rate_id()).or_default();
        let before = if self.sums_first { *sum } else { 0 };
        *sum += after;
        let tax = rate.flat_amount.unwrap_or(tax_on(before + after, rate) - tax_on(before, rate));
        let gross = if rate.inclusive { after } else { after + tax };
        if self.buyer.tax_exempt.is_some() {
            return PricedLine { spec, tax: 0, gross: gross - tax };
        }
        PricedLine { spec, tax, gross }
    }
}

fn tax_on(amount: i64, tax: &TaxSpec) -> i64 {
    let rate = tax.effective_rate();
    let included = if tax.inclusive { rate } else { Decimal::ZERO };
    round(Decimal::from(amount) * rate / (Decimal::ONE_HUNDRED + included))
}

pub(super) struct Priced<'a> {
    pub lines: Vec<PricedLine<'a>>,
    pub shipping: Option<PricedLine<'a>>,
    pub total: i64,
    pub tax: i64,
}

impl Priced<'_> {
    /// The sum of one figure over the lines, without shipping.
    pub fn sum(&self, figure: impl Fn(&LineSpec) -> i64) -> i64 {
        self.lines.iter().map(|line| figure(line.spec)).sum()
    }
}

pub(super) struct PricedLine<'a> {
    pub spec: &'a LineSpec,
    pub tax: i64,
    pub gross: i64,
}

impl PricedLine<'_> {
    /// What every shape of tax entry has. Stripe reports no base where it charged nothing.
    pub fn tax_entry(&self, tax: &TaxSpec) -> Value {
        let taxable = if tax.effective_rate().is_zero() { 0 } else { self.gross - self.tax };
        json!({"amount": self.tax, "taxability_reason": tax.reason, "taxable_amount": taxable})
    }
}

pub(super) fn round(amount: Decimal) -> i64 {
    amount.round_dp_with_strategy(0, RoundingStrategy::MidpointAwayFromZero).try_into().expect("an amount fits")
}

/// `amount × part / whole`, rounded.
pub(super) fn share(amount: i64, part: i64, whole: i64) -> i64 {
    round(Decimal::from(amount) * Decimal::from(part) / Decimal::from(whole))
}

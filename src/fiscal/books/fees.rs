//! Stripe's fees by kind, and the VAT that the company accounts for on them.

use std::ops::AddAssign;

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::Serialize;

use super::FeeVat;
use crate::fiscal::calendar::Month;
use crate::fiscal::returns::Field;
use crate::fiscal::{Cents, Regime, VatPosition, money};

/// What was charged is positive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct FeeTotals {
    /// Taken from a payment, a refund, a dispute or a payout.
    pub processing: Cents,
    /// For Billing, Tax, Radar and the like, which are movements of their own.
    pub product: Cents,
    /// VAT that Stripe itself added.
    pub tax_charged: Cents,
    /// Of a platform or a payment method. They are not on Stripe's invoice.
    pub for_others: Cents,
}

impl FeeTotals {
    /// The net of Stripe's invoice.
    pub fn invoiced(&self) -> Cents {
        self.processing + self.product
    }

    pub fn total(&self) -> Cents {
        self.invoiced() + self.tax_charged + self.for_others
    }

    pub fn map(self, convert: impl Fn(Cents) -> Cents) -> Self {
        Self {
            processing: convert(self.processing),
            product: convert(self.product),
            tax_charged: convert(self.tax_charged),
            for_others: convert(self.for_others),
        }
    }
}

impl AddAssign for FeeTotals {
    fn add_assign(&mut self, other: Self) {
        self.processing += other.processing;
        self.product += other.product;
        self.tax_charged += other.tax_charged;
        self.for_others += other.for_others;
    }
}

/// Fields 16, 17 and 24 of the periodic return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ReverseCharge {
    pub base: Cents,
    pub rate: Decimal,
    pub tax: Cents,
    pub deductible: Cents,
}

impl ReverseCharge {
    /// Of the invoice for the month that ends on `day`. `None` where the accountant wants only the totals.
    pub fn of(fees: &FeeTotals, treatment: FeeVat, position: &VatPosition, day: Date) -> Option<Self> {
        let base = match treatment {
            FeeVat::ReverseCharge => fees.invoiced(),
            FeeVat::ProcessingExempt => fees.product,
            FeeVat::TotalsOnly => return None,
        };
        let rate = Field::standard_rate(position.region, day);
        let tax = money::tax_on(base, rate);
        let deductible = if position.regime == Regime::Normal { tax } else { Cents::ZERO };
        Some(Self { base, rate, tax, deductible })
    }
}

/// Income paid to a non-resident is reported by the end of the second month after.
pub fn modelo_30_due(paid_in: Month) -> Date {
    paid_in.plus(2).last_day()
}

//! Stripe's fees in a period's returns.

use anyhow::Result;
use serde::Serialize;

use crate::app::Company;
use crate::close::books::fees::FeeMonth;
use crate::fiscal::returns::{Amounts, Field};
use crate::fiscal::{Cents, Period};
use crate::store::Db;

#[derive(Serialize)]
pub struct FeeLine {
    pub kind: FeeKind,
    pub amount: Cents,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FeeKind {
    Processing,
    Product,
}

/// One for each of the period's months that the company has.
pub(super) fn months(db: &Db, company: &Company, period: Period) -> Result<Vec<FeeMonth>> {
    let known = crate::close::months(db, company)?;
    period.months().filter(|month| known.contains(month)).map(|month| FeeMonth::of(db, company, month)).collect()
}

pub(super) fn by_kind(months: &[FeeMonth]) -> Vec<FeeLine> {
    vec![
        FeeLine { kind: FeeKind::Processing, amount: months.iter().map(|month| month.totals.processing).sum() },
        FeeLine { kind: FeeKind::Product, amount: months.iter().map(|month| month.totals.product).sum() },
    ]
}

/// What a month's invoice adds to the periodic return.
pub(super) fn fields(month: &FeeMonth) -> Vec<(Field, Amounts)> {
    let Some(charge) = month.reverse_charge.filter(|charge| !charge.base.is_zero()) else { return Vec::new() };
    let due = Amounts { net: charge.base, tax: charge.tax };
    let mut fields = vec![(Field::FeeBase, due), (Field::FeeTax, due)];
    if !charge.deductible.is_zero() {
        fields.push((Field::FeeDeduction, Amounts { net: charge.base, tax: charge.deductible }));
    }
    fields
}

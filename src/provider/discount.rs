//! Reaching a net amount finer than a cent, with a price in cents and a discount of four decimals.

use rust_decimal::Decimal;

use crate::fiscal::{Cents, PlanLine, money};

/// Rates and discounts are in millionths, and net amounts in millionths of a cent.
pub const WHOLE: i128 = 1_000_000;
/// The search for a closer price stops at a discount of 1%.
const MAX_SEARCHED_DISCOUNT: i128 = WHOLE / 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Price {
    /// The plan's, or 1 where that many units cannot be priced closely enough.
    pub quantity: i64,
    /// Net of VAT.
    pub unit: Cents,
    discount: i128,
}

impl Price {
    pub fn plain(quantity: i64, unit: Cents) -> Self {
        Self { quantity, unit, discount: 0 }
    }

    /// A price near `net` whose `miss` is within the tolerance, of this quantity if there is one.
    pub fn near(net: i128, quantity: i64, tolerance: i128, miss: impl Fn(Self) -> i128) -> Self {
        let kept = Self::search(net, quantity, tolerance, &miss);
        if miss(kept) <= tolerance {
            return kept;
        }
        Self::search(net, 1, tolerance, &miss)
    }

    pub fn discount_percent(&self) -> Option<Decimal> {
        (self.discount != 0).then(|| Decimal::from_i128_with_scale(self.discount, 4))
    }

    pub fn net(&self) -> i128 {
        i128::from(self.unit.0) * i128::from(self.quantity) * (WHOLE - self.discount)
    }

    /// A planned line's text, which gives the count if this price does not.
    pub fn describe(&self, line: &PlanLine) -> String {
        if self.quantity == line.quantity {
            return line.description.clone();
        }
        format!("{} × {}", line.quantity, line.description)
    }

    /// The lowest price that a discount brings near enough, else the nearest seen.
    /// On a large line one step of discount is many cents, so price and discount have to rise together.
    fn search(net: i128, quantity: i64, tolerance: i128, miss: &impl Fn(Self) -> i128) -> Self {
        let count = i128::from(quantity);
        let mut best = Self::plain(quantity, Cents((net / (count * WHOLE)) as i64));
        let mut unit = i128::from(best.unit.0) + 1;
        while miss(best) > tolerance {
            let discount = (WHOLE - divide_rounding(net, unit * count)).clamp(0, WHOLE - 1);
            let price = Self { quantity, unit: Cents(unit as i64), discount };
            best = std::cmp::min_by_key(best, price, |&price| miss(price));
            if discount > MAX_SEARCHED_DISCOUNT {
                break;
            }
            unit = divide_rounding(net, count * (WHOLE - discount - 1)).max(unit + 1);
        }
        best
    }
}

/// A line's rate of VAT, in millionths.
pub fn rate_of(line: &PlanLine) -> i128 {
    money::round(line.provider_tax.rate * Decimal::from(10_000)).0.into()
}

pub fn divide_rounding(dividend: i128, divisor: i128) -> i128 {
    (dividend + divisor / 2) / divisor
}

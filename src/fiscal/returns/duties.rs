//! The three returns, and when each is due. No deadline is moved for a weekend, so none is shown later than it is.

use jiff::ToSpan;
use jiff::civil::Date;
use serde::Serialize;

use crate::fiscal::calendar::Month;
use crate::fiscal::{Cents, FilingPeriod, Period, Policy};

/// Above it in a quarter, that quarter's recapitulative statement and the next four's are monthly (RITI art. 30).
pub const MONTHLY_GOODS_LIMIT: Cents = Cents(5_000_000);
const FILING_DAY: i8 = 20;
const PAYMENT_DAY: i8 = 25;
const JUNE: i8 = 6;

/// Each has the message `returns-kind-{name}`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::EnumIter,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum ReturnKind {
    Periodic,
    Recapitulative,
    Oss,
}

impl ReturnKind {
    /// The period of this return that a month or a quarter shows. OSS is always quarterly.
    pub fn period_within(self, period: Period) -> Period {
        if self == Self::Oss { period.quarter() } else { period }
    }

    pub fn deadline(self, period: Period) -> Date {
        let next_month = period.last_month().plus(1);
        match self {
            Self::Periodic => day_of(periodic_month(period), FILING_DAY),
            Self::Recapitulative => day_of(next_month, FILING_DAY),
            Self::Oss => next_month.last_day(),
        }
    }
}

/// By when the periodic return's VAT is to be paid.
pub fn payment_day(period: Period) -> Date {
    day_of(periodic_month(period), PAYMENT_DAY)
}

/// The second month after the period, with August's moved to September.
fn periodic_month(period: Period) -> Month {
    period.last_month().plus(if period.last_day().month() == JUNE { 3 } else { 2 })
}

fn day_of(month: Month, day: i8) -> Date {
    month.first_day() + (day - 1).days()
}

/// The period of the company's periodic return that has this day. It is the quarter unless the company says otherwise.
pub fn filing_period(policy: &Policy, day: Date) -> Period {
    let quarter = Period::quarter_of(day);
    match policy.vat_on(quarter.last_day()).map(|position| position.period).unwrap_or_default() {
        FilingPeriod::Monthly => Period::month(Month::of(day)),
        FilingPeriod::Quarterly => quarter,
    }
}

//! The dates that a document states: its own, and the period that a subscription's line pays for.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use strum::{Display, EnumIter, EnumString};

use super::{PlanLine, Policy, Sale, calendar, text};

/// With its period, it leaves room in a provider's 200 characters for a quantity that an adapter puts in front.
const MAX_CHARS_BEFORE_PERIOD: usize = 155;

/// Which day a company's invoices are dated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Display, EnumString, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum DateChoice {
    /// The tax point, while the law, the series and the books allow it.
    #[default]
    Payment,
    Issue,
}

impl<'de> Deserialize<'de> for DateChoice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        name.trim().parse().map_err(|_| D::Error::custom(format!("\"{name}\" is neither payment nor issue")))
    }
}

impl DateChoice {
    /// Never before the tax point.
    pub fn choose(self, tax_point: Date, today: Date, series_last_date: Option<Date>, month_signed_off: bool) -> Date {
        match self {
            Self::Payment => calendar::document_date(tax_point, today, series_last_date, month_signed_off),
            Self::Issue => today.max(tax_point),
        }
    }
}

/// A line's period as Stripe has it. The next one starts at `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BilledPeriod {
    pub start: Timestamp,
    pub end: Timestamp,
}

/// The days that a line pays for, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ServicePeriod {
    pub first_day: Date,
    pub last_day: Date,
}

impl BilledPeriod {
    /// The day on which it ends belongs to the next period, so that no day is invoiced twice.
    pub(super) fn in_days(self, policy: &Policy) -> ServicePeriod {
        let first_day = policy.day_of(self.start);
        let last_day = policy.day_of(self.end).yesterday().unwrap_or(first_day).max(first_day);
        ServicePeriod { first_day, last_day }
    }
}

/// The period that all the sale's priced lines share. Lines that a person edited take it.
pub(super) fn shared_period(sale: &Sale, policy: &Policy) -> Option<ServicePeriod> {
    let priced = sale.lines.iter().filter(|line| line.gross.is_positive());
    let mut periods = priced.map(|line| line.period.map(|period| period.in_days(policy)));
    let first = periods.next()??;
    periods.all(|period| period == Some(first)).then_some(first)
}

/// In Portuguese, like the document.
pub(super) fn state_period(line: &mut PlanLine) {
    let Some(period) = line.period else { return };
    let description = text::fit(&line.description, MAX_CHARS_BEFORE_PERIOD);
    let first_day = calendar::portuguese(period.first_day);
    let last_day = calendar::portuguese(period.last_day);
    line.description = format!("{description} ({first_day} a {last_day})");
}

//! The yearly limits of CIVA art. 53 and art. 6-A: which sale has to wait, and when to warn.
//!
//! An amount that equals a limit is still inside it.

use jiff::civil::{Date, date};
use strum::{Display, EnumIter, IntoStaticStr};

use super::turnover::{self, SMALL_BUSINESS_CODE, SoldLine, YearTotals};
use super::{Cents, Plan, Policy, Reason, Regime, calendar};

/// A year that ends above it ends the exemption on 1 January.
pub const ART_53_YEARLY: Cents = Cents(1_500_000);
/// The sale that passes it already carries VAT.
pub const ART_53_AT_ONCE: Cents = Cents(1_875_000);
pub const DISTANCE_SALES: Cents = Cents(1_000_000);

const WARNING_PERCENT: i64 = 80;
const WORKING_DAYS_TO_TELL_AT: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Threshold {
    Art53,
    Distance,
}

impl Threshold {
    /// What a year may end at without changing the next.
    pub fn yearly(self) -> Cents {
        match self {
            Self::Art53 => ART_53_YEARLY,
            Self::Distance => DISTANCE_SALES,
        }
    }

    /// What no sale may take the year past.
    pub fn ceiling(self) -> Cents {
        match self {
            Self::Art53 => ART_53_AT_ONCE,
            Self::Distance => DISTANCE_SALES,
        }
    }

    pub fn total(self, totals: &YearTotals) -> Cents {
        match self {
            Self::Art53 => totals.domestic(),
            Self::Distance => totals.distance,
        }
    }

    /// Whether the company should be watching it. One that has not stated its regime is judged by its use of M10.
    pub fn concerns(self, policy: &Policy, today: Date, years: &Years) -> bool {
        let position = policy.vat_on(today);
        match (self, position) {
            (Self::Art53, Some(position)) => position.regime == Regime::Art53,
            (Self::Art53, None) => {
                let has_used_code = years.current.exempt.is_positive() || years.previous.exempt.is_positive();
                has_used_code || policy.default_exemption.as_deref() == Some(SMALL_BUSINESS_CODE)
            }
            (Self::Distance, Some(position)) => !position.oss,
            (Self::Distance, None) => true,
        }
    }
}

/// The two years that the limits look at.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Years {
    pub previous: YearTotals,
    pub current: YearTotals,
}

/// A planned invoice that is lawful only within a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub threshold: Threshold,
    pub year: i16,
    /// What it adds to that threshold's total.
    pub net: Cents,
}

/// Empty for most sales, which then need no totals. `eu_lines` is empty unless the buyer is a consumer in the EU.
pub fn claims(policy: &Policy, plan: &Plan, eu_lines: &[SoldLine], tax_point: Date) -> Vec<Claim> {
    let adds = YearTotals::of(policy, &turnover::of_plan(plan, eu_lines, tax_point));
    let year = tax_point.year();
    let mut claims = Vec::new();
    let may_be_exempt = policy.vat_on(tax_point).is_none_or(|position| position.regime == Regime::Art53);
    if may_be_exempt && adds.exempt.is_positive() {
        claims.push(Claim { threshold: Threshold::Art53, year, net: adds.domestic() });
    }
    if turnover::has_distance_sale_placed_in_portugal(policy, plan, eu_lines, tax_point) {
        claims.push(Claim { threshold: Threshold::Distance, year, net: adds.distance });
    }
    claims
}

/// The net of the earlier sales that a threshold has stopped. They have no document, and are turnover all the same.
#[derive(Clone, Copy, Debug, Default)]
pub struct Waiting {
    pub previous: Cents,
    pub current: Cents,
}

impl Claim {
    /// `years` leaves the sale itself out.
    pub fn check(self, years: &Years, waiting: Waiting) -> Result<(), Reason> {
        let Self { threshold, year, net } = self;
        let since_last_year = threshold.total(&years.previous) + waiting.previous > threshold.yearly();
        if since_last_year || threshold.total(&years.current) + waiting.current + net > threshold.ceiling() {
            return Err(Reason::ThresholdCrossed { threshold, year, since_last_year, net });
        }
        Ok(())
    }
}

/// How far a year has gone towards a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Level {
    Near,
    /// Art. 53 only: the exemption lasts until the year's end.
    EndsWithYear,
    Crossed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Warning {
    pub threshold: Threshold,
    pub year: i16,
    pub level: Level,
    /// The last day for the declaration to AT, where it is known.
    pub tell_by: Option<Date>,
}

/// `stopped` is the tax point of the year's earliest sale that the threshold has stopped.
pub fn warning(threshold: Threshold, year: i16, totals: &YearTotals, stopped: Option<Date>) -> Option<Warning> {
    let total = threshold.total(totals);
    let level = if stopped.is_some() || total > threshold.ceiling() {
        Level::Crossed
    } else if total > threshold.yearly() {
        Level::EndsWithYear
    } else if total * 100 >= threshold.yearly() * WARNING_PERCENT {
        Level::Near
    } else {
        return None;
    };
    let counted_from = match (threshold, level) {
        (Threshold::Art53, Level::EndsWithYear) => Some(date(year, 12, 31)),
        // A total that is past the ceiling without a stopped sale got there on a day that only the company knows.
        (Threshold::Art53, Level::Crossed) if total <= threshold.ceiling() => stopped,
        _ => None,
    };
    let tell_by = counted_from.map(|day| calendar::working_days_after(day, WORKING_DAYS_TO_TELL_AT));
    Some(Warning { threshold, year, level, tell_by })
}

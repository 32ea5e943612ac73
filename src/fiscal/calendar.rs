//! Portuguese working days, the legal deadline, and the date that a document takes.

use std::fmt;
use std::str::FromStr;

use jiff::ToSpan;
use jiff::civil::{Date, Weekday, date};

use crate::refusal::Refusal;

pub(super) const PLAUSIBLE_YEARS: std::ops::RangeInclusive<i16> = 1990..=2200;

const FIXED_HOLIDAYS: [(i8, i8); 10] =
    [(1, 1), (4, 25), (5, 1), (6, 10), (8, 15), (10, 5), (11, 1), (12, 1), (12, 8), (12, 25)];
/// In days from Easter.
const GOOD_FRIDAY: i32 = -2;
const CORPUS_CHRISTI: i32 = 60;
/// A month's documents are reported to AT by this day of the next one.
pub const REPORTING_DAY: i8 = 5;

/// Gauss's method for the Gregorian calendar.
fn easter(year: i16) -> Date {
    let cycle = year % 19;
    let century = year / 100;
    let moon = (19 * cycle + 15 + century - century / 4 - (13 + 8 * century) / 25) % 30;
    let moon = moon - i16::from(moon == 29 || (moon == 28 && cycle > 10));
    (date(year, 3, 21) + moon.days()).nth_weekday(1, Weekday::Sunday).expect("a Sunday follows within the year")
}

/// Carnival and local holidays count as working days, which only makes a warning earlier.
pub fn is_working_day(day: Date) -> bool {
    !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday)
        && !FIXED_HOLIDAYS.contains(&(day.month(), day.day()))
        && !matches!((day - easter(day.year())).get_days(), GOOD_FRIDAY | CORPUS_CHRISTI)
}

/// The limit of CIVA art. 36: the fifth working day after the tax point.
pub fn deadline(tax_point: Date) -> Date {
    working_days_after(tax_point, 5)
}

/// The last of so many working days, counted from the day after `event`.
pub fn working_days_after(event: Date, count: usize) -> Date {
    event.series(1.day()).skip(1).filter(|&day| is_working_day(day)).nth(count - 1).unwrap_or(Date::MAX)
}

/// The tax point while the law, the series and the books all allow it; otherwise today. Never before the tax point.
pub fn document_date(tax_point: Date, today: Date, series_last_date: Option<Date>, month_signed_off: bool) -> Date {
    let reported = today >= Month::of(tax_point).reporting_date();
    let series_is_later = series_last_date.is_some_and(|last| last > tax_point);
    if today > deadline(tax_point) || reported || month_signed_off || series_is_later {
        today.max(tax_point)
    } else {
        tax_point
    }
}

/// `dd/mm/yyyy`.
pub fn portuguese(day: Date) -> String {
    day.strftime("%d/%m/%Y").to_string()
}

fn numbers(text: &str) -> Vec<&str> {
    text.trim().split(['-', '/', '.', ' ']).filter(|part| !part.is_empty()).collect()
}

fn date_of(year: &str, month: &str, day: &str) -> Option<Date> {
    Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()
}

/// A date with its year first or, as in Portugal, its day first. A two-digit year is ambiguous.
pub fn parse_date(text: &str) -> Result<Date, Refusal> {
    let parsed = match numbers(text)[..] {
        [year, month, day] | [day, month, year] if year.len() == 4 => date_of(year, month, day),
        _ => None,
    };
    let plausible = parsed.filter(|day| PLAUSIBLE_YEARS.contains(&day.year()));
    plausible.ok_or_else(|| Refusal::DateInvalid { value: text.trim().to_owned() })
}

/// A calendar month, written `YYYY-MM`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Month(Date);

impl Month {
    pub fn of(day: Date) -> Self {
        Self(day.first_of_month())
    }

    pub fn first_day(self) -> Date {
        self.0
    }

    pub fn last_day(self) -> Date {
        self.0.last_of_month()
    }

    pub fn plus(self, months: i32) -> Self {
        Self(self.0 + months.months())
    }

    pub fn reporting_date(self) -> Date {
        self.plus(1).0 + (REPORTING_DAY - 1).days()
    }
}

impl fmt::Display for Month {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.strftime("%Y-%m").fmt(formatter)
    }
}

impl serde::Serialize for Month {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Month {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl FromStr for Month {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let first = match numbers(text)[..] {
            [year, month] | [month, year] if year.len() == 4 => parse_date(&format!("{year}-{month}-1")).ok(),
            _ => None,
        };
        first.map(Self).ok_or_else(|| Refusal::MonthInvalid { value: text.trim().to_owned() })
    }
}

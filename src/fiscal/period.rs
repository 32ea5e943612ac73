//! The month or quarter that a return covers.

use std::fmt;
use std::str::FromStr;

use jiff::civil::Date;

use super::calendar::Month;
use crate::refusal::Refusal;

/// Written `YYYY-MM` or `YYYY-Qn`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Period {
    first: Month,
    months: i32,
}

impl Period {
    pub fn month(month: Month) -> Self {
        Self { first: month, months: 1 }
    }

    pub fn quarter_of(day: Date) -> Self {
        let months_into_quarter = i32::from(day.month() - 1) % 3;
        Self { first: Month::of(day).plus(-months_into_quarter), months: 3 }
    }

    /// The quarter that it is, or lies in.
    pub fn quarter(self) -> Self {
        Self::quarter_of(self.first_day())
    }

    pub fn is_quarter(self) -> bool {
        self.months == 3
    }

    /// Of its quarter, from 1 to 4.
    pub fn quarter_number(self) -> i8 {
        (self.first_day().month() + 2) / 3
    }

    pub fn months(self) -> impl Iterator<Item = Month> {
        (0..self.months).map(move |offset| self.first.plus(offset))
    }

    pub fn last_month(self) -> Month {
        self.first.plus(self.months - 1)
    }

    pub fn first_day(self) -> Date {
        self.first.first_day()
    }

    pub fn last_day(self) -> Date {
        self.last_month().last_day()
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first_day() <= other.last_day() && other.first_day() <= self.last_day()
    }

    /// So many periods of the same length later.
    pub fn plus(self, periods: i32) -> Self {
        Self { first: self.first.plus(periods * self.months), ..self }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.is_quarter() {
            return write!(formatter, "{}-Q{}", self.first_day().year(), self.quarter_number());
        }
        self.first.fmt(formatter)
    }
}

impl serde::Serialize for Period {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Period {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl FromStr for Period {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let period = text.parse().ok().map(Self::month).or_else(|| parse_quarter(text));
        period.ok_or_else(|| Refusal::PeriodInvalid { value: text.trim().to_owned() })
    }
}

/// `2027-Q1`, `q1 2027` or, as in Portugal, `1T 2027`. AT's `03T` is refused, since it could be read as the third.
fn parse_quarter(text: &str) -> Option<Period> {
    let letters: String = text.chars().filter(char::is_ascii_alphabetic).collect();
    if !["Q", "T"].contains(&letters.to_uppercase().as_str()) {
        return None;
    }
    let numbers: Vec<&str> = text.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    let (year, number) = match numbers[..] {
        [year, number] | [number, year] if year.len() == 4 && number.len() == 1 => (year, number.parse::<u8>().ok()?),
        _ => return None,
    };
    let last_month: Month = format!("{year}-{}", number * 3).parse().ok()?;
    Some(Period::quarter_of(last_month.first_day()))
}

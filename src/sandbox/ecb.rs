//! The ECB's files of reference rates, with invented rates that change daily.

use jiff::civil::{Date, Weekday};
use jiff::{Timestamp, ToSpan};
use rust_decimal::Decimal;

use super::faults::Operation;
use super::service::{Api, Simulator};
use super::wire::{Answer, Reply, Request};
use crate::clock::Clock;

/// Units per euro, in ten-thousandths.
const BASE_RATES: [(&str, i64); 5] =
    [("USD", 10_800), ("JPY", 1_620_000), ("GBP", 8_500), ("CHF", 9_400), ("BRL", 61_000)];

const RECENT_DAYS: usize = 90;
const HISTORY_DAYS: usize = 1000;

/// Answers the history's path with the history, and any other with the file of the last 90 days.
pub type Ecb = Simulator<Rates>;

pub struct Rates;

impl Ecb {
    pub fn new(clock: Clock) -> Self {
        Self::around(clock, Rates)
    }

    /// The latest rate dated before `day`, in units per euro.
    pub fn rate_before(&self, currency: &str, day: Date) -> Option<Decimal> {
        let (_, base) = BASE_RATES.iter().find(|(code, _)| code.eq_ignore_ascii_case(currency))?;
        Some(rate(*base, working_days_back(day - 1.day(), RECENT_DAYS).next()?))
    }
}

fn working_days_back(from: Date, days: usize) -> impl Iterator<Item = Date> {
    from.series(-1.day()).take(days).filter(|day| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday))
}

fn rate(base: i64, day: Date) -> Decimal {
    Decimal::new(base + base / 1000 * i64::from(day.day_of_year() % 23), 4).normalize()
}

impl Api for Rates {
    fn classify(_: &Request) -> Operation {
        Operation::Read
    }

    fn answer(&mut self, request: &Request, now: Timestamp) -> Answer {
        let frankfurt = now.in_tz("Europe/Berlin").expect("the time zones are bundled");
        // A day's rates come out at about 16:00.
        let newest = frankfurt.date() - i64::from(frankfurt.hour() < 16).days();
        let day = |day| {
            let rates =
                BASE_RATES.map(|(code, base)| format!(r#"<Cube currency="{code}" rate="{}"/>"#, rate(base, day)));
            format!(r#"<Cube time="{day}">{}</Cube>"#, rates.concat())
        };
        let reach = if request.path.ends_with("/eurofxref-hist.xml") { HISTORY_DAYS } else { RECENT_DAYS };
        let days = working_days_back(newest, reach).map(day).collect::<Vec<_>>().concat();
        let file = format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01" xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref">
<gesmes:subject>Reference rates</gesmes:subject><Cube>{days}</Cube></gesmes:Envelope>"#
        );
        Ok(Reply::new(200, "text/xml", file))
    }
}

//! How late a sale's document is, as both the console and the alerts say it.

use jiff::ToSpan;
use jiff::civil::Date;

use super::calendar::{self, Month};
use crate::words::{self, Args, Language};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeadlineNote {
    /// A document is due on the day of its tax point.
    DueToday,
    /// That day has passed, and the fifth working day has not.
    Late {
        limit: Date,
    },
    PastLimit,
    /// The VAT belongs to an earlier month than the document will.
    OtherMonth,
}

/// The first says how late it is.
pub fn notes(tax_point: Date, today: Date) -> Vec<DeadlineNote> {
    let limit = calendar::deadline(tax_point);
    let lateness = if tax_point >= today {
        DeadlineNote::DueToday
    } else if today <= limit {
        DeadlineNote::Late { limit }
    } else {
        DeadlineNote::PastLimit
    };
    let mut notes = vec![lateness];
    if Month::of(tax_point) < Month::of(today) {
        notes.push(DeadlineNote::OtherMonth);
    }
    notes
}

/// The earliest tax point that is not past its limit on `day`.
pub fn oldest_in_time(day: Date) -> Date {
    let in_time = day.series((-1).day()).take_while(|&tax_point| calendar::deadline(tax_point) >= day);
    in_time.last().unwrap_or(day)
}

impl DeadlineNote {
    pub fn say(self, language: Language) -> String {
        match self {
            Self::DueToday => language.say("deadline-today", &Args::new()),
            Self::Late { limit } => {
                language.say("deadline-running", &words::args([("day", &calendar::portuguese(limit))]))
            }
            Self::PastLimit => language.say("deadline-past", &Args::new()),
            Self::OtherMonth => language.say("deadline-other-month", &Args::new()),
        }
    }
}

//! Working days, the legal deadline, the document's date, and dates as people type them.

use jiff::ToSpan;
use jiff::civil::{Date, date};
use proptest::prelude::*;

use crate::fiscal::calendar::{Month, deadline, document_date, is_working_day, parse_date, portuguese};

fn day(text: &str) -> Date {
    text.parse().unwrap()
}

#[test]
fn the_deadline_is_the_fifth_working_day() {
    for (paid, due) in [
        ("2026-12-31", "2027-01-08"),
        ("2027-01-02", "2027-01-08"),
        ("2027-01-04", "2027-01-11"),
        ("2027-02-05", "2027-02-12"),
        ("2027-03-24", "2027-04-01"),
        ("2027-05-26", "2027-06-03"),
        ("2027-11-30", "2027-12-09"),
    ] {
        assert_eq!(deadline(day(paid)), day(due));
    }
}

#[test]
fn good_friday_and_corpus_christi_move_with_easter() {
    for holiday in ["2026-04-03", "2026-06-04", "2027-03-26", "2027-05-27", "2028-04-14", "2028-06-15", "2049-04-16"] {
        assert!(!is_working_day(day(holiday)) && is_working_day(day(holiday) - 1.day()), "{holiday}");
    }
}

#[test]
fn a_document_takes_the_payments_day_while_the_law_the_series_and_the_books_allow() {
    for (paid, today, series, signed_off, keeps_its_day) in [
        ("2027-03-03", "2027-03-10", Some("2027-03-03"), false, true),
        ("2027-03-03", "2027-03-11", None, false, false),
        ("2027-03-03", "2027-03-05", Some("2027-03-04"), false, false),
        ("2027-03-31", "2027-04-04", None, false, true),
        ("2027-03-31", "2027-04-05", None, false, false),
        ("2027-03-31", "2027-04-01", None, true, false),
        ("2027-03-11", "2027-03-10", None, false, true),
    ] {
        let date = document_date(day(paid), day(today), series.map(day), signed_off);
        assert_eq!(date, day(if keeps_its_day { paid } else { today }), "paid {paid}, issued {today}");
    }
}

#[test]
fn dates_and_months_are_read_year_first_or_day_first() {
    for typed in ["2027-03-04", "4/3/2027", " 04.03.2027\r\n", "2027/3/4", "04 - 03 - 2027"] {
        assert_eq!(parse_date(typed).unwrap(), date(2027, 3, 4), "{typed}");
    }
    for typed in ["04/03/27", "31/04/2027", "03/13/2027", "2027-03", "0027-03-04", ""] {
        assert_eq!(parse_date(typed).unwrap_err().code(), "date_invalid", "{typed}");
    }
    assert_eq!(["2027-03", "3/2027"].map(|typed| typed.parse::<Month>().unwrap().to_string()), ["2027-03"; 2]);
    assert!("2027-13".parse::<Month>().is_err());
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn whatever_is_read_as_a_date_prints_and_reads_back(typed in "\\PC{0,12}|[0-9]{1,2}[-/. ]{1,2}1?[0-9][-/. ][12][019][0-9]{1,3}") {
        if let Ok(date) = parse_date(&typed) {
            prop_assert_eq!(parse_date(&portuguese(date)).unwrap(), date);
            prop_assert!((5..=12).contains(&(deadline(date) - date).get_days()));
        }
    }
}

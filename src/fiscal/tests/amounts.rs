//! Amounts as people type them, and splitting them without losing a cent.

use proptest::prelude::*;

use crate::fiscal::Cents;
use crate::fiscal::money::{apportion, included_tax, major, parse_amount, parse_rate, with_comma};

#[test]
fn an_amount_reads_the_same_however_it_was_typed() {
    for typed in ["1234,5", "1234.50", "1 234,50 €", "1.234,50", "1,234.50", " €1234,50\r\n", "1\u{a0}234,5 EUR"] {
        assert_eq!(parse_amount(typed, "eur").unwrap(), Cents(123_450), "{typed}");
    }
    for (typed, currency, amount) in
        [("12", "eur", 1200), (",5", "eur", 50), ("1.000.000", "jpy", 1_000_000), ("1,234", "kwd", 1234)]
    {
        assert_eq!(parse_amount(typed, currency).unwrap(), Cents(amount), "{typed}");
    }
}

#[test]
fn a_doubtful_amount_is_refused_with_its_cause() {
    for (code, cases) in [
        ("amount_ambiguous", &["1.234", "1,000"][..]),
        ("amount_too_precise", &["0,125", "1,2345"]),
        ("number_invalid", &["", "-5", "1e3", "12,34,56", "1 23", "doze", "1234567890123456"]),
    ] {
        cases.iter().for_each(|typed| assert_eq!(parse_amount(typed, "eur").unwrap_err().code(), code, "{typed}"));
    }
}

#[test]
fn a_rate_is_a_percentage() {
    assert_eq!(["23", "23,00 %", "5.5%"].map(|typed| parse_rate(typed).unwrap().to_string()), ["23", "23", "5.5"]);
    assert_eq!(parse_rate("101").unwrap_err().code(), "rate_invalid");
    assert_eq!([1500, 1230, -1230, 1].map(|gross| included_tax(Cents(gross), 23.into()).0), [280, 230, -230, 0]);
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn whatever_is_read_as_an_amount_has_the_digits_that_were_typed(typed in "\\PC{0,20}|[0-9., €]{0,20}") {
        let significant = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "").trim_matches('0').to_owned();
        if let Ok(amount) = parse_amount(&typed, "eur") {
            prop_assert!(!amount.is_negative());
            prop_assert_eq!(significant(&amount.to_string()), significant(&typed));
        }
    }

    #[test]
    fn an_amount_that_we_print_reads_back(amount in 0..10_i64.pow(14), currency in "eur|jpy|kwd") {
        prop_assert_eq!(parse_amount(&with_comma(major(Cents(amount), &currency)), &currency).unwrap(), Cents(amount));
    }

    #[test]
    fn parts_add_up_and_none_exceeds_its_weight(weights in prop::collection::vec(0..10_000_000_i64, 1..30), seed: u32) {
        let total = Cents(i64::from(seed) % (weights.iter().sum::<i64>() + 1));
        let weights: Vec<_> = weights.into_iter().map(Cents).collect();
        let parts = apportion(total, &weights);
        prop_assert_eq!(parts.iter().sum::<Cents>(), total);
        prop_assert!(parts.iter().zip(&weights).all(|(part, weight)| (Cents::ZERO..=*weight).contains(part)));
    }
}

//! NIFs and foreign tax ids. The numbers are made up.

use proptest::prelude::*;

use crate::fiscal::tax_id::{TaxId, is_nif, search_key};

/// The country and the number, `-` for no id, or `invalid`.
fn read(typed: &str, issuer: Option<&str>, address: Option<&str>) -> String {
    match TaxId::parse(typed, issuer, address) {
        Ok(Some(id)) => format!("{} {}", id.country, id.number),
        Ok(None) => "-".to_owned(),
        Err(_) => "invalid".to_owned(),
    }
}

#[test]
fn a_nif_must_have_its_check_digit() {
    for valid in ["123456789", "599999993", "980000009", "500000000", "999999990", "400000008", "800000005"] {
        assert!(is_nif(valid), "{valid}");
    }
    for invalid in ["123456780", "500000001", "111111111", "000000000", "12345678", "1234567890", "１23456789"] {
        assert!(!is_nif(invalid) && read(invalid, None, None) == "invalid", "{invalid}");
    }
}

#[test]
fn a_nif_is_the_same_however_it_was_typed() {
    for typed in ["PT 123 456 789", "pt123456789", "123.456.789", "NIF: 123-456-789", "\u{feff}123456789\r\n"] {
        assert_eq!((read(typed, None, Some("PT")), search_key(typed)), ("PT 123456789".into(), "123456789".into()));
    }
    for typed in ["", " - ", "999999990", "PT 999 999 990"] {
        assert_eq!((read(typed, None, None), search_key(typed)), ("-".into(), String::new()));
    }
}

#[test]
fn a_foreign_id_is_checked_by_its_shape_and_against_the_address() {
    for (typed, issuer, address, expected) in [
        ("de 123456789", None, Some("DE"), "DE DE123456789"),
        ("B12345678", None, Some("ES"), "ES ESB12345678"),
        ("GR123456789", None, None, "GR EL123456789"),
        ("NL123456789B01", None, Some("BE"), "NL NL123456789B01"),
        ("CHE-123.456.789", Some("CH"), Some("CH"), "CH CHE123456789"),
        ("599999993", None, Some("FR"), "PT 599999993"),
        ("DE12345678", None, Some("DE"), "invalid"),
        ("DE123456789", None, Some("PT"), "invalid"),
        ("PT123456780", None, Some("US"), "invalid"),
        // Either a NIF or a German VAT number.
        ("123456789", None, Some("DE"), "invalid"),
    ] {
        assert_eq!(read(typed, issuer, address), expected, "{typed}");
    }
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn an_accepted_id_is_printable_and_is_found_by_what_was_typed(
        typed in "\\PC{0,15}|(PT|DE|EL|ES|nif )?[0-9A-Z][0-9 ]{7,10}",
        address in prop::option::of("PT|DE|ES|GR|US"),
    ) {
        if let Ok(Some(id)) = TaxId::parse(&typed, None, address.as_deref()) {
            prop_assert!(id.number.is_ascii() && id.number.len() <= 30, "{id:?}");
            prop_assert!(id.country != "PT" || is_nif(&id.number));
            prop_assert_eq!(search_key(&id.number), search_key(&typed));
        }
    }

    #[test]
    fn exactly_one_last_digit_completes_a_nif(start in "[1-9][0-9]{7}") {
        prop_assert_eq!((0..10).filter(|last| is_nif(&format!("{start}{last}"))).count(), 1);
    }
}

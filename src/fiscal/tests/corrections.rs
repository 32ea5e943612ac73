//! A later decision changes only what it names.

use crate::fiscal::{BuyerCorrection, Decisions, StatedTax};

fn tax_id(number: &str) -> Option<BuyerCorrection> {
    Some(BuyerCorrection { tax_id: Some(number.into()), ..BuyerCorrection::default() })
}

fn name(name: &str) -> Option<BuyerCorrection> {
    Some(BuyerCorrection { name: Some(name.into()), ..BuyerCorrection::default() })
}

fn final_consumer() -> Option<BuyerCorrection> {
    Some(BuyerCorrection { final_consumer: true, ..BuyerCorrection::default() })
}

#[test]
fn a_name_keeps_the_tax_id_or_its_absence() {
    let both = BuyerCorrection::merge(tax_id("123456789"), name("Teresa Exemplo")).unwrap();
    assert_eq!((both.tax_id.as_deref(), both.name.as_deref()), (Some("123456789"), Some("Teresa Exemplo")));
    assert!(BuyerCorrection::merge(final_consumer(), name("Teresa Exemplo")).unwrap().final_consumer);
}

#[test]
fn the_later_word_on_the_tax_id_holds() {
    assert_eq!(BuyerCorrection::merge(tax_id("123456789"), final_consumer()), final_consumer());
    assert_eq!(BuyerCorrection::merge(final_consumer(), tax_id("123456789")), tax_id("123456789"));
}

#[test]
fn a_stated_tax_stays_with_the_person_who_stated_it() {
    let stated = Decisions { stated_tax: Some(StatedTax::Exemption("M07".into())), ..Decisions::default() };
    let corrected = Decisions { buyer: name("Teresa Exemplo"), ..Decisions::default() };
    let all = stated.made_by("ana@example.com").followed_by(corrected.made_by("rui@example.com"));
    assert_eq!((all.taxes_decided_by.as_str(), all.decided_by.as_str()), ("ana@example.com", "rui@example.com"));
}

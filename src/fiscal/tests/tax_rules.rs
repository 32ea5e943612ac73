//! Which saved rule covers what Stripe charged, and which rules cannot be saved.

use jiff::civil::date;
use serde_json::{Value, json};

use crate::fiscal::tax_rules::{self, Occasion, TaxRule};
use crate::fiscal::{Address, LineTax, Party, exemptions};

fn rules(rules: Value) -> Vec<TaxRule> {
    serde_json::from_value(rules).unwrap()
}

fn tax(rate: i64, country: &str, reason: &str) -> LineTax {
    let country = Some(country.to_owned()).filter(|country| !country.is_empty());
    LineTax { rate: rate.into(), statutory_rate: rate.into(), country, reason: reason.into(), ..LineTax::default() }
}

fn outcome<'a>(rules: &'a [TaxRule], tax: &LineTax, product: Option<&str>, buyer: &str) -> Option<&'a str> {
    let address = Address { country: Some(buyer.to_owned()), ..Address::default() };
    let party = Party { address, ..Party::default() };
    let rule = tax_rules::find(rules, tax, product, Occasion::of(&party, date(2027, 3, 10)))?;
    rule.provider_tax.as_deref().or(rule.exemption.as_deref())
}

#[test]
fn a_taxed_line_matches_on_rate_country_and_state_exactly_unless_its_rate_is_named() {
    let rules = rules(json!([
        {"tax_rate_id": "txr_1", "provider_tax": "by id"},
        {"rate": "23,0 %", "country": " pt", "provider_tax": 11},
        {"rate": 23, "provider_tax": "no country"},
    ]));
    let mainland = tax(23, "PT", "standard_rated");
    let named = LineTax { rate_id: Some("txr_1".into()), ..mainland.clone() };
    for (tax, expected) in [
        (mainland.clone(), Some("11")),
        (tax(23, "", "not_available"), Some("no country")),
        (tax(23, "IE", "standard_rated"), None),
        (LineTax { state: Some("30".into()), ..mainland }, None),
        (named.clone(), Some("by id")),
        (LineTax { rate: 0.into(), reason: "reverse_charge".into(), ..named }, None),
    ] {
        assert_eq!(outcome(&rules, &tax, None, "PT"), expected, "{tax:?}");
    }
}

#[test]
fn an_untaxed_line_takes_the_narrowest_rule_for_its_reason() {
    let rules = rules(json!([
        {"reason": "not_collecting", "product": "prod_curso", "exemption": "M07"},
        {"reason": "not_collecting", "country": "FR", "exemption": "M45"},
        {"reason": "Not collecting", "exemption": "m44"},
    ]));
    for (country, product, buyer, expected) in [
        ("US", None, "US", Some("M44")),
        ("FR", None, "FR", Some("M45")),
        ("", None, "FR", Some("M45")),
        ("FR", Some("prod_curso"), "FR", Some("M07")),
        ("DE", None, "DE", None),
        ("US", None, "DE", None),
    ] {
        assert_eq!(outcome(&rules, &tax(0, country, "not_collecting"), product, buyer), expected, "{country} {buyer}");
    }
    assert_eq!(outcome(&rules, &tax(0, "US", "not_supported"), None, "US"), None);
}

#[test]
fn a_malformed_or_contradictory_rule_is_refused() {
    let refusal = |given| tax_rules::check(&rules(given)).unwrap_err().code();
    for malformed in [
        json!({"rate": "23"}),
        json!({"rate": "0", "provider_tax": "1"}),
        json!({"rate": "23", "exemption": "M07"}),
        json!({"rate": "23", "country": "Portugal", "provider_tax": "1"}),
        json!({"reason": "reverse_charge", "provider_tax": "1"}),
        json!({"tax_rate_id": "txr_1", "country": "PT", "provider_tax": "1"}),
    ] {
        assert_eq!(refusal(json!([malformed])), "rule_malformed");
    }
    assert_eq!(
        refusal(json!([{"rate": "6", "provider_tax": "1"}, {"rate": "6.0", "provider_tax": "2"}])),
        "rules_contradict"
    );
}

#[test]
fn withdrawn_exemption_codes_are_unknown() {
    assert_eq!(["M03", "M08", "M10", "M46"].map(|code| exemptions::find(code).is_some()), [false, false, true, true]);
}

//! Which days and buyers a rule or an instruction covers, and which cannot be saved.

use fastrand::Rng;
use faturista::fiscal::tax_rules::{Coverage, Covering, Days, every_buyer};
use faturista::fiscal::{DefaultTax, StatedTax};
use jiff::ToSpan;
use jiff::civil::date;
use serde_json::json;

use super::{DAY, EVERYONE, business, consumer, instruction, outcome, parsed, policy, taxed, untaxed};

#[test]
fn both_ends_are_included_and_judged_at_the_tax_point() {
    let policy = policy(json!({
        "taxes": [
            {"reason": "product_exempt", "exemption": "M07", "from": "01/03/2027", "until": "2027-03-09"},
            {"reason": "product_exempt", "exemption": "M19", "from": " 2027-03-10 "},
        ],
        "standing_taxes": [
            instruction("PT:6", json!({"from": "2027-03-01", "until": "2027-03-09"})),
            instruction("PT:23", json!({"from": "2027-03-10"})),
        ],
    }));
    for (day, expected) in [
        (date(2027, 2, 28), ["tax_unmapped", "tax_missing"]),
        (date(2027, 3, 1), ["M07", "PT:6"]),
        (date(2027, 3, 9), ["M07", "PT:6"]),
        (date(2027, 3, 10), ["M19", "PT:23"]),
    ] {
        let lines = [taxed(1000, 0, "PT", "product_exempt"), untaxed("prod_1", 1000)];
        assert_eq!(lines.map(|line| outcome(&policy, day, consumer("PT"), line)), expected, "{day}");
    }
}

#[test]
fn a_rule_that_names_buyers_comes_first_and_may_cover_eu_businesses_without_naming_their_country() {
    let policy = policy(json!({"taxes": [
        {"reason": "not_collecting", "buyers": ["Other business", "eu_business", "eu_consumer"], "exemption": "M40"},
        {"reason": "not_collecting", "country": "US", "exemption": "M44"},
    ]}));
    for (buyer, country, expected) in [
        (business("US"), "US", "M40"),
        (consumer("US"), "US", "M44"),
        (business("DE"), "DE", "M40"),
        (consumer("DE"), "DE", "tax_unmapped"),
    ] {
        assert_eq!(outcome(&policy, DAY, buyer, taxed(1000, 0, country, "not_collecting")), expected, "{country}");
    }
}

#[test]
fn instructions_and_the_default_exemption_cover_only_their_buyers() {
    let policy = policy(json!({"default_exemption": "M07", "standing_taxes": [
        instruction("M40", json!({"buyers": ["eu_business"]})),
        instruction("PT:23", json!({"product": "prod_livro"})),
    ]}));
    for (buyer, product, expected) in [
        (business("PT"), "prod_aula", "M07"),
        (consumer("US"), "prod_aula", "M07"),
        (business("DE"), "prod_aula", "M40"),
        (business("US"), "prod_aula", "tax_missing"),
        (consumer("PT"), "prod_livro", "PT:23"),
        (business("DE"), "prod_livro", "M40"),
        (consumer("FR"), "prod_livro", "tax_missing"),
    ] {
        assert_eq!(outcome(&policy, DAY, buyer.clone(), untaxed(product, 1000)), expected, "{product} {buyer:?}");
    }
}

#[test]
fn promise_5_an_address_never_chooses_between_a_products_rate_and_the_general_one() {
    let policy = policy(json!({"standing_taxes": [
        instruction("PT:23", json!({"buyers": EVERYONE})),
        instruction("PT:6", json!({"product": "prod_estadia"})),
    ]}));
    assert_eq!(outcome(&policy, DAY, consumer("DE"), untaxed("prod_estadia", 1000)), "tax_missing");
    assert_eq!(outcome(&policy, DAY, consumer("DE"), untaxed("prod_passeio", 1000)), "PT:23");
}

#[test]
fn what_would_give_one_sale_two_outcomes_or_one_product_two_rates_is_refused() {
    let instructions = |first, second| json!({"standing_taxes": [first, second]});
    let exempt = |code, buyers| json!({"reason": "not_collecting", "exemption": code, "buyers": buyers});
    for (settings, expected) in [
        (
            instructions(instruction("PT:6", json!({})), instruction("PT:23", json!({"buyers": ["eu_consumer"]}))),
            "instructed_rates_differ",
        ),
        (
            instructions(instruction("M10", json!({"until": DAY})), instruction("PT:23", json!({"from": DAY}))),
            "instructions_contradict",
        ),
        (json!({"taxes": [exempt("M40", json!(EVERYONE)), exempt("M44", json!(["eu_consumer"]))]}), "rules_contradict"),
        (json!({"taxes": [{"rate": 4, "provider_tax": "1", "buyers": ["portugal"]}]}), "rule_malformed"),
        (json!({"taxes": [{"rate": 4, "provider_tax": "1", "from": DAY, "until": "2027-03-09"}]}), "days_reversed"),
    ] {
        assert_eq!(parsed(settings).unwrap().check().unwrap_err().code(), expected);
    }
    for (buyers, cause) in [(json!([]), "at least one"), (json!(["europe"]), "“europe” is not a kind of buyer")] {
        assert!(parsed(json!({"taxes": [exempt("M40", buyers)]})).unwrap_err().to_string().contains(cause));
    }
}

fn random_instruction(rng: &mut Rng) -> DefaultTax {
    let mut buyers = every_buyer();
    rng.shuffle(&mut buyers);
    buyers.truncate(rng.usize(1..=5));
    buyers.sort();
    let first = DAY + rng.i32(0..5).days();
    let last = first + rng.i32(0..5).days();
    let days = Days { from: rng.bool().then_some(first), until: rng.bool().then_some(last) };
    let code = rng.choice(["M07", "M10", "M19", "M99"]).unwrap();
    DefaultTax::new(None, StatedTax::Exemption(code.into()), "ana@example.com").with_coverage(Coverage { buyers, days })
}

#[test]
fn a_new_instruction_changes_only_its_own_buyers_and_days() {
    let mut rng = Rng::with_seed(2027);
    for _ in 0..100 {
        let mut current = policy(json!({}));
        for _ in 0..5 {
            let before = current.clone();
            let added = random_instruction(&mut rng);
            let replaces = rng.bool();
            if replaces {
                current.set_default_tax(added.clone());
            } else {
                current.add_missing_default_tax(&added);
            }
            current.check().unwrap();
            for day in (DAY - 1.day()).series(1.day()).take(11) {
                for buyer in every_buyer() {
                    let earlier = before.instruction_for(None, buyer, day);
                    let takes_over = added.coverage().includes(buyer, day) && (replaces || earlier.is_none());
                    let expected = if takes_over { Some(&added) } else { earlier };
                    let found = current.instruction_for(None, buyer, day);
                    assert_eq!(found.map(|found| &found.tax), expected.map(|expected| &expected.tax));
                }
            }
        }
    }
}

#[test]
fn an_instructions_tax_is_read_as_people_type_it() {
    let tax_of =
        |tax| policy(json!({"standing_taxes": [{"tax": tax, "decided_by": "ana"}]})).standing_taxes.remove(0).tax;
    assert_eq!(tax_of(json!({"exemption": " m40 "})), tax_of(json!({"exemption": "M40"})));
    assert_eq!(tax_of(json!({"provider_tax": 13})), tax_of(json!({"provider_tax": "13"})));
}

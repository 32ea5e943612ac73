//! What the regime and the destination stop, and the dates that a document states.

use faturista::fiscal::{BilledPeriod, Cents, Decisions, EditedLine, Line, Sale, ServicePeriod, StatedTax};
use jiff::civil::date;
use serde_json::json;

use super::{DAY, EVERYONE, at_postcode, business, consumer, decided, instruction, outcome, planned, policy, sale};
use super::{taxed, untaxed};

fn stating(tax: &str) -> Decisions {
    Decisions { stated_tax: Some(StatedTax::ProviderTax(tax.into())), ..Decisions::default() }
}

fn edited_to(tax: &str, gross: i64) -> Decisions {
    let tax = StatedTax::ProviderTax(tax.into());
    let line = EditedLine { description: "Plano".into(), quantity: 1, gross: Cents(gross), tax };
    Decisions { lines: Some(vec![line]), ..Decisions::default() }
}

#[test]
fn promise_9_no_document_contradicts_the_regime_at_its_tax_point() {
    let policy = policy(json!({
        "vat": [
            {"from": "2027-02-01", "regime": "art53", "oss": true},
            {"from": "2027-03-10", "regime": "normal", "oss": true},
            {"from": "2027-04-01", "regime": "art9", "oss": true},
        ],
        "default_exemption": "M10",
        "taxes": [
            {"rate": 22, "country": "PT", "provider_tax": "PT-MA:22"},
            {"rate": 19, "country": "DE", "provider_tax": "DE:19"},
        ],
    }));
    for (day, expected) in [
        (date(2027, 1, 31), ["M10", "PT-MA:22", "DE:19"]),
        (date(2027, 3, 9), ["M10", "regime_conflict", "DE:19"]),
        (date(2027, 3, 10), ["regime_conflict", "PT-MA:22", "DE:19"]),
        (date(2027, 4, 1), ["regime_conflict", "PT-MA:22", "DE:19"]),
    ] {
        let lines = [untaxed("prod_1", 1000), taxed(1220, 22, "PT", ""), taxed(1190, 19, "DE", "")];
        assert_eq!(lines.map(|line| outcome(&policy, day, consumer("PT"), line)), expected, "{day}");
    }
    let under_art53 = sale(date(2027, 3, 9), consumer("PT"), vec![untaxed("prod_1", 1000)]);
    assert_eq!(decided(&policy, &under_art53, &stating("PT:23")), "regime_conflict");
    assert_eq!(decided(&policy, &under_art53, &edited_to("PT:23", 1000)), "regime_conflict");
}

#[test]
fn goods_exempted_as_leaving_portugal_are_not_shipped_within_it() {
    for (code, supplies, shipped_to, expected) in [
        ("M16", "services", Some("PT"), "destination_differs"),
        ("M05", "goods", Some("PT"), "destination_differs"),
        ("M05", "services", Some("PT"), "M05"),
        ("M40", "goods", Some("PT"), "M40"),
        ("M16", "goods", Some("ES"), "M16"),
        ("M16", "goods", None, "M16"),
    ] {
        let policy = policy(json!({
            "vat": [{"from": "2026-01-01", "regime": "normal", "supplies": supplies}],
            "taxes": [{"reason": "zero_rated", "exemption": code}],
        }));
        let sold = sale(DAY, business("ES"), vec![taxed(1000, 0, "ES", "zero_rated")]);
        let sold = Sale { shipped_to: shipped_to.map(str::to_owned), ..sold };
        assert_eq!(decided(&policy, &sold, &Decisions::default()), expected);
        assert_eq!(decided(&policy, &sold, &Decisions { goods_left_portugal: true, ..Decisions::default() }), code);
    }
}

#[test]
fn a_stated_rate_stops_for_a_company_of_another_region_unless_it_holds_whoever_buys() {
    let at_home = policy(json!({"standing_taxes": [instruction("PT:23", json!({}))]}));
    let anywhere = policy(json!({"standing_taxes": [instruction("PT:23", json!({"buyers": EVERYONE}))]}));
    for (postcode, expected) in [
        ("8999-999", "PT:23"),
        ("9000-018", "destination_differs"),
        (" 9500 150", "destination_differs"),
        ("9000", "destination_differs"),
        ("90001", "PT:23"),
    ] {
        let line = || untaxed("prod_1", 1230);
        assert_eq!(outcome(&at_home, DAY, at_postcode(business("PT"), postcode), line()), expected, "{postcode}");
        assert_eq!(outcome(&at_home, DAY, at_postcode(consumer("PT"), postcode), line()), "PT:23");
        assert_eq!(outcome(&anywhere, DAY, at_postcode(business("PT"), postcode), line()), "PT:23");
    }
    let in_funchal = sale(DAY, at_postcode(business("PT"), "9000-018"), vec![untaxed("prod_1", 1230)]);
    assert_eq!(decided(&at_home, &in_funchal, &stating("PT-MA:22")), "PT-MA:22");
    assert_eq!(decided(&at_home, &in_funchal, &stating("PT-AC:16")), "destination_differs");
    assert_eq!(decided(&at_home, &in_funchal, &Decisions { whoever_buys: true, ..stating("PT:6") }), "PT:6");
}

#[test]
fn stripes_rate_is_never_doubted_for_a_postcode_even_in_edited_lines() {
    let policy = policy(json!({"taxes": [{"rate": 23, "country": "PT", "provider_tax": "PT:23"}]}));
    let sold = sale(DAY, at_postcode(business("PT"), "9000-018"), vec![taxed(1230, 23, "PT", "")]);
    assert_eq!(decided(&policy, &sold, &Decisions::default()), "PT:23");
    assert_eq!(decided(&policy, &sold, &edited_to("PT:23", 1230)), "PT:23");
}

#[test]
fn a_company_that_dates_by_the_day_of_issue_states_the_operation_date() {
    let policy = policy(json!({"default_exemption": "M07", "document": {"date": " Issue"}}));
    let plan = planned(&policy, &sale(DAY, consumer("PT"), vec![untaxed("prod_1", 1000)]), &Decisions::default());
    assert_eq!(plan.date, date(2027, 3, 11));
    assert!(plan.notes.starts_with("Data da operação: 10/03/2027"));
}

#[test]
fn a_service_period_is_in_the_companys_days_and_survives_a_long_description_and_an_edit() {
    let policy = policy(json!({"default_exemption": "M07"}));
    let start = "2027-06-30T23:30:00Z".parse().unwrap();
    let period = Some(BilledPeriod { start, end: "2027-07-31T23:30:00Z".parse().unwrap() });
    let line = Line { description: Some("Plano ".repeat(60)), period, ..untaxed("prod_1", 1230) };
    let sold = sale(date(2027, 7, 1), consumer("PT"), vec![line]);
    for decisions in [Decisions::default(), edited_to("PT:23", 1230)] {
        let line = planned(&policy, &sold, &decisions).lines.remove(0);
        assert!(line.description.ends_with(" (01/07/2027 a 31/07/2027)") && line.description.chars().count() <= 200);
        assert_eq!(line.period, Some(ServicePeriod { first_day: date(2027, 7, 1), last_day: date(2027, 7, 31) }));
    }
}

#[test]
fn the_notes_give_the_sum_of_the_netted_credits_and_each_ones_amount() {
    let credit = |description: Option<&str>, gross| Line {
        description: description.map(str::to_owned),
        ..untaxed("prod_1", gross)
    };
    let lines = vec![credit(Some("Tempo não usado"), -400), credit(None, -150), untaxed("prod_1", 2000)];
    let policy = policy(json!({"default_exemption": "M07"}));
    let plan = planned(&policy, &sale(DAY, consumer("PT"), lines), &Decisions::default());
    assert_eq!(plan.notes, "Crédito deduzido: 5,50 EUR (Tempo não usado: 4,00 EUR).");
}

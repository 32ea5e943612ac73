use jiff::civil::{Date, date};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::seeded;
use crate::fiscal::thresholds::{self, Claim, Level, Threshold, Waiting, Years};
use crate::fiscal::turnover::{self, SoldLine, YearTotals};
use crate::fiscal::{Cents, Plan, PlanLine, Policy, ProviderTax, Regime, Supplies, VatRegion};

const DAY: Date = date(2027, 3, 10);

fn parse(mut settings: Value) -> Result<Policy, String> {
    settings["start_date"] = json!("2027-01-01");
    let policy: Policy = serde_json::from_value(settings).map_err(|error| error.to_string())?;
    policy.check().map_err(|refusal| refusal.to_string())?;
    Ok(policy)
}

fn years(previous: i64, current: i64) -> Years {
    let totals = |net| YearTotals { exempt: Cents(net), distance: Cents(net), ..YearTotals::default() };
    Years { previous: totals(previous), current: totals(current) }
}

fn fits(threshold: Threshold, years: &Years, waiting: i64, net: i64) -> bool {
    Claim { threshold, year: 2027, net: Cents(net) }
        .check(years, Waiting { current: Cents(waiting), ..Waiting::default() })
        .is_ok()
}

fn line(id: &str, net: i64, region: &str) -> PlanLine {
    let provider_tax = ProviderTax { rate: 20.into(), region: Some(region.to_owned()), ..ProviderTax::default() };
    let tax = Cents(net / 5);
    PlanLine { gross: Cents(net) + tax, tax, provider_tax, stripe_line: Some(id.to_owned()), ..PlanLine::default() }
}

fn sold(id: &str, product: &str, gross: i64) -> SoldLine {
    SoldLine { id: Some(id.to_owned()), product: Some(product.to_owned()), gross: Cents(gross) }
}

#[test]
fn an_amount_at_a_limit_is_inside_it() {
    for (threshold, yearly, ceiling) in
        [(Threshold::Art53, 1_500_000, 1_875_000), (Threshold::Distance, 1_000_000, 1_000_000)]
    {
        assert!(fits(threshold, &years(0, ceiling - 100), 0, 100));
        assert!(!fits(threshold, &years(0, ceiling - 100), 0, 101));
        assert!(!fits(threshold, &years(0, ceiling - 100), 1, 100));
        assert!(fits(threshold, &years(yearly, 0), 0, 1));
        assert!(!fits(threshold, &years(yearly + 1, 0), 0, 1));
    }
}

#[test]
fn warnings_start_at_80_percent_and_name_the_fifteenth_working_day() {
    let warning = |total, stopped| {
        let warning = thresholds::warning(Threshold::Art53, 2027, &years(0, total).current, stopped)?;
        Some((warning.level, warning.tell_by))
    };
    assert_eq!(warning(1_199_999, None), None);
    assert_eq!(warning(1_200_000, None), Some((Level::Near, None)));
    assert_eq!(warning(1_500_000, None), Some((Level::Near, None)));
    assert_eq!(warning(1_500_001, None), Some((Level::EndsWithYear, Some(date(2028, 1, 21)))));
    // Good Friday falls within the count.
    assert_eq!(warning(1_870_000, Some(DAY)), Some((Level::Crossed, Some(date(2027, 4, 1)))));
    assert_eq!(warning(1_875_001, Some(DAY)), Some((Level::Crossed, None)));
}

#[test]
fn a_distance_sale_with_the_buyers_own_vat_counts_and_is_never_stopped() {
    let policy = parse(json!({})).unwrap();
    let eu_lines = [sold("il_1", "prod_1", 1200)];
    let plan = |region| Plan { lines: vec![line("il_1", 1000, region)], ..Plan::default() };
    assert_eq!(thresholds::claims(&policy, &plan("FR"), &eu_lines, DAY), []);
    assert_eq!(YearTotals::of(&policy, &turnover::of_plan(&plan("FR"), &eu_lines, DAY)).distance, Cents(1000));
    let claim = Claim { threshold: Threshold::Distance, year: 2027, net: Cents(1000) };
    assert_eq!(thresholds::claims(&policy, &plan("PT-MA"), &eu_lines, DAY), [claim]);
    assert_eq!(thresholds::claims(&policy, &plan("PT"), &[], DAY), []);
}

#[test]
fn the_profile_is_read_as_people_type_it() {
    let policy = parse(json!({
        "tax_id": " pt 599 999 993 ",
        "vat": [{"from": "1/1/2027", "regime": "Art. 53.º", "region": "pt-ma", "supplies": " Goods"}],
        "other_turnover": [{"year": "2027", "domestic": 100}],
        "products": [{"product": " prod_1 ", "item": " A1 "}],
    }))
    .unwrap();
    let position = policy.vat_on(DAY).unwrap();
    assert_eq!(policy.tax_id.as_deref(), Some("599999993"));
    assert_eq!((position.regime, position.region), (Regime::Art53, VatRegion::Madeira));
    assert_eq!(policy.supplies_of(Some("prod_1"), DAY), Some(Supplies::Goods));
    assert_eq!(policy.item_for(Some("prod_1"), DAY).code.as_deref(), Some("A1"));
    assert_eq!(policy.other_turnover_in(2027).domestic, Cents(100));
}

#[test]
fn a_wrong_profile_is_refused_with_its_cause() {
    let position = json!({"from": "2027-01-01", "regime": "normal"});
    for (settings, cause) in [
        (json!({"tax_id": "599999990"}), "not a valid Portuguese NIF"),
        (json!({"tax_id": "999999990"}), "not a valid Portuguese NIF"),
        (json!({"tax_id": "DE111111125"}), "not a valid Portuguese NIF"),
        (json!({"vat": [position, position]}), "two entries for 2027-01-01"),
        (json!({"vat": [{"from": "2027-01-01", "regime": "isento"}]}), "normal, art53, art9"),
        (json!({"other_turnover": [{"year": 27}]}), "four digits"),
        (json!({"other_turnover": [{"year": 2027}, {"year": 2027}]}), "two entries for 2027"),
        (json!({"other_turnover": [{"year": 2027, "domestic": -1}]}), "negative"),
        (json!({"other_turnover": [{"year": 2027, "eu_consumers": i64::MAX}]}), "large"),
        (json!({"products": [{"product": "Plano mensal"}]}), "Plano mensal"),
        (json!({"products": [{"product": "prod_1", "item": "A".repeat(61)}]}), "60 characters"),
    ] {
        let error = parse(settings).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_distance_total_is_the_lines_that_are_not_plain_services(
        company_kind in 0..4_usize,
        lines in prop::collection::vec((1..100_000_i64, 0..4_usize), 1..8),
    ) {
        let kinds = [Value::Null, json!("services"), json!("digital"), json!("goods")];
        let products: Vec<Value> =
            (0..4).map(|kind| json!({"product": format!("prod_{kind}"), "supplies": kinds[kind]})).collect();
        let position = json!({"from": "2026-01-01", "regime": "normal", "supplies": kinds[company_kind]});
        let policy = parse(json!({"vat": [position], "products": products})).unwrap();

        let mut plan = Plan::default();
        let mut eu_lines = Vec::new();
        let mut expected = 0;
        for (index, &(net, kind)) in lines.iter().enumerate() {
            plan.lines.push(line(&format!("il_{index}"), net, "PT"));
            eu_lines.push(sold(&format!("il_{index}"), &format!("prod_{kind}"), net));
            let effective_kind = if kind == 0 { company_kind } else { kind };
            if kinds[effective_kind] != "services" {
                expected += net;
            }
        }
        let totals = YearTotals::of(&policy, &turnover::of_plan(&plan, &eu_lines, DAY));
        prop_assert_eq!(totals.distance, Cents(expected));
        prop_assert_eq!(thresholds::claims(&policy, &plan, &eu_lines, DAY).is_empty(), expected == 0);
    }
}

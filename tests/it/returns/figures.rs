//! Each figure, worked by hand.

use faturista::actions::returns as actions;
use faturista::app::Config;
use faturista::close::Report;
use faturista::close::returns::Warning;
use faturista::fiscal::returns::{Destination, ReturnKind, payment_day};
use faturista::fiscal::{Cents, Period};
use faturista::sandbox::{BuyerSpec, LineSpec, SaleSpec, TaxSpec};
use jiff::civil::date;
use rust_decimal::prelude::ToPrimitive;
use rust_decimal::{Decimal, RoundingStrategy};
use serde_json::{Value, json};

use super::*;
use crate::world::{DAY, refusal};

#[test]
fn a_period_is_read_as_people_write_it_and_has_its_deadlines() {
    for typed in ["2027-Q2", " 2027q2 ", "Q2 2027", "2T/2027", "2027-t2", "2.º T 2027"] {
        assert_eq!(typed.parse::<Period>().map(|it| it.to_string()).as_deref(), Ok("2027-Q2"), "{typed}");
    }
    assert_eq!("3/2027".parse::<Period>().unwrap().to_string(), "2027-03");
    for typed in ["", "2027", "2027-Q0", "2027-Q5", "2027-03T", "27-Q1", "2027-13", "2027-X1"] {
        assert_eq!(refusal(typed.parse::<Period>()), "period_invalid", "{typed}");
    }
    let due = |kind: ReturnKind, period: &str| kind.deadline(period.parse().unwrap()).to_string();
    assert_eq!(due(ReturnKind::Periodic, "2026-Q4"), "2027-02-20");
    assert_eq!(due(ReturnKind::Periodic, "2027-06"), "2027-09-20");
    assert_eq!(due(ReturnKind::Periodic, "2027-07"), "2027-09-20");
    assert_eq!(due(ReturnKind::Recapitulative, "2027-Q2"), "2027-07-20");
    assert_eq!(due(ReturnKind::Oss, "2027-Q1"), "2027-04-30");
    assert_eq!(payment_day("2027-Q2".parse().unwrap()), date(2027, 9, 25));
}

#[test]
fn a_late_invoice_counts_at_its_tax_point_and_both_months_show_the_bridge() {
    let world = World::with("2028-01-12T10:00:00Z", Config::default());
    let seller = filer(&world);
    sell(&world, &seller, &domestic(100_000, "23").paid_at(morning("2027-12-20")));
    sell(&world, &seller, &to_spain(10000).paid_at(morning("2027-12-21")));
    credit(&world, &seller, &sell(&world, &seller, &domestic(10000, "23")), 1230);

    let december = returns(&world, &seller, "2027-12");
    assert_eq!(fields(&december), ["PT 3 100000", "PT 4 23000", "PT 8 10000"]);
    assert_eq!(december.lines.oss_payable(), Cents(2100));
    let january = returns(&world, &seller, "2028-01");
    assert_eq!(fields(&january), ["PT 3 10000", "PT 4 2300", "PT 40 230"]);
    assert!(january.lines.oss.is_empty() && january.warnings.contains(&Warning::OldNumbering));

    let company = world.company(&seller);
    let close = |month: &str| json!(world.read(|db| Report::of(db, &company, month.parse().unwrap())));
    let (december, january) = (close("2027-12"), close("2028-01"));
    let vat = |portugal: i64, abroad: i64| json!({"portugal": portugal, "abroad": abroad});
    assert_eq!(december["bridge"]["by_date"], vat(0, 0));
    assert_eq!(december["bridge"]["dated_elsewhere"], vat(23000, 2100));
    assert_eq!((&december["portuguese_vat"], &december["oss"][0]["quarter"]), (&json!(23000), &json!("2027-Q4")));
    assert_eq!(january["bridge"]["by_date"], vat(25070, 2100));
    assert_eq!(january["bridge"]["for_other_months"], vat(23000, 2100));
    assert_eq!((&january["portuguese_vat"], &january["oss"]), (&json!(2070), &json!([])));
}

#[test]
fn each_region_has_its_fields_and_the_rest_goes_under_the_seat() {
    let world = World::new();
    let seller = filer_at(&world, Provider::TocOnline, json!({"region": "PT-MA"}));
    let with_nif =
        BuyerSpec::new("Padaria Exemplo").address("PT", "1000-001", "Lisboa").tax_id("eu_vat", "PT500000000");
    let lisbon = sell(&world, &seller, &domestic(20000, "13").buyer(with_nif));
    let funchal = sell(&world, &seller, &in_madeira(10000));
    sell(&world, &seller, &exempt(4000));
    credit(&world, &seller, &lisbon, 1130);
    credit(&world, &seller, &funchal, 1220);

    let quarter = returns(&world, &seller, "2027-Q1");
    let wanted = ["PT-MA 3 10000", "PT-MA 4 2200", "PT-MA 9 4000", "PT-MA 40 350", "PT 5 20000", "PT 6 2600"];
    assert_eq!(fields(&quarter), wanted);
    let row = |nif: &str, tax: i64| json!({"month": "2027-03", "nif": nif, "net": 1000, "tax": tax});
    assert_eq!(json!(quarter.lines.annex_40), json!([row("", 220), row("500000000", 130)]));
    assert!(!world.holds_in_the_clear("500000000"));
}

#[test]
fn an_unpaired_code_is_listed_until_it_has_a_field_and_a_negative_field_is_flagged() {
    let world = World::new();
    let seller = filer(&world);
    let with = |more: Value| {
        let mut changes = settings(&seller, Value::Null);
        changes["default_exemption"] = json!("M19");
        changes["return_fields"] = more;
        world.apply(&seller, changes)
    };
    with(json!({})).unwrap();
    let sale = sell(&world, &seller, &exempt(4000));
    sell(&world, &seller, &to_spain(1000));
    let march = returns(&world, &seller, "2027-03");
    assert_eq!(
        (json!(march.lines.unassigned)[0]["why"].clone(), march.lines.unassigned[0].amounts.net),
        (json!("unpaired"), Cents(4000))
    );
    assert!(march.warnings.contains(&Warning::Unassigned) && march.lines.vat_return[0].unconfirmed);

    for wrong in [json!({"M19": 3}), json!({"M98": 8}), json!({"M19": 8, "m19": 9})] {
        assert!(with(wrong).is_err());
    }
    with(json!({" m19 ": 9})).unwrap();
    let confirmed = [("oss".parse().unwrap(), Some(Destination::WithDeduction))];
    actions::pair(&world.app, ACTOR, &world.company(&seller), &confirmed).unwrap();
    let march = returns(&world, &seller, "2027-03");
    assert_eq!(fields(&march), ["PT 8 1000", "PT 9 4000"]);
    assert!(march.lines.unassigned.is_empty() && !march.lines.vat_return[0].unconfirmed);

    jump(&world, "2027-04-07");
    credit(&world, &seller, &sale, 1500);
    let april = returns(&world, &seller, "2027-04");
    assert_eq!(fields(&april), ["PT 9 -1500"]);
    assert!(april.warnings.contains(&Warning::NegativeField));
}

#[test]
fn one_invoice_of_goods_and_services_is_shared_between_them_and_so_is_its_credit_note() {
    let world = World::new();
    let seller = filer(&world);
    let mut changes = settings(&seller, Value::Null);
    changes["products"] = json!([{"product": "prod_livro", "supplies": "goods"}]);
    world.apply(&seller, changes).unwrap();
    let line =
        |name: &str, net| LineSpec::new(name, net).product(&format!("prod_{name}")).tax(TaxSpec::new("21", "ES"));
    let spec = SaleSpec::of([line("livro", 3000), line("curso", 7000)]).buyer(spaniard()).shipped_to("ES");
    credit(&world, &seller, &sell(&world, &seller, &spec), 1210);

    let lines = returns(&world, &seller, "2027-02").lines.oss;
    let rows: Vec<_> =
        lines.iter().map(|it| format!("{} {} {}", it.supplies, it.amounts.net, it.amounts.tax)).collect();
    assert_eq!(rows, ["goods 2700 567", "services 6300 1323"]);
}

#[test]
fn oss_takes_the_next_rate_after_a_weekend_and_a_correction_keeps_its_quarters() {
    // The quarter ends on a Saturday.
    let world = World::with("2028-09-12T10:00:00Z", Config::default());
    let seller = filer(&world);
    let sale = sell(&world, &seller, &to_spain(1_000_000).currency("usd"));
    let on_document = Cents(seller.document(&sale.id).tax);
    let early = returns(&world, &seller, "2028-Q3");
    assert!(early.warnings.contains(&Warning::RateMissing));
    assert_eq!(early.lines.oss[0].amounts.tax, on_document);

    jump(&world, "2028-10-03");
    world.run_for(DAY);
    let rate = world.ecb.rate_before("usd", date(2028, 10, 3)).unwrap();
    let euros = |cents: i64| {
        (Decimal::from(cents) / rate)
            .round_dp_with_strategy(0, RoundingStrategy::MidpointAwayFromZero)
            .to_i64()
            .unwrap()
    };
    let ended = returns(&world, &seller, "2028-Q3");
    let line = &ended.lines.oss[0];
    assert_eq!((ended.lines.oss_rates[0].day, line.documented_tax), (Some(date(2028, 10, 2)), on_document));
    // The document's VAT was rounded once already.
    assert!(
        (line.amounts.tax.0 - euros(210_000)).abs() <= 1 && line.amounts.tax != on_document,
        "{}",
        line.amounts.tax
    );

    credit(&world, &seller, &sale, 1_210_000);
    let next = returns(&world, &seller, "2028-Q4");
    assert_eq!(oss_corrections(&next), [format!("ES 2028-Q3 {}", -line.amounts.tax)]);
    assert_eq!(next.lines.oss_payable(), Cents::ZERO);
}

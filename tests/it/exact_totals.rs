//! Random sales, through the plan and each real adapter, come out at Stripe's total to the cent.

use fastrand::Rng;
use faturista::fiscal::DocumentKind::FR;
use faturista::fiscal::{
    self, Cents, Decisions, Line, LineTax, Payment, Plan, PlanContext, PlanLine, Policy, Sale, Verdict, agreement,
    money,
};
use faturista::provider::{Addressee, Lesson};
use faturista::sandbox::{Quirks, Rounding};
use rust_decimal::Decimal;
use serde_json::json;

use crate::provider_contract::rig::{Rig, TODAY};

/// `FATURISTA_TEST_SALES` asks for more.
const SALES: u64 = 200;
/// A simulator keeps every document, so long runs take a new one now and then.
const SALES_PER_ACCOUNT: u64 = 500;
const RATES: [(i64, &str); 8] =
    [(23, "PT"), (13, "PT"), (6, "PT"), (0, "PT"), (22, "PT-MA"), (4, "PT-AC"), (20, "FR"), (19, "DE")];

/// As likely between 1 and 10 as between 1,000 and 10,000.
fn of_any_size(rng: &mut Rng, least: i64, most: i64) -> i64 {
    (least as f64 * (most as f64 / least as f64).powf(rng.f64())).round() as i64
}

/// Lines at one rate, with the tax that Stripe would give them.
fn taxed_lines(rng: &mut Rng, prices: &[(i64, Cents)], (rate, region): (i64, &str), inclusive: bool) -> Vec<Line> {
    let mut amounts = prices.to_vec();
    if rng.u8(..4) == 0 {
        // The unused time of an earlier price comes back as credits.
        let share = if rng.bool() { rng.i64(1..100) } else { 99 };
        let credits = prices.iter().take(rng.usize(1..=3)).map(|(_, amount)| (1, -*amount * share / 100));
        amounts.extend(credits);
    } else if let [(_, amount)] = prices
        && rng.u8(..8) == 0
    {
        // Seats dropped one by one leave many small credits, each rounded on its own, against a single line.
        amounts.extend(vec![(1, -*amount / rng.i64(20..60)); rng.usize(2..20)]);
    }
    let tax_on = |amount| money::share(amount, Cents(rate), if inclusive { Cents(100 + rate) } else { Cents(100) });
    let (sum_first, mut so_far) = (rng.bool(), Cents::ZERO);
    let line = |(quantity, amount): (i64, Cents)| {
        let tax = if sum_first { tax_on(so_far + amount) - tax_on(so_far) } else { tax_on(amount) };
        so_far += amount;
        let (rate, rate_id) = (Decimal::from(rate), Some(format!("txr_{rate}_{region}")));
        Line {
            description: Some("Artigo de exemplo".into()),
            quantity: Decimal::from(quantity),
            gross: if inclusive { amount } else { amount + tax },
            taxes: vec![LineTax { amount: tax, rate, statutory_rate: rate, rate_id, ..LineTax::default() }],
            ..Line::default()
        }
    };
    amounts.into_iter().map(line).collect()
}

fn random_sale(seed: u64, rig: &Rig) -> Sale {
    let rng = &mut Rng::with_seed(seed);
    let count = if seed.is_multiple_of(50) { 150 } else { of_any_size(rng, 1, 150) };
    let size = of_any_size(rng, 50, 10_000_000);
    let first_rate = rng.usize(..RATES.len());
    let mut by_rate = vec![Vec::new(); [1, 1, 2, 3, RATES.len()][rng.usize(..5)]];
    for _ in 0..count {
        let quantity = if rng.bool() { 1 } else { of_any_size(rng, 1, (size / count).clamp(1, 10_000)) };
        let unit = (size * rng.i64(50..150) / 100 / count / quantity).max(1);
        // Round prices are the commonest, and the likeliest to fall on half a cent.
        let unit = if rng.bool() && unit > 100 { unit / 50 * 50 } else { unit };
        let coupon = if rng.u8(..3) == 0 { rng.i64(1..60) } else { 0 };
        let at = rng.usize(..by_rate.len());
        let full = Cents(unit * quantity);
        by_rate[at].push((quantity, full - money::share(full, Cents(coupon), Cents(100)).min(full - Cents(1))));
    }
    let inclusive = rng.bool();
    let rates = RATES.iter().cycle().skip(first_rate);
    let mut lines: Vec<Line> =
        by_rate.iter().zip(rates).flat_map(|(prices, &rate)| taxed_lines(rng, prices, rate, inclusive)).collect();
    rng.shuffle(&mut lines);
    let total = lines.iter().map(|line| line.gross).sum();
    Sale {
        id: format!("in_{seed}"),
        currency: "eur".into(),
        total,
        tax: lines.iter().map(Line::tax).sum(),
        payments: vec![Payment { amount: total, ..Payment::default() }],
        arose_at: rig.deps.clock.now(),
        lines,
        ..Sale::default()
    }
}

fn policy(rig: &Rig) -> Policy {
    let rule = |(rate, region): (i64, &str)| match format!("txr_{rate}_{region}") {
        id if rate == 0 => json!({"tax_rate_id": id, "exemption": "M07"}),
        id => json!({"tax_rate_id": id, "provider_tax": rig.books.tax_id(&rate.to_string(), region)}),
    };
    serde_json::from_value(json!({"start_date": TODAY, "series": [{"name": "WEB"}], "taxes": RATES.map(rule)})).unwrap()
}

/// Drafts the plan, checks it, and gives its VAT.
fn exact_draft(rig: &Rig, reference: &str, plan: &Plan) -> Cents {
    let draft = rig.draft_for(reference, plan, Addressee::Buyer(&Default::default())).unwrap();
    let lines: Vec<_> = plan.lines.iter().map(|line| (line.quantity, line.gross, line.provider_tax.rate)).collect();
    assert_eq!((draft.total, agreement::differs(plan, &draft)), (plan.total(), None), "{reference}: {lines:?}");
    for (planned, found) in plan.lines.iter().zip(&draft.lines) {
        assert!((planned.gross - found.gross).abs() <= Cents(1), "a line of {reference} strays from its gross");
    }
    draft.tax
}

fn random_sales_are_exact(name: &str, open: fn(Quirks) -> Rig, may_be_unreachable: fn(&Plan) -> bool) {
    let sales = std::env::var("FATURISTA_TEST_SALES").map_or(SALES, |count| count.parse().unwrap());
    // Sales and those with exact VAT: of one line, of up to ten, of more.
    let (mut counts, mut widest_gap) = ([(0, 0); 3], Cents::ZERO);
    for first in (0..sales).step_by(SALES_PER_ACCOUNT as usize) {
        let rigs = [Quirks::default(), Quirks::contrary()].map(open);
        let policy = policy(&rigs[0]);
        for seed in first..sales.min(first + SALES_PER_ACCOUNT) {
            let rig = &rigs[seed as usize % 2];
            let sale = random_sale(seed, rig);
            let given = PlanContext {
                doubts: &[],
                policy: &policy,
                catalog: &rig.catalog,
                decisions: &Decisions::default(),
                exchange: None,
                today: TODAY,
                series_last_date: None,
                month_signed_off: false,
            };
            let plan = match fiscal::plan(&sale, &given) {
                Verdict::Issue(plan, _) => plan,
                other => panic!("{} of {} cents gave {other:?}", sale.id, sale.total),
            };
            assert_eq!(plan.total(), sale.total);
            if may_be_unreachable(&plan) {
                continue;
            }
            let gap = (exact_draft(rig, &sale.id, &plan) - sale.tax).abs();
            assert!(gap <= Cents(sale.lines.len() as i64), "the VAT of {} is {gap} cents off", sale.id);
            let count = &mut counts[usize::from(sale.lines.len() > 1) + usize::from(sale.lines.len() > 10)];
            *count = (count.0 + 1, count.1 + u32::from(gap.is_zero()));
            widest_gap = widest_gap.max(gap);
        }
    }
    let all = counts.iter().fold((0, 0), |sum, count| (sum.0 + count.0, sum.1 + count.1));
    let [one, few, many, all] = [counts[0], counts[1], counts[2], all]
        .map(|(sales, exact)| format!("{:.1}% of {sales}", 100.0 * f64::from(exact) / f64::from(sales)));
    println!(
        "{name}: every total within reach exact; VAT exact in {all} (1 line: {one}; 2 to 10: {few}; more: {many})"
    );
    println!("{name}: the VAT is at most {widest_gap} cents off");
}

#[test]
fn random_sales_are_exact_in_invoicexpress() {
    random_sales_are_exact("InvoiceXpress", Rig::invoicexpress, |_| false);
}

#[test]
fn random_sales_are_exact_in_toconline() {
    random_sales_are_exact("TOConline", Rig::toconline, |_| false);
}

/// Whether the plan has one rate, at which its exact base is on half a cent.
fn is_tied_as_a_whole(plan: &Plan) -> bool {
    let rate = plan.lines[0].provider_tax.rate;
    let base = Decimal::from(plan.total().0 * 100) / (Decimal::ONE_HUNDRED + rate);
    plan.lines.iter().all(|line| line.provider_tax.rate == rate) && base.fract() == Decimal::new(5, 1)
}

#[test]
fn random_sales_are_exact_in_a_moloni_that_rounds_the_document() {
    let open = |quirks| Rig::moloni(Quirks { rounding: Rounding::PerDocument, ..quirks });
    random_sales_are_exact("Moloni, per document", open, is_tied_as_a_whole);
}

#[test]
fn random_sales_are_exact_in_a_moloni_that_rounds_the_total_once() {
    let open = |quirks| Rig::moloni(Quirks { rounding: Rounding::TotalOnce, ..quirks });
    random_sales_are_exact("Moloni, total once", open, |_| false);
}

#[test]
fn random_sales_are_exact_in_a_moloni_that_rounds_each_line() {
    let open = |quirks| Rig::moloni(Quirks { rounding: Rounding::PerLine, ..quirks });
    random_sales_are_exact("Moloni, per line", open, |plan| plan.lines.len() == 1 && is_tied_as_a_whole(plan));
}

#[test]
fn a_moloni_that_rounds_each_line_reaches_any_two_lines_though_one_is_out_of_reach() {
    let rig = Rig::moloni(Quirks { rounding: Rounding::PerLine, ..Quirks::default() });
    for (rate, region, out_of_reach) in [("20", "FR", 999), ("4", "PT-AC", 1001)] {
        for other in 990..1020 {
            let lines = [out_of_reach, other].map(|gross| rig.line(Cents(gross), rate, region));
            exact_draft(&rig, &format!("{other}-{rate}"), &Plan { lines: lines.to_vec(), ..rig.plan(FR) });
        }
    }
}

#[test]
fn moloni_keeps_a_line_whose_cent_stripe_calls_vat() {
    let rig = Rig::moloni(Quirks::default());
    let all_vat = PlanLine { tax: Cents(1), ..rig.line(Cents(1), "23", "PT") };
    let no_vat = PlanLine { tax: Cents(0), ..rig.line(Cents(4), "23", "PT") };
    exact_draft(&rig, "in_1", &Plan { lines: vec![all_vat, no_vat], ..rig.plan(FR) });
}

#[test]
fn moloni_credits_any_part_of_a_line_of_many_units_exactly() {
    let rng = &mut Rng::with_seed(19);
    for rounding in [Rounding::PerDocument, Rounding::TotalOnce, Rounding::PerLine] {
        let rig = Rig::moloni(Quirks { rounding, ..Quirks::default() });
        for number in 0..100 {
            let quantity = of_any_size(rng, 1, 100);
            let gross = Cents(quantity * rng.i64(1..100) * 123);
            let sold = PlanLine { quantity, ..rig.line(gross, "23", "PT") };
            let invoice = rig.issue(&format!("in_{number}"), &Plan { lines: vec![sold], ..rig.plan(FR) });
            let part = rig.line(Cents(rng.i64(1..=gross.0)), "23", "PT");
            let plan = Plan { lines: vec![part], ..rig.plan(fiscal::DocumentKind::NC) };
            let draft = rig.draft_for("re_1", &plan, Addressee::BuyerOf(&invoice)).unwrap();
            assert_eq!(agreement::differs(&plan, &draft), None, "{} of {quantity} units for {gross}", plan.total());
        }
    }
}

fn toconline_that_rebuilds_prices(quirks: Quirks) -> Rig {
    Rig::toconline(Quirks { rebuilds_gross: true, ..quirks }).having_learnt(Lesson::NetPrices)
}

/// Whether the exact base at some rate is on half a cent. Its VAT then is too, and the two round the same way.
fn has_a_tied_rate(plan: &Plan) -> bool {
    plan.vat(plan.tax()).iter().any(|band| {
        let base = Decimal::from((band.net + band.tax).0 * 100) / (Decimal::ONE_HUNDRED + band.rate);
        base.fract() == Decimal::new(5, 1)
    })
}

#[test]
fn random_sales_are_exact_in_a_toconline_that_rebuilds_prices() {
    random_sales_are_exact("TOConline, net prices", toconline_that_rebuilds_prices, has_a_tied_rate);
}

#[test]
fn net_prices_reach_the_total_and_the_vat_of_any_one_line_at_the_mainlands_rates() {
    let large = [999_999, 10_000_000, 12_300_001, 99_999_999];
    for rig in [Quirks::default(), Quirks::contrary()].map(toconline_that_rebuilds_prices) {
        // 123 totals in a row hold every remainder at these rates.
        for rate in ["23", "13", "6"] {
            for gross in (1..=10).chain(1500..1623).chain(large) {
                let plan = Plan { lines: vec![rig.line(Cents(gross), rate, "PT")], ..rig.plan(FR) };
                assert_eq!(exact_draft(&rig, &format!("{gross}-{rate}"), &plan), plan.tax(), "{gross} at {rate}%");
            }
        }
    }
}

#[test]
fn invoicexpress_reaches_the_total_and_the_vat_of_any_one_line_whichever_way_halves_go() {
    let large = [999_999, 10_000_000, 12_300_001, 99_999_999, 123_000_000_001];
    for rig in [Quirks::default(), Quirks::contrary()].map(Rig::invoicexpress) {
        for (rate, region) in [("23", "PT"), ("20", "FR"), ("4", "PT-AC")] {
            for gross in (1..=40).chain(990..=1020).chain(large) {
                let plan = Plan { lines: vec![rig.line(Cents(gross), rate, region)], ..rig.plan(FR) };
                assert_eq!(exact_draft(&rig, &format!("{gross}-{rate}"), &plan), plan.tax(), "{gross} at {rate}%");
            }
        }
    }
}

#[test]
fn invoicexpress_gets_a_discount_only_where_plain_prices_miss() {
    let rig = Rig::invoicexpress(Quirks::default());
    let sent = |reference: &str, lines: Vec<PlanLine>| {
        exact_draft(&rig, reference, &Plan { lines, ..rig.plan(FR) });
        let items = rig.books.faults().requests().pop().unwrap().1.json()["invoice"]["items"].take();
        let price = |item: &serde_json::Value| json!([item["quantity"], item["unit_price"], item["discount"]]);
        items.as_array().unwrap().iter().map(price).collect::<serde_json::Value>()
    };
    assert_eq!(sent("plain", vec![rig.line(Cents(1230), "23", "PT")]), json!([["1", "10.00", null]]));
    let lines = vec![rig.line(Cents(1230), "23", "PT"), rig.line(Cents(1500), "23", "PT")];
    assert_eq!(sent("mixed", lines), json!([["1", "10.00", null], ["1", "12.20", "0.0535"]]));
    let bulk = PlanLine { quantity: 1_000_000, tax: Cents(1_000_000), ..rig.line(Cents(6_000_000), "20", "FR") };
    assert_eq!(sent("bulk", vec![bulk]), json!([["1000000", "0.05", null]]));
    // Ten million units at a few cents leave no price near enough, so the description gives the count.
    let bulk = PlanLine { quantity: 10_000_000, tax: Cents(10_000_000), ..rig.line(Cents(40_000_000), "23", "PT") };
    let draft = rig.draft("many", &Plan { lines: vec![bulk], ..rig.plan(FR) });
    assert_eq!((draft.total, &*draft.lines[0].description), (Cents(40_000_000), "10000000 × Plano mensal"));
}

#[test]
fn invoicexpress_reaches_the_vat_through_another_rate_or_comes_as_near_as_it_can() {
    let rig = Rig::invoicexpress(Quirks::default());
    // Stripe rounds each to 0.23, but any net that makes 2.50 carries 0.47.
    let mut plan = Plan { lines: vec![rig.line(Cents(125), "23", "PT"); 2], ..rig.plan(FR) };
    assert_eq!((plan.tax(), exact_draft(&rig, "alone", &plan)), (Cents(46), Cents(47)));
    plan.lines.extend(vec![rig.line(Cents(100), "0", "PT"); 2]);
    assert_eq!((plan.tax(), exact_draft(&rig, "mixed", &plan)), (Cents(46), Cents(46)));
}

//! A random year, judged against the provider's own documents.

use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;
use faturista::actions::replace;
use faturista::app::Config;
use faturista::close::Report;
use faturista::close::returns::Breakdown;
use faturista::fiscal::{Cents, Decisions, Period};
use faturista::sandbox::{HeldDocument, HeldState, HeldType};
use jiff::ToSpan;
use jiff::civil::{Date, date};

use super::*;

const SALES: i32 = 45;
const FIRST_DAY: Date = date(2027, 1, 1);

/// Plays the year, and returns each sale's tax point.
fn play(world: &World, seller: &Seller, rng: &mut Rng) -> HashMap<String, Date> {
    let mut tax_points = HashMap::new();
    let mut untouched: Vec<Sale> = Vec::new();
    for step in 0..SALES {
        let today = FIRST_DAY + (3 + step * 8).days();
        jump(world, &today.to_string());
        let net = rng.i64(1000..300_000);
        let spec = match rng.u8(..9) {
            0 => domestic(net, "6"),
            1 => in_madeira(net),
            2 | 3 => to_spain(net),
            4 => to_business([GERMAN, "EL123456783"][rng.usize(..2)], net),
            5 => to_business("GB123456789", net),
            6 => exempt(net),
            _ => domestic(net, "23"),
        };
        let paid_on = if rng.u8(..3) == 0 { FIRST_DAY.max(today - rng.i32(1..50).days()) } else { today };
        let currency = if rng.u8(..4) == 0 { "usd" } else { "eur" };
        let sale = sell(world, seller, &spec.currency(currency).paid_at(morning(&paid_on.to_string())));
        tax_points.insert(sale.id.clone(), paid_on);
        untouched.push(sale);
        match rng.u8(..6) {
            0 | 1 => {
                let earlier = untouched.swap_remove(rng.usize(..untouched.len()));
                credit(world, seller, &earlier, rng.i64(100..=earlier.total));
            }
            2 => reissue(world, seller, &untouched.swap_remove(rng.usize(..untouched.len())), today),
            _ => {}
        }
    }
    tax_points
}

/// Voids the invoice at the provider, with a credit note where the simulator can mirror it, and replaces it.
fn reissue(world: &World, seller: &Seller, sale: &Sale, today: Date) {
    let original = seller.document(&sale.id);
    if original.lines[0].rate == 23.into() {
        seller.books.issue_by_hand(HeldType::NC, today, "", original.total, Some(&original.id));
    } else {
        assert!(seller.books.cancel_by_hand(&original.id));
    }
    let row = world.sale(seller, &sale.id);
    replace::replace(&world.app, ACTOR, &world.company(seller), &row, None, Decisions::default(), false).unwrap();
    world.settle();
}

/// By document, the period that lists it and the VAT that it adds there, negative for a credit note.
fn listed(world: &World, seller: &Seller, periods: &[Period]) -> BTreeMap<String, (Period, i64)> {
    let company = world.company(seller);
    let mut found = BTreeMap::new();
    for &period in periods {
        let lines = returns(world, seller, &period.to_string()).lines;
        assert!(lines.unassigned.is_empty(), "{period}");
        for line in lines.vat_return.iter().filter(|line| !["1", "3", "5"].contains(&line.field)) {
            let parts = world.read(|db| Breakdown::of(db, &company, period, line.source.unwrap())).unwrap().parts;
            let opened =
                parts.iter().map(|part| if line.meaning.holds_tax() { part.amounts.tax } else { part.amounts.net });
            assert_eq!(opened.sum::<Cents>(), line.amount, "{period}, field {}", line.field);
            for part in parts {
                let tax = if line.field == "40" { -part.amounts.tax } else { part.amounts.tax };
                assert_eq!(found.insert(part.number.clone(), (period, tax.0)), None, "{} is listed twice", part.number);
            }
        }
        let field_7: Cents = lines.vat_return.iter().filter(|line| line.field == "7").map(|line| line.amount).sum();
        let declared: Cents = lines.recapitulative.iter().map(|line| line.whole_euros()).sum();
        assert_eq!(lines.recapitulative_total(), field_7, "{period}");
        assert!((declared - field_7).abs().0 <= 50 * lines.recapitulative.len() as i64, "{period}");
    }
    found
}

struct Issued {
    held: HeldDocument,
    tax_point: Date,
}

impl Issued {
    fn counts_on(&self) -> Date {
        if self.held.kind == HeldType::NC { self.held.date } else { self.tax_point }
    }

    fn tax_in(&self, country: &str) -> i64 {
        let tax = if self.held.lines[0].region.starts_with(country) { self.held.tax } else { 0 };
        if self.held.kind == HeldType::NC { -tax } else { tax }
    }
}

fn issued(seller: &Seller, tax_points: &HashMap<String, Date>) -> Vec<Issued> {
    let all = seller.books.documents();
    let tax_point = |held: &HeldDocument| {
        let invoice = all.iter().find(|other| Some(&other.id) == held.parent.as_ref()).unwrap_or(held);
        tax_points[invoice.reference.split('-').next().unwrap()]
    };
    let finals = all.iter().filter(|held| held.state == HeldState::Final);
    finals.map(|held| Issued { held: held.clone(), tax_point: tax_point(held) }).collect()
}

fn check_year(seed: u64, provider: Provider) {
    let world = World::with("2027-01-02T10:00:00Z", Config::default());
    let seller = filer_at(&world, provider, Value::Null);
    let tax_points = play(&world, &seller, &mut Rng::with_seed(seed));
    jump(&world, "2028-01-05");
    world.settle();
    let issued = issued(&seller, &tax_points);
    assert!(
        issued
            .iter()
            .any(|it| it.held.kind == HeldType::NC && it.held.date > Period::quarter_of(it.tax_point).last_day())
    );
    assert!(issued.iter().any(|it| it.counts_on().month() != it.held.date.month()));

    let quarters: Vec<Period> = (0..4).map(|offset| Period::quarter_of(FIRST_DAY).plus(offset)).collect();
    let months: Vec<Period> = quarters.iter().flat_map(|quarter| quarter.months().map(Period::month)).collect();
    for periods in [&quarters, &months] {
        let place = |it: &Issued| *periods.iter().find(|period| it.counts_on() <= period.last_day()).unwrap();
        let wanted = issued.iter().map(|it| (it.held.number.clone().unwrap(), (place(it), it.tax_in("PT"))));
        assert_eq!(listed(&world, &seller, periods), wanted.collect(), "seed {seed}");
    }

    let company = world.company(&seller);
    let sum_in = |period: Period, country| -> i64 {
        let days = period.first_day()..=period.last_day();
        issued.iter().filter(|it| days.contains(&it.counts_on())).map(|it| it.tax_in(country)).sum()
    };
    for &month in &months {
        let close = world.read(|db| Report::of(db, &company, month.last_month()));
        assert_eq!(close.figures.portuguese_vat, Some(Cents(sum_in(month, "PT"))), "seed {seed}, {month}");
    }
    for &quarter in &quarters {
        let lines = returns(&world, &seller, &quarter.to_string()).lines;
        assert!(lines.oss_rates.iter().all(|line| line.per_euro.is_some()), "seed {seed}, {quarter}");
        let corrects =
            |it: &&Issued| it.tax_point < quarter.first_day() && Period::quarter_of(it.counts_on()) == quarter;
        let corrected: i64 = issued.iter().filter(corrects).map(|it| it.tax_in("ES")).sum();
        let own: Cents = lines.oss.iter().map(|line| line.documented_tax).sum();
        assert_eq!(own.0, sum_in(quarter, "ES") - corrected, "seed {seed}, {quarter}");
        let corrections: Cents = lines.oss_corrections.iter().map(|line| line.documented_tax).sum();
        assert_eq!(corrections.0, corrected, "seed {seed}, {quarter}");
    }
}

#[test]
fn each_cent_of_a_random_year_is_in_exactly_one_period_at_invoicexpress() {
    for seed in [1, 2] {
        check_year(seed, Provider::InvoiceXpress);
    }
}

#[test]
fn each_cent_of_a_random_year_is_in_exactly_one_period_at_toconline() {
    check_year(3, Provider::TocOnline);
}

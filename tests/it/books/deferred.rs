//! Revenue that is invoiced and not yet earned.

use fastrand::Rng;
use faturista::close::books::deferred;
use faturista::fiscal::books::deferral::{self, Credit, ServedLine};
use faturista::fiscal::{Cents, ServicePeriod};
use jiff::ToSpan;
use jiff::civil::{Date, date};

use super::{approve, books, jump, priced};
use crate::world::World;

fn line(id: &str, net: i64, period: Option<(Date, Date)>) -> ServedLine {
    let period = period.map(|(first_day, last_day)| ServicePeriod { first_day, last_day });
    ServedLine { id: Some(id.to_owned()), net: Cents(net), period }
}

#[test]
fn a_subscription_is_earned_by_the_day_less_its_credit_notes() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    // From 10 March to 9 April: 31 days.
    let sale = seller.shop.subscribe(&priced(3100));
    seller.shop.invoice(&priced(9900));
    world.catch_up(&seller);
    jump(&world, "2027-04-02T10:00:00Z");
    let refund = seller.shop.refund(&sale, 1230);
    world.catch_up(&seller);
    approve(&world, &seller, &refund.id);

    let company = world.company(&seller);
    let at = |month, day| world.read(|db| deferred::total(db, &company, date(2027, month, day))).0;
    // The credit note of 2 April leaves 2100, of which 7 days in 31 are still to come.
    assert_eq!([at(3, 9), at(3, 10), at(3, 31), at(4, 1), at(4, 2), at(4, 9)], [0, 3000, 900, 800, 474, 0]);
    let listed = books(&world, &seller, "2027-03").deferred_revenue.sales;
    let listed: Vec<_> = listed.iter().map(|row| (row.sale.as_str(), row.last_day, row.net.0)).collect();
    assert_eq!(listed, [(sale.id.as_str(), date(2027, 4, 9), 3100)]);
}

#[test]
fn a_credit_note_takes_from_the_line_that_it_names() {
    let lines = [line("set-up", 10_000, None), line("year", 36_500, Some((date(2027, 1, 1), date(2027, 12, 31))))];
    let credit = |line: Option<&str>| [Credit { line: line.map(str::to_owned), net: Cents(9300) }];
    let deferred = |credits: &[Credit]| deferral::deferred(&lines, Cents(46_500), credits, date(2027, 10, 19)).0;
    assert_eq!(deferred(&[]), 7300);
    assert_eq!(deferred(&credit(Some("set-up"))), 7300);
    assert_eq!(deferred(&credit(Some("year"))), 5440);
    assert_eq!(deferred(&credit(None)), 5840);
}

#[test]
fn what_is_deferred_only_falls_from_all_to_nothing() {
    let mut rng = Rng::with_seed(1);
    let start = date(2027, 1, 1);
    for _ in 0..100 {
        let mut random_line = |_| {
            let first_day = start + rng.i32(1..40).days();
            line("plan", rng.i64(1..100_000), Some((first_day, first_day + rng.i32(0..60).days())))
        };
        let lines: Vec<ServedLine> = (0..3).map(&mut random_line).collect();
        let invoiced = Cents(rng.i64(1..300_000));
        let days = start.series(1.day()).take(102);
        let amounts: Vec<Cents> = days.map(|day| deferral::deferred(&lines, invoiced, &[], day)).collect();
        assert_eq!((amounts[0], amounts[101]), (invoiced, Cents::ZERO));
        assert!(amounts.is_sorted_by(|earlier, later| earlier >= later), "{amounts:?}");
    }
}

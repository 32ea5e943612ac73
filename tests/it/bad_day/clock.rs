//! A server whose clock disagrees with Stripe's.

use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Effect, Operation, SaleSpec};
use faturista::store::closing::sync_cursors::{self, List};
use faturista::store::firm::stored_times;
use faturista::store::review::problems::{self, ProblemCode};
use jiff::SignedDuration;
use jiff::civil::date;
use serde_json::json;

use super::final_documents;
use crate::browser::Browser;
use crate::world::{DAY, HOUR, MINUTE, World, on_both_providers};

pub(super) const FAST: SignedDuration = SignedDuration::from_hours(20 * 24);
pub(super) const SLOW: SignedDuration = SignedDuration::from_hours(-3 * 24);

#[test]
fn a_wrong_clock_is_one_problem_that_issues_nothing_and_ends_by_itself() {
    for (error, restarts) in [(FAST, false), (SLOW, false), (FAST, true), (SLOW, true)] {
        let mut world = World::with("2027-01-02T10:00:00Z", Default::default());
        let sellers = [world.invoicexpress("oficina"), world.toconline("padaria")];
        let sales = sellers.each_ref().map(|seller| seller.shop.invoice(&SaleSpec::new()));
        world.server_clock.set_error(error);
        if restarts {
            world.restart();
        }
        world.run_for(HOUR * 3);
        assert_eq!(world.read(problems::all).len(), 1);
        for seller in &sellers {
            assert_eq!(world.problems(seller), [ProblemCode::ClockWrong]);
            assert!(seller.books.documents().is_empty());
        }
        assert!(Browser::administrator(&world).page("/").contains("clock is wrong"));

        world.server_clock.set_error(SignedDuration::ZERO);
        if restarts {
            world.restart();
        }
        world.run_for(MINUTE * 5);
        for (seller, sale) in sellers.iter().zip(&sales) {
            assert_eq!(world.problems(seller), []);
            assert_eq!(seller.document(&sale.id).date, date(2027, 1, 2));
        }
    }
}

#[test]
fn a_clock_that_jumps_in_the_middle_of_a_document_finalises_nothing() {
    on_both_providers(json!({}), |world, seller| {
        let clock = world.server_clock.clone();
        seller.once(Operation::Create, Effect::after(move || clock.set_error(FAST)));
        let sale = world.sell(seller, &SaleSpec::new());
        assert!(final_documents(seller).is_empty());
        world.server_clock.set_error(SignedDuration::ZERO);
        world.settle();
        assert_eq!(world.state(seller, &sale.id), SaleStatus::Issued);
        assert_eq!(seller.document(&sale.id).date, date(2027, 3, 10));
    });
}

#[test]
fn a_clock_that_is_a_minute_out_at_midnight_dates_nothing_early_or_late() {
    // Slow: the payment is of a day that has not begun here.
    let world = World::with("2027-03-11T00:00:10Z", Default::default());
    let seller = world.invoicexpress("oficina");
    world.server_clock.set_error(SignedDuration::from_secs(-110));
    world.run_due();
    let sale = world.sell(&seller, &SaleSpec::new());
    assert_eq!(seller.document(&sale.id).date, date(2027, 3, 11));

    // Fast: a payment that is too old to keep its date takes today's, which has not begun at Stripe.
    let world = World::with("2027-03-10T23:55:00Z", Default::default());
    let seller = world.invoicexpress("oficina");
    world.server_clock.set_error(SignedDuration::from_secs(110));
    world.run_for(MINUTE * 4);
    let sale = seller.shop.invoice(&SaleSpec::new().paid_at(world.clock.now() - DAY * 20));
    world.deliver(&seller, &sale.events);
    world.run_for(MINUTE / 2);
    assert!(seller.books.documents().is_empty());
    world.settle();
    assert_eq!(seller.document(&sale.id).date, date(2027, 3, 11));
}

#[test]
fn sweeps_and_backups_go_on_after_the_clock_was_ahead() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    world.server_clock.set_error(FAST);
    world.run_for(DAY + HOUR);
    world.server_clock.set_error(SignedDuration::ZERO);
    world.run_for(HOUR);
    let sale = seller.shop.invoice(&SaleSpec::new());
    world.run_for(DAY);
    assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
    let backups = world.location.daily_backups().unwrap();
    let days: Vec<String> = backups.iter().map(|(time, _)| time.strftime("%d").to_string()).collect();
    assert_eq!(days, ["10", "11", "12"]);
}

#[test]
fn a_list_that_was_read_up_to_a_time_to_come_is_read_again() {
    let mut world = World::new();
    let seller = world.invoicexpress("oficina");
    let company = world.company(&seller).id;
    let passed_over = seller.shop.invoice(&SaleSpec::new());
    world.clock.advance(DAY * 3);
    let ahead = world.clock.now() + FAST;
    let stored = world.app.store.write(|db| {
        sync_cursors::complete(db, company, List::Events, ahead)?;
        sync_cursors::complete(db, company, List::Movements, ahead)?;
        stored_times::note(db, ahead)
    });
    stored.unwrap();
    world.restart();
    world.settle();
    assert_eq!(world.state(&seller, &passed_over.id), SaleStatus::Issued);
}

#[test]
fn an_exclusion_removed_under_a_slow_clock_still_counts_for_the_sales_before_it() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    world.apply(&seller, json!({"exclusions": [{"metadata": {"key": "loja"}}]})).unwrap();
    world.run_for(MINUTE);
    let sale = seller.shop.invoice(&SaleSpec::new().metadata("loja", "1"));
    world.server_clock.set_error(SLOW);
    world.run_for(MINUTE);
    world.apply(&seller, json!({})).unwrap();
    world.run_for(MINUTE);
    world.server_clock.set_error(SignedDuration::ZERO);
    world.settle();
    assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::MaybeInvoicedElsewhere]);
}

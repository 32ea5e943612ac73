//! Finding the pace that a provider's account allows, on the manual clock.

use std::time::Duration;

use faturista::app::Config;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{BuyerSpec, Effect, HeldState, Operation, Quirks, SaleSpec};
use serde_json::json;

use crate::browser::Browser;
use crate::world::{MINUTE, Provider, START, Seller, World};

const PAID_LIMIT: usize = 780;
const TRIAL_LIMIT: usize = 40;

/// A company that states no pace, in an account with this limit.
fn company(world: &World, limit: Option<usize>) -> Seller {
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"provider": {"requests_per_minute": null}}));
    set_limit(&seller, limit);
    world.run_for(2 * MINUTE);
    seller
}

fn set_limit(seller: &Seller, requests_per_minute: Option<usize>) {
    seller.books.set_quirks(Quirks { requests_per_minute, ..Quirks::default() });
}

fn queue(world: &World, seller: &Seller, specs: impl Iterator<Item = SaleSpec>) {
    for spec in specs {
        world.deliver(seller, [seller.shop.invoice(&spec).event("invoice.paid")]);
    }
}

fn of_one_buyer(count: usize) -> impl Iterator<Item = SaleSpec> {
    std::iter::repeat_with(SaleSpec::new).take(count)
}

fn finalised(seller: &Seller) -> usize {
    seller.books.documents().iter().filter(|held| held.state == HeldState::Final).count()
}

/// The documents finalised and the requests made in the next minute.
fn next_minute(world: &World, seller: &Seller) -> (usize, usize) {
    let documents = finalised(seller);
    let requests = seller.books.faults().total_calls();
    let last_instant = Duration::from_millis(1);
    world.run_for(MINUTE - last_instant);
    world.clock.advance(last_instant);
    (finalised(seller) - documents, seller.books.faults().total_calls() - requests)
}

#[test]
fn a_backlog_at_a_paid_account_reaches_nine_tenths_of_its_limit_and_never_passes_it() {
    let world = World::new();
    let seller = company(&world, Some(PAID_LIMIT));
    queue(&world, &seller, of_one_buyer(400));
    for _ in 0..2 {
        let (documents, requests) = next_minute(&world, &seller);
        println!("{documents} documents and {requests} requests in a minute");
        assert!(documents >= 175 && requests <= PAID_LIMIT);
    }
}

#[test]
fn a_backlog_at_a_trial_account_loses_nothing_to_its_429s_and_the_pace_is_remembered() {
    let mut world = World::new();
    let seller = company(&world, Some(TRIAL_LIMIT));
    let new_buyers = (0..10).map(|number| SaleSpec::new().buyer(BuyerSpec::new(&format!("Cliente {number}"))));
    queue(&world, &seller, new_buyers.chain(of_one_buyer(60)));
    let started = world.clock.now();
    world.settle();
    println!("70 documents in {:#}", world.clock.now().duration_since(started));
    assert!(world.sales(&seller).iter().all(|sale| sale.status() == SaleStatus::Issued));
    assert_eq!((finalised(&seller), seller.books.documents().len()), (70, 70));
    assert_eq!((world.problems(&seller), world.finding_kinds(&seller)), (vec![], vec![]));

    let pace = world.company(&seller).rate_limiter.pace();
    assert!((40.0..50.0).contains(&pace), "{pace}");
    world.restart();
    assert_eq!(world.company(&seller).rate_limiter.pace(), pace);
}

#[test]
fn the_pace_rises_again_once_the_account_allows_more() {
    let world = World::new();
    let seller = company(&world, Some(TRIAL_LIMIT));
    queue(&world, &seller, of_one_buyer(150));
    world.run_for(8 * MINUTE);
    let slow = world.company(&seller).rate_limiter.pace();
    set_limit(&seller, Some(PAID_LIMIT));
    world.settle();
    assert!(world.company(&seller).rate_limiter.pace() >= 2.0 * slow);
    assert_eq!(finalised(&seller), 150);
}

#[test]
fn a_429_on_a_quiet_day_leaves_the_pace_alone() {
    let world = World::new();
    let seller = company(&world, None);
    seller.once(Operation::Create, Effect::Throttle(5));
    world.sell(&seller, &SaleSpec::new());
    assert_eq!((finalised(&seller), world.company(&seller).rate_limiter.pace()), (1, 780.0));
}

#[test]
fn a_stated_limit_is_a_ceiling_and_does_not_lift_the_documented_one() {
    let stand_in = "127.0.0.1:9";
    let config = Config { extra_provider_hosts: vec![stand_in.to_owned()], ..Config::default() };
    let world = World::with(START, config);
    let seller = company(&world, None);
    let pace_with = |provider| world.apply(&seller, json!({ "provider": provider })).unwrap().rate_limiter.pace();
    assert_eq!(pace_with(json!({"requests_per_minute": 100})), 100.0);
    assert_eq!(pace_with(json!({"requests_per_minute": 60_000})), 780.0);
    assert_eq!(pace_with(json!({"requests_per_minute": 60_000, "url": format!("http://{stand_in}")})), 60_000.0);
}

#[test]
fn the_form_folds_the_limit_away_unless_one_is_stated() {
    let world = World::new();
    let seller = company(&world, None);
    let ana = Browser::administrator(&world);
    let page = ana.page("/companies/oficina/setup/provider");
    let (main_form, folded) = page.split_once("<details><summary>Advanced").unwrap();
    assert!(!main_form.contains("requests_per_minute") && folded.contains("requests_per_minute"));
    world.apply(&seller, json!({"provider": {"requests_per_minute": 36}})).unwrap();
    assert!(ana.page("/companies/oficina/setup/provider").contains("<details open><summary>Advanced"));
}

//! The self-test: what it may do to an account, and what it does when things go wrong.

mod gate;
mod unknowns;

use std::time::Duration;

use faturista::actions::companies;
use faturista::actions::selftest::{self, Check, Report};
use faturista::sandbox::{Effect, Fault, HeldState, HeldType, Operation, Quirks, Service};
use faturista::store::firm::selftests::{self, Verdict};
use faturista::words::Language;
use serde_json::{Value, json};

use crate::world::{ACTOR, HOUR, MINUTE, Provider, Seller, World, on_every_side};

const EVERY: [Provider; 3] = [Provider::InvoiceXpress, Provider::TocOnline, Provider::Moloni];

/// A company that has had no self-test, in an account that has one invoice made by hand.
fn untested(provider: Provider, quirks: Quirks, changes: Value) -> (World, Seller) {
    let world = World::new();
    let seller = Seller::new(&world, "oficina", provider, world.stripe.shop("oficina"));
    seller.books.set_quirks(quirks);
    seller.books.issue_by_hand(HeldType::FR, "2026-12-01".parse().unwrap(), "encomenda-1", 1230, None);
    companies::apply(&world.app, ACTOR, seller.settings(changes)).unwrap();
    world.run_for(MINUTE * 5);
    (world, seller)
}

fn start(world: &World, seller: &Seller) {
    selftest::start(&world.app, ACTOR, &world.company(seller)).unwrap();
}

/// Every message of it must exist in both languages.
fn report(world: &World, seller: &Seller) -> Report {
    let company = world.company(seller).id;
    let test = world.read(|db| selftests::get(db, company)).unwrap();
    assert!(!test.is_running(), "it is still at {:?}", test.step);
    for language in [Language::Pt, Language::En] {
        let text = json!(Report::of(&test, language)).to_string();
        assert!(!text.contains('⟦') && !text.contains("{$"), "{text}");
        // Shown only when a test fails.
        println!("{text}");
    }
    Report::of(&test, Language::En)
}

fn run(world: &World, seller: &Seller) -> Report {
    start(world, seller);
    world.settle();
    report(world, seller)
}

#[track_caller]
fn check<'a>(report: &'a Report, name: &str) -> &'a Check {
    report.checks.iter().find(|check| check.name == name).expect("such a check")
}

fn failures(report: &Report) -> Vec<&str> {
    report.checks.iter().filter(|check| !check.ok).map(|check| check.name.as_str()).collect()
}

fn drafts_left(seller: &Seller) -> usize {
    seller.books.documents().iter().filter(|held| held.state == HeldState::Draft).count()
}

#[test]
fn it_passes_issues_nothing_and_leaves_only_what_it_announced() {
    on_every_side(json!({"document": {"type": "FT", "email": true}}), |world, seller| {
        seller.books.issue_by_hand(HeldType::FT, "2027-03-01".parse().unwrap(), "", 1230, None);
        world.run_for(MINUTE);
        let report = run(world, seller);
        assert!(report.passed);
        let skipped: Vec<&Check> = report.checks.iter().filter(|check| check.verdict == Verdict::Skipped).collect();
        assert!(skipped.iter().all(|check| check.name == "repeated_key"));

        for operation in [Operation::Finalise, Operation::Receipt, Operation::Email, Operation::Cancel] {
            assert_eq!(seller.books.faults().calls(operation), 0, "{operation:?}");
        }
        assert_eq!(seller.books.documents().len(), 1);
        let customers = seller.books.customers();
        assert!(customers.iter().filter(|customer| customer.name.starts_with("Teste Faturista")).count() <= 2);
        assert!(run(world, seller).passed);
        assert_eq!(seller.books.customers().len(), customers.len());
        assert!(world.sales(seller).is_empty() && world.problems(seller).is_empty());
    });
}

#[test]
fn it_runs_for_an_inactive_company_in_an_empty_trial_account() {
    for provider in EVERY {
        let world = World::new();
        let seller = world.seller("oficina", provider, json!({"active": false, "taxes": []}));
        seller.books.set_quirks(Quirks { requests_per_minute: Some(40), ..Quirks::default() });
        let report = run(&world, &seller);
        assert!(report.passed);
        assert_eq!(check(&report, "price").verdict, Verdict::Passed);
        assert_eq!(check(&report, "credit_note").verdict, Verdict::Skipped);
        assert!(seller.books.documents().is_empty());
    }
}

#[test]
fn a_provider_that_changes_prices_fails_once_with_the_figures_and_a_cure() {
    for provider in EVERY {
        let (world, seller) = untested(provider, Quirks { price_skew: 100, ..Quirks::default() }, Value::Null);
        let report = run(&world, &seller);
        assert_eq!((report.passed, failures(&report)), (false, vec!["draft"]));
        assert!(check(&report, "draft").detail.contains("not 12.30 €") && check(&report, "draft").cure.is_some());
        assert_eq!(drafts_left(&seller), 0);
        let company = world.company(&seller);
        let account = company.settings.provider_account().unwrap();
        assert!(world.read(|db| selftests::lessons(db, company.id, &account)).is_empty());
    }
}

#[test]
fn an_unregistered_series_and_a_rejected_stripe_key_are_named_and_no_draft_is_made() {
    let (world, seller) = untested(Provider::TocOnline, Quirks::default(), Value::Null);
    seller.books.add_series("WEB", false);
    world.stripe.faults().add(Fault::any(Effect::Status(401)));
    let report = run(&world, &seller);
    assert_eq!(failures(&report), ["stripe", "settings"]);
    assert!(check(&report, "settings").detail.contains("WEB"));
    assert_eq!(seller.books.faults().calls(Operation::Create), 0);
}

#[test]
fn a_draft_whose_reply_was_lost_is_found_and_deleted() {
    for provider in EVERY {
        for operation in [Operation::Create, Operation::Line, Operation::Delete] {
            let lagging = Quirks { search_lag: Duration::from_secs(15), ..Quirks::default() };
            let (world, seller) = untested(provider, lagging, Value::Null);
            seller.once(operation, Effect::LoseReply);
            assert!(run(&world, &seller).passed, "{operation:?}");
            assert_eq!(drafts_left(&seller), 0, "{operation:?}");
        }
    }
}

#[test]
fn it_goes_on_after_a_crash_between_a_draft_and_its_deletion() {
    let (mut world, seller) = untested(Provider::TocOnline, Quirks::default(), Value::Null);
    seller.once(Operation::Delete, Effect::before(|| panic!("the process dies here")));
    start(&world, &seller);
    world.run_due();
    assert_eq!(drafts_left(&seller), 1);
    world.restart();
    world.settle();
    assert!(report(&world, &seller).passed);
    assert_eq!(drafts_left(&seller), 0);
}

#[test]
fn drafts_that_cannot_be_deleted_are_named_and_the_next_test_deletes_them() {
    for provider in EVERY {
        let (world, seller) = untested(provider, Quirks::default(), Value::Null);
        seller.books.faults().add(Fault::on(Operation::Delete, Effect::Status(503)));
        let report = run(&world, &seller);
        assert_eq!(failures(&report), ["draft", "cleanup"]);
        let left = seller.books.documents().pop().unwrap();
        assert!(check(&report, "cleanup").detail.contains(&left.reference));

        seller.books.faults().clear();
        assert!(run(&world, &seller).passed);
        assert_eq!(drafts_left(&seller), 0);
    }
}

#[test]
fn a_test_draft_that_gets_finalised_ends_the_test_and_is_named() {
    for provider in EVERY {
        let (world, seller) = untested(provider, Quirks::default(), Value::Null);
        let books = seller.books.clone();
        let finalise = move || assert!(books.finalise_by_hand(&books.documents().pop().unwrap().id));
        seller.once(Operation::Delete, Effect::before(finalise));
        let report = run(&world, &seller);
        assert!(!report.passed && check(&report, "cleanup").detail.contains("FR WEB/2"));
        assert_eq!(seller.books.faults().calls(Operation::Create), 1);
    }
}

#[test]
fn endless_429s_end_the_test_and_hold_up_no_sale() {
    let (world, seller) = untested(Provider::InvoiceXpress, Quirks::default(), Value::Null);
    seller.books.faults().add(Fault::on(Operation::Create, Effect::Throttle(30)));
    start(&world, &seller);
    world.run_for(HOUR);
    assert!(check(&report(&world, &seller), "draft").detail.contains("ran out of time"));
    assert!(world.problems(&seller).is_empty());
}

#[test]
fn a_change_of_account_ends_the_test_and_deletes_nothing_in_the_new_one() {
    let lagging = Quirks { search_lag: Duration::from_secs(15), ..Quirks::default() };
    let (world, seller) = untested(Provider::InvoiceXpress, lagging, Value::Null);
    start(&world, &seller);
    world.run_due();
    let other = Seller::new(&world, "outra", Provider::InvoiceXpress, seller.shop.clone());
    let moved = seller.settings(json!({"provider": other.books.settings(&other.provider_url)}));
    companies::apply(&world.app, ACTOR, moved).unwrap();
    world.settle();
    assert_eq!(failures(&report(&world, &seller)), ["search", "cleanup"]);
    assert_eq!(other.books.faults().calls(Operation::Delete), 0);
}

#[test]
fn a_server_that_stood_still_during_the_search_does_not_take_that_for_its_lag() {
    let lagging = Quirks { search_lag: Duration::from_secs(15), ..Quirks::default() };
    let (world, seller) = untested(Provider::InvoiceXpress, lagging, Value::Null);
    start(&world, &seller);
    world.run_due();
    world.clock.advance(25 * MINUTE);
    world.settle();
    assert!(report(&world, &seller).passed);
    let company = world.company(&seller).id;
    assert_eq!(world.read(|db| selftests::search_lag(db, company)), 4 * MINUTE);
}

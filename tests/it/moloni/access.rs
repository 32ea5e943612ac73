//! Keeping access to Moloni, whose refresh tokens work once and die after 14 days.

use std::time::Duration;

use faturista::app::App;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Effect, Operation, SaleSpec};
use faturista::store::Store;
use faturista::store::review::problems::ProblemCode;
use serde_json::{Value, json};

use crate::backup::{back_up, restore};
use crate::world::{DAY, HOUR, Provider, Seller, World, temporary_folder};

/// A company that has spent the token in its settings.
fn in_use() -> (World, Seller) {
    let world = World::new();
    let seller = world.seller("oficina", Provider::Moloni, Value::Null);
    assert_issues(&world, &seller);
    (world, seller)
}

#[track_caller]
fn assert_issues(world: &World, seller: &Seller) {
    let sale = world.sell(seller, &SaleSpec::new());
    assert_eq!((world.state(seller, &sale.id), world.problems(seller)), (SaleStatus::Issued, vec![]));
}

fn grants(seller: &Seller) -> usize {
    seller.books.faults().calls(Operation::Token)
}

#[test]
fn a_paused_company_renews_daily_and_keeps_its_access() {
    let (world, seller) = in_use();
    world.apply(&seller, json!({"active": false})).unwrap();
    let before = grants(&seller);
    world.run_for(DAY * 20);
    assert_eq!(grants(&seller) - before, 20);
    world.apply(&seller, Value::Null).unwrap();
    assert_issues(&world, &seller);
}

#[test]
fn two_processes_renew_once_between_them() {
    let (world, seller) = in_use();
    let store = Store::open(&world.location, world.server_clock.clone()).unwrap();
    let command = App::new(store, world.app.config.clone(), world.bridge.clone()).unwrap();
    world.clock.advance(HOUR * 2);
    let before = grants(&seller);
    seller.once(Operation::Token, Effect::before(|| std::thread::sleep(Duration::from_millis(50))));
    std::thread::scope(|scope| {
        for app in [&world.app, &command] {
            scope.spawn(|| app.company_by_slug("oficina").unwrap().provider().unwrap().probe().unwrap());
        }
    });
    assert_eq!(grants(&seller) - before, 1);
}

#[test]
fn a_restore_carries_the_newer_token_over() {
    let (mut world, seller) = in_use();
    let folder = temporary_folder();
    let file = back_up(&world, folder.path(), "copy.db");
    world.run_for(HOUR * 2);
    assert_issues(&world, &seller);
    restore(&mut world, &file).unwrap();
    world.run_for(HOUR * 2);
    assert_issues(&world, &seller);
}

#[test]
fn a_rollback_to_a_spent_token_holds_the_sales_until_access_is_granted_again() {
    let (mut world, seller) = in_use();
    let snapshot = world.snapshot();
    world.run_for(HOUR * 2);
    assert_issues(&world, &seller);
    world.roll_back(&snapshot);
    let sale = world.sell(&seller, &SaleSpec::new());
    assert_eq!(world.problems(&seller), [ProblemCode::ProviderCredentialsRejected]);
    assert_eq!(world.state(&seller, &sale.id), SaleStatus::Pending);

    seller.books.expire_tokens();
    world.apply(&seller, Value::Null).unwrap();
    world.run_for(HOUR);
    assert_eq!((world.state(&seller, &sale.id), seller.books.documents().len()), (SaleStatus::Issued, 3));
    for secret in ["Access-oficina", "Refresh-oficina", "primeiro-oficina", "segredo-oficina"] {
        assert!(!world.holds_in_the_clear(secret), "{secret}");
    }
}

#[test]
fn an_active_company_needs_its_company_chosen() {
    let (world, seller) = in_use();
    let refused = world.apply(&seller, json!({"provider": {"company_id": null}}));
    assert_eq!(crate::world::refusal(refused), "provider_company_unchosen");
}

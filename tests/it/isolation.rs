//! A fault stops only what it concerns, and is reported as whose it is.

use std::sync::Arc;

use faturista::actions::companies;
use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Effect, Fault, SaleSpec, Service};
use faturista::store::review::findings::FindingKind;
use faturista::store::review::problems::ProblemCode;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::sweep::reconcile;
use crate::world::{ACTOR, HOUR, MINUTE, Provider, Seller, World, on_both_providers};

/// Changes the database behind the product's back, and restarts.
fn tamper(world: &mut World, sql: &str) {
    world.while_stopped(|location| {
        Connection::open(location.data_dir.join("faturista.db")).unwrap().execute_batch(sql).unwrap();
    });
}

#[test]
fn promise_7_unreadable_settings_stop_one_company_until_they_are_saved_again() {
    let mut world = World::new();
    let broken = world.invoicexpress("oficina");
    let other = world.toconline("padaria");
    let queued = broken.shop.invoice(&SaleSpec::new());
    world.deliver(&broken, &queued.events);
    tamper(&mut world, "UPDATE companies SET settings = '{\"policy\": 7}' WHERE slug = 'oficina'");

    let sale = world.sell(&other, &SaleSpec::new());
    assert_eq!(world.state(&other, &sale.id), SaleStatus::Issued);
    assert_eq!(world.post_event(&broken, queued.events[0].body.as_bytes()), 503);
    assert!(world.server_findings().contains(&FindingKind::SettingsUnreadable));
    assert!(Browser::administrator(&world).page("/").contains("cannot be read"));

    world.apply(&broken, Value::Null).unwrap();
    world.run_for(HOUR);
    assert_eq!(world.state(&broken, &queued.id), SaleStatus::Issued);
    assert!(!world.server_findings().contains(&FindingKind::SettingsUnreadable));
}

#[test]
fn unreadable_settings_do_not_stop_the_reset_of_a_lost_key() {
    let mut world = World::new();
    let broken = world.invoicexpress("oficina");
    let other = world.toconline("padaria");
    tamper(&mut world, "UPDATE companies SET settings = '{\"policy\": 7}' WHERE slug = 'oficina'");
    let clock = world.clock.clone();
    world.while_stopped(|location| {
        std::fs::remove_file(&location.key_file).unwrap();
        faturista::actions::keys::reset(location, &clock, crate::world::ACTOR).unwrap();
    });

    for seller in [&broken, &other] {
        world.apply(seller, Value::Null).unwrap();
        let sale = world.sell(seller, &SaleSpec::new());
        world.run_for(HOUR);
        assert_eq!(world.state(seller, &sale.id), SaleStatus::Issued);
    }
}

#[test]
fn an_unreadable_version_in_the_history_does_not_close_the_pages_that_show_it() {
    let mut world = World::new();
    let seller = world.invoicexpress("oficina");
    tamper(&mut world, "UPDATE settings_history SET settings = json_set(settings, '$.taxes', 7)");
    world.apply(&seller, Value::Null).unwrap();
    let browser = Browser::administrator(&world);
    for tab in ["taxes", "series"] {
        assert_eq!(browser.get(&format!("/companies/oficina/{tab}")).status, 200, "{tab}");
    }
}

#[test]
fn a_job_of_an_unknown_kind_is_set_aside_and_shown() {
    let mut world = World::new();
    let seller = world.invoicexpress("oficina");
    tamper(&mut world, "UPDATE jobs SET kind = 'from_the_future' WHERE kind = 'check_series'");
    world.run_for(HOUR * 2);
    let sale = world.sell(&seller, &SaleSpec::new());
    assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
    assert_eq!(world.finding_kinds(&seller), [FindingKind::JobFailed]);
    Browser::administrator(&world).page("/");
}

#[test]
fn a_sale_that_is_not_paid_yet_shows_on_every_page() {
    let mut world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = world.sell(&seller, &SaleSpec::new().customer_balance(30));
    tamper(&mut world, "UPDATE sales SET paid_at = NULL, paid_on = NULL, paid = 0, payments = '[]'");
    assert_eq!(world.report(&seller, &sale.id).paid_at, None);
    let browser = Browser::administrator(&world);
    assert!(browser.page("/sales").contains(&sale.id));
    assert!(browser.page(&format!("/companies/oficina/sales/{}", sale.id)).contains("10/03/2027"));
    for path in ["/", "/sales.csv", "/companies/oficina", "/companies/oficina/close/2027-03"] {
        browser.page(path);
    }
}

#[test]
fn a_quota_problem_lasts_until_a_document_is_issued() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    seller.books.set_quota_exhausted(true);
    let sale = world.sell(&seller, &SaleSpec::new());
    reconcile(&world, &seller);
    for _ in 0..30 {
        assert_eq!(world.problems(&seller), [ProblemCode::ProviderQuota]);
        world.run_for(MINUTE * 10);
    }
    seller.books.set_quota_exhausted(false);
    world.run_for(HOUR);
    assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
    assert_eq!(world.problems(&seller), []);
}

#[test]
fn a_sale_that_stripe_fails_to_show_is_not_blamed_on_the_provider() {
    on_both_providers(json!({}), |world, seller| {
        world.apply(seller, json!({"active": false})).unwrap();
        let sale = world.sell(seller, &SaleSpec::new());
        world.run_for(HOUR);
        world.stripe.faults().add(Fault::any(Effect::Status(500)).containing(&sale.id));
        world.apply(seller, json!({"active": true})).unwrap();
        world.run_for(HOUR);
        assert_eq!(world.reasons(seller, &sale.id), [ReasonCode::StripeFailed]);
    });
}

#[test]
fn one_companys_change_leaves_the_clients_of_the_others_alone() {
    let world = World::new();
    companies::apply_platform(&world.app, ACTOR, world.stripe.platform_settings()).unwrap();
    let [changed, other] = ["oficina", "padaria"].map(|slug| {
        world.add(Seller::new(&world, slug, Provider::TocOnline, world.stripe.connected_shop(slug)), Value::Null)
    });
    let changed_before = world.company(&changed);
    let other_before = world.company(&other);
    let changed_after = world.apply(&changed, json!({"name": "Oficina Nova, Lda"})).unwrap();
    assert!(Arc::ptr_eq(&other_before, &world.company(&other)));
    // One adapter holds the tokens, so that two refreshes cannot race.
    assert!(std::ptr::addr_eq(changed_before.provider().unwrap(), changed_after.provider().unwrap()));
}

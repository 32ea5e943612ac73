//! Restores that go wrong: the wrong file first, a wrong clock, and a replaced database that is odd or out of date.

use std::fs;
use std::path::Path;

use faturista::actions::backups::{self, Outcome};
use faturista::actions::{takeover, tokens};
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{BuyerCorrection, Doubt};
use faturista::sandbox::{Sale, SaleSpec};
use faturista::store::billing::decisions;
use faturista::store::review::problems::{self, ProblemCode};
use faturista::store::{Location, SERVER, Store};
use jiff::SignedDuration;
use rusqlite::Connection;
use serde_json::json;

use super::clock::{FAST, SLOW};
use super::restores::{assert_held, exclude, restore_on_a_new_installation, waiting_sale};
use crate::backup::{back_up, restore};
use crate::world::{ACTOR, DAY, HOUR, MINUTE, Seller, World, temporary_folder};

fn excluded_sale(world: &World, seller: &Seller) -> Sale {
    let sale = waiting_sale(world, seller);
    exclude(world, seller, &sale);
    seller.books.faults().clear();
    world.run_for(MINUTE);
    sale
}

fn destroy(location: &Location) {
    fs::remove_file(location.database().with_extension("db-wal")).unwrap();
    fs::write(location.database(), [7; 9000]).unwrap();
}

fn restore_after(world: &mut World, file: &Path, damage: impl FnOnce(&Location)) -> Outcome {
    let clock = world.clock.clone();
    world.while_stopped(|location| {
        damage(location);
        backups::restore(location, clock, ACTOR, file, None).unwrap().outcome
    })
}

fn meet_another_server(world: &World) {
    world.app.store.write(|db| problems::raise(db, SERVER, ProblemCode::AnotherServer, None, "")).unwrap();
}

#[track_caller]
fn assert_issues(world: &World, seller: &Seller) {
    let sale = world.sell(seller, &SaleSpec::new());
    assert_eq!(world.state(seller, &sale.id), SaleStatus::Issued);
}

#[test]
fn a_replaced_database_whose_pages_are_whole_and_whose_records_are_not_does_not_stop_the_restore() {
    for sql in [
        "UPDATE companies SET secrets_sealed = x'00'",
        "UPDATE companies SET settings = '{'",
        "UPDATE sales SET state = 'x'",
        "DELETE FROM installation",
        "DROP TABLE server_settings",
    ] {
        let mut world = World::new();
        let folder = temporary_folder();
        let seller = world.invoicexpress("oficina");
        let file = back_up(&world, folder.path(), "copy.db");
        let excluded = excluded_sale(&world, &seller);
        let outcome = restore_after(&mut world, &file, |location| {
            Connection::open(location.database()).unwrap().execute_batch(sql).unwrap();
        });
        assert!(matches!(outcome, Outcome::RecordsLost), "{sql}");
        assert_issues(&world, &seller);
        assert_held(&world, &seller, &excluded, Doubt::RecordsLost);
    }
}

#[test]
fn a_replaced_database_whose_header_is_unknown_does_not_stop_the_restore() {
    const SCHEMA_FORMAT_BYTE: usize = 47;
    let mut world = World::new();
    let folder = temporary_folder();
    world.invoicexpress("oficina");
    let file = back_up(&world, folder.path(), "copy.db");
    let clock = world.clock.clone();
    let outcome = restore_after(&mut world, &file, |location| {
        drop(Store::open(location, clock).unwrap());
        let mut bytes = fs::read(location.database()).unwrap();
        bytes[SCHEMA_FORMAT_BYTE] = 9;
        fs::write(location.database(), bytes).unwrap();
    });
    assert!(matches!(outcome, Outcome::RecordsLost));
}

#[test]
fn promise_8_a_backup_from_before_a_company_and_then_the_right_one_still_hold_its_sales() {
    let mut world = World::new();
    let folder = temporary_folder();
    world.invoicexpress("padaria");
    let wrong = back_up(&world, folder.path(), "wrong.db");
    let seller = world.invoicexpress("oficina");
    let right = back_up(&world, folder.path(), "right.db");
    let excluded = excluded_sale(&world, &seller);
    restore_after(&mut world, &wrong, destroy);
    restore(&mut world, &right).unwrap();
    assert_issues(&world, &seller);
    assert_held(&world, &seller, &excluded, Doubt::RecordsLost);
}

#[test]
fn promise_8_a_backup_newer_than_a_rolled_back_disk_holds_the_sales_that_neither_knows() {
    let mut world = World::new();
    let folder = temporary_folder();
    let seller = world.invoicexpress("oficina");
    let company = world.company(&seller).id;
    let revoked = tokens::create(&world.app, ACTOR, company, "loja", false).unwrap();
    let snapshot = world.snapshot();
    world.run_for(HOUR);
    tokens::revoke(&world.app, ACTOR, company, "loja").unwrap();
    let file = back_up(&world, folder.path(), "copy.db");
    let excluded = excluded_sale(&world, &seller);

    world.roll_back(&snapshot);
    restore(&mut world, &file).unwrap();
    assert_issues(&world, &seller);
    assert_held(&world, &seller, &excluded, Doubt::RecordsLost);
    assert!(tokens::recognise(&world.app, revoked.expose()).unwrap().is_none());
}

#[test]
fn the_wrong_file_and_then_the_right_one_cost_no_token_and_hold_no_ordinary_sale() {
    let mut world = World::new();
    let folder = temporary_folder();
    let seller = world.invoicexpress("oficina");
    let wrong = back_up(&world, folder.path(), "wrong.db");
    world.run_for(HOUR);
    let token = tokens::create(&world.app, ACTOR, world.company(&seller).id, "loja", false).unwrap();
    let right = back_up(&world, folder.path(), "right.db");
    let sale = seller.shop.invoice(&SaleSpec::new());
    world.clock.advance(MINUTE);
    restore(&mut world, &wrong).unwrap();
    restore(&mut world, &right).unwrap();
    world.run_for(HOUR);
    assert!(tokens::recognise(&world.app, token.expose()).unwrap().is_some());
    assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
}

#[test]
fn a_takeover_is_not_asked_for_again_by_this_servers_own_backups() {
    let mut world = World::new();
    let folder = temporary_folder();
    let seller = world.invoicexpress("oficina");
    let before = back_up(&world, folder.path(), "before.db");
    meet_another_server(&world);
    let waiting = back_up(&world, folder.path(), "waiting.db");
    takeover::confirm(&world.app, ACTOR).unwrap();
    let after = back_up(&world, folder.path(), "after.db");
    for file in [&before, &after, &waiting] {
        assert!(matches!(restore(&mut world, file).unwrap().outcome, Outcome::CarriedOver(_)), "{file:?}");
        assert_eq!(world.problems(&seller), [], "{file:?}");
    }
    // Without the record of that takeover the restore has to say that the server waits.
    assert!(matches!(restore_after(&mut world, &waiting, destroy), Outcome::AwaitsTakeover { .. }));
}

#[test]
fn promise_8_a_takeover_under_a_slow_clock_holds_the_latest_sales_too() {
    let mut world = World::new();
    let folder = temporary_folder();
    let seller = world.invoicexpress("oficina");
    let file = back_up(&world, folder.path(), "copy.db");
    let excluded = excluded_sale(&world, &seller);
    world.server_clock.set_error(SLOW);
    restore_on_a_new_installation(&mut world, &file);
    takeover::confirm(&world.app, ACTOR).unwrap();
    world.run_for(MINUTE);
    world.server_clock.set_error(SignedDuration::ZERO);
    world.run_for(HOUR);
    assert_held(&world, &seller, &excluded, Doubt::RecordsLost);
    assert_issues(&world, &seller);
}

#[test]
fn a_clock_corrected_between_the_restore_and_the_start_holds_the_earlier_sales_and_no_others() {
    for error in [SLOW, FAST] {
        let mut world = World::new();
        let folder = temporary_folder();
        let seller = world.invoicexpress("oficina");
        let file = back_up(&world, folder.path(), "copy.db");
        world.clock.advance(DAY * 4);
        let excluded = excluded_sale(&world, &seller);
        let wrong_clock = world.clock.settable();
        wrong_clock.set_error(error);
        world.while_stopped(|location| {
            destroy(location);
            backups::restore(location, wrong_clock, ACTOR, &file, None).unwrap();
        });
        world.run_for(HOUR);
        assert_held(&world, &seller, &excluded, Doubt::RecordsLost);
        assert_issues(&world, &seller);
    }
}

#[test]
fn a_takeover_under_a_fast_clock_that_is_corrected_before_the_start_stalls_nothing() {
    let mut world = World::new();
    let seller = world.invoicexpress("oficina");
    meet_another_server(&world);
    world.server_clock.set_error(FAST);
    takeover::confirm(&world.app, ACTOR).unwrap();
    world.server_clock.set_error(SignedDuration::ZERO);
    world.restart();
    world.run_for(MINUTE);
    assert_issues(&world, &seller);
}

#[test]
fn a_correction_that_was_ended_stays_so_although_the_settings_changed_too() {
    let mut world = World::new();
    let folder = temporary_folder();
    let seller = world.invoicexpress("oficina");
    let company = world.company(&seller).id;
    let correction = BuyerCorrection { name: Some("Nome Errado".into()), ..BuyerCorrection::default() };
    world.app.store.write(|db| decisions::set_customer_correction(db, company, "cus_1", &correction)).unwrap();
    let file = back_up(&world, folder.path(), "copy.db");
    world.app.store.write(|db| decisions::end_customer_corrections(db, company)).unwrap();
    world.apply(&seller, json!({"document": {"email": true}})).unwrap();
    restore(&mut world, &file).unwrap();
    assert!(world.read(|db| decisions::customer_corrections(db, company)).is_empty());
}

#[test]
fn a_company_whose_stripe_key_has_changed_since_the_backup_is_paused() {
    let mut world = World::new();
    let folder = temporary_folder();
    let seller = world.invoicexpress("oficina");
    let file = back_up(&world, folder.path(), "copy.db");
    seller.shop.new_key(&[]);
    world.apply(&seller, json!({})).unwrap();
    let Outcome::CarriedOver(carried) = restore(&mut world, &file).unwrap().outcome else { panic!() };
    assert_eq!(carried.paused, ["oficina"]);
}

#[test]
fn a_restore_that_awaits_a_takeover_still_names_the_companies_to_set_up_again() {
    let mut world = World::new();
    let folder = temporary_folder();
    world.invoicexpress("oficina");
    let file = back_up(&world, folder.path(), "copy.db");
    world.invoicexpress("nuvem");
    meet_another_server(&world);
    let Outcome::AwaitsTakeover { carried } = restore(&mut world, &file).unwrap().outcome else { panic!() };
    assert_eq!(carried.unwrap().missing, ["nuvem"]);
}

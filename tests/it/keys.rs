//! The master key: wrong, missing, rotated, and lost.

use std::fs;

use faturista::actions::credits::Consent;
use faturista::actions::{backups, credits, decisions, keys, review};
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{BuyerCorrection, Decisions, ReasonCode};
use faturista::sandbox::{Effect, Fault, HeldState, Operation, SaleSpec};
use faturista::store::billing::{documents, refunds};
use faturista::store::review::findings::FindingKind;
use faturista::store::{self, Store};
use faturista::vault::Vault;
use rusqlite::Connection;
use serde_json::json;

use crate::process::Program;
use crate::world::{ACTOR, HOUR, Seller, World, holds, on_both_providers, on_every_side, refusal, temporary_folder};

fn lose_key(world: &mut World) {
    let clock = world.clock.clone();
    world.while_stopped(|location| {
        fs::remove_file(&location.key_file).unwrap();
        keys::reset(location, &clock, ACTOR).unwrap();
    });
}

fn sell(world: &World, seller: &Seller) -> String {
    let sale = seller.shop.invoice(&SaleSpec::new());
    world.process(seller, &sale.events);
    assert_eq!(world.sale(seller, &sale.id).status(), SaleStatus::Issued);
    sale.id
}

#[test]
fn a_missing_or_wrong_key_is_an_error_and_no_new_one_is_made() {
    let mut world = World::new();
    let clock = world.clock.clone();
    world.while_stopped(|location| {
        let right = fs::read_to_string(&location.key_file).unwrap();
        fs::remove_file(&location.key_file).unwrap();
        assert_eq!(refusal(Store::open(location, clock.clone())), "key_missing");
        assert_eq!(refusal(keys::rotate(location, &clock, ACTOR)), "key_missing");
        Vault::create(&location.key_file).expect("no key was made");
        assert_eq!(refusal(Store::open(location, clock.clone())), "key_wrong");
        fs::write(&location.key_file, &right[..40]).unwrap();
        assert_eq!(refusal(Store::open(location, clock.clone())), "key_malformed");
        fs::write(&location.key_file, format!("\u{feff} {}\r\n", right.to_uppercase())).unwrap();
        assert_eq!(refusal(keys::reset(location, &clock, ACTOR)), "key_not_lost");
    });
}

#[test]
fn a_rotation_keeps_everything_and_leaves_nothing_that_the_old_key_opens() {
    on_both_providers(json!({}), |world, seller| {
        let (id, clock, folder) = (sell(world, seller), world.clock.clone(), temporary_folder());
        let plan = |world: &World| {
            let sale = world.sale(seller, &id).id;
            world
                .read(|db| documents::plan(db, documents::of_sale(db, sale)?.iter().cloned().collect::<Vec<_>>()[0].id))
                .unwrap()
        };
        let (before, file) = (plan(world), folder.path().join("old.db"));
        backups::back_up(&world.app.store, ACTOR, &file).unwrap();
        let sql = "SELECT secrets_sealed FROM companies";
        let sealed: Vec<u8> = Connection::open(&file).unwrap().query_row(sql, [], |row| row.get(0)).unwrap();

        let old_key = world.while_stopped(|location| {
            let old_key = keys::rotate(location, &clock, ACTOR).unwrap().unwrap();
            assert!(!holds(&fs::read(location.database()).unwrap(), &sealed));
            assert!(!store::database::keys::opens(location, &Vault::load(&old_key).unwrap()).unwrap());
            old_key.file_name().unwrap().to_owned()
        });
        assert_eq!(plan(world), before);
        sell(world, seller);

        world.while_stopped(|location| {
            assert_eq!(refusal(backups::restore(location, clock.clone(), ACTOR, &file, None)), "backup_key_wrong");
            backups::restore(location, clock, ACTOR, &file, Some(&location.data_dir.join(old_key))).unwrap();
        });
        assert_eq!(plan(world), before);
        sell(world, seller);
    });
}

#[test]
fn a_rotation_cut_short_at_any_point_loses_nothing() {
    let mut world = World::new();
    let (seller, clock) = (world.invoicexpress("oficina"), world.clock.clone());
    let successor = |location: &store::Location| location.key_file.with_added_extension("new");

    // While the new key was being written.
    world.while_stopped(|location| fs::write(successor(location), "3f").unwrap());
    sell(&world, &seller);

    // With everything sealed again, and not yet committed.
    world.while_stopped(|location| {
        store::database::key_change::rotate(location, clock.now(), |_| anyhow::bail!("cut")).unwrap_err()
    });
    sell(&world, &seller);

    // Committed, with the new key not yet under its name.
    world.while_stopped(|location| {
        let old_key = keys::rotate(location, &clock, ACTOR).unwrap().unwrap();
        fs::rename(&location.key_file, successor(location)).unwrap();
        fs::rename(old_key, &location.key_file).unwrap();
    });
    sell(&world, &seller);
    assert_eq!(
        keys::show(&world.app.store, ACTOR).unwrap(),
        fs::read_to_string(successor(&world.location)).unwrap().trim()
    );

    world.while_stopped(|location| keys::rotate(location, &clock, ACTOR).unwrap());
    assert!(!successor(&world.location).exists());
    sell(&world, &seller);
}

#[test]
fn every_sealed_column_is_where_a_rotation_and_a_reset_can_reach_it() {
    let world = World::new();
    let sql = "SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND c.name GLOB '*_sealed' AND (c.\"notnull\" OR NOT EXISTS
            (SELECT 1 FROM pragma_table_info(t.name) WHERE name = 'id' AND pk AND type = 'INTEGER'))";
    let stray = Connection::open(world.location.database()).unwrap().query_row(sql, [], |row| row.get::<_, String>(0));
    assert_eq!(stray, Err(rusqlite::Error::QueryReturnedNoRows), "it must take null, in a table with an id");
}

#[test]
fn the_queue_asks_for_a_copy_of_each_key_until_one_has_been_tried() {
    let mut world = World::new();
    let (store, clock) = (&world.app.store, world.clock.clone());
    store.write(keys::remind).unwrap();
    assert_eq!(refusal(keys::check_copy(store, ACTOR, "ab".repeat(32).as_bytes())), "key_copy_wrong");
    assert_eq!(world.server_findings(), [FindingKind::KeyNotSaved]);
    keys::check_copy(store, ACTOR, keys::show(store, ACTOR).unwrap().as_bytes()).unwrap();
    assert_eq!(world.server_findings(), []);
    world.while_stopped(|location| keys::rotate(location, &clock, ACTOR).unwrap());
    assert_eq!(world.server_findings(), [FindingKind::KeyNotSaved]);
}

#[test]
fn the_key_itself_is_no_copy_and_a_reset_must_be_meant() {
    let program = Program::new();
    program.create_database();
    assert!(program.run(&["key", "check", "data/master.key"]).unwrap_err().contains("is the key itself"));
    fs::write(program.folder.path().join("copy"), program.run(&["key", "show"]).unwrap()).unwrap();
    program.run(&["key", "check", "copy"]).unwrap();
    fs::remove_file(program.location().key_file).unwrap();
    assert!(program.run(&["key", "reset"]).unwrap_err().contains("--yes"));
    assert!(program.run(&["status"]).unwrap_err().contains("is missing"));
}

#[test]
fn promise_2_after_a_lost_key_every_sale_is_kept_and_no_open_intent_is_issued_twice() {
    for operation in [Operation::Create, Operation::Finalise, Operation::Receipt] {
        on_every_side(json!({"document": {"type": "FT"}}), |world, seller| {
            world.run_for(HOUR);
            let (issued, cut) = (sell(world, seller), seller.shop.invoice(&SaleSpec::new()));
            let documents_before = json!(world.report(seller, &issued).documents);
            let calls = seller.books.faults().calls(operation);
            seller.once(operation, Effect::LoseReply);
            world.deliver(seller, &cut.events);
            while seller.books.faults().calls(operation) == calls {
                assert!(world.step().unwrap());
            }

            lose_key(world);
            let company = world.company(seller);
            assert!(!company.settings.active && company.settings.stripe.api_key.is_empty());
            assert_eq!(json!(world.report(seller, &issued).documents), documents_before);
            let calls = seller.books.faults().total_calls();
            world.run_for(HOUR);
            assert_eq!(seller.books.faults().total_calls(), calls);

            world.apply(seller, json!({"document": {"type": "FT"}})).unwrap();
            world.run_for(HOUR * 2);
            assert_eq!(world.sale(seller, &cut.id).status(), SaleStatus::Issued, "{operation:?}");
            let finals = seller.books.documents().into_iter().filter(|it| it.state == HeldState::Final);
            assert_eq!(finals.count(), 4, "two invoices and their receipts, cut at {operation:?}");
            let company = world.company(seller).id;
            assert!(world.read(|db| store::review::findings::unexplained(db, company)).is_empty());
            sell(world, seller);
        });
    }
}

#[test]
fn what_rested_on_a_lost_decision_waits_for_a_person() {
    let mut world = World::new();
    let seller = world.invoicexpress("oficina");
    let refunded = seller.shop.invoice(&SaleSpec::new());
    world.process(&seller, &refunded.events);
    let refund = seller.shop.refund(&refunded, 500);
    world.process(&seller, &refund.events);

    // One draft is being excluded, and another's buyer corrected, while the provider is down.
    world.apply(&seller, json!({"document": {"finalize": false}})).unwrap();
    let [excluded, corrected] = [(); 2].map(|()| seller.shop.invoice(&SaleSpec::new()));
    world.process(&seller, excluded.events.iter().chain(&corrected.events));
    let buyer = Some(BuyerCorrection { final_consumer: true, ..BuyerCorrection::default() });
    let decisions = Decisions { buyer, ..Decisions::default() };
    decisions::decide(&world.app, ACTOR, world.sale(&seller, &corrected.id).id, None, decisions.clone(), false)
        .unwrap();
    world.settle();
    seller.books.faults().add(Fault::any(Effect::Status(503)));
    review::exclude(&world.app, ACTOR, world.sale(&seller, &excluded.id).id, None, "Faturada à mão").unwrap();
    let company = world.company(&seller).id;
    let credit = |world: &World| world.read(|db| refunds::find(db, company, &refund.id)).unwrap();
    credits::approve(
        &world.app,
        ACTOR,
        credit(&world).id,
        None,
        &Consent { reason: "Devolução".to_owned(), ..Consent::default() },
    )
    .unwrap();

    lose_key(&mut world);
    seller.books.faults().clear();
    world.apply(&seller, json!({})).unwrap();
    assert_eq!(review::retry_all(&world.app, ACTOR, company, |_| true).unwrap(), 0);
    world.run_for(HOUR * 30);
    for sale in [&excluded, &corrected] {
        assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::OutcomeUnknown]);
        assert_eq!(seller.document(&sale.id).state, HeldState::Draft);
    }
    assert_eq!(credit(&world).credit.status(), faturista::fiscal::lifecycle::CreditStatus::Proposed);

    decisions::decide(&world.app, ACTOR, world.sale(&seller, &corrected.id).id, None, decisions, false).unwrap();
    world.settle();
    assert_eq!(seller.document(&corrected.id).state, HeldState::Final);
    let refused = credits::approve(
        &world.app,
        ACTOR,
        credit(&world).id,
        None,
        &Consent { reason: "Devolução".to_owned(), ..Consent::default() },
    )
    .unwrap_err();
    assert!(refused.to_string().contains("lost with the master key"), "{refused}");
}

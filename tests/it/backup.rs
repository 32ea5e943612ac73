//! Backups, restores, and databases that must be left alone.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use faturista::actions::backups::{self, Restored};
use faturista::app::Config;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::SaleSpec;
use faturista::store::billing::events;
use faturista::store::database::backup;
use faturista::store::review::findings::FindingKind;
use faturista::store::{Location, NewFile, Store};
use rusqlite::Connection;
use serde_json::json;

use crate::process::{Program, serve};
use crate::world::{ACTOR, DAY, HOUR, START, World, holds, on_every_side, refusal, temporary_folder};

pub fn back_up(world: &World, folder: &Path, name: &str) -> PathBuf {
    let file = folder.join(name);
    backups::back_up(&world.app.store, ACTOR, &file).unwrap();
    file
}

pub fn restore(world: &mut World, file: &Path) -> anyhow::Result<Restored> {
    let clock = world.clock.clone();
    world.while_stopped(|location| backups::restore(location, clock, ACTOR, file, None))
}

fn count(file: &Path, table: &str) -> i64 {
    Connection::open(file).unwrap().query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap()
}

#[test]
fn a_backup_under_load_holds_every_event_acknowledged_before_it_began() {
    let (mut world, folder) = (World::new(), temporary_folder());
    let seller = world.invoicexpress("oficina");
    let sales: Vec<_> = (0..60).map(|_| seller.shop.invoice(&SaleSpec::new())).collect();
    let (acknowledged, mut taken) = (AtomicUsize::new(0), Vec::new());
    std::thread::scope(|scope| {
        let load = scope.spawn(|| {
            for sale in &sales {
                world.deliver(&seller, [sale.event("invoice.paid")]);
                acknowledged.fetch_add(1, Ordering::SeqCst);
                world.run_due();
            }
        });
        while !load.is_finished() {
            let before = acknowledged.load(Ordering::SeqCst);
            let file = back_up(&world, folder.path(), &format!("{}.db", fastrand::u64(..)));
            match taken.last() {
                Some((same, _)) if *same == before => fs::remove_file(file).unwrap(),
                _ => taken.push((before, file)),
            }
        }
    });
    assert!(taken.iter().all(|(before, file)| count(file, "events") >= *before as i64));

    world.settle();
    let (before, file) = &taken[taken.len() / 2];
    restore(&mut world, file).unwrap();
    let company = world.company(&seller).id;
    for sale in &sales[..*before] {
        assert!(world.read(|db| events::find(db, company, &sale.event("invoice.paid").id)).is_some());
    }
    world.run_for(HOUR);
    assert!(sales.iter().all(|sale| world.sale(&seller, &sale.id).status() == SaleStatus::Issued));
    assert_eq!(seller.books.documents().len(), sales.len());
}

#[test]
fn promise_2_a_restore_finds_the_later_sales_and_issues_nothing_twice() {
    on_every_side(json!({"document": {"type": "FT"}}), |world, seller| {
        let folder = temporary_folder();
        let [issued, under_way] = [(); 2].map(|()| seller.shop.invoice(&SaleSpec::new()));
        world.process(seller, &issued.events);
        world.deliver(seller, &under_way.events);
        let file = back_up(world, folder.path(), "copy.db");
        world.clock.advance(HOUR / 60);
        let later = seller.shop.invoice(&SaleSpec::new());
        world.process(seller, &later.events);
        assert_eq!(seller.books.documents().len(), 6, "three invoices and their receipts");

        let replaced = restore(world, &file).unwrap().replaced.unwrap();
        assert_eq!(count(&replaced, "sales"), 3, "what it replaced is kept whole");
        assert_eq!(world.sales(seller).len(), 1);
        world.settle();
        for sale in [issued, under_way, later] {
            assert_eq!(world.sale(seller, &sale.id).status(), SaleStatus::Issued);
        }
        assert_eq!(seller.books.documents().len(), 6);
    });
}

#[test]
fn a_backup_is_private_holds_no_key_and_overwrites_nothing() {
    let (world, folder) = (World::new(), temporary_folder());
    let seller = world.invoicexpress("oficina");
    let file = back_up(&world, folder.path(), "copy.db");
    let (bytes, key) = (fs::read(&file).unwrap(), fs::read_to_string(&world.location.key_file).unwrap());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    for secret in [key.trim().into(), hex::decode(key.trim()).unwrap(), seller.shop.api_key().into_bytes()] {
        assert!(!holds(&bytes, &secret));
    }
    for taken in [&file, &world.location.database(), &world.location.key_file] {
        assert_eq!(refusal(backup::write(&world.app.store, taken)), "file_exists");
    }
    assert_eq!(fs::read(&file).unwrap(), bytes);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_file_that_is_corrupt_foreign_newer_or_under_another_key_changes_nothing() {
    let (mut world, folder) = (World::new(), temporary_folder());
    let seller = world.invoicexpress("oficina");
    let good = fs::read(back_up(&world, folder.path(), "good.db")).unwrap();
    let of_another_server = fs::read(back_up(&World::new(), folder.path(), "other.db")).unwrap();
    world.process(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    let foreign = folder.path().join("foreign.db");
    Connection::open(&foreign).unwrap().execute_batch("CREATE TABLE t (n); PRAGMA user_version = 1").unwrap();
    let overwritten = |at: usize, with: &[u8]| [&good[..at], with, &good[at + with.len()..]].concat();

    for (bytes, code) in [
        (Vec::new(), "backup_damaged"),
        (b"not a database, though long enough to have a header".repeat(9), "backup_damaged"),
        (good[..good.len() / 2].to_vec(), "backup_damaged"),
        (overwritten(4096 * 5, &[0x55; 4096]), "backup_damaged"),
        (fs::read(foreign).unwrap(), "backup_damaged"),
        (overwritten(60, &99_u32.to_be_bytes()), "database_newer"),
        (of_another_server, "backup_key_wrong"),
    ] {
        let file = folder.path().join("bad.db");
        fs::write(&file, &bytes).unwrap();
        assert_eq!(refusal(restore(&mut world, &file)), code);
        assert_eq!(world.sales(&seller).len(), 1);
        assert_eq!(fs::read(&file).unwrap(), bytes);
        let names = world.location.data_dir.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        assert!(
            names.into_iter().all(|name| name == "master.key" || name.to_string_lossy().starts_with("faturista.db"))
        );
    }
}

#[test]
fn a_damaged_database_is_refused_with_its_cure_and_a_restore_cures_it() {
    let (mut world, folder) = (World::new(), temporary_folder());
    let seller = world.invoicexpress("oficina");
    world.process(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    let (file, clock) = (back_up(&world, folder.path(), "copy.db"), world.clock.clone());
    world.while_stopped(|location| {
        drop(Store::open(location, clock.clone()).unwrap());
        fs::write(location.database(), [7; 9000]).unwrap();
        assert_eq!(refusal(Store::open(location, clock.clone())), "database_damaged");
        let replaced = backups::restore(location, clock, ACTOR, &file, None).unwrap().replaced.unwrap();
        assert_eq!(fs::read(replaced).unwrap(), [7; 9000]);
    });
    assert_eq!(world.sales(&seller).len(), 1);
}

#[test]
fn a_database_from_a_newer_version_is_refused_untouched() {
    let program = Program::new();
    program.create_database();
    let database = program.location().database();
    Connection::open(&database).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let before = fs::read(&database).unwrap();
    for command in [&["serve"][..], &["status"], &["backup", "copy.db"], &["key", "rotate"], &["key", "reset", "--yes"]]
    {
        assert!(program.run(command).unwrap_err().contains("from a newer Faturista"), "{command:?}");
    }
    assert_eq!(fs::read(&database).unwrap(), before);
}

#[test]
fn only_a_backup_works_beside_the_server_and_never_of_a_folder_without_data() {
    let program = Program::new();
    assert!(program.run(&["backup", "copy.db"]).unwrap_err().contains("There is no database"));
    program.run(&["init"]).unwrap();
    let key = program.run(&["key", "show"]).unwrap();
    program.run(&["init"]).unwrap();
    assert_eq!(program.run(&["key", "show"]).unwrap(), key);
    let server = serve(&mut program.command(&["serve"]));
    program.run(&["backup", "copy.db"]).unwrap();
    for command in [&["restore", "copy.db"][..], &["key", "rotate"], &["serve"]] {
        assert!(program.run(command).unwrap_err().contains("A server is running"), "{command:?}");
    }
    drop(server);
    assert!(program.run(&["restore", "copy.db"]).unwrap().contains("is kept as"));
}

#[test]
fn the_newest_daily_backups_are_kept_and_no_other_file_is_removed() {
    let world = World::with(START, Config { backups_kept: 3, ..Config::default() });
    world.run_due();
    back_up(&world, &world.location.backup_dir, "daily-keep-this.db");
    world.run_for(DAY * 5);
    let files = world.location.backups("").unwrap();
    let names: Vec<_> = files.iter().map(|file| file.file_name().unwrap().to_str().unwrap()).collect();
    let kept = ["daily-20270313T100000Z.db", "daily-20270314T100000Z.db", "daily-20270315T100000Z.db"];
    assert_eq!(names, [&kept[..], &["daily-keep-this.db"]].concat());
}

#[test]
fn trying_old_backups_deletes_none_of_the_daily_ones() {
    let mut world = World::with(START, Config { backups_kept: 3, ..Config::default() });
    world.invoicexpress("oficina");
    world.run_for(DAY * 2 + HOUR);
    let daily = world.location.daily_backups().unwrap();
    assert_eq!(daily.len(), 3);
    let kept = temporary_folder();
    for (_, file) in &daily {
        fs::copy(file, kept.path().join(file.file_name().unwrap())).unwrap();
    }
    let location = Location { backup_dir: kept.path().into(), ..world.location.clone() };
    let times = |location: &Location| Vec::from_iter(location.daily_backups().unwrap().iter().map(|(time, _)| *time));
    let before = times(&location);
    for (_, file) in location.daily_backups().unwrap().iter().cycle().take(4) {
        restore(&mut world, file).unwrap();
        std::os::unix::fs::symlink(kept.path(), &world.location.backup_dir).unwrap();
        world.run_for(HOUR);
    }
    assert_eq!(times(&location), before);
}

#[test]
fn the_files_of_a_restore_that_was_killed_are_removed() {
    let program = Program::new();
    program.create_database();
    let left = program.location().data_dir.join(format!("{}a1B2c3", NewFile::RESTORING));
    fs::write(&left, "half a database").unwrap();
    drop(serve(&mut program.command(&["serve"])));
    assert!(!left.exists());
}

#[test]
fn a_failed_backup_is_in_the_queue_until_one_succeeds() {
    let world = World::new();
    let Location { backup_dir, .. } = &world.location;
    fs::write(backup_dir, "a file in the folder's place").unwrap();
    world.run_due();
    assert_eq!(world.server_findings(), [FindingKind::BackupFailed]);
    fs::remove_file(backup_dir).unwrap();
    world.run_for(HOUR);
    assert_eq!(world.server_findings(), []);
    assert_eq!(world.location.daily_backups().unwrap().len(), 1);
}

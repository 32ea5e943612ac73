//! Upgrading a large released database, backing it up and rotating its key, with what systemd hears meanwhile.

use std::fs::File;
use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Result;
use faturista::store::Location;
use faturista::store::database::sealed::DOCUMENT_PLAN;
use faturista::vault::Vault;
use rusqlite::Connection;
use tempfile::TempDir;

use crate::firm::workplace;
use crate::process::peak_memory_of;
use crate::report::{Report, timed};
use crate::{Scale, dataset};

const RECIPE: &str = include_str!("released.sql");
const MAX_TIME: Duration = Duration::from_secs(120);

pub fn measure(report: &mut Report, scale: Scale) -> Result<()> {
    let folder = TempDir::new_in(workplace()?)?;
    let location = Location::within(folder.path());
    build(&location, scale)?;
    let gigabytes = location.database().metadata()?.len() as f64 / 1e9;
    let upgrade = format!("Upgrading {} sales ({gigabytes:.1} GB) from format 1", scale.of(dataset::SALES));
    time_command(report, &upgrade, &location, &["status"])?;
    time_command(report, "Their backup", &location, &["backup", "copy.db"])?;
    time_command(report, "Rotating their key", &location, &["key", "rotate"])
}

fn build(location: &Location, scale: Scale) -> Result<()> {
    let released = Location::within(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/v1/data"));
    // A copy, since opening a database writes beside it.
    let specimen_folder = TempDir::new_in(workplace()?)?;
    let specimens = Location::within(specimen_folder.path());
    dataset::copy(&released, &specimens)?;
    dataset::copy(&released, location)?;

    let database = Connection::open(location.database())?;
    dataset::begin_multiplying(&database, &specimens)?;
    database.execute_batch(&format!("CREATE TEMP TABLE size AS SELECT {} AS sales", scale.of(dataset::SALES)))?;
    database.execute_batch(RECIPE)?;
    let key = Vault::load(&location.key_file)?;
    dataset::reseal(&database, DOCUMENT_PLAN, &key, &key)?;
    database.execute_batch("COMMIT; PRAGMA main.journal_mode = WAL")?;
    drop(database);
    Ok(File::open(location.database())?.sync_all()?)
}

fn time_command(report: &mut Report, what: &str, location: &Location, arguments: &[&str]) -> Result<()> {
    // Not in the data folder, whose path may be too long for a socket.
    let socket_folder = TempDir::new()?;
    let socket = socket_folder.path().join("notify");
    let systemd = UnixDatagram::bind(&socket)?;
    let listener = std::thread::spawn(move || longest_silence(&systemd));

    let mut command = Command::new(env!("CARGO_BIN_EXE_faturista"));
    command.args(arguments).current_dir(&location.data_dir).stdin(Stdio::null()).env_clear();
    command.env("FATURISTA_DATA_DIR", &location.data_dir).env("NOTIFY_SOCKET", &socket);
    let (time, peak) = timed(|| peak_memory_of(&mut command))?;
    UnixDatagram::unbound()?.send_to(&[], &socket)?;
    let silence = listener.join().expect("the listener does not panic")?;

    let measured = format!("{time:.1?}, peak {peak:.1} MB; silent for at most {silence:.1?}");
    report.target(what, measured, "Under 2 minutes and 55 MB", time < MAX_TIME && peak < 55.0);
    Ok(())
}

/// Listens until an empty message.
fn longest_silence(systemd: &UnixDatagram) -> Result<Duration> {
    let mut longest = Duration::ZERO;
    loop {
        let (silence, length) = timed(|| Ok(systemd.recv(&mut [0; 256])?))?;
        longest = longest.max(silence);
        if length == 0 {
            return Ok(longest);
        }
    }
}

//! Which master key a database is sealed with, and changing it so that a crash at any point loses nothing.
//!
//! A new key is first written beside the old one as `*.new`, then one transaction changes the database, and only then
//! does the key take its name. In between, whichever of the two files opens the database is the one in use.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Connection, params};

use super::location::{match_owner, sync_folder_of, unused_path};
use super::sealed::{self, Sealed};
use super::{backup, row, upgrade};
use crate::progress;
use crate::refusal::StorageError;
use crate::store::firm::server_settings;
use crate::store::{Db, Location, migrations, open_alone, open_existing};
use crate::vault::Vault;

/// A sealed setting whose only use is to show which key opens the database.
const MARK: &str = "key_mark";
/// Present once a person has shown that they hold a copy of this key.
const COPY: &str = "key_copy";

const RESEAL_BATCH: u32 = 1000;

pub(in crate::store) struct KeyInUse {
    pub vault: Vault,
    pub file: PathBuf,
}

fn new_key_file(location: &Location) -> PathBuf {
    location.key_file.with_added_extension("new")
}

fn retired_name(location: &Location, now: Timestamp) -> PathBuf {
    unused_path(|stamp| location.key_file.with_added_extension(format!("until-{stamp}")), now)
}

pub(in crate::store) fn load(path: &Path) -> Result<Vault> {
    if !path.try_exists()? {
        return Err(StorageError::KeyMissing { path: path.to_path_buf() }.into());
    }
    Vault::load(path)
}

fn create(location: &Location, path: &Path) -> Result<Vault> {
    let vault = Vault::create(path)?;
    match_owner(path, &location.data_dir)?;
    Ok(vault)
}

fn mark(db: &Db) -> Result<()> {
    server_settings::set(db, MARK, Some(&true))
}

pub(in crate::store) fn fits(connection: &Connection, vault: &Vault) -> Result<bool> {
    let db = Db::new(connection, vault, Timestamp::UNIX_EPOCH);
    Ok(server_settings::id_of(&db, MARK)?.is_some() && server_settings::get::<bool>(&db, MARK).is_ok())
}

/// The key that opens the database, and its file. Only a database that has never had one gets a new key.
pub(in crate::store) fn in_use(connection: &Connection, location: &Location) -> Result<KeyInUse> {
    let path = &location.key_file;
    let new_file = new_key_file(location);
    if !connection.prepare("SELECT 1 FROM server_settings WHERE name = ?1")?.exists([MARK])? {
        let vault = if path.try_exists()? { Vault::load(path)? } else { create(location, path)? };
        let change = connection.unchecked_transaction()?;
        mark(&Db::new(&change, &vault, Timestamp::UNIX_EPOCH))?;
        change.commit()?;
        return Ok(KeyInUse { vault, file: path.clone() });
    }
    if let Ok(vault) = Vault::load(&new_file)
        && fits(connection, &vault)?
    {
        return Ok(KeyInUse { vault, file: new_file });
    }
    let vault = load(path)?;
    if !fits(connection, &vault)? {
        return Err(StorageError::KeyWrong { path: path.clone() }.into());
    }
    Ok(KeyInUse { vault, file: path.clone() })
}

/// The file of the key in use.
pub fn file_in_use(location: &Location) -> Result<PathBuf> {
    Ok(in_use(&open_existing(&location.database())?, location)?.file)
}

/// Whether this key opens the database.
pub fn opens(location: &Location, key: &Vault) -> Result<bool> {
    fits(&open_existing(&location.database())?, key)
}

pub fn has_copy(db: &Db) -> Result<bool> {
    Ok(server_settings::id_of(db, COPY)?.is_some())
}

pub fn note_copy(db: &Db) -> Result<()> {
    server_settings::set(db, COPY, Some(&true))
}

pub(in crate::store) fn reseal(connection: &Connection, old: &Vault, new: &Vault) -> Result<()> {
    connection.execute("DELETE FROM server_settings WHERE name = ?1", [COPY])?;
    progress::step("Sealing the records with the new key", || {
        sealed::ALL.into_iter().try_for_each(|sealed| reseal_column(connection, sealed, old, new))
    })
}

fn reseal_column(connection: &Connection, sealed: Sealed, old: &Vault, new: &Vault) -> Result<()> {
    let Sealed { table, column, .. } = sealed;
    let select = format!(
        "SELECT id, {column} FROM {table} WHERE id > ?1 AND {column} IS NOT NULL ORDER BY id LIMIT {RESEAL_BATCH}"
    );
    let mut update = connection.prepare(&format!("UPDATE {table} SET {column} = ?2 WHERE id = ?1"))?;
    let mut after = i64::MIN;
    loop {
        let batch: Vec<(i64, Vec<u8>)> =
            row::all(connection, &select, [after], |row| Ok((row.get("id")?, row.get(column)?)))?;
        if batch.is_empty() {
            return Ok(());
        }
        for (id, bytes) in batch {
            let binding = sealed.binding(id);
            let plain = old.open(&binding, &bytes)?;
            update.execute(params![id, new.seal(&binding, &plain)])?;
            after = id;
        }
    }
}

/// Seals everything with a new key, in one transaction with `also`. Returns the file that keeps the old key.
/// The caller holds the folder's lock.
pub fn rotate(location: &Location, now: Timestamp, also: impl FnOnce(&Db) -> Result<()>) -> Result<Option<PathBuf>> {
    location.require_database()?;
    upgrade::run(location, now)?;
    let mut connection = open_alone(&location.database())?;
    let KeyInUse { vault: old, file } = in_use(&connection, location)?;
    if file != location.key_file {
        promote(location, now)?;
    }
    change_key(&mut connection, location, now, |connection, new| {
        reseal(connection, &old, new)?;
        also(&Db::new(connection, new, now))
    })
}

/// Starts over with a new key, emptying every sealed column between `before` and `after`, in one transaction.
/// Returns a backup of the database as it was, in case the key turns up. The caller holds the folder's lock.
pub fn reset(
    location: &Location,
    now: Timestamp,
    before: impl FnOnce(&Db) -> Result<()>,
    after: impl FnOnce(&Db) -> Result<()>,
) -> Result<PathBuf> {
    location.require_database()?;
    let mut connection = open_alone(&location.database())?;
    // A newer format is refused before its key is looked at.
    migrations::format_of(&connection)?;
    match in_use(&connection, location) {
        Ok(key) => return Err(StorageError::KeyNotLost { path: key.file }.into()),
        // A key that merely cannot be read is not lost.
        Err(error) if !error.is::<StorageError>() => return Err(error),
        Err(_) => {}
    }
    let kept = location.new_backup("before-key-reset", now)?;
    backup::copy(&connection, &kept)?;
    change_key(&mut connection, location, now, |connection, new| {
        let db = Db::new(connection, new, now);
        before(&db)?;
        for Sealed { table, column, .. } in sealed::ALL {
            db.execute(&format!("UPDATE {table} SET {column} = NULL WHERE {column} IS NOT NULL"), [])?;
        }
        mark(&db)?;
        after(&db)
    })?;
    Ok(kept)
}

fn change_key(
    connection: &mut Connection,
    location: &Location,
    now: Timestamp,
    change: impl FnOnce(&Connection, &Vault) -> Result<()>,
) -> Result<Option<PathBuf>> {
    let new_file = new_key_file(location);
    if new_file.try_exists()? {
        // Left by a change that was cut short. A backup may have been made under it.
        fs::rename(&new_file, retired_name(location, now))?;
    }
    let new = create(location, &new_file)?;
    // Only a database whose key is lost can still be in an older format here.
    migrations::migrate(connection, None, |connection| change(connection, &new))?;
    let retired = promote(location, now)?;
    crate::store::scrub(connection)
        .context("the key was changed, but the file may keep traces that the old one opens")?;
    Ok(retired)
}

/// Gives the new key its name. A key is never destroyed: older backups need it.
fn promote(location: &Location, now: Timestamp) -> Result<Option<PathBuf>> {
    let path = &location.key_file;
    let retired = path.try_exists()?.then(|| retired_name(location, now));
    if let Some(retired) = &retired {
        fs::hard_link(path, retired)?;
    }
    fs::rename(new_key_file(location), path)?;
    sync_folder_of(path)?;
    Ok(retired)
}

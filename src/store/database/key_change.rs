//! Changes the master key so that a crash at any point loses nothing.
//!
//! A new key is first written beside the old one as `*.new`, then one transaction changes the database, and only then
//! does the key take its name. In between, whichever of the two files opens the database is the one in use.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::Connection;

use super::keys::{KeyInUse, create, in_use, mark, new_key_file};
use super::location::{sync_folder_of, unused_path};
use super::reseal::reseal;
use super::sealed::{self, Sealed};
use super::{backup, upgrade};
use crate::refusal::StorageError;
use crate::store::{Db, Location, migrations, open_alone};
use crate::vault::Vault;

fn retired_name(location: &Location, now: Timestamp) -> PathBuf {
    unused_path(|stamp| location.key_file.with_added_extension(format!("until-{stamp}")), now)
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

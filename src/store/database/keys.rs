//! Which master key a database is sealed with.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Connection;

use super::location::match_owner;
use crate::refusal::StorageError;
use crate::store::firm::server_settings;
use crate::store::{Db, Location, open_existing};
use crate::vault::Vault;

/// A sealed setting whose only use is to show which key opens the database.
const MARK: &str = "key_mark";
/// Present once a person has shown that they hold a copy of this key.
pub(super) const COPY: &str = "key_copy";

pub(in crate::store) struct KeyInUse {
    pub vault: Vault,
    pub file: PathBuf,
}

pub(super) fn new_key_file(location: &Location) -> PathBuf {
    location.key_file.with_added_extension("new")
}

pub(in crate::store) fn load(path: &Path) -> Result<Vault> {
    if !path.try_exists()? {
        return Err(StorageError::KeyMissing { path: path.to_path_buf() }.into());
    }
    Vault::load(path)
}

pub(super) fn create(location: &Location, path: &Path) -> Result<Vault> {
    let vault = Vault::create(path)?;
    match_owner(path, &location.data_dir)?;
    Ok(vault)
}

pub(super) fn mark(db: &Db) -> Result<()> {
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

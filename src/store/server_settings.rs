//! Sealed settings of the server as a whole, by name, and the mark that tells which key a database has.

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Db, Sealed};

const VALUE: Sealed = Sealed("server_settings", "value_sealed");
const KEY_MARK: &str = "key_mark";

fn id_of(db: &Db, name: &str) -> Result<Option<i64>> {
    db.value("SELECT id FROM server_settings WHERE name = ?1 AND value_sealed IS NOT NULL", [name])
}

pub fn get<T: DeserializeOwned>(db: &Db, name: &str) -> Result<Option<T>> {
    id_of(db, name)?.map_or(Ok(None), |id| db.unseal(VALUE, id))
}

/// `None` removes it.
pub fn set<T: Serialize>(db: &Db, name: &str, value: Option<&T>) -> Result<()> {
    let id = db.insert("INSERT OR REPLACE INTO server_settings (name) VALUES (?1)", [name])?;
    db.seal(VALUE, id, value)?;
    raise_revision(db).map(drop)
}

pub fn revision(db: &Db) -> Result<i64> {
    Ok(db.value("SELECT revision FROM settings_revision", [])?.unwrap_or_default())
}

pub(super) fn raise_revision(db: &Db) -> Result<i64> {
    db.execute("UPDATE settings_revision SET revision = revision + 1", [])?;
    revision(db)
}

pub(super) fn is_keyed(connection: &Connection) -> Result<bool> {
    Ok(connection.prepare("SELECT 1 FROM server_settings WHERE value_sealed IS NOT NULL")?.exists([])?)
}

/// `None` for a database that has no key yet.
pub(super) fn key_fits(db: &Db) -> Result<Option<bool>> {
    Ok(id_of(db, KEY_MARK)?.map(|id| db.unseal::<bool>(VALUE, id).is_ok()))
}

pub(super) fn mark_key(db: &Db) -> Result<()> {
    set(db, KEY_MARK, Some(&true))
}

//! Sealed settings of the server as a whole, by name.

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::{Db, Sealed};

const VALUE: Sealed = Sealed("server_settings", "value_sealed");

pub(in crate::store) fn id_of(db: &Db, name: &str) -> Result<Option<i64>> {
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

pub(in crate::store) fn raise_revision(db: &Db) -> Result<i64> {
    db.execute("UPDATE settings_revision SET revision = revision + 1", [])?;
    revision(db)
}

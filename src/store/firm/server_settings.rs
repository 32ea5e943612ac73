//! Sealed settings of the server as a whole, by name.

use anyhow::Result;

use crate::store::database::sealed::SERVER_SETTING;
use crate::store::{Db, Stored};

pub(in crate::store) fn id_of(db: &Db, name: &str) -> Result<Option<i64>> {
    db.value("SELECT id FROM server_settings WHERE name = ?1 AND value_sealed IS NOT NULL", [name])
}

pub fn get<T: Stored>(db: &Db, name: &str) -> Result<Option<T>> {
    let Some(id) = id_of(db, name)? else { return Ok(None) };
    db.unseal(SERVER_SETTING, id)
}

/// `None` removes it.
pub fn set<T: Stored>(db: &Db, name: &str, value: Option<&T>) -> Result<()> {
    let id = db.insert("INSERT OR REPLACE INTO server_settings (name) VALUES (?1)", [name])?;
    if let Some(value) = value {
        db.seal(SERVER_SETTING, id, value)?;
    }
    raise_revision(db)?;
    Ok(())
}

pub fn revision(db: &Db) -> Result<i64> {
    Ok(db.value("SELECT revision FROM settings_revision", [])?.unwrap_or_default())
}

pub(in crate::store) fn raise_revision(db: &Db) -> Result<i64> {
    db.execute("UPDATE settings_revision SET revision = revision + 1", [])?;
    revision(db)
}

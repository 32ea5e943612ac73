//! Which machine the data is served from, and when a person last said that it is the only one.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::params;

use super::server_settings;
use crate::machine::Machine;
use crate::store::Db;

pub fn machine(db: &Db) -> Result<Machine> {
    let machine = db.first("SELECT machine_id, hardware_id FROM installation", [], |row| {
        Ok(Machine { machine_id: row.get("machine_id")?, hardware_id: row.get("hardware_id")? })
    })?;
    machine.context("the installation has no record")
}

/// An id that could not be read this time keeps its stored value.
pub fn set_machine(db: &Db, machine: &Machine) -> Result<()> {
    let sql = "UPDATE installation SET machine_id = coalesce(?1, machine_id), hardware_id = coalesce(?2, hardware_id)";
    db.execute(sql, params![machine.machine_id, machine.hardware_id])?;
    Ok(())
}

pub fn taken_over_at(db: &Db) -> Result<Option<Timestamp>> {
    db.time("SELECT taken_over_at FROM installation", [])
}

pub fn record_takeover(db: &Db) -> Result<()> {
    db.execute("UPDATE installation SET taken_over_at = ?1", [db.millis()])?;
    server_settings::raise_revision(db)?;
    Ok(())
}

//! Which machine the data is served from, when a person last said that it is the only one, and how far its records go.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::params;

use super::server_settings;
use crate::machine::Machine;
use crate::store::Db;

/// What people did, and what happened to sales. Both only grow.
const LOGS: [&str; 2] = ["audit", "timeline"];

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

pub fn record_takeover(db: &Db, time: Timestamp) -> Result<()> {
    db.execute("UPDATE installation SET taken_over_at = ?1", [time.as_millisecond()])?;
    server_settings::raise_revision(db)?;
    Ok(())
}

/// Whether `db` went through all that `other` did, or has carried it over in a restore.
pub fn is_as_recent_as(db: &Db, other: &Db) -> Result<bool> {
    let known_until = known_until(db)?;
    for log in LOGS {
        let Some((id, at)) = last_entry(other, log)? else { continue };
        let sql = format!("SELECT 1 FROM {log} WHERE id = ?1 AND at = ?2");
        let has_entry = db.exists(&sql, [id, at.as_millisecond()])?;
        if !has_entry && known_until < Some(at) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Records that `db` now carries what `later` knew.
pub fn record_carry_over(db: &Db, later: &Db) -> Result<()> {
    let mut until = known_until(later)?;
    for log in LOGS {
        until = until.max(last_entry(later, log)?.map(|(_, at)| at));
    }
    db.execute("UPDATE installation SET known_until = ?1", [until.map(Timestamp::as_millisecond)])?;
    Ok(())
}

fn known_until(db: &Db) -> Result<Option<Timestamp>> {
    db.time("SELECT known_until FROM installation", [])
}

fn last_entry(db: &Db, log: &str) -> Result<Option<(i64, Timestamp)>> {
    let sql = format!("SELECT id, at FROM {log} ORDER BY id DESC LIMIT 1");
    db.first(&sql, [], |row| Ok((row.get("id")?, row.time("at")?)))
}

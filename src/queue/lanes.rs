//! Lanes: how many of an owner's jobs run side by side, and whether any may run now.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use crate::store::{Db, sql_integer};

/// Whose jobs they are. The queue only tells one owner from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Owner(pub i64);

sql_integer!(Owner);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LaneId {
    pub owner: Owner,
    pub lane: u8,
}

pub(super) struct ReadyLane {
    pub id: LaneId,
    /// How many jobs it may run at once.
    pub width: usize,
}

/// Adds the lane or sets it anew, ending any hold on it.
pub fn define(db: &Db, id: LaneId, width: u8, paused: bool) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO lanes (owner, lane, width, paused) VALUES (?1, ?2, ?3, ?4)";
    db.execute(sql, params![id.owner, id.lane, width, paused])?;
    Ok(())
}

/// Until each is defined again.
pub fn pause_all(db: &Db, owner: Owner) -> Result<()> {
    db.execute("UPDATE lanes SET paused = 1 WHERE owner = ?1", [owner])?;
    Ok(())
}

pub fn remove_all(db: &Db, owner: Owner) -> Result<()> {
    db.execute("DELETE FROM lanes WHERE owner = ?1", [owner])?;
    Ok(())
}

/// Starts none of the lane's jobs before `until`.
pub fn hold(db: &Db, id: LaneId, until: Timestamp) -> Result<()> {
    let sql = "UPDATE lanes SET held_until = max(held_until, ?3) WHERE owner = ?1 AND lane = ?2";
    db.execute(sql, params![id.owner, id.lane, until.as_millisecond()])?;
    Ok(())
}

/// Holds the lane for longer after each failure in a row (`strikes`), and until one job succeeds runs only one at a time.
pub fn back_off(db: &Db, id: LaneId, first_wait: Duration) -> Result<()> {
    let sql = "UPDATE lanes SET strikes = strikes + 1 WHERE owner = ?1 AND lane = ?2 RETURNING strikes";
    let strikes = db.value(sql, params![id.owner, id.lane])?.unwrap_or(1);
    hold(db, id, db.now + super::backoff(first_wait, strikes, id.owner.0 as u64))
}

/// Ends the holds on an owner's lanes.
pub fn release(db: &Db, owner: Owner) -> Result<()> {
    db.execute("UPDATE lanes SET held_until = 0 WHERE owner = ?1", [owner])?;
    Ok(())
}

pub fn release_all(db: &Db) -> Result<()> {
    db.execute("UPDATE lanes SET held_until = 0", [])?;
    Ok(())
}

/// For when a job has succeeded.
pub fn end_back_off(db: &Db, id: LaneId) -> Result<()> {
    let sql = "UPDATE lanes SET strikes = 0 WHERE owner = ?1 AND lane = ?2 AND strikes > 0";
    db.execute(sql, params![id.owner, id.lane])?;
    Ok(())
}

const HAS_DUE_JOB: &str = "EXISTS (SELECT 1 FROM jobs WHERE state = 'due' AND owner = l.owner AND lane = l.lane)";

/// The lanes with a job that may start now.
pub(super) fn ready(db: &Db) -> Result<Vec<ReadyLane>> {
    let sql = format!(
        "SELECT owner, lane, iif(strikes, 1, width) AS width FROM lanes l
         WHERE NOT paused AND held_until <= ?1 AND {HAS_DUE_JOB}"
    );
    db.all(&sql, [db.millis()], |row| {
        let id = LaneId { owner: row.get("owner")?, lane: row.get("lane")? };
        Ok(ReadyLane { id, width: row.get::<u8>("width")?.into() })
    })
}

pub(super) fn earliest_release(db: &Db) -> Result<Option<Timestamp>> {
    let sql = format!("SELECT min(held_until) FROM lanes l WHERE NOT paused AND held_until > ?1 AND {HAS_DUE_JOB}");
    db.time(&sql, [db.millis()])
}

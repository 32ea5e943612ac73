//! The journal of a burst: events that are on disk and acknowledged, and wait to be filed with their jobs.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::events::NewEvent;
use crate::store::Db;

pub struct Arrival {
    pub event: NewEvent,
    pub received_at: Timestamp,
}

pub fn append(db: &Db, event: &NewEvent) -> Result<()> {
    let NewEvent { company_id, stripe_id, kind, job_kind, subject, created_at, paid_at } = event;
    let paid_at = paid_at.map(|time| time.as_millisecond());
    db.execute(
        "INSERT INTO arrivals (company_id, stripe_id, type, job_kind, subject, created_at, paid_at, received_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        params![company_id, stripe_id, kind, job_kind, subject, created_at.as_millisecond(), paid_at, db.millis()],
    )?;
    Ok(())
}

/// Removes the oldest, and returns them.
pub fn take(db: &Db, limit: usize) -> Result<Vec<Arrival>> {
    let mut last_id = 0;
    let mut taken = Vec::new();
    db.each("SELECT * FROM arrivals ORDER BY id LIMIT ?1", [limit as i64], |row| {
        last_id = row.get("id")?;
        let event = NewEvent {
            company_id: row.get("company_id")?,
            stripe_id: row.get("stripe_id")?,
            kind: row.get("type")?,
            job_kind: row.get("job_kind")?,
            subject: row.get("subject")?,
            created_at: row.time("created_at")?,
            paid_at: row.optional_time("paid_at")?,
        };
        taken.push(Arrival { event, received_at: row.time("received_at")? });
        Ok(())
    })?;
    db.execute("DELETE FROM arrivals WHERE id <= ?1", [last_id])?;
    Ok(taken)
}

pub fn any(db: &Db) -> Result<bool> {
    db.exists("SELECT 1 FROM arrivals", [])
}

/// Those that will wake a job.
pub fn count_with_job(db: &Db) -> Result<i64> {
    Ok(db.value("SELECT count(job_kind) FROM arrivals", [])?.unwrap_or_default())
}

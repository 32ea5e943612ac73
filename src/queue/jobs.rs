//! The job table.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;

use super::{LaneId, Owner};
use crate::store::billing::arrivals;
use crate::store::{Db, Row, json_array};

pub struct NewJob<'a> {
    pub lane: LaneId,
    pub kind: &'a str,
    pub subject: &'a str,
    pub rank: Timestamp,
    /// A time for the job's own use. The first one given is kept.
    pub hint: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub id: i64,
    pub lane: LaneId,
    pub kind: String,
    pub subject: String,
    pub rank: Timestamp,
    pub created_at: Timestamp,
    /// Failed ones, in a row.
    pub attempts: u32,
    pub hint: Option<Timestamp>,
    /// What the job saved for its next run.
    pub progress: Option<String>,
    /// How often it had been woken when this run began.
    wakes: i64,
}

/// What follows a run. A wake-up during the run makes the job due at once instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Done,
    /// Start afresh at that time, behind whatever is older by then.
    Again(Timestamp),
    /// Go on at that time, keeping its place and its count of attempts.
    Wait(Timestamp),
    /// The same, as soon as the lane allows.
    Keep,
    /// The same, and its failed attempts no longer count, since it is getting somewhere.
    Progressed,
    /// Count a failed attempt, and run again at that time.
    Retry(Timestamp),
    /// Give up until something wakes it.
    Failed,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Counts {
    /// With the events of a burst that are about to become jobs.
    pub due: i64,
    pub running: i64,
    /// Scheduled for later, or in a lane that is paused or backing off.
    pub waiting: i64,
    pub failed: i64,
}

const COLUMNS: &str = "id, owner, lane, kind, subject, rank, created_at, attempts, hint, progress, wakes";

fn from_row(row: &Row) -> Result<Job> {
    Ok(Job {
        id: row.get("id")?,
        lane: LaneId { owner: row.get("owner")?, lane: row.get("lane")? },
        kind: row.get("kind")?,
        subject: row.get("subject")?,
        rank: row.time("rank")?,
        created_at: row.time("created_at")?,
        attempts: row.get("attempts")?,
        hint: row.optional_time("hint")?,
        progress: row.get("progress")?,
        wakes: row.get("wakes")?,
    })
}

/// Makes the job due now, adding it if need be.
pub fn wake(db: &Db, job: &NewJob) -> Result<()> {
    let hint = job.hint.map(|time| time.as_millisecond());
    db.execute(
        "INSERT INTO jobs (owner, lane, kind, subject, rank, hint, state, run_at, created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, 'due', ?7, ?7)
         ON CONFLICT DO UPDATE SET wakes = wakes + 1, hint = coalesce(hint, ?6), rank = min(rank, ?5),
            attempts = iif(state = 'failed', 0, attempts), run_at = min(run_at, ?7),
            state = iif(state = 'running', state, 'due')",
        params![job.lane.owner, job.lane.lane, job.kind, job.subject, job.rank.as_millisecond(), hint, db.millis()],
    )?;
    Ok(())
}

/// Adds the job for later, unless it exists.
pub fn schedule(db: &Db, job: &NewJob, at: Timestamp) -> Result<()> {
    db.execute(
        "INSERT OR IGNORE INTO jobs (owner, lane, kind, subject, rank, state, run_at, created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, 'waiting', ?5, ?6)",
        params![job.lane.owner, job.lane.lane, job.kind, job.subject, at.as_millisecond(), db.millis()],
    )?;
    Ok(())
}

/// Wakes the owner's jobs that are waiting after a failure, or have given up.
pub fn wake_failing(db: &Db, owner: Owner) -> Result<()> {
    db.execute(
        "UPDATE jobs SET attempts = iif(state = 'failed', 0, attempts), state = 'due', run_at = ?2
         WHERE state <> 'due' AND state IN ('waiting', 'failed') AND owner = ?1 AND attempts > 0",
        params![owner, db.millis()],
    )?;
    Ok(())
}

pub fn any_running(db: &Db, owner: Owner) -> Result<bool> {
    db.exists("SELECT 1 FROM jobs WHERE state <> 'due' AND state = 'running' AND owner = ?1", [owner])
}

/// None of them may be running: it would end by changing whichever job has its id by then.
pub fn remove_all(db: &Db, owner: Owner) -> Result<()> {
    db.execute("DELETE FROM jobs WHERE owner = ?1", [owner])?;
    Ok(())
}

pub fn find(db: &Db, owner: Owner, kind: &str, subject: &str) -> Result<Option<Job>> {
    let sql = format!("SELECT {COLUMNS} FROM jobs WHERE subject = ?1 AND owner = ?2 AND kind = ?3");
    db.first(&sql, params![subject, owner, kind], from_row)
}

/// Saves what the job needs on its next run; `None` clears it.
pub fn save_progress(db: &Db, job: &Job, progress: Option<&str>) -> Result<()> {
    db.execute("UPDATE jobs SET progress = ?2 WHERE id = ?1", params![job.id, progress])?;
    Ok(())
}

/// Ends a run.
pub fn finish(db: &Db, job: &Job, next: Next) -> Result<()> {
    let attempts = match next {
        Next::Done | Next::Again(_) | Next::Progressed => 0,
        Next::Keep | Next::Wait(_) => job.attempts,
        Next::Retry(_) | Next::Failed => job.attempts + 1,
    };
    let was_woken = db.exists("SELECT 1 FROM jobs WHERE id = ?1 AND wakes <> ?2", [job.id, job.wakes])?;
    if was_woken {
        let sql = "UPDATE jobs SET state = 'due', run_at = ?2, attempts = ?3 WHERE id = ?1";
        db.execute(sql, params![job.id, db.millis(), attempts])?;
        return Ok(());
    }
    let (state, run_at) = match next {
        Next::Done => {
            db.execute("DELETE FROM jobs WHERE id = ?1", [job.id])?;
            return Ok(());
        }
        Next::Keep | Next::Progressed => ("due", db.now),
        Next::Again(time) | Next::Wait(time) | Next::Retry(time) => ("waiting", time),
        Next::Failed => ("failed", db.now),
    };
    let rank = if let Next::Again(time) = next { time } else { job.rank };
    let sql = "UPDATE jobs SET state = ?2, run_at = ?3, rank = ?4, attempts = ?5 WHERE id = ?1";
    db.execute(sql, params![job.id, state, run_at.as_millisecond(), rank.as_millisecond(), attempts])?;
    Ok(())
}

pub fn counts(db: &Db) -> Result<Counts> {
    let mut counts = Counts { due: arrivals::count_with_job(db)?, ..Counts::default() };
    let sql = "
        SELECT iif(l.paused OR l.held_until > ?1, 'waiting', 'due') AS state,
            (SELECT count(*) FROM jobs WHERE state = 'due' AND owner = l.owner AND lane = l.lane) AS count FROM lanes l
        UNION ALL
        SELECT state, count(*) FROM jobs WHERE state <> 'due' GROUP BY state";
    db.each(sql, [db.millis()], |row| {
        let count: i64 = row.get("count")?;
        match row.get::<String>("state")?.as_str() {
            "due" => counts.due += count,
            "running" => counts.running += count,
            "failed" => counts.failed += count,
            _ => counts.waiting += count,
        }
        Ok(())
    })?;
    Ok(counts)
}

/// Of the jobs that are first in a lane that may run, when the earliest became due.
pub fn next_due_since(db: &Db) -> Result<Option<Timestamp>> {
    let sql = "SELECT min((SELECT run_at FROM jobs WHERE state = 'due' AND owner = l.owner AND lane = l.lane
        ORDER BY rank, id LIMIT 1)) FROM lanes l WHERE NOT paused";
    db.time(sql, [])
}

pub(super) fn earliest_waiting(db: &Db) -> Result<Option<Timestamp>> {
    db.time("SELECT run_at FROM jobs WHERE state <> 'due' AND state = 'waiting' ORDER BY run_at", [])
}

/// Makes due the waiting jobs whose time has come.
pub(super) fn end_waits(db: &Db) -> Result<()> {
    let sql = "UPDATE jobs SET state = 'due' WHERE state <> 'due' AND state = 'waiting' AND run_at <= ?1";
    db.execute(sql, [db.millis()])?;
    Ok(())
}

pub(super) fn wake_waiting(db: &Db) -> Result<()> {
    // The first condition lets SQLite use the partial index.
    db.execute("UPDATE jobs SET state = 'due', run_at = ?1 WHERE state <> 'due' AND state = 'waiting'", [db.millis()])?;
    Ok(())
}

/// Marks the lane's first due job as running.
pub(super) fn start_next(db: &Db, lane: LaneId) -> Result<Option<Job>> {
    let sql = format!("SELECT {COLUMNS} FROM jobs WHERE state = 'due' AND owner = ?1 AND lane = ?2 ORDER BY rank, id");
    let job = db.first(&sql, params![lane.owner, lane.lane], from_row)?;
    if let Some(job) = &job {
        db.execute("UPDATE jobs SET state = 'running' WHERE id = ?1", [job.id])?;
    }
    Ok(job)
}

/// Makes due again the jobs that are marked as running and are not.
pub(super) fn release_all_but(db: &Db, running: &[i64]) -> Result<()> {
    db.execute(
        "UPDATE jobs SET state = 'due'
         WHERE state <> 'due' AND state = 'running' AND id NOT IN (SELECT value FROM json_each(?1))",
        [json_array(running)],
    )?;
    Ok(())
}

/// Whether it is running, or is to run as soon as its lane allows.
pub fn is_due(db: &Db, owner: Owner, kind: &str, subject: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM jobs WHERE subject = ?1 AND owner = ?2 AND kind = ?3 AND state IN ('due', 'running')";
    db.exists(sql, params![subject, owner, kind])
}

/// Whether the lane has a job of one of these kinds that is due.
pub fn any_due(db: &Db, lane: LaneId, kinds: &[&str]) -> Result<bool> {
    let sql = "SELECT 1 FROM jobs WHERE state = 'due' AND owner = ?1 AND lane = ?2
               AND kind IN (SELECT value FROM json_each(?3))";
    db.exists(sql, params![lane.owner, lane.lane, json_array(kinds)])
}

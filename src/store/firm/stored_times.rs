//! Noticing that the clock has gone back, and correcting the times that were stored while it was ahead.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::server_settings;
use crate::store::Db;

/// The latest time is written no more often than this.
const PRECISION_MILLIS: i64 = 60_000;

/// Each records something that has happened, and decides a wait or a comparison.
const PAST_TIMES: [(&str, &str); 14] = [
    ("jobs", "created_at"),
    ("jobs", "rank"),
    ("problems", "since"),
    ("alerts_sent", "held_at"),
    ("delivery_counts", "last_at"),
    ("settings_history", "at"),
    ("companies", "records_lost_until"),
    ("installation", "taken_over_at"),
    ("installation", "known_until"),
    ("documents", "created_at"),
    ("subscriptions", "read_at"),
    ("subscription_writes", "created_at"),
    ("sessions", "created_at"),
    ("sessions", "last_seen_at"),
];

/// Records that the clock has shown this time.
pub fn note(db: &Db, time: Timestamp) -> Result<()> {
    let sql = "UPDATE installation SET latest_time = ?1 WHERE latest_time < ?1 - ?2";
    db.execute(sql, [time.as_millisecond(), PRECISION_MILLIS])?;
    let sql = "UPDATE installation SET trusted_settings = (SELECT max(id) FROM settings_history)
               WHERE NOT clock_in_doubt AND trusted_settings <> (SELECT max(id) FROM settings_history)";
    db.execute(sql, [])?;
    Ok(())
}

/// Whether the clock has shown a later time than now.
pub fn are_ahead(db: &Db) -> Result<bool> {
    db.exists("SELECT 1 FROM installation WHERE latest_time > ?1 + ?2", [db.millis(), PRECISION_MILLIS])
}

/// The times are left as they are for now, since it may be the clock that has just gone wrong.
pub fn mark_for_correction(db: &Db) -> Result<()> {
    db.execute("UPDATE installation SET latest_time = ?1, clock_in_doubt = 1", [db.millis()])?;
    Ok(())
}

pub fn need_correction(db: &Db) -> Result<bool> {
    db.exists("SELECT 1 FROM installation WHERE clock_in_doubt", [])
}

/// Brings back every time that has not come. The clock must be known to be right.
pub fn correct(db: &Db, recovery_wait: Duration) -> Result<()> {
    let now = [db.millis()];
    for (table, column) in PAST_TIMES {
        db.execute(&format!("UPDATE {table} SET {column} = ?1 WHERE {column} > ?1"), now)?;
    }
    // Settings that a slow clock dated too early would seem not to have covered the sales made under them.
    db.execute("UPDATE settings_history SET at = ?1 WHERE id > (SELECT trusted_settings FROM installation)", now)?;
    let end_of_wait = (db.now + recovery_wait).as_millisecond();
    db.execute("UPDATE documents SET search_not_before = ?1 WHERE search_not_before > ?1", [end_of_wait])?;
    // It is not known where such a list was really read up to, so it is read again from its start.
    let sql = "UPDATE sync_cursors SET covers_from = NULL, covers_to = NULL, read_at = NULL, settled = 0
               WHERE covers_to > ?1 + ?2";
    db.execute(sql, [db.millis(), PRECISION_MILLIS])?;
    db.execute("UPDATE installation SET clock_in_doubt = 0", [])?;
    // A running server holds some of these times with the settings.
    server_settings::raise_revision(db)?;
    db.execute("UPDATE companies SET revision = (SELECT revision FROM settings_revision)", [])?;
    Ok(())
}

//! Stripe's events, by id and type only, and counts of the deliveries that caused no work.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use crate::store::{CompanyId, Db, Row, json_array, sql_text_enum};

sql_text_enum! {
    pub enum EventState { Processing, Processed, Ignored, Failed }
}

sql_text_enum! {
    /// Why a delivery caused no work.
    pub enum IgnoredDelivery { BadSignature, StaleSignature, Malformed, UnusedType, ThinEvent, OtherMode, UnknownAccount }
}

pub struct NewEvent {
    pub company_id: CompanyId,
    pub stripe_id: String,
    pub kind: String,
    /// `None` when it is kept only to be listed.
    pub job_kind: Option<String>,
    pub subject: String,
    pub created_at: Timestamp,
    /// When the payment succeeded, if this event is the one that says so. Its job keeps it.
    pub paid_at: Option<Timestamp>,
}

pub struct EventRow {
    pub id: i64,
    pub company_id: CompanyId,
    pub stripe_id: String,
    pub kind: String,
    pub job_kind: Option<String>,
    pub subject: String,
    pub created_at: Timestamp,
    pub received_at: Timestamp,
    pub swept: bool,
    pub state: EventState,
}

pub struct DeliveryCount {
    pub outcome: IgnoredDelivery,
    pub count: i64,
    pub last_at: Timestamp,
}

pub(in crate::store) const SELECT: &str = "
    SELECT e.id, e.company_id, e.stripe_id, e.type, e.job_kind, e.subject, e.created_at, e.received_at, e.swept,
        CASE WHEN e.job_kind IS NULL THEN 'ignored' WHEN j.id IS NULL THEN 'processed'
             WHEN j.state = 'failed' THEN 'failed' ELSE 'processing' END AS state
    FROM events e LEFT JOIN jobs j
        ON j.subject = e.subject AND j.owner = e.company_id AND j.kind = e.job_kind AND j.created_at <= e.received_at";

pub(in crate::store) fn from_row(row: &Row) -> Result<EventRow> {
    Ok(EventRow {
        id: row.get("id")?,
        company_id: row.get("company_id")?,
        stripe_id: row.get("stripe_id")?,
        kind: row.get("type")?,
        job_kind: row.get("job_kind")?,
        subject: row.get("subject")?,
        created_at: row.time("created_at")?,
        received_at: row.time("received_at")?,
        swept: row.get("swept")?,
        state: row.parse("state")?,
    })
}

/// Whether it is new.
pub fn insert(db: &Db, event: &NewEvent, swept: bool) -> Result<bool> {
    let NewEvent { company_id, stripe_id, kind, job_kind, subject, created_at, .. } = event;
    let added = db.execute(
        "INSERT OR IGNORE INTO events (company_id, stripe_id, type, job_kind, subject, created_at, received_at, swept)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        params![company_id, stripe_id, kind, job_kind, subject, created_at.as_millisecond(), db.millis(), swept],
    )?;
    Ok(added == 1)
}

pub fn find(db: &Db, company: CompanyId, stripe_id: &str) -> Result<Option<EventRow>> {
    db.first(&format!("{SELECT} WHERE e.stripe_id = ?1 AND e.company_id = ?2"), params![stripe_id, company], from_row)
}

/// When a webhook last brought the company an event.
pub fn last_delivery(db: &Db, company: CompanyId) -> Result<Option<Timestamp>> {
    let sql = "SELECT received_at FROM events WHERE company_id = ?1 AND NOT swept ORDER BY id DESC LIMIT 1";
    db.time(sql, [company])
}

/// The time of the latest payment's event that the sweep found overdue, unless a webhook has brought any since.
pub fn last_missed_payment(
    db: &Db,
    company: CompanyId,
    grace: std::time::Duration,
    optional_types: &[&str],
) -> Result<Option<Timestamp>> {
    let sql = "SELECT iif(swept, created_at, NULL) FROM events WHERE company_id = ?1 AND (NOT swept
                   OR (job_kind IN ('invoice', 'payment', 'checkout') AND received_at - created_at > ?2
                       AND type NOT IN (SELECT value FROM json_each(?3))))
               ORDER BY id DESC LIMIT 1";
    db.time(sql, params![company, grace.as_millis() as i64, json_array(optional_types)])
}

pub fn count_ignored_deliveries(db: &Db, company: CompanyId, outcome: IgnoredDelivery, count: i64) -> Result<()> {
    db.execute(
        "INSERT INTO delivery_counts (company_id, outcome, count, last_at) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT DO UPDATE SET count = count + ?3, last_at = ?4",
        params![company, outcome, count, db.millis()],
    )?;
    Ok(())
}

pub fn ignored_deliveries(db: &Db, company: CompanyId) -> Result<Vec<DeliveryCount>> {
    db.all("SELECT outcome, count, last_at FROM delivery_counts WHERE company_id = ?1", [company], |row| {
        Ok(DeliveryCount { outcome: row.parse("outcome")?, count: row.get("count")?, last_at: row.time("last_at")? })
    })
}

/// Looks at the next `batch` events after the id `after`, and deletes those received before `cutoff` whose job is done.
/// A company's last delivery stays, to tell when it was. Returns the id to go on from, while there may be more.
pub fn prune(db: &Db, after: i64, cutoff: Timestamp, batch: u32) -> Result<Option<i64>> {
    let cutoff = cutoff.as_millisecond();
    let sql = "SELECT max(id) FROM (SELECT id, received_at FROM events WHERE id > ?1 ORDER BY id LIMIT ?2)
               HAVING min(received_at) < ?3";
    let last = db.value(sql, params![after, batch, cutoff])?;
    db.execute(
        "DELETE FROM events AS e WHERE id > ?1 AND id <= ?2 AND received_at < ?3
            AND NOT EXISTS (SELECT 1 FROM jobs j
                WHERE j.subject = e.subject AND j.owner = e.company_id AND j.kind = e.job_kind)
            AND (swept OR EXISTS (SELECT 1 FROM events l WHERE l.company_id = e.company_id AND l.id > e.id AND NOT l.swept))",
        params![after, last, cutoff],
    )?;
    Ok(last)
}

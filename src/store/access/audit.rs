//! Who did what. Triggers refuse any change to a row.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use crate::store::{CompanyId, Db, Row};

/// The actor of a failed sign-in whose address belongs to nobody. What they typed could be a password.
pub const STRANGER: &str = "stranger";

pub struct AuditEntry {
    pub id: i64,
    pub at: Timestamp,
    pub actor: String,
    pub company_id: Option<CompanyId>,
    /// The company's name.
    pub company: Option<String>,
    pub action: String,
    pub subject: String,
}

#[derive(Default)]
pub struct AuditFilter {
    pub company: Option<CompanyId>,
    pub actor: Option<String>,
    pub action: Option<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// An entry's id.
    pub before: Option<i64>,
}

const SELECT: &str = "SELECT id, at, actor, company_id, (SELECT name FROM companies WHERE id = company_id) AS company,
    action, subject FROM audit";

fn from_row(row: &Row) -> Result<AuditEntry> {
    Ok(AuditEntry {
        id: row.get("id")?,
        at: row.time("at")?,
        actor: row.get("actor")?,
        company_id: row.get("company_id")?,
        company: row.get("company")?,
        action: row.get("action")?,
        subject: row.get("subject")?,
    })
}

/// Newest first.
pub fn latest(db: &Db, filter: &AuditFilter, limit: usize) -> Result<Vec<AuditEntry>> {
    let AuditFilter { company, actor, action, since, until, before } = filter;
    // Written out for each case, so that SQLite can use the indexes.
    let of_company = if company.is_some() { "company_id = ?1" } else { "?1 IS NULL" };
    let of_action = if action.is_some() { "action = ?2" } else { "?2 IS NULL" };
    let sql = format!(
        "{SELECT} WHERE {of_company} AND {of_action} AND (?3 IS NULL OR actor = ?3) AND at >= ?4 AND at < ?5 AND id < ?6
         ORDER BY id DESC LIMIT ?7"
    );
    let since = since.map_or(i64::MIN, Timestamp::as_millisecond);
    let until = until.map_or(i64::MAX, Timestamp::as_millisecond);
    db.all(&sql, params![company, action, actor, since, until, before.unwrap_or(i64::MAX), limit as i64], from_row)
}

pub fn get(db: &Db, id: i64) -> Result<Option<AuditEntry>> {
    db.first(&format!("{SELECT} WHERE id = ?1"), [id], from_row)
}

pub fn latest_id(db: &Db) -> Result<i64> {
    Ok(db.value("SELECT max(id) FROM audit", [])?.unwrap_or(0))
}

/// Streams the entries after one id, up to and including another, newest first.
pub fn each_between(db: &Db, after: i64, last: i64, mut visit: impl FnMut(AuditEntry)) -> Result<()> {
    db.each(&format!("{SELECT} WHERE id > ?1 AND id <= ?2 ORDER BY id DESC"), [after, last], |row| {
        visit(from_row(row)?);
        Ok(())
    })
}

/// Each that was ever recorded. It leaps through the index from one to the next.
pub fn actions(db: &Db) -> Result<Vec<String>> {
    let sql = "WITH RECURSIVE found (action) AS (
            SELECT min(action) FROM audit
            UNION ALL SELECT (SELECT min(action) FROM audit WHERE action > found.action) FROM found WHERE action IS NOT NULL)
        SELECT action FROM found WHERE action IS NOT NULL";
    db.values(sql, [])
}

/// The time and the text of the first entry, which every copy of one database shares.
pub fn origin(db: &Db) -> Result<Option<String>> {
    db.value("SELECT concat_ws(' ', at, actor, action, subject) FROM audit ORDER BY id LIMIT 1", [])
}

/// `action` has the message `audit-{action}`. The subject is an id or a name of ours, never a buyer's data.
pub fn record(db: &Db, actor: &str, company: Option<CompanyId>, action: &str, subject: &str) -> Result<()> {
    let sql = "INSERT INTO audit (at, actor, company_id, action, subject) VALUES (?1, ?2, ?3, ?4, ?5)";
    db.execute(sql, params![db.millis(), actor, company, action, subject])?;
    Ok(())
}

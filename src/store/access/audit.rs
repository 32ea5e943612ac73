//! Who did what. Triggers refuse any change to a row.

use anyhow::Result;
use rusqlite::params;

use crate::store::{CompanyId, Db};

pub struct AuditEntry {
    pub id: i64,
    pub at: jiff::Timestamp,
    pub actor: String,
    /// The company's name.
    pub company: Option<String>,
    pub action: String,
    pub subject: String,
}

/// Newest first.
pub fn latest(db: &Db, company: Option<CompanyId>, before: Option<i64>, limit: usize) -> Result<Vec<AuditEntry>> {
    let sql = format!(
        "SELECT id, at, actor, (SELECT name FROM companies WHERE id = company_id) AS company, action, subject FROM audit
         WHERE {} AND id < ?2 ORDER BY id DESC LIMIT ?3",
        if company.is_some() { "company_id = ?1" } else { "?1 IS NULL" }
    );
    db.all(&sql, params![company, before.unwrap_or(i64::MAX), limit as i64], |row| {
        Ok(AuditEntry {
            id: row.get("id")?,
            at: row.time("at")?,
            actor: row.get("actor")?,
            company: row.get("company")?,
            action: row.get("action")?,
            subject: row.get("subject")?,
        })
    })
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

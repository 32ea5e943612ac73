//! Who did what. Triggers refuse any change to a row.

use anyhow::Result;
use rusqlite::params;

use super::{CompanyId, Db};

/// `action` has the message `audit-{action}`. The subject is an id or a name of ours, never a buyer's data.
pub fn record(db: &Db, actor: &str, company: Option<CompanyId>, action: &str, subject: &str) -> Result<()> {
    let sql = "INSERT INTO audit (at, actor, company_id, action, subject) VALUES (?1, ?2, ?3, ?4, ?5)";
    db.execute(sql, params![db.millis(), actor, company, action, subject]).map(drop)
}

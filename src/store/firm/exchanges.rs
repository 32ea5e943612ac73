//! The outlines of each company's latest failed calls, for the support bundle.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;
use serde_json::Value;

use crate::store::{CompanyId, Db, to_json};

const MAX_KEPT: u32 = 50;

#[derive(Serialize)]
pub struct FailedExchange {
    pub first_at: Timestamp,
    pub last_at: Timestamp,
    #[serde(flatten)]
    pub outline: Value,
}

/// Calls with the same outline share a row.
pub fn record(db: &Db, company: CompanyId, outline: &Value) -> Result<()> {
    db.execute(
        "INSERT INTO failed_exchanges VALUES (?1, ?2, ?3, ?3) ON CONFLICT DO UPDATE SET last_at = ?3",
        params![company, to_json(outline), db.millis()],
    )?;
    db.execute(
        "DELETE FROM failed_exchanges WHERE rowid IN (SELECT rowid FROM failed_exchanges WHERE company_id = ?1
            ORDER BY last_at DESC, rowid DESC LIMIT -1 OFFSET ?2)",
        params![company, MAX_KEPT],
    )?;
    Ok(())
}

/// Newest first.
pub fn of_company(db: &Db, company: CompanyId) -> Result<Vec<FailedExchange>> {
    let sql = "SELECT first_at, last_at, outline FROM failed_exchanges WHERE company_id = ?1
               ORDER BY last_at DESC, rowid DESC";
    db.all(sql, [company], |row| {
        Ok(FailedExchange {
            first_at: row.time("first_at")?,
            last_at: row.time("last_at")?,
            outline: row.stored("outline")?,
        })
    })
}

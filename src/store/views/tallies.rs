//! Counts for the metrics, each from an index.

use std::collections::HashMap;

use anyhow::Result;
use jiff::civil::Date;
use rusqlite::params;

use crate::store::billing::refunds::CREDIT_IS_OPEN;
use crate::store::{CompanyId, Db};

/// Final documents of that date, by type.
pub fn issued_on(db: &Db, company: CompanyId, day: Date) -> Result<Vec<(String, i64)>> {
    let sql = "SELECT kind, count(*) AS count FROM documents
               WHERE company_id = ?1 AND date = ?2 AND step = 'final' GROUP BY kind";
    db.all(sql, params![company, day.to_string()], |row| Ok((row.get("kind")?, row.get("count")?)))
}

/// Credit notes that are proposed or in review.
pub fn open_credits(db: &Db) -> Result<HashMap<CompanyId, i64>> {
    let sql = format!(
        "SELECT company_id, count(*) AS count FROM refunds INDEXED BY refunds_open
         WHERE {CREDIT_IS_OPEN} AND credit <> 'approved' GROUP BY company_id"
    );
    let counts = db.all(&sql, [], |row| Ok((row.get("company_id")?, row.get("count")?)))?;
    Ok(counts.into_iter().collect())
}

pub fn open_findings(db: &Db) -> Result<i64> {
    Ok(db.value("SELECT count(*) FROM findings WHERE explained_by IS NULL", [])?.unwrap_or_default())
}

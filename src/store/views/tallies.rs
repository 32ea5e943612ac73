//! Counts for the metrics, each from an index.

use std::collections::HashMap;

use anyhow::Result;
use jiff::civil::Date;
use rusqlite::params;

use crate::store::{CompanyId, Db};

/// Final documents of that date, by type.
pub fn issued_on(db: &Db, company: CompanyId, day: Date) -> Result<Vec<(String, i64)>> {
    let sql =
        "SELECT kind, count(*) FROM documents WHERE company_id = ?1 AND date = ?2 AND step = 'final' GROUP BY kind";
    db.all(sql, params![company, day.to_string()], |row| Ok(row.try_into()?))
}

/// Credit notes that are proposed or in review.
pub fn open_credits(db: &Db) -> Result<HashMap<CompanyId, i64>> {
    let sql = "SELECT company_id, count(*) FROM refunds INDEXED BY refunds_open
               WHERE credit IN ('proposed', 'approved', 'review') AND credit <> 'approved' GROUP BY company_id";
    Ok(db.all(sql, [], |row| Ok(<(CompanyId, i64)>::try_from(row)?))?.into_iter().collect())
}

pub fn open_findings(db: &Db) -> Result<i64> {
    Ok(db.value("SELECT count(*) FROM findings WHERE explained_by IS NULL", [])?.unwrap_or_default())
}

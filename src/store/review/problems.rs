//! What stops a whole company: one row however many sales it holds up.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::params;

use crate::store::database::sealed::PROBLEM_DETAIL;
use crate::store::{CompanyId, Db, sql_text_enum};

sql_text_enum! {
    pub enum ProblemCode {
        StripeCredentialsRejected,
        StripeUnavailable,
        ProviderCredentialsRejected,
        ProviderUnavailable,
        ProviderQuota,
        AccountShared,
    }
}

pub struct Problem {
    pub id: i64,
    pub company_id: CompanyId,
    pub code: ProblemCode,
    pub since: Timestamp,
}

/// With a `job_kind`, only that kind of job can show that the problem is gone.
pub fn raise(db: &Db, company: CompanyId, code: ProblemCode, job_kind: Option<&str>, detail: &str) -> Result<()> {
    let id: Option<i64> = db.value(
        "INSERT INTO problems (company_id, code, job_kind, since) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT DO UPDATE SET since = since RETURNING id",
        params![company, code, job_kind.unwrap_or_default(), db.millis()],
    )?;
    db.seal(PROBLEM_DETAIL, id.context("the problem was not saved")?, &detail.to_owned())
}

pub fn clear(db: &Db, company: CompanyId, code: ProblemCode, job_kind: &str) -> Result<()> {
    let sql = "DELETE FROM problems WHERE company_id = ?1 AND code = ?2 AND job_kind IN ('', ?3)";
    db.execute(sql, params![company, code, job_kind])?;
    Ok(())
}

/// Of every company, oldest first.
pub fn all(db: &Db) -> Result<Vec<Problem>> {
    let sql = "SELECT id, company_id, code, min(since) AS since FROM problems GROUP BY company_id, code ORDER BY since";
    db.all(sql, [], |row| {
        Ok(Problem {
            id: row.get("id")?,
            company_id: row.get("company_id")?,
            code: row.parse("code")?,
            since: row.time("since")?,
        })
    })
}

pub fn of_company(db: &Db, company: CompanyId) -> Result<Vec<ProblemCode>> {
    db.all("SELECT DISTINCT code FROM problems WHERE company_id = ?1 ORDER BY code", [company], |row| row.parse("code"))
}

/// The service's own words.
pub fn detail(db: &Db, id: i64) -> Result<Option<String>> {
    db.unseal(PROBLEM_DETAIL, id)
}

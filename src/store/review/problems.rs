//! What stops a whole company: one row however many sales it holds up. A problem of `SERVER` stops every company.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::params;

use crate::store::database::sealed::PROBLEM_DETAIL;
use crate::store::{CompanyId, Db, SERVER, sql_text_enum};

sql_text_enum! {
    pub enum ProblemCode {
        StripeCredentialsRejected,
        StripeUnavailable,
        ProviderCredentialsRejected,
        ProviderUnavailable,
        ProviderQuota,
        AccountShared,
        ProviderNifDiffers,
        ClockWrong,
        TakeoverUnconfirmed,
        AnotherServer,
    }
}

impl ProblemCode {
    /// Those that end when a person confirms that no other server runs on this data.
    pub const AWAIT_TAKEOVER: [Self; 2] = [Self::TakeoverUnconfirmed, Self::AnotherServer];

    pub fn awaits_takeover(&self) -> bool {
        Self::AWAIT_TAKEOVER.contains(self)
    }

    /// The other explanation for a service that fails every request. Only the latest of the two is kept.
    pub fn alternative(self) -> Option<Self> {
        match self {
            Self::StripeCredentialsRejected => Some(Self::StripeUnavailable),
            Self::StripeUnavailable => Some(Self::StripeCredentialsRejected),
            Self::ProviderCredentialsRejected => Some(Self::ProviderUnavailable),
            Self::ProviderUnavailable => Some(Self::ProviderCredentialsRejected),
            Self::ProviderQuota
            | Self::AccountShared
            | Self::ProviderNifDiffers
            | Self::ClockWrong
            | Self::TakeoverUnconfirmed
            | Self::AnotherServer => None,
        }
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

/// Its own, and the server's.
pub fn of_company(db: &Db, company: CompanyId) -> Result<Vec<ProblemCode>> {
    let sql = "SELECT DISTINCT code FROM problems WHERE company_id IN (?1, ?2) ORDER BY code";
    db.all(sql, [company, SERVER], |row| row.parse("code"))
}

/// Whether the server issues nothing until a person confirms that it is the only one.
pub fn awaits_takeover(db: &Db) -> Result<bool> {
    Ok(of_company(db, SERVER)?.iter().any(ProblemCode::awaits_takeover))
}

/// The service's own words.
pub fn detail(db: &Db, id: i64) -> Result<Option<String>> {
    db.unseal(PROBLEM_DETAIL, id)
}

//! Which months' summaries were mailed to a company's owner, so that none goes twice by itself.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use crate::fiscal::calendar::Month;
use crate::store::{CompanyId, Db, sql_text_enum};

sql_text_enum! {
    /// Each has the message `summary-state-{name}`.
    pub enum Delivery {
        Due,
        Sent,
        Refused,
        /// It is being sent, or the exchange broke off.
        Unknown,
    }
}

pub struct Mailing {
    pub delivery: Delivery,
    /// How often it was asked for.
    pub requests: i64,
    pub changed_at: Timestamp,
}

pub fn get(db: &Db, company: CompanyId, month: Month) -> Result<Option<Mailing>> {
    let sql = "SELECT state, requests, changed_at FROM owner_summaries WHERE company_id = ?1 AND month = ?2";
    db.first(sql, params![company, month.to_string()], |row| {
        Ok(Mailing {
            delivery: row.parse("state")?,
            requests: row.get("requests")?,
            changed_at: row.time("changed_at")?,
        })
    })
}

pub fn ask(db: &Db, company: CompanyId, month: Month) -> Result<()> {
    let sql =
        "INSERT INTO owner_summaries (company_id, month, state, requests, changed_at) VALUES (?1, ?2, 'due', 1, ?3)
               ON CONFLICT DO UPDATE SET state = 'due', requests = requests + 1, changed_at = ?3";
    db.execute(sql, params![company, month.to_string(), db.millis()])?;
    Ok(())
}

pub fn set(db: &Db, company: CompanyId, month: Month, delivery: Delivery) -> Result<()> {
    let sql = "UPDATE owner_summaries SET state = ?3, changed_at = ?4 WHERE company_id = ?1 AND month = ?2";
    db.execute(sql, params![company, month.to_string(), delivery, db.millis()])?;
    Ok(())
}

/// Drops one that has not gone yet.
pub fn withdraw(db: &Db, company: CompanyId, month: Month) -> Result<()> {
    let sql = "DELETE FROM owner_summaries WHERE company_id = ?1 AND month = ?2 AND state = 'due'";
    db.execute(sql, params![company, month.to_string()])?;
    Ok(())
}

/// Gives a restored database what the later one had sent, or may have.
pub fn copy_sent(later: &Db, later_id: CompanyId, db: &Db, id: CompanyId) -> Result<()> {
    let sql = "SELECT month, state, requests, changed_at FROM owner_summaries WHERE company_id = ?1 AND state <> 'due'";
    later.each(sql, [later_id], |row| {
        let month: String = row.get("month")?;
        let state: String = row.get("state")?;
        let requests: i64 = row.get("requests")?;
        let changed_at: i64 = row.get("changed_at")?;
        let sql = "INSERT OR REPLACE INTO owner_summaries (company_id, month, state, requests, changed_at)
                   VALUES (?1, ?2, ?3, ?4, ?5)";
        db.execute(sql, params![id, month, state, requests, changed_at])?;
        Ok(())
    })
}

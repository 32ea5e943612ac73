//! A company's latest rehearsal, and the payments that it has yet to plan.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;

use crate::fiscal::rehearsal::Tally;
use crate::store::{CompanyId, Db, to_json};
use crate::words::Args;

#[derive(Clone, Debug, Serialize)]
pub struct Rehearsal {
    /// Rises with each rehearsal of the company.
    pub number: u32,
    pub days: u16,
    pub started_at: Timestamp,
    pub started_by: String,
    /// Of the company's settings, when it started.
    pub revision: i64,
    pub stage: Stage,
    /// Failed runs in a row.
    pub failures: u32,
    pub tally: Tally,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// With the id after which the next page starts.
    ListingInvoices(Option<String>),
    ListingPayments(Option<String>),
    Planning,
    Finished,
    /// By a person.
    Stopped,
    /// With the arguments of the message `failure`.
    Failed(Args),
}

/// An invoice or a payment to plan.
pub struct Item {
    pub stripe_id: String,
    pub at: Timestamp,
}

impl Rehearsal {
    pub fn is_running(&self) -> bool {
        matches!(self.stage, Stage::ListingInvoices(_) | Stage::ListingPayments(_) | Stage::Planning)
    }
}

pub fn get(db: &Db, company: CompanyId) -> Result<Option<Rehearsal>> {
    db.first("SELECT rehearsal FROM rehearsals WHERE company_id = ?1", [company], |row| row.stored("rehearsal"))
}

/// One that has ended keeps no items.
pub fn save(db: &Db, company: CompanyId, rehearsal: &Rehearsal) -> Result<()> {
    if !rehearsal.is_running() {
        db.execute("DELETE FROM rehearsal_items WHERE company_id = ?1", [company])?;
    }
    db.execute("INSERT OR REPLACE INTO rehearsals VALUES (?1, ?2)", params![company, to_json(rehearsal)])?;
    Ok(())
}

/// Adds the item, unless it is there already.
pub fn add_item(db: &Db, company: CompanyId, item: &Item) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO rehearsal_items (company_id, stripe_id, at) VALUES (?1, ?2, ?3)";
    db.execute(sql, params![company, item.stripe_id, item.at.as_millisecond()])?;
    Ok(())
}

/// The oldest that are not done, since the thresholds depend on the order.
pub fn next_items(db: &Db, company: CompanyId, limit: u32) -> Result<Vec<Item>> {
    let sql = "SELECT stripe_id, at FROM rehearsal_items WHERE company_id = ?1 AND NOT done ORDER BY at LIMIT ?2";
    db.all(sql, params![company, limit], |row| Ok(Item { stripe_id: row.get("stripe_id")?, at: row.time("at")? }))
}

pub fn finish_item(db: &Db, company: CompanyId, stripe_id: &str) -> Result<()> {
    let sql = "UPDATE rehearsal_items SET done = 1 WHERE company_id = ?1 AND stripe_id = ?2";
    db.execute(sql, params![company, stripe_id])?;
    Ok(())
}

/// Of the items found so far.
pub fn percent_done(db: &Db, company: CompanyId) -> Result<i64> {
    let sql = "SELECT 100 * sum(done) / count(*) FROM rehearsal_items WHERE company_id = ?1";
    Ok(db.value(sql, [company])?.unwrap_or(0))
}

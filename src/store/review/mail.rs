//! What has been mailed, so that nothing is said twice.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use crate::store::{CompanyId, Db};

pub fn has_notice(db: &Db, company: CompanyId, invoice: &str) -> Result<bool> {
    db.exists("SELECT 1 FROM buyer_notices WHERE company_id = ?1 AND invoice = ?2", params![company, invoice])
}

pub fn add_notice(db: &Db, company: CompanyId, invoice: &str) -> Result<()> {
    db.execute("INSERT INTO buyer_notices VALUES (?1, ?2)", params![company, invoice])?;
    Ok(())
}

pub fn remove_notice(db: &Db, company: CompanyId, invoice: &str) -> Result<()> {
    db.execute("DELETE FROM buyer_notices WHERE company_id = ?1 AND invoice = ?2", params![company, invoice])?;
    Ok(())
}

pub fn was_told(db: &Db, recipient: &str, topic: &str) -> Result<bool> {
    db.exists("SELECT 1 FROM alerts_sent WHERE recipient = ?1 AND topic = ?2", [recipient, topic])
}

/// Notes that the recipient knows of the topic, and that it still holds.
pub fn mark_told(db: &Db, recipient: &str, topic: &str) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO alerts_sent VALUES (?1, ?2, ?3)";
    db.execute(sql, params![recipient, topic, db.millis()])?;
    Ok(())
}

/// Forgets the topics that have not been open since then, so that they are mailed again if they return.
pub fn forget_before(db: &Db, time: Timestamp) -> Result<()> {
    db.execute("DELETE FROM alerts_sent WHERE held_at < ?1", [time.as_millisecond()])?;
    Ok(())
}

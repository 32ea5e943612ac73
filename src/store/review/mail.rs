//! What has been mailed, so that nothing is said twice.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use crate::store::{CompanyId, Db};

pub fn has_notice(db: &Db, company: CompanyId, invoice: &str) -> Result<bool> {
    db.exists("SELECT 1 FROM buyer_notices WHERE company_id = ?1 AND invoice = ?2", params![company, invoice])
}

pub fn set_notice(db: &Db, company: CompanyId, invoice: &str, sent: bool) -> Result<()> {
    let sql = match sent {
        true => "INSERT INTO buyer_notices VALUES (?1, ?2)",
        false => "DELETE FROM buyer_notices WHERE company_id = ?1 AND invoice = ?2",
    };
    db.execute(sql, params![company, invoice]).map(drop)
}

pub fn was_told(db: &Db, recipient: &str, topic: &str) -> Result<bool> {
    db.exists("SELECT 1 FROM alerts_sent WHERE recipient = ?1 AND topic = ?2", [recipient, topic])
}

/// Notes that the recipient knows of the topic, and that it still holds.
pub fn mark_told(db: &Db, recipient: &str, topic: &str) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO alerts_sent VALUES (?1, ?2, ?3)";
    db.execute(sql, params![recipient, topic, db.millis()]).map(drop)
}

/// Forgets the topics that have not held since then, so that their return is news.
pub fn forget_before(db: &Db, time: Timestamp) -> Result<()> {
    db.execute("DELETE FROM alerts_sent WHERE held_at < ?1", [time.as_millisecond()]).map(drop)
}

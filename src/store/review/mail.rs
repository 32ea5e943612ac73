//! What has been mailed, so that nothing is said twice.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use crate::store::billing::sales::IS_OPEN;
use crate::store::{CompanyId, Db, SaleId};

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

/// When the recipient was told of each sale under this topic.
pub fn sales_told(db: &Db, recipient: &str, topic: &str) -> Result<HashMap<SaleId, Timestamp>> {
    let sql = "SELECT sale_id, told_at FROM alerted_sales WHERE recipient = ?1 AND topic = ?2";
    let told = db.all(sql, [recipient, topic], |row| Ok((row.get("sale_id")?, row.time("told_at")?)))?;
    Ok(told.into_iter().collect())
}

pub fn mark_sales_told(db: &Db, recipient: &str, topic: &str, sales: &[SaleId]) -> Result<()> {
    for sale in sales {
        let sql = "INSERT OR REPLACE INTO alerted_sales VALUES (?1, ?2, ?3, ?4)";
        db.execute(sql, params![recipient, topic, sale, db.millis()])?;
    }
    Ok(())
}

/// Forgets the sales that are no longer open, so that they are mailed again if they return.
pub fn forget_settled_sales(db: &Db) -> Result<()> {
    let sql =
        format!("DELETE FROM alerted_sales WHERE NOT EXISTS (SELECT 1 FROM sales WHERE id = sale_id AND {IS_OPEN})");
    db.execute(&sql, [])?;
    Ok(())
}

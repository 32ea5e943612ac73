//! The sales that are not issued after a restore, a takeover or a company's removal, until a person confirms that
//! nothing else invoices them. So too an open invoice on terms that a person has accounted for.
//!
//! A hold goes by Stripe's ids, since the restored database may not know the sale yet.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::decisions;
use super::sales::{IS_OPEN, SaleRow};
use crate::fiscal::Doubt;
use crate::store::{CompanyId, Db, Row, json_array, to_json};

pub struct Hold {
    /// Of the invoice or the payment.
    pub stripe_id: String,
    pub doubt: Doubt,
    /// The numbers of the documents that the replaced database had for it.
    pub documents: String,
}

fn from_row(row: &Row) -> Result<Hold> {
    Ok(Hold { stripe_id: row.get("stripe_id")?, doubt: row.stored("doubt")?, documents: row.get("documents")? })
}

pub fn add(db: &Db, hold: &Hold) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO restore_holds (stripe_id, doubt, documents) VALUES (?1, ?2, ?3)";
    db.execute(sql, params![hold.stripe_id, to_json(&hold.doubt), hold.documents])?;
    let sql = "SELECT id FROM sales WHERE stripe_id = ?1 UNION SELECT sale_id FROM claims WHERE stripe_id = ?1";
    for sale in db.values(sql, [&hold.stripe_id])? {
        decisions::withdraw_confirmation(db, sale)?;
    }
    Ok(())
}

pub fn is_held(db: &Db, stripe_id: &str) -> Result<bool> {
    db.exists("SELECT 1 FROM restore_holds WHERE stripe_id = ?1", [stripe_id])
}

pub fn each(db: &Db, mut visit: impl FnMut(Hold) -> Result<()>) -> Result<()> {
    db.each("SELECT stripe_id, doubt, documents FROM restore_holds", [], |row| visit(from_row(row)?))
}

/// On the sale or on any of its payments.
pub fn of_sale(db: &Db, sale: &SaleRow) -> Result<Option<Hold>> {
    let sql = "SELECT stripe_id, doubt, documents FROM restore_holds
               WHERE stripe_id = ?1 OR stripe_id IN (SELECT value FROM json_each(?2)) ORDER BY documents DESC";
    db.first(sql, params![sale.stripe_id, json_array(&sale.payments)], from_row)
}

/// Holds all of the company's sales from before that time.
pub fn hold_until(db: &Db, company: CompanyId, until: Timestamp) -> Result<()> {
    let sql = "UPDATE companies SET records_lost_until = max(coalesce(records_lost_until, 0), ?2) WHERE id = ?1";
    db.execute(sql, params![company, whole_second_millis(until)])?;
    let sql = format!("SELECT id FROM sales WHERE {IS_OPEN} AND company_id = ?1 AND decisions_sealed IS NOT NULL");
    for sale in db.values(&sql, [company])? {
        decisions::withdraw_confirmation(db, sale)?;
    }
    Ok(())
}

/// The company's hold ends at a time from a clock that may be wrong.
pub fn mark_unchecked(db: &Db, company: CompanyId) -> Result<()> {
    db.execute("UPDATE companies SET hold_unchecked = 1 WHERE id = ?1", [company])?;
    Ok(())
}

pub fn unchecked(db: &Db) -> Result<Vec<CompanyId>> {
    db.values("SELECT id FROM companies WHERE hold_unchecked", [])
}

/// Makes the unchecked holds end between `time` and now. The clock must be known to be right.
pub fn correct_unchecked(db: &Db, time: Timestamp) -> Result<()> {
    let sql = "UPDATE companies SET records_lost_until = min(max(records_lost_until, ?1), ?2), hold_unchecked = 0
               WHERE hold_unchecked";
    db.execute(sql, [whole_second_millis(time), whole_second_millis(db.now)])?;
    Ok(())
}

/// Stripe's times are whole seconds, and a payment made just after a hold must not count as earlier.
fn whole_second_millis(time: Timestamp) -> i64 {
    time.as_second() * 1000
}

pub fn held_until(db: &Db, company: CompanyId) -> Result<Option<Timestamp>> {
    db.time("SELECT records_lost_until FROM companies WHERE id = ?1", [company])
}

/// `earliest_at` is the first time at which anybody can have decided about the sale.
pub fn doubt(db: &Db, sale: &SaleRow, earliest_at: Timestamp) -> Result<Option<Doubt>> {
    if let Some(hold) = of_sale(db, sale)? {
        return Ok(Some(hold.doubt));
    }
    let is_earlier = held_until(db, sale.company_id)? > Some(earliest_at.min(sale.arose_at).min(sale.received_at));
    Ok(is_earlier.then_some(Doubt::RecordsLost))
}

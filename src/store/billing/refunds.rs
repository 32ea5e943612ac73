//! Refunds and disputes, each under its own Stripe id, and how far each refund's credit note has come.

use anyhow::{Context, Result};
use rusqlite::params;

use crate::fiscal::lifecycle::{CreditState, CreditStatus};
use crate::fiscal::{Cents, CreditPart, Reversal};
use crate::store::{CompanyId, Db, RefundId, Row, SaleId, json_array, to_json};

#[derive(Clone, Debug)]
pub struct RefundRow {
    pub id: RefundId,
    pub company_id: CompanyId,
    pub sale_id: Option<SaleId>,
    pub stripe: Reversal,
    pub credit: CreditState,
    pub version: i64,
    /// The part that a person accepted to leave without a credit note.
    pub waived: Cents,
    /// How Stripe's own credit notes split it.
    pub stripe_split: Vec<CreditPart>,
}

/// The condition of the index `refunds_open`. SQLite uses the index only for a query that repeats it exactly.
pub(in crate::store) const CREDIT_IS_OPEN: &str = "credit IN ('proposed', 'approved', 'review')";

pub(in crate::store) const REVERSAL: &str = "stripe_id, payment, amount, currency, status, created_at";

pub(in crate::store) fn reversal(row: &Row) -> Result<Reversal> {
    Ok(Reversal {
        id: row.get("stripe_id")?,
        payment: row.get("payment")?,
        amount: row.get("amount")?,
        currency: row.get("currency")?,
        status: row.get("status")?,
        created_at: row.time("created_at")?,
    })
}

fn credit_from_row(row: &Row) -> Result<CreditState> {
    Ok(match row.parse("credit")? {
        CreditStatus::None => CreditState::NotDue,
        CreditStatus::Proposed => CreditState::Proposed,
        CreditStatus::Approved => CreditState::Approved,
        CreditStatus::Review => CreditState::Review(row.stored("reason")?),
        CreditStatus::Issued => CreditState::Issued,
        CreditStatus::Dismissed => CreditState::Dismissed,
    })
}

pub(in crate::store) fn select(db: &Db, condition: &str, params: impl rusqlite::Params) -> Result<Vec<RefundRow>> {
    let columns = "id, company_id, sale_id, credit, reason, version, waived, stripe_split";
    db.all(&format!("SELECT {REVERSAL}, {columns} FROM refunds WHERE {condition}"), params, |row| {
        Ok(RefundRow {
            stripe: reversal(row)?,
            id: row.get("id")?,
            company_id: row.get("company_id")?,
            sale_id: row.get("sale_id")?,
            credit: credit_from_row(row)?,
            version: row.get("version")?,
            waived: row.get("waived")?,
            stripe_split: row.stored("stripe_split")?,
        })
    })
}

pub fn get(db: &Db, id: RefundId) -> Result<RefundRow> {
    select(db, "id = ?1", [id])?.pop().context("no such refund")
}

pub fn find(db: &Db, company: CompanyId, stripe_id: &str) -> Result<Option<RefundRow>> {
    Ok(select(db, "stripe_id = ?1 AND company_id = ?2", params![stripe_id, company])?.pop())
}

pub fn of_sale(db: &Db, sale: SaleId) -> Result<Vec<RefundRow>> {
    select(db, "sale_id = ?1 ORDER BY created_at, id", [sale])
}

/// Oldest first.
pub fn of_sales(db: &Db, sales: &[SaleId]) -> Result<Vec<RefundRow>> {
    select(db, "sale_id IN (SELECT value FROM json_each(?1)) ORDER BY created_at, id", [json_array(sales)])
}

/// Those whose credit note is on its way.
pub fn approved(db: &Db, company: CompanyId) -> Result<Vec<RefundRow>> {
    select(db, &format!("{CREDIT_IS_OPEN} AND credit = 'approved' AND company_id = ?1"), [company])
}

pub fn disputes_of_sale(db: &Db, sale: SaleId) -> Result<Vec<Reversal>> {
    Ok(disputes_of_sales(db, &[sale])?.into_iter().map(|(_, dispute)| dispute).collect())
}

/// Oldest first.
pub fn disputes_of_sales(db: &Db, sales: &[SaleId]) -> Result<Vec<(SaleId, Reversal)>> {
    let sql = format!(
        "SELECT sale_id, {REVERSAL} FROM disputes WHERE sale_id IN (SELECT value FROM json_each(?1))
         ORDER BY created_at, id"
    );
    db.all(&sql, [json_array(sales)], |row| Ok((row.get("sale_id")?, reversal(row)?)))
}

/// Two jobs can read one refund side by side, so a status that Stripe never goes back to is not written.
fn upsert(db: &Db, table: &str, company: CompanyId, reversal: &Reversal) -> Result<bool> {
    let Reversal { id, payment, amount, currency, status, created_at } = reversal;
    let sql = format!(
        "INSERT INTO {table} ({REVERSAL}, company_id, sale_id)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, (SELECT sale_id FROM claims WHERE stripe_id = ?2 AND company_id = ?7))
         ON CONFLICT DO UPDATE SET amount = ?3, status = ?5 WHERE (amount <> ?3 OR status <> ?5)
            AND status NOT IN ('failed', 'canceled') AND NOT (status = 'succeeded' AND ?5 = 'pending')"
    );
    Ok(db.execute(&sql, params![id, payment, amount, currency, status, created_at.as_millisecond(), company])? == 1)
}

/// Whether it is new or has changed.
pub fn save(db: &Db, company: CompanyId, refund: &Reversal) -> Result<bool> {
    upsert(db, "refunds", company, refund)
}

pub fn save_dispute(db: &Db, company: CompanyId, dispute: &Reversal) -> Result<bool> {
    let has_changed = upsert(db, "disputes", company, dispute)?;
    let sql = "UPDATE disputes SET lost_at = iif(status = ?3, coalesce(lost_at, ?4), NULL)
               WHERE stripe_id = ?1 AND company_id = ?2";
    db.execute(sql, params![dispute.id, company, Reversal::DISPUTE_LOST, db.millis()])?;
    Ok(has_changed)
}

/// Gives a sale the refunds and disputes of its payment that arrived before it.
pub fn attach(db: &Db, company: CompanyId, payment: &str, sale: SaleId) -> Result<()> {
    for table in ["refunds", "disputes"] {
        let sql = format!(
            "UPDATE {table} INDEXED BY {table}_without_sale SET sale_id = ?3
             WHERE sale_id IS NULL AND payment = ?2 AND company_id = ?1"
        );
        db.execute(&sql, params![company, payment, sale])?;
    }
    Ok(())
}

/// Only for `transitions::refund`.
pub(crate) fn write_credit(db: &Db, id: RefundId, credit: &CreditState) -> Result<()> {
    let sql = "UPDATE refunds SET credit = ?2, reason = ?3, version = version + 1 WHERE id = ?1";
    db.execute(sql, params![id, credit.status(), credit.reason().map(to_json)])?;
    Ok(())
}

/// Only for the voiding of an invoice, whose amount is ours and not Stripe's.
pub fn set_amount(db: &Db, id: RefundId, amount: Cents) -> Result<()> {
    let sql = "UPDATE refunds SET amount = ?2, version = version + 1 WHERE id = ?1 AND amount <> ?2";
    db.execute(sql, params![id, amount])?;
    Ok(())
}

pub fn set_waived(db: &Db, id: RefundId, amount: Cents) -> Result<()> {
    db.execute("UPDATE refunds SET waived = ?2 WHERE id = ?1", params![id, amount])?;
    Ok(())
}

pub fn set_stripe_split(db: &Db, id: RefundId, split: &[CreditPart]) -> Result<()> {
    let sql = "UPDATE refunds SET stripe_split = ?2, version = version + 1 WHERE id = ?1 AND stripe_split <> ?2";
    db.execute(sql, params![id, to_json(&split.to_vec())])?;
    Ok(())
}

//! Refunds and disputes, each under its own Stripe id, and how far each refund's credit note has come.

use anyhow::{Context, Result};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use crate::fiscal::{Cents, Reason, Reversal};
use crate::store::{CompanyId, Db, DocumentId, RefundId, RowExt, SaleId, Sealed, json, sql_text_enum};

const APPROVAL: Sealed = Sealed("refunds", "approval_sealed");

sql_text_enum! {
    pub enum Credit { None, Proposed, Approved, Issued, Dismissed, Review }
}

#[derive(Clone, Debug)]
pub struct RefundRow {
    pub id: RefundId,
    pub company_id: CompanyId,
    pub sale_id: Option<SaleId>,
    pub stripe: Reversal,
    pub credit: Credit,
    pub version: i64,
    pub reasons: Vec<Reason>,
    pub stripe_split: Vec<(String, Cents)>,
}

/// A person's consent to a credit note.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    /// The invoice that they saw.
    pub invoice_id: DocumentId,
    /// The gross for each of its lines, when they changed the proposal.
    pub split: Option<Vec<Cents>>,
    pub reason: String,
}

pub(in crate::store) const REVERSAL: &str = "stripe_id, payment, amount, currency, status, created_at";

pub(in crate::store) fn reversal(row: &Row) -> Result<Reversal> {
    Ok(Reversal {
        id: row.get(0)?,
        payment: row.get(1)?,
        amount: row.get(2)?,
        currency: row.get(3)?,
        status: row.get(4)?,
        created_at: row.time(5)?,
    })
}

pub(in crate::store) fn select(db: &Db, condition: &str, params: impl rusqlite::Params) -> Result<Vec<RefundRow>> {
    let columns = "id, company_id, sale_id, credit, version, reasons, stripe_split";
    db.all(&format!("SELECT {REVERSAL}, {columns} FROM refunds WHERE {condition}"), params, |row| {
        Ok(RefundRow {
            stripe: reversal(row)?,
            id: row.get(6)?,
            company_id: row.get(7)?,
            sale_id: row.get(8)?,
            credit: row.parse(9)?,
            version: row.get(10)?,
            reasons: row.json(11)?,
            stripe_split: row.json(12)?,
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

/// Those whose credit note is on its way.
pub fn approved(db: &Db, company: CompanyId) -> Result<Vec<RefundRow>> {
    select(db, "credit IN ('proposed', 'approved', 'review') AND credit = 'approved' AND company_id = ?1", [company])
}

pub fn disputes_of_sale(db: &Db, sale: SaleId) -> Result<Vec<Reversal>> {
    db.all(&format!("SELECT {REVERSAL} FROM disputes WHERE sale_id = ?1 ORDER BY created_at, id"), [sale], reversal)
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
    upsert(db, "disputes", company, dispute)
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

pub fn set_credit(db: &Db, id: RefundId, credit: Credit, reasons: &[Reason]) -> Result<()> {
    let sql = "UPDATE refunds SET credit = ?2, reasons = ?3, version = version + 1 WHERE id = ?1";
    db.execute(sql, params![id, credit, json(reasons)]).map(drop)
}

pub fn set_stripe_split(db: &Db, id: RefundId, split: &[(String, Cents)]) -> Result<()> {
    let sql = "UPDATE refunds SET stripe_split = ?2, version = version + 1 WHERE id = ?1 AND stripe_split <> ?2";
    db.execute(sql, params![id, json(split)]).map(drop)
}

pub fn approval(db: &Db, id: RefundId) -> Result<Option<Approval>> {
    db.unseal(APPROVAL, id)
}

pub fn set_approval(db: &Db, id: RefundId, approval: &Approval) -> Result<()> {
    db.seal(APPROVAL, id, Some(approval))
}

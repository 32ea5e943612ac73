//! The payments of the sales that are invoiced at finalisation, and when a company chose to invoice so.

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::params;

use super::sales::{self, SaleRow};
use crate::fiscal::{Cents, Payment, PaymentMethod};
use crate::store::{CompanyId, Db, DocumentId, SaleId};

#[derive(Clone, Debug)]
pub struct PaymentRow {
    pub stripe_id: String,
    /// In the sale's currency.
    pub amount: Cents,
    pub method: PaymentMethod,
    pub paid_on: Date,
    /// The invoice on which it has its receipt, or is to go without.
    pub handled_for: Option<DocumentId>,
}

/// Whether it is new.
pub fn add_payment(db: &Db, sale: &SaleRow, payment: &Payment, paid_on: Date) -> Result<bool> {
    let sql = "INSERT OR IGNORE INTO terms_payments (company_id, sale_id, stripe_id, amount, method, paid_on)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
    let method = <&str>::from(payment.method);
    let values = params![sale.company_id, sale.id, payment.id, payment.amount, method, paid_on.to_string()];
    Ok(db.execute(sql, values)? == 1)
}

/// In the order in which they were recorded, so that a later one never changes an earlier one's receipt.
pub fn payments(db: &Db, sale: SaleId) -> Result<Vec<PaymentRow>> {
    let sql =
        "SELECT stripe_id, amount, method, paid_on, handled_for FROM terms_payments WHERE sale_id = ?1 ORDER BY id";
    db.all(sql, [sale], |row| {
        Ok(PaymentRow {
            stripe_id: row.get("stripe_id")?,
            amount: row.get("amount")?,
            method: row.parse("method")?,
            paid_on: row.parse("paid_on")?,
            handled_for: row.get("handled_for")?,
        })
    })
}

/// The first payment that still lacks its receipt on this invoice.
pub fn next_due(db: &Db, sale: SaleId, invoice: DocumentId) -> Result<Option<PaymentRow>> {
    Ok(payments(db, sale)?.into_iter().find(|payment| payment.handled_for != Some(invoice)))
}

pub fn set_handled(db: &Db, sale: SaleId, payment: &str, invoice: DocumentId) -> Result<()> {
    let sql = "UPDATE terms_payments SET handled_for = ?3 WHERE sale_id = ?1 AND stripe_id = ?2";
    db.execute(sql, params![sale, payment, invoice])?;
    Ok(())
}

/// The sales that Stripe showed as open when they were last read.
pub fn open_sales(db: &Db, company: CompanyId, live: bool) -> Result<Vec<SaleRow>> {
    let sql = format!(
        "{} INDEXED BY sales_on_terms WHERE s.terms IS NOT NULL AND s.company_id = ?1 AND s.ended_on IS NULL
         AND s.terms = 'open' AND s.live = ?2",
        sales::SELECT
    );
    db.all(&sql, params![company, live], sales::from_row)
}

/// `None` for a company that has never worked in another way.
pub fn chosen_at(db: &Db, company: CompanyId) -> Result<Option<Timestamp>> {
    db.time("SELECT terms_chosen_at FROM companies WHERE id = ?1", [company])
}

pub fn set_chosen_now(db: &Db, company: CompanyId) -> Result<()> {
    db.execute("UPDATE companies SET terms_chosen_at = ?2 WHERE id = ?1", params![company, db.millis()])?;
    Ok(())
}

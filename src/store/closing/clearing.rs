//! A month of Stripe's movements: their sums, those that we know nothing else of, and its payouts.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;

use super::months::Scope;
use super::movements::{Balances, IS_MATCHED};
use crate::fiscal::Cents;
use crate::fiscal::movement::Category;
use crate::store::billing::documents::IS_INVOICE;
use crate::store::{CompanyId, Db, SaleId};
use rusqlite::params;

pub struct CategoryTotal {
    pub currency: String,
    pub category: Category,
    pub amount: Cents,
    pub fee: Cents,
}

pub struct MovementRow {
    /// Of the payment for a charge, and otherwise of whatever caused it.
    pub id: String,
    pub at: Timestamp,
    pub category: Category,
    pub currency: String,
    pub amount: Cents,
    pub fee: Cents,
    pub sale_id: Option<SaleId>,
    /// The numbers of the invoices or credit notes that stand for it.
    pub documents: Option<String>,
}

pub struct PayoutRow {
    pub id: String,
    pub at: Timestamp,
    pub currency: String,
    /// What the bank is to receive.
    pub amount: Cents,
    pub status: Option<String>,
    pub arrives_on: Option<Date>,
    pub itemised: bool,
}

/// How long a payout may take to reach the bank.
const MAX_PAYOUT_TRANSIT: Duration = Duration::from_secs(20 * 24 * 3600);

const IN_MONTH: &str = "m.company_id = ?1 AND m.created_at >= ?2 AND m.created_at < ?3";

pub fn sums(db: &Db, scope: &Scope) -> Result<Vec<CategoryTotal>> {
    let sql = format!(
        "SELECT currency, category, sum(amount) AS amount, sum(fee) AS fee FROM movements m
         WHERE {IN_MONTH} GROUP BY currency, category"
    );
    db.all(&sql, params![scope.company, scope.start_millis(), scope.end_millis()], |row| {
        Ok(CategoryTotal {
            currency: row.get("currency")?,
            category: row.parse("category")?,
            amount: row.get("amount")?,
            fee: row.get("fee")?,
        })
    })
}

/// Empty while they are unknown.
pub fn opening_balances(db: &Db, company: CompanyId) -> Result<Balances> {
    let sql = "SELECT currency, amount FROM opening_balances WHERE company_id = ?1";
    let balances = db.all(sql, [company], |row| Ok((row.get("currency")?, row.get("amount")?)))?;
    Ok(balances.into_iter().collect())
}

fn lines(db: &Db, index: &str, condition: &str, params: impl rusqlite::Params) -> Result<Vec<MovementRow>> {
    let sql = format!(
        "SELECT coalesce(iif(m.category = 'charge', m.payment, NULL), m.source, m.stripe_id) AS id,
            m.created_at, m.category, m.currency, m.amount, m.fee, c.sale_id,
            (SELECT group_concat(d.number, ', ') FROM documents d WHERE d.sale_id = c.sale_id AND d.step = 'final'
                AND NOT d.replaced AND iif(m.category = 'refund',
                    d.refund_id = (SELECT id FROM refunds WHERE stripe_id = m.source AND company_id = m.company_id),
                    d.{IS_INVOICE})) AS documents
         FROM movements m INDEXED BY {index} LEFT JOIN claims c ON c.stripe_id = m.payment AND c.company_id = m.company_id
         WHERE {condition} ORDER BY m.created_at"
    );
    db.all(&sql, params, |row| {
        Ok(MovementRow {
            id: row.get("id")?,
            at: row.time("created_at")?,
            category: row.parse("category")?,
            currency: row.get("currency")?,
            amount: row.get("amount")?,
            fee: row.get("fee")?,
            sale_id: row.get("sale_id")?,
            documents: row.get("documents")?,
        })
    })
}

/// The charges that belong to no sale, and the refunds that we have not read.
pub fn unmatched(db: &Db, scope: &Scope) -> Result<Vec<MovementRow>> {
    let condition = format!("{IN_MONTH} AND m.unmatched AND NOT m.pending AND NOT {IS_MATCHED}");
    lines(db, "movements_unmatched", &condition, params![scope.company, scope.start_millis(), scope.end_millis()])
}

pub fn of_payout(db: &Db, company: CompanyId, payout: &str) -> Result<Vec<MovementRow>> {
    lines(db, "movements_of_payout", "m.payout = ?1 AND m.company_id = ?2", (payout, company))
}

/// Those that left Stripe in the month, or reach the bank in it.
pub fn payouts(db: &Db, scope: &Scope) -> Result<Vec<PayoutRow>> {
    let sql = "SELECT m.source, m.created_at, m.currency, -m.amount AS amount, p.status, p.arrives_on,
                  coalesce(p.itemised, 0) AS itemised
               FROM movements m LEFT JOIN payouts p ON p.company_id = m.company_id AND p.stripe_id = m.source
               WHERE m.company_id = ?1 AND m.created_at >= ?5 AND m.created_at < ?3 AND m.type = 'payout'
                  AND m.source IS NOT NULL AND (m.created_at >= ?2 OR substr(p.arrives_on, 1, 7) = ?4)
               ORDER BY m.created_at";
    let earliest = (scope.span.start - MAX_PAYOUT_TRANSIT).as_millisecond();
    let values = params![scope.company, scope.start_millis(), scope.end_millis(), scope.month.to_string(), earliest];
    db.all(sql, values, |row| {
        Ok(PayoutRow {
            id: row.get("source")?,
            at: row.time("created_at")?,
            currency: row.get("currency")?,
            amount: row.get("amount")?,
            status: row.get("status")?,
            arrives_on: row.parse_optional("arrives_on")?,
            itemised: row.get("itemised")?,
        })
    })
}

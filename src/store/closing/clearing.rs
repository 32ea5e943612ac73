//! A month of Stripe's movements: their sums, those that we know nothing else of, and its payouts.

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;

use super::months::Scope;
use super::movements::{Balances, IS_MATCHED};
use crate::fiscal::Cents;
use crate::fiscal::movement::Category;
use crate::store::{CompanyId, Db, RowExt, SaleId};

pub struct Sum {
    pub currency: String,
    pub category: Category,
    pub amount: Cents,
    pub fee: Cents,
}

pub struct Line {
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

const IN_MONTH: &str = "m.company_id = ?1 AND m.created_at >= ?2 AND m.created_at < ?3";

pub fn sums(db: &Db, scope: &Scope) -> Result<Vec<Sum>> {
    let sql =
        format!("SELECT currency, category, sum(amount), sum(fee) FROM movements m WHERE {IN_MONTH} GROUP BY 1, 2");
    db.all(&sql, scope.times(), |row| {
        Ok(Sum { currency: row.get(0)?, category: row.parse(1)?, amount: row.get(2)?, fee: row.get(3)? })
    })
}

/// Empty while they are unknown.
pub fn opening_balances(db: &Db, company: CompanyId) -> Result<Balances> {
    let sql = "SELECT currency, amount FROM opening_balances WHERE company_id = ?1";
    Ok(db.all(sql, [company], |row| Ok(row.try_into()?))?.into_iter().collect())
}

fn lines(db: &Db, index: &str, condition: &str, params: impl rusqlite::Params) -> Result<Vec<Line>> {
    let sql = format!(
        "SELECT coalesce(iif(m.category = 'charge', m.payment, NULL), m.source, m.stripe_id), m.created_at, m.category,
            m.currency, m.amount, m.fee, c.sale_id,
            (SELECT group_concat(d.number, ', ') FROM documents d WHERE d.sale_id = c.sale_id AND d.step = 'final'
                AND NOT d.replaced AND iif(m.category = 'refund',
                    d.refund_id = (SELECT id FROM refunds WHERE stripe_id = m.source AND company_id = m.company_id),
                    d.kind IN ('FT', 'FR')))
         FROM movements m INDEXED BY {index} LEFT JOIN claims c ON c.stripe_id = m.payment AND c.company_id = m.company_id
         WHERE {condition} ORDER BY m.created_at"
    );
    db.all(&sql, params, |row| {
        Ok(Line {
            id: row.get(0)?,
            at: row.time(1)?,
            category: row.parse(2)?,
            currency: row.get(3)?,
            amount: row.get(4)?,
            fee: row.get(5)?,
            sale_id: row.get(6)?,
            documents: row.get(7)?,
        })
    })
}

/// The charges that belong to no sale, and the refunds that we have not read.
pub fn unmatched(db: &Db, scope: &Scope) -> Result<Vec<Line>> {
    let condition = format!("{IN_MONTH} AND m.unmatched AND NOT m.pending AND NOT {IS_MATCHED}");
    lines(db, "movements_unmatched", &condition, scope.times())
}

pub fn of_payout(db: &Db, company: CompanyId, payout: &str) -> Result<Vec<Line>> {
    lines(db, "movements_of_payout", "m.payout = ?1 AND m.company_id = ?2", (payout, company))
}

/// Those that left Stripe in the month, or reach the bank in it.
pub fn payouts(db: &Db, scope: &Scope) -> Result<Vec<PayoutRow>> {
    let sql = "SELECT m.source, m.created_at, m.currency, -m.amount, p.status, p.arrives_on, coalesce(p.itemised, 0)
               FROM movements m LEFT JOIN payouts p ON p.company_id = m.company_id AND p.stripe_id = m.source
               WHERE m.company_id = ?1 AND m.created_at >= ?2 - 20 * 86400000 AND m.created_at < ?3 AND m.type = 'payout'
                  AND m.source IS NOT NULL AND (m.created_at >= ?2 OR substr(p.arrives_on, 1, 7) = ?4)
               ORDER BY m.created_at";
    let [company, from, to] = scope.times();
    db.all(sql, (company, from, to, scope.month.to_string()), |row| {
        Ok(PayoutRow {
            id: row.get(0)?,
            at: row.time(1)?,
            currency: row.get(2)?,
            amount: row.get(3)?,
            status: row.get(4)?,
            arrives_on: row.get_ref(5)?.as_str_or_null()?.map(str::parse).transpose()?,
            itemised: row.get(6)?,
        })
    })
}

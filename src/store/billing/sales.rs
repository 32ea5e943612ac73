//! Sales, the claims that tie each payment to one of them, and what people decided about them.

use std::collections::HashMap;

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::{Row, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::fiscal::money::Exchange;
use crate::fiscal::{BuyerCorrection, Cents, Decisions, Origin, Reason, ReasonCode, Sale, Source};
use crate::store::{CompanyId, Db, RowExt, SaleId, Sealed, json, sql_text_enum};
use crate::vault::Hash;

const DECISIONS: Sealed = Sealed("sales", "decisions_sealed");
const REQUEST: Sealed = Sealed("sales", "request_sealed");
const CORRECTION: Sealed = Sealed("buyer_corrections", "correction_sealed");

sql_text_enum! {
    pub enum SaleState { Pending, Draft, Issued, Review, Skipped }
}

/// Where a sale's date and buyer came from. Its lines come from its source.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Origins {
    pub date: Origin,
    pub buyer: Origin,
    pub tax_id: Option<Origin>,
}

#[derive(Clone, Debug)]
pub struct SaleRow {
    pub id: SaleId,
    pub company_id: CompanyId,
    pub stripe_id: String,
    pub source: Source,
    pub live: bool,
    pub state: SaleState,
    pub version: i64,
    pub reasons: Vec<Reason>,
    pub paid_at: Timestamp,
    pub paid_on: Date,
    pub currency: String,
    pub total: Cents,
    pub tax: Cents,
    /// What came through Stripe.
    pub paid: Cents,
    pub payments: Vec<String>,
    pub origins: Origins,
    pub customer: Option<String>,
    pub subscription: Option<String>,
    pub exchange: Option<Exchange>,
    pub generation: i64,
    /// A person's request waits for the sale's draft to be withdrawn.
    pub has_request: bool,
}

/// The sale's id, with a numbered suffix for a replacement.
pub fn reference(stripe_id: &str, generation: i64) -> String {
    if generation == 1 { stripe_id.to_owned() } else { format!("{stripe_id}-{generation}") }
}

impl SaleRow {
    /// What its current document carries at the provider.
    pub fn reference(&self) -> String {
        reference(&self.stripe_id, self.generation)
    }

    pub fn reason(&self, code: ReasonCode) -> Option<&Reason> {
        self.reasons.iter().find(|reason| reason.code == code)
    }
}

pub(in crate::store) const SELECT: &str = "
    SELECT s.id, s.company_id, s.stripe_id, s.source, s.live, s.state, s.version, s.reasons, s.paid_at, s.paid_on,
        s.currency, s.total, s.tax, s.paid, s.payments, s.origins, s.customer, s.subscription, s.exchange,
        s.generation, s.request_sealed IS NOT NULL
    FROM sales s";

pub(in crate::store) fn from_row(row: &Row) -> Result<SaleRow> {
    Ok(SaleRow {
        id: row.get(0)?,
        company_id: row.get(1)?,
        stripe_id: row.get(2)?,
        source: row.parse(3)?,
        live: row.get(4)?,
        state: row.parse(5)?,
        version: row.get(6)?,
        reasons: row.json(7)?,
        paid_at: row.time(8)?,
        paid_on: row.parse(9)?,
        currency: row.get(10)?,
        total: row.get(11)?,
        tax: row.get(12)?,
        paid: row.get(13)?,
        payments: row.json(14)?,
        origins: row.json(15)?,
        customer: row.get(16)?,
        subscription: row.get(17)?,
        exchange: row.json(18)?,
        generation: row.get(19)?,
        has_request: row.get(20)?,
    })
}

pub fn get(db: &Db, id: SaleId) -> Result<SaleRow> {
    db.first(&format!("{SELECT} WHERE s.id = ?1"), [id], from_row)?.context("no such sale")
}

pub fn find(db: &Db, company: CompanyId, stripe_id: &str) -> Result<Option<SaleRow>> {
    db.first(&format!("{SELECT} WHERE s.stripe_id = ?1 AND s.company_id = ?2"), params![stripe_id, company], from_row)
}

/// The sale that has claimed this payment or invoice.
pub fn owner_of(db: &Db, company: CompanyId, stripe_id: &str) -> Result<Option<SaleRow>> {
    let sql = format!("{SELECT} JOIN claims c ON c.sale_id = s.id WHERE c.stripe_id = ?1 AND c.company_id = ?2");
    db.first(&sql, params![stripe_id, company], from_row)
}

/// By its own id, or by one of its payments'.
pub fn find_by_any_id(db: &Db, company: CompanyId, stripe_id: &str) -> Result<Option<SaleRow>> {
    find(db, company, stripe_id)?.map_or_else(|| owner_of(db, company, stripe_id), |sale| Ok(Some(sale)))
}

pub fn count_in_review(db: &Db) -> Result<HashMap<CompanyId, i64>> {
    let sql = "SELECT company_id, count(*) FROM sales INDEXED BY sales_open
               WHERE state IN ('pending', 'draft', 'review') AND state = 'review' GROUP BY company_id";
    Ok(db.all(sql, [], |row| Ok(row.try_into()?))?.into_iter().collect())
}

/// Streams a company's sales, oldest first.
pub fn each_of_company(db: &Db, company: CompanyId, mut visit: impl FnMut(SaleRow) -> Result<()>) -> Result<()> {
    db.each(&format!("{SELECT} WHERE s.company_id = ?1 ORDER BY s.paid_at, s.id"), [company], |row| {
        visit(from_row(row)?)
    })
}

/// A company's sales that are pending, in draft or in review, oldest first.
pub fn open(db: &Db, company: CompanyId, state: SaleState) -> Result<Vec<SaleRow>> {
    let sql = format!(
        "{SELECT} INDEXED BY sales_open WHERE s.state IN ('pending', 'draft', 'review') AND s.state = ?2
         AND s.company_id = ?1 ORDER BY s.paid_at"
    );
    db.all(&sql, params![company, state], from_row)
}

/// Adds the sale as pending, or brings the one with its id up to date. Its state is left alone.
pub fn save(db: &Db, company: CompanyId, sale: &Sale, paid_at: Timestamp, paid_on: Date) -> Result<SaleId> {
    let payments: Vec<&str> = sale.payments.iter().map(|payment| payment.id.as_str()).collect();
    let tax_id = sale.buyer.tax_id.as_ref().map(|given| given.origin);
    let origins = Origins { date: sale.paid_at_origin, buyer: sale.buyer.origin, tax_id };
    let id = db.value(
        "INSERT INTO sales (company_id, stripe_id, source, live, state, paid_at, paid_on, currency, total, tax, paid,
            payments, origins, customer, subscription)
         VALUES (?1, ?2, ?3, ?4, 'pending', ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)
         ON CONFLICT DO UPDATE SET paid_at = ?5, paid_on = ?6, total = ?8, tax = ?9, paid = ?10, payments = ?11,
            exchange = iif(paid_on = ?6, exchange, NULL), version = version + 1
         RETURNING id",
        params![
            company,
            sale.id,
            <&str>::from(sale.source),
            sale.live,
            paid_at.as_millisecond(),
            paid_on.to_string(),
            sale.currency,
            sale.total,
            sale.tax,
            sale.paid(),
            json(&payments),
            json(&origins),
            sale.buyer.customer,
            sale.subscription,
        ],
    )?;
    id.context("the sale was not saved")
}

/// Claims a payment for a sale. When another sale already has it, returns that one.
pub fn claim(db: &Db, company: CompanyId, stripe_id: &str, sale: SaleId) -> Result<Option<SaleRow>> {
    let sql = "INSERT OR IGNORE INTO claims (stripe_id, company_id, sale_id) VALUES (?1, ?2, ?3)";
    if db.execute(sql, params![stripe_id, company, sale])? == 1 {
        return Ok(None);
    }
    Ok(owner_of(db, company, stripe_id)?.filter(|owner| owner.id != sale))
}

/// Stripe's ids are unique across accounts, so this means that two companies read the same one.
pub fn claimed_earlier_by_another_company(db: &Db, sale: &SaleRow) -> Result<bool> {
    let sql = "SELECT 1 FROM claims WHERE stripe_id = ?1 AND company_id <> ?2 AND sale_id < ?3";
    db.exists(sql, params![sale.stripe_id, sale.company_id, sale.id])
}

/// Hands one sale's payment over to another, with its refunds and disputes.
pub fn move_claim(db: &Db, company: CompanyId, stripe_id: &str, from: SaleId, to: SaleId) -> Result<()> {
    db.execute(
        "UPDATE claims SET sale_id = ?3 WHERE stripe_id = ?1 AND company_id = ?2",
        params![stripe_id, company, to],
    )?;
    for table in ["refunds", "disputes"] {
        let sql = format!("UPDATE {table} SET sale_id = ?3 WHERE sale_id = ?2 AND payment = ?1");
        db.execute(&sql, params![stripe_id, from, to])?;
    }
    Ok(())
}

pub fn set_state(db: &Db, id: SaleId, state: SaleState, reasons: &[Reason]) -> Result<()> {
    let cause = reasons.first().map(Reason::cause).unwrap_or_default();
    let sql = "UPDATE sales SET state = ?2, reasons = ?3, cause = ?4, version = version + 1 WHERE id = ?1";
    db.execute(sql, params![id, state, json(reasons), cause]).map(drop)
}

pub fn set_hashes(db: &Db, id: SaleId, tax_id: Option<Hash>, email: Option<Hash>) -> Result<()> {
    let sql = "UPDATE sales SET tax_id_hash = ?2, email_hash = ?3
               WHERE id = ?1 AND (tax_id_hash IS NOT ?2 OR email_hash IS NOT ?3)";
    db.execute(sql, params![id, tax_id, email]).map(drop)
}

pub fn set_exchange(db: &Db, id: SaleId, exchange: &Exchange) -> Result<()> {
    db.execute("UPDATE sales SET exchange = ?2 WHERE id = ?1", params![id, json(exchange)]).map(drop)
}

/// Gives the sale a new reference, for the document that replaces its last one.
pub fn next_generation(db: &Db, id: SaleId) -> Result<()> {
    db.execute("UPDATE sales SET generation = generation + 1 WHERE id = ?1", [id]).map(drop)
}

/// What was decided about this sale, over any standing correction of its customer.
pub fn decisions(db: &Db, sale: &SaleRow) -> Result<Decisions> {
    let mut decisions: Decisions = db.unseal(DECISIONS, sale.id)?.unwrap_or_default();
    if let (None, Some(customer)) = (&decisions.buyer, &sale.customer) {
        decisions.buyer = customer_correction(db, sale.company_id, customer)?;
    }
    Ok(decisions)
}

pub fn add_decisions(db: &Db, id: SaleId, later: Decisions) -> Result<()> {
    let earlier: Decisions = db.unseal(DECISIONS, id)?.unwrap_or_default();
    db.seal(DECISIONS, id, Some(&earlier.followed_by(later)))
}

pub fn clear_decisions(db: &Db, id: SaleId) -> Result<()> {
    db.seal::<Decisions>(DECISIONS, id, None)
}

pub fn customer_correction(db: &Db, company: CompanyId, customer: &str) -> Result<Option<BuyerCorrection>> {
    let sql = "SELECT id FROM buyer_corrections WHERE company_id = ?1 AND customer = ?2";
    db.value(sql, params![company, customer])?.map_or(Ok(None), |id: i64| db.unseal(CORRECTION, id))
}

/// For that customer's later sales too. `None` ends it.
pub fn correct_customer(
    db: &Db,
    company: CompanyId,
    customer: &str,
    correction: Option<&BuyerCorrection>,
) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO buyer_corrections (company_id, customer) VALUES (?1, ?2)";
    db.seal(CORRECTION, db.insert(sql, params![company, customer])?, correction)
}

pub fn request<T: DeserializeOwned>(db: &Db, id: SaleId) -> Result<Option<T>> {
    db.unseal(REQUEST, id)
}

pub fn set_request<T: Serialize>(db: &Db, id: SaleId, request: Option<&T>) -> Result<()> {
    db.execute("UPDATE sales SET version = version + 1 WHERE id = ?1", [id])?;
    db.seal(REQUEST, id, request)
}

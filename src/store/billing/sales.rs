//! Sales, and the claims that tie each payment to one of them.

use std::collections::HashMap;

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::params;

use crate::fiscal::lifecycle::{SaleState, SaleStatus};
use crate::fiscal::money::Exchange;
use crate::fiscal::{Cents, Origin, Policy, Sale, Source, TermsStatus};
use crate::store::{CompanyId, Db, Row, SaleId, json_array, to_json};
use crate::vault::Hash;

/// Where a sale's date and buyer came from. Its lines come from its source.
#[derive(Clone, Copy, Debug)]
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
    pub received_at: Timestamp,
    /// When VAT became due. It orders the sales and their jobs.
    pub arose_at: Timestamp,
    /// That day, in the company's time zone. The document's date and the legal deadline follow from it.
    pub tax_point: Date,
    /// Both are `None` while it is unpaid. A month's close goes by the day of payment.
    pub paid_at: Option<Timestamp>,
    pub paid_on: Option<Date>,
    pub currency: String,
    pub total: Cents,
    pub tax: Cents,
    /// What came through Stripe.
    pub paid: Cents,
    pub payments: Vec<String>,
    /// Only for an invoice on terms that is invoiced at its finalisation.
    pub terms: Option<TermsStatus>,
    /// What Stripe still asks the buyer of such a sale for.
    pub outstanding: Cents,
    pub origins: Origins,
    pub customer: Option<String>,
    pub subscription: Option<String>,
    pub exchange: Option<Exchange>,
    pub generation: i64,
}

/// A Stripe id, with a numbered suffix for a replacement.
pub fn reference(stripe_id: &str, generation: i64) -> String {
    if generation == 1 { stripe_id.to_owned() } else { format!("{stripe_id}-{generation}") }
}

/// The Stripe id in a reference of ours.
pub fn stripe_id_in(reference: &str) -> &str {
    let Some((id, suffix)) = reference.split_once('-') else { return reference };
    let is_our_suffix = suffix.split('-').all(|part| part.trim_start_matches('i').parse::<u64>().is_ok());
    if is_our_suffix { id } else { reference }
}

impl SaleRow {
    /// What its current invoice carries at the provider.
    pub fn reference(&self) -> String {
        reference(&self.stripe_id, self.generation)
    }

    pub fn status(&self) -> SaleStatus {
        self.state.status()
    }
}

/// The condition of the index `sales_open`. SQLite uses the index only for a query that repeats it exactly.
pub(in crate::store) const IS_OPEN: &str = "status IN ('pending', 'draft', 'review')";

pub(in crate::store) const SELECT: &str = "
    SELECT s.id, s.company_id, s.stripe_id, s.source, s.live, s.state, s.version, s.received_at, s.arose_at,
        s.tax_point, s.paid_at, s.paid_on, s.currency, s.total, s.tax, s.paid, s.payments, s.origins, s.customer,
        s.subscription, s.exchange, s.generation, s.terms, s.outstanding
    FROM sales s";

pub(in crate::store) fn from_row(row: &Row) -> Result<SaleRow> {
    Ok(SaleRow {
        id: row.get("id")?,
        company_id: row.get("company_id")?,
        stripe_id: row.get("stripe_id")?,
        source: row.parse("source")?,
        live: row.get("live")?,
        state: row.stored("state")?,
        version: row.get("version")?,
        received_at: row.time("received_at")?,
        arose_at: row.time("arose_at")?,
        tax_point: row.parse("tax_point")?,
        paid_at: row.optional_time("paid_at")?,
        paid_on: row.parse_optional("paid_on")?,
        currency: row.get("currency")?,
        total: row.get("total")?,
        tax: row.get("tax")?,
        paid: row.get("paid")?,
        payments: row.stored("payments")?,
        terms: row.parse_optional("terms")?,
        outstanding: row.get("outstanding")?,
        origins: row.stored("origins")?,
        customer: row.get("customer")?,
        subscription: row.get("subscription")?,
        exchange: row.stored("exchange")?,
        generation: row.get("generation")?,
    })
}

pub fn get(db: &Db, id: SaleId) -> Result<SaleRow> {
    db.first(&format!("{SELECT} WHERE s.id = ?1"), [id], from_row)?.context("no such sale")
}

/// In the order of `ids`.
pub fn get_all(db: &Db, ids: &[SaleId]) -> Result<Vec<SaleRow>> {
    let sql = format!("{SELECT} WHERE s.id IN (SELECT value FROM json_each(?1))");
    let rows = db.all(&sql, [json_array(ids)], from_row)?;
    let mut by_id: HashMap<SaleId, SaleRow> = rows.into_iter().map(|sale| (sale.id, sale)).collect();
    Ok(ids.iter().filter_map(|id| by_id.remove(id)).collect())
}

/// Whether nobody has changed the sale since this row was read.
pub fn is_unchanged(db: &Db, sale: &SaleRow) -> Result<bool> {
    db.exists("SELECT 1 FROM sales WHERE id = ?1 AND version = ?2", params![sale.id, sale.version])
}

pub fn find(db: &Db, company: CompanyId, stripe_id: &str) -> Result<Option<SaleRow>> {
    db.first(&format!("{SELECT} WHERE s.stripe_id = ?1 AND s.company_id = ?2"), params![stripe_id, company], from_row)
}

/// The sale that has claimed this payment or invoice.
pub fn owner_of(db: &Db, company: CompanyId, stripe_id: &str) -> Result<Option<SaleRow>> {
    let sql = format!("{SELECT} JOIN claims c ON c.sale_id = s.id WHERE c.stripe_id = ?1 AND c.company_id = ?2");
    db.first(&sql, params![stripe_id, company], from_row)
}

/// The other sales that have claimed one of this sale's payments.
pub fn rivals(db: &Db, sale: &SaleRow) -> Result<Vec<SaleRow>> {
    let mut rivals: Vec<SaleRow> = Vec::new();
    for payment in &sale.payments {
        let Some(owner) = owner_of(db, sale.company_id, payment)? else { continue };
        if owner.id != sale.id && rivals.iter().all(|known| known.id != owner.id) {
            rivals.push(owner);
        }
    }
    Ok(rivals)
}

/// By its own id, or by one of its payments'.
pub fn find_by_any_id(db: &Db, company: CompanyId, stripe_id: &str) -> Result<Option<SaleRow>> {
    match find(db, company, stripe_id)? {
        Some(sale) => Ok(Some(sale)),
        None => owner_of(db, company, stripe_id),
    }
}

pub fn count_in_review(db: &Db) -> Result<HashMap<CompanyId, i64>> {
    let sql = format!(
        "SELECT company_id, count(*) AS sales FROM sales INDEXED BY sales_open
         WHERE {IS_OPEN} AND status = 'review' GROUP BY company_id"
    );
    let counts = db.all(&sql, [], |row| Ok((row.get("company_id")?, row.get("sales")?)))?;
    Ok(counts.into_iter().collect())
}

/// Streams a company's sales, oldest first.
pub fn each_of_company(db: &Db, company: CompanyId, mut visit: impl FnMut(SaleRow) -> Result<()>) -> Result<()> {
    let sql = format!("{SELECT} WHERE s.company_id = ?1 ORDER BY s.arose_at, s.id");
    db.each(&sql, [company], |row| visit(from_row(row)?))
}

/// Oldest first.
pub fn ids_of_company(db: &Db, company: CompanyId) -> Result<Vec<SaleId>> {
    db.values("SELECT id FROM sales WHERE company_id = ?1 ORDER BY arose_at, id", [company])
}

/// A company's sales that are pending, in draft or in review, oldest first.
pub fn open(db: &Db, company: CompanyId, status: SaleStatus) -> Result<Vec<SaleRow>> {
    let sql = format!(
        "{SELECT} INDEXED BY sales_open WHERE {IS_OPEN} AND s.status = ?2
         AND s.company_id = ?1 ORDER BY s.arose_at"
    );
    db.all(&sql, params![company, status], from_row)
}

/// Those in any of these three states that were paid before `day`, oldest first.
pub fn open_and_paid_before(db: &Db, company: CompanyId, day: Date) -> Result<Vec<SaleRow>> {
    let sql = format!(
        "{SELECT} INDEXED BY sales_open WHERE {IS_OPEN} AND s.company_id = ?1
         AND coalesce(s.paid_on, s.tax_point) < ?2 ORDER BY s.arose_at"
    );
    db.all(&sql, params![company, day.to_string()], from_row)
}

/// A page of the skipped sales that were paid on or after `day`, in the order of their time and id.
pub fn skipped_since(
    db: &Db,
    company: CompanyId,
    day: Date,
    (after_time, after_id): (Timestamp, SaleId),
    limit: u32,
) -> Result<Vec<SaleRow>> {
    let sql = format!(
        "{SELECT} INDEXED BY sales_skipped WHERE s.status = 'skipped' AND s.company_id = ?1 AND s.arose_at >= ?3
         AND (s.arose_at > ?3 OR s.id > ?4) AND coalesce(s.paid_on, s.tax_point) >= ?2 ORDER BY s.arose_at, s.id LIMIT ?5"
    );
    db.all(&sql, params![company, day.to_string(), after_time.as_millisecond(), after_id, limit], from_row)
}

/// Adds the sale as pending, or brings the one with its id up to date and leaves its state alone.
pub fn save(db: &Db, company: CompanyId, sale: &Sale, policy: &Policy) -> Result<SaleId> {
    let payments: Vec<String> = sale.payments.iter().map(|payment| payment.id.clone()).collect();
    let tax_id = sale.buyer.tax_id.as_ref().map(|given| given.origin);
    let origins = Origins { date: sale.paid_at_origin, buyer: sale.buyer.origin, tax_id };
    let terms = sale.terms_in_force();
    let sql = "
        INSERT INTO sales (company_id, stripe_id, source, live, state, status, received_at, arose_at, tax_point,
            paid_at, paid_on, currency, total, tax, paid, payments, origins, customer, subscription,
                           terms, outstanding, ended_on)
        VALUES (:company, :stripe_id, :source, :live, :state, 'pending', :now, :arose_at, :tax_point,
            :paid_at, :paid_on, :currency, :total, :tax, :paid, :payments, :origins, :customer, :subscription,
                :terms, :outstanding, :ended_on)
        ON CONFLICT DO UPDATE SET arose_at = :arose_at, tax_point = :tax_point, paid_at = :paid_at, paid_on = :paid_on,
            total = :total, tax = :tax, paid = :paid, payments = :payments,
            terms = :terms, outstanding = :outstanding, ended_on = :ended_on,
            exchange = iif(tax_point = :tax_point, exchange, NULL), version = version + 1
        RETURNING id";
    let values = rusqlite::named_params! {
        ":company": company,
        ":stripe_id": sale.id,
        ":source": <&str>::from(sale.source),
        ":live": sale.live,
        ":state": to_json(&SaleState::Pending),
        ":now": db.millis(),
        ":arose_at": sale.arose_at.as_millisecond(),
        ":tax_point": policy.day_of(sale.arose_at).to_string(),
        ":paid_at": sale.paid_at.map(Timestamp::as_millisecond),
        ":paid_on": sale.paid_at.map(|time| policy.day_of(time).to_string()),
        ":currency": sale.currency,
        ":total": sale.total,
        ":tax": sale.tax,
        ":paid": sale.paid(),
        ":payments": to_json(&payments),
        ":terms": terms.map(|terms| <&str>::from(terms.status)),
        ":outstanding": terms.map_or(Cents::ZERO, |terms| terms.outstanding),
        ":ended_on": terms.and_then(|terms| terms.ended_at).map(|time| policy.day_of(time).to_string()),
        ":origins": to_json(&origins),
        ":customer": sale.buyer.customer,
        ":subscription": sale.subscription,
    };
    db.value(sql, values)?.context("the sale was not saved")
}

/// Claims a payment for a sale. When another sale already has it, returns that one.
pub fn claim(db: &Db, company: CompanyId, stripe_id: &str, sale: SaleId) -> Result<Option<SaleRow>> {
    let sql = "INSERT OR IGNORE INTO claims (stripe_id, company_id, sale_id) VALUES (?1, ?2, ?3)";
    if db.execute(sql, params![stripe_id, company, sale])? == 1 {
        return Ok(None);
    }
    Ok(owner_of(db, company, stripe_id)?.filter(|owner| owner.id != sale))
}

/// Whether another company read the same sale first, has a document for it, or skipped it.
/// Stripe's ids are unique across accounts. The later reader can be ahead when the earlier one was archived meanwhile.
pub fn is_another_companys(db: &Db, sale: &SaleRow) -> Result<bool> {
    let sql = "SELECT 1 FROM claims c JOIN sales s ON s.id = c.sale_id WHERE c.stripe_id = ?1 AND c.company_id <> ?2
               AND (s.id < ?3 OR s.status = 'skipped' OR EXISTS (SELECT 1 FROM documents WHERE sale_id = s.id))";
    db.exists(sql, params![sale.stripe_id, sale.company_id, sale.id])
}

/// The numbers of the standing invoices that other companies have for the same sale.
pub fn invoices_of_other_companies(db: &Db, sale: &SaleRow) -> Result<Vec<String>> {
    let sql = "SELECT coalesce(d.number, d.provider_id) FROM claims c CROSS JOIN documents d ON d.sale_id = c.sale_id
               WHERE c.stripe_id = ?1 AND c.company_id <> ?2 AND d.kind NOT IN ('RC', 'NC') AND d.step = 'final'
               ORDER BY d.id";
    db.values(sql, params![sale.stripe_id, sale.company_id])
}

/// Hands one sale's payment over to another, with its refunds and disputes.
pub fn move_claim(db: &Db, stripe_id: &str, from: SaleId, to: SaleId) -> Result<()> {
    db.execute("UPDATE claims SET sale_id = ?3 WHERE stripe_id = ?1 AND sale_id = ?2", params![stripe_id, from, to])?;
    for table in ["refunds", "disputes"] {
        let sql = format!("UPDATE {table} SET sale_id = ?3 WHERE sale_id = ?2 AND payment = ?1");
        db.execute(&sql, params![stripe_id, from, to])?;
    }
    Ok(())
}

/// Only for `transitions::sale`.
pub(crate) fn write_state(db: &Db, id: SaleId, state: &SaleState) -> Result<()> {
    let sql = "UPDATE sales SET state = ?2, status = ?3, cause = ?4, version = version + 1 WHERE id = ?1";
    db.execute(sql, params![id, to_json(state), state.status(), state.cause().unwrap_or_default()])?;
    Ok(())
}

/// For a decision that leaves its state as it is. A form that was drawn before it is then refused.
pub fn raise_version(db: &Db, id: SaleId) -> Result<()> {
    db.execute("UPDATE sales SET version = version + 1 WHERE id = ?1", [id])?;
    Ok(())
}

pub fn set_hashes(db: &Db, id: SaleId, tax_id: Option<Hash>, email: Option<Hash>) -> Result<()> {
    let sql = "UPDATE sales SET tax_id_hash = ?2, email_hash = ?3
               WHERE id = ?1 AND (tax_id_hash IS NOT ?2 OR email_hash IS NOT ?3)";
    db.execute(sql, params![id, tax_id, email])?;
    Ok(())
}

pub fn set_exchange(db: &Db, id: SaleId, exchange: &Exchange) -> Result<()> {
    db.execute("UPDATE sales SET exchange = ?2 WHERE id = ?1", params![id, to_json(exchange)])?;
    Ok(())
}

/// Gives the sale a new reference, for the document that replaces its last one.
pub fn next_generation(db: &Db, id: SaleId) -> Result<()> {
    db.execute("UPDATE sales SET generation = generation + 1 WHERE id = ?1", [id])?;
    Ok(())
}

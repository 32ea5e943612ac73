//! The copies of subscriptions, their client references, and the keys of writes whose outcome is unknown.

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Params, params};

use super::sales::{self, SaleRow};
use crate::fiscal::subscription::Subscription;
use crate::store::database::sealed::{CLIENT_REFERENCE, SUBSCRIPTION_PRIVATE};
use crate::store::{CompanyId, Db, Row, SaleId, json_array, to_json};
use crate::vault::Hash;

const MAX_SEARCH_RESULTS: u32 = 1000;

#[derive(Clone, Debug)]
pub struct SubscriptionRow {
    pub id: i64,
    pub company_id: CompanyId,
    pub read_at: Timestamp,
    pub stripe: Subscription,
    pub client_reference_id: Option<String>,
}

/// Which of a company's subscriptions to list.
#[derive(Default)]
pub struct Filter<'a> {
    pub customer: Option<&'a str>,
    pub reference: Option<Hash>,
    /// The last of the page before.
    pub after: Option<&'a SubscriptionRow>,
}

/// The column `standing`, by which the list is sorted.
#[derive(Clone, Copy, strum::Display, strum::EnumString, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
pub enum Standing {
    Chased = 0,
    Running = 1,
    Ended = 2,
}

#[derive(Default)]
pub struct ListFilter {
    pub standing: Option<Standing>,
    /// Row ids, as a search found them.
    pub among: Option<Vec<i64>>,
}

fn select(db: &Db, condition: &str, params: impl Params) -> Result<Vec<SubscriptionRow>> {
    let sql = format!(
        "SELECT s.id, s.company_id, s.read_at, s.terms, s.attention,
            (SELECT id FROM client_references WHERE subscription = s.stripe_id AND company_id = s.company_id)
                AS reference_id
         FROM subscriptions s {condition}"
    );
    db.all(&sql, params, |row| from_row(db, row))
}

fn from_row(db: &Db, row: &Row) -> Result<SubscriptionRow> {
    let id: i64 = row.get("id")?;
    let (plan, link) = db.unseal(SUBSCRIPTION_PRIVATE, id)?.unwrap_or_default();
    let client_reference_id = match row.get::<Option<i64>>("reference_id")? {
        Some(reference_id) => db.unseal(CLIENT_REFERENCE, reference_id)?,
        None => None,
    };
    Ok(SubscriptionRow {
        id,
        company_id: row.get("company_id")?,
        read_at: row.time("read_at")?,
        stripe: Subscription { terms: row.stored("terms")?, attention: row.parse_optional("attention")?, plan, link },
        client_reference_id,
    })
}

pub fn find(db: &Db, company: CompanyId, stripe_id: &str) -> Result<Option<SubscriptionRow>> {
    Ok(select(db, "WHERE stripe_id = ?1 AND company_id = ?2", params![stripe_id, company])?.pop())
}

/// Newest first.
pub fn of_company(db: &Db, company: CompanyId, filter: &Filter, limit: u32) -> Result<Vec<SubscriptionRow>> {
    let narrowing = match (filter.reference, filter.customer) {
        (Some(_), _) => {
            "s.id IN (SELECT o.id FROM client_references r CROSS JOIN subscriptions o
                ON o.stripe_id = r.subscription AND o.company_id = r.company_id WHERE r.reference_hash = ?3)
             AND +company_id = ?1 AND (?2 IS NULL OR customer = ?2)"
        }
        (None, Some(_)) => "company_id = ?1 AND customer = ?2",
        (None, None) => "company_id = ?1",
    };
    let condition =
        format!("WHERE {narrowing} AND (created_at, s.id) < (?4, ?5) ORDER BY created_at DESC, s.id DESC LIMIT ?6");
    let (before, id) = filter.after.map_or((i64::MAX, 0), |row| (row.stripe.terms.created_at.as_millisecond(), row.id));
    select(db, &condition, params![company, filter.customer, filter.reference, before, id, limit])
}

/// By its id, its customer's, or its client reference, of which `reference` is the hash.
pub fn search(db: &Db, company: CompanyId, text: &str, reference: Hash) -> Result<Vec<SubscriptionRow>> {
    if let Some(row) = find(db, company, text)? {
        return Ok(vec![row]);
    }
    let by_customer = Filter { customer: Some(text), ..Filter::default() };
    let found = of_company(db, company, &by_customer, MAX_SEARCH_RESULTS)?;
    if !found.is_empty() {
        return Ok(found);
    }
    let by_reference = Filter { reference: Some(reference), ..Filter::default() };
    of_company(db, company, &by_reference, MAX_SEARCH_RESULTS)
}

/// Those whose payment is being chased come first and those that ended last; within each, the newest.
pub fn list(
    db: &Db,
    companies: &[CompanyId],
    filter: &ListFilter,
    skip: u32,
    limit: u32,
) -> Result<Vec<SubscriptionRow>> {
    let of_companies = "+company_id IN (SELECT value FROM json_each(?1))";
    let narrowing = match (companies, &filter.among) {
        (_, Some(_)) => format!("WHERE s.id IN (SELECT value FROM json_each(?2)) AND {of_companies}"),
        ([_], None) => "WHERE company_id = ?1 ->> 0 AND ?2 IS NULL".to_owned(),
        (_, None) => format!("INDEXED BY subscriptions_in_order WHERE {of_companies} AND ?2 IS NULL"),
    };
    let of_standing = if filter.standing.is_some() { "standing = ?3" } else { "?3 IS NULL" };
    let condition =
        format!("{narrowing} AND {of_standing} ORDER BY standing, created_at DESC, s.id LIMIT ?4 OFFSET ?5");
    let among = filter.among.as_deref().map(json_array);
    let standing = filter.standing.map(|standing| standing as i64);
    select(db, &condition, params![json_array(companies), among, standing, limit, skip])
}

/// The row ids of those that these sales' customers have.
pub fn of_buyers(db: &Db, sales: &[SaleId]) -> Result<Vec<i64>> {
    let sql = "SELECT DISTINCT o.id FROM sales s CROSS JOIN subscriptions o
               ON o.company_id = s.company_id AND o.customer = s.customer WHERE s.id IN (SELECT value FROM json_each(?1))";
    db.values(sql, [json_array(sales)])
}

/// Its latest sales, newest first.
pub fn sales(db: &Db, row: &SubscriptionRow, limit: u32) -> Result<Vec<SaleRow>> {
    let sql = format!(
        "{} INDEXED BY sales_of_subscription WHERE s.subscription = ?1 AND s.company_id = ?2
         ORDER BY s.arose_at DESC, s.id DESC LIMIT ?3",
        sales::SELECT
    );
    db.all(&sql, params![row.stripe.terms.id, row.company_id, limit], sales::from_row)
}

fn standing_of(subscription: &Subscription) -> Standing {
    if subscription.terms.has_ended() {
        return Standing::Ended;
    }
    if subscription.attention.is_some() || subscription.terms.is_owing() {
        return Standing::Chased;
    }
    Standing::Running
}

pub fn save(db: &Db, company: CompanyId, subscription: &Subscription) -> Result<()> {
    let Subscription { terms, attention, plan, link } = subscription;
    let rank = standing_of(subscription) as i64;
    let created_at = terms.created_at.as_millisecond();
    let attention = attention.map(<&str>::from);
    // Once the terms have changed, Stripe would answer an earlier idempotency key with its earlier reply.
    db.execute(
        "DELETE FROM subscription_writes WHERE company_id = ?1 AND subscription = ?2
         AND (SELECT terms FROM subscriptions WHERE stripe_id = ?2 AND company_id = ?1) <> ?3",
        params![company, terms.id, to_json(terms)],
    )?;
    let id: Option<i64> = db.value(
        "INSERT INTO subscriptions (company_id, stripe_id, customer, standing, created_at, read_at, terms, attention)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
         ON CONFLICT DO UPDATE SET customer = ?3, standing = ?4, read_at = ?6, terms = ?7, attention = ?8 RETURNING id",
        params![company, terms.id, terms.customer, rank, created_at, db.millis(), to_json(terms), attention],
    )?;
    db.seal(SUBSCRIPTION_PRIVATE, id.context("the subscription was not saved")?, &(plan.clone(), link.clone()))
}

/// Notes that Stripe has just listed it unchanged.
pub fn confirm(db: &Db, id: i64) -> Result<()> {
    db.execute("UPDATE subscriptions SET read_at = ?2 WHERE id = ?1", [id, db.millis()])?;
    Ok(())
}

pub fn not_read_since(db: &Db, company: CompanyId, time: Timestamp) -> Result<Vec<String>> {
    let sql = "SELECT stripe_id FROM subscriptions WHERE company_id = ?1 AND read_at < ?2";
    db.values(sql, params![company, time.as_millisecond()])
}

pub fn remove(db: &Db, company: CompanyId, stripe_id: &str) -> Result<()> {
    db.execute("DELETE FROM subscriptions WHERE stripe_id = ?1 AND company_id = ?2", params![stripe_id, company])?;
    Ok(())
}

pub fn set_reference(db: &Db, company: CompanyId, subscription: &str, reference: &str, hash: Hash) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO client_references (company_id, subscription, reference_hash) VALUES (?1, ?2, ?3)";
    let id = db.insert(sql, params![company, subscription, hash])?;
    db.seal(CLIENT_REFERENCE, id, &reference.to_owned())
}

/// When the oldest subscription began whose client reference was lost with the master key.
pub fn oldest_with_lost_reference(db: &Db, company: CompanyId) -> Result<Option<Timestamp>> {
    let sql = "SELECT min(s.created_at) FROM subscriptions s CROSS JOIN client_references r
               ON r.subscription = s.stripe_id AND r.company_id = s.company_id
               WHERE s.company_id = ?1 AND r.reference_sealed IS NULL";
    db.time(sql, [company])
}

/// The key of the same request, if it was sent within `lifetime` and its outcome is still unknown.
pub fn write_key(db: &Db, company: CompanyId, id: &str, request: &str, lifetime: Duration) -> Result<Option<String>> {
    db.value(
        "SELECT idempotency_key FROM subscription_writes
         WHERE company_id = ?1 AND subscription = ?2 AND request = ?3 AND created_at > ?4",
        params![company, id, request, (db.now - lifetime).as_millisecond()],
    )
}

pub fn begin_write(db: &Db, company: CompanyId, id: &str, request: &str, key: &str) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO subscription_writes VALUES (?1, ?2, ?3, ?4, ?5)";
    db.execute(sql, params![company, id, request, key, db.millis()])?;
    Ok(())
}

pub fn end_write(db: &Db, company: CompanyId, key: &str) -> Result<()> {
    let sql = "DELETE FROM subscription_writes WHERE company_id = ?1 AND idempotency_key = ?2";
    db.execute(sql, params![company, key])?;
    Ok(())
}

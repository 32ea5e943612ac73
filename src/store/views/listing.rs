//! Paged lists and searches across companies. Each reads only as many rows as it shows, however many there are.

use std::cmp::Reverse;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{ToSql, params};

use crate::fiscal::lifecycle::SaleStatus;
use crate::store::billing::events::{self, EventRow, EventState};
use crate::store::billing::sales::{self, IS_OPEN, SaleRow};
use crate::store::{CompanyId, Db, Row, SaleId, json_array};
use crate::vault::Hash;

/// A sale's place in the list: the time that it arose in milliseconds, and its id.
pub type Place = (i64, SaleId);

#[derive(Clone)]
pub struct SaleFilter {
    /// `None` for every company.
    pub companies: Option<Vec<CompanyId>>,
    pub status: Option<SaleStatus>,
    pub since: Timestamp,
    pub before: Place,
}

pub fn place(sale: &SaleRow) -> Place {
    (sale.arose_at.as_millisecond(), sale.id)
}

fn place_from_row(row: &Row) -> Result<Place> {
    Ok((row.get("arose_at")?, row.get("id")?))
}

/// Newest first.
pub fn sales(db: &Db, filter: &SaleFilter, limit: usize) -> Result<Vec<SaleRow>> {
    let since = filter.since.as_millisecond();
    let (time, id) = filter.before;
    let newest = |index: &str, condition: &str, companies: &dyn ToSql| {
        let sql = format!(
            "SELECT arose_at, id FROM sales INDEXED BY {index} WHERE {condition} AND (?2 IS NULL OR status = ?2)
             AND arose_at >= ?3 AND arose_at <= ?4 AND (arose_at < ?4 OR id < ?5) ORDER BY arose_at DESC, id DESC LIMIT ?6"
        );
        db.all(&sql, params![companies, filter.status, since, time, id, limit as i64], place_from_row)
    };
    let among = "(?1 IS NULL OR company_id IN (SELECT value FROM json_each(?1)))";
    let listed = filter.companies.as_deref().map(json_array);
    let mut places = match (filter.status, &filter.companies) {
        (Some(SaleStatus::Skipped), _) => newest("sales_skipped", &format!("status = 'skipped' AND {among}"), &listed)?,
        (Some(SaleStatus::Pending | SaleStatus::Draft | SaleStatus::Review), _) => {
            newest("sales_open", &format!("{IS_OPEN} AND status = ?2 AND {among}"), &listed)?
        }
        (_, None) => newest("sales_by_time", among, &listed)?,
        // One by one, or a quiet company's page would be sought among all the others' sales.
        (_, Some(companies)) => {
            let each = companies.iter().map(|company| newest("sales_of_company", "company_id = ?1", company));
            each.collect::<Result<Vec<_>>>()?.concat()
        }
    };
    places.sort_unstable_by_key(|&place| Reverse(place));
    let ids: Vec<SaleId> = places.iter().take(limit).map(|&(_, id)| id).collect();
    sales::get_all(db, &ids)
}

/// The sales, of any company, that a Stripe id names: their own, a payment's, a refund's, a dispute's,
/// a customer's or a subscription's.
pub fn by_stripe_id(db: &Db, id: &str, limit: usize) -> Result<Vec<SaleId>> {
    let sql = "SELECT id FROM sales WHERE stripe_id = ?1
        UNION SELECT sale_id FROM claims WHERE stripe_id = ?1
        UNION SELECT sale_id FROM refunds WHERE stripe_id = ?1 AND sale_id IS NOT NULL
        UNION SELECT sale_id FROM disputes WHERE stripe_id = ?1 AND sale_id IS NOT NULL
        UNION SELECT id FROM sales WHERE customer = ?1
        UNION SELECT id FROM sales WHERE subscription = ?1 ORDER BY 1 DESC LIMIT ?2";
    db.values(sql, params![id, limit as i64])
}

/// In any company, whatever the letter case.
pub fn by_document_number(db: &Db, number: &str) -> Result<Vec<SaleId>> {
    db.values("SELECT sale_id FROM documents WHERE number = ?1 COLLATE NOCASE", [number])
}

/// By the hash of a buyer's tax id or e-mail address, which belongs to one company.
pub fn by_buyer(db: &Db, hash: Hash, limit: usize) -> Result<Vec<Place>> {
    let mut places = Vec::new();
    for column in ["tax_id_hash", "email_hash"] {
        let sql = format!("SELECT arose_at, id FROM sales WHERE {column} = ?1 ORDER BY arose_at DESC LIMIT ?2");
        places.extend(db.all(&sql, params![hash, limit as i64], place_from_row)?);
    }
    Ok(places)
}

pub struct EventFilter {
    /// `None` for every company.
    pub companies: Option<Vec<CompanyId>>,
    /// As Stripe names it.
    pub kind: Option<String>,
    pub state: Option<EventState>,
    /// An event's id.
    pub before: i64,
}

/// Newest first.
pub fn events(db: &Db, filter: &EventFilter, limit: usize) -> Result<Vec<EventRow>> {
    // Few events have a job, so this spares looking up each one's.
    let has_job = match filter.state {
        Some(EventState::Failed | EventState::Processing) => "subject IN (SELECT subject FROM jobs)",
        _ => "1",
    };
    let newest = |of_company: &str, company: Option<&CompanyId>| {
        let sql = format!(
            "SELECT id FROM ({}) WHERE {of_company} AND id < ?2 AND (?3 IS NULL OR type = ?3) AND {has_job}
                AND (?4 IS NULL OR state = ?4) ORDER BY id DESC LIMIT ?5",
            events::SELECT
        );
        db.values::<i64>(&sql, params![company, filter.before, filter.kind, filter.state, limit as i64])
    };
    let mut ids = Vec::new();
    match &filter.companies {
        None => ids = newest("?1 IS NULL", None)?,
        Some(companies) => {
            for company in companies {
                ids.extend(newest("company_id = ?1", Some(company))?);
            }
        }
    }
    ids.sort_unstable_by_key(|&id| Reverse(id));
    ids.truncate(limit);
    let sql = format!("{} WHERE e.id IN (SELECT value FROM json_each(?1)) ORDER BY e.id DESC", events::SELECT);
    db.all(&sql, [json_array(&ids)], events::from_row)
}

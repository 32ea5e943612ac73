//! What an audit found, and what people have asked to be done about it. It holds no buyer's data.

use std::collections::HashMap;

use anyhow::Result;
use jiff::civil::Date;
use rusqlite::params;
use serde::Serialize;
use strum::IntoEnumIterator;

use super::inputs::{PastDocument, SaleFacts};
use crate::fiscal::lifecycle::SaleStatus;
use crate::fiscal::matching::{Clue, Issued, Verdict};
use crate::fiscal::{Cents, DocumentKind};
use crate::store::billing::documents::IS_INVOICE;
use crate::store::{CompanyId, Db, Row, sql_text_enum, to_json};

sql_text_enum! {
    /// The lists of the result. Each has the messages `past-topic-{name}` and `past-about-{name}`.
    pub enum Topic {
        Missing,
        Duplicated,
        Differs,
        Uncredited,
        WithoutPayment,
        Probable,
        Matched,
    }
}

sql_text_enum! {
    /// Why a request was not carried out. Each has the message `past-obstacle-{name}`.
    pub enum Obstacle {
        DocumentNotFound,
        DocumentChanged,
        DocumentTaken,
        LinkUndone,
        SaleSettled,
        NotReadable,
    }
}

impl From<Verdict> for Topic {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Matched => Self::Matched,
            Verdict::Probable => Self::Probable,
            Verdict::Missing => Self::Missing,
            Verdict::Duplicated => Self::Duplicated,
            Verdict::Differs => Self::Differs,
        }
    }
}

/// A payment, or a document that has none. Amounts are euro cents.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Never `Uncredited`, which is a second list that a payment can be on.
    pub topic: Topic,
    pub sale: Option<SaleFacts>,
    pub day: Date,
    pub total: Cents,
    pub tax: Option<Cents>,
    pub documents: Vec<EntryDocument>,
    pub why: Vec<Clue>,
    pub vat_at_stake: Option<Cents>,
    pub uncredited: Cents,
    pub uncredited_vat: Cents,
}

#[derive(Clone, Debug)]
pub struct EntryDocument {
    pub number: String,
    pub day: Date,
    pub total: Cents,
    pub tax: Cents,
    pub at_provider: Option<(DocumentKind, String)>,
    pub is_simplified: bool,
}

pub struct EntryRow {
    pub id: i64,
    pub entry: Entry,
    pub requested_by: Option<String>,
    pub obstacle: Option<Obstacle>,
    /// Of its sale, as it is now. `None` while there is no record of it.
    pub status: Option<SaleStatus>,
}

impl Entry {
    pub fn numbers(&self) -> Vec<&str> {
        self.documents.iter().map(|document| document.number.as_str()).collect()
    }

    /// One document to one payment, or several that add up to it.
    fn can_be_linked(&self) -> bool {
        let is_tangled = self.why.iter().any(|clue| matches!(clue, Clue::SharedDocument | Clue::SecondDocument));
        let is_paired = matches!(self.topic, Topic::Matched | Topic::Probable | Topic::Differs);
        is_paired && !is_tangled && !self.documents.iter().any(|document| document.is_simplified)
    }
}

impl EntryRow {
    /// Whether a person can ask for it to be linked or, if it is missing, issued.
    pub fn is_open(&self) -> bool {
        if self.requested_by.is_some() {
            return false;
        }
        match self.entry.topic {
            Topic::Missing => matches!(self.status, None | Some(SaleStatus::Skipped)),
            _ => self.entry.can_be_linked() && self.status != Some(SaleStatus::Issued),
        }
    }
}

/// One list's count and sums.
#[derive(Clone, Debug, Serialize)]
pub struct Sum {
    pub topic: Topic,
    pub count: i64,
    pub total: Cents,
    pub vat_at_stake: Cents,
    /// How many have VAT at stake that Stripe does not tell.
    pub without_vat_data: i64,
}

const SELECT: &str = "
    SELECT e.id, e.entry, e.requested_by, e.obstacle, s.status FROM history_entries e
    LEFT JOIN sales s ON s.stripe_id = e.stripe_id AND s.company_id = e.company_id";

fn from_row(row: &Row) -> Result<EntryRow> {
    Ok(EntryRow {
        id: row.get("id")?,
        entry: row.stored("entry")?,
        requested_by: row.get("requested_by")?,
        obstacle: row.parse_optional("obstacle")?,
        status: row.parse_optional("status")?,
    })
}

fn condition(topic: Topic) -> String {
    if topic == Topic::Uncredited { "uncredited > 0".to_owned() } else { format!("topic = '{topic}'") }
}

pub fn clear(db: &Db, company: CompanyId) -> Result<()> {
    db.execute("DELETE FROM history_entries WHERE company_id = ?1", [company])?;
    db.execute("DELETE FROM history_owners WHERE company_id = ?1", [company])?;
    Ok(())
}

/// They are listed in the order in which they are added.
pub fn add(db: &Db, company: CompanyId, entry: &Entry) -> Result<()> {
    let sale = entry.sale.as_ref().map(|sale| &sale.id);
    let sql =
        "INSERT INTO history_entries (company_id, stripe_id, topic, total, vat, uncredited, uncredited_vat, entry)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)";
    let Entry { topic, total, vat_at_stake, uncredited, uncredited_vat, .. } = entry;
    db.execute(sql, params![company, sale, topic, total, vat_at_stake, uncredited, uncredited_vat, to_json(entry)])?;
    if matches!(topic, Topic::Matched | Topic::Differs) {
        for document in &entry.documents {
            let sql =
                "INSERT OR IGNORE INTO history_owners (company_id, number, day, stripe_id) VALUES (?1, ?2, ?3, ?4)";
            db.execute(sql, params![company, document.number, document.day.to_string(), sale])?;
        }
    }
    Ok(())
}

/// The sale that the document surely belongs to, linked or not. Another program's may have the same number.
pub fn sure_owner(db: &Db, company: CompanyId, number: &str, day: Date) -> Result<Option<String>> {
    let sql = "SELECT stripe_id FROM history_owners WHERE company_id = ?1 AND number = ?2 AND day = ?3";
    db.value(sql, params![company, number, day.to_string()])
}

/// A person's word that a document is not the sale's outweighs the audit's.
pub fn disown(db: &Db, company: CompanyId, stripe_id: &str) -> Result<()> {
    db.execute("DELETE FROM history_owners WHERE company_id = ?1 AND stripe_id = ?2", params![company, stripe_id])?;
    Ok(())
}

/// The sale of each invoice that the company has issued or linked, by the invoice's number and day.
pub fn recorded_owners(db: &Db, company: CompanyId) -> Result<HashMap<(String, Date), String>> {
    let sql = format!(
        "SELECT d.number, d.date, s.stripe_id FROM documents d JOIN sales s ON s.id = d.sale_id
         WHERE d.company_id = ?1 AND d.{IS_INVOICE} AND d.number IS NOT NULL"
    );
    let owners =
        db.all(&sql, [company], |row| Ok(((row.get("number")?, row.parse("date")?), row.get("stripe_id")?)))?;
    Ok(owners.into_iter().collect())
}

/// The standing invoices and credit notes on record that are dated after `day`, for sales that arose up to then.
pub fn recorded_after(db: &Db, company: CompanyId, day: Date) -> Result<Vec<PastDocument>> {
    let sql = "SELECT d.number, d.kind, d.provider_id, d.date, d.total, d.tax, d.withheld, invoice.number AS corrects
               FROM documents d JOIN sales s ON s.id = d.sale_id LEFT JOIN documents invoice ON invoice.id = d.parent_id
               WHERE d.company_id = ?1 AND d.date > ?2 AND s.tax_point <= ?2 AND d.kind <> 'RC' AND d.step = 'final'
                   AND d.number IS NOT NULL ORDER BY d.date, d.id";
    db.all(sql, params![company, day.to_string()], |row| {
        let kind: DocumentKind = row.parse("kind")?;
        let issued = Issued {
            number: row.get("number")?,
            is_credit_note: kind == DocumentKind::NC,
            day: row.parse("date")?,
            total: row.get("total")?,
            tax: row.get("tax")?,
            withheld: row.get("withheld")?,
            corrects: row.get("corrects")?,
            ..Issued::default()
        };
        Ok(PastDocument { issued, at_provider: Some((kind, row.get("provider_id")?)), is_simplified: false })
    })
}

pub fn all(db: &Db, company: CompanyId) -> Result<Vec<EntryRow>> {
    db.all(&format!("{SELECT} WHERE e.company_id = ?1 ORDER BY e.id"), [company], from_row)
}

/// Those after the entry `after`. Without a `limit`, all of them.
pub fn of_topic(db: &Db, company: CompanyId, topic: Topic, after: i64, limit: Option<u32>) -> Result<Vec<EntryRow>> {
    let sql = format!("{SELECT} WHERE e.company_id = ?1 AND {} AND e.id > ?2 ORDER BY e.id LIMIT ?3", condition(topic));
    db.all(&sql, params![company, after, limit.map_or(-1, i64::from)], from_row)
}

pub fn find(db: &Db, company: CompanyId, id: i64) -> Result<Option<EntryRow>> {
    db.first(&format!("{SELECT} WHERE e.company_id = ?1 AND e.id = ?2"), params![company, id], from_row)
}

pub fn sums(db: &Db, company: CompanyId) -> Result<Vec<Sum>> {
    let mut sums = Vec::new();
    for topic in Topic::iter() {
        // VAT that was paid and not taken back is VAT in excess.
        let (total, vat) =
            if topic == Topic::Uncredited { ("uncredited", "-uncredited_vat") } else { ("total", "vat") };
        let sql = format!(
            "SELECT count(*) AS count, coalesce(sum({total}), 0) AS total, coalesce(sum({vat}), 0) AS vat,
                count(*) - count({vat}) AS unknown
             FROM history_entries WHERE company_id = ?1 AND {}",
            condition(topic)
        );
        sums.extend(db.first(&sql, [company], |row| {
            Ok(Sum {
                topic,
                count: row.get("count")?,
                total: row.get("total")?,
                vat_at_stake: row.get("vat")?,
                without_vat_data: row.get("unknown")?,
            })
        })?);
    }
    Ok(sums)
}

pub fn request(db: &Db, id: i64, actor: &str) -> Result<()> {
    db.execute("UPDATE history_entries SET requested_by = ?2, obstacle = NULL WHERE id = ?1", params![id, actor])?;
    Ok(())
}

/// The oldest, so that missing sales are issued in their order.
pub fn next_request(db: &Db, company: CompanyId) -> Result<Option<EntryRow>> {
    let sql = format!("{SELECT} WHERE e.company_id = ?1 AND e.requested_by IS NOT NULL ORDER BY e.id LIMIT 1");
    db.first(&sql, [company], from_row)
}

pub fn count_requests(db: &Db, company: CompanyId) -> Result<i64> {
    let sql = "SELECT count(*) FROM history_entries WHERE company_id = ?1 AND requested_by IS NOT NULL";
    Ok(db.value(sql, [company])?.unwrap_or(0))
}

pub fn count_obstacles(db: &Db, company: CompanyId) -> Result<i64> {
    let sql = "SELECT count(obstacle) FROM history_entries WHERE company_id = ?1";
    Ok(db.value(sql, [company])?.unwrap_or(0))
}

pub fn end_request(db: &Db, id: i64, obstacle: Option<Obstacle>) -> Result<()> {
    db.execute("UPDATE history_entries SET requested_by = NULL, obstacle = ?2 WHERE id = ?1", params![id, obstacle])?;
    Ok(())
}

/// Returns how many there were.
pub fn withdraw_requests(db: &Db, company: CompanyId) -> Result<usize> {
    let sql = "UPDATE history_entries SET requested_by = NULL WHERE company_id = ?1 AND requested_by IS NOT NULL";
    db.execute(sql, [company])
}

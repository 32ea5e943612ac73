//! The payments and documents that an audit has read so far, so that it can go on after a restart.

use anyhow::Result;
use rusqlite::params;

use crate::fiscal::matching::{Issued, Paid};
use crate::fiscal::{Cents, DocumentKind, Source};
use crate::store::database::sealed::{HISTORY_DOCUMENT, HISTORY_SALE};
use crate::store::{CompanyId, Db};

#[derive(Clone, Debug)]
pub struct PastSale {
    pub facts: SaleFacts,
    pub paid: Paid,
}

/// What it takes to show a sale, and to read it again.
#[derive(Clone, Debug)]
pub struct SaleFacts {
    pub id: String,
    pub source: Source,
    pub currency: String,
    /// In that currency.
    pub amount: Cents,
    /// The ids of those that succeeded.
    pub refunds: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct PastDocument {
    pub issued: Issued,
    /// `None` for one from a SAF-T file, and for a simplified invoice.
    pub at_provider: Option<(DocumentKind, String)>,
    pub is_simplified: bool,
}

pub fn clear(db: &Db, company: CompanyId) -> Result<()> {
    db.execute("DELETE FROM history_payments WHERE company_id = ?1", [company])?;
    db.execute("DELETE FROM history_documents WHERE company_id = ?1", [company])?;
    Ok(())
}

/// An invoice or a payment to read. It is not read twice.
pub fn add_to_read(db: &Db, company: CompanyId, stripe_id: &str) -> Result<()> {
    let sql = "INSERT INTO history_payments (company_id, stripe_id, done) VALUES (?1, ?2, 0)
               ON CONFLICT DO UPDATE SET done = 0 WHERE refunded_charge IS NOT NULL";
    db.execute(sql, params![company, stripe_id])?;
    Ok(())
}

/// A refund alone is no reason to read its payment, which may be of other days.
pub fn add_refunded(db: &Db, company: CompanyId, payment: &str, charge: &str) -> Result<()> {
    let sql = "INSERT INTO history_payments (company_id, stripe_id, refunded_charge, done) VALUES (?1, ?2, ?3, 1)
               ON CONFLICT DO UPDATE SET refunded_charge = ?3";
    db.execute(sql, params![company, payment, charge])?;
    Ok(())
}

pub fn refunded_charge(db: &Db, company: CompanyId, payment: &str) -> Result<Option<String>> {
    let sql = "SELECT refunded_charge FROM history_payments WHERE company_id = ?1 AND stripe_id = ?2";
    db.value(sql, params![company, payment])
}

/// Invoices come first, and alone, since reading one settles its payments too.
pub fn next_to_read(db: &Db, company: CompanyId, limit: u32) -> Result<Vec<String>> {
    let sql = "SELECT stripe_id FROM history_payments WHERE company_id = ?1 AND NOT done
               AND stripe_id >= 'in_' AND stripe_id < 'io' LIMIT ?2";
    let invoices = db.values(sql, params![company, limit])?;
    if !invoices.is_empty() {
        return Ok(invoices);
    }
    db.values(
        "SELECT stripe_id FROM history_payments WHERE company_id = ?1 AND NOT done LIMIT ?2",
        params![company, limit],
    )
}

pub fn mark_read(db: &Db, company: CompanyId, stripe_id: &str, sale: Option<&PastSale>) -> Result<()> {
    let sql = "UPDATE history_payments SET done = 1 WHERE company_id = ?1 AND stripe_id = ?2 RETURNING id";
    match (db.value::<i64>(sql, params![company, stripe_id])?, sale) {
        (Some(id), Some(sale)) => db.seal(HISTORY_SALE, id, sale),
        _ => Ok(()),
    }
}

pub fn sales(db: &Db, company: CompanyId) -> Result<Vec<PastSale>> {
    let sql = "SELECT id FROM history_payments WHERE company_id = ?1 AND sale_sealed IS NOT NULL";
    let ids: Vec<i64> = db.values(sql, [company])?;
    ids.into_iter().filter_map(|id| db.unseal(HISTORY_SALE, id).transpose()).collect()
}

/// Pages and files can overlap. Of two copies, a cancelled one is the later.
pub fn add_document(db: &Db, company: CompanyId, document: &PastDocument) -> Result<()> {
    let issued = &document.issued;
    let is_askable = document.at_provider.is_some() && !issued.is_cancelled;
    let sql = "INSERT INTO history_documents (company_id, number, day, total, buyer, can_be_asked, seeks_invoice)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET can_be_asked = 0 WHERE ?8 RETURNING id";
    let values = params![
        company,
        issued.number,
        issued.day.to_string(),
        issued.total,
        issued.buyer.key(),
        is_askable && !issued.is_credit_note,
        is_askable && issued.is_credit_note && issued.corrects.is_none(),
        issued.is_cancelled,
    ];
    match db.value::<i64>(sql, values)? {
        Some(id) => db.seal(HISTORY_DOCUMENT, id, document),
        None => Ok(()),
    }
}

fn select_documents(db: &Db, condition: &str, values: impl rusqlite::Params) -> Result<Vec<PastDocument>> {
    let mut documents = Vec::new();
    db.each(&format!("SELECT id, corrects FROM history_documents WHERE {condition}"), values, |row| {
        let stored: Option<PastDocument> = db.unseal(HISTORY_DOCUMENT, row.get::<i64>("id")?)?;
        let Some(mut document) = stored else { return Ok(()) };
        document.issued.corrects = document.issued.corrects.take().or(row.get("corrects")?);
        documents.push(document);
        Ok(())
    })?;
    Ok(documents)
}

/// In the order of issue, as far as their days and numbers tell.
pub fn documents(db: &Db, company: CompanyId) -> Result<Vec<PastDocument>> {
    select_documents(db, "company_id = ?1 ORDER BY day, length(number), number", [company])
}

pub fn next_note_without_invoice(db: &Db, company: CompanyId) -> Result<Option<PastDocument>> {
    Ok(select_documents(db, "company_id = ?1 AND seeks_invoice LIMIT 1", [company])?.pop())
}

/// Its buyer's invoices that have not been asked about: those of its own amount first, and then the latest.
pub fn likeliest_invoices(db: &Db, company: CompanyId, note: &Issued, limit: u32) -> Result<Vec<PastDocument>> {
    let condition = "company_id = ?1 AND can_be_asked AND buyer = ?2 AND day <= ?3 AND total >= ?4
                     ORDER BY total = ?4 DESC, day DESC LIMIT ?5";
    select_documents(db, condition, params![company, note.buyer.key(), note.day.to_string(), note.total, limit])
}

pub fn mark_asked(db: &Db, company: CompanyId, invoice: &str) -> Result<()> {
    let sql = "UPDATE history_documents SET can_be_asked = 0 WHERE company_id = ?1 AND number = ?2";
    db.execute(sql, params![company, invoice])?;
    Ok(())
}

/// `invoice` is `None` when the search is given up.
pub fn end_search(db: &Db, company: CompanyId, note: &str, invoice: Option<&str>) -> Result<()> {
    let sql = "UPDATE history_documents SET seeks_invoice = 0, corrects = ?3 WHERE company_id = ?1 AND number = ?2";
    db.execute(sql, params![company, note, invoice])?;
    Ok(())
}

#[derive(Default)]
pub struct Progress {
    pub documents: i64,
    /// Of the invoices and payments found so far.
    pub percent_read: i64,
}

pub fn progress(db: &Db, company: CompanyId) -> Result<Progress> {
    let count = "SELECT count(*) FROM history_documents WHERE company_id = ?1";
    let percent = "SELECT 100 * sum(done) / count(*) FROM history_payments WHERE company_id = ?1";
    Ok(Progress {
        documents: db.value(count, [company])?.unwrap_or(0),
        percent_read: db.value(percent, [company])?.unwrap_or(0),
    })
}

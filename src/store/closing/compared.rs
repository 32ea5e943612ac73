//! Which documents a comparison with the provider has checked or has yet to read, and its other queries.

use anyhow::Result;
use jiff::{Timestamp, ToSpan};
use rusqlite::{named_params, params};

use crate::fiscal::calendar::Month;
use crate::fiscal::{Document, DocumentKind};
use crate::store::billing::documents::{self, DocumentRow, IS_INVOICE};
use crate::store::billing::refunds::CREDIT_IS_OPEN;
use crate::store::{CompanyId, Db};
use crate::vault::Hash;

/// Each costs a request to the provider.
const MAX_CANDIDATES: usize = 6;
const MAX_MONTHS_BACK: i32 = 3;

/// A document that the list did not confirm.
pub struct ToRead {
    pub provider_id: String,
    pub kind: DocumentKind,
}

/// How widely to look for the invoice that a credit note corrects.
#[derive(Clone, Copy)]
pub enum ParentSearch {
    /// By the note's reference, and by the open refunds of its total.
    Narrow,
    /// Also by any open refund or finding, by the buyer's tax id and by the total.
    Wide { buyer: Option<Hash> },
}

pub fn clear(db: &Db, company: CompanyId) -> Result<()> {
    db.execute("DELETE FROM compared WHERE company_id = ?1", [company])?;
    Ok(())
}

/// A row with a `kind` is still to be read. One without has been checked.
fn save(db: &Db, company: CompanyId, provider_id: &str, kind: Option<DocumentKind>) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO compared (company_id, provider_id, kind) VALUES (?1, ?2, ?3)";
    db.execute(sql, params![company, provider_id, kind])?;
    Ok(())
}

pub fn mark_checked(db: &Db, company: CompanyId, provider_id: &str) -> Result<()> {
    save(db, company, provider_id, None)
}

/// Leaves the document to be read by its id.
pub fn mark_to_read(db: &Db, company: CompanyId, provider_id: &str, kind: DocumentKind) -> Result<()> {
    save(db, company, provider_id, Some(kind))
}

/// The same for the month's documents, made by `until`, that the list did not show.
pub fn mark_unlisted_to_read(db: &Db, company: CompanyId, account: &str, month: Month, until: Timestamp) -> Result<()> {
    db.execute(
        "INSERT OR IGNORE INTO compared (company_id, provider_id, kind)
         SELECT company_id, provider_id, kind FROM documents WHERE company_id = ?1 AND date BETWEEN ?2 AND ?3
            AND account = ?4 AND created_at <= ?5 AND kind <> 'RC' AND step NOT IN ('creating', 'cancelled')",
        params![company, month.first_day().to_string(), month.last_day().to_string(), account, until.as_millisecond()],
    )?;
    Ok(())
}

/// Invoices come first, so that a credit note finds its invoice recorded.
pub fn next_to_read(db: &Db, company: CompanyId) -> Result<Option<ToRead>> {
    let sql = "SELECT provider_id, kind FROM compared WHERE company_id = ?1 AND kind IS NOT NULL ORDER BY kind LIMIT 1";
    db.first(sql, [company], |row| Ok(ToRead { provider_id: row.get("provider_id")?, kind: row.parse("kind")? }))
}

/// The invoices of ours that a credit note may correct, likeliest first, for a provider whose notes do not say.
pub fn possible_parents(
    db: &Db,
    company: CompanyId,
    account: &str,
    note: &Document,
    search: ParentSearch,
) -> Result<Vec<DocumentRow>> {
    let ours = format!("+company_id = :company AND account = :account AND {IS_INVOICE} AND step = 'final'");
    if let Some(number) = &note.parent_number {
        let values = named_params! { ":company": company, ":account": account, ":number": number };
        return documents::select(db, &format!("number = :number COLLATE NOCASE AND {ours}"), values);
    }
    let sql = format!(
        "WITH likely (sale, rank) AS (
            SELECT sale_id, 0 FROM refunds
                WHERE stripe_id = substr(:reference, 1, instr(:reference || '-', '-') - 1) AND company_id = :company
            UNION ALL SELECT sale_id, iif(amount = :total, 1, 4) FROM refunds
                WHERE {CREDIT_IS_OPEN} AND company_id = :company AND (amount = :total OR :is_wide)
            UNION ALL SELECT sale_id, iif(kind = 'dispute_lost', 4, 2) FROM findings
                WHERE :is_wide AND company_id = :company AND day >= :since
                AND kind IN ('dispute_lost', 'stripe_credit_without_refund', 'total_differs')
            UNION ALL SELECT id, 3 FROM sales WHERE :is_wide AND tax_id_hash = :buyer
            UNION ALL SELECT sale_id, 5 FROM documents
                WHERE :is_wide AND company_id = :company AND date BETWEEN :since AND :date AND total = :total)
         SELECT id FROM likely CROSS JOIN documents ON sale_id = sale WHERE {ours} AND date <= :date AND total >= :total
         GROUP BY id ORDER BY min(rank), date DESC, id DESC LIMIT {MAX_CANDIDATES}"
    );
    let buyer = match search {
        ParentSearch::Narrow => None,
        ParentSearch::Wide { buyer } => buyer,
    };
    let values = named_params! {
        ":company": company,
        ":account": account,
        ":reference": note.reference,
        ":total": note.total,
        ":date": note.date.to_string(),
        ":since": (note.date - MAX_MONTHS_BACK.months()).to_string(),
        ":is_wide": matches!(search, ParentSearch::Wide { .. }),
        ":buyer": buyer,
    };
    db.all(&sql, values, |row| documents::get(db, row.get("id")?))
}

/// How many of the month's documents were issued in a provider account that the company no longer uses.
pub fn in_other_accounts(db: &Db, company: CompanyId, account: &str, month: Month) -> Result<i64> {
    let sql = "SELECT count(*) FROM documents WHERE company_id = ?1 AND date BETWEEN ?2 AND ?3 AND account <> ?4
                  AND step = 'final' AND kind <> 'RC'";
    let first = month.first_day().to_string();
    let last = month.last_day().to_string();
    Ok(db.value(sql, params![company, first, last, account])?.unwrap_or(0))
}

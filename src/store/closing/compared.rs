//! The notes that a comparison with the provider keeps between its runs, and the documents that it asks about.

use anyhow::Result;
use jiff::{Timestamp, ToSpan};
use rusqlite::params;

use crate::fiscal::calendar::Month;
use crate::fiscal::{Document, DocumentKind};
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::{CompanyId, Db, RowExt};
use crate::vault::Hash;

/// Each costs a request to the provider.
const MAX_CANDIDATES: usize = 6;
const GUESS_MONTHS_BACK: i32 = 3;

pub fn clear(db: &Db, company: CompanyId) -> Result<()> {
    db.execute("DELETE FROM compared WHERE company_id = ?1", [company]).map(drop)
}

fn note(db: &Db, company: CompanyId, id: &str, kind: Option<&str>) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO compared (company_id, provider_id, kind) VALUES (?1, ?2, ?3)";
    db.execute(sql, params![company, id, kind]).map(drop)
}

pub fn settle(db: &Db, company: CompanyId, id: &str) -> Result<()> {
    note(db, company, id, None)
}

/// Leaves the document to be read by its id.
pub fn doubt(db: &Db, company: CompanyId, id: &str, kind: DocumentKind) -> Result<()> {
    note(db, company, id, Some(kind.into()))
}

/// Doubts the month's documents, made by `until`, that the list did not show.
pub fn doubt_unlisted(db: &Db, company: CompanyId, account: &str, month: Month, until: Timestamp) -> Result<()> {
    db.execute(
        "INSERT OR IGNORE INTO compared (company_id, provider_id, kind)
         SELECT company_id, provider_id, kind FROM documents WHERE company_id = ?1 AND date BETWEEN ?2 AND ?3
            AND account = ?4 AND created_at <= ?5 AND kind <> 'RC' AND step NOT IN ('creating', 'cancelled')",
        params![company, month.first_day().to_string(), month.last_day().to_string(), account, until.as_millisecond()],
    )
    .map(drop)
}

/// Invoices come first, so that a credit note finds its invoice recorded.
pub fn next_doubt(db: &Db, company: CompanyId) -> Result<Option<(String, DocumentKind)>> {
    let sql = "SELECT provider_id, kind FROM compared WHERE company_id = ?1 AND kind IS NOT NULL ORDER BY kind LIMIT 1";
    db.first(sql, [company], |row| Ok((row.get(0)?, row.parse(1)?)))
}

/// The invoices of ours that a credit note may correct, likeliest first, for a provider whose notes do not say.
/// With `guess`, also those with the same buyer or the same total.
pub fn possible_parents(
    db: &Db,
    (company, account): (CompanyId, &str),
    note: &Document,
    buyer: Option<Hash>,
    guess: bool,
) -> Result<Vec<DocumentRow>> {
    let (date, since) = (note.date.to_string(), (note.date - GUESS_MONTHS_BACK.months()).to_string());
    let ours = "+company_id = ?1 AND account = ?2 AND kind IN ('FT', 'FR') AND step = 'final'";
    if let Some(number) = &note.parent_number {
        return documents::select(
            db,
            &format!("number = ?3 COLLATE NOCASE AND {ours}"),
            params![company, account, number],
        );
    }
    let sql = format!(
        "WITH likely (sale, rank) AS (
            SELECT sale_id, 0 FROM refunds WHERE stripe_id = substr(?3, 1, instr(?3 || '-', '-') - 1) AND company_id = ?1
            UNION ALL SELECT sale_id, iif(amount = ?4, 1, 4) FROM refunds
                WHERE credit IN ('proposed', 'approved', 'review') AND company_id = ?1 AND (amount = ?4 OR ?8)
            UNION ALL SELECT sale_id, iif(kind = 'dispute_lost', 4, 2) FROM findings WHERE ?8 AND company_id = ?1
                AND kind IN ('dispute_lost', 'stripe_credit_without_refund', 'total_differs') AND day >= ?6
            UNION ALL SELECT id, 3 FROM sales WHERE ?8 AND tax_id_hash = ?5
            UNION ALL SELECT sale_id, 5 FROM documents WHERE ?8 AND company_id = ?1 AND date BETWEEN ?6 AND ?7 AND total = ?4)
         SELECT id FROM likely CROSS JOIN documents ON sale_id = sale WHERE {ours} AND date <= ?7 AND total >= ?4
         GROUP BY id ORDER BY min(rank), date DESC, id DESC LIMIT {MAX_CANDIDATES}"
    );
    let given = params![company, account, note.reference, note.total, buyer, since, date, guess];
    db.all(&sql, given, |row| documents::get(db, row.get(0)?))
}

/// How many of the month's documents were issued in a provider account that the company no longer uses.
pub fn in_other_accounts(db: &Db, company: CompanyId, account: &str, month: Month) -> Result<i64> {
    let sql = "SELECT count(*) FROM documents WHERE company_id = ?1 AND date BETWEEN ?2 AND ?3 AND account <> ?4
                  AND step = 'final' AND kind <> 'RC'";
    let (first, last) = (month.first_day().to_string(), month.last_day().to_string());
    Ok(db.value(sql, params![company, first, last, account])?.unwrap_or(0))
}

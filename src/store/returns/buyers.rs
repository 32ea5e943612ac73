//! The buyers that a return must list. Each is kept with its invoice, and the tax id is sealed.

use anyhow::Result;
use rusqlite::params;

use super::IS_RECAPITULATIVE;
use crate::fiscal::returns::ListedBuyer;
use crate::store::database::sealed::LISTED_TAX_ID;
use crate::store::{CompanyId, Db, DocumentId};

pub fn get(db: &Db, invoice: DocumentId) -> Result<Option<ListedBuyer>> {
    db.first("SELECT country FROM listed_buyers WHERE id = ?1", [invoice], |row| {
        Ok(ListedBuyer { country: row.get("country")?, tax_id: db.unseal(LISTED_TAX_ID, invoice)? })
    })
}

pub fn is_known(db: &Db, invoice: DocumentId) -> Result<bool> {
    db.exists("SELECT 1 FROM listed_buyers WHERE id = ?1 AND tax_id_sealed IS NOT NULL", [invoice])
}

/// Does nothing for a document that has been unlinked meanwhile. A known country is not replaced by an unknown one.
pub fn set(db: &Db, invoice: DocumentId, buyer: &ListedBuyer) -> Result<()> {
    let sql =
        "INSERT INTO listed_buyers (id, company_id, country) SELECT id, company_id, ?2 FROM documents WHERE id = ?1
               ON CONFLICT DO UPDATE SET country = coalesce(excluded.country, country)";
    db.execute(sql, params![invoice, buyer.country])?;
    db.seal(LISTED_TAX_ID, invoice, &buyer.tax_id.clone().unwrap_or_default())
}

pub fn forget(db: &Db, invoice: DocumentId) -> Result<()> {
    db.execute("DELETE FROM listed_buyers WHERE id = ?1", [invoice])?;
    Ok(())
}

/// The invoices whose buyer is still to be read. Those of the recapitulative statement come first, the newest first.
pub fn unknown(db: &Db, company: CompanyId, limit: u32) -> Result<Vec<DocumentId>> {
    let abroad = unknown_among(db, company, "documents_recapitulative", IS_RECAPITULATIVE, limit)?;
    if !abroad.is_empty() {
        return Ok(abroad);
    }
    let is_in_annex = r#"kind = 'NC' AND tax <> 0 AND instr(vat, '"region":"PT') > 0"#;
    unknown_among(db, company, "documents_credit_notes", is_in_annex, limit)
}

fn unknown_among(db: &Db, company: CompanyId, index: &str, condition: &str, limit: u32) -> Result<Vec<DocumentId>> {
    let sql = format!(
        "SELECT invoice.id FROM (
            SELECT coalesce(parent_id, id) AS invoice_id, date FROM documents INDEXED BY {index}
            WHERE company_id = ?1 AND step = 'final' AND {condition}
         ) listed CROSS JOIN documents invoice ON invoice.id = invoice_id
         WHERE NOT EXISTS (SELECT 1 FROM listed_buyers WHERE id = invoice_id AND tax_id_sealed IS NOT NULL)
         ORDER BY listed.date DESC LIMIT ?2"
    );
    let mut invoices: Vec<DocumentId> = db.values(&sql, params![company, limit])?;
    invoices.sort_unstable();
    invoices.dedup();
    Ok(invoices)
}

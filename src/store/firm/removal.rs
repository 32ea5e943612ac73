//! Emptying, deleting and archiving a company.

use anyhow::Result;
use rusqlite::params;

use super::server_settings;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::refunds::CREDIT_IS_OPEN;
use crate::store::billing::sales::IS_OPEN;
use crate::store::{CompanyId, Db};

/// What a company keeps when it is emptied: nothing in these was read from Stripe.
const KEPT_TABLES: [&str; 5] = ["audit", "settings_history", "adapter_cache", "lessons", "api_tokens"];

/// Whether it has any document that is or was final, including those made by hand and linked.
pub fn has_issued(db: &Db, company: CompanyId) -> Result<bool> {
    db.exists("SELECT 1 FROM documents WHERE company_id = ?1 AND step IN ('final', 'cancelled')", [company])
}

/// Those that are drafts, or are being made.
pub fn open_documents(db: &Db, company: CompanyId) -> Result<Vec<DocumentRow>> {
    documents::select(db, "company_id = ?1 AND step NOT IN ('final', 'cancelled')", [company])
}

pub fn count_sales(db: &Db, company: CompanyId) -> Result<usize> {
    count(db, "SELECT count(*) FROM sales WHERE company_id = ?1", company)
}

/// The sales that are owed an invoice and have none, and the refunds whose credit note is not settled.
pub fn count_unissued(db: &Db, company: CompanyId) -> Result<usize> {
    let sales = format!(
        "SELECT count(*) FROM sales s INDEXED BY sales_open WHERE {IS_OPEN} AND company_id = ?1 AND NOT EXISTS
         (SELECT 1 FROM documents WHERE sale_id = s.id AND kind NOT IN ('RC', 'NC') AND step = 'final' AND NOT replaced)"
    );
    let refunds = format!("SELECT count(*) FROM refunds WHERE {CREDIT_IS_OPEN} AND company_id = ?1");
    Ok(count(db, &sales, company)? + count(db, &refunds, company)?)
}

fn count(db: &Db, sql: &str, company: CompanyId) -> Result<usize> {
    let found: u32 = db.value(sql, [company])?.unwrap_or_default();
    Ok(found as usize)
}

/// Deletes everything that was read from its Stripe account, or followed from that.
///
/// The tables are found by their columns, so that a new one cannot be forgotten.
pub fn empty(db: &Db, company: CompanyId) -> Result<()> {
    let of_company = tables_with(db, "company_id")?;
    for table in tables_with(db, "sale_id")?.iter().filter(|table| !of_company.contains(table)) {
        let sql = format!("DELETE FROM {table} WHERE sale_id IN (SELECT id FROM sales WHERE company_id = ?1)");
        db.execute(&sql, [company])?;
    }
    for table in of_company.iter().filter(|table| !KEPT_TABLES.contains(&table.as_str())) {
        db.execute(&format!("DELETE FROM {table} WHERE company_id = ?1"), [company])?;
    }
    Ok(())
}

/// Those that others refer to come last.
fn tables_with(db: &Db, column: &str) -> Result<Vec<String>> {
    let sql = "SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = ?1
               ORDER BY t.name = 'sales', t.name = 'refunds', t.name = 'documents'";
    db.values(sql, [column])
}

/// Leaves only its audit trail, and its name for that. Its slug is free again.
pub fn delete(db: &Db, company: CompanyId) -> Result<()> {
    empty(db, company)?;
    for table in KEPT_TABLES.into_iter().filter(|table| *table != "audit") {
        db.execute(&format!("DELETE FROM {table} WHERE company_id = ?1"), [company])?;
    }
    db.execute("DELETE FROM selftests WHERE id = ?1", [company])?;
    db.execute(
        "UPDATE companies SET deleted = 1, slug = slug || ' ' || id, settings = '{}', secrets_sealed = NULL,
            hash_key_sealed = NULL, stripe_account = NULL, provider_account = NULL WHERE id = ?1",
        [company],
    )?;
    server_settings::raise_revision(db)?;
    Ok(())
}

/// As they were before `delete` added the id.
pub fn deleted_slugs(db: &Db) -> Result<Vec<String>> {
    db.values("SELECT substr(slug, 1, instr(slug, ' ') - 1) FROM companies WHERE deleted", [])
}

pub fn set_archived(db: &Db, company: CompanyId, archived: bool) -> Result<()> {
    let revision = server_settings::raise_revision(db)?;
    db.execute(
        "UPDATE companies SET archived = ?2, revision = ?3 WHERE id = ?1",
        params![company, archived, revision],
    )?;
    Ok(())
}

pub fn archived(db: &Db) -> Result<Vec<CompanyId>> {
    db.values("SELECT id FROM companies WHERE archived", [])
}

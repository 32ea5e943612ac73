//! What setting up a company needs to remember, or to know of its past.

use anyhow::Result;
use rusqlite::params;
use sha2::{Digest, Sha256};

use crate::store::billing::refunds::{self, RefundRow};
use crate::store::billing::sales::{self, IS_OPEN, SaleRow};
use crate::store::{CompanyId, Db};

pub fn was_ever_active(db: &Db, company: CompanyId) -> Result<bool> {
    db.exists("SELECT 1 FROM settings_history WHERE company_id = ?1 AND settings ->> 'active'", [company])
}

/// Whether the company's audit trail has this action.
pub fn was_done(db: &Db, company: CompanyId, action: &str) -> Result<bool> {
    db.exists("SELECT 1 FROM audit WHERE company_id = ?1 AND action = ?2", params![company, action])
}

pub fn latest_live_sale(db: &Db, company: CompanyId) -> Result<Option<SaleRow>> {
    let sql = format!("{} WHERE s.company_id = ?1 AND s.live ORDER BY s.arose_at DESC LIMIT 1", sales::SELECT);
    db.first(&sql, [company], sales::from_row)
}

const OF_TEST_SALE: &str = "sale_id IN (SELECT id FROM sales WHERE company_id = ?1 AND NOT live)";

pub fn refunds_of_test_sales(db: &Db, company: CompanyId) -> Result<Vec<RefundRow>> {
    refunds::select(db, OF_TEST_SALE, [company])
}

pub fn close_findings_of_test_sales(db: &Db, company: CompanyId) -> Result<()> {
    db.execute(&format!("DELETE FROM findings WHERE {OF_TEST_SALE}"), [company])?;
    Ok(())
}

pub fn name_account(db: &Db, account: &str, name: Option<&str>) -> Result<()> {
    db.execute("INSERT OR REPLACE INTO account_names SELECT ?1, ?2 WHERE ?2 IS NOT NULL", params![account, name])?;
    Ok(())
}

pub fn account_name(db: &Db, account: &str) -> Result<Option<String>> {
    db.value("SELECT name FROM account_names WHERE account = ?1", [account])
}

/// Whether the code was still unspent.
pub fn spend_connect_code(db: &Db, code: &str) -> Result<bool> {
    Ok(db.execute("INSERT OR IGNORE INTO connect_codes VALUES (?1)", [&Sha256::digest(code)[..]])? == 1)
}

pub fn prove_secret(db: &Db, hash: &[u8]) -> Result<()> {
    db.execute("INSERT OR IGNORE INTO proven_secrets VALUES (?1)", [hash])?;
    Ok(())
}

pub fn is_secret_proven(db: &Db, hash: &[u8]) -> Result<bool> {
    db.exists("SELECT 1 FROM proven_secrets WHERE secret_hash = ?1", [hash])
}

pub fn has_sale_in_draft(db: &Db, company: CompanyId) -> Result<bool> {
    let sql =
        format!("SELECT 1 FROM sales INDEXED BY sales_open WHERE {IS_OPEN} AND status = 'draft' AND company_id = ?1");
    db.exists(&sql, [company])
}

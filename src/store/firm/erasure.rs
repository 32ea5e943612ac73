//! Forgetting a company's credentials and what people decided for it: when it leaves, or when the master key is lost.

use anyhow::Result;
use rusqlite::params;

use super::companies;
use crate::store::{CompanyId, Db, SaleId, history};

/// The sales not yet issued that rest on something sealed: a person's request, decision or correction of the buyer.
pub fn decided_sales(db: &Db, company: CompanyId) -> Result<Vec<SaleId>> {
    let sql = "SELECT id FROM sales s WHERE company_id = ?1 AND (request_sealed IS NOT NULL
        OR status IN ('pending', 'draft', 'review') AND (decisions_sealed IS NOT NULL OR customer IN
            (SELECT customer FROM buyer_corrections WHERE company_id = ?1 AND correction_sealed IS NOT NULL)))";
    db.values(sql, [company])
}

/// Removes tokens, corrections and decisions, and the hashes of buyers' data with the key that made them.
pub fn forget(db: &Db, company: CompanyId) -> Result<()> {
    for sql in [
        "DELETE FROM adapter_cache WHERE company_id = ?1",
        "DELETE FROM buyer_corrections WHERE company_id = ?1",
        "UPDATE client_references SET reference_hash = NULL, reference_sealed = NULL WHERE company_id = ?1",
        "UPDATE selftests SET report_sealed = NULL, override_note_sealed = NULL WHERE id = ?1",
        "DELETE FROM sale_keys WHERE company_id = ?1",
        "DELETE FROM sale_summaries WHERE company_id = ?1",
        "DELETE FROM problems WHERE company_id = ?1",
        "UPDATE sales SET tax_id_hash = NULL, email_hash = NULL, decisions_sealed = NULL, request_sealed = NULL
         WHERE company_id = ?1",
        "UPDATE documents SET buyer_hash = NULL, correction_sealed = NULL,
            buyer_forgotten = buyer_forgotten OR buyer_hash IS NOT NULL
         WHERE company_id = ?1 AND (buyer_hash IS NOT NULL OR correction_sealed IS NOT NULL)",
        "UPDATE vat_checks SET number_hash = NULL, number_sealed = NULL WHERE company_id = ?1",
        "UPDATE listed_buyers SET tax_id_sealed = NULL WHERE company_id = ?1",
        "UPDATE filings SET figures_sealed = NULL WHERE company_id = ?1",
        "UPDATE subscriptions SET private_sealed = NULL WHERE company_id = ?1",
    ] {
        db.execute(sql, params![company])?;
    }
    history::stop_unfinished(db, company)?;
    history::entries::withdraw_requests(db, company)?;
    companies::renew_hash_key(db, company)
}

//! The changes to a document after which its sale is counted afresh for the VAT thresholds.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::documents::get;
use super::turnover;
use crate::fiscal::lifecycle::DocumentStep;
use crate::store::{Db, DocumentId};

/// Only for `transitions::document`.
pub(crate) fn write_step(db: &Db, id: DocumentId, step: &DocumentStep) -> Result<()> {
    let search_not_before = match step {
        DocumentStep::Creating { search_not_before: time } | DocumentStep::Paused { read_not_before: time, .. } => {
            time.map(Timestamp::as_millisecond)
        }
        _ => None,
    };
    let sql = "UPDATE documents SET step = ?2, provider_id = ?3, number = ?4, search_not_before = ?5 WHERE id = ?1";
    db.execute(sql, params![id, <&str>::from(step), step.provider_id(), step.number(), search_not_before])?;
    if !matches!(step, DocumentStep::Drafted { .. } | DocumentStep::Final { .. } | DocumentStep::Cancelled { .. }) {
        return Ok(());
    }
    turnover::recount(db, get(db, id)?.sale_id)
}

/// Runs a statement that returns the sale of the document that it changed, and counts that sale afresh.
fn change_and_recount(db: &Db, sql: &str, params: impl rusqlite::Params) -> Result<()> {
    for sale in db.values(sql, params)? {
        turnover::recount(db, sale)?;
    }
    Ok(())
}

/// A replaced credit note no longer counts for its refund.
pub fn set_replaced(db: &Db, id: DocumentId, replaced: bool) -> Result<()> {
    let sql = "UPDATE documents SET replaced = ?2, refund_id = iif(?2, NULL, refund_id) WHERE id = ?1
               RETURNING sale_id";
    change_and_recount(db, sql, params![id, replaced])
}

/// Forgets an intent of which nothing exists at the provider.
pub fn discard(db: &Db, id: DocumentId) -> Result<()> {
    let sql = "DELETE FROM documents WHERE id = ?1 AND step NOT IN ('final', 'cancelled') RETURNING sale_id";
    change_and_recount(db, sql, [id])
}

/// Forgets a document that was made by hand. It stays at the provider.
pub fn unlink(db: &Db, id: DocumentId) -> Result<()> {
    change_and_recount(db, "DELETE FROM documents WHERE id = ?1 AND by_hand RETURNING sale_id", [id])
}

//! Converts the states of sales and refunds, and the reasons that rehearsals counted.

use anyhow::{Context, Result};
use rusqlite::params;
use serde::Deserialize;
use serde_json::{Value, json};

use super::reasons::ReasonV1;
use crate::store::database::sealed::Sealed;
use crate::store::migrations::Migration;

const FINDING_NOTE: Sealed = Sealed::new("findings.note_sealed", "findings", "note_sealed");
const TIMELINE_DETAIL: Sealed = Sealed::new("timeline.detail_sealed", "timeline", "detail_sealed");

pub fn set_state(migration: &Migration, sale: i64, state: &Value, status: &str, cause: &str) -> Result<()> {
    let sql = "UPDATE sales SET state = ?2, status = ?3, cause = ?4 WHERE id = ?1";
    migration.execute(sql, params![sale, state.to_string(), status, cause])
}

pub fn convert_sales(migration: &Migration) -> Result<()> {
    // Skipped sales can be many, and have few different reasons.
    for old in migration.values::<String>("SELECT DISTINCT state FROM sales WHERE status = 'skipped'")? {
        let reasons: Vec<ReasonV1> = serde_json::from_str(&old)?;
        let state = json!({ "skipped": reasons.first().context("a skipped sale has no reason")?.to_skip_reason() });
        let sql = "UPDATE sales SET state = ?2, cause = '' WHERE status = 'skipped' AND state = ?1";
        migration.execute(sql, params![old, state.to_string()])?;
    }
    let sql = "SELECT id, state, cause, EXISTS (SELECT 1 FROM documents
            WHERE sale_id = sales.id AND kind IN ('FT', 'FR') AND step = 'final' AND NOT replaced) AS has_invoice
        FROM sales WHERE status = 'review'";
    let sales: Vec<(i64, String, String, bool)> = migration
        .all(sql, [], |row| Ok((row.get("id")?, row.get("state")?, row.get("cause")?, row.get("has_invoice")?)))?;
    for (sale, old, cause, has_invoice) in sales {
        let old: Vec<ReasonV1> = serde_json::from_str(&old)?;
        let reasons = old.iter().map(ReasonV1::to_reason).collect::<Result<Vec<_>>>()?;
        if has_invoice {
            let state = json!({ "follow_up_stuck": reasons.first().context("a sale in review has no reason")? });
            set_state(migration, sale, &state, "review", &format!("{cause}:follow_up"))?;
        } else {
            set_state(migration, sale, &json!({ "review": reasons }), "review", &cause)?;
        }
    }
    Ok(())
}

pub fn convert_refunds(migration: &Migration) -> Result<()> {
    let sql = "SELECT id, reason FROM refunds WHERE reason NOT NULL";
    let refunds: Vec<(i64, String)> = migration.all(sql, [], |row| Ok((row.get("id")?, row.get("reason")?)))?;
    for (refund, old) in refunds {
        let reason = serde_json::from_str::<ReasonV1>(&old)?.to_reason()?;
        migration.execute("UPDATE refunds SET reason = ?2 WHERE id = ?1", params![refund, reason.to_string()])?;
    }
    Ok(())
}

/// A rehearsal's `stops` and `skips` are lists of `[reason, count]`.
pub fn convert_rehearsals(migration: &Migration) -> Result<()> {
    let sql = "SELECT company_id, rehearsal FROM rehearsals";
    let rehearsals: Vec<(i64, String)> =
        migration.all(sql, [], |row| Ok((row.get("company_id")?, row.get("rehearsal")?)))?;
    for (company, text) in rehearsals {
        let mut rehearsal: Value = serde_json::from_str(&text)?;
        for stop in rehearsal["tally"]["stops"].as_array_mut().into_iter().flatten() {
            stop[0] = ReasonV1::deserialize(&stop[0])?.to_reason()?;
        }
        for skip in rehearsal["tally"]["skips"].as_array_mut().into_iter().flatten() {
            skip[0] = ReasonV1::deserialize(&skip[0])?.to_skip_reason();
        }
        let sql = "UPDATE rehearsals SET rehearsal = ?2 WHERE company_id = ?1";
        migration.execute(sql, params![company, rehearsal.to_string()])?;
    }
    Ok(())
}

/// Such a sale counted as issued, with a finding. It now waits in review, or is excluded if a person explained it.
pub fn stop_sales_with_cancelled_invoices(migration: &Migration) -> Result<()> {
    let sql = "SELECT sale_id, max(coalesce(number, provider_id)) AS document FROM documents
        WHERE kind IN ('FT', 'FR') AND NOT replaced AND sale_id IN (SELECT sale_id FROM documents WHERE step = 'cancelled')
        GROUP BY sale_id HAVING min(step = 'cancelled')";
    let sales: Vec<(i64, String)> = migration.all(sql, [], |row| Ok((row.get("sale_id")?, row.get("document")?)))?;
    for (sale, document) in sales {
        let sql = "SELECT id, explained_by, opened_at FROM findings WHERE sale_id = ?1 AND kind = 'document_cancelled'
            ORDER BY explained_by IS NULL DESC LIMIT 1";
        let mut findings: Vec<(i64, Option<String>, i64)> =
            migration.all(sql, [sale], |row| Ok((row.get("id")?, row.get("explained_by")?, row.get("opened_at")?)))?;
        match findings.pop() {
            Some((finding, Some(actor), at)) => exclude_as_explained(migration, sale, finding, &actor, at)?,
            _ => {
                let state = json!({ "review": [{ "invoice_cancelled": { "document": document } }] });
                set_state(migration, sale, &state, "review", "invoice_cancelled")?;
            }
        }
        migration.execute("DELETE FROM findings WHERE sale_id = ?1 AND kind = 'document_cancelled'", [sale])?;
    }
    Ok(())
}

fn exclude_as_explained(migration: &Migration, sale: i64, finding: i64, actor: &str, at: i64) -> Result<()> {
    set_state(migration, sale, &json!({ "skipped": "excluded_by_person" }), "skipped", "")?;
    let sql = "INSERT INTO timeline (sale_id, at, code, args, actor) VALUES (?1, ?2, 'excluded', '{}', ?3)";
    migration.execute(sql, params![sale, at, actor])?;
    let entry = migration.connection.last_insert_rowid();
    if let Some(note) = migration.unseal(FINDING_NOTE, finding)? {
        migration.seal(TIMELINE_DETAIL, entry, &note)?;
    }
    let sql = "UPDATE documents SET replaced = 1, refund_id = NULL
        WHERE sale_id = ?1 AND kind <> 'RC' AND step IN ('final', 'cancelled')";
    migration.execute(sql, [sale])?;
    migration.execute("UPDATE sales SET generation = generation + 1 WHERE id = ?1", [sale])
}

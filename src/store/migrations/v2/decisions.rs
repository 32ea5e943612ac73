//! Converts what people decided, which is sealed.

use std::collections::HashSet;

use anyhow::Result;
use rusqlite::params;
use serde_json::{Value, json};

use super::states::set_state;
use crate::store::database::sealed::Sealed;
use crate::store::migrations::Migration;

const OLD_DECISIONS: Sealed = Sealed::new("sales.decisions_sealed", "sales", "decisions_sealed");
const DECISIONS: Sealed = Sealed::new("sale decisions", "sales", "decisions_sealed");
const OLD_REQUEST: Sealed = Sealed::new("sales.request_sealed", "sales", "request_sealed");
const REQUEST: Sealed = Sealed::new("sale request", "sales", "request_sealed");
const OLD_APPROVAL: Sealed = Sealed::new("refunds.approval_sealed", "refunds", "approval_sealed");
const APPROVAL: Sealed = Sealed::new("refund approval", "refunds", "approval_sealed");
const CUSTOMER_CORRECTION: Sealed =
    Sealed::new("buyer_corrections.correction_sealed", "buyer_corrections", "correction_sealed");
const DOCUMENT_CORRECTION: Sealed = Sealed::new("document correction", "documents", "correction_sealed");
const PLAN: Sealed = Sealed::new("documents.plan_sealed", "documents", "plan_sealed");

pub fn convert_decisions(migration: &Migration) -> Result<()> {
    for sale in migration.values("SELECT id FROM sales WHERE decisions_sealed NOT NULL")? {
        let Some(mut decisions) = migration.unseal(OLD_DECISIONS, sale)? else { continue };
        decisions["taxes_decided_by"] = decisions["decided_by"].clone();
        migration.seal(DECISIONS, sale, &decisions)?;
    }
    Ok(())
}

/// An invoice carries its sale's own correction, or else its customer's if that had been made by then.
pub fn record_carried_corrections(migration: &Migration) -> Result<()> {
    let sql = "SELECT d.id AS invoice, s.id AS sale, c.id AS customer FROM sales s
        LEFT JOIN buyer_corrections c ON c.company_id = s.company_id AND c.customer = s.customer
        JOIN documents d ON d.sale_id = s.id AND d.kind IN ('FT', 'FR') AND NOT d.by_hand AND NOT d.replaced
        WHERE s.decisions_sealed NOT NULL OR c.correction_sealed NOT NULL ORDER BY d.created_at";
    let invoices: Vec<(i64, i64, Option<i64>)> =
        migration.all(sql, [], |row| Ok((row.get("invoice")?, row.get("sale")?, row.get("customer")?)))?;
    // A customer's correction has no time. It was made on one of their sales, whose own correction is the same.
    let mut in_force = HashSet::new();
    for (invoice, sale, customer) in invoices {
        let own = own_correction(migration, sale)?;
        let mut of_customer = None;
        if let Some(customer) = customer {
            let correction = migration.unseal(CUSTOMER_CORRECTION, customer)?;
            if own.is_some() && own == correction {
                in_force.insert(customer);
            }
            if in_force.contains(&customer) {
                of_customer = correction;
            }
        }
        if let Some(carried) = own.or(of_customer) {
            migration.seal(DOCUMENT_CORRECTION, invoice, &carried)?;
        }
    }
    Ok(())
}

fn own_correction(migration: &Migration, sale: i64) -> Result<Option<Value>> {
    let Some(mut decisions) = migration.unseal(DECISIONS, sale)? else { return Ok(None) };
    Ok(Some(decisions["buyer"].take()).filter(|buyer| !buyer.is_null()))
}

/// A request that waits for a draft's deletion is now part of the state, and its decisions count at once.
pub fn convert_requests(migration: &Migration) -> Result<()> {
    for sale in migration.values("SELECT id FROM sales WHERE request_sealed NOT NULL")? {
        // Without the key, the caller stops the sale as one whose decision was lost.
        let old = migration.unseal(OLD_REQUEST, sale)?.unwrap_or_default();
        let actor = &old["actor"];
        let request = &old["request"];
        let kind = ["decide", "exclude", "link"].into_iter().find(|kind| request.get(kind).is_some());
        if kind == Some("decide") {
            add_decisions(migration, sale, &request["decide"], actor)?;
        }
        let note = request["exclude"]["note"].as_str().unwrap_or_default();
        let links = request["link"].as_array().cloned().unwrap_or_default();
        migration.seal(REQUEST, sale, &json!({ "actor": actor, "note": note, "links": links }))?;
        set_state(migration, sale, &json!({ "withdrawing": kind.unwrap_or("retry") }), "pending", "")?;
    }
    Ok(())
}

/// Null withdraws all earlier decisions.
fn add_decisions(migration: &Migration, sale: i64, later: &Value, actor: &Value) -> Result<()> {
    let sql = "INSERT INTO timeline (sale_id, at, code, args, actor)
        SELECT ?1, max(at), 'decided', '{}', ?2 FROM timeline WHERE sale_id = ?1";
    migration.execute(sql, params![sale, actor.as_str()])?;
    let Some(later) = later.as_object() else {
        return migration.execute("UPDATE sales SET decisions_sealed = NULL WHERE id = ?1", [sale]);
    };
    let mut decisions = migration.unseal(DECISIONS, sale)?.unwrap_or_else(|| json!(later));
    for (name, value) in later {
        if !value.is_null() && *value != json!(false) {
            decisions[name] = value.clone();
        }
    }
    decisions["decided_by"] = actor.clone();
    decisions["taxes_decided_by"] = actor.clone();
    migration.seal(DECISIONS, sale, &decisions)
}

pub fn convert_approvals(migration: &Migration) -> Result<()> {
    let sql = "SELECT id, amount FROM refunds WHERE approval_sealed NOT NULL";
    let refunds: Vec<(i64, i64)> = migration.all(sql, [], |row| Ok((row.get("id")?, row.get("amount")?)))?;
    for (refund, amount) in refunds {
        let Some(old) = migration.unseal(OLD_APPROVAL, refund)? else { continue };
        let shares = old["split"].as_array().map(|split| json!([{ "amount": amount, "split": split }]));
        let approval = json!({
            "invoices": [old["invoice_id"]],
            "shares": shares,
            "reason": old["reason"],
            "unrelated_notes": [],
            "earlier_draft": null,
        });
        migration.seal(APPROVAL, refund, &approval)?;
    }
    Ok(())
}

/// A document's amount in its sale's currency was only in its plan. Where that is lost, it covers the whole.
pub fn record_foreign_amounts(migration: &Migration) -> Result<()> {
    let sql = "SELECT d.id, coalesce(r.amount, s.total) AS whole FROM sales s JOIN documents d ON d.sale_id = s.id
        LEFT JOIN refunds r ON r.id = d.refund_id WHERE s.currency <> 'eur'";
    let documents: Vec<(i64, i64)> = migration.all(sql, [], |row| Ok((row.get("id")?, row.get("whole")?)))?;
    for (document, whole) in documents {
        let planned = migration.unseal(PLAN, document)?.and_then(|plan| plan["amount"].as_i64());
        migration.execute("UPDATE documents SET amount = ?2 WHERE id = ?1", [document, planned.unwrap_or(whole)])?;
    }
    Ok(())
}

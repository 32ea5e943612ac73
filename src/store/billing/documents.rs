//! Documents, from the intent to issue one to what the provider finally holds.

use anyhow::{Context, Result, bail};
use jiff::civil::Date;
use rusqlite::{named_params, params};

pub use super::document_row::{DocumentRow, Mail};
use super::sale_documents::SaleDocuments;
use crate::fiscal::lifecycle::DocumentStep;
use crate::fiscal::{BuyerCorrection, Cents, Document, DocumentKind, Plan};
use crate::store::database::sealed::{DOCUMENT_CORRECTION, DOCUMENT_PLAN};
use crate::store::{CompanyId, Db, DocumentId, RefundId, Row, SaleId, json_array, to_json};
use crate::vault::Hash;

/// The intent to make a document, or to record one that exists.
#[derive(Clone, Debug)]
pub struct NewDocument {
    pub company_id: CompanyId,
    pub sale_id: SaleId,
    pub refund_id: Option<RefundId>,
    /// The invoice that a receipt pays or a credit note corrects.
    pub parent_id: Option<DocumentId>,
    pub kind: DocumentKind,
    pub reference: String,
    pub request_key: String,
    pub account: String,
    pub series: String,
    pub date: Date,
    pub total: Cents,
    pub tax: Cents,
    /// What it covers of its sale or refund, in the sale's currency.
    pub amount: Cents,
    /// Whether we finalise it, or leave the draft to a person.
    pub finalise: bool,
    pub wants_receipt: bool,
    pub mail: Mail,
    pub by_hand: bool,
    pub buyer_hash: Option<Hash>,
}

/// A document that a person made at the provider, as read from there. It holds nothing of the buyer.
#[derive(Clone, Debug)]
pub struct HandMade {
    pub account: String,
    pub provider_id: String,
    pub number: String,
    pub reference: String,
    pub tax: Cents,
    pub plan: Plan,
}

/// `DocumentKind::is_invoice` in SQL.
pub(in crate::store) const IS_INVOICE: &str = "kind IN ('FT', 'FR')";

const SELECT: &str = "
    SELECT id, company_id, sale_id, refund_id, parent_id, kind, step, provider_id, number, search_not_before, reference,
        request_key, account, series, date, total, tax, amount, rounding, vat, finalise, wants_receipt, mail, by_hand,
        withheld, replaced, buyer_hash, created_at
    FROM documents";

fn step_from_row(row: &Row) -> Result<DocumentStep> {
    let Some(id) = row.get("provider_id")? else {
        return Ok(DocumentStep::Creating { search_not_before: row.optional_time("search_not_before")? });
    };
    Ok(match row.get::<String>("step")?.as_str() {
        "filling" => DocumentStep::Filling { id },
        "paused" => DocumentStep::Paused { id, read_not_before: row.optional_time("search_not_before")? },
        "drafted" => DocumentStep::Drafted { id },
        "deleting" => DocumentStep::Deleting { id },
        "final" => DocumentStep::Final { id, number: row.get("number")? },
        "cancelled" => DocumentStep::Cancelled { id, number: row.get("number")? },
        other => bail!("a document has the unknown step {other}"),
    })
}

fn from_row(row: &Row) -> Result<DocumentRow> {
    Ok(DocumentRow {
        id: row.get("id")?,
        company_id: row.get("company_id")?,
        sale_id: row.get("sale_id")?,
        refund_id: row.get("refund_id")?,
        parent_id: row.get("parent_id")?,
        kind: row.parse("kind")?,
        step: step_from_row(row)?,
        reference: row.get("reference")?,
        request_key: row.get("request_key")?,
        account: row.get("account")?,
        series: row.get("series")?,
        date: row.parse("date")?,
        total: row.get("total")?,
        tax: row.get("tax")?,
        amount: row.get("amount")?,
        withheld: row.get("withheld")?,
        rounding: row.get("rounding")?,
        vat: row.stored("vat")?,
        finalise: row.get("finalise")?,
        wants_receipt: row.get("wants_receipt")?,
        mail: row.parse("mail")?,
        by_hand: row.get("by_hand")?,
        replaced: row.get("replaced")?,
        buyer_hash: row.get("buyer_hash")?,
        created_at: row.time("created_at")?,
    })
}

pub(in crate::store) fn select(db: &Db, condition: &str, params: impl rusqlite::Params) -> Result<Vec<DocumentRow>> {
    db.all(&format!("{SELECT} WHERE {condition}"), params, from_row)
}

pub fn find(db: &Db, id: DocumentId) -> Result<Option<DocumentRow>> {
    Ok(select(db, "id = ?1", [id])?.pop())
}

pub fn get(db: &Db, id: DocumentId) -> Result<DocumentRow> {
    find(db, id)?.context("no such document")
}

pub fn of_sale(db: &Db, sale: SaleId) -> Result<SaleDocuments> {
    Ok(SaleDocuments::new(select(db, "sale_id = ?1 ORDER BY id", [sale])?))
}

/// Each sale's are oldest first.
pub fn of_sales(db: &Db, sales: &[SaleId]) -> Result<Vec<DocumentRow>> {
    select(db, "sale_id IN (SELECT value FROM json_each(?1)) ORDER BY sale_id, id", [json_array(sales)])
}

/// The invoice or credit note with this id at the provider, whichever company has it.
pub fn at_provider(db: &Db, account: &str, provider_id: &str) -> Result<Option<DocumentRow>> {
    Ok(select(db, "provider_id = ?1 AND account = ?2 AND kind <> 'RC'", [provider_id, account])?.pop())
}

pub fn with_mail_due(db: &Db, company: CompanyId) -> Result<Vec<DocumentRow>> {
    select(db, "company_id = ?1 AND mail = 'due'", [company])
}

/// It starts in the step `Creating`.
pub fn insert(db: &Db, document: &NewDocument) -> Result<DocumentRow> {
    let sql = "
        INSERT INTO documents (company_id, sale_id, refund_id, parent_id, kind, step, reference, request_key, account,
            series, date, total, tax, amount, finalise, wants_receipt, mail, by_hand, buyer_hash, created_at)
        VALUES (:company, :sale, :refund, :parent, :kind, 'creating', :reference, :request_key, :account,
            :series, :date, :total, :tax, :amount, :finalise, :wants_receipt, :mail, :by_hand, :buyer_hash, :now)";
    let values = named_params! {
        ":company": document.company_id,
        ":sale": document.sale_id,
        ":refund": document.refund_id,
        ":parent": document.parent_id,
        ":kind": document.kind,
        ":reference": document.reference,
        ":request_key": document.request_key,
        ":account": document.account,
        ":series": document.series,
        ":date": document.date.to_string(),
        ":total": document.total,
        ":tax": document.tax,
        ":amount": document.amount,
        ":finalise": document.finalise,
        ":wants_receipt": document.wants_receipt,
        ":mail": document.mail,
        ":by_hand": document.by_hand,
        ":buyer_hash": document.buyer_hash,
        ":now": db.millis(),
    };
    get(db, DocumentId(db.insert(sql, values)?))
}

/// Copies what the provider shows of it.
pub fn set_header(db: &Db, id: DocumentId, shown: &Document) -> Result<()> {
    let sql = "UPDATE documents SET kind = ?2, series = coalesce(?3, series), date = ?4, total = ?5, tax = ?6,
               wants_receipt = wants_receipt AND ?2 = 'FT', withheld = ?7 WHERE id = ?1";
    let withheld = shown.total - shown.payable();
    db.execute(sql, params![id, shown.kind, shown.series, shown.date.to_string(), shown.total, shown.tax, withheld])?;
    Ok(())
}

/// Keeps what the VAT returns need of its plan in the clear. `tax` is the VAT that the provider computed.
pub fn set_vat(db: &Db, id: DocumentId, plan: &Plan, tax: Cents) -> Result<()> {
    let sql = "UPDATE documents SET vat = ?2, rounding = iif(by_hand, 0, ?3), amount = ?4 WHERE id = ?1";
    db.execute(sql, params![id, to_json(&plan.vat(tax)), plan.rounding(tax), plan.amount])?;
    Ok(())
}

pub fn set_mail(db: &Db, id: DocumentId, mail: Mail) -> Result<()> {
    db.execute("UPDATE documents SET mail = ?2 WHERE id = ?1", params![id, mail])?;
    Ok(())
}

pub fn set_wants_receipt(db: &Db, id: DocumentId, wanted: bool) -> Result<()> {
    db.execute("UPDATE documents SET wants_receipt = ?2 WHERE id = ?1", params![id, wanted])?;
    Ok(())
}

pub fn set_refund(db: &Db, note: DocumentId, refund: Option<RefundId>) -> Result<()> {
    db.execute("UPDATE documents SET refund_id = ?2 WHERE id = ?1", params![note, refund])?;
    Ok(())
}

/// Absent for a receipt, and after the master key was lost.
pub fn plan(db: &Db, id: DocumentId) -> Result<Option<Plan>> {
    db.unseal(DOCUMENT_PLAN, id)
}

pub fn set_plan(db: &Db, id: DocumentId, plan: &Plan) -> Result<()> {
    db.seal(DOCUMENT_PLAN, id, plan)
}

/// The correction of the buyer that an invoice carries.
pub fn correction(db: &Db, id: DocumentId) -> Result<Option<BuyerCorrection>> {
    db.unseal(DOCUMENT_CORRECTION, id)
}

pub fn set_correction(db: &Db, id: DocumentId, correction: &BuyerCorrection) -> Result<()> {
    db.seal(DOCUMENT_CORRECTION, id, correction)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_queries_cover_every_kind_of_invoice() {
        let quoted: Vec<String> = DocumentKind::INVOICES.iter().map(|kind| format!("'{kind}'")).collect();
        assert_eq!(IS_INVOICE, format!("kind IN ({})", quoted.join(", ")));
    }
}

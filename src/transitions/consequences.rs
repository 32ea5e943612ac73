//! Passes on what became of a document to its sale or refund.

use anyhow::Result;

use super::document::{apply, finding, flag_closed_month, set_mismatch};
use super::{Author, refund, sale};
use crate::fiscal::lifecycle::{CreditEvent, DocumentEvent, SaleEvent};
use crate::fiscal::{Document, DocumentKind, DocumentState, Reason};
use crate::store::billing::document_changes;
use crate::store::billing::documents::{self, DocumentRow, Mail};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Db, DocumentId};
use crate::words::Args;

/// Tells the sale or the refund that a document of ours has been issued. `how` is `Issued` or `Adopted`.
pub fn announce(db: &Db, row: &DocumentRow, how: TimelineEvent) -> Result<()> {
    tracing::info!(number = row.name(), "issued");
    how.entry().with("document", row.name()).add(db, row.sale_id)?;
    findings::close(db, row.company_id, FindingKind::DocumentWithoutPayment, row.provider_id()?)?;
    if row.kind.is_invoice() {
        sale::apply(db, row.sale_id, &SaleEvent::InvoiceIssued, Author::MACHINE)?;
    } else {
        refund::reassess(db, row.sale_id)?;
    }
    if row.is_cancelled() {
        announce_cancellation(db, row)?;
    }
    Ok(())
}

/// Follows the provider's word on whether an issued document is cancelled. Nothing else changes that.
pub fn follow_provider(db: &Db, id: DocumentId, shown: &Document) -> Result<()> {
    // A person may have undone its link while the provider was being asked.
    let Some(before) = documents::find(db, id)? else { return Ok(()) };
    if before.is_open() || shown.state == DocumentState::Draft || before.step.state() == Some(shown.state) {
        return Ok(());
    }
    if before.is_cancelled() && has_successor(db, &before)? {
        return report_duplicate(db, &before, shown);
    }
    let row = apply(db, id, &DocumentEvent::seen(shown))?;
    flag_closed_month(db, &row, row.step.name())?;
    if row.is_cancelled() {
        return announce_cancellation(db, &row);
    }
    restore(db, &row)
}

/// Nothing is issued in its place until a person says so.
fn announce_cancellation(db: &Db, row: &DocumentRow) -> Result<()> {
    documents::set_mail(db, row.id, Mail::None)?;
    TimelineEvent::Cancelled.entry().with("document", row.name()).add(db, row.sale_id)?;
    set_mismatch(db, row, None)?;
    if !row.kind.is_invoice() || row.replaced {
        return refund::reassess(db, row.sale_id);
    }
    if documents::of_sale(db, row.sale_id)?.has_standing_invoice() {
        findings::open(db, &finding(row, FindingKind::DocumentCancelled, Args::new()))?;
        return refund::reassess(db, row.sale_id);
    }
    // The sale's own reason now speaks for all its cancelled invoices.
    findings::close_of_sale(db, row.sale_id, FindingKind::DocumentCancelled)?;
    sale::apply(db, row.sale_id, &SaleEvent::InvoiceCancelled { document: row.name().to_owned() }, Author::MACHINE)
}

/// Whether another document has since been made in place of this cancelled one.
fn has_successor(db: &Db, row: &DocumentRow) -> Result<bool> {
    let documents = documents::of_sale(db, row.sale_id)?;
    let mut others = documents.iter().filter(|other| other.id != row.id && !other.is_cancelled() && !other.replaced);
    if row.kind.is_invoice() {
        return Ok(row.replaced && others.any(|other| other.kind.is_invoice()));
    }
    let is_twin = |other: &DocumentRow| {
        let pays_another_part = row.kind == DocumentKind::RC && other.reference != row.reference;
        !pays_another_part
            && other.kind == row.kind
            && other.parent_id == row.parent_id
            && other.refund_id == row.refund_id
    };
    Ok(!row.by_hand && others.any(|other| is_twin(other) && !other.by_hand))
}

/// A document recorded as cancelled is final after all, and so is its successor. Only a person can void one.
fn report_duplicate(db: &Db, row: &DocumentRow, shown: &Document) -> Result<()> {
    document_changes::set_replaced(db, row.id, true)?;
    if row.kind != DocumentKind::RC {
        apply(db, row.id, &DocumentEvent::seen(shown))?;
        flag_closed_month(db, row, "final")?;
    }
    findings::open(db, &finding(row, FindingKind::DocumentDuplicated, Args::new()))
}

/// A document recorded as cancelled is final after all, and counts again.
fn restore(db: &Db, row: &DocumentRow) -> Result<()> {
    TimelineEvent::Restored.entry().with("document", row.name()).add(db, row.sale_id)?;
    if !row.kind.is_invoice() {
        return refund::reassess(db, row.sale_id);
    }
    document_changes::set_replaced(db, row.id, false)?;
    // The job looks for an existing receipt first, and makes none if the company has receipts off.
    documents::set_wants_receipt(db, row.id, row.kind == DocumentKind::FT && !row.by_hand)?;
    findings::close(db, row.company_id, FindingKind::DocumentCancelled, row.provider_id()?)?;
    sale::apply(db, row.sale_id, &SaleEvent::InvoiceIssued, Author::MACHINE)
}

/// Forgets a document of which nothing is left at the provider. With a reason, no other is made in its place.
pub fn forget(db: &Db, row: &DocumentRow, reason: Option<Reason>, detail: &str) -> Result<()> {
    document_changes::discard(db, row.id)?;
    if row.step.provider_id().is_some() {
        set_mismatch(db, row, None)?;
        TimelineEvent::DraftDeleted.entry().with("kind", row.kind).add(db, row.sale_id)?;
    }
    if row.kind.is_invoice() {
        return sale::apply(db, row.sale_id, &SaleEvent::DraftGone(reason), Author::machine(detail));
    }
    match reason {
        Some(reason) => stop_owner(db, row, reason, detail),
        None => Ok(()),
    }
}

/// Sends the document's refund, or else its sale, to review.
pub fn stop_owner(db: &Db, row: &DocumentRow, reason: Reason, detail: &str) -> Result<()> {
    let author = Author::machine(detail);
    if let Some(refund) = row.refund_id {
        return refund::apply(db, refund, &CreditEvent::Stopped(reason), author);
    }
    if is_outdated_follow_up(db, row)? {
        return Ok(());
    }
    sale::apply(db, row.sale_id, &SaleEvent::Stopped(vec![reason]), author)
}

/// Whether this issued invoice, or the invoice of this receipt, was replaced while its job was at the provider.
fn is_outdated_follow_up(db: &Db, row: &DocumentRow) -> Result<bool> {
    if row.kind.is_invoice() && row.is_open() {
        return Ok(false);
    }
    let invoice = documents::find(db, row.parent_id.unwrap_or(row.id))?;
    Ok(!invoice.is_some_and(|invoice| invoice.stands()))
}

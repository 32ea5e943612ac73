//! Applies an event to a document, and passes on what it means for the document's sale or refund.

use anyhow::{Context, Result};

use super::{Author, refund, sale};
use crate::fiscal::agreement::Mismatch;
use crate::fiscal::calendar::Month;
use crate::fiscal::lifecycle::{CreditEvent, DocumentEvent, SaleEvent};
use crate::fiscal::returns::ListedBuyer;
use crate::fiscal::{Document, DocumentKind, DocumentState, Plan, Reason};
use crate::job_kind::JobKind;
use crate::store::billing::decisions;
use crate::store::billing::documents::{self, DocumentRow, Mail};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::series_dates::{self, SeriesKey};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::closing::closings;
use crate::store::returns::buyers;
use crate::store::review::findings::{self, DocumentLabel, FindingKind, NewFinding};
use crate::store::{Db, DocumentId};
use crate::words::{Args, args};

/// Returns the document as it now is.
pub fn apply(db: &Db, id: DocumentId, event: &DocumentEvent) -> Result<DocumentRow> {
    let row = documents::get(db, id)?;
    let step = row.step.next(event).with_context(|| format!("{event:?} cannot follow {:?}", row.step))?;
    documents::write_step(db, id, &step)?;
    Ok(DocumentRow { step, ..row })
}

/// Copies an issued document, final or cancelled, from what the provider shows. A receipt has no plan.
pub fn save_issued(db: &Db, id: DocumentId, shown: &Document, plan: Option<&Plan>) -> Result<DocumentRow> {
    documents::set_header(db, id, shown)?;
    if let Some(plan) = plan {
        documents::set_vat(db, id, plan, shown.tax)?;
    }
    let row = apply(db, id, &DocumentEvent::seen(shown))?;
    series_dates::advance(db, &SeriesKey::of(&row), row.date)?;
    flag_closed_month(db, &row, row.step.name())?;
    if row.kind.is_invoice() && ListedBuyer::is_needed(row.kind, &row.vat) && !buyers::is_known(db, id)? {
        JobKind::PrepareReturns.wake(db, row.company_id, "", db.now)?;
    }
    Ok(row)
}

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
    documents::set_replaced(db, row.id, true)?;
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
    documents::set_replaced(db, row.id, false)?;
    // The job looks for an existing receipt first, and makes none if the company has receipts off.
    documents::set_wants_receipt(db, row.id, row.kind == DocumentKind::FT && !row.by_hand)?;
    findings::close(db, row.company_id, FindingKind::DocumentCancelled, row.provider_id()?)?;
    sale::apply(db, row.sale_id, &SaleEvent::InvoiceIssued, Author::MACHINE)
}

/// Forgets a document of which nothing is left at the provider. With a reason, no other is made in its place.
pub fn forget(db: &Db, row: &DocumentRow, reason: Option<Reason>, detail: &str) -> Result<()> {
    documents::discard(db, row.id)?;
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

/// Marks the sale's issued invoices and credit notes as replaced. Its next invoice gets a new reference.
pub fn retire(db: &Db, sale: &SaleRow) -> Result<()> {
    decisions::keep_carried_correction(db, sale.id)?;
    for row in documents::of_sale(db, sale.id)?.iter() {
        if !row.is_open() && row.kind != DocumentKind::RC {
            documents::set_replaced(db, row.id, true)?;
        }
    }
    for kind in [
        FindingKind::DocumentCancelled,
        FindingKind::TotalDiffers,
        FindingKind::RequestTooLate,
        FindingKind::VatIdInvalid,
    ] {
        findings::close_of_sale(db, sale.id, kind)?;
    }
    sales::next_generation(db, sale.id)
}

/// The same, if all its invoices were cancelled.
pub fn retire_cancelled(db: &Db, sale: &SaleRow) -> Result<()> {
    let documents = documents::of_sale(db, sale.id)?;
    if documents.has_standing_invoice() || !documents.current_invoices().any(DocumentRow::is_cancelled) {
        return Ok(());
    }
    retire(db, sale)
}

/// A finding about this document, which is named by its id at the provider.
pub fn finding(row: &DocumentRow, kind: FindingKind, mut args: Args) -> NewFinding<'_> {
    args.insert("document".to_owned(), row.step.number().unwrap_or("draft").to_owned());
    let label = DocumentLabel { kind: row.kind, number: row.step.number().map(str::to_owned) };
    let subject = row.step.provider_id().unwrap_or(&row.reference);
    NewFinding {
        company_id: row.company_id,
        kind,
        subject,
        sale_id: Some(row.sale_id),
        day: row.date,
        document: Some(label),
        args,
    }
}

/// Opens or closes the finding that a document does not say what its sale does.
pub fn set_mismatch(db: &Db, row: &DocumentRow, mismatch: Option<Mismatch>) -> Result<()> {
    let what = mismatch.map(|mismatch| mismatch.to_string()).unwrap_or_default();
    findings::set(db, mismatch.is_some(), &finding(row, FindingKind::TotalDiffers, args([("what", &what)])))
}

/// Flags a change to a month that was signed off.
pub fn flag_closed_month(db: &Db, row: &DocumentRow, change: &str) -> Result<()> {
    if row.kind == DocumentKind::RC || !closings::is_signed_off(db, row.company_id, Month::of(row.date))? {
        return Ok(());
    }
    findings::open(db, &finding(row, FindingKind::ClosedMonthTouched, args([("change", &change)])))
}

//! Applies an event to a document. `consequences` tells its sale or refund.

use anyhow::{Context, Result};

use crate::fiscal::agreement::Mismatch;
use crate::fiscal::calendar::Month;
use crate::fiscal::lifecycle::DocumentEvent;
use crate::fiscal::returns::ListedBuyer;
use crate::fiscal::{Document, DocumentKind, Plan};
use crate::job_kind::JobKind;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::series_dates::{self, SeriesKey};
use crate::store::billing::{decisions, document_changes};
use crate::store::closing::closings;
use crate::store::returns::buyers;
use crate::store::review::findings::{self, DocumentLabel, FindingKind, NewFinding};
use crate::store::{Db, DocumentId};
use crate::words::{Args, args};

/// Returns the document as it now is.
pub fn apply(db: &Db, id: DocumentId, event: &DocumentEvent) -> Result<DocumentRow> {
    let row = documents::get(db, id)?;
    let step = row.step.next(event).with_context(|| format!("{event:?} cannot follow {:?}", row.step))?;
    document_changes::write_step(db, id, &step)?;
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
    findings::close_about_number(db, row.company_id, FindingKind::UnknownDocument, row.name())?;
    flag_closed_month(db, &row, row.step.name())?;
    if row.kind.is_invoice() && ListedBuyer::is_needed(row.kind, &row.vat) && !buyers::is_known(db, id)? {
        JobKind::PrepareReturns.wake(db, row.company_id, "", db.now)?;
    }
    Ok(row)
}

/// Marks the sale's issued invoices and credit notes as replaced. Its next invoice gets a new reference.
pub fn retire(db: &Db, sale: &SaleRow) -> Result<()> {
    decisions::keep_carried_correction(db, sale.id)?;
    for row in documents::of_sale(db, sale.id)?.iter() {
        if !row.is_open() && row.kind != DocumentKind::RC {
            document_changes::set_replaced(db, row.id, true)?;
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

//! What it means when the provider shows one of our documents otherwise than we recorded it.

use anyhow::Result;

use crate::fiscal::lifecycle::DocumentStep;
use crate::fiscal::{Document, DocumentKind, DocumentState, calendar, money};
use crate::job_kind::JobKind;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::{refunds, sales};
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Db, DocumentId};
use crate::transitions::{consequences, document, follow_ups};
use crate::words::{Args, args};
use crate::work::{JobResult, Run, issuing};

/// Whether the provider's list agrees with the record, so that the document need not be read by its id.
pub(super) fn is_confirmed(db: &Db, row: &DocumentRow, listed: &Document) -> Result<bool> {
    // A deletion that kept failing is tried again.
    if !agrees(row, listed) || matches!(row.step, DocumentStep::Deleting { .. }) {
        return Ok(false);
    }
    if row.kind != DocumentKind::FT || row.is_open() {
        return Ok(true);
    }
    // The list leaves receipts out, but says whether the invoice is paid.
    let documents = documents::of_sale(db, row.sale_id)?;
    let has_standing_receipt = documents.receipts_of(row.id).any(DocumentRow::stands);
    if listed.state == DocumentState::Cancelled || listed.is_unpaid {
        return Ok(!has_standing_receipt);
    }
    Ok(findings::find(db, row.company_id, FindingKind::ReceiptCancelled, &listed.id)?.is_none())
}

fn agrees(row: &DocumentRow, shown: &Document) -> bool {
    let is_same_document = row.kind == shown.kind && row.step.number() == shown.number.as_deref();
    // A draft's date and VAT may still change.
    let has_same_details = row.is_open() || (row.date == shown.date && row.tax == shown.tax);
    let has_same_state = row.step.state() == Some(shown.state) && !shown.is_reopened;
    is_same_document && has_same_state && row.total == shown.total && has_same_details
}

/// For a document that the list did not confirm.
pub(super) fn examine(run: Run, row: &DocumentRow) -> JobResult<()> {
    if row.is_open() {
        return Ok(run.write(|db| wake_its_job(db, row))?);
    }
    let Some(shown) = run.company.provider()?.read(row.kind, row.provider_id()?)? else {
        return Ok(run.write(|db| update_findings(db, row.id, None))?);
    };
    let receipts = issuing::receipts_to_compare(run, row, &shown)?;
    run.write(|db| {
        consequences::follow_provider(db, row.id, &shown)?;
        follow_ups::record_receipts(db, row.id, &receipts)?;
        update_findings(db, row.id, Some(&shown))
    })?;
    Ok(())
}

/// The job that made a draft finds out whether it was finalised, changed or deleted.
fn wake_its_job(db: &Db, row: &DocumentRow) -> Result<()> {
    if let Some(refund) = row.refund_id {
        let refund = refunds::get(db, refund)?;
        return JobKind::Credit.wake(db, row.company_id, &refund.stripe.id, refund.stripe.created_at);
    }
    let sale = sales::get(db, row.sale_id)?;
    JobKind::Issue.wake(db, row.company_id, &sale.stripe_id, sale.arose_at)
}

/// Opens or closes each finding about an issued document. `None` is one that the provider does not show.
pub(super) fn update_findings(db: &Db, id: DocumentId, shown: Option<&Document>) -> Result<()> {
    // A person may have undone its link meanwhile.
    let Some(row) = documents::find(db, id)? else { return Ok(()) };
    let missing = document::finding(&row, FindingKind::DocumentMissing, Args::new());
    findings::set(db, row.stands() && shown.is_none(), &missing)?;
    let differing = shown.filter(|shown| !agrees(&row, shown));
    let changed = document::finding(&row, FindingKind::DocumentChanged, differing.map(change_args).unwrap_or_default());
    findings::set(db, row.stands() && differing.is_some(), &changed)?;
    if row.kind == DocumentKind::NC {
        let unassigned = document::finding(&row, FindingKind::CreditWithoutRefund, Args::new());
        findings::set(db, row.stands() && row.refund_id.is_none(), &unassigned)?;
    }
    Ok(())
}

fn change_args(shown: &Document) -> Args {
    let mut args = finding_args(shown);
    if shown.is_reopened || shown.state == DocumentState::Draft {
        args.insert("number".to_owned(), "draft".to_owned());
    }
    args
}

/// What the provider shows, as a finding's arguments.
pub(super) fn finding_args(shown: &Document) -> Args {
    args([
        ("document", &shown.number.as_deref().unwrap_or(&shown.id)),
        ("number", &shown.number.as_deref().unwrap_or("-")),
        ("kind", &shown.kind),
        ("date", &calendar::portuguese(shown.date)),
        ("total", &money::in_euros(shown.total)),
        ("tax", &money::in_euros(shown.tax)),
    ])
}

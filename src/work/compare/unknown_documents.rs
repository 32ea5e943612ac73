//! Documents at the provider that we have no record of: surplus drafts, credit notes made by hand, and documents without a payment.

use std::time::Duration;

use anyhow::Result;

use super::ours;
use crate::app::Company;
use crate::fiscal::lifecycle::{CreditState, DocumentStep, SaleStatus};
use crate::fiscal::{Catalog, Document, DocumentKind, DocumentState, SkipReason};
use crate::job_kind::JobKind;
use crate::provider::Deletion;
use crate::queue::jobs;
use crate::store::Db;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::refunds::{self, RefundRow};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::closing::closings::{self, LateChange};
use crate::store::closing::compared::{self, ParentSearch};
use crate::store::closing::sync_cursors::{self, List};
use crate::store::review::findings::{self, DocumentLabel, FindingKind, NewFinding};
use crate::stripe;
use crate::transitions::follow_ups;
use crate::work::{JobResult, Run};

const FINDING: FindingKind = FindingKind::DocumentWithoutPayment;
const MAX_MOVEMENTS_AGE: Duration = Duration::from_secs(25 * 3600);

/// Whose reference a document carries.
enum Owner {
    Sale(Box<SaleRow>),
    Refund(Box<RefundRow>),
    Nobody,
}

fn owner(db: &Db, company: &Company, document: &Document) -> Result<Owner> {
    let stripe_id = sales::stripe_id_in(&document.reference);
    if document.kind == DocumentKind::NC {
        let refund = refunds::find(db, company.id, stripe_id)?;
        return Ok(refund.map_or(Owner::Nobody, |refund| Owner::Refund(Box::new(refund))));
    }
    let sale = sales::find_by_any_id(db, company.id, stripe_id)?;
    Ok(sale.map_or(Owner::Nobody, |sale| Owner::Sale(Box::new(sale))))
}

/// A draft whose sale or refund has another document, issued or ready to be.
fn is_surplus(db: &Db, company: &Company, draft: &Document) -> Result<bool> {
    let sale = match owner(db, company, draft)? {
        Owner::Sale(sale) => Some(sale.id),
        Owner::Refund(refund) => refund.sale_id,
        Owner::Nobody => None,
    };
    let Some(sale) = sale else { return Ok(false) };
    let documents = documents::of_sale(db, sale)?;
    let is_ready = |row: &DocumentRow| row.stands() || matches!(row.step, DocumentStep::Drafted { .. });
    if draft.kind.is_invoice() {
        return Ok(documents.current_invoices().any(is_ready));
    }
    let Some(refund) = refunds::find(db, company.id, sales::stripe_id_in(&draft.reference))? else { return Ok(false) };
    Ok(documents.iter().any(|note| note.refund_id == Some(refund.id) && is_ready(note)))
}

/// Issued in the company's series since its start date, or anywhere under a reference of ours.
fn needs_a_payment(db: &Db, company: &Company, document: &Document) -> Result<bool> {
    let policy = company.policy();
    let in_series =
        document.series.as_ref().is_some_and(|name| policy.has_series(name)) && document.date >= policy.start_date;
    let is_for_a_sale = match owner(db, company, document)? {
        // After a rollback, its invoice can be at the provider although Stripe's now needs none.
        Owner::Sale(sale)
            if matches!(sale.state.skip_reason(), Some(SkipReason::Voided | SkipReason::AwaitsPayment)) =>
        {
            true
        }
        // Whatever else invoices a skipped sale may well quote Stripe's id too.
        Owner::Sale(sale) => sale.status() != SaleStatus::Skipped,
        Owner::Refund(refund) => refund.credit != CreditState::NotDue,
        Owner::Nobody => false,
    };
    Ok(document.state == DocumentState::Final && (in_series || is_for_a_sale))
}

/// Decides from the list's entry whether the document is worth a request of its own.
pub(super) fn note_listed(db: &Db, company: &Company, account: &str, document: &Document) -> Result<()> {
    if document.state == DocumentState::Draft {
        if is_surplus(db, company, document)? {
            compared::mark_to_read(db, company.id, &document.id, document.kind)?;
        }
        return Ok(());
    }
    let lacks_payment = needs_a_payment(db, company, document)?;
    if document.state == DocumentState::Final && document.kind == DocumentKind::NC {
        if lacks_payment
            || !compared::possible_parents(db, company.id, account, document, ParentSearch::Narrow)?.is_empty()
        {
            compared::mark_to_read(db, company.id, &document.id, document.kind)?;
        }
        return Ok(());
    }
    if !lacks_payment {
        return Ok(());
    }
    if findings::find(db, company.id, FINDING, &document.id)?.is_some() {
        return compared::mark_checked(db, company.id, &document.id);
    }
    compared::mark_to_read(db, company.id, &document.id, document.kind)
}

pub(super) fn close_finding(db: &Db, company: &Company, id: &str) -> Result<()> {
    findings::close(db, company.id, FINDING, id)
}

#[derive(PartialEq, Eq)]
pub(super) enum Examined {
    Settled,
    /// Its payment may still be found.
    TooEarly,
}

pub(super) fn examine(run: Run, catalog: &Catalog, id: &str, kind: DocumentKind) -> JobResult<Examined> {
    let company = run.company;
    let provider = run.company.provider()?;
    let mut found = provider.read(kind, id)?;
    if let Some(draft) = found.as_ref().filter(|document| document.state == DocumentState::Draft)
        && run.read(|db| is_surplus(db, company, draft))?
    {
        let deletion = provider.delete_draft(kind, id)?;
        found = match deletion {
            Deletion::Gone => None,
            Deletion::Issued(document) => Some(*document),
        };
    }
    let Some(document) = found.filter(|document| document.state == DocumentState::Final) else {
        run.write(|db| close_finding(db, company, id))?;
        return Ok(Examined::Settled);
    };
    match run.read(|db| owner(db, company, &document))? {
        Owner::Sale(sale) if matches!(sale.status(), SaleStatus::Pending | SaleStatus::Draft) => {
            // Its job will adopt it or send it to review, and until then its month does not balance.
            if !run.read(|db| has_draft(db, &sale))? {
                return Ok(Examined::Settled);
            }
            // A job that has made its draft searches again only while there is such a finding.
            run.write(|db| {
                open_finding_if_unrecorded(db, company, catalog, &document)?;
                JobKind::Issue.wake(db, company.id, &sale.stripe_id, sale.arose_at)
            })?;
            return Ok(Examined::Settled);
        }
        Owner::Refund(refund) if refund.credit == CreditState::Approved => return Ok(Examined::Settled),
        Owner::Nobody if run.read(|db| may_yet_be_found(db, run, sales::stripe_id_in(&document.reference)))? => {
            return Ok(Examined::TooEarly);
        }
        _ => {}
    }
    if kind == DocumentKind::NC && record_with_its_invoice(run, catalog, &document)? {
        return Ok(Examined::Settled);
    }
    run.write(|db| open_finding_if_unrecorded(db, company, catalog, &document))?;
    Ok(Examined::Settled)
}

fn has_draft(db: &Db, sale: &SaleRow) -> Result<bool> {
    let documents = documents::of_sale(db, sale.id)?;
    Ok(documents.open_invoice().is_some_and(|row| row.step.provider_id().is_some()))
}

fn open_finding_if_unrecorded(db: &Db, company: &Company, catalog: &Catalog, document: &Document) -> Result<()> {
    let is_recorded = documents::at_provider(db, &catalog.account, &document.id)?.is_some();
    if is_recorded || !needs_a_payment(db, company, document)? {
        return close_finding(db, company, &document.id);
    }
    let label = DocumentLabel { kind: document.kind, number: document.number.clone() };
    if findings::find(db, company.id, FINDING, &document.id)?.is_none() {
        let at = company.policy().start_of(document.date);
        let change = LateChange { at, subject: &document.id, document: Some(label.clone()), description: "stray" };
        closings::flag(db, company.id, change)?;
    }
    let finding = NewFinding::new(company.id, FINDING, &document.id, document.date, ours::finding_args(document));
    findings::open(db, &NewFinding { document: Some(label), ..finding })
}

/// After a rollback, the provider can show a document of ours before the sweeps have found its payment again.
fn may_yet_be_found(db: &Db, run: Run, id: &str) -> Result<bool> {
    let could_be_ours = stripe::is_invoice(id) || stripe::is_payment_intent(id) || stripe::is_refund(id);
    if !could_be_ours {
        return Ok(false);
    }
    for (list, since) in [(List::Events, run.app.started_at()), (List::Movements, db.now - MAX_MOVEMENTS_AGE)] {
        let cursor = sync_cursors::get(db, run.company.id, list)?;
        if !cursor.settled || cursor.read_at < Some(since) {
            return Ok(true);
        }
    }
    let job = |kind: JobKind| jobs::find(db, run.company.id.into(), kind.into(), id);
    Ok(job(JobKind::Invoice)?.or(job(JobKind::Payment)?).is_some_and(|job| job.attempts == 0))
}

/// Whether the credit note turned out to correct an invoice of ours.
fn record_with_its_invoice(run: Run, catalog: &Catalog, note: &Document) -> JobResult<bool> {
    let company = run.company;
    let provider = run.company.provider()?;
    let candidates = run.read(|db| {
        // Each candidate invoice costs API calls, so search once, and only for a note that would otherwise be flagged.
        let is_wide =
            needs_a_payment(db, company, note)? && findings::find(db, company.id, FINDING, &note.id)?.is_none();
        let buyer = note.buyer_tax_id.as_deref().and_then(|id| company.tax_id_hash(id));
        let search = if is_wide { ParentSearch::Wide { buyer } } else { ParentSearch::Narrow };
        compared::possible_parents(db, company.id, &catalog.account, note, search)
    })?;
    for row in candidates {
        let Some(invoice) = provider.read(row.kind, row.provider_id()?)? else { continue };
        let notes = provider.credit_notes(&invoice)?;
        let Some(found) = notes.into_iter().find(|found| found.id == note.id) else { continue };
        run.write(|db| {
            // A person may have undone the invoice's link meanwhile.
            let Some(row) = documents::find(db, row.id)? else { return Ok(()) };
            let sale = sales::get(db, row.sale_id)?;
            follow_ups::record_credit_notes(db, &sale, &row, std::slice::from_ref(&found), catalog, company.policy())?;
            match documents::at_provider(db, &catalog.account, &note.id)? {
                Some(recorded) => ours::update_findings(db, recorded.id, Some(&found)),
                None => Ok(()),
            }
        })?;
        return Ok(true);
    }
    Ok(false)
}

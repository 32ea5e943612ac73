//! The ways out for a sale that waits for a person. `seen` is the sale's version when they looked.

use super::check_version;
use crate::app::{ActionResult, App};
use crate::fiscal::lifecycle::{Request, SaleEvent, SaleState, SaleStatus};
use crate::fiscal::{Reason, Release};
use crate::job_kind::JobKind;
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::billing::decisions::RequestDetails;
use crate::store::billing::document_changes;
use crate::store::billing::documents::{self, Mail};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::{CompanyId, Db, SaleId};
use crate::transitions::request::{self, Progress};
use crate::transitions::{self, Author, document};

/// Webhooks wait for the database while a batch is written.
const MAX_RETRIES_PER_COMMIT: usize = 100;

/// Loads the sale, checks its version, acts on it and records who did.
pub(super) fn act<T>(
    app: &App,
    actor: &str,
    id: SaleId,
    seen: Option<i64>,
    action: &str,
    change: impl FnOnce(&Db, &SaleRow) -> ActionResult<T>,
) -> ActionResult<T> {
    app.try_write(|db| {
        let sale = sales::get(db, id)?;
        super::refuse_if_archived(db, sale.company_id)?;
        check_version(sale.version, seen)?;
        audit::record(db, actor, Some(sale.company_id), action, &sale.stripe_id)?;
        change(db, &sale)
    })
}

/// Makes a request, if the sale's state allows it.
pub(super) fn submit(db: &Db, sale: &SaleRow, request: Request, details: &RequestDetails) -> ActionResult<Progress> {
    sale.state.permits(&SaleEvent::Requested(request))?;
    Ok(request::submit(db, sale, request, details)?)
}

/// What a retry did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retried {
    Queued,
    AlreadyIssued,
}

/// Plans the sale again under today's settings, replacing its draft if it has one. It also undoes an exclusion.
/// A link or an exclusion that still waits for a draft's deletion stands, and the deletion is tried again.
pub fn retry(app: &App, actor: &str, id: SaleId, seen: Option<i64>) -> ActionResult<Retried> {
    act(app, actor, id, seen, "sale_retried", |db, sale| {
        if sale.state == SaleState::Issued {
            return Ok(Retried::AlreadyIssued);
        }
        submit(db, sale, Request::Retry, &RequestDetails::by(actor))?;
        Ok(Retried::Queued)
    })
}

/// Retries the company's sales in review that `wanted` picks, and returns how many.
pub fn retry_all(app: &App, actor: &str, company: CompanyId, wanted: impl Fn(&SaleRow) -> bool) -> ActionResult<usize> {
    let mut stuck = app.store.read(|db| sales::open(db, company, SaleStatus::Review))?;
    stuck.retain(|sale| sale.state.release() == Release::Retry && wanted(sale));
    let mut count = 0;
    for batch in stuck.chunks(MAX_RETRIES_PER_COMMIT) {
        app.try_write(|db| {
            for sale in batch {
                if sales::is_unchanged(db, sale)? {
                    submit(db, sale, Request::Retry, &RequestDetails::by(actor))?;
                    audit::record(db, actor, Some(company), "sale_retried", &sale.stripe_id)?;
                    count += 1;
                }
            }
            Ok(())
        })?;
    }
    Ok(count)
}

/// Has the sale's draft read now, in case a person has finalised it.
pub fn check_draft(app: &App, actor: &str, id: SaleId) -> ActionResult<()> {
    act(app, actor, id, None, "draft_checked", |db, sale| {
        Ok(JobKind::Issue.wake(db, sale.company_id, &sale.stripe_id, sale.arose_at)?)
    })
}

/// Reversible with `retry`.
pub fn exclude(app: &App, actor: &str, id: SaleId, seen: Option<i64>, note: &str) -> ActionResult<Progress> {
    let details = RequestDetails { note: super::note(note)?, ..RequestDetails::by(actor) };
    act(app, actor, id, seen, "sale_excluded", |db, sale| submit(db, sale, Request::Exclude, &details))
}

/// A person has looked at the provider, as the sale's reason asks, and found nothing. The step in doubt is repeated.
pub fn confirm(app: &App, actor: &str, id: SaleId, seen: Option<i64>) -> ActionResult<()> {
    act(app, actor, id, seen, "sale_confirmed", |db, sale| {
        sale.state.permits(&SaleEvent::Confirmed)?;
        if sale.state.has_invoice() && sale.state.is_stranded() {
            // Nothing can be sent to an account that the company has left.
            drop_follow_up(db, sale)?;
        } else if sale.state.has_invoice() {
            repeat_follow_up(db, sale)?;
        } else if sale.state.is_stranded() {
            request::forget_open_invoice(db, sale)?;
        }
        transitions::sale::apply(db, id, &SaleEvent::Confirmed, Author::person(actor))?;
        request::advance(db, sale)?;
        Ok(())
    })
}

/// The issued invoice goes without the receipt or the e-mail that is stuck.
pub fn skip_follow_up(app: &App, actor: &str, id: SaleId, seen: Option<i64>) -> ActionResult<()> {
    act(app, actor, id, seen, "sale_confirmed", |db, sale| {
        sale.state.permits(&SaleEvent::FollowUpDropped)?;
        drop_follow_up(db, sale)?;
        transitions::sale::apply(db, id, &SaleEvent::FollowUpDropped, Author::person(actor))?;
        Ok(())
    })
}

fn repeat_follow_up(db: &Db, sale: &SaleRow) -> ActionResult<()> {
    let documents = documents::of_sale(db, sale.id)?;
    let Some(invoice) = documents.invoice_to_follow_up() else { return Ok(()) };
    if let Some(receipt) = documents.receipt_in_doubt(invoice.id) {
        document_changes::discard(db, receipt.id)?;
    }
    if invoice.mail == Mail::Sending {
        documents::set_mail(db, invoice.id, Mail::Due)?;
    }
    Ok(())
}

/// The receipt comes before the e-mail, which is still sent when only the receipt is dropped.
pub(super) fn drop_follow_up(db: &Db, sale: &SaleRow) -> ActionResult<()> {
    let documents = documents::of_sale(db, sale.id)?;
    let Some(invoice) = documents.invoice_to_follow_up() else { return Ok(()) };
    if let Some(receipt) = documents.receipt_in_doubt(invoice.id) {
        document_changes::discard(db, receipt.id)?;
    }
    if !invoice.wants_receipt || sale.state.is_stranded() {
        documents::set_mail(db, invoice.id, Mail::None)?;
    }
    if invoice.wants_receipt {
        transitions::terms::waive_receipt(db, invoice)?;
    }
    documents::set_wants_receipt(db, invoice.id, false)?;
    Ok(())
}

/// For `payment_conflict`: this sale takes the payment from the other, which must have no invoice.
pub fn take_payment(app: &App, actor: &str, id: SaleId, seen: Option<i64>) -> ActionResult<()> {
    act(app, actor, id, seen, "payment_taken", |db, sale| {
        if sale.state.has_invoice() {
            return Err(Refusal::AlreadyIssued.into());
        }
        if !sale.state.reasons().iter().any(|reason| matches!(reason, Reason::PaymentConflict { .. })) {
            return Err(Refusal::NoPaymentConflict.into());
        }
        for holder in sales::rivals(db, sale)? {
            let documents = documents::of_sale(db, holder.id)?;
            if documents.has_standing_invoice() || documents.open_invoice().is_some() {
                return Err(Refusal::HolderHasDocument { sale: holder.stripe_id }.into());
            }
            document::retire(db, &holder)?;
            transitions::sale::supersede(db, &holder, sale)?;
        }
        submit(db, sale, Request::Retry, &RequestDetails::by(actor))?;
        Ok(())
    })
}

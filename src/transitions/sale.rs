//! Applies an event to a sale.

use anyhow::{Context, Result, bail};

use super::{Author, document, hand_made, refund, terms};
use crate::fiscal::SkipReason;
use crate::fiscal::lifecycle::{Request, SaleEvent, SaleState, SaleStatus, Transition};
use crate::job_kind::JobKind;
use crate::store::billing::decisions;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::timeline::{NewEntry, TimelineEvent};
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::{Db, SaleId};
use crate::words::args;

/// A person's event must have passed `SaleState::permits` in this transaction.
pub fn apply(db: &Db, id: SaleId, event: &SaleEvent, author: Author) -> Result<()> {
    let sale = sales::get(db, id)?;
    let next = match sale.state.next(event) {
        Transition::To(next) => next,
        Transition::Ignore => return Ok(()),
        Transition::Refuse(refusal) => bail!("a refused event was applied to a sale: {refusal}"),
    };
    sales::write_state(db, id, &next)?;
    if let Some(entry) = history_entry(event, &next) {
        entry.by(author.actor).detail(author.detail).add(db, id)?;
    }
    if let Some(request) = sale.state.request()
        && next.request().is_none()
    {
        end_request(db, &sale, request, event)?;
    }
    if gives_work(&sale.state, event, &next) {
        JobKind::Issue.wake(db, sale.company_id, &sale.stripe_id, sale.arose_at)?;
    }
    // A request changes nothing for the refunds until it is carried out.
    if next.request().is_none() {
        refund::reassess(db, id)?;
        terms::reassess(db, &SaleRow { state: next, ..sale })?;
    }
    Ok(())
}

/// Hands the payments that two sales share to the second. The first must have no invoice, issued or under way.
pub fn supersede(db: &Db, holder: &SaleRow, heir: &SaleRow) -> Result<()> {
    for payment in holder.payments.iter().filter(|payment| heir.payments.contains(payment)) {
        sales::move_claim(db, payment, holder.id, heir.id)?;
    }
    decisions::hand_over_correction(db, holder.id, heir.id)?;
    apply(db, holder.id, &SaleEvent::Superseded { sale: heir.stripe_id.clone() }, Author::MACHINE)
}

/// `None` where the entry is about a document or a payment, and is written with it.
fn history_entry(event: &SaleEvent, next: &SaleState) -> Option<NewEntry> {
    let codes = next.reason_codes();
    match event {
        SaleEvent::Skipped(_) | SaleEvent::Superseded { .. } => Some(TimelineEvent::Skipped.entry().reasons(&codes)),
        SaleEvent::Uncovered(_)
        | SaleEvent::Stopped(_)
        | SaleEvent::DraftGone(_)
        | SaleEvent::InvoiceCancelled { .. }
        | SaleEvent::DecisionsLost => {
            if next.status() != SaleStatus::Review {
                return None;
            }
            tracing::info!(reasons = ?codes, "sent to review");
            Some(TimelineEvent::SentToReview.entry().reasons(&codes))
        }
        SaleEvent::Requested(Request::Retry) => Some(TimelineEvent::Retried.entry()),
        SaleEvent::Requested(Request::Decide) => Some(TimelineEvent::Decided.entry()),
        SaleEvent::Confirmed => Some(TimelineEvent::Confirmed.entry().with("again", true)),
        SaleEvent::FollowUpDropped => Some(TimelineEvent::Confirmed.entry().with("again", false)),
        SaleEvent::Requested(Request::Exclude | Request::Link)
        | SaleEvent::PaymentsChanged
        | SaleEvent::DraftKept
        | SaleEvent::InvoiceIssued
        | SaleEvent::Replaced
        | SaleEvent::Unlinked => None,
    }
}

fn gives_work(before: &SaleState, event: &SaleEvent, after: &SaleState) -> bool {
    let is_under_way = matches!(before, SaleState::Pending | SaleState::Draft);
    // The job that reports these goes on by itself.
    if is_under_way && matches!(event, SaleEvent::InvoiceIssued | SaleEvent::DraftGone(_)) {
        return false;
    }
    after.needs_its_job()
}

/// The sale has just left the state in which the request waited.
fn end_request(db: &Db, sale: &SaleRow, request: Request, event: &SaleEvent) -> Result<()> {
    match event {
        SaleEvent::DraftGone(_) => carry_out(db, sale, request)?,
        SaleEvent::InvoiceIssued if request != Request::Retry => report_too_late(db, sale, request)?,
        _ => {}
    }
    decisions::clear_request_details(db, sale.id)
}

fn carry_out(db: &Db, sale: &SaleRow, request: Request) -> Result<()> {
    if !request.issues_nothing() {
        return Ok(());
    }
    let details = decisions::request_details(db, sale.id)?.context("the request has no details")?;
    let actor = Some(details.actor.as_str());
    document::retire_cancelled(db, sale)?;
    if request == Request::Exclude {
        return TimelineEvent::Excluded.entry().by(actor).detail(&details.note).add(db, sale.id);
    }
    for invoice in &details.links {
        hand_made::record(db, sale, invoice, None)?;
        TimelineEvent::Linked.entry().by(actor).with("document", &invoice.number).add(db, sale.id)?;
    }
    Ok(())
}

/// The draft was finalised before it could be deleted. The person has to be told, as there may now be two invoices.
fn report_too_late(db: &Db, sale: &SaleRow, request: Request) -> Result<()> {
    let details = decisions::request_details(db, sale.id)?.unwrap_or_default();
    TimelineEvent::TooLate.entry().by(Some(&details.actor)).add(db, sale.id)?;
    let linked: Vec<&str> = details.links.iter().map(|invoice| invoice.number.as_str()).collect();
    let finding = NewFinding {
        company_id: sale.company_id,
        kind: FindingKind::RequestTooLate,
        subject: &sale.stripe_id,
        sale_id: Some(sale.id),
        day: sale.tax_point,
        document: None,
        args: args([("request", &request), ("person", &details.actor), ("linked", &linked.join(", "))]),
    };
    findings::open(db, &finding)
}

/// Skips a sale that the settings no longer cover.
pub fn skip(db: &Db, id: SaleId, reason: SkipReason) -> Result<()> {
    apply(db, id, &SaleEvent::Skipped(reason), Author::MACHINE)
}

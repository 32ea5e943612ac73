//! Applies an event to a refund, and works out from the records which refunds and disputes need a person.

use anyhow::{Result, bail};
use jiff::tz::TimeZone;

use super::{Author, terms};
use crate::fiscal::lifecycle::{Coverage, CreditEvent, CreditState, SaleStatus, Transition};
use crate::fiscal::{Cents, Reversal};
use crate::job_kind::JobKind;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::refunds::{self, RefundRow};
use crate::store::billing::sale_documents::SaleDocuments;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::timeline::{NewEntry, TimelineEvent};
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::{Db, RefundId, SaleId};
use crate::words::args;

/// A person's event must have passed `CreditState::permits` in this transaction.
pub fn apply(db: &Db, id: RefundId, event: &CreditEvent, author: Author) -> Result<()> {
    let refund = refunds::get(db, id)?;
    let next = match refund.credit.next(event) {
        Transition::To(next) => next,
        Transition::Ignore => return Ok(()),
        Transition::Refuse(refusal) => bail!("a refused event was applied to a refund: {refusal}"),
    };
    refunds::write_credit(db, id, &next)?;
    let Some(sale) = refund.sale_id else { return Ok(()) };
    if let Some(entry) = history_entry(event) {
        entry.about_refund(&refund).by(author.actor).detail(author.detail).add(db, sale)?;
    }
    // Its job makes the credit note, or withdraws one that is no longer wanted.
    let has_draft = documents::of_sale(db, sale)?.open_note_for(id).is_some();
    if next == CreditState::Approved || has_draft {
        JobKind::Credit.wake(db, refund.company_id, &refund.stripe.id, refund.stripe.created_at)?;
    }
    Ok(())
}

fn history_entry(event: &CreditEvent) -> Option<NewEntry> {
    match event {
        CreditEvent::Approved => Some(TimelineEvent::CreditApproved.entry()),
        CreditEvent::Dismissed => Some(TimelineEvent::CreditDismissed.entry()),
        CreditEvent::Reopened | CreditEvent::ApprovalLost => Some(TimelineEvent::CreditReopened.entry()),
        CreditEvent::Stopped(reason) => Some(TimelineEvent::CreditStopped.entry().reasons(&[reason.code()])),
        CreditEvent::Reassessed(_) | CreditEvent::Relinked => None,
    }
}

/// What a refund's credit note on this invoice carries at the provider.
/// It changes when the invoice is replaced, and names the invoice where the sale has several.
pub fn note_reference(refund: &RefundRow, sale: &SaleRow, documents: &SaleDocuments, invoice: &DocumentRow) -> String {
    let reference = sales::reference(&refund.stripe.id, sale.generation);
    match invoice.step.provider_id() {
        Some(id) if documents.current_invoices().count() > 1 => format!("{reference}-i{id}"),
        _ => reference,
    }
}

/// Brings each of the sale's refunds, and the findings about them, in line with the records. Safe to repeat.
pub fn reassess(db: &Db, id: SaleId) -> Result<()> {
    findings::close_settled(db, id)?;
    let mut refunds = refunds::of_sale(db, id)?;
    let disputes = refunds::disputes_of_sale(db, id)?;
    if refunds.is_empty() && disputes.is_empty() {
        return Ok(());
    }
    let sale = sales::get(db, id)?;
    assign_own_notes(db, &sale, &refunds)?;
    let documents = documents::of_sale(db, id)?;
    for refund in &mut refunds {
        fit_voiding(db, &sale, &documents, refund)?;
        apply(db, refund.id, &CreditEvent::Reassessed(coverage(refund, &documents)), Author::MACHINE)?;

        let has_note = documents.standing_notes_for(refund.id).next().is_some();
        let has_failed = has_note && !refund.stripe.needs_credit();
        set_finding(db, &sale, FindingKind::RefundFailedAfterCredit, &refund.stripe, has_failed)?;

        // Where our own invoice was cancelled, it is known that nothing is left to credit.
        let was_cancelled = documents.iter().any(|row| row.kind.is_invoice() && row.is_cancelled());
        let is_unknown = sale.status() == SaleStatus::Skipped && !was_cancelled;
        let needs_nothing = has_note || refund.credit == CreditState::Dismissed || !refund.stripe.succeeded();
        set_finding(db, &sale, FindingKind::RefundOfSkippedSale, &refund.stripe, is_unknown && !needs_nothing)?;
    }
    for dispute in &disputes {
        set_finding(db, &sale, FindingKind::DisputeLost, dispute, dispute.status == "lost")?;
    }
    Ok(())
}

/// A voiding cancels what the invoice left to pay, which a withholding or a person's choice makes less than Stripe's.
fn fit_voiding(db: &Db, sale: &SaleRow, documents: &SaleDocuments, refund: &mut RefundRow) -> Result<()> {
    if !refund.stripe.is_voiding() || !documents.has_standing_invoice() {
        return Ok(());
    }
    refund.stripe.amount = terms::unpaid(sale, documents);
    refunds::set_amount(db, refund.id, refund.stripe.amount)
}

/// After a rollback, a credit note of ours is found at the provider with its refund's reference.
fn assign_own_notes(db: &Db, sale: &SaleRow, refunds: &[RefundRow]) -> Result<()> {
    for note in documents::of_sale(db, sale.id)?.unassigned_notes() {
        let stripe_id = sales::stripe_id_in(&note.reference);
        if let Some(refund) = refunds.iter().find(|refund| refund.stripe.id == stripe_id) {
            documents::set_refund(db, note.id, Some(refund.id))?;
        }
    }
    Ok(())
}

fn coverage(refund: &RefundRow, documents: &SaleDocuments) -> Coverage {
    let notes: Vec<&DocumentRow> = documents.standing_notes_for(refund.id).collect();
    let missing = refund.stripe.amount - refund.waived - documents.credited_for(refund.id);
    if !notes.is_empty() && missing <= rounding_allowance(&refund.stripe, &notes) {
        return Coverage::Credited;
    }
    let is_owed = refund.stripe.needs_credit() && refund.stripe.amount.is_positive();
    if is_owed && documents.has_standing_invoice() { Coverage::Owed } else { Coverage::NotOwed }
}

/// In another currency, each credit note can fall short by the worth of one euro cent.
fn rounding_allowance(refund: &Reversal, notes: &[&DocumentRow]) -> Cents {
    if refund.currency == "eur" {
        return Cents::ZERO;
    }
    notes.iter().map(|note| note.amount / note.total.0.max(1) + Cents(1)).sum()
}

fn set_finding(db: &Db, sale: &SaleRow, kind: FindingKind, reversal: &Reversal, holds: bool) -> Result<()> {
    let finding = NewFinding {
        company_id: sale.company_id,
        kind,
        subject: &reversal.id,
        sale_id: Some(sale.id),
        day: TimeZone::UTC.to_datetime(reversal.created_at).date(),
        document: None,
        args: args([("id", &reversal.id)]),
    };
    findings::set(db, holds, &finding)
}

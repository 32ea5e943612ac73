//! Reads refunds, disputes and Stripe's credit notes afresh.
//! None of this touches the original document, or issues anything.

use anyhow::Result;

use super::{JobResult, Run};
use crate::fiscal::{Cents, Reversal, Source};
use crate::job_kind::JobKind;
use crate::queue::Next;
use crate::store::billing::refunds;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::closing::closings::{self, LateChange};
use crate::store::closing::movements;
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::{CompanyId, Db};
use crate::stripe::{is_payment_intent, split_of};
use crate::{transitions, words};

pub(super) fn refunds(run: Run) -> JobResult<Next> {
    let found = run.company.stripe.refunds_of(&run.job.subject)?;
    run.write(|db| {
        for refund in &found {
            save_refund(db, run.company.id, refund)?;
        }
        Ok(())
    })?;
    Ok(Next::Done)
}

pub(super) fn refund(run: Run) -> JobResult<Next> {
    let refund = run.company.stripe.refund(&run.job.subject)?;
    run.write(|db| save_refund(db, run.company.id, &refund))?;
    Ok(Next::Done)
}

pub fn save_refund(db: &Db, company: CompanyId, refund: &Reversal) -> Result<()> {
    if refund.status == Reversal::RELEASED {
        // It is saved only if it is on record as a refund, so that its proposal ends.
        if refunds::find(db, company, &refund.id)?.is_none() {
            return Ok(());
        }
        movements::mark_released(db, company, &refund.id)?;
    }
    let has_changed = refunds::save(db, company, refund)?;
    if !has_changed {
        return Ok(());
    }
    let change = LateChange { at: refund.created_at, subject: &refund.id, document: None, description: &refund.status };
    closings::flag(db, company, change)?;
    let what = if refund.is_voiding() { TimelineEvent::Voided } else { TimelineEvent::Refund };
    let sale = add_to_timeline(db, company, refund, what)?;
    if let Some(sale) = sale
        && sale.source == Source::Invoice
        && !refund.is_voiding()
    {
        JobKind::CreditNotes.wake(db, company, &sale.stripe_id, refund.created_at)?;
    }
    Ok(())
}

pub(super) fn dispute(run: Run) -> JobResult<Next> {
    let dispute = run.company.stripe.dispute(&run.job.subject)?;
    run.write(|db| {
        let has_changed = refunds::save_dispute(db, run.company.id, &dispute)?;
        if has_changed {
            add_to_timeline(db, run.company.id, &dispute, TimelineEvent::Dispute)?;
        }
        Ok(())
    })?;
    Ok(Next::Done)
}

/// Adds the event to the timeline of the payment's sale and returns that sale, or queues a job to fetch an unknown one.
fn add_to_timeline(db: &Db, company: CompanyId, reversal: &Reversal, what: TimelineEvent) -> Result<Option<SaleRow>> {
    let sale = sales::owner_of(db, company, &reversal.payment)?;
    match &sale {
        Some(sale) => {
            what.entry().with("id", &reversal.id).with("status", &reversal.status).add(db, sale.id)?;
            transitions::refund::reassess(db, sale.id)?;
        }
        None if is_payment_intent(&reversal.payment) => {
            JobKind::Payment.wake(db, company, &reversal.payment, reversal.created_at)?
        }
        None => {}
    }
    Ok(sale)
}

/// A Stripe credit note and its refund are one movement, joined by the refund's id.
pub(super) fn credit_notes(run: Run) -> JobResult<Next> {
    let Run { company, job, .. } = run;
    let notes = company.stripe.credit_notes_of(&job.subject)?;
    // One on an open invoice lowers what is left to pay.
    if let Some(sale) = run.read(|db| sales::find(db, company.id, &job.subject))?
        && sale.terms.is_some()
    {
        run.write(|db| JobKind::Invoice.wake(db, company.id, &sale.stripe_id, sale.arose_at))?;
    }
    for note in &notes {
        let mut unknown = Vec::new();
        for (id, _) in &note.refunds {
            if run.read(|db| refunds::find(db, company.id, id))?.is_none() {
                unknown.push(company.stripe.refund(id)?);
            }
        }
        run.write(|db| {
            for refund in &unknown {
                save_refund(db, company.id, refund)?;
            }
            for (id, _) in &note.refunds {
                if let Some(refund) = refunds::find(db, company.id, id)? {
                    refunds::set_stripe_split(db, refund.id, &split_of(&refund.stripe, &notes))?;
                }
            }
            let unrefunded = note.after_payment - note.refunds.iter().map(|(_, amount)| amount).sum::<Cents>();
            let finding = NewFinding {
                company_id: company.id,
                kind: FindingKind::StripeCreditWithoutRefund,
                subject: &note.id,
                sale_id: sales::find(db, company.id, &job.subject)?.map(|sale| sale.id),
                day: company.policy().day_of(note.created_at),
                document: None,
                args: words::args([("id", &note.id), ("invoice", &job.subject)]),
            };
            findings::set(db, unrefunded.is_positive(), &finding)
        })?;
    }
    Ok(Next::Done)
}

//! Reads refunds, disputes and Stripe's credit notes afresh, and works out which of them need a person.
//! None of this touches the original document, or issues anything.

use anyhow::Result;

use super::{JobKind, Run};
use crate::fiscal::{Cents, DocumentKind, Reversal, Source};
use crate::queue::Next;
use crate::store::billing::documents::{self, DocumentRow, Step};
use crate::store::billing::refunds::{self, Credit, RefundRow};
use crate::store::billing::sales::{self, SaleRow, SaleState};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::closing::closings;
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::{CompanyId, Db, SaleId};
use crate::words;

pub(super) fn refunds(run: Run) -> Result<Next> {
    let found = run.company.stripe.refunds_of(&run.job.subject)?;
    run.write(|db| found.iter().try_for_each(|refund| save_refund(db, run.company.id, refund)))?;
    Ok(Next::Done)
}

pub fn save_refund(db: &Db, company: CompanyId, refund: &Reversal) -> Result<()> {
    if !refunds::save(db, company, refund)? {
        return Ok(());
    }
    closings::flag(db, company, refund.created_at, (&refund.id, &refund.id), &refund.status)?;
    if let Some(sale) = note(db, company, refund, TimelineEvent::Refund)?
        && sale.source == Source::Invoice
    {
        JobKind::CreditNotes.wake(db, company, &sale.stripe_id, refund.created_at)?;
    }
    Ok(())
}

pub(super) fn dispute(run: Run) -> Result<Next> {
    let dispute = run.company.stripe.dispute(&run.job.subject)?;
    run.write(|db| match refunds::save_dispute(db, run.company.id, &dispute)? {
        true => note(db, run.company.id, &dispute, TimelineEvent::Dispute).map(drop),
        false => Ok(()),
    })?;
    Ok(Next::Done)
}

/// Tells the payment's sale, and returns it. One that is not known yet is sent for.
fn note(db: &Db, company: CompanyId, reversal: &Reversal, what: TimelineEvent) -> Result<Option<SaleRow>> {
    let sale = sales::owner_of(db, company, &reversal.payment)?;
    match &sale {
        Some(sale) => {
            what.note().with("id", &reversal.id).with("status", &reversal.status).add(db, sale.id)?;
            refresh(db, sale.id)?;
        }
        None if reversal.payment.starts_with("pi_") => {
            JobKind::Payment.wake(db, company, &reversal.payment, reversal.created_at)?
        }
        None => {}
    }
    Ok(sale)
}

/// A Stripe credit note and its refund are one movement, joined by the refund's id.
pub(super) fn credit_notes(run: Run) -> Result<Next> {
    let Run { company, job, .. } = run;
    for note in company.stripe.credit_notes_of(&job.subject)? {
        let mut unknown = Vec::new();
        for (id, _) in &note.refunds {
            if run.read(|db| refunds::find(db, company.id, id))?.is_none() {
                unknown.push(company.stripe.refund(id)?);
            }
        }
        run.write(|db| {
            unknown.iter().try_for_each(|refund| save_refund(db, company.id, refund))?;
            for (id, _) in &note.refunds {
                let refund = refunds::find(db, company.id, id)?;
                refund.map_or(Ok(()), |refund| refunds::set_stripe_split(db, refund.id, &note.split))?;
            }
            let unrefunded = note.after_payment - note.refunds.iter().map(|(_, amount)| amount).sum::<Cents>();
            let finding = NewFinding {
                company_id: company.id,
                kind: FindingKind::StripeCreditWithoutRefund,
                subject: &note.id,
                sale_id: sales::find(db, company.id, &job.subject)?.map(|sale| sale.id),
                day: company.policy().day_of(note.created_at),
                args: words::args([("id", &note.id), ("invoice", &job.subject)]),
            };
            findings::set(db, unrefunded.is_positive(), &finding)
        })?;
    }
    Ok(Next::Done)
}

/// What a refund's credit note carries at the provider. It changes when the sale's invoice is replaced.
pub fn reference(refund: &RefundRow, sale: &SaleRow) -> String {
    sale.reference().replacen(&sale.stripe_id, &refund.stripe.id, 1)
}

/// Derives each refund's `credit`, and the sale's exceptions, from what is stored. Safe to repeat.
pub fn refresh(db: &Db, id: SaleId) -> Result<()> {
    findings::close_settled(db, id)?;
    let (refunds, disputes) = (refunds::of_sale(db, id)?, refunds::disputes_of_sale(db, id)?);
    if refunds.is_empty() && disputes.is_empty() {
        return Ok(());
    }
    let (sale, mut documents) = (sales::get(db, id)?, documents::of_sale(db, id)?);
    let flag = |kind, reversal: &Reversal, holds| {
        let day = jiff::tz::TimeZone::UTC.to_datetime(reversal.created_at).date();
        let args = words::args([("id", &reversal.id)]);
        findings::set(
            db,
            holds,
            &NewFinding { company_id: sale.company_id, kind, subject: &reversal.id, sale_id: Some(id), day, args },
        )
    };
    for refund in &refunds {
        let is_note = |document: &DocumentRow| {
            document.kind == DocumentKind::NC && document.step == Step::Final && !document.replaced
        };
        // A credit note of ours from before a rollback, since found at the provider.
        let orphan = |document: &&mut DocumentRow| {
            is_note(document) && document.refund_id.is_none() && document.reference == reference(refund, &sale)
        };
        if let Some(note) = documents.iter_mut().find(orphan) {
            note.refund_id = Some(refund.id);
            documents::save(db, note)?;
        }
        let is_credited = documents.iter().any(|document| is_note(document) && document.refund_id == Some(refund.id));
        let is_owed = refund.stripe.succeeded() && documents.iter().any(DocumentRow::is_live_invoice);
        let credit = match refund.credit {
            _ if is_credited => Credit::Issued,
            Credit::Dismissed => Credit::Dismissed,
            _ if !is_owed => Credit::None,
            Credit::None | Credit::Issued => Credit::Proposed,
            credit => credit,
        };
        if credit != refund.credit {
            refunds::set_credit(db, refund.id, credit, &[])?;
            if documents.iter().any(|document| document.refund_id == Some(refund.id) && document.is_open()) {
                JobKind::Credit.wake(db, sale.company_id, &refund.stripe.id, refund.stripe.created_at)?;
            }
        }
        let is_stray = refund.stripe.succeeded() && sale.state == SaleState::Skipped && credit == Credit::None;
        flag(FindingKind::RefundOfSkippedSale, &refund.stripe, is_stray)?;
        flag(FindingKind::RefundFailedAfterCredit, &refund.stripe, is_credited && !refund.stripe.succeeded())?;
    }
    disputes.iter().try_for_each(|dispute| flag(FindingKind::DisputeLost, dispute, dispute.status == "lost"))
}

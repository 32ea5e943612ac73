//! What a person can do about a refund: approve its credit note, link one made by hand, or dismiss it.
//! `seen` is the refund's version when they looked.

use anyhow::{Context, Result};

use super::{check_version, euros, read_by_number};
use crate::app::{App, Company};
use crate::fiscal::{Cents, DocumentKind, Plan, ReasonCode, Series};
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::billing::documents::{self, DocumentRow, Step};
use crate::store::billing::refunds::{self, Approval, Credit, RefundRow};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::{Db, RefundId};
use crate::work::credit::{self, Ledger};
use crate::work::{JobKind, reversals};

/// The reason printed on a credit note when the person gives none.
pub const USUAL_REASON: &str = "Reembolso ao cliente";

/// The credit note that a refund would get.
pub struct Proposal {
    pub ledger: Ledger,
    /// The gross for each line of the invoice, in euro cents.
    pub split: Vec<Cents>,
}

/// `None` while the refund's sale has no invoice to credit.
pub fn proposal(db: &Db, refund: &RefundRow) -> Result<Option<Proposal>> {
    let ledgers = refund.sale_id.map_or(Ok(Vec::new()), |sale| Ledger::of_sale(db, sale, Some(refund.id)))?;
    Ok(ledgers.into_iter().next().map(|ledger| {
        let split = ledger.creditable().propose(refund.stripe.amount, &refund.stripe_split);
        Proposal { ledger, split }
    }))
}

/// The credit note as it would be issued today, split as proposed unless `split` is given. Writes nothing.
pub fn preview(db: &Db, company: &Company, refund: &RefundRow, split: Option<&[Cents]>, reason: &str) -> Result<Plan> {
    let proposal = proposal(db, refund)?.ok_or(Refusal::RefundNotCreditable)?;
    Ok(proposal.ledger.plan_note(company, refund, split, &super::note(reason)?, Series::default())?)
}

fn act<T>(
    app: &App,
    actor: &str,
    (id, seen): (RefundId, Option<i64>),
    action: &str,
    change: impl FnOnce(&Db, &RefundRow, &SaleRow, Option<DocumentRow>) -> Result<T>,
) -> Result<T> {
    app.store.write(|db| {
        let refund = refunds::get(db, id)?;
        check_version(refund.version, seen)?;
        let sale = sales::get(db, refund.sale_id.ok_or(Refusal::RefundNotCreditable)?)?;
        let open =
            documents::of_sale(db, sale.id)?.into_iter().find(|note| note.refund_id == Some(id) && note.is_open());
        audit::record(db, actor, Some(refund.company_id), action, &refund.stripe.id)?;
        let result = change(db, &refund, &sale, open)?;
        reversals::refresh(db, sale.id)?;
        JobKind::Credit.wake(db, refund.company_id, &refund.stripe.id, refund.stripe.created_at).map(|()| result)
    })
}

/// An intent in an account that is no longer used cannot be withdrawn. Acting on it is the word that they checked.
fn release_stranded(db: &Db, refund: &RefundRow, open: Option<DocumentRow>) -> Result<Option<DocumentRow>> {
    match open {
        Some(note) if refund.reasons.iter().any(|reason| reason.code == ReasonCode::OutcomeUnknown) => {
            documents::discard(db, note.id).map(|()| None)
        }
        open => Ok(open),
    }
}

/// Queues the credit note, split as proposed unless `split` is given. Returns false if it was approved already.
pub fn approve(
    app: &App,
    actor: &str,
    id: RefundId,
    seen: Option<i64>,
    split: Option<Vec<Cents>>,
    reason: &str,
) -> Result<bool> {
    let reason = super::note(reason)?;
    act(app, actor, (id, seen), "credit_approved", |db, refund, sale, open| {
        match refund.credit {
            Credit::Approved | Credit::Issued => return Ok(false),
            Credit::Proposed | Credit::Review => {}
            Credit::None | Credit::Dismissed => return Err(Refusal::RefundNotCreditable.into()),
        }
        let proposal = proposal(db, refund)?.ok_or(Refusal::InvoiceLinesLost)?;
        proposal.ledger.creditable().check(refund.stripe.amount, split.as_ref().unwrap_or(&proposal.split))?;
        // A draft from an earlier approval is rebuilt.
        if let Some(draft) = release_stranded(db, refund, open)?.filter(|note| note.step != Step::Creating) {
            documents::save(db, &mut DocumentRow { step: Step::Filling, ..draft })?;
        }
        TimelineEvent::CreditApproved
            .note()
            .by(actor)
            .with("id", &refund.stripe.id)
            .detail(&reason)
            .add(db, sale.id)?;
        let split = split.filter(|split| *split != proposal.split);
        refunds::set_approval(db, id, &Approval { invoice_id: proposal.ledger.invoice.id, split, reason })?;
        refunds::set_credit(db, id, Credit::Approved, &[]).map(|()| true)
    })
}

/// No credit note is wanted. Reversible with `reopen`.
pub fn dismiss(app: &App, actor: &str, id: RefundId, seen: Option<i64>, note: &str) -> Result<()> {
    let note = super::note(note)?;
    act(app, actor, (id, seen), "credit_dismissed", |db, refund, sale, open| {
        if refund.credit == Credit::Issued {
            return Err(Refusal::AlreadyCredited.into());
        }
        release_stranded(db, refund, open)?;
        TimelineEvent::CreditDismissed.note().by(actor).with("id", &refund.stripe.id).detail(&note).add(db, sale.id)?;
        refunds::set_credit(db, id, Credit::Dismissed, &[])
    })
}

pub fn reopen(app: &App, actor: &str, id: RefundId, seen: Option<i64>) -> Result<()> {
    act(app, actor, (id, seen), "credit_reopened", |db, refund, sale, _| {
        if refund.credit != Credit::Dismissed {
            return Err(Refusal::ChangedMeanwhile.into());
        }
        TimelineEvent::CreditReopened.note().by(actor).with("id", &refund.stripe.id).add(db, sale.id)?;
        refunds::set_credit(db, id, Credit::None, &[])
    })
}

/// Records a credit note made by hand as this refund's. A total that differs takes `accept_difference`.
pub fn link(
    app: &App,
    actor: &str,
    company: &Company,
    id: RefundId,
    seen: Option<i64>,
    number: &str,
    accept_difference: bool,
) -> Result<()> {
    let (catalog, note) = (company.catalog()?, read_by_number(app, company, number, &[DocumentKind::NC])?);
    let number = note.number.clone().unwrap_or_default();
    act(app, actor, (id, seen), "credit_linked", |db, refund, sale, open| {
        if refund.credit == Credit::Issued {
            return Err(Refusal::AlreadyCredited.into());
        }
        // Our own draft could still be finalised, so it goes first: dismissing the refund withdraws it.
        if release_stranded(db, refund, open)?.is_some() {
            return Err(Refusal::DraftUnderWay.into());
        }
        let mut invoices = documents::of_sale(db, sale.id)?;
        invoices
            .retain(|row| row.is_live_invoice() && (note.parent_number.is_none() || note.parent_number == row.number));
        if invoices.is_empty() && note.parent_number.is_some() && refund.credit != Credit::None {
            return Err(Refusal::CreditOfOtherInvoice { number: number.clone() }.into());
        }
        let expected = match invoices.first().map(|row| documents::plan(db, row.id)).transpose()?.flatten() {
            Some(plan) => crate::fiscal::money::share(plan.total(), refund.stripe.amount, plan.amount),
            None => refund.stripe.amount,
        };
        if (note.total - expected).abs() > Cents(i64::from(sale.currency != "eur")) && !accept_difference {
            return Err(Refusal::LinkTotal { documents: euros(note.total), sale: euros(expected) }.into());
        }
        match invoices.first() {
            Some(invoice) => {
                credit::record_credit_notes(db, company, &catalog, sale, invoice, std::slice::from_ref(&note))
                    .map(drop)?
            }
            None if documents::at_provider(db, &catalog.account, &note.id)?.is_none() => {
                let by_hand = crate::work::issuing::record::ByHand::new(
                    company,
                    &catalog,
                    &note,
                    (refund.stripe.amount, note.total),
                );
                by_hand.save(db, sale, None).map(drop)?
            }
            None => {}
        }
        let row =
            documents::at_provider(db, &catalog.account, &note.id)?.context("the credit note was not recorded")?;
        if row.sale_id != sale.id || row.replaced || row.refund_id.is_some_and(|other| other != id) {
            return Err(Refusal::DocumentTaken { number: number.clone() }.into());
        }
        documents::save(db, &mut DocumentRow { refund_id: Some(id), ..row })?;
        TimelineEvent::Linked.note().by(actor).with("document", &number).add(db, sale.id)
    })
}

//! What a person can do about a refund: approve its credit notes, or dismiss it.
//! `seen` is the refund's version when they looked.

use super::check_version;
use crate::app::{ActionResult, App, Company};
use crate::fiscal::credit::{self, Share};
use crate::fiscal::lifecycle::CreditEvent;
use crate::fiscal::{Cents, Plan, Reason, Series, money};
use crate::job_kind::JobKind;
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::billing::decisions::{self, Approval};
use crate::store::billing::document_changes;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::refunds::{self, RefundRow};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::{Db, RefundId};
use crate::transitions::{self, Author};
use crate::work::crediting::{self, Proposal};

/// The reason printed on a credit note when the person gives none.
pub const USUAL_REASON: &str = credit::REFUND_REASON;

/// What a person says when they approve a refund's credit notes.
#[derive(Clone, Debug)]
pub struct Consent {
    /// Printed on each credit note.
    pub reason: String,
    /// The euros for each line of each invoice in turn, instead of the proposed split.
    pub split: Option<Vec<Cents>>,
    /// The numbers of the credit notes made by hand that are not for this refund.
    pub unrelated_notes: Vec<String>,
    /// Credit what is left of the invoices, although the refund is larger.
    pub accept_shortfall: bool,
}

impl Default for Consent {
    fn default() -> Self {
        Self { reason: USUAL_REASON.to_owned(), split: None, unrelated_notes: Vec::new(), accept_shortfall: false }
    }
}

/// What an approval did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approved {
    Queued,
    Already,
}

/// A proposal that the consent covers in full.
struct Accepted {
    proposal: Proposal,
    shares: Vec<Share>,
    reason: String,
}

fn accept(db: &Db, refund: &RefundRow, consent: &Consent) -> ActionResult<Accepted> {
    let reason = super::note(&consent.reason)?;
    let proposal = Proposal::of(db, refund)?;
    let is_unrelated =
        |note: &DocumentRow| consent.unrelated_notes.iter().any(|typed| is_same_number(typed, note.name()));
    if let Some(note) = proposal.unassigned_notes.iter().find(|note| !is_unrelated(note)) {
        return Err(Refusal::CreditedByHand { number: note.name().to_owned() }.into());
    }
    if proposal.invoices.is_empty() && !proposal.has_notes {
        return Err(Refusal::InvoiceLinesLost.into());
    }
    if proposal.euros().is_zero() {
        return Err(Refusal::NothingToCredit.into());
    }
    if proposal.shortfall.is_positive() && !consent.accept_shortfall {
        return Err(Refusal::CreditShortfall { left: money::in_euros(proposal.euros()) }.into());
    }
    let shares = match &consent.split {
        Some(typed) => credit::divide(&crediting::creditables(&proposal.invoices), &proposal.shares, typed)?,
        None => proposal.shares.clone(),
    };
    Ok(Accepted { proposal, shares, reason })
}

fn is_same_number(one: &str, other: &str) -> bool {
    let compact = |number: &str| number.split_whitespace().collect::<String>().to_uppercase();
    compact(one) == compact(other)
}

/// The credit notes as they would be issued today, each after the invoice that it corrects. Writes nothing.
pub fn preview(
    db: &Db,
    company: &Company,
    refund: &RefundRow,
    consent: &Consent,
) -> ActionResult<Vec<(DocumentRow, Plan)>> {
    refund.credit.permits(&CreditEvent::Approved)?;
    let Accepted { proposal, shares, reason } = accept(db, refund, consent)?;
    let name = company.policy().series_name(company.today().year()).unwrap_or_default().to_owned();
    let series = Series { name, ..Series::default() };
    let notes = proposal.invoices.iter().zip(&shares).filter_map(|(invoice, share)| {
        Some((invoice.row.clone(), invoice.plan(company, refund, share, &reason, series.clone())?))
    });
    Ok(notes.collect())
}

/// Has an approved credit note's draft read now, in case a person has finalised it.
pub fn check_draft(app: &App, actor: &str, id: RefundId) -> ActionResult<()> {
    app.try_write(|db| {
        let refund = refunds::get(db, id)?;
        JobKind::Credit.wake(db, refund.company_id, &refund.stripe.id, refund.stripe.created_at)?;
        Ok(audit::record(db, actor, Some(refund.company_id), "draft_checked", &refund.stripe.id)?)
    })
}

/// Loads the refund, checks its version, acts on it and records who did.
pub(super) fn act<T>(
    app: &App,
    actor: &str,
    id: RefundId,
    seen: Option<i64>,
    action: &str,
    change: impl FnOnce(&Db, &RefundRow, &SaleRow) -> ActionResult<T>,
) -> ActionResult<T> {
    app.try_write(|db| {
        let refund = refunds::get(db, id)?;
        super::refuse_if_archived(db, refund.company_id)?;
        check_version(refund.version, seen)?;
        let sale = sales::get(db, refund.sale_id.ok_or(Refusal::RefundNotCreditable)?)?;
        audit::record(db, actor, Some(refund.company_id), action, &refund.stripe.id)?;
        forget_stranded_note(db, &refund, &sale)?;
        let outcome = change(db, &refund, &sale)?;
        transitions::refund::reassess(db, sale.id)?;
        Ok(outcome)
    })
}

/// A draft in an account that is no longer used cannot be withdrawn. By acting, the person confirms they checked it.
fn forget_stranded_note(db: &Db, refund: &RefundRow, sale: &SaleRow) -> ActionResult<()> {
    if refund.credit.reason() != Some(&Reason::AccountChanged) {
        return Ok(());
    }
    if let Some(note) = documents::of_sale(db, sale.id)?.open_note_for(refund.id) {
        document_changes::discard(db, note.id)?;
    }
    Ok(())
}

/// Queues the credit notes. Repeating it has no further effect.
pub fn approve(app: &App, actor: &str, id: RefundId, seen: Option<i64>, consent: &Consent) -> ActionResult<Approved> {
    act(app, actor, id, seen, "credit_approved", |db, refund, sale| {
        refund.credit.permits(&CreditEvent::Approved)?;
        if !refund.credit.awaits_approval() {
            return Ok(Approved::Already);
        }
        let Accepted { proposal, shares, reason } = accept(db, refund, consent)?;
        let approval = Approval {
            invoices: proposal.invoices.iter().map(|invoice| invoice.row.id).collect(),
            shares: (shares != proposal.shares).then_some(shares),
            reason,
            unrelated_notes: proposal.unassigned_notes.iter().map(|note| note.id).collect(),
            earlier_draft: documents::of_sale(db, sale.id)?.open_note_for(id).map(|note| note.id),
        };
        decisions::set_approval(db, id, &approval)?;
        refunds::set_waived(db, id, proposal.shortfall)?;
        transitions::refund::apply(db, id, &CreditEvent::Approved, Author::person(actor).with_note(&approval.reason))?;
        Ok(Approved::Queued)
    })
}

/// No credit note is wanted. Reversible with `reopen`.
pub fn dismiss(app: &App, actor: &str, id: RefundId, seen: Option<i64>, note: &str) -> ActionResult<()> {
    let note = super::note(note)?;
    act(app, actor, id, seen, "credit_dismissed", |db, refund, _| {
        refund.credit.permits(&CreditEvent::Dismissed)?;
        transitions::refund::apply(db, id, &CreditEvent::Dismissed, Author::person(actor).with_note(&note))?;
        Ok(())
    })
}

pub fn reopen(app: &App, actor: &str, id: RefundId, seen: Option<i64>) -> ActionResult<()> {
    act(app, actor, id, seen, "credit_reopened", |db, refund, _| {
        refund.credit.permits(&CreditEvent::Reopened)?;
        transitions::refund::apply(db, id, &CreditEvent::Reopened, Author::person(actor))?;
        Ok(())
    })
}

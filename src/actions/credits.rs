//! What a person can do about a refund: approve its credit notes, link ones made by hand, or dismiss it.
//! `seen` is the refund's version when they looked.

use anyhow::Context;

use super::{check_version, links};
use crate::app::{ActionResult, App, Company};
use crate::fiscal::credit::{self, Share};
use crate::fiscal::lifecycle::{CreditEvent, CreditState};
use crate::fiscal::{Catalog, Cents, Document, DocumentKind, Plan, Reason, Series, money};
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::billing::decisions::{self, Approval};
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::refunds::{self, RefundRow};
use crate::store::billing::sale_documents::SaleDocuments;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::{Db, DocumentId, RefundId};
use crate::transitions::hand_made::{self, Conversion};
use crate::transitions::{self, Author};
use crate::work::crediting::{self, Proposal};

/// The reason printed on a credit note when the person gives none.
pub const USUAL_REASON: &str = "Reembolso ao cliente";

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

/// The credit notes as they would be issued today. Writes nothing.
pub fn preview(db: &Db, company: &Company, refund: &RefundRow, consent: &Consent) -> ActionResult<Vec<Plan>> {
    refund.credit.permits(&CreditEvent::Approved)?;
    let Accepted { proposal, shares, reason } = accept(db, refund, consent)?;
    let parts = proposal.invoices.iter().zip(&shares);
    Ok(parts.filter_map(|(invoice, share)| invoice.plan(company, refund, share, &reason, Series::default())).collect())
}

/// Loads the refund, checks its version, acts on it and records who did.
fn act<T>(
    app: &App,
    actor: &str,
    id: RefundId,
    seen: Option<i64>,
    action: &str,
    change: impl FnOnce(&Db, &RefundRow, &SaleRow) -> ActionResult<T>,
) -> ActionResult<T> {
    app.try_write(|db| {
        let refund = refunds::get(db, id)?;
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
        documents::discard(db, note.id)?;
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

/// Records credit notes made by hand as this refund's. A total that differs takes `accept_difference`.
pub fn link(
    app: &App,
    actor: &str,
    company: &Company,
    id: RefundId,
    seen: Option<i64>,
    numbers: &str,
    accept_difference: bool,
) -> ActionResult<()> {
    let catalog = company.catalog()?;
    let notes = links::read_by_numbers(app, company, numbers, &[DocumentKind::NC])?;
    act(app, actor, id, seen, "credit_linked", |db, refund, sale| {
        if refund.credit == CreditState::Issued {
            return Err(Refusal::AlreadyCredited.into());
        }
        let documents = documents::of_sale(db, sale.id)?;
        // Our own draft could still be finalised, so it goes first: dismissing the refund withdraws it.
        if documents.open_note_for(id).is_some() {
            return Err(Refusal::DraftUnderWay.into());
        }
        let notes = not_yet_counted(notes, &documents, id)?;
        let total: Cents = notes.iter().map(|note| note.total).sum();
        let outstanding = refund.stripe.amount - documents.credited_for(id);
        let conversion = match documents.standing_invoices().next() {
            Some(invoice) => Conversion::of(invoice),
            None if sale.currency == "eur" => Conversion::EUROS,
            None => Conversion { amount: outstanding, euros: total },
        };
        for note in &notes {
            let row = record_note(db, company, &catalog, sale, &documents, note, conversion)?;
            if row.sale_id != sale.id || row.replaced || row.refund_id.is_some_and(|other| other != id) {
                return Err(Refusal::DocumentTaken { number: row.name().to_owned() }.into());
            }
            documents::set_refund(db, row.id, id)?;
            TimelineEvent::Linked.entry().by(Some(actor)).with("document", row.name()).add(db, sale.id)?;
        }
        // In another currency, each credit note can round the other way.
        let slack = if sale.currency == "eur" { Cents::ZERO } else { Cents(notes.len() as i64) };
        let expected = money::share(conversion.euros, outstanding, conversion.amount);
        if (total - expected).abs() > slack && !accept_difference {
            return Err(
                Refusal::LinkTotal { documents: money::in_euros(total), sale: money::in_euros(expected) }.into()
            );
        }
        let uncovered = refund.stripe.amount - documents::of_sale(db, sale.id)?.credited_for(id);
        refunds::set_waived(db, id, uncovered.max(Cents::ZERO))?;
        Ok(())
    })
}

/// Leaves out the credit notes that the refund already has, which would otherwise be counted twice.
fn not_yet_counted(
    mut notes: Vec<Document>,
    documents: &SaleDocuments,
    id: RefundId,
) -> Result<Vec<Document>, Refusal> {
    for counted in documents.standing_notes_for(id) {
        notes.retain(|note| counted.step.provider_id() != Some(&note.id));
        if notes.is_empty() {
            return Err(Refusal::DocumentTaken { number: counted.name().to_owned() });
        }
    }
    Ok(notes)
}

/// The record of a credit note, which the comparison may have made already.
fn record_note(
    db: &Db,
    company: &Company,
    catalog: &Catalog,
    sale: &SaleRow,
    documents: &SaleDocuments,
    note: &Document,
    conversion: Conversion,
) -> ActionResult<DocumentRow> {
    let parent = corrected_invoice(documents, note)?;
    if let Some(known) = documents::at_provider(db, &catalog.account, &note.id)? {
        transitions::document::follow_provider(db, known.id, note)?;
        return Ok(documents::find(db, known.id)?.context("the credit note is no longer recorded")?);
    }
    Ok(hand_made::record(db, sale, &hand_made::describe(note, conversion, catalog, company.policy()), parent)?)
}

/// `None` for a sale that has no invoice here. A note that does not name its invoice goes to the least credited.
fn corrected_invoice(documents: &SaleDocuments, note: &Document) -> Result<Option<DocumentId>, Refusal> {
    let Some(parent) = note.parent_number.as_deref() else {
        let least_credited = documents.standing_invoices().min_by_key(|invoice| documents.notes_on(invoice.id).count());
        return Ok(least_credited.map(|invoice| invoice.id));
    };
    match documents.standing_invoices().find(|invoice| invoice.step.number() == Some(parent)) {
        Some(invoice) => Ok(Some(invoice.id)),
        None if documents.has_standing_invoice() => {
            Err(Refusal::CreditOfOtherInvoice { number: note.number.clone().unwrap_or_default() })
        }
        None => Ok(None),
    }
}

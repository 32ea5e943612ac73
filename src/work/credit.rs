//! Takes a refund that a person approved to its credit notes, one for each invoice, through an invoice's own steps.

use anyhow::Result;
use jiff::Timestamp;

use super::crediting::{self, OpenInvoice};
use super::error::FailedAttempt;
use super::issuing::{self, Clearance, Draft, Intent, Issuer, LookupScope, Planned, Recipient, Subject, Task};
use super::{JobResult, Run, reversals};
use crate::fiscal::agreement::Mismatch;
use crate::fiscal::credit::{self, Share};
use crate::fiscal::lifecycle::{CreditEvent, CreditState};
use crate::fiscal::{Document, DocumentKind, Plan, Reason};
use crate::queue::{Job, Next};
use crate::store::Db;
use crate::store::billing::decisions::{self, Approval};
use crate::store::billing::documents::{self, DocumentRow, Mail, NewDocument};
use crate::store::billing::refunds::{self, RefundRow};
use crate::store::billing::sale_documents::SaleDocuments;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::timeline::TimelineEvent;
use crate::transitions::{self, Author, document, follow_ups};

pub(super) fn run(run: Run) -> JobResult<Next> {
    issuing::drive::<RefundToCredit>(run)
}

pub(super) fn attempt_failed(db: &Db, job: &Job, attempt: &FailedAttempt, is_last: bool) -> Result<()> {
    let Some(subject) = RefundToCredit::find(db, job)? else { return Ok(()) };
    let entry = TimelineEvent::AttemptFailed.entry().with("attempt", job.attempts + 1);
    entry.detail(&attempt.detail).add(db, subject.sale.id)?;
    if is_last {
        subject.stop(db, vec![attempt.reason.clone()])?;
    }
    Ok(())
}

struct RefundToCredit {
    refund: RefundRow,
    sale: SaleRow,
    documents: SaleDocuments,
    approval: Option<Approval>,
}

/// The refund's next credit note, and the invoice that it corrects.
struct NextNote {
    invoice: OpenInvoice,
    plan: Plan,
}

impl Subject for RefundToCredit {
    /// A sale can be linked to many invoices, and each credit note takes a few turns.
    const MAX_TURNS: usize = 80;

    fn load(db: &Db, run: Run) -> Result<Option<Self>> {
        Self::find(db, run.job)
    }

    fn sale(&self) -> &SaleRow {
        &self.sale
    }

    fn arose_at(&self) -> Timestamp {
        self.refund.stripe.created_at
    }

    fn is_unchanged(&self, db: &Db) -> Result<bool> {
        Ok(refunds::get(db, self.refund.id)?.version == self.refund.version && sales::is_unchanged(db, &self.sale)?)
    }

    fn task(&self) -> Option<Task<'_>> {
        let is_approved = self.refund.credit == CreditState::Approved;
        if let Some(note) = self.documents.open_note_for(self.refund.id) {
            let is_of_earlier_approval =
                self.approval.as_ref().is_some_and(|given| given.earlier_draft == Some(note.id));
            return match self.refund.credit.reason() {
                // These would only fail again. The draft is withdrawn once a person has acted.
                Some(Reason::AccountChanged | Reason::ProviderFailed | Reason::InternalError) => None,
                _ if is_approved && !is_of_earlier_approval => Some(Task::Resume(note)),
                _ => Some(Task::Withdraw(note)),
            };
        }
        // A credit note that may or may not have been e-mailed is not worth a person's time, nor a second message.
        if let Some(note) = self.documents.standing_notes_for(self.refund.id).find(|note| note.mail == Mail::Due) {
            return Some(Task::FollowUp(note));
        }
        if is_approved {
            return Some(Task::Begin);
        }
        None
    }

    fn plan(&self, issuer: &Issuer) -> JobResult<Planned> {
        let NextNote { invoice, plan } = match issuer.run.read(|db| self.next_note(db, issuer))? {
            Ok(next) => next,
            Err(reason) => {
                issuer.run.company.forget_catalog();
                return Ok(Planned::Stop(vec![reason]));
            }
        };
        let Some(shown) = issuer.read_standing(&invoice.row)? else { return Ok(Planned::Reload) };
        let reference = transitions::refund::note_reference(&self.refund, &self.sale, &self.documents, &invoice.row);
        let document = NewDocument {
            refund_id: Some(self.refund.id),
            parent_id: Some(invoice.row.id),
            ..issuer.new_document(&self.sale, &plan, reference)
        };
        Ok(Planned::Issue(Box::new(Intent {
            document,
            plan,
            recipient: Recipient::BuyerOf(Box::new(shown)),
            correction: None,
            scope: LookupScope::since(self.refund.stripe.created_at),
            held_for: Vec::new(),
        })))
    }

    fn stop(&self, db: &Db, reasons: Vec<Reason>) -> Result<()> {
        let Some(reason) = reasons.into_iter().next() else { return Ok(()) };
        transitions::refund::apply(db, self.refund.id, &CreditEvent::Stopped(reason), Author::MACHINE)
    }

    /// Reads the refund and the credit notes of all the sale's invoices again.
    fn clear(&self, issuer: &Issuer, draft: &Draft) -> JobResult<Clearance> {
        let run = issuer.run;
        // After a rollback, any refund of the sale may have a credit note that the search does not show yet.
        if let Some(until) = issuer.search_reliable_at(None, self.sale.arose_at)? {
            return Ok(Clearance::Wait(until));
        }
        // Stripe never takes a voiding back.
        let known = &self.refund.stripe;
        let at_stripe = if known.is_voiding() { known.clone() } else { run.company.stripe.refund(&known.id)? };
        let notes = self.read_credit_notes(issuer, draft)?;
        let clearance = run.write(|db| {
            reversals::save_refund(db, run.company.id, &at_stripe)?;
            for (invoice, notes) in &notes {
                follow_ups::record_credit_notes(db, &self.sale, invoice, notes, issuer.catalog, run.company.policy())?;
            }
            document::set_mismatch(db, &draft.row, issuer.mismatch(&draft.row, &draft.plan, &draft.shown))?;
            match Self::find(db, run.job)? {
                Some(fresh) => fresh.judge(db, issuer, draft),
                None => Ok(Clearance::Withdraw),
            }
        })?;
        Ok(clearance)
    }
}

impl RefundToCredit {
    fn find(db: &Db, job: &Job) -> Result<Option<Self>> {
        let Some(refund) = refunds::find(db, job.lane.owner.into(), &job.subject)? else { return Ok(None) };
        let Some(sale) = refund.sale_id else { return Ok(None) };
        Ok(Some(Self {
            sale: sales::get(db, sale)?,
            documents: documents::of_sale(db, sale)?,
            approval: decisions::approval(db, refund.id)?,
            refund,
        }))
    }

    /// What the approval comes to today, or why it cannot be kept.
    fn next_note(&self, db: &Db, issuer: &Issuer) -> Result<Result<NextNote, Reason>> {
        let invoices = crediting::open_invoices(db, &self.refund, &self.documents)?;
        Ok(self.plan_next_note(issuer, invoices))
    }

    fn plan_next_note(&self, issuer: &Issuer, mut invoices: Vec<OpenInvoice>) -> Result<NextNote, Reason> {
        let company = issuer.run.company;
        let approval = self.approval.as_ref().ok_or(Reason::CreditExceeds)?;
        if let Some(note) = self.documents.unassigned_notes().find(|note| !approval.unrelated_notes.contains(&note.id))
        {
            return Err(Reason::CreditedByHand { document: note.name().to_owned() });
        }
        if !approval.invoices.iter().all(|id| self.documents.standing_invoices().any(|invoice| invoice.id == *id)) {
            return Err(Reason::CreditExceeds);
        }
        invoices.retain(|invoice| approval.invoices.contains(&invoice.row.id));
        let shares = self.shares(approval, &invoices).ok_or(Reason::CreditExceeds)?;
        let mut parts = invoices.into_iter().zip(&shares);
        let (invoice, share) = parts.find(|(_, share)| share.euros().is_positive()).ok_or(Reason::CreditExceeds)?;
        if invoice.row.account != issuer.catalog.account {
            return Err(Reason::AccountChanged);
        }
        let series = company.policy().series_for(issuer.catalog, DocumentKind::NC, company.today())?;
        let plan = invoice.plan(company, &self.refund, share, &approval.reason, series).ok_or(Reason::CreditExceeds)?;
        Ok(NextNote { invoice, plan })
    }

    /// A share for each invoice. `None` when they no longer have room for all that was approved.
    fn shares(&self, approval: &Approval, invoices: &[OpenInvoice]) -> Option<Vec<Share>> {
        let creditables = crediting::creditables(invoices);
        let remaining = self.refund.stripe.amount - self.refund.waived - self.documents.credited_for(self.refund.id);
        if remaining > credit::room(&creditables) {
            return None;
        }
        let Some(typed) = &approval.shares else {
            return Some(credit::propose(&creditables, remaining, &self.refund.stripe_split));
        };
        let share_of = |invoice: &OpenInvoice| {
            let position = approval.invoices.iter().position(|id| *id == invoice.row.id)?;
            typed.get(position).cloned()
        };
        invoices.iter().map(share_of).collect()
    }

    /// Each standing invoice, with its credit notes at the provider other than the draft.
    fn read_credit_notes(&self, issuer: &Issuer, draft: &Draft) -> JobResult<Vec<(&DocumentRow, Vec<Document>)>> {
        let mut all = Vec::new();
        for invoice in self.documents.standing_invoices() {
            let Some(shown) = issuer.read_standing(invoice)? else { continue };
            let mut notes = issuer.provider.credit_notes(&shown)?;
            notes.retain(|note| note.id != draft.shown.id);
            all.push((invoice, notes));
        }
        Ok(all)
    }

    /// The last check, on records that have just been brought up to date.
    fn judge(&self, db: &Db, issuer: &Issuer, draft: &Draft) -> Result<Clearance> {
        if !matches!(self.task(), Some(Task::Resume(_))) {
            return Ok(Clearance::Withdraw);
        }
        let next = match self.next_note(db, issuer)? {
            Ok(next) if Some(next.invoice.row.id) == draft.row.parent_id => next,
            Ok(_) => return Ok(Clearance::Withdraw),
            // Send the refund to review first, or after a crash it would still be approved.
            Err(reason) => {
                self.stop(db, vec![reason])?;
                return Ok(Clearance::Withdraw);
            }
        };
        if draft.shown.parent_number.as_deref().is_some_and(|parent| Some(parent) != next.invoice.row.step.number()) {
            self.stop(db, vec![Reason::DraftMismatch { what: Mismatch::Terms }])?;
            return Ok(Clearance::Withdraw);
        }
        // The draft keeps its split for as long as its invoice has room for it.
        if !next.invoice.creditable.has_room_for(&draft.plan) {
            return Ok(Clearance::Withdraw);
        }
        if !draft.row.finalise {
            return Ok(Clearance::LeaveToPerson);
        }
        let is_current = next.plan.series == draft.plan.series && next.plan.date == draft.plan.date;
        if !is_current || !issuer.run.company.finalises(self.sale.live) {
            return Ok(Clearance::Withdraw);
        }
        Ok(Clearance::Finalise)
    }
}

//! From a plan to a draft that agrees with it, and from that draft to the final document.

use anyhow::Result;
use jiff::{Timestamp, ToSpan};

use super::look_up::Found;
use super::{Draft, Flow, Guard, Intent, Issuer, Planned, Recipient, Subject, email, rivals};
use crate::app::Company;
use crate::fiscal::lifecycle::{DocumentEvent, DocumentStep};
use crate::fiscal::returns::ListedBuyer;
use crate::fiscal::{Document, DocumentState, Plan, Reason};
use crate::net::{Cause, Failure, Service};
use crate::provider::{Addressee, Finalised, Order};
use crate::store::Db;
use crate::store::billing::document_changes;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::series_dates::{self, SeriesKey};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::returns::buyers;
use crate::transitions::{consequences, document};
use crate::work::{JobResult, clock_check, current};

impl Issuer<'_> {
    /// Adopts the document if it exists already, and otherwise makes its draft.
    /// `earlier` is an intent whose request to create may or may not have arrived.
    pub(super) fn begin(&self, subject: &impl Subject, earlier: Option<&DocumentRow>) -> JobResult<Flow> {
        if let Some(until) = self.search_reliable_at(earlier, subject.arose_at())? {
            return Ok(Self::wait_until(until));
        }
        let planned = subject.plan(self)?;
        // A reason for review can rest on today's date too.
        clock_check::confirm(self.run.app, self.run.company)?;
        let mut intent = match (planned, earlier) {
            (Planned::Issue(intent), _) => intent,
            (Planned::Wait(until), _) => return Ok(Self::wait_until(until)),
            (Planned::Stop(_) | Planned::Withdraw, Some(earlier)) => return self.withdraw(earlier, subject.arose_at()),
            (Planned::Stop(reasons), None) => {
                self.run.write(|db| stop_unless_changed(db, self.run.company, subject, reasons))?;
                return Ok(Flow::Continue);
            }
            (Planned::Reload | Planned::Withdraw, _) => return Ok(Flow::Continue),
        };
        if let Some(until) = self.search_reliable_at(None, intent.scope.arose_at)? {
            return Ok(Self::wait_until(until));
        }
        if let Some(until) = self.day_begins_at(intent.plan.date)? {
            return Ok(Self::wait_until(until));
        }
        let document = &intent.document;
        let mut found = self.look_up(document.kind, &document.reference, &intent.scope, earlier)?;
        if let Recipient::BuyerOf(invoice) = &intent.recipient {
            found.corrects_another_invoice = self.any_corrects_another(&found.issued, invoice)?;
        }
        if found.issued.is_empty() && intent.held_for.is_empty() {
            match subject.guard(self)? {
                Guard::Clear => {}
                Guard::Wait(until) => return Ok(Self::wait_until(until)),
                Guard::Hold(reason) => intent.held_for.push(reason),
            }
        }
        match self.run.write(|db| self.store_intent(db, subject, &intent, earlier, &found))? {
            Some(row) => self.create_draft(row, *intent),
            None => Ok(Flow::Continue),
        }
    }

    /// `None` when there is no draft to make: a person has acted meanwhile, or the provider already holds a document.
    fn store_intent(
        &self,
        db: &Db,
        subject: &impl Subject,
        intent: &Intent,
        earlier: Option<&DocumentRow>,
        found: &Found,
    ) -> Result<Option<DocumentRow>> {
        if !subject.is_unchanged(db)? {
            return Ok(None);
        }
        let mut new = intent.document.clone();
        if let Some(earlier) = earlier {
            // The same key is a second defence against the earlier request landing late.
            let has_same_plan = documents::plan(db, earlier.id)?.as_ref() == Some(&intent.plan);
            if has_same_plan && earlier.buyer_hash == new.buyer_hash && !found.deleted_a_draft {
                new.request_key.clone_from(&earlier.request_key);
            }
            document_changes::discard(db, earlier.id)?;
        }
        if !found.issued.is_empty() {
            self.adopt(db, subject, intent, found)?;
            return Ok(None);
        }
        if !intent.held_for.is_empty() {
            subject.stop(db, intent.held_for.clone())?;
            return Ok(None);
        }
        let row = documents::insert(db, &new)?;
        intent.seal_with(db, &row)?;
        Ok(Some(row))
    }

    fn create_draft(&self, row: DocumentRow, intent: Intent) -> JobResult<Flow> {
        let addressee = match &intent.recipient {
            Recipient::Buyer(party) => Addressee::Buyer(party),
            Recipient::BuyerOf(invoice) => Addressee::BuyerOf(invoice),
        };
        let notes = rivals::own_mark(self.run.app).add_to(&intent.plan.notes);
        let marked = Plan { notes, ..intent.plan.clone() };
        let order = Order { reference: &row.reference, key: &row.request_key, plan: &marked, addressee };
        let shown = match self.provider.create_draft(&order) {
            Ok(shown) => shown,
            Err(failure) if failure.cause == Cause::NoAnswer => {
                self.search_reliable_at(Some(&row), intent.scope.arose_at)?;
                return Err(failure.into());
            }
            Err(failure) => return self.forget_refused(&row, failure),
        };
        if self.provider.capabilities().drafts_in_one_write || shown.state != DocumentState::Draft {
            return self.verify(row, intent.plan, shown);
        }
        let row = self.advance(row.id, &DocumentEvent::Created { id: shown.id.clone() })?;
        self.add_lines(row, intent.plan, shown)
    }

    /// Compares a draft that has just been made with its plan.
    pub(super) fn verify(&self, row: DocumentRow, plan: Plan, shown: Document) -> JobResult<Flow> {
        if shown.state != DocumentState::Draft {
            return self.issued(&row, &shown);
        }
        if let Some(what) = self.strict_mismatch(&row, &plan, &shown) {
            let row = match row.step {
                DocumentStep::Creating { .. } => self.advance(row.id, &DocumentEvent::Created { id: shown.id })?,
                _ => row,
            };
            return self.reject(&row, what);
        }
        let row = self.run.write(|db| {
            documents::set_header(db, row.id, &shown)?;
            TimelineEvent::DraftCreated.entry().with("kind", row.kind).add(db, row.sale_id)?;
            if !row.finalise {
                self.end_quota_problem(db)?;
            }
            document::apply(db, row.id, &DocumentEvent::Verified { id: shown.id.clone() })
        })?;
        Ok(Flow::Check(Box::new(Draft { row, plan, shown })))
    }

    /// Goes on with a draft whose id is stored. If the provider shows it final, that is recorded.
    pub(super) fn resume(&self, row: &DocumentRow, arose_at: Timestamp) -> JobResult<Flow> {
        let plan = match self.run.read(|db| documents::plan(db, row.id))? {
            Some(plan) if !matches!(row.step, DocumentStep::Deleting { .. }) => plan,
            _ => return self.delete(row, None),
        };
        if let Some(flow) = self.wait_for_lines(row, arose_at)? {
            return Ok(flow);
        }
        let Some(shown) = self.read_draft(row)? else {
            self.run.write(|db| consequences::forget(db, row, Some(Reason::DraftDeleted), ""))?;
            return Ok(Flow::Continue);
        };
        if shown.state != DocumentState::Draft {
            return self.issued(row, &shown);
        }
        if matches!(row.step, DocumentStep::Paused { .. }) {
            return self.resume_filling(row, plan, shown);
        }
        match self.mismatch(row, &plan, &shown) {
            Some(what) if row.finalise => self.reject(row, what),
            _ => Ok(Flow::Check(Box::new(Draft { row: row.clone(), plan, shown }))),
        }
    }

    /// `None` when it is gone.
    pub(super) fn read_draft(&self, row: &DocumentRow) -> JobResult<Option<Document>> {
        if let Some(shown) = self.provider.read(row.kind, row.provider_id()?)? {
            return Ok(Some(shown));
        }
        self.look_again(row)
    }

    /// With an `address`, the provider e-mails the document in the same call.
    pub(super) fn finalise(&self, draft: &Draft, address: Option<&str>) -> JobResult<Flow> {
        // The irreversible call.
        let answer = match address {
            Some(address) => self.finalise_and_email(draft, address)?,
            None => self.provider.finalise(&draft.shown).map(|document| Finalised { document, was_emailed: false }),
        };

        let Finalised { document: shown, was_emailed } = match answer {
            Ok(finalised) => finalised,
            Err(failure) => return self.delete_refused(&draft.row, failure),
        };
        if shown.state == DocumentState::Draft {
            return Err(Failure::new(Service::Provider, Cause::NoAnswer, "it is still a draft").into());
        }
        self.run.write(|db| {
            self.end_quota_problem(db)?;
            self.record_issued(db, &draft.row, &shown)?;
            if address.is_some() {
                email::record(db, &documents::get(db, draft.row.id)?, was_emailed)?;
            }
            Ok(())
        })?;
        Ok(Flow::Continue)
    }

    pub(super) fn issued(&self, row: &DocumentRow, shown: &Document) -> JobResult<Flow> {
        self.run.write(|db| self.record_issued(db, row, shown))?;
        Ok(Flow::Continue)
    }

    /// After a failed request that left nothing at the provider.
    pub(super) fn forget_refused(&self, row: &DocumentRow, failure: Failure) -> JobResult<Flow> {
        let failure = self.probe_refusal(failure);
        if !is_refusal(&failure) {
            self.run.write(|db| consequences::forget(db, row, None, ""))?;
            return Err(failure.into());
        }
        self.run.write(|db| {
            let reason = self.reason_for_refusal(db, row, &failure)?;
            consequences::forget(db, row, reason, &failure.detail)
        })?;
        Ok(Flow::Continue)
    }

    /// After a failed request about a draft. A second finalising is refused too; the deletion then finds it issued.
    pub(super) fn delete_refused(&self, row: &DocumentRow, failure: Failure) -> JobResult<Flow> {
        let failure = self.probe_refusal(failure);
        if !is_refusal(&failure) {
            return Err(failure.into());
        }
        let reason = self.run.write(|db| self.reason_for_refusal(db, row, &failure))?;
        self.delete(row, reason.map(|reason| (reason, failure.detail.as_str())))
    }

    /// `None` when a later date cures it. The next plan then takes one.
    fn reason_for_refusal(&self, db: &Db, row: &DocumentRow, failure: &Failure) -> Result<Option<Reason>> {
        if failure.cause == Cause::DateBehindSeries && row.date < self.run.company.today() {
            series_dates::advance(db, &SeriesKey::of(row), row.date + 1.day())?;
            return Ok(None);
        }
        Ok(Some(Reason::ProviderRefused))
    }
}

impl Intent {
    /// Stores its plan and its correction of the buyer with the document.
    pub(super) fn seal_with(&self, db: &Db, row: &DocumentRow) -> Result<()> {
        if let Some(correction) = &self.correction {
            documents::set_correction(db, row.id, correction)?;
        }
        self.list_buyer(db, row)?;
        documents::set_plan(db, row.id, &self.plan)
    }

    /// Keeps the buyer's tax id only where a return must list it.
    fn list_buyer(&self, db: &Db, row: &DocumentRow) -> Result<()> {
        let invoice = row.parent_id.unwrap_or(row.id);
        if !ListedBuyer::is_needed(row.kind, &self.plan.vat(self.plan.tax())) || buyers::is_known(db, invoice)? {
            return Ok(());
        }
        let buyer = match &self.recipient {
            Recipient::Buyer(party) => Some(ListedBuyer::of(party)),
            // With an exemption the country may matter too, and a job finds that out.
            Recipient::BuyerOf(shown) if shown.exemption.is_some() => None,
            Recipient::BuyerOf(shown) => shown.buyer_tax_id.as_deref().map(|id| ListedBuyer::as_printed(id, None)),
        };
        buyer.map_or(Ok(()), |buyer| buyers::set(db, invoice, &buyer))
    }
}

fn is_refusal(failure: &Failure) -> bool {
    matches!(failure.cause, Cause::Refused | Cause::DateBehindSeries)
}

/// A person who acted or changed the settings while it was being planned may have removed the reasons.
fn stop_unless_changed(db: &Db, company: &Company, subject: &impl Subject, reasons: Vec<Reason>) -> Result<()> {
    if !subject.is_unchanged(db)? || !current::has_current_settings(db, company)? {
        return Ok(());
    }
    subject.stop(db, reasons)
}

//! The steps from an intent to a final document, written once for every provider, for invoices and credit notes.
//!
//! `look up our reference → store the intent → create a draft → store its id → compare → finalise that id`
//!
//! Each step is committed before the next call. A duplicate draft is harmless; only the one stored id is ever
//! finalised, and no other draft is started until the provider has confirmed that this one is gone.

mod look_up;
pub mod record;

use anyhow::{Context, Result};
use jiff::{Timestamp, ToSpan};

pub(super) use self::look_up::Trail;
use super::Run;
use crate::fiscal::{Catalog, Document, DocumentState, Plan, Reason, ReasonCode, agreement};
use crate::net::{Cause, Failure};
use crate::provider::{Addressee, Deletion, Order, Provider};
use crate::store::Db;
use crate::store::billing::documents::{self, DocumentRow, Step};
use crate::store::billing::timeline::TimelineEvent;

/// Where the steps have left a document.
pub(super) enum Flow {
    /// Something was recorded, and the job should look at its sale or refund again.
    Moved,
    /// The draft exists and agrees with the plan.
    Drafted(Box<(DocumentRow, Plan, Document)>),
    /// The provider's search cannot be trusted before then.
    Wait(Timestamp),
}

/// A document to be issued.
pub(super) struct Intent<'a> {
    pub row: DocumentRow,
    pub plan: Plan,
    pub addressee: Addressee<'a>,
    pub trail: Trail,
    /// An earlier intent, whose request to create may or may not have arrived.
    pub earlier: Option<DocumentRow>,
    /// Checked in the transaction that stores the intent: nobody has acted on the sale or refund meanwhile.
    pub still_wanted: &'a dyn Fn(&Db) -> Result<bool>,
}

pub(super) struct Steps<'a> {
    pub run: Run<'a>,
    pub provider: &'a dyn Provider,
    pub catalog: &'a Catalog,
}

impl<'a> Steps<'a> {
    pub fn new(run: Run<'a>, catalog: &'a Catalog) -> Result<Self> {
        Ok(Self { run, provider: run.company.provider()?, catalog })
    }

    /// Adopts the document if it exists already, and otherwise makes its draft. `lag` must have passed.
    pub fn begin(&self, intent: Intent) -> Result<Flow> {
        let Intent { mut row, plan, addressee, trail, earlier, still_wanted } = intent;
        let (issued, deleted) = self.look_up(&row, &trail, earlier.is_some())?;
        let stored = self.run.write(|db| {
            if !still_wanted(db)? {
                return Ok(false);
            }
            if let Some(earlier) = &earlier {
                // The same key is a second defence against the earlier request landing late.
                let same =
                    earlier.buyer_hash == row.buyer_hash && documents::plan(db, earlier.id)?.as_ref() == Some(&plan);
                if same && !deleted {
                    row.request_key.clone_from(&earlier.request_key);
                }
                documents::discard(db, earlier.id)?;
            }
            if !issued.is_empty() {
                return self.adopt(db, &mut row, &plan, &issued).map(|()| false);
            }
            documents::save(db, &mut row)?;
            documents::set_plan(db, row.id, &plan).map(|()| true)
        })?;
        if !stored {
            return Ok(Flow::Moved);
        }
        let order = Order { reference: &row.reference, key: &row.request_key, plan: &plan, addressee };
        match self.provider.create_draft(&order) {
            Ok(draft) => self.created(row, plan, draft),
            Err(failure) if failure.cause == Cause::NoAnswer => {
                self.lag(Some(&row), trail.arose_at)?;
                Err(failure.into())
            }
            Err(failure) => {
                self.run.write(|db| documents::discard(db, row.id))?;
                self.refused(&row, failure)
            }
        }
    }

    fn buyer_differs(&self, row: &DocumentRow, document: &Document) -> Option<&'static str> {
        let shown = document.buyer_tax_id.as_deref().filter(|_| row.kind.is_invoice())?;
        (self.run.company.tax_id_hash(shown) != row.buyer_hash).then_some("buyer")
    }

    pub fn differs(&self, row: &DocumentRow, plan: &Plan, document: &Document) -> Option<&'static str> {
        // A person who finalises a draft days later has to give it a new date.
        let differs = if row.finalise { agreement::differs } else { agreement::amounts_differ };
        let other_reference = (document.reference != row.reference && row.finalise).then_some("terms");
        differs(plan, document).or_else(|| self.buyer_differs(row, document)).or(other_reference)
    }

    fn created(&self, mut row: DocumentRow, plan: Plan, draft: Document) -> Result<Flow> {
        let whole = self.provider.capabilities().drafts_in_one_write || draft.state != DocumentState::Draft;
        row.provider_id = Some(draft.id.clone());
        if whole {
            return self.compare(row, plan, draft);
        }
        self.fill(row, plan, draft)
    }

    fn fill(&self, mut row: DocumentRow, plan: Plan, draft: Document) -> Result<Flow> {
        self.set_step(&mut row, Step::Filling)?;
        match self.provider.complete_draft(draft, &plan) {
            Ok(draft) => self.compare(row, plan, draft),
            Err(failure) if matches!(failure.cause, Cause::Throttled(_)) => {
                self.set_step(&mut row, Step::Paused)?;
                Err(failure.into())
            }
            Err(failure) => self.refused_draft(row, failure),
        }
    }

    fn compare(&self, mut row: DocumentRow, plan: Plan, draft: Document) -> Result<Flow> {
        if draft.state != DocumentState::Draft {
            return self.issued(row, &draft);
        }
        let strict = DocumentRow { finalise: true, ..row.clone() };
        if let Some(what) = self.differs(&strict, &plan, &draft) {
            return self.reject(row, what);
        }
        (row.step, row.tax) = (Step::Drafted, draft.tax);
        self.run.write(|db| {
            documents::save(db, &mut row)?;
            TimelineEvent::DraftCreated.note().with("kind", row.kind).add(db, row.sale_id)
        })?;
        Ok(Flow::Drafted(Box::new((row, plan, draft))))
    }

    fn reject(&self, row: DocumentRow, what: &str) -> Result<Flow> {
        // The likeliest cause is a tax that was changed at the provider.
        self.run.company.forget_catalog();
        if self.delete(row.clone())? {
            self.run.write(|db| record::stopped(db, &row, mismatch(what, "draft"), ""))?;
        }
        Ok(Flow::Moved)
    }

    /// Goes on with a draft whose id is stored, believing what the provider says of that id.
    pub fn resume(&self, row: DocumentRow) -> Result<Flow> {
        let plan = self.run.read(|db| documents::plan(db, row.id))?;
        // A line whose fate is unknown may still land, so such a draft is rebuilt.
        let Some(plan) = plan.filter(|_| row.step != Step::Filling) else {
            return self.delete(row).map(|_| Flow::Moved);
        };
        match self.provider.read(row.kind, row.provider_id.as_deref().context("the draft has no id")?)? {
            None => {
                self.run.write(|db| {
                    record::withdrawn(db, &row)?;
                    record::stopped(db, &row, ReasonCode::DraftDeleted.into(), "")
                })?;
                Ok(Flow::Moved)
            }
            Some(document) if document.state != DocumentState::Draft => self.issued(row, &document),
            Some(draft) if row.step == Step::Paused => self.fill(row, plan, draft),
            Some(draft) => match self.differs(&row, &plan, &draft).filter(|_| row.finalise) {
                Some(what) => self.reject(row, what),
                None => Ok(Flow::Drafted(Box::new((row, plan, draft)))),
            },
        }
    }

    /// The irreversible step.
    pub fn finalise(&self, row: DocumentRow, draft: &Document) -> Result<Flow> {
        match self.provider.finalise(draft) {
            Ok(document) if document.state != DocumentState::Draft => self.issued(row, &document),
            Ok(_) => Err(Failure::new(crate::net::Service::Provider, Cause::NoAnswer, "it is still a draft").into()),
            Err(failure) => self.refused_draft(row, failure),
        }
    }

    /// Compares once more, whoever finalised it. A difference now is an exception, never a second document.
    fn issued(&self, mut row: DocumentRow, document: &Document) -> Result<Flow> {
        self.run.write(|db| {
            let plan = documents::plan(db, row.id)?;
            let difference = plan.as_ref().and_then(|plan| self.differs(&row, plan, document));
            record::issued(db, self.run.company, self.catalog, &mut row, document, difference)
        })?;
        Ok(Flow::Moved)
    }

    /// Makes sure that nothing of an intent is left at the provider, unless it turns out to have been issued.
    pub fn withdraw(&self, row: DocumentRow, arose_at: Timestamp) -> Result<Flow> {
        if row.step != Step::Creating {
            return self.delete(row).map(|_| Flow::Moved);
        }
        if let Some(until) = self.lag(Some(&row), arose_at)? {
            return Ok(Flow::Wait(until));
        }
        let (issued, _) = self.look_up(&row, &Trail::since(arose_at), true)?;
        match issued.first() {
            Some(document) => self.issued(row, document),
            None => self.run.write(|db| documents::discard(db, row.id)).map(|()| Flow::Moved),
        }
    }

    /// Whether the draft is gone. If it had been issued instead, that is recorded.
    fn delete(&self, mut row: DocumentRow) -> Result<bool> {
        // From here on, finding it gone is our doing and not a person's.
        self.set_step(&mut row, Step::Filling)?;
        match self.provider.delete_draft(row.kind, row.provider_id.as_deref().context("the draft has no id")?)? {
            Deletion::Gone => self.run.write(|db| record::withdrawn(db, &row)).map(|()| true),
            Deletion::Issued(document) => self.issued(row, &document).map(|_| false),
        }
    }

    fn set_step(&self, row: &mut DocumentRow, step: Step) -> Result<()> {
        row.step = step;
        self.run.write(|db| documents::save(db, row))
    }

    fn refused_draft(&self, row: DocumentRow, failure: Failure) -> Result<Flow> {
        match failure.cause {
            // A second finalising is refused too, and then the deletion finds the document issued.
            Cause::Refused | Cause::DateBehindSeries if self.delete(row.clone())? => self.refused(&row, failure),
            Cause::Refused | Cause::DateBehindSeries => Ok(Flow::Moved),
            _ => Err(failure.into()),
        }
    }

    /// For a failure that left nothing at the provider.
    pub fn refused(&self, row: &DocumentRow, failure: Failure) -> Result<Flow> {
        match failure.cause {
            Cause::DateBehindSeries if row.date < self.run.company.today() => {
                self.run.write(|db| documents::advance_series(db, row, row.date + 1.day()))?;
            }
            Cause::Refused | Cause::DateBehindSeries => {
                self.run.write(|db| record::stopped(db, row, ReasonCode::ProviderRefused.into(), &failure.detail))?;
            }
            _ => return Err(failure.into()),
        }
        Ok(Flow::Moved)
    }

    /// An intent in an account that the company no longer uses cannot be followed up, so a person must look.
    pub fn stop_if_stranded(&self, row: &DocumentRow) -> Result<bool> {
        let stranded = row.account != self.catalog.account;
        if stranded {
            self.run.write(|db| record::stopped(db, row, ReasonCode::OutcomeUnknown.with("step", "account"), ""))?;
        }
        Ok(stranded)
    }
}

pub(super) fn mismatch(what: &str, document: &str) -> Reason {
    ReasonCode::ProviderMismatch.with("what", what).with("document", document)
}

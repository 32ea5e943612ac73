//! Asking the provider whether a document exists already, which the database cannot be trusted to know.

use anyhow::Result;
use jiff::{Timestamp, ToSpan};

use super::{Intent, Issuer, Subject, buyer_mismatch, rivals};
use crate::fiscal::agreement::{self, Mismatch};
use crate::fiscal::lifecycle::{DocumentEvent, DocumentStep};
use crate::fiscal::{Document, DocumentKind, DocumentState, Reason};
use crate::net::{Cause, Failure, Service};
use crate::provider::{Deletion, Search};
use crate::store::Db;
use crate::store::billing::documents::{self, DocumentRow, Mail, NewDocument};
use crate::store::billing::sales;
use crate::store::billing::timeline::TimelineEvent;
use crate::transitions::{consequences, document};
use crate::work::JobResult;

/// Where and since when a sale or a refund may have been issued, beside under its own reference.
pub(in crate::work) struct LookupScope {
    /// The ids of other sales that have had one of its payments.
    pub other_sales: Vec<String>,
    /// When the earliest of its payments, or the refund, was made.
    pub arose_at: Timestamp,
}

#[derive(Default)]
pub(super) struct Found {
    /// The final and cancelled documents, each read by its id.
    pub issued: Vec<Document>,
    pub deleted_a_draft: bool,
    /// One of them is a credit note for an invoice other than the one that is to be credited.
    pub corrects_another_invoice: bool,
}

impl LookupScope {
    pub fn since(arose_at: Timestamp) -> Self {
        Self { other_sales: Vec::new(), arose_at }
    }
}

impl Issuer<'_> {
    /// When the provider's search can be trusted, if that is still to come. The search lags, so it needs time after a
    /// write of unknown outcome, and after a start, which may follow a rollback. No wake-up shortens this.
    pub fn search_reliable_at(&self, in_doubt: Option<&DocumentRow>, arose_at: Timestamp) -> Result<Option<Timestamp>> {
        let app = self.run.app;
        let mut reliable_at = app.now();
        if arose_at <= app.started_at() {
            reliable_at = reliable_at.max(app.started_at() + self.run.recovery_wait()?);
        }
        if let Some(row) = in_doubt {
            reliable_at = reliable_at.max(self.search_not_before(row)?);
        }
        if reliable_at > app.now() {
            return Ok(Some(reliable_at));
        }
        Ok(None)
    }

    /// The wait starts when the reply is first known to be lost.
    fn search_not_before(&self, row: &DocumentRow) -> Result<Timestamp> {
        if let DocumentStep::Creating { search_not_before: Some(time) } = row.step {
            return Ok(time);
        }
        let search_not_before = self.run.app.now() + self.run.recovery_wait()?;
        self.advance(row.id, &DocumentEvent::ReplyLost { search_not_before })?;
        Ok(search_not_before)
    }

    /// Finds the issued documents with this reference or within the scope, and deletes stray drafts on the way.
    /// `own` is our record of the document, if a request for it may have been sent.
    pub(super) fn look_up(
        &self,
        kind: DocumentKind,
        reference: &str,
        scope: &LookupScope,
        own: Option<&DocumentRow>,
    ) -> JobResult<Found> {
        let search = Search {
            reference,
            kinds: if kind.is_invoice() { DocumentKind::INVOICES } else { &[DocumentKind::NC] },
            since: self.run.company.policy().day_of(scope.arose_at) - 1.day(),
            thorough: own.is_some() || scope.arose_at <= self.run.app.started_at(),
        };
        let mut found = Found::default();
        self.sort_matches(self.provider.find(&search)?, own, &mut found)?;
        for sale in &scope.other_sales {
            // Each of its invoices may have been replaced by the next.
            for generation in 1.. {
                let matches =
                    self.provider.find(&Search { reference: &sales::reference(sale, generation), ..search })?;
                let was_issued = matches.iter().any(|shown| shown.state != DocumentState::Draft);
                self.sort_matches(matches, own, &mut found)?;
                if !was_issued {
                    break;
                }
            }
        }
        Ok(found)
    }

    fn sort_matches(&self, matches: Vec<Document>, own: Option<&DocumentRow>, found: &mut Found) -> JobResult<()> {
        for shown in matches {
            let known = self.run.read(|db| documents::at_provider(db, &self.catalog.account, &shown.id))?;
            if known.is_none() {
                rivals::refuse_rival(self.run.app, &shown)?;
            }
            match known {
                Some(known) if own.is_some_and(|own| own.id == known.id) => {}
                // A person has already dealt with it.
                Some(known) if known.replaced => {}
                Some(known) if known.is_cancelled() && shown.state == DocumentState::Cancelled => {}
                None if shown.state == DocumentState::Draft => {
                    match self.provider.delete_draft(shown.kind, &shown.id)? {
                        Deletion::Gone => found.deleted_a_draft = true,
                        Deletion::Issued(issued) => found.issued.push(*issued),
                    }
                }
                _ => found.issued.push(self.provider.read(shown.kind, &shown.id)?.unwrap_or(shown)),
            }
        }
        Ok(())
    }

    /// For a draft that seems to be gone. It may have been finalised, and a provider can answer 404 for a while about a
    /// document that exists, so it is read once more and then searched for.
    pub(super) fn look_again(&self, row: &DocumentRow) -> JobResult<Option<Document>> {
        let id = row.provider_id()?;
        if let Some(shown) = self.provider.read(row.kind, id)? {
            return Ok(Some(shown));
        }
        let search = Search { reference: &row.reference, kinds: &[row.kind], since: row.date, thorough: true };
        let matches = self.provider.find(&search)?;
        if matches.iter().any(|shown| shown.id == id && shown.state != DocumentState::Draft) {
            return Err(Failure::new(Service::Provider, Cause::NotFound, "only its search shows the document").into());
        }
        Ok(None)
    }

    /// Whether another document has been issued under the draft's reference, by hand or between two restores of the data folder.
    pub fn is_overtaken(&self, row: &DocumentRow, scope: &LookupScope) -> JobResult<bool> {
        Ok(!self.look_up(row.kind, &row.reference, scope, Some(row))?.issued.is_empty())
    }

    /// A refund keeps its reference when its sale is linked to another invoice, so the reference does not tell.
    pub(super) fn any_corrects_another(&self, notes: &[Document], invoice: &Document) -> JobResult<bool> {
        if notes.is_empty() {
            return Ok(false);
        }
        let of_invoice = self.provider.credit_notes(invoice)?;
        Ok(notes.iter().any(|note| of_invoice.iter().all(|own| own.id != note.id)))
    }

    /// An issued match that agrees is ours, from before a rollback. Any other is for a person.
    pub(super) fn adopt(&self, db: &Db, subject: &impl Subject, intent: &Intent, found: &Found) -> Result<()> {
        let issued = &found.issued;
        if let Some(what) = self.objection(db, intent, found)? {
            let numbers: Vec<&str> = issued.iter().map(|shown| shown.number.as_deref().unwrap_or(&shown.id)).collect();
            return subject.stop(db, vec![Reason::IssuedMismatch { what, document: numbers.join(", ") }]);
        }
        let shown = &issued[0];
        let new = NewDocument {
            reference: shown.reference.clone(),
            wants_receipt: self.run.company.policy().document.receipt,
            // It may have been e-mailed then.
            mail: Mail::None,
            ..intent.document.clone()
        };
        let row = documents::insert(db, &new)?;
        intent.seal_with(db, &row)?;
        let row = document::save_issued(db, row.id, shown, Some(&intent.plan))?;
        consequences::announce(db, &row, TimelineEvent::Adopted)
    }

    fn objection(&self, db: &Db, intent: &Intent, found: &Found) -> Result<Option<Mismatch>> {
        let [shown] = &found.issued[..] else { return Ok(Some(Mismatch::Several)) };
        if documents::at_provider(db, &self.catalog.account, &shown.id)?.is_some() {
            return Ok(Some(Mismatch::Several));
        }
        if shown.state != DocumentState::Final {
            return Ok(Some(Mismatch::Cancelled));
        }
        if found.corrects_another_invoice {
            return Ok(Some(Mismatch::Terms));
        }
        let other_buyer = buyer_mismatch(self.run.company, intent.document.buyer_hash, shown);
        Ok(agreement::amounts_differ(&intent.plan, shown).or(other_buyer))
    }
}

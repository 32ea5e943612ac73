//! Making sure that nothing of a document is left at the provider, unless it turns out to have been issued.

use jiff::Timestamp;

use super::{Flow, Issuer, LookupScope};
use crate::fiscal::agreement::Mismatch;
use crate::fiscal::lifecycle::{DocumentEvent, DocumentStep, Request, SaleEvent};
use crate::fiscal::{DocumentState, Reason};
use crate::provider::Deletion;
use crate::store::billing::documents::DocumentRow;
use crate::store::billing::sales::{self, SaleRow};
use crate::transitions::{self, Author, consequences};
use crate::work::JobResult;

/// Why no other draft is to be made, with the provider's own words.
type Stop<'a> = (Reason, &'a str);

impl Issuer<'_> {
    pub(super) fn withdraw(&self, row: &DocumentRow, arose_at: Timestamp) -> JobResult<Flow> {
        if row.step.provider_id().is_some() {
            return self.delete(row, None);
        }
        if let Some(until) = self.search_reliable_at(Some(row), arose_at)? {
            return Ok(Self::wait_until(until));
        }
        let found = self.look_up(row.kind, &row.reference, &LookupScope::since(arose_at), Some(row))?;
        match found.issued.first() {
            Some(shown) => self.issued(row, shown),
            None => self.forget(row, None),
        }
    }

    /// Whether a retry would put a final invoice in place of a draft that was left to a person.
    pub(super) fn would_issue_in_place_of(&self, sale: &SaleRow, row: &DocumentRow) -> bool {
        let was_left_to_person = !row.finalise && matches!(row.step, DocumentStep::Drafted { .. });
        was_left_to_person && sale.state.request() == Some(Request::Retry) && self.run.company.finalises(sale.live)
    }

    /// Whoever deleted the draft may have invoiced the sale by hand, so a person is asked before it is issued.
    pub(super) fn withdraw_unless_deleted(&self, sale: &SaleRow, row: &DocumentRow) -> JobResult<Flow> {
        if self.read_draft(row)?.is_some() {
            return self.delete(row, None);
        }
        self.run.write(|db| {
            if !sales::is_unchanged(db, sale)? {
                return Ok(());
            }
            consequences::forget(db, row, None, "")?;
            transitions::sale::apply(db, sale.id, &SaleEvent::Stopped(vec![Reason::DraftDeleted]), Author::MACHINE)
        })?;
        Ok(Flow::Continue)
    }

    /// Deletes a draft that disagrees with its plan, and asks a person.
    pub(super) fn reject(&self, row: &DocumentRow, what: Mismatch) -> JobResult<Flow> {
        // The likeliest cause is a tax that was changed at the provider.
        self.run.company.forget_catalog();
        self.delete(row, Some((Reason::DraftMismatch { what }, "")))
    }

    pub(super) fn delete(&self, row: &DocumentRow, stop: Option<Stop>) -> JobResult<Flow> {
        // An earlier deletion failed. A person may since have deleted or finalised the draft at the provider.
        if matches!(row.step, DocumentStep::Deleting { .. }) {
            match self.read_draft(row)? {
                None => return self.forget(row, stop),
                Some(shown) if shown.state != DocumentState::Draft => return self.issued(row, &shown),
                Some(_) => {}
            }
        }
        let may_be_final = matches!(row.step, DocumentStep::Drafted { .. } | DocumentStep::Deleting { .. });
        let row = self.advance(row.id, &DocumentEvent::DeletionStarted)?;
        if let Deletion::Issued(shown) = self.provider.delete_draft(row.kind, row.provider_id()?)? {
            return self.issued(&row, &shown);
        }
        if may_be_final
            && let Some(shown) = self.look_again(&row)?
            && shown.state != DocumentState::Draft
        {
            return self.issued(&row, &shown);
        }
        self.forget(&row, stop)
    }

    fn forget(&self, row: &DocumentRow, stop: Option<Stop>) -> JobResult<Flow> {
        let (reason, detail) = stop.unzip();
        self.run.write(|db| consequences::forget(db, row, reason, detail.unwrap_or_default()))?;
        Ok(Flow::Continue)
    }
}

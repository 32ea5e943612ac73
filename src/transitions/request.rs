//! A person's request about a sale. It takes effect once no draft of the sale is left at the provider.

use anyhow::Result;

use super::{Author, sale};
use crate::fiscal::lifecycle::{Request, SaleEvent};
use crate::store::Db;
use crate::store::billing::decisions::{self, RequestDetails};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::billing::{document_changes, documents};

/// Whether a request is done, or waits for the provider to delete a draft.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Done,
    AwaitsDeletion,
}

/// The request must have passed `SaleState::permits` in this transaction.
pub fn submit(db: &Db, row: &SaleRow, request: Request, details: &RequestDetails) -> Result<Progress> {
    sale::apply(db, row.id, &SaleEvent::Requested(request), Author::person(&details.actor))?;
    // An earlier request that still stands keeps its own details.
    if sales::get(db, row.id)?.state.request() == Some(request) {
        decisions::set_request_details(db, row.id, details)?;
    }
    if !request.issues_nothing() {
        return advance(db, row);
    }
    // Nothing can be asked of an account that the company has left, and this request leads to no other document.
    if row.state.is_stranded() {
        forget_open_invoice(db, row)?;
    }
    let progress = advance(db, row)?;
    if progress == Progress::AwaitsDeletion {
        let entry = TimelineEvent::Requested.entry().with("request", request);
        entry.by(Some(&details.actor)).add(db, row.id)?;
    }
    Ok(progress)
}

/// Carries out the sale's request at once if it has no draft. Otherwise its job deletes the draft first.
pub fn advance(db: &Db, row: &SaleRow) -> Result<Progress> {
    if documents::of_sale(db, row.id)?.open_invoice().is_some() {
        return Ok(Progress::AwaitsDeletion);
    }
    sale::apply(db, row.id, &SaleEvent::DraftGone(None), Author::MACHINE)?;
    Ok(Progress::Done)
}

/// For an invoice that was under way in an account that the company no longer uses.
pub fn forget_open_invoice(db: &Db, row: &SaleRow) -> Result<()> {
    match documents::of_sale(db, row.id)?.open_invoice() {
        Some(invoice) => document_changes::discard(db, invoice.id),
        None => Ok(()),
    }
}

//! The drafts that wait for a person to finalise them, and having them made again as final documents.

use anyhow::Result;

use super::review;
use crate::app::{ActionResult, App, Company};
use crate::fiscal::lifecycle::{DocumentEvent, DocumentStep, Request, SaleStatus};
use crate::job_kind::JobKind;
use crate::store::Db;
use crate::store::access::audit;
use crate::store::billing::decisions::RequestDetails;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::refunds::{self, RefundRow};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::firm::setup;
use crate::transitions::document;

/// Webhooks wait for the database while a batch is written.
const MAX_REBUILDS_PER_COMMIT: usize = 100;

pub struct Draft {
    pub sale: SaleRow,
    /// Present when the draft is a credit note.
    pub credit: Option<(RefundRow, DocumentRow)>,
}

/// The invoices, oldest first, and then the credit notes.
pub fn waiting(db: &Db, company: &Company) -> Result<Vec<Draft>> {
    let invoices = sales::open(db, company.id, SaleStatus::Draft)?;
    let mut drafts: Vec<Draft> = invoices.into_iter().map(|sale| Draft { sale, credit: None }).collect();
    for refund in refunds::approved(db, company.id)? {
        let Some(sale) = refund.sale_id else { continue };
        if let Some(note) = held_note(db, &refund)? {
            drafts.push(Draft { sale: sales::get(db, sale)?, credit: Some((refund, note)) });
        }
    }
    Ok(drafts)
}

/// The same as asking whether `waiting` has any, without reading every sale.
pub fn any_waiting(db: &Db, company: &Company) -> Result<bool> {
    for refund in refunds::approved(db, company.id)? {
        if held_note(db, &refund)?.is_some() {
            return Ok(true);
        }
    }
    setup::has_sale_in_draft(db, company.id)
}

/// The refund's credit note, if it is a draft that waits for a person.
pub fn held_note(db: &Db, refund: &RefundRow) -> Result<Option<DocumentRow>> {
    let Some(sale) = refund.sale_id else { return Ok(None) };
    let documents = documents::of_sale(db, sale)?;
    let open = documents.open_note_for(refund.id);
    Ok(open.filter(|note| !note.finalise && matches!(note.step, DocumentStep::Drafted { .. })).cloned())
}

/// Those that today's settings would have finalised.
pub fn rebuildable(db: &Db, company: &Company) -> Result<Vec<Draft>> {
    let mut drafts = waiting(db, company)?;
    drafts.retain(|draft| company.finalises(draft.sale.live));
    Ok(drafts)
}

/// Has each deleted, planned again and issued. One that a person has finalised meanwhile stands. Returns how many.
pub fn rebuild(app: &App, actor: &str, company: &Company) -> ActionResult<usize> {
    let mut drafts = Vec::new();
    for draft in app.store.read(|db| rebuildable(db, company))? {
        if !is_deleted_note(company, &draft)? {
            drafts.push(draft);
        }
    }
    let mut count = 0;
    for batch in drafts.chunks(MAX_REBUILDS_PER_COMMIT) {
        app.try_write(|db| {
            for draft in batch {
                if is_unchanged(db, draft)? {
                    withdraw(db, actor, draft)?;
                    count += 1;
                }
            }
            Ok(())
        })?;
    }
    Ok(count)
}

/// Its job would take a person's deletion for its own, and issue the note. An invoice's job can tell the two apart.
fn is_deleted_note(company: &Company, draft: &Draft) -> ActionResult<bool> {
    let Some((_, note)) = &draft.credit else { return Ok(false) };
    Ok(company.provider()?.read(note.kind, note.provider_id()?)?.is_none())
}

fn is_unchanged(db: &Db, draft: &Draft) -> Result<bool> {
    match &draft.credit {
        None => sales::is_unchanged(db, &draft.sale),
        Some((refund, note)) => Ok(held_note(db, refund)?.is_some_and(|held| held.id == note.id)),
    }
}

fn withdraw(db: &Db, actor: &str, draft: &Draft) -> ActionResult<()> {
    let company = draft.sale.company_id;
    let subject = match &draft.credit {
        None => {
            review::submit(db, &draft.sale, Request::Retry, &RequestDetails::by(actor))?;
            &draft.sale.stripe_id
        }
        Some((refund, note)) => {
            document::apply(db, note.id, &DocumentEvent::DeletionStarted)?;
            JobKind::Credit.wake(db, company, &refund.stripe.id, refund.stripe.created_at)?;
            &refund.stripe.id
        }
    };
    Ok(audit::record(db, actor, Some(company), "draft_rebuilt", subject)?)
}

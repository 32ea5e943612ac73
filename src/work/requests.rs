//! Changes of a sale's state, and what a person can ask for it. A request that could lead to another document
//! waits until the provider has confirmed that the sale's draft is deleted.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::issuing::record::ByHand;
use super::{JobKind, reversals};
use crate::fiscal::{Decisions, DocumentKind, Reason, ReasonCode};
use crate::store::billing::documents::{self, DocumentRow, Step};
use crate::store::billing::sales::{self, SaleRow, SaleState};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Db, SaleId};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Plan it again.
    Retry,
    /// The same, with these decisions added; `None` withdraws all earlier ones.
    Decide(Option<Box<Decisions>>),
    Exclude {
        note: String,
    },
    Link(Vec<ByHand>),
}

#[derive(Serialize, Deserialize)]
struct Pending {
    actor: String,
    request: Request,
}

/// Its document was under way in a provider account that the company no longer uses.
pub fn is_stranded(sale: &SaleRow) -> bool {
    sale.reason(ReasonCode::OutcomeUnknown).is_some_and(|reason| reason.arg("step") == Some("account"))
}

pub fn submit(db: &Db, sale: &SaleRow, actor: &str, request: Request) -> Result<()> {
    let issues_nothing = matches!(request, Request::Exclude { .. } | Request::Link(_));
    sales::set_request(db, sale.id, Some(&Pending { actor: actor.to_owned(), request }))?;
    match documents::of_sale(db, sale.id)?.iter().find(|document| document.kind.is_invoice() && document.is_open()) {
        // Nothing can be asked of an account that the company has left, and these two requests issue nothing.
        Some(intent) if is_stranded(sale) && issues_nothing => {
            documents::discard(db, intent.id).and_then(|()| carry_out(db, sale.id))
        }
        Some(_) => JobKind::Issue.wake(db, sale.company_id, &sale.stripe_id, sale.paid_at),
        None => carry_out(db, sale.id),
    }
}

/// For a sale of which no draft exists.
pub(super) fn carry_out(db: &Db, id: SaleId) -> Result<()> {
    let Some(Pending { actor, request }) = sales::request(db, id)? else { return Ok(()) };
    drop_pending(db, id)?;
    let sale = sales::get(db, id)?;
    match request {
        Request::Retry => {
            TimelineEvent::Retried.note().by(&actor).add(db, id)?;
            resume(db, &sale)
        }
        Request::Decide(decisions) => {
            match decisions {
                Some(decisions) => sales::add_decisions(db, id, Decisions { decided_by: actor.clone(), ..*decisions })?,
                None => sales::clear_decisions(db, id)?,
            }
            TimelineEvent::Decided.note().by(&actor).add(db, id)?;
            resume(db, &sale)
        }
        Request::Exclude { note } => {
            retire_cancelled(db, &sale)?;
            TimelineEvent::Excluded.note().by(&actor).detail(&note).add(db, id)?;
            sales::set_state(db, id, SaleState::Skipped, &[ReasonCode::Excluded.with("by", "person")])?;
            reversals::refresh(db, id)
        }
        Request::Link(documents) => {
            retire_cancelled(db, &sale)?;
            for document in &documents {
                document.save(db, &sale, None)?;
                TimelineEvent::Linked.note().by(&actor).with("document", &document.number).add(db, id)?;
            }
            sales::set_state(db, id, SaleState::Issued, &[])?;
            reversals::refresh(db, id)
        }
    }
}

pub(super) fn drop_pending(db: &Db, id: SaleId) -> Result<()> {
    sales::set_request::<Pending>(db, id, None)
}

/// The document was issued before the request could stop it.
pub(super) fn void(db: &Db, id: SaleId) -> Result<()> {
    let Some(Pending { actor, request }) = sales::request(db, id)? else { return Ok(()) };
    if !matches!(request, Request::Retry) {
        TimelineEvent::TooLate.note().by(&actor).add(db, id)?;
    }
    drop_pending(db, id)
}

/// Back to work: on its invoice, or on what follows one that is issued already.
pub fn resume(db: &Db, sale: &SaleRow) -> Result<()> {
    let stands = |document: &DocumentRow| document.kind.is_invoice() && !document.is_open() && !document.replaced;
    let is_issued = documents::of_sale(db, sale.id)?.iter().any(stands);
    sales::set_state(db, sale.id, if is_issued { SaleState::Issued } else { SaleState::Pending }, &[])?;
    reversals::refresh(db, sale.id)?;
    JobKind::Issue.wake(db, sale.company_id, &sale.stripe_id, sale.paid_at)
}

/// Marks the sale's invoices, and the credit notes that correct them, as no longer standing for it.
/// Its next document gets a new reference.
pub fn retire(db: &Db, sale: &SaleRow) -> Result<()> {
    for mut document in documents::of_sale(db, sale.id)? {
        if document.is_open() {
            documents::discard(db, document.id)?;
        } else if document.kind != DocumentKind::RC {
            (document.replaced, document.refund_id, document.wants_receipt) = (true, None, false);
            documents::save(db, &mut document)?;
            for kind in [FindingKind::DocumentCancelled, FindingKind::TotalDiffers] {
                findings::close(db, sale.company_id, kind, document.provider_id.as_deref().unwrap_or_default())?;
            }
        }
    }
    sales::next_generation(db, sale.id)
}

fn retire_cancelled(db: &Db, sale: &SaleRow) -> Result<()> {
    let documents = documents::of_sale(db, sale.id)?;
    let was_cancelled = documents.iter().any(|it| it.kind.is_invoice() && it.step == Step::Cancelled && !it.replaced);
    if was_cancelled && !documents.iter().any(DocumentRow::is_live_invoice) { retire(db, sale) } else { Ok(()) }
}

pub fn review(db: &Db, id: SaleId, reasons: &[Reason], detail: &str) -> Result<()> {
    let codes = reasons.iter().map(|reason| reason.code.to_string()).collect::<Vec<_>>().join(", ");
    tracing::info!(reasons = codes, "sent to review");
    TimelineEvent::SentToReview.note().with("reasons", codes).detail(detail).add(db, id)?;
    sales::set_state(db, id, SaleState::Review, reasons)
}

pub(super) fn skip(db: &Db, sale: &SaleRow, reason: Reason) -> Result<()> {
    TimelineEvent::Skipped.note().with("reasons", reason.code).add(db, sale.id)?;
    sales::set_state(db, sale.id, SaleState::Skipped, &[reason])?;
    reversals::refresh(db, sale.id)
}

/// Hands the payments that two sales share to the second. The first must have no document.
pub fn supersede(db: &Db, holder: &SaleRow, heir: &SaleRow) -> Result<()> {
    for payment in holder.payments.iter().filter(|payment| heir.payments.contains(payment)) {
        sales::move_claim(db, holder.company_id, payment, holder.id, heir.id)?;
    }
    skip(db, holder, ReasonCode::Superseded.with("sale", &heir.stripe_id))
}

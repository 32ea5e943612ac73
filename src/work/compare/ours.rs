//! What it means when the provider shows one of our documents otherwise than we recorded it.

use anyhow::Result;

use crate::fiscal::{Document, DocumentKind, DocumentState, money};
use crate::store::Db;
use crate::store::billing::documents::{self, DocumentRow, Step};
use crate::store::billing::{refunds, sales};
use crate::store::review::findings::{self, FindingKind};
use crate::words::{self, Args};
use crate::work::issuing::record;
use crate::work::{JobKind, Run};

pub(super) fn agrees(row: &DocumentRow, document: &Document) -> bool {
    row.state() == Some(document.state)
        && (row.kind, &row.number, row.total) == (document.kind, &document.number, document.total)
        && (row.is_open() || (row.date, row.tax) == (document.date, document.tax))
}

/// For a document that the list did not confirm.
pub(super) fn examine(run: Run, row: &DocumentRow) -> Result<()> {
    if row.is_open() {
        return run.write(|db| wake_its_job(db, row));
    }
    let document = run.company.provider()?.read(row.kind, row.provider_id.as_deref().unwrap_or_default())?;
    // A person may have acted on it meanwhile.
    run.write(|db| conclude(db, &documents::get(db, row.id)?, document.as_ref()))
}

/// A draft is its job's to follow, whether it was finalised, changed or deleted.
fn wake_its_job(db: &Db, row: &DocumentRow) -> Result<()> {
    match row.refund_id.map(|id| refunds::get(db, id)).transpose()? {
        Some(refund) => JobKind::Credit.wake(db, row.company_id, &refund.stripe.id, refund.stripe.created_at),
        None => {
            let sale = sales::get(db, row.sale_id)?;
            JobKind::Issue.wake(db, row.company_id, &sale.stripe_id, sale.paid_at)
        }
    }
}

/// Opens or closes each finding about an issued document. `None` is one that the provider no longer has.
pub(super) fn conclude(db: &Db, row: &DocumentRow, document: Option<&Document>) -> Result<()> {
    let is_cancelled = document.is_some_and(|document| document.state == DocumentState::Cancelled);
    if row.step == Step::Final && is_cancelled {
        record::cancelled(db, &mut row.clone())?;
    }
    let stands = row.step == Step::Final && !is_cancelled && !row.replaced;
    let set = |kind, holds: bool, args| findings::set(db, stands && holds, &record::finding(row, kind, args));
    set(FindingKind::DocumentMissing, document.is_none(), Args::new())?;
    let changed = document.filter(|document| !agrees(row, document));
    set(FindingKind::DocumentChanged, changed.is_some(), changed.map(shown).unwrap_or_default())?;
    if row.kind == DocumentKind::NC {
        set(FindingKind::CreditWithoutRefund, row.refund_id.is_none(), Args::new())?;
    }
    Ok(())
}

/// What the provider shows, as a finding's arguments.
pub(super) fn shown(document: &Document) -> Args {
    let euros = |cents| money::with_comma(money::major(cents, "eur"));
    words::args([
        ("document", &document.number.as_deref().unwrap_or(&document.id)),
        ("number", &document.number.as_deref().unwrap_or("-")),
        ("kind", &document.kind),
        ("date", &crate::fiscal::calendar::portuguese(document.date)),
        ("total", &euros(document.total)),
        ("tax", &euros(document.tax)),
    ])
}

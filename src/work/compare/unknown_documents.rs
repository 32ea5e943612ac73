//! Documents at the provider that we have no record of: surplus drafts, credit notes made by hand, and strays.

use std::time::Duration;

use anyhow::Result;

use super::ours;
use crate::app::Company;
use crate::fiscal::{Catalog, Document, DocumentKind, DocumentState};
use crate::provider::Deletion;
use crate::queue::jobs;
use crate::store::Db;
use crate::store::billing::documents::{self, DocumentRow, Step};
use crate::store::billing::refunds::{self, Credit, RefundRow};
use crate::store::billing::sales::{self, SaleRow, SaleState};
use crate::store::closing::sync_cursors::{self, List};
use crate::store::closing::{closings, compared};
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::work::{JobKind, Run, credit};

const STRAY: FindingKind = FindingKind::DocumentWithoutPayment;
const MOVEMENTS_ARE_FRESH_FOR: Duration = Duration::from_secs(25 * 3600);

/// Whose reference a document carries.
enum Owner {
    Sale(Box<SaleRow>),
    Refund(Box<RefundRow>),
    Nobody,
}

/// The reference without the suffix that a replacement has.
fn stripe_id(document: &Document) -> &str {
    let suffixed = document.reference.rsplit_once('-').filter(|(_, suffix)| suffix.parse::<u32>().is_ok());
    suffixed.map_or(&document.reference, |(id, _)| id)
}

fn owner(db: &Db, company: &Company, document: &Document) -> Result<Owner> {
    let owner = match document.kind {
        DocumentKind::NC => refunds::find(db, company.id, stripe_id(document))?.map(Box::new).map(Owner::Refund),
        _ => sales::find_by_any_id(db, company.id, stripe_id(document))?.map(Box::new).map(Owner::Sale),
    };
    Ok(owner.unwrap_or(Owner::Nobody))
}

/// A draft whose sale or refund has another document, issued or under way.
fn is_surplus(db: &Db, company: &Company, draft: &Document) -> Result<bool> {
    let (sale, refund) = match owner(db, company, draft)? {
        Owner::Sale(sale) => (Some(sale.id), None),
        Owner::Refund(refund) => (refund.sale_id, Some(refund.id)),
        Owner::Nobody => (None, None),
    };
    let stands = |row: &DocumentRow| {
        row.kind != DocumentKind::RC
            && (row.kind.is_invoice(), row.refund_id) == (refund.is_none(), refund)
            && matches!(row.step, Step::Drafted | Step::Final)
            && !row.replaced
    };
    Ok(sale.map(|sale| documents::of_sale(db, sale)).transpose()?.iter().flatten().any(stands))
}

/// Issued in the company's series since its start date, or anywhere under a reference of ours.
fn needs_a_payment(db: &Db, company: &Company, document: &Document) -> Result<bool> {
    let policy = company.policy();
    let in_series =
        document.series.as_ref().is_some_and(|name| policy.has_series(name)) && document.date >= policy.start_date;
    let is_for_a_sale = match owner(db, company, document)? {
        // Whatever else invoices a skipped sale may well quote Stripe's id too.
        Owner::Sale(sale) => sale.state != SaleState::Skipped,
        Owner::Refund(refund) => refund.credit != Credit::None,
        Owner::Nobody => false,
    };
    Ok(document.state == DocumentState::Final && (in_series || is_for_a_sale))
}

/// Decides from the list's entry whether the document is worth a request of its own.
pub(super) fn listed(db: &Db, company: &Company, account: &str, document: &Document) -> Result<()> {
    let is_flagged = findings::find(db, company.id, STRAY, &document.id)?.is_some();
    let is_doubted = match document.state {
        DocumentState::Draft => is_surplus(db, company, document)?,
        DocumentState::Final if document.kind == DocumentKind::NC => {
            needs_a_payment(db, company, document)?
                || !compared::possible_parents(db, (company.id, account), document, None, false)?.is_empty()
        }
        _ if !needs_a_payment(db, company, document)? => false,
        _ if is_flagged => return compared::settle(db, company.id, &document.id),
        _ => true,
    };
    if is_doubted { compared::doubt(db, company.id, &document.id, document.kind) } else { Ok(()) }
}

pub(super) fn dismiss(db: &Db, company: &Company, id: &str) -> Result<()> {
    findings::close(db, company.id, STRAY, id)
}

/// Returns false while it is too early to tell.
pub(super) fn examine(run: Run, catalog: &Catalog, id: &str, kind: DocumentKind) -> Result<bool> {
    let (company, provider) = (run.company, run.company.provider()?);
    let mut found = provider.read(kind, id)?;
    if let Some(draft) = found.as_ref().filter(|document| document.state == DocumentState::Draft)
        && run.read(|db| is_surplus(db, company, draft))?
    {
        found = match provider.delete_draft(kind, id)? {
            Deletion::Gone => None,
            Deletion::Issued(document) => Some(*document),
        };
    }
    let Some(document) = found.filter(|document| document.state == DocumentState::Final) else {
        return run.write(|db| dismiss(db, company, id)).map(|()| true);
    };
    match run.read(|db| owner(db, company, &document))? {
        // Its job will adopt it or send it to review, and until then its month does not balance.
        Owner::Sale(sale) if matches!(sale.state, SaleState::Pending | SaleState::Draft) => return Ok(true),
        Owner::Refund(refund) if refund.credit == Credit::Approved => return Ok(true),
        Owner::Nobody if run.read(|db| may_yet_be_found(db, run, stripe_id(&document)))? => return Ok(false),
        _ => {}
    }
    if kind == DocumentKind::NC && record_with_its_invoice(run, catalog, &document)? {
        return Ok(true);
    }
    run.write(|db| {
        if documents::at_provider(db, &catalog.account, id)?.is_some() || !needs_a_payment(db, company, &document)? {
            return dismiss(db, company, id);
        }
        let args = ours::shown(&document);
        if findings::find(db, company.id, STRAY, id)?.is_none() {
            closings::flag(db, company.id, company.policy().start_of(document.date), (id, &args["document"]), "stray")?;
        }
        let day = document.date;
        findings::open(db, &NewFinding { company_id: company.id, kind: STRAY, subject: id, sale_id: None, day, args })
    })?;
    Ok(true)
}

/// After a rollback, the provider can show a document of ours before the sweeps have found its payment again.
fn may_yet_be_found(db: &Db, run: Run, id: &str) -> Result<bool> {
    if !["in_", "pi_", "re_", "pyr_"].iter().any(|prefix| id.starts_with(prefix)) {
        return Ok(false);
    }
    for (list, since) in [(List::Events, run.app.started_at), (List::Movements, db.now - MOVEMENTS_ARE_FRESH_FOR)] {
        let cursor = sync_cursors::get(db, run.company.id, list)?;
        if !cursor.settled || cursor.read_at < Some(since) {
            return Ok(true);
        }
    }
    let job = |kind: JobKind| jobs::find(db, run.company.id.into(), kind.into(), id);
    Ok(job(JobKind::Invoice)?.or(job(JobKind::Payment)?).is_some_and(|job| job.attempts == 0))
}

/// Whether the credit note turned out to correct an invoice of ours.
fn record_with_its_invoice(run: Run, catalog: &Catalog, note: &Document) -> Result<bool> {
    let (company, provider) = (run.company, run.company.provider()?);
    let candidates = run.read(|db| {
        // Guessing is dear, so it is done once, and only for a note that would otherwise be flagged.
        let guess = needs_a_payment(db, company, note)? && findings::find(db, company.id, STRAY, &note.id)?.is_none();
        let buyer = note.buyer_tax_id.as_deref().and_then(|id| company.tax_id_hash(id));
        compared::possible_parents(db, (company.id, &catalog.account), note, buyer, guess)
    })?;
    for row in candidates {
        let Some(invoice) = provider.read(row.kind, row.provider_id.as_deref().unwrap_or_default())? else { continue };
        let notes = provider.credit_notes(&invoice)?;
        if let Some(found) = notes.iter().find(|found| found.id == note.id) {
            return run.write(|db| {
                let (sale, found) = (sales::get(db, row.sale_id)?, std::slice::from_ref(found));
                credit::record_credit_notes(db, company, catalog, &sale, &row, found)?;
                let recorded = documents::at_provider(db, &catalog.account, &note.id)?;
                recorded.map_or(Ok(()), |recorded| ours::conclude(db, &recorded, found.first())).map(|()| true)
            });
        }
    }
    Ok(false)
}

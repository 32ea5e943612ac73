//! Carries out what a person chose from an audit's result, one payment a run: a link, or a missing sale to issue.
//!
//! The result may be old, so the sale and its documents are read afresh.

use anyhow::{Context, Result};

use crate::fiscal::lifecycle::{Request, SaleEvent, SaleStatus};
use crate::fiscal::{Catalog, Decisions, Document, DocumentState, Reversal, Sale};
use crate::net::Cause;
use crate::queue::Next;
use crate::store::access::audit;
use crate::store::billing::decisions::{self, RequestDetails};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::timeline::{self, TimelineEvent};
use crate::store::billing::{documents, refunds};
use crate::store::history::entries::{self, Entry, EntryDocument, Obstacle, Topic};
use crate::store::{Db, history};
use crate::transitions::hand_made::{self, Conversion};
use crate::transitions::{self, follow_ups, request};
use crate::work::error::MAX_ATTEMPTS;
use crate::work::{JobError, JobResult, Run, accounts, read_sale, reversals};

/// A request with all that was read for it.
struct Fresh {
    sale: Sale,
    refunds: Vec<Reversal>,
    /// Each with its credit notes. Empty for a sale that is to be issued.
    invoices: Vec<(Document, Vec<Document>)>,
}

pub(in crate::work) fn run(run: Run) -> JobResult<Next> {
    let company = run.company;
    let Some(row) = run.read(|db| entries::next_request(db, company.id))? else { return Ok(Next::Done) };
    let catalog = company.catalog()?;
    accounts::confirm(run.app, company, &catalog)?;
    let is_last_attempt = run.job.attempts + 1 >= MAX_ATTEMPTS;
    let fresh = match read(run, &catalog, &row.entry) {
        // One that cannot be read must not keep the others from their turn.
        Err(JobError::Upstream(failure)) if is_last_attempt || failure.cause == Cause::NotFound => {
            Err(Obstacle::NotReadable)
        }
        fresh => fresh?,
    };
    run.write(|db| {
        // A person may have withdrawn it meanwhile.
        let Some(actor) = entries::find(db, company.id, row.id)?.and_then(|row| row.requested_by) else {
            return Ok(());
        };
        let obstacle = match &fresh {
            Ok(fresh) if row.entry.topic == Topic::Missing => issue(db, run, &actor, fresh)?,
            Ok(fresh) => link(db, run, &actor, &catalog, fresh)?,
            Err(obstacle) => Some(*obstacle),
        };
        entries::end_request(db, row.id, obstacle)
    })?;
    Ok(Next::Again(run.app.now()))
}

fn read(run: Run, catalog: &Catalog, entry: &Entry) -> JobResult<Result<Fresh, Obstacle>> {
    let company = run.company;
    let facts = entry.sale.as_ref().context("only a payment can be linked or issued")?;
    let mut invoices = Vec::new();
    for audited in &entry.documents {
        let Some(invoice) = read_invoice(run, catalog, audited)? else { return Ok(Err(Obstacle::DocumentNotFound)) };
        let is_the_same = invoice.kind.is_invoice() && invoice.total == audited.total && invoice.date == audited.day;
        if invoice.state != DocumentState::Final || !is_the_same {
            return Ok(Err(Obstacle::DocumentChanged));
        }
        if accounts::is_anothers(run.app, company, catalog, &invoice)? {
            return Ok(Err(Obstacle::DocumentTaken));
        }
        let notes = company.provider()?.credit_notes(&invoice)?;
        invoices.push((invoice, notes));
    }
    let Some(sale) = company.stripe.sale(&facts.id, facts.source, company.policy())? else {
        return Ok(Err(Obstacle::NotReadable));
    };
    let refunds = facts.refunds.iter().map(|id| company.stripe.refund(id)).collect::<Result<_, _>>()?;
    Ok(Ok(Fresh { sale, refunds, invoices }))
}

/// An id means nothing outside the account that the audit read.
fn read_invoice(run: Run, catalog: &Catalog, audited: &EntryDocument) -> JobResult<Option<Document>> {
    let provider = run.company.provider()?;
    let history = run.read(|db| history::get(db, run.company.id))?;
    let is_same_account = history.is_some_and(|history| history.account == catalog.account);
    Ok(match &audited.at_provider {
        Some((kind, id)) if is_same_account => provider.read(*kind, id)?,
        _ => provider.find_by_number(&audited.number)?,
    })
}

/// The sale's record, which is made if there is none.
fn recorded(db: &Db, run: Run, sale: &Sale) -> Result<SaleRow> {
    if sales::find(db, run.company.id, &sale.id)?.is_none() {
        read_sale::record(db, run.company, sale)?;
    }
    sales::find(db, run.company.id, &sale.id)?.context("the sale was not recorded")
}

fn save_refunds(db: &Db, run: Run, fresh: &Fresh) -> Result<()> {
    fresh.refunds.iter().try_for_each(|refund| reversals::save_refund(db, run.company.id, refund))
}

/// It then takes the way of any sale: the planner, the look-up and the guard on late issuing.
fn issue(db: &Db, run: Run, actor: &str, fresh: &Fresh) -> Result<Option<Obstacle>> {
    let known = sales::find(db, run.company.id, &fresh.sale.id)?;
    let row = recorded(db, run, &fresh.sale)?;
    let is_taken_up = known.is_some_and(|known| known.status() != SaleStatus::Skipped);
    if is_taken_up || row.state.permits(&SaleEvent::Requested(Request::Decide)).is_err() {
        return Ok(Some(Obstacle::SaleSettled));
    }
    decisions::add(db, row.id, Decisions { not_invoiced_elsewhere: true, ..Decisions::default() }.made_by(actor))?;
    request::submit(db, &row, Request::Decide, &RequestDetails::by(actor))?;
    audit::record(db, actor, Some(row.company_id), "sale_decided", &row.stripe_id)?;
    save_refunds(db, run, fresh)?;
    Ok(None)
}

fn link(db: &Db, run: Run, actor: &str, catalog: &Catalog, fresh: &Fresh) -> Result<Option<Obstacle>> {
    let policy = run.company.policy();
    let waiting = decisions::waiting_links(db, run.company.id)?;
    for (invoice, _) in &fresh.invoices {
        let is_waiting = waiting.iter().any(|other| other.provider_id == invoice.id);
        if is_waiting || documents::at_provider(db, &catalog.account, &invoice.id)?.is_some() {
            return Ok(Some(Obstacle::DocumentTaken));
        }
    }
    let row = recorded(db, run, &fresh.sale)?;
    if row.state.permits(&SaleEvent::Requested(Request::Link)).is_err() {
        return Ok(Some(Obstacle::SaleSettled));
    }
    if was_undone(db, &row, fresh)? {
        return Ok(Some(Obstacle::LinkUndone));
    }
    let conversion = Conversion::of_links(&row, fresh.invoices.iter().map(|(invoice, _)| invoice.total).sum());
    let links = fresh.invoices.iter().map(|(invoice, _)| hand_made::describe(invoice, conversion, catalog, policy));
    request::submit(db, &row, Request::Link, &RequestDetails { links: links.collect(), ..RequestDetails::by(actor) })?;
    audit::record(db, actor, Some(row.company_id), "sale_linked", &row.stripe_id)?;
    for (invoice, notes) in &fresh.invoices {
        // It is not on record yet where the link waits for a draft's deletion.
        if let Some(linked) = documents::at_provider(db, &catalog.account, &invoice.id)? {
            follow_ups::record_credit_notes(db, &row, &linked, notes, catalog, policy)?;
        }
    }
    save_refunds(db, run, fresh)?;
    give_notes_to_refunds(db, &row)?;
    Ok(None)
}

/// Linking a whole list must not bring back a link that a person found wrong.
fn was_undone(db: &Db, sale: &SaleRow, fresh: &Fresh) -> Result<bool> {
    let timeline = timeline::of_sale(db, sale.id)?;
    let undoings = timeline.iter().filter(|entry| entry.what == TimelineEvent::Unlinked);
    let unlinked: Vec<String> = undoings.flat_map(timeline::Entry::documents).collect();
    Ok(fresh.invoices.iter().filter_map(|(invoice, _)| invoice.number.as_ref()).any(|number| unlinked.contains(number)))
}

/// A refund that was credited by hand, for exactly its amount, is not proposed again.
fn give_notes_to_refunds(db: &Db, sale: &SaleRow) -> Result<()> {
    for refund in refunds::of_sale(db, sale.id)?.iter().filter(|refund| refund.stripe.succeeded()) {
        let documents = documents::of_sale(db, sale.id)?;
        let note = documents.unassigned_notes().find(|note| note.amount == refund.stripe.amount);
        if let Some(note) = note.filter(|_| documents.credited_for(refund.id).is_zero()) {
            documents::set_refund(db, note.id, Some(refund.id))?;
        }
    }
    transitions::refund::reassess(db, sale.id)
}

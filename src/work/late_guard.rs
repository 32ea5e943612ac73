//! Before a sale is issued late, looks for an invoice that somebody made for it by hand and never linked.
//!
//! One listing of the provider's documents serves a whole backlog. Only a document that resembles the sale is read.

use std::time::Duration;

use anyhow::Result;
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};

use super::issuing::{Guard, Issuer};
use super::{JobResult, Run, accounts};
use crate::app::{Unlinked, UnlinkedListing};
use crate::fiscal::lifecycle::SaleStatus;
use crate::fiscal::matching::lookalike::{self, Likeness};
use crate::fiscal::matching::{Identity, Issued, Paid};
use crate::fiscal::money::Exchange;
use crate::fiscal::{Cents, Decisions, Document, DocumentState, Reason, Sale};
use crate::store::Db;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::timeline::{self, TimelineEvent};
use crate::store::billing::{documents, restore_holds};
use crate::store::history::entries;

/// A sale that is paid just before midnight is still prompt.
const PROMPT: Duration = Duration::from_secs(15 * 60);
const LISTING_LIFETIME: Duration = Duration::from_secs(15 * 60);
/// A long listing is kept for longer, so that listing never outweighs issuing.
const LIFETIME_PER_PAGE: Duration = Duration::from_secs(10);
/// So many nameless documents of one amount are counter sales at a usual price.
const USUAL_PRICE_COUNT: usize = 3;
const MAX_NAMED: usize = 5;

pub(super) fn has_waited(run: Run, since: Timestamp) -> bool {
    run.app.now() > since + PROMPT
}

/// Whether the sale is past its day, or a person has released it from a doubt or from the settings that skipped it.
pub(super) fn applies(run: Run, row: &SaleRow, decisions: &Decisions) -> bool {
    let is_late = row.tax_point < run.company.today() && has_waited(run, row.arose_at);
    is_late || (decisions.override_skipping() && row.generation == 1)
}

pub(super) fn check(
    issuer: &Issuer,
    row: &SaleRow,
    sale: &Sale,
    decisions: &Decisions,
    exchange: Option<&Exchange>,
) -> JobResult<Guard> {
    let run = issuer.run;
    let readings = readings(run, sale, decisions, exchange);
    // The provider's lane runs one job at a time, so nothing waits for this lock.
    let mut kept = run.company.unlinked.lock();
    let from = lookalike::earliest_day(&readings[0]);
    let listing = match kept.take() {
        Some(listing) if serves(run, &listing, row)? => kept.insert(listing),
        _ => kept.insert(new_listing(run, from)?),
    };
    if let Some(until) = complete(issuer, listing, from)? {
        return Ok(Guard::Wait(until));
    }

    let past = run.read(|db| Past::of(db, row, decisions))?;
    let alike = |wanted: Likeness| -> Vec<(&String, &Unlinked)> {
        let is_alike =
            |document: &Issued| readings.iter().any(|sale| lookalike::likeness(sale, document) == Some(wanted));
        let found = listing.documents.iter().filter(|(_, document)| is_alike(&document.issued));
        let mut found: Vec<_> = found.filter(|(_, document)| !past.rules_out(&document.issued.number)).collect();
        found.sort_by_key(|(_, document)| document.issued.day);
        found
    };
    let mut documents = confirmed(issuer, row, alike(Likeness::Strong), MAX_NAMED)?;
    if documents.is_empty() && past.heeds_amounts(&readings[0], listing) {
        // Such a document is as likely any like sale's, so it holds only one of them.
        let mut candidates = alike(Likeness::AmountOnly);
        if !candidates.is_empty() {
            let held = run.read(|db| named_in_review(db, row))?;
            candidates.retain(|(_, document)| !held.contains(&document.issued.number));
        }
        documents = confirmed(issuer, row, candidates, 1)?;
    }
    Ok(if documents.is_empty() { Guard::Clear } else { Guard::Hold(Reason::Lookalike { documents }) })
}

/// The sale as Stripe has it, and then as a person who invoiced it may have read it.
fn readings(run: Run, sale: &Sale, decisions: &Decisions, exchange: Option<&Exchange>) -> Vec<Paid> {
    let hash = &|text: &str| run.company.fingerprint(text);
    let as_stripe = Paid::of(sale, Cents::ZERO, exchange, run.company.policy(), hash);
    let mut readings = vec![as_stripe.clone()];
    if let Some(correction) = &decisions.buyer {
        let name = correction.name.as_deref().or(sale.buyer.name.as_deref());
        readings.push(Paid { buyer: Identity::new(correction.tax_id.as_deref(), name, hash), ..as_stripe.clone() });
    }
    if !as_stripe.is_converted && sale.paid().is_positive() && sale.paid() != sale.total {
        readings.push(Paid { total: sale.paid(), ..as_stripe });
    }
    readings
}

/// A sale that was stuck can have been invoiced right up to its release, so it needs a listing made since.
fn serves(run: Run, listing: &UnlinkedListing, row: &SaleRow) -> Result<bool> {
    let is_fresh = steady_now(run) < listing.started_at + listing.lifetime;
    Ok(is_fresh && !run.read(|db| timeline::was_touched_after(db, row.id, listing.after_entry))?)
}

fn steady_now(run: Run) -> Timestamp {
    run.app.store.clock().steady().now()
}

fn new_listing(run: Run, from: Date) -> Result<UnlinkedListing> {
    Ok(UnlinkedListing {
        started_at: steady_now(run),
        lifetime: LISTING_LIFETIME,
        after_entry: run.read(timeline::latest_id)?,
        from,
        to: run.company.today(),
        next_page: Some(1),
        documents: Default::default(),
    })
}

/// Lists back to `from`. Gives the time to go on at, if the company's pace stops it first.
fn complete(issuer: &Issuer, listing: &mut UnlinkedListing, from: Date) -> JobResult<Option<Timestamp>> {
    let run = issuer.run;
    loop {
        if listing.next_page.is_none() && from < listing.from {
            listing.to = listing.from - 1.day();
            listing.from = from;
            listing.next_page = Some(1);
        }
        let Some(number) = listing.next_page else { return Ok(None) };
        let page = issuer.provider.list_sales(listing.from, listing.to, number)?;
        for document in &page.documents {
            keep_if_unlinked(issuer, listing, document)?;
        }
        listing.next_page = page.more.then_some(number + 1);
        listing.lifetime += LIFETIME_PER_PAGE;
        if page.more
            && let Some(wait) = run.company.rate_limiter.wait_to_continue()
        {
            return Ok(Some(run.app.now() + wait));
        }
    }
}

fn keep_if_unlinked(issuer: &Issuer, listing: &mut UnlinkedListing, document: &Document) -> Result<()> {
    let Run { app, company, .. } = issuer.run;
    if document.state != DocumentState::Final || !document.kind.is_invoice() {
        return Ok(());
    }
    if is_linked(issuer, &document.id)? || accounts::is_anothers(app, company, issuer.catalog, document)? {
        return Ok(());
    }
    if let Some(issued) = Issued::of(document, &|text| company.fingerprint(text)) {
        let kind = (!document.is_simplified).then_some(document.kind);
        listing.documents.insert(document.id.clone(), Unlinked { kind, issued });
    }
    Ok(())
}

fn is_linked(issuer: &Issuer, id: &str) -> Result<bool> {
    Ok(issuer.run.read(|db| documents::at_provider(db, &issuer.catalog.account, id))?.is_some())
}

/// The numbers of the first `limit` that still stand, and that are not known to be another payment's.
fn confirmed(
    issuer: &Issuer,
    row: &SaleRow,
    candidates: Vec<(&String, &Unlinked)>,
    limit: usize,
) -> JobResult<Vec<String>> {
    let mut numbers = Vec::new();
    for (id, document) in candidates {
        if numbers.len() == limit {
            break;
        }
        let number = &document.issued.number;
        let owner = issuer.run.read(|db| entries::sure_owner(db, row.company_id, number, document.issued.day))?;
        if owner.is_none_or(|owner| owner == row.stripe_id) && !is_linked(issuer, id)? && stands(issuer, id, document)?
        {
            numbers.push(number.clone());
        }
    }
    Ok(numbers)
}

/// One that is cancelled or credited in full documents nothing.
fn stands(issuer: &Issuer, id: &str, document: &Unlinked) -> JobResult<bool> {
    let Some(kind) = document.kind else { return Ok(true) };
    let Some(shown) = issuer.provider.read(kind, id)? else { return Ok(true) };
    if shown.state != DocumentState::Final {
        return Ok(false);
    }
    let notes = issuer.provider.credit_notes(&shown)?;
    let credited: Cents = notes.iter().filter(|note| note.state == DocumentState::Final).map(|note| note.total).sum();
    Ok(credited < shown.total)
}

/// The documents that other sales of the company already wait on, or had before a restore.
fn named_in_review(db: &Db, row: &SaleRow) -> Result<Vec<String>> {
    let mut numbers = Vec::new();
    for sale in sales::open(db, row.company_id, SaleStatus::Review)? {
        numbers.extend(sale.state.reasons().iter().flat_map(Reason::lookalikes).cloned());
        if let Some(hold) = restore_holds::of_sale(db, &sale)? {
            numbers.extend(hold.documents.split(", ").map(str::to_owned));
        }
    }
    Ok(numbers)
}

/// What the sale's timeline tells.
#[derive(Default)]
struct Past {
    was_in_review: bool,
    /// The documents that a person said are not this sale's.
    dismissed: Vec<String>,
    unlinked: Vec<String>,
}

impl Past {
    fn of(db: &Db, row: &SaleRow, decisions: &Decisions) -> Result<Self> {
        let mut past = Self::default();
        // A person's word lapses when they withdraw their decisions, and after a restore.
        let is_confirmed = decisions.not_invoiced_elsewhere;
        for entry in timeline::of_sale(db, row.id)? {
            match entry.what {
                TimelineEvent::SentToReview => past.was_in_review = true,
                TimelineEvent::LookalikeDismissed if is_confirmed => past.dismissed.extend(entry.documents()),
                TimelineEvent::Unlinked => past.unlinked.extend(entry.documents()),
                _ => {}
            }
        }
        Ok(past)
    }

    fn rules_out(&self, number: &String) -> bool {
        self.dismissed.contains(number) || self.unlinked.contains(number)
    }

    /// Whether an amount alone is reason to ask. In a plain backlog nobody had cause to invoice by hand.
    fn heeds_amounts(&self, sale: &Paid, listing: &UnlinkedListing) -> bool {
        if !self.dismissed.is_empty() {
            return false;
        }
        let at_its_price = listing.documents.values().filter(|document| document.issued.total == sale.total);
        self.was_in_review || (sale.buyer.tax_id.is_none() && at_its_price.count() < USUAL_PRICE_COUNT)
    }
}

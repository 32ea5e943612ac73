//! Keeps the copy of each subscription: one fresh read after any event about it, and a periodic pass over them all.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::Run;
use crate::app::Company;
use crate::fiscal::subscription::Subscription;
use crate::job_kind::JobKind;
use crate::net::{Cause, Failure};
use crate::queue::{Next, jobs};
use crate::store::billing::subscriptions;
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Db, stored_struct};
use crate::work::JobResult;

/// A Checkout Session lasts a day at most, so none that starts a subscription is older than it by more than this.
const MAX_SESSION_AGE: Duration = Duration::from_secs(25 * 3600);

/// Queues a fresh read, behind the sales that are waiting.
pub fn wake(db: &Db, company: &Company, id: &str) -> Result<()> {
    JobKind::Subscription.wake(db, company.id, id, db.now)
}

/// A fresh read is queued or under way, and has not failed.
pub fn is_being_read(db: &Db, company: &Company, id: &str) -> Result<bool> {
    let job = jobs::find(db, company.id.into(), JobKind::Subscription.into(), id)?;
    Ok(job.is_some_and(|job| job.attempts == 0))
}

pub(super) fn keep_reference(db: &Db, company: &Company, id: &str, reference: Option<&str>) -> Result<()> {
    let Some(reference) = reference else { return Ok(()) };
    subscriptions::set_reference(db, company.id, id, reference, company.reference_hash(reference))
}

/// The only job that changes a copy, so that an older read can never overwrite a newer one.
pub(super) fn read(run: Run) -> JobResult<Next> {
    let company = run.company;
    let id = &run.job.subject;
    let fresh = match company.stripe.subscription(id) {
        // It belongs to an account or a mode that the company's key no longer opens.
        Err(Failure { cause: Cause::NotFound, .. }) => {
            run.write(|db| subscriptions::remove(db, company.id, id))?;
            return Ok(Next::Done);
        }
        fresh => fresh?,
    };
    let is_new = run.read(|db| subscriptions::find(db, company.id, id))?.is_none();
    let reference = if is_new { company.stripe.client_reference_of(id)? } else { None };
    run.write(|db| {
        keep_reference(db, company, id, reference.as_deref())?;
        if fresh.attention.is_none() {
            findings::close(db, company.id, FindingKind::BuyerNotReached, id)?;
        }
        subscriptions::save(db, company.id, &fresh)
    })?;
    Ok(Next::Done)
}

/// How far a pass has come. It reads the subscriptions, then the Checkout Sessions of those that were new.
struct Pass {
    started_at: Timestamp,
    after: Option<String>,
    listed_all: bool,
    /// When the oldest subscription began whose client reference is still to be sought.
    oldest_new: Option<Timestamp>,
}

stored_struct!(PassV1 for Pass { started_at: Timestamp, after: Option<String>, listed_all: bool, oldest_new: Option<Timestamp> });

/// It holds either subscriptions or client references.
#[derive(Default)]
struct Page {
    subscriptions: Vec<Subscription>,
    /// Each after its subscription's id.
    references: Vec<(String, String)>,
    next: Option<String>,
}

fn read_page(company: &Company, pass: &Pass, after: Option<&str>) -> Result<Page, Failure> {
    if pass.listed_all
        && let Some(oldest) = pass.oldest_new
    {
        let (references, next) = company.stripe.client_references(oldest - MAX_SESSION_AGE, after)?;
        return Ok(Page { references, next, ..Page::default() });
    }
    let (subscriptions, next) = company.stripe.subscriptions(after)?;
    Ok(Page { subscriptions, next, ..Page::default() })
}

/// Reads one page a run.
pub(super) fn import(run: Run) -> JobResult<Next> {
    let Run { app, company, job } = run;
    let mut pass = match run.progress() {
        Some(pass) => pass,
        None => {
            let oldest_new = run.read(|db| subscriptions::oldest_with_lost_reference(db, company.id))?;
            Pass { started_at: app.now(), after: None, listed_all: false, oldest_new }
        }
    };
    let after = pass.after.take();
    let page = match read_page(company, &pass, after.as_deref()) {
        // The saved cursor belongs to another Stripe account, so the pass starts again.
        Err(Failure { cause: Cause::Refused | Cause::NotFound, .. }) if after.is_some() => {
            run.write(|db| jobs::save_progress(db, job, None))?;
            return Ok(Next::Again(app.now()));
        }
        page => page?,
    };
    Ok(run.write(|db| {
        for subscription in &page.subscriptions {
            let is_new = import_one(db, company, subscription)?;
            if is_new && !subscription.terms.has_ended() {
                let created_at = subscription.terms.created_at;
                pass.oldest_new = Some(pass.oldest_new.map_or(created_at, |oldest| oldest.min(created_at)));
            }
        }
        for (id, reference) in &page.references {
            keep_reference(db, company, id, Some(reference))?;
        }
        let is_over = page.next.is_none() && (pass.listed_all || pass.oldest_new.is_none());
        if page.next.is_none() && !pass.listed_all {
            pass.listed_all = true;
            for unlisted in subscriptions::not_read_since(db, company.id, pass.started_at)? {
                wake(db, company, &unlisted)?;
            }
        }
        if is_over {
            jobs::save_progress(db, job, None)?;
            return Ok(Next::Done);
        }
        pass.after = page.next;
        run.save_progress(db, Some(&pass))?;
        Ok(Next::Again(db.now))
    })?)
}

/// Adds a listed subscription, and returns true, if it is new. A page may be older than a known one's copy, and
/// says nothing of invoices, so any difference or debt is left to a read of its own.
fn import_one(db: &Db, company: &Company, listed: &Subscription) -> Result<bool> {
    let known = subscriptions::find(db, company.id, &listed.terms.id)?;
    let is_up_to_date = match &known {
        None => {
            subscriptions::save(db, company.id, listed)?;
            true
        }
        Some(row) if row.stripe.terms == listed.terms && row.stripe.plan == listed.plan => {
            subscriptions::confirm(db, row.id)?;
            row.stripe.attention.is_none()
        }
        Some(_) => false,
    };
    if !is_up_to_date || listed.terms.is_owing() {
        wake(db, company, &listed.terms.id)?;
    }
    Ok(known.is_none())
}

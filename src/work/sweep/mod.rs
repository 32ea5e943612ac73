//! The sweeps, which find what no webhook brought. Here is the walk through one of Stripe's lists that they share.
//!
//! Stripe lists newest first, and older days must be issued first. So the walk goes forward in windows of whole days,
//! narrowed to one day where there is more than a page. A page, its jobs and the place reached are one commit.

pub(super) mod events;
pub(super) mod invoices;
pub(super) mod movements;
pub(super) mod payouts;
pub(super) mod series;
mod webhooks;

use std::time::Duration;

use anyhow::Result;
use jiff::{Timestamp, ToSpan};

use super::{JobError, JobResult, Run, clock_check};
use crate::app::Company;
use crate::net::{Cause, Failure};
use crate::queue::jobs;
use crate::store::closing::sync_cursors::{self, List};
use crate::store::{Db, stored_struct};
use crate::stripe::lists::{Page, Slice};

const MAX_PAGES_PER_RUN: usize = 5;
const MAX_WINDOW_DAYS: i32 = 4096;
/// After a window with fewer entries than this, the next one is twice as wide.
const SPARSE_WINDOW_ENTRIES: usize = 50;

trait Feed {
    type Entry;
    const LIST: List;
    /// How late an entry may appear in the list.
    const OVERLAP: Duration;

    /// How many requests one page of the whole list takes.
    fn batches() -> usize;
    fn page(company: &Company, batch: usize, slice: &Slice) -> Result<Page<Self::Entry>, Failure>;
    fn keep(db: &Db, company: &Company, entry: Self::Entry) -> Result<()>;
}

struct Window {
    /// Of the company's settings. Under others, the key may open another account.
    revision: i64,
    from: Timestamp,
    days: i32,
    opened_at: Timestamp,
    batch: usize,
    after: Option<String>,
}

stored_struct!(WindowV1 for Window { revision: i64, from: Timestamp, days: i32, opened_at: Timestamp, batch: usize, after: Option<String> });

impl Window {
    fn new(company: &Company, from: Timestamp, days: i32, opened_at: Timestamp) -> Self {
        Self {
            revision: company.revision,
            from,
            days: days.clamp(1, MAX_WINDOW_DAYS),
            opened_at,
            batch: 0,
            after: None,
        }
    }

    fn under_way(run: Run) -> Option<Self> {
        run.progress::<Self>()
            .filter(|window| window.revision == run.company.revision && window.opened_at <= run.app.now())
    }

    /// `None` for the window that reaches the present.
    fn end(&self, company: &Company) -> Option<Timestamp> {
        let policy = company.policy();
        Some(policy.start_of(policy.day_of(self.from) + self.days.days())).filter(|end| *end <= self.opened_at)
    }

    /// The days that it spans, up to and including today.
    fn length_in_days(&self, company: &Company) -> i32 {
        let policy = company.policy();
        let first_day = policy.day_of(self.from);
        match self.end(company) {
            Some(end) => (policy.day_of(end) - first_day).get_days(),
            None => (policy.day_of(self.opened_at) - first_day).get_days() + 1,
        }
    }
}

/// After a failed read, the list counts as not checked.
pub(super) fn mark_unverified_on_error<T>(run: Run, list: List, result: JobResult<T>) -> JobResult<T> {
    match &result {
        Ok(_) | Err(JobError::Upstream(Failure { cause: Cause::Throttled(_), .. })) => {}
        Err(_) => run.write(|db| sync_cursors::change(db, run.company.id, list, |cursor| cursor.settled = false))?,
    }
    result
}

/// Reads a few pages, going back no further than `earliest`. Returns whether the list is now read up to the present.
fn walk<F: Feed>(run: Run, earliest: Timestamp) -> JobResult<bool> {
    let Run { app, company, job } = run;
    let mut window = run.write(|db| resume::<F>(db, run, earliest))?;
    for _ in 0..MAX_PAGES_PER_RUN {
        let end = window.end(company);
        let slice = Slice { from: window.from, to: end, after: window.after.as_deref() };
        let page = F::page(company, window.batch, &slice);
        // The entry to go on from can have expired while we were away.
        if page.as_ref().is_err_and(|failure| matches!(failure.cause, Cause::Refused | Cause::NotFound)) {
            run.write(|db| jobs::save_progress(db, job, None))?;
        }
        let page = mark_unverified_on_error(run, F::LIST, page.map_err(Into::into))?;
        // The place reached is a time by our clock.
        clock_check::confirm(app, company)?;
        let days = window.length_in_days(company);
        let is_first_page = window.batch == 0 && window.after.is_none();
        if page.next.is_some() && days > 1 && is_first_page {
            window = Window::new(company, window.from, days / 4, app.now());
            continue;
        }
        let is_last = page.next.is_none() && window.batch + 1 == F::batches();
        let reached = end.unwrap_or(window.opened_at);
        if is_last {
            let was_sparse = window.after.is_none() && page.entries.len() < SPARSE_WINDOW_ENTRIES;
            let next_days = if was_sparse { days * 2 } else { days };
            window = Window::new(company, reached, next_days, app.now());
        } else {
            if page.next.is_none() {
                window.batch += 1;
            }
            window.after = page.next;
        }
        let is_complete = is_last && end.is_none();
        let is_asked_again = run.write(|db| {
            for entry in page.entries.into_iter().rev() {
                F::keep(db, company, entry)?;
            }
            if is_complete {
                jobs::save_progress(db, job, None)?;
                sync_cursors::complete(db, company.id, F::LIST, reached)?;
            } else {
                run.save_progress(db, Some(&window))?;
                if is_last {
                    sync_cursors::change(db, company.id, F::LIST, |cursor| {
                        cursor.covers_to = cursor.covers_to.max(Some(reached))
                    })?;
                }
            }
            Ok(sync_cursors::get(db, company.id, F::LIST)?.asked_from.is_some())
        })?;
        if is_complete {
            return Ok(!is_asked_again);
        }
    }
    run.write(|db| run.save_progress(db, Some(&window)))?;
    Ok(false)
}

/// The window under way, or else the first of a new pass. A start date moved earlier starts the list afresh.
fn resume<F: Feed>(db: &Db, run: Run, earliest: Timestamp) -> Result<Window> {
    let cursor = sync_cursors::get(db, run.company.id, F::LIST)?;
    let covers_start = cursor.covers_from.is_some_and(|from| from <= earliest);
    // The events before `earliest` are passed over. They must not count as read if the start date moves back.
    let leaves_a_gap = F::LIST == List::Events && cursor.covers_to < Some(earliest);
    let covers_to = if covers_start && !leaves_a_gap { cursor.covers_to } else { None };
    if covers_to.is_some()
        && let Some(window) = Window::under_way(run)
    {
        return Ok(window);
    }
    sync_cursors::change(db, run.company.id, F::LIST, |cursor| {
        cursor.asked_from = None;
        if covers_to.is_none() {
            cursor.covers_from = Some(earliest);
            cursor.covers_to = Some(earliest);
            cursor.settled = false;
        }
    })?;
    let from = covers_to.map_or(earliest, |to| (to - F::OVERLAP).min(cursor.asked_from.unwrap_or(to)));
    // A start date moved later must leave no gap in what is covered.
    let earliest = match cursor.covers_from {
        Some(covered) if F::LIST == List::Movements => covered.min(earliest),
        _ => earliest,
    };
    let window = Window::new(run.company, from.max(earliest), MAX_WINDOW_DAYS, db.now);
    run.save_progress(db, Some(&window))?;
    Ok(window)
}

fn start(company: &Company) -> Timestamp {
    company.policy().start_of(company.policy().start_date)
}

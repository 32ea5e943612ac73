//! The jobs: a file for each kind, and the rules that all of them share for failures and outages.

pub mod accounts;
mod alerts;
mod backup;
mod buyer_notices;
mod compare;
pub mod credit;
pub mod intake;
mod issue;
pub mod issuing;
mod kind;
pub mod mailer;
pub mod planning;
mod prune;
mod read_sale;
mod receipt;
mod rehearsal;
pub mod requests;
pub mod reversals;
mod runner;
pub mod subscriptions;
mod sweep;

use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;

pub use kind::{JobKind, define_lanes};
pub use runner::run;

use crate::app::{App, Company};
use crate::queue::{self, Dispatcher, Job};
use crate::store::Db;
use crate::store::billing::events;

/// One run of a company's job.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub app: &'a App,
    pub company: &'a Company,
    pub job: &'a Job,
}

impl Run<'_> {
    pub fn read<T>(&self, query: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        self.app.store.read(query)
    }

    pub fn write<T>(&self, change: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        self.app.store.write(change)
    }

    /// When to look again at something awaited since `since`: the longer the wait so far, the longer the next.
    fn next_look(&self, since: Timestamp) -> Timestamp {
        let (now, first) = (self.app.now(), self.app.config.retry_wait);
        let waited = now.duration_since(since).unsigned_abs();
        now + waited.clamp(first, (first * 180).max(waited / 8))
    }
}

/// Gives the server and every company their lanes and periodic jobs, as a start requires.
pub fn prepare(app: &App) -> Result<()> {
    let directory = app.refresh()?;
    app.store.write(|db| {
        queue::recover(db)?;
        kind::define_server_lanes(db)?;
        directory.companies.iter().try_for_each(|company| JobKind::schedule_periodic(db, company.id))
    })
}

/// Works off the queue until the result is dropped, which lets running jobs finish.
pub fn start(app: &Arc<App>) -> Result<Dispatcher> {
    prepare(app)?;
    let (worker, keeper) = (app.clone(), app.clone());
    Dispatcher::start(app.store.clone(), move |job| run(&worker, job), move || upkeep(&keeper))
}

/// Notices other processes' changes of settings, and saves the counts kept in memory.
pub fn upkeep(app: &App) -> Result<()> {
    app.refresh()?;
    app.recent_sales.drop_expired(app.now());
    let counts = std::mem::take(&mut *app.ignored_deliveries.lock());
    if counts.is_empty() {
        return Ok(());
    }
    app.store.write(|db| {
        counts
            .iter()
            .try_for_each(|(&(company, outcome), &count)| events::count_ignored_deliveries(db, company, outcome, count))
    })
}

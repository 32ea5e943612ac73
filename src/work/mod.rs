//! The jobs: a file for each kind, and the rules that all of them share for failures and outages.

pub mod accounts;
mod alerts;
mod backup;
mod buyer_notices;
mod clock_check;
mod compare;
mod credit;
pub mod crediting;
pub mod current;
mod error;
pub mod history;
pub mod intake;
mod issue;
mod issuing;
mod keep_access;
mod lanes;
mod late_guard;
pub mod mailer;
pub mod owner_summary;
pub mod planning;
mod prune;
mod read_sale;
mod recheck_skipped;
mod rehearsal;
mod returns;
mod reversals;
mod runner;
pub mod selftest;
pub mod subscriptions;
mod summaries;
mod sweep;
mod terms;
pub mod thresholds;
mod vat_proof;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

pub use error::{JobError, JobResult};
pub use lanes::define_lanes;
pub use runner::run;

use crate::app::{App, Company, Directory};
use crate::fiscal::lisbon;
use crate::job_kind::JobKind;
use crate::queue::{self, Dispatcher, Job, jobs};
use crate::store::billing::events;
use crate::store::firm::{companies, selftests};
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::{Db, SERVER, Stored, from_json, to_json};
use crate::words::args;

/// A search's lag varies, so the wait for it is this many times what was measured.
const LAG_MARGIN: u32 = 3;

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

    /// Whether the company's settings were saved again since this run began.
    fn settings_have_changed(&self) -> Result<bool> {
        Ok(self.read(|db| companies::revision(db, self.company.id))? != Some(self.company.revision))
    }

    /// How long the provider's search needs before it can be trusted to show a write.
    fn recovery_wait(&self) -> Result<Duration> {
        let lag = self.read(|db| selftests::search_lag(db, self.company.id))?;
        Ok(wait_for_lag(self.app, lag))
    }

    /// What the job's last run saved. A job starts afresh where that cannot be read.
    fn progress<T: Stored>(&self) -> Option<T> {
        from_json(self.job.progress.as_deref()?.as_bytes()).ok()
    }

    /// `None` clears it.
    fn save_progress<T: Stored>(&self, db: &Db, progress: Option<&T>) -> Result<()> {
        jobs::save_progress(db, self.job, progress.map(to_json).as_deref())
    }

    /// When to look again at something awaited since `since`: the longer the wait so far, the longer the next.
    fn next_look(&self, since: Timestamp) -> Timestamp {
        let now = self.app.now();
        let first = self.app.config.retry_wait;
        let waited = now.duration_since(since).unsigned_abs();
        now + waited.clamp(first, (first * queue::MAX_BACKOFF_FACTOR).max(waited / 8))
    }
}

fn wait_for_lag(app: &App, lag: Duration) -> Duration {
    app.config.recovery_wait.max(lag * LAG_MARGIN)
}

/// Gives the server and every company their lanes and periodic jobs, as a start requires.
pub fn prepare(app: &App) -> Result<()> {
    clock_check::follow_jumps(app)?;
    let directory = app.refresh()?;
    app.store.write(|db| {
        queue::recover(db)?;
        lanes::define_server_lanes(db)?;
        for company in &directory.companies {
            JobKind::schedule_periodic(db, company.id)?;
            selftest::remind(db, company.id, &company.settings)?;
            thresholds::remind(db, company.id, &company.settings, company.live)?;
        }
        Ok(())
    })
}

/// Works off the queue until the result is dropped, which lets running jobs finish.
pub fn start(app: &Arc<App>) -> Result<Dispatcher> {
    prepare(app)?;
    let for_jobs = app.clone();
    let for_upkeep = app.clone();
    Dispatcher::start(app.store.clone(), move |job| run(&for_jobs, job), move || upkeep(&for_upkeep))
}

/// Notices other processes' changes of settings and jumps of the clock, and saves the counts kept in memory.
pub fn upkeep(app: &App) -> Result<()> {
    clock_check::follow_jumps(app)?;
    report_unreadable(app, &*app.refresh()?)?;
    app.recent_sales.drop_expired(app.now());
    app.proven_secrets.save(&app.store)?;
    let counts = std::mem::take(&mut *app.ignored_deliveries.lock());
    if counts.is_empty() {
        return Ok(());
    }
    app.store.write(|db| {
        for (&(company, outcome), &count) in &counts {
            events::count_ignored_deliveries(db, company, outcome, count)?;
        }
        Ok(())
    })
}

/// Keeps a finding open for each company whose settings cannot be read.
fn report_unreadable(app: &App, directory: &Directory) -> Result<()> {
    let kind = FindingKind::SettingsUnreadable;
    let open = app.store.read(|db| findings::of_kind(db, SERVER, kind))?;
    let is_unreadable = |slug: &str| directory.unreadable_by_slug(slug).is_some();
    if open.len() == directory.unreadable.len() && open.iter().all(|finding| is_unreadable(&finding.subject)) {
        return Ok(());
    }
    app.store.write(|db| {
        for finding in open.iter().filter(|finding| !is_unreadable(&finding.subject)) {
            findings::close(db, SERVER, kind, &finding.subject)?;
        }
        for company in &directory.unreadable {
            tracing::error!(company = company.slug, cause = company.cause, "the settings cannot be read");
            let day = lisbon().to_datetime(db.now).date();
            let args = args([("slug", &company.slug)]);
            findings::open(db, &NewFinding::new(SERVER, kind, &company.slug, day, args))?;
        }
        Ok(())
    })
}

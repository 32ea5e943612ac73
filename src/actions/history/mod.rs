//! Starting and stopping an audit of a company's past, and acting on what it finds.

mod files;
pub mod report;
pub mod requests;

use jiff::ToSpan;
use jiff::civil::Date;

pub use self::files::start_with_files;
use crate::app::{ActionResult, App, Company};
use crate::fiscal::calendar::{self, Month};
use crate::job_kind::{JobKind, Lane};
use crate::queue::lanes;
use crate::refusal::Refusal;
use crate::store::Db;
use crate::store::access::audit;
use crate::store::history::{self, History, Stage, entries, inputs};
use crate::store::review::problems;
use crate::work::history::days_read;

pub const MAX_MONTHS: i32 = 24;

/// The days whose payments are audited, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub from: Date,
    pub to: Date,
}

impl Period {
    /// The twelve whole months before the start date, and its own month up to the day before.
    pub fn usual(company: &Company) -> Self {
        Self::year_until(company.policy().start_date.min(company.today()) - 1.day())
    }

    /// The twelve whole months before that day's, and its own up to it.
    pub fn year_until(to: Date) -> Self {
        Self { from: Month::of(to).plus(-12).first_day(), to }
    }

    /// Days that are still to come are left out.
    fn checked(self, today: Date) -> Result<Self, Refusal> {
        let to = self.to.min(today);
        if self.from > to {
            return Err(Refusal::PastPeriodEmpty.in_field("from"));
        }
        // Stripe has no older payment, and the days before it must be within the calendar.
        if self.from.year() < 2011 || self.from + MAX_MONTHS.months() <= to {
            return Err(Refusal::PastPeriodTooLong { limit: MAX_MONTHS }.in_field("from"));
        }
        Ok(Self { to, ..self })
    }
}

/// Queues an audit against the provider. One of the same period that is under way, or that gave up, goes on instead.
pub fn start(app: &App, actor: &str, company: &Company, period: Period) -> ActionResult<()> {
    if company.provider().is_err() {
        return Err(Refusal::PastWithoutProvider.into());
    }
    let period = period.checked(company.today())?;
    app.try_write(|db| {
        let is_the_same = |earlier: &History| {
            let is_unfinished = earlier.is_running() || earlier.failure.is_some();
            is_unfinished && earlier.files_until.is_none() && (earlier.from, earlier.to) == (period.from, period.to)
        };
        if let Some(earlier) = history::get(db, company.id)?.filter(is_the_same) {
            return go_on(db, company, earlier);
        }
        let new = begin(db, actor, company, period)?;
        let stage = Stage::ListingDocuments { from: *days_read(&new).start(), page: 1 };
        go_on(db, company, History { stage, ..new })
    })
}

/// Has an audit that gave up go on from where it was.
pub fn resume(app: &App, company: &Company) -> ActionResult<()> {
    app.try_write(|db| match history::get(db, company.id)? {
        Some(failed) if failed.failure.is_some() => go_on(db, company, failed),
        _ => Ok(()),
    })
}

/// Ends an audit that is under way, and withdraws the links and sales that are still to be done.
pub fn stop(app: &App, actor: &str, company: &Company) -> ActionResult<()> {
    app.try_write(|db| {
        let is_running = history::get(db, company.id)?.is_some_and(|history| history.is_running());
        let withdrawn = entries::withdraw_requests(db, company.id)?;
        if is_running || withdrawn > 0 {
            history::stop_unfinished(db, company.id)?;
            audit::record(db, actor, Some(company.id), "history_stopped", "")?;
        }
        Ok(())
    })
}

fn refuse_unless_ready(db: &Db, company: &Company) -> ActionResult<()> {
    company.refuse_if_archived()?;
    if company.live.is_none() {
        return Err(Refusal::PastWithoutStripe.into());
    }
    if problems::awaits_takeover(db)? {
        return Err(Refusal::TakeoverFirst.into());
    }
    Ok(())
}

fn refuse_if_busy(db: &Db, company: &Company) -> ActionResult<()> {
    refuse_unless_ready(db, company)?;
    let is_running = history::get(db, company.id)?.is_some_and(|earlier| earlier.is_running());
    if is_running || entries::count_requests(db, company.id)? > 0 {
        return Err(Refusal::PastBusy.into());
    }
    Ok(())
}

/// Puts a new audit in the place of the last.
fn begin(db: &Db, actor: &str, company: &Company, period: Period) -> ActionResult<History> {
    refuse_if_busy(db, company)?;
    let new = History {
        number: history::get(db, company.id)?.map_or(1, |earlier| earlier.number + 1),
        from: period.from,
        to: period.to,
        started_at: db.now,
        started_by: actor.to_owned(),
        files_until: None,
        files_in_doubt: 0,
        account: String::new(),
        stage: Stage::Receiving,
        failures: 0,
        failure: None,
        unreadable: Default::default(),
    };
    inputs::clear(db, company.id)?;
    entries::clear(db, company.id)?;
    history::save(db, company.id, &new)?;
    let days = format!("{} - {}", calendar::portuguese(period.from), calendar::portuguese(period.to));
    audit::record(db, actor, Some(company.id), "history_started", &days)?;
    Ok(new)
}

fn go_on(db: &Db, company: &Company, history: History) -> ActionResult<()> {
    history::save(db, company.id, &History { failures: 0, failure: None, ..history })?;
    wake(db, company, JobKind::History)
}

fn wake(db: &Db, company: &Company, kind: JobKind) -> ActionResult<()> {
    refuse_unless_ready(db, company)?;
    lanes::define(db, Lane::History.of(company.id), 1, false)?;
    Ok(kind.wake(db, company.id, "", db.now)?)
}

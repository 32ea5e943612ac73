//! Audits a company's past. It records no sale and writes to no provider: only a person's later request does.
//!
//! Each run takes one small step and commits it, so a restart loses one step at most.

mod documents;
mod judging;
mod payments;
pub(super) mod requests;

use std::ops::RangeInclusive;

use anyhow::Result;
use jiff::ToSpan;
use jiff::civil::Date;

use super::error::MAX_ATTEMPTS;
use super::{JobError, JobResult, Run};
use crate::fiscal::matching::MAX_DAYS_LATE;
use crate::job_kind::JobKind;
use crate::net::{Cause, Failure};
use crate::queue::{self, Next, jobs};
use crate::store::history::{self, History, Stage};
use crate::store::{CompanyId, Db};
use crate::words;

const MAX_FAILURES: u32 = 6;

/// The days whose payments are read. Those beside the period explain the documents at its edges.
pub fn days_read(history: &History) -> RangeInclusive<Date> {
    history.from - MAX_DAYS_LATE.days()..=history.to + MAX_DAYS_LATE.days()
}

/// Whether its job has used up its attempts on a fault of the server's own.
pub fn has_given_up(db: &Db, company: CompanyId) -> Result<bool> {
    let job = jobs::find(db, company.into(), JobKind::History.into(), "")?;
    Ok(job.is_some_and(|job| job.attempts >= MAX_ATTEMPTS))
}

/// A service's failure is recorded in the audit. Raised as the company's problem, it would alarm its reviewer.
pub(super) fn run(run: Run) -> JobResult<Next> {
    let Run { app, company, job } = run;
    let Some(mut history) = run.read(|db| history::get(db, company.id))?.filter(History::is_running) else {
        return Ok(Next::Done);
    };
    let failure = match step(run, history.clone()) {
        Ok(()) => return Ok(Next::Again(app.now())),
        Err(JobError::Upstream(failure)) => failure,
        Err(error) => return Err(error),
    };
    let Failure { service, cause, .. } = failure;
    history.failures += 1;
    let mut wait = queue::backoff(app.config.retry_wait, history.failures, job.id as u64);
    match cause {
        Cause::Throttled(asked) => {
            wait = asked.unwrap_or(wait);
            history.failures -= 1;
        }
        Cause::NoAnswer | Cause::Unreachable if history.failures < MAX_FAILURES => {}
        _ => history.failure = Some(words::args([("service", &service), ("cause", &<&str>::from(cause))])),
    }
    run.write(|db| {
        if !history::is_current(db, company.id, &history)? {
            return Ok(());
        }
        history::save(db, company.id, &history)
    })?;
    Ok(Next::Again(app.now() + wait))
}

fn step(run: Run, history: History) -> JobResult<()> {
    match history.stage.clone() {
        Stage::ListingDocuments { from, page } => documents::list(run, history, from, page),
        Stage::ReadingCredits => documents::seek_an_invoice(run, history),
        Stage::ListingInvoices(after) => payments::list_invoices(run, history, after.as_deref()),
        Stage::ListingPayments(after) => payments::list_payments(run, history, after.as_deref()),
        Stage::ReadingPayments => payments::read_some(run, history),
        Stage::Matching => judging::run(run, history),
        Stage::Receiving | Stage::Finished | Stage::Stopped => Ok(()),
    }
}

/// Saves a step's findings with the audit's new stage, unless a person has stopped it or started another.
fn commit(run: Run, history: History, change: impl FnOnce(&Db) -> Result<()>) -> JobResult<()> {
    let company = run.company.id;
    Ok(run.write(|db| {
        if !history::is_current(db, company, &history)? {
            return Ok(());
        }
        change(db)?;
        history::save(db, company, &History { failures: 0, ..history })
    })?)
}

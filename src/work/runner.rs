//! Runs one job and records how it ended. Here a failure becomes the company's problem, or the job's own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::accounts::{self, AccountShared};
use super::kind::Lane;
use super::{JobKind, Run, credit, issue, read_sale, reversals};
use crate::app::{App, Company};
use crate::net::{Cause, Failure, Service};
use crate::queue::{self, Job, Next, jobs, lanes};
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::review::problems::{self, ProblemCode};
use crate::store::{CompanyId, Db, SERVER};
use crate::words;

pub const MAX_ATTEMPTS: u32 = 8;

/// What a failed run means.
enum Setback {
    /// The whole lane backs off, and the job spends no attempt.
    Problem(ProblemCode, String),
    /// The key lacks a permission that only this kind of job needs.
    Forbidden(String),
    /// The lane waits for as long as it was asked to, or else backs off.
    Throttled(Option<Duration>),
    /// The job's own failure, with what was said about it.
    Attempt(String),
}

pub fn run(app: &App, job: &Job) -> Result<()> {
    let kind: JobKind = job.kind.parse()?;
    let owner = CompanyId::from(job.lane.owner);
    let company = (owner != SERVER).then(|| app.company(owner)).transpose()?;
    let company = company.as_deref();
    let slug = company.map(|company| company.settings.slug.as_str());
    let _span = tracing::info_span!("job", company = slug, %kind, subject = job.subject).entered();

    let limited = company.filter(|_| kind.lane() == Lane::Provider);
    if let Some(wait) = limited.and_then(|company| company.rate_limiter.wait_to_start()) {
        return app.store.write(|db| set_back(db, app, job, kind, &Setback::Throttled(Some(wait))));
    }
    let answers = |service| company.map_or(0, |company| company.traffic.calls(service, true));
    let before = [Service::Stripe, Service::Provider].map(|service| (service, answers(service)));
    let result = catch_unwind(AssertUnwindSafe(|| perform(app, company, job, kind)));
    match result.unwrap_or_else(|_| Err(anyhow!("the job panicked"))) {
        Ok(next) => {
            let reached = before.into_iter().filter(|&(service, count)| answers(service) > count);
            let reached: Vec<Service> = reached.map(|(service, _)| service).collect();
            app.store.write(|db| succeed(db, job, kind, next, &reached))
        }
        Err(error) => {
            tracing::warn!(error = format!("{error:#}"), "failed");
            let setback = classify(company, &error);
            app.store.write(|db| set_back(db, app, job, kind, &setback))
        }
    }
}

fn perform(app: &App, company: Option<&Company>, job: &Job, kind: JobKind) -> Result<Next> {
    let run = || company.map(|company| Run { app, company, job }).ok_or_else(|| anyhow!("the job has no company"));
    match kind {
        JobKind::Invoice => read_sale::invoice(run()?),
        JobKind::Payment => read_sale::payment(run()?),
        JobKind::Checkout => read_sale::checkout(run()?),
        JobKind::Refunds => reversals::refunds(run()?),
        JobKind::Dispute => reversals::dispute(run()?),
        JobKind::CreditNotes => reversals::credit_notes(run()?),
        JobKind::Deauthorised => accounts::deauthorised(run()?),
        JobKind::Rehearsal => super::rehearsal::run(run()?),
        JobKind::Subscription => super::subscriptions::read(run()?),
        JobKind::Subscriptions => super::subscriptions::import(run()?),
        JobKind::SweepEvents => super::sweep::events::run(run()?),
        JobKind::SweepMovements => super::sweep::movements::run(run()?),
        JobKind::Payout => super::sweep::payouts::run(run()?),
        JobKind::Compare => super::compare::run(run()?),
        JobKind::CheckSeries => super::sweep::series::run(run()?),
        JobKind::Alerts => super::alerts::run(app),
        JobKind::BuyerNotice => super::buyer_notices::run(app, job),
        JobKind::Issue => issue::run(run()?),
        JobKind::Credit => credit::run(run()?),
        JobKind::Backup => super::backup::run(app),
        JobKind::Prune => super::prune::run(app, job),
    }
}

fn failed_job(job: &Job) -> String {
    format!("{} {}", job.kind, job.subject)
}

/// A periodic job that is done comes round again. A service that answered has no problem any more.
fn succeed(db: &Db, job: &Job, kind: JobKind, next: Next, reached: &[Service]) -> Result<()> {
    use ProblemCode::*;
    for service in reached {
        let cured: &[ProblemCode] = match (service, kind) {
            (Service::Provider, JobKind::Issue | JobKind::Credit) => {
                &[ProviderCredentialsRejected, ProviderUnavailable, ProviderQuota, AccountShared]
            }
            // A sale that the quota stops keeps its place at the head of the lane, so none is waiting.
            (Service::Provider, _) => &[ProviderCredentialsRejected, ProviderUnavailable, ProviderQuota],
            _ => &[StripeCredentialsRejected, StripeUnavailable],
        };
        cured.iter().try_for_each(|&code| problems::clear(db, job.lane.owner.into(), code, &job.kind))?;
        lanes::forgive(db, job.lane)?;
    }
    findings::close(db, job.lane.owner.into(), FindingKind::JobFailed, &failed_job(job))?;
    let next = kind.period().filter(|_| next == Next::Done).map_or(next, |period| Next::Again(db.now + period));
    jobs::finish(db, job, next)
}

fn classify(company: Option<&Company>, error: &anyhow::Error) -> Setback {
    if error.is::<AccountShared>() {
        return Setback::Problem(ProblemCode::AccountShared, String::new());
    }
    let (Some(company), Some(failure)) = (company, error.downcast_ref::<Failure>()) else {
        return Setback::Attempt(format!("{error:#}"));
    };
    // An outage and a sale that breaks the service look alike, until something else is asked.
    let probed = match (failure.cause, failure.service) {
        (Cause::NoAnswer, Service::Stripe) => company.stripe.probe().err(),
        (Cause::NoAnswer, Service::Provider) => company.provider().and_then(|provider| provider.probe()).err(),
        _ => None,
    };
    let is_outage = probed.is_some();
    let Failure { service, cause, detail } = probed.unwrap_or_else(|| failure.clone());
    let code = match (service, cause) {
        (Service::Ecb, _) => None,
        (_, Cause::Throttled(wait)) => return Setback::Throttled(wait),
        (Service::Stripe, Cause::Permission) => return Setback::Forbidden(detail),
        (Service::Stripe, Cause::Credentials) => Some(ProblemCode::StripeCredentialsRejected),
        (Service::Provider, Cause::Credentials | Cause::Permission) => Some(ProblemCode::ProviderCredentialsRejected),
        (Service::Provider, Cause::Quota) => Some(ProblemCode::ProviderQuota),
        (Service::Stripe, _) if is_outage || cause == Cause::Unreachable => Some(ProblemCode::StripeUnavailable),
        (Service::Provider, _) if is_outage || cause == Cause::Unreachable => Some(ProblemCode::ProviderUnavailable),
        _ => None,
    };
    match code {
        Some(code) => Setback::Problem(code, detail),
        None => Setback::Attempt(format!("{failure}: {detail}")),
    }
}

fn set_back(db: &Db, app: &App, job: &Job, kind: JobKind, setback: &Setback) -> Result<()> {
    let first_wait = app.config.retry_wait;
    let retry = Next::Retry(db.now + queue::backoff(first_wait, job.attempts + 1, job.id as u64));
    let next = match setback {
        Setback::Problem(code, detail) => {
            problems::raise(db, job.lane.owner.into(), *code, None, detail)?;
            lanes::strike(db, job.lane, first_wait).map(|()| Next::Keep)?
        }
        Setback::Forbidden(detail) => {
            let code = ProblemCode::StripeCredentialsRejected;
            problems::raise(db, job.lane.owner.into(), code, Some(&job.kind), detail).map(|()| retry)?
        }
        Setback::Throttled(Some(wait)) => lanes::hold(db, job.lane, db.now + *wait).map(|()| Next::Keep)?,
        Setback::Throttled(None) => lanes::strike(db, job.lane, first_wait).map(|()| Next::Keep)?,
        Setback::Attempt(detail) => {
            let is_last = job.attempts + 1 >= MAX_ATTEMPTS;
            let next = if is_last { give_up(db, job, kind)? } else { retry };
            match kind {
                JobKind::Issue => issue::attempt_failed(db, job, detail, is_last)?,
                JobKind::Credit => credit::attempt_failed(db, job, detail, is_last)?,
                _ => {}
            }
            next
        }
    };
    jobs::finish(db, job, next)
}

/// A sale or a refund goes to review by itself; any other job that gives up is shown as a finding.
fn give_up(db: &Db, job: &Job, kind: JobKind) -> Result<Next> {
    if matches!(kind, JobKind::Issue | JobKind::Credit) {
        return Ok(Next::Done);
    }
    let finding = NewFinding {
        company_id: job.lane.owner.into(),
        kind: FindingKind::JobFailed,
        subject: &failed_job(job),
        sale_id: None,
        day: jiff::tz::TimeZone::UTC.to_datetime(job.rank).date(),
        args: words::args([("job", &job.kind), ("object", &job.subject)]),
    };
    findings::open(db, &finding)?;
    Ok(kind.period().map_or(Next::Failed, |period| Next::Again(db.now + period)))
}

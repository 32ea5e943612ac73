//! Runs one job and records how it ended. Here a failure becomes the company's problem, or the job's own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use anyhow::{Result, anyhow};
use jiff::tz::TimeZone;

use super::error::{FailedAttempt, MAX_ATTEMPTS};
use super::{JobError, JobResult, Run, accounts, clock_check, credit, issue, read_sale, reversals, thresholds};
use crate::app::{App, Company};
use crate::fiscal::Reason;
use crate::job_kind::{JobKind, Lane};
use crate::net::{Cause, Failure, Service};
use crate::queue::{self, Job, Next, jobs, lanes};
use crate::store::firm::stored_times;
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::review::problems::{self, ProblemCode};
use crate::store::{CompanyId, Db, SERVER};
use crate::words::args;

struct Success {
    next: Next,
    /// The services that answered during the run.
    reached: Vec<Service>,
}

/// What a failed run means.
enum Setback {
    /// The whole lane backs off, and the job spends no attempt.
    Problem(ProblemCode, String),
    /// The same, for a problem of the whole server.
    ServerProblem(ProblemCode, String),
    /// The key lacks a permission that only this kind of job needs.
    Forbidden(String),
    /// The lane waits for as long as it was asked to, or else backs off.
    Throttled(Option<Duration>),
    Attempt(FailedAttempt),
}

pub fn run(app: &App, job: &Job) -> Result<()> {
    let Ok(kind) = job.kind.parse::<JobKind>() else {
        tracing::error!(kind = job.kind, "this version does not know that kind of job");
        return app.store.write(|db| abandon(db, job));
    };
    clock_check::follow_jumps(app)?;
    let began_at = app.now();
    let owner = CompanyId::from(job.lane.owner);
    let directory = app.refresh()?;
    let company = directory.by_id(owner).map(|company| &**company);
    let slug = company.map(|company| company.settings.slug.as_str());
    let _span = tracing::info_span!("job", company = slug, %kind, subject = job.subject).entered();

    let ending = match obstacle(app, owner, company, kind)? {
        Some(setback) => Err(setback),
        None => attempt(app, company, job, kind),
    };
    app.store.write(|db| {
        stored_times::note(db, began_at.max(db.now))?;
        match &ending {
            Ok(success) => succeed(db, job, kind, success),
            Err(setback) => set_back(db, app, job, kind, setback),
        }
    })
}

/// Why the job cannot start now.
fn obstacle(app: &App, owner: CompanyId, company: Option<&Company>, kind: JobKind) -> Result<Option<Setback>> {
    let Some(company) = company else {
        // Its settings cannot be read. Its lanes back off until they are saved again.
        return Ok((owner != SERVER).then_some(Setback::Throttled(None)));
    };
    if !matches!(kind.lane(), Lane::Provider | Lane::Access | Lane::Selftest | Lane::History) {
        return Ok(None);
    }
    // Not even reads: renewing a token here could spend the one that the other server holds.
    if app.store.read(problems::awaits_takeover)? {
        return Ok(Some(Setback::Throttled(None)));
    }
    Ok(company.rate_limiter.wait_to_start().map(|wait| Setback::Throttled(Some(wait))))
}

fn attempt(app: &App, company: Option<&Company>, job: &Job, kind: JobKind) -> Result<Success, Setback> {
    let answers_before = answers(company);
    let outcome = catch_unwind(AssertUnwindSafe(|| perform(app, company, job, kind)));
    let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("the job panicked").into()));
    let next = outcome.map_err(|error| classify(company, error))?;
    let answers_now = answers(company).into_iter().zip(answers_before);
    let reached = answers_now.filter(|(now, before)| now != before).map(|(now, _)| now.0).collect();
    Ok(Success { next, reached })
}

/// How many of the company's calls each service has answered.
fn answers(company: Option<&Company>) -> [(Service, u64); 2] {
    [Service::Stripe, Service::Provider]
        .map(|service| (service, company.map_or(0, |company| company.traffic.calls(service, true))))
}

fn perform(app: &App, company: Option<&Company>, job: &Job, kind: JobKind) -> JobResult<Next> {
    if let Some(company) = company {
        clock_check::before_job(app, company, kind.lane() == Lane::Provider)?;
    }
    let run = company.map(|company| Run { app, company, job }).ok_or_else(|| anyhow!("the job has no company"));
    match kind {
        JobKind::Invoice => read_sale::invoice(run?),
        JobKind::Payment => read_sale::payment(run?),
        JobKind::Checkout => read_sale::checkout(run?),
        JobKind::Refunds => reversals::refunds(run?),
        JobKind::Refund => reversals::refund(run?),
        JobKind::Dispute => reversals::dispute(run?),
        JobKind::CreditNotes => reversals::credit_notes(run?),
        JobKind::Deauthorised => accounts::deauthorised(run?),
        JobKind::Rehearsal => super::rehearsal::run(run?),
        JobKind::History => super::history::run(run?),
        JobKind::HistoryRequests => thresholds::with_warnings(run?, super::history::requests::run),
        JobKind::Selftest => super::selftest::run(run?),
        JobKind::RecheckSkipped => super::recheck_skipped::run(run?),
        JobKind::Subscription => super::subscriptions::read(run?),
        JobKind::Subscriptions => super::subscriptions::import(run?),
        JobKind::SweepEvents => super::sweep::events::run(run?),
        JobKind::SweepMovements => super::sweep::movements::run(run?),
        JobKind::SweepInvoices => super::sweep::invoices::run(run?),
        JobKind::Payout => super::sweep::payouts::run(run?),
        JobKind::Compare => thresholds::with_warnings(run?, super::compare::run),
        JobKind::ClassifySales => thresholds::with_warnings(run?, thresholds::classify_sales),
        JobKind::KeepAccess => super::keep_access::run(run?),
        JobKind::PrepareReturns => super::returns::run(run?),
        JobKind::CheckSeries => super::sweep::series::run(run?),
        JobKind::Issue => thresholds::with_warnings(run?, issue::run),
        JobKind::VatCheck => Ok(super::vat_proof::question::run(app, job)?),
        JobKind::Credit => thresholds::with_warnings(run?, credit::run),
        JobKind::Alerts => Ok(super::alerts::run(app)?),
        JobKind::BuyerNotice => super::buyer_notices::run(app, job),
        JobKind::OwnerSummary => Ok(super::owner_summary::run(app, job)?),
        JobKind::Backup => Ok(super::backup::run(app)?),
        JobKind::Prune => Ok(super::prune::run(app, job)?),
    }
}

/// A periodic job that is done comes round again. A service that answered has no problem any more.
fn succeed(db: &Db, job: &Job, kind: JobKind, success: &Success) -> Result<()> {
    let company = CompanyId::from(job.lane.owner);
    for service in &success.reached {
        let cured = match service {
            Service::Provider => [ProblemCode::ProviderCredentialsRejected, ProblemCode::ProviderUnavailable],
            Service::Stripe | Service::Ecb | Service::Vies => {
                [ProblemCode::StripeCredentialsRejected, ProblemCode::StripeUnavailable]
            }
        };
        for code in cured {
            problems::clear(db, company, code, &job.kind)?;
        }
        lanes::end_back_off(db, job.lane)?;
    }
    findings::close(db, company, FindingKind::JobFailed, &finding_subject(job))?;
    let next = match kind.period() {
        Some(period) if success.next == Next::Done => Next::Again(db.now + period),
        _ => success.next,
    };
    jobs::finish(db, job, next)?;
    if kind.lane() == Lane::Provider {
        end_problems_that_block_nothing(db, company)?;
    }
    Ok(())
}

/// A read says nothing about the quota, so only a document that is issued ends that problem. It also ends once no
/// sale or refund waits any more, since a job that it blocks stays due.
fn end_problems_that_block_nothing(db: &Db, company: CompanyId) -> Result<()> {
    if !problems::of_company(db, company)?.contains(&ProblemCode::ProviderQuota) {
        return Ok(());
    }
    if jobs::any_due(db, Lane::Provider.of(company), &[JobKind::Issue.into(), JobKind::Credit.into()])? {
        return Ok(());
    }
    problems::clear(db, company, ProblemCode::ProviderQuota, "")
}

fn classify(company: Option<&Company>, error: JobError) -> Setback {
    match error {
        JobError::AccountShared(refusal) => {
            tracing::warn!(error = %refusal, "failed");
            Setback::Problem(ProblemCode::AccountShared, String::new())
        }
        JobError::AnothersAccount(_) => {
            tracing::warn!("the provider's account has another NIF");
            Setback::Problem(ProblemCode::ProviderNifDiffers, String::new())
        }
        JobError::StopsServer(code, detail) => {
            tracing::error!(problem = %code, detail, "nothing is being issued");
            Setback::ServerProblem(code, detail)
        }
        JobError::Internal(error) => {
            let detail = format!("{error:#}");
            tracing::warn!(error = detail, "failed");
            Setback::Attempt(FailedAttempt { reason: Reason::InternalError, detail })
        }
        JobError::Upstream(failure) => {
            tracing::warn!(error = %failure, "failed");
            match company {
                Some(company) => classify_failure(company, failure),
                None => failed_attempt(&failure),
            }
        }
    }
}

fn classify_failure(company: &Company, failure: Failure) -> Setback {
    company.traffic.record_last_reply(&failure);
    // An outage and a sale that breaks the service look alike, until something else is asked.
    let may_be_about_one_sale =
        matches!(failure.cause, Cause::NoAnswer | Cause::NotSent | Cause::Refused | Cause::NotFound);
    let probe = match failure.service {
        Service::Stripe if may_be_about_one_sale => company.stripe.probe(),
        Service::Provider if may_be_about_one_sale => company.provider().and_then(|provider| provider.probe()),
        _ => Ok(()),
    };
    let is_outage = probe.is_err() || failure.cause == Cause::Unreachable;
    let failure = probe.err().unwrap_or(failure);
    let code = match (failure.service, failure.cause) {
        (Service::Ecb | Service::Vies, _) => return failed_attempt(&failure),
        (_, Cause::Throttled(wait)) => return Setback::Throttled(wait),
        (Service::Stripe, Cause::Permission) => return Setback::Forbidden(failure.detail),
        (Service::Stripe, Cause::Credentials) => ProblemCode::StripeCredentialsRejected,
        (Service::Provider, Cause::Credentials | Cause::Permission) => ProblemCode::ProviderCredentialsRejected,
        (Service::Provider, Cause::Quota) => ProblemCode::ProviderQuota,
        (Service::Stripe, _) if is_outage => ProblemCode::StripeUnavailable,
        (Service::Provider, _) if is_outage => ProblemCode::ProviderUnavailable,
        _ => return failed_attempt(&failure),
    };
    Setback::Problem(code, failure.detail)
}

fn failed_attempt(failure: &Failure) -> Setback {
    let reason = match failure.service {
        Service::Provider => Reason::ProviderFailed,
        Service::Stripe => Reason::StripeFailed,
        // The last attempt goes on without a rate, so the ECB never sends a sale to review by failing.
        Service::Ecb | Service::Vies => Reason::InternalError,
    };
    Setback::Attempt(FailedAttempt { reason, detail: format!("{failure}: {}", failure.detail) })
}

fn set_back(db: &Db, app: &App, job: &Job, kind: JobKind, setback: &Setback) -> Result<()> {
    let company = CompanyId::from(job.lane.owner);
    let first_wait = app.config.retry_wait;
    let retry = Next::Retry(db.now + queue::backoff(first_wait, job.attempts + 1, job.id as u64));
    match setback {
        Setback::Problem(code, detail) => {
            if let Some(alternative) = code.alternative() {
                problems::clear(db, company, alternative, "")?;
            }
            problems::raise(db, company, *code, None, detail)?;
            lanes::back_off(db, job.lane, first_wait)?;
            jobs::finish(db, job, Next::Keep)
        }
        Setback::ServerProblem(code, detail) => {
            problems::raise(db, SERVER, *code, None, detail)?;
            lanes::back_off(db, job.lane, first_wait)?;
            jobs::finish(db, job, Next::Keep)
        }
        Setback::Forbidden(detail) => {
            problems::raise(db, company, ProblemCode::StripeCredentialsRejected, Some(&job.kind), detail)?;
            jobs::finish(db, job, retry)
        }
        Setback::Throttled(wait) => {
            match wait {
                Some(wait) => lanes::hold(db, job.lane, db.now + *wait)?,
                None => lanes::back_off(db, job.lane, first_wait)?,
            }
            jobs::finish(db, job, Next::Keep)
        }
        Setback::Attempt(attempt) => {
            let is_last = job.attempts + 1 >= MAX_ATTEMPTS;
            match kind {
                JobKind::Issue => issue::attempt_failed(db, job, attempt, is_last)?,
                JobKind::Credit => credit::attempt_failed(db, job, attempt, is_last)?,
                _ => {}
            }
            let next = if is_last { give_up(db, job, kind)? } else { retry };
            jobs::finish(db, job, next)
        }
    }
}

/// A sale or a refund has gone to review. Any other job that gives up is shown as a finding.
fn give_up(db: &Db, job: &Job, kind: JobKind) -> Result<Next> {
    if matches!(kind, JobKind::Issue | JobKind::Credit) {
        return Ok(Next::Done);
    }
    report_failed_job(db, job)?;
    Ok(kind.period().map_or(Next::Failed, |period| Next::Again(db.now + period)))
}

/// Sets aside a job that cannot be run at all, so that it does not hold up its lane.
fn abandon(db: &Db, job: &Job) -> Result<()> {
    report_failed_job(db, job)?;
    jobs::finish(db, job, Next::Failed)
}

fn report_failed_job(db: &Db, job: &Job) -> Result<()> {
    let finding = NewFinding {
        company_id: job.lane.owner.into(),
        kind: FindingKind::JobFailed,
        subject: &finding_subject(job),
        sale_id: None,
        day: TimeZone::UTC.to_datetime(job.rank).date(),
        document: None,
        args: args([("job", &job.kind), ("object", &job.subject)]),
    };
    findings::open(db, &finding)
}

fn finding_subject(job: &Job) -> String {
    format!("{} {}", job.kind, job.subject)
}

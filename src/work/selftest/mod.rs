//! Tries a company's real accounts with reads, and with drafts that are created, read back and deleted.
//!
//! It never finalises, e-mails or issues a receipt. Each run takes one step, and knows the provider only by its trait.

mod cleanup;
mod drafts;
mod issued;
mod samples;
mod search;

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use strum::IntoEnumIterator;

use super::{JobError, JobResult, Run};
use crate::app::Settings;
use crate::net::{Cause, Failure};
use crate::provider::Provider;
use crate::queue::{self, Next};
use crate::store::firm::selftests::{self, Clearance, Outcome, Selftest, Step, Verdict};
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::{CompanyId, Db};
use crate::words::{Args, args};

/// After this the remaining checks are left out, and the test fails.
pub const MAX_DURATION: Duration = Duration::from_secs(30 * 60);
const MAX_FAILURES: u32 = 3;
/// For a 429 that does not say how long to wait.
const THROTTLED_WAIT: Duration = Duration::from_secs(60);

/// One run of the test.
struct Tester<'a> {
    run: Run<'a>,
    test: Selftest,
    step: Step,
}

enum Progress {
    Done(Outcome),
    /// The step has no verdict of its own to give.
    Silent,
    /// The step goes on at that time.
    Wait(Timestamp),
}

/// A service's failure is a check's verdict. Raised as the company's problem, it would hold up real sales.
pub(super) fn run(run: Run) -> JobResult<Next> {
    let Some(test) = run.read(|db| selftests::get(db, run.company.id))? else { return Ok(Next::Done) };
    let Some(step) = test.step else { return Ok(Next::Done) };
    let mut tester = Tester { run, test, step };
    let resume_at = tester.advance()?;
    tester.save()?;
    Ok(if tester.test.is_running() { Next::Again(resume_at) } else { Next::Done })
}

/// Whether the account in these settings may be set to finalise.
pub fn clearance(db: &Db, company: CompanyId, settings: &Settings) -> Result<Clearance> {
    match settings.provider_account() {
        Some(account) => selftests::clearance(db, company, &account),
        None => Ok(Clearance::Untested),
    }
}

/// Keeps a finding open while a company is active with neither a pass nor an override.
pub fn remind(db: &Db, company: CompanyId, settings: &Settings) -> Result<()> {
    let clearance = clearance(db, company, settings)?;
    let is_due = settings.active && !clearance.allows_finalising();
    let args = args([("state", &<&str>::from(clearance))]);
    let today = settings.policy.day_of(db.now);
    findings::set(db, is_due, &NewFinding::new(company, FindingKind::SelftestDue, "", today, args))
}

impl<'a> Tester<'a> {
    /// Returns when to run again.
    fn advance(&mut self) -> JobResult<Timestamp> {
        let now = self.now();
        if self.step != Step::Cleanup
            && let Some(message) = self.reason_to_stop()
        {
            self.stop(self.outcome(Verdict::Failed, message, Args::new()));
            return Ok(now);
        }
        match self.perform() {
            Ok(Progress::Done(outcome)) => self.conclude(outcome),
            Ok(Progress::Silent) => self.move_on(),
            Ok(Progress::Wait(time)) => return Ok(time),
            Err(JobError::Upstream(failure)) => return Ok(self.after_failure(failure)),
            Err(error) => return Err(error),
        }
        Ok(now)
    }

    fn reason_to_stop(&self) -> Option<&'static str> {
        if !self.has_same_account() {
            return Some("selftest-account-changed");
        }
        // If it was the provider's doing, each further draft would be issued too.
        if !self.test.finalised.is_empty() {
            return Some("selftest-interrupted");
        }
        self.is_overdue().then_some("selftest-overdue")
    }

    fn perform(&mut self) -> JobResult<Progress> {
        match self.step {
            Step::Stripe => self.check_stripe(),
            Step::Settings => self.check_settings(),
            Step::Draft => self.check_draft(),
            Step::Search => self.check_search(),
            Step::Price => self.check_price(),
            Step::Rounding => self.check_rounding(),
            Step::Taxes => self.check_taxes(),
            Step::Exemption => self.check_exemption(),
            Step::ForeignConsumer => self.check_foreign_consumer(),
            Step::EuBusiness => self.check_eu_business(),
            Step::RepeatedKey => self.check_repeated_key(),
            Step::Particulars => self.check_particulars(),
            Step::Issued => self.check_issued(),
            Step::Pdf => self.check_pdf(),
            Step::OldDate => self.check_old_date(),
            Step::CreditNote => self.check_credit_note(),
            Step::Cleanup => self.clean_up(),
        }
    }

    fn check_stripe(&self) -> JobResult<Progress> {
        let missing = self.run.company.stripe.permissions()?.missing();
        if missing.is_empty() {
            return self.done(Verdict::Passed, "selftest-stripe-passed", Args::new());
        }
        let names: Vec<String> = missing.iter().map(ToString::to_string).collect();
        self.done(Verdict::Failed, "selftest-stripe-lacks", args([("names", &names.join(", "))]))
    }

    fn check_settings(&self) -> JobResult<Progress> {
        let company = self.run.company;
        let reasons = company.unusable(&*company.catalog_within(Duration::ZERO)?);
        if reasons.is_empty() {
            return self.done(Verdict::Passed, "selftest-settings-passed", Args::new());
        }
        let outcome = self.outcome(Verdict::Failed, "selftest-settings-unusable", Args::new());
        Ok(Progress::Done(Outcome { reasons, ..outcome }))
    }

    /// Returns when to run again. The step starts afresh then, and the clean-up deletes what it left.
    fn after_failure(&mut self, failure: Failure) -> Timestamp {
        let now = self.now();
        self.run.company.traffic.record_last_reply(&failure);
        let is_silence = matches!(failure.cause, Cause::NoAnswer | Cause::NotSent | Cause::Unreachable);
        if let Cause::Throttled(wait) = failure.cause
            && !self.is_overdue()
        {
            return now + wait.unwrap_or(THROTTLED_WAIT);
        }
        self.test.failures += 1;
        if is_silence && self.test.failures < MAX_FAILURES {
            return now + queue::backoff(self.run.app.config.retry_wait, self.test.failures, self.run.job.id as u64);
        }
        let outcome = match self.step {
            Step::Cleanup => self.left_behind(failure.detail),
            _ => self.failed(failure),
        };
        self.conclude(outcome);
        now
    }

    fn conclude(&mut self, mut outcome: Outcome) {
        // No sale waits for a PDF.
        if self.step == Step::Pdf && outcome.verdict == Verdict::Failed {
            outcome.verdict = Verdict::Noted;
        }
        // Every later draft would fail for the same reason.
        let is_basic = matches!(self.step, Step::Settings | Step::Draft);
        if is_basic && outcome.verdict == Verdict::Failed {
            return self.stop(outcome);
        }
        self.test.outcomes.push(outcome);
        self.move_on();
    }

    fn move_on(&mut self) {
        self.test.step = Step::iter().skip_while(|&step| step != self.step).nth(1);
        self.test.failures = 0;
    }

    /// Leaves out every check but the clean-up.
    fn stop(&mut self, outcome: Outcome) {
        self.test.outcomes.push(outcome);
        let skipped = self.outcome(Verdict::Skipped, "selftest-not-reached", Args::new());
        self.test.outcomes.push(Outcome { check: "others".to_owned(), ..skipped });
        self.test.step = Some(Step::Cleanup);
        self.test.failures = 0;
    }

    fn save(&self) -> Result<()> {
        let company = self.run.company.id;
        // The settings may have changed during the run.
        let settings = &self.run.app.company(company)?.settings;
        self.run.write(|db| {
            selftests::save(db, company, &self.test)?;
            remind(db, company, settings)
        })
    }

    fn outcome(&self, verdict: Verdict, message: &str, args: Args) -> Outcome {
        let check = self.step.to_string();
        Outcome { check, verdict, message: message.to_owned(), args, reasons: Vec::new(), quote: String::new() }
    }

    fn failed(&self, failure: Failure) -> Outcome {
        let args = args([("service", &failure.service), ("cause", &<&str>::from(failure.cause))]);
        Outcome { quote: failure.detail, ..self.outcome(Verdict::Failed, "failure", args) }
    }

    fn done(&self, verdict: Verdict, message: &str, args: Args) -> JobResult<Progress> {
        Ok(Progress::Done(self.outcome(verdict, message, args)))
    }

    fn skipped(&self, message: &str) -> JobResult<Progress> {
        self.done(Verdict::Skipped, message, Args::new())
    }

    fn provider(&self) -> Result<&'a dyn Provider, Failure> {
        self.run.company.provider()
    }

    fn has_same_account(&self) -> bool {
        self.run.company.settings.provider_account().as_ref() == Some(&self.test.account)
    }

    fn is_overdue(&self) -> bool {
        self.now() > self.test.started_at + MAX_DURATION
    }

    fn now(&self) -> Timestamp {
        self.run.app.now()
    }
}

//! Starting a self-test, saying what it found, and the rule that finalising is turned on only after one.

use serde::Serialize;

use crate::app::{ActionResult, App, Company, Settings};
use crate::job_kind::{JobKind, Lane};
use crate::queue::lanes;
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::firm::selftests::{self, Outcome, Selftest, Verdict};
use crate::store::review::problems;
use crate::store::{CompanyId, Db};
use crate::words::{Args, Language};
use crate::work::selftest::{clearance, remind};

#[derive(Serialize)]
pub struct Report {
    pub passed: bool,
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub struct Check {
    /// The same in every language.
    pub name: String,
    pub title: String,
    /// False only for a check that failed.
    pub ok: bool,
    pub verdict: Verdict,
    pub detail: String,
    /// What to do about a failure.
    pub cure: Option<String>,
}

impl Report {
    pub fn of(test: &Selftest, language: Language) -> Self {
        let checks = test.outcomes.iter().map(|outcome| Check::of(outcome, language)).collect();
        Self { passed: test.has_passed(), checks }
    }

    /// In English and without the services' own words, which can quote a buyer.
    pub fn without_quotes(mut test: Selftest) -> Self {
        for outcome in &mut test.outcomes {
            outcome.quote.clear();
        }
        Self::of(&test, Language::En)
    }
}

impl Check {
    fn of(outcome: &Outcome, language: Language) -> Self {
        let Outcome { check, verdict, .. } = outcome;
        let mut detail = vec![language.say(&outcome.message, &outcome.args)];
        detail.extend(outcome.reasons.iter().map(|reason| reason.say(language)));
        if !outcome.quote.is_empty() {
            detail.push(format!("({})", outcome.quote));
        }
        let has_failed = *verdict == Verdict::Failed;
        Self {
            name: check.clone(),
            title: language.say(&format!("selftest-check-{check}"), &Args::new()),
            ok: !has_failed,
            verdict: *verdict,
            detail: detail.join(" "),
            cure: has_failed.then(|| language.say(&format!("selftest-cure-{check}"), &Args::new())),
        }
    }
}

/// What the test does and may leave behind, to be said before it starts.
pub fn notice(company: &Company, language: Language) -> Result<String, Refusal> {
    let connection = company.settings.provider.as_ref().ok_or(Refusal::SelftestUnconnected)?;
    let traces = language.say(&format!("provider-traces-{}", connection.kind().key), &Args::new());
    Ok(format!("{} {traces}", language.say("selftest-notice", &Args::new())))
}

/// Queues a self-test, unless one is under way.
pub fn start(app: &App, actor: &str, company: &Company) -> ActionResult<()> {
    let account = company.settings.provider_account().ok_or(Refusal::SelftestUnconnected)?;
    company.refuse_if_archived()?;
    if company.live.is_none() {
        return Err(Refusal::SelftestUnconnected.into());
    }
    app.try_write(|db| {
        if problems::awaits_takeover(db)? {
            return Err(Refusal::SelftestAwaitsTakeover.into());
        }
        let earlier = selftests::get(db, company.id)?;
        if !earlier.as_ref().is_some_and(Selftest::is_running) {
            let drafts = earlier.map(|earlier| earlier.drafts).unwrap_or_default();
            selftests::save(db, company.id, &Selftest { drafts, ..Selftest::new(account, db.now, actor) })?;
            audit::record(db, actor, Some(company.id), "selftest_started", "")?;
        }
        lanes::define(db, Lane::Selftest.of(company.id), 1, false)?;
        JobKind::Selftest.wake(db, company.id, "", db.now)?;
        Ok(())
    })
}

/// Lets the company's present provider account be set to finalise without a pass. For administrators.
pub fn override_test(app: &App, actor: &str, company: &Company, note: &str) -> ActionResult<()> {
    let note = super::note(note)?;
    let account = company.settings.provider_account().ok_or(Refusal::SelftestUnconnected)?;
    app.try_write(|db| {
        selftests::set_override(db, company.id, &account, actor, &note)?;
        remind(db, company.id, &company.settings)?;
        audit::record(db, actor, Some(company.id), "selftest_overridden", "")?;
        Ok(())
    })
}

/// Whether saving these settings would turn finalising on without a pass or an override.
/// A company that was already finalising goes on, also after a pause.
pub fn is_required(db: &Db, company: CompanyId, settings: &Settings) -> anyhow::Result<bool> {
    let finalises = settings.active && settings.policy.document.finalize;
    if !finalises || selftests::was_finalising(db, company)? {
        return Ok(false);
    }
    Ok(!clearance(db, company, settings)?.allows_finalising())
}

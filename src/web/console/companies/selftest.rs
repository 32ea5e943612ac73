//! The self-test: starting it, its progress and verdicts, and an administrator's override.

use askama::Template;
use strum::IntoEnumIterator;

use super::in_field;
use crate::actions::selftest::{self, Check, Report};
use crate::app::ActionResult;
use crate::store::firm::selftests::{self, Clearance, Selftest, Step, Verdict};
use crate::web::console::format::Badge;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};
use crate::work::selftest::clearance;

const REFRESH_SECONDS: u32 = 2;

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/setup/selftest", Access::Write, show),
        section.post("/companies/{slug}/setup/selftest", Access::Write, start).or_show(show),
        section.post("/companies/{slug}/setup/selftest/override", Access::Admin, override_test).or_show(show),
    ]
}

#[derive(Template)]
#[template(path = "companies/selftest.html")]
struct Page<'a> {
    context: &'a RequestContext,
    /// The latest of the account that is connected now.
    test: Option<Selftest>,
    checks: Vec<Check>,
    clearance: Clearance,
    override_note: String,
    /// What the test may leave behind. `None` while it cannot be run.
    notice: Option<String>,
}

impl Page<'_> {
    fn step(&self) -> Option<Step> {
        self.test.as_ref()?.step
    }

    fn percent(&self) -> usize {
        let done = Step::iter().take_while(|&step| Some(step) != self.step()).count();
        100 * done / Step::iter().count()
    }

    fn badge(&self, check: &Check) -> Badge {
        let tone = match check.verdict {
            Verdict::Passed => "good",
            Verdict::Noted => "info",
            Verdict::Skipped => "plain",
            Verdict::Failed => "bad",
        };
        self.context.badge(tone, format!("selftest-verdict-{}", check.verdict))
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.checks.iter().filter(|check| check.verdict == verdict).count()
    }
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let company = context.company();
    let mut test = context.read(|db| selftests::get(db, company.id))?;
    test.take_if(|test| !test.is_running() && Some(&test.account) != company.settings.provider_account().as_ref());
    let mut checks = test.as_ref().map(|test| Report::of(test, context.language).checks).unwrap_or_default();
    checks.sort_by_key(|check| check.ok);
    let page = Page {
        context,
        test,
        checks,
        clearance: context.read(|db| clearance(db, company.id, &company.settings))?,
        override_note: context.read(|db| selftests::override_note(db, company.id))?.unwrap_or_default(),
        notice: company.live.and(selftest::notice(company, context.language).ok()),
    };
    let reply = context.page(&context.t("step-selftest"), &page)?;
    Ok(if page.step().is_some() { reply.refreshing(REFRESH_SECONDS) } else { reply })
}

fn start(context: &RequestContext) -> ActionResult<Reply> {
    selftest::start(&context.app, context.actor(), context.company())?;
    Ok(Reply::redirect(&context.onward("/setup/selftest")))
}

fn override_test(context: &RequestContext) -> ActionResult<Reply> {
    let note = context.form.text("note");
    in_field("note", selftest::override_test(&context.app, context.actor(), context.company(), note))?;
    Ok(Reply::done(&context.own("/setup/selftest"), "selftest_overridden"))
}

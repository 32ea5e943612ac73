//! `company selftest`.

use std::time::Duration;

use super::output::table;
use super::{ACTOR, Context, fail};
use crate::actions::selftest::{self, Report};
use crate::app::{ActionResult, App, Company};
use crate::store::firm::selftests::{self, Selftest, Verdict};
use crate::words::Language;
use crate::work::selftest::MAX_DURATION;

const POLL_INTERVAL: Duration = Duration::from_millis(250);
const POLLS_BETWEEN_LOOKS: u32 = 40;
/// The test's own limit, and as long again for its clean-up.
const MAX_WAIT: Duration = MAX_DURATION.saturating_mul(2);

#[derive(clap::Args)]
pub struct SelftestCommand {
    slug: String,
    /// Print the latest self-test, instead of running one
    #[arg(long)]
    show: bool,
}

impl SelftestCommand {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let app = context.open()?;
        let company = app.company_by_slug(&self.slug)?;
        if !self.show {
            let notice = selftest::notice(&company, Language::En)?;
            if !app.store.location().is_served()? {
                return fail("the self-test needs the server, which is not running; start the server, and repeat this");
            }
            eprintln!("{notice}");
            selftest::start(&app, ACTOR, &company)?;
        }
        let report = Report::of(&finished(&app, &company)?, Language::En);
        context.print(&report, describe(&report))?;
        if !report.passed {
            return fail("the self-test failed");
        }
        Ok(())
    }
}

/// Waits for a test that is under way.
fn finished(app: &App, company: &Company) -> ActionResult<Selftest> {
    let give_up_at = app.now() + MAX_WAIT;
    let mut polls: u32 = 0;
    loop {
        let Some(test) = app.store.read(|db| selftests::get(db, company.id))? else {
            return fail("the company has had no self-test; run this without --show to start one");
        };
        if !test.is_running() {
            return Ok(test);
        }
        if app.now() > give_up_at {
            return fail("the self-test has not finished; see the server's log");
        }
        polls += 1;
        // Rarely, since asking takes the lock that a starting server needs.
        if polls.is_multiple_of(POLLS_BETWEEN_LOOKS) && !app.store.location().is_served()? {
            return fail("the server has stopped; the self-test goes on when it starts, and --show prints the result");
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

fn describe(report: &Report) -> String {
    let mut rows = Vec::new();
    for check in &report.checks {
        let result = match check.verdict {
            Verdict::Passed => "ok",
            Verdict::Noted => "note",
            Verdict::Skipped => "not tried",
            Verdict::Failed => "FAILED",
        };
        rows.push([check.title.clone(), result.to_owned(), check.detail.clone()]);
        if let Some(cure) = &check.cure {
            rows.push([String::new(), String::new(), cure.clone()]);
        }
    }
    let conclusion = if report.passed { "The self-test passed." } else { "" };
    format!("{}\n{conclusion}", table(["CHECK", "RESULT", "DETAIL"], rows))
}

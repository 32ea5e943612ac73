//! Measures how long a new draft stays out of the search by reference.

use std::time::Duration;

use super::{Progress, Tester};
use crate::fiscal::{Document, Party};
use crate::provider::{Addressee, Search};
use crate::store::firm::selftests::{self, Step, TestDraft, Verdict};
use crate::words::args;
use crate::work::JobResult;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// A draft that has not shown by then may never do. The lag is then taken to be this long.
const MAX_LAG: Duration = Duration::from_secs(120);
/// A longer time comes from a stopped server or a changed clock, and says nothing of the search.
const MAX_MEASURE: Duration = MAX_LAG.saturating_mul(2);

impl Tester<'_> {
    /// Each run searches once. The lag is counted from before the draft was sent, so it is never too short.
    pub(super) fn check_search(&mut self) -> JobResult<Progress> {
        let sought = match self.sought() {
            Some(sought) => sought,
            None => {
                let plan = self.plain_plan(self.invoice_kind())?;
                self.open(&plan, Addressee::Buyer(&Party::default()))?;
                self.sought().expect("the draft is on record")
            }
        };
        let company = self.run.company;
        let lag = self.now().duration_since(sought.sent_at).unsigned_abs().min(MAX_MEASURE);
        let search =
            Search { reference: &sought.reference, kinds: &[sought.kind], since: sought.date, thorough: false };
        let is_found = !self.provider()?.find(&search)?.is_empty();
        if !is_found && lag < MAX_LAG {
            // The pauses grow, to spare a small allowance of requests.
            let pause = (lag / 2).max(FIRST_PAUSE).min(MAX_LAG - lag);
            return Ok(Progress::Wait(self.now() + pause));
        }

        self.run.write(|db| selftests::set_search_lag(db, company.id, lag))?;
        self.delete(&Document { kind: sought.kind, id: sought.id.unwrap_or_default(), ..Document::default() })?;
        let wait = self.run.recovery_wait()?;
        let values = args([("lag", &whole_seconds(lag)), ("wait", &whole_seconds(wait))]);
        if is_found {
            return self.done(Verdict::Passed, "selftest-search-passed", values);
        }
        self.done(Verdict::Noted, "selftest-search-missed", values)
    }

    /// This test's draft for the search, and not one that an earlier test left.
    fn sought(&self) -> Option<TestDraft> {
        let is_sought = |draft: &&TestDraft| {
            draft.step == Step::Search && draft.id.is_some() && draft.sent_at >= self.test.started_at
        };
        self.test.drafts.iter().rfind(is_sought).cloned()
    }
}

fn whole_seconds(time: Duration) -> u128 {
    time.as_millis().div_ceil(1000)
}

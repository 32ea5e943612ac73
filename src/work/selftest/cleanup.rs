//! Deletes the drafts that a failure, a lost reply or a restart left, in this test or an earlier one.

use super::{Progress, Tester};
use crate::provider::Search;
use crate::store::firm::selftests::{Outcome, TestDraft, Verdict};
use crate::words::{Args, args};
use crate::work::JobResult;

impl Tester<'_> {
    /// One draft in each run.
    pub(super) fn clean_up(&mut self) -> JobResult<Progress> {
        let account = self.run.company.settings.provider_account();
        // An id means nothing in another account.
        let is_in_reach = |draft: &TestDraft| Some(&draft.account) == account.as_ref();
        if let Some(index) = self.test.drafts.iter().position(is_in_reach) {
            return self.remove(index);
        }
        if !self.test.finalised.is_empty() {
            return self.done(
                Verdict::Failed,
                "selftest-finalised",
                args([("numbers", &self.test.finalised.join(", "))]),
            );
        }
        if self.test.drafts.is_empty() {
            return self.done(Verdict::Passed, "selftest-cleanup-passed", Args::new());
        }
        let outcome = self.left_behind(String::new());
        self.test.drafts.clear();
        Ok(Progress::Done(outcome))
    }

    pub(super) fn left_behind(&self, quote: String) -> Outcome {
        let mut references: Vec<&str> = self.test.drafts.iter().map(|draft| draft.reference.as_str()).collect();
        references.dedup();
        let values = args([("references", &references.join(", "))]);
        Outcome { quote, ..self.outcome(Verdict::Failed, "selftest-left-behind", values) }
    }

    fn remove(&mut self, index: usize) -> JobResult<Progress> {
        let provider = self.provider()?;
        let draft = self.test.drafts[index].clone();
        let ids = match draft.id {
            Some(id) => vec![id],
            None => {
                let reliable_at = draft.sent_at + self.run.recovery_wait()?;
                // A clock that was set back must not make the wait longer.
                if (draft.sent_at..reliable_at).contains(&self.now()) {
                    return Ok(Progress::Wait(reliable_at));
                }
                let search =
                    Search { reference: &draft.reference, kinds: &[draft.kind], since: draft.date, thorough: true };
                provider.find(&search)?.into_iter().map(|found| found.id).collect()
            }
        };
        for id in ids {
            let deletion = provider.delete_draft(draft.kind, &id)?;
            self.note_if_issued(deletion);
        }
        self.test.drafts.remove(index);
        Ok(Progress::Wait(self.now()))
    }
}

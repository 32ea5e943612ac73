//! Making, comparing and deleting the self-test's drafts. Each is on record for as long as it may exist.

use anyhow::Result;

use super::{Progress, Tester};
use crate::fiscal::agreement::{self, Mismatch};
use crate::fiscal::{Cents, Document, Plan, money, tax_id};
use crate::net::{Cause, Failure, Service};
use crate::provider::{Addressee, Deletion, Lesson, Order};
use crate::store::firm::selftests::{self, Outcome, TestDraft, Verdict};
use crate::words::{Args, args};
use crate::work::{JobError, JobResult};

/// What became of a draft, which is deleted by now.
pub(super) enum Trial {
    Agreed(Box<Document>),
    Differed { what: Mismatch, wanted: Cents, found: Cents },
    Refused(Failure),
}

impl Tester<'_> {
    /// It also serves as the request's key.
    pub(super) fn new_reference(&mut self) -> String {
        self.test.drafts_made += 1;
        let started = self.test.started_at.as_second();
        format!("faturista-teste-{started}-{}-{}", self.run.company.id.0, self.test.drafts_made)
    }

    /// The first write alone.
    pub(super) fn create(&mut self, reference: &str, plan: &Plan, addressee: Addressee) -> JobResult<Document> {
        let provider = self.provider()?;
        let mut record = TestDraft {
            account: self.test.account.clone(),
            kind: plan.kind,
            reference: reference.to_owned(),
            id: None,
            date: plan.date,
            sent_at: self.now(),
            step: self.step,
        };
        self.test.drafts.push(record.clone());
        self.save()?;

        let answer = provider.create_draft(&Order { reference, key: reference, plan, addressee });

        if answer.as_ref().is_err_and(|failure| failure.cause == Cause::NoAnswer) {
            return Ok(answer?);
        }
        self.test.drafts.pop();
        let draft = answer?;
        record.id = Some(draft.id.clone());
        self.test.drafts.push(record);
        self.save()?;
        Ok(draft)
    }

    /// A draft with its lines.
    pub(super) fn open(&mut self, plan: &Plan, addressee: Addressee) -> JobResult<Document> {
        let provider = self.provider()?;
        let reference = self.new_reference();
        let draft = self.create(&reference, plan, addressee)?;
        if provider.capabilities().drafts_in_one_write {
            return Ok(draft);
        }
        Ok(provider.complete_draft(draft, plan)?)
    }

    pub(super) fn delete(&mut self, draft: &Document) -> JobResult<()> {
        let deletion = self.provider()?.delete_draft(draft.kind, &draft.id)?;
        self.note_if_issued(deletion);
        let account = &self.test.account;
        self.test.drafts.retain(|known| known.id.as_ref() != Some(&draft.id) || known.account != *account);
        Ok(self.save()?)
    }

    pub(super) fn note_if_issued(&mut self, deletion: Deletion) {
        if let Deletion::Issued(issued) = deletion {
            self.test.finalised.push(issued.number.unwrap_or(issued.id));
        }
    }

    pub(super) fn try_draft(&mut self, plan: &Plan, addressee: Addressee) -> JobResult<Trial> {
        let provider = self.provider()?;
        let draft = match self.open(plan, addressee) {
            Ok(draft) => draft,
            Err(JobError::Upstream(failure)) if matches!(failure.cause, Cause::Refused | Cause::DateBehindSeries) => {
                return Ok(Trial::Refused(failure));
            }
            Err(error) => return Err(error),
        };
        let mut mismatch = compare(plan, addressee, &draft);
        // Otherwise the draft has just been read.
        if mismatch.is_none() && provider.capabilities().drafts_in_one_write {
            let read = provider.read(draft.kind, &draft.id)?;
            let read = read.ok_or_else(|| Failure::new(Service::Provider, Cause::NotFound, ""))?;
            mismatch = compare(plan, addressee, &read);
        }
        self.delete(&draft)?;
        Ok(match mismatch {
            Some(what) => Trial::Differed { what, wanted: plan.total(), found: draft.total },
            None => Trial::Agreed(Box::new(draft)),
        })
    }

    /// Tries the draft as the adapter makes it now. If that fails and the adapter has another way, it tries that too,
    /// and keeps whichever works.
    pub(super) fn try_both_ways(&mut self, lesson: Lesson, plan: &Plan, addressee: Addressee) -> JobResult<Trial> {
        let first = self.try_draft(plan, addressee)?;
        let has_other_way = self.provider()?.capabilities().workarounds.contains(&lesson);
        if matches!(first, Trial::Agreed(_)) || !has_other_way || !self.test.finalised.is_empty() {
            return Ok(first);
        }
        let was_learnt = self.has_learnt(lesson)?;
        self.set_lesson(lesson, !was_learnt)?;
        let second = self.try_draft(plan, addressee);
        if matches!(second, Ok(Trial::Agreed(_))) {
            return second;
        }
        self.set_lesson(lesson, was_learnt)?;
        second?;
        Ok(first)
    }

    /// `message` says what was found when the draft agreed.
    pub(super) fn judge(&self, trial: Trial, message: &str, values: Args) -> Outcome {
        match trial {
            Trial::Agreed(_) => self.outcome(Verdict::Passed, message, values),
            Trial::Refused(failure) => self.failed(failure),
            Trial::Differed { what, wanted, found } => {
                let wanted = money::in_euros(wanted);
                let found = money::in_euros(found);
                let values = args([("what", &what), ("wanted", &wanted), ("found", &found)]);
                self.outcome(Verdict::Failed, "selftest-differs", values)
            }
        }
    }

    /// Says so when a check passed only because of a lesson.
    pub(super) fn noting_lesson(&self, lesson: Lesson, outcome: Outcome) -> JobResult<Progress> {
        if outcome.verdict == Verdict::Passed && self.has_learnt(lesson)? {
            return self.done(Verdict::Noted, &format!("selftest-lesson-{lesson}"), outcome.args);
        }
        Ok(Progress::Done(outcome))
    }

    pub(super) fn set_lesson(&self, lesson: Lesson, holds: bool) -> Result<()> {
        self.run.write(|db| selftests::set_lesson(db, self.run.company.id, &self.test.account, lesson.into(), holds))
    }

    fn has_learnt(&self, lesson: Lesson) -> Result<bool> {
        let learnt = self.run.read(|db| selftests::lessons(db, self.run.company.id, &self.test.account))?;
        Ok(learnt.contains(&lesson.to_string()))
    }
}

fn compare(plan: &Plan, addressee: Addressee, draft: &Document) -> Option<Mismatch> {
    if let Some(mismatch) = agreement::differs(plan, draft) {
        return Some(mismatch);
    }
    let Addressee::Buyer(party) = addressee else { return None };
    let wanted = party.tax_id.as_ref().map_or("", |given| &given.number);
    let shown = draft.buyer_tax_id.as_deref()?;
    (tax_id::search_key(shown) != tax_id::search_key(wanted)).then_some(Mismatch::Buyer)
}

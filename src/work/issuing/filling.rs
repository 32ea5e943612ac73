//! Adding a draft's lines, at a provider that takes them one call at a time.

use jiff::Timestamp;

use super::{Flow, Issuer};
use crate::fiscal::lifecycle::{DocumentEvent, DocumentStep};
use crate::fiscal::{Document, Plan};
use crate::net::Cause;
use crate::queue::{Next, jobs};
use crate::store::billing::documents::DocumentRow;
use crate::work::JobResult;

impl Issuer<'_> {
    pub(super) fn add_lines(&self, row: DocumentRow, plan: Plan, shown: Document) -> JobResult<Flow> {
        let failure = match self.provider.complete_draft(shown, &plan) {
            Ok(shown) => return self.verify(row, plan, shown),
            Err(failure) => failure,
        };
        match failure.cause {
            Cause::Throttled(_) => self.advance(row.id, &DocumentEvent::FillingPaused)?,
            Cause::NoAnswer => self.pause_after_lost_reply(&row)?,
            _ => return self.delete_refused(&row, failure),
        };
        Err(failure.into())
    }

    fn pause_after_lost_reply(&self, row: &DocumentRow) -> JobResult<DocumentRow> {
        let search_not_before = self.run.app.now() + self.run.recovery_wait()?;
        Ok(self.advance(row.id, &DocumentEvent::ReplyLost { search_not_before })?)
    }

    /// A request to add a line may still land, so the draft is not read before that can no longer happen.
    /// `None` when there is nothing to wait for.
    pub(super) fn wait_for_lines(&self, row: &DocumentRow, arose_at: Timestamp) -> JobResult<Option<Flow>> {
        let read_not_before = match row.step {
            DocumentStep::Filling { .. } => {
                self.pause_after_lost_reply(row)?;
                return Ok(Some(Flow::Continue));
            }
            DocumentStep::Paused { read_not_before, .. } => read_not_before,
            _ => return Ok(None),
        };
        let until = read_not_before.max(self.search_reliable_at(None, arose_at)?);
        Ok(until.filter(|until| *until > self.run.app.now()).map(Self::wait_until))
    }

    /// Goes on from the lines that the draft holds.
    pub(super) fn resume_filling(&self, row: &DocumentRow, plan: Plan, shown: Document) -> JobResult<Flow> {
        // A long invoice can meet more failures than a job has attempts, so they count only while no line is added.
        let job = self.run.job;
        let progress = format!("{} {}", shown.id, shown.lines.len());
        if job.attempts > 0 && !shown.lines.is_empty() && job.progress.as_ref() != Some(&progress) {
            self.run.write(|db| jobs::save_progress(db, job, Some(&progress)))?;
            return Ok(Flow::End(Next::Progressed));
        }
        let row = self.advance(row.id, &DocumentEvent::FillingResumed)?;
        self.add_lines(row, plan, shown)
    }
}

//! Noticing a copy of this server that issues the same sales, where nothing about its machine gives it away.
//!
//! Every document carries its writer's mark. One that another process wrote since this one started cannot come from
//! a rollback. Webhooks reach only one of the copies, so the other issues only what it swept or had waiting. It
//! therefore lets the first documents of such a run wait as drafts, until the search would show a rival's.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp, ToSpan};

use super::Issuer;
use crate::app::{App, MAX_CLOCK_ERROR, RivalWatch};
use crate::fiscal::{Document, DocumentKind, WriterMark};
use crate::provider::Search;
use crate::queue::lanes;
use crate::store::billing::documents::DocumentRow;
use crate::store::billing::events;
use crate::store::review::problems::ProblemCode;
use crate::work::{JobError, JobResult};

/// The second finds the rival's first document where the search does not list drafts.
const DOCUMENTS_CHECKED: usize = 2;
/// After this long without a document, the next one begins a new run.
const MAX_PAUSE_IN_A_RUN: Duration = Duration::from_secs(10 * 60);
/// Covers the precision of Stripe's time, so that our own last process is never taken for a rival.
const START_MARGIN: Duration = Duration::from_secs(5);

pub(super) fn own_mark(app: &App) -> WriterMark {
    WriterMark { writer: app.writer, at: app.time.certain_now() }
}

/// Fails if another server wrote this document while this one was running. It must be one that we have no record of.
pub(in crate::work) fn refuse_rival(app: &App, shown: &Document) -> JobResult<()> {
    let Some(mark) = shown.writer else { return Ok(()) };
    let slowness = -app.time.lead().unwrap_or_default().min(SignedDuration::ZERO);
    let started_at = app.started_at() + slowness + START_MARGIN;
    // A mark from the future is no server's, since each checks its clock before it writes.
    if mark.writer == app.writer || mark.at <= started_at || mark.at > app.now() + MAX_CLOCK_ERROR {
        return Ok(());
    }
    let name = shown.number.as_deref().unwrap_or(&shown.id);
    Err(JobError::StopsServer(ProblemCode::AnotherServer, format!("{name} ({})", shown.reference)))
}

impl Issuer<'_> {
    /// Before a draft is finalised. Returns when to come back, if it has to wait for the search.
    pub(super) fn watch_for_rival(&self, draft: &DocumentRow, arose_at: Timestamp) -> JobResult<Option<Timestamp>> {
        if self.receives_webhooks(arose_at)? {
            return Ok(None);
        }
        let app = self.run.app;
        let recovery_wait = self.run.recovery_wait()?;
        let checked = self.continue_run(recovery_wait);
        if checked.len() >= DOCUMENTS_CHECKED {
            return Ok(None);
        }
        let search_reliable_at = draft.created_at + recovery_wait;
        if app.now() < search_reliable_at {
            // The later sales keep their order, and are not issued before the answer.
            self.run.write(|db| lanes::hold(db, self.run.job.lane, search_reliable_at))?;
            return Ok(Some(search_reliable_at));
        }
        let own = (draft.kind, draft.reference.clone());
        for (kind, reference) in checked.iter().chain([&own]) {
            let since = self.run.company.policy().day_of(arose_at).min(draft.date) - 1.day();
            for shown in self.provider.find(&Search { reference, kinds: &[*kind], since, thorough: true })? {
                refuse_rival(app, &shown)?;
            }
        }
        if !checked.contains(&own) {
            self.run.company.rival_watch.lock().checked.push(own);
        }
        Ok(None)
    }

    /// Whether a webhook of the company has reached this process since the sale or the refund arose.
    fn receives_webhooks(&self, arose_at: Timestamp) -> JobResult<bool> {
        let last_delivery = self.run.read(|db| events::last_delivery(db, self.run.company.id))?;
        Ok(last_delivery >= Some(self.run.app.started_at().max(arose_at - MAX_CLOCK_ERROR)))
    }

    /// Counts a document in the current run, or begins another. Returns the run's documents that were checked.
    fn continue_run(&self, recovery_wait: Duration) -> Vec<(DocumentKind, String)> {
        let app = self.run.app;
        let now = app.store.clock().steady().now();
        let mut watch = self.run.company.rival_watch.lock();
        if watch.last_document_at < Some(now - MAX_PAUSE_IN_A_RUN - recovery_wait) {
            *watch = RivalWatch::default();
        }
        watch.last_document_at = Some(now);
        watch.checked.clone()
    }
}

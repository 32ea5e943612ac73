//! Deletes old events, a few at a time. Sales, claims, documents and the audit trail are kept for good.

use std::time::Duration;

use anyhow::Result;

use crate::app::App;
use crate::queue::{Job, Next, jobs};
use crate::store::access::users;
use crate::store::billing::events;

const BATCH: u32 = 500;

pub(super) fn run(app: &App, job: &Job) -> Result<Next> {
    let after = match &job.progress {
        Some(last_id) => last_id.parse()?,
        None => 0,
    };
    let age = Duration::from_secs(24 * 3600) * u32::from(app.config.event_days);
    let now = super::clock_check::true_time(app).unwrap_or(app.now());
    app.store.write(|db| {
        let reached = events::prune(db, after, now - age, BATCH)?;
        jobs::save_progress(db, job, reached.map(|id| id.to_string()).as_deref())?;
        if reached.is_some() {
            return Ok(Next::Keep);
        }
        users::prune(db)?;
        Ok(Next::Done)
    })
}

//! Starting and stopping a rehearsal.

use crate::app::{ActionResult, App, Company};
use crate::fiscal::rehearsal::Tally;
use crate::job_kind::JobKind;
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::firm::rehearsals::{self, Rehearsal, Stage};

pub const PERIODS: [u16; 3] = [30, 60, 90];

/// Queues a rehearsal of the last `days` days, unless one is under way.
pub fn start(app: &App, actor: &str, company: &Company, days: u16) -> ActionResult<()> {
    if !PERIODS.contains(&days) {
        return Err(Refusal::RehearsalDays.into());
    }
    if company.live.is_none() || company.provider().is_err() {
        return Err(Refusal::RehearsalUnconnected.into());
    }
    company.refuse_if_archived()?;
    company.forget_catalog();
    app.try_write(|db| {
        let earlier = rehearsals::get(db, company.id)?;
        if !earlier.as_ref().is_some_and(Rehearsal::is_running) {
            let rehearsal = Rehearsal {
                number: earlier.map_or(1, |earlier| earlier.number + 1),
                days,
                started_at: db.now,
                started_by: actor.to_owned(),
                revision: company.revision,
                stage: Stage::ListingInvoices(None),
                failures: 0,
                tally: Tally::default(),
            };
            rehearsals::save(db, company.id, &rehearsal)?;
            audit::record(db, actor, Some(company.id), "rehearsal_started", &days.to_string())?;
        }
        JobKind::Rehearsal.wake(db, company.id, "", db.now)?;
        Ok(())
    })
}

/// What it has found so far is kept.
pub fn stop(app: &App, actor: &str, company: &Company) -> ActionResult<()> {
    app.try_write(|db| {
        let Some(running) = rehearsals::get(db, company.id)?.filter(Rehearsal::is_running) else { return Ok(()) };
        rehearsals::save(db, company.id, &Rehearsal { stage: Stage::Stopped, ..running })?;
        audit::record(db, actor, Some(company.id), "rehearsal_stopped", "")?;
        Ok(())
    })
}

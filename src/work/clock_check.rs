//! No company's work goes on while the server's clock disagrees with Stripe's, and none waits on a time that a wrong
//! clock gave.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::{JobError, JobResult};
use crate::app::{App, Company};
use crate::queue;
use crate::store::SERVER;
use crate::store::billing::restore_holds;
use crate::store::firm::{selftests, stored_times};
use crate::store::review::problems::{self, ProblemCode};

/// Ends every wait when the clock has jumped, or is behind a time that it once showed. That also runs the sweeps,
/// which show at once whether it has gone wrong or been corrected.
pub(super) fn follow_jumps(app: &App) -> Result<()> {
    let has_jumped = app.notice_clock_jump();
    if !has_jumped && !app.store.read(stored_times::are_ahead)? {
        return Ok(());
    }
    tracing::warn!("the clock has jumped");
    app.store.write(|db| {
        stored_times::mark_for_correction(db)?;
        queue::end_every_wait(db)
    })
}

/// Fails unless the clock agrees with Stripe's. Stripe is asked only if its last reply does not show that.
pub(super) fn confirm(app: &App, company: &Company) -> JobResult<()> {
    if app.time.lead().is_some() && app.time.error().is_none() {
        return Ok(());
    }
    // Even a refusal tells the time.
    let probed = company.stripe.probe();
    if let Some(error) = app.time.error() {
        return Err(JobError::StopsServer(ProblemCode::ClockWrong, describe(error)));
    }
    if app.time.lead().is_none() {
        probed?;
    }
    Ok(())
}

/// Such as `+3 d 2 h 5 min`, which both languages read.
fn describe(error: SignedDuration) -> String {
    let minutes = error.as_mins().abs();
    let sign = if error.is_negative() { '-' } else { '+' };
    format!("{sign}{} d {} h {} min", minutes / 1440, minutes / 60 % 24, minutes % 60)
}

/// Before each job of a company. Once a clock that was in doubt is confirmed, it ends the problem and corrects the
/// stored times.
pub(super) fn before_job(app: &App, company: &Company, needs_the_date: bool) -> JobResult<()> {
    let was_in_doubt = app.store.read(|db| {
        Ok(stored_times::need_correction(db)? || problems::of_company(db, SERVER)?.contains(&ProblemCode::ClockWrong))
    })?;
    let has_unchecked_holds = !app.store.read(restore_holds::unchecked)?.is_empty();
    if needs_the_date || was_in_doubt || has_unchecked_holds || app.time.error().is_some() {
        confirm(app, company)?;
    }
    if has_unchecked_holds {
        // A hold that a slow clock timed would let the latest sales through.
        let right_since = if was_in_doubt { app.now() } else { app.time.started_at() };
        app.store.write(|db| restore_holds::correct_unchecked(db, right_since))?;
    }
    if !was_in_doubt {
        return Ok(());
    }
    app.store.write(|db| {
        problems::clear(db, SERVER, ProblemCode::ClockWrong, "")?;
        stored_times::correct(db, super::wait_for_lag(app, selftests::longest_search_lag(db)?))?;
        queue::end_every_wait(db)
    })?;
    Ok(())
}

/// The time, for work that goes on under a wrong clock. `None` when Stripe cannot be asked.
pub(super) fn true_time(app: &App) -> Option<Timestamp> {
    let directory = app.directory();
    let company = directory.in_use().find(|company| company.live.is_some())?;
    match confirm(app, company) {
        Ok(()) => Some(app.now()),
        Err(_) => app.time.stripe_time(),
    }
}

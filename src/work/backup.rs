//! The daily backup: an older one is deleted only after the new one is written and verified.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::clock_check;
use crate::app::{App, MAX_CLOCK_ERROR};
use crate::queue::Next;
use crate::store::database::backup;
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Location, NewFile};
use crate::words;

const INTERVAL: Duration = Duration::from_secs(24 * 3600);
const RETRY_WAIT: Duration = Duration::from_secs(3600);
/// An unfinished backup that is older than this was left by a crash.
const MAX_PARTIAL_AGE: Duration = Duration::from_secs(3600);

pub(super) fn run(app: &App) -> Result<Next> {
    let outcome = back_up_if_due(app);
    let failure = outcome.as_ref().err().map(|error| format!("{error:#}"));
    if let Some(error) = &failure {
        tracing::error!(error, "the daily backup failed");
    }
    let args = words::args([("cause", &failure.as_deref().unwrap_or_default())]);
    app.store.write(|db| findings::set_for_server(db, failure.is_some(), FindingKind::BackupFailed, args))?;
    Ok(Next::Again(app.now() + outcome.unwrap_or(RETRY_WAIT)))
}

/// Returns how long to wait for the next.
fn back_up_if_due(app: &App) -> Result<Duration> {
    let location = app.store.location();
    if app.config.backups_kept == 0 {
        return Ok(INTERVAL);
    }
    remove_abandoned(location)?;
    let true_time = clock_check::true_time(app);
    let now = true_time.unwrap_or(app.now());
    if let Some(wait) = time_until_due(app, now)? {
        return Ok(wait);
    }
    let file = location.new_backup(Location::DAILY, now)?;
    let bytes = backup::write(&app.store, &file)?;
    tracing::info!(file = %file.display(), bytes, "backed up");
    remove_expired(app, now, &file)?;
    if let Some(now) = true_time {
        remove_misdated(location, now)?;
    }
    Ok(INTERVAL)
}

fn remove_abandoned(location: &Location) -> Result<()> {
    for partial in location.backups(NewFile::PARTIAL)? {
        if partial.metadata()?.modified()?.elapsed().is_ok_and(|age| age > MAX_PARTIAL_AGE) {
            fs::remove_file(partial)?;
        }
    }
    Ok(())
}

/// The files decide, not the job's schedule, which every restore sets back. `None` when one is due.
fn time_until_due(app: &App, now: Timestamp) -> Result<Option<Duration>> {
    let backups = app.store.location().daily_backups()?;
    let Some((made_at, latest)) = backups.iter().rfind(|(made_at, _)| *made_at <= now + MAX_CLOCK_ERROR) else {
        return Ok(None);
    };
    let due_at = *made_at + INTERVAL;
    if due_at <= now || !backup::is_under_todays_key(&app.store, latest) {
        return Ok(None);
    }
    Ok(Some(due_at.duration_since(now).unsigned_abs()))
}

/// Keeps every backup of the latest days that have one.
fn remove_expired(app: &App, now: Timestamp, newest: &Path) -> Result<()> {
    let mut days = vec![TimeZone::UTC.to_datetime(now).date()];
    for (made_at, file) in app.store.location().daily_backups()?.into_iter().rev() {
        if made_at > now || file == newest {
            continue;
        }
        days.push(TimeZone::UTC.to_datetime(made_at).date());
        days.dedup();
        if days.len() > usize::from(app.config.backups_kept) {
            fs::remove_file(file)?;
        }
    }
    Ok(())
}

/// One that a fast clock named would later pass for a newer one.
fn remove_misdated(location: &Location, now: Timestamp) -> Result<()> {
    for (made_at, file) in location.daily_backups()? {
        if made_at > now + MAX_CLOCK_ERROR {
            fs::remove_file(file)?;
        }
    }
    Ok(())
}

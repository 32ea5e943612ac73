//! The daily backup: an older one is deleted only after the new one is written and verified.

use std::fs;
use std::time::Duration;

use anyhow::Result;

use crate::app::App;
use crate::queue::Next;
use crate::store::database::backup;
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Location, NewFile};
use crate::words;

const RETRY_WAIT: Duration = Duration::from_secs(3600);
/// An unfinished backup that is older than this was left by a crash.
const MAX_PARTIAL_AGE: Duration = Duration::from_secs(3600);

pub(super) fn run(app: &App) -> Result<Next> {
    let failure = back_up(app).err().map(|error| format!("{error:#}"));
    if let Some(error) = &failure {
        tracing::error!(error, "the daily backup failed");
    }
    let args = words::args([("cause", &failure.as_deref().unwrap_or_default())]);
    app.store.write(|db| findings::set_for_server(db, failure.is_some(), FindingKind::BackupFailed, args))?;
    Ok(if failure.is_some() { Next::Again(app.now() + RETRY_WAIT) } else { Next::Done })
}

fn back_up(app: &App) -> Result<()> {
    let location = app.store.location();
    let kept = usize::from(app.config.backups_kept);
    if kept == 0 {
        return Ok(());
    }
    for partial in location.backups(NewFile::PARTIAL)? {
        if partial.metadata()?.modified()?.elapsed().is_ok_and(|age| age > MAX_PARTIAL_AGE) {
            fs::remove_file(partial)?;
        }
    }
    let file = location.new_backup(Location::DAILY, app.now())?;
    let bytes = backup::write(&app.store, &file)?;
    tracing::info!(file = %file.display(), bytes, "backed up");
    let older = location.daily_backups()?.into_iter().rev().filter(|(_, other)| *other != file);
    for (_, expired) in older.skip(kept - 1) {
        fs::remove_file(expired)?;
    }
    Ok(())
}

//! The daily backup: written, verified, and only then allowed to push an older one out.

use std::fs;
use std::time::Duration;

use anyhow::Result;

use crate::app::App;
use crate::queue::Next;
use crate::store::database::backup;
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Location, NewFile};
use crate::words;

const AFTER_A_FAILURE: Duration = Duration::from_secs(3600);

pub(super) fn run(app: &App) -> Result<Next> {
    let failure = back_up(app).err().map(|error| format!("{error:#}"));
    if let Some(error) = &failure {
        tracing::error!(error, "the daily backup failed");
    }
    let args = words::args([("cause", &failure.as_deref().unwrap_or_default())]);
    app.store.write(|db| findings::set_for_server(db, failure.is_some(), FindingKind::BackupFailed, args))?;
    Ok(if failure.is_some() { Next::Again(app.now() + AFTER_A_FAILURE) } else { Next::Done })
}

fn back_up(app: &App) -> Result<()> {
    let (location, kept) = (app.store.location(), usize::from(app.config.backups_kept));
    if kept == 0 {
        return Ok(());
    }
    // What a crash in the middle of a backup left behind.
    for partial in location.backups(NewFile::PARTIAL)? {
        if partial.metadata()?.modified()?.elapsed().is_ok_and(|age| age > AFTER_A_FAILURE) {
            fs::remove_file(partial)?;
        }
    }
    let file = location.new_backup(Location::DAILY, app.now())?;
    let bytes = backup::write(&app.store, &file)?;
    tracing::info!(file = %file.display(), bytes, "backed up");
    let older = location.daily_backups()?.into_iter().rev().filter(|(_, other)| *other != file);
    Ok(older.skip(kept - 1).try_for_each(|(_, expired)| fs::remove_file(expired))?)
}

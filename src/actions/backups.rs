//! Backing the database up, and going back to a backup.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::clock::Clock;
use crate::job_kind::JobKind;
use crate::store::access::{audit, users};
use crate::store::database::backup;
use crate::store::firm::companies;
use crate::store::{Location, Store};

/// Returns the file's size.
pub fn back_up(store: &Store, actor: &str, file: &Path) -> Result<u64> {
    let bytes = backup::write(store, file)?;
    // A backup must succeed when the database's disk is full, so a failure to audit it is only logged.
    if let Err(error) = store.write(|db| audit::record(db, actor, None, "backed_up", &file.to_string_lossy())) {
        tracing::warn!(%error, "the backup could not be noted in the audit trail");
    }
    Ok(bytes)
}

/// Returns where the replaced database is kept. The sweeps then find what has happened since the backup.
pub fn restore(
    location: &Location,
    clock: Clock,
    actor: &str,
    file: &Path,
    earlier_key: Option<&Path>,
) -> Result<Option<PathBuf>> {
    let _lock = location.lock()?;
    let replaced = backup::restore(location, file, earlier_key, clock.now())?;
    let store = Store::open(location, clock)?;
    store.write(|db| {
        for (company, _) in companies::revisions(db)? {
            JobKind::wake_periodic(db, company)?;
        }
        // The backup may hold sessions that were ended since.
        users::end_every_session(db)?;
        audit::record(db, actor, None, "restored", &file.to_string_lossy())
    })?;
    Ok(replaced)
}

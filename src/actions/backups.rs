//! Backing the database up, and going back to a backup.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::carry_over::{self, CarriedOver};
use super::takeover;
use crate::clock::Clock;
use crate::job_kind::JobKind;
use crate::store::access::{audit, users};
use crate::store::database::backup::{self, Replaced};
use crate::store::firm::{companies, installation, stored_times};
use crate::store::review::problems;
use crate::store::{Db, Location, Store};

/// Returns the file's size.
pub fn back_up(store: &Store, actor: &str, file: &Path) -> Result<u64> {
    let bytes = backup::write(store, file)?;
    // A backup must succeed when the database's disk is full, so a failure to audit it is only logged.
    if let Err(error) = store.write(|db| audit::record(db, actor, None, "backed_up", &file.to_string_lossy())) {
        tracing::warn!(%error, "the backup could not be noted in the audit trail");
    }
    Ok(bytes)
}

/// What a restore did, for the operator.
#[derive(Debug, Serialize)]
pub struct Restored {
    /// Where the database that it replaced is kept.
    pub replaced: Option<PathBuf>,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Debug, Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    /// The replaced database told what had happened since the backup.
    CarriedOver(CarriedOver),
    /// It could not be read, so every earlier sale without a document waits for a person.
    RecordsLost,
    /// Another server may be running on the same data, as when the backup is another installation's.
    AwaitsTakeover { carried: Option<CarriedOver> },
}

/// The sweeps then find the payments made since the backup.
pub fn restore(
    location: &Location,
    clock: Clock,
    actor: &str,
    file: &Path,
    earlier_key: Option<&Path>,
) -> Result<Restored> {
    let _lock = location.lock()?;
    let (replaced, outcome) = backup::restore(location, file, earlier_key, clock.now(), |db, replaced| {
        // If the clock is fast, this shows it once it has been corrected.
        stored_times::note(db, db.now)?;
        let outcome = catch_up(db, replaced, actor)?;
        for (company, _) in companies::revisions(db)? {
            JobKind::wake_periodic(db, company)?;
        }
        // The backup may hold sessions that were ended since.
        users::end_every_session(db)?;
        audit::record(db, actor, None, "restored", &file.to_string_lossy())?;
        Ok(outcome)
    })?;
    Ok(Restored { replaced, outcome })
}

fn catch_up(db: &Db, replaced: Replaced, actor: &str) -> Result<Outcome> {
    let outcome = match replaced {
        Replaced::Readable(later) => {
            inherit_takeover(db, later)?;
            Outcome::CarriedOver(carry_over::run(db, later, actor)?)
        }
        Replaced::Unreadable => {
            takeover::hold_earlier_sales(db)?;
            Outcome::RecordsLost
        }
        Replaced::Absent => {
            takeover::require(db)?;
            Outcome::AwaitsTakeover { carried: None }
        }
    };
    // The backup itself may have been made while the server waited.
    if !problems::awaits_takeover(db)? {
        return Ok(outcome);
    }
    let carried = match outcome {
        Outcome::CarriedOver(carried) => Some(carried),
        Outcome::RecordsLost | Outcome::AwaitsTakeover { .. } => None,
    };
    Ok(Outcome::AwaitsTakeover { carried })
}

/// A takeover that was confirmed since the backup still counts, and one that is owed still has to be given.
fn inherit_takeover(db: &Db, later: &Db) -> Result<()> {
    if !is_same_installation(db, later)? || problems::awaits_takeover(later)? {
        return takeover::require(db);
    }
    if let Some(time) = installation::taken_over_at(later)?
        && installation::taken_over_at(db)? < Some(time)
    {
        // It may have been confirmed under a fast clock.
        stored_times::note(db, time)?;
        takeover::record(db, time)?;
    }
    Ok(())
}

/// Whether the two databases have one origin, and the backup is not from a server that took over from this one.
fn is_same_installation(backup: &Db, replaced: &Db) -> Result<bool> {
    // The audit trail's first entry is never changed or deleted. A database without one has nothing in it.
    let origin = audit::origin(backup)?;
    let has_same_origin = origin.is_none() || origin == audit::origin(replaced)?;
    let has_moved_on = installation::taken_over_at(backup)? > installation::taken_over_at(replaced)?;
    let is_other_machine = installation::machine(backup)?.differs_from(&installation::machine(replaced)?);
    Ok(has_same_origin && !has_moved_on && !is_other_machine)
}

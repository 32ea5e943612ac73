//! The master key: making sure that a copy is saved, changing it, and going on without it.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::offboarding;
use crate::app::ActionResult;
use crate::clock::Clock;
use crate::job_kind::JobKind;
use crate::refusal::Refusal;
use crate::store::access::{audit, users};
use crate::store::database::{key_change, keys};
use crate::store::firm::companies;
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Db, Location, SERVER, Store};
use crate::vault::Vault;
use crate::words::Args;

/// The key in use, as text to be saved somewhere else.
pub fn show(store: &Store, actor: &str) -> Result<String> {
    let file = keys::file_in_use(store.location())?;
    store.write(|db| audit::record(db, actor, None, "key_shown", ""))?;
    let text = std::fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(text.trim().to_owned())
}

/// Tries the operator's own copy, and if it opens the database, stops asking for one.
pub fn check_copy(store: &Store, actor: &str, copy: &[u8]) -> ActionResult<()> {
    let key = Vault::parse(copy).ok_or(Refusal::KeyCopyWrong)?;
    if !keys::opens(store.location(), &key)? {
        return Err(Refusal::KeyCopyWrong.into());
    }
    store.write(|db| {
        keys::note_copy(db)?;
        remind(db)?;
        audit::record(db, actor, None, "key_checked", "")
    })?;
    Ok(())
}

/// Keeps an item in the queue for as long as no copy of the key in use has been checked.
pub fn remind(db: &Db) -> Result<()> {
    findings::set_for_server(db, !keys::has_copy(db)?, FindingKind::KeyNotSaved, Args::new())
}

/// Returns the file that keeps the old key.
pub fn rotate(location: &Location, clock: &Clock, actor: &str) -> Result<Option<PathBuf>> {
    let _lock = location.lock()?;
    key_change::rotate(location, clock.now(), |db| record_change(db, actor, "key_rotated"))
}

/// For a lost key. Every sale, claim and document stays. Returns a backup of the database as it was.
pub fn reset(location: &Location, clock: &Clock, actor: &str) -> Result<PathBuf> {
    let _lock = location.lock()?;
    key_change::reset(location, clock.now(), hold_every_decision, |db| disconnect_everything(db, actor))
}

fn hold_every_decision(db: &Db) -> Result<()> {
    for (company, _) in companies::revisions(db)? {
        offboarding::hold_decided(db, company)?;
    }
    Ok(())
}

fn disconnect_everything(db: &Db, actor: &str) -> Result<()> {
    for (company, _) in companies::revisions(db)? {
        offboarding::disconnect(db, actor, company, |_| {})?;
        JobKind::wake_periodic(db, company)?;
    }
    users::end_every_session(db)?;
    record_change(db, actor, "key_reset")
}

/// No backup is sealed with the new key yet, so one is made at the next start.
fn record_change(db: &Db, actor: &str, action: &str) -> Result<()> {
    remind(db)?;
    JobKind::Backup.wake(db, SERVER, "", db.now)?;
    audit::record(db, actor, None, action, "")
}

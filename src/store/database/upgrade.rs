//! Brings the database file to the latest format, after a backup.

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{backup, keys};
use crate::store::migrations::{self, LATEST_FORMAT};
use crate::store::{Location, open_alone, open_existing, vacuum};

pub fn run(location: &Location, now: Timestamp) -> Result<()> {
    if migrations::format_of(&open_existing(&location.database())?)? == LATEST_FORMAT {
        return Ok(());
    }
    // An older server must not find the format changed under it.
    let mut connection = open_alone(&location.database())?;
    let format = migrations::format_of(&connection)?;
    if format == 0 || format == LATEST_FORMAT {
        return migrations::migrate(&mut connection, None, |_| Ok(()));
    }
    let vault = keys::in_use(&connection, location)?.vault;
    let copy = location.new_backup("before-upgrade", now)?;
    backup::copy(&connection, &copy)
        .context("the database was not upgraded, because it could not be backed up first")?;
    migrations::migrate(&mut connection, Some(&vault), |_| Ok(()))?;
    // A rebuilt table leaves its old pages free, and only a rewrite gives them back to the disk.
    if let Err(error) = vacuum(&connection) {
        tracing::warn!(%error, "the upgraded database could not be made smaller");
    }
    Ok(())
}

//! Verified copies of the database, and putting one back in its place.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags};

use super::keys;
use super::location::{folder_of, unused};
use crate::refusal::StorageError;
use crate::store::migrations;
use crate::store::scrub;
use crate::store::{Location, NewFile, Store, explain, free_bytes, is_damage, open_alone, open_existing};
use crate::vault::Vault;

const MEBIBYTE: u64 = 1024 * 1024;

/// Copies one snapshot to a file that must not exist, and returns its size. Writers go on meanwhile.
pub fn write(store: &Store, target: &Path) -> Result<u64> {
    let database = store.location().database();
    copy(&open_existing(&database)?, target).map_err(|error| match is_damage(&error) {
        true => explain(error, &database),
        false => error,
    })?;
    Ok(target.metadata()?.len())
}

pub(in crate::store) fn copy(source: &Connection, target: &Path) -> Result<()> {
    let file = NewFile::at(target)?;
    fill(source, &file)?;
    if let Some(fault) = first_fault(&open_existing(file.path())?)? {
        return Err(StorageError::BackupDamaged { path: target.to_path_buf(), cause: fault }.into());
    }
    file.keep()
}

fn fill(source: &Connection, file: &NewFile) -> Result<()> {
    let folder = folder_of(file.path());
    // A backup that filled the disk would stop the intake, so it has to leave some room.
    let (needed, free) = (bytes_in_use(source)? / 4 * 5, free_bytes(folder)?);
    if free < needed {
        return Err(StorageError::DiskShort {
            path: folder.to_path_buf(),
            needed: needed.div_ceil(MEBIBYTE),
            free: free / MEBIBYTE,
        }
        .into());
    }
    source.execute("VACUUM INTO ?1", [file.path().to_str().context("the file's path is not UTF-8")?])?;
    Ok(())
}

fn bytes_in_use(connection: &Connection) -> Result<u64> {
    let sql = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    Ok(connection.query_row(sql, [], |row| row.get::<_, i64>(0))?.unsigned_abs())
}

/// Reads every page and index.
fn first_fault(connection: &Connection) -> Result<Option<String>> {
    let verdict: String = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    Ok(Some(verdict.replace('\n', " ")).filter(|verdict| verdict != "ok"))
}

/// Refuses a live database that is not whole.
pub fn verify(store: &Store) -> Result<()> {
    let path = store.location().database();
    match first_fault(&open_existing(&path)?).map_err(|error| explain(error, &path))? {
        Some(fault) => Err(StorageError::DatabaseDamaged { path: path.to_path_buf(), cause: fault }.into()),
        None => Ok(()),
    }
}

/// Checks `file` and the key, and only then puts a copy in the database's place. Returns where the replaced one is.
/// A backup sealed with an `earlier_key` is sealed again with today's. The caller holds the folder's lock.
pub fn restore(
    location: &Location,
    file: &Path,
    earlier_key: Option<&Path>,
    now: Timestamp,
) -> Result<Option<PathBuf>> {
    let database = location.database();
    let source = open_checked(file)?;
    let staged = NewFile::over(&database)?;
    fill(&source, &staged)?;
    drop(source);

    let mut copy = open_existing(staged.path())?;
    let key = keys::load(&location.key_file)?;
    let earlier = earlier_key.map(Vault::load).transpose()?;
    if !keys::fits(&copy, earlier.as_ref().unwrap_or(&key))? {
        let tried = earlier_key.unwrap_or(&location.key_file);
        return Err(StorageError::BackupKeyWrong { path: file.to_path_buf(), key: tried.to_path_buf() }.into());
    }
    migrations::migrate(&mut copy, Some(earlier.as_ref().unwrap_or(&key)), |copy| match &earlier {
        Some(earlier) => keys::reseal(copy, earlier, &key),
        None => Ok(()),
    })?;
    if earlier.is_some() {
        scrub(&copy)?;
    }
    drop(copy);

    let replaced = database.try_exists()?.then(|| set_aside(location, now)).transpose()?;
    // A log left from another database would be played into this one.
    for log in ["db-wal", "db-shm", "db-journal"].map(|extension| database.with_extension(extension)) {
        if log.try_exists()? {
            fs::remove_file(log)?;
        }
    }
    staged.replace().map(|()| replaced)
}

fn open_checked(file: &Path) -> Result<Connection> {
    let damaged = |cause: &dyn std::fmt::Display| StorageError::BackupDamaged {
        path: file.to_path_buf(),
        cause: cause.to_string(),
    };
    fs::File::open(file).with_context(|| format!("cannot read {}", file.display()))?;
    let checked = || -> Result<Connection> {
        let source = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let is_ours = migrations::format_of(&source)? > 0 && source.table_exists(None, "settings_revision")?;
        match first_fault(&source)? {
            Some(fault) => Err(damaged(&fault).into()),
            None if is_ours => Ok(source),
            None => Err(damaged(&"it holds no Faturista database").into()),
        }
    };
    checked().map_err(|error| if error.is::<StorageError>() { error } else { damaged(&error.root_cause()).into() })
}

/// Gives the database a second name, so that it is never without its first.
fn set_aside(location: &Location, now: Timestamp) -> Result<PathBuf> {
    let database = location.database();
    // Closing the only connection folds the log into the file. A damaged database is kept as it is, with its log.
    if let Err(error) = open_alone(&database)
        && !is_damage(&error)
    {
        return Err(error);
    }
    let kept = unused(|stamp| location.data_dir.join(format!("replaced-{stamp}.db")), now);
    fs::hard_link(&database, &kept)?;
    let log = database.with_extension("db-wal");
    if log.try_exists()? {
        fs::hard_link(log, kept.with_extension("db-wal"))?;
    }
    Ok(kept)
}

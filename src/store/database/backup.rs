//! Verified copies of the database, and putting one back in its place.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags};

use super::location::{folder_of, unused_path};
use super::{keys, reseal, row};
use crate::progress;
use crate::refusal::StorageError;
use crate::store::{
    Db, Location, NewFile, Store, explain, free_bytes, is_damage, migrations, open_alone, open_existing, scrub,
};
use crate::vault::Vault;

const MEBIBYTE: u64 = 1024 * 1024;

/// Copies one snapshot to a file that must not exist, and returns its size. Writers go on meanwhile.
pub fn write(store: &Store, target: &Path) -> Result<u64> {
    let database = store.location().database();
    match copy(&open_existing(&database)?, target) {
        Err(error) if is_damage(&error) => return Err(explain(error, &database)),
        copied => copied?,
    }
    Ok(target.metadata()?.len())
}

pub(in crate::store) fn copy(source: &Connection, target: &Path) -> Result<()> {
    let file = NewFile::at(target)?;
    copy_into(source, &file)?;
    if let Some(fault) = first_fault(&open_existing(file.path())?)? {
        return Err(damaged(target, fault));
    }
    file.keep()
}

fn copy_into(source: &Connection, file: &NewFile) -> Result<()> {
    let folder = folder_of(file.path());
    let size = bytes_in_use(source)?;
    // A backup that filled the disk would stop the intake, so it has to leave some room.
    let needed = size / 4 * 5;
    let free = free_bytes(folder)?;
    if free < needed {
        return Err(StorageError::DiskShort {
            path: folder.to_path_buf(),
            needed: needed.div_ceil(MEBIBYTE),
            free: free / MEBIBYTE,
        }
        .into());
    }
    let path = file.path().to_str().context("the file's path is not UTF-8")?;
    let share_done = || Some(fs::metadata(path).ok()?.len() as f64 / size as f64);
    progress::measured_step("Copying the database", share_done, || source.execute("VACUUM INTO ?1", [path]))?;
    Ok(())
}

fn bytes_in_use(connection: &Connection) -> Result<u64> {
    let sql = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    let bytes: i64 = row::value(connection, sql, [])?.context("the database has no size")?;
    Ok(bytes.unsigned_abs())
}

/// Reads every page and index.
fn first_fault(connection: &Connection) -> Result<Option<String>> {
    let check = || row::value(connection, "PRAGMA integrity_check(1)", []);
    let verdict: String = progress::step("Checking every record", check)?.context("the check gave no verdict")?;
    if verdict == "ok" {
        return Ok(None);
    }
    Ok(Some(verdict.replace('\n', " ")))
}

/// Whether the file is a backup that the key in use opens.
pub fn is_under_todays_key(store: &Store, file: &Path) -> bool {
    let Ok(backup) = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY) else { return false };
    keys::fits(&backup, &store.0.vault).unwrap_or(false)
}

/// Refuses a live database that is not whole.
pub fn verify(store: &Store) -> Result<()> {
    let path = store.location().database();
    match first_fault(&open_existing(&path)?).map_err(|error| explain(error, &path))? {
        Some(fault) => Err(StorageError::DatabaseDamaged { path: path.to_path_buf(), cause: fault }.into()),
        None => Ok(()),
    }
}

/// The database that a restore is about to replace.
pub enum Replaced<'a> {
    Readable(&'a Db<'a>),
    /// It is damaged, is in another format, or has records that cannot be read.
    Unreadable,
    /// There is none, or it is sealed with another key.
    Absent,
}

/// Checks `file` and the key, lets `prepare` change a copy of it, and only then puts that in the database's place.
/// Returns where the replaced one is kept. A backup sealed with an `earlier_key` is sealed again with today's.
/// A call of `prepare` that fails is undone, and may be followed by another. The caller holds the folder's lock.
pub fn restore<T>(
    location: &Location,
    file: &Path,
    earlier_key: Option<&Path>,
    now: Timestamp,
    prepare: impl Fn(&Db, Replaced) -> Result<T>,
) -> Result<(Option<PathBuf>, T)> {
    let database = location.database();
    let source = open_checked(file)?;
    let staged = NewFile::over(&database)?;
    copy_into(&source, &staged)?;
    drop(source);

    let mut copy = open_existing(staged.path())?;
    let key = keys::load(&location.key_file)?;
    let earlier = earlier_key.map(Vault::load).transpose()?;
    let backup_key = earlier.as_ref().unwrap_or(&key);
    if !keys::fits(&copy, backup_key)? {
        let tried = earlier_key.unwrap_or(&location.key_file);
        return Err(StorageError::BackupKeyWrong { path: file.to_path_buf(), key: tried.to_path_buf() }.into());
    }
    migrations::migrate(&mut copy, Some(backup_key), |copy| match &earlier {
        Some(earlier) => reseal::reseal(copy, earlier, &key),
        None => Ok(()),
    })?;
    let prepared = with_replaced(&database, &key, now, |replaced| {
        let transaction = copy.transaction()?;
        let prepared = prepare(&Db::new(&transaction, &key, now), replaced)?;
        transaction.commit()?;
        Ok(prepared)
    })?;
    if earlier.is_some() {
        scrub(&copy)?;
    }
    drop(copy);

    let mut replaced = None;
    if database.try_exists()? {
        replaced = Some(set_aside(location, now)?);
    }
    // A log left from another database would be played into this one.
    for log in ["db-wal", "db-shm", "db-journal"].map(|extension| database.with_extension(extension)) {
        if log.try_exists()? {
            fs::remove_file(log)?;
        }
    }
    staged.replace()?;
    Ok((replaced, prepared))
}

fn with_replaced<T>(
    database: &Path,
    key: &Vault,
    now: Timestamp,
    mut read: impl FnMut(Replaced) -> Result<T>,
) -> Result<T> {
    if !database.try_exists()? {
        return read(Replaced::Absent);
    }
    // Whatever keeps it from being read is the likely reason for the restore, and so must not stop it.
    let Ok(connection) = open_if_whole(database) else { return read(Replaced::Unreadable) };
    let Ok(has_same_key) = keys::fits(&connection, key) else { return read(Replaced::Unreadable) };
    if !has_same_key {
        return read(Replaced::Absent);
    }
    if migrations::format_of(&connection)? != migrations::LATEST_FORMAT {
        return read(Replaced::Unreadable);
    }
    read(Replaced::Readable(&Db::new(&connection, key, now))).or_else(|_| read(Replaced::Unreadable))
}

fn open_checked(file: &Path) -> Result<Connection> {
    fs::File::open(file).with_context(|| format!("cannot read {}", file.display()))?;
    match open_if_whole(file) {
        Err(error) if !error.is::<StorageError>() => Err(damaged(file, error.root_cause().to_string())),
        opened => opened,
    }
}

fn open_if_whole(file: &Path) -> Result<Connection> {
    let source = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let is_ours = migrations::format_of(&source)? > 0 && source.table_exists(None, "settings_revision")?;
    if let Some(fault) = first_fault(&source)? {
        return Err(damaged(file, fault));
    }
    if !is_ours {
        return Err(damaged(file, "it holds no Faturista database".to_owned()));
    }
    Ok(source)
}

fn damaged(backup: &Path, cause: String) -> anyhow::Error {
    StorageError::BackupDamaged { path: backup.to_path_buf(), cause }.into()
}

/// Keeps the database under a second name. A hard link, not a rename, so that a crash cannot leave the folder without one.
fn set_aside(location: &Location, now: Timestamp) -> Result<PathBuf> {
    let database = location.database();
    // Closing the only connection folds the log into the file. One that does not open is kept as it is, with its log.
    if let Err(error) = open_alone(&database)
        && matches!(error.downcast_ref(), Some(StorageError::DatabaseInUse { .. }))
    {
        return Err(error);
    }
    let kept = unused_path(|stamp| location.data_dir.join(format!("replaced-{stamp}.db")), now);
    fs::hard_link(&database, &kept)?;
    let log = database.with_extension("db-wal");
    if log.try_exists()? {
        fs::hard_link(log, kept.with_extension("db-wal"))?;
    }
    Ok(kept)
}

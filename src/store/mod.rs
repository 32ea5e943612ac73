//! The SQLite database: one writing connection that commits in groups, a pool of readers, and all the SQL.

pub mod access;
pub mod billing;
pub mod closing;
pub mod database;
pub mod firm;
pub mod history;
mod ids;
mod migrations;
pub mod returns;
pub mod review;
mod stored;
pub mod views;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::{Connection, ErrorCode, OpenFlags};

pub use database::db::Db;
pub(crate) use database::db::{json_array, sql_text, sql_text_enum};
pub use database::location::{Location, NewFile, free_bytes};
pub(crate) use database::row::Row;
pub use database::writer::Signal;
use database::writer::Writer;
use database::{keys, row, upgrade};
pub(crate) use ids::sql_integer;
pub use ids::{CompanyId, DocumentId, FindingId, RefundId, SaleId, TokenId, UserId};
pub use migrations::LATEST_FORMAT;
pub use stored::Stored;
pub(crate) use stored::{from_json, stored_enum, stored_struct, to_json};

use crate::clock::Clock;
use crate::progress;
use crate::refusal::StorageError;
use crate::vault::Vault;

/// Stands where a company's id would, for what belongs to the server itself.
pub const SERVER: CompanyId = CompanyId(0);

const MAX_READERS: u32 = 8;
/// How long to wait for another process's write, such as a command's beside `serve`.
const BUSY_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Store(Arc<Inner>);

struct Inner {
    writer: Writer,
    readers: r2d2::Pool<SqliteConnectionManager>,
    vault: Vault,
    clock: Clock,
    location: Location,
}

impl Store {
    /// Opens the database, creating or migrating it as needed. Only a new database gets a new key.
    pub fn open(location: &Location, clock: Clock) -> Result<Self> {
        location.create_folder()?;
        let path = location.database();
        let connection = connect(location, clock.now()).map_err(|error| explain(error, &path))?;
        let vault = keys::in_use(&connection, location)?.vault;
        let manager = SqliteConnectionManager::file(&path).with_init(|connection| {
            connection.busy_timeout(BUSY_TIMEOUT)?;
            connection.set_prepared_statement_cache_capacity(64);
            connection.execute_batch("PRAGMA query_only = ON; PRAGMA cache_size = -1024; PRAGMA temp_store = MEMORY")
        });
        let readers = r2d2::Pool::builder().max_size(MAX_READERS).min_idle(Some(0)).test_on_check_out(false);
        let readers = readers.build_unchecked(manager);
        let writer = Writer::new(connection);
        let location = location.clone();
        Ok(Self(Arc::new(Inner { writer, readers, vault, clock, location })))
    }

    /// Runs `query` on one snapshot of the database.
    pub fn read<T>(&self, query: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        let mut connection = self.0.readers.get()?;
        let snapshot = connection.transaction()?;
        query(&Db::new(&snapshot, &self.0.vault, self.0.clock.now()))
    }

    /// Runs `change` whole or not at all, and returns once it is on disk. It must make no network call.
    pub fn write<T>(&self, change: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        self.0.writer.write(|connection| change(&Db::new(connection, &self.0.vault, self.0.clock.now())))
    }

    pub fn clock(&self) -> &Clock {
        &self.0.clock
    }

    pub fn location(&self) -> &Location {
        &self.0.location
    }

    /// Rewrites the file and empties its log, so that nothing deleted is left in either. Writers wait meanwhile.
    pub fn scrub(&self) -> Result<()> {
        scrub(&open_existing(&self.0.location.database())?)
    }

    /// For fault tests: the database cannot grow while `full`, as on a full disk.
    #[cfg(feature = "test-support")]
    pub fn fill_disk(&self, full: bool) -> Result<()> {
        let pages = if full { 1 } else { u32::MAX - 1 };
        self.write(|db| db.value::<i64>(&format!("PRAGMA max_page_count = {pages}"), []))?;
        Ok(())
    }

    /// Raised after each commit of this process.
    pub fn commits(&self) -> &Signal {
        &self.0.writer.commits
    }

    /// For fault tests: while set, every commit fails, as on a failing disk.
    #[cfg(feature = "test-support")]
    pub fn fail_commits(&self, failing: bool) {
        self.0.writer.fail_commits(failing);
    }
}

/// Spares SQLite a process-wide lock at every allocation. Call it before any other thread starts or any database opens.
pub fn configure() {
    // SAFETY: this option takes one integer, and nothing else is using SQLite.
    unsafe { rusqlite::ffi::sqlite3_config(rusqlite::ffi::SQLITE_CONFIG_MEMSTATUS, 0) };
}

fn connect(location: &Location, now: Timestamp) -> Result<Connection> {
    let path = location.database();
    // SQLite would make the file readable by everyone, and its side files take the same mode and owner.
    // An existing one is left alone: closing a second handle would drop this process's locks on it.
    if !path.try_exists()? {
        NewFile::at(&path)?.keep()?;
    }
    upgrade::run(location, now)?;
    let connection = open_existing(&path)?;
    connection.set_prepared_statement_cache_capacity(128);
    // A longer log than the default writes a busy index page back to the file fewer times.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;
         PRAGMA cache_size = -4096; PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864",
    )?;
    Ok(connection)
}

fn open_existing(path: &Path) -> rusqlite::Result<Connection> {
    let connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}

/// The only connection to the database for as long as it lives. Refused while another process has one.
fn open_alone(path: &Path) -> Result<Connection> {
    let connection = open_existing(path)?;
    connection.busy_timeout(Duration::from_secs(2))?;
    let claim = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL; BEGIN EXCLUSIVE; COMMIT";
    match connection.execute_batch(claim) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
            Err(StorageError::DatabaseInUse { path: path.to_path_buf() }.into())
        }
        Err(error) => Err(error.into()),
        Ok(()) => Ok(connection),
    }
}

fn vacuum(connection: &Connection) -> rusqlite::Result<()> {
    progress::step("Rewriting the database's file", || connection.execute_batch("VACUUM"))
}

fn scrub(connection: &Connection) -> Result<()> {
    vacuum(connection).context("cannot rewrite the database, which takes twice its size in free space")?;
    let is_blocked = row::first(connection, "PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get("busy"))?;
    ensure!(is_blocked == Some(false), "a long query keeps the database's log from being emptied");
    Ok(())
}

/// Whether SQLite itself failed, rather than a stored value being of no use.
pub fn is_database_failure(error: &anyhow::Error) -> bool {
    error.downcast_ref::<rusqlite::Error>().is_some_and(|error| error.sqlite_error_code().is_some())
}

fn is_damage(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref::<rusqlite::Error>().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

fn explain(error: anyhow::Error, path: &Path) -> anyhow::Error {
    if is_damage(&error) {
        StorageError::DatabaseDamaged { path: path.to_path_buf(), cause: error.root_cause().to_string() }.into()
    } else if error.is::<StorageError>() {
        error
    } else {
        error.context(format!("cannot open {}", path.display()))
    }
}

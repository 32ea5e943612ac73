//! The SQLite database: one writing connection that commits in groups, a pool of readers, and all the SQL.

pub mod audit;
pub mod closings;
pub mod companies;
mod db;
pub mod documents;
pub mod events;
pub mod findings;
pub mod movements;
pub mod problems;
pub mod rates;
pub mod readings;
pub mod refunds;
pub mod sales;
pub mod schema;
pub mod server_settings;
pub mod sightings;
pub mod subscriptions;
pub mod timeline;
pub mod users;
pub mod worklist;
mod writer;

use std::fs::{DirBuilder, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::Connection;

pub use db::Db;
pub(crate) use db::{RowExt, Sealed, json, sql_text_enum};
pub use writer::Signal;
use writer::Writer;

use crate::clock::Clock;
use crate::vault::Vault;
use crate::words::Refusal;

pub type CompanyId = i64;
/// Stands where a company's id would, for what belongs to the server itself.
pub const SERVER: CompanyId = 0;

pub const DATABASE_FILE: &str = "faturista.db";
const READERS: u32 = 8;
/// How long to wait for another process's write, such as a command's beside `serve`.
const BUSY_TIMEOUT: Duration = Duration::from_secs(15);

/// Where the data and the master key are.
#[derive(Clone, Debug)]
pub struct Location {
    pub data_dir: PathBuf,
    pub key_file: PathBuf,
}

impl Location {
    pub fn within(data_dir: &Path) -> Self {
        Self { data_dir: data_dir.to_owned(), key_file: data_dir.join("master.key") }
    }

    pub fn database(&self) -> PathBuf {
        self.data_dir.join(DATABASE_FILE)
    }

    pub fn create_folder(&self) -> Result<()> {
        let created = DirBuilder::new().recursive(true).mode(0o700).create(&self.data_dir);
        created.with_context(|| format!("cannot create the data folder {}", self.data_dir.display()))
    }
}

#[derive(Clone)]
pub struct Store(Arc<Inner>);

struct Inner {
    writer: Writer,
    readers: r2d2::Pool<SqliteConnectionManager>,
    vault: Vault,
    clock: Clock,
}

impl Store {
    /// Opens the database, creating or migrating it as needed. Only a new database gets a new key.
    pub fn open(location: &Location, clock: Clock) -> Result<Self> {
        location.create_folder()?;
        let path = location.database();
        let mut connection = connect(&path).with_context(|| format!("cannot open {}", path.display()))?;
        schema::migrate(&mut connection)?;
        let vault = match (location.key_file.try_exists()?, server_settings::is_keyed(&connection)?) {
            (true, _) => Vault::load(&location.key_file)?,
            (false, false) => Vault::create(&location.key_file)?,
            (false, true) => return Err(Refusal::new("key_missing").with("path", location.key_file.display()).into()),
        };
        let manager = SqliteConnectionManager::file(&path).with_init(|connection| {
            connection.busy_timeout(BUSY_TIMEOUT)?;
            connection.set_prepared_statement_cache_capacity(64);
            connection.execute_batch("PRAGMA query_only = ON; PRAGMA cache_size = -1024; PRAGMA temp_store = MEMORY")
        });
        let readers = r2d2::Pool::builder().max_size(READERS).min_idle(Some(0)).test_on_check_out(false);
        let readers = readers.build_unchecked(manager);
        let store = Self(Arc::new(Inner { writer: Writer::new(connection), readers, vault, clock }));
        match store.read(server_settings::key_fits)? {
            Some(true) => Ok(store),
            Some(false) => Err(Refusal::new("key_wrong").with("path", location.key_file.display()).into()),
            None => store.write(server_settings::mark_key).map(|()| store),
        }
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

    /// Raised after each commit of this process.
    pub fn commits(&self) -> &Signal {
        &self.0.writer.commits
    }

    /// For fault tests: while set, every commit fails, as on a failing disk.
    pub fn fail_commits(&self, failing: bool) {
        self.0.writer.fail_commits(failing);
    }
}

fn connect(path: &Path) -> Result<Connection> {
    // SQLite would make the file readable by everyone, and its side files take the same mode.
    // An existing one is left alone: closing a second handle would drop this process's locks on it.
    if !path.try_exists()? {
        OpenOptions::new().append(true).create(true).mode(0o600).open(path)?;
    }
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    schema::refuse_newer(&connection)?;
    connection.set_prepared_statement_cache_capacity(128);
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;
         PRAGMA cache_size = -8192; PRAGMA journal_size_limit = 67108864",
    )?;
    Ok(connection)
}

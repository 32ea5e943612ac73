//! The database's format, and the migrations that lead to it.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

use super::backup;
use crate::refusal::Refusal;
use crate::store::{Location, open_alone, open_existing};

const MIGRATIONS: &[M] = &[M::up(concat!(
    include_str!("../../../migrations/0001/core.sql"),
    include_str!("../../../migrations/0001/close.sql"),
    include_str!("../../../migrations/0001/companies.sql"),
    include_str!("../../../migrations/0001/people.sql"),
    include_str!("../../../migrations/0001/subscriptions.sql"),
    include_str!("../../../migrations/0001/mail.sql"),
))];

/// The format's number, 0 for an empty file. One that is newer than `migrations` is refused.
fn version_within(connection: &Connection, migrations: &[M]) -> Result<usize> {
    let found = connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize;
    if found > migrations.len() {
        return Err(Refusal::DatabaseNewer { found, known: migrations.len() }.into());
    }
    Ok(found)
}

pub(in crate::store) fn version(connection: &Connection) -> Result<usize> {
    version_within(connection, MIGRATIONS)
}

pub(in crate::store) fn migrate(location: &Location, now: Timestamp) -> Result<()> {
    apply(location, MIGRATIONS, now)
}

fn apply(location: &Location, migrations: &[M], now: Timestamp) -> Result<()> {
    if version_within(&open_existing(&location.database())?, migrations)? == migrations.len() {
        return Ok(());
    }
    // An older server must not find the format changed under it.
    let mut connection = open_alone(&location.database())?;
    if (1..migrations.len()).contains(&version_within(&connection, migrations)?) {
        let copy = backup::copy(&connection, &location.new_backup("before-upgrade", now)?);
        copy.context("the database was not upgraded, because it could not be backed up first")?;
    }
    Ok(Migrations::from_slice(migrations).to_latest(&mut connection)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock::Clock;
    use crate::store::Store;

    #[test]
    fn an_upgrade_waits_for_the_older_server_and_follows_a_backup() {
        let folder = tempfile::tempdir().unwrap();
        let location = Location::within(folder.path());
        let later = [MIGRATIONS, &[M::up("CREATE TABLE later (id INTEGER)")]].concat();
        let older_server = Store::open(&location, Clock::system()).unwrap();
        let refused = apply(&location, &later, Timestamp::UNIX_EPOCH).unwrap_err();
        assert_eq!(refused.downcast::<Refusal>().unwrap().code(), "database_in_use");

        drop(older_server);
        apply(&location, &later, Timestamp::UNIX_EPOCH).unwrap();
        let version_of = |path: &std::path::Path| version_within(&open_existing(path).unwrap(), &later).unwrap();
        assert_eq!(version_of(&location.database()), later.len());
        assert_eq!(version_of(&location.backup_dir.join("before-upgrade-19700101T000000Z.db")), MIGRATIONS.len());
    }
}

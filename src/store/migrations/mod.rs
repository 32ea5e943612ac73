//! The database's format, and the migrations that lead to it.
//!
//! A migration works on SQL and plain JSON, never on live types, so it does the same in every later version.

mod v2;

use anyhow::{Context, Result, anyhow, ensure};
use rusqlite::types::FromSql;
use rusqlite::{Connection, Params, params};
use serde_json::Value;

use super::database::row::{self, Row};
use super::database::sealed::Sealed;
use crate::progress;
use crate::refusal::StorageError;
use crate::vault::Vault;

const MIGRATIONS: [fn(&Migration) -> Result<()>; 2] = [create_format_1, v2::migrate];

pub const LATEST_FORMAT: usize = MIGRATIONS.len();

/// What a migration works with: a connection with foreign keys off, inside a transaction, and the master key.
pub struct Migration<'a> {
    connection: &'a Connection,
    /// `None` once the key is lost. Sealed values then read as absent, and the caller is about to erase them.
    vault: Option<&'a Vault>,
}

impl Migration<'_> {
    fn run(&self, sql: &str) -> Result<()> {
        Ok(self.connection.execute_batch(sql)?)
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        self.connection.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }

    /// The rows are all read first, so the caller may then change the table.
    fn all<T>(&self, sql: &str, params: impl Params, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        row::all(self.connection, sql, params, read)
    }

    /// Every value of a query that has one column.
    fn values<T: FromSql>(&self, sql: &str) -> Result<Vec<T>> {
        self.all(sql, [], |row| row.only_value())
    }

    fn unseal(&self, sealed: Sealed, id: i64) -> Result<Option<Value>> {
        let Some(vault) = self.vault else { return Ok(None) };
        let sql = format!("SELECT {0} FROM {1} WHERE id = ?1 AND {0} IS NOT NULL", sealed.column, sealed.table);
        let Some(bytes) = row::value::<Vec<u8>>(self.connection, &sql, [id])? else { return Ok(None) };
        let binding = sealed.binding(id);
        let plain = vault.open(&binding, &bytes)?;
        // serde's own message could quote the value.
        serde_json::from_slice(&plain).map_err(|_| anyhow!("{binding} has an unknown format"))
    }

    fn seal(&self, sealed: Sealed, id: i64, value: &Value) -> Result<()> {
        let Some(vault) = self.vault else { return Ok(()) };
        let bytes = vault.seal(&sealed.binding(id), value.to_string().as_bytes());
        self.execute(&format!("UPDATE {} SET {} = ?1 WHERE id = ?2", sealed.table, sealed.column), params![bytes, id])
    }
}

fn create_format_1(migration: &Migration) -> Result<()> {
    migration.run(concat!(
        include_str!("../../../migrations/0001/core.sql"),
        include_str!("../../../migrations/0001/close.sql"),
        include_str!("../../../migrations/0001/companies.sql"),
        include_str!("../../../migrations/0001/people.sql"),
        include_str!("../../../migrations/0001/subscriptions.sql"),
        include_str!("../../../migrations/0001/mail.sql"),
    ))
}

/// The format's number, 0 for an empty file. One that is newer than this program is refused.
pub(super) fn format_of(connection: &Connection) -> Result<usize> {
    let found = connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>("user_version"))? as usize;
    if found > LATEST_FORMAT {
        return Err(StorageError::DatabaseNewer { found, known: LATEST_FORMAT }.into());
    }
    Ok(found)
}

/// Brings the database to the latest format and then runs `also`, all in one transaction.
pub(super) fn migrate(
    connection: &mut Connection,
    vault: Option<&Vault>,
    also: impl FnOnce(&Connection) -> Result<()>,
) -> Result<()> {
    // A table is rebuilt by dropping it, which its foreign keys would forbid. They are checked at the end instead.
    connection.pragma_update(None, "foreign_keys", false)?;
    let transaction = connection.transaction()?;
    let format = format_of(&transaction)?;
    for (index, step) in MIGRATIONS.iter().enumerate().skip(format) {
        let migration = Migration { connection: &transaction, vault };
        let next = index + 1;
        progress::step(&format!("Converting the records to format {next}"), || step(&migration))
            .with_context(|| format!("cannot bring the database to format {next}"))?;
    }
    if format < LATEST_FORMAT {
        let check = || transaction.prepare("PRAGMA foreign_key_check")?.exists([]);
        let has_orphan = progress::step("Checking the converted records", check)?;
        ensure!(!has_orphan, "a record of the database refers to one that does not exist");
        transaction.pragma_update(None, "user_version", LATEST_FORMAT as u32)?;
    }
    also(&transaction)?;
    progress::step("Saving the changes", || transaction.commit())?;
    Ok(connection.pragma_update(None, "foreign_keys", true)?)
}

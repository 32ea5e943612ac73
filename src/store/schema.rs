//! The database's format, and the migrations that lead to it.

use anyhow::Result;
use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

use crate::words::Refusal;

const MIGRATIONS: &[M] = &[M::up(concat!(
    include_str!("../../migrations/0001/core.sql"),
    include_str!("../../migrations/0001/close.sql"),
    include_str!("../../migrations/0001/people.sql"),
    include_str!("../../migrations/0001/subscriptions.sql"),
))];

pub fn version(connection: &Connection) -> Result<usize> {
    Ok(connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize)
}

pub fn refuse_newer(connection: &Connection) -> Result<()> {
    match version(connection)? {
        found if found > MIGRATIONS.len() => {
            Err(Refusal::new("database_newer").with("found", found).with("known", MIGRATIONS.len()).into())
        }
        _ => Ok(()),
    }
}

pub fn migrate(connection: &mut Connection) -> Result<()> {
    if version(connection)? < MIGRATIONS.len() {
        Migrations::from_slice(MIGRATIONS).to_latest(connection)?;
    }
    Ok(())
}

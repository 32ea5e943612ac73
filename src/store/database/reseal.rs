//! Seals every sealed column with another key.

use anyhow::Result;
use rusqlite::{Connection, params};

use super::keys::COPY;
use super::row;
use super::sealed::{self, Sealed};
use crate::progress;
use crate::vault::Vault;

const RESEAL_BATCH: u32 = 1000;

pub(in crate::store) fn reseal(connection: &Connection, old: &Vault, new: &Vault) -> Result<()> {
    connection.execute("DELETE FROM server_settings WHERE name = ?1", [COPY])?;
    progress::step("Sealing the records with the new key", || {
        sealed::ALL.into_iter().try_for_each(|sealed| reseal_column(connection, sealed, old, new))
    })
}

fn reseal_column(connection: &Connection, sealed: Sealed, old: &Vault, new: &Vault) -> Result<()> {
    let Sealed { table, column, .. } = sealed;
    let select = format!(
        "SELECT id, {column} FROM {table} WHERE id > ?1 AND {column} IS NOT NULL ORDER BY id LIMIT {RESEAL_BATCH}"
    );
    let mut update = connection.prepare(&format!("UPDATE {table} SET {column} = ?2 WHERE id = ?1"))?;
    let mut after = i64::MIN;
    loop {
        let batch: Vec<(i64, Vec<u8>)> =
            row::all(connection, &select, [after], |row| Ok((row.get("id")?, row.get(column)?)))?;
        if batch.is_empty() {
            return Ok(());
        }
        for (id, bytes) in batch {
            let binding = sealed.binding(id);
            let plain = old.open(&binding, &bytes)?;
            update.execute(params![id, new.seal(&binding, &plain)])?;
            after = id;
        }
    }
}

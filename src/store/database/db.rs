//! A connection inside a transaction, with the few helpers that every query uses.

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use rusqlite::types::FromSql;
use rusqlite::{Connection, Params, params};
use serde::Serialize;

use super::row::{self, Row};
use super::sealed::Sealed;
use crate::fiscal::DocumentKind;
use crate::fiscal::lifecycle::{CreditStatus, SaleStatus};
use crate::store::{Stored, from_json, to_json};
use crate::vault::Vault;

pub struct Db<'a> {
    connection: &'a Connection,
    vault: &'a Vault,
    pub now: Timestamp,
}

impl<'a> Db<'a> {
    pub(in crate::store) fn new(connection: &'a Connection, vault: &'a Vault, now: Timestamp) -> Self {
        Self { connection, vault, now }
    }

    /// The same connection, for writing what happened earlier.
    pub fn as_of(&self, time: Timestamp) -> Self {
        Self { now: time.min(self.now), ..*self }
    }

    pub(crate) fn millis(&self) -> i64 {
        self.now.as_millisecond()
    }

    /// Returns the number of rows changed.
    pub(crate) fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(params)?)
    }

    /// Returns the new row's id.
    pub(crate) fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        Ok(self.connection.prepare_cached(sql)?.insert(params)?)
    }

    /// Streams the rows.
    pub(crate) fn each(&self, sql: &str, params: impl Params, visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        row::each(self.connection, sql, params, visit)
    }

    pub(crate) fn all<T>(&self, sql: &str, params: impl Params, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        row::all(self.connection, sql, params, read)
    }

    pub(crate) fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        row::first(self.connection, sql, params, read)
    }

    /// The value of a query that has one column, unless there is no row or it is null.
    pub(crate) fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        row::value(self.connection, sql, params)
    }

    /// Every value of a query that has one column.
    pub(crate) fn values<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.all(sql, params, |row| row.only_value())
    }

    /// The same as `value`, for a time.
    pub(crate) fn time(&self, sql: &str, params: impl Params) -> Result<Option<Timestamp>> {
        let Some(millis) = self.value(sql, params)? else { return Ok(None) };
        Ok(Some(Timestamp::from_millisecond(millis)?))
    }

    pub(crate) fn exists(&self, sql: &str, params: impl Params) -> Result<bool> {
        Ok(self.connection.prepare_cached(sql)?.exists(params)?)
    }

    pub(crate) fn seal<T: Stored>(&self, sealed: Sealed, id: impl Into<i64>, value: &T) -> Result<()> {
        let id = id.into();
        let bytes = self.vault.seal(&sealed.binding(id), to_json(value).as_bytes());
        self.execute(&format!("UPDATE {} SET {} = ?1 WHERE id = ?2", sealed.table, sealed.column), params![bytes, id])?;
        Ok(())
    }

    pub(crate) fn clear_sealed(&self, sealed: Sealed, id: impl Into<i64>) -> Result<()> {
        self.execute(&format!("UPDATE {} SET {} = NULL WHERE id = ?1", sealed.table, sealed.column), [id.into()])?;
        Ok(())
    }

    pub(crate) fn unseal<T: Stored>(&self, sealed: Sealed, id: impl Into<i64>) -> Result<Option<T>> {
        let id = id.into();
        let sql = format!("SELECT {} FROM {} WHERE id = ?1", sealed.column, sealed.table);
        let Some(bytes) = self.value::<Vec<u8>>(&sql, [id])? else { return Ok(None) };
        let binding = sealed.binding(id);
        let plain = self.vault.open(&binding, &bytes)?;
        // serde's own message could quote the value.
        from_json(&plain).map_err(|_| anyhow!("{binding} has an unknown format"))
    }
}

/// A list as a query's parameter, for `json_each`.
pub(crate) fn json_array<T: Serialize>(items: &[T]) -> String {
    serde_json::to_string(items).expect("ids and names are JSON")
}

/// Declares an enum that is its snake-case name in SQL, JSON and text.
macro_rules! sql_text_enum {
    ($(#[$attribute:meta])* pub enum $name:ident { $($variants:tt)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
        #[derive(strum::Display, strum::EnumString, strum::EnumIter, strum::IntoStaticStr)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($variants)* }

        $crate::store::sql_text!($name);
    };
}
pub(crate) use sql_text_enum;

/// Stores an enum as its name.
macro_rules! sql_text {
    ($name:ident) => {
        impl rusqlite::ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<rusqlite::types::ToSqlOutput<'_>> {
                Ok(<&str>::from(self).into())
            }
        }
    };
}
pub(crate) use sql_text;

sql_text!(SaleStatus);
sql_text!(CreditStatus);
sql_text!(DocumentKind);

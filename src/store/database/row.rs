//! A query's rows, whose columns can be read only by name.

use std::fmt::Display;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use rusqlite::types::FromSql;
use rusqlite::{Connection, Params};

use crate::store::{Stored, from_json};

/// A computed column needs a name, given with `AS`.
pub(crate) struct Row<'a> {
    values: &'a rusqlite::Row<'a>,
    /// Taken once for a query. rusqlite would ask SQLite for them again at every read.
    names: &'a [String],
}

impl Row<'_> {
    fn position(&self, name: &str) -> Result<usize> {
        let position = self.names.iter().position(|known| known == name);
        position.with_context(|| format!("the query has no column {name}"))
    }

    fn text(&self, name: &str) -> Result<Option<&str>> {
        let value = self.values.get_ref(self.position(name)?)?;
        Ok(value.as_str_or_null()?)
    }

    pub fn get<T: FromSql>(&self, name: &str) -> Result<T> {
        Ok(self.values.get(self.position(name)?)?)
    }

    /// The value of a query that has one column.
    pub(in crate::store) fn only_value<T: FromSql>(&self) -> Result<T> {
        match self.names {
            [name] => self.get(name),
            names => Err(anyhow!("the query has {} columns, not one", names.len())),
        }
    }

    pub fn time(&self, name: &str) -> Result<Timestamp> {
        self.optional_time(name)?.with_context(|| format!("column {name} is null"))
    }

    pub fn optional_time(&self, name: &str) -> Result<Option<Timestamp>> {
        let Some(millis) = self.get(name)? else { return Ok(None) };
        Ok(Some(Timestamp::from_millisecond(millis)?))
    }

    /// A date, a decimal or anything else kept as its text.
    pub fn parse<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T> {
        self.parse_optional(name)?.with_context(|| format!("column {name} is null"))
    }

    pub fn parse_optional<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let Some(text) = self.text(name)? else { return Ok(None) };
        let value = text.parse().map_err(|error| anyhow!("column {name}: {error}"))?;
        Ok(Some(value))
    }

    /// Null reads as JSON's null.
    pub fn stored<T: Stored>(&self, name: &str) -> Result<T> {
        let json = self.text(name)?.unwrap_or("null");
        from_json(json.as_bytes()).with_context(|| format!("column {name} has an unknown format"))
    }
}

fn column_names(row: &rusqlite::Row) -> Vec<String> {
    row.as_ref().column_names().map(str::to_owned).collect()
}

/// Streams the rows.
pub(in crate::store) fn each(
    connection: &Connection,
    sql: &str,
    params: impl Params,
    mut visit: impl FnMut(&Row) -> Result<()>,
) -> Result<()> {
    let mut statement = connection.prepare_cached(sql)?;
    let mut rows = statement.query(params)?;
    let mut names = None;
    while let Some(values) = rows.next()? {
        let names = names.get_or_insert_with(|| column_names(values));
        visit(&Row { values, names })?;
    }
    Ok(())
}

pub(in crate::store) fn all<T>(
    connection: &Connection,
    sql: &str,
    params: impl Params,
    read: impl Fn(&Row) -> Result<T>,
) -> Result<Vec<T>> {
    let mut found = Vec::new();
    each(connection, sql, params, |row| {
        found.push(read(row)?);
        Ok(())
    })?;
    Ok(found)
}

pub(in crate::store) fn first<T>(
    connection: &Connection,
    sql: &str,
    params: impl Params,
    read: impl Fn(&Row) -> Result<T>,
) -> Result<Option<T>> {
    let mut statement = connection.prepare_cached(sql)?;
    let mut rows = statement.query(params)?;
    let Some(values) = rows.next()? else { return Ok(None) };
    read(&Row { values, names: &column_names(values) }).map(Some)
}

/// The value of a query that has one column, unless there is no row or it is null.
pub(in crate::store) fn value<T: FromSql>(
    connection: &Connection,
    sql: &str,
    params: impl Params,
) -> Result<Option<T>> {
    let value: Option<Option<T>> = first(connection, sql, params, |row| row.only_value())?;
    Ok(value.flatten())
}

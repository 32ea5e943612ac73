//! How far each outside list has been read, and whether that can be relied on.

use std::fmt;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use crate::fiscal::calendar::Month;
use crate::store::{CompanyId, Db, RowExt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Events,
    Movements,
    /// The provider's documents dated in that month.
    Documents(Month),
}

impl fmt::Display for List {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Events => formatter.write_str("events"),
            Self::Movements => formatter.write_str("movements"),
            Self::Documents(month) => month.fmt(formatter),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct SyncCursor {
    /// Whose list it was.
    pub account: String,
    pub covers_from: Option<Timestamp>,
    pub covers_to: Option<Timestamp>,
    /// When a pass last reached the end.
    pub read_at: Option<Timestamp>,
    /// A person asked for another pass, from this time, and it has not begun.
    pub asked_from: Option<Timestamp>,
    /// No pass has failed or been asked for since one reached the end.
    pub settled: bool,
}

pub fn get(db: &Db, company: CompanyId, list: List) -> Result<SyncCursor> {
    let sql = "SELECT account, covers_from, covers_to, read_at, asked_from, settled FROM sync_cursors
               WHERE company_id = ?1 AND list = ?2";
    let cursor = db.first(sql, params![company, list.to_string()], |row| {
        Ok(SyncCursor {
            account: row.get(0)?,
            covers_from: row.optional_time(1)?,
            covers_to: row.optional_time(2)?,
            read_at: row.optional_time(3)?,
            asked_from: row.optional_time(4)?,
            settled: row.get(5)?,
        })
    })?;
    Ok(cursor.unwrap_or_default())
}

pub fn change(db: &Db, company: CompanyId, list: List, edit: impl FnOnce(&mut SyncCursor)) -> Result<()> {
    let mut cursor = get(db, company, list)?;
    edit(&mut cursor);
    let SyncCursor { account, covers_from, covers_to, read_at, asked_from, settled } = cursor;
    let [from, to, read_at, asked] =
        [covers_from, covers_to, read_at, asked_from].map(|time| time.map(|time| time.as_millisecond()));
    db.execute(
        "INSERT OR REPLACE INTO sync_cursors (company_id, list, account, covers_from, covers_to, read_at, asked_from, settled)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        params![company, list.to_string(), account, from, to, read_at, asked, settled],
    )
    .map(drop)
}

/// Until it has been read again from that time, the list counts as not checked.
pub fn ask(db: &Db, company: CompanyId, list: List, from: Timestamp) -> Result<()> {
    change(db, company, list, |cursor| {
        (cursor.asked_from, cursor.settled) = (Some(cursor.asked_from.map_or(from, |asked| asked.min(from))), false);
    })
}

/// A pass has reached the end, having seen everything up to `to`.
pub fn complete(db: &Db, company: CompanyId, list: List, to: Timestamp) -> Result<()> {
    change(db, company, list, |cursor| {
        (cursor.covers_to, cursor.read_at, cursor.settled) = (Some(to), Some(db.now), cursor.asked_from.is_none());
    })
}

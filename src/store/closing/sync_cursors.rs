//! How far each outside list has been read, and whether that can be relied on.

use std::fmt;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use crate::fiscal::calendar::Month;
use crate::store::{CompanyId, Db};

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
            account: row.get("account")?,
            covers_from: row.optional_time("covers_from")?,
            covers_to: row.optional_time("covers_to")?,
            read_at: row.optional_time("read_at")?,
            asked_from: row.optional_time("asked_from")?,
            settled: row.get("settled")?,
        })
    })?;
    Ok(cursor.unwrap_or_default())
}

pub fn change(db: &Db, company: CompanyId, list: List, edit: impl FnOnce(&mut SyncCursor)) -> Result<()> {
    let mut cursor = get(db, company, list)?;
    edit(&mut cursor);
    let sql = "INSERT OR REPLACE INTO sync_cursors
            (company_id, list, account, covers_from, covers_to, read_at, asked_from, settled)
        VALUES (:company, :list, :account, :covers_from, :covers_to, :read_at, :asked_from, :settled)";
    let values = rusqlite::named_params! {
        ":company": company,
        ":list": list.to_string(),
        ":account": cursor.account,
        ":covers_from": cursor.covers_from.map(Timestamp::as_millisecond),
        ":covers_to": cursor.covers_to.map(Timestamp::as_millisecond),
        ":read_at": cursor.read_at.map(Timestamp::as_millisecond),
        ":asked_from": cursor.asked_from.map(Timestamp::as_millisecond),
        ":settled": cursor.settled,
    };
    db.execute(sql, values)?;
    Ok(())
}

/// Until it has been read again from that time, the list counts as not checked.
pub fn ask(db: &Db, company: CompanyId, list: List, from: Timestamp) -> Result<()> {
    change(db, company, list, |cursor| {
        cursor.asked_from = Some(cursor.asked_from.map_or(from, |asked| asked.min(from)));
        cursor.settled = false;
    })
}

/// A pass has reached the end, having seen everything up to `to`.
pub fn complete(db: &Db, company: CompanyId, list: List, to: Timestamp) -> Result<()> {
    change(db, company, list, |cursor| {
        cursor.covers_to = Some(to);
        cursor.read_at = Some(db.now);
        cursor.settled = cursor.asked_from.is_none();
    })
}

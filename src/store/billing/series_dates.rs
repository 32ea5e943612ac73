//! The latest date that each series is known to have reached. A provider refuses an earlier one.

use anyhow::Result;
use jiff::civil::Date;
use rusqlite::params;

use super::documents::DocumentRow;
use crate::fiscal::DocumentKind;
use crate::store::{CompanyId, Db};

/// One document type's numbering in one provider account.
pub struct SeriesKey<'a> {
    pub company: CompanyId,
    pub account: &'a str,
    pub name: &'a str,
    pub kind: DocumentKind,
}

impl<'a> SeriesKey<'a> {
    pub fn of(document: &'a DocumentRow) -> Self {
        Self { company: document.company_id, account: &document.account, name: &document.series, kind: document.kind }
    }
}

pub fn get(db: &Db, series: &SeriesKey) -> Result<Option<Date>> {
    let sql = "SELECT date FROM series_dates WHERE company_id = ?1 AND account = ?2 AND series = ?3 AND kind = ?4";
    db.first(sql, params![series.company, series.account, series.name, series.kind], |row| row.parse("date"))
}

pub fn advance(db: &Db, series: &SeriesKey, date: Date) -> Result<()> {
    let sql = "INSERT INTO series_dates (company_id, account, series, kind, date) VALUES (?1, ?2, ?3, ?4, ?5)
               ON CONFLICT DO UPDATE SET date = ?5 WHERE date < ?5";
    db.execute(sql, params![series.company, series.account, series.name, series.kind, date.to_string()])?;
    Ok(())
}

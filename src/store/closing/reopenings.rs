//! The sign-offs that were withdrawn, each with its figures and its note.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;

use super::closings::{self, SignOff};
use crate::fiscal::calendar::Month;
use crate::store::database::sealed::REOPENED_NOTE;
use crate::store::{CompanyId, Db, to_json};

#[derive(Serialize)]
pub struct Reopening {
    #[serde(flatten)]
    pub signed: SignOff,
    pub reopened_by: String,
    pub reopened_at: Timestamp,
}

pub fn add(db: &Db, company: CompanyId, month: Month, signed: &SignOff, actor: &str) -> Result<()> {
    let sql = "INSERT INTO reopenings (company_id, month, signed_by, signed_at, figures, balanced, saft_file,
            reopened_by, reopened_at)
        VALUES (:company, :month, :signed_by, :signed_at, :figures, :balanced, :saft, :actor, :now)";
    let values = rusqlite::named_params! {
        ":company": company,
        ":month": month.to_string(),
        ":signed_by": signed.signed_by,
        ":signed_at": signed.signed_at.as_millisecond(),
        ":figures": to_json(&signed.figures),
        ":balanced": signed.balanced,
        ":saft": signed.saft.as_ref().map(to_json),
        ":actor": actor,
        ":now": db.millis(),
    };
    let id = db.insert(sql, values)?;
    match &signed.note {
        Some(note) => db.seal(REOPENED_NOTE, id, note),
        None => Ok(()),
    }
}

/// Latest first.
pub fn of_month(db: &Db, company: CompanyId, month: Month) -> Result<Vec<Reopening>> {
    let sql = "SELECT id, signed_by, signed_at, figures, balanced, saft_file, reopened_by, reopened_at FROM reopenings
        WHERE company_id = ?1 AND month = ?2 ORDER BY id DESC";
    db.all(sql, params![company, month.to_string()], |row| {
        let note = db.unseal(REOPENED_NOTE, row.get::<i64>("id")?)?;
        Ok(Reopening {
            signed: closings::sign_off_from(row, note)?,
            reopened_by: row.get("reopened_by")?,
            reopened_at: row.time("reopened_at")?,
        })
    })
}

//! Our documents against the SAF-T, which is what AT receives.

mod agreement;
mod comparison;
mod discrepancy;
mod numbering;

use std::ops::RangeInclusive;

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;
use sha2::{Digest, Sha256};

pub use self::comparison::Comparison;
pub use self::discrepancy::{Discrepancy, record};
use crate::app::Company;
use crate::fiscal::calendar::Month;
use crate::store::Db;
use crate::store::closing::saft_checks::{self, CheckedFile, OwnDocument, SaftCheck};

/// A month's latest check, and whether it still speaks for the month.
#[derive(Serialize)]
pub struct SaftStatus {
    #[serde(flatten)]
    pub check: SaftCheck,
    /// One of the month's documents was issued, linked or cancelled after the check.
    pub is_outdated: bool,
    /// The month had not ended, or the file stops before its end.
    pub is_partial: bool,
}

impl SaftStatus {
    pub fn of(db: &Db, company: &Company, month: Month) -> Result<Option<Self>> {
        let Some(check) = saft_checks::get(db, company.id, month)? else { return Ok(None) };
        let own = own_documents(db, company, &(month.first_day()..=month.last_day()))?;
        let is_partial = check.file.to < month.last_day() || check.file.checked_at < super::span(company, month).end;
        Ok(Some(Self { is_outdated: fingerprint(&own, month) != check.fingerprint, is_partial, check }))
    }

    /// The file that a sign-off may name: one that was checked against the whole month as it now is.
    pub fn file_to_sign(&self) -> Option<&CheckedFile> {
        (!self.is_outdated && !self.is_partial).then_some(&self.check.file)
    }
}

pub fn own_documents(db: &Db, company: &Company, days: &RangeInclusive<Date>) -> Result<Vec<OwnDocument>> {
    saft_checks::own_documents(db, company.id, company.live != Some(false), days)
}

/// Changes when any of the month's documents does.
pub fn fingerprint(documents: &[OwnDocument], month: Month) -> String {
    let mut hash = Sha256::new();
    for OwnDocument { number, cancelled, date, total, tax, .. } in documents {
        if Month::of(*date) == month {
            hash.update(format!("{number} {cancelled} {date} {total} {tax}\n"));
        }
    }
    hex::encode(&hash.finalize()[..12])
}

//! Months that a person has signed off.

use anyhow::Result;
use rusqlite::params;

use super::{CompanyId, Db};
use crate::fiscal::calendar::Month;

pub fn is_signed_off(db: &Db, company: CompanyId, month: Month) -> Result<bool> {
    db.exists("SELECT 1 FROM closings WHERE company_id = ?1 AND month = ?2", params![company, month.to_string()])
}

//! What a list says of each sale.

use anyhow::Result;
use rusqlite::params;

use super::sales::SaleRow;
use crate::fiscal::summary::Summary;
use crate::store::database::sealed::SALE_SUMMARY;
use crate::store::{Db, SaleId};

pub fn get(db: &Db, sale: SaleId) -> Result<Option<Summary>> {
    db.unseal(SALE_SUMMARY, sale)
}

pub fn set(db: &Db, sale: &SaleRow, summary: &Summary) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO sale_summaries (id, company_id) VALUES (?1, ?2)";
    db.execute(sql, params![sale.id, sale.company_id])?;
    db.seal(SALE_SUMMARY, sale.id, summary)
}

//! The check of the VAT id on which a sale's reverse charge rests. The id itself is hashed, or sealed.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::sales::SaleRow;
use crate::fiscal::vat_proof::{VatNumber, VatVerdict};
use crate::store::database::sealed::VAT_CHECK_NUMBER;
use crate::store::{CompanyId, Db, Row, SaleId, json_array};
use crate::vault::Hash;

#[derive(Clone, Debug)]
pub struct VatCheck {
    /// `None` once the company's buyers were erased.
    pub number_hash: Option<Hash>,
    pub sale_version: i64,
    pub begun_at: Timestamp,
    /// The invoice waits for VIES's first answer.
    pub is_awaited: bool,
    /// VIES is still to be asked.
    pub is_open: bool,
    pub verdict: Option<VatVerdict>,
}

fn verdict_from_row(row: &Row) -> Result<Option<VatVerdict>> {
    let Some(checked_at) = row.optional_time("checked_at")? else { return Ok(None) };
    Ok(Some(VatVerdict {
        checker: row.parse("checker")?,
        validity: row.parse("validity")?,
        checked_at,
        consultation: row.get("consultation")?,
    }))
}

pub fn of_sale(db: &Db, sale: SaleId) -> Result<Option<VatCheck>> {
    let sql = "SELECT number_hash, sale_version, begun_at, is_awaited, number_sealed IS NOT NULL AS is_open, checker,
               validity, checked_at, consultation FROM vat_checks WHERE id = ?1";
    db.first(sql, [sale], |row| {
        Ok(VatCheck {
            number_hash: row.get("number_hash")?,
            sale_version: row.get("sale_version")?,
            begun_at: row.time("begun_at")?,
            is_awaited: row.get("is_awaited")?,
            is_open: row.get("is_open")?,
            verdict: verdict_from_row(row)?,
        })
    })
}

/// Of the sales whose VAT id was put to a check.
pub fn verdicts_of_sales(db: &Db, sales: &[SaleId]) -> Result<Vec<(SaleId, Option<VatVerdict>)>> {
    let sql = "SELECT id, checker, validity, checked_at, consultation FROM vat_checks
               WHERE id IN (SELECT value FROM json_each(?1))";
    db.all(sql, [json_array(sales)], |row| Ok((row.get("id")?, verdict_from_row(row)?)))
}

/// The newest verdict on this id, in any of the company's sales.
pub fn latest_verdict(db: &Db, company: CompanyId, number_hash: Hash) -> Result<Option<VatVerdict>> {
    let sql = "SELECT checker, validity, checked_at, consultation FROM vat_checks
               WHERE company_id = ?1 AND number_hash = ?2 ORDER BY checked_at DESC LIMIT 1";
    Ok(db.first(sql, params![company, number_hash], verdict_from_row)?.flatten())
}

/// Replaces any earlier check of the sale.
pub fn begin(db: &Db, sale: &SaleRow, number_hash: Hash) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO vat_checks (id, company_id, number_hash, sale_version, begun_at, is_awaited)
               VALUES (?1, ?2, ?3, ?4, ?5, 0)";
    db.execute(sql, params![sale.id, sale.company_id, number_hash, sale.version, db.millis()])?;
    Ok(())
}

pub fn set_verdict(db: &Db, sale: SaleId, verdict: &VatVerdict) -> Result<()> {
    let sql = "UPDATE vat_checks SET checker = ?2, validity = ?3, checked_at = ?4, consultation = ?5 WHERE id = ?1";
    let checker: &str = verdict.checker.into();
    let validity: &str = verdict.validity.into();
    db.execute(sql, params![sale, checker, validity, verdict.checked_at.as_millisecond(), verdict.consultation])?;
    Ok(())
}

/// Keeps the number for VIES, and makes the invoice wait.
pub fn open_question(db: &Db, sale: SaleId, number: &VatNumber) -> Result<()> {
    db.execute("UPDATE vat_checks SET is_awaited = 1 WHERE id = ?1", [sale])?;
    db.seal(VAT_CHECK_NUMBER, sale, &number.as_str().to_owned())
}

/// The number that VIES is still to be asked about.
pub fn question(db: &Db, sale: SaleId) -> Result<Option<VatNumber>> {
    Ok(db.unseal(VAT_CHECK_NUMBER, sale)?.map(VatNumber::from_stored))
}

pub fn close_question(db: &Db, sale: SaleId) -> Result<()> {
    db.clear_sealed(VAT_CHECK_NUMBER, sale)
}

pub fn end_wait(db: &Db, sale: SaleId) -> Result<()> {
    db.execute("UPDATE vat_checks SET is_awaited = 0 WHERE id = ?1", [sale])?;
    Ok(())
}

pub fn remove(db: &Db, sale: SaleId) -> Result<()> {
    db.execute("DELETE FROM vat_checks WHERE id = ?1", [sale])?;
    Ok(())
}

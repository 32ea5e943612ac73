//! The sales that a threshold has stopped. Each counts against the later ones until it is issued or set aside.

use anyhow::Result;
use jiff::civil::Date;
use rusqlite::params;

use super::sales::SaleRow;
use super::turnover_scope::Scope;
use crate::fiscal::thresholds::Threshold;
use crate::fiscal::{Cents, Reason};
use crate::store::{Db, SaleId};

/// The first of them took the year past its limit, so adding up more would change no answer.
const MAX_SUMMED: u32 = 1000;

/// Those of a company, a mode, a threshold and a year.
const WAITING: &str = "
    FROM threshold_holds h INDEXED BY threshold_holds_in_order CROSS JOIN sales s ON s.id = h.sale_id
    WHERE h.company_id = ?1 AND s.live = ?2 AND h.threshold = ?3 AND h.year = ?4 AND s.status IN ('pending', 'review')";

/// Records the hold that the sale's reasons for review name, or that it has none.
/// A sale that waits because of last year takes none, since every sale of its year waits anyway.
pub fn follow(db: &Db, sale: &SaleRow, reasons: &[Reason]) -> Result<()> {
    end(db, sale.id)?;
    for reason in reasons {
        let Reason::ThresholdCrossed { threshold, year, net, since_last_year: false } = reason else { continue };
        let sql = "INSERT OR REPLACE INTO threshold_holds (sale_id, company_id, threshold, year, arose_at, net)
                   VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        let arose_at = sale.arose_at.as_millisecond();
        db.execute(sql, params![sale.id, sale.company_id, <&str>::from(threshold), year, arose_at, net])?;
    }
    Ok(())
}

pub fn end(db: &Db, sale: SaleId) -> Result<()> {
    db.execute("DELETE FROM threshold_holds WHERE sale_id = ?1", [sale])?;
    Ok(())
}

/// The net of a year's stopped sales that came before this one.
pub fn net_before(db: &Db, sale: &SaleRow, threshold: Threshold, year: i16) -> Result<Cents> {
    let sql = format!(
        "SELECT sum(net) FROM
         (SELECT h.net {WAITING} AND h.arose_at <= ?5 AND (h.arose_at, h.sale_id) < (?5, ?6) ORDER BY h.arose_at LIMIT ?7)"
    );
    let threshold = <&str>::from(threshold);
    let arose_at = sale.arose_at.as_millisecond();
    let values = params![sale.company_id, sale.live, threshold, year, arose_at, sale.id, MAX_SUMMED];
    Ok(db.value(&sql, values)?.unwrap_or_default())
}

/// The tax point of the year's earliest stopped sale.
pub fn first_day(db: &Db, scope: &Scope, threshold: Threshold, year: i16) -> Result<Option<Date>> {
    let sql = format!("SELECT s.tax_point {WAITING} ORDER BY h.arose_at LIMIT 1");
    db.first(&sql, params![scope.company, scope.live, <&str>::from(threshold), year], |row| row.parse("tax_point"))
}

//! How busy each company has been: its sales by day, and what waits to be issued.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;

use crate::fiscal::Cents;
use crate::store::billing::sales::IS_OPEN;
use crate::store::{CompanyId, Db, Row, json_array};

/// Sales that were not skipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Volume {
    pub sales: i64,
    /// The sum of the amounts that are in euros.
    pub euros: Cents,
}

impl std::iter::Sum for Volume {
    fn sum<I: Iterator<Item = Self>>(volumes: I) -> Self {
        volumes.fold(Self::default(), |sum, next| Self { sales: sum.sales + next.sales, euros: sum.euros + next.euros })
    }
}

fn volume_from_row(row: &Row) -> Result<Volume> {
    Ok(Volume { sales: row.get("sales")?, euros: row.get("euros")? })
}

/// Each company's `DAYS` days from `first` on. A company with no sale in them is absent.
pub fn by_day<const DAYS: usize>(db: &Db, first: Date) -> Result<HashMap<CompanyId, [Volume; DAYS]>> {
    let mut companies = HashMap::new();
    let sql = "SELECT company_id, sales, euros FROM sale_days WHERE day = ?1";
    for (index, day) in first.series(jiff::Span::new().days(1)).take(DAYS).enumerate() {
        db.each(sql, [day.to_string()], |row| {
            let days = companies.entry(row.get("company_id")?).or_insert([Volume::default(); DAYS]);
            days[index] = volume_from_row(row)?;
            Ok(())
        })?;
    }
    Ok(companies)
}

/// The pending sales of each of these companies that has any.
pub fn pending(db: &Db, companies: &[CompanyId]) -> Result<Vec<(CompanyId, Volume)>> {
    let sql = format!(
        "SELECT company_id, count(*) AS sales, sum(iif(currency = 'eur', total, 0)) AS euros
         FROM sales INDEXED BY sales_open
         WHERE {IS_OPEN} AND status = 'pending' AND +company_id IN (SELECT value FROM json_each(?1)) GROUP BY company_id"
    );
    db.all(&sql, [json_array(companies)], |row| Ok((row.get("company_id")?, volume_from_row(row)?)))
}

/// When an event last came, by webhook or by the sweep.
pub fn last_event(db: &Db, company: CompanyId) -> Result<Option<Timestamp>> {
    db.time("SELECT received_at FROM events WHERE company_id = ?1 ORDER BY id DESC LIMIT 1", [company])
}

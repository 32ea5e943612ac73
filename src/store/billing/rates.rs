//! The ECB's reference rates, kept so that its files are seldom read.

use anyhow::Result;
use jiff::ToSpan;
use jiff::civil::Date;
use rusqlite::params;
use rust_decimal::Decimal;

use crate::fiscal::money::Exchange;
use crate::store::Db;

/// The ECB's longest pause, at Easter, is five days. An older rate means that ours have a gap.
pub const MAX_PAUSE_DAYS: i32 = 7;

pub fn save(db: &Db, day: Date, currency: &str, per_euro: Decimal) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO exchange_rates (currency, day, per_euro) VALUES (?1, ?2, ?3)";
    db.execute(sql, params![currency, day.to_string(), per_euro.to_string()])?;
    Ok(())
}

/// The latest rate dated before `day`.
pub fn before(db: &Db, currency: &str, day: Date) -> Result<Option<Exchange>> {
    db.first(
        "SELECT per_euro, day FROM exchange_rates WHERE currency = ?1 AND day < ?2 AND day >= ?3 ORDER BY day DESC",
        params![currency, day.to_string(), (day - MAX_PAUSE_DAYS.days()).to_string()],
        |row| Ok(Exchange { per_euro: row.parse("per_euro")?, day: Some(row.parse("day")?) }),
    )
}

/// The rate of `day`, or else the next one published. Without an earlier rate too, the true next one may be missing.
pub fn on_or_after(db: &Db, currency: &str, day: Date) -> Result<Option<Exchange>> {
    if before(db, currency, day + 1.day())?.is_none() {
        return Ok(None);
    }
    db.first(
        "SELECT per_euro, day FROM exchange_rates WHERE currency = ?1 AND day BETWEEN ?2 AND ?3 ORDER BY day",
        params![currency, day.to_string(), (day + MAX_PAUSE_DAYS.days()).to_string()],
        |row| Ok(Exchange { per_euro: row.parse("per_euro")?, day: Some(row.parse("day")?) }),
    )
}

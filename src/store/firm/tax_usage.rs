//! The taxes that Stripe has actually applied to a company's sales, with counts.

use std::collections::BTreeSet;

use anyhow::Result;
use rusqlite::params;

use crate::fiscal::{Sale, TaxRule};
use crate::store::{CompanyId, Db, to_json};

pub struct TaxUsage {
    /// Of the rule that would cover it.
    pub condition: TaxRule,
    /// Stripe's id for the rate; empty where it has none.
    pub rate_id: String,
    pub sales: i64,
}

pub fn count(db: &Db, company: CompanyId, sale: &Sale) -> Result<()> {
    let taxes = sale.lines.iter().filter(|line| !line.gross.is_zero()).flat_map(|line| &line.taxes);
    let seen: BTreeSet<_> = taxes.map(|tax| (to_json(&TaxRule::condition_for(tax)), tax.rate_id.as_deref())).collect();
    for (condition, rate_id) in seen {
        db.execute(
            "INSERT INTO tax_usage (company_id, condition, rate_id, sales) VALUES (?1, ?2, ?3, 1)
             ON CONFLICT DO UPDATE SET sales = sales + 1",
            params![company, condition, rate_id.unwrap_or_default()],
        )?;
    }
    Ok(())
}

/// The commonest first.
pub fn of_company(db: &Db, company: CompanyId) -> Result<Vec<TaxUsage>> {
    let sql = "SELECT condition, rate_id, sales FROM tax_usage WHERE company_id = ?1 ORDER BY sales DESC";
    db.all(sql, [company], |row| {
        Ok(TaxUsage { condition: row.stored("condition")?, rate_id: row.get("rate_id")?, sales: row.get("sales")? })
    })
}

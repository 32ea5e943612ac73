//! The periods that subscriptions' sales pay for, from which deferred revenue is worked out.

use anyhow::Result;
use jiff::civil::Date;
use rusqlite::params;

use super::documents::IS_INVOICE;
use super::sales::SaleRow;
use crate::fiscal::Cents;
use crate::fiscal::books::deferral::{self, ServedLine};
use crate::store::{CompanyId, Db, DocumentId, SaleId, to_json};

/// A sale that is invoiced by some day, and still being served after it.
pub struct RunningSale {
    pub id: SaleId,
    pub stripe_id: String,
    pub lines: Vec<ServedLine>,
    /// `None` where all of its invoices were replaced.
    pub documents: Option<String>,
    pub date: Date,
    /// Of its final invoices. A replaced one counts, like the credit note that voids it.
    pub net: Cents,
    pub has_credit_notes: bool,
}

pub fn set(db: &Db, sale: &SaleRow, lines: Vec<ServedLine>) -> Result<()> {
    db.execute("DELETE FROM service_periods WHERE sale_id = ?1", [sale.id])?;
    let Some(span) = deferral::span(&lines) else { return Ok(()) };
    let sql = "INSERT INTO service_periods (sale_id, company_id, last_day, lines) VALUES (?1, ?2, ?3, ?4)";
    db.execute(sql, params![sale.id, sale.company_id, span.last_day.to_string(), to_json(&lines)])?;
    Ok(())
}

/// Streams them, those that end soonest first.
pub fn each_running(
    db: &Db,
    company: CompanyId,
    live: bool,
    day: Date,
    mut visit: impl FnMut(RunningSale) -> Result<()>,
) -> Result<()> {
    let sql = format!(
        "SELECT s.id, s.stripe_id, p.lines, min(d.date) AS date, max(d.kind = 'NC') AS has_credit_notes,
            group_concat(d.number, ', ') FILTER (WHERE d.{IS_INVOICE} AND NOT d.replaced) AS documents,
            sum(iif(d.{IS_INVOICE}, d.total - d.tax, 0)) AS net
         FROM service_periods p INDEXED BY service_periods_running CROSS JOIN sales s ON s.id = p.sale_id
            CROSS JOIN documents d INDEXED BY documents_of_sale ON d.sale_id = s.id
         WHERE p.company_id = ?1 AND p.last_day > ?2 AND s.live = ?3 AND d.step = 'final' AND d.date <= ?2
         GROUP BY p.last_day, p.sale_id ORDER BY p.last_day, p.sale_id"
    );
    db.each(&sql, params![company, day.to_string(), live], |row| {
        visit(RunningSale {
            id: row.get("id")?,
            stripe_id: row.get("stripe_id")?,
            lines: row.stored("lines")?,
            documents: row.get("documents")?,
            date: row.parse("date")?,
            net: row.get("net")?,
            has_credit_notes: row.get("has_credit_notes")?,
        })
    })
}

/// The final ones dated up to the day, each with its net.
pub fn credit_notes(db: &Db, sale: SaleId, day: Date) -> Result<Vec<(DocumentId, Cents)>> {
    let sql = "SELECT id, total - tax AS net FROM documents
               WHERE sale_id = ?1 AND kind = 'NC' AND step = 'final' AND date <= ?2";
    db.all(sql, params![sale, day.to_string()], |row| Ok((row.get("id")?, row.get("net")?)))
}

//! The running totals for the VAT thresholds. A sale is counted afresh whenever one of its documents changes.

use anyhow::Result;
use jiff::civil::Date;
use rusqlite::params;

use super::documents::{self, DocumentRow};
use super::sale_documents::SaleDocuments;
use super::sales::{self, SaleRow};
pub use super::turnover_scope::Scope;
use super::{decisions, threshold_holds};
use crate::fiscal::DocumentKind;
use crate::fiscal::calendar::Month;
use crate::fiscal::thresholds::Years;
use crate::fiscal::turnover::{self, Entry, Measure, SoldLine, YearTotals};
use crate::store::{CompanyId, Db, Row, SaleId, json_array, to_json};

fn entry_from_row(row: &Row) -> Result<Entry> {
    let product: String = row.get("product")?;
    let first_day: Date = format!("{}-01", row.get::<String>("month")?).parse()?;
    Ok(Entry {
        month: Month::of(first_day),
        measure: row.parse("measure")?,
        product: (!product.is_empty()).then_some(product),
        net: row.get("net")?,
    })
}

pub fn of_sale(db: &Db, sale: SaleId) -> Result<Vec<Entry>> {
    db.all("SELECT product, measure, month, net FROM turnover_entries WHERE sale_id = ?1", [sale], entry_from_row)
}

/// A year and the one before it, without the sale `except`.
pub fn years(db: &Db, scope: &Scope, year: i16, except: Option<SaleId>) -> Result<Years> {
    Ok(Years { previous: of_year(db, scope, year - 1, except)?, current: of_year(db, scope, year, except)? })
}

fn of_year(db: &Db, scope: &Scope, year: i16, except: Option<SaleId>) -> Result<YearTotals> {
    // Only a product with a kind of supply of its own can count differently from the whole.
    let with_own_kind = scope.policy.products.iter().filter(|profile| profile.supplies.is_some());
    let mut products: Vec<&str> = with_own_kind.map(|profile| profile.product.as_str()).collect();
    products.push("");
    let sql = "SELECT product, measure, month, net FROM turnover_months
               WHERE company_id = ?1 AND live = ?2 AND product IN (SELECT value FROM json_each(?3))
                   AND month BETWEEN ?4 AND ?5";
    let values = params![scope.company, scope.live, json_array(&products), format!("{year}-01"), format!("{year}-12")];
    let mut entries = db.all(sql, values, entry_from_row)?;
    if let Some(sale) = except {
        let own = of_sale(db, sale)?.into_iter().filter(|entry| entry.month.first_day().year() == year);
        entries.extend(own.map(negated));
    }
    Ok(YearTotals::of(scope.policy, &entries).with_other_turnover(scope.policy, year))
}

/// How many sales with a tax point between the two days, neither included, add to this measure.
pub fn sales_between(db: &Db, scope: &Scope, measure: Measure, after: Date, before: Date) -> Result<i64> {
    let sql = "SELECT count(*) FROM sales s CROSS JOIN turnover_entries e ON e.sale_id = s.id
               WHERE s.company_id = ?1 AND s.live = ?2 AND s.arose_at >= ?3 AND s.arose_at < ?4
                   AND e.product = '' AND e.measure = ?5 AND e.net > 0";
    let from = scope.policy.start_of(after.tomorrow()?).as_millisecond();
    let until = scope.policy.start_of(before).as_millisecond();
    Ok(db.value(sql, params![scope.company, scope.live, from, until, <&str>::from(measure)])?.unwrap_or_default())
}

fn negated(entry: Entry) -> Entry {
    Entry { net: -entry.net, ..entry }
}

/// Brings the totals up to what the sale's documents now say.
pub fn recount(db: &Db, id: SaleId) -> Result<()> {
    let sale = sales::get(db, id)?;
    for entry in of_sale(db, id)? {
        add_to_month(db, &sale, &negated(entry))?;
    }
    db.execute("DELETE FROM turnover_entries WHERE sale_id = ?1", [id])?;

    let entries = entries_due(db, &sale)?;
    for entry in &entries {
        let sql = "INSERT INTO turnover_entries (sale_id, product, measure, month, net) VALUES (?1, ?2, ?3, ?4, ?5)
                   ON CONFLICT DO UPDATE SET net = net + excluded.net";
        let product = entry.product.as_deref().unwrap_or_default();
        db.execute(sql, params![id, product, <&str>::from(entry.measure), entry.month.to_string(), entry.net])?;
        add_to_month(db, &sale, entry)?;
    }
    if !entries.is_empty() {
        threshold_holds::end(db, id)?;
    }
    Ok(())
}

fn add_to_month(db: &Db, sale: &SaleRow, entry: &Entry) -> Result<()> {
    let sql = "INSERT INTO turnover_months (company_id, live, product, measure, month, net)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET net = net + excluded.net";
    let product = entry.product.as_deref().unwrap_or_default();
    let measure = <&str>::from(entry.measure);
    db.execute(sql, params![sale.company_id, sale.live, product, measure, entry.month.to_string(), entry.net])?;
    Ok(())
}

fn entries_due(db: &Db, sale: &SaleRow) -> Result<Vec<Entry>> {
    let documents = documents::of_sale(db, sale.id)?;
    let invoices: Vec<&DocumentRow> = documents.current_invoices().filter(|row| !row.is_cancelled()).collect();
    if invoices.is_empty() || decisions::own(db, sale.id)?.outside_thresholds.is_some() {
        return Ok(Vec::new());
    }
    let eu_lines = eu_consumer_lines(db, sale.id)?;
    let mut entries = Vec::new();
    // A draft counts too, or several that each fit could be finalised together.
    for invoice in invoices {
        entries.extend(of_document(db, invoice, &eu_lines, sale.tax_point)?);
    }
    for note in documents.iter().filter(|row| lowers_the_total(row, &documents)) {
        entries.extend(of_document(db, note, &eu_lines, sale.tax_point)?.into_iter().map(negated));
    }
    Ok(entries)
}

/// A credit note on an invoice that no longer counts has nothing to lower.
fn lowers_the_total(row: &DocumentRow, documents: &SaleDocuments) -> bool {
    let corrects_a_void_invoice =
        documents.iter().any(|invoice| Some(invoice.id) == row.parent_id && !invoice.stands());
    row.kind == DocumentKind::NC && row.stands() && !corrects_a_void_invoice
}

fn of_document(db: &Db, row: &DocumentRow, eu_lines: &[SoldLine], tax_point: Date) -> Result<Vec<Entry>> {
    if row.is_open() {
        let Some(plan) = documents::plan(db, row.id)? else { return Ok(Vec::new()) };
        return Ok(turnover::of_plan(&plan, eu_lines, tax_point));
    }
    let mut entries = turnover::of_bands(&row.vat, tax_point);
    if !eu_lines.is_empty()
        && let Some(plan) = documents::plan(db, row.id)?
    {
        entries.extend(turnover::to_eu_consumer(&plan, eu_lines, tax_point));
    }
    Ok(entries)
}

/// Empty unless the sale's buyer is a consumer in another member state.
pub fn eu_consumer_lines(db: &Db, sale: SaleId) -> Result<Vec<SoldLine>> {
    let stored =
        db.first("SELECT lines FROM eu_consumer_sales WHERE sale_id = ?1", [sale], |row| row.stored("lines"))?;
    Ok(stored.unwrap_or_default())
}

pub fn set_eu_consumer_lines(db: &Db, sale: &SaleRow, lines: Vec<SoldLine>) -> Result<()> {
    db.execute("DELETE FROM eu_consumer_sales WHERE sale_id = ?1", [sale.id])?;
    if !lines.is_empty() {
        db.execute(
            "INSERT INTO eu_consumer_sales (sale_id, lines) VALUES (?1, ?2)",
            params![sale.id, to_json(&lines)],
        )?;
    }
    end_unclassified(db, sale)?;
    recount(db, sale.id)
}

/// The newest of the sales from format 1 whose kind of buyer is still to be read.
pub fn unclassified(db: &Db, company: CompanyId, limit: u32) -> Result<Vec<SaleRow>> {
    let sql = "SELECT sale_id FROM unclassified_sales WHERE company_id = ?1 ORDER BY sale_id DESC LIMIT ?2";
    db.all(sql, params![company, limit], |row| sales::get(db, row.get("sale_id")?))
}

pub fn end_unclassified(db: &Db, sale: &SaleRow) -> Result<()> {
    let sql = "DELETE FROM unclassified_sales WHERE company_id = ?1 AND sale_id = ?2";
    db.execute(sql, params![sale.company_id, sale.id])?;
    Ok(())
}

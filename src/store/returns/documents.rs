//! The final documents that count in a period: invoices at their sale's tax point, and credit notes on their own date.

use anyhow::Result;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rusqlite::{Params, params};

use super::{HAS_FOREIGN_REGION, IS_INTRA_EU_GOODS, IS_RECAPITULATIVE};
use crate::fiscal::{Cents, DocumentKind, Period, VatBand, tax_id};
use crate::store::billing::sales::IS_OPEN;
use crate::store::{CompanyId, Db, DocumentId, Row, SaleId, json_array};

/// One company's period.
#[derive(Clone, Copy)]
pub struct Scope {
    pub company: CompanyId,
    pub period: Period,
    /// Sales from the company's time in Stripe's other mode are no part of it.
    pub live: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    All,
    /// Those that may have another country's VAT.
    Foreign,
}

pub struct CountedDocument {
    pub id: DocumentId,
    /// Its own id, or that of the invoice that it corrects.
    pub invoice: DocumentId,
    pub kind: DocumentKind,
    pub number: String,
    pub date: Date,
    pub sale_id: SaleId,
    pub tax_point: Date,
    pub vat: Vec<VatBand>,
    pub currency: String,
    /// What the buyer pays, in the sale's currency and in euros.
    pub amount: Cents,
    pub payable: Cents,
}

const COLUMNS: &str =
    "d.id, coalesce(d.parent_id, d.id) AS invoice, d.kind, coalesce(d.number, d.provider_id) AS number,
    d.date, d.sale_id, s.tax_point, d.vat, s.currency, d.amount, d.total - d.withheld AS payable";
pub(in crate::store) const INVOICES_BY_TAX_POINT: &str = "
    sales s INDEXED BY sales_of_company CROSS JOIN documents d ON d.sale_id = s.id
    WHERE s.company_id = ?1 AND s.arose_at BETWEEN ?5 AND ?6 AND s.tax_point BETWEEN ?2 AND ?3 AND s.live = ?4
        AND d.kind NOT IN ('RC', 'NC') AND d.step = 'final'";
const COUNTS_ON: &str = "iif(d.kind = 'NC', d.date, s.tax_point)";

impl Scope {
    fn days(&self) -> (String, String) {
        (self.period.first_day().to_string(), self.period.last_day().to_string())
    }

    /// Those of `INVOICES_BY_TAX_POINT`. Its index is by time, with a day's margin for any time zone.
    pub(in crate::store) fn params_by_tax_point(&self) -> Result<impl Params + use<>> {
        let from = TimeZone::UTC.to_timestamp((self.period.first_day() - 1.day()).into())?;
        let to = TimeZone::UTC.to_timestamp((self.period.last_day() + 2.days()).into())?;
        let (first, last) = self.days();
        Ok((self.company, first, last, self.live, from.as_millisecond(), to.as_millisecond()))
    }

    fn params(&self) -> impl Params {
        let (first, last) = self.days();
        (self.company, first, last, self.live)
    }
}

fn counted(row: &Row) -> Result<CountedDocument> {
    Ok(CountedDocument {
        id: row.get("id")?,
        invoice: row.get("invoice")?,
        kind: row.parse("kind")?,
        number: row.get("number")?,
        date: row.parse("date")?,
        sale_id: row.get("sale_id")?,
        tax_point: row.parse("tax_point")?,
        vat: row.stored("vat")?,
        currency: row.get("currency")?,
        amount: row.get("amount")?,
        payable: row.get("payable")?,
    })
}

/// Streams the invoices and then the credit notes, oldest first. A replaced document counts for as long as it is final.
pub fn each(
    db: &Db,
    scope: &Scope,
    selection: Selection,
    mut visit: impl FnMut(CountedDocument) -> Result<()>,
) -> Result<()> {
    let condition = if selection == Selection::Foreign { HAS_FOREIGN_REGION } else { "TRUE" };
    let invoices = format!("SELECT {COLUMNS} FROM {INVOICES_BY_TAX_POINT} AND {condition} ORDER BY s.arose_at");
    db.each(&invoices, scope.params_by_tax_point()?, |row| visit(counted(row)?))?;

    let credit_notes = format!(
        "SELECT {COLUMNS} FROM documents d INDEXED BY documents_credit_notes CROSS JOIN sales s ON s.id = d.sale_id
         WHERE d.company_id = ?1 AND d.kind = 'NC' AND d.date BETWEEN ?2 AND ?3 AND s.live = ?4
            AND d.step = 'final' AND {condition} ORDER BY d.date"
    );
    db.each(&credit_notes, scope.params(), |row| visit(counted(row)?))
}

/// How many of the period's sales are pending, drafts or in review.
pub fn count_unresolved(db: &Db, scope: &Scope) -> Result<u32> {
    let sql = format!(
        "SELECT count(*) FROM sales INDEXED BY sales_open
         WHERE {IS_OPEN} AND company_id = ?1 AND tax_point BETWEEN ?2 AND ?3 AND live = ?4"
    );
    Ok(db.value(&sql, scope.params())?.unwrap_or_default())
}

/// The period's documents among the few of a partial index. An invoice's date does not bound its tax point.
fn among(index: &str, condition: &str) -> String {
    format!(
        "documents d INDEXED BY {index} CROSS JOIN sales s ON s.id = d.sale_id
         WHERE d.company_id = ?1 AND {condition} AND d.step = 'final' AND s.live = ?4 AND {COUNTS_ON} BETWEEN ?2 AND ?3"
    )
}

/// Whether it has anything for the recapitulative statement. Services to a buyer who is not yet known may be.
pub fn has_recapitulative(db: &Db, scope: &Scope) -> Result<bool> {
    let sql = format!(
        r#"SELECT 1 FROM {} AND NOT (instr(vat, '"M40"') > 0 AND EXISTS (SELECT 1 FROM listed_buyers
            WHERE id = coalesce(d.parent_id, d.id) AND country NOT IN (SELECT value FROM json_each(?5))))
         ORDER BY d.date DESC"#,
        among("documents_recapitulative", IS_RECAPITULATIVE)
    );
    let (first, last) = scope.days();
    db.exists(&sql, params![scope.company, first, last, scope.live, json_array(&tax_id::member_states())])
}

pub fn has_oss(db: &Db, scope: &Scope) -> Result<bool> {
    let sql = format!(
        "SELECT 1 FROM {} AND EXISTS (SELECT 1 FROM json_each(d.vat) band WHERE band.value ->> 'tax' <> 0
            AND band.value ->> 'region' <> 'PT' AND band.value ->> 'region' IN (SELECT value FROM json_each(?5)))
         ORDER BY d.date DESC",
        among("documents_foreign_vat", HAS_FOREIGN_REGION)
    );
    let (first, last) = scope.days();
    db.exists(&sql, params![scope.company, first, last, scope.live, json_array(&tax_id::member_states())])
}

/// The intra-EU supplies of goods, net of credit notes.
pub fn intra_eu_goods(db: &Db, scope: &Scope) -> Result<Cents> {
    let sql = format!(
        "SELECT sum(iif(d.kind = 'NC', -1, 1) * (SELECT sum(band.value ->> 'net') FROM json_each(d.vat) band
            WHERE band.value ->> 'exemption' = 'M16')) FROM {}",
        among("documents_intra_eu_goods", IS_INTRA_EU_GOODS)
    );
    Ok(db.value(&sql, scope.params())?.unwrap_or_default())
}

/// Each currency other than the euro in which a quarter has sales with another country's VAT.
pub fn foreign_currencies(db: &Db, company: CompanyId) -> Result<Vec<(String, Period)>> {
    let sql = format!(
        "SELECT DISTINCT s.currency, substr(s.tax_point, 1, 7) AS month
         FROM documents d INDEXED BY documents_foreign_vat CROSS JOIN sales s ON s.id = d.sale_id
         WHERE d.company_id = ?1 AND {HAS_FOREIGN_REGION} AND d.step = 'final' AND d.tax <> 0 AND s.currency <> 'eur'
         ORDER BY 1, 2"
    );
    let mut found =
        db.all(&sql, [company], |row| Ok((row.get("currency")?, row.parse::<Period>("month")?.quarter())))?;
    found.dedup();
    Ok(found)
}

//! The rows that a month's report is made of.

use std::ops::Range;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::{Row, params};

use crate::fiscal::calendar::Month;
use crate::fiscal::lifecycle::SaleState;
use crate::fiscal::money::Exchange;
use crate::fiscal::{Cents, DocumentKind, Release, Reversal, VatBand};
use crate::store::billing::refunds::{self, RefundRow};
use crate::store::review::findings::{self, Finding};
use crate::store::{CompanyId, Db, RefundId, RowExt, SaleId};

/// One company's month.
pub struct Scope {
    pub company: CompanyId,
    pub month: Month,
    pub span: Range<Timestamp>,
    /// Sales from the company's time in Stripe's other mode are no part of it.
    pub live: bool,
}

impl Scope {
    fn days(&self) -> (CompanyId, String, String) {
        (self.company, self.month.first_day().to_string(), self.month.last_day().to_string())
    }

    pub(in crate::store) fn times(&self) -> [i64; 3] {
        [self.company.0, self.span.start.as_millisecond(), self.span.end.as_millisecond()]
    }
}

pub struct MonthSale {
    pub id: SaleId,
    pub stripe_id: String,
    pub state: SaleState,
    pub tax_point: Date,
    /// Its tax point, while it is unpaid.
    pub paid_on: Date,
    pub currency: String,
    pub total: Cents,
    pub paid: Cents,
    pub exchange: Option<Exchange>,
}

/// An invoice or a credit note that was issued.
pub struct Issued {
    pub sale_id: SaleId,
    pub refund_id: Option<RefundId>,
    pub kind: DocumentKind,
    pub cancelled: bool,
    pub replaced: bool,
    pub by_hand: bool,
    pub number: String,
    pub date: Date,
    pub total: Cents,
    pub tax: Cents,
    pub rounding: Cents,
}

impl Issued {
    /// Final, and not replaced.
    pub fn stands(&self) -> bool {
        !self.cancelled && !self.replaced
    }
}

/// An issued document with what the VAT return needs.
pub struct Taxed {
    pub document: Issued,
    pub vat: Vec<VatBand>,
    pub sale: String,
    pub paid_on: Date,
    /// The date of the invoice that a credit note corrects.
    pub corrects: Option<Date>,
}

const SALE: &str = "s.id, s.stripe_id, s.state, s.tax_point, coalesce(s.paid_on, s.tax_point) AS paid_on, s.currency,
    s.total, s.paid, s.exchange";
const PAID_IN_MONTH: &str = "s.company_id = ?1 AND s.paid_on BETWEEN ?2 AND ?3 AND s.live = ?4";
const ISSUED: &str = "d.sale_id, d.refund_id, d.kind, d.step = 'cancelled', d.replaced, d.by_hand,
    coalesce(d.number, d.provider_id), d.date, d.total, d.tax, d.rounding";
const IS_ISSUED: &str = "d.kind <> 'RC' AND d.step IN ('final', 'cancelled')";

fn month_sale(row: &Row) -> Result<MonthSale> {
    Ok(MonthSale {
        id: row.get(0)?,
        stripe_id: row.get(1)?,
        state: row.stored(2)?,
        tax_point: row.parse(3)?,
        paid_on: row.parse(4)?,
        currency: row.get(5)?,
        total: row.get(6)?,
        paid: row.get(7)?,
        exchange: row.stored(8)?,
    })
}

fn issued(row: &Row) -> Result<Issued> {
    Ok(Issued {
        sale_id: row.get(0)?,
        refund_id: row.get(1)?,
        kind: row.parse(2)?,
        cancelled: row.get(3)?,
        replaced: row.get(4)?,
        by_hand: row.get(5)?,
        number: row.get(6)?,
        date: row.parse(7)?,
        total: row.get(8)?,
        tax: row.get(9)?,
        rounding: row.get(10)?,
    })
}

fn of_payments<T>(db: &Db, scope: &Scope, sql: &str, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
    let (company, first, last) = scope.days();
    db.all(sql, params![company, first, last, scope.live], read)
}

pub fn sale(db: &Db, id: SaleId) -> Result<Option<MonthSale>> {
    db.first(&format!("SELECT {SALE} FROM sales s WHERE id = ?1"), [id], month_sale)
}

pub fn sales(db: &Db, scope: &Scope) -> Result<Vec<MonthSale>> {
    of_payments(
        db,
        scope,
        &format!("SELECT {SALE} FROM sales s WHERE {PAID_IN_MONTH} ORDER BY s.paid_on, s.paid_at"),
        month_sale,
    )
}

/// Those still pending, in draft or in review that have no invoice.
pub fn sales_without_document(db: &Db, scope: &Scope) -> Result<Vec<MonthSale>> {
    let sql = format!(
        "SELECT {SALE} FROM sales s INDEXED BY sales_open WHERE s.status IN ('pending', 'draft', 'review')
         AND {PAID_IN_MONTH} AND NOT EXISTS (SELECT 1 FROM documents d WHERE d.sale_id = s.id
            AND d.kind IN ('FT', 'FR') AND d.step = 'final' AND NOT d.replaced) ORDER BY s.paid_on, s.paid_at"
    );
    of_payments(db, scope, &sql, month_sale)
}

/// The documents of the month's payments, whatever their date.
pub fn documents_of_payments(db: &Db, scope: &Scope) -> Result<Vec<Issued>> {
    let from = "sales s CROSS JOIN documents d ON d.sale_id = s.id";
    of_payments(db, scope, &format!("SELECT {ISSUED} FROM {from} WHERE {PAID_IN_MONTH} AND {IS_ISSUED}"), issued)
}

pub fn documents_of_sale(db: &Db, sale: SaleId) -> Result<Vec<Issued>> {
    db.all(&format!("SELECT {ISSUED} FROM documents d WHERE d.sale_id = ?1 AND {IS_ISSUED}"), [sale], issued)
}

/// Its invoice was cancelled and no other is on its way, so its refunds have nothing to credit.
pub fn has_only_cancelled_invoices(db: &Db, sale: &MonthSale) -> Result<bool> {
    if sale.state.skip_reason().is_none() {
        return Ok(sale.state.release() == Release::Replacement);
    }
    Ok(documents_of_sale(db, sale.id)?.iter().any(|document| document.kind.is_invoice() && document.cancelled))
}

/// The documents dated within these days. With `abroad`, only those with another country's VAT.
pub fn documents_dated(db: &Db, scope: &Scope, (first, last): (Date, Date), abroad: bool) -> Result<Vec<Taxed>> {
    let sql = format!(
        "SELECT {ISSUED}, d.vat, s.stripe_id, coalesce(s.paid_on, s.tax_point), (SELECT date FROM documents WHERE id = d.parent_id)
         FROM documents d CROSS JOIN sales s ON s.id = d.sale_id
         WHERE d.company_id = ?1 AND d.date BETWEEN ?2 AND ?3 AND s.live = ?4 AND {IS_ISSUED}
            AND (NOT ?5 OR replace(d.vat, '\"region\":\"PT', '') LIKE '%\"region\"%') ORDER BY d.date"
    );
    db.all(&sql, params![scope.company, first.to_string(), last.to_string(), scope.live, abroad], |row| {
        let corrects = row.get_ref(14)?.as_str_or_null()?.map(str::parse).transpose()?;
        Ok(Taxed {
            document: issued(row)?,
            vat: row.stored(11)?,
            sale: row.get(12)?,
            paid_on: row.parse(13)?,
            corrects,
        })
    })
}

const IN_MONTH: &str = "company_id = ?1 AND created_at >= ?2 AND created_at < ?3
    AND NOT EXISTS (SELECT 1 FROM sales WHERE sales.id = sale_id AND live <> ?4)";

pub fn refunds(db: &Db, scope: &Scope) -> Result<Vec<RefundRow>> {
    let [company, from, to] = scope.times();
    refunds::select(db, &format!("{IN_MONTH} ORDER BY created_at"), params![company, from, to, scope.live])
}

/// Those that succeeded and have neither a credit note nor a person's word that none is wanted.
pub fn refunds_without_credit(db: &Db, scope: &Scope) -> Result<Vec<RefundRow>> {
    let [company, from, to] = scope.times();
    let condition = "status = 'succeeded' AND credit NOT IN ('issued', 'dismissed')";
    let sql = format!("{IN_MONTH} AND {condition} ORDER BY created_at");
    refunds::select(db, &sql, params![company, from, to, scope.live])
}

pub fn disputes(db: &Db, scope: &Scope) -> Result<Vec<(Reversal, Option<SaleId>)>> {
    let [company, from, to] = scope.times();
    let sql = format!("SELECT {}, sale_id FROM disputes WHERE {IN_MONTH} ORDER BY created_at", refunds::REVERSAL);
    db.all(&sql, params![company, from, to, scope.live], |row| Ok((refunds::reversal(row)?, row.get(6)?)))
}

/// Those about a day of the month, and those about the document of one of its payments.
pub fn findings(db: &Db, scope: &Scope) -> Result<Vec<Finding>> {
    let (company, first, last) = scope.days();
    let condition = "company_id = ?1 AND NOT EXISTS (SELECT 1 FROM sales WHERE sales.id = sale_id AND live <> ?4)
        AND (day BETWEEN ?2 AND ?3
            OR kind IN ('document_cancelled', 'total_differs', 'document_changed', 'document_missing', 'paid_after_issue')
            AND EXISTS (SELECT 1 FROM sales WHERE sales.id = sale_id AND paid_on BETWEEN ?2 AND ?3)) ORDER BY day, id";
    findings::select(db, condition, params![company, first, last, scope.live])
}

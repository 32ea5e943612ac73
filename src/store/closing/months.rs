//! The rows that a month's report is made of.

use std::ops::Range;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::{Params, params};

use crate::fiscal::calendar::Month;
use crate::fiscal::lifecycle::SaleState;
use crate::fiscal::money::Exchange;
use crate::fiscal::{Cents, DocumentKind, Period, Release, Reversal, VatBand};
use crate::store::billing::documents::IS_INVOICE;
use crate::store::billing::refunds::{self, RefundRow};
use crate::store::billing::sales::IS_OPEN;
use crate::store::returns::documents::{self as counted, INVOICES_BY_TAX_POINT};
use crate::store::review::findings::{self, Finding};
use crate::store::{CompanyId, Db, DocumentId, RefundId, Row, SaleId};

/// One company's month.
pub struct Scope {
    pub company: CompanyId,
    pub month: Month,
    pub span: Range<Timestamp>,
    /// Sales from the company's time in Stripe's other mode are no part of it.
    pub live: bool,
}

impl Scope {
    pub fn of_returns(&self, period: Period) -> counted::Scope {
        counted::Scope { company: self.company, period, live: self.live }
    }

    pub(in crate::store) fn start_millis(&self) -> i64 {
        self.span.start.as_millisecond()
    }

    pub(in crate::store) fn end_millis(&self) -> i64 {
        self.span.end.as_millisecond()
    }

    /// The parameters of `PAID_IN_MONTH`.
    fn day_params(&self) -> impl Params {
        (self.company, self.month.first_day().to_string(), self.month.last_day().to_string(), self.live)
    }

    /// The parameters of `CREATED_IN_MONTH`.
    fn time_params(&self) -> impl Params {
        (self.company, self.start_millis(), self.end_millis(), self.live)
    }
}

#[derive(Clone)]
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
    /// It is invoiced at its finalisation, so each of its payments counts in its own month.
    pub is_on_terms: bool,
}

/// An invoice or a credit note that was issued.
pub struct IssuedDocument {
    pub sale_id: SaleId,
    pub refund_id: Option<RefundId>,
    pub kind: DocumentKind,
    pub cancelled: bool,
    pub replaced: bool,
    pub by_hand: bool,
    pub number: String,
    pub date: Date,
    pub total: Cents,
    pub withheld: Cents,
    pub tax: Cents,
    pub rounding: Cents,
}

impl IssuedDocument {
    /// Final, and not replaced.
    pub fn stands(&self) -> bool {
        !self.cancelled && !self.replaced
    }
}

/// An issued document with what the VAT return needs.
pub struct TaxedDocument {
    pub document: IssuedDocument,
    pub vat: Vec<VatBand>,
    pub sale: String,
    pub tax_point: Date,
    pub paid_on: Option<Date>,
    /// Its own id, or that of the invoice that it corrects.
    pub invoice: DocumentId,
}

pub struct Dispute {
    pub stripe: Reversal,
    pub sale_id: Option<SaleId>,
}

const SALE: &str = "s.id, s.stripe_id, s.state, s.tax_point, coalesce(s.paid_on, s.tax_point) AS paid_on, s.currency,
    s.total, s.paid, s.exchange, s.terms IS NOT NULL AS is_on_terms";
const PAID_IN_MONTH: &str = "s.company_id = ?1 AND s.paid_on BETWEEN ?2 AND ?3 AND s.live = ?4";
const HAS_PART_IN_MONTH: &str =
    "s.id IN (SELECT sale_id FROM terms_payments WHERE company_id = ?1 AND paid_on BETWEEN ?2 AND ?3)";
const ISSUED: &str = "d.sale_id, d.refund_id, d.kind, d.step = 'cancelled' AS cancelled, d.replaced, d.by_hand,
    coalesce(d.number, d.provider_id) AS number, d.date, d.total, d.tax, d.rounding, d.withheld";
const TAXED: &str = "d.vat, s.stripe_id, s.tax_point, s.paid_on, coalesce(d.parent_id, d.id) AS invoice";
const IS_ISSUED: &str = "d.kind <> 'RC' AND d.step IN ('final', 'cancelled')";

fn month_sale(row: &Row) -> Result<MonthSale> {
    Ok(MonthSale {
        id: row.get("id")?,
        stripe_id: row.get("stripe_id")?,
        state: row.stored("state")?,
        tax_point: row.parse("tax_point")?,
        paid_on: row.parse("paid_on")?,
        currency: row.get("currency")?,
        total: row.get("total")?,
        paid: row.get("paid")?,
        exchange: row.stored("exchange")?,
        is_on_terms: row.get("is_on_terms")?,
    })
}

fn issued(row: &Row) -> Result<IssuedDocument> {
    Ok(IssuedDocument {
        sale_id: row.get("sale_id")?,
        refund_id: row.get("refund_id")?,
        kind: row.parse("kind")?,
        cancelled: row.get("cancelled")?,
        replaced: row.get("replaced")?,
        by_hand: row.get("by_hand")?,
        number: row.get("number")?,
        date: row.parse("date")?,
        total: row.get("total")?,
        withheld: row.get("withheld")?,
        tax: row.get("tax")?,
        rounding: row.get("rounding")?,
    })
}

/// The sale of a refund or a dispute, which may have none.
pub fn sale(db: &Db, id: Option<SaleId>) -> Result<Option<MonthSale>> {
    let Some(id) = id else { return Ok(None) };
    db.first(&format!("SELECT {SALE} FROM sales s WHERE id = ?1"), [id], month_sale)
}

/// The sales that were paid in the month, without those on terms.
pub fn sales(db: &Db, scope: &Scope) -> Result<Vec<MonthSale>> {
    let sql =
        format!("SELECT {SALE} FROM sales s WHERE {PAID_IN_MONTH} AND s.terms IS NULL ORDER BY s.paid_on, s.paid_at");
    db.all(&sql, scope.day_params(), month_sale)
}

/// The sales on terms that had a payment in the month.
pub fn sales_on_terms_paid(db: &Db, scope: &Scope) -> Result<Vec<MonthSale>> {
    let sql = format!("SELECT {SALE} FROM sales s WHERE s.live = ?4 AND s.terms IS NOT NULL AND {HAS_PART_IN_MONTH}");
    db.all(&sql, scope.day_params(), month_sale)
}

/// The sales on terms that had arisen by the month's end, and were then neither paid nor void. Oldest first.
pub fn sales_on_terms_open(db: &Db, scope: &Scope) -> Result<Vec<MonthSale>> {
    let sql = format!(
        "SELECT {SALE} FROM sales s INDEXED BY sales_on_terms WHERE s.terms IS NOT NULL AND s.company_id = ?1
         AND s.tax_point <= ?2 AND s.live = ?3 AND (s.ended_on IS NULL OR s.ended_on > ?2) ORDER BY s.arose_at"
    );
    db.all(&sql, params![scope.company, scope.month.last_day().to_string(), scope.live], month_sale)
}

/// Those still pending, in draft or in review that have no invoice.
pub fn sales_without_document(db: &Db, scope: &Scope) -> Result<Vec<MonthSale>> {
    let sql = format!(
        "SELECT {SALE} FROM sales s INDEXED BY sales_open WHERE {IS_OPEN}
         AND s.company_id = ?1 AND s.live = ?4
         AND iif(s.terms IS NULL, s.paid_on BETWEEN ?2 AND ?3, s.tax_point BETWEEN ?2 AND ?3 OR {HAS_PART_IN_MONTH})
         AND NOT EXISTS (SELECT 1 FROM documents d WHERE d.sale_id = s.id
            AND d.{IS_INVOICE} AND d.step = 'final' AND NOT d.replaced) ORDER BY s.paid_on, s.paid_at"
    );
    db.all(&sql, scope.day_params(), month_sale)
}

/// The documents of the month's payments, whatever their date.
pub fn documents_of_payments(db: &Db, scope: &Scope) -> Result<Vec<IssuedDocument>> {
    let from = "sales s CROSS JOIN documents d ON d.sale_id = s.id";
    let sql = format!("SELECT {ISSUED} FROM {from} WHERE {PAID_IN_MONTH} AND {IS_ISSUED}");
    db.all(&sql, scope.day_params(), issued)
}

pub fn documents_of_sale(db: &Db, sale: SaleId) -> Result<Vec<IssuedDocument>> {
    db.all(&format!("SELECT {ISSUED} FROM documents d WHERE d.sale_id = ?1 AND {IS_ISSUED}"), [sale], issued)
}

/// Its invoice was cancelled and no other is on its way, so its refunds have nothing to credit.
pub fn has_only_cancelled_invoices(db: &Db, sale: &MonthSale) -> Result<bool> {
    if sale.state.skip_reason().is_none() {
        return Ok(sale.state.release() == Release::Replacement);
    }
    Ok(documents_of_sale(db, sale.id)?.iter().any(|document| document.kind.is_invoice() && document.cancelled))
}

/// The documents dated in the month.
pub fn documents_of_month(db: &Db, scope: &Scope) -> Result<Vec<TaxedDocument>> {
    let sql = format!(
        "SELECT {ISSUED}, {TAXED} FROM documents d CROSS JOIN sales s ON s.id = d.sale_id
         WHERE d.company_id = ?1 AND d.date BETWEEN ?2 AND ?3 AND s.live = ?4 AND {IS_ISSUED} ORDER BY d.date"
    );
    db.all(&sql, scope.day_params(), taxed)
}

/// The final invoices whose tax point is in the month and whose date is not.
pub fn invoices_dated_elsewhere(db: &Db, scope: &Scope) -> Result<Vec<TaxedDocument>> {
    let sql = format!(
        "SELECT {ISSUED}, {TAXED} FROM {INVOICES_BY_TAX_POINT} AND d.date NOT BETWEEN ?2 AND ?3 ORDER BY d.date"
    );
    db.all(&sql, scope.of_returns(Period::month(scope.month)).params_by_tax_point()?, taxed)
}

fn taxed(row: &Row) -> Result<TaxedDocument> {
    Ok(TaxedDocument {
        document: issued(row)?,
        vat: row.stored("vat")?,
        sale: row.get("stripe_id")?,
        tax_point: row.parse("tax_point")?,
        paid_on: row.parse_optional("paid_on")?,
        invoice: row.get("invoice")?,
    })
}

const CREATED_IN_MONTH: &str = "company_id = ?1 AND created_at >= ?2 AND created_at < ?3
    AND NOT EXISTS (SELECT 1 FROM sales WHERE sales.id = sale_id AND live <> ?4)";

/// The voiding of an invoice returns no money, so it is not among them.
pub fn refunds(db: &Db, scope: &Scope) -> Result<Vec<RefundRow>> {
    refunds::select(db, &format!("{CREATED_IN_MONTH} AND status <> 'voided' ORDER BY created_at"), scope.time_params())
}

/// Those that are owed a credit note, and have neither one nor a person's word that none is wanted.
pub fn refunds_without_credit(db: &Db, scope: &Scope) -> Result<Vec<RefundRow>> {
    let condition =
        "(status = 'succeeded' OR status = 'voided' AND credit <> 'none') AND credit NOT IN ('issued', 'dismissed')";
    let sql = format!("{CREATED_IN_MONTH} AND {condition} ORDER BY created_at");
    refunds::select(db, &sql, scope.time_params())
}

pub fn disputes(db: &Db, scope: &Scope) -> Result<Vec<Dispute>> {
    let sql =
        format!("SELECT {}, sale_id FROM disputes WHERE {CREATED_IN_MONTH} ORDER BY created_at", refunds::REVERSAL);
    db.all(&sql, scope.time_params(), |row| {
        Ok(Dispute { stripe: refunds::reversal(row)?, sale_id: row.get("sale_id")? })
    })
}

/// Those about a day of the month, and those about the document of one of its payments.
pub fn findings(db: &Db, scope: &Scope) -> Result<Vec<Finding>> {
    let condition = "company_id = ?1 AND NOT EXISTS (SELECT 1 FROM sales WHERE sales.id = sale_id AND live <> ?4)
        AND (day BETWEEN ?2 AND ?3
            OR kind IN ('document_cancelled', 'total_differs', 'document_changed', 'document_missing', 'paid_after_issue')
            AND EXISTS (SELECT 1 FROM sales WHERE sales.id = sale_id AND paid_on BETWEEN ?2 AND ?3)) ORDER BY day, id";
    findings::select(db, condition, scope.day_params())
}

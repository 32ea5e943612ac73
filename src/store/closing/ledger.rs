//! Stripe's movements one by one, each with its sale and its documents, for the statement and the journal.

use std::ops::Range;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::{Params, params};

use crate::fiscal::Cents;
use crate::fiscal::books::fees::FeeTotals;
use crate::fiscal::movement::Category;
use crate::fiscal::receipts::Invoiced;
use crate::store::billing::documents::IS_INVOICE;
use crate::store::{CompanyId, Db, Row, SaleId};

pub struct LedgerMovement {
    pub stripe_id: String,
    pub at: Timestamp,
    pub category: Category,
    pub source: Option<String>,
    pub payment: Option<String>,
    pub currency: String,
    pub amount: Cents,
    pub fee: Cents,
    /// The part of `fee` that is not Stripe's own price.
    pub other_fees: Cents,
    pub sale: Option<LedgerSale>,
    pub documents: Option<Documents>,
}

pub struct LedgerSale {
    pub id: SaleId,
    pub stripe_id: String,
    pub currency: String,
    pub paid: Cents,
    pub payments: Vec<String>,
    pub is_on_terms: bool,
    /// The amount of the movement's refund, in the sale's currency.
    pub refunded: Option<Cents>,
}

/// The credit notes that stand for a refund, or else the invoices that stand for the sale.
pub struct Documents {
    pub numbers: String,
    /// Of the first, even if it was replaced since, so that a replacement moves no entry to another month.
    pub date: Date,
    pub invoiced: Invoiced,
}

/// A movement of the same payment.
pub struct Sibling {
    pub stripe_id: String,
    pub at: Timestamp,
    pub category: Category,
    pub source: Option<String>,
    pub currency: String,
    pub amount: Cents,
}

pub struct LostDispute {
    pub stripe_id: String,
    pub payment: String,
    /// The sale's invoices.
    pub documents: Option<String>,
    pub sale: Option<String>,
    /// Its sale has a credit note that belongs to no refund, and voids no replaced invoice.
    pub has_credit_note: bool,
}

/// One currency's fees.
pub struct FeeSum {
    pub currency: String,
    pub totals: FeeTotals,
    /// Some were stored before their kinds were, and count as Stripe's own.
    pub has_unsplit: bool,
}

impl LedgerMovement {
    /// The id that a person knows it by: a charge's payment, and otherwise whatever caused it.
    pub fn reference(&self) -> &str {
        let payment = self.payment.as_ref().filter(|_| self.category == Category::Charge);
        payment.or(self.source.as_ref()).unwrap_or(&self.stripe_id)
    }
}

const IN_SPAN: &str = "m.company_id = ?1 AND m.created_at >= ?2 AND m.created_at < ?3";

fn span_params(company: CompanyId, span: &Range<Timestamp>) -> impl Params {
    (company, span.start.as_millisecond(), span.end.as_millisecond())
}

fn select(condition: &str) -> String {
    format!(
        "SELECT m.stripe_id, m.created_at, m.category, m.source, m.payment, m.currency, m.amount, m.fee,
            m.fee_tax + coalesce(m.fee_for_others, 0) AS other_fees,
            s.id AS sale_id, s.stripe_id AS sale, s.currency AS sale_currency, s.paid, s.payments,
            s.terms IS NOT NULL AS is_on_terms, r.amount AS refunded, min(d.date) AS dated,
            group_concat(coalesce(d.number, d.provider_id), ', ') FILTER (WHERE NOT d.replaced) AS numbers,
            sum(d.total - d.withheld) FILTER (WHERE NOT d.replaced) AS payable,
            sum(d.amount) FILTER (WHERE NOT d.replaced) AS covered
         FROM movements m
            LEFT JOIN claims c ON c.stripe_id = m.payment AND c.company_id = m.company_id
            LEFT JOIN sales s ON s.id = c.sale_id
            LEFT JOIN refunds r ON m.category = 'refund' AND r.stripe_id = m.source AND r.company_id = m.company_id
            LEFT JOIN documents d ON d.sale_id = s.id AND d.step = 'final'
                AND iif(m.category = 'refund', d.refund_id = r.id, d.{IS_INVOICE})
         WHERE {condition} GROUP BY m.created_at, m.stripe_id ORDER BY m.created_at, m.stripe_id"
    )
}

fn movement(row: &Row) -> Result<LedgerMovement> {
    Ok(LedgerMovement {
        stripe_id: row.get("stripe_id")?,
        at: row.time("created_at")?,
        category: row.parse("category")?,
        source: row.get("source")?,
        payment: row.get("payment")?,
        currency: row.get("currency")?,
        amount: row.get("amount")?,
        fee: row.get("fee")?,
        other_fees: row.get("other_fees")?,
        sale: sale(row)?,
        documents: documents(row)?,
    })
}

fn sale(row: &Row) -> Result<Option<LedgerSale>> {
    let Some(id) = row.get("sale_id")? else { return Ok(None) };
    Ok(Some(LedgerSale {
        id,
        stripe_id: row.get("sale")?,
        currency: row.get("sale_currency")?,
        paid: row.get("paid")?,
        payments: row.stored("payments")?,
        is_on_terms: row.get("is_on_terms")?,
        refunded: row.get("refunded")?,
    }))
}

fn documents(row: &Row) -> Result<Option<Documents>> {
    let Some(numbers) = row.get("numbers")? else { return Ok(None) };
    let invoiced = Invoiced { payable: row.get("payable")?, amount: row.get("covered")? };
    Ok(Some(Documents { numbers, date: row.parse("dated")?, invoiced }))
}

/// Streams them, oldest first.
pub fn each(
    db: &Db,
    company: CompanyId,
    span: &Range<Timestamp>,
    mut visit: impl FnMut(LedgerMovement) -> Result<()>,
) -> Result<()> {
    db.each(&select(IN_SPAN), span_params(company, span), |row| visit(movement(row)?))
}

/// The movements within `earlier` of the sales that have a document dated on `day`, in the order of those documents.
pub fn of_sales_documented_on(
    db: &Db,
    company: CompanyId,
    day: Date,
    earlier: &Range<Timestamp>,
) -> Result<Vec<LedgerMovement>> {
    let sql = format!(
        "SELECT m.created_at, m.stripe_id FROM documents d INDEXED BY documents_of_company
            CROSS JOIN sales s ON s.id = d.sale_id CROSS JOIN json_each(s.payments) payment
            CROSS JOIN movements m INDEXED BY movements_of_payment ON m.payment = payment.value
         WHERE d.company_id = ?1 AND d.date = ?4 AND d.step = 'final' AND {IN_SPAN}
         GROUP BY m.created_at, m.stripe_id ORDER BY min(d.id), m.created_at, m.stripe_id"
    );
    let values = params![company, earlier.start.as_millisecond(), earlier.end.as_millisecond(), day.to_string()];
    let keys: Vec<(i64, String)> = db.all(&sql, values, |row| Ok((row.get("created_at")?, row.get("stripe_id")?)))?;
    let by_key = select("m.company_id = ?1 AND m.created_at = ?2 AND m.stripe_id = ?3");
    let mut found = Vec::new();
    for (created_at, stripe_id) in keys {
        found.extend(db.first(&by_key, params![company, created_at, stripe_id], movement)?);
    }
    Ok(found)
}

/// Oldest first.
pub fn of_payment(db: &Db, company: CompanyId, payment: &str) -> Result<Vec<Sibling>> {
    let sql = "SELECT stripe_id, created_at, category, source, currency, amount
               FROM movements INDEXED BY movements_of_payment
               WHERE payment = ?1 AND company_id = ?2 ORDER BY created_at, stripe_id";
    db.all(sql, params![payment, company], |row| {
        Ok(Sibling {
            stripe_id: row.get("stripe_id")?,
            at: row.time("created_at")?,
            category: row.parse("category")?,
            source: row.get("source")?,
            currency: row.get("currency")?,
            amount: row.get("amount")?,
        })
    })
}

/// Those that were first read as lost within the span.
pub fn lost_disputes(db: &Db, company: CompanyId, span: &Range<Timestamp>) -> Result<Vec<LostDispute>> {
    let sql = format!(
        "SELECT u.stripe_id, u.payment, (SELECT stripe_id FROM sales WHERE id = u.sale_id) AS sale,
            (SELECT group_concat(number, ', ') FROM documents
             WHERE sale_id = u.sale_id AND {IS_INVOICE} AND step = 'final' AND NOT replaced) AS documents,
            EXISTS (SELECT 1 FROM documents WHERE sale_id = u.sale_id AND kind = 'NC' AND step = 'final'
                AND NOT replaced AND refund_id IS NULL) AS has_credit_note
         FROM disputes u WHERE u.company_id = ?1 AND u.lost_at >= ?2 AND u.lost_at < ?3 ORDER BY u.lost_at, u.id"
    );
    db.all(&sql, span_params(company, span), |row| {
        Ok(LostDispute {
            stripe_id: row.get("stripe_id")?,
            payment: row.get("payment")?,
            documents: row.get("documents")?,
            sale: row.get("sale")?,
            has_credit_note: row.get("has_credit_note")?,
        })
    })
}

pub fn fee_sums(db: &Db, company: CompanyId, span: &Range<Timestamp>) -> Result<Vec<FeeSum>> {
    let own = "fee - fee_tax - coalesce(fee_for_others, 0)";
    let sql = format!(
        "SELECT currency, sum(iif(category = 'fee', 0, {own})) AS processing,
            sum(iif(category = 'fee', {own} - amount, 0)) AS product, sum(fee_tax) AS tax_charged,
            sum(coalesce(fee_for_others, 0)) AS for_others, max(fee <> 0 AND fee_for_others IS NULL) AS has_unsplit
         FROM movements m WHERE {IN_SPAN} GROUP BY currency"
    );
    db.all(&sql, span_params(company, span), |row| {
        let totals = FeeTotals {
            processing: row.get("processing")?,
            product: row.get("product")?,
            tax_charged: row.get("tax_charged")?,
            for_others: row.get("for_others")?,
        };
        Ok(FeeSum { currency: row.get("currency")?, totals, has_unsplit: row.get("has_unsplit")? })
    })
}

/// The currencies other than the euro in which Stripe has moved the company's money, each with its first day in UTC.
pub fn foreign_currencies(db: &Db, company: CompanyId) -> Result<Vec<(String, Timestamp)>> {
    let sql = "SELECT currency, min(starts_at) AS since FROM movement_days
               WHERE company_id = ?1 AND currency <> 'eur' GROUP BY currency";
    db.all(sql, [company], |row| Ok((row.get("currency")?, row.time("since")?)))
}

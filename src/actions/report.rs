//! A sale as scripts see it, in `sales list --json` and the API.

use std::collections::HashMap;

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use crate::fiscal::lifecycle::{CreditStatus, SaleStatus};
use crate::fiscal::vat_proof::VatVerdict;
use crate::fiscal::{Cents, DocumentKind, DocumentState, ReasonCode, Reversal, Source};
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::refunds::RefundRow;
use crate::store::billing::sales::SaleRow;
use crate::store::billing::{refunds, vat_checks};
use crate::store::{CompanyId, Db, SaleId};

#[derive(Serialize)]
pub struct SaleReport {
    pub id: String,
    #[serde(skip)]
    pub company_id: CompanyId,
    pub source: Source,
    pub payments: Vec<String>,
    pub tax_point: Date,
    pub paid_at: Option<Timestamp>,
    #[serde(skip)]
    pub paid_on: Option<Date>,
    pub currency: String,
    pub total: Cents,
    pub tax: Cents,
    pub refunded: Cents,
    pub state: SaleStatus,
    pub reasons: Vec<ReasonCode>,
    /// The verdict on the VAT id of an EU reverse charge.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vat_check: Option<VatVerdict>,
    pub documents: Vec<DocumentReport>,
    pub refunds: Vec<ReversalReport>,
    pub disputes: Vec<ReversalReport>,
}

#[derive(Serialize)]
pub struct DocumentReport {
    #[serde(rename = "type")]
    pub kind: DocumentKind,
    pub state: DocumentState,
    pub provider_id: String,
    pub number: Option<String>,
    pub date: Date,
    pub total: Cents,
    pub tax: Cents,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withheld: Option<Cents>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replaced: bool,
}

#[derive(Serialize)]
pub struct ReversalReport {
    pub id: String,
    pub amount: Cents,
    pub status: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credit: Option<CreditStatus>,
}

impl SaleReport {
    pub fn of(db: &Db, sale: SaleRow) -> Result<Self> {
        Self::of_all(db, vec![sale])?.pop().context("a sale has a report")
    }

    /// In the same order. It takes four queries, however many sales there are.
    pub fn of_all(db: &Db, sales: Vec<SaleRow>) -> Result<Vec<Self>> {
        let ids: Vec<SaleId> = sales.iter().map(|sale| sale.id).collect();
        let positions: HashMap<SaleId, usize> = ids.iter().copied().zip(0..).collect();
        let mut reports: Vec<Self> = sales.into_iter().map(Self::of_sale_alone).collect();
        for document in documents::of_sales(db, &ids)? {
            reports[positions[&document.sale_id]].documents.extend(DocumentReport::of(&document));
        }
        for refund in refunds::of_sales(db, &ids)? {
            let sale = refund.sale_id.context("it was found by its sale")?;
            reports[positions[&sale]].add_refund(refund);
        }
        for (sale, dispute) in refunds::disputes_of_sales(db, &ids)? {
            reports[positions[&sale]].disputes.push(ReversalReport::of(dispute, None));
        }
        for (sale, verdict) in vat_checks::verdicts_of_sales(db, &ids)? {
            reports[positions[&sale]].vat_check = verdict;
        }
        Ok(reports)
    }

    fn add_refund(&mut self, refund: RefundRow) {
        if refund.stripe.succeeded() {
            self.refunded += refund.stripe.amount;
        }
        self.refunds.push(ReversalReport::of(refund.stripe, Some(refund.credit.status())));
    }

    fn of_sale_alone(sale: SaleRow) -> Self {
        Self {
            refunded: Cents(0),
            documents: Vec::new(),
            refunds: Vec::new(),
            disputes: Vec::new(),
            vat_check: None,
            state: sale.status(),
            reasons: sale.state.reason_codes(),
            paid_on: sale.paid_on,
            company_id: sale.company_id,
            id: sale.stripe_id,
            source: sale.source,
            payments: sale.payments,
            tax_point: sale.tax_point,
            paid_at: sale.paid_at,
            currency: sale.currency,
            total: sale.total,
            tax: sale.tax,
        }
    }
}

impl DocumentReport {
    /// `None` while nothing of it is known to exist at the provider.
    fn of(row: &DocumentRow) -> Option<Self> {
        Some(Self {
            kind: row.kind,
            state: row.step.state()?,
            provider_id: row.step.provider_id()?.to_owned(),
            number: row.step.number().map(str::to_owned),
            date: row.date,
            total: row.total,
            tax: row.tax,
            withheld: row.withheld.is_positive().then_some(row.withheld),
            replaced: row.replaced,
        })
    }
}

impl ReversalReport {
    fn of(reversal: Reversal, credit: Option<CreditStatus>) -> Self {
        Self { id: reversal.id, amount: reversal.amount, status: reversal.status, credit }
    }
}

//! A sale as scripts see it, in `sales list --json` and the API.

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use crate::fiscal::lifecycle::{CreditStatus, SaleStatus};
use crate::fiscal::vat_proof::VatVerdict;
use crate::fiscal::{Cents, DocumentKind, DocumentState, ReasonCode, Reversal, Source};
use crate::store::Db;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::sales::SaleRow;
use crate::store::billing::{refunds, vat_checks};

#[derive(Serialize)]
pub struct SaleReport {
    pub id: String,
    pub source: Source,
    pub payments: Vec<String>,
    pub tax_point: Date,
    pub paid_at: Option<Timestamp>,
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
        let refunds = refunds::of_sale(db, sale.id)?;
        let disputes = refunds::disputes_of_sale(db, sale.id)?;
        let succeeded = refunds.iter().filter(|refund| refund.stripe.succeeded());
        Ok(Self {
            refunded: succeeded.map(|refund| refund.stripe.amount).sum(),
            documents: documents::of_sale(db, sale.id)?.iter().filter_map(DocumentReport::of).collect(),
            refunds: refunds
                .into_iter()
                .map(|refund| ReversalReport::of(refund.stripe, Some(refund.credit.status())))
                .collect(),
            disputes: disputes.into_iter().map(|dispute| ReversalReport::of(dispute, None)).collect(),
            state: sale.status(),
            reasons: sale.state.reason_codes(),
            vat_check: vat_checks::of_sale(db, sale.id)?.and_then(|check| check.verdict),
            id: sale.stripe_id,
            source: sale.source,
            payments: sale.payments,
            tax_point: sale.tax_point,
            paid_at: sale.paid_at,
            currency: sale.currency,
            total: sale.total,
            tax: sale.tax,
        })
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

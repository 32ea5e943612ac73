//! A sale as scripts see it, in `sales list --json` and the API.

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use crate::fiscal::{Cents, DocumentKind, DocumentState, ReasonCode, Source};
use crate::store::Db;
use crate::store::billing::documents;
use crate::store::billing::refunds::{self, Credit};
use crate::store::billing::sales::{SaleRow, SaleState};

#[derive(Serialize)]
pub struct SaleReport {
    pub id: String,
    pub source: Source,
    pub payments: Vec<String>,
    pub paid_at: Timestamp,
    pub currency: String,
    pub total: Cents,
    pub tax: Cents,
    pub refunded: Cents,
    pub state: SaleState,
    pub reasons: Vec<ReasonCode>,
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
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replaced: bool,
}

#[derive(Serialize)]
pub struct ReversalReport {
    pub id: String,
    pub amount: Cents,
    pub status: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credit: Option<Credit>,
}

impl SaleReport {
    pub fn of(db: &Db, sale: SaleRow) -> Result<Self> {
        let document = |row: documents::DocumentRow| {
            let (kind, date, total, tax, replaced) = (row.kind, row.date, row.total, row.tax, row.replaced);
            let state = row.state()?;
            Some(DocumentReport {
                kind,
                state,
                provider_id: row.provider_id?,
                number: row.number,
                date,
                total,
                tax,
                replaced,
            })
        };
        let reversal = |it: crate::fiscal::Reversal, credit| ReversalReport {
            id: it.id,
            amount: it.amount,
            status: it.status,
            credit,
        };
        let refunds = refunds::of_sale(db, sale.id)?;
        let mut reasons: Vec<ReasonCode> = sale.reasons.iter().map(|reason| reason.code).collect();
        reasons.dedup();
        Ok(Self {
            refunded: refunds
                .iter()
                .filter(|refund| refund.stripe.succeeded())
                .map(|refund| refund.stripe.amount)
                .sum(),
            documents: documents::of_sale(db, sale.id)?.into_iter().filter_map(document).collect(),
            refunds: refunds.into_iter().map(|refund| reversal(refund.stripe, Some(refund.credit))).collect(),
            disputes: refunds::disputes_of_sale(db, sale.id)?
                .into_iter()
                .map(|dispute| reversal(dispute, None))
                .collect(),
            id: sale.stripe_id,
            source: sale.source,
            payments: sale.payments,
            paid_at: sale.paid_at,
            currency: sale.currency,
            total: sale.total,
            tax: sale.tax,
            state: sale.state,
            reasons,
        })
    }
}

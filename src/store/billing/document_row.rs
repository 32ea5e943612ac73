//! A stored document.

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::Date;

use crate::fiscal::lifecycle::DocumentStep;
use crate::fiscal::receipts::Invoiced;
use crate::fiscal::{Cents, DocumentKind, DocumentState, VatBand};
use crate::store::{CompanyId, DocumentId, RefundId, SaleId, sql_text_enum};
use crate::vault::Hash;

sql_text_enum! {
    /// How far its e-mail to the buyer has come.
    pub enum Mail { None, Due, Sending, Sent }
}

/// The fields that it shares with `NewDocument` are described there.
#[derive(Clone, Debug)]
pub struct DocumentRow {
    pub id: DocumentId,
    pub company_id: CompanyId,
    pub sale_id: SaleId,
    pub refund_id: Option<RefundId>,
    pub parent_id: Option<DocumentId>,
    pub kind: DocumentKind,
    pub step: DocumentStep,
    pub reference: String,
    pub request_key: String,
    pub account: String,
    pub series: String,
    pub date: Date,
    pub total: Cents,
    pub tax: Cents,
    pub amount: Cents,
    /// The part of `total` that the buyer keeps back as income tax.
    pub withheld: Cents,
    /// The document's VAT less Stripe's.
    pub rounding: Cents,
    pub vat: Vec<VatBand>,
    pub finalise: bool,
    pub wants_receipt: bool,
    pub mail: Mail,
    pub by_hand: bool,
    /// It no longer counts for its sale, which has or will have another invoice.
    pub replaced: bool,
    pub buyer_hash: Option<Hash>,
    pub created_at: Timestamp,
}

impl DocumentRow {
    /// Not issued yet.
    pub fn is_open(&self) -> bool {
        self.step.is_open()
    }

    pub fn is_cancelled(&self) -> bool {
        self.step.state() == Some(DocumentState::Cancelled)
    }

    /// Final, and not replaced.
    pub fn stands(&self) -> bool {
        self.step.state() == Some(DocumentState::Final) && !self.replaced
    }

    /// What the buyer pays.
    pub fn payable(&self) -> Cents {
        self.total - self.withheld
    }

    /// Its printed number, or else the provider's id for it.
    pub fn name(&self) -> &str {
        self.step.number().or(self.step.provider_id()).unwrap_or_default()
    }

    pub fn invoiced(&self) -> Invoiced {
        Invoiced { payable: self.payable(), amount: self.amount }
    }

    pub fn provider_id(&self) -> Result<&str> {
        self.step.provider_id().context("the provider has given the document no id yet")
    }
}

//! Refunds, disputes and credit notes.

use jiff::Timestamp;
use serde::Deserialize;

use super::fields::{not_blank, or_default, seconds};
use super::invoice::PretaxCredit;
use super::objects::identified;
use super::tax::TaxAmount;
use super::{Amount, List, Reference, Text};
use crate::fiscal::Cents;

/// A refund and a dispute have the same names for all that we read.
#[derive(Deserialize)]
pub struct RefundOrDispute {
    #[serde(deserialize_with = "not_blank")]
    pub id: String,
    #[serde(with = "seconds::required")]
    pub created: Timestamp,
    #[serde(deserialize_with = "not_blank")]
    pub status: String,
    #[serde(deserialize_with = "not_blank")]
    pub currency: String,
    pub amount: Cents,
    pub payment_intent: Option<Reference>,
    pub charge: Option<Reference>,
}

#[derive(Deserialize)]
pub struct CreditNote {
    #[serde(deserialize_with = "not_blank")]
    pub id: String,
    #[serde(with = "seconds::required")]
    pub created: Timestamp,
    pub status: Option<CreditNoteStatus>,
    pub post_payment_amount: Cents,
    #[serde(default, deserialize_with = "or_default")]
    pub refunds: Vec<CreditNoteRefund>,
    pub lines: Option<List<CreditNoteLine>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CreditNoteStatus {
    Void,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct CreditNoteRefund {
    pub refund: Option<Reference>,
    pub amount_refunded: Cents,
}

#[derive(Deserialize)]
pub struct CreditNoteLine {
    pub id: String,
    pub invoice_line_item: Text,
    /// Before discounts, and with tax only if that is inclusive.
    pub amount: Cents,
    #[serde(default, deserialize_with = "or_default")]
    pub discount_amounts: Vec<Amount>,
    #[serde(default, deserialize_with = "or_default")]
    pub pretax_credit_amounts: Vec<PretaxCredit>,
    #[serde(default, deserialize_with = "or_default")]
    pub taxes: Vec<TaxAmount>,
}

identified!(RefundOrDispute, CreditNote, CreditNoteLine);

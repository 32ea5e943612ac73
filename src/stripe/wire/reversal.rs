//! Refunds, disputes and credit notes.

use jiff::Timestamp;
use serde::Deserialize;

use super::balance::BalanceTransaction;
use super::fields::{not_blank, or_default, seconds};
use super::invoice::PretaxCredit;
use super::objects::identified;
use super::tax::{ShippingCost, TaxAmount};
use super::{Amount, Expandable, List, Reference, Text};
use crate::fiscal::Cents;

/// A refund and a dispute have the same names for what they share.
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
    pub charge: Option<Expandable<ReversedCharge>>,
    pub reason: Option<ReversalReason>,
    /// Only a refund has it.
    pub balance_transaction: Option<Expandable<BalanceTransaction>>,
}

#[derive(Deserialize)]
pub struct ReversedCharge {
    pub id: String,
    pub captured: Option<bool>,
    /// What was held.
    pub amount: Cents,
    pub amount_captured: Cents,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReversalReason {
    ExpiredUncapturedCharge,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct CreditNote {
    #[serde(deserialize_with = "not_blank")]
    pub id: String,
    #[serde(with = "seconds::required")]
    pub created: Timestamp,
    pub status: Option<CreditNoteStatus>,
    pub total: Cents,
    pub post_payment_amount: Cents,
    pub shipping_cost: Option<ShippingCost>,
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

identified!(RefundOrDispute, ReversedCharge, CreditNote, CreditNoteLine);

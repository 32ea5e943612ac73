//! The balance, its transactions and payouts.

use jiff::Timestamp;
use serde::Deserialize;

use super::fields::{not_blank, or_default, seconds};
use super::objects::identified;
use super::{Expandable, Reference, Text};
use crate::fiscal::Cents;

/// Both lists are required, since a missing one would count as no money.
#[derive(Deserialize)]
pub struct Balance {
    pub available: Vec<Funds>,
    pub pending: Vec<Funds>,
}

#[derive(Deserialize)]
pub struct Funds {
    #[serde(deserialize_with = "not_blank")]
    pub currency: String,
    pub amount: Cents,
}

#[derive(Deserialize)]
pub struct BalanceTransaction {
    #[serde(deserialize_with = "not_blank")]
    pub id: String,
    #[serde(rename = "type", deserialize_with = "not_blank")]
    pub kind: String,
    pub reporting_category: Option<ReportingCategory>,
    #[serde(with = "seconds::required")]
    pub created: Timestamp,
    #[serde(deserialize_with = "not_blank")]
    pub currency: String,
    pub amount: Cents,
    pub fee: Cents,
    #[serde(default, deserialize_with = "or_default")]
    pub fee_details: Vec<FeeDetail>,
    pub source: Option<Expandable<TransactionSource>>,
}

#[derive(Deserialize)]
pub struct FeeDetail {
    #[serde(rename = "type")]
    pub kind: FeeKind,
    pub amount: Cents,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FeeKind {
    StripeFee,
    Tax,
    /// A platform's or a payment method's fee, or tax that was withheld.
    #[serde(other)]
    Other,
}

impl BalanceTransaction {
    pub fn fees_of(&self, kind: FeeKind) -> Cents {
        self.fee_details.iter().filter(|detail| detail.kind == kind).map(|detail| detail.amount).sum()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReportingCategory {
    /// Takes back the part of a hold that was not captured. Its type is `refund`.
    PartialCaptureReversal,
    #[serde(other)]
    Other,
}

/// A charge, a refund, a dispute, a payout, or one of many other objects.
#[derive(Deserialize)]
pub struct TransactionSource {
    pub id: String,
    pub object: Option<SourceKind>,
    pub status: Text,
    pub charge: Option<Reference>,
    pub payment_intent: Option<Reference>,
}

identified!(BalanceTransaction, TransactionSource);

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    Charge,
    Dispute,
    Refund,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct Payout {
    #[serde(deserialize_with = "not_blank")]
    pub status: String,
    /// The day's midnight in UTC.
    #[serde(with = "seconds::required")]
    pub arrival_date: Timestamp,
    pub reconciliation_status: Option<ReconciliationStatus>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReconciliationStatus {
    Completed,
    InProgress,
    #[serde(other)]
    Other,
}

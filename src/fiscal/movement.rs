//! A movement of money in a Stripe account, which the books treat as a clearing account.

use jiff::Timestamp;
use serde::Serialize;
use strum::{Display, EnumString, IntoStaticStr};

use super::Cents;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Category {
    Charge,
    /// Takes back a delayed payment that was credited and then never came.
    FailedCharge,
    /// Takes back the part of a hold that was credited and not captured.
    Released,
    /// Positive when a failed refund returns.
    Refund,
    Dispute,
    /// Charged apart from any payment.
    Fee,
    Payout,
    Other,
}

#[derive(Clone, Debug)]
pub struct Movement {
    pub id: String,
    pub created_at: Timestamp,
    pub category: Category,
    /// Stripe's own name for it.
    pub kind: String,
    /// The charge, refund, dispute or payout that caused it.
    pub source: Option<String>,
    /// The PaymentIntent, or else the charge, that it belongs to.
    pub payment: Option<String>,
    /// A delayed payment that has not yet succeeded or failed.
    pub pending: bool,
    /// The one that the account settles in, at Stripe's own rate.
    pub currency: String,
    pub amount: Cents,
    pub fee: Cents,
}

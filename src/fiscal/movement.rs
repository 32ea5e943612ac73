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

impl Category {
    /// Whether it brings a payment in, or takes back what never came.
    pub fn is_of_payment(self) -> bool {
        matches!(self, Self::Charge | Self::FailedCharge | Self::Released)
    }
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
    /// The part of `fee` that is VAT which Stripe added.
    pub fee_tax: Cents,
    /// The part that Stripe collected for a platform or a payment method, and does not invoice.
    pub fee_for_others: Cents,
}

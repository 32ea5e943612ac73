//! The few fields of listed objects that the set-up's choices are made from.

use serde::Deserialize;

use super::fields::{Number, or_default};
use super::objects::identified;
use super::{List, Metadata, Reference, Text};
use crate::fiscal::Cents;

/// An invoice, a Checkout Session or a PaymentIntent. Each has only some of these fields.
#[derive(Deserialize)]
pub struct Outline {
    pub id: String,
    pub created: i64,
    pub status: Option<PaymentStatus>,
    pub application: Option<Reference>,
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: Metadata,
    #[serde(default, deserialize_with = "or_default")]
    pub parent: Parent,
    pub invoice: Option<Reference>,
    pub payment_intent: Option<Reference>,
    pub lines: Option<List<OutlineLine>>,
    pub line_items: Option<List<OutlineLine>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PaymentStatus {
    Succeeded,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
pub struct Parent {
    #[serde(default, deserialize_with = "or_default")]
    pub subscription_details: SubscriptionDetails,
}

#[derive(Default, Deserialize)]
pub struct SubscriptionDetails {
    pub application: Option<Reference>,
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: Metadata,
}

/// An invoice's has `amount` and `pricing`; a Session's has `amount_total` and `price`.
#[derive(Deserialize)]
pub struct OutlineLine {
    pub description: Text,
    pub amount: Option<Cents>,
    pub amount_total: Option<Cents>,
    #[serde(default, deserialize_with = "or_default")]
    pub pricing: Pricing,
    #[serde(default, deserialize_with = "or_default")]
    pub price: OfProduct,
}

#[derive(Default, Deserialize)]
pub struct Pricing {
    #[serde(default, deserialize_with = "or_default")]
    pub price_details: OfProduct,
}

#[derive(Default, Deserialize)]
pub struct OfProduct {
    pub product: Option<Reference>,
}

#[derive(Deserialize)]
pub struct InvoiceLink {
    pub id: String,
    pub invoice: Option<Reference>,
    #[serde(default, deserialize_with = "or_default")]
    pub payment: LinkedPayment,
}

#[derive(Default, Deserialize)]
pub struct LinkedPayment {
    pub payment_intent: Option<Reference>,
}

#[derive(Deserialize)]
pub struct TaxRate {
    pub id: String,
    pub percentage: Number,
    pub country: Text,
    pub state: Text,
}

identified!(Outline, InvoiceLink, TaxRate);

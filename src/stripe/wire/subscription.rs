//! A subscription, its prices and their products.

use jiff::Timestamp;
use serde::Deserialize;

use super::fields::{not_blank, or_default, seconds};
use super::invoice::Invoice;
use super::objects::identified;
use super::{AnyObject, Expandable, List, Reference, Text};
use crate::fiscal::Cents;

#[derive(Deserialize)]
pub struct Subscription {
    #[serde(deserialize_with = "not_blank")]
    pub id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub livemode: bool,
    #[serde(with = "seconds::required")]
    pub created: Timestamp,
    #[serde(deserialize_with = "not_blank")]
    pub status: String,
    #[serde(deserialize_with = "not_blank")]
    pub currency: String,
    pub customer: Option<Reference>,
    pub customer_account: Option<Reference>,
    items: Option<List<SubscriptionItem>>,
    #[serde(default, deserialize_with = "or_default")]
    pub cancel_at_period_end: bool,
    #[serde(default, with = "seconds::optional")]
    pub cancel_at: Option<Timestamp>,
    #[serde(default, with = "seconds::optional")]
    pub ended_at: Option<Timestamp>,
    pub pause_collection: Option<AnyObject>,
    pub latest_invoice: Option<Expandable<Invoice>>,
}

impl Subscription {
    pub fn items(&self) -> &[SubscriptionItem] {
        match &self.items {
            Some(items) => &items.data,
            None => &[],
        }
    }
}

#[derive(Deserialize)]
pub struct SubscriptionItem {
    #[serde(deserialize_with = "not_blank")]
    pub id: String,
    pub quantity: Option<i64>,
    #[serde(default, with = "seconds::optional")]
    pub current_period_end: Option<Timestamp>,
    pub price: Expandable<Price>,
}

#[derive(Default, Deserialize)]
pub struct Price {
    #[serde(deserialize_with = "not_blank")]
    pub id: String,
    pub nickname: Text,
    pub product: Option<Expandable<Product>>,
    /// Null for tiers and fractions of a cent.
    pub unit_amount: Option<Cents>,
    #[serde(default, deserialize_with = "or_default")]
    pub recurring: Recurring,
}

#[derive(Default, Deserialize)]
pub struct Recurring {
    pub interval: Text,
    pub interval_count: Option<i64>,
}

/// A deleted one has only its id.
#[derive(Deserialize)]
pub struct Product {
    pub id: String,
    pub name: Text,
}

identified!(Subscription, Price, Product);

//! The stored form of a subscription.

use jiff::Timestamp;

use super::stored_struct;
use crate::fiscal::subscription::{Item, Price, Terms};

stored_struct!(TermsV1 for Terms {
    id: String,
    customer: String,
    live: bool,
    status: String,
    currency: String,
    items: Vec<ItemV1>,
    created_at: Timestamp,
    current_period_end: Option<Timestamp>,
    cancel_at_period_end: bool,
    cancel_at: Option<Timestamp>,
    ended_at: Option<Timestamp>,
    collection_paused: bool,
    latest_invoice: Option<String>,
});

stored_struct!(ItemV1 for Item {
    id: String,
    quantity: Option<i64>,
    #[serde(flatten)]
    price: PriceV1,
});

stored_struct!(PriceV1 for Price {
    #[serde(rename = "price")]
    id: String,
    product: Option<String>,
    unit_amount: Option<i64>,
    interval: String,
    interval_count: i64,
});

//! Stripe's webhooks and API, translated to `fiscal` types. Every read is made afresh, with one pinned version.

mod buyer;
mod client;
pub mod event;
mod invoice;
pub mod lists;
mod payment;
mod reversals;
pub mod setup;
pub mod signature;
pub mod subscriptions;
mod tax;

use jiff::Timestamp;
use serde_json::Value;

pub use client::{API_VERSION, Access, Stripe};
pub use invoice::Invoice;
pub use payment::{Owner, Standalone};
pub use reversals::CreditNote;

use crate::fiscal::{Cents, Sale, Source};
use crate::net::{Cause, Failure, Service, text};

pub type Result<T> = std::result::Result<T, Failure>;

impl Stripe {
    /// Reads a known sale again. `None` when an invoice no longer has any payment.
    /// `tax_id_fields` are the company's own names for a buyer's tax id.
    pub fn sale(&self, id: &str, source: Source, tax_id_fields: &[String]) -> Result<Option<Sale>> {
        match source {
            Source::Invoice => Ok(self.invoice(id, tax_id_fields)?.sale),
            Source::Checkout | Source::PaymentIntent => {
                self.standalone_sale(&self.standalone(id)?, tax_id_fields).map(Some)
            }
        }
    }
}

/// The page of an invoice, a payment or a subscription in Stripe's dashboard.
pub fn dashboard_url(id: &str, live: bool) -> String {
    let section = match id.split('_').next() {
        Some("in") => "invoices",
        Some("sub") => "subscriptions",
        Some("evt") => "events",
        _ => "payments",
    };
    format!("https://dashboard.stripe.com/{}{section}/{id}", if live { "" } else { "test/" })
}

/// An expandable field's id, whether or not it was expanded.
fn id_of(field: &Value) -> Option<String> {
    text(field).or_else(|| text(&field["id"]))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// An amount that may be absent or null.
fn cents(amount: &Value) -> Cents {
    Cents(amount.as_i64().unwrap_or(0))
}

fn time(seconds: &Value) -> Option<Timestamp> {
    Timestamp::from_second(seconds.as_i64()?).ok()
}

/// For a field without which the reply cannot be used.
fn required<T>(value: Option<T>, field: &str) -> Result<T> {
    value.ok_or_else(|| Failure::new(Service::Stripe, Cause::NoAnswer, format!("the reply has no {field}")))
}

fn metadata(object: &Value) -> impl Iterator<Item = (String, String)> {
    let entries = object["metadata"].as_object().into_iter().flatten();
    entries.filter_map(|(key, value)| Some((key.clone(), text(value)?)))
}

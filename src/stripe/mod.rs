//! Stripe's webhooks and API, translated to `fiscal` types. Every read is made afresh, with one pinned version.

mod buyer;
mod calculation;
mod client;
mod destination;
pub mod event;
mod invoice;
pub mod lists;
mod marks;
mod payment;
pub mod permissions;
mod reversals;
pub mod setup;
mod shipping;
pub mod signature;
pub mod subscriptions;
pub mod survey;
mod tax;
mod tax_rates;
#[cfg(test)]
mod tests;
mod verification;
mod wire;

pub use client::{API_VERSION, Access, Stripe};
pub use payment::{Owner, Standalone};
pub use reversals::split_of;

use crate::fiscal::{Policy, Reversal, Sale, Source};
use crate::net::Failure;

pub type Result<T> = std::result::Result<T, Failure>;

impl Stripe {
    /// Reads a known sale again. `None` when an invoice no longer has any payment.
    /// `policy` gives the company's own NIF, and its own names for a buyer's tax id.
    pub fn sale(&self, id: &str, source: Source, policy: &Policy) -> Result<Option<Sale>> {
        match source {
            Source::Invoice => Ok(self.invoice(id, policy)?.sale),
            Source::Checkout | Source::PaymentIntent => {
                let standalone = self.standalone(id)?;
                self.standalone_sale(&standalone, policy).map(Some)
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
    let mode = if live { "" } else { "test/" };
    format!("https://dashboard.stripe.com/{mode}{section}/{id}")
}

pub fn is_invoice(id: &str) -> bool {
    id.starts_with("in_")
}

/// A payment's id is its PaymentIntent's, or its charge's where it has none.
pub fn is_payment_intent(id: &str) -> bool {
    id.starts_with("pi_")
}

/// Refunds of payments that are not by card have the second prefix. The voiding of an invoice counts as one.
pub fn is_refund(id: &str) -> bool {
    id.starts_with("re_") || id.starts_with("pyr_") || id.starts_with(Reversal::VOID_PREFIX)
}

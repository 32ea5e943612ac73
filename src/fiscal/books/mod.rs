//! The Stripe side of a company's books: its settings, the entries, the VAT on Stripe's fees and deferred revenue.

pub mod deferral;
pub mod fees;
pub mod postings;
mod settings;

pub use settings::{AccountCode, Bookkeeping, Detail, FeeVat, Role};

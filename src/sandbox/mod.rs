//! Simulators of Stripe, InvoiceXpress, TOConline, Moloni, the ECB and VIES, for the demo, the tests and the benchmarks.
//!
//! They share no arithmetic or wire types with the adapters, or they would agree with the adapters' mistakes.
//!
//! - Each is a cloneable [`Service`]: call `handle` in-process, or [`serve`] it on loopback.
//! - `faults().add(Fault::on(Operation::Create, Effect::LoseReply).times(1))` breaks it; [`Faults`] also counts calls.
//! - `InvoiceXpressSim::new(clock, "oficina")`, `TocOnlineSim` and `MoloniSim` are [`Books`]: `settings(url)`,
//!   `documents()`, `set_quirks(..)` and what a person does by hand.
//! - `StripeSim::new(clock).shop("oficina")` is an account. `shop.invoice(&SaleSpec::new())`, `checkout`, `refund`
//!   and `subscribe` return ids and events; deliver an event's `body` yourself, with the header from `sign`.
//! - `save` and `load` turn Stripe and the providers to and from JSON. `tests/released` holds some, so a new field
//!   needs `#[serde(default)]`.
//! - [`Ecb`] serves the reference rates, and [`ViesSim`] checks VAT ids.
//! - [`SaftFile`] writes `documents()`, or any others, as a billing SAF-T.

mod books;
mod ecb;
mod faults;
mod held;
mod invoicexpress;
mod ledger;
mod moloni;
mod saft;
mod server;
mod service;
mod stripe;
#[cfg(test)]
mod tests;
mod toconline;
mod vies;
pub mod wire;

pub use books::{Books, Typed};
pub use ecb::Ecb;
pub use faults::{Effect, Fault, Faults, Operation};
pub use held::{
    HeldCustomer, HeldDocument, HeldLine, HeldState, HeldType, Missing, Quirks, RepeatedUid, Rounding, SentEmail,
};
pub use invoicexpress::InvoiceXpressSim;
pub use moloni::MoloniSim;
pub use saft::{SaftFile, account_nif, zip_of};
pub use server::{Server, serve};
pub use service::Service;
pub use stripe::{
    BuyerSpec, ConnectCharge, CreditSpec, Event, LineSpec, Recorded, Sale, SaleSpec, Shop, StripeSim, TaxSpec, sign,
};
pub use toconline::TocOnlineSim;
pub use vies::ViesSim;
pub use wire::{Reply, Request};

//! Faturista issues one Portuguese fiscal document per Stripe payment. See `docs/architecture.md`.

pub mod clock;
pub mod fiscal;
pub mod net;
pub mod provider;
pub mod queue;
pub mod sandbox;
pub mod store;
pub mod vault;
pub mod words;

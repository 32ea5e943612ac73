//! Faturista issues one Portuguese fiscal document per Stripe payment. See `docs/architecture.md`.

pub mod clock;

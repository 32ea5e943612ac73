//! Faturista issues one Portuguese fiscal document per Stripe payment. See `docs/architecture.md`.

pub mod actions;
pub mod app;
pub mod cli;
pub mod clock;
pub mod close;
pub mod demo;
pub mod ecb;
pub mod fiscal;
pub mod job_kind;
pub mod mail;
pub mod net;
pub mod provider;
pub mod queue;
pub mod refusal;
pub mod sandbox;
pub mod spreadsheet;
pub mod store;
pub mod stripe;
pub mod transitions;
pub mod vault;
pub mod web;
pub mod words;
pub mod work;

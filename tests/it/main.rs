//! Every integration test, in one binary.

mod alerts;
mod api;
mod bridge;
mod browser;
mod close;
mod console_access;
mod console_subscriptions;
mod demo;
mod exact_totals;
mod intake;
mod provider_contract;
mod smtp;
mod subscriptions;
mod sweep;
#[allow(dead_code, unused_imports)]
mod world;

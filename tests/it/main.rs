//! Every integration test, in one binary.

mod alerts;
mod api;
mod bridge;
mod browser;
mod console_access;
mod demo;
mod console_subscriptions;
mod exact_totals;
mod intake;
mod provider_contract;
mod smtp;
mod subscriptions;
mod sweep;
#[allow(dead_code, unused_imports)]
mod world;

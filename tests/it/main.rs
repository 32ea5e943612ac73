//! Every integration test, in one binary.

mod alerts;
mod api;
mod bridge;
mod browser;
mod close;
mod console_access;
mod console_subscriptions;
mod credit_notes;
mod demo;
mod exact_totals;
mod intake;
mod outages;
mod provider_contract;
mod recovery;
mod review;
mod sales;
mod serving;
mod smtp;
mod subscriptions;
mod sweep;
#[allow(dead_code, unused_imports)]
mod world;

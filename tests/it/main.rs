//! Every integration test, in one binary.

mod bridge;
mod browser;
mod console_access;
mod demo;
mod exact_totals;
mod intake;
mod provider_contract;
mod sweep;
#[allow(dead_code, unused_imports)]
mod world;

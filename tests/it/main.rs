//! Every integration test, in one binary.

mod bridge;
mod exact_totals;
mod provider_contract;

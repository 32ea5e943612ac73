//! Read-only queries for lists, charts and counts.

pub mod activity;
pub mod listing;
pub mod tallies;

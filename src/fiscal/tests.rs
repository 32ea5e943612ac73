//! The pure core, by known answers and by seeded properties.

mod amounts;
mod calendar;
mod corrections;
mod credits;
mod lifecycle;
mod tax_ids;
mod tax_rules;
mod thresholds;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
pub(crate) fn seeded() -> Config {
    Config { cases: 500, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}

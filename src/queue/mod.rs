//! A durable job queue that knows nothing of what the jobs do.
//!
//! A job is named by its owner, kind and subject, so two for one subject never overlap, and a wake-up during a run
//! causes another run. Jobs run in their owner's lanes, lowest rank first. Waiting is a time in the table.

mod dispatcher;
pub mod jobs;
pub mod lanes;

use std::time::Duration;

use anyhow::Result;

pub use dispatcher::{Dispatcher, Pulse, next_wake, recover, take_one};
pub use jobs::{Job, NewJob, Next};
pub use lanes::{LaneId, Owner};

use crate::store::Db;

pub const MAX_BACKOFF_FACTOR: u32 = 180;

/// Makes every waiting job due, and ends every hold on a lane. A job that is run early works its wait out again.
pub fn end_every_wait(db: &Db) -> Result<()> {
    jobs::wake_waiting(db)?;
    lanes::release_all(db)
}

/// The wait after the `failures`-th failure in a row: doubling, with jitter, up to 180 times the first.
/// The jitter comes from `seed`, so that a replayed simulation waits the same.
pub fn backoff(first: Duration, failures: u32, seed: u64) -> Duration {
    let factor = 2_u32.saturating_pow(failures.saturating_sub(1)).min(MAX_BACKOFF_FACTOR);
    let jitter = fastrand::Rng::with_seed(seed.wrapping_mul(31).wrapping_add(failures.into())).u32(75..=100);
    (first * factor * jitter / 100).max(first)
}

//! Counts recent attempts in memory, by key.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;

/// A key's count lasts for one period from its first attempt.
pub struct Counter {
    period: Duration,
    /// Keys are kept as hashes, so that a long one takes no more room than a short one.
    hasher: RandomState,
    counts: Mutex<HashMap<u64, Count>>,
}

struct Count {
    since: Timestamp,
    attempts: u32,
}

impl Counter {
    pub fn new(period: Duration) -> Self {
        Self { period, hasher: RandomState::new(), counts: Mutex::default() }
    }

    /// Counts an attempt under every key. If one has reached its limit, counts nothing and gives the time to wait.
    pub fn admit<K: Hash>(&self, limits: &[(K, u32)], now: Timestamp) -> Result<(), Duration> {
        let mut counts = self.counts.lock();
        if counts.len() + limits.len() > counts.capacity() {
            counts.retain(|_, count| self.is_current(count, now));
        }
        for (key, limit) in limits {
            if let Some(count) = counts.get(&self.hasher.hash_one(key))
                && self.is_current(count, now)
                && count.attempts >= *limit
            {
                return Err((count.since + self.period).duration_since(now).unsigned_abs());
            }
        }
        for (key, _) in limits {
            let count = counts.entry(self.hasher.hash_one(key)).or_insert(Count { since: now, attempts: 0 });
            if !self.is_current(count, now) {
                *count = Count { since: now, attempts: 0 };
            }
            count.attempts += 1;
        }
        Ok(())
    }

    /// Takes back an attempt that `admit` counted.
    pub fn uncount<K: Hash>(&self, limits: &[(K, u32)]) {
        let mut counts = self.counts.lock();
        for (key, _) in limits {
            if let Some(count) = counts.get_mut(&self.hasher.hash_one(key)) {
                count.attempts = count.attempts.saturating_sub(1);
            }
        }
    }

    pub fn clear(&self, key: &impl Hash) {
        self.counts.lock().remove(&self.hasher.hash_one(key));
    }

    /// A count from over a period ahead was made by a clock that has been corrected since.
    fn is_current(&self, count: &Count, now: Timestamp) -> bool {
        now.duration_since(count.since).unsigned_abs() < self.period
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);
    const START: Timestamp = Timestamp::constant(1_800_000_000, 0);

    #[test]
    fn a_refused_attempt_counts_under_no_key() {
        let counter = Counter::new(MINUTE);
        assert_eq!(counter.admit(&[("a", 1)], START), Ok(()));
        assert_eq!(counter.admit(&[("b", 1), ("a", 1)], START + MINUTE / 4), Err(MINUTE * 3 / 4));
        assert_eq!(counter.admit(&[("b", 1)], START), Ok(()));
    }

    #[test]
    fn a_count_made_by_a_fast_clock_ends_when_the_clock_is_corrected() {
        let counter = Counter::new(MINUTE);
        assert_eq!(counter.admit(&[("a", 1)], START + MINUTE * 600), Ok(()));
        assert_eq!(counter.admit(&[("a", 1)], START), Ok(()));
    }

    #[test]
    fn counts_that_have_ended_are_dropped() {
        let counter = Counter::new(MINUTE);
        for minute in 0..1000 {
            counter.admit(&[(minute, 1)], START + MINUTE * minute).unwrap();
        }
        assert!(counter.counts.lock().len() < 10);
    }
}

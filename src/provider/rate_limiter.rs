//! A company's limit on requests to its provider, kept by scheduling and never by sleeping.

use std::collections::VecDeque;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;

use crate::clock::Clock;

/// The calls that one step of a job makes without a chance to pause.
const CALLS_PER_STEP: usize = 8;

/// A sliding window over the recent calls.
pub struct RateLimiter {
    clock: Clock,
    slots: usize,
    window: Duration,
    calls: Mutex<VecDeque<Timestamp>>,
}

impl RateLimiter {
    pub fn new(requests_per_minute: f64, clock: Clock) -> Self {
        let rate = requests_per_minute.clamp(0.001, 1e9);
        let slots = rate.floor().max(1.0);
        Self {
            clock,
            slots: slots as usize,
            window: Duration::from_secs_f64(60.0 * slots / rate),
            calls: Mutex::default(),
        }
    }

    /// Counts one call.
    pub fn spend(&self) {
        let now = self.clock.now();
        let mut calls = self.calls.lock();
        // Calls made beyond the limit are booked in later windows, so that the average still holds.
        let booked = match calls.len().checked_sub(self.slots) {
            Some(index) => now.max(calls[index] + self.window),
            None => now,
        };
        calls.push_back(booked);
        while calls.front().is_some_and(|&oldest| oldest + self.window <= now) {
            calls.pop_front();
        }
    }

    /// How long until a job may start, if it may not now.
    pub fn wait_to_start(&self) -> Option<Duration> {
        self.wait_for(CALLS_PER_STEP.min(self.slots))
    }

    /// How long until a long run of calls may go on, if it may not now.
    pub fn wait_to_continue(&self) -> Option<Duration> {
        self.wait_for(1)
    }

    fn wait_for(&self, free_slots: usize) -> Option<Duration> {
        let calls = self.calls.lock();
        // The newest call that has to leave the window before that many slots are free.
        let index = (calls.len() + free_slots).checked_sub(self.slots + 1)?;
        let free_at = calls[index] + self.window;
        let wait = Duration::try_from(free_at.duration_since(self.clock.now())).ok()?;
        (!wait.is_zero()).then_some(wait)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jobs_of_four_calls_keep_to_any_limit_and_use_most_of_it() {
        for (limit, at_least, at_most) in [(600.0, 5900, 6000), (40.0, 360, 400), (2.0, 20, 24), (0.5, 4, 8)] {
            let clock = Clock::manual(Timestamp::UNIX_EPOCH);
            let rate_limiter = RateLimiter::new(limit, clock.clone());
            let mut calls = 0;
            while clock.now().as_second() < 600 {
                if let Some(wait) = rate_limiter.wait_to_start() {
                    clock.advance(wait);
                    continue;
                }
                for _ in 0..4 {
                    rate_limiter.spend();
                    calls += 1;
                }
            }
            assert!((at_least..=at_most).contains(&calls), "{calls} calls in ten minutes at {limit} a minute");
        }
    }
}

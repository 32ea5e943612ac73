//! A company's pace of requests to its provider, kept by scheduling and never by sleeping.
//!
//! The calls of a minute rise until they reach the ceiling or the provider answers 429. A 429 halves the pace, but not
//! below what the provider has just accepted. A pace that holds work back for some minutes without one is doubled.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};

use super::AdapterCache;
use crate::clock::Clock;

/// The calls that one step of a job makes without a chance to pause.
const CALLS_PER_STEP: usize = 8;
/// A 429 after fewer calls in a minute is not about our pace: something else is using the account's allowance.
const MIN_LEARNT_PACE: f64 = 30.0;
const MINUTE: Duration = Duration::from_secs(60);
const RISE_AFTER: Duration = Duration::from_secs(5 * 60);

/// A sliding window over the recent calls.
pub struct RateLimiter {
    clock: Clock,
    ceiling: f64,
    /// Where the pace is remembered, and under what name.
    memory: Option<(Arc<dyn AdapterCache>, String)>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// In requests a minute.
    pace: f64,
    is_recalled: bool,
    calls: VecDeque<Timestamp>,
    slowed_at: Option<Timestamp>,
    held_back: Option<HeldBack>,
}

/// A run of minutes in each of which work had to wait for the pace.
#[derive(Clone, Copy)]
struct HeldBack {
    since: Timestamp,
    last: Timestamp,
}

impl RateLimiter {
    pub fn new(ceiling: f64, clock: Clock) -> Self {
        let ceiling = ceiling.clamp(0.001, 1e9);
        Self { clock, ceiling, memory: None, state: Mutex::new(State { pace: ceiling, ..State::default() }) }
    }

    /// Keeps the pace of this account across restarts.
    pub fn remembering(self, cache: Arc<dyn AdapterCache>, account: &str) -> Self {
        let name = format!("{account} pace under {}", self.ceiling);
        Self { memory: Some((cache, name)), ..self }
    }

    /// In requests a minute.
    pub fn pace(&self) -> f64 {
        self.state().pace
    }

    /// Counts one call.
    pub fn spend(&self) {
        let now = self.clock.now();
        let mut state = self.state();
        let window = state.window();
        // Calls made beyond the limit are booked in later windows, so that the average still holds.
        let booked = match state.calls.len().checked_sub(state.slots()) {
            Some(index) => now.max(state.calls[index] + window),
            None => now,
        };
        state.calls.push_back(booked);
        while state.calls.front().is_some_and(|&oldest| oldest + window <= now) {
            state.calls.pop_front();
        }
    }

    /// For when the last call got a 429.
    pub fn slow_down(&self) {
        let now = self.clock.now();
        let mut state = self.state();
        state.held_back = None;
        let accepted = state.calls.len().saturating_sub(1) as f64;
        // The further 429s of one minute have the same cause as the first.
        let has_just_slowed = state.slowed_at.is_some_and(|time| now < time + MINUTE);
        if accepted < MIN_LEARNT_PACE || has_just_slowed {
            return;
        }
        state.slowed_at = Some(now);
        let slower = accepted.max(state.pace / 2.0).floor().min(state.pace);
        self.set_pace(&mut state, slower);
    }

    /// How long until a job may start, if it may not now.
    pub fn wait_to_start(&self) -> Option<Duration> {
        self.wait_for(CALLS_PER_STEP)
    }

    /// How long until a long run of calls may go on, if it may not now.
    pub fn wait_to_continue(&self) -> Option<Duration> {
        self.wait_for(1)
    }

    fn wait_for(&self, calls: usize) -> Option<Duration> {
        let now = self.clock.now();
        let mut state = self.state();
        let wait = state.wait_for(calls, now)?;
        let since = match state.held_back {
            Some(held_back) if now < held_back.last + 2 * MINUTE => held_back.since,
            _ => now,
        };
        if state.pace >= self.ceiling || now < since + RISE_AFTER {
            state.held_back = Some(HeldBack { since, last: now });
            return Some(wait);
        }
        state.held_back = None;
        let faster = self.ceiling.min(state.pace * 2.0);
        self.set_pace(&mut state, faster);
        state.wait_for(calls, now)
    }

    /// The pace is recalled at the first use, since a limiter is made while the database is being read.
    fn state(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock();
        if !state.is_recalled {
            state.is_recalled = true;
            state.pace = self.recall().unwrap_or(self.ceiling);
        }
        state
    }

    fn recall(&self) -> Option<f64> {
        let (cache, name) = self.memory.as_ref()?;
        cache.recall(name)?.parse().ok()
    }

    fn set_pace(&self, state: &mut State, pace: f64) {
        state.pace = pace;
        tracing::info!(requests_per_minute = pace, "the pace at the provider changed");
        if let Some((cache, name)) = &self.memory {
            cache.remember(name, &pace.to_string());
        }
    }
}

impl State {
    fn slots(&self) -> usize {
        self.pace.floor().max(1.0) as usize
    }

    fn window(&self) -> Duration {
        MINUTE.mul_f64(self.slots() as f64 / self.pace)
    }

    fn wait_for(&self, calls: usize, now: Timestamp) -> Option<Duration> {
        let free_slots = calls.min(self.slots());
        // The newest call that has to leave the window before that many slots are free.
        let index = (self.calls.len() + free_slots).checked_sub(self.slots() + 1)?;
        let free_at = self.calls[index] + self.window();
        let wait = Duration::try_from(free_at.duration_since(now)).ok()?;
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

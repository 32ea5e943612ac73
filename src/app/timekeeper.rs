//! How far the server's clock can be trusted: what Stripe says the time is, and whether the clock has jumped.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use crate::clock::Clock;

/// Above the time that a slow reply takes, and below the five minutes at which webhooks are refused.
pub const MAX_CLOCK_ERROR: Duration = Duration::from_secs(120);
const MIN_JUMP: Duration = Duration::from_secs(5);

pub struct Timekeeper {
    clock: Clock,
    start: Mutex<Start>,
    /// Stripe's time less the steady clock's, as of Stripe's latest reply.
    stripe_offset: Mutex<Option<SignedDuration>>,
}

struct Start {
    at: Timestamp,
    adjustment: SignedDuration,
}

impl Start {
    fn now(clock: &Clock) -> Self {
        Self { at: clock.now(), adjustment: clock.adjustment() }
    }
}

impl Timekeeper {
    pub fn new(clock: Clock) -> Self {
        Self { start: Mutex::new(Start::now(&clock)), stripe_offset: Mutex::default(), clock }
    }

    /// When the process started, or the clock last jumped.
    pub fn started_at(&self) -> Timestamp {
        self.start.lock().at
    }

    /// Whether the clock has jumped since the last call. A jump counts as a start, because a machine that is resumed
    /// from a snapshot shows no other sign.
    pub(super) fn notice_jump(&self) -> bool {
        let mut start = self.start.lock();
        let fresh = Start::now(&self.clock);
        if (fresh.adjustment - start.adjustment).unsigned_abs() < MIN_JUMP {
            return false;
        }
        *start = fresh;
        true
    }

    /// Takes the `Date` of a reply that has just come from Stripe.
    pub fn observe(&self, date: Timestamp) {
        *self.stripe_offset.lock() = Some(date.duration_since(self.clock.steady().now()));
    }

    /// Never later than the true time, since a reply is dated before it arrives. `None` until Stripe has answered.
    pub fn stripe_time(&self) -> Option<Timestamp> {
        let offset = (*self.stripe_offset.lock())?;
        Some(self.clock.steady().now() + offset)
    }

    /// How far the server's clock is ahead of Stripe's.
    pub fn lead(&self) -> Option<SignedDuration> {
        Some(self.clock.now().duration_since(self.stripe_time()?))
    }

    /// The lead, when it is too large in either direction.
    pub fn error(&self) -> Option<SignedDuration> {
        self.lead().filter(|lead| lead.unsigned_abs() > MAX_CLOCK_ERROR)
    }

    /// A time that has come by both clocks.
    pub fn certain_now(&self) -> Timestamp {
        let now = self.clock.now();
        self.stripe_time().map_or(now, |time| time.min(now))
    }
}

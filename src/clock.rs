//! The one source of time, so that tests and the simulation can move it by hand.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use jiff::Timestamp;

/// What a manual clock holds once it follows the system's.
const RELEASED: i64 = i64::MAX;

#[derive(Clone, Debug, Default)]
pub struct Clock {
    manual_millis: Option<Arc<AtomicI64>>,
}

impl Clock {
    pub fn system() -> Self {
        Self::default()
    }

    /// A clock that stands still until it is moved. Its clones move with it.
    pub fn manual(start: Timestamp) -> Self {
        Self { manual_millis: Some(Arc::new(AtomicI64::new(start.as_millisecond()))) }
    }

    /// The time to the millisecond, which is what the database keeps.
    pub fn now(&self) -> Timestamp {
        let millis = match self.manual_millis.as_ref().map(|millis| millis.load(Ordering::SeqCst)) {
            None | Some(RELEASED) => Timestamp::now().as_millisecond(),
            Some(millis) => millis,
        };
        Timestamp::from_millisecond(millis).expect("the clock is within the calendar")
    }

    /// Moves a manual clock forward to `time`; it never goes back.
    pub fn advance_to(&self, time: Timestamp) {
        let millis = self.manual_millis.as_ref().expect("only a manual clock can be moved");
        millis.fetch_max(time.as_millisecond(), Ordering::SeqCst);
    }

    /// From now on, this clock and its clones follow the system's.
    pub fn release(&self) {
        if let Some(millis) = &self.manual_millis {
            millis.store(RELEASED, Ordering::SeqCst);
        }
    }

    #[cfg(feature = "test-support")]
    pub fn advance(&self, by: std::time::Duration) {
        self.advance_to(self.now() + by);
    }
}

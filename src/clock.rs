//! The one source of time, so that tests and the simulation can move it by hand.

use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use jiff::{SignedDuration, Timestamp};

/// What a manual clock holds once it follows the system's.
const RELEASED: i64 = i64::MAX;

/// The same moment by the system's clock, and by its timer, which nobody can set.
static ORIGIN: LazyLock<(Timestamp, Instant)> = LazyLock::new(|| (Timestamp::now(), Instant::now()));

#[derive(Clone, Debug, Default)]
pub struct Clock {
    manual_millis: Option<Arc<AtomicI64>>,
    /// How far a test has set it wrong.
    error_millis: Option<Arc<AtomicI64>>,
    is_steady: bool,
}

impl Clock {
    pub fn system() -> Self {
        Self::default()
    }

    /// A clock that stands still until it is moved. Its clones move with it.
    pub fn manual(start: Timestamp) -> Self {
        Self { manual_millis: Some(Arc::new(AtomicI64::new(start.as_millisecond()))), ..Self::default() }
    }

    /// A clock that runs with this one, and does not jump when this one is set. For times that are kept in memory.
    pub fn steady(&self) -> Self {
        Self { manual_millis: self.manual_millis.clone(), error_millis: None, is_steady: true }
    }

    /// The time to the millisecond, which is what the database keeps.
    pub fn now(&self) -> Timestamp {
        let millis = match self.manual_millis.as_ref().map(|millis| millis.load(Ordering::SeqCst)) {
            None | Some(RELEASED) => self.system_time().as_millisecond(),
            Some(millis) => millis,
        };
        let error = self.error_millis.as_ref().map_or(0, |error| error.load(Ordering::SeqCst));
        Timestamp::from_millisecond(millis + error).expect("the clock is within the calendar")
    }

    fn system_time(&self) -> Timestamp {
        if !self.is_steady {
            return Timestamp::now();
        }
        let (time, instant) = *ORIGIN;
        time + instant.elapsed()
    }

    /// How far it has been set forward since the process began.
    pub fn adjustment(&self) -> SignedDuration {
        self.now().duration_since(self.steady().now())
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

    /// A clock that runs with this one, and can be set wrong without it.
    #[cfg(feature = "test-support")]
    pub fn settable(&self) -> Self {
        Self { error_millis: Some(Arc::default()), ..self.clone() }
    }

    /// Sets it and its clones this far ahead of the true time. Zero corrects it.
    #[cfg(feature = "test-support")]
    pub fn set_error(&self, error: SignedDuration) {
        let millis = self.error_millis.as_ref().expect("only a settable clock can be set");
        millis.store(error.as_millis() as i64, Ordering::SeqCst);
    }
}

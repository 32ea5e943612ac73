//! A fixed number of places that threads take and give back.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

pub struct Semaphore(Arc<Places>);

struct Places {
    free: Mutex<usize>,
    freed: Condvar,
}

/// One place, until it is dropped.
#[must_use]
pub struct Permit(Arc<Places>);

impl Semaphore {
    pub fn new(places: usize) -> Self {
        Self(Arc::new(Places { free: Mutex::new(places), freed: Condvar::new() }))
    }

    /// `None` when no place is free within `max_wait`.
    pub fn acquire(&self, max_wait: Duration) -> Option<Permit> {
        let mut free = self.0.free.lock();
        self.0.freed.wait_while_for(&mut free, |free| *free == 0, max_wait);
        *free = free.checked_sub(1)?;
        Some(Permit(self.0.clone()))
    }

    pub fn try_acquire(&self) -> Option<Permit> {
        self.acquire(Duration::ZERO)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        *self.0.free.lock() += 1;
        self.0.freed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_refused_or_waited_for_until_another_is_given_back() {
        let semaphore = Semaphore::new(1);
        let first = semaphore.try_acquire().unwrap();
        assert!(semaphore.try_acquire().is_none());
        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| semaphore.acquire(Duration::from_secs(60)));
            drop(first);
            let _second = waiting.join().unwrap().unwrap();
            assert!(semaphore.try_acquire().is_none());
        });
        assert!(semaphore.try_acquire().is_some());
    }
}

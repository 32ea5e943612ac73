//! A fixed amount of something, such as bytes or places in a queue, that threads borrow from.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// Its clones share the one amount.
#[derive(Clone)]
pub struct Budget(Arc<Inner>);

struct Inner {
    left: Mutex<usize>,
    returned: Condvar,
}

/// Goes back to its budget when dropped.
#[must_use]
pub struct Share {
    budget: Budget,
    amount: usize,
}

impl Budget {
    pub fn new(amount: usize) -> Self {
        Self(Arc::new(Inner { left: Mutex::new(amount), returned: Condvar::new() }))
    }

    /// `None` when that much is still not free after `max_wait`.
    pub fn take(&self, amount: usize, max_wait: Duration) -> Option<Share> {
        let mut left = self.0.left.lock();
        self.0.returned.wait_while_for(&mut left, |left| *left < amount, max_wait);
        *left = left.checked_sub(amount)?;
        Some(Share { budget: self.clone(), amount })
    }

    pub fn try_take_one(&self) -> Option<Share> {
        self.take(1, Duration::ZERO)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        *self.budget.0.left.lock() += self.amount;
        self.budget.0.returned.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_refused_or_waits_until_another_is_returned() {
        let budget = Budget::new(10);
        let first = budget.take(10, Duration::ZERO).unwrap();
        assert!(budget.try_take_one().is_none());
        std::thread::scope(|scope| {
            let second = scope.spawn(|| budget.take(7, Duration::from_secs(60)));
            drop(first);
            let _second = second.join().unwrap().unwrap();
            assert!(budget.take(4, Duration::ZERO).is_none());
            assert!(budget.take(3, Duration::ZERO).is_some());
        });
    }
}

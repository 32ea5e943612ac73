//! Bare card payments that are held first. A sale's `total` is its spec's, whatever is held or captured.

use super::{Recorded, Sale, Shop};
use crate::sandbox::stripe::SaleSpec;
use crate::sandbox::stripe::account::as_int;

impl Shop {
    pub fn hold(&self, spec: &SaleSpec, amount: i64) -> Sale {
        self.sell(spec, |account| account.hold(spec, amount))
    }

    /// One of several captures, but not the last.
    pub fn capture_part(&self, held: &Sale, amount: i64) -> Sale {
        self.advance(held, |account| account.capture(&held.id, amount, amount))
    }

    /// The only or the last capture. It may be for more than was held.
    pub fn capture(&self, held: &Sale, amount: i64) -> Sale {
        self.advance(held, |account| {
            account.capture(&held.id, amount, amount);
            account.end_captures(&held.id);
        })
    }

    /// As API versions before 2025-03-31 do it: the balance gets all that was held, and a Refund takes the rest back.
    pub fn capture_and_release(&self, held: &Sale, amount: i64) -> Sale {
        self.advance(held, |account| {
            let whole = as_int(&account.get(&held.id)["amount"]);
            account.capture(&held.id, amount, whole);
            account.end_captures(&held.id);
            account.release_rest(&held.id);
        })
    }

    /// Lets go of a hold of which nothing was captured. The id is the Refund's.
    pub fn cancel_hold(&self, held: &Sale) -> Recorded {
        self.record(|account| account.release_rest(&held.id))
    }
}

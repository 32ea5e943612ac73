//! Payments or documents by what they have in common and by day, so that no round compares each with every other.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::{Fingerprint, Identity};
use crate::fiscal::Cents;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Amount(Cents),
    /// An amount with a tax id, a whole name or one word of a name.
    AmountAnd(Cents, Fingerprint),
    /// A tax id or a whole name.
    Buyer(Fingerprint),
}

impl Key {
    /// The amount with the tax id, and with the name.
    pub fn of_purchase(amount: Cents, buyer: &Identity) -> impl Iterator<Item = Self> + use<> {
        [buyer.tax_id, buyer.name()].into_iter().flatten().map(move |who| Self::AmountAnd(amount, who))
    }
}

/// Holds positions in a list of payments or of documents.
#[derive(Default)]
pub(super) struct DayIndex(HashMap<Key, BTreeSet<(i32, usize)>>);

impl DayIndex {
    pub fn add(&mut self, key: Key, day: i32, position: usize) {
        self.0.entry(key).or_default().insert((day, position));
    }

    pub fn remove(&mut self, key: Key, day: i32, position: usize) {
        if let Some(group) = self.0.get_mut(&key) {
            group.remove(&(day, position));
        }
    }

    /// Each with its day, the earliest first.
    pub fn within(&self, key: Key, days: RangeInclusive<i32>) -> impl DoubleEndedIterator<Item = (i32, usize)> {
        let bounds = (*days.start(), 0)..=(*days.end(), usize::MAX);
        self.0.get(&key).map(|group| group.range(bounds)).into_iter().flatten().copied()
    }

    pub fn has_any(&self, key: Key, days: RangeInclusive<i32>) -> bool {
        self.within(key, days).next().is_some()
    }
}

//! Which sales a company's settings leave to us, today and under its earlier settings.

use jiff::Timestamp;
use jiff::civil::Date;

use super::{Doubt, Exclusion, Policy, Sale, SkipReason};

/// The start date and the exclusions of settings that have since been changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormerScope {
    pub start_date: Date,
    pub exclusions: Vec<Exclusion>,
    /// When they were changed.
    pub until: Timestamp,
    /// The company had been activated by then, so its people relied on them.
    pub was_in_use: bool,
}

impl FormerScope {
    /// Whether they left the sale to something else. During set-up, that holds only for a sale that had been received.
    fn doubt(&self, policy: &Policy, sale: &Sale, received_at: Timestamp) -> Option<Doubt> {
        let begun_at = sale.begun_at().min(received_at);
        let since = if self.was_in_use { begun_at } else { received_at };
        if since > self.until {
            return None;
        }
        if policy.day_of(begun_at) < self.start_date {
            return Some(Doubt::StartDateMoved);
        }
        if is_excluded(&self.exclusions, sale) {
            return Some(Doubt::ExclusionRemoved);
        }
        None
    }
}

/// Why a sale that today's settings cover may have been invoiced elsewhere under earlier ones.
pub fn doubt(former: &[FormerScope], policy: &Policy, sale: &Sale, received_at: Timestamp) -> Option<Doubt> {
    former.iter().find_map(|scope| scope.doubt(policy, sale, received_at))
}

impl Policy {
    /// Why the sale needs no document from us, if so.
    pub fn skips(&self, sale: &Sale) -> Option<SkipReason> {
        if self.day_of(sale.settled_at()) < self.start_date {
            return Some(SkipReason::BeforeStartDate);
        }
        if sale.total.is_zero() {
            return Some(SkipReason::ZeroTotal);
        }
        if is_excluded(&self.exclusions, sale) {
            return Some(SkipReason::ExcludedByRule);
        }
        None
    }

    pub(super) fn excludes_a_product_of(&self, sale: &Sale) -> bool {
        products(sale).any(|product| lists_product(&self.exclusions, product))
    }

    /// Whether it covers any sale that `earlier` skipped.
    pub fn covers_more_than(&self, earlier: &Self) -> bool {
        let is_kept = |exclusion| self.exclusions.contains(exclusion);
        self.start_date < earlier.start_date || !earlier.exclusions.iter().all(is_kept)
    }
}

impl Exclusion {
    /// Whether the sale has what this names. One that has other products too is not excluded by that alone.
    pub fn concerns(&self, sale: &Sale) -> bool {
        match self {
            Self::Product(id) => products(sale).any(|product| product == id.trim()),
            Self::Application(_) | Self::Metadata { .. } => is_excluded(std::slice::from_ref(self), sale),
        }
    }
}

/// A sale is excluded by its products only when all of them are listed. Shipping goes with them.
fn is_excluded(exclusions: &[Exclusion], sale: &Sale) -> bool {
    let has_products = products(sale).next().is_some();
    if has_products && products(sale).all(|product| lists_product(exclusions, product)) {
        return true;
    }
    exclusions.iter().any(|exclusion| match exclusion {
        Exclusion::Application(id) => sale.application.as_deref() == Some(id.trim()),
        Exclusion::Product(_) => false,
        Exclusion::Metadata { key, value } => has_metadata(sale, key, value.as_deref()),
    })
}

fn products(sale: &Sale) -> impl Iterator<Item = &str> {
    sale.lines.iter().filter(|line| !line.gross.is_zero()).filter_map(|line| line.product.as_deref())
}

fn lists_product(exclusions: &[Exclusion], product: &str) -> bool {
    exclusions.iter().any(|exclusion| matches!(exclusion, Exclusion::Product(id) if id.trim() == product))
}

fn has_metadata(sale: &Sale, key: &str, value: Option<&str>) -> bool {
    let is_same = |one: &str, other: &str| one.trim().eq_ignore_ascii_case(other.trim());
    sale.metadata
        .iter()
        .any(|(own_key, own_value)| is_same(key, own_key) && value.is_none_or(|value| is_same(value, own_value)))
}

//! Hands a sale from the job that read it to the job that issues it, in memory, so that Stripe is read once.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::Company;
use crate::fiscal::Sale;
use crate::store::CompanyId;

const LIFETIME: Duration = Duration::from_secs(600);
/// Bounds the memory that a backlog takes. A sale that finds no room is read again when its turn comes.
const MAX_LINES: usize = 12_000;

#[derive(Default)]
pub struct RecentSales(Mutex<Cache>);

#[derive(Default)]
struct Cache {
    /// With the revision of the settings under which each was read.
    sales: HashMap<(CompanyId, i64, String), (Timestamp, Arc<Sale>)>,
    lines: usize,
}

fn line_count(sale: &Sale) -> usize {
    sale.lines.len().max(1)
}

impl RecentSales {
    pub fn put(&self, company: &Company, sale: &Sale, now: Timestamp) {
        self.forget(company, &sale.id);
        let mut cache = self.0.lock();
        if cache.lines + line_count(sale) <= MAX_LINES {
            cache.lines += line_count(sale);
            // A copy has none of the spare capacity that the original's lists grew.
            let sale = Arc::new(sale.clone());
            cache.sales.insert((company.id, company.revision, sale.id.clone()), (now + LIFETIME, sale));
        }
    }

    pub fn get(&self, company: &Company, id: &str, now: Timestamp) -> Option<Arc<Sale>> {
        let cache = self.0.lock();
        let (expires_at, sale) = cache.sales.get(&(company.id, company.revision, id.to_owned()))?;
        (now < *expires_at).then(|| sale.clone())
    }

    pub fn forget(&self, company: &Company, id: &str) {
        let mut cache = self.0.lock();
        if let Some((_, sale)) = cache.sales.remove(&(company.id, company.revision, id.to_owned())) {
            cache.lines = cache.lines.saturating_sub(line_count(&sale));
        }
    }

    pub fn drop_expired(&self, now: Timestamp) {
        let mut cache = self.0.lock();
        cache.sales.retain(|_, (expires_at, _)| now < *expires_at);
        cache.lines = cache.sales.values().map(|(_, sale)| line_count(sale)).sum();
    }
}

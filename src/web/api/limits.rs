//! How much a company's site may ask.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;

use super::Call;
use crate::limits::{Counter, Permit, Semaphore};
use crate::refusal::Refusal;
use crate::store::{CompanyId, TokenId};

const PERIOD: Duration = Duration::from_secs(60);
const MAX_REQUESTS_PER_TOKEN: u32 = 1200;
/// Each is fetched from the provider, within the rate limit that the company's issuing needs too.
const MAX_PDFS_PER_COMPANY: u32 = 60;
/// Each holds a thread until Stripe or the provider answers, and the threads serve every company.
const MAX_OUTSIDE_CALLS_PER_COMPANY: usize = 8;

pub struct Limits {
    counter: Counter,
    outside_calls: Mutex<HashMap<CompanyId, Semaphore>>,
}

#[derive(Hash)]
enum Key {
    Requests(TokenId),
    Pdfs(CompanyId),
}

impl Default for Limits {
    fn default() -> Self {
        Self { counter: Counter::new(PERIOD), outside_calls: Mutex::default() }
    }
}

impl Call<'_> {
    pub(super) fn count_request(&self) -> Result<(), Refusal> {
        self.count(Key::Requests(self.token.id), MAX_REQUESTS_PER_TOKEN)
    }

    pub(super) fn count_pdf(&self) -> Result<(), Refusal> {
        self.count(Key::Pdfs(self.company.id), MAX_PDFS_PER_COMPANY)
    }

    /// To be held for as long as the call to Stripe or the provider takes.
    pub(super) fn start_outside_call(&self) -> Result<Permit, Refusal> {
        let mut semaphores = self.limits.outside_calls.lock();
        let semaphore =
            semaphores.entry(self.company.id).or_insert_with(|| Semaphore::new(MAX_OUTSIDE_CALLS_PER_COMPANY));
        semaphore.try_acquire().ok_or(Refusal::TooManyRequests { seconds: 1 })
    }

    fn count(&self, key: Key, limit: u32) -> Result<(), Refusal> {
        let admitted = self.limits.counter.admit(&[(key, limit)], self.app.now());
        admitted.map_err(|wait| Refusal::TooManyRequests { seconds: wait.as_millis().div_ceil(1000) as u64 })
    }
}

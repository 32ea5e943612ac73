//! Asking an outside service for a page, which opens without its answer if that is slow.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::RequestContext;
use crate::app::{ActionResult, Company};
use crate::fiscal::Catalog;

const MAX_WAIT: Duration = Duration::from_secs(3);

/// `None` when the answer takes longer.
pub(super) fn within<T: Send + 'static>(max_wait: Duration, ask: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, answer) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(ask()).ok()).ok()?;
    answer.recv_timeout(max_wait).ok()
}

impl RequestContext {
    /// Asks one of the company's outside services. `None` when it fails or is slow, so that the page still opens.
    pub fn ask_briefly<T: Send + 'static>(
        &self,
        ask: impl FnOnce(&Company) -> ActionResult<T> + Send + 'static,
    ) -> Option<T> {
        self.ask_within(MAX_WAIT, ask)?.ok()
    }

    /// `None` when the answer takes longer.
    pub fn ask_within<T: Send + 'static>(
        &self,
        max_wait: Duration,
        ask: impl FnOnce(&Company) -> T + Send + 'static,
    ) -> Option<T> {
        let company = self.company().clone();
        within(max_wait, move || ask(&company))
    }

    /// The provider's taxes and series, recent enough to show one that was just added there.
    pub fn catalog(&self) -> Option<Arc<Catalog>> {
        let age = self.app.config.retry_wait * 6;
        self.ask_briefly(move |company| Ok(company.catalog_within(age)?))
    }
}

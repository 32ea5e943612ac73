//! Fetching a document's PDF from the provider, for a person who is waiting for it.

use std::time::Duration;

use crate::app::{ActionResult, App, Company};
use crate::refusal::Refusal;
use crate::store::billing::documents::DocumentRow;

const MAX_ATTEMPTS: u32 = 5;

/// The provider's own bytes, unaltered: they may be signed.
pub fn pdf(app: &App, company: &Company, document: &DocumentRow) -> ActionResult<Vec<u8>> {
    if document.is_open() {
        return Err(Refusal::PdfOfDraft.into());
    }
    let id = document.provider_id()?;
    if document.account != company.catalog()?.account {
        return Err(Refusal::OtherAccount.into());
    }
    for attempt in 0..MAX_ATTEMPTS {
        std::thread::sleep(app.config.retry_wait.min(Duration::from_millis(300)) * attempt);
        if let Some(bytes) = company.provider()?.pdf(document.kind, id)? {
            return Ok(bytes);
        }
    }
    Err(Refusal::PdfNotReady.into())
}

//! Fetching a document's PDF from the provider, for a person who is waiting for it.

use std::time::Duration;

use anyhow::Result;

use crate::app::{App, Company};
use crate::store::billing::documents::DocumentRow;
use crate::words::Refusal;

const MAX_LOOKS: u32 = 5;

/// The provider's own bytes, unaltered: they may be signed.
pub fn pdf(app: &App, company: &Company, document: &DocumentRow) -> Result<Vec<u8>> {
    let id =
        document.provider_id.as_deref().filter(|_| !document.is_open()).ok_or_else(|| Refusal::new("pdf_of_draft"))?;
    if document.account != company.catalog()?.account {
        return Err(Refusal::new("other_account").into());
    }
    for look in 0..MAX_LOOKS {
        std::thread::sleep(app.config.retry_wait.min(Duration::from_millis(300)) * look);
        if let Some(bytes) = company.provider()?.pdf(document.kind, id)? {
            return Ok(bytes);
        }
    }
    Err(Refusal::new("pdf_not_ready").into())
}

//! What the self-test asks of InvoiceXpress alone.

use std::sync::atomic::Ordering;

use super::{InvoiceXpress, wire};
use crate::fiscal::Document;
use crate::provider::{Lesson, Observation, Result, failure, reply};

impl InvoiceXpress {
    pub(super) fn observe_archive_filter(&self, draft: &Document) -> Result<Observation> {
        self.search(&[draft.kind], ("reference", &draft.reference))?;
        Ok(Observation::new("archive_filter", !self.archive_filter_refused.load(Ordering::Relaxed)))
    }

    /// A draft has no related documents. One 404 proves nothing, so the list is asked for again.
    pub(super) fn observe_links(&self, draft: &Document) -> Result<Observation> {
        let mut links = self.links(draft)?;
        if links.is_none() {
            self.fetch(draft.kind, &draft.id)?.ok_or_else(|| failure::unreadable("draft"))?;
            links = self.links(draft)?;
        }
        Ok(Observation { lesson: Some(Lesson::NoLinksIs404), ..Observation::new("no_links", links.is_some()) })
    }

    pub(super) fn observe_deleted(&self, draft: &Document) -> Result<Observation> {
        let path = format!("{}.json", wire::path(draft.kind, &draft.id)?);
        let body = reply::found(self.api.get(&path, &[]))?;
        Ok(Observation::new("deleted_draft", body.is_none()))
    }
}

//! What the self-test asks of TOConline alone.

use std::sync::atomic::Ordering;

use super::TocOnline;
use crate::fiscal::Document;
use crate::net::Cause;
use crate::provider::{Observation, Result};

impl TocOnline {
    pub(super) fn observe_filters(&self, draft: &Document) -> Result<Vec<Observation>> {
        let by_reference = self.filter_by_reference(&draft.reference)?;
        self.dated(draft.date, Some(draft.date), 1)?;
        Ok(vec![
            Observation::new("reference_filter", by_reference.was_applied),
            Observation::new("date_filter", !self.date_filter_refused.load(Ordering::Relaxed)),
        ])
    }

    pub(super) fn observe_access(&self) -> Result<Vec<Observation>> {
        let is_unattended = match self.api.unattended_code() {
            Ok(_) => true,
            Err(failure) if matches!(failure.cause, Cause::Credentials | Cause::Refused) => false,
            Err(failure) => return Err(failure),
        };
        let has_rotated = self.api.renew_now()?;
        Ok(vec![Observation::new("unattended", is_unattended), Observation::new("renewal", !has_rotated)])
    }
}

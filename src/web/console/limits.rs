//! Bounds on the pages and downloads that take much memory.

use std::time::Duration;

use super::RequestContext;
use crate::limits::{Budget, Share};
use crate::refusal::Refusal;

/// Each holds a thread and a batch of rows for as long as its reader takes.
const MAX_STREAMS: usize = 4;
const MAX_WAIT_FOR_REPORT: Duration = Duration::from_secs(20);

pub struct Limits {
    streams: Budget,
    reports: Budget,
}

impl Default for Limits {
    fn default() -> Self {
        Self { streams: Budget::new(MAX_STREAMS), reports: Budget::new(1) }
    }
}

impl RequestContext {
    /// For `Reply::stream`.
    pub(super) fn start_stream(&self) -> Result<Share, Refusal> {
        self.state.console_limits.streams.try_take_one().ok_or(Refusal::ServerBusy)
    }

    /// A report holds a whole month in memory, so they take turns.
    pub(super) fn start_report(&self) -> Result<Share, Refusal> {
        self.state.console_limits.reports.take(1, MAX_WAIT_FOR_REPORT).ok_or(Refusal::ServerBusy)
    }
}

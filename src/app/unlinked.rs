//! The provider's documents that belong to no sale, listed once for a whole backlog. See `work::late_guard`.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;

use crate::fiscal::DocumentKind;
use crate::fiscal::matching::Issued;

pub struct UnlinkedListing {
    /// By the steady clock.
    pub started_at: Timestamp,
    pub lifetime: Duration,
    /// The latest entry in any sale's timeline when it started.
    pub after_entry: i64,
    /// The days that are being listed, or were last. Every later day is done.
    pub from: Date,
    pub to: Date,
    /// `None` once those days are done too.
    pub next_page: Option<u32>,
    /// By the provider's id.
    pub documents: BTreeMap<String, Unlinked>,
}

#[derive(Clone)]
pub struct Unlinked {
    /// `None` for one that cannot be read by its id.
    pub kind: Option<DocumentKind>,
    pub issued: Issued,
}

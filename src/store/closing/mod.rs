//! What the month-end close reads, compares and signs.

pub mod clearing;
pub mod closings;
pub mod compared;
pub mod ledger;
pub mod months;
pub mod movements;
pub mod reopenings;
pub mod saft_checks;
pub mod summaries;
pub mod sync_cursors;

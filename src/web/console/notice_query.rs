//! The parameters of an address that tell its page what to report.

/// The query's parameters that belong to a notice. Links on the page drop them.
pub(super) const PARAMETERS: [&str; 5] = ["done", "count", ACTS, LEFT, BY];
/// The part of the audit trail that the form wrote, such as `120-135`.
pub(super) const ACTS: &str = "acts";
/// How many of the form's items had changed meanwhile.
pub(super) const LEFT: &str = "left";
/// The ids of the audit trail's entries that changed them.
pub(super) const BY: &str = "by";

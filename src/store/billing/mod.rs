//! Sales, their documents and refunds, and the events and subscriptions that they come from.

pub mod arrivals;
pub mod decisions;
pub mod document_changes;
mod document_row;
pub mod documents;
pub mod events;
pub mod rates;
pub mod refunds;
pub mod restore_holds;
pub mod sale_documents;
pub mod sales;
pub mod search_keys;
pub mod series_dates;
pub mod service_periods;
pub mod subscriptions;
pub mod summaries;
pub mod terms;
pub mod threshold_holds;
pub mod timeline;
pub mod turnover;
mod turnover_scope;
pub mod vat_checks;

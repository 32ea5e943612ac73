//! Sales, their documents and refunds, and the events and subscriptions that they come from.

pub mod documents;
pub mod events;
pub mod rates;
pub mod refunds;
pub mod sales;
pub mod subscriptions;
pub mod timeline;

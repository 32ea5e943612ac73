//! The pure core: from a sale and a company's policy to a plan, or to every reason for review. No I/O and no clock.

pub mod agreement;
pub mod buyer;
mod buyer_kind;
pub mod calendar;
mod cents;
pub mod credit;
mod credit_split;
pub mod deadline;
mod decisions;
mod description;
mod document;
pub mod exemptions;
pub mod lifecycle;
mod lines;
pub mod money;
pub mod movement;
mod plan;
mod planner;
mod policy;
mod reason;
pub mod regions;
pub mod rehearsal;
mod sale;
pub mod scope;
pub mod subscription;
pub mod tax_id;
pub mod tax_rules;
pub mod text;
mod vat_profile;
pub mod vat_proof;
pub mod withholding;
mod writer_mark;

pub use buyer::Party;
pub use buyer_kind::BuyerKind;
pub use cents::Cents;
pub use credit_split::CreditPart;
pub use decisions::*;
pub use document::*;
pub use plan::*;
pub use planner::*;
pub use policy::*;
pub use reason::*;
pub use sale::*;
pub use tax_id::TaxId;
pub use tax_rules::TaxRule;
pub use vat_profile::*;
pub use writer_mark::WriterMark;

#[cfg(test)]
pub(crate) mod tests;

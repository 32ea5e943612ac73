//! The states of a sale, a refund and a document, and for each the one function from a state and an event to the next.
//!
//! Only `transitions` stores what these functions decide. `docs/architecture.md` prints their tables.

mod document;
mod refund;
mod sale;

pub use document::{DocumentEvent, DocumentStep};
pub use refund::{Coverage, CreditEvent, CreditState, CreditStatus};
pub use sale::{Request, SaleEvent, SaleState, SaleStatus};

use crate::refusal::Refusal;

/// What an event does to a state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Transition<State> {
    To(State),
    /// The event has no effect: it is a repeat, or a job reports on something that a person has since decided.
    Ignore,
    /// A person asked for something that this state does not allow.
    Refuse(Refusal),
}

impl<State> Transition<State> {
    fn refusal(self) -> Result<(), Refusal> {
        match self {
            Self::Refuse(refusal) => Err(refusal),
            Self::To(_) | Self::Ignore => Ok(()),
        }
    }
}

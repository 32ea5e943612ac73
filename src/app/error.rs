//! Why something that a person asked for was not done. The console, the API and the CLI each match every case.

use std::fmt;

use crate::net::Failure;
use crate::refusal::Refusal;

pub type ActionResult<T> = Result<T, ActionError>;

/// Like `Refusal` and `Failure`, it does not implement `std::error::Error`, so `?` cannot hide it in an `anyhow::Error`.
#[derive(Debug)]
pub enum ActionError {
    /// The request cannot be granted as it stands.
    Refused(Refusal),
    /// A call to Stripe, the provider or the ECB failed.
    Upstream(Failure),
    NotFound,
    /// The database or a file failed, or the program has a fault.
    Internal(anyhow::Error),
}

/// The thing asked for does not exist, or is not this user's to see. The two look the same.
#[derive(Debug)]
pub struct NotFound;

impl From<Refusal> for ActionError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Failure> for ActionError {
    fn from(failure: Failure) -> Self {
        Self::Upstream(failure)
    }
}

impl From<NotFound> for ActionError {
    fn from(_: NotFound) -> Self {
        Self::NotFound
    }
}

impl<E: Into<anyhow::Error>> From<E> for ActionError {
    fn from(error: E) -> Self {
        Self::Internal(error.into())
    }
}

/// In English, and without an outside service's own words, so it can be logged.
impl fmt::Display for ActionError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Refused(refusal) => write!(formatter, "{refusal}"),
            Self::Upstream(failure) => write!(formatter, "{failure}"),
            Self::NotFound => write!(formatter, "not found"),
            Self::Internal(error) => write!(formatter, "{error:#}"),
        }
    }
}

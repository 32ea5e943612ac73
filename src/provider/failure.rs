//! Making a provider's failures, and correcting their cause by where in a method they happened.

use crate::net::{Cause, Failure, Service};

pub fn new(cause: Cause, detail: impl Into<String>) -> Failure {
    Failure::new(Service::Provider, cause, detail)
}

pub fn refused(detail: impl Into<String>) -> Failure {
    new(Cause::Refused, detail)
}

pub fn unreadable(what: &str) -> Failure {
    new(Cause::NoAnswer, format!("the reply has no readable {what}"))
}

pub fn no_credentials() -> Failure {
    new(Cause::Credentials, "no credentials are saved")
}

/// For every step of a writing method that comes before its fiscal write: look-ups, client records, tokens.
/// The caller would read `NoAnswer` as "may have been written", and `NotFound` as being about the document.
pub fn before_write(failure: Failure) -> Failure {
    match failure.cause {
        Cause::NoAnswer | Cause::NotFound => Failure { cause: Cause::NotSent, ..failure },
        _ => failure,
    }
}

/// For every step that follows an accepted fiscal write. The caller would read any other cause as "nothing written".
pub fn after_write(failure: Failure) -> Failure {
    Failure { cause: Cause::NoAnswer, ..failure }
}

/// For a read of something that must exist, such as a list: an empty list is a 200, so a 404 says nothing.
pub fn must_exist(failure: Failure) -> Failure {
    match failure.cause {
        Cause::NotFound => Failure { cause: Cause::NoAnswer, ..failure },
        _ => failure,
    }
}

pub fn token_storage(error: anyhow::Error) -> Failure {
    tracing::error!(%error, "the provider's tokens could not be read or stored");
    new(Cause::NoAnswer, "the access tokens could not be read or stored on this server")
}

//! Which of an account's settings keeps its provider from answering.

use super::{Result, pasted};
use crate::net::{Cause, Failure, Response};
use crate::refusal::Refusal;

/// OAuth's error for a client's id or secret.
pub(super) const WRONG_CLIENT: &str = "invalid_client";
pub(super) const OTHER_COMPANY: &str = "the access that was granted does not open the company";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Diagnosis {
    /// Nothing is known to be wrong, but a person has to grant access first.
    NeedsAuthorisation,
    /// Access works, and a person has to pick one of `Provider::choices`.
    NeedsChoice,
    /// The refusal is tied to the setting's field.
    Wrong(Refusal),
}

impl Diagnosis {
    /// Why `Provider::authorise` failed, tied to the field. `None` for an outage.
    pub fn of_authorisation(failure: &Failure) -> Option<Refusal> {
        if failure.cause != Cause::Credentials {
            return None;
        }
        Some(if failure.detail.contains(WRONG_CLIENT) {
            rejection("client_secret")
        } else if failure.detail == OTHER_COMPANY {
            Refusal::AuthorisationOfAnother.in_field("code")
        } else if failure.detail == pasted::NO_CODE {
            Refusal::AuthorisationWithoutCode.in_field("code")
        } else {
            Refusal::AuthorisationRejected.in_field("code")
        })
    }

    pub(super) fn rejected(setting: &str) -> Self {
        Self::Wrong(rejection(setting))
    }

    pub(super) fn wrong_address(setting: &str, address: &str) -> Self {
        Self::Wrong(Refusal::ProviderAddressWrong { value: address.to_owned() }.in_field(setting))
    }

    /// What the answer to a read that every account allows says about its address. An outage says nothing.
    pub(super) fn of_address(setting: &str, address: &str, answer: &Result<Response>) -> Option<Self> {
        match answer {
            Ok(response) if is_from_something_else(response) => Some(Self::wrong_address(setting, address)),
            Err(failure) if failure.cause == Cause::Unreachable => Some(Self::unreachable(setting, address)),
            _ => None,
        }
    }

    pub(super) fn unreachable(setting: &str, address: &str) -> Self {
        Self::Wrong(Refusal::ProviderAddressUnreachable { value: address.to_owned() }.in_field(setting))
    }
}

fn is_from_something_else(response: &Response) -> bool {
    match response.status {
        200..=299 => serde_json::from_slice::<serde_json::Value>(&response.body).is_err(),
        300..=399 | 404 | 405 | 410 => true,
        _ => false,
    }
}

fn rejection(setting: &str) -> Refusal {
    Refusal::ProviderRejected { setting: setting.to_owned() }.in_field(setting)
}

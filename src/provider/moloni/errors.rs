//! Moloni's errors. A refusal comes with HTTP 200, as a list of codes such as `3 email`.

use serde_json::Value;

use crate::net::{self, Cause, Failure};
use crate::provider::failure;
use crate::provider::http::ErrorReply;

const AUTHENTICATION_ERRORS: &[&str] = &["invalid_grant", "invalid_client", "invalid_request", "invalid_token"];
const SEPARATOR: &str = "; ";
const DATE_BEHIND: &str = "12 date";
pub const BAD_EMAIL: &str = "3 email";
pub const NUMBER_TAKEN: &str = "4 number";

/// An expired token may be a 400.
pub fn recognise(error: &ErrorReply) -> Option<Cause> {
    (error.status < 500 && error.says_any(AUTHENTICATION_ERRORS)).then_some(Cause::Credentials)
}

/// Each code in a list, at any depth, with its description. Rows of data have none.
pub fn listed(body: &Value) -> Vec<String> {
    let mut errors = Vec::new();
    for item in body.as_array().into_iter().flatten() {
        match item {
            Value::String(code) => errors.push(code.clone()),
            Value::Array(_) => errors.extend(listed(item)),
            _ => errors.extend(described(item)),
        }
    }
    errors
}

fn described(error: &Value) -> Option<String> {
    let code = net::text(&error["code"])?;
    match net::text(&error["description"]) {
        Some(description) => Some(format!("{code} ({})", description.replace(SEPARATOR, ", "))),
        None => Some(code),
    }
}

pub fn refusal(errors: &[String]) -> Failure {
    if errors.is_empty() {
        return failure::refused("Moloni gave no reason");
    }
    let is_about_the_date = errors.iter().any(|error| error.starts_with(DATE_BEHIND));
    let cause = if is_about_the_date { Cause::DateBehindSeries } else { Cause::Refused };
    failure::new(cause, errors.join(SEPARATOR))
}

pub fn has_code(failure: &Failure, code: &str) -> bool {
    failure.cause == Cause::Refused && failure.detail.split(SEPARATOR).any(|error| error.starts_with(code))
}

/// Whether it is a single error, about this field.
pub fn is_only_about(failure: &Failure, field: &str) -> bool {
    let is_single = failure.cause == Cause::Refused && !failure.detail.contains(SEPARATOR);
    is_single && failure.detail.split(' ').nth(1) == Some(field)
}

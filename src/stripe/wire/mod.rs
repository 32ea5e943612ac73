//! Stripe's replies as it sends them, with only the fields that we read.
//!
//! An amount is `Cents`, so a reply without it is refused. It is `Option<Cents>` only where Stripe documents it as
//! nullable. Other fields may be absent or null unless nothing can be done without them, and every enum has an `Other`.

pub mod account;
pub mod balance;
pub mod checkout;
pub mod customer;
pub mod error;
mod fields;
pub mod invoice;
mod objects;
pub mod payment;
pub mod reversal;
pub mod subscription;
pub mod survey;
pub mod tax;

use serde::de::DeserializeOwned;

pub use self::objects::AccountRole;
pub use fields::{Amount, Feature, Metadata, Text};
pub use objects::{AnyObject, Expandable, Identified, List, ListedEvent, Reference, expanded, id_of};

use super::Result;
use crate::net::{Cause, Failure, Service};

/// Reads the body of a successful reply.
pub fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    // serde would also fill a struct from an array.
    if !body.trim_ascii_start().starts_with(b"{") {
        return Err(not_an_object());
    }
    let mut json = serde_json::Deserializer::from_slice(body);
    let reply = match serde_path_to_error::deserialize(&mut json) {
        Ok(reply) => reply,
        Err(error) if error.inner().is_data() => return Err(unusable(&faulty_field(&error))),
        Err(_) => return Err(not_an_object()),
    };
    json.end().map_err(|_| not_an_object())?;
    Ok(reply)
}

/// For a field that Stripe may leave null, in a reply that cannot be used without it.
pub fn required<T>(value: Option<T>, field: &str) -> Result<T> {
    value.ok_or_else(|| unusable(field))
}

pub fn unusable(field: &str) -> Failure {
    Failure::new(Service::Stripe, Cause::NoAnswer, format!("the reply has no usable {field}"))
}

fn not_an_object() -> Failure {
    Failure::new(Service::Stripe, Cause::NoAnswer, "the reply is not a JSON object")
}

/// The field's path, without serde's message: that quotes the value, which can be personal data.
fn faulty_field(error: &serde_path_to_error::Error<serde_json::Error>) -> String {
    let path = error.path();
    let Some(missing) = missing_field(error.inner()) else {
        return path.to_string();
    };
    if path.iter().next().is_none() {
        return missing;
    }
    format!("{path}.{missing}")
}

/// The path of a missing field stops at its parent, and serde gives the name only in the message.
fn missing_field(error: &serde_json::Error) -> Option<String> {
    let message = error.to_string();
    let (name, _) = message.strip_prefix("missing field `")?.split_once('`')?;
    Some(name.to_owned())
}

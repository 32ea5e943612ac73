//! What a person brings back from a provider's consent page.

use super::{Result, failure};
use crate::net::Cause;

/// The code from an address, or the code alone.
pub fn code(pasted: &str) -> Result<String> {
    let pasted = pasted.trim();
    if let Some(code) = parameter(pasted, "code") {
        return Ok(code);
    }
    if pasted.is_empty() || pasted.contains(['?', ' ']) {
        return Err(failure::new(Cause::Credentials, "what was pasted holds no code"));
    }
    Ok(pasted.to_owned())
}

/// One value of an address's query. The address may also be just the query.
pub fn parameter(address: &str, name: &str) -> Option<String> {
    let query_and_fragment = match address.split_once('?') {
        Some((_, rest)) => rest,
        None => address,
    };
    let query = query_and_fragment.split('#').next()?;
    let mut pairs = url::form_urlencoded::parse(query.as_bytes());
    let (_, value) = pairs.find(|(key, value)| key == name && !value.is_empty())?;
    Some(value.into_owned())
}

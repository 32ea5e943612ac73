//! What a person brings back from a provider's consent page.

use super::{AdapterCache, Result, failure, reply};
use crate::net::Cause;

pub const NO_CODE: &str = "what was pasted holds no code";
const LAST_CODE: &str = "last authorisation code";

/// Has `trade` get tokens for the code, under the company's lock. A form that is sent twice trades its code once.
pub fn redeem(pasted: &str, cache: &dyn AdapterCache, trade: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    let code = code(pasted)?;
    let digest = reply::digest(&[&code]);
    let _trading = cache.lock().map_err(failure::token_storage)?;
    if cache.recall(LAST_CODE).as_ref() == Some(&digest) {
        return Ok(());
    }
    trade(&code)?;
    cache.remember(LAST_CODE, &digest);
    Ok(())
}

/// The code from an address, or the code alone.
fn code(pasted: &str) -> Result<String> {
    let pasted = pasted.trim();
    if let Some(code) = parameter(pasted, "code") {
        return Ok(code);
    }
    if pasted.is_empty() || pasted.contains(['?', ' ']) || pasted.contains("://") {
        return Err(failure::new(Cause::Credentials, NO_CODE));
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

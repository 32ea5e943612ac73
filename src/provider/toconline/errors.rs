//! TOConline's wording of errors, where the status alone would mislead.

use crate::net::Cause;
use crate::provider::http::ErrorReply;

/// Said together with "licença".
const LAPSED_LICENCE_TEXTS: &[&str] = &["gestão comercial", "não está ativa", "inativa", "expir"];
/// Refusals that come with the status 500.
const REFUSAL_TEXTS: &[&str] = &["não é reconhecido", "ainda não foi comunicada"];

pub fn recognise(error: &ErrorReply) -> Option<Cause> {
    // Like a spent quota, a lapsed licence stops every sale of the company until someone pays.
    if error.message.contains("licença") && error.says_any(LAPSED_LICENCE_TEXTS) {
        return Some(Cause::Quota);
    }
    if error.status == 500 && error.says_any(REFUSAL_TEXTS) {
        return Some(Cause::Refused);
    }
    None
}

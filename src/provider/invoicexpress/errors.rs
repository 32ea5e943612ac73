//! InvoiceXpress's wording of errors. It has no error codes, and writes in the account's language.

use crate::net::{Cause, Failure};
use crate::provider::http::ErrorReply;

const QUOTA_TEXTS: &[&str] = &["limite de criação de documentos", "document creation limit"];
const TAKEN_TEXTS: &[&str] = &["disponível", "available", "taken"];

pub fn recognise(error: &ErrorReply) -> Option<Cause> {
    // The status of a spent quota is not known, and the reply may be a web page.
    let is_quota = error.says_any(QUOTA_TEXTS) || QUOTA_TEXTS.iter().any(|text| error.body.contains(text));
    is_quota.then_some(Cause::Quota)
}

/// Another client has the name or the code.
pub fn says_taken(refusal: &Failure) -> bool {
    TAKEN_TEXTS.iter().any(|text| refusal.detail.contains(text))
}

pub fn rejects_payment_mechanism(failure: &Failure) -> bool {
    failure.cause == Cause::Refused && failure.detail.contains("payment_mechanism")
}

//! Reading what a provider answered: outcomes, ids and amounts.

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Deletion, Result, failure};
use crate::fiscal::{Cents, Document, DocumentState, money};
use crate::net::{self, Cause};

/// A 404 as `None`, for a read of one record.
pub fn found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(record) => Ok(Some(record)),
        Err(failure) if failure.cause == Cause::NotFound => Ok(None),
        Err(failure) => Err(failure),
    }
}

/// Believes an empty list only when a second read agrees. On "there are none" the caller issues a document.
pub fn confirm_if_empty(list: impl Fn() -> Result<Vec<Document>>) -> Result<Vec<Document>> {
    let documents = list()?;
    if documents.is_empty() {
        return list();
    }
    Ok(documents)
}

pub fn rows(mut body: Value, key: &str) -> Result<Vec<Value>> {
    match body.get_mut(key).map(Value::take) {
        Some(Value::Array(rows)) => Ok(rows),
        _ => Err(failure::unreadable(key)),
    }
}

/// What became of a draft whose deletion was not confirmed.
///
/// `read` must be `Provider::read`, which gets a second opinion before it gives `None` for a 404.
pub fn deletion(attempt: Result<Value>, read: impl FnOnce() -> Result<Option<Document>>) -> Result<Deletion> {
    let not_deleted = match attempt {
        Ok(_) => failure::unreadable("confirmation"),
        Err(failure) if matches!(failure.cause, Cause::Refused | Cause::NotFound | Cause::DateBehindSeries) => failure,
        Err(failure) => return Err(failure),
    };
    match read()? {
        None => Ok(Deletion::Gone),
        Some(document) if document.state == DocumentState::Draft => Err(not_deleted),
        Some(document) => Ok(Deletion::Issued(Box::new(document))),
    }
}

/// The reply to finalising, with what it leaves out taken from the draft.
pub fn issued(replied: Option<Document>, draft: &Document) -> Result<Document> {
    let issued = replied.filter(|document| document.id == draft.id && document.state != DocumentState::Draft);
    let issued = issued.ok_or_else(|| failure::unreadable("issued document"))?;
    let draft = draft.clone();
    Ok(Document {
        lines: if issued.lines.is_empty() { draft.lines } else { issued.lines },
        exemption: issued.exemption.or(draft.exemption),
        buyer_tax_id: issued.buyer_tax_id.or(draft.buyer_tax_id),
        parent_number: issued.parent_number.or(draft.parent_number),
        ..issued
    })
}

/// An amount that a draft may still lack, and that an issued document must have.
pub fn required_once_issued(amount: Option<Cents>, state: DocumentState, what: &str) -> Result<Cents> {
    match amount {
        Some(amount) => Ok(amount),
        None if state == DocumentState::Draft => Ok(Cents::ZERO),
        None => Err(failure::unreadable(what)),
    }
}

/// An id, whether it came as a string or a number.
pub fn id(value: &Value) -> Option<String> {
    match value.as_u64() {
        Some(number) => Some(number.to_string()),
        None => net::text(value),
    }
}

/// An id for a path or a body, where ids are whole numbers. Anything else names no record.
pub fn numeric(id: &str) -> Result<u64> {
    id.parse().map_err(|_| failure::new(Cause::NotFound, "the id is not a number"))
}

/// The day as written, whatever time and zone follow it.
pub fn date(value: &Value) -> Option<Date> {
    value.as_str()?.get(..10)?.parse().ok()
}

pub fn cents(value: &Value) -> Option<Cents> {
    net::decimal(value).map(money::euros_to_cents)
}

pub fn euros(amount: Cents) -> Decimal {
    money::major(amount, "eur")
}

pub fn is_nonzero(value: &Value) -> bool {
    net::decimal(value).is_some_and(|number| !number.is_zero())
}

/// A tax region as `ProviderTax` has it.
pub fn region(value: &Value) -> Option<String> {
    let region = net::text(value)?.to_uppercase();
    // Greece is `EL` in VAT tables.
    if region == "EL" {
        return Some("GR".to_owned());
    }
    (region.len() == 2 || region.starts_with("PT-")).then_some(region)
}

/// The length of a `digest`, in hexadecimal digits.
pub const DIGEST_LENGTH: usize = 24;

/// A hash with no key, so it is the same on every installation.
pub fn digest(parts: &[&str]) -> String {
    hex::encode(&Sha256::digest(parts.join("\n"))[..DIGEST_LENGTH / 2])
}

/// Skips the documents already known, because pages overlap when documents are made while they are read.
pub fn add_new(known: &mut Vec<Document>, more: Vec<Document>) {
    for document in more {
        if known.iter().all(|other| other.id != document.id) {
            known.push(document);
        }
    }
}

//! Sending a request to a provider, and reading what comes back: failures, ids, amounts and files.

use rust_decimal::Decimal;
use serde_json::Value;
use sha2::{Digest, Sha256};
use url::Url;

use super::{Deletion, ProviderDeps, Result, hosts};
use crate::fiscal::{Cents, Document, DocumentState, money};
use crate::net::{self, Cause, Failure, Request, Response, Service};

const QUOTA_TEXTS: &[&str] = &["limite de criação de documentos", "document creation limit"];
/// Said of TOConline's licence. Like a spent quota, it stops every sale of the company until someone pays.
const LAPSED_TEXTS: &[&str] = &["gestão comercial", "não está ativa", "inativa", "expir"];
/// Refusals that TOConline sends as a 500.
const PERMANENT_TEXTS: &[&str] = &["não é reconhecido", "ainda não foi comunicada"];
const ORDER_WORDS: &[&str] = &[
    "anterior",
    "posterior",
    "inferior",
    "superior",
    "últim",
    "ultim",
    "recente",
    "cronol",
    "earlier",
    "later",
    "last",
];

pub fn failure(cause: Cause, detail: impl Into<String>) -> Failure {
    Failure::new(Service::Provider, cause, detail)
}

pub fn refused(detail: impl Into<String>) -> Failure {
    failure(Cause::Refused, detail)
}

pub fn unreadable(what: &str) -> Failure {
    failure(Cause::NoAnswer, format!("the reply has no readable {what}"))
}

pub fn no_credentials() -> Failure {
    failure(Cause::Credentials, "no credentials are saved")
}

/// A request for `address`, if the settings may point there.
pub fn request(
    deps: &ProviderDeps,
    domains: &[&'static str],
    method: &'static str,
    address: &str,
    query: &[(&str, &str)],
) -> Result<Request> {
    let mut url = hosts::allowed(address, domains, &deps.extra_hosts)
        .map_err(|refusal| failure(Cause::Unreachable, refusal.to_string()))?;
    if !query.is_empty() {
        url.query_pairs_mut().extend_pairs(query);
    }
    Ok(Request::new(Service::Provider, method, url).header("Accept", "application/json"))
}

pub fn send(deps: &ProviderDeps, request: Request) -> Result<Response> {
    deps.rate_limiter.spend();
    deps.transport.send(request)
}

/// The body of a success, null when it is not JSON; else the failure, without any of `secrets`.
pub fn json(deps: &ProviderDeps, method: &str, response: &Response, secrets: &[&str]) -> Result<Value> {
    let body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    let complains = ["errors", "error"].iter().any(|key| !strings(&body[key]).is_empty());
    if response.is_success() && !complains {
        return Ok(body);
    }
    let said = strings(&body).join("; ");
    let words = said.to_lowercase();
    let page = String::from_utf8_lossy(&response.body).to_lowercase();
    let cause = match response.status {
        _ if QUOTA_TEXTS.iter().any(|text| words.contains(text) || page.contains(text)) => Cause::Quota,
        _ if words.contains("licença") && LAPSED_TEXTS.iter().any(|text| words.contains(text)) => Cause::Quota,
        401 => Cause::Credentials,
        429 => Cause::Throttled(response.retry_after(deps.clock.now())),
        408 | 409 => Cause::NoAnswer,
        400..=500 if method != "GET" && is_about_date_order(&words) => Cause::DateBehindSeries,
        404 if method != "POST" => Cause::NotFound,
        400..=499 => Cause::Refused,
        500 if PERMANENT_TEXTS.iter().any(|text| words.contains(text)) => Cause::Refused,
        _ => Cause::NoAnswer,
    };
    let mut detail = format!("HTTP {}: {said}", response.status);
    for secret in secrets.iter().filter(|secret| !secret.is_empty()) {
        let in_a_url: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        detail = detail.replace(secret, "[secret]").replace(&in_a_url, "[secret]");
    }
    Err(failure(cause, detail.trim_end_matches([':', ' '])))
}

/// TOConline's wording is not known, so any complaint about the order of dates counts, except the due date's.
fn is_about_date_order(text: &str) -> bool {
    let has = |wanted: &dyn Fn(&str) -> bool| text.split(|c: char| !c.is_alphabetic()).any(wanted);
    has(&|word| matches!(word, "data" | "datas" | "datado" | "date"))
        && has(&|word| ORDER_WORDS.iter().any(|start| word.starts_with(start)))
        && !has(&|word| matches!(word, "vencimento" | "due"))
}

/// Errors come in many shapes. In `{"name": ["is taken"]}` the key is part of the message.
fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if !text.is_empty() => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => {
            let named = |(key, value): (&String, &Value)| match value.get(0) {
                Some(Value::String(_)) if key != "errors" => vec![format!("{key} {}", strings(value).join(", "))],
                _ => strings(value),
            };
            fields.iter().flat_map(named).collect()
        }
        _ => Vec::new(),
    }
}

/// A 404 as `None`, for a read of one record.
pub fn found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(failure) if failure.cause == Cause::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// A 404 as no answer, for a list: an empty one is a 200.
pub fn listed<T>(result: Result<T>) -> Result<T> {
    result.map_err(|failure| match failure.cause {
        Cause::NotFound => Failure { cause: Cause::NoAnswer, ..failure },
        _ => failure,
    })
}

pub fn rows(mut body: Value, key: &str) -> Result<Vec<Value>> {
    match body.get_mut(key).map(Value::take) {
        Some(Value::Array(rows)) => Ok(rows),
        _ => Err(unreadable(key)),
    }
}

/// What became of a draft whose deletion was not plainly confirmed: `read` has the last word.
pub fn deletion(attempt: Result<Value>, read: impl FnOnce() -> Result<Option<Document>>) -> Result<Deletion> {
    let refusal = match attempt {
        Ok(_) => unreadable("confirmation"),
        Err(failure) if matches!(failure.cause, Cause::Refused | Cause::NotFound | Cause::DateBehindSeries) => failure,
        Err(failure) => return Err(failure),
    };
    match read()? {
        None => Ok(Deletion::Gone),
        Some(document) if document.state == DocumentState::Draft => Err(refusal),
        Some(document) => Ok(Deletion::Issued(Box::new(document))),
    }
}

/// The reply to finalising, with what it leaves out taken from the draft.
pub fn issued(document: Option<Document>, draft: &Document) -> Result<Document> {
    let document = document.filter(|document| document.id == draft.id && document.state != DocumentState::Draft);
    let (document, draft) = (document.ok_or_else(|| unreadable("issued document"))?, draft.clone());
    Ok(Document {
        lines: if document.lines.is_empty() { draft.lines } else { document.lines },
        exemption: document.exemption.or(draft.exemption),
        buyer_tax_id: document.buyer_tax_id.or(draft.buyer_tax_id),
        parent_number: document.parent_number.or(draft.parent_number),
        ..document
    })
}

/// Fetched with no credentials: the link is its own key, and its host is not the API's.
pub fn download_pdf(deps: &ProviderDeps, link: Option<Url>) -> Result<Vec<u8>> {
    let link = link.ok_or_else(|| refused("the PDF's link leads to a host that is not allowed"))?;
    let response = send(deps, Request::new(Service::Provider, "GET", link))?;
    if response.is_success() && response.body.starts_with(b"%PDF") { Ok(response.body) } else { Err(unreadable("PDF")) }
}

/// An id, whether it came as a string or a number.
pub fn id(value: &Value) -> Option<String> {
    value.as_u64().map(|number| number.to_string()).or_else(|| net::text(value))
}

/// An id for a path or a body. Both providers' ids are whole numbers, so anything else names nothing.
pub fn numeric(id: &str) -> Result<u64> {
    id.parse().map_err(|_| failure(Cause::NotFound, "the id is not a number"))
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

/// A tax region as `ProviderTax` has it. Greece is `EL` in VAT tables.
pub fn region(value: &Value) -> Option<String> {
    let region = net::text(value)?.to_uppercase();
    (region.len() == 2 || region.starts_with("PT-")).then(|| if region == "EL" { "GR".to_owned() } else { region })
}

/// A plain hash, the same on every installation.
pub fn digest(parts: &[&str]) -> String {
    hex::encode(&Sha256::digest(parts.join("\n"))[..12])
}

/// Pages overlap when documents are made while they are read.
pub fn add_new(known: &mut Vec<Document>, more: Vec<Document>) {
    for document in more {
        if known.iter().all(|other| other.id != document.id) {
            known.push(document);
        }
    }
}

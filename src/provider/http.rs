//! Sending a request to a provider, and telling a success from each kind of failure.

use serde_json::Value;
use url::Url;

use super::{ProviderDeps, Result, failure, hosts};
use crate::limits::{MEBIBYTE, heavy};
use crate::net::{Cause, Request, Response, Service};

/// Room for some 100,000 fields.
const MAX_PARSED_BYTES: usize = 16 * MEBIBYTE;
const MAX_PARSED_BYTES_OUT_OF_TURN: usize = MEBIBYTE;

const DATE_WORDS: &[&str] = &["data", "datas", "datado", "date"];
const DUE_DATE_WORDS: &[&str] = &["vencimento", "due"];
/// The beginnings of words that compare two dates, in Portuguese and English.
const ORDER_PREFIXES: &[&str] = &[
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

/// A reply that is not a success.
pub struct ErrorReply {
    pub status: u16,
    /// Every string in the JSON body, joined and in lower case.
    pub message: String,
    /// The whole body, which may be HTML, in lower case.
    pub body: String,
}

impl ErrorReply {
    pub fn says_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.message.contains(text))
    }

    /// No provider documents this refusal, so any message about the order of dates counts, except the due date's.
    fn is_about_date_order(&self) -> bool {
        let words: Vec<&str> = self.message.split(|letter: char| !letter.is_alphabetic()).collect();
        let names_a_date = words.iter().any(|word| DATE_WORDS.contains(word));
        let names_the_due_date = words.iter().any(|word| DUE_DATE_WORDS.contains(word));
        let compares = words.iter().any(|word| ORDER_PREFIXES.iter().any(|prefix| word.starts_with(prefix)));
        names_a_date && compares && !names_the_due_date
    }
}

/// One adapter's way out: it keeps to the allowed hosts and counts each call against the rate limit.
pub struct HttpClient {
    pub deps: ProviderDeps,
    /// The provider's own domains.
    pub domains: &'static [&'static str],
    /// Gives the cause of an error that only the provider's own wording tells. Otherwise the status decides.
    pub recognise_error: fn(&ErrorReply) -> Option<Cause>,
}

impl HttpClient {
    /// Fails if the address is not an allowed one.
    pub fn request(&self, method: &'static str, address: &str, query: &[(&str, &str)]) -> Result<Request> {
        let mut url = hosts::allowed(address, self.domains, &self.deps.extra_hosts)
            .map_err(|refusal| failure::new(Cause::Unreachable, refusal.to_string()))?;
        if !query.is_empty() {
            // Not every server reads `+` as a space. A plus sign itself is already `%2B`.
            let encoded = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
            url.set_query(Some(&encoded.replace('+', "%20")));
        }
        Ok(Request::new(Service::Provider, method, url).header("Accept", "application/json"))
    }

    pub fn send(&self, request: Request) -> Result<Response> {
        self.deps.rate_limiter.spend();
        let response = self.deps.transport.send(request)?;
        if response.status == 429 {
            self.deps.rate_limiter.slow_down();
        }
        Ok(response)
    }

    /// The body of a success, or null when it is empty. A failure's detail has none of `secrets` in it.
    pub fn json(&self, method: &str, response: &Response, secrets: &[&str]) -> Result<Value> {
        let body = parse(response)?;
        let has_errors = ["errors", "error"].iter().any(|key| !messages(&body[key]).is_empty());
        if response.is_success() && !has_errors && !response.is_web_page() {
            return Ok(body);
        }

        let message = messages(&body).join("; ");
        let cause = self.cause(method, response, &message);
        let detail = redact(format!("HTTP {}: {message}", response.status), secrets);
        Err(failure::new(cause, detail.trim_end_matches([':', ' '])))
    }

    /// Sends no credentials, because the link's host is not the API's. `None` is a link that may not be followed.
    pub fn download(&self, link: Option<Url>, what: &str) -> Result<Vec<u8>> {
        let link =
            link.ok_or_else(|| failure::refused(format!("the {what}'s link leads to a host that is not allowed")))?;
        let response = self.send(Request::new(Service::Provider, "GET", link))?;
        if !response.is_success() {
            return Err(failure::unreadable(what));
        }
        Ok(response.body)
    }

    pub fn download_pdf(&self, link: Option<Url>) -> Result<Vec<u8>> {
        let bytes = self.download(link, "PDF")?;
        if !bytes.starts_with(b"%PDF") {
            return Err(failure::unreadable("PDF"));
        }
        Ok(bytes)
    }

    fn cause(&self, method: &str, response: &Response, message: &str) -> Cause {
        let error = ErrorReply {
            status: response.status,
            message: message.to_lowercase(),
            body: String::from_utf8_lossy(&response.body).to_lowercase(),
        };
        if let Some(cause) = (self.recognise_error)(&error) {
            return cause;
        }
        match error.status {
            401 => Cause::Credentials,
            429 => Cause::Throttled(response.retry_after(self.deps.clock.now())),
            // A firewall's page says nothing about the request, which never reached the provider.
            403 if response.is_web_page() && method == "GET" => Cause::NoAnswer,
            403 if response.is_web_page() => Cause::NotSent,
            408 | 409 => Cause::NoAnswer,
            400..=500 if method != "GET" && error.is_about_date_order() => Cause::DateBehindSeries,
            404 if method != "POST" => Cause::NotFound,
            400..=499 => Cause::Refused,
            _ => Cause::NoAnswer,
        }
    }
}

/// Null when the body is not JSON.
fn parse(response: &Response) -> Result<Value> {
    let bytes = parsed_bytes(&response.body);
    if bytes > MAX_PARSED_BYTES && response.is_success() {
        return Err(failure::new(Cause::NoAnswer, "the reply is too large to read"));
    }
    let _turn = if bytes > MAX_PARSED_BYTES_OUT_OF_TURN { Some(heavy::take_turn()) } else { None };
    Ok(serde_json::from_slice(&response.body).unwrap_or_default())
}

/// About how much memory this JSON takes as a `Value`, which can be ninety times its length.
fn parsed_bytes(json: &[u8]) -> usize {
    const OBJECT_BYTES: usize = 640;
    const ENTRY_BYTES: usize = 128;
    let cost = |byte: &u8| match byte {
        b'{' => OBJECT_BYTES,
        b'[' | b',' => ENTRY_BYTES,
        _ => 1,
    };
    json.iter().map(cost).sum()
}

/// Every string in an error's body, which comes in many shapes.
fn messages(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if !text.is_empty() => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(messages).collect(),
        Value::Object(fields) => fields.iter().flat_map(|(key, value)| field_messages(key, value)).collect(),
        _ => Vec::new(),
    }
}

/// In `{"name": ["is taken"]}` the key is part of the message.
fn field_messages(key: &str, value: &Value) -> Vec<String> {
    if key != "errors" && value[0].is_string() {
        return vec![format!("{key} {}", messages(value).join(", "))];
    }
    messages(value)
}

pub fn redact(mut text: String, secrets: &[&str]) -> String {
    for secret in secrets.iter().filter(|secret| !secret.is_empty()) {
        let url_encoded: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        for form in [secret, url_encoded.as_str(), &url_encoded.replace('+', "%20")] {
            text = text.replace(form, "[secret]");
        }
    }
    text
}

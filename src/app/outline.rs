//! The outline of a call to an outside service: its names, types and status, and none of its values.

use serde_json::{Map, Value, json};

use crate::net::{Cause, Request, Response, Service};

const MAX_BODY_BYTES: usize = 256 * 1024;
const MAX_NAME_CHARS: usize = 50;
const MAX_FIELDS: usize = 150;
const MAX_DEPTH: usize = 7;
const HIDDEN: &str = "*";

/// What is kept of a request until its reply is known.
pub struct Sent {
    pub service: Service,
    method: &'static str,
    path: String,
    parameters: Vec<String>,
    body: Body,
}

/// A body that is parsed only if its outline is needed.
pub enum Body {
    Kept(Vec<u8>),
    TooLarge,
}

impl Sent {
    pub fn of(request: &Request) -> Self {
        // A request without headers downloads a file, whose address is a secret.
        let is_download = request.headers.is_empty();
        let mut parameters: Vec<String> = request.url.query_pairs().map(|(name, _)| name.into_owned()).collect();
        parameters.dedup();
        Self {
            service: request.service,
            method: request.method,
            path: if is_download { HIDDEN.to_owned() } else { request.url.path().to_owned() },
            parameters: if is_download { Vec::new() } else { parameters },
            // A form holds credentials, and has no outline.
            body: Body::of(if request.body.starts_with(b"{") { &request.body } else { &[] }),
        }
    }

    pub fn answered(&self, status: u16, reply: &Body) -> Value {
        let mut outline = self.outline();
        outline["status"] = json!(status);
        outline["reply"] = reply.outline();
        outline
    }

    pub fn unanswered(&self, cause: Cause) -> Value {
        let mut outline = self.outline();
        outline["failure"] = json!(<&str>::from(cause));
        outline
    }

    fn outline(&self) -> Value {
        let path: Vec<&str> = self.path.split('/').map(|text| segment(self.service, text)).collect();
        json!({
            "service": self.service.to_string(),
            "method": self.method,
            "path": path.join("/"),
            "parameters": self.parameters,
            "request": self.body.outline(),
        })
    }
}

impl Body {
    pub fn of_reply(response: &Response) -> Self {
        Self::of(&response.body)
    }

    fn of(bytes: &[u8]) -> Self {
        if bytes.len() > MAX_BODY_BYTES { Self::TooLarge } else { Self::Kept(bytes.to_vec()) }
    }

    fn outline(&self) -> Value {
        let Self::Kept(bytes) = self else { return json!("too large") };
        match serde_json::from_slice(bytes) {
            Ok(value) => types_of(&value, 0),
            Err(_) if bytes.is_empty() => Value::Null,
            Err(_) if bytes.trim_ascii_start().starts_with(b"<") => json!("markup"),
            Err(_) => json!("not JSON"),
        }
    }
}

/// Ids have digits or capitals, which the words of a route do not. A provider's ids all have digits.
fn segment(service: Service, text: &str) -> &str {
    let is_camel_case = service == Service::Provider && text.chars().all(|letter| letter.is_ascii_alphabetic());
    let is_word = text.chars().all(|letter| letter.is_ascii_lowercase() || "_-.".contains(letter));
    if is_word || is_camel_case || text == "v1" { text } else { HIDDEN }
}

/// The value with each leaf replaced by its type, and each list by its first item.
fn types_of(value: &Value, depth: usize) -> Value {
    match value {
        Value::Null => Value::Null,
        Value::Bool(_) => json!("boolean"),
        Value::Number(_) => json!("number"),
        Value::String(_) => json!("string"),
        Value::Array(_) if depth >= MAX_DEPTH => json!("array"),
        Value::Array(items) => items.iter().take(1).map(|item| types_of(item, depth + 1)).collect(),
        Value::Object(_) if depth >= MAX_DEPTH => json!("object"),
        Value::Object(fields) => Value::Object(field_types(fields, depth)),
    }
}

fn field_types(fields: &Map<String, Value>, depth: usize) -> Map<String, Value> {
    let mut types = Map::new();
    for (name, value) in fields.iter().take(MAX_FIELDS) {
        // The seller chooses the keys of Stripe's metadata.
        let inner_depth = if name == "metadata" { MAX_DEPTH } else { depth + 1 };
        let shown = if is_field_name(name) { name } else { HIDDEN };
        types.insert(shown.to_owned(), types_of(value, inner_depth));
    }
    types
}

/// Snake case or camel case with at most one digit. Any other key may be data, such as an id or an address.
fn is_field_name(name: &str) -> bool {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let mixes_cases = name.contains('_') && name.contains(|letter: char| letter.is_ascii_uppercase());
    let digits = name.chars().filter(char::is_ascii_digit).count();
    let starts_in_lower_case = name.starts_with(|letter: char| letter.is_ascii_lowercase());
    is_plain && starts_in_lower_case && !mixes_cases && digits <= 1 && name.len() <= MAX_NAME_CHARS
}

//! Requests and replies as the simulators see them, with or without a socket in between.

use rust_decimal::Decimal;
use serde_json::Value;
use url::{Url, form_urlencoded};

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// Scheme, host and port, for the links that a reply points back with.
    pub origin: String,
    pub path: String,
    pub query: Vec<(String, String)>,
    /// The query as it was sent.
    raw_query: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    /// Panics unless `url` is absolute.
    pub fn new(method: &str, url: &str, headers: Vec<(String, String)>, body: Vec<u8>) -> Self {
        let url = Url::parse(url).expect("a request has an absolute URL");
        Self {
            method: method.to_ascii_uppercase(),
            origin: url[..url::Position::BeforePath].to_owned(),
            path: url.path().to_owned(),
            query: url.query_pairs().into_owned().collect(),
            raw_query: url.query().unwrap_or_default().to_owned(),
            headers,
            body,
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn param(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The values of a repeated parameter, spelled `name[]` or `name[0]`.
    pub fn params(&self, name: &str) -> Vec<&str> {
        let repeats = |key: &str| key.strip_prefix(name).is_some_and(|rest| rest.starts_with('['));
        self.query.iter().filter(|(key, _)| repeats(key)).map(|(_, value)| value.as_str()).collect()
    }

    /// The body as JSON, or null.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// A copy whose parameters include the fields of its form-encoded body.
    pub fn with_form(&self) -> Self {
        let mut request = self.clone();
        request.query.extend(form_urlencoded::parse(&self.body).into_owned());
        request
    }

    /// A copy whose parameters are read by a server that decodes only `%XX`, so that `+` is not a space.
    pub(super) fn with_literal_plus(&self) -> Self {
        let escaped = self.raw_query.replace('+', "%2B");
        Self { query: form_urlencoded::parse(escaped.as_bytes()).into_owned().collect(), ..self.clone() }
    }

    pub(super) fn segments(&self) -> Vec<&str> {
        self.path.trim_end_matches(".json").split('/').filter(|part| !part.is_empty()).collect()
    }

    pub(super) fn number(&self, name: &str) -> Option<usize> {
        self.param(name)?.parse().ok()
    }

    pub(super) fn bearer(&self) -> Option<&str> {
        self.header("authorization")?.strip_prefix("Bearer ")
    }

    pub(super) fn mentions(&self, text: &str) -> bool {
        self.path.contains(text)
            || self.query.iter().any(|(key, value)| format!("{key}={value}").contains(text))
            || String::from_utf8_lossy(&self.body).contains(text)
    }
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

/// Either side is sent; the error side lets a route stop early with `?`.
pub(super) type Answer<T = Reply> = Result<T, Reply>;

impl Reply {
    pub fn new(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: vec![("content-type".into(), content_type.into())], body: body.into() }
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::new(status, "application/json; charset=utf-8", serde_json::to_vec(body).expect("JSON serialises"))
    }

    pub fn with_header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.to_owned(), value.to_string()));
        self
    }

    /// The body as JSON, or null.
    pub fn value(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// The redirect that ends an OAuth authorisation, echoing the request's `state`.
    pub(super) fn oauth_redirect(request: &Request, name: &str, value: &str) -> Self {
        let pairs = [(name, value)].into_iter().chain(request.param("state").map(|state| ("state", state)));
        match Url::parse_with_params(request.param("redirect_uri").unwrap_or_default(), pairs) {
            Ok(target) => Self::new(302, "text/html", "").with_header("location", target),
            Err(_) => Self::json(400, &serde_json::json!({"error": "invalid_request"})),
        }
    }
}

/// A string or a number as text; `None` when absent or empty.
pub(super) fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

pub(super) fn decimal(value: &Value) -> Option<Decimal> {
    text(value)?.parse().ok()
}

pub(super) fn number(value: Decimal) -> Value {
    value.normalize().to_string().parse().expect("a decimal is a JSON number")
}

pub(super) fn euros(cents: i64) -> Value {
    number(Decimal::new(cents, 2))
}

/// Copies the fields of the object `fields` over those of `target`.
pub(super) fn merge(target: &mut Value, fields: Value) {
    if let Value::Object(fields) = fields {
        for (name, value) in fields {
            target[name] = value;
        }
    }
}

//! Outbound HTTP, and the ways in which a call to an outside service can fail.

use std::fmt;
use std::io::ErrorKind;
use std::str::FromStr;
use std::time::Duration;

use jiff::Timestamp;
use rust_decimal::Decimal;
use serde_json::Value;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{ConnectionDetails, Connector, DefaultConnector, NextTimeout};
use url::Url;

use crate::limits::replies::{MAX_REPLY_BYTES, Replies, ReplyError};
use crate::limits::{MEBIBYTE, Permit};

const MAX_DETAIL_CHARS: usize = 1000;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Service {
    Stripe,
    Provider,
    Ecb,
    Vies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    #[error("rejected the credentials")]
    Credentials,
    #[error("says the key lacks a permission")]
    Permission,
    /// The host is unknown, not allowed, or refuses connections. The request never left.
    #[error("could not be reached")]
    Unreachable,
    /// A time-out, a 5xx or an unreadable reply: a write may or may not have happened.
    #[error("gave no usable answer")]
    NoAnswer,
    /// A write never left, because a step before it got no usable answer. Retried like `NoAnswer`. Never for a read.
    #[error("gave no usable answer before the write was sent")]
    NotSent,
    /// Nothing was done. Holds the wait that was asked for, if any.
    #[error("is limiting the rate of requests")]
    Throttled(Option<Duration>),
    #[error("says the plan's quota of documents is spent")]
    Quota,
    #[error("refused the request")]
    Refused,
    #[error("refused a date earlier than the last one of the series")]
    DateBehindSeries,
    #[error("has no such record")]
    NotFound,
}

/// It does not implement `std::error::Error`, so `?` cannot hide it in an `anyhow::Error`.
#[derive(Clone)]
pub struct Failure {
    pub service: Service,
    pub cause: Cause,
    /// The service's own words. They can quote a buyer, so they are sealed when stored and never logged.
    pub detail: String,
}

impl Failure {
    pub fn new(service: Service, cause: Cause, detail: impl Into<String>) -> Self {
        Self { service, cause, detail: detail.into().chars().take(MAX_DETAIL_CHARS).collect() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.service, self.cause)
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// Has no `Debug`: its address and headers carry credentials.
pub struct Request {
    pub service: Service,
    pub method: &'static str,
    pub url: Url,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    /// In place of the transport's own limit.
    pub timeout: Option<Duration>,
}

impl Request {
    pub fn new(service: Service, method: &'static str, url: Url) -> Self {
        Self { service, method, url, headers: Vec::new(), body: Vec::new(), timeout: None }
    }

    pub fn within(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn body(mut self, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        self.header("Content-Type", content_type)
    }

    pub fn form(self, fields: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.body("application/x-www-form-urlencoded", body)
    }
}

pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// Its place among the large replies in memory.
    _permit: Option<Permit>,
}

impl Response {
    pub fn new(status: u16, headers: Vec<(String, String)>, body: Vec<u8>) -> Self {
        Self { status, headers, body, _permit: None }
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// When it was sent, by the sender's clock.
    pub fn date(&self) -> Option<Timestamp> {
        Some(jiff::fmt::rfc2822::parse(self.header("Date")?).ok()?.timestamp())
    }

    /// Whether the body is markup. The APIs answer in JSON, so that comes from a firewall or a gateway.
    pub fn is_web_page(&self) -> bool {
        self.body.trim_ascii_start().starts_with(b"<")
    }

    /// `Retry-After`, which is either seconds or a date.
    pub fn retry_after(&self, now: Timestamp) -> Option<Duration> {
        let text = self.header("Retry-After")?.trim();
        let wait = match text.parse() {
            Ok(seconds) => Duration::from_secs(seconds),
            Err(_) => {
                let until = jiff::fmt::rfc2822::parse(text).ok()?.timestamp();
                until.duration_since(now).try_into().ok()?
            }
        };
        Some(wait.min(MAX_RETRY_AFTER))
    }
}

/// Carries one request. Any status is a `Response`; only `Unreachable`, `NotSent` and `NoAnswer` are failures here.
pub trait Transport: Send + Sync {
    fn send(&self, request: Request) -> Result<Response, Failure>;
}

pub struct Http {
    agent: ureq::Agent,
    replies: Replies,
}

impl Http {
    pub fn new(timeout: Duration) -> Self {
        let config = ureq::Agent::config_builder()
            .timeout_global(Some(timeout))
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .input_buffer_size(32 * 1024)
            .output_buffer_size(16 * 1024)
            .max_idle_connections(128)
            .max_idle_connections_per_host(64)
            .user_agent(concat!("Faturista/", env!("CARGO_PKG_VERSION")));
        let connector = BeforeSending(DefaultConnector::default());
        let resolver = BeforeSending(DefaultResolver::default());
        let agent = ureq::Agent::with_parts(config.build(), connector, resolver);
        Self { agent, replies: Replies::new(timeout) }
    }

    fn run(
        &self,
        mut request: ureq::http::Request<impl ureq::AsSendBody>,
        timeout: Option<Duration>,
    ) -> Result<ureq::http::Response<ureq::Body>, ureq::Error> {
        if timeout.is_some() {
            request = self.agent.configure_request(request).timeout_global(timeout).build();
        }
        self.agent.run(request)
    }

    fn exchange(&self, request: Request) -> Result<Response, ureq::Error> {
        let mut builder = ureq::http::Request::builder().method(request.method).uri(request.url.as_str());
        for (name, value) in request.headers {
            builder = builder.header(name, value);
        }
        let reply = match request.method {
            "GET" | "DELETE" => self.run(builder.body(())?, request.timeout)?,
            _ => self.run(builder.body(request.body)?, request.timeout)?,
        };
        let (head, body) = reply.into_parts();
        let headers = head
            .headers
            .iter()
            .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()));
        let status = head.status.as_u16();
        if !head.status.is_success() {
            // An error's status and start say all that matters, however long its page is.
            let start = self.replies.read_start(body.into_reader())?;
            return Ok(Response::new(status, headers.collect(), start));
        }
        let length = body.content_length();
        let (body, permit) = self.replies.read(body.into_reader(), length)?;
        Ok(Response { status, headers: headers.collect(), body, _permit: permit })
    }
}

impl From<ReplyError> for ureq::Error {
    fn from(error: ReplyError) -> Self {
        match error {
            ReplyError::TooLarge => Self::BodyExceedsLimit(MAX_REPLY_BYTES as u64),
            ReplyError::NoRoom => Self::Timeout(ureq::Timeout::RecvBody),
            ReplyError::Io(error) => error.into(),
        }
    }
}

impl Transport for Http {
    fn send(&self, request: Request) -> Result<Response, Failure> {
        let service = request.service;
        let is_write = request.method != "GET";
        self.exchange(request).map_err(|error| failure_of(service, is_write, &error))
    }
}

/// A page of this server itself. Its address holds no secret, so the error keeps ureq's own text.
pub fn read_own_page(url: &str, timeout: Duration) -> anyhow::Result<String> {
    let config = ureq::Agent::config_builder().timeout_global(Some(timeout)).max_redirects(0).proxy(None);
    let mut response = config.build().new_agent().get(url).call()?;
    Ok(response.body_mut().read_to_string()?)
}

/// Never uses ureq's own message, which can quote an address that has a key in it.
fn failure_of(service: Service, is_write: bool, error: &ureq::Error) -> Failure {
    use ureq::Error;

    let (error, cause) = match NeverSent::inside(error) {
        Some(inner) if is_write => (inner, Cause::NotSent),
        Some(inner) => (inner, Cause::NoAnswer),
        None => (error, Cause::NoAnswer),
    };
    match error {
        Error::HostNotFound => Failure::new(service, Cause::Unreachable, "host not found"),
        Error::ConnectionFailed => Failure::new(service, Cause::Unreachable, "connection failed"),
        Error::Io(error) if error.kind() == ErrorKind::ConnectionRefused => {
            Failure::new(service, Cause::Unreachable, "connection refused")
        }
        Error::Io(error) => Failure::new(service, cause, error.to_string()),
        Error::BodyExceedsLimit(_) => {
            Failure::new(service, cause, format!("the reply is over {} MiB", MAX_REPLY_BYTES / MEBIBYTE))
        }
        Error::Timeout(_) => Failure::new(service, cause, "timed out"),
        _ => Failure::new(service, cause, "the HTTP exchange broke off"),
    }
}

/// An error in resolving the name, connecting or the TLS handshake.
#[derive(Debug, thiserror::Error)]
#[error("the request was never sent")]
struct NeverSent(ureq::Error);

impl NeverSent {
    fn wrap(error: ureq::Error) -> ureq::Error {
        ureq::Error::Other(Box::new(Self(error)))
    }

    fn inside(error: &ureq::Error) -> Option<&ureq::Error> {
        let ureq::Error::Other(other) = error else { return None };
        Some(&other.downcast_ref::<Self>()?.0)
    }
}

/// Marks the errors of ureq's resolver and connector, which otherwise look like those of a lost reply.
#[derive(Debug)]
struct BeforeSending<T>(T);

impl<T: Resolver> Resolver for BeforeSending<T> {
    fn resolve(
        &self,
        uri: &ureq::http::Uri,
        config: &ureq::config::Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        self.0.resolve(uri, config, timeout).map_err(NeverSent::wrap)
    }
}

impl<T: Connector> Connector for BeforeSending<T> {
    type Out = T::Out;

    fn connect(&self, details: &ConnectionDetails, chained: Option<()>) -> Result<Option<T::Out>, ureq::Error> {
        self.0.connect(details, chained).map_err(NeverSent::wrap)
    }
}

/// A JSON number or numeric string, read from its digits and not through a float.
pub fn decimal(value: &Value) -> Option<Decimal> {
    let digits = match value {
        Value::Number(number) => number.to_string(),
        Value::String(text) => text.trim().to_owned(),
        _ => return None,
    };
    let number = Decimal::from_str(&digits).or_else(|_| Decimal::from_scientific(&digits)).ok()?;
    Some(number.normalize())
}

/// A JSON string with something in it, trimmed.
pub fn text(value: &Value) -> Option<String> {
    let text = value.as_str()?.trim();
    (!text.is_empty()).then(|| text.to_owned())
}

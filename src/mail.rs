//! The firm's mail server: its settings, and sending plain text through it.

use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::client::{Certificate, Tls, TlsParameters};
use lettre::transport::smtp::extension::ClientId;
use lettre::{Address, Message, SmtpTransport, Transport};
use serde::{Deserialize, Serialize};

use crate::fiscal::text;
use crate::refusal::Refusal;
use crate::vault::{Secret, random_token};

const MAX_SETTING_BYTES: usize = 500;
/// The status codes with which Microsoft 365 refuses a password, also a right one while such logins are turned off.
const MICROSOFT_LOGIN_CODES: [&str; 2] = ["5.7.139", "5.7.30"];

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::EnumIter,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Security {
    #[default]
    Starttls,
    Tls,
    /// Only for a relay on this machine.
    None,
}

impl Security {
    pub fn usual_port(self) -> u16 {
        match self {
            Self::Starttls => 587,
            Self::Tls => 465,
            Self::None => 25,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Smtp {
    pub host: String,
    pub port: u16,
    pub security: Security,
    /// Empty for a server that asks for no login.
    pub username: String,
    pub password: Secret,
    /// The sender's address.
    pub from: String,
}

pub struct Email {
    /// The name shown beside the sender's address.
    pub sender: String,
    pub to: String,
    pub subject: String,
    pub body: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum DeliveryOutcome {
    /// Not sent: no connection, no login, or the server asked for patience.
    Deferred,
    /// Not sent, and the server will not take this letter however often it is asked.
    Refused,
    /// The exchange broke off, perhaps after the server had taken the letter.
    Unknown,
}

pub struct Undelivered {
    pub outcome: DeliveryOutcome,
    /// The server's own words. Those about a letter can quote its recipient.
    pub detail: String,
}

impl Undelivered {
    fn new(outcome: DeliveryOutcome, detail: impl ToString) -> Self {
        Self { outcome, detail: text::fit(&text::clean(&detail.to_string()), 300) }
    }

    pub fn is_microsoft_refusing_the_login(&self) -> bool {
        self.detail.split(' ').any(|word| MICROSOFT_LOGIN_CODES.contains(&word))
    }
}

impl Smtp {
    pub const NAME: &str = "smtp";

    pub fn check(&self) -> Result<(), Refusal> {
        let address = self.host.parse::<IpAddr>();
        let is_local = address.as_ref().map_or(self.host == "localhost", IpAddr::is_loopback);
        let is_name = !self.host.is_empty() && self.host.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c));
        let texts = [&self.host, &self.username, &self.from, self.password.expose()];
        if texts.iter().any(|text| text.len() > MAX_SETTING_BYTES) {
            return Err(Refusal::SmtpTooLong);
        }
        let faults = [
            (address.is_err() && !is_name, Refusal::SmtpHostInvalid),
            (self.port == 0, Refusal::SmtpPortInvalid),
            (self.security == Security::None && !is_local, Refusal::SmtpUnencrypted),
            (self.from.parse::<Address>().is_err(), Refusal::SmtpFromInvalid),
            (self.username.is_empty() != self.password.is_empty(), Refusal::SmtpLoginIncomplete),
        ];
        let fault = faults.into_iter().find(|(is_fault, _)| *is_fault);
        fault.map_or(Ok(()), |(_, refusal)| Err(refusal))
    }

    /// Connects and logs in once, so that an outage is known before any letter's fate can be in doubt.
    /// `root` is a certificate to trust beside those of the public authorities.
    pub fn open(&self, timeout: Duration, root: Option<&Path>) -> Result<Mailer, Undelivered> {
        let deferred = |error: lettre::transport::smtp::Error| Undelivered::new(DeliveryOutcome::Deferred, error);
        let from: Address = self.from.parse().map_err(|error| Undelivered::new(DeliveryOutcome::Deferred, error))?;
        let tls = self.tls(root).map_err(|error| Undelivered::new(DeliveryOutcome::Deferred, format!("{error:#}")))?;
        let mut builder = SmtpTransport::builder_dangerous(&self.host)
            .tls(tls)
            .port(self.port)
            .timeout(Some(timeout))
            .hello_name(ClientId::Domain(from.domain().to_owned()));
        if !self.username.is_empty() {
            builder = builder.credentials(Credentials::new(self.username.clone(), self.password.expose().to_owned()));
        }
        let transport = builder.build();
        match transport.test_connection().map_err(deferred)? {
            true => Ok(Mailer { transport, from }),
            false => Err(Undelivered::new(DeliveryOutcome::Deferred, "the server closed the connection")),
        }
    }

    fn tls(&self, root: Option<&Path>) -> anyhow::Result<Tls> {
        match self.security {
            Security::Starttls => Ok(Tls::Required(self.tls_parameters(root)?)),
            Security::Tls => Ok(Tls::Wrapper(self.tls_parameters(root)?)),
            Security::None => Ok(Tls::None),
        }
    }

    fn tls_parameters(&self, root: Option<&Path>) -> anyhow::Result<TlsParameters> {
        let mut parameters = TlsParameters::builder(self.host.clone());
        if let Some(root) = root {
            let cannot_read = || format!("cannot read the certificate {}", root.display());
            let pem = std::fs::read(root).with_context(cannot_read)?;
            parameters = parameters.add_root_certificate(Certificate::from_pem(&pem).with_context(cannot_read)?);
        }
        Ok(parameters.build()?)
    }
}

/// A mail server that has just answered.
pub struct Mailer {
    transport: SmtpTransport,
    from: Address,
}

impl Mailer {
    pub fn send(&self, email: &Email) -> Result<(), Undelivered> {
        let to: Address = email.to.trim().parse().map_err(|error| Undelivered::new(DeliveryOutcome::Refused, error))?;
        let message = Message::builder()
            .from(Mailbox::new(Some(text::clean(&email.sender)), self.from.clone()))
            .to(to.into())
            .subject(text::clean(&email.subject))
            .message_id(Some(format!("<{}@{}>", &random_token()[..32], self.from.domain())))
            .header(ContentType::TEXT_PLAIN)
            .body(email.body.clone())
            .map_err(|error| Undelivered::new(DeliveryOutcome::Refused, error))?;
        self.transport.send(&message).map(drop).map_err(|error| match error {
            _ if error.is_transient() => Undelivered::new(DeliveryOutcome::Deferred, error),
            _ if error.is_permanent() || error.is_client() => Undelivered::new(DeliveryOutcome::Refused, error),
            _ => Undelivered::new(DeliveryOutcome::Unknown, error),
        })
    }
}

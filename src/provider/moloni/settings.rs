//! A Moloni company's settings, and their form.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use url::Url;

use super::Moloni;
use crate::provider::account_settings::AccountSettings;
use crate::provider::form::{self, form_field};
use crate::provider::{Field, Provider, ProviderDeps, ProviderForm, hosts, reply};
use crate::refusal::Refusal;
use crate::vault::{Secret, split_by_type};

pub const DOMAINS: &[&str] = &["moloni.pt"];
pub const COMPANY_ID: &str = "company_id";
/// Every login can open it, and its documents have no fiscal value.
pub const DEMONSTRATION_COMPANY: u64 = 5;
const API_HOST: &str = "https://api.moloni.pt";
const API_URL: &str = "https://api.moloni.pt/v1";
const SITE: &str = "https://www.moloni.pt";

pub const FORM: ProviderForm = ProviderForm {
    key: "moloni",
    title: "Moloni",
    fields: &[
        form_field!(Settings, company_id).chosen(),
        form_field!(Settings, client_id),
        form_field!(Settings, client_secret),
        form_field!(Settings, redirect_uri),
        form_field!(Settings, api_url).optional(API_URL).advanced(),
        form_field!(Settings, refresh_token).optional("").advanced(),
        Field::REQUESTS_PER_MINUTE,
        Field::TEST_ACCOUNT,
    ],
    // Moloni answers 429 at some pace that it does not publish.
    max_requests_per_minute: 60.0,
    access_lapses_when_idle: true,
    parse: form::parse_as::<Settings>,
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(default = "api_url", deserialize_with = "hosts::deserialize_base")]
    pub api_url: String,
    pub client_id: String,
    #[serde(default)]
    pub client_secret: Secret,
    /// Needed only to authorise in a browser. We never call it.
    #[serde(default)]
    pub redirect_uri: String,
    /// `None` until a person has chosen one.
    #[serde(default, deserialize_with = "typed_id")]
    pub company_id: Option<u64>,
    /// In place of authorising in a browser. It is spent by its first use.
    #[serde(default)]
    pub refresh_token: Secret,
}

split_by_type!(Settings { api_url, client_id, client_secret, redirect_uri, company_id, refresh_token });

impl Settings {
    /// The page where a person signs in and consents.
    pub fn consent_page(&self) -> Option<String> {
        let origin = Url::parse(&self.api_url).ok()?.origin().ascii_serialization();
        let site = if origin == API_HOST { SITE } else { &origin };
        Some(format!("{site}/ac/root/oauth/"))
    }
}

impl AccountSettings for Settings {
    fn check_hosts(&self, extra_hosts: &[String]) -> Result<(), Refusal> {
        hosts::allowed(&self.api_url, DOMAINS, extra_hosts).map_err(|refusal| refusal.in_field("api_url"))?;
        Ok(())
    }

    fn check_values(&self) -> Result<(), Refusal> {
        if self.company_id == Some(DEMONSTRATION_COMPANY) {
            return Err(Refusal::ProviderCompanyIsDemonstration.in_field(COMPANY_ID));
        }
        if !self.redirect_uri.is_empty() && !Url::parse(&self.redirect_uri).is_ok_and(|url| url.has_host()) {
            return Err(Refusal::ProviderCallbackInvalid.in_field("redirect_uri"));
        }
        Ok(())
    }

    /// The API has no routes outside a version.
    fn tidy(&mut self) {
        if Url::parse(&self.api_url).is_ok_and(|url| url.path() == "/") {
            self.api_url.push_str("/v1");
        }
    }

    fn has_credentials(&self) -> bool {
        !self.client_secret.is_empty()
    }

    fn lacks_choice(&self) -> bool {
        self.company_id.is_none()
    }

    fn account_hint(&self) -> String {
        let company = self.company_id.map_or_else(|| self.client_id.clone(), |id| id.to_string());
        format!("{}:{}:{company}", FORM.key, self.api_url)
    }

    fn open(&self, deps: ProviderDeps) -> Box<dyn Provider> {
        Box::new(Moloni::new(self.clone(), deps))
    }
}

fn api_url() -> String {
    API_URL.to_owned()
}

/// A JSON number, or its digits as text.
fn typed_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    let typed = Value::deserialize(deserializer)?;
    match reply::id(&typed).and_then(|id| id.parse().ok()) {
        Some(id) if id > 0 => Ok(Some(id)),
        _ => Err(D::Error::custom("`company_id` must be the company's number in Moloni, such as 4001")),
    }
}

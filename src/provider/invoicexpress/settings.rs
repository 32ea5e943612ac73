//! An InvoiceXpress account's settings, and their form.

use serde::{Deserialize, Deserializer};
use url::{Position, Url};

use super::InvoiceXpress;
use crate::provider::account_settings::AccountSettings;
use crate::provider::form::{self, form_field};
use crate::provider::{Field, Provider, ProviderDeps, ProviderForm, hosts};
use crate::refusal::Refusal;
use crate::vault::{Secret, split_by_type};

const DOMAIN: &str = "invoicexpress.com";
pub const DOMAINS: &[&str] = &[DOMAIN];
/// What follows an account's name in the host of its API.
const API_DOMAIN: &str = "app.invoicexpress.com";
/// What follows it in the addresses that people see. These hosts are not known to serve the API.
const BROWSER_DOMAINS: &[&str] = &["web.invoicexpress.com", DOMAIN];
/// The first labels of InvoiceXpress's own hosts, which name no account.
const SHARED_NAMES: &[&str] = &["www", "web", "app", "api"];
/// The documented limit of a paid account.
const MAX_REQUESTS_PER_MINUTE: f64 = 780.0;

pub const FORM: ProviderForm = ProviderForm {
    key: "invoicexpress",
    title: "InvoiceXpress",
    fields: &[
        form_field!(Settings, url),
        form_field!(Settings, api_key),
        Field::REQUESTS_PER_MINUTE,
        Field::TEST_ACCOUNT,
    ],
    max_requests_per_minute: MAX_REQUESTS_PER_MINUTE,
    access_lapses_when_idle: false,
    parse: form::parse_as::<Settings>,
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(deserialize_with = "account_url")]
    pub url: String,
    #[serde(default)]
    pub api_key: Secret,
}

split_by_type!(Settings { url, api_key });

impl Settings {
    /// Tells this account from every other. Each has a host name of its own.
    pub fn account(&self) -> String {
        format!("{}:{}", FORM.key, self.url)
    }
}

impl AccountSettings for Settings {
    fn check_hosts(&self, extra_hosts: &[String]) -> Result<(), Refusal> {
        check_address(&self.url, extra_hosts).map_err(|refusal| refusal.in_field("url"))
    }

    /// It says nothing of a host that the operator has listed.
    fn documented_limit(&self) -> Option<f64> {
        hosts::domain_of(&Url::parse(&self.url).ok()?, DOMAINS)?;
        Some(MAX_REQUESTS_PER_MINUTE)
    }

    fn has_credentials(&self) -> bool {
        !self.api_key.is_empty()
    }

    fn account_hint(&self) -> String {
        self.account()
    }

    fn open(&self, deps: ProviderDeps) -> Box<dyn Provider> {
        Box::new(InvoiceXpress::new(self.clone(), deps))
    }
}

/// The API's address, from the account's name or from whichever of its pages was open. Another host keeps its path.
fn account_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let typed = String::deserialize(deserializer)?;
    if is_account_name(&typed) {
        return Ok(api_address(&typed.to_lowercase()));
    }
    let address = hosts::base(&typed);
    let Ok(url) = Url::parse(&address) else { return Ok(address) };
    if hosts::domain_of(&url, DOMAINS).is_none() {
        return Ok(address);
    }
    match name_and_domain(&url) {
        Some((name, domain)) if BROWSER_DOMAINS.contains(&domain) && hosts::is_plain_https(&url) => {
            Ok(api_address(name))
        }
        _ => Ok(url[..Position::BeforePath].to_owned()),
    }
}

fn is_account_name(text: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-' || letter == '_')
}

fn api_address(name: &str) -> String {
    format!("https://{name}.{API_DOMAIN}")
}

fn name_and_domain(url: &Url) -> Option<(&str, &str)> {
    url.domain()?.split_once('.')
}

fn check_address(address: &str, extra_hosts: &[String]) -> Result<(), Refusal> {
    if address == format!("https://{DOMAIN}") {
        return Err(Refusal::ProviderAccountUnnamed);
    }
    let url = hosts::allowed(address, DOMAINS, extra_hosts)?;
    let names_an_account =
        name_and_domain(&url).is_some_and(|(name, domain)| domain == API_DOMAIN && !SHARED_NAMES.contains(&name));
    if !names_an_account && !hosts::is_listed(&url, extra_hosts) {
        return Err(Refusal::ProviderAccountUnnamed);
    }
    Ok(())
}

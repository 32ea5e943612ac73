//! An InvoiceXpress account's settings, and their form.

use serde::{Deserialize, Deserializer};
use url::{Position, Url};

use super::InvoiceXpress;
use crate::provider::connection::AccountSettings;
use crate::provider::form::{self, form_field};
use crate::provider::{Field, Provider, ProviderDeps, ProviderForm, hosts};
use crate::refusal::Refusal;
use crate::vault::{Secret, split_by_type};

pub const DOMAINS: &[&str] = &["invoicexpress.com"];

pub const FORM: ProviderForm = ProviderForm {
    key: "invoicexpress",
    title: "InvoiceXpress",
    fields: &[
        form_field!(Settings, url),
        form_field!(Settings, api_key),
        Field::REQUESTS_PER_MINUTE,
        Field::TEST_ACCOUNT,
    ],
    // The documented limit of a paid account.
    max_requests_per_minute: 780.0,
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
        hosts::allowed(&self.url, DOMAINS, extra_hosts)?;
        Ok(())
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

/// Drops the path, because people copy the address from whichever page is open. Another host keeps its path.
fn account_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let address = hosts::deserialize_base(deserializer)?;
    match Url::parse(&address) {
        Ok(url) if hosts::domain_of(&url, DOMAINS).is_some() => Ok(url[..Position::BeforePath].to_owned()),
        _ => Ok(address),
    }
}

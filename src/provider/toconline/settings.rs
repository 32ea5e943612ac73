//! A TOConline company's settings, and their form.

use serde::Deserialize;
use url::Url;

use super::TocOnline;
use crate::provider::account_settings::AccountSettings;
use crate::provider::form::{self, form_field};
use crate::provider::{Field, Provider, ProviderDeps, ProviderForm, hosts};
use crate::refusal::Refusal;
use crate::vault::{Secret, split_by_type};

pub const DOMAINS: &[&str] = &["toconline.pt", "business-pt.cegid.cloud"];
/// What TOConline registers for a new integrator. We never call it.
const PRESET_REDIRECT_URI: &str = "https://oauth.pstmn.io/v1/callback";

pub const FORM: ProviderForm = ProviderForm {
    key: "toconline",
    title: "TOConline",
    fields: &[
        form_field!(Settings, api_url),
        form_field!(Settings, oauth_url),
        form_field!(Settings, client_id),
        form_field!(Settings, client_secret),
        form_field!(Settings, redirect_uri).optional(PRESET_REDIRECT_URI),
        Field::REQUESTS_PER_MINUTE,
        Field::TEST_ACCOUNT,
    ],
    // No limit is documented, nor whether exceeding one gives a 429 or a ban.
    max_requests_per_minute: 120.0,
    access_lapses_when_idle: false,
    parse: form::parse_as::<Settings>,
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(deserialize_with = "hosts::deserialize_base")]
    pub api_url: String,
    #[serde(deserialize_with = "hosts::deserialize_base")]
    pub oauth_url: String,
    pub client_id: String,
    #[serde(default)]
    pub client_secret: Secret,
    #[serde(default = "preset_redirect_uri")]
    pub redirect_uri: String,
}

split_by_type!(Settings { api_url, oauth_url, client_id, client_secret, redirect_uri });

impl Settings {
    /// Names an account by its company id or client id. The numbered hosts of one domain share those ids.
    pub fn account(&self, id: &str) -> String {
        let url = Url::parse(&self.api_url).ok();
        let domain = url.and_then(|url| hosts::domain_of(&url, DOMAINS));
        format!("{}:{}:{id}", FORM.key, domain.unwrap_or(&self.api_url))
    }
}

impl AccountSettings for Settings {
    fn check_hosts(&self, extra_hosts: &[String]) -> Result<(), Refusal> {
        hosts::allowed(&self.api_url, DOMAINS, extra_hosts).map_err(|refusal| refusal.in_field("api_url"))?;
        hosts::allowed(&self.oauth_url, DOMAINS, extra_hosts).map_err(|refusal| refusal.in_field("oauth_url"))?;
        Ok(())
    }

    /// The two addresses are easily pasted into each other's field.
    fn tidy(&mut self) {
        if self.api_url.ends_with("/oauth") && !self.oauth_url.ends_with("/oauth") {
            std::mem::swap(&mut self.api_url, &mut self.oauth_url);
        }
    }

    fn has_credentials(&self) -> bool {
        !self.client_secret.is_empty()
    }

    fn account_hint(&self) -> String {
        self.account(&self.client_id)
    }

    fn open(&self, deps: ProviderDeps) -> Box<dyn Provider> {
        Box::new(TocOnline::new(self.clone(), deps))
    }
}

fn preset_redirect_uri() -> String {
    PRESET_REDIRECT_URI.to_owned()
}

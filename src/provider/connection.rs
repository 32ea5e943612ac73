//! A company's settings for its provider, and the adapter that they open.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::{Number, Value};

use super::invoicexpress::{self, InvoiceXpress};
use super::toconline::{self, TocOnline};
use super::{Provider, ProviderDeps, hosts};
use crate::fiscal::money;
use crate::refusal::Refusal;
use crate::vault::Secret;

/// The keys of a `Connection` whose values are stored apart and never shown.
pub const SECRET_KEYS: &[&str] = &["api_key", "client_secret"];

/// Trial accounts allow 40.
const INVOICEXPRESS_RATE: &str = "36";
const TOCONLINE_RATE: &str = "120";
const PRESET_REDIRECT_URI: &str = "https://oauth.pstmn.io/v1/callback";

/// A provider and its form. The words are `provider-help-{key}` and `provider-field-{key}-{name}`, with `-hint`.
#[derive(Debug)]
pub struct ProviderForm {
    pub key: &'static str,
    pub title: &'static str,
    pub fields: &'static [Field],
}

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    pub secret: bool,
    /// Holds true or false. Every other field takes text.
    pub checkbox: bool,
    /// Empty when there is none.
    pub default: &'static str,
    pub required: bool,
}

const fn required(name: &'static str) -> Field {
    Field { name, secret: false, checkbox: false, default: "", required: true }
}

const fn optional(name: &'static str, default: &'static str) -> Field {
    Field { default, required: false, ..required(name) }
}

const TEST_ACCOUNT: Field = Field { checkbox: true, ..optional("test_account", "") };

pub const PROVIDER_FORMS: &[ProviderForm] = &[INVOICEXPRESS, TOCONLINE];

const INVOICEXPRESS: ProviderForm = ProviderForm {
    key: "invoicexpress",
    title: "InvoiceXpress",
    fields: &[
        required("url"),
        Field { secret: true, ..required("api_key") },
        optional("requests_per_minute", INVOICEXPRESS_RATE),
        TEST_ACCOUNT,
    ],
};

const TOCONLINE: ProviderForm = ProviderForm {
    key: "toconline",
    title: "TOConline",
    fields: &[
        required("api_url"),
        required("oauth_url"),
        required("client_id"),
        Field { secret: true, ..required("client_secret") },
        optional("redirect_uri", PRESET_REDIRECT_URI),
        optional("requests_per_minute", TOCONLINE_RATE),
        TEST_ACCOUNT,
    ],
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(remote = "Self", tag = "kind", rename_all = "lowercase")]
pub enum Connection {
    InvoiceXpress(InvoiceXpressSettings),
    TocOnline(TocOnlineSettings),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InvoiceXpressSettings {
    #[serde(deserialize_with = "typed_account_url")]
    pub(super) url: String,
    #[serde(default)]
    pub(super) api_key: Secret,
    #[serde(default, deserialize_with = "typed_number", skip_serializing_if = "Option::is_none")]
    requests_per_minute: Option<Number>,
    #[serde(default)]
    test_account: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TocOnlineSettings {
    #[serde(deserialize_with = "typed_url")]
    pub(super) api_url: String,
    #[serde(deserialize_with = "typed_url")]
    pub(super) oauth_url: String,
    pub(super) client_id: String,
    #[serde(default)]
    pub(super) client_secret: Secret,
    #[serde(default = "preset_redirect_uri")]
    pub(super) redirect_uri: String,
    #[serde(default, deserialize_with = "typed_number", skip_serializing_if = "Option::is_none")]
    requests_per_minute: Option<Number>,
    #[serde(default)]
    test_account: bool,
}

impl Connection {
    /// Refuses what can be seen to be wrong without asking the provider.
    pub fn check(&self, extra_hosts: &[String]) -> Result<(), Refusal> {
        match self {
            Self::InvoiceXpress(settings) => {
                hosts::allowed(&settings.url, invoicexpress::DOMAINS, extra_hosts)?;
            }
            Self::TocOnline(settings) => {
                hosts::allowed(&settings.api_url, toconline::DOMAINS, extra_hosts)?;
                hosts::allowed(&settings.oauth_url, toconline::DOMAINS, extra_hosts)?;
            }
        }
        if self.requests_per_minute() <= 0.0 {
            return Err(Refusal::ProviderRateInvalid { value: self.requests_per_minute().to_string() });
        }
        Ok(())
    }

    pub fn has_credentials(&self) -> bool {
        match self {
            Self::InvoiceXpress(settings) => !settings.api_key.is_empty(),
            Self::TocOnline(settings) => !settings.client_secret.is_empty(),
        }
    }

    pub fn kind(&self) -> &'static ProviderForm {
        match self {
            Self::InvoiceXpress(_) => &INVOICEXPRESS,
            Self::TocOnline(_) => &TOCONLINE,
        }
    }

    pub fn title(&self) -> &'static str {
        self.kind().title
    }

    pub fn test_account(&self) -> bool {
        match self {
            Self::InvoiceXpress(settings) => settings.test_account,
            Self::TocOnline(settings) => settings.test_account,
        }
    }

    pub fn requests_per_minute(&self) -> f64 {
        let (chosen, default) = match self {
            Self::InvoiceXpress(settings) => (&settings.requests_per_minute, INVOICEXPRESS_RATE),
            Self::TocOnline(settings) => (&settings.requests_per_minute, TOCONLINE_RATE),
        };
        chosen.as_ref().and_then(Number::as_f64).unwrap_or_else(|| default.parse().expect("a number"))
    }

    /// Equal for two companies exactly when their settings alone show one provider account.
    pub fn account_hint(&self) -> String {
        match self {
            Self::InvoiceXpress(settings) => invoicexpress::account(settings),
            Self::TocOnline(settings) => toconline::account(settings, &settings.client_id),
        }
    }

    /// Makes no call. The adapter is meant to be kept, and shared by threads.
    pub fn open(&self, deps: ProviderDeps) -> Box<dyn Provider> {
        match self {
            Self::InvoiceXpress(settings) => Box::new(InvoiceXpress::new(settings.clone(), deps)),
            Self::TocOnline(settings) => Box::new(TocOnline::new(settings.clone(), deps)),
        }
    }
}

impl Serialize for Connection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Connection {
    /// Text is trimmed, and a blank counts as absent.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut fields = serde_json::Map::deserialize(deserializer)?;
        for (key, value) in &mut fields {
            match value {
                Value::String(text) if key == "kind" => *text = text.to_lowercase().split_whitespace().collect(),
                Value::String(text) => *text = text.trim().to_owned(),
                // serde's own complaint would quote the value.
                Value::Number(_) if SECRET_KEYS.contains(&key.as_str()) => *value = value.to_string().into(),
                _ => {}
            }
        }
        fields.retain(|_, value| !value.is_null() && value != "");
        Self::deserialize(Value::Object(fields)).map_err(D::Error::custom)
    }
}

fn preset_redirect_uri() -> String {
    PRESET_REDIRECT_URI.to_owned()
}

fn typed_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    String::deserialize(deserializer).map(|typed| hosts::base(&typed))
}

/// People copy an account's address from whichever of its pages is open.
fn typed_account_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let address = typed_url(deserializer)?;
    let page = url::Url::parse(&address).ok().filter(|url| hosts::domain_of(url, invoicexpress::DOMAINS).is_some());
    Ok(page.and_then(|page| page.join("/").ok()).map_or(address, |root| hosts::base(root.as_str())))
}

fn typed_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Number>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Number(number) => Ok(Some(number)),
        other => {
            let typed = other.as_str().map_or_else(|| other.to_string(), str::to_owned);
            let number = money::parse_number(&typed).map_err(D::Error::custom)?;
            number.to_string().parse().map(Some).map_err(D::Error::custom)
        }
    }
}

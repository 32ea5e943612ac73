//! A company's settings and the Connect platform's, as JSON in and out, with the secrets kept apart.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json::{read, read_rest};
use crate::fiscal::{Policy, text};
use crate::provider::{self, Connection};
use crate::refusal::Refusal;
use crate::stripe::Access;
use crate::vault::Secret;

const STRIPE_SECRET_KEYS: &[&str] = &["api_key", "webhook_secrets"];
/// The keys that are not the policy's.
const OWN_KEYS: [&str; 7] = ["slug", "name", "active", "reviewer", "buyer_notices", "stripe", "provider"];
const MAX_SLUG_CHARS: usize = 40;
const MAX_NAME_CHARS: usize = 200;

#[derive(Clone, Debug, Serialize)]
pub struct Settings {
    pub slug: String,
    pub name: String,
    /// While false, events are kept and nothing is sent to the provider.
    pub active: bool,
    /// The e-mail address of the person who looks after the company, and gets its alerts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewer: Option<String>,
    /// Write to a buyer whose renewal failed or needs 3-D Secure.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub buyer_notices: bool,
    pub stripe: StripeSettings,
    /// Absent only while the company is being set up.
    pub provider: Option<Connection>,
    #[serde(flatten)]
    pub policy: Policy,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct StripeSettings {
    pub api_key: Secret,
    pub webhook_secrets: Vec<Secret>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connect_account: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Platform {
    pub api_key: Secret,
    pub webhook_secrets: Vec<Secret>,
    pub client_id: Option<String>,
}

fn check_stripe(key: &Secret, webhook_secrets: &[Secret]) -> Result<(), Refusal> {
    if !key.is_empty() && (Access { key: key.clone(), account: None }.live().is_none() || !is_one_word(key)) {
        return Err(Refusal::StripeKeyInvalid);
    }
    let usable = |secret: &Secret| secret.expose().strip_prefix("whsec_").is_some_and(|rest| !rest.is_empty());
    if webhook_secrets.iter().all(|secret| usable(secret) && is_one_word(secret)) {
        Ok(())
    } else {
        Err(Refusal::WebhookSecretInvalid)
    }
}

fn is_one_word(secret: &Secret) -> bool {
    secret.expose().bytes().all(|byte| byte.is_ascii_graphic())
}

impl StripeSettings {
    pub fn is_connect(&self) -> bool {
        self.connect_account.is_some()
    }

    pub fn access(&self, platform: Option<&Platform>) -> Access {
        match &self.connect_account {
            None => Access { key: self.api_key.clone(), account: None },
            Some(_) => Access {
                key: platform.map(|platform| platform.api_key.clone()).unwrap_or_default(),
                account: self.connect_account.clone(),
            },
        }
    }
}

impl Platform {
    pub const NAME: &str = "connect";

    /// An omitted secret keeps its stored value.
    pub fn parse(given: Value, stored: Option<&Self>) -> Result<Self, Refusal> {
        let keeps_secrets = given.get("webhook_secrets").is_none();
        let mut platform: Self = read("", given)?;
        let stored = stored.cloned().unwrap_or_default();
        if platform.api_key.is_empty() {
            platform.api_key = stored.api_key;
        }
        if keeps_secrets {
            platform.webhook_secrets = stored.webhook_secrets;
        }
        check_stripe(&platform.api_key, &platform.webhook_secrets)?;
        if platform.api_key.is_empty() { Err(Refusal::StripeKeyInvalid) } else { Ok(platform) }
    }
}

impl Settings {
    /// A company that is yet to be connected to anything.
    pub fn new(slug: &str, name: &str, policy: Policy) -> Self {
        Self {
            slug: slug.trim().to_lowercase(),
            name: text::one_line(name),
            active: false,
            reviewer: None,
            buyer_notices: false,
            stripe: StripeSettings::default(),
            provider: None,
            policy,
        }
    }

    /// Secrets that `given` omits are taken from `secrets`, as `split` left them, while they are for the same service.
    pub fn parse(mut given: Value, secrets: &Value) -> Result<Self, Refusal> {
        let kind = |part: &Value| part["kind"].as_str().map(|kind| kind.trim().to_lowercase());
        for section in ["stripe", "provider"] {
            let (part, stored) = (&mut given[section], &secrets[section]);
            if kind(part) == kind(stored) && part["connect_account"].is_null() && part.is_object() {
                for (key, secret) in stored.as_object().into_iter().flatten() {
                    if part[key].is_null() {
                        part[key] = secret.clone();
                    }
                }
            }
        }
        let mut take = |key: &str| given.as_object_mut().and_then(|all| all.remove(key)).unwrap_or_default();
        let mut text = |key: &str| Ok::<_, Refusal>(read::<Option<String>>(key, take(key))?.unwrap_or_default());
        let (slug, name, reviewer) = (text("slug")?, text("name")?, text("reviewer")?.trim().to_lowercase());
        let mut flag = |key: &str| Ok::<_, Refusal>(read::<Option<bool>>(key, take(key))?.unwrap_or(false));
        let (active, buyer_notices) = (flag("active")?, flag("buyer_notices")?);
        let mut stripe = read::<Option<StripeSettings>>("stripe", take("stripe"))?.unwrap_or_default();
        stripe.connect_account = stripe.connect_account.map(|account| account.trim().to_owned());
        let provider = read("provider", take("provider"))?;
        let reviewer = Some(reviewer).filter(|reviewer| !reviewer.is_empty());
        Ok(Self {
            active,
            reviewer,
            buyer_notices,
            stripe,
            provider,
            ..Self::new(&slug, &name, read_rest(&OWN_KEYS, given)?)
        })
    }

    /// What may be shown and stored in the clear, and the secrets.
    pub fn split(&self) -> (Value, Value) {
        let mut shown = json!(self);
        let mut secrets = json!({ "stripe": {}, "provider": { "kind": shown["provider"]["kind"] } });
        for (section, keys) in [("stripe", STRIPE_SECRET_KEYS), ("provider", provider::SECRET_KEYS)] {
            for key in keys {
                if let Some(secret) = shown[section].as_object_mut().and_then(|part| part.remove(*key)) {
                    secrets[section][key] = secret;
                }
            }
        }
        (shown, secrets)
    }

    /// Refuses what is wrong in these settings by themselves.
    pub fn check(&self, platform: Option<&Platform>, extra_hosts: &[String]) -> Result<(), Refusal> {
        let slug_letter = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        let access = self.stripe.access(platform);
        let provider = self.provider.as_ref();
        let account_invalid = self.stripe.connect_account.as_deref().is_some_and(|account| {
            !account.starts_with("acct_") || !account.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        });
        let own_secrets = !self.stripe.api_key.is_empty() || !self.stripe.webhook_secrets.is_empty();
        let faults = [
            (
                !(1..=MAX_SLUG_CHARS).contains(&self.slug.len()) || !self.slug.chars().all(slug_letter),
                Refusal::SlugInvalid,
            ),
            (self.slug == "new", Refusal::SlugReserved),
            (!(1..=MAX_NAME_CHARS).contains(&self.name.chars().count()), Refusal::NameInvalid),
            (
                self.reviewer.as_deref().is_some_and(|email| email.parse::<lettre::Address>().is_err()),
                Refusal::ReviewerInvalid,
            ),
            (account_invalid || (self.stripe.is_connect() && own_secrets), Refusal::ConnectAccountInvalid),
            (self.active && self.stripe.is_connect() && platform.is_none(), Refusal::PlatformMissing),
            (self.active && access.key.is_empty(), Refusal::StripeKeyMissing),
            (
                self.active && !self.stripe.is_connect() && self.stripe.webhook_secrets.is_empty(),
                Refusal::WebhookSecretMissing,
            ),
            (self.active && !provider.is_some_and(Connection::has_credentials), Refusal::ProviderMissing),
            (
                access.live() == Some(true) && provider.is_some_and(Connection::test_account),
                Refusal::LiveWithTestAccount,
            ),
        ];
        if let Some((_, refusal)) = faults.into_iter().find(|(is_fault, _)| *is_fault) {
            return Err(refusal);
        }
        check_stripe(&self.stripe.api_key, &self.stripe.webhook_secrets)?;
        provider.map_or(Ok(()), |provider| provider.check(extra_hosts))?;
        self.policy.check()
    }

    /// A series that both would issue in, if they had the same provider account.
    pub fn series_in_common(&self, other: &Self) -> Option<&str> {
        let mut own = self.policy.series.iter().map(|series| series.name.trim());
        own.find(|name| other.policy.has_series(name))
    }
}

//! A company's settings and the Connect platform's, as JSON in and out, with the secrets kept apart.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::json::{read, read_rest};
use crate::fiscal::{Policy, text};
use crate::provider::{Connection, ProviderForm};
use crate::refusal::Refusal;
use crate::stripe::Access;
use crate::vault::{Secret, Split, split_by_type};

/// The keys that are not the policy's.
const OWN_KEYS: [&str; 7] = ["slug", "name", "active", "reviewer", "buyer_notices", "stripe", "provider"];
const MAX_SLUG_CHARS: usize = 40;
const MAX_NAME_CHARS: usize = 200;

/// Holds secrets, so it has no `Serialize`. `split` gives its JSON.
#[derive(Clone, Debug)]
pub struct Settings {
    pub slug: String,
    pub name: String,
    /// While false, events are kept and nothing is sent to the provider.
    pub active: bool,
    /// The e-mail address of the person who looks after the company, and gets its alerts.
    pub reviewer: Option<String>,
    /// Write to a buyer whose renewal failed or needs 3-D Secure.
    pub buyer_notices: bool,
    pub stripe: StripeSettings,
    /// Absent only while the company is being set up.
    pub provider: Option<Connection>,
    /// In JSON, its keys stand beside the others.
    pub policy: Policy,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct StripeSettings {
    pub api_key: Secret,
    pub webhook_secrets: Vec<Secret>,
    pub connect_account: Option<String>,
}

split_by_type!(StripeSettings { api_key, webhook_secrets, connect_account });

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Platform {
    pub api_key: Secret,
    pub webhook_secrets: Vec<Secret>,
    pub client_id: Option<String>,
}

split_by_type!(Platform { api_key, webhook_secrets, client_id });

impl StripeSettings {
    pub fn is_connect(&self) -> bool {
        self.connect_account.is_some()
    }

    pub fn access(&self, platform: Option<&Platform>) -> Access {
        if !self.is_connect() {
            return Access { key: self.api_key.clone(), account: None };
        }
        let key = platform.map(|platform| platform.api_key.clone()).unwrap_or_default();
        Access { key, account: self.connect_account.clone() }
    }

    /// The same key and the same connected account. Webhook secrets do not count.
    pub fn has_same_access(&self, other: &Self) -> bool {
        self.api_key == other.api_key && self.connect_account == other.connect_account
    }

    /// A connected account uses the platform's key and webhook secrets, and has none of its own.
    fn check_connect_account(&self) -> Result<(), Refusal> {
        let Some(account) = &self.connect_account else { return Ok(()) };
        let is_account_id =
            account.starts_with("acct_") && account.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let has_own_secrets = !self.api_key.is_empty() || !self.webhook_secrets.is_empty();
        if !is_account_id || has_own_secrets {
            return Err(Refusal::ConnectAccountInvalid);
        }
        Ok(())
    }
}

impl Platform {
    pub const NAME: &str = "connect";

    /// An omitted secret keeps its stored value.
    pub fn parse(given: Value, stored: Option<&Self>) -> Result<Self, Refusal> {
        let omits_webhook_secrets = given.get("webhook_secrets").is_none();
        let mut platform: Self = read("", given)?;
        let stored = stored.cloned().unwrap_or_default();
        if platform.api_key.is_empty() {
            platform.api_key = stored.api_key;
        }
        if omits_webhook_secrets {
            platform.webhook_secrets = stored.webhook_secrets;
        }
        check_stripe_secrets(&platform.api_key, &platform.webhook_secrets)?;
        if platform.api_key.is_empty() {
            return Err(Refusal::StripeKeyInvalid);
        }
        Ok(platform)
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

    /// `secrets` is the second half of `split`. It fills in the secrets that `given` omits.
    pub fn parse(mut given: Value, secrets: &Value) -> Result<Self, Refusal> {
        restore_secrets(&mut given, secrets);

        let slug: String = take(&mut given, "slug")?;
        let name: String = take(&mut given, "name")?;
        let reviewer = take::<String>(&mut given, "reviewer")?.trim().to_lowercase();
        let active = take(&mut given, "active")?;
        let buyer_notices = take(&mut given, "buyer_notices")?;
        let mut stripe: StripeSettings = take(&mut given, "stripe")?;
        stripe.connect_account = stripe.connect_account.map(|account| account.trim().to_owned());
        let provider = take(&mut given, "provider")?;
        let policy = read_rest(&OWN_KEYS, given)?;

        let reviewer = (!reviewer.is_empty()).then_some(reviewer);
        Ok(Self { active, reviewer, buyer_notices, stripe, provider, ..Self::new(&slug, &name, policy) })
    }

    /// What may be shown and stored in the clear, and the secrets. Both shapes are stored data.
    pub fn split(&self) -> (Value, Value) {
        // No `..`, so that a new field does not compile until it is stored.
        let Self { slug, name, active, reviewer, buyer_notices, stripe, provider, policy } = self;

        let mut shown = json!(policy);
        shown["slug"] = json!(slug);
        shown["name"] = json!(name);
        shown["active"] = json!(active);
        if let Some(reviewer) = reviewer {
            shown["reviewer"] = json!(reviewer);
        }
        if *buyer_notices {
            shown["buyer_notices"] = json!(true);
        }

        let mut stripe = stripe.split();
        stripe.shown.retain(|_, value| !value.is_null());
        shown["stripe"] = json!(stripe.shown);
        let mut secrets = json!({ "stripe": stripe.sealed });

        shown["provider"] = Value::Null;
        if let Some(connection) = provider {
            let halves = connection.split();
            shown["provider"] = json!(halves.shown);
            secrets["provider"] = json!(halves.sealed);
        }
        // Says whose secrets they are, so that they are never sent to another provider.
        secrets["provider"]["kind"] = json!(provider.as_ref().map(|connection| connection.kind().key));
        (shown, secrets)
    }

    /// Refuses what is wrong in these settings by themselves.
    pub fn check(&self, platform: Option<&Platform>, extra_hosts: &[String]) -> Result<(), Refusal> {
        self.check_names()?;
        self.stripe.check_connect_account()?;
        if self.active {
            self.check_connected(platform)?;
        }
        let is_live = self.stripe.access(platform).live() == Some(true);
        if is_live && self.provider.as_ref().is_some_and(Connection::test_account) {
            return Err(Refusal::LiveWithTestAccount);
        }
        check_stripe_secrets(&self.stripe.api_key, &self.stripe.webhook_secrets)?;
        if let Some(provider) = &self.provider {
            provider.check(extra_hosts)?;
        }
        self.policy.check()
    }

    /// Names the provider account, as far as the settings alone show it.
    pub fn provider_account(&self) -> Option<String> {
        self.provider.as_ref().map(Connection::account_hint)
    }

    /// A series that both would issue in, if they had the same provider account.
    pub fn series_in_common(&self, other: &Self) -> Option<&str> {
        let mut own_names = self.policy.series.iter().map(|series| series.name.trim());
        own_names.find(|name| other.policy.has_series(name))
    }

    fn check_names(&self) -> Result<(), Refusal> {
        if !(1..=MAX_SLUG_CHARS).contains(&self.slug.len()) || !self.slug.chars().all(is_slug_char) {
            return Err(Refusal::SlugInvalid);
        }
        if self.slug == "new" {
            return Err(Refusal::SlugReserved);
        }
        if !(1..=MAX_NAME_CHARS).contains(&self.name.chars().count()) {
            return Err(Refusal::NameInvalid);
        }
        if self.reviewer.as_deref().is_some_and(|email| email.parse::<lettre::Address>().is_err()) {
            return Err(Refusal::ReviewerInvalid);
        }
        Ok(())
    }

    /// What an active company must have.
    fn check_connected(&self, platform: Option<&Platform>) -> Result<(), Refusal> {
        if self.stripe.is_connect() && platform.is_none() {
            return Err(Refusal::PlatformMissing);
        }
        if self.stripe.access(platform).key.is_empty() {
            return Err(Refusal::StripeKeyMissing);
        }
        if !self.stripe.is_connect() && self.stripe.webhook_secrets.is_empty() {
            return Err(Refusal::WebhookSecretMissing);
        }
        if !self.provider.as_ref().is_some_and(Connection::has_credentials) {
            return Err(Refusal::ProviderMissing);
        }
        if self.provider.as_ref().is_some_and(Connection::lacks_choice) {
            return Err(Refusal::ProviderCompanyUnchosen);
        }
        Ok(())
    }
}

/// Fills in the omitted secrets, unless the company moves to Connect or to another provider.
fn restore_secrets(given: &mut Value, secrets: &Value) {
    if given["stripe"]["connect_account"].is_null() {
        restore_section(given, secrets, "stripe");
    }
    if provider_key(given) == provider_key(secrets) {
        restore_section(given, secrets, "provider");
    }
}

fn restore_section(given: &mut Value, secrets: &Value, section: &str) {
    let Some(Value::Object(fields)) = given.get_mut(section) else { return };
    let Some(stored) = secrets[section].as_object() else { return };
    for (key, secret) in stored {
        if fields.get(key).is_none_or(Value::is_null) {
            fields.insert(key.clone(), secret.clone());
        }
    }
}

fn provider_key(settings: &Value) -> Option<&'static str> {
    let kind = settings["provider"]["kind"].as_str()?;
    Some(ProviderForm::find(kind)?.key)
}

/// Removes one key and reads it. An absent or null one gives the default.
fn take<T: DeserializeOwned + Default>(given: &mut Value, key: &str) -> Result<T, Refusal> {
    let value = given.as_object_mut().and_then(|fields| fields.remove(key));
    let parsed: Option<T> = read(key, value.unwrap_or_default())?;
    Ok(parsed.unwrap_or_default())
}

fn is_slug_char(letter: char) -> bool {
    letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-'
}

/// An empty key passes, since a company is saved before it is connected.
fn check_stripe_secrets(key: &Secret, webhook_secrets: &[Secret]) -> Result<(), Refusal> {
    if !key.is_empty() && !is_stripe_key(key) {
        return Err(Refusal::StripeKeyInvalid);
    }
    if !webhook_secrets.iter().all(is_webhook_secret) {
        return Err(Refusal::WebhookSecretInvalid);
    }
    Ok(())
}

fn is_stripe_key(key: &Secret) -> bool {
    let access = Access { key: key.clone(), account: None };
    access.live().is_some() && is_one_word(key)
}

fn is_webhook_secret(secret: &Secret) -> bool {
    let after_prefix = secret.expose().strip_prefix("whsec_");
    after_prefix.is_some_and(|rest| !rest.is_empty()) && is_one_word(secret)
}

fn is_one_word(secret: &Secret) -> bool {
    secret.expose().bytes().all(|byte| byte.is_ascii_graphic())
}

//! A company's settings for its provider, and the adapter that they open.

use std::fmt::Debug;
use std::sync::Arc;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::{Error, Map, Number, Value, json};

use super::account_settings::AccountSettings;
use super::form::{REQUESTS_PER_MINUTE, TEST_ACCOUNT};
use super::{PROVIDER_FORMS, Provider, ProviderDeps, ProviderForm};
use crate::fiscal::money;
use crate::refusal::Refusal;
use crate::vault::{Halves, Split};

const KIND: &str = "kind";

#[derive(Clone, Debug)]
pub struct Connection {
    form: &'static ProviderForm,
    account: Arc<dyn AccountSettings>,
    /// `None` for the provider's default.
    requests_per_minute: Option<Number>,
    test_account: bool,
}

impl Connection {
    /// Refuses what can be seen to be wrong without asking the provider.
    pub fn check(&self, extra_hosts: &[String]) -> Result<(), Refusal> {
        self.account.check_hosts(extra_hosts)?;
        self.account.check_values()?;
        let rate = self.requests_per_minute();
        if rate <= 0.0 {
            return Err(Refusal::ProviderRateInvalid { value: rate.to_string() }.in_field(REQUESTS_PER_MINUTE));
        }
        Ok(())
    }

    pub fn has_credentials(&self) -> bool {
        self.account.has_credentials()
    }

    /// A person has yet to pick one of `Provider::choices`.
    pub fn lacks_choice(&self) -> bool {
        self.account.lacks_choice()
    }

    pub fn kind(&self) -> &'static ProviderForm {
        self.form
    }

    pub fn title(&self) -> &'static str {
        self.form.title
    }

    pub fn test_account(&self) -> bool {
        self.test_account
    }

    /// The ceiling of the company's pace.
    pub fn requests_per_minute(&self) -> f64 {
        let chosen = self.requests_per_minute.as_ref().and_then(Number::as_f64);
        let ceiling = chosen.unwrap_or(self.form.max_requests_per_minute);
        ceiling.min(self.account.documented_limit().unwrap_or(f64::INFINITY))
    }

    /// Equal for two companies exactly when their settings alone show that they share a provider account.
    pub fn account_hint(&self) -> String {
        self.account.account_hint()
    }

    /// Makes no call. The adapter is meant to be kept, and shared by threads.
    pub fn open(&self, deps: ProviderDeps) -> Box<dyn Provider> {
        self.account.open(deps)
    }

    fn parse(given: Map<String, Value>) -> Result<Self, Error> {
        let mut fields = without_blanks(given);
        let form = take_form(&mut fields)?;
        for (name, value) in &mut fields {
            let Some(field) = form.field(name) else {
                let known = quoted(form.fields.iter().map(|field| field.name));
                return Err(Error::custom(format!("unknown field `{name}`, expected one of {known}")));
            };
            // A secret made of digits is taken as text, because serde's complaint would quote it.
            if field.secret && value.is_number() {
                *value = value.to_string().into();
            }
        }
        let requests_per_minute = fields.remove(REQUESTS_PER_MINUTE).map(typed_number).transpose()?;
        let test_account = serde_json::from_value(fields.remove(TEST_ACCOUNT).unwrap_or(Value::Bool(false)))?;
        let account = (form.parse)(Value::Object(fields))?;
        Ok(Self { form, account, requests_per_minute, test_account })
    }
}

impl Split for Connection {
    fn split(&self) -> Halves {
        let mut halves = self.account.split();
        halves.shown.insert(KIND.to_owned(), json!(self.form.key));
        halves.shown.insert(TEST_ACCOUNT.to_owned(), json!(self.test_account));
        if let Some(rate) = &self.requests_per_minute {
            halves.shown.insert(REQUESTS_PER_MINUTE.to_owned(), json!(rate));
        }
        halves
    }
}

/// Compares the secrets too.
impl PartialEq for Connection {
    fn eq(&self, other: &Self) -> bool {
        self.split() == other.split()
    }
}

impl<'de> Deserialize<'de> for Connection {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let given = Map::deserialize(deserializer)?;
        Self::parse(given).map_err(D::Error::custom)
    }
}

/// Trims text, and drops the fields that are then blank.
fn without_blanks(mut fields: Map<String, Value>) -> Map<String, Value> {
    for value in fields.values_mut() {
        if let Value::String(text) = value {
            *text = text.trim().to_owned();
        }
    }
    fields.retain(|_, value| !value.is_null() && value != "");
    fields
}

fn take_form(fields: &mut Map<String, Value>) -> Result<&'static ProviderForm, Error> {
    let kind = fields.remove(KIND).ok_or_else(|| Error::missing_field(KIND))?;
    let kind: String = serde_json::from_value(kind)?;
    ProviderForm::find(&kind).ok_or_else(|| {
        let known = quoted(PROVIDER_FORMS.iter().map(|form| form.key));
        Error::custom(format!("unknown kind `{kind}`, expected one of {known}"))
    })
}

fn quoted(names: impl Iterator<Item = &'static str>) -> String {
    let quoted: Vec<String> = names.map(|name| format!("`{name}`")).collect();
    quoted.join(", ")
}

/// A JSON number, or text such as `0,5`.
fn typed_number(value: Value) -> Result<Number, Error> {
    let typed = match value {
        Value::Number(number) => return Ok(number),
        Value::String(text) => text,
        other => other.to_string(),
    };
    let number = money::parse_number(&typed).map_err(Error::custom)?;
    number.to_string().parse()
}

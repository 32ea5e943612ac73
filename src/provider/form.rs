//! How a provider describes itself to the registry and to the console.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::account_settings::AccountSettings;
use crate::fiscal::money;
use crate::refusal::Refusal;
use crate::vault::Secret;

pub(super) const REQUESTS_PER_MINUTE: &str = "requests_per_minute";
pub(super) const TEST_ACCOUNT: &str = "test_account";

/// A provider and its form. The words are `provider-help-{key}` and `provider-field-{key}-{name}`, with `-hint`.
/// `provider-traces-{key}` says what the self-test leaves in an account.
#[derive(Debug)]
pub struct ProviderForm {
    /// The `kind` in the settings.
    pub key: &'static str,
    pub title: &'static str,
    pub fields: &'static [Field],
    /// The fastest pace, for a company that states none.
    pub(super) max_requests_per_minute: f64,
    /// Access ends unless it is used every few days, and only a person can then grant it again.
    pub access_lapses_when_idle: bool,
    /// Reads the provider's own settings. Always `parse_as::<ItsSettings>`.
    pub(super) parse: fn(Value) -> serde_json::Result<Arc<dyn AccountSettings>>,
}

impl ProviderForm {
    /// The provider that a typed `kind` means, whatever its case and spaces.
    pub fn find(kind: &str) -> Option<&'static Self> {
        let key: String = kind.to_lowercase().split_whitespace().collect();
        super::PROVIDER_FORMS.iter().find(|form| form.key == key)
    }

    pub(super) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

pub(super) fn parse_as<S>(fields: Value) -> serde_json::Result<Arc<dyn AccountSettings>>
where
    S: AccountSettings + DeserializeOwned + 'static,
{
    let mut settings: S = serde_json::from_value(fields)?;
    settings.tidy();
    Ok(Arc::new(settings))
}

/// One input of a form. Make it with `form_field!`, which takes `secret` and `checkbox` from the setting's type.
#[derive(Debug)]
#[allow(clippy::manual_non_exhaustive, reason = "the attribute has no effect inside this crate")]
pub struct Field {
    pub name: &'static str,
    pub secret: bool,
    /// Holds true or false. Every other field takes text.
    pub checkbox: bool,
    /// Empty when there is none.
    pub default: &'static str,
    pub required: bool,
    /// Few companies need it, so it is kept off the main form.
    pub is_advanced: bool,
    /// It is not typed, but picked from `Provider::choices` once there is access. A form has at most one such field.
    pub is_chosen: bool,
    /// Stops other modules from setting `secret` by hand.
    _private: (),
}

impl Field {
    /// Every form has this field, which `Connection` reads.
    pub(super) const TEST_ACCOUNT: Self = Self::new::<bool>(TEST_ACCOUNT).optional("");

    /// Every form has this field, which `Connection` reads.
    pub(super) const REQUESTS_PER_MINUTE: Self = Self::new::<String>(REQUESTS_PER_MINUTE).optional("").advanced();

    /// Refuses text that the field cannot hold, tied to the field.
    pub fn check(&self, typed: &str) -> Result<(), Refusal> {
        if self.name == REQUESTS_PER_MINUTE {
            money::parse_number(typed).map_err(|refusal| refusal.in_field(self.name))?;
        }
        Ok(())
    }

    /// For `form_field!`. The accessor is never called: it only gives the setting's type.
    pub(super) const fn for_setting<S, T: FieldType>(name: &'static str, _accessor: fn(&S) -> &T) -> Self {
        Self::new::<T>(name)
    }

    pub(super) const fn optional(self, default: &'static str) -> Self {
        Self { default, required: false, ..self }
    }

    pub(super) const fn advanced(self) -> Self {
        Self { is_advanced: true, ..self }
    }

    pub(super) const fn chosen(self) -> Self {
        Self { is_chosen: true, required: false, ..self }
    }

    const fn new<T: FieldType>(name: &'static str) -> Self {
        Self {
            name,
            secret: T::IS_SECRET,
            checkbox: T::IS_CHECKBOX,
            default: "",
            required: true,
            is_advanced: false,
            is_chosen: false,
            _private: (),
        }
    }
}

/// A type that a setting on a form can have.
pub(super) trait FieldType {
    const IS_SECRET: bool = false;
    const IS_CHECKBOX: bool = false;
}

impl FieldType for String {}

impl FieldType for Option<u64> {}

impl FieldType for bool {
    const IS_CHECKBOX: bool = true;
}

impl FieldType for Secret {
    const IS_SECRET: bool = true;
}

/// The required input for one field of a provider's settings, as in `form_field!(Settings, api_key)`.
macro_rules! form_field {
    ($settings:ty, $name:ident) => {
        $crate::provider::Field::for_setting(stringify!($name), |settings: &$settings| &settings.$name)
    };
}

pub(super) use form_field;

//! Kinds of field that many objects have.

use std::collections::BTreeMap;

pub(super) use jiff::fmt::serde::timestamp::second as seconds;
use rust_decimal::Decimal;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::fiscal::Cents;
use crate::net;

/// A string, trimmed. Absent, null and blank all mean that there is none.
#[derive(Default)]
pub struct Text(Option<String>);

impl Text {
    pub fn get(&self) -> Option<String> {
        self.0.clone()
    }

    pub fn as_str(&self) -> Option<&str> {
        self.0.as_deref()
    }

    pub fn to_uppercase(&self) -> Option<String> {
        self.as_str().map(str::to_uppercase)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let given = Option::<String>::deserialize(deserializer)?;
        Ok(Self(given.as_deref().and_then(trimmed)))
    }
}

pub(super) fn trimmed(text: &str) -> Option<String> {
    let text = text.trim();
    if text.is_empty() {
        return None;
    }
    Some(text.to_owned())
}

/// The seller's own keys and values.
#[derive(Default, Deserialize)]
pub struct Metadata(BTreeMap<String, Text>);

impl Metadata {
    pub fn get(&self, key: &str) -> Option<String> {
        self.0.get(key)?.get()
    }

    /// Those that have a value, in the order of their keys.
    pub fn entries(&self) -> impl Iterator<Item = (String, String)> {
        self.0.iter().filter_map(|(key, value)| Some((key.clone(), value.get()?)))
    }
}

/// An entry of which only the amount matters.
#[derive(Deserialize)]
pub struct Amount {
    pub amount: Cents,
}

/// Something that can be switched on, such as `managed_payments`.
#[derive(Default, Deserialize)]
pub struct Feature {
    #[serde(default, deserialize_with = "or_default")]
    pub enabled: bool,
}

/// A percentage or a quantity, given as a number or as a string.
#[derive(Clone, Copy)]
pub struct Number(pub Decimal);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let given = Value::deserialize(deserializer)?;
        net::decimal(&given).map(Self).ok_or_else(|| Error::custom("not a number"))
    }
}

/// Reads null as the default. Never for an amount.
pub(super) fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Default + Deserialize<'de>,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// Reads null as an empty list, so that `None` means only that the key is absent.
pub(super) fn if_present<'de, D, T>(deserializer: D) -> Result<Option<Vec<T>>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    or_default(deserializer).map(Some)
}

pub(super) fn not_blank<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let given = String::deserialize(deserializer)?;
    trimmed(&given).ok_or_else(|| Error::custom("blank"))
}

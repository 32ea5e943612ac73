//! Reading JSON that a person wrote, with errors that name the key at fault and never quote a secret.

use std::collections::HashSet;
use std::fmt;

use serde::de::{DeserializeOwned, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::refusal::Refusal;

type PathError = serde_path_to_error::Error<serde_json::Error>;

/// An object as editors save it, perhaps with a BOM.
pub fn parse_json(text: &str) -> Result<Value, Refusal> {
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str::<UniqueKeys>(text).map_err(invalid_json)?;
    let value: Value = serde_json::from_str(text).map_err(invalid_json)?;
    if !value.is_object() {
        return Err(Refusal::JsonInvalid { cause: "it must start with {".to_owned() });
    }
    Ok(value)
}

fn invalid_json(error: serde_json::Error) -> Refusal {
    Refusal::JsonInvalid { cause: error.to_string() }
}

pub(super) fn read<T: DeserializeOwned>(key: &str, value: Value) -> Result<T, Refusal> {
    serde_path_to_error::deserialize(value).map_err(|error| refusal(key, &error, &[]))
}

/// What is left of the whole object once the keys in `taken` have been read.
pub(super) fn read_rest<T: DeserializeOwned>(taken: &[&str], value: Value) -> Result<T, Refusal> {
    serde_path_to_error::deserialize(value).map_err(|error| refusal("", &error, taken))
}

fn refusal(key: &str, error: &PathError, taken: &[&str]) -> Refusal {
    let path = format!("{key}.{}", error.path());
    let key = match path.trim_matches('.') {
        "" => "settings",
        path => path,
    };
    Refusal::SettingInvalid { key: key.to_owned(), cause: cause(error, taken) }
}

/// serde has no typed errors, so this reads its message.
fn cause(error: &PathError, taken: &[&str]) -> String {
    let mut message = error.inner().to_string();
    let Some((_, expected)) = message.rsplit_once(", expected ") else { return message };

    // serde quotes an invalid value, which may be a secret in the wrong place.
    if message.starts_with("invalid ") {
        return format!("it must be {}", plainly(expected));
    }
    // For an unknown key at the top, serde's list of keys lacks those that were already read.
    if error.path().iter().count() == 1 {
        message.extend(taken.iter().map(|key| format!(", `{key}`")));
    }
    message
}

fn plainly(expected: &str) -> &str {
    match expected {
        "a boolean" => "true or false, without quotes",
        "i64" => "a whole number without quotes, in cents if it is money",
        "a string" => "text in double quotes",
        "a sequence" => "a list in [ ]",
        _ if expected == "a map" || expected.starts_with("struct ") => "an object in { }",
        _ => expected,
    }
}

/// Any JSON in which no object has a key twice. `Value` would keep the last and say nothing.
struct UniqueKeys;

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::new();
        while let Some(key) = entries.next_key::<String>()? {
            if let Some(key) = seen.replace(key) {
                return Err(A::Error::custom(format!("“{key}” is given twice")));
            }
            entries.next_value::<Self>()?;
        }
        Ok(self)
    }
}

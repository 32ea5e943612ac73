//! Reading JSON that a person wrote, with errors that name the key at fault and never quote a secret.

use std::collections::HashSet;
use std::fmt;

use serde::de::{DeserializeOwned, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::refusal::Refusal;

/// An object as editors save it, perhaps with a BOM.
pub fn parse_json(text: &str) -> Result<Value, Refusal> {
    let text = text.trim_start_matches('\u{feff}');
    let parsed = serde_json::from_str::<KeysOnce>(text).and_then(|_| serde_json::from_str::<Value>(text));
    match parsed {
        Ok(value) if value.is_object() => Ok(value),
        Ok(_) => Err(Refusal::JsonInvalid { cause: "it must start with {".to_owned() }),
        Err(error) => Err(Refusal::JsonInvalid { cause: error.to_string() }),
    }
}

pub(super) fn read<T: DeserializeOwned>(key: &str, value: Value) -> Result<T, Refusal> {
    serde_path_to_error::deserialize(value).map_err(|error| refusal(key, &error, &[]))
}

/// What is left of the whole object once the keys in `taken` have been read.
pub(super) fn read_rest<T: DeserializeOwned>(taken: &[&str], value: Value) -> Result<T, Refusal> {
    serde_path_to_error::deserialize(value).map_err(|error| refusal("", &error, taken))
}

fn refusal(key: &str, error: &serde_path_to_error::Error<serde_json::Error>, taken: &[&str]) -> Refusal {
    let said = error.inner().to_string();
    let cause = match said.rsplit_once(", expected ") {
        // serde quotes the value, which may be a secret in the wrong place.
        Some((_, expected)) if said.starts_with("invalid ") => format!("it must be {}", plainly(expected)),
        Some(_) if error.path().iter().count() == 1 => taken.iter().fold(said, |said, key| format!("{said}, `{key}`")),
        _ => said,
    };
    let path = format!("{key}.{}", error.path());
    let path = Some(path.trim_matches('.')).filter(|path| !path.is_empty()).unwrap_or("settings");
    Refusal::SettingInvalid { key: path.to_string(), cause }
}

fn plainly(expected: &str) -> &str {
    match expected {
        "a boolean" => "true or false, without quotes",
        "a string" => "text in double quotes",
        "a sequence" => "a list in [ ]",
        _ if expected == "a map" || expected.starts_with("struct ") => "an object in { }",
        _ => expected,
    }
}

/// Any JSON in which no object has a key twice. `Value` would keep the last and say nothing.
struct KeysOnce;

impl<'de> Deserialize<'de> for KeysOnce {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<Self, E> {
            Ok(self)
        })*
    };
}

impl<'de> Visitor<'de> for KeysOnce {
    type Value = Self;

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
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

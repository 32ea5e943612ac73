//! Reads the values of a settings file as people type them.

use std::fmt::Display;

use jiff::civil::Date;
use serde::{Deserialize, Deserializer, de::Error};
use strum::IntoEnumIterator;

use super::calendar;
use crate::refusal::Refusal;

pub(super) const MAX_LIST_ENTRIES: usize = 1000;

/// A name in place of an id would match nothing, and the sale would be invoiced twice, or under another rule.
pub(super) fn check_stripe_id(id: &str, prefix: &str) -> Result<(), Refusal> {
    let trimmed = id.trim();
    if !trimmed.starts_with(prefix) || trimmed.contains(char::is_whitespace) {
        return Err(Refusal::StripeIdInvalid { value: id.to_owned() });
    }
    Ok(())
}

pub(super) fn typed_date<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Date, D::Error> {
    calendar::parse_date(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}

/// A year such as 27 would never match, and its sales would go to the series for any year.
pub(super) fn typed_year<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<i16>, D::Error> {
    let year = |text: String| {
        let year = text.parse().ok().filter(|year| calendar::PLAUSIBLE_YEARS.contains(year));
        year.ok_or_else(|| D::Error::custom(format!("write “{text}” as four digits, such as 2027")))
    };
    typed_text(deserializer)?.map(year).transpose()
}

/// Text or a number, trimmed; blank is absent.
pub(super) fn typed_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Null => Ok(None),
        serde_json::Value::Number(number) => Ok(Some(number.to_string())),
        serde_json::Value::String(text) => Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty())),
        other => Err(D::Error::custom(format!("expected text, found {other}"))),
    }
}

pub(super) fn typed_code<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(typed_text(deserializer)?.map(|code| code.to_uppercase()))
}

pub(super) fn typed_choice<'de, D: Deserializer<'de>, T: IntoEnumIterator + Display>(
    deserializer: D,
) -> Result<T, D::Error> {
    choice(&typed_text(deserializer)?.unwrap_or_default()).map_err(D::Error::custom)
}

pub(super) fn typed_optional_choice<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: IntoEnumIterator + Display,
{
    let Some(typed) = typed_text(deserializer)? else { return Ok(None) };
    choice(&typed).map(Some).map_err(D::Error::custom)
}

/// Whatever its case, spaces and punctuation: `Art. 53.º` is `art53`.
fn choice<T: IntoEnumIterator + Display>(typed: &str) -> Result<T, String> {
    let wanted = letters_and_digits(typed);
    T::iter().find(|choice| letters_and_digits(&choice.to_string()) == wanted).ok_or_else(|| {
        let names: Vec<String> = T::iter().map(|choice| choice.to_string()).collect();
        format!("“{typed}” is not one of {}", names.join(", "))
    })
}

fn letters_and_digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

//! Madeira and the Azores, as people, Stripe and the providers each write them.

use crate::words::{Args, Language};

const MADEIRA: &str = "30";
const AZORES: &str = "20";

/// A subdivision as Stripe has it: its ISO 3166-2 code without the country. Anything unknown is only put in capitals.
pub fn code(typed: &str) -> String {
    let typed = typed.trim().to_uppercase();
    if typed.contains("MADEIRA") || ["PT-30", "PT-MA", "RAM"].contains(&typed.as_str()) {
        return MADEIRA.to_owned();
    }
    let names_the_azores = ["AÇORES", "ACORES", "AZORES"].iter().any(|name| typed.contains(name));
    if names_the_azores || ["PT-20", "PT-AC", "RAA"].contains(&typed.as_str()) {
        return AZORES.to_owned();
    }
    typed
}

pub fn is_code(text: &str) -> bool {
    (1..=3).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// The region that a provider's tax has, for a subdivision of Portugal that has taxes of its own.
pub fn autonomous(code: &str) -> Option<&'static str> {
    match code {
        MADEIRA => Some("PT-MA"),
        AZORES => Some("PT-AC"),
        _ => None,
    }
}

/// A country or a Portuguese VAT region, by its code.
pub fn name(code: &str, language: Language) -> String {
    let key = format!("country-{code}");
    if language.knows(&key) { language.say(&key, &Args::new()) } else { code.to_owned() }
}

/// Stripe gives Madeira and the Azores as states of Portugal.
pub fn place_name(country: Option<&str>, state: Option<&str>, language: Language) -> Option<String> {
    let Some(state) = state else { return country.map(|code| name(code, language)) };
    let Some(country) = country else { return Some(state.to_owned()) };
    match autonomous(&code(state)) {
        Some(region) if country == "PT" => Some(name(region, language)),
        _ => Some(format!("{}, {state}", name(country, language))),
    }
}

/// The country of a provider's region, such as `PT` for `PT-MA`.
pub fn country_of(region: &str) -> &str {
    match region.split_once('-') {
        Some((country, _)) => country,
        None if region == "UK" => "GB",
        None => region,
    }
}

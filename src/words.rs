//! The catalogue of everything said to a person, in Portuguese and English (`templates/words`, in Fluent syntax).

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use serde::{Deserialize, Serialize};

/// The values that fill a message, by name.
pub type Args = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    #[default]
    Pt,
    En,
}

#[derive(rust_embed::Embed)]
#[folder = "templates/words"]
struct Files;

static PORTUGUESE: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| load(Language::Pt, "pt-PT"));
static ENGLISH: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| load(Language::En, "en"));

fn sources(language: Language) -> impl Iterator<Item = String> {
    let files = Files::iter().filter(move |path| path.starts_with(&format!("{language}/")));
    files.filter_map(|path| Files::get(&path)).map(|file| String::from_utf8_lossy(&file.data).into_owned())
}

fn load(language: Language, locale: &str) -> FluentBundle<FluentResource> {
    let mut bundle = FluentBundle::new_concurrent(vec![locale.parse().expect("a valid locale")]);
    bundle.set_use_isolating(false);
    // Findings and refusals hold their values as text, before the reader's language is known.
    bundle.add_function("POINT", |values, _| text(values).replace(',', ".").into()).expect("the name is free");
    bundle
        .add_function("MONTH", move |values, _| language.stored_month(&text(values)).into())
        .expect("the name is free");
    for source in sources(language) {
        let resource = FluentResource::try_new(source).map_err(|(_, errors)| errors).expect("valid Fluent syntax");
        bundle.add_resource(resource).expect("no message is defined twice");
    }
    bundle
}

/// The first argument of a function in a message.
fn text(values: &[FluentValue]) -> String {
    match values.first() {
        Some(FluentValue::String(text)) => text.to_string(),
        _ => String::new(),
    }
}

impl Language {
    /// Such as `December 2026`. January's `number` is 1.
    pub fn month(self, year: impl fmt::Display, number: impl fmt::Display) -> String {
        let name = self.say(&format!("month-{number}"), &Args::new());
        self.say("month-of-year", &args([("month", &name), ("year", &year)]))
    }

    /// `2026-12` in words.
    fn stored_month(self, month: &str) -> String {
        let Some((year, number)) = month.split_once('-') else { return month.to_owned() };
        self.month(year, number.trim_start_matches('0'))
    }

    fn bundle(self) -> &'static FluentBundle<FluentResource> {
        match self {
            Self::Pt => &PORTUGUESE,
            Self::En => &ENGLISH,
        }
    }

    pub fn knows(self, key: &str) -> bool {
        self.bundle().has_message(key)
    }

    /// The message, filled in. An argument named `count` chooses between plural forms.
    /// A missing message shows as `⟦key⟧`, which the tests look for.
    pub fn say(self, key: &str, args: &Args) -> String {
        let bundle = self.bundle();
        let Some(pattern) = bundle.get_message(key).and_then(|message| message.value()) else {
            return format!("⟦{key}⟧");
        };
        let mut values = FluentArgs::new();
        for (name, value) in args {
            let value =
                if name == "count" { FluentValue::try_number(value) } else { FluentValue::from(value.as_str()) };
            values.set(name.as_str(), value);
        }
        bundle.format_pattern(pattern, Some(&values), &mut Vec::new()).into_owned()
    }
}

pub fn args<const N: usize>(pairs: [(&str, &dyn fmt::Display); N]) -> Args {
    pairs.into_iter().map(|(name, value)| (name.to_owned(), value.to_string())).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// Each message's key, with the variables that it uses.
    fn messages(language: Language) -> BTreeMap<String, BTreeSet<String>> {
        let mut messages = BTreeMap::<String, BTreeSet<String>>::new();
        let mut key = String::new();
        for line in sources(language).collect::<Vec<_>>().join("\n").lines().filter(|line| !line.starts_with('#')) {
            if line.starts_with(char::is_alphabetic) {
                key = line.split('=').next().unwrap().trim().to_owned();
            }
            let name = |rest: &str| {
                rest.chars().take_while(|letter| letter.is_alphanumeric() || *letter == '_').collect::<String>()
            };
            messages.entry(key.clone()).or_default().extend(line.split('$').skip(1).map(name));
        }
        messages.remove("");
        messages
    }

    #[test]
    fn stored_amounts_and_months_are_shown_in_the_readers_language() {
        let amount = args([("total", &"64,00")]);
        assert_eq!(Language::En.say("refusal-split_total", &amount), "The lines must add up to 64.00 €.");
        assert!(Language::Pt.say("refusal-split_total", &amount).contains("64,00"));
        let month = args([("month", &"2026-12")]);
        assert!(Language::En.say("refusal-month_not_over", &month).starts_with("December 2026"));
        assert!(Language::Pt.say("refusal-month_not_over", &month).to_lowercase().contains("dezembro de 2026"));
    }

    #[test]
    fn every_message_exists_in_both_languages_with_the_same_variables() {
        let portuguese = messages(Language::Pt);
        let english = messages(Language::En);
        for key in portuguese.keys().chain(english.keys()) {
            assert!(Language::Pt.knows(key) && Language::En.knows(key), "{key} lacks a translation");
            assert_eq!(portuguese[key], english[key], "the variables of {key}");
        }
    }
}

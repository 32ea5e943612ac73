//! Every message that the code asks for is in `templates/words`, and every message there is asked for.
//!
//! Keys are found by reading the source: whole, as in `"queue-empty"`, or with holes, as in `"state-{}"`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use heck::ToSnakeCase;
use regex_lite::Regex;

use crate::layers::sources;

/// Each variant of the enum fills the hole of each pattern.
const ENUMS: [(&str, &[&str]); 9] = [
    ("StorageError", &["refusal-{}"]),
    ("Refusal", &["refusal-{}"]),
    ("ReasonCode", &["reason-{}", "reason-{}-title", "reason-{}-advice"]),
    ("FindingKind", &["finding-{}", "finding-{}-title", "finding-{}-advice"]),
    ("ProblemCode", &["problem-{}-title", "problem-{}-advice"]),
    ("TimelineEvent", &["timeline-{}"]),
    ("SaleStatus", &["state-{}"]),
    ("CreditStatus", &["credit-{}", "refund-about-{}"]),
    ("DocumentKind", &["kind-{}"]),
];

/// What follows these comes from Stripe or the calendar, and need not be in the source.
const FILLED_FROM_DATA: [&str; 6] = ["country", "stripe-event", "subscription-status", "interval", "month", "zone"];

/// Strings that only look like keys.
const NOT_KEYS: [&str; 5] = ["never-read", "no-referrer", "no-store", "stripe-signature", "test-support"];

/// `InField` only wraps another refusal, and a skipped sale needs no advice.
const NOT_NEEDED: [&str; 7] = [
    "reason-voided-advice",
    "reason-awaits_payment-advice",
    "refusal-in_field",
    "reason-zero_total-advice",
    "reason-before_start_date-advice",
    "reason-excluded-advice",
    "reason-superseded-advice",
];

pub fn read_all(folder: &str, extension: &str) -> String {
    let mut files = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    files.retain(|file| file.extension().is_some_and(|found| found == extension));
    files.retain(|file| !file.components().any(|part| part.as_os_str() == "sandbox"));
    files.iter().map(|file| fs::read_to_string(file).unwrap()).collect()
}

pub fn captures(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

fn keys() -> BTreeSet<String> {
    let english = captures(r"(?m)^([\w-]+) *=", &read_all("templates/words/en", "ftl"));
    let portuguese = captures(r"(?m)^([\w-]+) *=", &read_all("templates/words/pt", "ftl"));
    let in_one_only: Vec<_> = english.symmetric_difference(&portuguese).collect();
    assert!(in_one_only.is_empty(), "only one language has {in_one_only:?}");
    english
}

struct Source {
    /// The quoted strings without spaces.
    literals: BTreeSet<String>,
    /// The first parts of keys, as given to `name` and `options`.
    prefixes: BTreeSet<String>,
    /// Every word outside the comments, also in snake case.
    words: BTreeSet<String>,
    /// The literals with holes, and the prefixes. Each hole is a group.
    patterns: Vec<Regex>,
}

impl Source {
    fn read() -> Self {
        let text = read_all("src", "rs") + &read_all("templates", "html");
        let text = Regex::new(r"(?m)^\s*//.*$").unwrap().replace_all(&text, "");
        let is_key_character = |character: char| character.is_ascii_alphanumeric() || "_-{}".contains(character);
        let pieces = text.split('"').filter(|piece| piece.chars().all(is_key_character));
        let literals: BTreeSet<String> = pieces.map(str::to_owned).collect();
        let prefixes = captures(r#"\b(?:name|options)\("([\w-]+)","#, &text);

        let mut words = captures(r"(\w+)", &text);
        words.extend(words.clone().iter().map(|word| word.to_snake_case()));

        let hole = Regex::new(r"\{\w*\}").unwrap();
        let mut patterns = Vec::new();
        for literal in literals.iter().cloned().chain(prefixes.iter().map(|prefix| format!("{prefix}-{{}}"))) {
            let fixed = hole.replace_all(&literal, "");
            if fixed != literal && fixed.contains(char::is_alphabetic) && !fixed.contains(['{', '}']) {
                patterns.push(Regex::new(&format!("^{}$", hole.replace_all(&literal, "(.+)"))).unwrap());
            }
        }
        Self { literals, prefixes, words, patterns }
    }

    /// Whether the key is a literal, or matches a pattern whose holes the source can fill.
    fn can_make(&self, key: &str) -> bool {
        if self.literals.contains(key) {
            return true;
        }
        let mut matches = self.patterns.iter().filter_map(|pattern| pattern.captures(key));
        matches.any(|found| found.iter().skip(1).flatten().all(|filling| self.can_fill(filling.as_str())))
    }

    /// A hole takes a word, such as a variant's name, or another key, as in `"{}-title"`.
    fn can_fill(&self, filling: &str) -> bool {
        self.words.contains(&filling.replace('-', "_")) || self.can_make(filling)
    }
}

#[test]
fn every_key_in_the_code_has_a_message() {
    let keys = keys();
    let source = Source::read();
    let families: BTreeSet<&str> = keys.iter().filter_map(|key| key.split('-').next()).collect();
    let mut missing = Vec::new();
    for literal in &source.literals {
        let looks_like_a_key = literal.split_once('-').is_some_and(|(family, _)| families.contains(family));
        let is_partial =
            literal.contains('{') || source.prefixes.contains(literal) || FILLED_FROM_DATA.contains(&literal.as_str());
        if looks_like_a_key && !is_partial && !keys.contains(literal) && !NOT_KEYS.contains(&literal.as_str()) {
            missing.push(literal);
        }
    }
    assert!(missing.is_empty(), "no message for {missing:?}");
}

#[test]
fn every_variant_that_is_shown_has_its_messages() {
    let keys: BTreeSet<String> = keys().iter().map(|key| key.to_lowercase()).collect();
    let text = read_all("src", "rs");
    let mut missing = Vec::new();
    for (name, patterns) in ENUMS {
        let body = captures(&format!(r"(?sm)pub enum {name} \{{(.*?)^\s*\}}$"), &text).pop_first().expect(name);
        let variants = captures(r"(?m)^\s*([A-Z]\w*)", &body);
        assert!(!variants.is_empty(), "{name}");
        for variant in variants {
            let wanted = patterns.iter().map(|pattern| pattern.replace("{}", &variant.to_snake_case()));
            missing.extend(wanted.filter(|key| !keys.contains(key) && !NOT_NEEDED.contains(&key.as_str())));
        }
    }
    assert!(missing.is_empty(), "no message for {missing:?}");
}

#[test]
fn every_message_is_used() {
    let source = Source::read();
    let quoted = captures(r"\{ ([\w-]+) \}", &read_all("templates/words/en", "ftl"));
    let mut unused = keys();
    unused.retain(|key| !FILLED_FROM_DATA.iter().any(|prefix| key.starts_with(&format!("{prefix}-"))));
    unused.retain(|key| !quoted.contains(key) && !source.can_make(key));
    assert!(unused.is_empty(), "nothing asks for {unused:?}");
}

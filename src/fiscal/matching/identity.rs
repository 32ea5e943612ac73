//! A buyer as fingerprints: enough to compare two, and not enough to name one.

use crate::fiscal::{tax_id, text};

pub type Fingerprint = i64;
/// The company's keyed hash.
pub type Hasher<'a> = &'a dyn Fn(&str) -> Fingerprint;

/// Words that tell no two buyers apart.
const EMPTY_WORDS: [&str; 17] = [
    "consumidor",
    "final",
    "cliente",
    "desconhecido",
    "indiferenciado",
    "lda",
    "limitada",
    "unipessoal",
    "sa",
    "de",
    "da",
    "do",
    "das",
    "dos",
    "sr",
    "sra",
    "dr",
];
const MAX_WORDS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    pub tax_id: Option<Fingerprint>,
    /// Of the name, sorted and without repeats.
    pub words: Vec<Fingerprint>,
}

impl Identity {
    pub fn new(tax_id: Option<&str>, name: Option<&str>, hash: Hasher) -> Self {
        let tax_id = tax_id.map(tax_id::search_key).filter(|key| !key.is_empty());
        let mut words = text::plain_words(name.unwrap_or_default());
        words.retain(|word| word.chars().count() > 1 && !EMPTY_WORDS.contains(&word.as_str()));
        let mut words: Vec<_> = words.iter().take(MAX_WORDS).map(|word| hash(&format!("word {word}"))).collect();
        words.sort_unstable();
        words.dedup();
        Self { tax_id: tax_id.map(|key| hash(&format!("tax_id {key}"))), words }
    }

    /// The same for every document of one customer record, and zero for a nameless one.
    pub fn key(&self) -> Fingerprint {
        self.tax_id.or(self.name()).unwrap_or_default()
    }

    /// The whole name, in whatever order its words were typed.
    pub(super) fn name(&self) -> Option<Fingerprint> {
        self.words.iter().copied().reduce(Fingerprint::wrapping_add)
    }

    pub(super) fn is_nameless(&self) -> bool {
        self.tax_id.is_none() && self.words.is_empty()
    }

    pub(super) fn has_tax_id_of(&self, other: &Self) -> bool {
        self.tax_id.is_some() && self.tax_id == other.tax_id
    }

    pub(super) fn has_other_tax_id_than(&self, other: &Self) -> bool {
        self.tax_id.is_some() && other.tax_id.is_some() && self.tax_id != other.tax_id
    }

    pub(super) fn has_name_of(&self, other: &Self) -> bool {
        !self.words.is_empty() && self.words == other.words
    }

    pub(super) fn words_shared_with(&self, other: &Self) -> usize {
        self.words.iter().filter(|word| other.words.contains(word)).count()
    }
}

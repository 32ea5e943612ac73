//! What a list says of a sale, and the words by which its buyer is found.

use std::cmp::Reverse;

use super::{BuyerKind, Cents, Party, Plan, Sale, text};

const MAX_SOLD_CHARS: usize = 80;
/// Bounds what one sale adds to the search's index.
const MAX_NAME_WORDS: usize = 12;
/// People leave these out when they type a name, or spell them otherwise.
const FILLERS: [&str; 11] = ["de", "da", "do", "das", "dos", "lda", "limitada", "sa", "unipessoal", "unip", "the"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    pub sold: Sold,
    /// ISO alpha-2.
    pub country: Option<String>,
    pub kind: BuyerKind,
    pub has_tax_id: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sold {
    /// Of the largest line. It can name the buyer.
    pub description: Option<String>,
    pub other_lines: usize,
}

impl Summary {
    pub fn of(sale: &Sale, party: &Party) -> Self {
        Self {
            sold: Sold::of(sale.lines.iter().map(|line| (line.gross, line.description.as_deref())).collect()),
            country: party.address.country.clone(),
            kind: BuyerKind::of(party),
            has_tax_id: party.tax_id.is_some(),
        }
    }
}

impl Sold {
    pub fn of_plan(plan: &Plan) -> Self {
        Self::of(plan.lines.iter().map(|line| (line.gross, Some(line.description.as_str()))).collect())
    }

    fn of(lines: Vec<(Cents, Option<&str>)>) -> Self {
        let Some((_, description)) = lines.iter().min_by_key(|(gross, _)| Reverse(*gross)) else {
            return Self::default();
        };
        Self { description: text::field(*description, MAX_SOLD_CHARS), other_lines: lines.len() - 1 }
    }
}

/// The one form in which a name is hashed and sought: its words, without initials or fillers unless it has no others.
pub fn name_words(name: &str) -> Vec<String> {
    let mut words = text::plain_words(&name.replace(['\'', '’'], ""));
    let is_telling = |word: &String| word.chars().count() > 1 && !FILLERS.contains(&word.as_str());
    if words.iter().any(is_telling) {
        words.retain(is_telling);
    }
    words.truncate(MAX_NAME_WORDS);
    words
}

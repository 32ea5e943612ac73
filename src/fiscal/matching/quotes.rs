//! The Stripe ids and invoice numbers in a document's free text.

use super::{Fingerprint, Hasher};

/// Of invoices and PaymentIntents. A sale has its own id and those of its payments, so another is another sale's.
const SALE_PREFIXES: [&str; 2] = ["in_", "pi_"];
/// Of charges and Checkout Sessions.
const OTHER_PREFIXES: [&str; 3] = ["ch_", "py_", "cs_"];
/// Stripe numbers its invoices as `PREFIX-0001`.
const MIN_COUNT_DIGITS: usize = 4;
const MAX_QUOTES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Quotes {
    /// Sorted and without repeats.
    pub ids: Vec<Fingerprint>,
    /// One of them is surely some sale's id.
    pub names_a_sale: bool,
}

impl Quotes {
    /// Letter case does not count, since some programs print everything in capitals.
    pub fn fingerprint(id: &str, hash: Hasher) -> Fingerprint {
        hash(&format!("quote {}", id.trim().to_lowercase()))
    }

    pub fn of_sale(id: &str, hash: Hasher) -> Self {
        Self { ids: vec![Self::fingerprint(id, hash)], names_a_sale: true }
    }

    pub fn in_texts<'a>(texts: impl IntoIterator<Item = &'a str>, hash: Hasher) -> Self {
        let mut found = Vec::new();
        for text in texts {
            let text = text.to_lowercase();
            for token in text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-') {
                found.extend(stripe_ids_in(token).map(str::to_owned));
                found.extend(invoice_numbers_in(token));
            }
        }
        found.truncate(MAX_QUOTES);
        let names_a_sale = found.iter().any(|id| has_prefix(id, &SALE_PREFIXES));
        let mut ids: Vec<_> = found.iter().map(|id| Self::fingerprint(id, hash)).collect();
        ids.sort_unstable();
        ids.dedup();
        Self { ids, names_a_sale }
    }
}

fn has_prefix(id: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| id.len() > prefix.len() && id.starts_with(prefix))
}

/// A connector may put a word of its own in front, as in `stripe_pi_1`.
fn stripe_ids_in(token: &str) -> impl Iterator<Item = &str> {
    token.split('-').filter_map(|part| {
        let starts = [0].into_iter().chain(part.match_indices('_').map(|(at, _)| at + 1));
        let mut tails = starts.map(|start| &part[start..]);
        tails.find(|tail| has_prefix(tail, &SALE_PREFIXES) || has_prefix(tail, &OTHER_PREFIXES))
    })
}

fn invoice_numbers_in(token: &str) -> impl Iterator<Item = String> {
    let is_count = |part: &str| part.len() >= MIN_COUNT_DIGITS && part.contains(|c: char| c.is_ascii_digit());
    let neighbours = token.split('-').zip(token.split('-').skip(1));
    neighbours.filter(move |(_, count)| is_count(count)).map(|(prefix, count)| format!("{prefix}-{count}"))
}

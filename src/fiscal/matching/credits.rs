//! How much of each invoice its credit notes have taken back.

use std::collections::HashMap;

use super::day_index::{DayIndex, Key};
use super::{Issued, day_number};
use crate::fiscal::Cents;

/// Of the invoices that a credit note could be for, when it does not say.
const MAX_CANDIDATES: usize = 200;

/// By the document's position.
pub(super) struct Credits {
    pub credited: Vec<Cents>,
    /// A credit note that names no invoice may be for this one, or for another.
    pub is_unsure: Vec<bool>,
}

impl Credits {
    pub fn of(documents: &[Issued]) -> Self {
        let count = documents.len();
        let mut credits = Self { credited: vec![Cents::ZERO; count], is_unsure: vec![false; count] };
        let invoices = || documents.iter().enumerate().filter(|(_, document)| !document.is_credit_note);
        let by_number: HashMap<String, usize> = invoices().map(|(at, invoice)| (plain(&invoice.number), at)).collect();
        let mut unattached = Vec::new();
        for note in documents.iter().filter(|document| document.is_credit_note && !document.is_cancelled) {
            match note.corrects.as_deref().map(plain) {
                Some(number) if by_number.contains_key(&number) => credits.credited[by_number[&number]] += note.total,
                // It names an invoice of other days.
                Some(number) if number.contains('/') => {}
                _ => unattached.push(note),
            }
        }
        if unattached.is_empty() {
            return credits;
        }
        let mut by_buyer = DayIndex::default();
        for (at, invoice) in invoices().filter(|(_, invoice)| !invoice.is_cancelled) {
            by_buyer.add(Key::Buyer(invoice.buyer.key()), day_number(invoice.day), at);
        }
        for note in unattached {
            credits.guess(note, documents, &by_buyer);
        }
        credits
    }

    /// Gives the note to its buyer's latest invoice that has room for it, and of its own amount if there is one.
    fn guess(&mut self, note: &Issued, documents: &[Issued], by_buyer: &DayIndex) {
        let earlier = by_buyer.within(Key::Buyer(note.buyer.key()), 0..=day_number(note.day)).rev();
        let mut candidates: Vec<usize> = earlier.take(MAX_CANDIDATES).map(|(_, at)| at).collect();
        candidates.retain(|&at| documents[at].total - self.credited[at] >= note.total);
        if candidates.iter().any(|&at| documents[at].total == note.total) {
            candidates.retain(|&at| documents[at].total == note.total);
        }
        // An invoice of the note's own day is more likely the replacement.
        let of_an_earlier_day = candidates.iter().find(|&&at| documents[at].day < note.day);
        let Some(&chosen) = of_an_earlier_day.or(candidates.last()) else { return };
        self.credited[chosen] += note.total;
        if candidates.len() > 1 {
            for at in candidates {
                self.is_unsure[at] = true;
            }
        }
    }
}

/// A number as it compares, however its reference was typed.
fn plain(number: &str) -> String {
    let number = number.split_whitespace().collect::<String>().to_uppercase();
    match number.rsplit_once('/') {
        Some((series, count)) => format!("{series}/{}", count.trim_start_matches('0')),
        None => number,
    }
}

//! Whether an unlinked document may be the invoice of one sale that is about to be issued late.

use jiff::ToSpan;
use jiff::civil::Date;

use super::{Issued, MAX_DAYS_EARLY, Paid};
use crate::fiscal::Cents;

/// A person who types a price without VAT can miss the total by this much.
const TYPING_ROUNDING: Cents = Cents(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// It quotes the sale, or has its buyer and amount.
    Strong,
    /// It has the amount, and one side or the other names no buyer.
    AmountOnly,
}

/// No invoice of the sale is dated earlier.
pub fn earliest_day(sale: &Paid) -> Date {
    sale.billed_on.map_or(sale.day, |billed_on| billed_on.min(sale.day)) - MAX_DAYS_EARLY.days()
}

pub fn likeness(sale: &Paid, document: &Issued) -> Option<Likeness> {
    if document.is_credit_note || document.is_cancelled {
        return None;
    }
    if document.quotes.ids.iter().any(|id| sale.ids.contains(id)) {
        return Some(Likeness::Strong);
    }
    if document.quotes.names_a_sale || document.day < earliest_day(sale) {
        return None;
    }
    let is_near = |amount: Cents| (amount - sale.total).abs() <= TYPING_ROUNDING + sale.slack();
    if is_same_buyer(sale, document) {
        // Where Stripe has no tax data, a person may have added VAT on top.
        let has_vat_on_top = sale.tax.is_none() && is_near(document.total - document.tax);
        let has_the_amount = is_near(document.total) || is_near(document.total - document.withheld) || has_vat_on_top;
        return has_the_amount.then_some(Likeness::Strong);
    }
    // Without a buyer, only a document made since the sale counts.
    let is_since = document.day >= sale.billed_on.unwrap_or(sale.day).min(sale.day);
    let is_nameless = document.buyer.is_nameless() || sale.buyer.is_nameless();
    (is_nameless && is_since && is_near(document.total)).then_some(Likeness::AmountOnly)
}

/// A wrong tax id is a common reason for a sale to be stuck, so the name can outweigh it.
fn is_same_buyer(sale: &Paid, document: &Issued) -> bool {
    let (one, other) = (&sale.buyer, &document.buyer);
    let has_similar_name = one.words_shared_with(other) >= 2 && !one.has_other_tax_id_than(other);
    let is_part_of_the_other = one.words_shared_with(other) == one.words.len().min(other.words.len());
    one.has_tax_id_of(other) || one.has_name_of(other) || (has_similar_name && is_part_of_the_other)
}

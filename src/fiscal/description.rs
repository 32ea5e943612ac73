//! What a document's line says was sold.

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::{Line, Source, money, text};

/// Stripe's own labels for a payment, which say nothing of what was sold.
const PLACEHOLDERS: [&str; 4] =
    ["payment for invoice", "subscription creation", "subscription update", "(created by stripe cli)"];
/// Words that introduce an order's number.
const ORDER_WORDS: &str = "order invoice payment purchase charge transaction checkout cart ref reference id \
    encomenda pedido ordem fatura factura pagamento compra transacao carrinho referencia";
const LINKING_WORDS: &str = "for of the no nr num number de da do para numero";

/// With this many digits, a word is a code unless it also spells something.
const MIN_CODE_DIGITS: usize = 3;
const MIN_SPELLED_LETTERS: usize = 4;
/// A product's name may be a model, such as RTX4090. One that ends in this many digits is taken for an order's number.
const MIN_ORDER_DIGITS: usize = 5;

/// The line's own description or, where that does not say what was sold, the company's default.
pub(super) fn choose(own: Option<&str>, source: Source, default: Option<&str>) -> Option<String> {
    let default = default.map(text::clean);
    let Some(own) = own.map(text::clean).filter(|own| says_what_was_sold(own, source)) else {
        return default;
    };
    match default {
        // Shops write their own name before the number, but a product's may stand there too, so it is kept.
        Some(default) if source == Source::PaymentIntent && ends_with_order_number(&own) => {
            Some(format!("{default} ({own})"))
        }
        _ => Some(own),
    }
}

fn says_what_was_sold(description: &str, source: Source) -> bool {
    let is_an_id = !description.contains(' ') && description.contains('_') && description.len() > 16;
    let has_text = description.chars().count() >= 2 && description.contains(char::is_alphabetic);
    if !has_text || is_an_id || PLACEHOLDERS.contains(&description.to_lowercase().as_str()) {
        return false;
    }
    if description.split(' ').any(has_meaning) {
        return true;
    }
    // On an invoice or in Checkout it is the seller's name for the product, unless it gives an order's number.
    let after_last_letter = description.rsplit(char::is_alphabetic).next().unwrap_or_default();
    let numbers_an_order = has_order_word(description) && digits(description) > 0;
    source != Source::PaymentIntent && !numbers_an_order && digits(after_last_letter) < MIN_ORDER_DIGITS
}

/// Whether text without spaces has a word that is neither a code nor a way of saying "order".
fn has_meaning(part: &str) -> bool {
    let is_code = digits(part) >= MIN_CODE_DIGITS;
    for word in text::plain_words(part) {
        if is_listed(ORDER_WORDS, &word) || is_listed(LINKING_WORDS, &word) {
            continue;
        }
        let letters = word.chars().filter(|c| c.is_alphabetic()).count();
        let is_spelled = letters >= MIN_SPELLED_LETTERS && digits(&word) == 0;
        if is_spelled || (!is_code && letters >= 2) {
            return true;
        }
    }
    false
}

/// As in "Loja Exemplo - Order 1234".
fn ends_with_order_number(description: &str) -> bool {
    let Some((_, end)) = description.rsplit_once(" - ").or(description.rsplit_once(" – ")) else { return false };
    has_order_word(end) && digits(end) > 0 && !end.split(' ').any(has_meaning)
}

fn has_order_word(description: &str) -> bool {
    text::plain_words(description).iter().any(|word| is_listed(ORDER_WORDS, word))
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

fn digits(text: &str) -> usize {
    text.chars().filter(char::is_ascii_digit).count()
}

/// Puts the quantity in front, unless Stripe has, as in "3 × Plano" or "3 seats × Plano".
pub(super) fn with_quantity(description: &str, quantity: Decimal) -> String {
    let written = money::with_comma(quantity);
    let first_word = description.split_once(' ').map(|(first, _)| first.replace('.', ","));
    // A product's own name may start with a whole number, as "3 meses de ginásio" does.
    let is_a_quantity = description.contains(" × ") || description.contains(" x ") || !quantity.is_integer();
    if is_a_quantity && first_word.as_ref() == Some(&written) {
        return description.to_owned();
    }
    format!("{written} × {description}")
}

impl Line {
    /// A document's quantities are whole, so a fraction goes into the description.
    pub fn in_whole_units(&self, description: &str) -> (String, i64) {
        match self.quantity.to_i64() {
            Some(quantity) if self.quantity.is_integer() => (description.to_owned(), quantity.max(1)),
            _ => (with_quantity(description, self.quantity), 1),
        }
    }
}

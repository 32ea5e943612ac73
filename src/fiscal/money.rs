//! Whole minor units, and the exact ways to split, convert, read and write them.

use std::str::FromStr;

use jiff::civil::Date;
use rust_decimal::prelude::ToPrimitive;
use rust_decimal::{Decimal, RoundingStrategy};

use super::Cents;
use crate::refusal::Refusal;

const MAX_NUMBER_DIGITS: usize = 15;

/// The decimals that Stripe's amounts in this currency have.
pub fn decimals(currency: &str) -> u32 {
    match currency {
        "bif" | "clp" | "djf" | "gnf" | "jpy" | "kmf" | "krw" | "mga" | "pyg" | "rwf" | "vnd" | "vuv" | "xaf"
        | "xof" | "xpf" => 0,
        "bhd" | "jod" | "kwd" | "omr" | "tnd" => 3,
        _ => 2,
    }
}

pub fn major(amount: Cents, currency: &str) -> Decimal {
    Decimal::new(amount.0, decimals(currency))
}

/// To the nearest whole number, halves away from zero.
pub fn round(value: Decimal) -> Cents {
    let whole = value.round_dp_with_strategy(0, RoundingStrategy::MidpointAwayFromZero);
    Cents(whole.to_i64().unwrap_or(if value.is_sign_negative() { i64::MIN } else { i64::MAX }))
}

pub fn euros_to_cents(euros: Decimal) -> Cents {
    round(euros.saturating_mul(Decimal::ONE_HUNDRED))
}

/// `amount × part / whole`, rounded.
pub fn share(amount: Cents, part: Cents, whole: Cents) -> Cents {
    if whole.is_zero() {
        Cents::ZERO
    } else {
        round(Decimal::from(amount.0) * Decimal::from(part.0) / Decimal::from(whole.0))
    }
}

/// The VAT to add to a price.
pub fn tax_on(net: Cents, rate: Decimal) -> Cents {
    round(Decimal::from(net.0) * rate / Decimal::ONE_HUNDRED)
}

/// The VAT inside a price that includes it.
pub fn included_tax(gross: Cents, rate: Decimal) -> Cents {
    round(Decimal::from(gross.0) * rate / (Decimal::ONE_HUNDRED + rate))
}

/// Splits `total` in proportion to `weights` (none negative) so that the parts add up to it exactly.
/// The cents left over go to the largest remainders, so no part exceeds its weight unless the total exceeds theirs.
pub fn apportion(total: Cents, weights: &[Cents]) -> Vec<Cents> {
    let whole: i128 = weights.iter().map(|&weight| i128::from(weight.0)).sum();
    if whole == 0 {
        return vec![Cents::ZERO; weights.len()];
    }
    let scaled = |index: usize| i128::from(total.0) * i128::from(weights[index].0);
    let mut parts: Vec<Cents> = (0..weights.len()).map(|index| Cents(scaled(index).div_euclid(whole) as i64)).collect();
    let mut by_remainder: Vec<usize> = (0..weights.len()).collect();
    by_remainder.sort_by_key(|&index| std::cmp::Reverse(scaled(index).rem_euclid(whole)));
    let left = total - parts.iter().sum::<Cents>();
    for &index in by_remainder.iter().take(left.0 as usize) {
        parts[index] += Cents(1);
    }
    parts
}

/// A rate in foreign units per euro: the ECB's of `day`, or without a day one that an accountant typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exchange {
    pub per_euro: Decimal,
    pub day: Option<Date>,
}

impl Exchange {
    pub fn to_euro_cents(&self, amount: Cents, currency: &str) -> Cents {
        euros_to_cents(major(amount, currency) / self.per_euro)
    }
}

/// `1234,56`: the form that a document's notes and Portuguese spreadsheets take.
pub fn with_comma(number: Decimal) -> String {
    number.to_string().replace('.', ",")
}

/// An amount as people type it: `1 234,56 €`, `1.234,56`, `1,234.56`, `12`. `1.234` could be two things, and is refused.
pub fn parse_amount(text: &str, currency: &str) -> Result<Cents, Refusal> {
    let typed = text.to_lowercase().replace(currency, "").replace('€', "");
    let number = parse_number(&typed).map_err(|_| Refusal::NumberInvalid { value: text.trim().to_owned() })?;
    let marks = typed.matches(['.', ',']).count();
    let places = decimals(currency);
    if number.scale() == 3 && marks == 1 && places != 3 && number >= Decimal::ONE {
        return Err(Refusal::AmountAmbiguous { value: text.trim().to_owned() });
    }
    if number.normalize().scale() > places {
        return Err(Refusal::AmountTooPrecise { value: text.trim().to_owned() });
    }
    Ok(round(number * Decimal::from(10_i64.pow(places))))
}

/// A number that is not negative, with a decimal comma or point, and perhaps groups of thousands.
pub fn parse_number(text: &str) -> Result<Decimal, Refusal> {
    let refusal = || Refusal::NumberInvalid { value: text.trim().to_owned() };
    let typed = text.trim();
    let is_mark = |c: char| c == '.' || c == ',';
    // A mark that appears twice separates thousands.
    let decimal_mark = typed.rfind(is_mark).filter(|&at| typed.matches(&typed[at..=at]).count() == 1);
    let (whole, fraction) = decimal_mark.map_or((typed, ""), |at| (&typed[..at], &typed[at + 1..]));
    let groups: Vec<&str> = whole.split(|c: char| is_mark(c) || c.is_whitespace()).collect();
    let is_grouped_in_thousands =
        (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
    if groups.len() > 1 && !is_grouped_in_thousands {
        return Err(refusal());
    }
    let digits = format!("{}{fraction}", groups.concat());
    if !(1..=MAX_NUMBER_DIGITS).contains(&digits.len()) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(refusal());
    }
    let mantissa = i64::from_str(&digits).map_err(|_| refusal())?;
    Ok(Decimal::new(mantissa, fraction.len() as u32))
}

/// A percentage: `23`, `5,5`, `23 %`.
pub fn parse_rate(text: &str) -> Result<Decimal, Refusal> {
    let rate = parse_number(text.trim().trim_end_matches('%'))?.normalize();
    if rate > Decimal::ONE_HUNDRED {
        return Err(Refusal::RateInvalid { value: text.trim().to_owned() });
    }
    Ok(rate)
}

/// Euro cents as `1234,56`.
pub fn in_euros(amount: Cents) -> String {
    with_comma(major(amount, "eur"))
}

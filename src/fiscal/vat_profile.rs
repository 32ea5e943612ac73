//! The seller's VAT position over time, and the kind of supply that each product is.

use std::fmt::Display;

use jiff::civil::Date;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use strum::{Display, EnumIter, EnumString};

use super::typed::{MAX_LIST_ENTRIES, check_stripe_id, typed_date, typed_text, typed_year};
use super::typed::{typed_choice, typed_optional_choice};
use super::{Cents, Item, Policy, TaxId};
use crate::refusal::Refusal;

/// SAF-T's limit for a product's code.
const MAX_ITEM_CHARS: usize = 60;
/// Ten thousand million euros.
const MAX_OTHER_TURNOVER: Cents = Cents(1_000_000_000_000);

/// It holds from its day until the next entry's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VatPosition {
    #[serde(deserialize_with = "typed_date")]
    pub from: Date,
    #[serde(deserialize_with = "typed_choice")]
    pub regime: Regime,
    #[serde(default, deserialize_with = "typed_choice")]
    pub period: FilingPeriod,
    /// Where the company has its seat.
    #[serde(default, deserialize_with = "typed_choice")]
    pub region: VatRegion,
    #[serde(default)]
    pub oss: bool,
    #[serde(default, deserialize_with = "typed_optional_choice", skip_serializing_if = "Option::is_none")]
    pub supplies: Option<Supplies>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Regime {
    Normal,
    Art53,
    Art9,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FilingPeriod {
    Monthly,
    #[default]
    Quarterly,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, EnumIter,
)]
pub enum VatRegion {
    #[default]
    #[serde(rename = "PT")]
    #[strum(serialize = "PT")]
    Mainland,
    #[serde(rename = "PT-MA")]
    #[strum(serialize = "PT-MA")]
    Madeira,
    #[serde(rename = "PT-AC")]
    #[strum(serialize = "PT-AC")]
    Azores,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Supplies {
    Services,
    /// Telecommunications, broadcasting and electronic services.
    Digital,
    Goods,
}

/// What is particular to one of Stripe's products.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProductProfile {
    #[serde(deserialize_with = "typed_product")]
    pub product: String,
    #[serde(default, deserialize_with = "typed_optional_choice", skip_serializing_if = "Option::is_none")]
    pub supplies: Option<Supplies>,
    /// The code of the provider's own item, for its lines to name.
    #[serde(default, deserialize_with = "typed_text", skip_serializing_if = "Option::is_none")]
    pub item: Option<String>,
}

/// A year's sales that Faturista has neither issued nor linked, net of VAT.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OtherTurnover {
    #[serde(deserialize_with = "required_year")]
    pub year: i16,
    #[serde(default)]
    pub domestic: Cents,
    /// Distance sales to consumers in other member states.
    #[serde(default)]
    pub eu_consumers: Cents,
}

impl ProductProfile {
    pub fn check(&self) -> Result<(), Refusal> {
        check_stripe_id(&self.product, "")?;
        match &self.item {
            Some(code) if code.chars().count() > MAX_ITEM_CHARS || code.contains(char::is_control) => {
                Err(Refusal::ItemCodeInvalid { limit: MAX_ITEM_CHARS })
            }
            _ => Ok(()),
        }
    }
}

impl Policy {
    /// `None` until the company has said, and for a day before its first entry.
    pub fn vat_on(&self, day: Date) -> Option<&VatPosition> {
        self.vat.iter().filter(|position| position.from <= day).max_by_key(|position| position.from)
    }

    /// The product's own kind of supply, or else the company's on that day. `None` where neither is stated.
    pub fn supplies_of(&self, product: Option<&str>, day: Date) -> Option<Supplies> {
        self.product_profile(product).and_then(|profile| profile.supplies).or_else(|| self.vat_on(day)?.supplies)
    }

    /// What a line of this product is to the provider.
    pub fn item_for(&self, product: Option<&str>, day: Date) -> Item {
        Item {
            is_goods: self.supplies_of(product, day) == Some(Supplies::Goods),
            code: self.product_profile(product).and_then(|profile| profile.item.clone()),
        }
    }

    fn product_profile(&self, product: Option<&str>) -> Option<&ProductProfile> {
        let product = product?;
        self.products.iter().find(|profile| profile.product == product)
    }

    /// Zero where none is stated.
    pub fn other_turnover_in(&self, year: i16) -> OtherTurnover {
        let stated = self.other_turnover.iter().find(|turnover| turnover.year == year);
        stated.copied().unwrap_or(OtherTurnover { year, ..OtherTurnover::default() })
    }

    /// However it was typed.
    pub fn is_own_nif(&self, typed: &str) -> bool {
        self.tax_id.is_some() && parse_own_nif(typed).ok() == self.tax_id
    }

    pub fn has_vat_profile(&self) -> bool {
        self.tax_id.is_some() && !self.vat.is_empty()
    }

    /// Adds the entry, in place of any from the same day.
    pub fn set_vat_position(&mut self, position: VatPosition) {
        self.vat.retain(|earlier| earlier.from != position.from);
        self.vat.push(position);
        self.vat.sort_by_key(|position| position.from);
    }

    pub fn set_other_turnover(&mut self, turnover: OtherTurnover) {
        self.other_turnover.retain(|earlier| earlier.year != turnover.year);
        if !turnover.domestic.is_zero() || !turnover.eu_consumers.is_zero() {
            self.other_turnover.push(turnover);
            self.other_turnover.sort_by_key(|turnover| turnover.year);
        }
    }

    pub(super) fn check_vat_profile(&self) -> Result<(), Refusal> {
        if self.vat.len().max(self.products.len()).max(self.other_turnover.len()) > MAX_LIST_ENTRIES {
            return Err(Refusal::ListTooLong { limit: MAX_LIST_ENTRIES });
        }
        check_unique("vat", self.vat.iter().map(|position| position.from))?;
        check_unique("products", self.products.iter().map(|profile| &profile.product))?;
        check_unique("other_turnover", self.other_turnover.iter().map(|turnover| turnover.year))?;
        for profile in &self.products {
            profile.check()?;
        }
        let plausible = Cents::ZERO..=MAX_OTHER_TURNOVER;
        for turnover in &self.other_turnover {
            if !plausible.contains(&turnover.domestic) || !plausible.contains(&turnover.eu_consumers) {
                return Err(Refusal::TurnoverInvalid { year: turnover.year });
            }
        }
        Ok(())
    }
}

fn check_unique<T: Ord + Display>(list: &str, keys: impl Iterator<Item = T>) -> Result<(), Refusal> {
    let mut keys: Vec<T> = keys.collect();
    keys.sort();
    match keys.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(Refusal::ListedTwice { list: list.to_owned(), value: pair[0].to_string() }),
        None => Ok(()),
    }
}

/// The company's NIF as nine digits, however it was typed.
pub fn parse_own_nif(typed: &str) -> Result<String, Refusal> {
    match TaxId::parse(typed, None, Some("PT")) {
        Ok(Some(tax_id)) if tax_id.country == "PT" => Ok(tax_id.number),
        _ => Err(Refusal::OwnNifInvalid),
    }
}

pub(super) fn typed_nif<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let Some(typed) = typed_text(deserializer)? else { return Ok(None) };
    parse_own_nif(&typed).map(Some).map_err(D::Error::custom)
}

fn typed_product<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    typed_text(deserializer)?.ok_or_else(|| D::Error::custom("give the product's id in Stripe"))
}

fn required_year<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i16, D::Error> {
    typed_year(deserializer)?.ok_or_else(|| D::Error::custom("give the year as four digits, such as 2027"))
}

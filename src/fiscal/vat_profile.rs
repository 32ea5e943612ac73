//! The seller's VAT position over time, and the kind of supply that each product is.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

use super::Policy;
use super::policy::typed_date;

/// It holds from its day until the next entry's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VatPosition {
    #[serde(deserialize_with = "typed_date")]
    pub from: Date,
    pub regime: Regime,
    #[serde(default)]
    pub period: FilingPeriod,
    /// Where the company has its seat.
    #[serde(default)]
    pub region: VatRegion,
    #[serde(default)]
    pub oss: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, EnumIter)]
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
    pub product: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub supplies: Option<Supplies>,
}

impl Policy {
    /// `None` until the company has said, and for a day before its first entry.
    pub fn vat_on(&self, day: Date) -> Option<&VatPosition> {
        self.vat.iter().filter(|position| position.from <= day).max_by_key(|position| position.from)
    }

    /// The product's own kind of supply, or else the company's on that day. `None` where neither is stated.
    pub fn supplies_of(&self, product: Option<&str>, day: Date) -> Option<Supplies> {
        let profile = self.products.iter().find(|profile| Some(profile.product.as_str()) == product);
        profile.and_then(|profile| profile.supplies).or_else(|| self.vat_on(day)?.supplies)
    }
}

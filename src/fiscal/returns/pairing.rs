//! Which field takes each kind of sale without Portuguese VAT. AT publishes no such table, so a company can change it.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::Field;
use crate::fiscal::exemptions;
use crate::refusal::Refusal;

const OUTSIDE_EU: &str = "M40_OUTSIDE_EU";
const OSS: &str = "OSS";

/// A kind of sale without Portuguese VAT.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Untaxed {
    /// By its exemption code. `M40` stands for buyers in the EU.
    Code(&'static str),
    ServicesOutsideEu,
    /// The net value of sales that carry another member state's VAT.
    Oss,
}

/// Named by its number on the form of 2017.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::EnumIter)]
#[strum(ascii_case_insensitive)]
pub enum Destination {
    #[strum(serialize = "7")]
    IntraEu,
    #[strum(serialize = "8")]
    WithDeduction,
    #[strum(serialize = "9")]
    WithoutDeduction,
    #[strum(serialize = "none")]
    NoField,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Certainty {
    /// Accounting programs written from AT's instructions pair it so.
    Usual,
    Unconfirmed,
    /// By the company's accountant.
    Chosen,
}

/// A company's own choices, which come before the defaults.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pairing(BTreeMap<Untaxed, Destination>);

impl Untaxed {
    pub fn all() -> impl Iterator<Item = Self> {
        exemptions::ALL.iter().map(|exemption| Self::Code(exemption.code)).chain([Self::ServicesOutsideEu, Self::Oss])
    }

    pub fn default_destination(self) -> Option<(Destination, Certainty)> {
        Some(match self {
            Self::Code("M16" | "M40") => (Destination::IntraEu, Certainty::Usual),
            Self::Code("M04" | "M05" | "M06" | "M41" | "M30" | "M31" | "M32" | "M33" | "M34" | "M35")
            | Self::ServicesOutsideEu => (Destination::WithDeduction, Certainty::Usual),
            Self::Code("M02" | "M44") | Self::Oss => (Destination::WithDeduction, Certainty::Unconfirmed),
            Self::Code("M07") => (Destination::WithoutDeduction, Certainty::Usual),
            Self::Code("M99") => (Destination::NoField, Certainty::Usual),
            Self::Code("M01" | "M10") => (Destination::NoField, Certainty::Unconfirmed),
            Self::Code(_) => return None,
        })
    }
}

impl fmt::Display for Untaxed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Code(code) => code,
            Self::ServicesOutsideEu => OUTSIDE_EU,
            Self::Oss => OSS,
        })
    }
}

impl FromStr for Untaxed {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        match text.trim().to_uppercase().as_str() {
            OUTSIDE_EU => Ok(Self::ServicesOutsideEu),
            OSS => Ok(Self::Oss),
            code => match exemptions::find(code) {
                Some(exemption) => Ok(Self::Code(exemption.code)),
                None => Err(Refusal::ExemptionUnknown { value: text.trim().to_owned() }),
            },
        }
    }
}

impl Destination {
    pub fn parse(typed: &str) -> Result<Self, Refusal> {
        typed.trim().parse().map_err(|_| Refusal::ReturnFieldInvalid { value: typed.trim().to_owned() })
    }

    pub fn field(self) -> Option<Field> {
        match self {
            Self::IntraEu => Some(Field::IntraEu),
            Self::WithDeduction => Some(Field::WithDeduction),
            Self::WithoutDeduction => Some(Field::WithoutDeduction),
            Self::NoField => None,
        }
    }
}

impl Pairing {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn chosen(&self, sales: Untaxed) -> Option<Destination> {
        self.0.get(&sales).copied()
    }

    /// `None` goes back to the default.
    pub fn choose(&mut self, sales: Untaxed, destination: Option<Destination>) {
        self.0.remove(&sales);
        self.0.extend(destination.map(|destination| (sales, destination)));
    }

    /// `None` until the accountant chooses, for a code that has no default.
    pub fn destination(&self, sales: Untaxed) -> Option<(Destination, Certainty)> {
        match self.chosen(sales) {
            Some(chosen) => Some((chosen, Certainty::Chosen)),
            None => sales.default_destination(),
        }
    }
}

impl Serialize for Pairing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(sales, destination)| (sales.to_string(), destination.to_string())))
    }
}

impl<'de> Deserialize<'de> for Pairing {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut pairing = Self::default();
        for (key, value) in BTreeMap::<String, Value>::deserialize(deserializer)? {
            let sales: Untaxed = key.parse().map_err(D::Error::custom)?;
            let typed = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let destination = Destination::parse(&typed).map_err(D::Error::custom)?;
            if pairing.0.insert(sales, destination).is_some() {
                let twice = Refusal::ListedTwice { list: "return_fields".to_owned(), value: sales.to_string() };
                return Err(D::Error::custom(twice));
            }
        }
        Ok(pairing)
    }
}

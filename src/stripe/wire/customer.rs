//! A Customer, and the details of a buyer that other objects also hold.

use serde::Deserialize;

use super::fields::or_default;
use super::objects::identified;
use super::{List, Metadata, Text};

/// A deleted one has only its id.
#[derive(Default, Deserialize)]
pub struct Customer {
    pub id: String,
    pub name: Text,
    pub business_name: Text,
    pub individual_name: Text,
    pub tax_exempt: Option<TaxExempt>,
    pub email: Text,
    #[serde(default, deserialize_with = "or_default")]
    pub address: Address,
    /// Only when expanded.
    pub tax_ids: Option<List<TaxId>>,
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: Metadata,
}

identified!(Customer);

#[derive(Default, Deserialize)]
pub struct Address {
    pub line1: Text,
    pub line2: Text,
    pub postal_code: Text,
    pub city: Text,
    pub country: Text,
}

/// Where something is sent.
#[derive(Default, Deserialize)]
pub struct Shipping {
    #[serde(default, deserialize_with = "or_default")]
    address: Address,
}

impl Shipping {
    pub fn country(&self) -> Option<String> {
        self.address.country.to_uppercase()
    }
}

#[derive(Deserialize)]
pub struct TaxId {
    /// Such as `eu_vat` or `gb_vat`.
    #[serde(rename = "type")]
    pub kind: Text,
    pub value: Text,
    /// This and `verification` are only on a Customer's own.
    #[serde(default, deserialize_with = "or_default")]
    pub created: Option<i64>,
    #[serde(default, deserialize_with = "or_default")]
    pub verification: Verification,
}

#[derive(Default, Deserialize)]
pub struct Verification {
    pub status: Text,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaxExempt {
    Exempt,
    Reverse,
    #[serde(other)]
    Other,
}

/// Checkout's has a `key`, a `label`, and a `text` or `numeric` answer. An invoice's has a `name` and a `value`.
#[derive(Deserialize)]
pub struct CustomField {
    pub key: Text,
    #[serde(default, deserialize_with = "or_default")]
    pub label: Label,
    #[serde(default, deserialize_with = "or_default")]
    pub text: Answer,
    #[serde(default, deserialize_with = "or_default")]
    pub numeric: Answer,
    pub name: Text,
    pub value: Text,
}

#[derive(Default, Deserialize)]
pub struct Label {
    pub custom: Text,
}

#[derive(Default, Deserialize)]
pub struct Answer {
    pub value: Text,
}

//! The kinds of buyer that rules, instructions and thresholds tell apart.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

use super::{Party, tax_id};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum BuyerKind {
    /// Also a buyer of no known country.
    Portugal,
    EuConsumer,
    EuBusiness,
    OtherConsumer,
    OtherBusiness,
}

impl BuyerKind {
    /// A business abroad is a buyer with a foreign tax id.
    pub fn of(party: &Party) -> Self {
        if let Some(foreign) = party.tax_id.as_ref().filter(|id| id.country != "PT") {
            return if tax_id::is_eu(&foreign.country) { Self::EuBusiness } else { Self::OtherBusiness };
        }
        match party.address.country.as_deref() {
            None | Some("PT") => Self::Portugal,
            Some(country) if tax_id::is_eu(country) => Self::EuConsumer,
            Some(_) => Self::OtherConsumer,
        }
    }
}

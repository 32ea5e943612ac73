//! The figures of the returns, and how those of a filed return differ from today's.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use rust_decimal::Decimal;
use serde::Serialize;

use super::{Field, ReturnKind};
use crate::fiscal::calendar::Month;
use crate::fiscal::{Cents, Period, VatRegion};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Figure {
    Field {
        region: VatRegion,
        field: Field,
    },
    /// What no field takes.
    Unassigned {
        gap: Gap,
        region: String,
        rate: Decimal,
        exemption: Option<String>,
    },
    /// A row of field 40's annex. `nif` is empty for buyers without one, and `None` while it is not known.
    Annex {
        month: Month,
        nif: Option<String>,
    },
    /// `vat_number` is empty where it is not known.
    Recapitulative {
        country: String,
        vat_number: String,
        kind: u8,
    },
    Oss {
        country: String,
        supply: Supply,
        rate: Decimal,
    },
    /// Credit notes on sales of an earlier `quarter`.
    OssCorrection {
        country: String,
        quarter: Period,
    },
    /// What changed in the return of `filed` after it was filed, about the sales of `quarter`.
    OssAmendment {
        country: String,
        quarter: Period,
        filed: Period,
    },
}

/// Why an amount is in no field. Each has the message `returns-gap-{name}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Gap {
    /// Its exemption code has no field yet.
    Unpaired,
    /// Its field depends on the buyer's country.
    BuyerUnknown,
    RateUnknown,
    /// The tax of a country outside the EU.
    ForeignTax,
    /// The pairing leaves it out.
    NoField,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Supply {
    Goods,
    Services,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Amounts {
    pub net: Cents,
    pub tax: Cents,
}

/// A figure with its amounts.
pub type Line = (Figure, Amounts);

/// A figure that is no longer what was filed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Correction {
    pub figure: Figure,
    pub filed: Cents,
    pub now: Cents,
}

impl AddAssign for Amounts {
    fn add_assign(&mut self, other: Self) {
        self.net += other.net;
        self.tax += other.tax;
    }
}

impl Figure {
    pub fn kind(&self) -> ReturnKind {
        match self {
            Self::Field { .. } | Self::Unassigned { .. } | Self::Annex { .. } => ReturnKind::Periodic,
            Self::Recapitulative { .. } => ReturnKind::Recapitulative,
            Self::Oss { .. } | Self::OssCorrection { .. } | Self::OssAmendment { .. } => ReturnKind::Oss,
        }
    }

    /// Whether marking its return as filed keeps it. The annex only details field 40.
    pub fn is_kept(&self) -> bool {
        !matches!(self, Self::Unassigned { .. } | Self::Annex { .. })
    }

    /// The one of its amounts that the return declares.
    pub fn declared(&self, amounts: Amounts) -> Cents {
        match self {
            Self::Field { field, .. } if !field.holds_tax() => amounts.net,
            Self::Unassigned { .. } | Self::Recapitulative { .. } => amounts.net,
            _ => amounts.tax,
        }
    }

    pub fn without_buyer(&self) -> Self {
        match self {
            Self::Recapitulative { country, kind, .. } => {
                Self::Recapitulative { country: country.clone(), vat_number: String::new(), kind: *kind }
            }
            Self::Annex { month, .. } => Self::Annex { month: *month, nif: None },
            other => other.clone(),
        }
    }

    /// A filed OSS return is corrected in a later one, by country and quarter alone.
    /// `None` for what this return itself carried for an earlier one, which never changes.
    pub fn as_amendment(&self, filed: Period) -> Option<Self> {
        let (country, quarter) = match self {
            Self::Oss { country, .. } => (country, filed),
            Self::OssCorrection { country, quarter } => (country, *quarter),
            _ => return None,
        };
        Some(Self::OssAmendment { country: country.clone(), quarter, filed })
    }
}

/// Lines of the same figure are added up first.
pub fn corrections(filed: &[Line], now: &[Line]) -> Vec<Correction> {
    let mut both: BTreeMap<&Figure, (Cents, Cents)> = BTreeMap::new();
    for (figure, amounts) in filed {
        both.entry(figure).or_default().0 += figure.declared(*amounts);
    }
    for (figure, amounts) in now {
        both.entry(figure).or_default().1 += figure.declared(*amounts);
    }
    both.retain(|_, (filed, now)| filed != now);
    both.into_iter().map(|(figure, (filed, now))| Correction { figure: figure.clone(), filed, now }).collect()
}

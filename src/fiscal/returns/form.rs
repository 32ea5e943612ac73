//! The fields of the periodic return's quadro 06, and their numbers on each version of the form.

use jiff::civil::{Date, date};
use rust_decimal::Decimal;

use crate::fiscal::{Period, VatRegion};

const NEW_FORM_FROM: Date = date(2027, 7, 1);
const MADEIRA_REDUCED_CUT_ON: Date = date(2024, 10, 1);

/// In the form's order. Each has the message `returns-field-{name}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Field {
    ReducedBase,
    ReducedTax,
    IntermediateBase,
    IntermediateTax,
    StandardBase,
    StandardTax,
    IntraEu,
    WithDeduction,
    WithoutDeduction,
    /// Adjustments in the company's favour: the VAT of its credit notes.
    Adjustments,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Portaria 221/2017.
    Of2017,
    /// Portaria 298/2026/1. Its numbering is not known here, so the old form's stands in, with a warning.
    Of2026,
}

impl Form {
    pub fn of(period: Period) -> Self {
        if period.first_day() < NEW_FORM_FROM { Self::Of2017 } else { Self::Of2026 }
    }

    pub fn has_known_numbers(self) -> bool {
        self == Self::Of2017
    }

    pub fn number(self, field: Field) -> &'static str {
        match self {
            Self::Of2017 | Self::Of2026 => number_in_2017(field),
        }
    }
}

fn number_in_2017(field: Field) -> &'static str {
    match field {
        Field::ReducedBase => "1",
        Field::ReducedTax => "2",
        Field::IntermediateBase => "5",
        Field::IntermediateTax => "6",
        Field::StandardBase => "3",
        Field::StandardTax => "4",
        Field::IntraEu => "7",
        Field::WithDeduction => "8",
        Field::WithoutDeduction => "9",
        Field::Adjustments => "40",
    }
}

/// The fields of the base and of the VAT, at the reduced, intermediate and standard rates.
const RATED: [(Field, Field); 3] = [
    (Field::ReducedBase, Field::ReducedTax),
    (Field::IntermediateBase, Field::IntermediateTax),
    (Field::StandardBase, Field::StandardTax),
];

fn rates(region: VatRegion, day: Date) -> [Decimal; 3] {
    let percentages: [u8; 3] = match region {
        VatRegion::Mainland => [6, 13, 23],
        VatRegion::Madeira if day < MADEIRA_REDUCED_CUT_ON => [5, 12, 22],
        VatRegion::Madeira => [4, 12, 22],
        VatRegion::Azores => [4, 9, 16],
    };
    percentages.map(Decimal::from)
}

impl Field {
    /// The fields of the base and of the VAT. `None` for a rate that the region did not have on that day.
    pub(super) fn at_rate(region: VatRegion, rate: Decimal, day: Date) -> Option<(Self, Self)> {
        rates(region, day).iter().position(|known| *known == rate).map(|index| RATED[index])
    }

    /// For a field of VAT charged: the rate at which the portal checks it against its base.
    pub fn rate(self, region: VatRegion, day: Date) -> Option<Decimal> {
        RATED.iter().position(|(_, tax)| *tax == self).map(|index| rates(region, day)[index])
    }

    pub fn is_vat_charged(self) -> bool {
        RATED.iter().any(|(_, tax)| *tax == self)
    }

    pub fn holds_tax(self) -> bool {
        self.is_vat_charged() || self == Self::Adjustments
    }
}

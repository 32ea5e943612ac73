//! The tables of a month's report, by name.

/// Each has the messages `close-table-{name}`, short enough for a sheet's name, and `close-about-{name}`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::EnumIter, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Topic {
    Summary,
    Differences,
    Accounted,
    Payments,
    Disputes,
    Unpaid,
    Vat,
    Bridge,
    Documents,
    Late,
    DatedElsewhere,
    ReverseCharge,
    Oss,
    Clearing,
    Payouts,
    PayoutLines,
}

impl Topic {
    /// With a row for every sale, and so left out of an overview.
    pub fn is_long(self) -> bool {
        matches!(self, Self::Payments | Self::Documents | Self::PayoutLines)
    }
}

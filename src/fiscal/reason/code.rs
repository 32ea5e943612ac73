//! The names that reasons have outside the program.

use serde::Serialize;
use strum::{Display, EnumIter, EnumString};

use super::{Reason, SkipReason};

/// A reason's name in the CLI and the API. Each has the messages `reason-{code}` and `reason-{code}-title`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ReasonCode {
    ZeroTotal,
    BeforeStartDate,
    Excluded,
    Superseded,
    Voided,
    AwaitsPayment,

    PaymentConflict,
    InvoiceMissing,
    MaybeInvoicedElsewhere,
    PaidOutsideStripe,
    PaidDiffers,
    TermsUndecided,
    WithholdingInvalid,
    NegativeAmount,
    AmountsInconsistent,
    DescriptionMissing,
    TaxMissing,
    TaxUnmapped,
    TaxMappingInvalid,
    ExemptionsMixed,
    RegimeConflict,
    DestinationDiffers,
    SeriesMissing,
    ExchangeRateMissing,
    ThresholdCrossed,
    TaxIdInvalid,
    VatIdInvalid,
    TaxIdMissing,
    CountryMissing,
    NameMissing,
    ProviderMismatch,
    CreditExceeds,
    InvoiceCancelled,
    DraftDeleted,
    ProviderRefused,
    ProviderFailed,
    StripeFailed,
    InternalError,
    OutcomeUnknown,
    LinkUndone,
}

impl SkipReason {
    pub fn code(&self) -> ReasonCode {
        match self {
            Self::ZeroTotal => ReasonCode::ZeroTotal,
            Self::BeforeStartDate => ReasonCode::BeforeStartDate,
            Self::ExcludedByRule | Self::ExcludedByPerson => ReasonCode::Excluded,
            Self::Superseded { .. } => ReasonCode::Superseded,
            Self::Voided => ReasonCode::Voided,
            Self::AwaitsPayment => ReasonCode::AwaitsPayment,
        }
    }
}

impl Reason {
    pub fn code(&self) -> ReasonCode {
        match self {
            Self::PaymentConflict { .. } => ReasonCode::PaymentConflict,
            Self::InvoiceMissing => ReasonCode::InvoiceMissing,
            Self::MaybeInvoicedElsewhere { .. } | Self::Lookalike { .. } => ReasonCode::MaybeInvoicedElsewhere,
            Self::PaidOutsideStripe => ReasonCode::PaidOutsideStripe,
            Self::PaidDiffers { .. } => ReasonCode::PaidDiffers,
            Self::TermsUndecided => ReasonCode::TermsUndecided,
            Self::WithholdingInvalid { .. } => ReasonCode::WithholdingInvalid,
            Self::NegativeAmount { .. } => ReasonCode::NegativeAmount,
            Self::AmountsInconsistent { .. } => ReasonCode::AmountsInconsistent,
            Self::DescriptionMissing { .. } => ReasonCode::DescriptionMissing,
            Self::TaxMissing { .. } | Self::TaxNotCalculated { .. } => ReasonCode::TaxMissing,
            Self::TaxUnmapped { .. } => ReasonCode::TaxUnmapped,
            Self::TaxMappingInvalid { .. } => ReasonCode::TaxMappingInvalid,
            Self::ExemptionsMixed { .. } => ReasonCode::ExemptionsMixed,
            Self::RegimeConflict { .. } => ReasonCode::RegimeConflict,
            Self::ShippedWithinPortugal { .. } | Self::RegionDiffers { .. } => ReasonCode::DestinationDiffers,
            Self::SeriesMissing { .. } => ReasonCode::SeriesMissing,
            Self::ExchangeRateMissing { .. } => ReasonCode::ExchangeRateMissing,
            Self::ThresholdCrossed { .. } => ReasonCode::ThresholdCrossed,
            Self::TaxIdInvalid => ReasonCode::TaxIdInvalid,
            Self::VatIdInvalid { .. } | Self::VatIdMalformed => ReasonCode::VatIdInvalid,
            Self::TaxIdMissing { .. } => ReasonCode::TaxIdMissing,
            Self::CountryMissing { .. } => ReasonCode::CountryMissing,
            Self::NameMissing => ReasonCode::NameMissing,
            Self::DraftMismatch { .. }
            | Self::IssuedMismatch { .. }
            | Self::ReceiptMismatch { .. }
            | Self::CreditedByHand { .. } => ReasonCode::ProviderMismatch,
            Self::CreditExceeds => ReasonCode::CreditExceeds,
            Self::InvoiceCancelled { .. } => ReasonCode::InvoiceCancelled,
            Self::DraftDeleted => ReasonCode::DraftDeleted,
            Self::ProviderRefused => ReasonCode::ProviderRefused,
            Self::ProviderFailed => ReasonCode::ProviderFailed,
            Self::StripeFailed => ReasonCode::StripeFailed,
            Self::InternalError => ReasonCode::InternalError,
            Self::ReceiptUnknown | Self::EmailUnknown | Self::AccountChanged | Self::DecisionLost => {
                ReasonCode::OutcomeUnknown
            }
            Self::LinkUndone => ReasonCode::LinkUndone,
        }
    }
}

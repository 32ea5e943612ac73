//! Why a sale or a refund waits for a person, or why a sale was skipped.
//!
//! Every match on a reason names all the variants, so a new one does not compile until each place handles it.
#![deny(clippy::wildcard_enum_match_arm)]

mod remedy;
mod wording;

use jiff::civil::Date;
use serde::Serialize;
use strum::{Display, EnumIter, EnumString};

pub use self::remedy::{AtProvider, Release, Remedy};
pub use self::wording::untaxed_reason;
use super::agreement::Mismatch;
use super::thresholds::Threshold;
use super::vat_proof::Checker;
use super::withholding::WithholdingCheck;
use super::{BuyerKind, Cents, DocumentKind, Regime, Settlement, TaxRule, VatRegion};

/// The sale's lines that a reason concerns, counted from 1.
pub type LineNumbers = Vec<usize>;

/// A reason for review. It is stored in the clear, so no field holds personal data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    // The payment.
    PaymentConflict { sale: String },
    InvoiceMissing,
    MaybeInvoicedElsewhere { doubt: Doubt },
    PaidOutsideStripe,
    PaidDiffers { settlement: Settlement },
    TermsUndecided,
    WithholdingInvalid { check: WithholdingCheck },

    // The lines.
    NegativeAmount { lines: LineNumbers },
    AmountsInconsistent { check: AmountCheck, lines: LineNumbers },
    DescriptionMissing { lines: LineNumbers },

    // The settings.
    // Format 1 did not record the kind of buyer.
    TaxMissing { product: Option<String>, buyer: Option<BuyerKind>, lines: LineNumbers },
    TaxNotCalculated { lines: LineNumbers },
    TaxUnmapped { condition: Box<TaxRule>, lines: LineNumbers },
    // Without `provider_tax`, it is about the 0% tax that exempt lines take.
    TaxMappingInvalid { provider_tax: Option<String>, lines: LineNumbers },
    ExemptionsMixed { codes: Vec<String> },
    RegimeConflict { regime: Regime, since: Date, source: TaxSource },
    ShippedWithinPortugal { exemption: String },
    // `region` is the buyer's, and `product` that of the standing instruction.
    RegionDiffers { region: VatRegion, is_standing: bool, product: Option<String> },
    SeriesMissing { year: i16, kind: DocumentKind, series: Option<String> },
    ExchangeRateMissing { currency: String },
    // `net` is what the sale would add to the total of `year`.
    ThresholdCrossed { threshold: Threshold, year: i16, since_last_year: bool, net: Cents },

    // The buyer.
    TaxIdInvalid,
    VatIdInvalid { checker: Checker },
    VatIdMalformed,
    TaxIdMissing { exemption: String },
    CountryMissing { exemption: String },
    NameMissing,

    // What the provider holds. `document` is a printed number, or several.
    DraftMismatch { what: Mismatch },
    IssuedMismatch { what: Mismatch, document: String },
    ReceiptMismatch { document: String },
    CreditedByHand { document: String },
    CreditExceeds,
    InvoiceCancelled { document: String },
    DraftDeleted,

    // A step that failed.
    ProviderRefused,
    ProviderFailed,
    StripeFailed,
    InternalError,

    // What only a person can find out.
    ReceiptUnknown,
    EmailUnknown,
    AccountChanged,
    DecisionLost,
    LinkUndone,
}

/// Why a sale needs no document from us.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SkipReason {
    ZeroTotal,
    BeforeStartDate,
    ExcludedByRule,
    ExcludedByPerson,
    Superseded {
        sale: String,
    },
    /// An invoice on terms that was voided before it had a document.
    Voided,
    /// An unpaid invoice on terms, in a company that no longer invoices them at finalisation.
    AwaitsPayment,
}

/// Where a line's tax or exemption came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum TaxSource {
    /// VAT that Stripe charged.
    Stripe,
    /// A rule for lines on which Stripe charged none.
    Rule,
    /// A standing instruction, or the default exemption.
    Default,
    Person,
}

/// The sign that something else may have invoiced a sale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Doubt {
    OtherCompany,
    PartlyExcluded,
    MerchantOfRecord,
    /// A Connect platform made it for one of its accounts.
    ConnectedAccount,
    FinalisedBeforeStart,
    /// It was open when the company turned to invoicing at finalisation.
    FinalisedBeforeChoice,
    /// It was paid before an earlier setting's start date.
    StartDateMoved,
    /// It was paid while an exclusion covered it.
    ExclusionRemoved,
    /// The database that a restore replaced had an invoice for it.
    InvoicedBeforeRestore,
    /// That database had it skipped.
    ExcludedBeforeRestore,
    /// That database had some other decision about it.
    DecidedBeforeRestore,
    /// It is from before a takeover, or a restore that could not read the database it replaced.
    RecordsLost,
    /// A company that was since reset or deleted had left it to something else, or may have.
    LeftByRemovedCompany,
}

impl Doubt {
    fn follows_a_restore(self) -> bool {
        match self {
            Self::InvoicedBeforeRestore
            | Self::ExcludedBeforeRestore
            | Self::DecidedBeforeRestore
            | Self::RecordsLost
            | Self::LeftByRemovedCompany => true,
            Self::OtherCompany
            | Self::PartlyExcluded
            | Self::MerchantOfRecord
            | Self::ConnectedAccount
            | Self::FinalisedBeforeStart
            | Self::FinalisedBeforeChoice
            | Self::StartDateMoved
            | Self::ExclusionRemoved => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum AmountCheck {
    Total,
    Rate,
    SeveralTaxes,
    Levy,
    PartialTax,
    DeclaredTax,
}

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
            Self::MaybeInvoicedElsewhere { .. } => ReasonCode::MaybeInvoicedElsewhere,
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

    /// The key that groups the queue: the same for all the sales that one fix would release.
    /// It is stored and appears in addresses, so an existing reason's key must not change.
    pub fn cause(&self) -> String {
        let code = self.code();
        match self {
            Self::MaybeInvoicedElsewhere { doubt } => format!("{code}:{doubt}"),
            Self::PaidDiffers { settlement } => format!("{code}:{settlement}"),
            Self::WithholdingInvalid { check } => format!("{code}:{check}"),
            Self::TaxNotCalculated { .. } => format!("{code}:stripe_tax"),
            Self::TaxUnmapped { condition, .. } => {
                let rate = condition.rate.map(|rate| rate.to_string());
                let parts = [&rate, &condition.country, &condition.state, &condition.reason];
                let buyer = condition.buyers.first().map(|buyer| format!(":{buyer}")).unwrap_or_default();
                format!("{code}:{}{buyer}", parts.map(|part| part.as_deref().unwrap_or("-")).join(":"))
            }
            Self::TaxMissing { buyer: Some(buyer), .. } if *buyer != BuyerKind::Portugal => format!("{code}:{buyer}"),
            Self::RegimeConflict { regime, since, source } => format!("{code}:{regime}:{since}:{source}"),
            Self::ShippedWithinPortugal { exemption } => format!("{code}:{exemption}"),
            Self::RegionDiffers { region, is_standing: false, .. } => format!("{code}:{region}"),
            Self::RegionDiffers { region, product, .. } => {
                format!("{code}:{region}:{}", product.as_deref().unwrap_or("all"))
            }
            Self::TaxMappingInvalid { provider_tax, .. } => {
                format!("{code}:{}", provider_tax.as_deref().unwrap_or("exempt"))
            }
            Self::SeriesMissing { year, kind, .. } => format!("{code}:{year}:{kind}"),
            Self::ExchangeRateMissing { currency } => format!("{code}:{currency}"),
            Self::ThresholdCrossed { threshold, year, .. } => format!("{code}:{threshold}:{year}"),
            Self::ReceiptUnknown => format!("{code}:receipt"),
            Self::EmailUnknown => format!("{code}:email"),
            Self::AccountChanged => format!("{code}:account"),
            Self::DecisionLost => format!("{code}:decision"),
            Self::PaymentConflict { .. }
            | Self::InvoiceMissing
            | Self::PaidOutsideStripe
            | Self::TermsUndecided
            | Self::NegativeAmount { .. }
            | Self::AmountsInconsistent { .. }
            | Self::DescriptionMissing { .. }
            | Self::TaxMissing { .. }
            | Self::ExemptionsMixed { .. }
            | Self::TaxIdInvalid
            | Self::VatIdInvalid { .. }
            | Self::VatIdMalformed
            | Self::TaxIdMissing { .. }
            | Self::CountryMissing { .. }
            | Self::NameMissing
            | Self::DraftMismatch { .. }
            | Self::IssuedMismatch { .. }
            | Self::ReceiptMismatch { .. }
            | Self::CreditedByHand { .. }
            | Self::CreditExceeds
            | Self::InvoiceCancelled { .. }
            | Self::DraftDeleted
            | Self::ProviderRefused
            | Self::ProviderFailed
            | Self::StripeFailed
            | Self::InternalError
            | Self::LinkUndone => code.to_string(),
        }
    }

    /// `None` for a reason that concerns the whole sale.
    fn lines_mut(&mut self) -> Option<&mut LineNumbers> {
        match self {
            Self::NegativeAmount { lines }
            | Self::AmountsInconsistent { lines, .. }
            | Self::DescriptionMissing { lines }
            | Self::TaxMissing { lines, .. }
            | Self::TaxNotCalculated { lines }
            | Self::TaxUnmapped { lines, .. }
            | Self::TaxMappingInvalid { lines, .. } => Some(lines),
            Self::PaymentConflict { .. }
            | Self::InvoiceMissing
            | Self::MaybeInvoicedElsewhere { .. }
            | Self::PaidOutsideStripe
            | Self::TermsUndecided
            | Self::PaidDiffers { .. }
            | Self::WithholdingInvalid { .. }
            | Self::ExemptionsMixed { .. }
            | Self::RegimeConflict { .. }
            | Self::ShippedWithinPortugal { .. }
            | Self::RegionDiffers { .. }
            | Self::SeriesMissing { .. }
            | Self::ExchangeRateMissing { .. }
            | Self::ThresholdCrossed { .. }
            | Self::TaxIdInvalid
            | Self::VatIdInvalid { .. }
            | Self::VatIdMalformed
            | Self::TaxIdMissing { .. }
            | Self::CountryMissing { .. }
            | Self::NameMissing
            | Self::DraftMismatch { .. }
            | Self::IssuedMismatch { .. }
            | Self::ReceiptMismatch { .. }
            | Self::CreditedByHand { .. }
            | Self::CreditExceeds
            | Self::InvoiceCancelled { .. }
            | Self::DraftDeleted
            | Self::ProviderRefused
            | Self::ProviderFailed
            | Self::StripeFailed
            | Self::InternalError
            | Self::ReceiptUnknown
            | Self::EmailUnknown
            | Self::AccountChanged
            | Self::DecisionLost
            | Self::LinkUndone => None,
        }
    }

    /// Adds the line at this index, counted from 0.
    pub(super) fn on_line(mut self, index: usize) -> Self {
        if let Some(lines) = self.lines_mut() {
            lines.push(index + 1);
        }
        self
    }

    /// The reason as it applies to any sale, and the lines of this one.
    pub fn split_lines(&self) -> (Self, LineNumbers) {
        let mut reason = self.clone();
        let lines = reason.lines_mut().map(std::mem::take).unwrap_or_default();
        (reason, lines)
    }

    /// Whether it only says that records are missing. Finding the sale's invoice at the provider answers it.
    pub fn follows_a_restore(&self) -> bool {
        matches!(self, Self::MaybeInvoicedElsewhere { doubt } if doubt.follows_a_restore())
    }

    /// The id of the other sale that it names.
    pub fn other_sale(&self) -> Option<&str> {
        let Self::PaymentConflict { sale } = self else { return None };
        Some(sale)
    }
}

/// Collects reasons, merging those that differ only in their lines.
#[derive(Default)]
pub(super) struct Reasons(Vec<(Reason, LineNumbers)>);

impl Reasons {
    pub fn add(&mut self, reason: Reason) {
        let (reason, lines) = reason.split_lines();
        match self.0.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, known_lines)) => known_lines.extend(lines),
            None => self.0.push((reason, lines)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_vec(self) -> Vec<Reason> {
        let mut reasons = Vec::new();
        for (mut reason, lines) in self.0 {
            if let Some(own_lines) = reason.lines_mut() {
                *own_lines = lines;
            }
            reasons.push(reason);
        }
        reasons
    }
}

//! Why a sale or a refund waits for a person, or why a sale was skipped.
//!
//! Every match on a reason names all the variants, so a new one does not compile until each place handles it.
#![deny(clippy::wildcard_enum_match_arm)]

mod cause;
mod code;
mod lines;
mod remedy;
mod wording;

use jiff::civil::Date;
use strum::Display;

pub use self::code::ReasonCode;
pub(super) use self::lines::Reasons;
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
    // The printed numbers of unlinked documents that may be its invoice.
    Lookalike { documents: Vec<String> },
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
    /// Another company here has an invoice for it.
    InvoicedByOtherCompany,
    PartlyExcluded,
    MerchantOfRecord,
    /// A Connect platform made it for one of its accounts.
    ConnectedAccount,
    FinalisedBeforeStart,
    /// It was open when the company turned to invoicing at finalisation.
    FinalisedBeforeChoice,
    /// A person accounted for it while it was an open invoice on terms without a document.
    ExplainedWhileOpen,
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
            | Self::InvoicedByOtherCompany
            | Self::PartlyExcluded
            | Self::MerchantOfRecord
            | Self::ConnectedAccount
            | Self::FinalisedBeforeStart
            | Self::FinalisedBeforeChoice
            | Self::ExplainedWhileOpen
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

impl Reason {
    /// Whether it only says that records are missing. Finding the sale's invoice at the provider answers it.
    pub fn follows_a_restore(&self) -> bool {
        matches!(self, Self::MaybeInvoicedElsewhere { doubt } if doubt.follows_a_restore())
    }

    /// The numbers of the unlinked documents that it names.
    pub fn lookalikes(&self) -> &[String] {
        let Self::Lookalike { documents } = self else { return &[] };
        documents
    }

    /// The id of the other sale that it names.
    pub fn other_sale(&self) -> Option<&str> {
        let Self::PaymentConflict { sale } = self else { return None };
        Some(sale)
    }
}

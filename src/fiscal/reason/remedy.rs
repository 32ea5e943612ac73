//! What a person can do about each reason.

use jiff::civil::Date;

use super::{Doubt, Reason, SkipReason, TaxSource};
use crate::fiscal::thresholds::Threshold;
use crate::fiscal::withholding::WithholdingCheck;
use crate::fiscal::{BuyerKind, DocumentKind, LineTax, Regime, Settlement, TaxRule};

/// A way out that suits a particular reason. Retrying, linking and excluding suit any, and are not listed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    SaveRule { condition: Box<TaxRule> },
    MendRule { provider_tax: Option<String> },
    StateTax { product: Option<String>, buyer: BuyerKind },
    StateTaxOnce,
    AdaptToRegime { regime: Regime, since: Date, source: TaxSource },
    ConfirmGoodsLeft,
    WhoeverBuys { is_standing: bool, product: Option<String> },
    ChooseSeries { year: i16, kind: DocumentKind },
    SetDescription,
    ChooseAmount { is_customer_balance: bool },
    ChooseTerms,
    StateWithholding,
    TypeExchangeRate,
    AnswerThreshold { threshold: Threshold },
    EditLines,
    CorrectBuyer,
    IssueToFinalConsumer,
    VouchForVatId,
    IssueAnyway,
    IssueConnectSales,
    TakePayment,
    Confirm,
    Replace,
}

/// The least that it takes to plan a sale again. Later variants ask more of a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Release {
    /// A retry, or a further payment.
    Retry,
    /// A person says that they checked.
    Confirmation,
    /// A person asks for a replacement, which reads the original at the provider first.
    Replacement,
}

/// Whether the provider holds a document for the sale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtProvider {
    No,
    Maybe,
    Yes,
}

impl SkipReason {
    pub fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::BeforeStartDate | Self::ExcludedByRule => vec![Remedy::IssueAnyway],
            Self::ZeroTotal | Self::ExcludedByPerson | Self::Superseded { .. } | Self::Voided | Self::AwaitsPayment => {
                Vec::new()
            }
        }
    }
}

impl Reason {
    pub fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::PaymentConflict { .. } => vec![Remedy::TakePayment],
            Self::MaybeInvoicedElsewhere { doubt: Doubt::ConnectedAccount } => {
                vec![Remedy::IssueAnyway, Remedy::IssueConnectSales]
            }
            Self::InvoiceMissing | Self::MaybeInvoicedElsewhere { .. } | Self::Lookalike { .. } => {
                vec![Remedy::IssueAnyway]
            }
            Self::PaidOutsideStripe => {
                vec![Remedy::ChooseAmount { is_customer_balance: false }, Remedy::StateWithholding]
            }
            Self::TermsUndecided => vec![Remedy::ChooseTerms],
            Self::PaidDiffers { settlement } => {
                let is_customer_balance = *settlement == Settlement::CustomerBalance;
                vec![Remedy::ChooseAmount { is_customer_balance }, Remedy::StateWithholding]
            }
            Self::WithholdingInvalid { check: WithholdingCheck::Buyer } => {
                vec![Remedy::CorrectBuyer, Remedy::ChooseAmount { is_customer_balance: false }]
            }
            Self::WithholdingInvalid { .. } => {
                vec![Remedy::StateWithholding, Remedy::ChooseAmount { is_customer_balance: false }]
            }
            Self::NegativeAmount { .. } | Self::AmountsInconsistent { .. } | Self::ExemptionsMixed { .. } => {
                vec![Remedy::EditLines]
            }
            Self::DescriptionMissing { .. } => vec![Remedy::SetDescription],
            Self::TaxMissing { product, buyer, .. } => {
                vec![Remedy::StateTax { product: product.clone(), buyer: buyer.unwrap_or(BuyerKind::Portugal) }]
            }
            &Self::RegimeConflict { regime, since, source } => {
                let adapt = Remedy::AdaptToRegime { regime, since, source };
                match source {
                    TaxSource::Stripe | TaxSource::Rule => vec![adapt, Remedy::EditLines],
                    TaxSource::Default | TaxSource::Person => vec![adapt, Remedy::StateTaxOnce],
                }
            }
            Self::ShippedWithinPortugal { .. } => vec![Remedy::EditLines, Remedy::ConfirmGoodsLeft],
            Self::RegionDiffers { is_standing, product, .. } => {
                vec![Remedy::StateTaxOnce, Remedy::WhoeverBuys { is_standing: *is_standing, product: product.clone() }]
            }
            Self::TaxNotCalculated { .. } => vec![Remedy::StateTaxOnce],
            // An earlier version stored a tax that Stripe failed to work out like this. It is no case for a rule.
            Self::TaxUnmapped { condition, .. } if condition.reason.as_deref() == Some(LineTax::NOT_CALCULATED) => {
                vec![Remedy::EditLines]
            }
            Self::TaxUnmapped { condition, .. } => vec![Remedy::SaveRule { condition: condition.clone() }],
            Self::TaxMappingInvalid { provider_tax, .. } => {
                vec![Remedy::MendRule { provider_tax: provider_tax.clone() }]
            }
            Self::SeriesMissing { year, kind, .. } => vec![Remedy::ChooseSeries { year: *year, kind: *kind }],
            Self::ExchangeRateMissing { .. } => vec![Remedy::TypeExchangeRate],
            &Self::ThresholdCrossed { threshold, .. } => vec![Remedy::AnswerThreshold { threshold }],
            Self::TaxIdInvalid | Self::NameMissing => vec![Remedy::CorrectBuyer, Remedy::IssueToFinalConsumer],
            Self::VatIdInvalid { .. } | Self::VatIdMalformed => {
                vec![Remedy::CorrectBuyer, Remedy::EditLines, Remedy::VouchForVatId]
            }
            Self::TaxIdMissing { .. } | Self::CountryMissing { .. } => vec![Remedy::CorrectBuyer],
            Self::IssuedMismatch { .. } | Self::InvoiceCancelled { .. } => vec![Remedy::Replace],
            Self::DraftDeleted
            | Self::ReceiptUnknown
            | Self::EmailUnknown
            | Self::AccountChanged
            | Self::DecisionLost
            | Self::LinkUndone => vec![Remedy::Confirm],
            Self::DraftMismatch { .. }
            | Self::ReceiptMismatch { .. }
            | Self::CreditedByHand { .. }
            | Self::CreditExceeds
            | Self::ProviderRefused
            | Self::ProviderFailed
            | Self::StripeFailed
            | Self::InternalError => Vec::new(),
        }
    }

    /// A retry is enough wherever the planner or the look-up would find the same obstacle again.
    pub fn release(&self) -> Release {
        match self {
            Self::InvoiceCancelled { .. } => Release::Replacement,
            Self::DraftDeleted | Self::DecisionLost | Self::LinkUndone => Release::Confirmation,
            Self::PaymentConflict { .. }
            | Self::InvoiceMissing
            | Self::MaybeInvoicedElsewhere { .. }
            | Self::Lookalike { .. }
            | Self::PaidOutsideStripe
            | Self::TermsUndecided
            | Self::PaidDiffers { .. }
            | Self::WithholdingInvalid { .. }
            | Self::NegativeAmount { .. }
            | Self::AmountsInconsistent { .. }
            | Self::DescriptionMissing { .. }
            | Self::TaxMissing { .. }
            | Self::TaxNotCalculated { .. }
            | Self::TaxUnmapped { .. }
            | Self::TaxMappingInvalid { .. }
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
            | Self::ProviderRefused
            | Self::ProviderFailed
            | Self::StripeFailed
            | Self::InternalError
            | Self::ReceiptUnknown
            | Self::EmailUnknown
            | Self::AccountChanged => Release::Retry,
        }
    }

    /// Whether Faturista itself knows of an invoice for the sale, which the sale does not have.
    pub fn knows_of_an_invoice(&self) -> bool {
        use Doubt::{InvoicedBeforeRestore, InvoicedByOtherCompany};
        matches!(self, Self::MaybeInvoicedElsewhere { doubt: InvoicedBeforeRestore | InvoicedByOtherCompany })
    }

    pub fn at_provider(&self) -> AtProvider {
        match self {
            _ if self.knows_of_an_invoice() => AtProvider::Yes,
            Self::IssuedMismatch { .. }
            | Self::InvoiceCancelled { .. }
            | Self::ReceiptMismatch { .. }
            | Self::CreditedByHand { .. }
            | Self::ReceiptUnknown
            | Self::EmailUnknown => AtProvider::Yes,
            Self::ProviderRefused
            | Self::ProviderFailed
            | Self::StripeFailed
            | Self::InternalError
            | Self::AccountChanged
            | Self::DecisionLost
            | Self::LinkUndone => AtProvider::Maybe,
            Self::PaymentConflict { .. }
            | Self::InvoiceMissing
            | Self::MaybeInvoicedElsewhere { .. }
            | Self::Lookalike { .. }
            | Self::PaidOutsideStripe
            | Self::TermsUndecided
            | Self::PaidDiffers { .. }
            | Self::WithholdingInvalid { .. }
            | Self::NegativeAmount { .. }
            | Self::AmountsInconsistent { .. }
            | Self::DescriptionMissing { .. }
            | Self::TaxMissing { .. }
            | Self::TaxNotCalculated { .. }
            | Self::TaxUnmapped { .. }
            | Self::TaxMappingInvalid { .. }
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
            | Self::CreditExceeds
            | Self::DraftDeleted => AtProvider::No,
        }
    }
}

//! How the queue groups the sales in review.

use super::Reason;
use crate::fiscal::BuyerKind;

impl Reason {
    /// The key that groups the queue: the same for all the sales that one fix would release.
    /// It is stored and appears in addresses, so an existing reason's key must not change.
    pub fn cause(&self) -> String {
        let code = self.code();
        match self {
            Self::MaybeInvoicedElsewhere { doubt } => format!("{code}:{doubt}"),
            Self::Lookalike { .. } => format!("{code}:lookalike"),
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
}

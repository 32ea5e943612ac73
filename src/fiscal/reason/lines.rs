//! The lines that a reason concerns, and collecting the reasons of a sale.

use super::{LineNumbers, Reason};

impl Reason {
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
            | Self::Lookalike { .. }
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
    pub(in crate::fiscal) fn on_line(mut self, index: usize) -> Self {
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
}

/// Collects reasons, merging those that differ only in their lines.
#[derive(Default)]
pub(in crate::fiscal) struct Reasons(Vec<(Reason, LineNumbers)>);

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

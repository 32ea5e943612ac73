//! The life of a refund's credit: whether it needs credit notes, and how far they have come.

use serde::Serialize;
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use super::Transition::{self, Ignore, Refuse, To};
use crate::fiscal::Reason;
use crate::refusal::Refusal;

#[derive(Clone, Debug, PartialEq, Eq, IntoStaticStr)]
pub enum CreditState {
    /// The refund has not succeeded, or its sale has no invoice.
    NotDue,
    Proposed,
    Approved,
    /// It was approved, and stopped.
    Review(Reason),
    Issued,
    Dismissed,
}

/// A refund's `credit` as the CLI and the API show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display, EnumString, EnumIter, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CreditStatus {
    None,
    Proposed,
    Approved,
    Issued,
    Dismissed,
    Review,
}

/// What the records show of a refund.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub enum Coverage {
    /// It has not succeeded, or there is no invoice to credit.
    NotOwed,
    /// All or part of it lacks a credit note.
    Owed,
    Credited,
}

#[derive(Clone, Debug, PartialEq, Eq, IntoStaticStr)]
pub enum CreditEvent {
    /// The refund, its sale's invoices or their credit notes changed.
    Reassessed(Coverage),
    Stopped(Reason),
    /// The sealed approval is being erased.
    ApprovalLost,

    // A person's.
    Approved,
    Dismissed,
    Reopened,
    /// They linked or unlinked a credit note made by hand, so what is left to credit has changed.
    Relinked,
}

impl CreditState {
    pub fn status(&self) -> CreditStatus {
        match self {
            Self::NotDue => CreditStatus::None,
            Self::Proposed => CreditStatus::Proposed,
            Self::Approved => CreditStatus::Approved,
            Self::Review(_) => CreditStatus::Review,
            Self::Issued => CreditStatus::Issued,
            Self::Dismissed => CreditStatus::Dismissed,
        }
    }

    pub fn reason(&self) -> Option<&Reason> {
        let Self::Review(reason) = self else { return None };
        Some(reason)
    }

    pub fn awaits_approval(&self) -> bool {
        matches!(self, Self::Proposed | Self::Review(_))
    }

    /// For a person's event, before anything is changed.
    pub fn permits(&self, event: &CreditEvent) -> Result<(), Refusal> {
        self.next(event).refusal()
    }

    pub fn next(&self, event: &CreditEvent) -> Transition<Self> {
        match event {
            CreditEvent::Reassessed(coverage) => self.reassessed(*coverage),
            CreditEvent::Stopped(reason) if *self == Self::Approved => To(Self::Review(reason.clone())),
            CreditEvent::ApprovalLost if *self == Self::Approved => To(Self::Proposed),
            CreditEvent::Stopped(_) | CreditEvent::ApprovalLost => Ignore,
            CreditEvent::Approved => match self {
                Self::Proposed | Self::Review(_) => To(Self::Approved),
                Self::Approved | Self::Issued => Ignore,
                Self::NotDue | Self::Dismissed => Refuse(Refusal::RefundNotCreditable),
            },
            CreditEvent::Relinked => match self {
                Self::Proposed | Self::Approved | Self::Review(_) => To(Self::Proposed),
                Self::NotDue | Self::Issued | Self::Dismissed => Ignore,
            },
            CreditEvent::Dismissed if *self == Self::Issued => Refuse(Refusal::AlreadyCredited),
            CreditEvent::Dismissed => To(Self::Dismissed),
            CreditEvent::Reopened if *self == Self::Dismissed => To(Self::NotDue),
            CreditEvent::Reopened => Refuse(Refusal::RefundNotDismissed),
        }
    }

    fn reassessed(&self, coverage: Coverage) -> Transition<Self> {
        match (coverage, self) {
            (Coverage::Credited, Self::Issued) => Ignore,
            (Coverage::Credited, _) => To(Self::Issued),
            (Coverage::NotOwed, Self::NotDue | Self::Dismissed) => Ignore,
            (Coverage::NotOwed, _) => To(Self::NotDue),
            (Coverage::Owed, Self::NotDue | Self::Issued) => To(Self::Proposed),
            (Coverage::Owed, _) => Ignore,
        }
    }
}

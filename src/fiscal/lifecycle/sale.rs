//! The life of a sale.
#![deny(clippy::wildcard_enum_match_arm)]

use serde::Serialize;
use strum::{Display, EnumIter, EnumString, IntoStaticStr, VariantNames};

use super::Transition::{self, Ignore, Refuse, To};
use crate::fiscal::{Doubt, Reason, ReasonCode, Release, Remedy, SkipReason};
use crate::refusal::Refusal;

#[derive(Clone, Debug, PartialEq, Eq, IntoStaticStr, VariantNames)]
pub enum SaleState {
    /// Waits to be planned, or its invoice is being made.
    Pending,
    /// Its draft waits for a person to finalise it at the provider.
    Draft,
    /// A person's request waits until the provider confirms that the sale's draft is deleted.
    Withdrawing(Request),
    /// The same, after the deletion failed. The request still stands.
    WithdrawalStuck(Request, Reason),
    /// It has no invoice, and waits for a person.
    Review(Vec<Reason>),
    Issued,
    /// It has its invoice, and the receipt or the e-mail waits for a person.
    FollowUpStuck(Reason),
    Skipped(SkipReason),
}

/// A sale's state as lists, the CLI and the API show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display, EnumString, EnumIter, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SaleStatus {
    Pending,
    Draft,
    Issued,
    Review,
    Skipped,
}

/// What a person can ask for a sale that has no invoice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Request {
    /// Plan it again.
    Retry,
    /// Plan it again, because the decisions about it have changed.
    Decide,
    Exclude,
    /// Record documents made by hand as its invoice.
    Link,
}

#[derive(Clone, Debug, PartialEq, Eq, IntoStaticStr, VariantNames)]
pub enum SaleEvent {
    /// Stripe shows other payments than before, and no invoice is under way.
    PaymentsChanged,
    /// The settings say that it needs no document.
    Skipped(SkipReason),
    /// The settings that skipped it no longer do.
    Uncovered(Doubt),
    /// Another sale took over its payment.
    Superseded {
        sale: String,
    },
    /// The machine can go no further with it.
    Stopped(Vec<Reason>),
    /// Its draft agrees with the plan, and the company leaves finalising to a person.
    DraftKept,
    /// No draft of it exists any more. With a reason, no other is to be made.
    DraftGone(Option<Reason>),
    /// The provider shows a final invoice for it.
    InvoiceIssued,
    /// The provider shows its last standing invoice cancelled.
    InvoiceCancelled {
        document: String,
    },
    /// The sealed decisions that it rests on are being erased.
    DecisionsLost,

    // A person's.
    Requested(Request),
    /// They checked the provider, as its reason asks.
    Confirmed,
    /// They do without the receipt or the e-mail.
    FollowUpDropped,
    /// They asked for a new invoice, and the provider shows the original void.
    Replaced,
    Unlinked,
}

impl Request {
    /// Whether it rules out an invoice of ours.
    pub fn issues_nothing(self) -> bool {
        matches!(self, Self::Exclude | Self::Link)
    }
}

impl SaleState {
    pub fn status(&self) -> SaleStatus {
        match self {
            Self::Pending | Self::Withdrawing(_) => SaleStatus::Pending,
            Self::Draft => SaleStatus::Draft,
            Self::Issued => SaleStatus::Issued,
            Self::Review(_) | Self::WithdrawalStuck(..) | Self::FollowUpStuck(_) => SaleStatus::Review,
            Self::Skipped(_) => SaleStatus::Skipped,
        }
    }

    /// Why it waits for a person.
    pub fn reasons(&self) -> &[Reason] {
        match self {
            Self::Review(reasons) => reasons,
            Self::WithdrawalStuck(_, reason) | Self::FollowUpStuck(reason) => std::slice::from_ref(reason),
            Self::Pending | Self::Draft | Self::Withdrawing(_) | Self::Issued | Self::Skipped(_) => &[],
        }
    }

    pub fn knows_of_an_invoice(&self) -> bool {
        self.reasons().iter().any(Reason::knows_of_an_invoice)
    }

    pub fn skip_reason(&self) -> Option<&SkipReason> {
        let Self::Skipped(reason) = self else { return None };
        Some(reason)
    }

    /// Of its reasons for review, or of the reason for skipping it.
    pub fn reason_codes(&self) -> Vec<ReasonCode> {
        let mut codes: Vec<ReasonCode> = self.reasons().iter().map(Reason::code).collect();
        codes.dedup();
        codes.extend(self.skip_reason().map(SkipReason::code));
        codes
    }

    /// The key of its group in the queue. Sales with an invoice, or with a request, have other ways out than the rest.
    pub fn cause(&self) -> Option<String> {
        match self {
            Self::Review(reasons) => reasons.first().map(Reason::cause),
            Self::WithdrawalStuck(_, reason) => Some(format!("{}:withdrawal", reason.cause())),
            Self::FollowUpStuck(reason) => Some(format!("{}:follow_up", reason.cause())),
            Self::Pending | Self::Draft | Self::Withdrawing(_) | Self::Issued | Self::Skipped(_) => None,
        }
    }

    /// The request that waits for its draft to be deleted.
    pub fn request(&self) -> Option<Request> {
        let (Self::Withdrawing(request) | Self::WithdrawalStuck(request, _)) = self else { return None };
        Some(*request)
    }

    pub fn has_invoice(&self) -> bool {
        match self {
            Self::Issued | Self::FollowUpStuck(_) => true,
            Self::Pending
            | Self::Draft
            | Self::Withdrawing(_)
            | Self::WithdrawalStuck(..)
            | Self::Review(_)
            | Self::Skipped(_) => false,
        }
    }

    /// Whether entering this state wakes the job that issues it.
    pub fn needs_its_job(&self) -> bool {
        match self {
            Self::Pending | Self::Withdrawing(_) | Self::Issued => true,
            Self::Draft | Self::WithdrawalStuck(..) | Self::Review(_) | Self::FollowUpStuck(_) | Self::Skipped(_) => {
                false
            }
        }
    }

    pub fn release(&self) -> Release {
        self.reasons().iter().map(Reason::release).max().unwrap_or(Release::Retry)
    }

    /// Its document was under way in a provider account that the company no longer uses.
    pub fn is_stranded(&self) -> bool {
        self.reasons().contains(&Reason::AccountChanged)
    }

    /// Whether the machine may plan it again without a person.
    fn is_open_to_planning(&self) -> bool {
        match self {
            Self::Pending => true,
            Self::Review(_) => self.release() == Release::Retry,
            Self::Skipped(reason) => is_by_settings(reason),
            Self::Draft | Self::Withdrawing(_) | Self::WithdrawalStuck(..) | Self::Issued | Self::FollowUpStuck(_) => {
                false
            }
        }
    }

    /// Whether a decision about it would have it planned again, and so perhaps issued.
    pub fn is_released_by_deciding(&self) -> bool {
        matches!(self.requested(Request::Decide), To(Self::Withdrawing(_)))
    }

    /// For a person's event, before anything is changed.
    pub fn permits(&self, event: &SaleEvent) -> Result<(), Refusal> {
        self.next(event).refusal()
    }

    pub fn next(&self, event: &SaleEvent) -> Transition<Self> {
        match event {
            SaleEvent::PaymentsChanged if self.is_open_to_planning() => To(Self::Pending),
            SaleEvent::PaymentsChanged => Ignore,
            SaleEvent::Skipped(reason) if self.is_open_to_planning() => To(Self::Skipped(reason.clone())),
            SaleEvent::Skipped(_) => Ignore,
            SaleEvent::Uncovered(doubt) if self.skip_reason().is_some_and(is_by_settings) => {
                To(Self::Review(vec![Reason::MaybeInvoicedElsewhere { doubt: *doubt }]))
            }
            SaleEvent::Uncovered(_) => Ignore,
            SaleEvent::Superseded { sale } => self.superseded(sale),
            SaleEvent::Stopped(reasons) => self.stopped(reasons),
            SaleEvent::DraftKept if *self == Self::Pending => To(Self::Draft),
            SaleEvent::DraftKept => Ignore,
            SaleEvent::DraftGone(reason) => self.draft_gone(reason.as_ref()),
            SaleEvent::InvoiceIssued if self.has_invoice() => Ignore,
            // A legal document exists, whatever was asked for meanwhile.
            SaleEvent::InvoiceIssued => To(Self::Issued),
            SaleEvent::InvoiceCancelled { document } if self.has_invoice() => {
                To(Self::Review(vec![Reason::InvoiceCancelled { document: document.clone() }]))
            }
            SaleEvent::InvoiceCancelled { .. } => Ignore,
            SaleEvent::DecisionsLost => self.decisions_lost(),
            SaleEvent::Requested(request) => self.requested(*request),
            SaleEvent::Confirmed => self.confirmed(),
            SaleEvent::FollowUpDropped if matches!(self, Self::FollowUpStuck(_)) => To(Self::Issued),
            SaleEvent::FollowUpDropped => Refuse(Refusal::NothingToConfirm),
            SaleEvent::Replaced => self.replaced(),
            SaleEvent::Unlinked if self.has_invoice() || self.request() == Some(Request::Link) => {
                To(Self::Review(vec![Reason::LinkUndone]))
            }
            SaleEvent::Unlinked => Refuse(Refusal::NothingLinked),
        }
    }

    fn superseded(&self, sale: &str) -> Transition<Self> {
        match self {
            Self::Pending | Self::Review(_) | Self::Skipped(_) => {
                To(Self::Skipped(SkipReason::Superseded { sale: sale.to_owned() }))
            }
            Self::Draft | Self::Withdrawing(_) | Self::WithdrawalStuck(..) | Self::Issued | Self::FollowUpStuck(_) => {
                Ignore
            }
        }
    }

    fn stopped(&self, reasons: &[Reason]) -> Transition<Self> {
        let Some(first) = reasons.first().cloned() else { return Ignore };
        match self {
            Self::Pending | Self::Draft => To(Self::Review(reasons.to_vec())),
            Self::Withdrawing(request) => To(Self::WithdrawalStuck(*request, first)),
            Self::Issued => To(Self::FollowUpStuck(first)),
            Self::Review(_) | Self::WithdrawalStuck(..) | Self::FollowUpStuck(_) | Self::Skipped(_) => Ignore,
        }
    }

    fn draft_gone(&self, reason: Option<&Reason>) -> Transition<Self> {
        match self {
            // The reason was about the draft that the person wanted gone anyway.
            Self::Withdrawing(request) | Self::WithdrawalStuck(request, _) => To(match request {
                Request::Retry | Request::Decide => Self::Pending,
                Request::Exclude => Self::Skipped(SkipReason::ExcludedByPerson),
                Request::Link => Self::Issued,
            }),
            Self::Pending | Self::Draft => match reason {
                Some(reason) => To(Self::Review(vec![reason.clone()])),
                None if *self == Self::Draft => To(Self::Pending),
                None => Ignore,
            },
            Self::Review(_) | Self::Issued | Self::FollowUpStuck(_) | Self::Skipped(_) => Ignore,
        }
    }

    fn decisions_lost(&self) -> Transition<Self> {
        match self {
            Self::Review(_) if self.release() == Release::Replacement => Ignore,
            Self::Pending | Self::Draft | Self::Withdrawing(_) | Self::WithdrawalStuck(..) | Self::Review(_) => {
                To(Self::Review(vec![Reason::DecisionLost]))
            }
            Self::Issued | Self::FollowUpStuck(_) | Self::Skipped(_) => Ignore,
        }
    }

    fn requested(&self, request: Request) -> Transition<Self> {
        // Every request passes through this state. For a sale with no draft, `DraftGone` follows at once.
        let accepted = To(Self::Withdrawing(request));
        match self {
            Self::Pending | Self::Draft => accepted,
            Self::Withdrawing(earlier) | Self::WithdrawalStuck(earlier, _) => follow_request(*earlier, request),
            Self::Review(_) if request.issues_nothing() => accepted,
            Self::Review(_) => match self.release() {
                Release::Confirmation if request == Request::Retry => Refuse(Refusal::ConfirmFirst),
                // Deciding again answers a lost decision. Otherwise the decision is kept for after the confirmation.
                Release::Confirmation if !self.reasons().contains(&Reason::DecisionLost) => To(self.clone()),
                Release::Retry | Release::Confirmation => accepted,
                Release::Replacement => Refuse(Refusal::ReplaceFirst),
            },
            Self::Issued if request == Request::Retry => Ignore,
            Self::FollowUpStuck(_) if request == Request::Retry => To(Self::Issued),
            Self::Issued | Self::FollowUpStuck(_) => Refuse(Refusal::AlreadyIssued),
            Self::Skipped(SkipReason::Superseded { .. }) => Refuse(Refusal::SaleSuperseded),
            Self::Skipped(SkipReason::ExcludedByPerson) if request == Request::Decide => Refuse(Refusal::SaleExcluded),
            Self::Skipped(_) => accepted,
        }
    }

    fn confirmed(&self) -> Transition<Self> {
        if !self.reasons().iter().any(|reason| reason.remedies().contains(&Remedy::Confirm)) {
            return Refuse(Refusal::NothingToConfirm);
        }
        match self {
            // It may still have a draft, which goes before it is planned again.
            Self::Review(_) => To(Self::Withdrawing(Request::Retry)),
            Self::WithdrawalStuck(request, _) => To(Self::Withdrawing(*request)),
            Self::FollowUpStuck(_) => To(Self::Issued),
            Self::Pending | Self::Draft | Self::Withdrawing(_) | Self::Issued | Self::Skipped(_) => {
                Refuse(Refusal::NothingToConfirm)
            }
        }
    }

    fn replaced(&self) -> Transition<Self> {
        match self {
            Self::Skipped(SkipReason::Superseded { .. }) => Refuse(Refusal::SaleSuperseded),
            Self::Withdrawing(_) | Self::WithdrawalStuck(..) => Refuse(Refusal::DraftUnderWay),
            Self::Pending
            | Self::Draft
            | Self::Review(_)
            | Self::Issued
            | Self::FollowUpStuck(_)
            | Self::Skipped(_) => To(Self::Pending),
        }
    }
}

fn is_by_settings(reason: &SkipReason) -> bool {
    match reason {
        SkipReason::ZeroTotal | SkipReason::BeforeStartDate | SkipReason::ExcludedByRule => true,
        SkipReason::Voided | SkipReason::AwaitsPayment => true,
        SkipReason::ExcludedByPerson | SkipReason::Superseded { .. } => false,
    }
}

/// A request arrives while an earlier one waits. A link or an exclusion never gives way to one that would issue.
fn follow_request(earlier: Request, later: Request) -> Transition<SaleState> {
    match (earlier, later) {
        // It tries the deletion again.
        (_, Request::Retry) => To(SaleState::Withdrawing(earlier)),
        (Request::Retry | Request::Decide, _) | (Request::Exclude, Request::Link) => To(SaleState::Withdrawing(later)),
        (Request::Exclude | Request::Link, _) => Refuse(Refusal::RequestPending),
    }
}

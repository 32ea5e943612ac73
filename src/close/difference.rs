//! One reason why a month does not balance.

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;

use super::finding_amount;
use crate::fiscal::lifecycle::CreditStatus;
use crate::fiscal::{Cents, ReasonCode};
use crate::store::closing::clearing::MovementRow;
use crate::store::review::findings::{self, Finding, FindingKind};
use crate::store::{Db, SaleId};
use crate::words::{Args, Language};

/// Its name is printed in JSON. A kind that needs no finding has the message `close-kind-{name}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DifferenceKind {
    NotChecked,
    PaymentWithoutDocument,
    DocumentWithoutPayment,
    RefundWithoutCredit,
    TotalDiffers,
    DocumentCancelled,
    DocumentMissing,
    RequestTooLate,
    DocumentsOutOfReach,
    ClosedMonthTouched,
    DisputeLost,
    RefundFailedAfterCredit,
    StripeCreditWithoutRefund,
    InvoiceOnTerms,
    InvoiceWrittenOff,
    SettledWithoutPayment,
    MissingFromSaft,
    SaftDiffers,
    UnknownDocument,
    NumberGap,
    NumberRepeated,
    SaftControlTotals,
    SaftMoreDifferences,
}

#[derive(Serialize)]
pub struct Difference {
    pub kind: DifferenceKind,
    pub id: String,
    pub day: Option<Date>,
    pub amount: Option<(Cents, String)>,
    pub explained_by: Option<String>,
    pub note: Option<String>,
    #[serde(skip)]
    pub sale_id: Option<SaleId>,
    #[serde(skip)]
    pub cause: Cause,
}

pub enum Cause {
    Finding(Box<Finding>),
    Reason(ReasonCode),
    StripeNotRead,
    ProviderNotRead,
    SalePending,
    DraftWaiting,
    /// Stripe moved the money, and its payment or refund has not been read.
    MovementNotRead,
    /// The refund's sale has no invoice yet.
    SaleNotInvoiced,
    Credit(CreditStatus),
    /// The documents do not add up to what was paid.
    Gap,
}

impl DifferenceKind {
    pub fn is_about_saft(self) -> bool {
        use DifferenceKind::*;
        matches!(
            self,
            MissingFromSaft
                | SaftDiffers
                | UnknownDocument
                | NumberGap
                | NumberRepeated
                | SaftControlTotals
                | SaftMoreDifferences
        )
    }

    /// `None` for a finding that has no bearing on a month's figures.
    fn of_finding(kind: FindingKind) -> Option<Self> {
        use FindingKind::*;
        match kind {
            TotalDiffers | DocumentChanged | PaidAfterIssue => Some(Self::TotalDiffers),
            DocumentWithoutPayment | DocumentDuplicated | PaymentInvoicedTwice | CreditWithoutRefund => {
                Some(Self::DocumentWithoutPayment)
            }
            ChargeWithoutSale => Some(Self::PaymentWithoutDocument),
            RefundOfSkippedSale => Some(Self::RefundWithoutCredit),
            DocumentCancelled => Some(Self::DocumentCancelled),
            DocumentMissing => Some(Self::DocumentMissing),
            RequestTooLate => Some(Self::RequestTooLate),
            DocumentsOutOfReach => Some(Self::DocumentsOutOfReach),
            ClosedMonthTouched => Some(Self::ClosedMonthTouched),
            DisputeLost => Some(Self::DisputeLost),
            RefundFailedAfterCredit => Some(Self::RefundFailedAfterCredit),
            StripeCreditWithoutRefund => Some(Self::StripeCreditWithoutRefund),
            InvoiceOnTerms => Some(Self::InvoiceOnTerms),
            InvoiceWrittenOff => Some(Self::InvoiceWrittenOff),
            SettledWithoutPayment => Some(Self::SettledWithoutPayment),
            MissingFromSaft => Some(Self::MissingFromSaft),
            SaftDiffers => Some(Self::SaftDiffers),
            UnknownDocument => Some(Self::UnknownDocument),
            NumberGap => Some(Self::NumberGap),
            NumberRepeated => Some(Self::NumberRepeated),
            SaftControlTotals => Some(Self::SaftControlTotals),
            SaftMoreDifferences => Some(Self::SaftMoreDifferences),
            WebhookOutdated | SummaryUndelivered => None,
            VatIdInvalid | VatIdUnchecked | ViesRequesterRefused | ViesBlocked => None,
            EmailRefused | JobFailed | MailFailed | MailNotSetUp | AlertUndelivered | BuyerNotReached
            | BackupFailed | CertificateFailed | KeyNotSaved | WebhookDisabled | WebhookSilent | WebhookRefused
            | SeriesUnusable | SelftestDue | ReceiptSeriesDiffers | SettingsUnreadable | SettingsRestored
            | ReceiptCancelled => None,
            VatProfileMissing | ThresholdNear | ThresholdPassed => None,
        }
    }
}

impl Difference {
    pub(super) fn new(kind: DifferenceKind, id: &str, cause: Cause) -> Self {
        Self { kind, id: id.to_owned(), day: None, amount: None, explained_by: None, note: None, sale_id: None, cause }
    }

    pub(super) fn about(self, sale_id: Option<SaleId>, day: Date, amount: Cents, currency: &str) -> Self {
        Self { sale_id, day: Some(day), amount: Some((amount, currency.to_owned())), ..self }
    }

    /// `None` for a finding that has no bearing on a month's figures.
    pub(super) fn of_finding(db: &Db, finding: Finding, unmatched: &[MovementRow]) -> Result<Option<Self>> {
        let Some(kind) = DifferenceKind::of_finding(finding.kind) else { return Ok(None) };
        let note = match finding.explained_by {
            Some(_) => findings::note(db, finding.id)?,
            None => None,
        };
        Ok(Some(Self {
            kind,
            id: finding.document_number.as_ref().unwrap_or(&finding.subject).clone(),
            day: Some(finding.day),
            amount: finding_amount::of(db, &finding, unmatched)?,
            explained_by: finding.explained_by.clone(),
            note,
            sale_id: finding.sale_id,
            cause: Cause::Finding(Box::new(finding)),
        }))
    }

    /// Whether it goes away without a person, once the jobs get to it.
    pub fn is_on_its_way(&self) -> bool {
        matches!(
            self.cause,
            Cause::SalePending
                | Cause::MovementNotRead
                | Cause::SaleNotInvoiced
                | Cause::Credit(CreditStatus::Approved)
        )
    }

    pub fn title(&self, language: Language) -> String {
        let key = match &self.cause {
            Cause::Finding(finding) => format!("finding-{}-title", finding.kind),
            _ => format!("close-kind-{}", self.kind),
        };
        language.say(&key, &Args::new())
    }

    pub fn why(&self, language: Language) -> String {
        let key = match &self.cause {
            Cause::Finding(finding) => return language.say(&format!("finding-{}", finding.kind), &finding.args),
            Cause::Reason(code) => return code.title(language),
            Cause::StripeNotRead => "close-why-stripe",
            Cause::ProviderNotRead => "close-why-provider",
            Cause::SalePending => "close-why-pending",
            Cause::DraftWaiting => "close-why-draft",
            Cause::MovementNotRead => "close-why-unread",
            Cause::SaleNotInvoiced => "close-why-sale_first",
            Cause::Credit(status) => &format!("close-why-{status}"),
            Cause::Gap => "close-why-gap",
        };
        language.say(key, &Args::new())
    }
}

//! The verdict on a month and what is left to do. It reads only open items, so it is cheap for any size of month.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use crate::app::Company;
use crate::fiscal::Reason;
use crate::fiscal::calendar::Month;
use crate::fiscal::lifecycle::{CreditState, SaleState};
use crate::fiscal::movement::Category;
use crate::fiscal::{Cents, ReasonCode};
use crate::store::closing::clearing;
use crate::store::closing::closings::{self, SignOff};
use crate::store::closing::months::{self, Scope};
use crate::store::closing::sync_cursors::{self, List, SyncCursor};
use crate::store::review::findings::{self, Finding, FindingKind};
use crate::store::review::problems::{self, ProblemCode};
use crate::store::{Db, SaleId};
use crate::words::{Args, Language};

/// How old a reading of the month under way may be. Both sides are read at least daily.
const FRESH_FOR: Duration = Duration::from_secs(26 * 3600);
const NOT_CHECKED: &str = "not_checked";

#[derive(Serialize)]
pub struct MonthStatus {
    pub balanced: bool,
    pub ended: bool,
    pub stripe: Side,
    pub provider: Side,
    pub differences: Vec<Difference>,
    /// Differences that a person has accounted for.
    pub explained: Vec<Difference>,
    pub sign_off: Option<SignOff>,
}

/// How far Stripe or the provider has been read.
#[derive(Serialize)]
pub struct Side {
    pub read_at: Option<Timestamp>,
    pub up_to: Option<Timestamp>,
    /// To the month's end or, while it lasts, recently; and no read has failed or been asked for since.
    pub checked: bool,
}

#[derive(Serialize)]
pub struct Difference {
    pub kind: &'static str,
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
    /// The message `close-why-{name}`.
    Other(&'static str),
}

impl Difference {
    pub(super) fn new(kind: &'static str, id: &str, cause: Cause) -> Self {
        Self { kind, id: id.to_owned(), day: None, amount: None, explained_by: None, note: None, sale_id: None, cause }
    }

    pub(super) fn about(self, sale_id: Option<SaleId>, day: Date, amount: Cents, currency: &str) -> Self {
        Self { sale_id, day: Some(day), amount: Some((amount, currency.to_owned())), ..self }
    }

    /// `None` for a finding that has no bearing on a month's figures.
    fn of_finding(db: &Db, finding: Finding) -> Result<Option<Self>> {
        use FindingKind::*;
        let kind = match finding.kind {
            TotalDiffers | DocumentChanged | PaidAfterIssue => "total_differs",
            DocumentWithoutPayment | DocumentDuplicated | CreditWithoutRefund => "document_without_payment",
            ChargeWithoutSale => "payment_without_document",
            RefundOfSkippedSale => "refund_without_credit",
            DocumentCancelled
            | DocumentMissing
            | RequestTooLate
            | DocumentsOutOfReach
            | ClosedMonthTouched
            | DisputeLost
            | RefundFailedAfterCredit
            | StripeCreditWithoutRefund => finding.kind.into(),
            _ => return Ok(None),
        };
        let id = finding.document_number.as_ref().unwrap_or(&finding.subject);
        Ok(Some(Self {
            day: Some(finding.day),
            sale_id: finding.sale_id,
            explained_by: finding.explained_by.clone(),
            note: finding.explained_by.as_ref().map_or(Ok(None), |_| findings::note(db, finding.id))?,
            ..Self::new(kind, &id.clone(), Cause::Finding(Box::new(finding.clone())))
        }))
    }

    pub fn title(&self, language: Language) -> String {
        let key = match &self.cause {
            Cause::Finding(finding) => format!("finding-{}-title", finding.kind),
            _ => format!("close-kind-{}", self.kind),
        };
        language.say(&key, &Args::new())
    }

    pub fn why(&self, language: Language) -> String {
        match &self.cause {
            Cause::Finding(finding) => language.say(&format!("finding-{}", finding.kind), &finding.args),
            Cause::Reason(code) => language.say(&format!("reason-{code}-title"), &Args::new()),
            Cause::Other(name) => language.say(&format!("close-why-{name}"), &Args::new()),
        }
    }
}

impl Side {
    fn of(db: &Db, scope: &Scope, cursor: &SyncCursor) -> Self {
        let needed = if scope.span.end <= db.now { scope.span.end } else { db.now - FRESH_FOR };
        let checked = cursor.settled && cursor.covers_to >= Some(needed);
        Self { read_at: cursor.read_at, up_to: cursor.covers_to.filter(|_| cursor.read_at.is_some()), checked }
    }
}

impl MonthStatus {
    pub fn of(db: &Db, company: &Company, month: Month) -> Result<Self> {
        let (scope, policy) = (super::scope(company, month), company.policy());
        let movements = sync_cursors::get(db, company.id, List::Movements)?;
        let mut stripe = Side::of(db, &scope, &movements);
        let start = scope.span.start.max(policy.start_of(policy.start_date));
        stripe.checked &= movements.covers_from.is_some_and(|from| from <= start);
        let mut provider = Side::of(db, &scope, &sync_cursors::get(db, company.id, List::Documents(month))?);
        // The month goes on while a side is out of reach, and its lane is held before the reading itself can fail.
        for problem in problems::of_company(db, company.id)?.into_iter().filter(|_| db.now < scope.span.end) {
            match problem {
                ProblemCode::StripeCredentialsRejected | ProblemCode::StripeUnavailable => stripe.checked = false,
                ProblemCode::ProviderCredentialsRejected | ProblemCode::ProviderUnavailable => provider.checked = false,
                _ => {}
            }
        }

        let unread = [("stripe", &stripe), ("provider", &provider)].into_iter().filter(|(_, side)| !side.checked);
        let mut all: Vec<_> = unread.map(|(id, _)| Difference::new(NOT_CHECKED, id, Cause::Other(id))).collect();
        all.extend(payments_and_refunds(db, company, &scope)?);
        for finding in months::findings(db, &scope)? {
            all.extend(Difference::of_finding(db, finding)?);
        }
        let (differences, explained): (Vec<_>, _) = all.into_iter().partition(|it| it.explained_by.is_none());
        Ok(Self {
            balanced: differences.is_empty(),
            ended: scope.span.end <= db.now,
            stripe,
            provider,
            differences,
            explained,
            sign_off: closings::get(db, company.id, month)?,
        })
    }

    /// The message `close-{verdict}`.
    pub fn verdict(&self) -> &'static str {
        let is_only_unread = self.differences.iter().all(|difference| difference.kind == NOT_CHECKED);
        match (self.balanced, self.ended) {
            (true, true) => "balanced",
            (true, false) => "balanced-so-far",
            _ if is_only_unread => "not-checked",
            _ => "not-balanced",
        }
    }

    pub(super) fn add(&mut self, differences: impl Iterator<Item = Difference>) {
        self.differences.extend(differences);
        self.balanced = self.differences.is_empty();
    }
}

/// Payments and refunds with neither a document nor a finding.
fn payments_and_refunds(db: &Db, company: &Company, scope: &Scope) -> Result<Vec<Difference>> {
    let policy = company.policy();
    let mut found = Vec::new();
    for sale in months::sales_without_document(db, scope)? {
        let without_document = |cause| Difference::new("payment_without_document", &sale.stripe_id, cause);
        let difference = match sale.state.reasons().first() {
            Some(reason @ Reason::InvoiceCancelled { document }) => {
                Difference::new("document_cancelled", document, Cause::Reason(reason.code()))
            }
            Some(reason) => without_document(Cause::Reason(reason.code())),
            None if sale.state == SaleState::Draft => without_document(Cause::Other("draft")),
            None => without_document(Cause::Other("pending")),
        };
        let amount = if sale.paid.is_zero() { sale.total } else { sale.paid };
        found.push(difference.about(Some(sale.id), sale.paid_on, amount, &sale.currency));
    }
    let has_finding = |kind, id: &str| findings::find(db, company.id, kind, id).map(|finding| finding.is_some());
    for line in clearing::unmatched(db, scope)? {
        let (kind, finding) = match line.category {
            Category::Charge => ("payment_without_document", FindingKind::ChargeWithoutSale),
            _ => ("refund_without_credit", FindingKind::RefundOfSkippedSale),
        };
        if !has_finding(finding, &line.id)? {
            let difference = Difference::new(kind, &line.id, Cause::Other("unread"));
            found.push(difference.about(None, policy.day_of(line.at), line.amount.abs(), &line.currency));
        }
    }
    for refund in months::refunds_without_credit(db, scope)? {
        let (stripe, sale) = (&refund.stripe, refund.sale_id.map(|id| months::sale(db, id)).transpose()?.flatten());
        let why = match (&refund.credit, &sale) {
            (CreditState::NotDue, _) if has_finding(FindingKind::RefundOfSkippedSale, &stripe.id)? => continue,
            (CreditState::NotDue, Some(sale)) if months::has_only_cancelled_invoices(db, sale)? => continue,
            (CreditState::NotDue, _) => "sale_first",
            (credit, _) => credit.status().into(),
        };
        let difference = Difference::new("refund_without_credit", &stripe.id, Cause::Other(why));
        found.push(difference.about(refund.sale_id, policy.day_of(stripe.created_at), stripe.amount, &stripe.currency));
    }
    Ok(found)
}

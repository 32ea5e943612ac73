//! The verdict on a month and what is left to do. It reads only open items, so it is cheap for any size of month.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::difference::{Cause, Difference, DifferenceKind};
use crate::app::Company;
use crate::fiscal::Reason;
use crate::fiscal::calendar::Month;
use crate::fiscal::lifecycle::{CreditState, SaleState};
use crate::fiscal::movement::Category;
use crate::store::Db;
use crate::store::billing::refunds::RefundRow;
use crate::store::closing::clearing::{self, MovementRow};
use crate::store::closing::closings::{self, SignOff};
use crate::store::closing::months::{self, Scope};
use crate::store::closing::sync_cursors::{self, List, SyncCursor};
use crate::store::review::findings::{self, FindingKind};
use crate::store::review::problems::{self, ProblemCode};

/// How old a reading of the month under way may be. Both sides are read at least daily.
const MAX_READING_AGE: Duration = Duration::from_secs(26 * 3600);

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

/// Each has the messages `close-{name}` and `close-verdict-{name}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum MonthVerdict {
    Balanced,
    /// The month has not ended.
    BalancedSoFar,
    /// The only difference is that a side has not been read.
    NotChecked,
    NotBalanced,
}

/// How far Stripe or the provider has been read.
#[derive(Serialize)]
pub struct Side {
    pub read_at: Option<Timestamp>,
    pub up_to: Option<Timestamp>,
    /// To the month's end or, while it lasts, recently; and no read has failed or been asked for since.
    pub checked: bool,
}

impl Side {
    fn of(db: &Db, scope: &Scope, cursor: &SyncCursor) -> Self {
        let needed = if scope.span.end <= db.now { scope.span.end } else { db.now - MAX_READING_AGE };
        let checked = cursor.settled && cursor.covers_to >= Some(needed);
        let up_to = if cursor.read_at.is_some() { cursor.covers_to } else { None };
        Self { read_at: cursor.read_at, up_to, checked }
    }
}

impl MonthStatus {
    pub fn of(db: &Db, company: &Company, month: Month) -> Result<Self> {
        let scope = super::scope(company, month);
        let policy = company.policy();
        let movements = sync_cursors::get(db, company.id, List::Movements)?;
        let mut stripe = Side::of(db, &scope, &movements);
        let start = scope.span.start.max(policy.start_of(policy.start_date));
        stripe.checked &= movements.covers_from.is_some_and(|from| from <= start);
        let mut provider = Side::of(db, &scope, &sync_cursors::get(db, company.id, List::Documents(month))?);
        let ended = scope.span.end <= db.now;
        // An outage holds the lane before a reading can fail, so the cursor alone would not show it.
        if !ended {
            for problem in problems::of_company(db, company.id)? {
                match problem {
                    ProblemCode::StripeCredentialsRejected | ProblemCode::StripeUnavailable => stripe.checked = false,
                    ProblemCode::ProviderCredentialsRejected | ProblemCode::ProviderUnavailable => {
                        provider.checked = false
                    }
                    ProblemCode::ClockWrong | ProblemCode::TakeoverUnconfirmed | ProblemCode::AnotherServer => {
                        provider.checked = false
                    }
                    ProblemCode::ProviderQuota | ProblemCode::AccountShared | ProblemCode::ProviderNifDiffers => {}
                }
            }
        }

        let mut all = Vec::new();
        if !stripe.checked {
            all.push(Difference::new(DifferenceKind::NotChecked, "stripe", Cause::StripeNotRead));
        }
        if !provider.checked {
            all.push(Difference::new(DifferenceKind::NotChecked, "provider", Cause::ProviderNotRead));
        }
        all.extend(sales_without_document(db, &scope)?);
        let unmatched = clearing::unmatched(db, &scope)?;
        all.extend(unread_movements(db, company, &unmatched)?);
        all.extend(refunds_without_credit(db, company, &scope)?);
        for finding in months::findings(db, &scope)? {
            all.extend(Difference::of_finding(db, finding, &unmatched)?);
        }
        let (differences, explained): (Vec<_>, _) =
            all.into_iter().partition(|difference| difference.explained_by.is_none());
        Ok(Self {
            balanced: differences.is_empty(),
            ended,
            stripe,
            provider,
            differences,
            explained,
            sign_off: closings::get(db, company.id, month)?,
        })
    }

    pub fn verdict(&self) -> MonthVerdict {
        if self.balanced {
            return if self.ended { MonthVerdict::Balanced } else { MonthVerdict::BalancedSoFar };
        }
        let is_only_unread = self.differences.iter().all(|difference| difference.kind == DifferenceKind::NotChecked);
        if is_only_unread { MonthVerdict::NotChecked } else { MonthVerdict::NotBalanced }
    }

    pub(super) fn add(&mut self, differences: impl Iterator<Item = Difference>) {
        self.differences.extend(differences);
        self.balanced = self.differences.is_empty();
    }
}

fn sales_without_document(db: &Db, scope: &Scope) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    for sale in months::sales_without_document(db, scope)? {
        let kind =
            if sale.is_on_terms { DifferenceKind::InvoiceOnTerms } else { DifferenceKind::PaymentWithoutDocument };
        let without_document = |cause| Difference::new(kind, &sale.stripe_id, cause);
        let difference = match sale.state.reasons().first() {
            Some(reason @ Reason::InvoiceCancelled { document }) => {
                Difference::new(DifferenceKind::DocumentCancelled, document, Cause::Reason(reason.code()))
            }
            Some(reason) => without_document(Cause::Reason(reason.code())),
            None if sale.state == SaleState::Draft => without_document(Cause::DraftWaiting),
            None => without_document(Cause::SalePending),
        };
        let amount = if sale.is_on_terms || sale.paid.is_zero() { sale.total } else { sale.paid };
        let day = if sale.is_on_terms { sale.tax_point } else { sale.paid_on };
        found.push(difference.about(Some(sale.id), day, amount, &sale.currency));
    }
    Ok(found)
}

/// Charges and refunds that have neither a record of ours nor a finding.
fn unread_movements(db: &Db, company: &Company, unmatched: &[MovementRow]) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    for movement in unmatched {
        let (kind, finding) = match movement.category {
            Category::Charge => (DifferenceKind::PaymentWithoutDocument, FindingKind::ChargeWithoutSale),
            _ => (DifferenceKind::RefundWithoutCredit, FindingKind::RefundOfSkippedSale),
        };
        if findings::find(db, company.id, finding, &movement.id)?.is_some() {
            continue;
        }
        let difference = Difference::new(kind, &movement.id, Cause::MovementNotRead);
        let day = company.policy().day_of(movement.at);
        found.push(difference.about(None, day, movement.amount.abs(), &movement.currency));
    }
    Ok(found)
}

/// Refunds that have neither a credit note nor a finding.
fn refunds_without_credit(db: &Db, company: &Company, scope: &Scope) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    for refund in months::refunds_without_credit(db, scope)? {
        let cause = match &refund.credit {
            CreditState::NotDue if is_listed_otherwise(db, &refund)? => continue,
            CreditState::NotDue => Cause::SaleNotInvoiced,
            credit => Cause::Credit(credit.status()),
        };
        let stripe = &refund.stripe;
        let difference = Difference::new(DifferenceKind::RefundWithoutCredit, &stripe.id, cause);
        let day = company.policy().day_of(stripe.created_at);
        found.push(difference.about(refund.sale_id, day, stripe.amount, &stripe.currency));
    }
    Ok(found)
}

/// Whether the refund has a finding of its own, or its sale's invoice was cancelled.
fn is_listed_otherwise(db: &Db, refund: &RefundRow) -> Result<bool> {
    if findings::find(db, refund.company_id, FindingKind::RefundOfSkippedSale, &refund.stripe.id)?.is_some() {
        return Ok(true);
    }
    match months::sale(db, refund.sale_id)? {
        Some(sale) => months::has_only_cancelled_invoices(db, &sale),
        None => Ok(false),
    }
}

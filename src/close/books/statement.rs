//! The Stripe account as a bank statement: every movement in order, with its fee on a row of its own.

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;

use super::Scope;
use crate::close::Account;
use crate::fiscal::Cents;
use crate::fiscal::movement::Category;
use crate::store::Db;
use crate::store::closing::ledger;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RowKind {
    Charge,
    Fee,
    Refund,
    Dispute,
    Payout,
    Other,
}

#[derive(Debug, Serialize)]
pub struct StatementRow {
    pub date: Date,
    pub kind: RowKind,
    #[serde(skip)]
    pub event: Event,
    pub id: String,
    pub document: Option<String>,
    /// The sale's id in Stripe.
    pub sale: Option<String>,
    /// Money out is negative.
    pub amount: Cents,
    /// `None` while the opening balance is unknown.
    pub balance: Option<Cents>,
}

/// What a row or an entry records. Each has the message `books-event-{name}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, strum::EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Event {
    Payment,
    PaymentFailed,
    HoldReleased,
    Refund,
    RefundFailed,
    Dispute,
    DisputeWon,
    DisputeLost,
    /// Taken from another movement.
    Fee,
    ProductFee,
    Payout,
    PayoutReturned,
    Other,
    /// Money of an earlier month meets its document.
    LateDocument,
    DayTotal,
    MonthTotal,
}

impl Event {
    pub(super) fn of(category: Category, amount: Cents) -> Self {
        match (category, amount.is_positive()) {
            (Category::Charge, _) => Self::Payment,
            (Category::FailedCharge, _) => Self::PaymentFailed,
            (Category::Released, _) => Self::HoldReleased,
            (Category::Refund, false) => Self::Refund,
            (Category::Refund, true) => Self::RefundFailed,
            (Category::Dispute, false) => Self::Dispute,
            (Category::Dispute, true) => Self::DisputeWon,
            (Category::Fee, _) => Self::ProductFee,
            (Category::Payout, false) => Self::Payout,
            (Category::Payout, true) => Self::PayoutReturned,
            (Category::Other, _) => Self::Other,
        }
    }
}

impl RowKind {
    fn of(category: Category) -> Self {
        match category {
            Category::Charge | Category::FailedCharge | Category::Released => Self::Charge,
            Category::Refund => Self::Refund,
            Category::Dispute => Self::Dispute,
            Category::Fee => Self::Fee,
            Category::Payout => Self::Payout,
            Category::Other => Self::Other,
        }
    }
}

/// Streams the rows of one currency's account.
pub fn each_row(
    db: &Db,
    scope: &Scope,
    account: &Account,
    mut visit: impl FnMut(StatementRow) -> Result<()>,
) -> Result<()> {
    let mut balance = account.opening;
    ledger::each(db, scope.company.id, &scope.span, |movement| {
        if movement.currency != account.currency {
            return Ok(());
        }
        let itself = (RowKind::of(movement.category), Event::of(movement.category, movement.amount), movement.amount);
        for (kind, event, amount) in [itself, (RowKind::Fee, Event::Fee, -movement.fee)] {
            if amount.is_zero() {
                continue;
            }
            balance = balance.map(|balance| balance + amount);
            visit(StatementRow {
                date: scope.company.policy().day_of(movement.at),
                kind,
                event,
                id: movement.reference().to_owned(),
                document: movement.documents.as_ref().map(|documents| documents.numbers.clone()),
                sale: movement.sale.as_ref().map(|sale| sale.stripe_id.clone()),
                amount,
                balance,
            })?;
        }
        Ok(())
    })
}

//! Stripe as a clearing account: from the opening balance to the closing one, and each payout down to its documents.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;

use crate::app::Company;
use crate::fiscal::Cents;
use crate::fiscal::movement::Category;
use crate::store::closing::months::Scope;
use crate::store::closing::sync_cursors::{self, List};
use crate::store::closing::{clearing, movements};
use crate::store::{Db, SaleId};

/// What each kind of movement added to the balance; most are negative.
#[derive(Clone, Default, Serialize)]
pub struct Flows {
    pub charges: Cents,
    pub refunds: Cents,
    pub disputes: Cents,
    pub fees: Cents,
    pub payouts: Cents,
    pub other: Cents,
}

#[derive(Default, Serialize)]
pub struct Account {
    pub currency: String,
    /// `None` when Stripe's balance could not be read, or the month's movements were not.
    pub opening: Option<Cents>,
    #[serde(flatten)]
    pub flows: Flows,
    pub closing: Option<Cents>,
}

#[derive(Serialize)]
pub struct Payout {
    pub id: String,
    pub day: Date,
    pub arrives_on: Option<Date>,
    pub status: Option<String>,
    pub currency: String,
    /// The bank's line.
    pub amount: Cents,
    #[serde(flatten)]
    pub flows: Flows,
    /// What its lines leave unaccounted for: all of a manual payout, which Stripe does not break down.
    pub not_itemised: Cents,
    pub lines: Vec<PayoutLine>,
}

#[derive(Serialize)]
pub struct PayoutLine {
    pub id: String,
    #[serde(skip)]
    pub sale_id: Option<SaleId>,
    pub day: Date,
    pub category: Category,
    pub documents: Option<String>,
    pub amount: Cents,
    pub fee: Cents,
}

impl Flows {
    fn add(&mut self, category: Category, amount: Cents, fee: Cents) {
        let flow = match category {
            Category::Charge | Category::FailedCharge | Category::Released => &mut self.charges,
            Category::Refund => &mut self.refunds,
            Category::Dispute => &mut self.disputes,
            Category::Fee => &mut self.fees,
            Category::Payout => &mut self.payouts,
            Category::Other => &mut self.other,
        };
        *flow += amount;
        self.fees -= fee;
    }

    pub fn net(&self) -> Cents {
        self.charges + self.refunds + self.disputes + self.fees + self.payouts + self.other
    }
}

/// One for each currency that the account holds. In the company's first month, it opens on the start date.
pub(super) fn accounts(db: &Db, scope: &Scope) -> Result<Vec<Account>> {
    let cursor = sync_cursors::get(db, scope.company, List::Movements)?;
    let from = cursor.covers_from.unwrap_or(scope.span.start);
    // A payout can bring in movements from before the reading begins.
    let read = Scope { span: scope.span.start.max(from)..scope.span.end, ..*scope };
    let mut flows = BTreeMap::<String, Flows>::new();
    for sum in clearing::sums(db, &read)? {
        flows.entry(sum.currency).or_default().add(sum.category, sum.amount, sum.fee);
    }
    let mut openings = clearing::opening_balances(db, scope.company)?;
    let is_known = !openings.is_empty() && cursor.covers_to >= Some(read.span.start) && from < scope.span.end;
    for (currency, net) in movements::net(db, scope.company, from, read.span.start)? {
        *openings.entry(currency).or_default() += net;
    }
    if is_known {
        for currency in openings.keys() {
            flows.entry(currency.clone()).or_default();
        }
    }
    let is_read = db.now < scope.span.end || cursor.covers_to >= Some(scope.span.end);
    let mut accounts = Vec::new();
    for (currency, flows) in flows {
        let mut account = Account { currency, opening: None, flows, closing: None };
        if is_known {
            let opening = openings.get(&account.currency).copied().unwrap_or(Cents::ZERO);
            account.opening = Some(opening);
            if is_read {
                account.closing = Some(opening + account.flows.net());
            }
        }
        accounts.push(account);
    }
    Ok(accounts)
}

pub(super) fn payouts(db: &Db, company: &Company, scope: &Scope) -> Result<Vec<Payout>> {
    clearing::payouts(db, scope)?.into_iter().map(|row| payout(db, company, row)).collect()
}

fn payout(db: &Db, company: &Company, row: clearing::PayoutRow) -> Result<Payout> {
    let movements = if row.itemised { clearing::of_payout(db, company.id, &row.id)? } else { Vec::new() };
    let mut flows = Flows::default();
    let mut lines = Vec::new();
    for movement in movements {
        flows.add(movement.category, movement.amount, movement.fee);
        lines.push(PayoutLine {
            id: movement.id,
            sale_id: movement.sale_id,
            day: company.policy().day_of(movement.at),
            category: movement.category,
            documents: movement.documents,
            amount: movement.amount,
            fee: movement.fee,
        });
    }
    Ok(Payout {
        id: row.id,
        day: company.policy().day_of(row.at),
        arrives_on: row.arrives_on,
        status: row.status,
        currency: row.currency,
        amount: row.amount,
        not_itemised: row.amount - flows.net(),
        flows,
        lines,
    })
}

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
        *match category {
            Category::Charge | Category::FailedCharge => &mut self.charges,
            Category::Refund => &mut self.refunds,
            Category::Dispute => &mut self.disputes,
            Category::Fee => &mut self.fees,
            Category::Payout => &mut self.payouts,
            Category::Other => &mut self.other,
        } += amount;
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
    openings.keys().filter(|_| is_known).for_each(|currency| _ = flows.entry(currency.clone()).or_default());
    let is_read = db.now < scope.span.end || cursor.covers_to >= Some(scope.span.end);
    let account = |(currency, flows): (String, Flows)| {
        let opening = is_known.then(|| openings.get(&currency).copied().unwrap_or(Cents::ZERO));
        Account { currency, opening, closing: opening.filter(|_| is_read).map(|opening| opening + flows.net()), flows }
    };
    Ok(flows.into_iter().map(account).collect())
}

pub(super) fn payouts(db: &Db, company: &Company, scope: &Scope) -> Result<Vec<Payout>> {
    let payout = |row: clearing::PayoutRow| {
        let (mut flows, mut lines) = (Flows::default(), Vec::new());
        for line in if row.itemised { clearing::of_payout(db, company.id, &row.id)? } else { Vec::new() } {
            let clearing::Line { id, at, category, amount, fee, sale_id, documents, .. } = line;
            flows.add(category, amount, fee);
            lines.push(PayoutLine { id, sale_id, day: company.policy().day_of(at), category, documents, amount, fee });
        }
        let clearing::PayoutRow { id, at, currency, amount, status, arrives_on, .. } = row;
        let (day, not_itemised) = (company.policy().day_of(at), amount - flows.net());
        Ok(Payout { id, day, arrives_on, status, currency, amount, flows, not_itemised, lines })
    };
    clearing::payouts(db, scope)?.into_iter().map(payout).collect()
}

//! A month's journal, a day at a time.
//!
//! Money whose document is dated in a later month waits in suspense, exactly as if it had none. So issuing that document
//! changes nothing in a month that may have been imported already.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use serde::Serialize;

use super::Scope;
use super::statement::Event;
use super::valuing::Valuer;
use crate::fiscal::Cents;
use crate::fiscal::books::postings::{self, Postings, Valued};
use crate::fiscal::books::{Bookkeeping, Detail, Role};
use crate::fiscal::movement::Category;
use crate::store::Db;
use crate::store::closing::ledger::{self, LedgerMovement};

/// In euro cents. One of `debit` and `credit` is zero.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct JournalLine {
    /// `YYMMDD` and the entry's place in its day. A total has zeros for its place, and a month's also for its day.
    pub entry: String,
    pub date: Date,
    pub account: String,
    pub role: Role,
    #[serde(flatten)]
    pub subject: Subject,
    pub debit: Cents,
    pub credit: Cents,
}

/// What an entry is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Subject {
    pub event: Event,
    pub id: Option<String>,
    pub document: Option<String>,
    /// The sale's id in Stripe.
    pub sale: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct AccountTotal {
    pub account: String,
    pub role: Role,
    pub debit: Cents,
    pub credit: Cents,
}

/// From the month's payments and refunds at Stripe to their documents, in euro cents. The parts add up to `moved`.
#[derive(Debug, Default, Serialize)]
pub struct Bridge {
    pub moved: Cents,
    /// With a document of the same month, at its exchange rate.
    pub same_month: Cents,
    /// The same, with a document of an earlier month.
    pub earlier_month: Cents,
    /// Stripe's rate against that of those documents. A gain is positive.
    pub exchange: Cents,
    pub later_month: Cents,
    pub undocumented: Cents,
}

#[derive(Debug, Default, Serialize)]
pub struct JournalTotals {
    pub accounts: Vec<AccountTotal>,
    pub bridge: Bridge,
    /// Money of earlier months whose documents are dated in this one.
    pub from_earlier_months: Cents,
    /// What other imports are to add to the Stripe account in euros.
    pub left_out: Cents,
    /// How many movements are in no entry, for want of an exchange rate.
    pub unconverted: usize,
}

/// By use and account.
type Sums = BTreeMap<(Role, String), Sides>;

#[derive(Clone, Copy, Default)]
struct Sides {
    debit: Cents,
    credit: Cents,
}

impl Sides {
    fn of(amount: Cents) -> Self {
        Self { debit: amount.max(Cents::ZERO), credit: (-amount).max(Cents::ZERO) }
    }

    fn add(&mut self, other: Self) {
        self.debit += other.debit;
        self.credit += other.credit;
    }
}

impl Subject {
    fn of(event: Event, movement: &LedgerMovement) -> Self {
        Self {
            event,
            id: Some(movement.reference().to_owned()),
            document: movement.documents.as_ref().map(|documents| documents.numbers.clone()),
            sale: movement.sale.as_ref().map(|sale| sale.stripe_id.clone()),
        }
    }
}

impl JournalTotals {
    /// The account's debits less its credits.
    pub fn change_of(&self, account: &str) -> Cents {
        self.accounts.iter().filter(|total| total.account == account).map(|total| total.debit - total.credit).sum()
    }
}

struct Walk<'a, V> {
    db: &'a Db<'a>,
    scope: &'a Scope<'a>,
    settings: &'a Bookkeeping,
    valuer: Valuer<'a>,
    visit: V,
    day: Date,
    /// Of the entry in its day. It counts those with no line too, so that a change of settings renumbers nothing.
    place: usize,
    /// What waits for the day's or the month's total.
    gathered: Sums,
    sums: Sums,
    totals: JournalTotals,
}

/// Streams the lines, by date and entry.
pub fn each_line(db: &Db, scope: &Scope, visit: impl FnMut(JournalLine) -> Result<()>) -> Result<JournalTotals> {
    let Scope { company, month, .. } = *scope;
    let mut walk = Walk {
        db,
        scope,
        settings: &company.policy().books,
        valuer: Valuer { db, company },
        visit,
        day: month.first_day(),
        place: 0,
        gathered: Sums::new(),
        sums: Sums::new(),
        totals: JournalTotals::default(),
    };
    for day in month.first_day().series(1.day()).take_while(|day| *day <= month.last_day()) {
        walk.book_day(day)?;
    }
    walk.write_total(Event::MonthTotal, month.first_day().strftime("%y%m0000000").to_string())?;
    for ((role, account), Sides { debit, credit }) in walk.sums {
        walk.totals.accounts.push(AccountTotal { account, role, debit, credit });
    }
    Ok(walk.totals)
}

impl<V: FnMut(JournalLine) -> Result<()>> Walk<'_, V> {
    fn book_day(&mut self, day: Date) -> Result<()> {
        let Self { db, scope, .. } = *self;
        let policy = scope.company.policy();
        let span = policy.start_of(day).max(scope.span.start)..policy.start_of(day + 1.day());
        self.day = day;
        self.place = 0;
        ledger::each(db, scope.company.id, &span, |movement| self.book_movement(&movement))?;
        self.book_lost_disputes(&span)?;
        // Last, because a document can still be given this date some days later.
        for movement in ledger::of_sales_documented_on(db, scope.company.id, day, &scope.earlier)? {
            self.book_late_document(&movement)?;
        }
        if self.settings.detail == Detail::Day {
            self.write_total(Event::DayTotal, day.strftime("%y%m%d00000").to_string())?;
        }
        Ok(())
    }

    fn book_movement(&mut self, movement: &LedgerMovement) -> Result<()> {
        self.place += 1;
        let Some(mut valued) = self.valuer.value(movement)? else {
            self.totals.unconverted += 1;
            return Ok(());
        };
        let mut subject = Subject::of(Event::of(movement.category, movement.amount), movement);
        if has_own_documents(movement.category) {
            let date = movement.documents.as_ref().map(|documents| documents.date);
            if date > Some(self.scope.month.last_day()) {
                valued.cover = None;
                subject.document = None;
            }
            self.add_to_bridge(&valued, date);
        }
        self.write(subject, &movement.currency, postings::of_movement(&valued, self.settings))
    }

    fn add_to_bridge(&mut self, valued: &Valued, documented_on: Option<Date>) {
        let month = self.scope.month;
        let bridge = &mut self.totals.bridge;
        let worth = valued.cover.map_or(valued.amount, |cover| cover.worth);
        bridge.moved += valued.amount;
        bridge.exchange += valued.amount - worth;
        match documented_on {
            None => bridge.undocumented += worth,
            Some(date) if date < month.first_day() => bridge.earlier_month += worth,
            Some(date) if date > month.last_day() => bridge.later_month += worth,
            Some(_) => bridge.same_month += worth,
        }
    }

    fn book_lost_disputes(&mut self, span: &Range<Timestamp>) -> Result<()> {
        for dispute in ledger::lost_disputes(self.db, self.scope.company.id, span)? {
            self.place += 1;
            let withdrawn = self.valuer.withdrawn(&dispute.payment, &dispute.stripe_id, None)?;
            let subject = Subject {
                event: Event::DisputeLost,
                id: Some(dispute.stripe_id),
                document: dispute.documents,
                sale: dispute.sale,
            };
            self.write(subject, "eur", postings::of_lost_dispute(withdrawn, dispute.has_credit_note))?;
        }
        Ok(())
    }

    fn book_late_document(&mut self, movement: &LedgerMovement) -> Result<()> {
        let is_dated_today = movement.documents.as_ref().is_some_and(|documents| documents.date == self.day);
        if !is_dated_today || !has_own_documents(movement.category) {
            return Ok(());
        }
        self.place += 1;
        let Some(Valued { amount, cover: Some(cover), .. }) = self.valuer.value(movement)? else { return Ok(()) };
        self.totals.from_earlier_months += amount;
        let postings = postings::of_late_document(amount, cover, self.settings);
        self.write(Subject::of(Event::LateDocument, movement), &movement.currency, postings)
    }

    fn write(&mut self, subject: Subject, currency: &str, postings: Postings) -> Result<()> {
        if currency == "eur" {
            self.totals.left_out += postings.left_out;
        }
        let lines = postings
            .lines
            .iter()
            .map(|posting| ((posting.role, self.settings.account(posting.role, currency)), Sides::of(posting.amount)));
        let lines: Vec<_> = lines.collect();
        let is_payout = matches!(subject.event, Event::Payout | Event::PayoutReturned);
        if self.settings.detail != Detail::Movement && !is_payout {
            for (key, sides) in lines {
                self.gathered.entry(key).or_default().add(sides);
            }
            return Ok(());
        }
        let entry = format!("{}{:05}", self.day.strftime("%y%m%d"), self.place);
        for (key, sides) in lines {
            self.write_line(&entry, &subject, key, sides)?;
        }
        Ok(())
    }

    /// An account that was both debited and credited has a line for each.
    fn write_total(&mut self, event: Event, entry: String) -> Result<()> {
        let subject = Subject { event, id: None, document: None, sale: None };
        for (key, sides) in std::mem::take(&mut self.gathered) {
            for amount in [sides.debit, -sides.credit].into_iter().filter(|amount| !amount.is_zero()) {
                self.write_line(&entry, &subject, key.clone(), Sides::of(amount))?;
            }
        }
        Ok(())
    }

    fn write_line(&mut self, entry: &str, subject: &Subject, key: (Role, String), sides: Sides) -> Result<()> {
        self.sums.entry(key.clone()).or_default().add(sides);
        let (role, account) = key;
        let Sides { debit, credit } = sides;
        let subject = subject.clone();
        (self.visit)(JournalLine { entry: entry.to_owned(), date: self.day, account, role, subject, debit, credit })
    }
}

/// A dispute only names its sale's invoice.
fn has_own_documents(category: Category) -> bool {
    category.is_of_payment() || category == Category::Refund
}

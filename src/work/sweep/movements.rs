//! The daily sweep of Stripe's balance transactions. They never expire, so it works after any downtime.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::{Feed, Window, webhooks};
use crate::app::Company;
use crate::close;
use crate::fiscal::calendar::Month;
use crate::fiscal::lifecycle::{SaleState, SaleStatus};
use crate::fiscal::movement::{Category, Movement};
use crate::fiscal::{Reason, Settlement, SkipReason};
use crate::job_kind::JobKind;
use crate::net::Failure;
use crate::queue::Next;
use crate::store::Db;
use crate::store::billing::{rates, refunds, sales};
use crate::store::closing::ledger;
use crate::store::closing::movements::{self, Balances};
use crate::store::closing::sync_cursors::{self, List};
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::stripe::is_payment_intent;
use crate::stripe::lists::{Page, Slice, Transaction};
use crate::words;
use crate::work::{JobResult, Run, planning};

/// Stripe can take up to an hour to make a payment's balance transaction.
const AFTER_MONTH_END: Duration = Duration::from_secs(3600);

struct Movements;

impl Feed for Movements {
    type Entry = Transaction;
    const LIST: List = List::Movements;
    const OVERLAP: Duration = Duration::from_secs(24 * 3600);

    fn batches() -> usize {
        1
    }

    fn page(company: &Company, _: usize, slice: &Slice) -> Result<Page<Transaction>, Failure> {
        company.stripe.transactions(slice)
    }

    /// Wakes the job of whatever we do not know, or know in another state.
    fn keep(db: &Db, company: &Company, Transaction { movement, charge, status }: Transaction) -> Result<()> {
        movements::save(db, company.id, &movement, None)?;
        let Some(source) = &movement.source else { return Ok(()) };
        let (kind, subject, known) = match (movement.category, &charge) {
            (Category::Charge, _) => return fetch_sale_if_unknown(db, company, &movement),
            (Category::Refund, Some(charge)) => {
                if movement.payment.as_ref() == Some(charge) && sales::owner_of(db, company.id, charge)?.is_none() {
                    report_bare_charge(db, company, FindingKind::RefundOfSkippedSale, source, &movement)?;
                }
                (JobKind::Refunds, charge, refunds::find(db, company.id, source)?.map(|refund| refund.stripe.status))
            }
            (Category::Dispute, _) => (JobKind::Dispute, source, movements::dispute_status(db, company.id, source)?),
            (Category::Payout, _) => (JobKind::Payout, source, movements::payout_status(db, company.id, source)?),
            _ => return Ok(()),
        };
        if known.is_some() && known == status {
            return Ok(());
        }
        kind.wake(db, company.id, subject, movement.created_at)
    }
}

fn fetch_sale_if_unknown(db: &Db, company: &Company, movement: &Movement) -> Result<()> {
    let payment = movement.payment.as_ref().or(movement.source.as_ref()).unwrap_or(&movement.id);
    match sales::owner_of(db, company.id, payment)? {
        Some(sale) if sale.state == SaleState::Skipped(SkipReason::BeforeStartDate) => {
            JobKind::RecheckSkipped.wake(db, company.id, "", db.now)
        }
        Some(_) => Ok(()),
        None if is_payment_intent(payment) => JobKind::Payment.wake(db, company.id, payment, movement.created_at),
        None => report_bare_charge(db, company, FindingKind::ChargeWithoutSale, payment, movement),
    }
}

/// About a charge made without a PaymentIntent, which no job can turn into a sale, or a refund of one.
fn report_bare_charge(db: &Db, company: &Company, kind: FindingKind, id: &str, movement: &Movement) -> Result<()> {
    let day = company.policy().day_of(movement.created_at);
    let args = words::args([("id", &id)]);
    findings::open(db, &NewFinding::new(company.id, kind, id, day, args))
}

pub fn run(run: Run) -> JobResult<Next> {
    let start = super::start(run.company);
    if Window::under_way(run).is_none() {
        super::mark_unverified_on_error(run, List::Movements, reset_if_account_changed(run))?;
    }
    run.write(|db| match sync_cursors::get(db, run.company.id, List::Movements)?.covers_from {
        Some(from) if from <= start => Ok(()),
        _ => movements::set_opening_balances(db, run.company.id, &Balances::new()),
    })?;
    let is_complete = super::walk::<Movements>(run, start)?;
    if !is_complete {
        return Ok(Next::Keep);
    }
    run.write(|db| follow_up(db, run.company))?;
    derive_opening_balances(run)?;
    read_exchange_rates(run)?;
    webhooks::check_endpoint(run)?;
    // A month cannot be closed before it is read to its end, so that does not wait for the next daily turn.
    let month_end = close::span(run.company, Month::of(run.company.today())).end + AFTER_MONTH_END;
    let comes_first = JobKind::SweepMovements.period().is_some_and(|period| month_end < run.app.now() + period);
    Ok(if comes_first { Next::Again(month_end) } else { Next::Done })
}

/// What was read of one account, or of its test mode, says nothing of another.
fn reset_if_account_changed(run: Run) -> JobResult<()> {
    let company = run.company;
    let id = company.stripe.account()?.map(|(id, _)| id).unwrap_or_default();
    let account = format!("{id} {}", if company.live == Some(false) { "test" } else { "live" });
    Ok(run.write(|db| {
        let known = sync_cursors::get(db, company.id, List::Movements)?.account;
        if !known.is_empty() && known != account {
            movements::forget(db, company.id)?;
            for list in [List::Events, List::Movements] {
                sync_cursors::change(db, company.id, list, |cursor| *cursor = Default::default())?;
            }
            JobKind::SweepEvents.wake(db, company.id, "", db.now)?;
        }
        sync_cursors::change(db, company.id, List::Movements, |cursor| cursor.account = account)
    })?)
}

/// Looks again at what can change without another movement.
fn follow_up(db: &Db, company: &Company) -> Result<()> {
    movements::note_matches(db, company.id)?;
    for payment in movements::still_pending(db, company.id)? {
        if is_payment_intent(&payment.id) {
            JobKind::Payment.wake(db, company.id, &payment.id, payment.created_at)?;
        }
    }
    for dispute in movements::undecided_disputes(db, company.id)? {
        JobKind::Dispute.wake(db, company.id, &dispute, db.now)?;
    }
    for refund in movements::unsettled_refunds(db, company.id)? {
        JobKind::Refund.wake(db, company.id, &refund, db.now)?;
    }
    for payout in movements::unsettled_payouts(db, company.id)? {
        JobKind::Payout.wake(db, company.id, &payout, db.now)?;
    }
    JobKind::SweepInvoices.wake(db, company.id, "", db.now)?;
    let part_paid = Reason::PaidDiffers { settlement: Settlement::Partial };
    for sale in sales::open(db, company.id, SaleStatus::Review)? {
        if sale.state.reasons().contains(&part_paid) {
            JobKind::Invoice.wake(db, company.id, &sale.stripe_id, sale.arose_at)?;
        }
    }
    for finding in findings::of_kind(db, company.id, FindingKind::ChargeWithoutSale)? {
        if sales::owner_of(db, company.id, &finding.subject)?.is_some() {
            findings::close(db, company.id, finding.kind, &finding.subject)?;
        }
    }
    Ok(())
}

/// The journal is in euros, so a balance in another currency needs a rate for each of its days.
fn read_exchange_rates(run: Run) -> JobResult<()> {
    let Run { app, company, .. } = run;
    for (currency, since) in run.read(|db| ledger::foreign_currencies(db, company.id))? {
        let first_day = company.policy().day_of(since);
        let has_first = run.read(|db| rates::before(db, &currency, first_day))?.is_some();
        for day in [company.today()].into_iter().chain((!has_first).then_some(first_day)) {
            // The journal names what it could not convert, and the next sweep asks again.
            if planning::exchange(app, company.policy(), &currency, day).is_err() {
                tracing::warn!(currency, "the exchange rates could not be read");
            }
        }
    }
    Ok(())
}

/// Today's balance less every movement since the start. It holds only if nothing moved while it was being read.
fn derive_opening_balances(run: Run) -> JobResult<()> {
    let company = run.company;
    let Some(mut balances) = company.stripe.balance()? else { return Ok(()) };
    let cursor = run.read(|db| sync_cursors::get(db, company.id, List::Movements))?;
    let Some((from, to)) = cursor.covers_from.zip(cursor.covers_to).filter(|(from, to)| from <= to) else {
        return Ok(());
    };
    let recent = Slice { from: from.max(to - Movements::OVERLAP), to: None, after: None };
    let latest = company.stripe.transactions(&recent)?.entries;
    Ok(run.write(|db| {
        for transaction in &latest {
            if !movements::is_known(db, company.id, &transaction.movement)? {
                return Ok(());
            }
        }
        for (currency, net) in movements::net(db, company.id, from, Timestamp::MAX)? {
            *balances.entry(currency).or_default() -= net;
        }
        movements::set_opening_balances(db, company.id, &balances)
    })?)
}

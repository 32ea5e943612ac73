//! Lists the period's invoices and payments at Stripe, and reads each as the sale that it is.

use std::ops::Range;

use jiff::{Timestamp, ToSpan};

use super::{MAX_FAILURES, commit, days_read};
use crate::fiscal::matching::Paid;
use crate::fiscal::movement::Category;
use crate::fiscal::{Reversal, Sale};
use crate::net::{Cause, Failure, Service};
use crate::store::history::inputs::{self, PastSale, SaleFacts};
use crate::store::history::{History, Stage};
use crate::stripe::lists::Slice;
use crate::stripe::{self, Owner};
use crate::work::{JobError, JobResult, Run, planning};

/// As many as a company's Stripe lane reads side by side.
const READERS: usize = 4;
const SALES_PER_READER: usize = 5;

/// What an invoice's or a payment's id turned out to be.
enum Reading {
    /// With the ids of its payments.
    Sale(Box<PastSale>, Vec<String>),
    PaymentOf(Vec<String>),
    /// It is unpaid, for nothing, or of other days.
    NoSale,
    Unreadable,
}

fn span(run: Run, history: &History) -> Range<Timestamp> {
    let days = days_read(history);
    let policy = run.company.policy();
    policy.start_of(*days.start())..policy.start_of(*days.end() + 1.day())
}

/// Invoices are listed beside payments because one can be closed with no money through Stripe.
pub(super) fn list_invoices(run: Run, mut history: History, after: Option<&str>) -> JobResult<()> {
    let span = span(run, &history);
    let page = run.company.stripe.paid_invoices(&Slice { from: span.start, to: Some(span.end), after })?;
    history.stage = page.next.map_or(Stage::ListingPayments(None), |id| Stage::ListingInvoices(Some(id)));
    commit(run, history, |db| page.entries.iter().try_for_each(|(id, _)| inputs::add_to_read(db, run.company.id, id)))
}

/// Up to today, since a refund can come much later.
pub(super) fn list_payments(run: Run, mut history: History, after: Option<&str>) -> JobResult<()> {
    let company = run.company;
    let span = span(run, &history);
    let page = company.stripe.transactions(&Slice { from: span.start, to: None, after })?;
    history.stage = page.next.map_or(Stage::ReadingPayments, |id| Stage::ListingPayments(Some(id)));
    commit(run, history, |db| {
        for entry in &page.entries {
            let movement = &entry.movement;
            match (movement.category, &movement.payment, &entry.charge) {
                (Category::Charge, Some(payment), _) if span.contains(&movement.created_at) => {
                    inputs::add_to_read(db, company.id, payment)?
                }
                (Category::Refund, Some(payment), Some(charge)) => {
                    inputs::add_refunded(db, company.id, payment, charge)?
                }
                _ => {}
            }
        }
        Ok(())
    })
}

pub(super) fn read_some(run: Run, mut history: History) -> JobResult<()> {
    let company = run.company.id;
    let ids = run.read(|db| inputs::next_to_read(db, company, (READERS * SALES_PER_READER) as u32))?;
    if ids.is_empty() {
        history.stage = Stage::Matching;
    }
    let readings = read_side_by_side(run, &history, &ids)?;
    for (id, _) in ids.iter().zip(&readings).filter(|(_, reading)| matches!(reading, Reading::Unreadable)) {
        history.unreadable.add(id);
    }
    commit(run, history, |db| {
        for (id, reading) in ids.iter().zip(&readings) {
            match reading {
                Reading::Sale(sale, payments) => {
                    inputs::mark_read(db, company, id, Some(sale))?;
                    payments.iter().try_for_each(|payment| inputs::mark_read(db, company, payment, None))?;
                }
                Reading::PaymentOf(invoices) => {
                    inputs::mark_read(db, company, id, None)?;
                    invoices.iter().try_for_each(|invoice| inputs::add_to_read(db, company, invoice))?;
                }
                Reading::NoSale | Reading::Unreadable => inputs::mark_read(db, company, id, None)?,
            }
        }
        Ok(())
    })
}

/// In the order of `ids`.
fn read_side_by_side(run: Run, history: &History, ids: &[String]) -> JobResult<Vec<Reading>> {
    let read_all = |ids: &[String]| ids.iter().map(|id| read(run, history, id)).collect::<JobResult<Vec<_>>>();
    std::thread::scope(|scope| {
        let readers: Vec<_> = ids.chunks(SALES_PER_READER).map(|ids| scope.spawn(move || read_all(ids))).collect();
        let mut readings = Vec::new();
        for reader in readers {
            readings.extend(reader.join().expect("a read does not panic")?);
        }
        Ok(readings)
    })
}

fn read(run: Run, history: &History, id: &str) -> JobResult<Reading> {
    let is_last_try = history.failures + 1 >= MAX_FAILURES;
    match try_to_read(run, history, id) {
        Err(JobError::Upstream(Failure { service: Service::Stripe, cause, .. }))
            if matches!(cause, Cause::NotFound | Cause::Refused)
                // Stripe answers anything else, so the fault is with this one.
                || (cause == Cause::NoAnswer && is_last_try && run.company.stripe.probe().is_ok()) =>
        {
            Ok(Reading::Unreadable)
        }
        reading => reading,
    }
}

fn try_to_read(run: Run, history: &History, id: &str) -> JobResult<Reading> {
    let client = &run.company.stripe;
    let policy = run.company.policy();
    let sale = if stripe::is_invoice(id) {
        client.invoice(id, policy)?.sale
    } else if stripe::is_payment_intent(id) {
        match client.owner_of(id)? {
            Owner::Itself(standalone) => Some(client.standalone_sale(&standalone, policy)?),
            Owner::Invoices(invoices) => return Ok(Reading::PaymentOf(invoices)),
            Owner::Nobody => None,
        }
    } else {
        return Ok(Reading::Unreadable);
    };
    let is_wanted = |sale: &Sale| {
        sale.total.is_positive() && sale.paid_at.is_some_and(|time| days_read(history).contains(&policy.day_of(time)))
    };
    let Some(sale) = sale.filter(is_wanted) else { return Ok(Reading::NoSale) };
    let payments = sale.payments.iter().map(|payment| payment.id.clone()).collect();
    Ok(Reading::Sale(Box::new(describe(run, &sale)?), payments))
}

fn describe(run: Run, sale: &Sale) -> JobResult<PastSale> {
    let Run { app, company, .. } = run;
    let policy = company.policy();
    let mut refunds = Vec::new();
    for payment in &sale.payments {
        if let Some(charge) = run.read(|db| inputs::refunded_charge(db, company.id, &payment.id))? {
            refunds.extend(company.stripe.refunds_of(&charge)?.into_iter().filter(Reversal::succeeded));
        }
    }
    let refunded = refunds.iter().map(|refund| refund.amount).sum();
    let exchange = planning::exchange(app, policy, &sale.currency, policy.day_of(sale.arose_at))?;
    let facts = SaleFacts {
        id: sale.id.clone(),
        source: sale.source,
        currency: sale.currency.clone(),
        amount: sale.total,
        refunds: refunds.into_iter().map(|refund| refund.id).collect(),
    };
    Ok(PastSale { facts, paid: Paid::of(sale, refunded, exchange.as_ref(), policy, &|text| company.fingerprint(text)) })
}

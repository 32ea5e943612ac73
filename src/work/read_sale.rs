//! Reads an invoice, a payment or a Checkout Session afresh, and records the sale that it turns out to be.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::current::has_changed;
use super::{JobResult, Run, buyer_notices, current, subscriptions, summaries, terms, thresholds};
use crate::app::Company;
use crate::fiscal::books::deferral;
use crate::fiscal::lifecycle::SaleEvent;
use crate::fiscal::{Cents, Origin, Reason, Sale};
use crate::job_kind::JobKind;
use crate::queue::{NewJob, Next, jobs};
use crate::store::Db;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::billing::{documents, refunds, service_periods};
use crate::store::closing::closings::{self, LateChange};
use crate::store::firm::tax_usage;
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::stripe::{Owner, Standalone};
use crate::transitions::{self, Author};
use crate::words::args;

/// In settling waits: how long a payment waits for the invoice that it announces, before a person is asked.
const MAX_INVOICE_WAITS: u32 = 30;

/// The end of a wait that starts when the job was queued. A payment found long afterwards has waited already.
fn settled_at(run: Run, paid_at: Timestamp, wait: Duration) -> Timestamp {
    run.job.created_at.min(paid_at + Duration::from_secs(60)) + wait
}

pub(super) fn invoice(run: Run) -> JobResult<Next> {
    let invoice = run.company.stripe.invoice(&run.job.subject, run.company.policy())?;
    let is_unpaid = invoice.sale.as_ref().is_none_or(|sale| sale.paid_at.is_none());
    let next = match invoice.sale {
        Some(sale) => keep_invoice(run, sale, invoice.may_gain_checkout)?,
        None => Next::Done,
    };
    if let Some(subscription) = &invoice.subscription {
        run.write(|db| {
            if is_unpaid {
                buyer_notices::consider(db, run.company, &run.job.subject, run.job.rank)?;
            }
            subscriptions::wake(db, run.company, subscription)
        })?;
    }
    Ok(next)
}

fn keep_invoice(run: Run, sale: Sale, may_gain_checkout: bool) -> JobResult<Next> {
    let settled_at = settled_at(run, sale.arose_at, run.app.config.settle_wait);
    let checkout_matters = sale.buyer.tax_id.is_none() || !run.company.policy().exclusions.is_empty();
    if may_gain_checkout && checkout_matters && !sale.total.is_zero() && run.app.now() < settled_at {
        return Ok(Next::Wait(settled_at));
    }
    keep(run, sale)
}

/// Decides whether an invoice owns the payment before claiming anything.
pub(super) fn payment(run: Run) -> JobResult<Next> {
    let Run { app, company, job } = run;
    if run.read(|db| sales::owner_of(db, company.id, &job.subject))?.is_some() {
        return Ok(Next::Done);
    }
    let standalone = match company.stripe.owner_of(&job.subject)? {
        Owner::Nobody => return Ok(Next::Done),
        Owner::Invoices(invoices) => {
            run.write(|db| {
                for invoice in &invoices {
                    JobKind::Invoice.wake(db, company.id, invoice, job.rank)?;
                }
                Ok(())
            })?;
            return Ok(Next::Done);
        }
        Owner::Itself(standalone) => standalone,
    };
    let waits = settling_waits(&standalone);
    let paid_at = job.hint.or(standalone.charged_at()).unwrap_or(job.created_at);
    let settled_at = settled_at(run, paid_at, app.config.settle_wait * waits);
    if app.now() < settled_at {
        let next_look = if standalone.awaits_invoice() { run.next_look(job.created_at) } else { settled_at };
        return Ok(Next::Wait(next_look.min(settled_at)));
    }
    let mut sale = company.stripe.standalone_sale(&standalone, company.policy())?;
    if let Some(succeeded_at) = job.hint {
        sale.arose_at = succeeded_at;
        sale.paid_at = Some(succeeded_at);
        sale.paid_at_origin = Origin::Event;
    }
    keep(run, sale)
}

/// How many settling waits pass before a payment counts as a sale of its own.
fn settling_waits(payment: &Standalone) -> u32 {
    if payment.awaits_invoice() {
        return MAX_INVOICE_WAITS;
    }
    if payment.has_checkout() {
        return 0;
    }
    // A customer's payment may yet be attached to an invoice.
    if payment.has_customer() { 2 } else { 1 }
}

pub(super) fn checkout(run: Run) -> JobResult<Next> {
    let Run { company, job, .. } = run;
    let session = company.stripe.checkout(&job.subject)?;
    run.write(|db| match (&session.invoice, &session.payment) {
        (Some(invoice), _) => JobKind::Invoice.wake(db, company.id, invoice, job.rank),
        (None, Some(payment)) => {
            jobs::wake(db, &NewJob { hint: job.hint, ..JobKind::Payment.job(company.id, payment, job.rank) })
        }
        (None, None) => Ok(()),
    })?;
    if let Some(subscription) = &session.subscription {
        run.write(|db| {
            subscriptions::keep_reference(db, company, subscription, session.client_reference_id.as_deref())?;
            subscriptions::wake(db, company, subscription)
        })?;
    }
    Ok(Next::Done)
}

fn keep(run: Run, sale: Sale) -> JobResult<Next> {
    let Run { app, company, .. } = run;
    let sale = run.read(|db| terms::as_chosen(db, company.id, company.policy(), &sale))?;
    let needs_saving = match run.read(|db| sales::find(db, company.id, &sale.id))? {
        Some(known) => has_changed(&known, &sale),
        None => is_a_sale(&sale),
    };
    if !needs_saving {
        if sale.terms.is_some() {
            run.write(|db| terms::record(db, company, &sale))?;
        }
        return Ok(Next::Done);
    }
    if company.settings.active && company.policy().skips(&sale).is_none() {
        app.recent_sales.put(company, &sale, app.now());
    }
    run.write(|db| record(db, company, &sale))?;
    Ok(Next::Done)
}

/// An unpaid invoice is a sale only where it is invoiced at its finalisation.
fn is_a_sale(sale: &Sale) -> bool {
    sale.paid_at.is_some() || sale.terms_in_force().is_some()
}

/// Stores a new sale or a change of its payments, and queues it unless it needs no document.
pub(super) fn record(db: &Db, company: &Company, sale: &Sale) -> Result<()> {
    let sale = &*terms::as_chosen(db, company.id, company.policy(), sale)?;
    match sales::find(db, company.id, &sale.id)? {
        None => record_new(db, company, sale)?,
        Some(known) => record_change(db, company, sale, &known)?,
    }
    terms::record(db, company, sale)
}

fn record_new(db: &Db, company: &Company, sale: &Sale) -> Result<()> {
    let row = save(db, company, sale)?;
    let tax_id_hash = sale.buyer.tax_id.as_ref().and_then(|given| company.tax_id_hash(&given.text));
    let email_hash = sale.buyer.email.as_deref().map(|email| company.email_hash(email));
    sales::set_hashes(db, row.id, tax_id_hash, email_hash)?;
    TimelineEvent::Received.entry().with("source", sale.source).add(db, row.id)?;
    if let Some(reason) = company.policy().skips(sale)
        && current::has_current_settings(db, company)?
    {
        return transitions::sale::skip(db, row.id, reason);
    }
    if sale.terms_in_force().is_some() && sale.voiding().is_none() {
        let description = &format!("finalised {}", sale.total);
        closings::flag(
            db,
            company.id,
            LateChange { at: sale.arose_at, subject: &sale.id, document: None, description },
        )?;
    }
    tax_usage::count(db, company.id, sale)?;
    JobKind::Issue.wake(db, company.id, &sale.id, row.arose_at)
}

fn record_change(db: &Db, company: &Company, sale: &Sale, known: &SaleRow) -> Result<()> {
    TimelineEvent::Updated.entry().add(db, known.id)?;
    let documents = documents::of_sale(db, known.id)?;
    if documents.current_invoices().next().is_none() {
        save(db, company, sale)?;
        transitions::sale::apply(db, known.id, &SaleEvent::PaymentsChanged, Author::MACHINE)?;
        return transitions::refund::reassess(db, known.id);
    }
    // An invoice is issued or under way, so the times that it states stand.
    save(db, company, &current::with_stored_times(sale.clone(), known))?;
    let invoiced: Cents = documents.current_invoices().map(|invoice| invoice.amount).sum();
    let finding = NewFinding {
        company_id: company.id,
        kind: FindingKind::PaidAfterIssue,
        subject: &sale.id,
        sale_id: Some(known.id),
        day: company.today(),
        document: None,
        args: args([("payments", &sale.payments.len())]),
    };
    findings::set(db, sale.paid() > invoiced, &finding)?;
    transitions::refund::reassess(db, known.id)
}

fn save(db: &Db, company: &Company, sale: &Sale) -> Result<SaleRow> {
    let row = sales::get(db, sales::save(db, company.id, sale, company.policy())?)?;
    claim(db, &row)?;
    if let Some(paid_at) = sale.paid_at
        && !sale.total.is_zero()
        && sale.terms_in_force().is_none()
    {
        let description = &format!("paid {}", sale.paid());
        closings::flag(db, company.id, LateChange { at: paid_at, subject: &sale.id, document: None, description })?;
    }
    service_periods::set(db, &row, deferral::served_lines(sale, company.policy()))?;
    thresholds::follow_read(db, &row, sale)?;
    summaries::follow_read(db, company, &row, sale)?;
    Ok(row)
}

/// Claims the sale's own id and each of its payments. One that another sale holds is left to the planner to report.
fn claim(db: &Db, sale: &SaleRow) -> Result<()> {
    for payment in sale.payments.iter().chain([&sale.stripe_id]) {
        match sales::claim(db, sale.company_id, payment, sale.id)? {
            None => refunds::attach(db, sale.company_id, payment, sale.id)?,
            // That sale only stood in for this invoice, which has now come.
            Some(holder) if holder.state.reasons().contains(&Reason::InvoiceMissing) => {
                transitions::sale::supersede(db, &holder, sale)?
            }
            Some(_) => {}
        }
    }
    Ok(())
}

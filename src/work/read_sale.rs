//! Reads an invoice, a payment or a Checkout Session afresh, and records the sale that it turns out to be.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::{JobKind, Run, buyer_notices, requests, reversals, subscriptions};
use crate::app::Company;
use crate::fiscal::{Origin, Reason, ReasonCode, Sale};
use crate::queue::{NewJob, Next, jobs};
use crate::store::Db;
use crate::store::billing::sales::{self, SaleRow, SaleState};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::billing::{documents, refunds};
use crate::store::closing::closings;
use crate::store::firm::tax_usage;
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::stripe::Owner;
use crate::words;

/// In settling waits: how long a payment waits for the invoice that it announces, before a person is asked.
const INVOICE_PATIENCE: u32 = 30;

/// The end of a wait that starts when the job was queued. A payment found long afterwards has waited already.
fn settled_at(run: Run, paid_at: Timestamp, wait: Duration) -> Timestamp {
    run.job.created_at.min(paid_at + Duration::from_secs(60)) + wait
}

pub(super) fn invoice(run: Run) -> Result<Next> {
    let invoice = run.company.stripe.invoice(&run.job.subject, &run.company.policy().tax_id_fields)?;
    let is_unpaid = invoice.sale.is_none();
    let next = invoice.sale.map_or(Ok(Next::Done), |sale| keep_invoice(run, sale, invoice.may_gain_checkout))?;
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

fn keep_invoice(run: Run, sale: Sale, may_gain_checkout: bool) -> Result<Next> {
    let settled_at = settled_at(run, sale.arose_at, run.app.config.settle_wait);
    let checkout_matters = sale.buyer.tax_id.is_none() || !run.company.policy().exclusions.is_empty();
    if may_gain_checkout && checkout_matters && !sale.total.is_zero() && run.app.now() < settled_at {
        return Ok(Next::Wait(settled_at));
    }
    keep(run, sale)
}

/// Decides whether an invoice owns the payment before claiming anything.
pub(super) fn payment(run: Run) -> Result<Next> {
    let Run { app, company, job } = run;
    if run.read(|db| sales::owner_of(db, company.id, &job.subject))?.is_some() {
        return Ok(Next::Done);
    }
    let standalone = match company.stripe.owner_of(&job.subject)? {
        Owner::Nobody => return Ok(Next::Done),
        Owner::Invoices(invoices) => {
            run.write(|db| invoices.iter().try_for_each(|id| JobKind::Invoice.wake(db, company.id, id, job.rank)))?;
            return Ok(Next::Done);
        }
        Owner::Itself(standalone) => standalone,
    };
    let waits = match (standalone.awaits_invoice(), standalone.has_checkout(), standalone.has_customer()) {
        (true, ..) => INVOICE_PATIENCE,
        (false, true, _) => 0,
        (false, false, has_customer) => 1 + u32::from(has_customer),
    };
    let paid_at = job.hint.or(standalone.charged_at()).unwrap_or(job.created_at);
    let settled_at = settled_at(run, paid_at, app.config.settle_wait * waits);
    if app.now() < settled_at {
        let next_look = if standalone.awaits_invoice() { run.next_look(job.created_at) } else { settled_at };
        return Ok(Next::Wait(next_look.min(settled_at)));
    }
    let mut sale = company.stripe.standalone_sale(&standalone, &company.policy().tax_id_fields)?;
    if let Some(succeeded_at) = job.hint {
        (sale.arose_at, sale.paid_at_origin) = (succeeded_at, Origin::Event);
    }
    keep(run, sale)
}

pub(super) fn checkout(run: Run) -> Result<Next> {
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

fn keep(run: Run, sale: Sale) -> Result<Next> {
    let Run { app, company, .. } = run;
    let known = run.read(|db| sales::find(db, company.id, &sale.id))?;
    if known.is_some_and(|known| !has_changed(&known, &sale)) {
        return Ok(Next::Done);
    }
    if company.settings.active && company.policy().skips(&sale).is_none() {
        app.recent_sales.put(company, &sale, app.now());
    }
    run.write(|db| record(db, company, &sale))?;
    Ok(Next::Done)
}

/// A repeated event changes nothing: a fiscal question is never retried by the machine.
pub(super) fn has_changed(known: &SaleRow, sale: &Sale) -> bool {
    let mut payments = sale.payments.iter().map(|payment| &payment.id);
    let completed = known
        .reason(ReasonCode::PaidDiffers)
        .is_some_and(|reason| reason.arg("settlement").is_some_and(|earlier| earlier != sale.settlement.to_string()));
    known.paid != sale.paid()
        || known.total != sale.total
        || payments.any(|id| !known.payments.contains(id))
        || completed
}

/// Stores a new sale or a change of its payments, with its claims, and queues it unless it needs no document.
pub(super) fn record(db: &Db, company: &Company, sale: &Sale) -> Result<()> {
    let known = sales::find(db, company.id, &sale.id)?;
    let documents = known.as_ref().map_or(Ok(Vec::new()), |known| documents::of_sale(db, known.id))?;
    let has_invoice = documents.iter().any(|document| document.kind.is_invoice() && !document.replaced);
    // Once a document is under way, the time of payment that it states stands.
    let paid_at = known.as_ref().filter(|_| has_invoice).map_or(sale.arose_at, |known| known.paid_at);
    let id = sales::save(db, company.id, sale, paid_at, company.policy().day_of(paid_at))?;
    let row = sales::get(db, id)?;
    claim(db, &row)?;
    if !sale.total.is_zero() {
        closings::flag(db, company.id, paid_at, (&sale.id, &sale.id), &format!("paid {}", sale.paid()))?;
    }

    let Some(known) = known else {
        let tax_id = sale.buyer.tax_id.as_ref().and_then(|given| company.tax_id_hash(&given.text));
        sales::set_hashes(db, id, tax_id, sale.buyer.email.as_deref().map(|email| company.email_hash(email)))?;
        TimelineEvent::Received.note().with("source", sale.source).add(db, id)?;
        return match company.policy().skips(sale) {
            Some(reason) => requests::skip(db, &row, reason),
            None => {
                tax_usage::count(db, company.id, sale)?;
                JobKind::Issue.wake(db, company.id, &sale.id, paid_at)
            }
        };
    };
    TimelineEvent::Updated.note().add(db, id)?;
    if has_invoice {
        let live = documents.iter().filter(|document| document.kind.is_invoice() && !document.replaced);
        let plans = live.map(|document| documents::plan(db, document.id)).collect::<Result<Vec<_>>>()?;
        let finding = NewFinding {
            company_id: company.id,
            kind: FindingKind::PaidAfterIssue,
            subject: &sale.id,
            sale_id: Some(id),
            day: company.today(),
            args: words::args([("payments", &sale.payments.len())]),
        };
        findings::set(db, sale.paid() > plans.iter().flatten().map(|plan| plan.amount).sum(), &finding)?;
    } else if known.state != SaleState::Skipped || known.reasons.iter().any(may_lapse) {
        sales::set_state(db, id, SaleState::Pending, &[])?;
        JobKind::Issue.wake(db, company.id, &sale.id, paid_at)?;
    }
    reversals::refresh(db, id)
}

/// A reason for skipping that later money can end.
fn may_lapse(reason: &Reason) -> bool {
    matches!(reason.code, ReasonCode::ZeroTotal | ReasonCode::BeforeStartDate)
}

/// Claims the sale's own id and each of its payments. One that another sale holds is left to the planner to report.
fn claim(db: &Db, sale: &SaleRow) -> Result<()> {
    for payment in sale.payments.iter().chain([&sale.stripe_id]) {
        match sales::claim(db, sale.company_id, payment, sale.id)? {
            None => refunds::attach(db, sale.company_id, payment, sale.id)?,
            // That sale only stood in for this invoice, which has now come.
            Some(holder) if holder.reason(ReasonCode::InvoiceMissing).is_some() => {
                requests::supersede(db, &holder, sale)?
            }
            Some(_) => {}
        }
    }
    Ok(())
}

//! Runs a company's recent payments through the planner. It writes to no provider and records no sale.

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};

use super::{Run, planning, thresholds, vat_proof};
use crate::fiscal::movement::Category;
use crate::fiscal::rehearsal::{Case, Tally};
use crate::fiscal::{self, Decisions, PlanContext, Policy, Sale};
use crate::net::{Cause, Failure, Service};
use crate::queue::{self, Next};
use crate::store::firm::rehearsals::{self, Item, Rehearsal, Stage};
use crate::stripe::Owner;
use crate::stripe::lists::Slice;
use crate::words;
use crate::work::{JobError, JobResult};

const MAX_SALES_PER_RUN: u32 = 10;
const MAX_FAILURES: u32 = 4;

/// What one run did, to be saved with the tally in one commit.
#[derive(Default)]
struct Progress {
    found: Vec<Item>,
    done: Vec<String>,
}

/// A service's failure is recorded in the rehearsal. Raised as the company's problem, it would hold up real sales.
pub(super) fn run(run: Run) -> JobResult<Next> {
    let Run { app, company, job } = run;
    let Some(mut rehearsal) = run.read(|db| rehearsals::get(db, company.id))?.filter(Rehearsal::is_running) else {
        return Ok(Next::Done);
    };
    let mut progress = Progress::default();
    let mut resume_at = app.now();
    match advance(run, &mut rehearsal, &mut progress) {
        Ok(()) => rehearsal.failures = 0,
        Err(JobError::Upstream(Failure { service, cause, .. })) => {
            rehearsal.failures += 1;
            let backoff = queue::backoff(app.config.retry_wait, rehearsal.failures, job.id as u64);
            match cause {
                Cause::Throttled(wait) => resume_at += wait.unwrap_or(backoff),
                Cause::NoAnswer | Cause::Unreachable if rehearsal.failures < MAX_FAILURES => resume_at += backoff,
                _ => {
                    let cause = <&str>::from(cause);
                    rehearsal.stage = Stage::Failed(words::args([("service", &service), ("cause", &cause)]));
                }
            }
        }
        Err(error) => return Err(error),
    }
    Ok(run.write(|db| {
        // A person may have stopped it meanwhile, or started another.
        let stored = rehearsals::get(db, company.id)?;
        if !stored.is_some_and(|stored| stored.is_running() && stored.number == rehearsal.number) {
            return Ok(Next::Done);
        }
        for item in &progress.found {
            rehearsals::add_item(db, company.id, item)?;
        }
        for id in &progress.done {
            rehearsals::finish_item(db, company.id, id)?;
        }
        rehearsals::save(db, company.id, &rehearsal)?;
        Ok(if rehearsal.is_running() { Next::Again(resume_at) } else { Next::Done })
    })?)
}

/// Invoices are listed beside payments because one can be closed with no money through Stripe.
fn advance(run: Run, rehearsal: &mut Rehearsal, progress: &mut Progress) -> JobResult<()> {
    let stripe = &run.company.stripe;
    let policy = run.company.policy();
    let from = policy.start_of(policy.day_of(rehearsal.started_at) - i32::from(rehearsal.days).days());
    match rehearsal.stage.clone() {
        Stage::ListingInvoices(after) => {
            let page = stripe.paid_invoices(&Slice { from, to: None, after: after.as_deref() })?;
            progress.found = page.entries.into_iter().map(|(stripe_id, at)| Item { stripe_id, at }).collect();
            rehearsal.stage = page.next.map_or(Stage::ListingPayments(None), |id| Stage::ListingInvoices(Some(id)));
        }
        Stage::ListingPayments(after) => {
            let page = stripe.transactions(&Slice { from, to: None, after: after.as_deref() })?;
            for movement in page.entries.into_iter().map(|entry| entry.movement) {
                match (movement.category, movement.payment) {
                    (Category::Charge, Some(id)) => {
                        progress.found.push(Item { stripe_id: id, at: movement.created_at })
                    }
                    (Category::Refund, Some(id)) if movement.amount.is_negative() => {
                        rehearsal.tally.add_case(Case::Refund, &id)
                    }
                    _ => {}
                }
            }
            rehearsal.stage = page.next.map_or(Stage::Planning, |id| Stage::ListingPayments(Some(id)));
        }
        _ => plan_some(run, rehearsal, progress)?,
    }
    Ok(())
}

fn plan_some(run: Run, rehearsal: &mut Rehearsal, progress: &mut Progress) -> JobResult<()> {
    let items = run.read(|db| rehearsals::next_items(db, run.company.id, MAX_SALES_PER_RUN))?;
    if items.is_empty() {
        rehearsal.stage = Stage::Finished;
    }
    for Item { stripe_id: id, at } in items {
        let is_last_try = rehearsal.failures + 1 >= MAX_FAILURES;
        match read(run, &id, at, progress) {
            Ok(Some(sale)) => {
                let sale = sale.invoiced_at_finalisation(run.company.policy().invoices_at_finalisation());
                plan(run, &sale, &mut rehearsal.tally)?
            }
            Ok(None) => {}
            Err(Failure { cause: Cause::NotFound | Cause::Refused, .. }) => rehearsal.tally.unreadable.add(&id),
            // Stripe answers anything else, so the fault is with this one.
            Err(Failure { service: Service::Stripe, cause: Cause::NoAnswer, .. })
                if is_last_try && run.company.stripe.probe().is_ok() =>
            {
                rehearsal.tally.unreadable.add(&id)
            }
            Err(failure) => return Err(failure.into()),
        }
        rehearsal.failures = 0;
        progress.done.push(id);
    }
    Ok(())
}

/// `None` for a payment that is its invoice's, or has not succeeded.
fn read(run: Run, id: &str, at: Timestamp, progress: &mut Progress) -> Result<Option<Sale>, Failure> {
    let stripe = &run.company.stripe;
    let policy = run.company.policy();
    match id.split('_').next() {
        Some("in") => Ok(stripe.invoice(id, policy)?.sale),
        Some("pi") => match stripe.owner_of(id)? {
            Owner::Itself(standalone) => stripe.standalone_sale(&standalone, policy).map(Some),
            Owner::Invoices(invoices) => {
                progress.found.extend(invoices.into_iter().map(|stripe_id| Item { stripe_id, at }));
                Ok(None)
            }
            Owner::Nobody => Ok(None),
        },
        _ => Err(Failure::new(Service::Stripe, Cause::Refused, "a charge with no PaymentIntent")),
    }
}

/// As if the sale were made today, so that today's rules and regime apply, and neither the start date nor last
/// year's series stops it.
fn plan(run: Run, sale: &Sale, tally: &mut Tally) -> JobResult<()> {
    let Run { app, company, .. } = run;
    let policy = Policy { start_date: Date::MIN, ..company.policy().clone() };
    let today = company.today();
    let catalog = company.catalog()?;
    let exchange = planning::exchange(app, &policy, &sale.currency, today)?;
    let given = PlanContext {
        policy: &policy,
        catalog: &catalog,
        decisions: &Decisions::default(),
        exchange: exchange.as_ref(),
        doubts: &[],
        today,
        series_last_date: None,
        month_signed_off: true,
    };
    let as_of_today = Sale { arose_at: policy.start_of(company.rehearsed_day()), ..sale.clone() };
    let planned = vat_proof::rehearse(run, fiscal::plan(&as_of_today, &given))?;
    let verdict = run.read(|db| thresholds::rehearse(db, company, sale, planned, &mut tally.turnover))?;
    tally.add(sale, &verdict);
    Ok(())
}

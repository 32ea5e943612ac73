//! Choosing links to accept and missing sales to issue from an audit's result, and seeing the latter beforehand.

use super::wake;
use crate::app::{ActionResult, App, Company};
use crate::fiscal::{self, Decisions, PlanContext, Verdict};
use crate::job_kind::JobKind;
use crate::net::{Cause, Failure, Service};
use crate::refusal::Refusal;
use crate::store::Db;
use crate::store::history::entries::{self, EntryRow, Topic};
use crate::store::history::inputs::SaleFacts;
use crate::store::history::{self, History};
use crate::work::planning;

/// Webhooks wait for the database while a batch is written.
const REQUESTS_PER_COMMIT: usize = 500;

/// Some entries of one list.
pub struct Choice {
    /// The number of the audit that the person looked at.
    pub audit: u32,
    pub topic: Topic,
    /// `None` for the whole list.
    pub entries: Option<Vec<i64>>,
}

fn refuse_if_replaced(db: &Db, company: &Company, choice: &Choice) -> ActionResult<()> {
    let latest = history::get(db, company.id)?.filter(History::is_finished);
    if latest.is_none_or(|latest| latest.number != choice.audit) {
        return Err(Refusal::ChangedMeanwhile.into());
    }
    Ok(())
}

/// Those of the choice that can still be linked or, in the list of missing sales, issued.
pub fn open(app: &App, company: &Company, choice: &Choice) -> ActionResult<Vec<EntryRow>> {
    if company.provider().is_err() {
        return Err(Refusal::PastWithoutProvider.into());
    }
    let mut rows = app.try_read(|db| {
        refuse_if_replaced(db, company, choice)?;
        Ok(entries::of_topic(db, company.id, choice.topic, 0, None)?)
    })?;
    rows.retain(|row| row.is_open() && choice.entries.as_ref().is_none_or(|chosen| chosen.contains(&row.id)));
    Ok(rows)
}

/// Queues them, and returns how many. The job writes the audit trail as it does each.
pub fn submit(app: &App, actor: &str, company: &Company, choice: &Choice) -> ActionResult<usize> {
    let mut count = 0;
    for batch in open(app, company, choice)?.chunks(REQUESTS_PER_COMMIT) {
        app.try_write(|db| {
            refuse_if_replaced(db, company, choice)?;
            for row in batch {
                if entries::find(db, company.id, row.id)?.is_some_and(|row| row.is_open()) {
                    entries::request(db, row.id, actor)?;
                    count += 1;
                }
            }
            wake(db, company, JobKind::HistoryRequests)
        })?;
    }
    Ok(count)
}

/// What today's settings make of a missing sale. It records nothing.
pub fn preview(app: &App, company: &Company, facts: &SaleFacts) -> ActionResult<Verdict> {
    let policy = company.policy();
    let sale = company.stripe.sale(&facts.id, facts.source, policy)?;
    let sale = sale.ok_or_else(|| Failure::new(Service::Stripe, Cause::NotFound, "the invoice shows no payment"))?;
    let sale = sale.invoiced_at_finalisation(policy.invoices_at_finalisation());
    let exchange = planning::exchange(app, policy, &sale.currency, policy.day_of(sale.arose_at))?;
    let context = PlanContext {
        policy,
        catalog: &*company.catalog()?,
        decisions: &Decisions { not_invoiced_elsewhere: true, ..Decisions::default() },
        exchange: exchange.as_ref(),
        doubts: &[],
        today: company.today(),
        series_last_date: None,
        month_signed_off: false,
    };
    Ok(fiscal::plan(&sale, &context))
}

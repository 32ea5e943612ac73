//! Reads the open invoices on terms again, daily and when the company changes its choice about them.
//!
//! No money moves when one is finalised, voided or written off, so the sweep of movements cannot find it. The sweep
//! of events cannot either, once the event has expired or if the company invoiced at payment when it came.

use anyhow::Result;

use super::webhooks;
use crate::app::Company;
use crate::fiscal::OnTerms;
use crate::job_kind::JobKind;
use crate::net::Cause;
use crate::queue::{Next, jobs};
use crate::store::Db;
use crate::store::billing::terms;
use crate::store::review::findings::{self, FindingKind};
use crate::work::{JobResult, Run};

pub fn run(run: Run) -> JobResult<Next> {
    let is_complete = run.company.policy().document.on_terms == Some(OnTerms::AtPayment) || read_page(run)?;
    if !is_complete {
        return Ok(Next::Keep);
    }
    run.write(|db| {
        jobs::save_progress(db, run.job, None)?;
        wake_known(db, run.company)
    })?;
    webhooks::add_terms_events(run)?;
    Ok(Next::Done)
}

/// Returns whether it was the last.
fn read_page(run: Run) -> JobResult<bool> {
    let Run { company, job, .. } = run;
    let page = company.stripe.open_invoices_on_terms(job.progress.as_deref());
    // The invoice to go on from may be another account's by now.
    if page.as_ref().is_err_and(|failure| matches!(failure.cause, Cause::Refused | Cause::NotFound)) {
        run.write(|db| jobs::save_progress(db, job, None))?;
    }
    let page = page?;
    let start = super::start(company);
    run.write(|db| {
        for (id, finalised_at) in &page.entries {
            if *finalised_at >= start {
                JobKind::Invoice.wake(db, company.id, id, *finalised_at)?;
            }
        }
        jobs::save_progress(db, job, page.next.as_deref())
    })?;
    Ok(page.next.is_none())
}

/// Those that were open when they were last read, and may no longer be.
fn wake_known(db: &Db, company: &Company) -> Result<()> {
    for sale in terms::open_sales(db, company.id, company.live != Some(false))? {
        JobKind::Invoice.wake(db, company.id, &sale.stripe_id, sale.arose_at)?;
    }
    for finding in findings::of_kind(db, company.id, FindingKind::InvoiceOnTerms)? {
        JobKind::Invoice.wake(db, company.id, &finding.subject, company.policy().start_of(finding.day))?;
    }
    Ok(())
}

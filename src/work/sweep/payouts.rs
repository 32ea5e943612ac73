//! Asks Stripe which movements a payout took to the bank, a page at a time.

use std::time::Duration;

use crate::fiscal::movement::Category;
use crate::queue::{Next, jobs};
use crate::store::closing::movements;
use crate::work::{JobResult, Run};

const NEXT_LOOK: Duration = Duration::from_secs(6 * 3600);

pub fn run(run: Run) -> JobResult<Next> {
    let Run { app, company, job } = run;
    let payout = company.stripe.payout(&job.subject)?;
    let mut page = None;
    if payout.can_itemise == Some(true) {
        page = Some(company.stripe.transactions_of_payout(&job.subject, job.progress.as_deref())?);
    }
    let next = page.as_ref().and_then(|page| page.next.as_deref());
    run.write(|db| {
        for movement in page.iter().flat_map(|page| &page.entries).map(|entry| &entry.movement) {
            let is_itself = movement.category == Category::Payout
                && movement.kind == "payout"
                && movement.source.as_ref() == Some(&job.subject);
            if !is_itself {
                movements::save(db, company.id, movement, Some(&job.subject))?;
            }
        }
        let itemised = page.is_some() && next.is_none();
        movements::save_payout(db, company.id, &job.subject, &payout.status, payout.arrives_on, itemised)?;
        jobs::save_progress(db, job, next)
    })?;
    if next.is_some() {
        return Ok(Next::Keep);
    }
    // Stripe has not finished matching movements to it.
    if payout.can_itemise.is_none() {
        return Ok(Next::Again(app.now() + NEXT_LOOK));
    }
    Ok(Next::Done)
}

//! What a change of a company's start date or exclusions does to the sales that are already known.

use jiff::civil::Date;

use super::review;
use crate::app::ActionResult;
use crate::fiscal::lifecycle::{Request, SaleState};
use crate::fiscal::{Policy, Release, SkipReason};
use crate::job_kind::JobKind;
use crate::store::billing::decisions::{self, RequestDetails};
use crate::store::billing::documents;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::{CompanyId, Db};
use crate::transitions;

/// The waiting sales that this start date would skip, oldest first.
pub fn sales_skipped_by(db: &Db, company: CompanyId, start_date: Date) -> anyhow::Result<Vec<SaleRow>> {
    let mut skipped = Vec::new();
    for sale in sales::open_and_paid_before(db, company, start_date)? {
        let is_waiting = matches!(sale.state, SaleState::Pending | SaleState::Draft | SaleState::Review(_));
        let needs_a_person = sale.state.release() != Release::Retry || sale.state.is_stranded();
        if is_waiting && !needs_a_person && !decisions::own(db, sale.id)?.override_skipping() {
            skipped.push(sale);
        }
    }
    Ok(skipped)
}

/// Follows a change from `before` to `after`. Returns the sales that are skipped by it.
pub(super) fn follow_change(
    db: &Db,
    actor: &str,
    company: CompanyId,
    before: &Policy,
    after: &Policy,
) -> ActionResult<Vec<SaleRow>> {
    if after.covers_more_than(before) {
        JobKind::RecheckSkipped.wake(db, company, "", db.now)?;
    }
    if after.start_date <= before.start_date {
        return Ok(Vec::new());
    }
    let skipped = sales_skipped_by(db, company, after.start_date)?;
    for sale in &skipped {
        if documents::of_sale(db, sale.id)?.open_invoice().is_some() {
            // Its draft is deleted first, and the planner then skips it.
            review::submit(db, sale, Request::Retry, &RequestDetails::by(actor))?;
        } else {
            transitions::sale::skip(db, sale.id, SkipReason::BeforeStartDate)?;
        }
    }
    Ok(skipped)
}

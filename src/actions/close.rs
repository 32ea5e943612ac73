//! Proving a month: reading both sides again, signing it off, and reopening it.

use anyhow::Result;

use crate::app::{App, Company};
use crate::fiscal::calendar::Month;
use crate::queue::lanes;
use crate::store::readings::{self, List};
use crate::store::sales::{self, SaleState};
use crate::store::{audit, refunds};
use crate::work::Kind;

/// Queues every check now. Without a month, it is about this one and the last.
pub fn reconcile(app: &App, actor: &str, company: &Company, month: Option<Month>) -> Result<()> {
    let first = month.unwrap_or_else(|| Month::of(company.today()).plus(-1));
    app.store.write(|db| {
        readings::ask(db, company.id, List::Events, db.now)?;
        readings::ask(db, company.id, List::Movements, company.policy().start_of(first.first_day()))?;
        for kind in [Kind::SweepEvents, Kind::SweepMovements, Kind::CheckSeries] {
            kind.wake(db, company.id, "", db.now)?;
        }
        for sale in sales::open(db, company.id, SaleState::Draft)? {
            Kind::Issue.wake(db, company.id, &sale.stripe_id, sale.paid_at)?;
        }
        for refund in refunds::approved(db, company.id)? {
            Kind::Credit.wake(db, company.id, &refund.stripe.id, refund.stripe.created_at)?;
        }
        lanes::release(db, company.id)?;
        audit::record(db, actor, Some(company.id), "reconciled", &month.map(|it| it.to_string()).unwrap_or_default())
    })
}

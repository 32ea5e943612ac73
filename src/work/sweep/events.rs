//! The hourly sweep of Stripe's events, which go through the same door as a delivery.

use std::time::Duration;

use anyhow::Result;

use super::{Feed, webhooks};
use crate::app::Company;
use crate::net::Failure;
use crate::queue::Next;
use crate::store::Db;
use crate::store::closing::movements;
use crate::store::closing::sync_cursors::List;
use crate::stripe::event::Event;
use crate::stripe::lists::{self, Page, Slice};
use crate::work::JobResult;
use crate::work::Run;
use crate::work::intake::Incoming;

/// How long Stripe keeps an event. Anything older is found by its money.
const KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

struct Events;

impl Feed for Events {
    type Entry = Event;
    const LIST: List = List::Events;
    const OVERLAP: Duration = Duration::from_secs(15 * 60);

    fn batches() -> usize {
        lists::event_batches()
    }

    fn page(company: &Company, batch: usize, slice: &Slice) -> Result<Page<Event>, Failure> {
        company.stripe.events(batch, slice)
    }

    fn keep(db: &Db, company: &Company, event: Event) -> Result<()> {
        Incoming::new(company, event).record(db, true).map(drop)
    }
}

pub fn run(run: Run) -> JobResult<Next> {
    if !super::walk::<Events>(run, super::start(run.company).max(run.app.now() - KEPT))? {
        return Ok(Next::Keep);
    }
    run.write(|db| movements::note_matches(db, run.company.id))?;
    if webhooks::check_deliveries(run)? {
        webhooks::check_endpoint(run)?;
    }
    Ok(Next::Done)
}

//! The hourly sweep of Stripe's events, which are recorded as a webhook's are.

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
use crate::work::intake;
use crate::work::{JobResult, Run};

/// How long Stripe keeps an event. Anything older is found by the sweep of movements.
const MAX_EVENT_AGE: Duration = Duration::from_secs(30 * 24 * 3600);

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
        intake::file(db, &intake::new_event(company, event), true)?;
        Ok(())
    }
}

pub fn run(run: Run) -> JobResult<Next> {
    let earliest = super::start(run.company).max(run.app.now() - MAX_EVENT_AGE);
    let is_complete = super::walk::<Events>(run, earliest)?;
    if !is_complete {
        return Ok(Next::Keep);
    }
    run.write(|db| movements::note_matches(db, run.company.id))?;
    let is_endpoint_suspect = webhooks::check_deliveries(run)?;
    if is_endpoint_suspect {
        webhooks::check_endpoint(run)?;
    }
    Ok(Next::Done)
}

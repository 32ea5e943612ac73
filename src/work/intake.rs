//! From a delivery's bytes to a stored event and its job.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::app::{App, Company};
use crate::job_kind::JobKind;
use crate::queue::{NewJob, jobs};
use crate::store::billing::arrivals;
use crate::store::billing::events::{self, EventState, IgnoredDelivery, NewEvent};
use crate::store::{CompanyId, Db, SERVER};
use crate::stripe::event::{Event, Topic};
use crate::stripe::signature::{self, Rejection};
use crate::vault::Secret;

/// This many of one company's events in one commit are a burst.
const MIN_BURST: usize = 4;

#[derive(Clone, Copy)]
pub enum Endpoint<'a> {
    Company(&'a str),
    Connect,
}

impl Endpoint<'_> {
    pub fn exists(self, app: &App) -> bool {
        let directory = app.directory();
        match self {
            Self::Company(slug) => directory.by_slug(slug).is_some() || directory.unreadable_by_slug(slug).is_some(),
            Self::Connect => directory.platform.is_some(),
        }
    }
}

pub enum Admission {
    UnknownEndpoint,
    /// The company's settings cannot be read, so neither can its signature be checked.
    Unavailable,
    /// Not shown to come from Stripe, or not an event.
    Refused(IgnoredDelivery),
    /// Genuine, but about no company of ours.
    Dropped,
    /// To be stored before it is acknowledged.
    Genuine(NewEvent),
}

/// What is kept of an event, with the job that it wakes.
pub fn new_event(company: &Company, event: Event) -> NewEvent {
    NewEvent {
        company_id: company.id,
        job_kind: job_for(company, &event).map(|kind| kind.to_string()),
        paid_at: event.payment_time(),
        stripe_id: event.id,
        kind: event.kind,
        subject: event.subject,
        created_at: event.created_at,
    }
}

fn job_for(company: &Company, event: &Event) -> Option<JobKind> {
    if company.live.is_some_and(|live| live != event.live) {
        return None;
    }
    match event.topic? {
        Topic::Invoice => Some(JobKind::Invoice),
        Topic::Payment => Some(JobKind::Payment),
        Topic::Checkout => Some(JobKind::Checkout),
        Topic::Refunds => Some(JobKind::Refunds),
        Topic::Dispute => Some(JobKind::Dispute),
        Topic::CreditNotes => Some(JobKind::CreditNotes),
        Topic::Subscription => Some(JobKind::Subscription),
        Topic::Deauthorised if company.settings.stripe.is_connect() => Some(JobKind::Deauthorised),
        Topic::Deauthorised => None,
    }
}

/// For an event that has no job.
fn why_ignored(event: &Event) -> IgnoredDelivery {
    if event.thin {
        return IgnoredDelivery::ThinEvent;
    }
    match event.topic {
        Some(_) => IgnoredDelivery::OtherMode,
        None => IgnoredDelivery::UnusedType,
    }
}

/// Stores the event with its job. A repeat has no effect, unless its job had failed.
pub fn file(db: &Db, event: &NewEvent, swept: bool) -> Result<()> {
    let is_new = events::insert(db, event, swept)?;
    let Some(kind) = &event.job_kind else { return Ok(()) };
    if !is_new && !has_failed(db, event)? {
        return Ok(());
    }
    let Ok(kind) = kind.parse::<JobKind>() else {
        // An error would keep every later event in the journal.
        tracing::error!(event = event.stripe_id, kind, "the event's job is of an unknown kind");
        return Ok(());
    };
    let job = kind.job(event.company_id, &event.subject, event.created_at);
    jobs::wake(db, &NewJob { hint: event.paid_at, ..job })
}

fn has_failed(db: &Db, event: &NewEvent) -> Result<bool> {
    let known = events::find(db, event.company_id, &event.stripe_id)?;
    Ok(known.is_some_and(|known| known.state == EventState::Failed))
}

/// Stores deliveries that arrived together, and returns whether any now waits for `file_arrivals`.
///
/// Filing writes to two indexes at random places. A company's burst is therefore only appended to the journal, while
/// the other companies' events are filed at once and do not wait behind it.
pub fn store_together(db: &Db, events: &[NewEvent]) -> Result<bool> {
    let mut counts = BTreeMap::<CompanyId, usize>::new();
    for event in events {
        *counts.entry(event.company_id).or_default() += 1;
    }
    for event in events {
        if counts[&event.company_id] >= MIN_BURST {
            arrivals::append(db, event)?;
        } else {
            file(db, event, false)?;
        }
    }
    Ok(counts.values().any(|count| *count >= MIN_BURST))
}

/// Files the journal's oldest events, and returns whether any remain.
pub fn file_arrivals(db: &Db, limit: usize) -> Result<bool> {
    for arrival in arrivals::take(db, limit)? {
        // A copy of the server must not take the journal that it inherited for webhooks that reach it.
        file(&db.as_of(arrival.received_at), &arrival.event, false)?;
    }
    arrivals::any(db)
}

fn count_ignored(app: &App, company: CompanyId, why: IgnoredDelivery) {
    *app.ignored_deliveries.lock().entry((company, why)).or_default() += 1;
}

/// For a delivery that was verified. A lone secret must have signed it, which saves hashing the body again.
fn note_signers(app: &App, header: &str, body: &[u8], secrets: &[Secret]) {
    let signers = match secrets {
        [only] => vec![only],
        several => signature::signers(header, body, several),
    };
    for secret in signers {
        app.proven_secrets.note(secret);
    }
}

/// Checks the signature on the raw bytes, and only then reads the envelope. Touches no disk.
pub fn admit(app: &App, endpoint: Endpoint, header: &str, body: &[u8]) -> Admission {
    let directory = app.directory();
    let (addressee, secrets) = match (endpoint, &directory.platform) {
        (Endpoint::Company(slug), _) => match directory.by_slug(slug) {
            Some(company) => (Some(company), &company.settings.stripe.webhook_secrets),
            None if directory.unreadable_by_slug(slug).is_some() => return Admission::Unavailable,
            None => return Admission::UnknownEndpoint,
        },
        (Endpoint::Connect, Some(platform)) => (None, &platform.webhook_secrets),
        (Endpoint::Connect, None) => return Admission::UnknownEndpoint,
    };
    let addressee_id = addressee.map_or(SERVER, |company| company.id);
    let event = match signature::verify(header, body, secrets, app.now()) {
        Ok(()) => Event::parse(body).ok_or(IgnoredDelivery::Malformed),
        Err(Rejection::Invalid) => Err(IgnoredDelivery::BadSignature),
        Err(Rejection::Stale) => Err(IgnoredDelivery::StaleSignature),
    };
    let event = match event {
        Ok(event) => event,
        Err(why) => {
            count_ignored(app, addressee_id, why);
            return Admission::Refused(why);
        }
    };
    note_signers(app, header, body, secrets);
    // On a company's own endpoint, an account in the event is one of that company's connected accounts, not itself.
    let company = match (addressee, &event.account) {
        (None, Some(account)) => directory.by_connect_account(account),
        (addressee, None) => addressee,
        (Some(_), Some(_)) => None,
    };
    let Some(company) = company else {
        count_ignored(app, addressee_id, IgnoredDelivery::UnknownAccount);
        return Admission::Dropped;
    };
    if job_for(company, &event).is_none() {
        count_ignored(app, company.id, why_ignored(&event));
    }
    Admission::Genuine(new_event(company, event))
}

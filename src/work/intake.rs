//! From a delivery's bytes to a stored event and its job.

use anyhow::Result;

use crate::app::{App, Company};
use crate::job_kind::JobKind;
use crate::queue::{NewJob, jobs};
use crate::store::billing::events::{self, EventState, IgnoredDelivery, NewEvent};
use crate::store::{CompanyId, Db, SERVER};
use crate::stripe::event::{Event, Topic};
use crate::stripe::signature::{self, Rejection};
use crate::vault::Secret;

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
    Genuine(Incoming),
}

pub struct Incoming {
    company: CompanyId,
    event: Event,
    /// `None` when it is kept only to be listed.
    job: Option<JobKind>,
}

impl Incoming {
    pub fn new(company: &Company, event: Event) -> Self {
        let is_other_mode = company.live.is_some_and(|live| live != event.live);
        let topic = if is_other_mode { None } else { event.topic };
        let job = topic.and_then(|topic| match topic {
            Topic::Invoice => Some(JobKind::Invoice),
            Topic::Payment => Some(JobKind::Payment),
            Topic::Checkout => Some(JobKind::Checkout),
            Topic::Refunds => Some(JobKind::Refunds),
            Topic::Dispute => Some(JobKind::Dispute),
            Topic::CreditNotes => Some(JobKind::CreditNotes),
            Topic::Subscription => Some(JobKind::Subscription),
            Topic::Deauthorised if company.settings.stripe.is_connect() => Some(JobKind::Deauthorised),
            Topic::Deauthorised => None,
        });
        Self { company: company.id, event, job }
    }

    /// Stores the event with its job. A repeat has no effect, unless its job had failed. Returns whether it is new.
    pub fn record(&self, db: &Db, swept: bool) -> Result<bool> {
        let Self { company, event, job } = self;
        let row = NewEvent {
            company_id: *company,
            stripe_id: &event.id,
            kind: &event.kind,
            job_kind: job.map(Into::into),
            subject: &event.subject,
            created_at: event.created_at,
            swept,
        };
        let is_new = events::insert(db, &row)?;
        let Some(kind) = job else { return Ok(is_new) };
        if is_new || self.has_failed(db)? {
            let job = NewJob { hint: event.payment_time(), ..kind.job(*company, &event.subject, event.created_at) };
            jobs::wake(db, &job)?;
        }
        Ok(is_new)
    }

    fn has_failed(&self, db: &Db) -> Result<bool> {
        let known = events::find(db, self.company, &self.event.id)?;
        Ok(known.is_some_and(|known| known.state == EventState::Failed))
    }

    /// `None` when it has a job.
    fn why_ignored(&self) -> Option<IgnoredDelivery> {
        if self.job.is_some() {
            return None;
        }
        if self.event.thin {
            return Some(IgnoredDelivery::ThinEvent);
        }
        match self.event.topic {
            Some(_) => Some(IgnoredDelivery::OtherMode),
            None => Some(IgnoredDelivery::UnusedType),
        }
    }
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
    let incoming = Incoming::new(company, event);
    if let Some(why) = incoming.why_ignored() {
        count_ignored(app, company.id, why);
    }
    Admission::Genuine(incoming)
}

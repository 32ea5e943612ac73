//! Counts one company's outbound calls, which also tells whether a job really reached a service, and keeps the
//! outlines of those that fail.
//! It passes the time of each of Stripe's replies on to the timekeeper.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;

use super::Timekeeper;
use super::outline::{Body, Sent};
use crate::net::{Cause, Failure, Request, Response, Service, Transport};
use crate::store::firm::exchanges;
use crate::store::{CompanyId, Store};

/// An outline is saved again only after this long, so that a routine 404 does not cost a sync each time.
const SAVE_AGAIN_AFTER: Duration = Duration::from_secs(600);
const MAX_RECENT_OUTLINES: usize = 8;

thread_local! {
    /// The thread's last call, if its status was a success. Only the caller finds out whether the reply was usable.
    static LAST_SUCCESS: RefCell<Option<Success>> = const { RefCell::new(None) };
}

struct Success {
    company: CompanyId,
    sent: Sent,
    status: u16,
    reply: Body,
}

pub struct Traffic {
    transport: Arc<dyn Transport>,
    time: Arc<Timekeeper>,
    store: Store,
    company: CompanyId,
    /// By service, the calls that failed and those that succeeded.
    counts: [[AtomicU64; 2]; 4],
    /// The outlines last saved, newest first.
    saved: Mutex<VecDeque<(Timestamp, String)>>,
}

impl Traffic {
    pub fn new(transport: Arc<dyn Transport>, time: Arc<Timekeeper>, store: Store, company: CompanyId) -> Self {
        Self { transport, time, store, company, counts: Default::default(), saved: Mutex::default() }
    }

    pub fn calls(&self, service: Service, succeeded: bool) -> u64 {
        self.counts[service as usize][usize::from(succeeded)].load(Ordering::Relaxed)
    }

    /// For a failure that this thread has just met. If it came from a reply that looked like a success, such as one
    /// with a field missing, that reply's outline is kept too.
    pub fn record_last_reply(&self, failure: &Failure) {
        let Some(last) = LAST_SUCCESS.take() else { return };
        let is_unusable = matches!(failure.cause, Cause::NoAnswer | Cause::NotSent);
        if is_unusable && last.company == self.company && last.sent.service == failure.service {
            self.record(&last.sent.answered(last.status, &last.reply));
        }
    }

    fn record(&self, outline: &Value) {
        if self.was_just_saved(outline.to_string()) {
            return;
        }
        if let Err(error) = self.store.write(|db| exchanges::record(db, self.company, outline)) {
            tracing::warn!(%error, "a failed call's outline could not be saved");
        }
    }

    /// If it was not, it counts as saved from now on.
    fn was_just_saved(&self, outline: String) -> bool {
        let now = self.store.clock().steady().now();
        let mut saved = self.saved.lock();
        saved.retain(|(saved_at, _)| now < *saved_at + SAVE_AGAIN_AFTER);
        if saved.iter().any(|(_, known)| *known == outline) {
            return true;
        }
        saved.push_front((now, outline));
        saved.truncate(MAX_RECENT_OUTLINES);
        false
    }
}

impl Transport for Traffic {
    fn send(&self, request: Request) -> Result<Response, Failure> {
        let service = request.service;
        let sent = Sent::of(&request);
        LAST_SUCCESS.set(None);

        let result = self.transport.send(request);

        let succeeded = result.as_ref().is_ok_and(|response| response.status < 400 || response.status == 404);
        self.counts[service as usize][usize::from(succeeded)].fetch_add(1, Ordering::Relaxed);
        if service == Service::Stripe
            && let Some(date) = result.as_ref().ok().and_then(Response::date)
        {
            self.time.observe(date);
        }
        match &result {
            Ok(response) if response.status < 400 => {
                let reply = Body::of_reply(response);
                LAST_SUCCESS.set(Some(Success { company: self.company, sent, status: response.status, reply }));
            }
            Ok(response) => self.record(&sent.answered(response.status, &Body::of_reply(response))),
            Err(failure) => self.record(&sent.unanswered(failure.cause)),
        }
        result
    }
}

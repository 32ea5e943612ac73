//! The handle that every simulator is: its state behind a lock, with faults in front.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};

use super::faults::{Effect, Faults, Operation};
use super::wire::{Answer, Reply, Request};
use crate::clock::Clock;

pub trait Service: Send + Sync {
    /// The reply, unless it was lost, and how long an HTTP server should hold it back.
    fn respond(&self, request: Request) -> (Option<Reply>, Duration);

    fn faults(&self) -> &Faults;

    /// Does every request that is still on its way, now.
    fn land_late_requests(&self);

    /// Answers in-process, at once. `None` is a lost reply.
    fn handle(&self, request: Request) -> Option<Reply> {
        self.respond(request).0
    }
}

impl<S: Service + ?Sized> Service for Arc<S> {
    fn respond(&self, request: Request) -> (Option<Reply>, Duration) {
        (**self).respond(request)
    }

    fn faults(&self) -> &Faults {
        (**self).faults()
    }

    fn land_late_requests(&self) {
        (**self).land_late_requests();
    }
}

/// The routes of one simulated API.
pub trait Api: Send {
    fn classify(request: &Request) -> Operation;
    fn answer(&mut self, request: &Request, now: Timestamp) -> Answer;
}

pub struct Simulator<A>(Arc<Shared<A>>);

struct Shared<A> {
    clock: Clock,
    faults: Faults,
    state: Mutex<A>,
    late: Mutex<Vec<(Timestamp, Request)>>,
}

impl<A> Clone for Simulator<A> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<A: Api> Simulator<A> {
    pub(super) fn around(clock: Clock, state: A) -> Self {
        Self(Arc::new(Shared { clock, faults: Faults::default(), state: Mutex::new(state), late: Mutex::default() }))
    }

    pub(super) fn now(&self) -> Timestamp {
        self.0.clock.now()
    }

    /// The state, once the late requests that are due have landed.
    pub(super) fn state(&self) -> MutexGuard<'_, A> {
        self.landed_until(self.now())
    }

    fn landed_until(&self, limit: Timestamp) -> MutexGuard<'_, A> {
        let mut state = self.0.state.lock();
        let mut late = self.0.late.lock();
        late.sort_by_key(|(due, _)| *due);
        let landing = late.partition_point(|(due, _)| *due <= limit);
        for (due, request) in late.drain(..landing) {
            // Nobody is listening for this reply any more.
            let _ = state.answer(&request, due.min(self.now()));
        }
        state
    }

    fn perform(&self, request: &Request) -> Reply {
        self.state().answer(request, self.now()).unwrap_or_else(|refusal| refusal)
    }
}

impl<A: Api> Service for Simulator<A> {
    fn respond(&self, request: Request) -> (Option<Reply>, Duration) {
        let (effect, latency) = self.0.faults.record_request(A::classify(&request), &request);
        let page = |status| Reply::new(status, "text/html", format!("<html><body>Error {status}</body></html>"));
        let reply = match effect {
            None => Some(self.perform(&request)),
            Some(Effect::Status(status)) => Some(page(status)),
            Some(Effect::Throttle(seconds)) => Some(page(429).with_header("retry-after", seconds)),
            Some(Effect::Answer(reply)) => Some(reply),
            Some(Effect::Drop) => None,
            Some(Effect::Hang(time)) => return (None, time),
            Some(Effect::DoThenStatus(status)) => {
                self.perform(&request);
                Some(page(status))
            }
            Some(Effect::LoseReply) => {
                self.perform(&request);
                None
            }
            Some(Effect::LandLate(delay)) => {
                self.0.late.lock().push((self.now() + delay, request));
                None
            }
            Some(Effect::Before(action)) => {
                action();
                Some(self.perform(&request))
            }
            Some(Effect::After(action)) => {
                let reply = self.perform(&request);
                action();
                Some(reply)
            }
        };
        let date = self.now().strftime("%a, %d %b %Y %H:%M:%S GMT");
        (reply.map(|reply| reply.with_header("date", date)), latency)
    }

    fn faults(&self) -> &Faults {
        &self.0.faults
    }

    fn land_late_requests(&self) {
        drop(self.landed_until(Timestamp::MAX));
    }
}

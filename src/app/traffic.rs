//! Counts one company's outbound calls, which also tells whether a job really reached a service.
//! It passes the time of each of Stripe's replies on to the timekeeper.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Timekeeper;
use crate::net::{Failure, Request, Response, Service, Transport};

pub struct Traffic {
    transport: Arc<dyn Transport>,
    time: Arc<Timekeeper>,
    /// By service, the calls that failed and those that succeeded.
    counts: [[AtomicU64; 2]; 3],
}

impl Traffic {
    pub fn new(transport: Arc<dyn Transport>, time: Arc<Timekeeper>) -> Self {
        Self { transport, time, counts: Default::default() }
    }

    pub fn calls(&self, service: Service, succeeded: bool) -> u64 {
        self.counts[service as usize][usize::from(succeeded)].load(Ordering::Relaxed)
    }
}

impl Transport for Traffic {
    fn send(&self, request: Request) -> Result<Response, Failure> {
        let service = request.service;
        let result = self.transport.send(request);
        let succeeded = result.as_ref().is_ok_and(|response| response.status < 400 || response.status == 404);
        self.counts[service as usize][usize::from(succeeded)].fetch_add(1, Ordering::Relaxed);
        if service == Service::Stripe
            && let Some(date) = result.as_ref().ok().and_then(Response::date)
        {
            self.time.observe(date);
        }
        result
    }
}

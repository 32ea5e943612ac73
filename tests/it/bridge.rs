//! Carries the product's outbound requests to in-process simulators, by host and with no socket.

use std::collections::HashMap;
use std::sync::Arc;

use faturista::net::{Cause, Failure, Request, Response, Transport};
use faturista::sandbox::{self, Service};
use parking_lot::RwLock;
use url::{Origin, Url};

#[derive(Default)]
pub struct Bridge(RwLock<HashMap<Origin, Arc<dyn Service>>>);

impl Bridge {
    /// Sends whatever is addressed to this URL's host to `service`. A host without one cannot be reached.
    pub fn route(&self, url: &str, service: impl Service + 'static) {
        self.0.write().insert(Url::parse(url).unwrap().origin(), Arc::new(service));
    }
}

impl Transport for Bridge {
    fn send(&self, request: Request) -> Result<Response, Failure> {
        let Request { service, method, url, headers, body, .. } = request;
        let simulator = self.0.read().get(&url.origin()).cloned();
        let simulator = simulator.ok_or_else(|| Failure::new(service, Cause::Unreachable, "host not found"))?;
        let headers = headers.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        let reply = simulator.handle(sandbox::Request::new(method, url.as_str(), headers, body));
        let reply = reply.ok_or_else(|| Failure::new(service, Cause::NoAnswer, "timed out"))?;
        Ok(Response::new(reply.status, reply.headers, reply.body))
    }
}

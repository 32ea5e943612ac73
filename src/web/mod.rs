//! The HTTP server: Stripe's webhooks, the health check, the console and the API.

mod api;
mod bodies;
pub mod certificate;
mod connections;
pub mod console;
mod inbox;
mod metrics;
mod server;
mod webhook;

use std::net::IpAddr;
use std::sync::Arc;

use actix_web::http::header;
use actix_web::web::{self, Data};
use actix_web::{HttpRequest, HttpResponse, guard};
use anyhow::Result;

use crate::actions::throttle::Throttle;
use crate::app::App;
use crate::limits::Semaphore;
use crate::queue::Pulse;
use crate::store::firm::server_settings;
use bodies::Bodies;
use inbox::Inbox;
pub use server::Server;

/// Downloads that are sent as they are written. Each holds a thread and a batch of rows for as long as its reader takes.
const MAX_STREAMS: usize = 4;
/// Forms with files. Each can take a gigabyte of disk, and tens of megabytes of memory while it is read.
const MAX_UPLOADS: usize = 2;

/// What every handler can reach.
pub struct State {
    pub app: Arc<App>,
    inbox: Inbox,
    /// Absent where the jobs are run by hand, as in tests.
    pulse: Option<Pulse>,
    bodies: Bodies,
    throttle: Throttle,
    api_limits: api::Limits,
    streams: Semaphore,
    uploads: Semaphore,
    deliveries: metrics::Deliveries,
    console: console::Memory,
    /// The console's. The demo adds its own.
    pub routes: Vec<console::Route>,
}

#[derive(PartialEq, Eq)]
enum Health {
    Good,
    Hung,
    CannotWrite,
}

impl State {
    pub fn new(app: Arc<App>, pulse: Option<Pulse>) -> Result<Self> {
        Ok(Self {
            inbox: Inbox::open(app.store.clone())?,
            console: console::Memory::new(app.store.clock()),
            app,
            pulse,
            bodies: Bodies::default(),
            throttle: Throttle::default(),
            api_limits: api::Limits::default(),
            streams: Semaphore::new(MAX_STREAMS),
            uploads: Semaphore::new(MAX_UPLOADS),
            deliveries: metrics::Deliveries::default(),
            routes: console::routes(),
        })
    }

    /// The database and the dispatcher both answer. A restart may mend this, unlike the rest of `health`.
    pub fn is_alive(&self) -> bool {
        self.app.store.read(server_settings::revision).is_ok() && self.pulse.as_ref().is_none_or(Pulse::is_alive)
    }

    fn health(&self) -> Health {
        if !self.is_alive() {
            return Health::Hung;
        }
        match self.app.store.check_writable() {
            Ok(()) => Health::Good,
            Err(_) => Health::CannotWrite,
        }
    }
}

fn routes(config: &mut web::ServiceConfig, state: &State) {
    config
        // A scope, because a pattern with the slug in it would run a regular expression on every delivery.
        .service(web::scope("/webhooks/stripe").guard(guard::Post()).default_service(web::to(webhook::company)))
        .service(web::resource("/webhooks/stripe-connect").post(webhook::connect))
        .configure(api::routes)
        .route("/healthz", web::get().to(health));
    console::configure(config, &state.routes);
}

/// Who is calling, for limiting guesses at a password. Each trusted proxy is believed about the hop before it.
fn client_address(request: &HttpRequest, proxies: &[IpAddr]) -> String {
    let Some(mut client) = request.peer_addr().map(|peer| peer.ip().to_canonical()) else { return String::new() };
    let lines: Vec<_> = request.headers().get_all(header::X_FORWARDED_FOR).collect();
    let nearest_first = lines.iter().rev().flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
    for hop in nearest_first {
        match String::from_utf8_lossy(hop).trim().parse::<IpAddr>() {
            Ok(before) if proxies.contains(&client) => client = before.to_canonical(),
            _ => break,
        }
    }
    client.to_string()
}

async fn health(state: Data<State>) -> HttpResponse {
    let fault = match web::block(move || state.health()).await {
        Ok(Health::Good) => return HttpResponse::Ok().body("ok\n"),
        Ok(Health::CannotWrite) => "the disk is full, or the database cannot be written to\n",
        Ok(Health::Hung) | Err(_) => "the database or the dispatcher does not answer\n",
    };
    HttpResponse::ServiceUnavailable().body(fault)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forwarded_address_is_believed_only_from_a_trusted_proxy() {
        let seen = |peer: &str, forwarded: &[&str]| {
            let request = actix_web::test::TestRequest::default().peer_addr(peer.parse().unwrap());
            let request =
                forwarded.iter().fold(request, |request, line| request.append_header((header::X_FORWARDED_FOR, *line)));
            client_address(&request.to_http_request(), &["127.0.0.1".parse().unwrap()])
        };
        assert_eq!(seen("192.0.2.9:1", &["198.51.100.1"]), "192.0.2.9");
        assert_eq!(seen("[::ffff:127.0.0.1]:1", &["198.51.100.1"]), "198.51.100.1");
        assert_eq!(seen("127.0.0.1:1", &["203.0.113.5, 198.51.100.1"]), "198.51.100.1", "the client wrote the first");
        assert_eq!(seen("127.0.0.1:1", &["203.0.113.5", "198.51.100.1"]), "198.51.100.1");
        assert_eq!(seen("127.0.0.1:1", &["203.0.113.5, unknown"]), "127.0.0.1");
    }
}

//! The HTTP server: Stripe's webhooks, the health check, the console and the API.

mod api;
pub mod console;
mod inbox;
mod webhook;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::JoinHandle;

use actix_web::dev::ServerHandle;
use actix_web::web::{self, Data};
use actix_web::{HttpRequest, HttpResponse, HttpServer};
use anyhow::{Result, anyhow};

use crate::actions::sign_in::Throttle;
use crate::app::App;
use crate::queue::Pulse;
use crate::store::server_settings;
use inbox::Inbox;

/// What every handler can reach.
pub struct State {
    pub app: Arc<App>,
    inbox: Inbox,
    /// Absent where the jobs are run by hand, as in tests.
    pulse: Option<Pulse>,
    throttle: Throttle,
    /// The console's. The demo adds its own.
    pub routes: Vec<console::Route>,
}

impl State {
    pub fn new(app: Arc<App>, pulse: Option<Pulse>) -> Result<Self> {
        Ok(Self {
            inbox: Inbox::open(app.store.clone())?,
            app,
            pulse,
            throttle: Throttle::default(),
            routes: console::routes(),
        })
    }

    /// The database and the dispatcher both answer.
    pub fn is_healthy(&self) -> bool {
        self.app.store.read(server_settings::revision).is_ok() && self.pulse.as_ref().is_none_or(Pulse::is_alive)
    }
}

fn routes(config: &mut web::ServiceConfig) {
    config
        .service(web::resource("/webhooks/stripe/{slug}").post(webhook::company))
        .service(web::resource("/webhooks/stripe-connect").post(webhook::connect))
        .configure(api::routes)
        .route("/healthz", web::get().to(health));
}

/// Who is calling, for limiting guesses at a password.
fn client_address(request: &HttpRequest) -> String {
    request.peer_addr().map(|address| address.ip().to_string()).unwrap_or_default()
}

async fn health(state: Data<State>) -> HttpResponse {
    match web::block(move || state.is_healthy()).await {
        Ok(true) => HttpResponse::Ok().body("ok\n"),
        _ => HttpResponse::ServiceUnavailable().body("the database or the dispatcher does not answer\n"),
    }
}

/// A server running on threads of its own, until it is dropped.
pub struct Server {
    pub address: SocketAddr,
    handle: ServerHandle,
    thread: Option<JoinHandle<std::io::Result<()>>>,
}

impl Server {
    /// With `signals`, SIGTERM and Ctrl-C stop it.
    pub fn start(state: State, listener: TcpListener, signals: bool) -> Result<Self> {
        let (address, state) = (listener.local_addr()?, Data::new(state));
        let server = HttpServer::new(move || {
            actix_web::App::new()
                .app_data(state.clone())
                .configure(routes)
                .configure(|config| console::configure(config, &state.routes))
        });
        let server = if signals { server } else { server.disable_signals() };
        let server = server.shutdown_timeout(5).listen(listener)?.run();
        let handle = server.handle();
        let thread =
            std::thread::Builder::new().name("http".into()).spawn(|| actix_web::rt::System::new().block_on(server))?;
        Ok(Self { address, handle, thread: Some(thread) })
    }

    /// Returns once a signal has stopped it.
    pub fn wait(mut self) -> Result<()> {
        let ended = self.thread.take().map(JoinHandle::join).transpose();
        Ok(ended.map_err(|_| anyhow!("the HTTP server panicked"))?.unwrap_or(Ok(()))?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // The command is sent at once; the future would only wait for it.
        drop(self.handle.stop(false));
        drop(self.thread.take().map(JoinHandle::join));
    }
}

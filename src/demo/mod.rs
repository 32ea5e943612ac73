//! The demo: the real server, dispatcher and adapters, between simulators on loopback, in a temporary folder.

mod cast;
mod history;
mod page;
mod past;
mod positions;
mod samples;
mod seller;
mod stage;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::Context;
use jiff::Timestamp;
use serde::Serialize;
use tempfile::TempDir;

pub use samples::Outcome;
use stage::Stage;

use crate::actions::people;
use crate::app::{ActionResult, App};
use crate::queue::Dispatcher;
use crate::store::access::users::{Role, User};
use crate::vault::random_token;
use crate::web::console::welcome_path;
use crate::web::{Server, State};
use crate::work;

const EMAIL: &str = "ana@example.com";
const DELIVERY_INTERVAL: Duration = Duration::from_millis(100);

/// How a visitor gets in.
#[derive(Serialize)]
pub struct SignIn {
    pub address: String,
    /// Signs straight in or, in an empty demo, creates the first administrator.
    pub link: String,
    pub email: Option<&'static str>,
    pub password: Option<String>,
}

/// Its parts stop in the order of the fields.
pub struct Demo {
    pub sign_in: SignIn,
    /// What became of each sample.
    pub outcomes: Vec<Outcome>,
    server: Server,
    _webhook_sender: WebhookSender,
    _dispatcher: Dispatcher,
    _stage: Arc<Stage>,
    /// Not part of the stage, which the HTTP workers share: they can still hold it when the process exits.
    _folder: TempDir,
}

impl Demo {
    /// Listens on `port` if it is free. An `empty` demo has the simulators, and no user or company.
    pub fn start(port: u16, empty: bool) -> ActionResult<Self> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = bind(port).or_else(|_| bind(0)).context("cannot listen on this machine's loopback address")?;
        let now = Timestamp::now();
        let folder = TempDir::with_prefix("faturista-demo-").context("cannot create a temporary folder")?;
        let stage = Arc::new(Stage::new(folder.path(), listener.local_addr()?, history::first_day(now), empty)?);
        let app = &stage.app;
        let password = if empty { None } else { Some(add_administrator(app)?) };
        history::play(&stage, now)?;
        app.store.clock().release();
        let path = match people::first_link(app)? {
            Some(token) => welcome_path(&token),
            None => format!("/demo/enter/{}", stage.entry_token),
        };

        let dispatcher = work::start(app)?;
        let mut state = State::new(app.clone(), Some(dispatcher.pulse()))?;
        state.routes.extend(page::routes(&stage));
        let server = Server::start(state, listener, true)?;
        let outcomes = if empty { Vec::new() } else { samples::play(&stage)? };
        let email = password.as_ref().map(|_| EMAIL);
        let sign_in = SignIn { address: app.config.link(""), link: app.config.link(&path), email, password };
        let webhook_sender = WebhookSender::start(stage.clone())?;
        Ok(Self {
            sign_in,
            outcomes,
            server,
            _webhook_sender: webhook_sender,
            _dispatcher: dispatcher,
            _stage: stage,
            _folder: folder,
        })
    }

    /// Returns once Ctrl-C or SIGTERM has stopped it.
    pub fn wait(self) -> ActionResult<()> {
        self.server.wait()?;
        Ok(())
    }
}

/// Returns her password.
fn add_administrator(app: &App) -> ActionResult<String> {
    let password: String = random_token().chars().filter(char::is_ascii_alphanumeric).take(16).collect();
    let user = User::new(EMAIL, "Ana Exemplo", Role::Administrator);
    let token = people::add(app, EMAIL, user.clone())?;
    people::accept(app, &token, user, &password)?;
    Ok(password)
}

/// Delivers the simulated Stripe's events as they happen, until it is dropped.
struct WebhookSender(Option<(Sender<()>, JoinHandle<()>)>);

impl WebhookSender {
    fn start(stage: Arc<Stage>) -> ActionResult<Self> {
        let (stop, stopped) = mpsc::channel();
        let thread = thread::Builder::new().name("webhooks".into()).spawn(move || {
            while stopped.recv_timeout(DELIVERY_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                for seller in &stage.sellers {
                    if let Err(error) = stage.deliver(seller, &seller.shop.take_events()) {
                        tracing::warn!(%error, "a simulated webhook was not delivered");
                    }
                }
            }
        })?;
        Ok(Self(Some((stop, thread))))
    }
}

impl Drop for WebhookSender {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            drop(thread.join());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folder_is_removed_while_an_http_worker_still_holds_the_state() {
        let demo = Demo::start(0, true).unwrap();
        let state = demo.server.state.clone();
        let folder = &state.app.store.location().data_dir;
        assert!(folder.exists());
        drop(demo);
        assert!(!folder.exists());
    }
}

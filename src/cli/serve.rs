//! `serve`: the server.

use std::io::{self, IsTerminal};
use std::net::{TcpListener, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context as _;
use rustls_acme::acme::LETS_ENCRYPT_PRODUCTION_DIRECTORY;
use sd_notify::NotifyState;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use url::Url;

use super::Context;
use crate::actions::takeover;
use crate::actions::{keys, people};
use crate::app::{ActionResult, App};
use crate::limits::allocator;
use crate::machine::Machine;
use crate::store::SERVER;
use crate::store::review::findings::{self, FindingKind};
use crate::web::console::welcome_path;
use crate::web::{Server, State, certificate};
use crate::{progress, work};

/// Every IPv6 and IPv4 address, or on a machine without IPv6 every IPv4 one.
const HTTPS_ADDRESSES: [&str; 2] = ["[::]:443", "0.0.0.0:443"];
const TRIM_INTERVAL: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Serve {
    /// Address to listen on for HTTPS, when a domain is set [default: port 443 of every address]
    #[arg(long, env = "FATURISTA_HTTPS_LISTEN", value_name = "ADDRESS")]
    https_listen: Option<String>,

    /// The ACME directory of the certificate's authority
    #[arg(long, env = "FATURISTA_ACME_DIRECTORY", value_name = "URL", default_value = LETS_ENCRYPT_PRODUCTION_DIRECTORY)]
    acme_directory: Url,

    /// The root certificate, in PEM format, of a private ACME directory
    #[arg(long, env = "FATURISTA_ACME_ROOT", value_name = "FILE")]
    acme_root: Option<PathBuf>,

    /// Serve Prometheus metrics at /metrics on this address, such as 127.0.0.1:9464. They need no login
    #[arg(long, env = "FATURISTA_METRICS_LISTEN", value_name = "ADDRESS")]
    metrics_listen: Option<String>,

    /// The least severe messages to log: error, warn, info or debug
    #[arg(long, env = "FATURISTA_LOG", value_name = "LEVEL", default_value = "info")]
    log: Level,
}

impl Serve {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        start_log(self.log);
        let _lock = context.location().lock()?;
        let app = context.open_or_create()?;
        let listener = listen(&[&app.config.listen], "FATURISTA_LISTEN")?;
        let metrics = match &self.metrics_listen {
            Some(address) => Some(listen(&[address], "FATURISTA_METRICS_LISTEN")?),
            None => None,
        };
        let https = self.https(&app)?;
        app.store.write(keys::remind)?;
        app.store.write(|db| takeover::check_machine(db, &Machine::this()))?;
        let dispatcher = work::start(&app)?;
        let state = State::new(app.clone(), Some(dispatcher.pulse()))?;
        let server = Server::start_with_https(state, listener, https, true)?;
        let _metrics = metrics.map(|listener| server.serve_metrics(listener)).transpose()?;
        tracing::info!(address = %server.address, version = env!("CARGO_PKG_VERSION"), "listening");
        if let Some(token) = people::first_link(&app)? {
            println!("Create the first administrator within 30 minutes at {}", app.config.link(&welcome_path(&token)));
        }
        progress::ready()?;
        feed_watchdog(server.state.clone().into_inner())?;
        keep_trimming_memory()?;
        server.wait()?;
        sd_notify::notify(&[NotifyState::Stopping])?;
        tracing::info!("letting the running jobs finish");
        drop(dispatcher);
        work::upkeep(&app)?;
        Ok(())
    }

    fn https(&self, app: &Arc<App>) -> ActionResult<Option<(TcpListener, rustls::ServerConfig)>> {
        let Some(domain) = &app.config.domain else {
            app.store.write(|db| findings::close(db, SERVER, FindingKind::CertificateFailed, ""))?;
            return Ok(None);
        };
        let addresses = self.https_listen.as_deref().map_or(HTTPS_ADDRESSES.to_vec(), |address| vec![address]);
        let listener = listen(&addresses, "FATURISTA_HTTPS_LISTEN")?;
        Ok(Some((listener, certificate::manage(app, domain, &self.acme_directory, self.acme_root.as_deref())?)))
    }
}

/// On the first of the addresses that the machine has.
fn listen(addresses: &[&str], setting: &str) -> ActionResult<TcpListener> {
    let resolved = addresses.iter().map(|address| address.trim().to_socket_addrs()).collect::<io::Result<Vec<_>>>();
    let listener = resolved.and_then(|all| TcpListener::bind(&*all.into_iter().flatten().collect::<Vec<_>>()));
    Ok(listener
        .with_context(|| format!("cannot listen on {}; free it, or set another {setting}", addresses.join(" or ")))?)
}

/// systemd restarts a server that stays hung for as long as its unit's `WatchdogSec`.
/// A full disk does not count: the server could not start again, and its console still opens.
fn feed_watchdog(state: Arc<State>) -> ActionResult<()> {
    let Some(timeout) = sd_notify::watchdog_enabled() else { return Ok(()) };
    std::thread::Builder::new().name("watchdog".into()).spawn(move || {
        loop {
            if !state.is_alive() {
                tracing::error!("the database or the dispatcher does not answer");
            } else if let Err(error) = sd_notify::notify(&[NotifyState::Watchdog]) {
                tracing::error!(%error, "the watchdog could not be fed");
            }
            std::thread::sleep(timeout / 4);
        }
    })?;
    Ok(())
}

fn keep_trimming_memory() -> ActionResult<()> {
    std::thread::Builder::new().name("trim".into()).spawn(|| {
        loop {
            std::thread::sleep(TRIM_INTERVAL);
            allocator::trim();
        }
    })?;
    Ok(())
}

/// One line an event on stderr: for people on a terminal, and JSON anywhere else.
/// Only our own messages are logged, since a library's could quote an address with a key in it.
pub(super) fn start_log(level: Level) {
    let layer = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let layer = if io::stderr().is_terminal() {
        layer.boxed()
    } else {
        layer.json().flatten_event(true).with_span_list(false).boxed()
    };
    tracing_subscriber::registry().with(layer.with_filter(Targets::new().with_target("faturista", level))).init();
}

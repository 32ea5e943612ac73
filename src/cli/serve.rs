//! `serve`: the appliance.

use std::io::IsTerminal;
use std::net::TcpListener;

use anyhow::{Context as _, Result};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::Context;
use crate::actions::people;
use crate::web::{Server, State};
use crate::work;

#[derive(clap::Args)]
pub struct Serve {
    /// The least severe messages to log: error, warn, info or debug
    #[arg(long, env = "FATURISTA_LOG", value_name = "LEVEL", default_value = "info")]
    log: Level,
}

impl Serve {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        start_log(self.log);
        let _lock = context.location().lock()?;
        let app = context.open()?;
        let listener = TcpListener::bind(app.config.listen.trim())
            .with_context(|| format!("cannot listen on {}; choose another address with --listen", app.config.listen))?;
        let dispatcher = work::start(&app)?;
        let server = Server::start(State::new(app.clone(), Some(dispatcher.pulse()))?, listener, true)?;
        tracing::info!(address = %server.address, version = env!("CARGO_PKG_VERSION"), "listening");
        if let Some(path) = people::first_link(&app)? {
            println!("Create the first administrator within 30 minutes at {}", app.config.link(&path));
        }
        server.wait()?;
        tracing::info!("letting the running jobs finish");
        drop(dispatcher);
        work::upkeep(&app)
    }
}

/// One line an event on stderr: for people on a terminal, and JSON anywhere else.
/// Only our own messages are logged, since a library's could quote an address with a key in it.
pub(super) fn start_log(level: Level) {
    let layer = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let layer = match std::io::stderr().is_terminal() {
        true => layer.boxed(),
        false => layer.json().flatten_event(true).with_span_list(false).boxed(),
    };
    tracing_subscriber::registry().with(layer.with_filter(Targets::new().with_target("faturista", level))).init();
}

//! Starts and stops the HTTP servers.

use std::cell::RefCell;
use std::net::{SocketAddr, TcpListener};
use std::rc::Rc;
use std::thread::JoinHandle;
use std::time::Duration;

use actix_web::dev::{Payload, ServerHandle, Service, ServiceRequest, ServiceResponse};
use actix_web::http::ConnectionType;
use actix_web::http::header::{self, HeaderValue};
use actix_web::web::{self, Data};
use actix_web::{HttpMessage, HttpServer};
use anyhow::{Result, anyhow};
use futures_util::{StreamExt, TryFutureExt, stream};
use rustix::net::sockopt;

use super::connections::{Connection, Connections, MAX_CONNECTIONS};
use super::{State, metrics, routes};
use crate::limits::KIBIBYTE;

/// Fixed, so that the server's memory does not grow with the machine's cores. The one writer sets the intake's pace.
const WORKERS: usize = 2;
/// For pages and API calls, which block. Further ones wait their turn.
const MAX_THREADS_PER_WORKER: usize = 24;
const MAX_QUEUED_CONNECTIONS: i32 = 2048;
const MAX_METRICS_CONNECTIONS: usize = 16;
/// The system would grow these to megabytes, and actix keeps a buffer as large as the most that it has read at once.
const MAX_RECEIVE_BUFFER_BYTES: usize = 32 * KIBIBYTE;
const MAX_SEND_BUFFER_BYTES: usize = 128 * KIBIBYTE;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);
/// For a request's headers. Each handler limits the wait for its body.
const HEAD_TIMEOUT: Duration = Duration::from_secs(10);
const KEEP_ALIVE: Duration = Duration::from_secs(15);
const SHUTDOWN_SECONDS: u64 = 5;
const HSTS: HeaderValue = HeaderValue::from_static("max-age=31536000");

/// A server running on threads of its own, until it is dropped.
pub struct Server {
    pub address: SocketAddr,
    pub state: Data<State>,
    handle: ServerHandle,
    thread: Option<JoinHandle<std::io::Result<()>>>,
}

impl Server {
    /// With `signals`, SIGTERM and Ctrl-C stop it.
    pub fn start(state: State, listener: TcpListener, signals: bool) -> Result<Self> {
        Self::start_with_https(state, listener, None, signals)
    }

    pub fn start_with_https(
        state: State,
        listener: TcpListener,
        https: Option<(TcpListener, rustls::ServerConfig)>,
        signals: bool,
    ) -> Result<Self> {
        let address = listener.local_addr()?;
        let shared = Data::new(state);
        let state = shared.clone();
        let server = HttpServer::new(move || {
            let is_https = state.app.config.is_https();
            actix_web::App::new()
                .wrap_fn(move |mut request, routes| {
                    hold_chunked_body(&mut request);
                    Connection::of(request.request()).start_work();
                    routes.call(request).map_ok(move |mut response| {
                        if is_https {
                            response.headers_mut().insert(header::STRICT_TRANSPORT_SECURITY, HSTS);
                        }
                        end_work(&mut response);
                        response
                    })
                })
                .app_data(state.clone())
                .configure(|config| routes(config, &state))
        });
        let connections = Connections::watch()?;
        let server = server
            .on_connect(move |stream, data| {
                data.insert(connections.register(stream));
                data.insert(HeldBody(Rc::new(RefCell::new(Payload::None))));
            })
            .workers(WORKERS)
            .max_connections(MAX_CONNECTIONS / WORKERS)
            .worker_max_blocking_threads(MAX_THREADS_PER_WORKER)
            .tls_handshake_timeout(HANDSHAKE_TIMEOUT)
            .client_request_timeout(HEAD_TIMEOUT)
            .keep_alive(KEEP_ALIVE);
        let mut server = server.shutdown_timeout(SHUTDOWN_SECONDS).listen(with_socket_limits(listener)?)?;
        if let Some((listener, tls)) = https {
            server = server.listen_rustls_0_23(with_socket_limits(listener)?, tls)?;
        }
        Self::spawn(if signals { server } else { server.disable_signals() }.run(), address, shared)
    }

    /// A second server, which answers only `/metrics`.
    pub fn serve_metrics(&self, listener: TcpListener) -> Result<Self> {
        let address = listener.local_addr()?;
        let state = self.state.clone();
        let server = HttpServer::new(move || {
            actix_web::App::new().app_data(state.clone()).route("/metrics", web::get().to(metrics::page))
        });
        let server = server.workers(1).max_connections(MAX_METRICS_CONNECTIONS).disable_signals();
        Self::spawn(server.listen(listener)?.run(), address, self.state.clone())
    }

    fn spawn(server: actix_web::dev::Server, address: SocketAddr, state: Data<State>) -> Result<Self> {
        let handle = server.handle();
        let thread =
            std::thread::Builder::new().name("http".into()).spawn(|| actix_web::rt::System::new().block_on(server))?;
        Ok(Self { address, state, handle, thread: Some(thread) })
    }

    /// Returns once a signal has stopped it.
    pub fn wait(mut self) -> Result<()> {
        let Some(thread) = self.thread.take() else { return Ok(()) };
        let ended = thread.join().map_err(|_| anyhow!("the HTTP server panicked"))?;
        Ok(ended?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // The command is sent at once; the future would only wait for it.
        drop(self.handle.stop(false));
        drop(self.thread.take().map(JoinHandle::join));
    }
}

/// In a crowd a connection serves one request, or clients that keep asking could hold every place.
fn end_work(response: &mut ServiceResponse) {
    let connection = Connection::of(response.request());
    connection.wait_for_client();
    if connection.is_in_a_crowd() {
        response.response_mut().head_mut().set_connection_type(ConnectionType::Close);
    }
}

/// The latest chunked body on a connection.
#[derive(Clone)]
struct HeldBody(Rc<RefCell<Payload>>);

/// actix waits without limit for the rest of a chunked body that a handler has dropped. While the body is still held,
/// it closes the connection after the answer instead.
fn hold_chunked_body(request: &mut ServiceRequest) {
    if request.headers().contains_key(header::TRANSFER_ENCODING)
        && let Some(HeldBody(held)) = request.conn_data().cloned()
    {
        held.replace(request.take_payload());
        let body = stream::poll_fn(move |context| held.borrow_mut().poll_next_unpin(context));
        request.set_payload(body.boxed_local().into());
    }
}

/// Each connection inherits the options from its listener.
fn with_socket_limits(listener: TcpListener) -> Result<TcpListener> {
    // The standard library asked for a queue of 128, past which connections are dropped or reset.
    rustix::net::listen(&listener, MAX_QUEUED_CONNECTIONS)?;
    sockopt::set_socket_recv_buffer_size(&listener, MAX_RECEIVE_BUFFER_BYTES)?;
    sockopt::set_socket_send_buffer_size(&listener, MAX_SEND_BUFFER_BYTES)?;
    // Has the system drop a client that stops reading its answers.
    #[cfg(target_os = "linux")]
    sockopt::set_tcp_user_timeout(&listener, 60_000)?;
    Ok(listener)
}

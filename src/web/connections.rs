//! The open connections. Each can hold a request's head in memory, so their number is bounded; and while the server
//! is crowded, those that keep it waiting are closed, so that they cannot take every place.

use std::any::Any;
use std::collections::HashMap;
use std::io;
use std::net::{Shutdown, TcpStream};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use actix_tls::accept::rustls_0_23::TlsStream;
use actix_web::HttpRequest;
use actix_web::rt::net::TcpStream as AsyncTcpStream;
use parking_lot::Mutex;

/// Further ones wait in the system's queue.
pub const MAX_CONNECTIONS: usize = 160;
/// Well under the maximum, which also counts the connections that are still in their TLS handshake.
const CROWDED_FROM: usize = MAX_CONNECTIONS / 2;
const MAX_WAIT_WHEN_CROWDED: Duration = Duration::from_secs(2);
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

/// By the descriptor of each one's `socket`.
#[derive(Default)]
pub struct Connections(Mutex<HashMap<RawFd, Open>>);

struct Open {
    /// A second handle, since actix offers no way to close a connection from outside.
    socket: TcpStream,
    /// `None` while a handler is at work on its request.
    waiting_since: Option<Instant>,
}

/// A request's connection. It is empty, and does nothing, where the system gave no second handle.
#[derive(Clone, Default)]
pub struct Connection(Option<Rc<Registration>>);

struct Registration {
    connections: Arc<Connections>,
    key: RawFd,
}

impl Connections {
    /// They are watched by a thread that ends when the result is dropped.
    pub fn watch() -> io::Result<Arc<Self>> {
        let connections = Arc::new(Self::default());
        let watched = Arc::downgrade(&connections);
        std::thread::Builder::new().name("connections".into()).spawn(move || {
            while let Some(connections) = watched.upgrade() {
                connections.close_slow_if_crowded();
                drop(connections);
                std::thread::sleep(CHECK_INTERVAL);
            }
        })?;
        Ok(connections)
    }

    /// Takes the stream that actix has just accepted. It counts as open until the result is dropped.
    pub fn register(self: &Arc<Self>, stream: &dyn Any) -> Connection {
        let Some(socket) = second_handle(stream) else { return Connection::default() };
        let key = socket.as_raw_fd();
        self.0.lock().insert(key, Open { socket, waiting_since: Some(Instant::now()) });
        Connection(Some(Rc::new(Registration { connections: self.clone(), key })))
    }

    fn close_slow_if_crowded(&self) {
        let connections = self.0.lock();
        if connections.len() < CROWDED_FROM {
            return;
        }
        for open in connections.values() {
            if open.waiting_since.is_some_and(|since| since.elapsed() > MAX_WAIT_WHEN_CROWDED) {
                // It fails only if the client has closed it first.
                open.socket.shutdown(Shutdown::Both).ok();
            }
        }
    }
}

fn second_handle(stream: &dyn Any) -> Option<TcpStream> {
    let plain = match stream.downcast_ref::<TlsStream<AsyncTcpStream>>() {
        Some(tls) => tls.get_ref().0,
        None => stream.downcast_ref::<AsyncTcpStream>()?,
    };
    Some(plain.as_fd().try_clone_to_owned().ok()?.into())
}

impl Connection {
    pub fn of(request: &HttpRequest) -> Self {
        request.conn_data().cloned().unwrap_or_default()
    }

    /// The next move is the client's: to send a body or a request, or to take an answer.
    pub fn wait_for_client(&self) {
        self.set_waiting_since(Some(Instant::now()));
    }

    pub fn start_work(&self) {
        self.set_waiting_since(None);
    }

    pub fn is_in_a_crowd(&self) -> bool {
        self.0.as_ref().is_some_and(|registration| registration.connections.0.lock().len() >= CROWDED_FROM)
    }

    fn set_waiting_since(&self, since: Option<Instant>) {
        let Some(registration) = &self.0 else { return };
        if let Some(open) = registration.connections.0.lock().get_mut(&registration.key) {
            open.waiting_since = since;
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.connections.0.lock().remove(&self.key);
    }
}

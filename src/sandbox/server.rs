//! Serves a simulator as real HTTP on loopback.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::{App, HttpRequest, HttpResponse, HttpServer, rt, web};
use futures_util::{future, stream};
use tokio::sync::oneshot;

use super::service::Service;
use super::wire::Request;

const MAX_BODY_BYTES: usize = 16 << 20;
/// Longer than a client keeps an idle connection, so that none is closed just as it is used again.
const PATIENCE: Duration = Duration::from_secs(120);

/// Stops serving when dropped.
pub struct Server {
    address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<io::Result<()>>)>,
}

impl Server {
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// `127.0.0.1:port`
    pub fn host(&self) -> String {
        self.address.to_string()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

pub fn serve(service: impl Service + 'static) -> io::Result<Server> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    let service = web::Data::from(Arc::new(service) as Arc<dyn Service>);
    let app = move || {
        App::new()
            .app_data(service.clone())
            .app_data(web::PayloadConfig::new(MAX_BODY_BYTES))
            .default_service(web::to(relay))
    };
    let (stop, stopped) = oneshot::channel::<()>();
    let thread = thread::Builder::new().name("sandbox".into()).spawn(move || {
        rt::System::new().block_on(async move {
            let server = HttpServer::new(app).workers(1).keep_alive(PATIENCE).client_request_timeout(PATIENCE);
            let server = server.disable_signals().listen(listener)?.run();
            let handle = server.handle();
            rt::spawn(async move {
                let _ = stopped.await;
                handle.stop(false).await;
            });
            server.await
        })
    })?;
    Ok(Server { address, running: Some((stop, thread)) })
}

async fn relay(service: web::Data<dyn Service>, http: HttpRequest, body: web::Bytes) -> HttpResponse {
    let target = http.uri().path_and_query().map(|target| target.as_str()).filter(|target| target.starts_with('/'));
    let url = format!("http://{}{}", http.app_config().local_addr(), target.unwrap_or("/"));
    let headers = http.headers().iter().map(|(name, value)| (name.to_string(), value.to_str().unwrap_or("").into()));
    let (reply, delay) = service.respond(Request::new(http.method().as_str(), &url, headers.collect(), body.into()));
    if !delay.is_zero() {
        rt::time::sleep(delay).await;
    }
    let Some(reply) = reply else {
        // A body that fails makes actix abort the connection.
        let lost = future::ready(Err::<web::Bytes, _>(io::Error::other("the reply was lost")));
        return HttpResponse::Ok().streaming(stream::once(lost));
    };
    let mut response = HttpResponse::build(StatusCode::from_u16(reply.status).expect("a reply has an HTTP status"));
    for header in reply.headers {
        response.append_header(header);
    }
    response.body(reply.body)
}

//! What a handler answers, and how that becomes an HTTP response.

use std::io::{self, BufWriter, Write};

use actix_web::http::{StatusCode, header};
use actix_web::web::Bytes;
use actix_web::{HttpResponse, HttpResponseBuilder};
use anyhow::Result;
use tokio::sync::mpsc;

use crate::actions::sign_in::SignedIn;
use crate::limits::Permit;

const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self'; \
    base-uri 'none'; frame-ancestors 'none'; form-action 'self'";

type Producer = Box<dyn FnOnce(&mut dyn Write) -> Result<()> + Send>;

pub struct Reply {
    pub(super) status: StatusCode,
    headers: Vec<(header::HeaderName, String)>,
    body: Body,
    /// The token that the session cookie is to have from now on.
    pub(super) token: Option<String>,
    /// The same, for the cookie by which a browser is known between sessions.
    pub(super) browser: Option<String>,
    /// The page shows something that cannot be shown again, such as a new token.
    is_one_time: bool,
}

enum Body {
    Whole(Vec<u8>),
    Streamed(Producer, Permit),
}

impl Reply {
    /// Names the message for a form that applied to nothing.
    pub const NOTHING_DONE: &str = "nothing";

    fn new(status: StatusCode, header: (header::HeaderName, &str), body: Body) -> Self {
        Self {
            status,
            headers: vec![(header.0, header.1.to_owned())],
            body,
            token: None,
            browser: None,
            is_one_time: false,
        }
    }

    pub(super) fn html(page: String) -> Self {
        Self::new(StatusCode::OK, (header::CONTENT_TYPE, "text/html; charset=utf-8"), Body::Whole(page.into_bytes()))
    }

    pub fn redirect(to: &str) -> Self {
        Self::new(StatusCode::SEE_OTHER, (header::LOCATION, to), Body::Whole(Vec::new()))
    }

    /// A redirect to a page that then says `done-{key}`.
    pub fn done(to: &str, key: &str) -> Self {
        Self::redirect(&format!("{to}{}done={key}", if to.contains('?') { '&' } else { '?' }))
    }

    /// The same, for a message that takes `$count`.
    pub fn done_for(count: usize, to: &str, key: &str) -> Self {
        Self::done(to, &format!("{key}&count={count}"))
    }

    /// After an action on the items of a form, all of which may have changed since its page was drawn.
    pub fn acted_on(count: usize, to: &str, key: &str) -> Self {
        if count == 0 {
            return Self::nothing_done(to);
        }
        Self::done_for(count, to, key)
    }

    pub fn nothing_done(to: &str) -> Self {
        Self::done(to, Self::NOTHING_DONE)
    }

    /// Empty for a page.
    pub(super) fn location(&self) -> &str {
        self.headers.iter().find(|(name, _)| name == header::LOCATION).map_or("", |(_, location)| location)
    }

    /// What follows `done=` in a reply made by `done`.
    fn message(&self) -> Option<&str> {
        Some(self.location().split_once("done=")?.1)
    }

    pub(super) fn did_nothing(&self) -> bool {
        self.message().is_some_and(|message| message.split('&').next() == Some(Self::NOTHING_DONE))
    }

    /// Whether it reports that a form had an effect.
    pub(super) fn is_done(&self) -> bool {
        self.message().is_some() && !self.did_nothing()
    }

    /// Adds a parameter for the notice to a reply made by `done`.
    pub(super) fn telling(self, name: &str, value: &str) -> Self {
        Self::redirect(&format!("{}&{name}={value}", self.location()))
    }

    /// Sends a reply made by `done` to another page, with the same message. Any other reply stays as it is.
    pub(super) fn done_at(self, to: &str) -> Self {
        match self.message() {
            Some(message) => Self::done(to, message),
            None => self,
        }
    }

    /// For a page that shows a secret which is not stored.
    pub fn one_time(self) -> Self {
        Self { is_one_time: true, ..self }
    }

    /// A copy for the same form sent again. `None` for a preview or a refusal, which are worked out afresh.
    pub(super) fn for_a_repeat(&self) -> Option<Self> {
        let Body::Whole(bytes) = &self.body else { return None };
        (self.is_one_time || self.status.is_redirection()).then(|| Self {
            headers: self.headers.clone(),
            body: Body::Whole(bytes.clone()),
            token: self.token.clone(),
            browser: self.browser.clone(),
            ..*self
        })
    }

    pub fn file(name: &str, content_type: &str, bytes: Vec<u8>) -> Self {
        Self::new(StatusCode::OK, (header::CONTENT_TYPE, content_type), Body::Whole(bytes)).named(name)
    }

    /// A download that is sent as it is written. It holds its `place` among the downloads until it ends.
    pub fn stream(
        name: &str,
        content_type: &str,
        place: Permit,
        write: impl FnOnce(&mut dyn Write) -> Result<()> + Send + 'static,
    ) -> Self {
        Self::new(StatusCode::OK, (header::CONTENT_TYPE, content_type), Body::Streamed(Box::new(write), place))
            .named(name)
    }

    fn named(mut self, name: &str) -> Self {
        let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.', "-");
        self.headers.push((header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")));
        self
    }

    /// Has the browser load the page again, to show progress without a script.
    pub fn refreshing(mut self, seconds: u32) -> Self {
        self.headers.push((header::HeaderName::from_static("refresh"), seconds.to_string()));
        self
    }

    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    pub fn with_session(self, token: String) -> Self {
        Self { token: Some(token), ..self }
    }

    pub fn signed_in(self, tokens: SignedIn) -> Self {
        Self { browser: Some(tokens.browser), ..self.with_session(tokens.session) }
    }

    pub(super) fn send(self, mut response: HttpResponseBuilder) -> HttpResponse {
        response
            .status(self.status)
            .insert_header((header::CONTENT_SECURITY_POLICY, POLICY))
            .insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
            .insert_header((header::REFERRER_POLICY, "no-referrer"))
            .insert_header((header::CACHE_CONTROL, "no-store"));
        for header in self.headers {
            response.insert_header(header);
        }
        let (write, place) = match self.body {
            Body::Whole(bytes) => return response.body(bytes),
            Body::Streamed(write, place) => (write, place),
        };
        let (sender, mut receiver) = mpsc::channel(2);
        actix_web::rt::task::spawn_blocking(move || {
            let _place = place;
            let mut out = BufWriter::with_capacity(64 * 1024, Pipe(sender.clone()));
            // An error breaks the connection, so that half a file is not taken for a whole one.
            if let Err(error) = write_and_flush(write, &mut out) {
                sender.blocking_send(Err(io::Error::other(error))).ok();
            }
        });
        response.streaming(futures_util::stream::poll_fn(move |context| receiver.poll_recv(context)))
    }
}

fn write_and_flush(write: Producer, out: &mut impl Write) -> Result<()> {
    write(out)?;
    Ok(out.flush()?)
}

struct Pipe(mpsc::Sender<io::Result<Bytes>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(Ok(Bytes::copy_from_slice(bytes))).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

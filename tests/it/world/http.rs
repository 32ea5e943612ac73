//! A plain HTTP client for the server under test. It follows no redirect and keeps no cookie.

use ureq::http::{HeaderMap, Request};

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

pub fn request(method: &str, url: &str, headers: &[(&str, &str)], body: &[u8]) -> Answer {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).max_redirects(0);
    let agent = config.build().new_agent();
    let head = Request::builder().method(method).uri(url);
    let head = headers.iter().fold(head, |head, (name, value)| head.header(*name, *value));
    let sent = if method == "GET" { agent.run(head.body(()).unwrap()) } else { agent.run(head.body(body).unwrap()) };
    let (head, mut body) = sent.unwrap().into_parts();
    let body = body.with_config().read_to_vec().unwrap();
    Answer { status: head.status.as_u16(), headers: head.headers, body }
}

//! The ways in which clients and outside services can make the server hold memory.

use std::io::Write;
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use faturista::actions::tokens;
use faturista::limits::{KIBIBYTE, MEBIBYTE};
use faturista::sandbox::{Effect, Fault, Reply, SaleSpec, Service};

use crate::Scale;
use crate::console::{Console, values_after};
use crate::dataset::last_month;
use crate::firm::{ACTOR, Firm};
use crate::process::Server;

const SIGN_INS: usize = 200;
const BODIES_PER_ROUTE: usize = 100;
const HEADS: usize = 400;
const COMPANIES_WITH_LARGE_REPLIES: usize = 30;
const EXPORTS: usize = 20;
const WORKBOOKS: usize = 8;
/// How long a stalled client stays, at full scale.
const STALL_SECONDS: usize = 8;

#[derive(Clone, Copy, Debug, strum::Display, strum::EnumIter)]
pub enum Load {
    #[strum(to_string = "200 wrong passwords at once, each from its own address")]
    SignIns,
    #[strum(to_string = "100 unfinished bodies each to an unknown slug, a known one, signing in, a form and the API")]
    Bodies,
    #[strum(to_string = "400 unfinished heads of 120 KiB")]
    Heads,
    #[strum(to_string = "Replies of up to 8 MB from Stripe and the provider to 30 companies")]
    Replies,
    #[strum(to_string = "20 exports that nobody reads, and 8 workbooks at once")]
    Files,
}

pub struct Target<'a> {
    pub firm: &'a Firm,
    pub server: &'a Server,
    pub console: &'a Console<'a>,
    pub scale: Scale,
}

/// Runs `task` with each number below `count`, all at once.
fn at_once(count: usize, task: impl Fn(usize) -> Result<()> + Sync) -> Result<()> {
    thread::scope(|scope| {
        let task = &task;
        let threads: Vec<_> = (0..count).map(|number| scope.spawn(move || task(number))).collect();
        for thread in threads {
            thread.join().expect("a client does not panic")?;
        }
        Ok(())
    })
}

/// A reply of about `length` bytes that repeats one entry of a list.
fn padded(entry: &str, length: usize) -> Effect {
    let padding = entry.repeat(length / entry.len());
    Effect::Answer(Reply::new(200, "application/json", format!(r#"{{"padding":[{padding}0]}}"#)))
}

impl Target<'_> {
    pub fn apply(&self, load: Load) -> Result<()> {
        match load {
            Load::SignIns => self.sign_ins(),
            Load::Bodies => self.bodies(),
            Load::Heads => self.heads(),
            Load::Replies => self.replies(),
            Load::Files => self.files(),
        }
    }

    fn stall_time(&self) -> Duration {
        Duration::from_secs(self.scale.of(STALL_SECONDS) as u64)
    }

    /// Sends these bytes, and then neither sends nor reads.
    fn stall(&self, request: &[u8]) -> Result<()> {
        let mut connection = TcpStream::connect(self.server.address)?;
        connection.set_write_timeout(Some(self.stall_time()))?;
        // The server may refuse it before the end.
        connection.write_all(request).ok();
        thread::sleep(self.stall_time());
        Ok(())
    }

    fn sign_ins(&self) -> Result<()> {
        let cookie = format!("faturista={}", "0".repeat(64));
        let page = String::from_utf8(self.server.send("GET", "/login", &[("Cookie", &cookie)], "")?.body)?;
        let csrf = values_after(&page, r#"name="csrf" value=""#).next().context("the page has a form")?;
        at_once(self.scale.of(SIGN_INS), |number| {
            let address = format!("192.0.2.{number}");
            let form = format!("csrf={csrf}&email=pessoa{number}@example.com&current=palavra+errada");
            let headers = [("Cookie", &*cookie), ("X-Forwarded-For", &address)];
            self.server.exchange("POST", "/login", &headers, &form)?;
            Ok(())
        })
    }

    fn bodies(&self) -> Result<()> {
        let client = &self.firm.clients[0];
        let company = self.firm.app.company_by_slug(&client.slug).expect("the company exists").id;
        let token = tokens::create(&self.firm.app, ACTOR, company, "unfinished", true).expect("the name is free");
        let unfinished = |path: &str, header: &str, length: usize| {
            let head = format!("POST {path} HTTP/1.1\r\nHost: x\r\n{header}\r\nContent-Length: {length}\r\n\r\n");
            [head.into_bytes(), vec![b' '; length - 1]].concat()
        };
        let requests = [
            unfinished("/webhooks/stripe/nobody", "Accept: */*", 2 * MEBIBYTE),
            unfinished(&client.webhook_path(), "Accept: */*", 2 * MEBIBYTE),
            unfinished("/login", "Accept: */*", MEBIBYTE),
            unfinished("/account", &format!("Cookie: {}", self.console.cookie), MEBIBYTE),
            unfinished("/api/v1/subscriptions", &format!("Authorization: Bearer {}", token.expose()), 16 * KIBIBYTE),
        ];
        let count = self.scale.of(BODIES_PER_ROUTE) * requests.len();
        at_once(count, |number| self.stall(&requests[number % requests.len()]))
    }

    fn heads(&self) -> Result<()> {
        let head = format!("GET /login HTTP/1.1\r\nHost: x\r\nX-Padding: {}", "x".repeat(120 * KIBIBYTE));
        at_once(self.scale.of(HEADS), |_| self.stall(head.as_bytes()))
    }

    /// Each company has a payment that Stripe answers for at length, and one that reaches its provider. The providers
    /// send too many small records to parse, or nearly that many, or long texts.
    fn replies(&self) -> Result<()> {
        let records = r#"{"id":1,"name":"Exemplo","total":12.3},"#;
        let text = format!(r#""{}","#, "x".repeat(200));
        let providers_replies = [(records, 8_000_000), (records, 550_000), (&text, 8_000_000)];
        let clients = &self.firm.clients[1..=self.scale.of(COMPANIES_WITH_LARGE_REPLIES)];
        at_once(clients.len(), |number| {
            let client = &clients[number];
            let unread = client.shop.invoice(&SaleSpec::new());
            let unissued = client.shop.invoice(&SaleSpec::new());
            self.firm.stripe.faults().add(Fault::any(padded(records, 8_000_000)).containing(&unread.id).times(1));
            let (entry, length) = providers_replies[number % providers_replies.len()];
            client.books.faults().add(Fault::any(padded(entry, length)).times(1));
            client.deliver(self.server, [unread.event("invoice.paid"), unissued.event("invoice.paid")])
        })?;
        self.firm.settle()
    }

    fn files(&self) -> Result<()> {
        let export = format!("GET /sales.csv HTTP/1.1\r\nHost: x\r\nCookie: {}\r\n\r\n", self.console.cookie);
        let workbook = format!("/companies/c001/close/{}/workbook", last_month());
        let exports = self.scale.of(EXPORTS);
        at_once(exports + self.scale.of(WORKBOOKS), |number| {
            if number < exports {
                return self.stall(export.as_bytes());
            }
            self.server.exchange("GET", &workbook, &[("Cookie", &self.console.cookie)], "")?;
            Ok(())
        })
    }
}

//! A simulated InvoiceXpress account: the routes of its v2 API.

mod clients;
mod documents;
mod saft;
mod views;

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::books::Provider;
use super::faults::Operation;
use super::held::{HeldDocument, HeldState, HeldType, Quirks};
use super::ledger::{self, Ledger};
use super::service::{Api, Simulator};
use super::wire::{Answer, Reply, Request, text};
use crate::clock::Clock;

pub type InvoiceXpressSim = Simulator<InvoiceXpress>;

impl InvoiceXpressSim {
    /// `account` makes the credentials differ from those of other simulators.
    pub fn new(clock: Clock, account: &str) -> Self {
        let state = InvoiceXpress {
            ledger: Ledger::new(account, totals),
            client_by_code: HashMap::new(),
            client_by_name: HashMap::new(),
            by_uid: HashMap::new(),
            rendered: HashSet::new(),
            exported: HashSet::new(),
        };
        Self::around(clock, state)
    }
}

#[derive(Serialize, Deserialize)]
pub struct InvoiceXpress {
    ledger: Ledger,
    client_by_code: HashMap<String, usize>,
    client_by_name: HashMap<String, usize>,
    by_uid: HashMap<String, usize>,
    rendered: HashSet<usize>,
    /// The first days of the months whose SAF-T has been asked for.
    #[serde(skip)]
    exported: HashSet<Date>,
}

/// One rounding for the whole document, none per line.
fn totals(document: &HeldDocument, quirks: &Quirks) -> (i64, i64) {
    let mut net = Decimal::ZERO;
    let mut vat = Decimal::ZERO;
    for line in &document.lines {
        let (line_net, line_vat) = line.amounts(false);
        net += line_net;
        vat += line_vat;
    }
    (quirks.cents(net + vat), quirks.cents(vat))
}

/// The key that wraps a document of this type. With an `s`, it is the type's path.
fn wrapper(kind: HeldType) -> &'static str {
    match kind {
        HeldType::FT => "invoice",
        HeldType::FR => "invoice_receipt",
        HeldType::RC => "receipt",
        HeldType::NC => "credit_note",
    }
}

/// A document's `type`.
fn type_name(kind: HeldType) -> &'static str {
    match kind {
        HeldType::FT => "Invoice",
        HeldType::FR => "InvoiceReceipt",
        HeldType::RC => "Receipt",
        HeldType::NC => "CreditNote",
    }
}

fn kind_at(path: &str) -> Answer<HeldType> {
    ledger::TYPES.into_iter().find(|kind| path.strip_suffix('s') == Some(wrapper(*kind))).ok_or_else(not_found)
}

/// What is inside a request's wrapper: `invoice`, or the type's own name.
fn unwrapped(body: &Value, kind: HeldType) -> &Value {
    body.get("invoice").unwrap_or(&body[wrapper(kind)])
}

fn not_found() -> Reply {
    Reply::json(404, &json!({"errors": {"error": "Document not found"}}))
}

fn invalid(reason: &str) -> Reply {
    Reply::json(422, &json!({"errors": [{"error": reason}]}))
}

impl Provider for InvoiceXpress {
    const PRICES_INCLUDE_VAT: bool = false;

    fn ledger(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    fn settings(&self, base_url: &str) -> Value {
        json!({"kind": "invoicexpress", "url": base_url, "api_key": self.ledger.secret(), "requests_per_minute": 1_000_000})
    }
}

impl Api for InvoiceXpress {
    fn classify(request: &Request) -> Operation {
        match (request.method.as_str(), request.segments().as_slice()) {
            (_, ["sequences" | "taxes", ..]) => Operation::Catalog,
            (_, ["api", "export_saft"] | ["files", "saft", _]) => Operation::Saft,
            (_, ["api", "pdf", _] | ["files", _]) => Operation::Pdf,
            ("GET", ["clients", ..]) => Operation::FindCustomer,
            (_, ["clients", ..]) => Operation::Customer,
            ("GET", [_]) if request.param("reference").or(request.param("text")).is_some() => Operation::Search,
            ("GET", [_]) => Operation::List,
            ("GET", _) => Operation::Read,
            (_, [.., "partial_payments"]) => Operation::Receipt,
            (_, [.., "email-document"]) => Operation::Email,
            (_, [.., "change-state"]) if request.mentions("\"deleted\"") => Operation::Delete,
            (_, [.., "change-state"]) if request.mentions("\"canceled\"") => Operation::Cancel,
            (_, [.., "change-state"]) => Operation::Finalise,
            ("POST", _) => Operation::Create,
            _ => Operation::Edit,
        }
    }

    fn answer(&mut self, request: &Request, now: Timestamp) -> Answer {
        let segments = request.segments();
        if let ["files", file] = segments[..] {
            return Ok(ledger::pdf(&self.ledger.documents[self.any_document(file.trim_end_matches(".pdf"))?]));
        }
        if let ["files", "saft", name] = segments[..] {
            return self.download_saft(name, request);
        }
        if request.param("api_key") != Some(&self.ledger.secret()) {
            return Err(Reply::json(401, &json!({"errors": {"error": "Invalid API key"}})));
        }
        self.ledger.admit(now)?;
        let is_json = request.header("content-type").is_some_and(|kind| kind.starts_with("application/json"));
        let body = if is_json { request.json() } else { Value::Null };
        let ok = |body: Value| Ok(Reply::json(200, &body));
        match (request.method.as_str(), segments.as_slice()) {
            ("GET", ["sequences"]) => ok(json!({"sequences": self.sequences()})),
            ("GET", ["taxes"]) => ok(json!({"taxes": views::taxes()})),
            (method, ["clients", rest @ ..]) => self.clients(method, rest, request, &body["client"]),
            ("GET", ["api", "export_saft"]) => self.export_saft(request),
            ("GET", ["api", "pdf", id]) => {
                let at = self.any_document(id)?;
                if self.rendered.insert(at) {
                    return Ok(Reply::json(202, &json!({"accepted": {"code": "202"}})));
                }
                ok(json!({"output": {"pdfUrl": format!("{}/files/{id}.pdf", request.origin)}}))
            }
            ("GET", ["document", id, "related_documents"]) => ok(self.related(self.any_document(id)?)?),
            ("POST", ["documents", id, "partial_payments"]) => {
                self.pay(self.any_document(id)?, &body["partial_payment"], now)
            }
            ("GET", [path]) => self.list(path, request, now),
            ("POST", [path]) => self.create(kind_at(path)?, &body, now),
            ("GET", [path, id]) => Ok(self.wrapped(200, self.document(path, id)?)),
            ("PUT", [path, id]) => self.replace(self.document(path, id)?, &body),
            ("PUT", [path, id, "change-state"]) => self.change_state(self.document(path, id)?, &body),
            ("PUT", [path, id, "email-document"]) => {
                let at = self.document(path, id)?;
                let client = &body["message"]["client"];
                let to = text(&client["email"]).filter(|to| to.contains('@') && !client["save"].is_null());
                self.ledger.send_email(at, to.ok_or_else(|| invalid("Email is invalid"))?);
                Ok(Reply::new(200, "application/json", ""))
            }
            _ => Err(not_found()),
        }
    }
}

impl InvoiceXpress {
    fn any_document(&self, id: &str) -> Answer<usize> {
        let readable = |at: &usize| {
            self.ledger.documents[*at].state != HeldState::Deleted || self.ledger.quirks.deleted_draft_readable
        };
        self.ledger.find(id).filter(readable).ok_or_else(not_found)
    }

    fn document(&self, path: &str, id: &str) -> Answer<usize> {
        let at = self.any_document(id)?;
        if self.ledger.documents[at].kind == kind_at(path)? { Ok(at) } else { Err(not_found()) }
    }
}

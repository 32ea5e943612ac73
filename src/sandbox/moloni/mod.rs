//! A simulated company in classic Moloni: its API, its consent page and its downloads.

mod catalog;
mod customers;
mod documents;
mod form;
mod oauth;
mod views;

use std::collections::HashMap;

use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::form::{Invalid, Outcome};
use super::books::Provider;
use super::faults::Operation;
use super::held::{HeldDocument, HeldType, Quirks, Rounding};
use super::ledger::{self, Ledger};
use super::service::{Api, Simulator};
use super::wire::{Answer, Reply, Request, text};
use crate::clock::Clock;

const DEMONSTRATION_COMPANY: usize = 5;
/// Family, `document_type_id` and our type.
const FAMILIES: [(&str, usize, HeldType); 4] = [
    ("invoices", 1, HeldType::FT),
    ("invoiceReceipts", 27, HeldType::FR),
    ("receipts", 2, HeldType::RC),
    ("creditNotes", 3, HeldType::NC),
];

pub type MoloniSim = Simulator<Moloni>;

impl MoloniSim {
    /// `account` makes the company and its credentials differ from those of other simulators.
    pub fn new(clock: Clock, account: &str) -> Self {
        let mut ledger = Ledger::new(account, totals);
        ledger.receipt_code = Some("RE".to_owned());
        let state = Moloni { ledger, access: oauth::Access::default(), tables: catalog::first_tables() };
        Self::around(clock, state)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Moloni {
    ledger: Ledger,
    access: oauth::Access,
    /// The lists that a company adds to, by family.
    tables: HashMap<String, Vec<Value>>,
}

/// Under every method the VAT comes from the unrounded base.
fn totals(document: &HeldDocument, quirks: &Quirks) -> (i64, i64) {
    let amounts: Vec<(Decimal, Decimal)> = document.lines.iter().map(|line| line.amounts(false)).collect();
    if quirks.rounding == Rounding::PerLine {
        let base: i64 = amounts.iter().map(|(base, _)| quirks.cents(*base)).sum();
        let vat: i64 = amounts.iter().map(|(_, vat)| quirks.cents(*vat)).sum();
        return (base + vat, vat);
    }
    let base: Decimal = amounts.iter().map(|(base, _)| base).sum();
    let vat: Decimal = amounts.iter().map(|(_, vat)| vat).sum();
    if quirks.rounding == Rounding::TotalOnce {
        return (quirks.cents(base + vat), quirks.cents(vat));
    }
    (quirks.cents(base) + quirks.cents(vat), quirks.cents(vat))
}

/// `None` for any other family, `documents` included.
fn kind_in(family: &str) -> Option<HeldType> {
    FAMILIES.iter().find(|(name, ..)| *name == family).map(|(.., kind)| *kind)
}

fn type_id(kind: HeldType) -> usize {
    FAMILIES.iter().find(|(.., known)| *known == kind).expect("every type has a family").1
}

fn not_found() -> Reply {
    Reply::new(404, "text/html", "<html><body>Not found</body></html>")
}

impl Provider for Moloni {
    const PRICES_INCLUDE_VAT: bool = false;

    fn ledger(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    fn settings(&self, base_url: &str) -> Value {
        json!({"kind": "moloni", "api_url": format!("{base_url}/v1"), "client_id": self.client_id(),
            "client_secret": self.ledger.secret(), "redirect_uri": format!("{base_url}/{}", oauth::CALLBACK),
            "company_id": self.company_id(), "refresh_token": self.first_token(), "requests_per_minute": 1_000_000})
    }

    fn expire_tokens(&mut self) {
        self.access.end();
    }
}

impl Api for Moloni {
    fn classify(request: &Request) -> Operation {
        let fields = form::read(request);
        match request.segments().as_slice() {
            ["ac", ..] | [oauth::CALLBACK] | ["v1", "grant"] => Operation::Token,
            ["downloads", ..] | ["v1", _, "getPDFLink"] => Operation::Pdf,
            ["v1", "customers", "insert" | "update"] => Operation::Customer,
            ["v1", "customers", _] => Operation::FindCustomer,
            ["v1", family, method] if *family == "documents" || kind_in(family).is_some() => match *method {
                "getOne" => Operation::Read,
                "insert" if *family == "receipts" => Operation::Receipt,
                "insert" => Operation::Create,
                "update" if fields["status"] == "1" => Operation::Finalise,
                "update" => Operation::Edit,
                "delete" => Operation::Delete,
                "documentCancel" | "documentDraft" => Operation::Cancel,
                _ if fields["our_reference"].is_string() || fields["number"].is_string() => Operation::Search,
                _ => Operation::List,
            },
            _ => Operation::Catalog,
        }
    }

    fn answer(&mut self, request: &Request, now: Timestamp) -> Answer {
        match (request.method.as_str(), request.segments().as_slice()) {
            ("GET", ["ac", "root", "oauth"]) => self.consent(request, now),
            ("GET", [oauth::CALLBACK]) => Ok(oauth::callback_page()),
            (_, ["v1", "grant"]) => self.grant(request, now),
            ("GET", ["downloads", ..]) => self.download(request),
            ("POST", ["v1", family, method]) => {
                self.authenticate(request, now)?;
                self.ledger.admit(now)?;
                let fields = form::read(request);
                let is_for_any_company = matches!(*family, "companies" | "countries");
                if !is_for_any_company && text(&fields["company_id"]) != Some(self.company_id().to_string()) {
                    let refusal = json!({"error": "Forbidden", "error_description": "No company_id received"});
                    return Err(Reply::json(403, &refusal));
                }
                let outcome = self.perform(family, method, &fields, request, now).ok_or_else(not_found)?;
                let is_human = request.param("human_errors") == Some("true");
                Ok(Reply::json(200, &outcome.unwrap_or_else(|invalid| invalid.body(is_human))))
            }
            _ => Err(not_found()),
        }
    }
}

impl Moloni {
    fn company_id(&self) -> usize {
        4000 + self.ledger.account.bytes().map(usize::from).sum::<usize>()
    }

    /// `None` for a call that does not exist.
    fn perform(
        &mut self,
        family: &str,
        method: &str,
        fields: &Value,
        request: &Request,
        now: Timestamp,
    ) -> Option<Outcome> {
        let kind = kind_in(family);
        if kind.is_none() && family != "documents" {
            return if family == "customers" {
                self.customers(method, fields)
            } else {
                self.catalog(family, method, fields)
            };
        }
        Some(match (method, kind) {
            ("getOne", _) => self.get_one(kind, fields, now),
            ("getAll" | "getModifiedSince", _) => Ok(self.get_all(kind, fields, now)),
            ("getPDFLink", None) => self.pdf_link(fields, &request.origin),
            ("insert", Some(_)) if self.ledger.quota_exhausted => Err(Invalid::Unexplained),
            ("insert", Some(HeldType::RC)) => self.insert_receipt(fields, now),
            ("insert", Some(kind)) => self.insert(kind, fields, now),
            ("update", Some(kind)) => self.update(kind, fields),
            ("delete", Some(kind)) => self.delete(kind, fields),
            _ => return None,
        })
    }

    fn pdf_link(&self, fields: &Value, origin: &str) -> Outcome {
        let issued = self.find(None, fields).map(|at| &self.ledger.documents[at]).filter(|held| held.number.is_some());
        let id = &issued.ok_or_else(|| form::invalid("5 document_id"))?.id;
        // Signing never ends.
        if fields["signed"] == "1" {
            return Err(Invalid::Unexplained);
        }
        Ok(json!({"url": format!("{origin}/downloads/?h=resumo&d={id}")}))
    }

    /// The link leads to a page, and the page's button to the file.
    fn download(&self, request: &Request) -> Answer {
        let id = request.param("d").unwrap_or_default();
        let at = self.ledger.find(id).ok_or_else(not_found)?;
        let has_seen_page = request.header("cookie") == Some("sessao=1");
        if request.param("action") == Some("getDownload") && (has_seen_page || !self.ledger.quirks.pdf_needs_its_page) {
            return Ok(ledger::pdf(&self.ledger.documents[at]));
        }
        let button = format!("index.php?action=getDownload&amp;h=resumo&amp;d={id}&amp;e=&amp;t=n");
        let page =
            format!(r#"<html><body><div id="downloadBtn"><a href="{button}">Descarregar</a></div></body></html>"#);
        Ok(Reply::new(200, "text/html", page).with_header("set-cookie", "sessao=1; path=/"))
    }
}

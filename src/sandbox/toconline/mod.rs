//! A simulated TOConline company: the routes of its v0 (JSON:API) and v1 styles.

mod catalog;
mod documents;
mod oauth;
mod views;

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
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

const DOCUMENTS: &str = "commercial_sales_documents";
const LINES: &str = "commercial_sales_document_lines";
const RECEIPTS: &str = "commercial_sales_receipts";

pub type TocOnlineSim = Simulator<TocOnline>;

impl TocOnlineSim {
    /// `account` makes the company and its credentials differ from those of other simulators.
    pub fn new(clock: Clock, account: &str) -> Self {
        let state = TocOnline {
            ledger: Ledger::new(account, totals),
            grants: HashMap::new(),
            grants_given: 0,
            items: catalog::first_items(),
            customer_by_tax_id: HashMap::new(),
        };
        Self::around(clock, state)
    }

    /// The code that a person gets by authorising in a browser.
    pub fn authorise_by_hand(&self) -> String {
        self.state().grant(oauth::Grant::Code, self.now())
    }
}

#[derive(Serialize, Deserialize)]
pub struct TocOnline {
    ledger: Ledger,
    /// Codes and tokens, with what each is and when it ends.
    grants: HashMap<String, (oauth::Grant, Timestamp)>,
    grants_given: usize,
    /// Services and products. Saved accounts have them under this name.
    #[serde(rename = "services")]
    items: Vec<Value>,
    customer_by_tax_id: HashMap<String, usize>,
}

/// Lines are summed unrounded per tax, then each sum is rounded once.
fn totals(document: &HeldDocument, quirks: &Quirks) -> (i64, i64) {
    let mut bands: BTreeMap<usize, (Decimal, Decimal)> = BTreeMap::new();
    for line in &document.lines {
        let (line_net, line_vat) = line.amounts(document.prices_include_vat);
        let (net, vat) = bands.entry(line.tax).or_default();
        *net += line_net;
        *vat += line_vat;
    }
    let mut total = 0;
    let mut total_vat = 0;
    for (net, vat) in bands.into_values() {
        if document.prices_include_vat && !quirks.rebuilds_gross {
            total += quirks.cents(net + vat);
            total_vat += quirks.cents(vat);
            continue;
        }
        let base = quirks.cents(net);
        // A rebuilt gross takes its VAT from the rounded base, so some prices are out of reach.
        let rebuilt = document.prices_include_vat && !net.is_zero();
        let vat = quirks.cents(if rebuilt { Decimal::new(base, 2) * (vat / net).round_dp(6) } else { vat });
        total += base + vat;
        total_vat += vat;
    }
    (total, total_vat)
}

/// v1 answers 500 to every refusal but a missing document.
fn as_v1_error(refusal: Reply) -> Reply {
    if refusal.status == 404 {
        return Reply::json(404, &json!({"error": "Document not found."}));
    }
    Reply::json(500, &json!({"error": refusal.value()["errors"][0]["detail"]}))
}

fn error(status: u16, code: &str, detail: &str) -> Reply {
    Reply::json(status, &json!({"errors": [{"status": format!("{status} Error"), "code": code, "detail": detail}]}))
}

fn invalid(detail: &str) -> Reply {
    error(400, "JA000", detail)
}

fn bad_request() -> Reply {
    error(400, "JA011", "Erro de sistema: pedido inválido.")
}

fn not_found() -> Reply {
    error(404, "JA015", "Erro de sistema: recurso não existente.")
}

fn data(data: impl Into<Value>) -> Answer {
    let mut body = json!({});
    body["data"] = data.into();
    Ok(Reply::json(200, &body))
}

/// The `data` of a v0 body, if it is of the path's type and holds no markup.
fn envelope<'a>(body: &'a Value, resource: &str) -> Answer<&'a Value> {
    let data = body["data"].get(0).unwrap_or(&body["data"]);
    let attributes = data["attributes"].as_object().ok_or_else(bad_request)?;
    if data["type"] != resource || data["id"].is_number() {
        Err(bad_request())
    } else if attributes.values().filter_map(Value::as_str).any(|text| text.contains(['<', '>'])) {
        Err(error(400, "JA101", "Texto inválido."))
    } else {
        Ok(data)
    }
}

impl Provider for TocOnline {
    const PRICES_INCLUDE_VAT: bool = true;

    fn ledger(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    fn settings(&self, base_url: &str) -> Value {
        json!({"kind": "toconline", "api_url": base_url, "oauth_url": format!("{base_url}/oauth"),
            "client_id": self.client_id(), "client_secret": self.ledger.secret(), "redirect_uri": oauth::REDIRECT_URI,
            "requests_per_minute": 1_000_000})
    }

    fn expire_tokens(&mut self) {
        self.grants.clear();
    }
}

impl Api for TocOnline {
    fn classify(request: &Request) -> Operation {
        let names_one =
            ["filter[external_reference]", "filter[document_no]"].iter().any(|filter| request.param(filter).is_some());
        let segments = request.segments();
        let path = segments.strip_prefix(&["api", "v1"]).or(segments.strip_prefix(&["api"])).unwrap_or(&segments);
        match (request.method.as_str(), path) {
            (_, ["oauth", ..]) => Operation::Token,
            (_, ["url_for_print" | "public-file", ..]) => Operation::Pdf,
            (_, ["email", ..]) => Operation::Email,
            ("GET", ["customers", ..]) => Operation::FindCustomer,
            (_, ["customers", ..]) => Operation::Customer,
            ("GET", [DOCUMENTS | RECEIPTS]) if names_one => Operation::Search,
            ("GET", [DOCUMENTS | RECEIPTS]) => Operation::List,
            ("GET", [DOCUMENTS | RECEIPTS, ..]) => Operation::Read,
            ("POST", [DOCUMENTS]) => Operation::Create,
            ("DELETE", [DOCUMENTS, ..]) => Operation::Delete,
            (_, [DOCUMENTS, ..]) => match text(&request.json()["data"]["attributes"]["status"]).as_deref() {
                Some("1") => Operation::Finalise,
                Some("4") => Operation::Cancel,
                _ => Operation::Edit,
            },
            (_, [LINES, ..]) => Operation::Line,
            (_, [RECEIPTS, ..]) => Operation::Receipt,
            _ => Operation::Catalog,
        }
    }

    fn answer(&mut self, request: &Request, now: Timestamp) -> Answer {
        match (request.method.as_str(), request.segments().as_slice()) {
            ("GET", ["oauth", "auth"]) => Ok(self.authorise(request, now)),
            ("POST", ["oauth", "token"]) => self.token(&request.with_form(), now),
            ("GET", ["public-file", id]) => Ok(ledger::pdf(&self.ledger.documents[self.issued(id, None)?])),
            (method, ["api", path @ ..]) => {
                let request = &request.with_literal_plus();
                self.authenticate(request, now)?;
                self.ledger.admit(now)?;
                if method != "GET" && self.ledger.quota_exhausted {
                    return Err(error(403, "JA002", "A licença de Gestão Comercial não está ativa."));
                }
                match path {
                    ["v1", path @ ..] => self.v1(method, path, request, now).map_err(as_v1_error),
                    _ => self.v0(method, path, request, now),
                }
            }
            _ => Err(not_found()),
        }
    }
}

impl TocOnline {
    fn v0(&mut self, method: &str, path: &[&str], request: &Request, now: Timestamp) -> Answer {
        let body = request.json();
        match (method, path) {
            ("GET", [resource @ (DOCUMENTS | RECEIPTS)]) => {
                data(self.list(resource, request, now)?.into_iter().map(|at| self.resource(at)).collect::<Value>())
            }
            ("GET", [resource @ (DOCUMENTS | RECEIPTS), id]) => data(self.resource(self.find(resource, id)?)),
            ("GET", [resource @ (DOCUMENTS | RECEIPTS), id, "lines"]) => {
                // A nested route ignores `sort`.
                let mut lines = self.line_resources(self.find(resource, id)?);
                if self.ledger.quirks.lines_reversed {
                    lines.reverse();
                }
                data(catalog::page(lines, request))
            }
            ("GET", [LINES]) => Err(bad_request()),
            ("POST", [DOCUMENTS]) => {
                let sent = envelope(&body, DOCUMENTS)?;
                let mut fields = sent["attributes"].clone();
                // v0 names a series by prefix or by relationship, never by this attribute.
                if fields.get("document_series_id").is_some() {
                    return Err(invalid("Série inválida."));
                }
                fields["document_series_id"] =
                    sent["relationships"]["commercial_document_series"]["data"]["id"].clone();
                let header = self.header(fields, now)?;
                let at = self.ledger.add(header, now);
                data(self.resource(at))
            }
            ("POST", [LINES]) => {
                let fields = &envelope(&body, LINES)?["attributes"];
                let at = self.draft(&text(&fields["document_id"]).unwrap_or_default())?;
                let line = self.line(fields, false)?;
                self.ledger.edit(at, |draft| draft.lines.push(line));
                data(self.line_resource(at, self.ledger.documents[at].lines.len() - 1))
            }
            ("PATCH", [DOCUMENTS] | [DOCUMENTS, _]) => self.patch(envelope(&body, DOCUMENTS)?, now),
            ("DELETE", [DOCUMENTS, id]) => {
                let at = self.draft(id)?;
                self.ledger.change_state(at, HeldState::Draft, HeldState::Deleted);
                Ok(Reply::json(200, &json!({"meta": {}})))
            }
            ("GET", ["url_for_print", id]) => {
                self.issued(id, request.param("filter[type]"))?;
                let origin = url::Url::parse(&request.origin).map_err(|_| bad_request())?;
                let url = json!({"scheme": origin.scheme(), "host": origin.host_str(),
                    "port": origin.port_or_known_default(), "path": format!("/public-file/{id}")});
                data(json!({"type": "url_for_print", "id": id, "attributes": {"url": url}}))
            }
            ("PATCH", ["email", "document", ..]) => {
                let sent = envelope(&body, "email/document")?;
                let at = self.issued(sent["id"].as_str().unwrap_or_default(), sent["attributes"]["type"].as_str())?;
                let to = text(&sent["attributes"]["to_email"]).ok_or_else(|| invalid("Sem destinatário."))?;
                for address in to.split(',') {
                    self.ledger.send_email(at, address.trim().into());
                }
                Ok(Reply::json(200, &json!({"success": true, "to_addresses": to})))
            }
            ("GET", _) => self.catalog(path, request),
            ("POST", [resource]) => self.add_to_catalog(resource, &envelope(&body, resource)?["attributes"]),
            _ => Err(not_found()),
        }
    }

    fn v1(&mut self, method: &str, path: &[&str], request: &Request, now: Timestamp) -> Answer {
        let at = match (method, path) {
            ("GET", [resource @ (DOCUMENTS | RECEIPTS)]) => {
                return Ok(Reply::json(
                    200,
                    &self.list(resource, request, now)?.into_iter().map(|at| self.flat(at)).collect(),
                ));
            }
            ("GET", [resource @ (DOCUMENTS | RECEIPTS), id]) => self.find(resource, id)?,
            ("POST", [DOCUMENTS]) => self.issue_at_once(request.json(), now)?,
            ("POST", [RECEIPTS]) => self.receipt(&request.json(), now)?,
            _ => return Err(not_found()),
        };
        Ok(Reply::json(200, &self.flat(at)))
    }

    fn find(&self, resource: &str, id: &str) -> Answer<usize> {
        self.ledger.find(id).filter(|at| is_in(resource, &self.ledger.documents[*at])).ok_or_else(not_found)
    }

    /// `kind` is `Document` or `Receipt`.
    fn issued(&self, id: &str, kind: Option<&str>) -> Answer<usize> {
        let fits = |held: &HeldDocument| kind.is_none_or(|kind| (kind == "Receipt") == (held.kind == HeldType::RC));
        let at = self.ledger.find(id).filter(|at| fits(&self.ledger.documents[*at]));
        at.filter(|at| self.ledger.documents[*at].number.is_some()).ok_or_else(not_found)
    }
}

fn is_in(resource: &str, document: &HeldDocument) -> bool {
    document.state != HeldState::Deleted && (resource == RECEIPTS) == (document.kind == HeldType::RC)
}

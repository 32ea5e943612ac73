//! TOConline. Invoices go through its v0 calls, the only ones that have drafts; receipts through v1, in one write.

mod api;
mod oauth;
mod search;
mod tables;
mod wire;

use std::sync::atomic::AtomicBool;

use jiff::civil::Date;
use parking_lot::Mutex;
use serde_json::{Value, json};

pub use api::{DOMAINS, account};

use super::connection::TocOnlineSettings;
use super::{Addressee, Capabilities, Deletion, Order, Page, Provider, ProviderDeps, Receipt, Result, Search};
use super::{hosts, printed, reply};
use crate::fiscal::{Catalog, Document, DocumentKind, DocumentState, Plan, PlanLine};
use crate::net::{self, Cause};
use api::Api;
use oauth::Access;
use tables::Names;

const DOCUMENTS: &str = "commercial_sales_documents";
const LINES: &str = "commercial_sales_document_lines";
const RECEIPTS: &str = "v1/commercial_sales_receipts";

pub struct TocOnline {
    api: Api,
    series_names: Mutex<Names>,
    exemption_codes: Mutex<Names>,
    range_refused: AtomicBool,
}

impl TocOnline {
    pub fn new(settings: TocOnlineSettings, deps: ProviderDeps) -> Self {
        Self {
            api: Api { access: Access::new(settings, deps) },
            series_names: Mutex::default(),
            exemption_codes: Mutex::default(),
            range_refused: AtomicBool::new(false),
        }
    }

    fn company(&self) -> Result<Value> {
        reply::listed(self.api.one("current_company", &[]))
    }

    fn header(&self, id: &str) -> Result<Value> {
        self.api.one(&format!("{DOCUMENTS}/{}", reply::numeric(id)?), &[])
    }

    /// A header with its lines, and with the names of what it only gives by id.
    fn whole(&self, header: &Value) -> Result<Option<Document>> {
        let Some(mut document) = wire::document(header)? else { return Ok(None) };
        let lines = self.api.all(&format!("{DOCUMENTS}/{}/lines", reply::numeric(&document.id)?), &[])?;
        document.lines = lines.iter().filter_map(wire::line).collect();
        let id_in = |names: [&str; 2]| names.iter().find_map(|name| reply::id(&header[name]));
        if let (None, Some(id)) = (&document.series, id_in(["commercial_document_series_id", "document_series_id"])) {
            document.series = self.series_name(&id)?;
        }
        let exempt = document.lines.iter().any(|line| line.rate.is_zero());
        if let Some(id) = id_in(["tax_exemption_reasons_id", "tax_exemption_reason_id"]).filter(|_| exempt) {
            document.exemption = self.exemption(|known, _| known == id)?.map(|(_, code)| code);
        }
        Ok(Some(document))
    }

    fn all_whole(&self, headers: &[Value]) -> Result<Vec<Document>> {
        headers.iter().filter_map(|header| self.whole(header).transpose()).collect()
    }

    fn add_line(&self, draft: u64, line: &PlanLine, service: &mut u64) -> Result<()> {
        let refusal = match self.api.post(LINES, wire::new_line(line, draft, *service)?) {
            Err(failure) if failure.cause == Cause::Refused => failure,
            answer => return answer.map(drop),
        };
        // Nothing was written, perhaps because someone deleted the service.
        if std::mem::replace(service, self.resolve_service()?) == *service {
            return Err(refusal);
        }
        self.api.post(LINES, wire::new_line(line, draft, *service)?).map(drop)
    }
}

impl Provider for TocOnline {
    fn capabilities(&self) -> Capabilities {
        Capabilities { drafts_in_one_write: false, authorisation: true }
    }

    fn catalog(&self) -> Result<Catalog> {
        let company = self.company()?;
        let name = net::text(&company["business_name"]).or_else(|| net::text(&company["name"]));
        let owner = match (name, reply::id(&company["tax_registration_number"])) {
            (Some(name), Some(tax_id)) => Some(format!("{name} ({tax_id})")),
            (name, tax_id) => name.or(tax_id),
        };
        let account = account(&self.api.access.settings, &reply::id(&company["id"]).unwrap_or_default());
        Ok(Catalog { account, owner, series: self.series()?, taxes: self.taxes()? })
    }

    fn probe(&self) -> Result<()> {
        self.company().map(drop)
    }

    fn find(&self, search: &Search) -> Result<Vec<Document>> {
        let mut headers = self.by_reference(search)?;
        headers.retain(|header| search.kinds.iter().any(|kind| header["document_type"] == kind.to_string()));
        self.all_whole(&headers)
    }

    fn find_by_number(&self, number: &str) -> Result<Option<Document>> {
        printed::find_number(number, &self.series()?, |series, count| {
            let number = format!("{} {}/{count}", series.kind, series.name);
            let mut headers = self.api.page(DOCUMENTS, &[("filter[document_no]", &number)], 1)?;
            headers.retain(|header| header["document_no"] == number);
            self.all_whole(&headers)
        })
    }

    fn list(&self, from: Date, to: Date, page: u32) -> Result<Page> {
        let (headers, more) = self.dated(from, Some(to), page)?;
        let documents = headers.iter().filter_map(|header| wire::document(header).transpose());
        Ok(Page { documents: documents.collect::<Result<_>>()?, more })
    }

    fn read(&self, _kind: DocumentKind, id: &str) -> Result<Option<Document>> {
        match reply::found(self.header(id))? {
            Some(header) => self.whole(&header)?.ok_or_else(|| reply::unreadable("type")).map(Some),
            // A 404 says that the document is gone only if it is TOConline that answers.
            None => self.probe().map(|()| None),
        }
    }

    fn create_draft(&self, order: &Order) -> Result<Document> {
        let (buyer, parent) = match order.addressee {
            Addressee::Buyer(party) => (wire::buyer(party), None),
            Addressee::BuyerOf(invoice) => (invoice.buyer_record.clone(), invoice.number.clone()),
        };
        let mut fields = wire::header(order.plan, order.reference, buyer.clone());
        fields["parent_document_reference"] = json!(parent);
        if let Some(code) = order.plan.exemption() {
            let reason = self.exemption(|_, known| known == code)?;
            let (id, _) = reason.ok_or_else(|| reply::refused(format!("TOConline has no exemption reason {code}")))?;
            fields["tax_exemption_reason_id"] = json!(reply::numeric(&id)?);
        }
        // Before the header, so that trouble with the service leaves no empty draft behind.
        self.remembered_service().map_or_else(|| self.resolve_service(), Ok)?;
        let header = self.api.post(DOCUMENTS, fields)?;
        let draft = wire::document(&header)?.ok_or_else(|| reply::unreadable("draft"))?;
        if !wire::same_buyer(&buyer, &draft.buyer_record) || draft.parent_number != parent {
            return match self.delete_draft(draft.kind, &draft.id)? {
                Deletion::Gone => Err(reply::refused("TOConline did not keep the buyer or the corrected invoice")),
                Deletion::Issued(document) => Ok(Document { irregularity: Some("buyer"), ..*document }),
            };
        }
        Ok(draft)
    }

    fn complete_draft(&self, draft: Document, plan: &Plan) -> Result<Document> {
        let missing = plan.lines.get(draft.lines.len()..).filter(|_| draft.state == DocumentState::Draft);
        let mut service = self.remembered_service().map_or_else(|| self.resolve_service(), Ok)?;
        for (index, line) in missing.unwrap_or_default().iter().enumerate() {
            if let Some(wait) = self.api.access.deps.rate_limiter.wait_to_continue().filter(|_| index > 0) {
                return Err(reply::failure(Cause::Throttled(Some(wait)), "paused between two lines"));
            }
            self.add_line(reply::numeric(&draft.id)?, line, &mut service)?;
        }
        self.whole(&self.header(&draft.id)?)?.ok_or_else(|| reply::unreadable("draft"))
    }

    fn finalise(&self, draft: &Document) -> Result<Document> {
        let header = api::record(self.api.patch(DOCUMENTS, &draft.id, json!({ "status": 1 }))?)?;
        reply::issued(wire::document(&header)?, draft)
    }

    fn delete_draft(&self, kind: DocumentKind, id: &str) -> Result<Deletion> {
        let attempt = self.api.call("DELETE", &format!("{DOCUMENTS}/{}", reply::numeric(id)?), &[], None);
        if attempt.as_ref().is_ok_and(|body| body.get("meta").is_some()) {
            return Ok(Deletion::Gone);
        }
        reply::deletion(attempt, || self.read(kind, id))
    }

    fn receipts(&self, invoice: &Document) -> Result<Vec<Document>> {
        let header = self.header(&invoice.id)?;
        let ids = header["receipts_ids"].as_array().into_iter().flatten().filter_map(reply::id);
        let read = |id: String| reply::listed(self.api.one(&format!("{RECEIPTS}/{}", reply::numeric(&id)?), &[]));
        ids.map(|id| wire::receipt(&read(id)?, invoice)).collect()
    }

    fn create_receipt(&self, invoice: &Document, receipt: &Receipt) -> Result<Document> {
        // TOConline may well take a second receipt for an invoice that is already paid.
        let pending = reply::cents(&self.header(&invoice.id)?["pending_total"]);
        if let Some(pending) = pending.filter(|&pending| pending < receipt.amount) {
            return Err(reply::refused(format!("only {} € of the invoice is left to pay", reply::euros(pending))));
        }
        let series = reply::numeric(&receipt.series.id)?;
        let line = json!({
            "receivable_type": "Document",
            "receivable_id": reply::numeric(&invoice.id)?,
            "received_value": wire::amount(receipt.amount),
        });
        // The documentation gives the series' key both ways.
        let body = json!({
            "date": receipt.date,
            "payment_mechanism": wire::mechanism(receipt.method),
            "document_series_id": series,
            "commercial_document_series_id": series,
            "observations": receipt.reference,
            "lines": [line],
        });
        wire::receipt(&api::record(self.api.call("POST", RECEIPTS, &[], Some(&body))?)?, invoice)
    }

    fn credit_notes(&self, invoice: &Document) -> Result<Vec<Document>> {
        let corrects_it = |header: &Value| {
            let mut parents = header["parent_documents_ids"].as_array().into_iter().flatten().filter_map(reply::id);
            let named = net::text(&header["parent_document_reference"]);
            parents.any(|id| id == invoice.id) || named.is_some() && named == invoice.number
        };
        let mut notes = self.all_whole(&self.credit_notes_since(invoice.date, corrects_it)?)?;
        notes.retain(|note| note.kind == DocumentKind::NC && note.state != DocumentState::Draft);
        Ok(notes)
    }

    fn email(&self, document: &Document, address: &str) -> Result<()> {
        let attributes = json!({ "type": wire::family(document.kind), "to_email": address });
        match self.api.patch("email/document", &document.id, attributes)?["success"] {
            Value::Bool(true) => Ok(()),
            Value::Bool(false) => Err(reply::refused("TOConline did not send the e-mail")),
            _ => Err(reply::unreadable("confirmation")),
        }
    }

    fn pdf(&self, kind: DocumentKind, id: &str) -> Result<Option<Vec<u8>>> {
        let query = [("filter[type]", wire::family(kind)), ("filter[copies]", "1")];
        let answer = self.api.one(&format!("url_for_print/{}", reply::numeric(id)?), &query)?;
        let part = |name: &str| reply::id(&answer["url"][name]).ok_or_else(|| reply::unreadable("link"));
        let port = part("port").map(|port| format!(":{port}")).unwrap_or_default();
        let link = format!("{}://{}{port}{}", part("scheme")?, part("host")?, part("path")?);
        let deps = &self.api.access.deps;
        reply::download_pdf(deps, hosts::allowed(&link, DOMAINS, &deps.extra_hosts).ok()).map(Some)
    }

    fn authorisation_url(&self) -> Option<String> {
        self.api.access.authorisation_request().ok().map(|request| request.url.into())
    }

    fn authorise(&self, pasted: &str) -> Result<()> {
        self.api.access.authorise(pasted)
    }
}

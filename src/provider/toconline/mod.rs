//! TOConline. Invoices go through its v0 calls, the only ones that have drafts; receipts through v1, in one write.

mod api;
mod diagnosis;
mod drafts;
mod errors;
mod items;
mod oauth;
mod observing;
mod prices;
mod retention;
mod search;
mod settings;
mod shown;
mod tables;
mod tokens;
mod wire;

use std::sync::atomic::AtomicBool;

use jiff::civil::Date;
use parking_lot::Mutex;
use serde_json::{Value, json};

pub use settings::FORM;

use super::{Capabilities, Deletion, Order, Page, Provider, ProviderDeps, Receipt, Result, Search};
use super::{Diagnosis, Lesson, Observation, Sample, failure, hosts, printed, reply};
use crate::fiscal::{Catalog, Document, DocumentKind, DocumentState, Plan, Series};
use crate::net::Cause;
use api::Api;
use settings::{DOMAINS, Settings};
use tables::Exemption;

const DOCUMENTS: &str = "commercial_sales_documents";
const RECEIPTS: &str = "v1/commercial_sales_receipts";

struct TocOnline {
    api: Api,
    known_series: Mutex<Vec<Series>>,
    known_exemptions: Mutex<Vec<Exemption>>,
    date_filter_refused: AtomicBool,
}

impl TocOnline {
    fn new(settings: Settings, deps: ProviderDeps) -> Self {
        Self {
            api: Api::new(settings, deps),
            known_series: Mutex::default(),
            known_exemptions: Mutex::default(),
            date_filter_refused: AtomicBool::new(false),
        }
    }

    fn company(&self) -> Result<Value> {
        self.api.one("current_company", &[]).map_err(failure::must_exist)
    }

    fn header(&self, id: &str) -> Result<Value> {
        self.api.one(&format!("{DOCUMENTS}/{}", reply::numeric(id)?), &[])
    }

    /// `None` only when both APIs answer 404, and TOConline answers something else in between.
    fn header_if_any(&self, id: &str) -> Result<Option<Value>> {
        if let Some(header) = reply::found(self.header(id))? {
            return Ok(Some(header));
        }
        self.probe()?;
        let Ok(id) = reply::numeric(id) else { return Ok(None) };
        reply::found(self.api.one(&format!("v1/{DOCUMENTS}/{id}"), &[]))
    }

    /// The whole document, with the series and exemption that a header gives only by id.
    /// `None` for a type that we never issue.
    fn with_lines(&self, header: &Value) -> Result<Option<Document>> {
        let Some(mut document) = shown::document(header)? else { return Ok(None) };
        let path = format!("{DOCUMENTS}/{}/lines", reply::numeric(&document.id)?);
        for row in self.api.all(&path)? {
            document.lines.extend(shown::line(&row, document.state)?);
        }
        // A draft's prefix may only repeat what was sent. An id that is not in the list agrees with no series.
        if (document.series.is_none() || document.state == DocumentState::Draft)
            && let Some(id) = shown::series_id(header)
        {
            document.series = Some(self.series_name(&id)?.unwrap_or_else(|| format!("#{id}")));
        }
        let has_exempt_line = document.lines.iter().any(|line| line.rate.is_zero());
        if has_exempt_line && let Some(id) = shown::exemption_id(header) {
            let exemption = self.exemption(|exemption| exemption.id == id)?;
            document.exemption = exemption.map(|exemption| exemption.code);
        }
        Ok(Some(document))
    }

    fn all_with_lines(&self, headers: &[Value]) -> Result<Vec<Document>> {
        let mut documents = Vec::new();
        for header in headers {
            documents.extend(self.with_lines(header)?);
        }
        Ok(documents)
    }

    fn read_receipts(&self, invoice: &Document) -> Result<Vec<Document>> {
        let header = self.header(&invoice.id)?;
        let mut receipts = Vec::new();
        for id in shown::receipt_ids(&header)? {
            let row = self.api.one(&format!("{RECEIPTS}/{}", reply::numeric(&id)?), &[])?;
            receipts.push(shown::receipt(&row, invoice)?);
        }
        Ok(receipts)
    }

    fn read_credit_notes(&self, invoice: &Document) -> Result<Vec<Document>> {
        let headers = self.credit_notes_since(invoice.date, |header| shown::corrects(header, invoice))?;
        let mut notes = self.all_with_lines(&headers)?;
        notes.retain(|note| note.kind == DocumentKind::NC && note.state != DocumentState::Draft);
        Ok(notes)
    }

    fn has_learnt(&self, lesson: Lesson) -> bool {
        self.api.http.deps.cache.has_learnt(lesson)
    }
}

impl Provider for TocOnline {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            drafts_in_one_write: false,
            authorisation: true,
            request_keys: false,
            emails_on_finalising: false,
            rounding_setting: false,
            workarounds: &[Lesson::NetPrices, Lesson::SeriesById, Lesson::BareVatIds],
        }
    }

    fn catalog(&self) -> Result<Catalog> {
        let company = self.company()?;
        let company_id = reply::id(&company["id"]).unwrap_or_default();
        Ok(Catalog {
            account: self.api.settings.account(&company_id),
            owner: wire::owner(&company),
            owner_tax_id: reply::id(&company["tax_registration_number"]),
            series: self.series()?,
            taxes: self.taxes()?,
        })
    }

    fn diagnose(&self) -> Option<Diagnosis> {
        self.api.diagnose()
    }

    fn probe(&self) -> Result<()> {
        self.company()?;
        Ok(())
    }

    fn find(&self, search: &Search) -> Result<Vec<Document>> {
        let mut headers = self.by_reference(search)?;
        headers.retain(|header| search.kinds.iter().any(|kind| header["document_type"] == kind.to_string()));
        self.all_with_lines(&headers)
    }

    fn find_by_number(&self, number: &str) -> Result<Option<Document>> {
        printed::find_number(number, &self.series()?, |series, count| {
            let number = format!("{} {}/{count}", series.kind, series.name);
            let mut headers = self.headers(&[("filter[document_no]", &number)], 1)?;
            headers.retain(|header| header["document_no"] == number);
            self.all_with_lines(&headers)
        })
    }

    fn list(&self, from: Date, to: Date, page: u32) -> Result<Page> {
        let listed = self.dated(from, Some(to), page)?;
        let mut documents = Vec::new();
        for header in &listed.headers {
            documents.extend(shown::document(header)?);
        }
        Ok(Page { documents, more: listed.more })
    }

    fn list_sales(&self, from: Date, to: Date, page: u32) -> Result<Page> {
        let listed = self.dated(from, Some(to), page)?;
        let mut documents = Vec::new();
        for header in &listed.headers {
            documents.extend(shown::document(header)?.or(shown::simplified(header)?));
        }
        Ok(Page { documents, more: listed.more })
    }

    fn read(&self, _kind: DocumentKind, id: &str) -> Result<Option<Document>> {
        let Some(header) = self.header_if_any(id)? else { return Ok(None) };
        let document = self.with_lines(&header)?.ok_or_else(|| failure::unreadable("type"))?;
        Ok(Some(document))
    }

    fn create_draft(&self, order: &Order) -> Result<Document> {
        self.create_header(order)
    }

    fn complete_draft(&self, draft: Document, plan: &Plan) -> Result<Document> {
        self.add_missing_lines(&draft, plan)
    }

    fn finalise(&self, draft: &Document) -> Result<Document> {
        let body = self.api.patch(DOCUMENTS, &draft.id, json!({ "status": 1 }))?;
        let header = api::record(body)?;
        reply::issued(shown::document(&header)?, draft)
    }

    fn delete_draft(&self, kind: DocumentKind, id: &str) -> Result<Deletion> {
        let path = format!("{DOCUMENTS}/{}", reply::numeric(id)?);
        let attempt = self.api.call("DELETE", &path, &[], None);
        if attempt.as_ref().is_ok_and(|body| body.get("meta").is_some()) {
            return Ok(Deletion::Gone);
        }

        // TOConline answers 404 for a missing document, and refuses to delete an issued one.
        let was_refused = attempt.as_ref().is_err_and(|failure| failure.cause == Cause::Refused);
        match reply::deletion(attempt, || self.read(kind, id))? {
            Deletion::Gone if was_refused => {
                Err(failure::new(Cause::NoAnswer, "TOConline refuses to delete a document that it does not show"))
            }
            deletion => Ok(deletion),
        }
    }

    fn receipts(&self, invoice: &Document) -> Result<Vec<Document>> {
        reply::confirm_if_empty(|| self.read_receipts(invoice)).map_err(failure::must_exist)
    }

    fn create_receipt(&self, invoice: &Document, receipt: &Receipt) -> Result<Document> {
        let header = self.header(&invoice.id).map_err(failure::before_write)?;
        // TOConline may take a second receipt for an invoice that is already paid.
        let Some(unpaid) = reply::cents(&header["pending_total"]) else {
            return Err(failure::before_write(failure::unreadable("unpaid amount")));
        };
        if unpaid < receipt.amount {
            return Err(failure::refused(format!("only {} € of the invoice is left to pay", reply::euros(unpaid))));
        }
        let fields = wire::new_receipt(receipt, invoice, &header)?;

        let body = self.api.call("POST", RECEIPTS, &[], Some(&fields))?;

        shown::receipt(&api::record(body)?, invoice)
    }

    fn credit_notes(&self, invoice: &Document) -> Result<Vec<Document>> {
        reply::confirm_if_empty(|| self.read_credit_notes(invoice))
    }

    fn email(&self, document: &Document, address: &str) -> Result<()> {
        let attributes = json!({ "type": wire::family(document.kind), "to_email": address });
        let body = self.api.patch("email/document", &document.id, attributes)?;
        match body["success"] {
            Value::Bool(true) => Ok(()),
            Value::Bool(false) => Err(failure::refused("TOConline did not send the e-mail")),
            _ => Err(failure::unreadable("confirmation")),
        }
    }

    fn pdf(&self, kind: DocumentKind, id: &str) -> Result<Option<Vec<u8>>> {
        let query = [("filter[type]", wire::family(kind)), ("filter[copies]", "1")];
        let answer = self.api.one(&format!("url_for_print/{}", reply::numeric(id)?), &query)?;
        let link = wire::link(&answer["url"]).ok_or_else(|| failure::unreadable("link"))?;
        let http = &self.api.http;
        let pdf = http.download_pdf(hosts::allowed(&link, DOMAINS, &http.deps.extra_hosts).ok())?;
        Ok(Some(pdf))
    }

    fn observe(&self, sample: Sample) -> Result<Vec<Observation>> {
        match sample {
            Sample::Open(draft) => self.observe_filters(draft),
            Sample::Deleted(_) => self.observe_access(),
        }
    }

    fn authorisation_url(&self) -> Option<String> {
        let request = self.api.authorisation_request().ok()?;
        Some(request.url.into())
    }

    fn authorise(&self, pasted: &str) -> Result<()> {
        self.api.authorise(pasted)
    }
}

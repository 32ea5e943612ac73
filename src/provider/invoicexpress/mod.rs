//! InvoiceXpress, through its v2 JSON API.

mod api;
mod clients;
mod countries;
mod diagnosis;
mod drafts;
mod errors;
mod name_suffix;
mod names;
mod observing;
mod prices;
mod reading;
mod records;
mod retention;
mod saft;
mod settings;
mod wire;

use std::sync::atomic::AtomicBool;

use jiff::civil::Date;
use serde_json::{Value, json};

pub use settings::FORM;

use super::{Addressee, Capabilities, Deletion, Order, Page, Provider, ProviderDeps, Receipt, Result, Search};
use super::{Diagnosis, Observation, SaftExport, Sample, failure, hosts, printed, reply};
use crate::fiscal::calendar::Month;
use crate::fiscal::{Catalog, Document, DocumentKind, DocumentState, Party, Plan};
use crate::net;
use api::Api;
use clients::Buyer;
use names::RecentDrafts;
use settings::Settings;

struct InvoiceXpress {
    api: Api,
    recent_drafts: RecentDrafts,
    archive_filter_refused: AtomicBool,
}

impl InvoiceXpress {
    fn new(settings: Settings, deps: ProviderDeps) -> Self {
        Self {
            api: Api::new(settings, deps),
            recent_drafts: RecentDrafts::default(),
            archive_filter_refused: AtomicBool::new(false),
        }
    }

    fn change_state(&self, kind: DocumentKind, id: &str, state: &str) -> Result<Value> {
        let path = format!("{}/change-state.json", wire::path(kind, id)?);
        self.api.write("PUT", &path, &json!({ "invoice": { "state": state } }))
    }

    fn pay(&self, invoice: &Document, receipt: &Receipt, mechanism: &str) -> Result<Value> {
        let path = format!("/documents/{}/partial_payments.json", reply::numeric(&invoice.id)?);
        self.api.write("POST", &path, &wire::payment(receipt, mechanism))
    }
}

impl Provider for InvoiceXpress {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            drafts_in_one_write: true,
            authorisation: false,
            request_keys: true,
            emails_on_finalising: false,
            rounding_setting: false,
            workarounds: &[],
        }
    }

    fn catalog(&self) -> Result<Catalog> {
        Ok(Catalog {
            account: self.api.settings.account(),
            series: self.series()?,
            taxes: self.taxes()?,
            ..Catalog::default()
        })
    }

    fn diagnose(&self) -> Option<Diagnosis> {
        self.api.diagnose()
    }

    fn probe(&self) -> Result<()> {
        self.series()?;
        Ok(())
    }

    fn find(&self, search: &Search) -> Result<Vec<Document>> {
        let mut found = self.search(search.kinds, ("reference", search.reference))?;
        found.retain(|document| document.reference == search.reference);
        Ok(found)
    }

    fn find_by_number(&self, number: &str) -> Result<Option<Document>> {
        let listed = printed::find_number(number, &self.series()?, |series, count| {
            // The search may know the number in either order.
            let found = self.search(&[series.kind], ("text", &format!("{}/{count}", series.name)))?;
            if !found.is_empty() {
                return Ok(found);
            }
            self.search(&[series.kind], ("text", &format!("{count}/{}", series.name)))
        })?;
        let Some(listed) = listed else { return Ok(None) };
        // The search lags, and the document may just have been cancelled.
        self.read(listed.kind, &listed.id)
    }

    fn list(&self, from: Date, to: Date, page: u32) -> Result<Page> {
        self.dated(from, to, |filters| self.page(reading::INVOICES_AND_CREDIT_NOTES, filters, page))
    }

    fn list_sales(&self, from: Date, to: Date, page: u32) -> Result<Page> {
        self.dated(from, to, |filters| self.page_of_sales(filters, page))
    }

    fn read(&self, kind: DocumentKind, id: &str) -> Result<Option<Document>> {
        let Some(mut document) = self.fetch(kind, id)? else { return Ok(None) };
        // Drafts are read often while they wait for a person, so they do not get the second call.
        if document.buyer_tax_id.is_none()
            && document.state != DocumentState::Draft
            && let Some(client_id) = records::id_of(&document.buyer_record)
        {
            document.buyer_tax_id = self.api.client_by_id(client_id)?.map(|record| record.tax_id);
        }
        Ok(Some(document))
    }

    fn printed_name(&self, buyer: &Party) -> Result<Option<String>> {
        Buyer::new(self, buyer).suffixed_name()
    }

    fn create_draft(&self, order: &Order) -> Result<Document> {
        match order.addressee {
            Addressee::Buyer(party) => self.invoice_draft(order, party),
            Addressee::BuyerOf(invoice) => self.credit_note_draft(order, invoice),
        }
    }

    /// Only reads, since the lines are created with the draft.
    fn complete_draft(&self, draft: Document, _plan: &Plan) -> Result<Document> {
        self.with_lines(draft).map_err(failure::before_write)
    }

    fn finalise(&self, draft: &Document) -> Result<Document> {
        let body = self.change_state(draft.kind, &draft.id, "finalized")?;
        let replied = self.document_in(draft.kind, &body).map_err(failure::after_write)?;
        reply::issued(replied, draft)
    }

    fn delete_draft(&self, kind: DocumentKind, id: &str) -> Result<Deletion> {
        let attempt = self.change_state(kind, id, "deleted");
        if attempt.as_ref().is_ok_and(|body| wire::is_deleted(&body[wire::wrapper(kind)])) {
            return Ok(Deletion::Gone);
        }
        reply::deletion(attempt, || self.read(kind, id))
    }

    fn receipts(&self, invoice: &Document) -> Result<Vec<Document>> {
        let mut receipts = self.related(invoice, DocumentKind::RC)?;
        // A receipt made by hand can pay several invoices, and only its whole amount is shown.
        for receipt in &mut receipts {
            receipt.total = receipt.total.min(invoice.payable());
        }
        Ok(receipts)
    }

    fn create_receipt(&self, invoice: &Document, receipt: &Receipt) -> Result<Document> {
        let mechanism = wire::mechanism(receipt.method);
        let mut attempt = self.pay(invoice, receipt, mechanism);
        if attempt.as_ref().is_err_and(errors::rejects_payment_mechanism)
            && let Some(fallback) = wire::fallback_mechanism(receipt.method)
        {
            attempt = self.pay(invoice, receipt, fallback);
        }
        let body = attempt?;
        let issued = self.document_in(DocumentKind::RC, &body).map_err(failure::after_write)?;
        issued.ok_or_else(|| failure::unreadable("receipt"))
    }

    fn credit_notes(&self, invoice: &Document) -> Result<Vec<Document>> {
        let mut notes = Vec::new();
        for listed in self.related(invoice, DocumentKind::NC)? {
            let note = self.with_lines(listed)?;
            notes.push(Document { parent_number: invoice.number.clone(), ..note });
        }
        Ok(notes)
    }

    fn email(&self, document: &Document, address: &str) -> Result<()> {
        let path = format!("{}/email-document.json", wire::path(document.kind, &document.id)?);
        self.api.write("PUT", &path, &wire::email(document, address))?;
        Ok(())
    }

    fn pdf(&self, _kind: DocumentKind, id: &str) -> Result<Option<Vec<u8>>> {
        let path = format!("/api/pdf/{}.json", reply::numeric(id)?);
        let answer = self.api.send("GET", &path, &[], None)?;
        if answer.status == 202 {
            return Ok(None);
        }
        let link = net::text(&answer.body["output"]["pdfUrl"]).ok_or_else(|| failure::unreadable("link"))?;
        let http = &self.api.http;
        let pdf = http.download_pdf(hosts::public(&link, &http.deps.extra_hosts))?;
        Ok(Some(pdf))
    }

    fn exports_saft(&self) -> bool {
        true
    }

    fn saft(&self, month: Month) -> Result<SaftExport> {
        self.api.saft(month)
    }

    fn observe(&self, sample: Sample) -> Result<Vec<Observation>> {
        match sample {
            Sample::Open(draft) => Ok(vec![self.observe_archive_filter(draft)?, self.observe_links(draft)?]),
            Sample::Deleted(draft) => Ok(vec![self.observe_deleted(draft)?]),
        }
    }
}

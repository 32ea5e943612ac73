//! InvoiceXpress, through its v2 JSON API.

mod api;
mod clients;
mod countries;
mod drafts;
mod prices;
mod wire;

use jiff::civil::Date;
use serde_json::{Value, json};

pub use api::{DOMAINS, account};

use super::connection::InvoiceXpressSettings;
use super::{Addressee, Capabilities, Deletion, Order, Page, Provider, ProviderDeps, Receipt, Result, Search};
use super::{hosts, printed, reply};
use crate::fiscal::calendar::portuguese;
use crate::fiscal::{Catalog, Document, DocumentKind, DocumentState, Plan, ProviderTax, Series};
use crate::net::{self, Cause};
use api::Api;

const STATUSES: [&str; 5] = ["draft", "sent", "settled", "canceled", "second_copy"];
/// Nobody knows whether the two flags combine, so each is asked for alone.
const SHELVES: [&[(&str, &str)]; 2] = [&[("non_archived", "true")], &[("non_archived", "false"), ("archived", "true")]];
const MAX_SEARCH_PAGES: u32 = 20;

pub struct InvoiceXpress {
    api: Api,
}

impl InvoiceXpress {
    pub fn new(settings: InvoiceXpressSettings, deps: ProviderDeps) -> Self {
        Self { api: Api { settings, deps } }
    }

    fn taxes(&self) -> Result<Vec<ProviderTax>> {
        Ok(self.api.list("/taxes.json", "taxes")?.iter().filter_map(wire::tax).collect())
    }

    fn series(&self) -> Result<Vec<Series>> {
        Ok(self.api.list("/sequences.json", "sequences")?.iter().flat_map(wire::series).collect())
    }

    fn documents(&self, rows: &[Value]) -> Result<Vec<Document>> {
        let taxes = std::cell::OnceCell::new();
        let taxes = || taxes.get_or_init(|| self.taxes()).clone();
        rows.iter().filter_map(|row| wire::document(row, &taxes).transpose()).collect()
    }

    /// The document in a reply. `None` for a deleted draft.
    fn unwrap(&self, kind: DocumentKind, body: &Value) -> Result<Option<Document>> {
        let row = body.get(wire::wrapper(kind)).or_else(|| body.get("invoice"));
        Ok(self.documents(std::slice::from_ref(row.ok_or_else(|| reply::unreadable("document"))?))?.pop())
    }

    fn page(&self, kinds: &[DocumentKind], filters: &[(&str, &str)], page: u32) -> Result<Page> {
        let number = page.to_string();
        let mut query = [filters, &[("page", &number), ("per_page", "30")]].concat();
        query.extend(kinds.iter().map(|&kind| ("type[]", wire::type_name(kind))));
        query.extend(STATUSES.map(|status| ("status[]", status)));
        let body = reply::listed(self.api.get("/invoices.json", &query))?;
        let pages = net::decimal(&body["pagination"]["total_pages"]);
        let rows = reply::rows(body, "invoices")?;
        let mut documents = self.documents(&rows)?;
        documents.retain(|document| kinds.contains(&document.kind));
        for document in &mut documents {
            // A list shows the client's tax id whenever there is one.
            document.buyer_tax_id.get_or_insert_default();
        }
        Ok(Page { documents, more: pages.map_or(!rows.is_empty(), |pages| pages > page.into()) })
    }

    /// Every page, archived or not. The filters may be loose, so the caller compares.
    fn search(&self, kinds: &[DocumentKind], filter: (&str, &str)) -> Result<Vec<Document>> {
        let mut found = Vec::new();
        for shelf in SHELVES {
            for number in 1.. {
                if number > MAX_SEARCH_PAGES {
                    return Err(reply::failure(Cause::NoAnswer, "the search matches too many documents"));
                }
                let page = self.page(kinds, &[shelf, &[filter]].concat(), number)?;
                reply::add_new(&mut found, page.documents);
                if !page.more {
                    break;
                }
            }
        }
        Ok(found)
    }

    fn change_state(&self, kind: DocumentKind, id: &str, state: &str) -> Result<Value> {
        let path = format!("{}/change-state.json", path(kind, id)?);
        self.api.write("PUT", &path, &json!({ "invoice": { "state": state } }))
    }

    fn related(&self, invoice: &Document, kind: DocumentKind) -> Result<Vec<Document>> {
        let path = format!("/document/{}/related_documents.json", reply::numeric(&invoice.id)?);
        let mut documents = self.documents(&self.api.list(&path, "documents")?)?;
        documents.retain(|document| document.kind == kind && document.state != DocumentState::Draft);
        Ok(documents)
    }

    fn with_lines(&self, listed: Document) -> Result<Document> {
        if !listed.lines.is_empty() {
            return Ok(listed);
        }
        self.read(listed.kind, &listed.id)?.ok_or_else(|| reply::unreadable("lines"))
    }
}

impl Provider for InvoiceXpress {
    fn capabilities(&self) -> Capabilities {
        Capabilities { drafts_in_one_write: true, authorisation: false }
    }

    fn catalog(&self) -> Result<Catalog> {
        Ok(Catalog { account: account(&self.api.settings), owner: None, series: self.series()?, taxes: self.taxes()? })
    }

    fn probe(&self) -> Result<()> {
        self.series().map(drop)
    }

    fn find(&self, search: &Search) -> Result<Vec<Document>> {
        let mut found = self.search(search.kinds, ("reference", search.reference))?;
        found.retain(|document| document.reference == search.reference);
        Ok(found)
    }

    fn find_by_number(&self, number: &str) -> Result<Option<Document>> {
        let found = printed::find_number(number, &self.series()?, |series, count| {
            let (name, kinds) = (&series.name, &[series.kind]);
            let mut found = self.search(kinds, ("text", &format!("{name}/{count}")))?;
            if found.is_empty() {
                found = self.search(kinds, ("text", &format!("{count}/{name}")))?;
            }
            Ok(found)
        })?;
        // The search lags, and the document may just have been cancelled.
        found.map_or(Ok(None), |listed| self.read(listed.kind, &listed.id))
    }

    fn list(&self, from: Date, to: Date, page: u32) -> Result<Page> {
        let kinds = [DocumentKind::FT, DocumentKind::FR, DocumentKind::NC];
        let (first, last) = (portuguese(from), portuguese(to));
        let mut both = Page { documents: Vec::new(), more: false };
        for shelf in SHELVES {
            let part = self.page(&kinds, &[shelf, &[("date[from]", &first), ("date[to]", &last)]].concat(), page)?;
            reply::add_new(&mut both.documents, part.documents);
            both.more |= part.more;
        }
        both.documents.retain(|document| (from..=to).contains(&document.date));
        Ok(both)
    }

    fn read(&self, kind: DocumentKind, id: &str) -> Result<Option<Document>> {
        let answer = path(kind, id).and_then(|path| self.api.get(&format!("{path}.json"), &[]));
        // A 404 says that the document is gone only if it is InvoiceXpress that answers.
        let Some(body) = reply::found(answer)? else { return self.probe().map(|()| None) };
        let Some(mut document) = self.unwrap(kind, &body)? else { return Ok(None) };
        // Drafts are read again and again while they wait for a person, so they are spared the second call.
        let unknown = document.buyer_tax_id.is_none() && document.state != DocumentState::Draft;
        if let Some(client) = document.buyer_record["id"].as_u64().filter(|_| unknown) {
            let record = reply::found(self.api.get(&format!("/clients/{client}.json"), &[]))?;
            document.buyer_tax_id = record.map(clients::record).transpose()?.as_ref().map(clients::stored_tax_id);
        }
        Ok(Some(document))
    }

    fn create_draft(&self, order: &Order) -> Result<Document> {
        match order.addressee {
            Addressee::Buyer(party) => self.invoice_draft(order, party),
            Addressee::BuyerOf(invoice) => self.credit_note_draft(order, invoice),
        }
    }

    fn complete_draft(&self, draft: Document, _plan: &Plan) -> Result<Document> {
        self.with_lines(draft)
    }

    fn finalise(&self, draft: &Document) -> Result<Document> {
        let body = self.change_state(draft.kind, &draft.id, "finalized")?;
        // From here on the document may be issued, whatever goes wrong in reading it.
        reply::issued(self.unwrap(draft.kind, &body).unwrap_or(None), draft)
    }

    fn delete_draft(&self, kind: DocumentKind, id: &str) -> Result<Deletion> {
        let attempt = self.change_state(kind, id, "deleted");
        if attempt.as_ref().is_ok_and(|body| body[wire::wrapper(kind)]["status"] == "deleted") {
            return Ok(Deletion::Gone);
        }
        reply::deletion(attempt, || self.read(kind, id))
    }

    fn receipts(&self, invoice: &Document) -> Result<Vec<Document>> {
        let mut receipts = self.related(invoice, DocumentKind::RC)?;
        // A receipt made by hand can pay several invoices, and only its whole amount is shown.
        receipts.iter_mut().for_each(|receipt| receipt.total = receipt.total.min(invoice.total));
        Ok(receipts)
    }

    fn create_receipt(&self, invoice: &Document, receipt: &Receipt) -> Result<Document> {
        let path = format!("/documents/{}/partial_payments.json", reply::numeric(&invoice.id)?);
        let pay = |mechanism| {
            let payment = json!({
                "amount": reply::euros(receipt.amount).to_string(),
                "payment_mechanism": mechanism,
                "payment_date": portuguese(receipt.date),
                "serie": receipt.series.name,
                "note": receipt.reference,
            });
            self.api.write("POST", &path, &json!({ "partial_payment": payment }))
        };
        let (exact, common) = wire::mechanisms(receipt.method);
        let body = match pay(exact) {
            Err(no) if no.cause == Cause::Refused && no.detail.contains("payment_mechanism") && exact != common => {
                pay(common)?
            }
            answer => answer?,
        };
        self.unwrap(DocumentKind::RC, &body)?.ok_or_else(|| reply::unreadable("receipt"))
    }

    fn credit_notes(&self, invoice: &Document) -> Result<Vec<Document>> {
        let linked = |note| Ok(Document { parent_number: invoice.number.clone(), ..self.with_lines(note)? });
        self.related(invoice, DocumentKind::NC)?.into_iter().map(linked).collect()
    }

    fn email(&self, document: &Document, address: &str) -> Result<()> {
        let number = document.number.as_deref().unwrap_or_default();
        let message = json!({
            "client": { "email": address, "save": "0" },
            "subject": number,
            "body": format!("Segue o documento {number}."),
            "logo": "1",
        });
        let path = format!("{}/email-document.json", path(document.kind, &document.id)?);
        self.api.write("PUT", &path, &json!({ "message": message })).map(drop)
    }

    fn pdf(&self, _kind: DocumentKind, id: &str) -> Result<Option<Vec<u8>>> {
        let (status, body) = self.api.send("GET", &format!("/api/pdf/{}.json", reply::numeric(id)?), &[], None)?;
        if status == 202 {
            return Ok(None);
        }
        let link = net::text(&body["output"]["pdfUrl"]).ok_or_else(|| reply::unreadable("link"))?;
        reply::download_pdf(&self.api.deps, hosts::public(&link, &self.api.deps.extra_hosts)).map(Some)
    }
}

fn path(kind: DocumentKind, id: &str) -> Result<String> {
    Ok(format!("/{}s/{}", wire::wrapper(kind), reply::numeric(id)?))
}

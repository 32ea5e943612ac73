//! Reading from InvoiceXpress: the account's lists, one document, and searches.

use std::cell::OnceCell;
use std::sync::atomic::Ordering;

use jiff::civil::Date;
use serde_json::Value;

use super::names::ClientDraft;
use super::{InvoiceXpress, records, wire};
use crate::fiscal::calendar::portuguese;
use crate::fiscal::{Document, DocumentKind, DocumentState, ProviderTax, Series};
use crate::net::{self, Cause};
use crate::provider::{Lesson, Page, Provider, Result, failure, reply};

type Filters<'a> = &'a [(&'a str, &'a str)];

pub(super) const INVOICES_AND_CREDIT_NOTES: &[DocumentKind] = &[DocumentKind::FT, DocumentKind::FR, DocumentKind::NC];
const UNDELETED_STATUSES: &[&str] = &["draft", "sent", "settled", "canceled", "second_copy"];
const NOT_ARCHIVED: Filters = &[("non_archived", "true")];
const ARCHIVED: Filters = &[("non_archived", "false"), ("archived", "true")];
const ARCHIVED_ALONE: Filters = &[("archived", "true")];
const PAGE_SIZE: &str = "30";
const MAX_SEARCH_PAGES: u32 = 20;
/// Few, because these calls come in the middle of a sale, which cannot pause for the rate limit.
const MAX_DRAFT_PAGES: u32 = 5;

struct Rows {
    rows: Vec<Value>,
    more: bool,
}

impl InvoiceXpress {
    pub(super) fn taxes(&self) -> Result<Vec<ProviderTax>> {
        let rows = self.api.list("/taxes.json", "taxes")?;
        Ok(rows.iter().filter_map(wire::tax).collect())
    }

    pub(super) fn series(&self) -> Result<Vec<Series>> {
        let rows = self.api.list("/sequences.json", "sequences")?;
        Ok(rows.iter().flat_map(wire::series).collect())
    }

    /// One document by its id. `None` when it was deleted or never existed.
    pub(super) fn fetch(&self, kind: DocumentKind, id: &str) -> Result<Option<Document>> {
        let Ok(path) = wire::path(kind, id) else { return Ok(None) };
        let path = format!("{path}.json");
        let mut body = reply::found(self.api.get(&path, &[]))?;
        if body.is_none() {
            // A 404 counts only if it is repeated, after InvoiceXpress has answered something else.
            self.probe()?;
            body = reply::found(self.api.get(&path, &[]))?;
        }
        match body {
            Some(body) => self.document_in(kind, &body),
            None => Ok(None),
        }
    }

    /// The one document in a reply. `None` only when the reply says that it is deleted.
    pub(super) fn document_in(&self, kind: DocumentKind, body: &Value) -> Result<Option<Document>> {
        let row = body.get(wire::wrapper(kind)).or_else(|| body.get("invoice"));
        let row = row.ok_or_else(|| failure::unreadable("document"))?;
        if wire::is_deleted(row) {
            return Ok(None);
        }
        let document = self.documents(std::slice::from_ref(row))?.pop();
        document.ok_or_else(|| failure::unreadable("type")).map(Some)
    }

    pub(super) fn with_lines(&self, listed: Document) -> Result<Document> {
        if !listed.lines.is_empty() {
            return Ok(listed);
        }
        self.read(listed.kind, &listed.id)?.ok_or_else(|| failure::unreadable("lines"))
    }

    /// The issued and cancelled documents of this kind that are linked to an invoice.
    pub(super) fn related(&self, invoice: &Document, kind: DocumentKind) -> Result<Vec<Document>> {
        reply::confirm_if_empty(|| {
            let rows = match self.links(invoice)? {
                Some(rows) => rows,
                None if self.is_404_for_no_links(invoice)? => Vec::new(),
                None => return Err(failure::unreadable("list of related documents")),
            };
            let mut documents = self.documents(&rows)?;
            documents.retain(|document| document.kind == kind && document.state != DocumentState::Draft);
            Ok(documents)
        })
    }

    /// The rows of a document's related documents. `None` for a 404.
    pub(super) fn links(&self, document: &Document) -> Result<Option<Vec<Value>>> {
        let path = format!("/document/{}/related_documents.json", reply::numeric(&document.id)?);
        let body = reply::found(self.api.get(&path, &[]))?;
        body.map(|body| reply::rows(body, "documents")).transpose()
    }

    /// Only in an account that is known to answer so, and while the invoice itself can be read.
    fn is_404_for_no_links(&self, invoice: &Document) -> Result<bool> {
        if !self.api.http.deps.cache.has_learnt(Lesson::NoLinksIs404) {
            return Ok(false);
        }
        Ok(self.fetch(invoice.kind, &invoice.id)?.is_some())
    }

    /// Every page, archived or not. The filter may match loosely, so the caller compares.
    pub(super) fn search(&self, kinds: &[DocumentKind], filter: (&str, &str)) -> Result<Vec<Document>> {
        let [mut found, archived] = self.current_and_archived(&[filter], |filters| self.all_pages(kinds, filters))?;
        reply::add_new(&mut found, archived);
        Ok(found)
    }

    /// It is not known whether the two flags combine, so every search is made once with each.
    fn current_and_archived<T>(&self, filters: Filters, read: impl Fn(Filters) -> Result<T>) -> Result<[T; 2]> {
        let current = read(&[NOT_ARCHIVED, filters].concat())?;
        if !self.archive_filter_refused.load(Ordering::Relaxed) {
            match read(&[ARCHIVED, filters].concat()) {
                Err(failure) if failure.cause == Cause::Refused => {}
                archived => return Ok([current, archived?]),
            }
        }
        // `non_archived` is documented as required, but no known client sends it as false.
        let archived = read(&[ARCHIVED_ALONE, filters].concat())?;
        self.archive_filter_refused.store(true, Ordering::Relaxed);
        Ok([current, archived])
    }

    /// One page of the documents of these days, archived or not.
    pub(super) fn dated(&self, from: Date, to: Date, read_page: impl Fn(Filters) -> Result<Page>) -> Result<Page> {
        let first_day = portuguese(from);
        let last_day = portuguese(to);
        let days = [("date[from]", first_day.as_str()), ("date[to]", last_day.as_str())];
        let [mut whole, archived] = self.current_and_archived(&days, read_page)?;
        reply::add_new(&mut whole.documents, archived.documents);
        whole.more |= archived.more;
        whole.documents.retain(|document| (from..=to).contains(&document.date));
        Ok(whole)
    }

    /// The drafts that the search shows, whoever made them. `None` when there are too many to list.
    pub(super) fn all_drafts(&self) -> Result<Option<Vec<ClientDraft>>> {
        let mut drafts = Vec::new();
        for number in 1..=MAX_DRAFT_PAGES {
            let page = self.rows(INVOICES_AND_CREDIT_NOTES, &["draft"], NOT_ARCHIVED, number)?;
            for draft in self.documents(&page.rows)? {
                if let Some(client_id) = records::id_of(&draft.buyer_record) {
                    drafts.push(ClientDraft { client_id, kind: draft.kind, id: draft.id });
                }
            }
            if !page.more {
                return Ok(Some(drafts));
            }
        }
        Ok(None)
    }

    fn all_pages(&self, kinds: &[DocumentKind], filters: Filters) -> Result<Vec<Document>> {
        let mut found = Vec::new();
        for number in 1..=MAX_SEARCH_PAGES {
            let page = self.page(kinds, filters, number)?;
            reply::add_new(&mut found, page.documents);
            if !page.more {
                return Ok(found);
            }
        }
        Err(failure::new(Cause::NoAnswer, "the search matches too many documents"))
    }

    /// It asks for every type, since no filter for simplified invoices is documented.
    pub(super) fn page_of_sales(&self, filters: Filters, number: u32) -> Result<Page> {
        let Rows { mut rows, more } = self.rows(&[], UNDELETED_STATUSES, filters, number)?;
        rows.retain(|row| row["type"] != wire::type_name(DocumentKind::RC));
        let mut documents = self.documents(&rows)?;
        for row in &rows {
            documents.extend(wire::simplified(row, &|| self.taxes())?);
        }
        Ok(Page { documents, more })
    }

    pub(super) fn page(&self, kinds: &[DocumentKind], filters: Filters, number: u32) -> Result<Page> {
        let Rows { rows, more } = self.rows(kinds, UNDELETED_STATUSES, filters, number)?;
        let mut documents = self.documents(&rows)?;
        documents.retain(|document| kinds.contains(&document.kind));
        for document in &mut documents {
            // A list shows the client's tax id whenever there is one, so here a missing one means none.
            document.buyer_tax_id.get_or_insert_default();
        }
        Ok(Page { documents, more })
    }

    fn rows(&self, kinds: &[DocumentKind], statuses: &[&str], filters: Filters, number: u32) -> Result<Rows> {
        let page_number = number.to_string();
        let mut query = [filters, &[("page", &page_number), ("per_page", PAGE_SIZE)]].concat();
        query.extend(kinds.iter().map(|&kind| ("type[]", wire::type_name(kind))));
        query.extend(statuses.iter().map(|&status| ("status[]", status)));

        let body = self.api.get("/invoices.json", &query).map_err(failure::must_exist)?;
        let total_pages = net::decimal(&body["pagination"]["total_pages"]);
        let rows = reply::rows(body, "invoices")?;
        let more = match total_pages {
            Some(total_pages) => total_pages > number.into(),
            None => !rows.is_empty(),
        };
        Ok(Rows { rows, more })
    }

    /// Leaves out deleted drafts, and the types that we never issue.
    fn documents(&self, rows: &[Value]) -> Result<Vec<Document>> {
        // The taxes are read at most once, and only if some line lacks its rate.
        let taxes = OnceCell::new();
        let mut documents = Vec::new();
        for row in rows {
            let document = wire::document(row, &|| taxes.get_or_init(|| self.taxes()).clone())?;
            documents.extend(document);
        }
        Ok(documents)
    }
}

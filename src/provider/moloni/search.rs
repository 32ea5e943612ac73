//! Finding documents at Moloni. It has no range of dates and ignores a filter that it does not know, so every row is checked.

use jiff::ToSpan;
use jiff::civil::Date;
use serde_json::{Value, json};

use super::api::PAGE_SIZE;
use super::wire::DOCUMENT_ID;
use super::{Moloni, wire};
use crate::fiscal::{Document, DocumentKind, DocumentState, Series};
use crate::provider::{Observation, Page, Provider, Result, Search, failure, reply};

type ReadRow = fn(&Value) -> Result<Option<Document>>;

const ALL: &str = "documents/getAll";
/// In the cache once the reference filter has found a final document in this company.
const FILTER_PROVEN: &str = "reference filter";

/// Watches the dates of a list, whose order is not documented.
#[derive(Default)]
struct Descent {
    last: Option<Date>,
    has_fallen: bool,
    has_risen: bool,
}

impl Descent {
    fn note(&mut self, date: Date) {
        self.has_fallen |= self.last.is_some_and(|last| date < last);
        self.has_risen |= self.last.is_some_and(|last| date > last);
        self.last = Some(date);
    }

    /// Whether the list runs from the newest back, and has gone past this day.
    fn has_passed(&self, day: Date) -> bool {
        self.has_fallen && !self.has_risen && self.last.is_some_and(|last| last < day)
    }
}

impl Moloni {
    pub(super) fn by_reference(&self, search: &Search) -> Result<Vec<Document>> {
        // An empty filter counts as none.
        if search.reference.is_empty() {
            return Ok(Vec::new());
        }
        let mut headers = self.with_reference(search.reference, search.since)?;
        if headers.is_empty() && search.thorough && self.recall(FILTER_PROVEN).is_none() {
            headers = self.scan_for(search)?;
        }
        let mut found = Vec::new();
        for header in headers.into_iter().filter(|header| search.kinds.contains(&header.kind)) {
            match self.read(header.kind, &header.id)? {
                Some(document) => found.push(document),
                // The list lags behind a deletion.
                None if header.state == DocumentState::Draft => {}
                None => return Err(failure::unreadable("document")),
            }
        }
        Ok(found)
    }

    fn with_reference(&self, reference: &str, since: Date) -> Result<Vec<Document>> {
        let filters = json!({ "our_reference": reference });
        self.headers(ALL, &filters, since, |header, _| header.reference == reference)
    }

    /// Looks without the filter, and tries the filter on a document met on the way. That saves a backlog a scan for each sale.
    fn scan_for(&self, search: &Search) -> Result<Vec<Document>> {
        let filters = json!({ "lastmodified": format!("{} 00:00:00", search.since) });
        let mut sample = None;
        let found = self.headers("documents/getModifiedSince", &filters, search.since, |header, _| {
            let is_proof = header.kind.is_invoice() && header.state == DocumentState::Final;
            if sample.is_none() && is_proof && !header.reference.is_empty() {
                sample = Some(header.clone());
            }
            header.reference == search.reference
        })?;
        if found.is_empty()
            && let Some(sample) = sample
            && self.with_reference(&sample.reference, sample.date)?.iter().any(|header| header.id == sample.id)
        {
            self.remember(FILTER_PROVEN, "yes");
        }
        Ok(found)
    }

    pub(super) fn numbered(&self, series: &Series, count: u64) -> Result<Vec<Document>> {
        let filters = json!({ "document_set_id": series.id, "number": count });
        let number = format!("{} {}/{count}", series.kind, series.name);
        let name = format!("{}/getAll", wire::family(series.kind));
        let mut found = Vec::new();
        for header in self.headers(&name, &filters, Date::MIN, |header, _| header.number.as_ref() == Some(&number))? {
            found.extend(self.read(header.kind, &header.id)?);
        }
        Ok(found)
    }

    /// A page is one day, from the last back. An account whose documents fit one reply needs only that.
    pub(super) fn dated(&self, from: Date, to: Date, page: u32, read_row: ReadRow) -> Result<Page> {
        let is_listed = |header: &Document| header.kind != DocumentKind::RC && (from..=to).contains(&header.date);
        if page == 1 {
            let rows = self.api.page(ALL, &json!({}), 0)?;
            if rows.len() < PAGE_SIZE {
                let headers: Vec<Option<Document>> = rows.iter().map(read_row).collect::<Result<_>>()?;
                return Ok(Page { documents: headers.into_iter().flatten().filter(is_listed).collect(), more: false });
            }
        }
        let day = to.saturating_sub(i64::from(page.saturating_sub(1)).days());
        let filters = json!({ "date": day, "year": day.year() });
        let documents = self.rows(ALL, &filters, day, read_row, |header, _| header.date == day && is_listed(header))?;
        Ok(Page { documents, more: day > from })
    }

    /// The issued and cancelled receipts or credit notes of an invoice, each read whole, oldest first.
    pub(super) fn linked_to(&self, invoice: &Document, kind: DocumentKind) -> Result<Vec<Value>> {
        let filters = json!({ "customer_id": wire::id(&invoice.buyer_record, "customer_id")? });
        let name = format!("{}/getAll", wire::family(kind));
        let mut headers = self.headers(&name, &filters, invoice.date, |header, row| {
            // A row that does not show its links has to be read to tell.
            let may_be_linked = !row["associated_documents"].is_array() || wire::link_to(row, &invoice.id).is_some();
            header.kind == kind && header.state != DocumentState::Draft && may_be_linked
        })?;
        headers.sort_by_key(|header| header.id.parse::<u64>().ok());
        let mut linked = Vec::new();
        for header in headers {
            let whole = self.whole_existing(&header.id)?;
            if wire::link_to(&whole, &invoice.id).is_some() {
                linked.push(whole);
            }
        }
        Ok(linked)
    }

    /// Whether each filter keeps other documents out. It is given a value that no document has.
    pub(super) fn observe_filters(&self, draft: &Document) -> Result<Vec<Observation>> {
        let is_applied = |filters: Value| self.api.page(ALL, &filters, 0).map(|rows| rows.is_empty());
        let unused_reference = format!("{}-0", draft.reference);
        Ok(vec![
            Observation::new("reference_filter", is_applied(json!({ "our_reference": unused_reference }))?),
            Observation::new("day_filter", is_applied(json!({ "date": "2001-01-01" }))?),
        ])
    }

    /// The rows that are `wanted`, of the types that we issue. None of them is dated before `since`.
    fn headers(
        &self,
        name: &str,
        filters: &Value,
        since: Date,
        wanted: impl FnMut(&Document, &Value) -> bool,
    ) -> Result<Vec<Document>> {
        self.rows(name, filters, since, wire::header, wanted)
    }

    fn rows(
        &self,
        name: &str,
        filters: &Value,
        since: Date,
        read_row: ReadRow,
        mut wanted: impl FnMut(&Document, &Value) -> bool,
    ) -> Result<Vec<Document>> {
        let mut found = Vec::new();
        let mut descent = Descent::default();
        self.api.each_page(name, DOCUMENT_ID, filters, |rows| {
            for row in &rows {
                descent.note(reply::date(&row["date"]).ok_or_else(|| failure::unreadable("date"))?);
                found.extend(read_row(row)?.filter(|header| wanted(header, row)));
            }
            Ok(!descent.has_passed(since))
        })?;
        Ok(found)
    }
}

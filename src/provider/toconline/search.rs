//! Finding documents at TOConline, where only the simplest filters are known to work.

use std::sync::atomic::Ordering;

use jiff::civil::Date;
use serde_json::Value;

use super::api::{MAX_PAGES, PAGE_SIZE};
use super::{DOCUMENTS, TocOnline, shown};
use crate::fiscal::DocumentState;
use crate::net::{self, Cause};
use crate::provider::{Result, Search, failure, reply};

const NEWEST_FIRST: (&str, &str) = ("sort", "-date,-id");
/// In the cache once the reference filter has found a final document in this company.
const FILTER_PROVEN: &str = "reference filter";

pub struct HeaderPage {
    pub headers: Vec<Value>,
    pub more: bool,
}

/// What the reference filter gave.
pub struct Filtered {
    /// Only those that have the reference.
    headers: Vec<Value>,
    /// False when the filter was refused, or seems to have been ignored.
    pub was_applied: bool,
}

impl TocOnline {
    /// One page of headers. A row that is not a header fails it, or a search would take the row for "no match".
    pub(super) fn headers(&self, query: &[(&str, &str)], page: u32) -> Result<Vec<Value>> {
        let headers = self.api.page(DOCUMENTS, query, page)?;
        if headers.iter().any(|header| net::text(&header["document_type"]).is_none()) {
            return Err(failure::unreadable("type"));
        }
        Ok(headers)
    }

    /// The headers with exactly this reference, of any type.
    pub(super) fn by_reference(&self, search: &Search) -> Result<Vec<Value>> {
        // An empty filter value would match every document that has no reference.
        if search.reference.is_empty() {
            return Ok(Vec::new());
        }
        let Filtered { headers: mut found, was_applied } = self.filter_by_reference(search.reference)?;
        let is_doubtful = search.thorough && found.is_empty() && self.api.recall(FILTER_PROVEN).is_none();
        if was_applied && !is_doubtful {
            return Ok(found);
        }

        let mut sample = None;
        for_each_header(
            |page| self.dated(search.since, None, page),
            |header| {
                if sample.is_none() && is_final_with_reference(&header) {
                    sample = Some(header.clone());
                }
                if header["external_reference"] == search.reference {
                    add_new(&mut found, header);
                }
            },
        )?;
        if was_applied && let Some(sample) = sample {
            self.try_to_prove_filter(&sample);
        }
        Ok(found)
    }

    /// The headers of the credit notes, from this day on, that are `wanted`.
    pub(super) fn credit_notes_since(&self, since: Date, wanted: impl Fn(&Value) -> bool) -> Result<Vec<Value>> {
        let mut found = Vec::new();
        for_each_header(
            |page| self.newest_first(&[("filter[document_type]", "NC")], since, None, page),
            |header| {
                if wanted(&header) {
                    add_new(&mut found, header);
                }
            },
        )?;
        Ok(found)
    }

    /// The date filter only saves calls. Without it, the pages run back from the newest document to `from`.
    pub(super) fn dated(&self, from: Date, to: Option<Date>, page: u32) -> Result<HeaderPage> {
        if self.date_filter_refused.load(Ordering::Relaxed) {
            return self.newest_first(&[], from, to, page);
        }
        let upper_bound = to.map(|to| format!(" AND documents.date<='{to}'::date")).unwrap_or_default();
        let range = format!("\"documents.date>='{from}'::date{upper_bound}\"");
        match self.newest_first(&[("filter", &range)], from, to, page) {
            // The pages are numbered differently without the filter, so it can be dropped only on the first.
            Err(failure) if failure.cause == Cause::Refused && page == 1 => {
                self.date_filter_refused.store(true, Ordering::Relaxed);
                self.newest_first(&[], from, to, page)
            }
            answer => answer,
        }
    }

    pub(super) fn filter_by_reference(&self, reference: &str) -> Result<Filtered> {
        let mut headers = match self.headers(&[("filter[external_reference]", reference), NEWEST_FIRST], 1) {
            Ok(headers) => headers,
            Err(failure) if failure.cause == Cause::Refused => {
                return Ok(Filtered { headers: Vec::new(), was_applied: false });
            }
            Err(failure) => return Err(failure),
        };
        let listed = headers.len();
        headers.retain(|header| header["external_reference"] == reference);
        let was_applied = listed < PAGE_SIZE && headers.len() == listed;
        Ok(Filtered { headers, was_applied })
    }

    /// Asks the filter for a document known to exist. One call now saves a scan for each sale of a backlog.
    fn try_to_prove_filter(&self, sample: &Value) {
        let reference = net::text(&sample["external_reference"]).unwrap_or_default();
        let Ok(filtered) = self.filter_by_reference(&reference) else { return };
        if filtered.was_applied && filtered.headers.iter().any(|header| header["id"] == sample["id"]) {
            self.api.remember(FILTER_PROVEN, "yes");
        }
    }

    fn newest_first(&self, filters: &[(&str, &str)], from: Date, to: Option<Date>, page: u32) -> Result<HeaderPage> {
        let mut headers = self.headers(&[filters, &[NEWEST_FIRST]].concat(), page)?;
        let oldest_day = headers.last().and_then(day_of);
        let more = headers.len() >= PAGE_SIZE && oldest_day.is_none_or(|day| day >= from);
        let days = from..=to.unwrap_or(Date::MAX);
        headers.retain(|header| day_of(header).is_none_or(|day| days.contains(&day)));
        Ok(HeaderPage { headers, more })
    }
}

fn for_each_header(read_page: impl Fn(u32) -> Result<HeaderPage>, mut visit: impl FnMut(Value)) -> Result<()> {
    for number in 1..=MAX_PAGES {
        let page = read_page(number)?;
        page.headers.into_iter().for_each(&mut visit);
        if !page.more {
            return Ok(());
        }
    }
    Err(failure::new(Cause::NoAnswer, "there are too many documents to look through"))
}

/// Pages overlap when documents are made while they are read.
fn add_new(found: &mut Vec<Value>, header: Value) {
    let id = reply::id(&header["id"]);
    if found.iter().all(|known| reply::id(&known["id"]) != id) {
        found.push(header);
    }
}

fn day_of(header: &Value) -> Option<Date> {
    reply::date(&header["date"])
}

fn is_final_with_reference(header: &Value) -> bool {
    let Ok(Some(document)) = shown::document(header) else { return false };
    document.state == DocumentState::Final && !document.reference.is_empty()
}

//! Finding documents at TOConline, where no filter but the plainest is certain to work.

use std::sync::atomic::Ordering;

use jiff::civil::Date;
use serde_json::Value;

use super::api::{MOST_PAGES, PAGE_SIZE};
use super::{DOCUMENTS, TocOnline, wire};
use crate::net::Cause;
use crate::provider::{Result, Search, reply};

const NEWEST_FIRST: (&str, &str) = ("sort", "-date,-id");

/// One page of headers, and whether another follows.
type Rows = (Vec<Value>, bool);

impl TocOnline {
    /// The headers with exactly this reference, of any type.
    pub(super) fn by_reference(&self, search: &Search) -> Result<Vec<Value>> {
        // An empty filter value would match every document that has no reference.
        if search.reference.is_empty() {
            return Ok(Vec::new());
        }
        let is_ours = |row: &Value| row["external_reference"] == search.reference;
        let mut found = Vec::new();
        match self.api.page(DOCUMENTS, &[("filter[external_reference]", search.reference), NEWEST_FIRST], 1) {
            Ok(rows) => {
                let obeyed = rows.len() < PAGE_SIZE && rows.iter().all(is_ours);
                found.extend(rows.into_iter().filter(is_ours));
                if obeyed && !(search.thorough && found.is_empty()) {
                    return Ok(found);
                }
            }
            Err(failure) if failure.cause == Cause::Refused => {}
            Err(failure) => return Err(failure),
        }
        scan(&mut found, |page| self.dated(search.since, None, page), is_ours)?;
        Ok(found)
    }

    /// The credit notes' headers that `wanted` picks, from this day on.
    pub(super) fn credit_notes_since(&self, since: Date, wanted: impl Fn(&Value) -> bool) -> Result<Vec<Value>> {
        let mut found = Vec::new();
        scan(&mut found, |page| self.newest(&[("filter[document_type]", "NC")], since, None, page), wanted)?;
        Ok(found)
    }

    /// The range only saves calls: without it, the pages run back from the newest document to `from`.
    pub(super) fn dated(&self, from: Date, to: Option<Date>, page: u32) -> Result<Rows> {
        if !self.range_refused.load(Ordering::Relaxed) {
            let end = to.map(|to| format!(" AND documents.date<='{to}'::date")).unwrap_or_default();
            let range = format!("\"documents.date>='{from}'::date{end}\"");
            match self.newest(&[("filter", &range)], from, to, page) {
                // The pages are numbered differently without it, so it cannot be dropped halfway.
                Err(failure) if failure.cause == Cause::Refused && page == 1 => {
                    self.range_refused.store(true, Ordering::Relaxed);
                }
                answer => return answer,
            }
        }
        self.newest(&[], from, to, page)
    }

    fn newest(&self, filters: &[(&str, &str)], from: Date, to: Option<Date>, page: u32) -> Result<Rows> {
        let mut rows = self.api.page(DOCUMENTS, &[filters, &[NEWEST_FIRST]].concat(), page)?;
        let day = |row: &Value| wire::date(&row["date"]);
        let more = rows.len() >= PAGE_SIZE && rows.last().and_then(day).is_none_or(|last| last >= from);
        rows.retain(|row| day(row).is_none_or(|day| (from..=to.unwrap_or(Date::MAX)).contains(&day)));
        Ok((rows, more))
    }
}

fn scan(found: &mut Vec<Value>, page: impl Fn(u32) -> Result<Rows>, wanted: impl Fn(&Value) -> bool) -> Result<()> {
    for number in 1..=MOST_PAGES {
        let (rows, more) = page(number)?;
        for row in rows {
            if wanted(&row) && found.iter().all(|known| known["id"] != row["id"]) {
                found.push(row);
            }
        }
        if !more {
            return Ok(());
        }
    }
    Err(reply::failure(Cause::NoAnswer, "there are too many documents to look through"))
}

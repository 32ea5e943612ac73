//! Finding documents at TOConline, where no filter but the plainest is certain to work.

use std::cell::OnceCell;
use std::sync::atomic::Ordering;

use jiff::civil::Date;
use serde_json::Value;

use super::api::{MAX_PAGES, PAGE_SIZE};
use super::{DOCUMENTS, TocOnline, wire};
use crate::fiscal::DocumentState;
use crate::net::{self, Cause};
use crate::provider::{Result, Search, reply};

const NEWEST_FIRST: (&str, &str) = ("sort", "-date,-id");
const FILTER_PROVEN: &str = "reference filter";

/// One page of headers, and whether another follows.
type Rows = (Vec<Value>, bool);

impl TocOnline {
    /// The headers with exactly this reference, of any type.
    pub(super) fn by_reference(&self, search: &Search) -> Result<Vec<Value>> {
        // An empty filter value would match every document that has no reference.
        if search.reference.is_empty() {
            return Ok(Vec::new());
        }
        let (mut found, obeyed) = self.filtered(search.reference)?;
        if obeyed && !(search.thorough && found.is_empty() && !self.filter_is_proven()) {
            return Ok(found);
        }
        let witness = OnceCell::new();
        let is_ours = |row: &Value| {
            if let Some(reference) = net::text(&row["external_reference"]).filter(|_| is_final(row)) {
                witness.get_or_init(|| (reference, row["id"].clone()));
            }
            row["external_reference"] == search.reference
        };
        scan(&mut found, |page| self.dated(search.since, None, page), is_ours)?;
        // One more call now spares a scan for each sale of a backlog.
        if let Some((reference, id)) = witness.get().filter(|_| obeyed)
            && self.filtered(reference).is_ok_and(|(rows, obeyed)| obeyed && rows.iter().any(|row| row["id"] == *id))
        {
            self.api.access.deps.cache.remember(&self.api.access.cache_name(FILTER_PROVEN), "yes");
        }
        Ok(found)
    }

    /// What the reference filter gives, and whether it looks as if it was applied.
    fn filtered(&self, reference: &str) -> Result<(Vec<Value>, bool)> {
        let is_ours = |row: &Value| row["external_reference"] == reference;
        match self.api.page(DOCUMENTS, &[("filter[external_reference]", reference), NEWEST_FIRST], 1) {
            Ok(rows) => {
                let obeyed = rows.len() < PAGE_SIZE && rows.iter().all(is_ours);
                Ok((rows.into_iter().filter(is_ours).collect(), obeyed))
            }
            Err(failure) if failure.cause == Cause::Refused => Ok((Vec::new(), false)),
            Err(failure) => Err(failure),
        }
    }

    /// The filter has been seen to find a final document in this account, so its empty answers are believed.
    fn filter_is_proven(&self) -> bool {
        self.api.access.deps.cache.recall(&self.api.access.cache_name(FILTER_PROVEN)).is_some()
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
    for number in 1..=MAX_PAGES {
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

fn is_final(header: &Value) -> bool {
    wire::document(header).is_ok_and(|document| document.is_some_and(|it| it.state == DocumentState::Final))
}

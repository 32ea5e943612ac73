//! Which company owes which return by when.

use std::sync::Arc;

use askama::Template;

use super::{tab_path, tone};
use crate::app::{ActionResult, Company};
use crate::close::returns::calendar::{self, Duty, DutyState};
use crate::fiscal::returns::{ReturnKind, filing_period, payment_day};
use crate::web::console::{Reply, RequestContext};

struct Entry<'a> {
    company: &'a Arc<Company>,
    duty: Duty,
}

/// Each has the message `returns-list-{name}`.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
enum List {
    Open,
    UnderWay,
    Filed,
}

#[derive(Template)]
#[template(path = "returns/calendar.html")]
struct CalendarPage<'a> {
    context: &'a RequestContext,
    entries: Vec<Entry<'a>>,
    lists: [List; 3],
    shown: List,
    /// The current period of the one company that was chosen, which may owe no return.
    own_page: Option<String>,
}

impl Entry<'_> {
    fn list(&self) -> List {
        match self.duty.state {
            DutyState::ToCorrect | DutyState::Overdue | DutyState::Incomplete | DutyState::Ready => List::Open,
            DutyState::UnderWay => List::UnderWay,
            DutyState::Filed => List::Filed,
        }
    }

    fn href(&self) -> String {
        tab_path(self.company, self.duty.period, self.duty.kind)
    }

    fn pay_by(&self) -> Option<jiff::civil::Date> {
        (self.duty.kind == ReturnKind::Periodic).then(|| payment_day(self.duty.period))
    }
}

impl CalendarPage<'_> {
    fn count(&self, list: &List) -> usize {
        self.entries.iter().filter(|entry| entry.list() == *list).count()
    }

    fn rows(&self) -> Vec<&Entry<'_>> {
        self.entries.iter().filter(|entry| entry.list() == self.shown).collect()
    }
}

pub fn show(context: &RequestContext) -> ActionResult<Reply> {
    let mut companies = context.chosen_companies()?;
    companies.retain(|company| !company.is_archived);
    let mut entries = Vec::new();
    context.read(|db| {
        for &company in &companies {
            entries.extend(calendar::duties(db, company)?.into_iter().map(|duty| Entry { company, duty }));
        }
        Ok(())
    })?;
    entries.sort_by_key(|entry| (entry.duty.state != DutyState::ToCorrect, entry.duty.due));
    let has_open = entries.iter().any(|entry| entry.list() == List::Open);
    let shown = context.query.parse("list").unwrap_or(if has_open { List::Open } else { List::UnderWay });
    let own_page = match companies[..] {
        [only] if only.policy().start_date <= only.today() => {
            Some(super::path(only, filing_period(only.policy(), only.today())))
        }
        _ => None,
    };
    let lists = [List::Open, List::UnderWay, List::Filed];
    context.page(&context.t("nav-returns"), &CalendarPage { context, entries, lists, shown, own_page })
}

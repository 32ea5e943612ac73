//! Pendentes: everything that waits for a person, across the firm, and the ways out.

pub(super) mod buttons;
mod credits;
mod entry;
mod fix_form;
pub(super) mod group;
mod home;
pub(super) mod offers;
mod preview;
pub(super) mod refund;
pub(super) mod review;
mod rows;
pub mod selection;
mod server;

use jiff::civil::Date;

pub(super) use self::home::next_url;
use super::format::Badge;
use super::{Access, RequestContext, RestsOn, Route, Section};
use crate::app::Company;
use crate::fiscal::deadline::{self, DeadlineNote};

/// The query's parameter that says that a page was reached from the queue, and from which place in it.
pub(super) const PLACE: &str = "queue";
const FILTERS: [&str; 2] = ["company", "reviewer"];

pub fn routes() -> Vec<Route> {
    let section = Section::Queue;
    vec![
        section.get("/", Access::Read, home::show),
        section.get("/companies/{slug}/queue", Access::Read, group::show),
        section
            .post("/companies/{slug}/queue", Access::Write, group::act)
            .or_show(group::show)
            .rests_on(RestsOn::Preview),
        section.get(server::PAGE, Access::Read, server::show),
        section.post("/server/takeover", Access::Admin, server::take_over).or_show(server::show),
        section.get("/server/queue", Access::Admin, group::show),
        section.post("/server/queue", Access::Admin, group::act).or_show(group::show),
        section.get("/companies/{slug}/refunds/{id}", Access::Read, refund::show),
        section
            .post("/companies/{slug}/refunds/{id}", Access::Write, refund::act)
            .or_show(refund::show)
            .rests_on(RestsOn::Preview),
    ]
}

/// The queue, with the filters that this page was reached with.
fn home_url(context: &RequestContext) -> String {
    format!("/?{}", context.query_of(&FILTERS)).trim_end_matches('?').to_owned()
}

impl RequestContext {
    /// How late a sale's document is.
    pub fn deadline(&self, company: &Company, tax_point: impl std::borrow::Borrow<Date>) -> Vec<Badge> {
        let notes = deadline::notes(*tax_point.borrow(), company.today());
        notes.into_iter().map(|note| Badge { tone: tone_of(note), text: note.say(self.language) }).collect()
    }
}

fn tone_of(note: DeadlineNote) -> &'static str {
    match note {
        DeadlineNote::DueToday => "info",
        DeadlineNote::Late { .. } | DeadlineNote::OtherMonth => "warn",
        DeadlineNote::PastLimit => "bad",
    }
}

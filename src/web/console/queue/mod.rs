//! Pendentes: everything that waits for a person, across the firm, and the ways out.

pub(super) mod fix_form;
pub(super) mod group;
mod home;
pub(super) mod offers;
pub(super) mod refund;
pub(super) mod review;
mod server;

use jiff::civil::Date;

use super::format::Badge;
use super::{Access, RequestContext, Route, Section};
use crate::app::Company;
use crate::fiscal::calendar::{self, Month};

pub fn routes() -> Vec<Route> {
    let section = Section::Queue;
    vec![
        section.get("/", Access::Read, home::show),
        section.get("/companies/{slug}/queue", Access::Read, group::show),
        section.post("/companies/{slug}/queue", Access::Write, group::act).or_show(group::show),
        section.get(server::PAGE, Access::Read, server::show),
        section.post("/server/takeover", Access::Admin, server::take_over).or_show(server::show),
        section.get("/server/queue", Access::Admin, group::show),
        section.post("/server/queue", Access::Admin, group::act).or_show(group::show),
        section.get("/companies/{slug}/refunds/{id}", Access::Read, refund::show),
        section.post("/companies/{slug}/refunds/{id}", Access::Write, refund::act).or_show(refund::show),
    ]
}

impl RequestContext {
    /// How late a sale's document is. It is due on the day itself; the legal limit is the fifth working day.
    pub fn deadline(&self, company: &Company, tax_point: impl std::borrow::Borrow<Date>) -> Vec<Badge> {
        let tax_point = *tax_point.borrow();
        let today = company.today();
        let limit = calendar::deadline(tax_point);
        let lateness = if tax_point >= today {
            self.badge("info", "deadline-today")
        } else if today <= limit {
            Badge { tone: "warn", text: self.t1("deadline-running", "day", self.day(limit)) }
        } else {
            self.badge("bad", "deadline-past")
        };
        let mut badges = vec![lateness];
        if Month::of(tax_point) < Month::of(today) {
            badges.push(self.badge("warn", "deadline-other-month"));
        }
        badges
    }
}

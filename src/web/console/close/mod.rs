//! The month-end close: every company at a glance, and what can be done about one company's month.

mod month;
mod sheet;

use std::sync::Arc;

use anyhow::Result;
use askama::Template;

use super::{Access, Missing, Reply, RequestContext, Route, Section};
use crate::actions;
use crate::app::Company;
use crate::close::{self, MonthStatus, MonthVerdict};
use crate::fiscal::Cents;
use crate::fiscal::calendar::Month;
use crate::store::closing::closings::{self, Figures};

const MONTHS_OFFERED: i32 = 24;

pub fn routes() -> Vec<Route> {
    let close = Section::Close;
    vec![
        close.get("/close", Access::Read, firm),
        close.get("/companies/{slug}/close/{month}", Access::Read, month::show),
        close.get("/companies/{slug}/close/{month}/workbook", Access::Read, month::workbook),
        close.get("/companies/{slug}/close/{month}/csv", Access::Read, month::csv),
        close.get("/companies/{slug}/close/{month}/sign", Access::Write, month::preview),
        close.post("/companies/{slug}/close/{month}/sign", Access::Write, sign_off).or_show(month::preview),
        close.post("/companies/{slug}/close/{month}/reconcile", Access::Write, reconcile),
        close.post("/companies/{slug}/close/{month}/reopen", Access::Admin, reopen).or_show(month::show),
    ]
}

struct Glance<'a> {
    company: &'a Arc<Company>,
    status: MonthStatus,
    figures: Option<Figures>,
}

#[derive(Template)]
#[template(path = "close/firm.html")]
struct FirmPage<'a> {
    v: &'a RequestContext,
    month: Month,
    months: Vec<(String, String)>,
    days_left: i32,
    glances: Vec<Glance<'a>>,
}

impl FirmPage<'_> {
    fn count(&self, stage: u8) -> usize {
        self.glances.iter().filter(|glance| glance.stage() == stage).count()
    }
}

impl Glance<'_> {
    /// Needs work, balances, or is signed off with nothing left to do.
    fn stage(&self) -> u8 {
        u8::from(self.status.balanced) * (1 + u8::from(self.status.sign_off.is_some()))
    }

    fn tax(&self) -> Option<Cents> {
        self.figures.as_ref().map(|figures| figures.vat.iter().map(|band| band.tax).sum())
    }
}

fn tone(status: &MonthStatus) -> &'static str {
    match status.verdict() {
        MonthVerdict::Balanced | MonthVerdict::BalancedSoFar => "good",
        MonthVerdict::NotChecked => "warn",
        MonthVerdict::NotBalanced => "bad",
    }
}

fn path(company: &Company, month: impl std::borrow::Borrow<Month>) -> String {
    format!("/companies/{}/close/{}", company.settings.slug, month.borrow())
}

/// Last month unless another is asked for, or no company had started by then.
fn firm(v: &RequestContext) -> Result<Reply> {
    let (current, companies) = (Month::of(v.today()), v.companies());
    let has_a_past = companies.iter().any(|company| company.policy().start_date < current.first_day());
    let month = v.query.given("month").map_or(Ok(current.plus(-i32::from(has_a_past))), str::parse).or(Err(Missing))?;
    let mut glances = Vec::new();
    v.read(|db| {
        for company in companies {
            if close::months(db, company)?.contains(&month) {
                let figures = closings::last_figures(db, company.id, month)?;
                glances.push(Glance { company, status: MonthStatus::of(db, company, month)?, figures });
            }
        }
        Ok(())
    })?;
    glances.sort_by_key(Glance::stage);
    let months = (0..MONTHS_OFFERED).map(|back| current.plus(-back)).map(|it| (it.to_string(), v.month(it))).collect();
    let days_left = (month.reporting_date() - v.today()).get_days();
    v.page(&v.t("nav-close"), &FirmPage { v, month, months, days_left, glances })
}

/// The one in the address, which must be one that the company has.
fn chosen_month(v: &RequestContext) -> Result<Month> {
    let months = v.read(|db| close::months(db, v.company()))?;
    Ok(v.params.parse("month").filter(|month| months.contains(month)).ok_or(Missing)?)
}

fn reconcile(v: &RequestContext) -> Result<Reply> {
    let month = chosen_month(v)?;
    actions::close::reconcile(&v.app, v.actor(), v.company(), Some(month))?;
    Ok(Reply::done(&path(v.company(), month), "reconciling"))
}

fn sign_off(v: &RequestContext) -> Result<Reply> {
    let month = chosen_month(v)?;
    actions::close::sign_off(&v.app, v.actor(), v.company(), month, Some(v.form.text("seen")), v.form.text("note"))?;
    Ok(Reply::done(&path(v.company(), month), "month_signed_off"))
}

fn reopen(v: &RequestContext) -> Result<Reply> {
    let month = chosen_month(v)?;
    actions::close::reopen(&v.app, v.actor(), v.company(), month)?;
    Ok(Reply::done(&path(v.company(), month), "month_reopened"))
}

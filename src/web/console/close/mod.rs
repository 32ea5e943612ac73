//! The month-end close: every company in one table, and what can be done about one company's month.

mod month;
mod sheet;

use std::sync::Arc;

use askama::Template;

use super::{Access, Reply, RequestContext, Route, Section};
use crate::actions;
use crate::app::{ActionResult, Company, NotFound};
use crate::close::{self, MonthStatus, MonthVerdict};
use crate::fiscal::Cents;
use crate::fiscal::calendar::Month;
use crate::limits::heavy;
use crate::store::closing::closings::{self, Figures};

const MAX_MONTHS_OFFERED: i32 = 24;

pub fn routes() -> Vec<Route> {
    let close = Section::Close;
    vec![
        close.get("/close", Access::Read, firm),
        close.get("/companies/{slug}/close/{month}", Access::Read, in_turn(month::show)),
        close.get("/companies/{slug}/close/{month}/workbook", Access::Read, in_turn(month::workbook)),
        close.get("/companies/{slug}/close/{month}/csv", Access::Read, in_turn(month::csv)),
        close.get("/companies/{slug}/close/{month}/sign", Access::Write, in_turn(month::preview)),
        close
            .post("/companies/{slug}/close/{month}/sign", Access::Write, in_turn(sign_off))
            .or_show(in_turn(month::preview)),
        close.post("/companies/{slug}/close/{month}/reconcile", Access::Write, reconcile),
        close.post("/companies/{slug}/close/{month}/reopen", Access::Admin, reopen).or_show(in_turn(month::show)),
    ]
}

/// For a handler that makes a month's report, which is held in memory whole.
pub(super) fn in_turn(
    handler: fn(&RequestContext) -> ActionResult<Reply>,
) -> impl Fn(&RequestContext) -> ActionResult<Reply> {
    move |context| {
        let _turn = heavy::take_turn();
        handler(context)
    }
}

/// In the order in which they are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    NeedsWork,
    Balanced,
    SignedOff,
}

struct CompanyMonth<'a> {
    company: &'a Arc<Company>,
    status: MonthStatus,
    figures: Option<Figures>,
}

#[derive(Template)]
#[template(path = "close/firm.html")]
struct FirmPage<'a> {
    context: &'a RequestContext,
    month: Month,
    months: Vec<(String, String)>,
    days_left: i32,
    rows: Vec<CompanyMonth<'a>>,
}

impl FirmPage<'_> {
    fn count(&self, stage: Stage) -> usize {
        self.rows.iter().filter(|row| row.stage() == stage).count()
    }
}

impl CompanyMonth<'_> {
    fn stage(&self) -> Stage {
        if !self.status.balanced {
            return Stage::NeedsWork;
        }
        if self.status.sign_off.is_some() { Stage::SignedOff } else { Stage::Balanced }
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
fn firm(context: &RequestContext) -> ActionResult<Reply> {
    let current = Month::of(context.today());
    let mut companies = context.companies();
    companies.retain(|company| !company.is_archived);
    let has_a_past = companies.iter().any(|company| company.policy().start_date < current.first_day());
    let month = match context.query.given("month") {
        Some(typed) => typed.parse().or(Err(NotFound))?,
        None if has_a_past => current.plus(-1),
        None => current,
    };
    let mut rows = Vec::new();
    context.read(|db| {
        for company in companies {
            if close::months(db, company)?.contains(&month) {
                let figures = closings::last_figures(db, company.id, month)?;
                rows.push(CompanyMonth { company, status: MonthStatus::of(db, company, month)?, figures });
            }
        }
        Ok(())
    })?;
    rows.sort_by_key(CompanyMonth::stage);
    let months = (0..MAX_MONTHS_OFFERED)
        .map(|back| current.plus(-back))
        .map(|month| (month.to_string(), context.month(month)))
        .collect();
    let days_left = (month.reporting_date() - context.today()).get_days();
    context.page(&context.t("nav-close"), &FirmPage { context, month, months, days_left, rows })
}

/// The one in the address, which must be one that the company has.
fn chosen_month(context: &RequestContext) -> ActionResult<Month> {
    let months = context.read(|db| close::months(db, context.company()))?;
    Ok(context.params.parse("month").filter(|month| months.contains(month)).ok_or(NotFound)?)
}

fn reconcile(context: &RequestContext) -> ActionResult<Reply> {
    let month = chosen_month(context)?;
    actions::close::reconcile(&context.app, context.actor(), context.company(), Some(month))?;
    Ok(Reply::done(&path(context.company(), month), "reconciling"))
}

fn sign_off(context: &RequestContext) -> ActionResult<Reply> {
    let month = chosen_month(context)?;
    actions::close::sign_off(
        &context.app,
        context.actor(),
        context.company(),
        month,
        Some(context.form.text("seen")),
        context.form.text("note"),
    )?;
    Ok(Reply::done(&path(context.company(), month), "month_signed_off"))
}

fn reopen(context: &RequestContext) -> ActionResult<Reply> {
    let month = chosen_month(context)?;
    actions::close::reopen(&context.app, context.actor(), context.company(), month)?;
    Ok(Reply::done(&path(context.company(), month), "month_reopened"))
}

//! The month-end close: every company in one table, and what can be done about one company's month.

mod files;
mod fixing;
mod frame;
mod overview;
mod sheet;
mod signing;
mod tabs;

use std::sync::Arc;

use askama::Template;
use jiff::Timestamp;

use super::{Access, Reply, RequestContext, Route, Section};
use crate::actions;
use crate::app::{ActionResult, Company, NotFound};
use crate::close::tables::Topic;
use crate::close::{self, MonthStatus, MonthVerdict, Report};
use crate::fiscal::Cents;
use crate::fiscal::calendar::Month;
use crate::limits::heavy;
use crate::store::Db;
use crate::store::closing::closings::{self, Figures};

const MAX_MONTHS_OFFERED: i32 = 24;

pub fn routes() -> Vec<Route> {
    let close = Section::Close;
    let mut routes = vec![
        close.get("/close", Access::Read, firm),
        close.get("/companies/{slug}/close/{month}", Access::Read, in_turn(overview::show)),
        close.get("/companies/{slug}/close/{month}/payouts/{id}", Access::Read, in_turn(tabs::payout)),
        close.get("/companies/{slug}/close/{month}/workbook", Access::Read, in_turn(files::workbook)),
        close.get("/companies/{slug}/close/{month}/csv", Access::Read, in_turn(files::csv)),
        close.get("/companies/{slug}/close/{month}/sign", Access::Write, in_turn(signing::preview)),
        close
            .post("/companies/{slug}/close/{month}/sign", Access::Write, in_turn(signing::sign_off))
            .or_show(in_turn(signing::preview)),
        close.post("/companies/{slug}/close/{month}/reconcile", Access::Write, reconcile),
        close.get("/companies/{slug}/close/{month}/reopen", Access::Admin, signing::ask_to_reopen),
        close
            .post("/companies/{slug}/close/{month}/reopen", Access::Admin, signing::reopen)
            .or_show(signing::ask_to_reopen),
    ];
    for tab in frame::TABS.iter().filter(|tab| !tab.topics.is_empty()) {
        routes.push(close.get(tab.route, Access::Read, in_turn(tabs::show)));
    }
    routes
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
    /// When the figures were worked out, if they may have changed since.
    as_of: Option<Timestamp>,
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

impl<'a> CompanyMonth<'a> {
    /// Working out every company's figures would be slow, so saved ones are used while they hold.
    /// Those of the month under way never hold for long, and are shown with their time.
    fn of(db: &Db, company: &'a Arc<Company>, month: Month) -> anyhow::Result<Self> {
        let status = MonthStatus::of(db, company, month)?;
        let mut as_of = None;
        let figures = match (&status.sign_off, closings::last_figures(db, company.id, month)?) {
            (Some(signed), _) => Some(signed.figures.clone()),
            (None, Some(saved)) if !status.ended => {
                as_of = status.provider.read_at;
                Some(saved.figures)
            }
            (None, Some(saved)) if saved.is_outdated => Some(Report::figures_of(db, company, month)?),
            (None, saved) => saved.map(|saved| saved.figures),
        };
        Ok(Self { company, status, figures, as_of })
    }

    fn stage(&self) -> Stage {
        if !self.status.balanced {
            return Stage::NeedsWork;
        }
        if self.status.sign_off.is_some() { Stage::SignedOff } else { Stage::Balanced }
    }

    fn tax(&self) -> Option<Cents> {
        self.figures.as_ref().map(Figures::vat_in_portugal)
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
                rows.push(CompanyMonth::of(db, company, month)?);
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

/// That month's report, with only what these tables need.
fn report_for(context: &RequestContext, topics: &[Topic]) -> ActionResult<Report> {
    let month = chosen_month(context)?;
    context.read(|db| Report::for_topics(db, context.company(), month, topics))
}

fn reconcile(context: &RequestContext) -> ActionResult<Reply> {
    let month = chosen_month(context)?;
    actions::close::reconcile(&context.app, context.actor(), context.company(), Some(month))?;
    Ok(Reply::redirect(&format!("{}?{}=on", path(context.company(), month), overview::READING)))
}

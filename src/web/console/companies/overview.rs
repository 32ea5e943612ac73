//! How the companies are doing: all of them in a table, and each on a page.

use std::sync::Arc;

use askama::Template;
use jiff::Timestamp;
use jiff::civil::Date;

use super::chart::{Chart, Charts};
use super::owners::Owners;
use super::problem_rows::ProblemRow;
use super::thresholds::Thresholds;
use super::{document_summary, series_summary, tasks};
use crate::actions::fix::{Fix, Step};
use crate::actions::{companies, drafts, findings, release};
use crate::app::{ActionResult, Company};
use crate::fiscal::calendar::Month;
use crate::store::Db;
use crate::store::billing::events::{self, DeliveryCount};
use crate::store::firm::setup;
use crate::store::review::worklist::{Group, Topic};
use crate::store::views::activity;
use crate::web::console::format::Badge;
use crate::web::console::queue::review;
use crate::web::console::queue::selection::{MAX_AT_ONCE, ticked};
use crate::web::console::{Access, Reply, RequestContext, RestsOn, Route, Section};

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies", Access::Read, list),
        section.post("/search/companies", Access::Read, |context| context.redirect_to_results("/companies", &[])),
        section.get("/companies/{slug}", Access::Read, show),
        section.post("/companies/{slug}/pause", Access::Write, pause).or_show(show),
        section.post("/companies/{slug}/try-now", Access::Write, try_now).or_show(show),
        section.post("/companies/{slug}/release", Access::Write, release).or_show(show).rests_on(RestsOn::Preview),
    ]
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Health {
    Archived,
    SettingUp,
    Paused,
    Blocked,
    StartsLater,
    Attention,
    Well,
}

struct Summary<'a> {
    company: &'a Arc<Company>,
    health: Health,
    open: i64,
    last_event: Option<Timestamp>,
    chart: Chart,
}

impl<'a> Summary<'a> {
    fn read(
        context: &RequestContext,
        db: &Db,
        company: &'a Arc<Company>,
        groups: &[Group],
        charts: &Charts,
    ) -> anyhow::Result<Self> {
        let own = || groups.iter().filter(|group| group.company_id == company.id);
        let open = own().map(|group| group.count).sum();
        let health = if company.is_archived {
            Health::Archived
        } else if company.settings.active {
            let has_problem = own().any(|group| matches!(group.topic, Topic::Problem(_)))
                || groups.iter().any(Group::stops_the_server);
            if has_problem {
                Health::Blocked
            } else if company.policy().start_date > company.today() {
                Health::StartsLater
            } else if open > 0 || drafts::any_waiting(db, company)? {
                Health::Attention
            } else {
                Health::Well
            }
        } else if setup::was_ever_active(db, company.id)? {
            Health::Paused
        } else {
            Health::SettingUp
        };
        let last_event = activity::last_event(db, company.id)?;
        Ok(Self { company, health, open, last_event, chart: charts.of(context, company.id) })
    }

    fn badge(&self, context: &RequestContext) -> Badge {
        let tone = match self.health {
            Health::SettingUp => "info",
            Health::Paused | Health::Archived => "plain",
            Health::Blocked => "bad",
            Health::StartsLater | Health::Attention => "warn",
            Health::Well => "good",
        };
        context.badge(tone, format!("health-{}", self.health))
    }

    /// Such as `TOConline · FR, final`.
    fn issuing(&self, context: &RequestContext) -> String {
        let Some(provider) = &self.company.settings.provider else { return String::new() };
        format!("{} · {}", provider.title(), document_summary(context, self.company))
    }

    fn last_event(&self, context: &RequestContext) -> String {
        let Some(time) = self.last_event else { return context.t("never") };
        match context.app.now().duration_since(time).as_mins() {
            ..1 => context.t("ago-now"),
            minutes @ ..60 => context.tn("ago-minutes", minutes),
            minutes @ ..1440 => context.tn("ago-hours", minutes / 60),
            minutes => context.tn("ago-days", minutes / 1440),
        }
    }
}

#[derive(Template)]
#[template(path = "companies/list.html")]
struct List<'a> {
    context: &'a RequestContext,
    rows: Vec<Summary<'a>>,
    archived: Vec<&'a Arc<Company>>,
}

fn list(context: &RequestContext) -> ActionResult<Reply> {
    let groups = context.worklist()?;
    let charts = Charts::read(context)?;
    let (archived, in_use): (Vec<_>, Vec<_>) =
        context.sought_companies().into_iter().partition(|company| company.is_archived);
    let rows = context
        .read(|db| in_use.into_iter().map(|company| Summary::read(context, db, company, groups, &charts)).collect())?;
    context.page(&context.t("nav-companies"), &List { context, rows, archived })
}

#[derive(Template)]
#[template(path = "companies/overview.html")]
struct Overview<'a> {
    context: &'a RequestContext,
    summary: Summary<'a>,
    first_day: Date,
    problems: Vec<ProblemRow>,
    groups: Vec<&'a Group>,
    deliveries: Vec<DeliveryCount>,
    owners: Owners,
    series: String,
    tasks: Option<tasks::Tasks>,
    thresholds: Thresholds<'a>,
    last_month: Month,
    drafts: usize,
    /// How many of them the settings would now finalise.
    stranded: usize,
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let company = context.company();
    let groups = context.worklist()?;
    let charts = Charts::read(context)?;
    let summary = context.read(|db| Summary::read(context, db, company, groups, &charts))?;
    let tasks = if summary.health == Health::SettingUp { Some(tasks::Tasks::read(context)?) } else { None };
    let is_item = |group: &&Group| group.company_id == company.id && !matches!(group.topic, Topic::Problem(_));
    let page = context.read(|db| {
        let drafts = drafts::waiting(db, company)?;
        Ok(Overview {
            drafts: drafts.len(),
            stranded: drafts.iter().filter(|draft| company.finalises(draft.sale.live)).count(),
            context,
            summary,
            tasks,
            first_day: charts.first_day,
            problems: ProblemRow::of(db, company.id)?,
            groups: groups.iter().filter(is_item).collect(),
            deliveries: events::ignored_deliveries(db, company.id)?,
            owners: Owners::read(db, company.id)?,
            series: series_summary(company),
            thresholds: Thresholds::read(context, db)?,
            last_month: Month::of(company.today()).plus(-1),
        })
    })?;
    context.page(&company.settings.name, &page)
}

fn pause(context: &RequestContext) -> ActionResult<Reply> {
    companies::pause(&context.app, context.actor(), context.company())?;
    Ok(Reply::done(&context.own(""), "paused"))
}

fn try_now(context: &RequestContext) -> ActionResult<Reply> {
    findings::try_now(&context.app, context.actor(), context.company().id)?;
    Ok(Reply::done(&context.own(""), "trying_again"))
}

fn release(context: &RequestContext) -> ActionResult<Reply> {
    let items = if context.is_confirmed() {
        ticked(context)?
    } else {
        let sales = release::releasable(&context.app, context.company(), &*context.company().catalog()?)?;
        sales.iter().take(MAX_AT_ONCE as usize).map(|sale| (sale.id, sale.version)).collect()
    };
    review::submit_fix(context, &items, &context.own(""), |_| Ok(Fix { setting: None, step: Step::Retry }))
}

//! How the companies are doing: all of them in a table, and each on a page.

use std::sync::Arc;

use askama::Template;
use jiff::Timestamp;
use jiff::civil::Date;

use super::chart::{Chart, Charts};
use super::{document_summary, series_summary, tasks};
use crate::actions::{companies, findings, release};
use crate::app::{ActionResult, Company};
use crate::fiscal::calendar::Month;
use crate::store::billing::events::{self, DeliveryCount};
use crate::store::firm::setup;
use crate::store::review::problems;
use crate::store::review::worklist::{Group, Topic};
use crate::store::views::activity;
use crate::store::{self, CompanyId, Db};
use crate::web::console::format::Badge;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies", Access::Read, list),
        section.get("/companies/{slug}", Access::Read, show),
        section.post("/companies/{slug}/pause", Access::Write, pause).or_show(show),
        section.post("/companies/{slug}/try-now", Access::Write, try_now).or_show(show),
        section.post("/companies/{slug}/release", Access::Write, release).or_show(show),
    ]
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Health {
    SettingUp,
    Paused,
    Blocked,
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
        v: &RequestContext,
        db: &Db,
        company: &'a Arc<Company>,
        groups: &[Group],
        charts: &Charts,
    ) -> anyhow::Result<Self> {
        let own = || groups.iter().filter(|group| group.company_id == company.id);
        let open = own().map(|group| group.count).sum();
        let health = match company.settings.active {
            false if setup::was_ever_active(db, company.id)? => Health::Paused,
            false => Health::SettingUp,
            true if own().any(|group| matches!(group.topic, Topic::Problem(_))) => Health::Blocked,
            true if open > 0 => Health::Attention,
            true => Health::Well,
        };
        let last_event = activity::last_event(db, company.id)?;
        Ok(Self { company, health, open, last_event, chart: charts.of(v, company.id) })
    }

    fn badge(&self, v: &RequestContext) -> Badge {
        let tone = match self.health {
            Health::SettingUp => "info",
            Health::Paused => "plain",
            Health::Blocked => "bad",
            Health::Attention => "warn",
            Health::Well => "good",
        };
        v.badge(tone, format!("health-{}", self.health))
    }

    /// Such as `TOConline · FR, final`.
    fn issuing(&self, v: &RequestContext) -> String {
        let provider = self.company.settings.provider.as_ref();
        provider.map(|it| format!("{} · {}", it.title(), document_summary(v, self.company))).unwrap_or_default()
    }

    fn last_event(&self, v: &RequestContext) -> String {
        let Some(time) = self.last_event else { return v.t("never") };
        match v.app.now().duration_since(time).as_mins() {
            ..1 => v.t("ago-now"),
            minutes @ ..60 => v.tn("ago-minutes", minutes),
            minutes @ ..1440 => v.tn("ago-hours", minutes / 60),
            minutes => v.tn("ago-days", minutes / 1440),
        }
    }
}

#[derive(Template)]
#[template(path = "companies/list.html")]
struct List<'a> {
    v: &'a RequestContext,
    rows: Vec<Summary<'a>>,
}

fn list(v: &RequestContext) -> ActionResult<Reply> {
    let groups = v.worklist()?;
    let charts = Charts::read(v)?;
    let rows = v.read(|db| v.companies().into_iter().map(|it| Summary::read(v, db, it, groups, &charts)).collect())?;
    v.page(&v.t("nav-companies"), &List { v, rows })
}

struct Trouble {
    topic: Topic,
    since: Timestamp,
    detail: String,
}

/// Whose accounts the credentials open, as last told.
pub(super) struct Owners {
    pub stripe: Option<String>,
    pub provider: Option<String>,
}

impl Owners {
    pub fn read(db: &Db, company: CompanyId) -> anyhow::Result<Self> {
        let accounts = store::firm::companies::accounts(db, company)?;
        let stripe = |id: String| {
            anyhow::Ok(setup::account_name(db, &id)?.map_or_else(|| id.clone(), |name| format!("{name} ({id})")))
        };
        // Its id starts with the provider, which the pages name anyway.
        let provider = |id: String| {
            let address = || id.split_once(':').map_or(id.as_str(), |(_, rest)| rest).to_owned();
            anyhow::Ok(setup::account_name(db, &id)?.unwrap_or_else(address))
        };
        Ok(Self {
            stripe: accounts.stripe.map(stripe).transpose()?,
            provider: accounts.provider.map(provider).transpose()?,
        })
    }
}

#[derive(Template)]
#[template(path = "companies/overview.html")]
struct Overview<'a> {
    v: &'a RequestContext,
    summary: Summary<'a>,
    first_day: Date,
    troubles: Vec<Trouble>,
    groups: Vec<&'a Group>,
    deliveries: Vec<DeliveryCount>,
    owners: Owners,
    series: String,
    tasks: Option<tasks::Tasks>,
    last_month: Month,
}

fn show(v: &RequestContext) -> ActionResult<Reply> {
    let company = v.company();
    let groups = v.worklist()?;
    let charts = Charts::read(v)?;
    let summary = v.read(|db| Summary::read(v, db, company, groups, &charts))?;
    let tasks = (summary.health == Health::SettingUp).then(|| tasks::Tasks::read(v)).transpose()?;
    let is_item = |group: &&Group| group.company_id == company.id && !matches!(group.topic, Topic::Problem(_));
    let page = v.read(|db| {
        let trouble = |it: problems::Problem| {
            let detail = problems::detail(db, it.id)?.unwrap_or_default();
            Ok(Trouble { topic: Topic::Problem(it.code), since: it.since, detail })
        };
        let own = problems::all(db)?.into_iter().filter(|problem| problem.company_id == company.id);
        Ok(Overview {
            v,
            summary,
            tasks,
            first_day: charts.first_day,
            troubles: own.map(trouble).collect::<anyhow::Result<_>>()?,
            groups: groups.iter().filter(is_item).collect(),
            deliveries: events::ignored_deliveries(db, company.id)?,
            owners: Owners::read(db, company.id)?,
            series: series_summary(company),
            last_month: Month::of(company.today()).plus(-1),
        })
    })?;
    v.page(&company.settings.name, &page)
}

fn pause(v: &RequestContext) -> ActionResult<Reply> {
    companies::pause(&v.app, v.actor(), v.company())?;
    Ok(Reply::done(&v.own(""), "paused"))
}

fn try_now(v: &RequestContext) -> ActionResult<Reply> {
    findings::try_now(&v.app, v.actor(), v.company().id)?;
    Ok(Reply::done(&v.own(""), "trying_again"))
}

fn release(v: &RequestContext) -> ActionResult<Reply> {
    Ok(Reply::done_for(release::release(&v.app, v.actor(), v.company())?, &v.own(""), "sales_released"))
}

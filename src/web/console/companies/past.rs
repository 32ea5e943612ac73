//! The audit of a company's past: starting it, its progress, and what it found.

use askama::Template;
use jiff::civil::Date;

use super::in_field;
use crate::actions::history::{self as action, Period, report};
use crate::app::{ActionResult, NotFound};
use crate::fiscal::calendar::parse_date;
use crate::store::history::entries::{self, EntryRow, Sum, Topic};
use crate::store::history::inputs::{self, Progress};
use crate::store::history::{self, History, Stage};
use crate::stripe::dashboard_url;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

pub(super) const PAGE: &str = "/history";
const REFRESH_SECONDS: u32 = 2;
const PAGE_SIZE: usize = 100;
const WORKBOOK: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/history", Access::Read, show),
        section.post("/companies/{slug}/history", Access::Write, start).with_files().or_show(show),
        section.post("/companies/{slug}/history/resume", Access::Write, resume).or_show(show),
        section.post("/companies/{slug}/history/stop", Access::Write, stop),
        section.get("/companies/{slug}/history/workbook", Access::Read, workbook),
        section.get("/companies/{slug}/history/list", Access::Read, list),
    ]
}

#[derive(Template)]
#[template(path = "history/running.html")]
struct Running<'a> {
    context: &'a RequestContext,
    history: History,
    progress: Progress,
}

#[derive(Template)]
#[template(path = "history/summary.html")]
struct Summary<'a> {
    context: &'a RequestContext,
    history: Option<History>,
    sums: Vec<Sum>,
    caveats: Vec<String>,
    /// Links and sales that are still to be done, and those that could not be.
    requests: i64,
    obstacles: i64,
    /// What the form offers.
    period: Period,
    sources: Vec<(String, String)>,
}

impl Summary<'_> {
    fn tone(&self, sum: &Sum) -> &'static str {
        match sum.topic {
            _ if sum.count == 0 => "plain",
            Topic::Matched => "good",
            Topic::Probable | Topic::WithoutPayment => "info",
            Topic::Differs | Topic::Uncredited => "warn",
            Topic::Missing | Topic::Duplicated => "bad",
        }
    }
}

#[derive(Template)]
#[template(path = "history/list.html")]
struct List<'a> {
    context: &'a RequestContext,
    history: History,
    topic: Topic,
    rows: Vec<EntryRow>,
    older: Option<String>,
    /// Whether the page offers to link, or to issue.
    can_act: bool,
}

impl List<'_> {
    /// Its own page once there is a record of it, and until then Stripe's.
    fn sale_url(&self, row: &EntryRow, id: &str) -> String {
        match row.status {
            Some(_) => self.context.own(format!("/sales/{id}")),
            None => dashboard_url(id, self.context.company().live != Some(false)),
        }
    }

    fn is_ticked(&self, row: &EntryRow) -> bool {
        self.context.form.all("item").contains(&row.id.to_string().as_str())
    }

    fn why(&self, row: &EntryRow) -> String {
        report::say_why(&row.entry.why, self.context.language)
    }
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let company = context.company();
    let title = context.t("tab-past");
    let mut history = context.read(|db| history::get(db, company.id))?;
    if let Some(history) = history.take_if(|history| history.is_running()) {
        let progress = context.read(|db| inputs::progress(db, company.id))?;
        return Ok(context.page(&title, &Running { context, history, progress })?.refreshing(REFRESH_SECONDS));
    }
    let (sums, requests, obstacles) = context.read(|db| {
        let requests = entries::count_requests(db, company.id)?;
        Ok((entries::sums(db, company.id)?, requests, entries::count_obstacles(db, company.id)?))
    })?;
    let sources: &[&str] = if company.provider().is_ok() { &["provider", "files"] } else { &["files"] };
    let page = Summary {
        context,
        caveats: history.iter().flat_map(|history| report::caveats(history, &sums, context.language)).collect(),
        period: history.as_ref().map_or(Period::usual(company), |last| Period { from: last.from, to: last.to }),
        sources: context.options("past-source", sources),
        history,
        sums,
        requests,
        obstacles,
    };
    let reply = context.page(&title, &page)?;
    Ok(if requests > 0 && !context.is_post { reply.refreshing(REFRESH_SECONDS) } else { reply })
}

fn day(context: &RequestContext, field: &str) -> ActionResult<Date> {
    in_field(field, parse_date(context.form.text(field)))
}

fn start(context: &RequestContext) -> ActionResult<Reply> {
    let (app, actor, company) = (&context.app, context.actor(), context.company());
    let period = Period { from: day(context, "from")?, to: day(context, "to")? };
    // Files that were sent are meant to be used, whichever choice is ticked.
    if context.form.text("source") == "provider" && context.uploads().is_err() {
        action::start(app, actor, company, period)?;
    } else {
        let uploads = in_field("file", context.uploads())?;
        let files = uploads.iter().map(|upload| (upload.name.clone(), upload.content.reader())).collect();
        action::start_with_files(app, actor, company, period, files)?;
    }
    Ok(Reply::redirect(&context.own(PAGE)))
}

fn resume(context: &RequestContext) -> ActionResult<Reply> {
    action::resume(&context.app, context.company())?;
    Ok(Reply::redirect(&context.own(PAGE)))
}

fn stop(context: &RequestContext) -> ActionResult<Reply> {
    action::stop(&context.app, context.actor(), context.company())?;
    Ok(Reply::redirect(&context.own(PAGE)))
}

fn finished(context: &RequestContext) -> ActionResult<Option<History>> {
    Ok(context.read(|db| history::get(db, context.company().id))?.filter(History::is_finished))
}

fn workbook(context: &RequestContext) -> ActionResult<Reply> {
    let company = context.company();
    let Some(history) = finished(context)? else { return Ok(Reply::redirect(&context.own(PAGE))) };
    let _place = context.start_stream()?;
    let bytes = context.read(|db| report::workbook(db, company, &history, context.language))?;
    Ok(Reply::file(&format!("{}-{}-{}.xlsx", company.settings.slug, history.from, history.to), WORKBOOK, bytes))
}

pub(super) fn topic(context: &RequestContext) -> Result<Topic, NotFound> {
    context.query.parse("topic").ok_or(NotFound)
}

pub(super) fn list(context: &RequestContext) -> ActionResult<Reply> {
    let company = context.company();
    let Some(history) = finished(context)? else { return show(context) };
    let topic = topic(context)?;
    let after = context.query.parse("before").unwrap_or(0);
    let mut rows = context.read(|db| entries::of_topic(db, company.id, topic, after, Some(PAGE_SIZE as u32 + 1)))?;
    let older = context.next_page(&mut rows, PAGE_SIZE, |row| row.id);
    let has_open = rows.iter().any(EntryRow::is_open) || (older.is_some() && topic != Topic::WithoutPayment);
    let can_act = context.can_write() && company.provider().is_ok() && has_open && topic != Topic::Duplicated;
    context.page(&context.name("past-topic", topic), &List { context, history, topic, rows, older, can_act })
}

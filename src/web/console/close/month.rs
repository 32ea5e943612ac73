//! One company's month: its verdict and tables, its files, and the preview of signing it off.

use askama::Template;
use strum::IntoEnumIterator;

use super::sheet::Sheet;
use super::{chosen_month, path, tone};
use crate::actions::close::fingerprint;
use crate::app::{ActionResult, NotFound};
use crate::close::tables::{Table, Topic};
use crate::close::{self, Report};
use crate::fiscal::calendar::Month;
use crate::web::console::{Reply, RequestContext};

const LEADING_TOPICS: [Topic; 4] = [Topic::Differences, Topic::Summary, Topic::Clearing, Topic::Vat];
const MAX_OVERVIEW_ROWS: usize = 12;
const PAGE_SIZE: usize = 100;
const REFRESH_SECONDS: u32 = 5;
const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

#[derive(Template)]
#[template(path = "close/month.html")]
struct MonthPage<'a> {
    context: &'a RequestContext,
    report: &'a Report,
    home: String,
    neighbours: Vec<Month>,
    sheets: Vec<Sheet<'a>>,
    long: Vec<Topic>,
}

#[derive(Template)]
#[template(path = "close/table.html")]
struct TablePage<'a> {
    context: &'a RequestContext,
    report: &'a Report,
    home: String,
    sheet: Sheet<'a>,
    page: usize,
    pages: usize,
}

#[derive(Template)]
#[template(path = "close/sign.html")]
struct SignPage<'a> {
    context: &'a RequestContext,
    report: &'a Report,
    home: String,
    sheets: Vec<Sheet<'a>>,
    seen: String,
}

/// With `?payout=`, narrowed to that payout.
fn report(context: &RequestContext) -> ActionResult<Report> {
    let month = chosen_month(context)?;
    let mut report = context.read(|db| Report::of(db, context.company(), month))?;
    report.payouts.retain(|payout| context.query.given("payout").is_none_or(|id| id == payout.id));
    Ok(report)
}

fn chosen_table(context: &RequestContext, report: &Report) -> ActionResult<Table> {
    Ok(Table::of(report, context.company(), context.query.parse("table").ok_or(NotFound)?, context.language))
}

fn title(context: &RequestContext, report: &Report) -> String {
    format!("{} · {}", context.month(report.month), context.company().settings.name)
}

/// The tables that have rows. Those that stay short whatever the sales are shown whole.
fn sheets<'a>(
    context: &'a RequestContext,
    report: &Report,
    topics: impl Iterator<Item = Topic>,
) -> ActionResult<Vec<Sheet<'a>>> {
    let sheet = |table: Table| {
        let is_whole = matches!(table.topic, Topic::Summary | Topic::Vat | Topic::Clearing);
        Sheet::new(context, report, table, 0..if is_whole { usize::MAX } else { MAX_OVERVIEW_ROWS })
    };
    let tables = topics.map(|topic| Table::of(report, context.company(), topic, context.language));
    tables.filter(|table| !table.rows.is_empty()).map(sheet).collect()
}

pub fn show(context: &RequestContext) -> ActionResult<Reply> {
    let report = &report(context)?;
    let home = path(context.company(), report.month);
    if context.query.given("table").is_some() {
        let table = chosen_table(context, report)?;
        let pages = table.rows.len().div_ceil(PAGE_SIZE).max(1);
        let page = context.query.parse("page").unwrap_or(1).clamp(1, pages);
        let sheet = Sheet::new(context, report, table, (page - 1) * PAGE_SIZE..page * PAGE_SIZE)?;
        return context.page(&title(context, report), &TablePage { context, report, home, sheet, page, pages });
    }
    let mut neighbours = context.read(|db| close::months(db, context.company()))?;
    neighbours.retain(|month| (month.plus(-1)..=month.plus(1)).contains(&report.month));
    let (long, mut short): (Vec<_>, Vec<_>) = Topic::iter().partition(|topic| topic.is_long());
    short.sort_by_key(|topic| LEADING_TOPICS.iter().position(|first| first == topic).unwrap_or(LEADING_TOPICS.len()));
    let sheets = sheets(context, report, short.into_iter())?;
    let page = context.page(&title(context, report), &MonthPage { context, report, home, neighbours, sheets, long })?;
    let is_reading = context.query.text("done") == "reconciling";
    if !is_reading {
        return Ok(page);
    }
    if report.status.stripe.checked && report.status.provider.checked {
        return Ok(Reply::done(&path(context.company(), report.month), "reconciled"));
    }
    Ok(page.refreshing(REFRESH_SECONDS))
}

pub fn preview(context: &RequestContext) -> ActionResult<Reply> {
    let report = &report(context)?;
    let sheets = sheets(context, report, [Topic::Differences, Topic::Summary, Topic::Vat].into_iter())?;
    let home = path(context.company(), report.month);
    let seen = fingerprint(&report.figures);
    context.page(&title(context, report), &SignPage { context, report, home, sheets, seen })
}

pub fn workbook(context: &RequestContext) -> ActionResult<Reply> {
    let report = report(context)?;
    let name = format!("{}-{}.xlsx", report.company, report.month);
    Ok(Reply::file(&name, XLSX, close::workbook::of(&report, context.company(), context.language)?))
}

pub fn csv(context: &RequestContext) -> ActionResult<Reply> {
    let report = report(context)?;
    let mut bytes = Vec::new();
    let table = chosen_table(context, &report)?;
    table.write_csv(&mut bytes)?;
    Ok(Reply::file(
        &format!("{}-{}-{}.csv", report.company, report.month, table.topic),
        "text/csv; charset=utf-8",
        bytes,
    ))
}

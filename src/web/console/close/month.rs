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

const FIRST: [Topic; 4] = [Topic::Differences, Topic::Summary, Topic::Clearing, Topic::Vat];
const ROWS_IN_OVERVIEW: usize = 12;
const ROWS_IN_A_PAGE: usize = 100;
const REFRESH_SECONDS: u32 = 5;
const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

#[derive(Template)]
#[template(path = "close/month.html")]
struct MonthPage<'a> {
    v: &'a RequestContext,
    report: &'a Report,
    home: String,
    neighbours: Vec<Month>,
    sheets: Vec<Sheet<'a>>,
    long: Vec<Topic>,
}

#[derive(Template)]
#[template(path = "close/table.html")]
struct TablePage<'a> {
    v: &'a RequestContext,
    report: &'a Report,
    home: String,
    sheet: Sheet<'a>,
    page: usize,
    pages: usize,
}

#[derive(Template)]
#[template(path = "close/sign.html")]
struct SignPage<'a> {
    v: &'a RequestContext,
    report: &'a Report,
    home: String,
    sheets: Vec<Sheet<'a>>,
    seen: String,
}

/// With `?payout=`, narrowed to that payout.
fn report(v: &RequestContext) -> ActionResult<Report> {
    let month = chosen_month(v)?;
    let mut report = v.read(|db| Report::of(db, v.company(), month))?;
    report.payouts.retain(|payout| v.query.given("payout").is_none_or(|id| id == payout.id));
    Ok(report)
}

fn chosen_table(v: &RequestContext, report: &Report) -> ActionResult<Table> {
    Ok(Table::of(report, v.company(), v.query.parse("table").ok_or(NotFound)?, v.language))
}

fn title(v: &RequestContext, report: &Report) -> String {
    format!("{} · {}", v.month(report.month), v.company().settings.name)
}

/// The tables that have rows. Those that stay short whatever the sales are shown whole.
fn sheets<'a>(
    v: &'a RequestContext,
    report: &Report,
    topics: impl Iterator<Item = Topic>,
) -> ActionResult<Vec<Sheet<'a>>> {
    let sheet = |table: Table| {
        let is_whole = matches!(table.topic, Topic::Summary | Topic::Vat | Topic::Clearing);
        Sheet::new(v, report, table, 0..if is_whole { usize::MAX } else { ROWS_IN_OVERVIEW })
    };
    let tables = topics.map(|topic| Table::of(report, v.company(), topic, v.language));
    tables.filter(|table| !table.rows.is_empty()).map(sheet).collect()
}

pub fn show(v: &RequestContext) -> ActionResult<Reply> {
    let report = &report(v)?;
    let home = path(v.company(), report.month);
    if v.query.given("table").is_some() {
        let table = chosen_table(v, report)?;
        let pages = table.rows.len().div_ceil(ROWS_IN_A_PAGE).max(1);
        let page = v.query.parse("page").unwrap_or(1).clamp(1, pages);
        let sheet = Sheet::new(v, report, table, (page - 1) * ROWS_IN_A_PAGE..page * ROWS_IN_A_PAGE)?;
        return v.page(&title(v, report), &TablePage { v, report, home, sheet, page, pages });
    }
    let mut neighbours = v.read(|db| close::months(db, v.company()))?;
    neighbours.retain(|month| (month.plus(-1)..=month.plus(1)).contains(&report.month));
    let (long, mut short): (Vec<_>, Vec<_>) = Topic::iter().partition(|topic| topic.is_long());
    short.sort_by_key(|topic| FIRST.iter().position(|first| first == topic).unwrap_or(FIRST.len()));
    let sheets = sheets(v, report, short.into_iter())?;
    let page = v.page(&title(v, report), &MonthPage { v, report, home, neighbours, sheets, long })?;
    let is_reading = v.query.text("done") == "reconciling";
    Ok(match report.status.stripe.checked && report.status.provider.checked {
        true if is_reading => Reply::done(&path(v.company(), report.month), "reconciled"),
        false if is_reading => page.refreshing(REFRESH_SECONDS),
        _ => page,
    })
}

pub fn preview(v: &RequestContext) -> ActionResult<Reply> {
    let report = &report(v)?;
    let sheets = sheets(v, report, [Topic::Differences, Topic::Summary, Topic::Vat].into_iter())?;
    let home = path(v.company(), report.month);
    let seen = fingerprint(&report.figures);
    v.page(&title(v, report), &SignPage { v, report, home, sheets, seen })
}

pub fn workbook(v: &RequestContext) -> ActionResult<Reply> {
    let report = report(v)?;
    let name = format!("{}-{}.xlsx", report.company, report.month);
    Ok(Reply::file(&name, XLSX, close::workbook::of(&report, v.company(), v.language)?))
}

pub fn csv(v: &RequestContext) -> ActionResult<Reply> {
    let report = report(v)?;
    let mut bytes = Vec::new();
    let table = chosen_table(v, &report)?;
    table.write_csv(&mut bytes)?;
    Ok(Reply::file(
        &format!("{}-{}-{}.csv", report.company, report.month, table.topic),
        "text/csv; charset=utf-8",
        bytes,
    ))
}

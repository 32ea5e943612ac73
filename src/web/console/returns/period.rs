//! One company's month or quarter: a tab for each return, its tables, the documents behind a figure, and the files.

use askama::Template;
use strum::IntoEnumIterator;

use super::sheet::Sheet;
use super::{chosen_kind, chosen_period, path, report, tab_path, title, tone};
use crate::app::{ActionResult, NotFound};
use crate::close::returns::calendar::DutyState;
use crate::close::returns::tables::{self, ReturnTable, Topic};
use crate::close::returns::{self, Breakdown, Returns, Standing, Warning};
use crate::fiscal::Period;
use crate::fiscal::returns::{ReturnKind, filing_period};
use crate::web::console::{Reply, RequestContext};

const MAX_OVERVIEW_ROWS: usize = 30;
const PAGE_SIZE: usize = 100;
const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

#[derive(Template)]
#[template(path = "returns/period.html")]
struct PeriodPage<'a> {
    context: &'a RequestContext,
    report: &'a Returns,
    home: String,
    kind: ReturnKind,
    kinds: Vec<ReturnKind>,
    /// The neighbouring quarters, and this one with its months.
    periods: Vec<Period>,
    standing: Option<&'a Standing>,
    sheets: Vec<Sheet>,
}

#[derive(Template)]
#[template(path = "returns/table.html")]
struct TablePage<'a> {
    context: &'a RequestContext,
    period: Period,
    back: String,
    csv: String,
    sheet: Sheet,
    page: usize,
    pages: usize,
}

impl PeriodPage<'_> {
    fn tab(&self, kind: &ReturnKind) -> String {
        tab_path(self.context.company(), self.report.period, *kind)
    }

    fn other_period(&self, period: &Period) -> String {
        tab_path(self.context.company(), *period, self.kind)
    }

    fn warnings(&self) -> Vec<Warning> {
        self.report.warnings.iter().copied().filter(|warning| warning.concerns(self.kind)).collect()
    }

    /// The company's own period, when this page's is of the other length.
    fn own_period(&self) -> Option<Period> {
        let own = filing_period(self.context.company().policy(), self.report.period.first_day());
        (self.kind != ReturnKind::Oss && own != self.report.period).then_some(own)
    }

    fn can_mark(&self, standing: &Standing) -> bool {
        match standing.duty.state {
            DutyState::Overdue | DutyState::Incomplete | DutyState::Ready => true,
            DutyState::ToCorrect => self.kind != ReturnKind::Oss,
            DutyState::UnderWay | DutyState::Filed => false,
        }
    }

    fn sales_of_period(&self) -> String {
        let Returns { company, period, .. } = self.report;
        format!("/sales?company={company}&from={}&to={}", period.first_day(), period.last_day())
    }
}

/// The return's corrections and tables, those that have rows.
pub(super) fn sheets(context: &RequestContext, report: &Returns, kind: ReturnKind) -> ActionResult<Vec<Sheet>> {
    let language = context.language;
    let mut tables = Vec::from_iter(report.standing(kind).map(|it| ReturnTable::of_corrections(report, it, language)));
    tables.extend(Topic::of_kind(kind).iter().map(|topic| ReturnTable::of(report, *topic, language)));
    tables.retain(|table| !table.table.rows.is_empty());
    tables.into_iter().map(|table| Sheet::new(context, report.period, table, 0..MAX_OVERVIEW_ROWS)).collect()
}

pub fn show(context: &RequestContext) -> ActionResult<Reply> {
    let period = chosen_period(context)?;
    let kind = chosen_kind(context)?;
    let report = &report(context, period)?;
    let quarter = period.quarter();
    let mut periods = Vec::new();
    let months = quarter.months().map(Period::month);
    for other in [quarter.plus(-1), quarter].into_iter().chain(months).chain([quarter.plus(1)]) {
        if context.read(|db| returns::exists(db, context.company(), other))? {
            periods.push(other);
        }
    }
    let home = path(context.company(), period);
    let kinds = ReturnKind::iter().collect();
    let sheets = sheets(context, report, kind)?;
    let page = PeriodPage { context, report, home, kind, kinds, periods, standing: report.standing(kind), sheets };
    context.page(&title(context, period), &page)
}

/// The table in `?table=`, or the documents of `?figure=`, with the return that it belongs to.
fn chosen_table(context: &RequestContext, period: Period) -> ActionResult<(ReturnTable, ReturnKind)> {
    if let Some(topic) = context.query.parse("table") {
        let kind = ReturnKind::iter().find(|kind| Topic::of_kind(*kind).contains(&topic));
        let table = ReturnTable::of(&report(context, period)?, topic, context.language);
        return Ok((table, kind.unwrap_or(ReturnKind::Periodic)));
    }
    let source = context.query.parse("figure").ok_or(NotFound)?;
    let breakdown = context.read(|db| Breakdown::of(db, context.company(), period, source))?.ok_or(NotFound)?;
    Ok((ReturnTable::of_breakdown(&breakdown, period, context.language), breakdown.figure.kind()))
}

pub fn table(context: &RequestContext) -> ActionResult<Reply> {
    let period = chosen_period(context)?;
    let (table, kind) = chosen_table(context, period)?;
    let pages = table.table.rows.len().div_ceil(PAGE_SIZE).max(1);
    let page = context.query.parse("page").unwrap_or(1).clamp(1, pages);
    let sheet = Sheet::new(context, period, table, (page - 1) * PAGE_SIZE..page * PAGE_SIZE)?;
    let back = tab_path(context.company(), period, kind);
    let csv = context.url_with("page", "").replacen("/table?", "/csv?", 1);
    context.page(&title(context, period), &TablePage { context, period, back, csv, sheet, page, pages })
}

pub fn workbook(context: &RequestContext) -> ActionResult<Reply> {
    let report = report(context, chosen_period(context)?)?;
    let name = format!("{}-{}-iva.xlsx", report.company, report.period);
    Ok(Reply::file(&name, XLSX, tables::workbook(&report, context.company(), context.language)?))
}

pub fn csv(context: &RequestContext) -> ActionResult<Reply> {
    let period = chosen_period(context)?;
    let table = chosen_table(context, period)?.0.table;
    let mut bytes = Vec::new();
    table.write_csv(&mut bytes)?;
    let topic = table.topic.map_or_else(|| "documents".to_owned(), |topic| topic.to_string());
    let name = format!("{}-{period}-{topic}.csv", context.company().settings.slug);
    Ok(Reply::file(&name, "text/csv; charset=utf-8", bytes))
}

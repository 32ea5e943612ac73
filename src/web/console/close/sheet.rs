//! One page of one of the report's tables, with each row linked to where it can be dealt with.

use std::ops::Range;

use askama::Template;
use askama::filters::HtmlSafe;

use super::fixing;
use crate::app::ActionResult;
use crate::close::Report;
use crate::close::tables::{Column, Row, Table, Topic, Value};
use crate::stripe;
use crate::web::console::RequestContext;

const PAGE_SIZE: usize = 100;

#[derive(Template)]
#[template(path = "close/sheet.html")]
pub struct Sheet<'a> {
    context: &'a RequestContext,
    pub table: Table,
    /// The month's own page.
    home: String,
    rows: Vec<Vec<Cell>>,
    totals: Option<Vec<Cell>>,
    /// This page's number and how many there are, for a table that is shown on its own.
    paging: Option<(usize, usize)>,
}

impl HtmlSafe for Sheet<'_> {}

struct Cell {
    text: String,
    class: String,
    href: Option<String>,
    /// Shown in small print under the words that stand for it.
    stripe_id: Option<String>,
}

fn class(column: &Column) -> String {
    let mut class = String::new();
    if column.is_number {
        class.push_str("num ");
    }
    if column.is_minor {
        class.push_str("wide ");
    }
    class
}

impl<'a> Sheet<'a> {
    pub fn first_rows(context: &'a RequestContext, report: &Report, table: Table, count: usize) -> ActionResult<Self> {
        Self::new(context, report, table, 0..count)
    }

    /// The page that `?page=` asks for.
    pub fn paged(context: &'a RequestContext, report: &Report, topic: Topic) -> ActionResult<Self> {
        let table = Table::of(report, context.company(), topic, context.language);
        let pages = table.rows.len().div_ceil(PAGE_SIZE).max(1);
        let page = context.query.parse("page").unwrap_or(1).clamp(1, pages);
        let sheet = Self::new(context, report, table, (page - 1) * PAGE_SIZE..page * PAGE_SIZE)?;
        Ok(Self { paging: Some((page, pages)), ..sheet })
    }

    fn new(context: &'a RequestContext, report: &Report, table: Table, range: Range<usize>) -> ActionResult<Self> {
        let home = super::path(context.company(), report.month);
        let mut sheet = Self { context, table, home, rows: Vec::new(), totals: None, paging: None };
        for (index, row) in sheet.table.rows.iter().enumerate().take(range.end).skip(range.start) {
            let cells = sheet.cells(&row.values, sheet.link(report, index, row)?, sheet.label(report, index, row)?);
            sheet.rows.push(cells);
        }
        sheet.totals = sheet.table.totals.as_ref().map(|totals| sheet.cells(totals, None, None));
        Ok(sheet)
    }

    pub fn is_slim(&self) -> bool {
        self.table.shown(&self.table.columns).count() == 2
    }

    pub fn pairs_with(&self, other: &Self) -> bool {
        self.is_slim() && other.is_slim()
    }

    fn link(&self, report: &Report, index: usize, row: &Row) -> ActionResult<Option<String>> {
        let context = self.context;
        Ok(match (self.table.topic, row.sale) {
            (Topic::Differences, _) => Some(fixing::fix_url(context, report.month, &report.status.differences[index])?),
            (Topic::Payouts, _) => Some(format!("{}/payouts/{}", self.home, report.payouts[index].id)),
            (_, Some(sale)) => Some(fixing::sale_url(context, report.month, sale)?),
            (_, None) => None,
        })
    }

    /// What a person would call the row, in place of its Stripe id.
    fn label(&self, report: &Report, index: usize, row: &Row) -> ActionResult<Option<String>> {
        let context = self.context;
        if self.table.topic == Topic::Payouts {
            return Ok(Some(context.t1("close-payout-of", "day", context.day(report.payouts[index].day))));
        }
        row.sale.map(|sale| context.sold_in(sale)).transpose()
    }

    fn cells(&self, values: &[Value], mut link: Option<String>, mut label: Option<String>) -> Vec<Cell> {
        let context = self.context;
        let table = &self.table;
        let cell = |(value, column): (&Value, &Column)| {
            let text = context.value(value);
            let is_id = matches!(value, Value::Id(_));
            // The row's first id carries its link.
            let href = if is_id { link.take() } else { None };
            if is_stripe_id(&text) {
                let class = class(column) + "named";
                return match label.take() {
                    Some(label) => Cell { href, text: with_kind(context, &text, label), stripe_id: Some(text), class },
                    None => Cell { href, text, stripe_id: None, class: class + " wrap" },
                };
            }
            let class = match value {
                // Words among numbers must be free to wrap.
                Value::Text(_) if column.is_number => "right".to_owned(),
                Value::Day(_) | Value::Id(_) => class(column) + "nowrap",
                _ => class(column),
            };
            Cell { href, text, stripe_id: None, class }
        };
        table.shown(values).zip(table.shown(&table.columns)).map(cell).collect()
    }
}

fn is_stripe_id(text: &str) -> bool {
    text.contains('_') && !text.contains(' ')
}

/// A refund's row would otherwise read as its sale's.
fn with_kind(context: &RequestContext, id: &str, label: String) -> String {
    if stripe::is_refund(id) { context.t1("close-refund-of", "sold", label) } else { label }
}

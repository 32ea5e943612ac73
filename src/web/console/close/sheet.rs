//! One page of one of the report's tables, with each row linked to where it can be dealt with.

use std::ops::Range;

use askama::Template;
use askama::filters::HtmlSafe;

use crate::app::ActionResult;
use crate::close::Report;
use crate::close::tables::{Column, Row, Table, Topic, Value};
use crate::store::billing::sales;
use crate::stripe;
use crate::web::console::RequestContext;

#[derive(Template)]
#[template(path = "close/sheet.html")]
pub struct Sheet<'a> {
    context: &'a RequestContext,
    pub table: Table,
    /// The month's own page.
    home: String,
    rows: Vec<Vec<Cell>>,
    totals: Option<Vec<Cell>>,
}

impl HtmlSafe for Sheet<'_> {}

struct Cell {
    text: String,
    class: String,
    href: Option<String>,
    is_stripe_id: bool,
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
    pub fn new(context: &'a RequestContext, report: &Report, table: Table, range: Range<usize>) -> ActionResult<Self> {
        let home = super::path(context.company(), report.month);
        let mut sheet = Self { context, table, home, rows: Vec::new(), totals: None };
        for row in sheet.table.rows.iter().take(range.end).skip(range.start) {
            let cells = sheet.cells(&row.values, sheet.link(row)?);
            sheet.rows.push(cells);
        }
        sheet.totals = sheet.table.totals.as_ref().map(|totals| sheet.cells(totals, None));
        Ok(sheet)
    }

    pub fn pairs_with(&self, other: &Self) -> bool {
        [self, other].iter().all(|sheet| sheet.table.shown(&sheet.table.columns).count() == 2)
    }

    fn link(&self, row: &Row) -> ActionResult<Option<String>> {
        let slug = &self.context.company().settings.slug;
        Ok(match (row.sale, self.table.topic, &row.values[..]) {
            (Some(_), Topic::Differences, [_, Value::Id(id), ..]) if stripe::is_refund(id) => {
                Some(format!("/companies/{slug}/refunds/{id}"))
            }
            (Some(sale), ..) => {
                Some(format!("/companies/{slug}/sales/{}", self.context.read(|db| sales::get(db, sale))?.stripe_id))
            }
            (None, Topic::Payouts, [Value::Id(id), ..]) => {
                Some(format!("{}?table=payout-lines&payout={id}", self.home))
            }
            (None, Topic::Differences, _) => Some(format!("/?company={slug}")),
            _ => None,
        })
    }

    fn cells(&self, values: &[Value], mut link: Option<String>) -> Vec<Cell> {
        let context = self.context;
        let table = &self.table;
        let cell = |(value, column): (&Value, &Column)| {
            let text = context.value(value);
            let is_id = matches!(value, Value::Id(_));
            let is_stripe_id = text.contains('_') && !text.contains(' ');
            let is_short = matches!(value, Value::Day(_)) || (is_id && !is_stripe_id);
            let class = match value {
                // Words among numbers must be free to wrap.
                Value::Text(_) if column.is_number => "right".to_owned(),
                _ => class(column) + if is_short { "nowrap" } else { "" },
            };
            // The row's first id carries its link.
            let href = if is_id { link.take() } else { None };
            Cell { href, is_stripe_id, text, class }
        };
        table.shown(values).zip(table.shown(&table.columns)).map(cell).collect()
    }
}

//! One page of a return's table, with each figure linked to its documents and each document to its sale.

use std::ops::Range;

use askama::Template;
use askama::filters::HtmlSafe;

use crate::app::ActionResult;
use crate::close::returns::tables::{ReturnTable, Topic};
use crate::close::tables::{Column, Table, Value};
use crate::fiscal::Period;
use crate::store::billing::sales;
use crate::web::console::RequestContext;

#[derive(Template)]
#[template(path = "returns/sheet.html")]
pub struct Sheet {
    pub table: Table<Option<Topic>>,
    pub rows: Vec<Vec<Cell>>,
    totals: Option<Vec<Cell>>,
}

impl HtmlSafe for Sheet {}

pub struct Cell {
    text: String,
    class: String,
    href: Option<String>,
}

fn class(column: &Column) -> String {
    let classes = [(column.is_number, "num"), (column.is_minor, "wide")];
    classes.iter().filter(|(applies, _)| *applies).map(|(_, name)| *name).collect::<Vec<_>>().join(" ")
}

impl Sheet {
    pub fn new(
        context: &RequestContext,
        period: Period,
        table: ReturnTable,
        range: Range<usize>,
    ) -> ActionResult<Self> {
        let ReturnTable { table, sources } = table;
        let company = context.company();
        // The amount that a phone shows too.
        let columns: Vec<&Column> = table.shown(&table.columns).collect();
        let amount = columns.iter().rposition(|column| column.is_number && !column.is_minor).unwrap_or(0);
        let mut rows = Vec::new();
        for (row, source) in table.rows.iter().zip(sources).take(range.end).skip(range.start) {
            let mut cells = cells(context, &table, &row.values);
            cells[amount].href = source.map(|source| format!("{}/table?figure={source}", super::path(company, period)));
            if let Some(sale) = row.sale {
                let id = context.read(|db| sales::get(db, sale))?.stripe_id;
                cells[0].href = Some(format!("/companies/{}/sales/{id}", company.settings.slug));
            }
            rows.push(cells);
        }
        let totals = table.totals.as_ref().map(|totals| cells(context, &table, totals));
        Ok(Self { table, rows, totals })
    }
}

fn cells(context: &RequestContext, table: &Table<Option<Topic>>, values: &[Value]) -> Vec<Cell> {
    let pairs = table.shown(values).zip(table.shown(&table.columns));
    pairs.map(|(value, column)| Cell { text: context.value(value), class: class(column), href: None }).collect()
}

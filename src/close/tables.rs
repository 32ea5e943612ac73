//! A month's report as tables in a person's language, which the console, the terminal and the files all draw from.

use std::io::Write;

use anyhow::Result;
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::columns::ColumnSpec;
pub use super::topic::Topic;
use crate::fiscal::Cents;
use crate::spreadsheet::{Cell, Csv};
use crate::store::SaleId;
use crate::words::{Args, Language};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Text(String),
    /// A Stripe id or a document's number: what names the row.
    Id(String),
    Euros(Cents),
    Money(Cents, String),
    /// A percentage.
    Rate(Decimal),
    Day(Date),
    Empty,
}

pub struct Column {
    pub title: String,
    pub is_number: bool,
    /// Can be left out of a narrow screen.
    pub is_minor: bool,
    /// Repeats what a screen shows in another way.
    pub is_for_files: bool,
}

pub struct Row {
    pub values: Vec<Value>,
    pub sale: Option<SaleId>,
}

pub struct Table<T = Topic> {
    pub topic: T,
    pub title: String,
    pub about: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub totals: Option<Vec<Value>>,
}

impl Column {
    pub(super) fn of(spec: &ColumnSpec, title: String) -> Self {
        Self { title, is_number: spec.is_number, is_minor: spec.is_minor, is_for_files: spec.is_for_files }
    }
}

impl Value {
    pub fn cell(&self) -> Cell {
        match self {
            Self::Text(text) | Self::Id(text) => Cell::text(text),
            Self::Euros(cents) => Cell::amount(*cents, "eur"),
            Self::Money(amount, currency) => Cell::amount(*amount, currency),
            Self::Rate(rate) => Cell::Number(*rate),
            Self::Day(day) => Cell::Day(*day),
            Self::Empty => Cell::Empty,
        }
    }
}

impl<K> Table<K> {
    /// Those of a row's values, or of the columns, that a screen shows.
    pub fn shown<'a, T>(&'a self, row: &'a [T]) -> impl Iterator<Item = &'a T> {
        row.iter().zip(&self.columns).filter(|(_, column)| !column.is_for_files).map(|(item, _)| item)
    }

    /// One heading and the rows, without the totals, which an import would take for data.
    pub fn write_csv(&self, out: impl Write) -> Result<()> {
        let mut csv = Csv::new(out)?;
        csv.row(self.columns.iter().map(|column| Cell::text(&column.title)))?;
        for row in &self.rows {
            csv.row(row.values.iter().map(Value::cell))?;
        }
        csv.finish()
    }
}

/// `None` for a table that has no column with a total, a single row, or several currencies to add up.
pub(super) fn totals(specs: &[ColumnSpec], rows: &[Row], language: Language) -> Option<Vec<Value>> {
    if rows.len() < 2 || !specs.iter().any(|spec| spec.has_total) {
        return None;
    }
    let mut totals = vec![Value::Empty; specs.len()];
    for (index, spec) in specs.iter().enumerate() {
        if spec.has_total {
            totals[index] = sum_of_column(rows, index)?;
        }
    }
    let label = specs.iter().position(ColumnSpec::can_label_totals).unwrap_or(0);
    totals[label] = Value::Text(language.say("close-total", &Args::new()));
    Some(totals)
}

fn sum_of_column(rows: &[Row], index: usize) -> Option<Value> {
    let mut sum = Cents::ZERO;
    let mut unit = None;
    for row in rows {
        match &row.values[index] {
            Value::Euros(cents) => sum += *cents,
            Value::Money(amount, currency) => {
                if *unit.get_or_insert(currency) != currency {
                    return None;
                }
                sum += *amount;
            }
            _ => {}
        }
    }
    Some(unit.map_or(Value::Euros(sum), |currency| Value::Money(sum, currency.clone())))
}

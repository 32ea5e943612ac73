//! A month's report as tables in a person's language, which the console, the terminal and the files all draw from.

use std::collections::HashMap;
use std::io::Write;

use anyhow::Result;
use jiff::civil::Date;
use rust_decimal::Decimal;
use strum::IntoEnumIterator;

use super::rows::Rows;
use super::{Outcome, Report};
use crate::app::Company;
use crate::fiscal::Cents;
use crate::spreadsheet::{Cell, Csv};
use crate::store::SaleId;
use crate::words::{Args, Language};

/// Each has the messages `close-table-{name}`, short enough for a sheet's name, and `close-about-{name}`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::EnumIter, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Topic {
    Summary,
    Differences,
    Accounted,
    Payments,
    Disputes,
    Vat,
    Documents,
    Late,
    ReverseCharge,
    Oss,
    Clearing,
    Payouts,
    PayoutLines,
}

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

pub struct Table {
    pub topic: Topic,
    pub title: String,
    pub about: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub totals: Option<Vec<Value>>,
}

impl Topic {
    /// With a row for every sale, and so left out of an overview.
    pub fn is_long(self) -> bool {
        matches!(self, Self::Payments | Self::Documents | Self::PayoutLines)
    }

    /// Each column's message, `close-column-{name}`, after its marks: `#` a number, `+` a number with a total,
    /// `~` minor, `*` for files only.
    fn columns(self) -> &'static str {
        match self {
            Self::Summary => "item #value",
            Self::Differences => "~difference id ~day #~amount *currency why",
            Self::Accounted => "id ~day #amount *currency why ~note",
            Self::Payments => {
                "~day *type id #~amount *currency +euros documents *document_date +~documented ~outcome *note *replaced"
            }
            Self::Disputes => "~day id #amount *currency ~documents outcome ~note",
            Self::Vat => "region #rate exemption +net +tax +~gross",
            Self::Documents => "~date document ~sale *paid_on +~net +tax +gross +~rounding ~remarks",
            Self::Late => "document date paid_on +~net +~tax",
            Self::ReverseCharge => "document ~date exemption +net",
            Self::Oss => "quarter country #rate +~net +tax",
            Self::Clearing => "item *currency #amount",
            Self::Payouts => "id *left arrives *currency #~charges #~refunds #~fees #~rest #bank ~remarks",
            Self::PayoutLines => "*payout ~day ~type id documents *currency #~gross #~fee #paid_out",
        }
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

impl Table {
    pub fn of(report: &Report, company: &Company, topic: Topic, language: Language) -> Self {
        let say = |key: String| language.say(&key, &Args::new());
        let outcomes: HashMap<_, _> = Outcome::iter().map(|it| (it, say(format!("close-outcome-{it}")))).collect();
        let rows = Rows { report, company, language, outcomes }.of(topic);
        let specs: Vec<&str> = topic.columns().split(' ').collect();
        let column = |spec: &&str| Column {
            title: say(format!("close-column-{}", spec.trim_start_matches(['#', '+', '~', '*']))),
            is_number: spec.contains(['#', '+']),
            is_minor: spec.contains('~'),
            is_for_files: spec.contains('*'),
        };
        let total = |(index, spec): (usize, &&str)| {
            let euros = |row: &Row| if let Value::Euros(cents) = row.values[index] { cents } else { Cents::ZERO };
            if spec.contains('+') { Value::Euros(rows.iter().map(euros).sum()) } else { Value::Empty }
        };
        let totals = (topic.columns().contains('+') && rows.len() > 1).then(|| {
            let mut totals: Vec<Value> = specs.iter().enumerate().map(total).collect();
            totals[specs.iter().position(|spec| spec.starts_with(char::is_alphabetic)).unwrap_or(0)] =
                Value::Text(say("close-total".to_owned()));
            totals
        });
        let (title, about) = (say(format!("close-table-{topic}")), say(format!("close-about-{topic}")));
        Self { topic, title, about, columns: specs.iter().map(column).collect(), rows, totals }
    }

    /// Those of a row's values, or of the columns, that a screen shows.
    pub fn shown<'a, T>(&'a self, row: &'a [T]) -> impl Iterator<Item = &'a T> {
        row.iter().zip(&self.columns).filter(|(_, column)| !column.is_for_files).map(|(item, _)| item)
    }

    /// One heading and the rows, with no total to trip whatever imports it.
    pub fn write_csv(&self, out: impl Write) -> Result<()> {
        let mut csv = Csv::new(out)?;
        csv.row(self.columns.iter().map(|column| Cell::text(&column.title)))?;
        self.rows.iter().try_for_each(|row| csv.row(row.values.iter().map(Value::cell)))?;
        csv.finish()
    }
}

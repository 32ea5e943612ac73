//! `reconcile` and `close`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::{IntoEnumIterator, VariantNames};

use super::{ACTOR, Context, output};
use crate::actions::close;
use crate::app::{ActionResult, Company};
use crate::close::tables::{Table, Topic, Value};
use crate::close::{Report, workbook};
use crate::fiscal::calendar::Month;
use crate::words::Language;

#[derive(clap::Args)]
pub struct Reconcile {
    /// The company's slug
    #[arg(long, value_name = "SLUG")]
    company: String,
    /// The month to read again [default: this one and the last]
    #[arg(long, value_name = "YYYY-MM")]
    month: Option<Month>,
}

impl Reconcile {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let app = context.open()?;
        close::reconcile(&app, ACTOR, &*app.company_by_slug(&self.company)?, self.month)?;
        context
            .done("Queued. The running server reads Stripe and the invoicing program next; `close` shows the result.")
    }
}

/// Of each table in the overview. `--table` shows one whole.
const MAX_OVERVIEW_ROWS: usize = 40;

#[derive(clap::Args)]
pub struct Close {
    /// The company's slug
    #[arg(long, value_name = "SLUG")]
    company: String,
    /// [default: last month]
    #[arg(long, value_name = "YYYY-MM")]
    month: Option<Month>,
    /// Also write the whole report as an Excel workbook
    #[arg(long, value_name = "FILE")]
    xlsx: Option<PathBuf>,
    /// Also write one table as CSV: the payments and refunds, unless --table names another
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Show one table whole, instead of the overview
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Topic::VARIANTS).try_map(|name| name.parse::<Topic>()))]
    table: Option<Topic>,
    /// The language of the files
    #[arg(long, default_value = "pt", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(["pt", "en"]).try_map(|name| name.to_lowercase().parse::<Language>()))]
    language: Language,
    /// Sign the month off, keeping its figures
    #[arg(long)]
    sign_off: bool,
    /// Why a month that does not balance is signed off all the same
    #[arg(long, value_name = "TEXT", requires = "sign_off")]
    note: Option<String>,
    /// Withdraw the month's sign-off
    #[arg(long, conflicts_with = "sign_off")]
    reopen: bool,
}

impl Close {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let app = context.open()?;
        let company = app.company_by_slug(&self.company)?;
        let month = self.month.unwrap_or_else(|| Month::of(company.today()).plus(-1));
        if self.sign_off {
            close::sign_off(&app, ACTOR, &company, month, None, self.note.as_deref().unwrap_or_default())?;
        } else if self.reopen {
            close::reopen(&app, ACTOR, &company, month)?;
        }
        let report = close::report(&app, &company, month)?;
        if let Some(path) = &self.xlsx {
            write(path, &workbook::of(&report, &company, self.language)?)?;
        }
        if let Some(path) = &self.csv {
            let mut bytes = Vec::new();
            Table::of(&report, &company, self.table.unwrap_or(Topic::Payments), self.language).write_csv(&mut bytes)?;
            write(path, &bytes)?;
        }
        let text = match self.table {
            _ if context.json => String::new(),
            Some(topic) => table_text(&Table::of(&report, &company, topic, Language::En), usize::MAX),
            None => overview(&report, &company),
        };
        context.print(&report, text)
    }
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn overview(report: &Report, company: &Company) -> String {
    let mut texts = Vec::new();
    for topic in Topic::iter().filter(|topic| !topic.is_long()) {
        let table = Table::of(report, company, topic, Language::En);
        if !table.rows.is_empty() {
            texts.push(table_text(&table, MAX_OVERVIEW_ROWS));
        }
    }
    format!("{}, {}\n\n{}", company.settings.name, report.month, texts.join("\n"))
}

fn table_text(table: &Table, max_rows: usize) -> String {
    let more = match table.rows.len().saturating_sub(max_rows) {
        0 => String::new(),
        more => format!("{more} more with --table {}\n", table.topic),
    };
    aligned_table(table, table.topic != Topic::Summary, max_rows) + &more
}

pub(super) fn aligned_table<T>(table: &Table<T>, has_heading: bool, max_rows: usize) -> String {
    let mut rows: Vec<Vec<String>> = Vec::new();
    if has_heading {
        rows.push(table.shown(&table.columns).map(|column| column.title.clone()).collect());
    }
    for values in table.rows.iter().take(max_rows).map(|row| &row.values).chain(&table.totals) {
        rows.push(table.shown(values).map(cell_text).collect());
    }
    let right: Vec<bool> = table.shown(&table.columns).map(|column| column.is_number).collect();
    format!("{}\n{}", table.title.to_uppercase(), output::aligned(&rows, &right))
}

fn cell_text(value: &Value) -> String {
    match value {
        Value::Text(text) | Value::Id(text) => text.clone(),
        Value::Euros(cents) => output::amount(*cents, "eur"),
        Value::Money(amount, currency) => output::amount(*amount, currency),
        Value::Rate(rate) => format!("{rate}%"),
        Value::Day(day) => day.to_string(),
        Value::Empty => String::new(),
    }
}

//! `statement`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::civil::Date;
use strum::VariantNames;

use super::close::{cell_text, write};
use super::{Context, output};
use crate::app::{ActionResult, Company};
use crate::close;
use crate::close::books::sheets::{Sheet, Topic};
use crate::close::books::{self, Books, Scope, journal};
use crate::fiscal::calendar::{self, Month};
use crate::refusal::Refusal;
use crate::store::Db;
use crate::words::{self, Args, Language};

/// Of each table in the overview. `--table` shows one whole.
const MAX_OVERVIEW_ROWS: usize = 40;

#[derive(clap::Args)]
pub struct Statement {
    /// The company's slug
    #[arg(long, value_name = "SLUG")]
    company: String,
    /// [default: last month]
    #[arg(long, value_name = "YYYY-MM")]
    month: Option<Month>,
    /// Show one table whole, instead of the overview
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Topic::VARIANTS).try_map(|name| name.parse::<Topic>()))]
    table: Option<Topic>,
    /// The statement's currency, for --table and --csv [default: EUR, or the only one]
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
    /// The day at whose end revenue is deferred [default: the month's last]
    #[arg(long, value_name = "DATE", value_parser = calendar::parse_date)]
    deferred_at: Option<Date>,
    /// Also write every table as an Excel workbook
    #[arg(long, value_name = "FILE")]
    xlsx: Option<PathBuf>,
    /// Also write one table as CSV: the statement, unless --table names another
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// The language of the files
    #[arg(long, default_value = "pt", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(["pt", "en"]).try_map(|name| name.to_lowercase().parse::<Language>()))]
    language: Language,
}

/// What the command gives, all from one reading of the database.
struct Output {
    files: Vec<(PathBuf, Vec<u8>)>,
    books: Option<Books>,
    text: String,
}

impl Statement {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let app = context.open()?;
        let company = app.company_by_slug(&self.company)?;
        let output = app.try_read(|db| self.read(db, &company, context.json))?;
        for (path, bytes) in &output.files {
            write(path, bytes)?;
        }
        context.print(&output.books, output.text)
    }

    fn read(&self, db: &Db, company: &Company, is_json: bool) -> ActionResult<Output> {
        let month = self.month.unwrap_or_else(|| Month::of(company.today()).plus(-1));
        close::check(db, company, month)?;
        let scope = &Scope::of(db, company, month)?;
        let account = scope.account(self.currency.as_deref());
        if let (Some(currency), None) = (&self.currency, account) {
            return Err(Refusal::CurrencyNotHeld { currency: currency.trim().to_uppercase() }.into());
        }
        let deferred_at = self.deferred_at.unwrap_or(month.last_day());
        let topic = self.table.unwrap_or(Topic::Statement);
        let chosen = |language| Sheet { scope, topic, language, account, deferred_at };
        let all = |language| Sheet::all(scope, language).into_iter().map(|sheet| Sheet { deferred_at, ..sheet });

        let mut files = Vec::new();
        if let Some(path) = &self.xlsx {
            files.push((path.clone(), books::workbook(db, all(self.language))?));
        }
        if let Some(path) = &self.csv {
            let mut bytes = Vec::new();
            chosen(self.language).write_csv(db, &mut bytes)?;
            files.push((path.clone(), bytes));
        }
        if is_json {
            return Ok(Output { files, books: Some(Books::of(db, scope, deferred_at)?), text: String::new() });
        }

        let mut texts = vec![format!("{}, {month}\n", company.settings.name)];
        texts.extend(warnings(db, scope)?);
        if self.table.is_some() {
            texts.push(table_text(db, chosen(Language::En), usize::MAX)?);
        } else {
            for sheet in all(Language::En).filter(|sheet| sheet.topic != Topic::Journal) {
                texts.push(table_text(db, sheet, MAX_OVERVIEW_ROWS)?);
            }
        }
        Ok(Output { files, books: None, text: texts.join("\n") })
    }
}

fn warnings(db: &Db, scope: &Scope) -> anyhow::Result<Vec<String>> {
    let mut warnings = Vec::new();
    if !scope.is_read {
        warnings.push(Language::En.say("books-not-read", &Args::new()) + "\n");
    }
    let unconverted = journal::each_line(db, scope, |_| Ok(()))?.unconverted;
    if unconverted > 0 {
        warnings.push(Language::En.say("books-unconverted", &words::args([("count", &unconverted)])) + "\n");
    }
    Ok(warnings)
}

/// A table that is cut short keeps its last row, which in a statement is the closing balance.
fn table_text(db: &Db, sheet: Sheet, max_rows: usize) -> anyhow::Result<String> {
    let columns = sheet.columns();
    let is_shown = |index: usize| !columns[index].is_for_files;
    let mut rows = sheet.rows(db)?;
    let more = rows.len().saturating_sub(max_rows);
    if more > 0 {
        rows.drain(max_rows - 1..rows.len() - 1);
    }
    let shown = || columns.iter().filter(|column| !column.is_for_files);
    let mut lines: Vec<Vec<String>> = vec![shown().map(|column| column.title.clone()).collect()];
    for row in &rows {
        let values = row.iter().enumerate().filter(|(index, _)| is_shown(*index));
        lines.push(values.map(|(_, value)| cell_text(value)).collect());
    }
    let right: Vec<bool> = shown().map(|column| column.is_number).collect();
    let more = if more == 0 { String::new() } else { format!("{more} more with --table {}\n", sheet.topic) };
    Ok(format!("{}\n{}{more}", sheet.title().to_uppercase(), output::aligned(&lines, &right)))
}

//! `statement`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::civil::Date;
use strum::VariantNames;

use super::Context;
use super::close::{aligned_table, write};
use crate::app::{ActionResult, Company};
use crate::close;
use crate::close::books::sheets::{Sheet, Topic};
use crate::close::books::{self, Books, Scope};
use crate::fiscal::calendar::{self, Month};
use crate::refusal::Refusal;
use crate::store::Db;
use crate::words::Language;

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

        let mut files = Vec::new();
        if let Some(path) = &self.xlsx {
            files.push((path.clone(), books::workbook(db, scope, self.language, deferred_at)?));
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
        texts.extend(scope.warnings(db, Language::En)?.into_iter().map(|warning| warning + "\n"));
        if self.table.is_some() {
            texts.push(table_text(db, chosen(Language::En), usize::MAX)?);
        } else {
            for sheet in Sheet::all(scope, Language::En).into_iter().filter(|sheet| sheet.topic != Topic::Journal) {
                texts.push(table_text(db, Sheet { deferred_at, ..sheet }, MAX_OVERVIEW_ROWS)?);
            }
        }
        Ok(Output { files, books: None, text: texts.join("\n") })
    }
}

fn table_text(db: &Db, sheet: Sheet, max_rows: usize) -> anyhow::Result<String> {
    let table = sheet.table(db)?;
    let more = match table.rows.len().saturating_sub(max_rows) {
        0 => String::new(),
        more => format!("{more} more with --table {}\n", table.topic),
    };
    Ok(aligned_table(&table, true, max_rows) + &more)
}

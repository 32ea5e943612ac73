//! `returns`.

use std::path::PathBuf;

use anyhow::Context as _;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::{IntoEnumIterator, VariantNames};

use super::close::{aligned_table, write};
use super::{ACTOR, Context};
use crate::actions::returns::{self, Consent};
use crate::app::{ActionResult, Company};
use crate::close::returns::tables::{self, ReturnTable, Topic};
use crate::close::returns::{Returns, period_label};
use crate::fiscal::Period;
use crate::fiscal::returns::{ReturnKind, filing_period};
use crate::words::Language;

fn kind_parser() -> impl TypedValueParser<Value = ReturnKind> {
    PossibleValuesParser::new(ReturnKind::VARIANTS).try_map(|name| name.parse::<ReturnKind>())
}

#[derive(clap::Args)]
pub struct ReturnsCommand {
    /// The company's slug
    #[arg(long, value_name = "SLUG")]
    company: String,
    /// A month or a quarter [default: the company's last period that has ended]
    #[arg(long, value_name = "YYYY-MM | YYYY-Qn")]
    period: Option<Period>,
    /// Also write every table as an Excel workbook
    #[arg(long, value_name = "FILE")]
    xlsx: Option<PathBuf>,
    /// Also write one table as CSV: the fields of the periodic return, unless --table names another
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Show only this table
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Topic::VARIANTS).try_map(|name| name.parse::<Topic>()))]
    table: Option<Topic>,
    /// The language of the files
    #[arg(long, default_value = "pt", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(["pt", "en"]).try_map(|name| name.to_lowercase().parse::<Language>()))]
    language: Language,
    /// Mark this return as filed, keeping its figures
    #[arg(long, value_name = "RETURN", ignore_case = true, value_parser = kind_parser())]
    mark_filed: Option<ReturnKind>,
    /// Mark it although sales of the period are unresolved
    #[arg(long, requires = "mark_filed")]
    incomplete: bool,
    /// Withdraw the latest mark of this return, with the figures that it kept
    #[arg(long, value_name = "RETURN", ignore_case = true, value_parser = kind_parser(), conflicts_with = "mark_filed")]
    withdraw: Option<ReturnKind>,
}

impl ReturnsCommand {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let app = context.open()?;
        let company = app.company_by_slug(&self.company)?;
        let period = self.period.unwrap_or_else(|| last_ended(&company));
        if let Some(kind) = self.mark_filed {
            let consent = Consent { seen: None, incomplete: self.incomplete };
            returns::mark_filed(&app, ACTOR, &company, kind, period, &consent)?;
        } else if let Some(kind) = self.withdraw {
            returns::withdraw(&app, ACTOR, &company, kind, period, None)?;
        }
        let report = returns::report(&app, &company, period)?;
        let mut written = self.write_files(&report, &company);
        if self.mark_filed.or(self.withdraw).is_some() {
            written = written.context("the return's mark was changed, but a file was not written");
        }
        written?;
        let text = if context.json { String::new() } else { overview(&report, &company, self.table) };
        context.print(&report, text)
    }

    fn write_files(&self, report: &Returns, company: &Company) -> anyhow::Result<()> {
        if let Some(path) = &self.xlsx {
            write(path, &tables::workbook(report, company, self.language)?)?;
        }
        if let Some(path) = &self.csv {
            let mut bytes = Vec::new();
            ReturnTable::of(report, self.table.unwrap_or(Topic::Fields), self.language).table.write_csv(&mut bytes)?;
            write(path, &bytes)?;
        }
        Ok(())
    }
}

fn last_ended(company: &Company) -> Period {
    let current = filing_period(company.policy(), company.today());
    filing_period(company.policy(), current.plus(-1).last_day())
}

fn overview(report: &Returns, company: &Company, only: Option<Topic>) -> String {
    let mut texts = vec![format!("{}, {}\n", company.settings.name, period_label(report.period, Language::En))];
    for topic in Topic::iter().filter(|topic| only.is_none_or(|only| only == *topic)) {
        let table = ReturnTable::of(report, topic, Language::En).table;
        if only.is_some() || !table.rows.is_empty() {
            texts.push(aligned_table(&table, topic != Topic::Summary, usize::MAX));
        }
    }
    texts.join("\n")
}

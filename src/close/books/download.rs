//! Every company's returns and books for a period, as one zip that is written as it is sent.
//!
//! A company's month goes to temporary files within one reading of the database, and from there to the zip. So its
//! files agree with each other, memory stays flat, and a slow reader holds no transaction.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::sync::Arc;

use anyhow::Result;
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::Scope;
use super::sheets::Sheet;
use crate::app::{App, Company};
use crate::close::returns::{self, Returns};
use crate::close::{self, MonthStatus};
use crate::fiscal::calendar::Month;
use crate::fiscal::returns::filing_period;
use crate::fiscal::{Period, lisbon};
use crate::limits::heavy;
use crate::spreadsheet::{Cell, Csv};
use crate::store::Db;
use crate::words::{Args, Language};

/// Each has the message `download-column-{name}`.
const INDEX_COLUMNS: [&str; 9] =
    ["company", "nif", "month", "verdict", "signed_by", "currency", "opening", "closing", "remarks"];

struct Download<'a, W: Write> {
    app: &'a App,
    language: Language,
    zip: ZipWriter<StreamWriter<W>>,
    options: SimpleFileOptions,
    /// A row for each company, month and currency.
    index: Vec<Vec<Cell>>,
}

/// A month's tables, each with its name.
struct MonthFiles {
    files: Vec<(String, File)>,
    index: Vec<Vec<Cell>>,
}

/// Returns how many of the companies have a month in the period.
pub fn write(
    app: &App,
    companies: &[Arc<Company>],
    period: Period,
    language: Language,
    out: impl Write,
) -> Result<usize> {
    let now = lisbon().to_datetime(app.now());
    let (hour, minute) = (now.hour() as u8, now.minute() as u8);
    let made_at = DateTime::from_date_and_time(now.year() as u16, now.month() as u8, now.day() as u8, hour, minute, 0)?;
    let options =
        SimpleFileOptions::default().compression_method(CompressionMethod::Deflated).last_modified_time(made_at);
    let mut download = Download { app, language, zip: ZipWriter::new_stream(out), options, index: Vec::new() };
    let mut count = 0;
    for company in companies {
        count += usize::from(download.add_company(company, period)?);
    }
    download.add_index(period)?;
    download.zip.finish()?.flush()?;
    Ok(count)
}

pub fn file_name(period: Period) -> String {
    format!("faturista-{period}.zip")
}

impl<W: Write> Download<'_, W> {
    /// Whether it has a month in the period.
    fn add_company(&mut self, company: &Company, period: Period) -> Result<bool> {
        let known = self.app.store.read(|db| close::months(db, company))?;
        let months: Vec<Month> = period.months().filter(|month| known.contains(month)).collect();
        if months.is_empty() {
            return Ok(false);
        }
        let slug = &company.settings.slug;
        let language = self.language;
        for period in return_periods(company, period, &months) {
            let workbook = self.returns_workbook(company, period)?;
            self.zip.start_file(format!("{slug}/{slug}-{period}-iva.xlsx"), self.options)?;
            self.zip.write_all(&workbook)?;
        }
        for month in months {
            let MonthFiles { files, index } = self.app.store.read(|db| month_files(db, company, month, language))?;
            for (name, mut file) in files {
                file.rewind()?;
                self.zip.start_file(format!("{slug}/{name}"), self.options)?;
                io::copy(&mut file, &mut self.zip)?;
            }
            self.index.extend(index);
        }
        Ok(true)
    }

    /// It lists buyers' VAT numbers, so it is made like the one on the returns' page and not spooled.
    fn returns_workbook(&self, company: &Company, period: Period) -> Result<Vec<u8>> {
        let _turn = heavy::take_turn();
        let report = self.app.store.read(|db| Returns::of(db, company, period))?;
        returns::tables::workbook(&report, company, self.language)
    }

    fn add_index(&mut self, period: Period) -> Result<()> {
        let language = self.language;
        let say = |key: &str| language.say(key, &Args::new());
        self.zip.start_file(format!("{}-{period}.csv", say("download-index")), self.options)?;
        let mut csv = Csv::new(&mut self.zip)?;
        csv.row(INDEX_COLUMNS.map(|name| Cell::text(say(&format!("download-column-{name}")))))?;
        for row in self.index.drain(..) {
            csv.row(row)?;
        }
        csv.finish()
    }
}

/// A company that files monthly gets a workbook for each month of a quarter.
fn return_periods(company: &Company, period: Period, months: &[Month]) -> Vec<Period> {
    if filing_period(company.policy(), period.last_day()).is_quarter() {
        return vec![period];
    }
    months.iter().copied().map(Period::month).collect()
}

fn month_files(db: &Db, company: &Company, month: Month, language: Language) -> Result<MonthFiles> {
    let scope = Scope::of(db, company, month)?;
    let mut files = Vec::new();
    for sheet in Sheet::all(&scope, language) {
        let mut file = tempfile::tempfile()?;
        sheet.write_csv(db, &mut file)?;
        files.push((sheet.file_name(), file));
    }
    Ok(MonthFiles { files, index: index_rows(db, &scope, language)? })
}

fn index_rows(db: &Db, scope: &Scope, language: Language) -> Result<Vec<Vec<Cell>>> {
    let Scope { company, month, .. } = *scope;
    let status = MonthStatus::of(db, company, month)?;
    let names = [
        Cell::text(&company.settings.name),
        company.policy().tax_id.as_ref().map_or(Cell::Empty, Cell::text),
        Cell::text(returns::period_label(Period::month(month), language)),
        Cell::text(language.say(&format!("close-{}", status.verdict()), &Args::new())),
        status.sign_off.map_or(Cell::Empty, |signed| Cell::text(signed.signed_by)),
    ];
    let remarks = Cell::text(scope.warnings(db, language)?.join(" "));
    let mut balances = Vec::new();
    for account in &scope.accounts {
        let cell = |balance: Option<_>| balance.map_or(Cell::Empty, |balance| Cell::amount(balance, &account.currency));
        balances.push([Cell::text(account.currency.to_uppercase()), cell(account.opening), cell(account.closing)]);
    }
    if balances.is_empty() {
        balances.push([Cell::Empty, Cell::Empty, Cell::Empty]);
    }
    let row = |balance: [Cell; 3]| names.iter().cloned().chain(balance).chain([remarks.clone()]).collect();
    Ok(balances.into_iter().map(row).collect())
}

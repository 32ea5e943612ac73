//! A company's month for its books: the Stripe account as a statement, the journal, the fees and deferred revenue.
//!
//! Rows are streamed to a visitor, so a page or a file of any month takes little memory.

pub mod deferred;
pub mod download;
pub mod fees;
pub mod journal;
pub mod sheets;
pub mod statement;
pub mod summary;
mod valuing;

use std::ops::Range;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use self::deferred::DeferredSale;
use self::fees::FeeMonth;
use self::journal::{JournalLine, JournalTotals};
use self::sheets::Sheet;
use self::statement::StatementRow;
use super::{Account, MonthStatus, clearing};
use crate::app::Company;
use crate::fiscal::Cents;
use crate::fiscal::calendar::Month;
use crate::store::Db;
use crate::store::billing::turnover;
use crate::store::closing::sync_cursors::{self, List};
use crate::words::{self, Args, Language};

/// One company's month.
pub struct Scope<'a> {
    pub company: &'a Company,
    pub month: Month,
    /// One for each currency that Stripe holds.
    pub accounts: Vec<Account>,
    /// Stripe has been read to the month's end or, while it lasts, recently.
    pub is_read: bool,
    /// The month, less any part from before the reading of Stripe begins.
    span: Range<Timestamp>,
    /// From that beginning up to the month.
    earlier: Range<Timestamp>,
}

impl<'a> Scope<'a> {
    pub fn of(db: &Db, company: &'a Company, month: Month) -> Result<Self> {
        let whole = super::scope(company, month);
        let read_from = sync_cursors::get(db, company.id, List::Movements)?.covers_from.unwrap_or(whole.span.start);
        Ok(Self {
            company,
            month,
            accounts: clearing::accounts(db, &whole)?,
            is_read: MonthStatus::of(db, company, month)?.stripe.checked,
            span: whole.span.start.max(read_from)..whole.span.end,
            earlier: read_from..whole.span.start,
        })
    }

    /// That of the currency, in any case. Without one, the euro's or else the first.
    pub fn account(&self, currency: Option<&str>) -> Option<&Account> {
        let wanted = currency.unwrap_or("eur").trim();
        let named = self.accounts.iter().find(|account| account.currency.eq_ignore_ascii_case(wanted));
        if currency.is_some() { named } else { named.or(self.accounts.first()) }
    }

    /// What may be missing from the month's tables, in words.
    pub fn warnings(&self, db: &Db, language: Language) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        if !self.is_read {
            warnings.push(language.say("books-not-read", &Args::new()));
        }
        if self.accounts.iter().all(|account| account.currency == "eur") {
            return Ok(warnings);
        }
        let unconverted = journal::each_line(db, self, |_| Ok(()))?.unconverted;
        if unconverted > 0 {
            warnings.push(language.say("books-unconverted", &words::args([("count", &unconverted)])));
        }
        Ok(warnings)
    }
}

/// All of it at once, for `statement --json`.
#[derive(Serialize)]
pub struct Books {
    pub company: String,
    pub month: Month,
    /// False while Stripe has not been read in full, or a movement is in no entry.
    pub complete: bool,
    pub accounts: Vec<Statement>,
    pub journal: Vec<JournalLine>,
    pub journal_totals: JournalTotals,
    pub fees: FeeMonth,
    pub deferred_revenue: DeferredRevenue,
}

#[derive(Serialize)]
pub struct Statement {
    pub currency: String,
    pub opening: Option<Cents>,
    pub closing: Option<Cents>,
    pub rows: Vec<StatementRow>,
}

#[derive(Serialize)]
pub struct DeferredRevenue {
    pub date: Date,
    /// False while the sales of an earlier version are still being read.
    pub complete: bool,
    pub total: Cents,
    pub sales: Vec<DeferredSale>,
}

impl Books {
    pub fn of(db: &Db, scope: &Scope, deferred_at: Date) -> Result<Self> {
        let Scope { company, month, .. } = *scope;
        let mut accounts = Vec::new();
        for account in &scope.accounts {
            let mut rows = Vec::new();
            statement::each_row(db, scope, account, keep_in(&mut rows))?;
            let Account { opening, closing, .. } = *account;
            accounts.push(Statement { currency: account.currency.clone(), opening, closing, rows });
        }
        let mut journal = Vec::new();
        let journal_totals = journal::each_line(db, scope, keep_in(&mut journal))?;
        let mut sales = Vec::new();
        let total = deferred::each_sale(db, company, deferred_at, keep_in(&mut sales))?;
        Ok(Self {
            company: company.settings.slug.clone(),
            month,
            complete: scope.is_read && journal_totals.unconverted == 0,
            accounts,
            journal,
            journal_totals,
            fees: FeeMonth::of(db, company, month)?,
            deferred_revenue: DeferredRevenue {
                date: deferred_at,
                complete: has_all_periods(db, company)?,
                total,
                sales,
            },
        })
    }
}

/// Its rows are held in memory. Each sheet opens with the month's warnings.
pub fn workbook(db: &Db, scope: &Scope, language: Language, deferred_at: Date) -> Result<Vec<u8>> {
    let warnings = scope.warnings(db, language)?;
    let mut tables = Vec::new();
    for sheet in Sheet::all(scope, language) {
        let mut table = Sheet { deferred_at, ..sheet }.table(db)?;
        table.about = [&warnings[..], &[table.about]].concat().join(" ");
        tables.push(table);
    }
    super::workbook::of_tables(tables, &format!("{}, {}", scope.company.settings.name, scope.month))
}

/// Format 1 kept no service periods. The job that classifies its sales reads those too.
pub fn has_all_periods(db: &Db, company: &Company) -> Result<bool> {
    Ok(turnover::unclassified(db, company.id, 1)?.is_empty())
}

fn keep_in<T>(rows: &mut Vec<T>) -> impl FnMut(T) -> Result<()> {
    |row| {
        rows.push(row);
        Ok(())
    }
}

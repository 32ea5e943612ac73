//! The books as tables in a person's language, which the files and the terminal draw from.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use jiff::civil::Date;
use strum::IntoEnumIterator;

use super::fees::FeeMonth;
use super::statement::Event;
use super::{Scope, deferred, journal, statement};
use crate::close::Account;
use crate::close::columns::{ColumnSpec, number, plain, summed};
use crate::close::tables::Value::{self, Day, Empty, Euros, Id, Money, Rate, Text};
use crate::close::tables::{self, Column, Row, Table};
use crate::fiscal::{Cents, calendar};
use crate::spreadsheet::{Cell, Csv};
use crate::store::Db;
use crate::words::{self, Args, Language};

/// Each has the messages `books-table-{name}`, short enough for a sheet's name, and `books-about-{name}`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::EnumIter, strum::VariantNames,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Topic {
    Statement,
    Journal,
    Accounts,
    Fees,
    Deferred,
}

/// One table of a month.
#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    pub scope: &'a Scope<'a>,
    pub topic: Topic,
    pub language: Language,
    /// The statement's. Without one, it has no rows.
    pub account: Option<&'a Account>,
    pub deferred_at: Date,
}

type Visit<'a> = &'a mut dyn FnMut(Vec<Value>) -> Result<()>;

impl Topic {
    /// Each has the message `books-column-{name}`.
    fn columns(self) -> Vec<ColumnSpec> {
        match self {
            // The first four are those of the usual templates for a bank's statement.
            Self::Statement => vec![
                plain("moved_on"),
                plain("value_date").for_files(),
                plain("description"),
                number("movement"),
                number("balance"),
                plain("document").for_files(),
                plain("id").for_files(),
            ],
            Self::Journal => vec![
                plain("entry"),
                plain("date"),
                plain("document"),
                plain("account"),
                plain("description"),
                summed("debit"),
                summed("credit"),
            ],
            Self::Accounts => {
                vec![plain("account"), plain("description"), summed("debit"), summed("credit"), number("balance")]
            }
            Self::Fees => vec![plain("description"), number("value")],
            Self::Deferred => vec![
                plain("document"),
                plain("date"),
                plain("id"),
                plain("first_day"),
                plain("last_day"),
                summed("net"),
                summed("deferred"),
            ],
        }
    }
}

impl<'a> Sheet<'a> {
    /// With the euro's statement, and the revenue deferred at the month's end.
    fn new(scope: &'a Scope<'a>, topic: Topic, language: Language) -> Self {
        Self { scope, topic, language, account: scope.account(None), deferred_at: scope.month.last_day() }
    }

    /// A statement for each currency, and then one of each of the others.
    pub fn all(scope: &'a Scope<'a>, language: Language) -> Vec<Self> {
        let statement = Self::new(scope, Topic::Statement, language);
        let statements = scope.accounts.iter().map(|account| Self { account: Some(account), ..statement });
        let others = Topic::iter().filter(|topic| *topic != Topic::Statement);
        statements.chain(others.map(|topic| Self { topic, ..statement })).collect()
    }

    fn say(&self, key: impl AsRef<str>) -> String {
        self.language.say(key.as_ref(), &Args::new())
    }

    fn title(&self) -> String {
        let title = self.say(format!("books-table-{}", self.topic));
        match (self.topic, self.account) {
            (Topic::Statement, Some(account)) => format!("{title} {}", account.currency.to_uppercase()),
            _ => title,
        }
    }

    fn about(&self) -> String {
        let day = calendar::portuguese(self.deferred_at);
        self.language.say(&format!("books-about-{}", self.topic), &words::args([("day", &day)]))
    }

    /// Such as `oficina-2027-03-extrato-eur.csv`.
    pub fn file_name(&self) -> String {
        let Scope { company, month, .. } = self.scope;
        let name = self.say(format!("books-file-{}", self.topic));
        let slug = &company.settings.slug;
        match (self.topic, self.account) {
            (Topic::Statement, Some(account)) => format!("{slug}-{month}-{name}-{}.csv", account.currency),
            (Topic::Deferred, _) => format!("{slug}-{}-{name}.csv", self.deferred_at),
            _ => format!("{slug}-{month}-{name}.csv"),
        }
    }

    fn columns(&self) -> Vec<Column> {
        let column = |spec: &ColumnSpec| Column::of(spec, self.say(format!("books-column-{}", spec.name)));
        self.topic.columns().iter().map(column).collect()
    }

    fn each_row(&self, db: &Db, visit: Visit) -> Result<()> {
        match self.topic {
            Topic::Statement => self.statement(db, visit),
            Topic::Journal => self.journal(db, visit),
            Topic::Accounts => self.accounts(db, visit),
            Topic::Fees => self.fees(db, visit),
            Topic::Deferred => self.deferred(db, visit),
        }
    }

    /// One heading and the rows, with no balance or total that an import would take for data.
    pub fn write_csv(&self, db: &Db, out: impl Write) -> Result<()> {
        let mut csv = Csv::new(out)?;
        csv.row(self.columns().iter().map(|column| Cell::text(&column.title)))?;
        self.each_row(db, &mut |values| csv.row(values.iter().map(Value::cell)))?;
        csv.finish()
    }

    /// For a person to read: a statement has its opening and closing balances around its rows.
    pub fn table(&self, db: &Db) -> Result<Table<Topic>> {
        let mut rows = Vec::new();
        self.each_row(db, &mut super::keep_in(&mut rows))?;
        if let (Topic::Statement, Some(account)) = (self.topic, self.account) {
            let end = |key: &str, balance: Option<Cents>| {
                let unknown = || Text(self.say("close-unknown"));
                let balance = balance.map_or_else(unknown, |balance| Money(balance, account.currency.clone()));
                vec![Empty, Empty, Text(self.say(key)), Empty, balance, Empty, Empty]
            };
            rows.insert(0, end("close-column-opening", account.opening));
            rows.push(end("close-column-closing", account.closing));
        }
        let rows: Vec<Row> = rows.into_iter().map(|values| Row { values, sale: None }).collect();
        let totals = tables::totals(&self.topic.columns(), &rows, self.language);
        Ok(Table { topic: self.topic, title: self.title(), about: self.about(), columns: self.columns(), rows, totals })
    }

    fn event_names(&self) -> BTreeMap<Event, String> {
        Event::iter().map(|event| (event, self.say(format!("books-event-{event}")))).collect()
    }

    fn statement(&self, db: &Db, visit: Visit) -> Result<()> {
        let Some(account) = self.account else { return Ok(()) };
        let names = self.event_names();
        let money = |amount| Money(amount, account.currency.clone());
        statement::each_row(db, self.scope, account, |row| {
            visit(vec![
                Day(row.date),
                Day(row.date),
                describe([Some(&names[&row.event]), row.document.as_ref(), Some(&row.id)]),
                money(row.amount),
                row.balance.map_or(Empty, money),
                row.document.map_or(Empty, Id),
                Id(row.id),
            ])
        })
    }

    fn journal(&self, db: &Db, visit: Visit) -> Result<()> {
        let names = self.event_names();
        journal::each_line(db, self.scope, |line| {
            let subject = line.subject;
            visit(vec![
                Id(line.entry),
                Day(line.date),
                subject.document.map_or(Empty, Id),
                Id(line.account),
                describe([Some(&names[&subject.event]), subject.id.as_ref()]),
                Euros(line.debit),
                Euros(line.credit),
            ])
        })?;
        Ok(())
    }

    fn accounts(&self, db: &Db, visit: Visit) -> Result<()> {
        for total in journal::each_line(db, self.scope, |_| Ok(()))?.accounts {
            let name = Text(self.say(format!("books-account-{}", total.role)));
            let amounts = [total.debit, total.credit, total.debit - total.credit].map(Euros);
            visit([Id(total.account), name].into_iter().chain(amounts).collect())?;
        }
        Ok(())
    }

    fn fees(&self, db: &Db, visit: Visit) -> Result<()> {
        let fees = FeeMonth::of(db, self.scope.company, self.scope.month)?;
        for (name, value) in fee_items(&fees) {
            visit(vec![Text(self.say(format!("books-fee-{name}"))), value])?;
        }
        Ok(())
    }

    fn deferred(&self, db: &Db, visit: Visit) -> Result<()> {
        deferred::each_sale(db, self.scope.company, self.deferred_at, |sale| {
            visit(vec![
                sale.document.map_or(Empty, Id),
                Day(sale.date),
                Id(sale.sale),
                Day(sale.first_day),
                Day(sale.last_day),
                Euros(sale.net),
                Euros(sale.deferred),
            ])
        })?;
        Ok(())
    }
}

/// Each name has the message `books-fee-{name}`. What is rare is listed only where there is some.
pub fn fee_items(fees: &FeeMonth) -> Vec<(&'static str, Value)> {
    let totals = &fees.totals;
    let mut items = vec![
        ("processing", Euros(totals.processing)),
        ("product", Euros(totals.product)),
        ("invoiced", Euros(totals.invoiced())),
    ];
    let others =
        [("tax_charged", totals.tax_charged), ("for_others", totals.for_others), ("shift", fees.time_zone_shift)];
    items
        .extend(others.into_iter().filter(|(_, amount)| !amount.is_zero()).map(|(name, amount)| (name, Euros(amount))));
    items.push(("in_statement", Euros(fees.in_statement())));
    items.extend(fees.unconverted.iter().map(|(currency, amount)| ("unconverted", Money(*amount, currency.clone()))));
    if let Some(charge) = fees.reverse_charge {
        items.extend([
            ("base", Euros(charge.base)),
            ("rate", Rate(charge.rate)),
            ("tax", Euros(charge.tax)),
            ("deductible", Euros(charge.deductible)),
        ]);
    }
    if totals.invoiced().is_positive() {
        items.push(("modelo_30", Day(fees.modelo_30_due)));
    }
    items
}

fn describe<const N: usize>(parts: [Option<&String>; N]) -> Value {
    Text(parts.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join(" "))
}

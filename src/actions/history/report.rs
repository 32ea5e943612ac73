//! An audit's result for scripts, and as a workbook for the client.

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;

use crate::app::Company;
use crate::close::tables::{self, Column, Row, Table, Value};
use crate::close::workbook;
use crate::fiscal::matching::Clue;
use crate::fiscal::{Cents, calendar};
use crate::store::Db;
use crate::store::history::History;
use crate::store::history::entries::{self, Entry, Sum, Topic};
use crate::words::{Args, Language, args};

/// Amounts are euro cents.
#[derive(Serialize)]
pub struct Report {
    pub from: Date,
    pub to: Date,
    pub summary: Vec<Sum>,
    /// How many payments Stripe would not show. They are in no list.
    pub unreadable: i64,
    pub payments: Vec<Payment>,
    pub documents_without_payment: Vec<String>,
}

#[derive(Serialize)]
pub struct Payment {
    pub id: String,
    pub verdict: Topic,
    pub documents: Vec<String>,
    pub why: Vec<Clue>,
    pub date: Date,
    pub total: Cents,
    pub vat_at_stake: Option<Cents>,
    pub refunded_without_credit: Cents,
}

impl Report {
    pub fn of(db: &Db, company: &Company, history: &History) -> Result<Self> {
        let mut report = Self {
            from: history.from,
            to: history.to,
            summary: entries::sums(db, company.id)?,
            unreadable: history.unreadable.sales,
            payments: Vec::new(),
            documents_without_payment: Vec::new(),
        };
        for entry in entries::all(db, company.id)?.into_iter().map(|row| row.entry) {
            let documents = entry.documents.into_iter().map(|document| document.number);
            let Some(sale) = entry.sale else {
                report.documents_without_payment.extend(documents);
                continue;
            };
            report.payments.push(Payment {
                id: sale.id,
                verdict: entry.topic,
                documents: documents.collect(),
                why: entry.why,
                date: entry.day,
                total: entry.total,
                vat_at_stake: entry.vat_at_stake,
                refunded_without_credit: entry.uncredited,
            });
        }
        Ok(report)
    }
}

pub fn say_why(why: &[Clue], language: Language) -> String {
    let sentences: Vec<String> = why.iter().map(|clue| say(language, &format!("past-clue-{clue}"))).collect();
    sentences.join(" ")
}

/// What the figures leave out, in words.
pub fn caveats(history: &History, sums: &[Sum], language: Language) -> Vec<String> {
    let mut caveats = Vec::new();
    let unreadable = &history.unreadable;
    if unreadable.sales > 0 {
        let values = args([("count", &unreadable.sales), ("examples", &unreadable.examples.join(", "))]);
        caveats.push(language.say("past-unreadable", &values));
    }
    let without_vat_data: i64 = sums.iter().map(|sum| sum.without_vat_data).sum();
    if without_vat_data > 0 {
        caveats.push(language.say("past-without-vat-data", &args([("count", &without_vat_data)])));
    }
    if history.files_in_doubt > 0 {
        caveats.push(language.say("past-control-totals", &args([("count", &history.files_in_doubt)])));
    }
    if let Some(day) = history.files_until {
        caveats.push(language.say("past-files-until", &args([("day", &calendar::portuguese(day))])));
    }
    caveats
}

/// A summary, and a sheet for each list. It names no buyer.
pub fn workbook(db: &Db, company: &Company, history: &History, language: Language) -> Result<Vec<u8>> {
    let sums = entries::sums(db, company.id)?;
    let mut tables = vec![summary_table(history, &sums, language)];
    for sum in &sums {
        let rows = entries::of_topic(db, company.id, sum.topic, 0, None)?;
        tables.push(list_table(sum.topic, rows.iter().map(|row| &row.entry), language));
    }
    let days = [history.from, history.to].map(calendar::portuguese).join(" - ");
    workbook::of_tables(tables, &format!("{}, {days}", company.settings.name))
}

fn say(language: Language, key: &str) -> String {
    language.say(key, &Args::new())
}

/// Each is a message, and whether it heads numbers.
fn columns(language: Language, specs: &[(&str, bool)]) -> Vec<Column> {
    let column =
        |&(key, is_number)| Column { title: say(language, key), is_number, is_minor: false, is_for_files: false };
    specs.iter().map(column).collect()
}

fn row(values: Vec<Value>) -> Row {
    Row { values, sale: None }
}

fn summary_table(history: &History, sums: &[Sum], language: Language) -> Table {
    let of_sum = |sum: &Sum| {
        let title = Value::Text(say(language, &format!("past-topic-{}", sum.topic)));
        let about = Value::Text(say(language, &format!("past-about-{}", sum.topic)));
        row(vec![
            title,
            Value::Text(sum.count.to_string()),
            Value::Euros(sum.total),
            Value::Euros(sum.vat_at_stake),
            about,
        ])
    };
    let of_caveat = |text| row(vec![Value::Empty, Value::Empty, Value::Empty, Value::Empty, Value::Text(text)]);
    let specs = [
        ("past-column-result", false),
        ("past-column-count", true),
        ("column-total", true),
        ("past-column-vat", true),
        ("column-description", false),
    ];
    Table {
        topic: tables::Topic::Summary,
        title: say(language, "past-summary"),
        about: say(language, "past-vat-sign"),
        columns: columns(language, &specs),
        rows: sums.iter().map(of_sum).chain(caveats(history, sums, language).into_iter().map(of_caveat)).collect(),
        totals: None,
    }
}

fn list_table<'a>(topic: Topic, entries: impl Iterator<Item = &'a Entry>, language: Language) -> Table {
    let euros = |amount: Option<Cents>| amount.map_or(Value::Empty, Value::Euros);
    let of_document = |entry: &Entry| {
        row(vec![
            Value::Day(entry.day),
            Value::Id(entry.numbers().concat()),
            Value::Euros(entry.total),
            euros(entry.tax),
        ])
    };
    let of_payment = |entry: &Entry| {
        let documents = &entry.documents;
        let vat = if topic == Topic::Uncredited { Some(-entry.uncredited_vat) } else { entry.vat_at_stake };
        row(vec![
            Value::Day(entry.day),
            Value::Id(entry.sale.iter().map(|sale| sale.id.as_str()).collect()),
            Value::Euros(entry.total),
            euros(entry.tax),
            Value::Id(entry.numbers().join(", ")),
            documents.first().map_or(Value::Empty, |document| Value::Day(document.day)),
            euros(documents.iter().map(|document| document.total).reduce(|sum, total| sum + total)),
            euros(entry.uncredited.is_positive().then_some(entry.uncredited)),
            euros(vat),
            Value::Text(say_why(&entry.why, language)),
        ])
    };
    let document_specs =
        [("column-date", false), ("column-document", false), ("column-total", true), ("column-vat", true)];
    let payment_specs = [
        ("column-paid-on", false),
        ("past-column-payment", false),
        ("column-total", true),
        ("column-vat", true),
        ("column-documents", false),
        ("column-document-date", false),
        ("past-column-invoiced", true),
        ("past-column-uncredited", true),
        ("past-column-vat", true),
        ("past-column-why", false),
    ];
    let (kind, specs, rows) = match topic {
        Topic::WithoutPayment => (tables::Topic::Documents, &document_specs[..], entries.map(of_document).collect()),
        _ => (tables::Topic::Payments, &payment_specs[..], entries.map(of_payment).collect()),
    };
    Table {
        topic: kind,
        title: say(language, &format!("past-topic-{topic}")),
        about: say(language, &format!("past-about-{topic}")),
        columns: columns(language, specs),
        rows,
        totals: None,
    }
}

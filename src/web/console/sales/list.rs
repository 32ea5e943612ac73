//! The list of sales, filtered through its address, and the same as a CSV file.

use std::sync::Arc;

use askama::Template;
use jiff::{Timestamp, ToSpan};
use strum::IntoEnumIterator;

use crate::actions::report::SaleReport;
use crate::app::{ActionResult, Company, Directory};
use crate::fiscal::lifecycle::SaleStatus;
use crate::fiscal::{DocumentState, calendar, lisbon};
use crate::spreadsheet::{Cell, Csv};
use crate::store::billing::documents;
use crate::store::billing::sales::SaleRow;
use crate::store::views::listing::{self, SaleFilter};
use crate::store::{Db, SaleId};
use crate::web::console::{Reply, RequestContext};
use crate::words::{Args, Language};

const PAGE: usize = 50;
const EXPORT_BATCH: usize = 1000;
const EXPORT_COLUMNS: [&str; 11] = [
    "column-company",
    "column-paid-on",
    "column-sale",
    "column-state",
    "column-currency",
    "column-total",
    "column-vat",
    "column-refunded",
    "column-documents",
    "column-document-date",
    "column-reasons",
];

/// A sale as a line of the table.
pub(super) struct Row {
    pub sale: SaleRow,
    pub company: Arc<Company>,
    /// Its documents' numbers, or else why it has none.
    pub outcome: String,
}

impl Row {
    pub fn of(v: &RequestContext, db: &Db, sale: SaleRow) -> ActionResult<Self> {
        let documents = documents::of_sale(db, sale.id)?;
        let numbers = documents.iter().filter(|row| row.stands()).map(|row| row.name().to_owned());
        let outcome = numbers.chain(titles(v.language, &sale)).collect::<Vec<_>>().join(", ");
        Ok(Self { company: v.company_by_id(sale.company_id)?.clone(), sale, outcome })
    }
}

fn titles(language: Language, sale: &SaleRow) -> Vec<String> {
    sale.state.reason_codes().into_iter().map(|code| code.title(language)).collect()
}

fn filter(v: &RequestContext) -> ActionResult<SaleFilter> {
    let companies = v.chosen_companies()?;
    let zone = if let [only] = companies[..] { only.policy().time_zone.clone() } else { lisbon() };
    let midnight = |name, days_later: i32| {
        let day =
            v.query.given(name).map(calendar::parse_date).transpose().map_err(|refusal| refusal.in_field(name))?;
        ActionResult::Ok(day.map(|day| zone.to_timestamp((day + days_later.days()).into())).transpose()?)
    };
    let end = midnight("to", 1)?.map_or((i64::MAX, SaleId(0)), |time| (time.as_millisecond(), SaleId(0)));
    let after_page =
        v.query.text("before").split_once('_').and_then(|(time, id)| Some((time.parse().ok()?, id.parse().ok()?)));
    Ok(SaleFilter {
        companies: v.scope(&companies),
        status: v.query.parse("state"),
        since: midnight("from", 0)?.unwrap_or(Timestamp::UNIX_EPOCH),
        before: after_page.map_or(end, |place| end.min(place)),
    })
}

#[derive(Template)]
#[template(path = "sales/list.html")]
struct Page<'a> {
    v: &'a RequestContext,
    rows: Vec<Row>,
    states: Vec<(String, String)>,
    older: Option<String>,
    export: String,
}

pub(super) fn show(v: &RequestContext) -> ActionResult<Reply> {
    let filter = filter(v)?;
    let mut rows: Vec<Row> = v
        .app
        .try_read(|db| listing::sales(db, &filter, PAGE + 1)?.into_iter().map(|sale| Row::of(v, db, sale)).collect())?;
    let older = v.next_page(&mut rows, PAGE, |row| format!("{}_{}", listing::place(&row.sale).0, row.sale.id));
    let states = [vec![(String::new(), v.t("all-states"))], v.options("state", SaleStatus::iter())].concat();
    let export = v.url_with("before", "").replacen("/sales", "/sales.csv", 1);
    v.page(&v.t("nav-sales"), &Page { v, rows, states, older, export })
}

/// Read in batches, so that a slow download holds neither memory nor the database.
pub(super) fn export(v: &RequestContext) -> ActionResult<Reply> {
    let mut filter = filter(v)?;
    let app = v.app.clone();
    let directory = v.directory.clone();
    let language = v.language;
    Ok(Reply::stream(
        &format!("{}-{}.csv", v.t("nav-sales").to_lowercase(), v.today()),
        "text/csv; charset=utf-8",
        move |out| {
            let mut csv = Csv::new(out)?;
            csv.row(EXPORT_COLUMNS.map(|key| Cell::text(language.say(key, &Args::new()))))?;
            loop {
                let batch: Vec<_> = app.store.read(|db| {
                    let sales = listing::sales(db, &filter, EXPORT_BATCH)?;
                    sales
                        .into_iter()
                        .map(|sale| Ok((listing::place(&sale), cells(db, &directory, language, sale)?)))
                        .collect()
                })?;
                let Some(&(last, _)) = batch.last() else { return csv.finish() };
                filter.before = last;
                batch.into_iter().try_for_each(|(_, cells)| csv.row(cells))?;
            }
        },
    ))
}

fn cells(db: &Db, directory: &Directory, language: Language, row: SaleRow) -> anyhow::Result<[Cell; 11]> {
    let company = directory.by_id(row.company_id).map_or("", |company| &company.settings.name);
    let paid_on = row.paid_on;
    let reasons = titles(language, &row).join("; ");
    let mut sale = SaleReport::of(db, row)?;
    sale.documents.retain(|document| document.state == DocumentState::Final && !document.replaced);
    let numbers: Vec<&str> = sale.documents.iter().filter_map(|document| document.number.as_deref()).collect();
    Ok([
        Cell::text(company),
        paid_on.map_or(Cell::Empty, Cell::Day),
        Cell::text(&sale.id),
        Cell::text(language.say(&format!("state-{}", sale.state), &Args::new())),
        Cell::text(sale.currency.to_uppercase()),
        Cell::amount(sale.total, &sale.currency),
        Cell::amount(sale.tax, &sale.currency),
        Cell::amount(sale.refunded, &sale.currency),
        Cell::text(numbers.join(", ")),
        sale.documents.first().map_or(Cell::Empty, |document| Cell::Day(document.date)),
        Cell::text(reasons),
    ])
}

//! The list of sales, filtered through its address, and the same as a CSV file.

use std::io::Write;
use std::sync::Arc;

use askama::Template;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use strum::IntoEnumIterator;

use crate::actions::report::{DocumentReport, SaleReport};
use crate::app::{ActionResult, App, Company, Directory};
use crate::fiscal::lifecycle::SaleStatus;
use crate::fiscal::{Cents, DocumentKind, DocumentState, calendar, lisbon};
use crate::spreadsheet::{Cell, Csv};
use crate::store::billing::documents;
use crate::store::billing::sales::SaleRow;
use crate::store::views::listing::{self, SaleFilter};
use crate::store::{Db, SaleId};
use crate::web::console::glance::Glance;
use crate::web::console::{Reply, RequestContext};
use crate::words::{Args, Language};

const PAGE_SIZE: usize = 50;
const EXPORT_BATCH: usize = 500;
const EXPORT_COLUMNS: [&str; 15] = [
    "column-company",
    "column-paid-on",
    "column-sale",
    "column-state",
    "column-currency",
    "column-stripe-total",
    "column-stripe-vat",
    "column-stripe-refunded",
    "column-documents",
    "column-document-date",
    "column-reasons",
    "column-invoiced-total",
    "column-invoiced-vat",
    "column-credited-total",
    "column-credited-vat",
];

/// A sale as a line of the table.
pub(super) struct Row {
    pub sale: SaleRow,
    pub company: Arc<Company>,
    pub glance: Glance,
    /// Of its documents that stand.
    pub numbers: Vec<String>,
    /// Why it has none, in words.
    pub reasons: String,
}

impl Row {
    pub fn new(context: &RequestContext, db: &Db, sale: SaleRow, glance: Glance) -> ActionResult<Self> {
        let documents = documents::of_sale(db, sale.id)?;
        Ok(Self {
            company: context.company_by_id(sale.company_id)?.clone(),
            numbers: documents.iter().filter(|row| row.stands()).map(|row| row.name().to_owned()).collect(),
            reasons: titles(context.language, &sale).join(", "),
            sale,
            glance,
        })
    }
}

fn titles(language: Language, sale: &SaleRow) -> Vec<String> {
    sale.state.reason_codes().into_iter().map(|code| code.title(language)).collect()
}

/// The start of the day that is `days_later` after the one in the query's `field`.
fn midnight(
    context: &RequestContext,
    zone: &TimeZone,
    field: &str,
    days_later: i32,
) -> ActionResult<Option<Timestamp>> {
    let Some(typed) = context.query.given(field) else { return Ok(None) };
    let day = calendar::parse_date(typed).map_err(|refusal| refusal.in_field(field))?;
    Ok(Some(zone.to_timestamp((day + days_later.days()).into())?))
}

fn filter(context: &RequestContext) -> ActionResult<SaleFilter> {
    let companies = context.chosen_companies()?;
    let zone = if let [only] = companies[..] { only.policy().time_zone.clone() } else { lisbon() };
    let end = match midnight(context, &zone, "to", 1)? {
        Some(time) => (time.as_millisecond(), SaleId(0)),
        None => (i64::MAX, SaleId(0)),
    };
    let after_page = context
        .query
        .text("before")
        .split_once('_')
        .and_then(|(time, id)| Some((time.parse().ok()?, id.parse().ok()?)));
    Ok(SaleFilter {
        companies: context.scope(&companies),
        status: context.query.parse("state"),
        since: midnight(context, &zone, "from", 0)?.unwrap_or(Timestamp::UNIX_EPOCH),
        before: after_page.map_or(end, |place| end.min(place)),
    })
}

#[derive(Template)]
#[template(path = "sales/list.html")]
struct Page<'a> {
    context: &'a RequestContext,
    rows: Vec<Row>,
    states: Vec<(String, String)>,
    older: Option<String>,
    export: String,
}

pub(super) fn show(context: &RequestContext) -> ActionResult<Reply> {
    let filter = filter(context)?;
    let mut rows: Vec<Row> = context.app.try_read(|db| {
        let row = |sale| {
            let glance = context.glance(db, &sale)?;
            Row::new(context, db, sale, glance)
        };
        listing::sales(db, &filter, PAGE_SIZE + 1)?.into_iter().map(row).collect()
    })?;
    let older =
        context.next_page(&mut rows, PAGE_SIZE, |row| format!("{}_{}", listing::place(&row.sale).0, row.sale.id));
    let states =
        [vec![(String::new(), context.t("all-states"))], context.options("state", SaleStatus::iter())].concat();
    let export = context.url_with("before", "").replacen("/sales", "/sales.csv", 1);
    context.page(&context.t("nav-sales"), &Page { context, rows, states, older, export })
}

/// Read in batches, so that a slow download holds neither memory nor the database.
pub(super) fn export(context: &RequestContext) -> ActionResult<Reply> {
    let filter = filter(context)?;
    let app = context.app.clone();
    let directory = context.directory.clone();
    let language = context.language;
    let name = format!("{}-{}.csv", context.t("nav-sales").to_lowercase(), context.today());
    let place = context.start_stream()?;
    Ok(Reply::stream(&name, "text/csv; charset=utf-8", place, move |out| {
        write_csv(out, &app, &directory, language, filter)
    }))
}

fn write_csv(
    out: &mut dyn Write,
    app: &App,
    directory: &Directory,
    language: Language,
    mut filter: SaleFilter,
) -> anyhow::Result<()> {
    let mut csv = Csv::new(out)?;
    csv.row(EXPORT_COLUMNS.map(|key| Cell::text(language.say(key, &Args::new()))))?;
    loop {
        let mut rows = Vec::new();
        app.store.read(|db| {
            for sale in listing::sales(db, &filter, EXPORT_BATCH)? {
                filter.before = listing::place(&sale);
                rows.push(cells(db, directory, language, sale)?);
            }
            Ok(())
        })?;
        if rows.is_empty() {
            return csv.finish();
        }
        for row in rows {
            csv.row(row)?;
        }
    }
}

fn cells(db: &Db, directory: &Directory, language: Language, row: SaleRow) -> anyhow::Result<[Cell; 15]> {
    let company = directory.by_id(row.company_id).map_or("", |company| &company.settings.name);
    let paid_on = row.paid_on;
    let reasons = titles(language, &row).join("; ");
    let mut sale = SaleReport::of(db, row)?;
    sale.documents.retain(|document| document.state == DocumentState::Final && !document.replaced);
    let numbers: Vec<&str> = sale.documents.iter().filter_map(|document| document.number.as_deref()).collect();
    let [invoiced, invoiced_vat] = total_and_vat(&sale.documents, |kind| kind.is_invoice());
    let [credited, credited_vat] = total_and_vat(&sale.documents, |kind| kind == DocumentKind::NC);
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
        invoiced,
        invoiced_vat,
        credited,
        credited_vat,
    ])
}

/// Of the documents of some kinds. Both are empty when there is none.
fn total_and_vat(documents: &[DocumentReport], is_wanted: fn(DocumentKind) -> bool) -> [Cell; 2] {
    let wanted: Vec<_> = documents.iter().filter(|document| is_wanted(document.kind)).collect();
    if wanted.is_empty() {
        return [Cell::Empty, Cell::Empty];
    }
    let total: Cents = wanted.iter().map(|document| document.total).sum();
    let tax: Cents = wanted.iter().map(|document| document.tax).sum();
    [Cell::amount(total, "eur"), Cell::amount(tax, "eur")]
}

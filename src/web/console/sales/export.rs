//! The list of sales as a CSV file.

use std::io::Write;

use super::list::filter;
use crate::actions::report::{DocumentReport, SaleReport};
use crate::app::{ActionResult, App, Directory};
use crate::fiscal::{Cents, DocumentKind, DocumentState};
use crate::spreadsheet::{Cell, Csv};
use crate::store::views::listing::{self, SaleFilter};
use crate::web::console::{Reply, RequestContext};
use crate::words::{Args, Language};

const BATCH: usize = 500;
const COLUMNS: [&str; 15] = [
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

/// Read in batches, so that a slow download holds neither memory nor the database.
pub(super) fn download(context: &RequestContext) -> ActionResult<Reply> {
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
    csv.row(COLUMNS.map(|key| Cell::text(language.say(key, &Args::new()))))?;
    loop {
        let sales = app.store.read(|db| {
            let sales = listing::sales(db, &filter, BATCH)?;
            filter.before = sales.last().map_or(filter.before, listing::place);
            SaleReport::of_all(db, sales)
        })?;
        if sales.is_empty() {
            return csv.finish();
        }
        for sale in sales {
            csv.row(cells(directory, language, sale))?;
        }
    }
}

fn cells(directory: &Directory, language: Language, mut sale: SaleReport) -> [Cell; 15] {
    let company = directory.by_id(sale.company_id).map_or("", |company| &company.settings.name);
    let reasons: Vec<String> = sale.reasons.iter().map(|code| code.title(language)).collect();
    sale.documents.retain(|document| document.state == DocumentState::Final && !document.replaced);
    let numbers: Vec<&str> = sale.documents.iter().filter_map(|document| document.number.as_deref()).collect();
    let [invoiced, invoiced_vat] = total_and_vat(&sale.documents, |kind| kind.is_invoice());
    let [credited, credited_vat] = total_and_vat(&sale.documents, |kind| kind == DocumentKind::NC);
    [
        Cell::text(company),
        sale.paid_on.map_or(Cell::Empty, Cell::Day),
        Cell::text(&sale.id),
        Cell::text(language.say(&format!("state-{}", sale.state), &Args::new())),
        Cell::text(sale.currency.to_uppercase()),
        Cell::amount(sale.total, &sale.currency),
        Cell::amount(sale.tax, &sale.currency),
        Cell::amount(sale.refunded, &sale.currency),
        Cell::text(numbers.join(", ")),
        sale.documents.first().map_or(Cell::Empty, |document| Cell::Day(document.date)),
        Cell::text(reasons.join("; ")),
        invoiced,
        invoiced_vat,
        credited,
        credited_vat,
    ]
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

//! The list of sales, filtered through its address.

use std::sync::Arc;

use askama::Template;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use strum::IntoEnumIterator;

use crate::app::{ActionResult, Company};
use crate::fiscal::lifecycle::SaleStatus;
use crate::fiscal::{calendar, lisbon};
use crate::store::billing::documents;
use crate::store::billing::sales::SaleRow;
use crate::store::views::listing::{self, SaleFilter};
use crate::store::{Db, SaleId};
use crate::web::console::glance::Glance;
use crate::web::console::{Reply, RequestContext};

const PAGE_SIZE: usize = 50;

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
        let reasons: Vec<String> = sale.state.reason_codes().iter().map(|code| code.title(context.language)).collect();
        Ok(Self {
            company: context.company_by_id(sale.company_id)?.clone(),
            numbers: documents.iter().filter(|row| row.stands()).map(|row| row.name().to_owned()).collect(),
            reasons: reasons.join(", "),
            sale,
            glance,
        })
    }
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

pub(super) fn filter(context: &RequestContext) -> ActionResult<SaleFilter> {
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
    page(context, rows, older)
}

/// With a date that was mistyped, for a person to correct.
pub(super) fn show_filters(context: &RequestContext) -> ActionResult<Reply> {
    page(context, Vec::new(), None)
}

fn page(context: &RequestContext, rows: Vec<Row>, older: Option<String>) -> ActionResult<Reply> {
    let states =
        [vec![(String::new(), context.t("all-states"))], context.options("state", SaleStatus::iter())].concat();
    let export = context.url_with("before", "").replacen("/sales", "/sales.csv", 1);
    context.page(&context.t("nav-sales"), &Page { context, rows, states, older, export })
}

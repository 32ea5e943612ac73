//! The one search box, which finds sales and companies.

use std::cmp::Reverse;
use std::sync::Arc;

use askama::Template;

use super::list::Row;
use crate::app::{ActionResult, Company};
use crate::store::billing::events;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::search_keys;
use crate::store::views::listing;
use crate::store::{Db, SaleId};
use crate::web::console::sought::Sought;
use crate::web::console::{Reply, RequestContext};

const MAX_RESULTS: usize = 100;
/// One more shows that the list is cut.
const LIMIT: usize = MAX_RESULTS + 1;

#[derive(Template)]
#[template(path = "sales/search.html")]
struct Page<'a> {
    context: &'a RequestContext,
    companies: Vec<&'a Arc<Company>>,
    rows: Vec<Row>,
    is_cut: bool,
}

pub(super) fn submit(context: &RequestContext) -> ActionResult<Reply> {
    context.redirect_to_results("/search", &[])
}

pub(super) fn show(context: &RequestContext) -> ActionResult<Reply> {
    let (mut found, companies) = match context.sought() {
        Some(sought) => (context.read(|db| find(context, db, &sought))?, context.sought_companies()),
        None => Default::default(),
    };
    if let ([only], []) = (&found[..], &companies[..]) {
        return Ok(Reply::redirect(&context.sale_url(only)));
    }
    let is_cut = found.len() > MAX_RESULTS;
    found.truncate(MAX_RESULTS);
    let glances = context.named_glances(&found)?;
    let rows = context.app.try_read(|db| {
        found.into_iter().zip(glances).map(|(sale, glance)| Row::new(context, db, sale, glance)).collect()
    })?;
    context.page(&context.t("search-title"), &Page { context, companies, rows, is_cut })
}

/// Newest first. The text is tried as each thing that it could be.
fn find(context: &RequestContext, db: &Db, sought: &Sought) -> anyhow::Result<Vec<SaleRow>> {
    let companies = context.companies();
    let mut ids = sought.sales_of_buyer(db, &companies, LIMIT)?;
    ids.extend(by_stripe_id(db, &companies, sought)?);
    ids.extend(by_document_number(db, &sought.text)?);
    ids.sort_unstable();
    ids.dedup();

    let mut found = ids.into_iter().map(|id| sales::get(db, id)).collect::<anyhow::Result<Vec<_>>>()?;
    found.retain(|sale| context.user().sees(sale.company_id));
    found.sort_by_key(|sale| Reverse(listing::place(sale)));
    Ok(found)
}

fn by_stripe_id(db: &Db, companies: &[&Arc<Company>], sought: &Sought) -> anyhow::Result<Vec<SaleId>> {
    let mut id = sought.id().to_owned();
    let mut found = Vec::new();
    for company in companies {
        if id.starts_with("evt_")
            && let Some(event) = events::find(db, company.id, &id)?
        {
            id = event.subject;
        }
    }
    // Stripe prints an invoice's number after a `#`.
    let id = if id.is_empty() { sought.text.trim_start_matches('#') } else { &id };
    for company in companies {
        let hashes = [company.stripe_id_hash(id)];
        found.extend(search_keys::with_all(db, &hashes, SaleId(0), LIMIT)?);
    }
    found.extend(listing::by_stripe_id(db, id, LIMIT)?);
    Ok(found)
}

fn by_document_number(db: &Db, typed: &str) -> anyhow::Result<Vec<SaleId>> {
    let number = typed.split_whitespace().collect::<String>().to_uppercase();
    let mut found = Vec::new();
    if !number.contains('/') {
        return Ok(found);
    }
    for kind in ["FT", "FR", "NC", "RC", "RG"] {
        for rest in [Some(&*number), number.strip_prefix(kind)].into_iter().flatten() {
            found.extend(listing::by_document_number(db, &format!("{kind} {rest}"))?);
        }
    }
    Ok(found)
}

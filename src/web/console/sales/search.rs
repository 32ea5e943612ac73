//! The one search box. It is a POST, so that a NIF or an e-mail address never stands in a URL.

use std::cmp::Reverse;

use askama::Template;

use super::list::Row;
use crate::app::ActionResult;
use crate::store::billing::events;
use crate::store::billing::sales;
use crate::store::views::listing;
use crate::store::{Db, SaleId};
use crate::web::console::{Reply, RequestContext};

const MAX_RESULTS: usize = 100;
const MAX_QUERY_CHARS: usize = 300;

#[derive(Template)]
#[template(path = "sales/search.html")]
struct Page<'a> {
    context: &'a RequestContext,
    rows: Vec<Row>,
    is_cut: bool,
}

pub(super) fn find(context: &RequestContext) -> ActionResult<Reply> {
    let typed: String = context.form.text("q").chars().take(MAX_QUERY_CHARS).collect();
    let mut rows: Vec<Row> = context.app.try_read(|db| {
        let mut found = matches(context, db, &typed)?
            .into_iter()
            .map(|id| sales::get(db, id))
            .collect::<anyhow::Result<Vec<_>>>()?;
        found.retain(|sale| context.user().sees(sale.company_id));
        found.sort_by_key(|sale| Reverse(listing::place(sale)));
        found.dedup_by_key(|sale| sale.id);
        found.into_iter().take(MAX_RESULTS + 1).map(|sale| Row::of(context, db, sale)).collect()
    })?;
    if let [only] = &rows[..] {
        return Ok(Reply::redirect(&context.sale_url(&only.sale)));
    }
    let is_cut = rows.len() > MAX_RESULTS;
    rows.truncate(MAX_RESULTS);
    context.page(&context.t("search-title"), &Page { context, rows, is_cut })
}

/// Of any company. The text is tried as each thing that it could be.
fn matches(context: &RequestContext, db: &Db, typed: &str) -> anyhow::Result<Vec<SaleId>> {
    // An address pasted from Stripe's dashboard ends in the id.
    let mut id = typed.split('?').next().and_then(|path| path.rsplit('/').next()).unwrap_or_default().to_owned();
    let mut buyers = Vec::new();
    for company in context.companies() {
        if id.starts_with("evt_")
            && let Some(event) = events::find(db, company.id, &id)?
        {
            id = event.subject;
        }
        let hash = if typed.contains('@') { Some(company.email_hash(typed)) } else { company.tax_id_hash(typed) };
        if let Some(hash) = hash {
            buyers.extend(listing::by_buyer(db, hash, MAX_RESULTS + 1)?);
        }
    }
    buyers.sort_unstable_by_key(|&place| Reverse(place));
    let mut found: Vec<SaleId> = buyers.into_iter().take(MAX_RESULTS + 1).map(|(_, id)| id).collect();
    found.extend(listing::by_stripe_id(db, &id, MAX_RESULTS + 1)?);

    let number = typed.split_whitespace().collect::<String>().to_uppercase();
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

//! The firm's subscriptions: found by customer, filtered and paged.

use std::sync::Arc;

use askama::Template;
use strum::IntoEnumIterator;

use super::glance::BuyerName;
use super::sought::Sought;
use super::subscriptions::SubscriptionView;
use super::{Access, Reply, RequestContext, Route, Section};
use crate::app::{ActionResult, Company};
use crate::store::Db;
use crate::store::billing::subscriptions::{self, ListFilter, Standing};

const PAGE_SIZE: u32 = 50;
/// A customer is found by name, NIF or address through this many of the latest sales that have it.
const MAX_SALES: usize = 2000;

pub fn routes() -> Vec<Route> {
    let section = Section::Subscriptions;
    vec![section.get("/subscriptions", Access::Read, show), section.post("/search/subscriptions", Access::Read, search)]
}

#[derive(Template)]
#[template(path = "subscriptions/list.html")]
struct Page<'a> {
    context: &'a RequestContext,
    rows: Vec<(SubscriptionView, BuyerName)>,
    standings: Vec<(String, String)>,
    is_narrowed: bool,
    older: Option<String>,
}

fn search(context: &RequestContext) -> ActionResult<Reply> {
    context.redirect_to_results("/subscriptions", &["company", "state"])
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let companies = context.chosen_companies()?;
    let skip = context.query.parse::<u32>("before").unwrap_or(0);
    let filter = ListFilter {
        standing: context.query.parse("state"),
        among: context.sought().map(|sought| context.read(|db| find(db, &companies, &sought))).transpose()?,
    };
    let ids: Vec<_> = companies.iter().map(|company| company.id).collect();
    let mut rows = context.read(|db| subscriptions::list(db, &ids, &filter, skip, PAGE_SIZE + 1))?;
    let older = context.next_page(&mut rows, PAGE_SIZE as usize, |_| skip.saturating_add(PAGE_SIZE));

    let views = rows.into_iter().map(|row| SubscriptionView::new(context, row)).collect::<ActionResult<Vec<_>>>()?;
    let customers = views.iter().map(|view| (view.company.clone(), view.terms().customer.clone())).collect();
    let rows = views.into_iter().zip(context.customer_names(customers)).collect();
    let any = (String::new(), context.t("all-states"));
    let standings = [vec![any], context.options("subscriptions-standing", Standing::iter())].concat();
    let is_narrowed = filter.standing.is_some() || filter.among.is_some();
    context.page(&context.t("nav-subscriptions"), &Page { context, rows, standings, is_narrowed, older })
}

/// Their row ids. The text is tried as each thing that it could be.
fn find(db: &Db, companies: &[&Arc<Company>], sought: &Sought) -> anyhow::Result<Vec<i64>> {
    let mut found = Vec::new();
    for company in companies {
        let named = subscriptions::search(db, company.id, sought.id(), company.reference_hash(&sought.text))?;
        found.extend(named.iter().map(|row| row.id));
    }
    found.extend(subscriptions::of_buyers(db, &sought.sales_of_buyer(db, companies, MAX_SALES)?)?);
    Ok(found)
}

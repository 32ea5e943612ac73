//! The standing instructions: the tax that prices include when Stripe has no tax data.

use std::sync::Arc;

use askama::Template;

use super::products::{self, Sold};
use super::tax_choices::{abroad_warning, replacement_warning, typed_tax};
use super::{catalog, in_field, question, saved, tax_options};
use crate::actions::taxes;
use crate::app::ActionResult;
use crate::fiscal::{Catalog, StatedTax};
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/taxes/standing", Access::Write, blank),
        section.post("/companies/{slug}/taxes/standing", Access::Write, add).or_show(blank),
        section.post("/companies/{slug}/taxes/standing/remove", Access::Write, remove),
    ]
}

#[derive(Template)]
#[template(path = "companies/instruction.html")]
struct Page<'a> {
    context: &'a RequestContext,
    catalog: Result<Arc<Catalog>, String>,
    sold: Sold,
    taxes: Vec<(String, String)>,
}

fn blank(context: &RequestContext) -> ActionResult<Reply> {
    let catalog = catalog(context);
    let taxes = catalog.as_ref().map(|catalog| tax_options(context, catalog, None)).unwrap_or_default();
    context.page(&context.t("standing-add"), &Page { context, catalog, sold: Sold::read(context), taxes })
}

fn warnings(context: &RequestContext, product: &Option<String>, tax: &StatedTax) -> ActionResult<Vec<String>> {
    let catalog = context.company().catalog()?;
    let instructions = &context.company().policy().standing_taxes;
    let earlier = instructions.iter().find(|earlier| earlier.product == *product).map(|earlier| &earlier.tax);
    let replaced = replacement_warning(context, &catalog, earlier, tax);
    Ok(replaced.into_iter().chain(abroad_warning(context, &catalog, tax)).collect())
}

fn add(context: &RequestContext) -> ActionResult<Reply> {
    let product = products::chosen(context)?;
    let tax = typed_tax(context, "standing_tax")?;
    if let Some(question) = question::ask_first(context, warnings(context, &product, &tax)?, "/taxes")? {
        return Ok(question);
    }
    let set = taxes::set_default_tax(&context.app, context.actor(), context.company(), product, Some(tax));
    in_field("standing_tax", set)?;
    saved(context, "/taxes")
}

fn remove(context: &RequestContext) -> ActionResult<Reply> {
    let product = context.form.given("product").map(str::to_owned);
    taxes::set_default_tax(&context.app, context.actor(), context.company(), product, None)?;
    saved(context, "/taxes")
}

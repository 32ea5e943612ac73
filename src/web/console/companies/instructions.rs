//! The standing instructions: the tax that prices include when Stripe has no tax data.

use askama::Template;

use super::coverage::{self, Fields};
use super::lists::Lists;
use super::products::{self, Sold};
use super::tax_choices::{abroad_warning, replacement_warning, typed_tax};
use super::{catalog, in_field, saved, tax_options};
use crate::actions::taxes;
use crate::app::ActionResult;
use crate::fiscal::tax_rules::{Coverage, Covering, Days};
use crate::fiscal::{BuyerKind, DefaultTax};
use crate::refusal::Refusal;
use crate::web::console::question;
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
    catalog: Lists,
    sold: Sold,
    taxes: Vec<(String, String)>,
    coverage: Fields<'a>,
}

fn blank(context: &RequestContext) -> ActionResult<Reply> {
    let catalog = catalog(context);
    let taxes = catalog.as_ref().map(|catalog| tax_options(context, catalog, None)).unwrap_or_default();
    let coverage =
        Fields::days(context, "", Days::default()).with_buyers("field-standing-buyers", &[BuyerKind::Portugal]);
    context.page(&context.t("standing-add"), &Page { context, catalog, sold: Sold::read(context), taxes, coverage })
}

fn warnings(context: &RequestContext, instruction: &DefaultTax) -> ActionResult<Vec<String>> {
    let catalog = context.company().catalog()?;
    let mut warnings = Vec::new();
    for earlier in context.company().policy().standing_taxes.iter().filter(|earlier| earlier.overlaps(instruction)) {
        warnings.extend(replacement_warning(context, &catalog, Some(&earlier.tax), &instruction.tax));
    }
    warnings.extend(abroad_warning(context, &catalog, &instruction.tax));
    Ok(warnings)
}

/// A form that does not ask for the buyers means those in Portugal.
fn typed_coverage(context: &RequestContext) -> Result<Coverage, Refusal> {
    let mut buyers = coverage::ticked_buyers(context, "")?;
    if buyers.is_empty() {
        if context.is_typed("buyers") {
            return Err(Refusal::BuyersUnchosen.in_field("buyers"));
        }
        buyers.push(BuyerKind::Portugal);
    }
    Ok(Coverage { buyers, days: coverage::typed_days(context, "")? })
}

fn add(context: &RequestContext) -> ActionResult<Reply> {
    let instruction = DefaultTax::new(products::chosen(context)?, typed_tax(context, "standing_tax")?, context.actor());
    let instruction = instruction.with_coverage(typed_coverage(context)?);
    // Before the question, whose page has no fields to mend.
    let mut policy = context.company().policy().clone();
    policy.set_default_tax(instruction.clone());
    in_field("standing_tax", policy.check())?;
    if let Some(question) = question::ask_first(context, warnings(context, &instruction)?)? {
        return Ok(question);
    }
    let set = taxes::set_default_tax(&context.app, context.actor(), context.company(), instruction);
    in_field("standing_tax", set)?;
    saved(context, "/taxes")
}

fn remove(context: &RequestContext) -> ActionResult<Reply> {
    let product = context.form.given("product");
    taxes::remove_default_tax(&context.app, context.actor(), context.company(), product, &typed_coverage(context)?)?;
    saved(context, "/taxes")
}

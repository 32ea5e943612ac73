//! The forms that make VAT rules: for all that are missing at once, for one condition, and from scratch.

use std::sync::Arc;

use askama::Template;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::tax_choices::{REASONS, choice_of, condition_name, reason_name, suggestion, typed_tax};
use super::{ask, catalog, in_field, saved, tax_options};
use crate::actions::taxes;
use crate::app::{ActionResult, NotFound};
use crate::fiscal::{Catalog, StatedTax, TaxRule, buyer, money, text};
use crate::net::Service;
use crate::refusal::Refusal;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

const MAX_RULES_AT_ONCE: usize = 200;

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/taxes/rule", Access::Write, edit),
        section.post("/companies/{slug}/taxes/rule", Access::Write, save).or_show(edit),
        section.post("/companies/{slug}/taxes/rule/remove", Access::Write, remove),
        section.get("/companies/{slug}/taxes/new", Access::Write, blank),
        section.post("/companies/{slug}/taxes/new", Access::Write, add).or_show(blank),
    ]
}

/// A missing rule, as a row of a form.
pub(super) struct Gap {
    /// As JSON.
    pub condition: String,
    pub field: String,
    pub name: String,
    pub sales: i64,
    pub suggestion: Option<String>,
    /// Only the empty one when the provider has nothing that fits.
    pub options: Vec<(String, String)>,
    /// One rule could serve every country.
    pub can_widen: bool,
}

/// From the condition, not its place in the list, so that a page drawn again keeps each choice with its row.
fn gap_field(condition: &str) -> String {
    format!("tax-{}", hex::encode(&Sha256::digest(condition)[..6]))
}

fn can_widen(condition: &TaxRule) -> bool {
    condition.country.is_some() && condition.reason.as_deref().is_some_and(|reason| reason != "not_collecting")
}

pub(super) fn gaps(
    context: &RequestContext,
    mut missing: Vec<(TaxRule, i64)>,
    catalog: &Result<Arc<Catalog>, String>,
) -> Vec<Gap> {
    let gap = |(rule, sales): (TaxRule, i64)| {
        let condition = json!(rule).to_string();
        let rate = Some(rule.rate.unwrap_or_default());
        Gap {
            field: gap_field(&condition),
            condition,
            name: condition_name(context, &rule),
            sales,
            suggestion: suggestion(context, &rule),
            options: catalog.as_ref().map(|catalog| tax_options(context, catalog, rate)).unwrap_or_default(),
            can_widen: can_widen(&rule),
        }
    };
    missing.sort_by_key(|(_, sales)| -sales);
    missing.into_iter().take(MAX_RULES_AT_ONCE).map(gap).collect()
}

fn parse_condition(json: &str) -> Result<TaxRule, NotFound> {
    serde_json::from_str::<TaxRule>(json).map(|rule| rule.condition()).map_err(|_| NotFound)
}

/// Saves the rows of `gaps` in which something was chosen, and goes back to `page`.
pub(super) fn fill_gaps(context: &RequestContext, page: &str) -> ActionResult<Reply> {
    let mut rules = Vec::new();
    for json in context.form.all("condition").into_iter().take(MAX_RULES_AT_ONCE) {
        let field = gap_field(json);
        let mut condition = parse_condition(json)?;
        let Some(outcome) = super::stated_tax(context.form.text(&field)) else { continue };
        if can_widen(&condition) && context.form.given(&format!("{field}-anywhere")).is_some() {
            condition.country = None;
        }
        let rule = condition.with_outcome(outcome);
        in_field(&field, taxes::check_rule(&context.app, context.company(), &rule))?;
        rules.push(rule);
    }
    let count = rules.len();
    if count == 0 {
        return Err(Refusal::RulesUnchosen.into());
    }
    taxes::save_rules(&context.app, context.actor(), context.company(), rules)?;
    Ok(Reply::done_for(count, &context.own(page), "rules_saved"))
}

#[derive(Template)]
#[template(path = "companies/rule.html")]
struct Edit<'a> {
    context: &'a RequestContext,
    catalog: Result<Arc<Catalog>, String>,
    condition: String,
    name: String,
    suggestion: Option<String>,
    options: Vec<(String, String)>,
    /// What the saved rule chooses, if there is one.
    current: Option<String>,
}

fn asked_condition(context: &RequestContext) -> Result<TaxRule, NotFound> {
    parse_condition(context.form.given("condition").unwrap_or(context.query.text("condition")))
}

fn edit(context: &RequestContext) -> ActionResult<Reply> {
    let condition = asked_condition(context)?;
    let catalog = catalog(context);
    let rate = match condition.tax_rate_id.clone() {
        Some(id) => ask(context, Service::Stripe, move |company| company.stripe.percentage_of(&id)).ok(),
        None => Some(condition.rate.unwrap_or_default()),
    };
    let current = context.company().policy().taxes.iter().find(|rule| rule.condition() == condition);
    let page = Edit {
        context,
        condition: json!(condition).to_string(),
        name: condition_name(context, &condition),
        suggestion: suggestion(context, &condition),
        options: catalog.as_ref().map(|catalog| tax_options(context, catalog, rate)).unwrap_or_default(),
        current: current.and_then(TaxRule::outcome).as_ref().map(choice_of),
        catalog,
    };
    context.page(&context.t("rule-title"), &page)
}

fn save_one(context: &RequestContext, condition: &TaxRule, field: &str) -> ActionResult<Reply> {
    in_field(
        field,
        taxes::save_rule(
            &context.app,
            context.actor(),
            context.company(),
            condition.with_outcome(typed_tax(context, field)?),
        ),
    )?;
    Ok(Reply::done(&context.own("/taxes"), "rules_saved"))
}

fn save(context: &RequestContext) -> ActionResult<Reply> {
    save_one(context, &asked_condition(context)?, "tax")
}

fn remove(context: &RequestContext) -> ActionResult<Reply> {
    taxes::remove_rule(&context.app, context.actor(), context.company(), &asked_condition(context)?)?;
    saved(context, "/taxes")
}

#[derive(Template)]
#[template(path = "companies/new_rule.html")]
struct Blank<'a> {
    context: &'a RequestContext,
    catalog: Result<Arc<Catalog>, String>,
    reasons: Vec<(String, String)>,
    both: Vec<(String, String)>,
    taxes: Vec<(String, String)>,
    exemptions: Vec<(String, String)>,
}

fn blank(context: &RequestContext) -> ActionResult<Reply> {
    let catalog = catalog(context);
    let both = catalog.as_ref().map(|catalog| tax_options(context, catalog, None)).unwrap_or_default();
    let is_exemption = |value: &str| matches!(super::stated_tax(value), Some(StatedTax::Exemption(_)));
    let taxes = both.iter().filter(|(value, _)| !is_exemption(value)).cloned().collect();
    let exemptions = both.iter().filter(|(value, _)| value.is_empty() || is_exemption(value)).cloned().collect();
    let reasons = REASONS.iter().map(|&reason| (reason.to_owned(), reason_name(context, reason)));
    let reasons = [(String::new(), context.t("choose"))].into_iter().chain(reasons).collect();
    context.page(&context.t("rule-add"), &Blank { context, catalog, reasons, both, taxes, exemptions })
}

/// A product's id is `prod_…` unless the merchant chose their own, but it is never a phrase.
pub(super) fn product_id(typed: &str) -> Result<String, Refusal> {
    let is_id = typed.len() <= 255 && typed.bytes().all(|byte| byte.is_ascii_graphic()) && !typed.starts_with("price_");
    if !is_id {
        return Err(Refusal::ProductInvalid);
    }
    Ok(typed.to_owned())
}

fn add(context: &RequestContext) -> ActionResult<Reply> {
    let code = |field| context.form.given(field).map(|code| text::fit(&code.to_uppercase(), 60));
    let country = |field| match code(field) {
        Some(code) if !buyer::is_country_code(&code) => {
            Err(Refusal::CountryInvalid { value: code.to_string() }.in_field(field))
        }
        code => Ok(code),
    };
    let by = context.form.text("by");
    let condition = match by {
        "rate" => {
            let rate = Some(in_field("rate", money::parse_rate(context.form.text("rate")))?);
            TaxRule { rate, country: country("country")?, state: code("state"), ..TaxRule::default() }
        }
        "reason" => {
            let reason = REASONS.iter().find(|&&reason| reason == context.form.text("reason"));
            let reason = reason.ok_or_else(|| Refusal::ChoiceMissing.in_field("reason"))?;
            let product = in_field("product", context.form.given("product").map(product_id).transpose())?;
            TaxRule { reason: Some((*reason).into()), country: country("place")?, product, ..TaxRule::default() }
        }
        "id" => {
            let id = context.form.given("tax_rate_id").filter(|id| id.starts_with("txr_"));
            let id = id.ok_or(Refusal::TaxRateInvalid)?;
            let condition = TaxRule { tax_rate_id: Some(id.into()), ..TaxRule::default() };
            in_field("tax_rate_id", taxes::charged_rate(context.company(), &condition))?;
            condition
        }
        _ => return Err(NotFound.into()),
    };
    save_one(context, &condition, &format!("{by}_tax"))
}

//! After a change of regime: the rules, the instructions and the default exemption that it affects.

use askama::Template;
use rust_decimal::Decimal;
use serde_json::json;

use super::lists::Lists;
use super::products::Sold;
use super::rules::{ROW_PREFIX, row_field};
use super::tax_choices::{condition_name, instruction_name, outcome_name, typed_tax};
use super::{catalog, in_field, stated_tax, tax_options};
use crate::actions::taxes;
use crate::app::ActionResult;
use crate::fiscal::regime::{Affected, RegimeChange};
use crate::fiscal::{Catalog, calendar};
use crate::refusal::Refusal;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

/// The option that leaves a setting's sales to a person.
const END: &str = "end";

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/setup/regime-rules", Access::Write, show),
        section.post("/companies/{slug}/setup/regime-rules", Access::Write, save).or_show(show),
    ]
}

struct Row {
    field: String,
    name: String,
    outcome: String,
    /// Its sales would stop.
    is_forbidden: bool,
    /// None where only Stripe can change it.
    options: Vec<(String, String)>,
}

#[derive(Template)]
#[template(path = "companies/regime_rules.html")]
struct Page<'a> {
    context: &'a RequestContext,
    catalog: Lists,
    change: Option<RegimeChange>,
    rows: Vec<Row>,
}

/// Without a day in the address, the regime of today.
fn asked_change(context: &RequestContext) -> Result<Option<RegimeChange>, Refusal> {
    let policy = context.company().policy();
    let today = context.company().today();
    let from = match context.query.given("from") {
        Some(typed) => calendar::parse_date(typed)?,
        None => policy.vat_on(today).map_or(today, |position| position.from),
    };
    Ok(RegimeChange::on(policy, from))
}

fn field_of(setting: &Affected) -> String {
    row_field(&json!(setting).to_string())
}

fn options(
    context: &RequestContext,
    catalog: &Catalog,
    change: RegimeChange,
    setting: &Affected,
) -> Vec<(String, String)> {
    if setting.is_charged_by_stripe() {
        return Vec::new();
    }
    let mut options = vec![(String::new(), context.t("regime-rules-keep"))];
    if !matches!(setting, Affected::DefaultExemption(_)) {
        options.push((END.to_owned(), context.t("regime-rules-end")));
    }
    // Stripe charged nothing on a rule's lines, so they can only take an exemption.
    let rate = matches!(setting, Affected::Rule(_)).then_some(Decimal::ZERO);
    for (value, name) in tax_options(context, catalog, rate) {
        if stated_tax(&value).is_some_and(|outcome| !change.forbids(&outcome, catalog)) {
            options.push((value, name));
        }
    }
    options
}

fn rows(context: &RequestContext, catalog: &Catalog, change: RegimeChange) -> Vec<Row> {
    let settings = change.affected(context.company().policy(), catalog);
    let names_a_product =
        settings.iter().any(|setting| matches!(setting, Affected::Instruction(own) if own.product.is_some()));
    let sold = if names_a_product { Sold::read(context) } else { Sold::default() };
    let mut rows = Vec::new();
    for setting in &settings {
        let outcome = setting.outcome();
        rows.push(Row {
            field: field_of(setting),
            name: match setting {
                Affected::Rule(rule) => condition_name(context, rule),
                Affected::Instruction(instruction) => instruction_name(context, &sold, instruction),
                Affected::DefaultExemption(_) => context.t("regime-rules-default"),
            },
            is_forbidden: outcome.as_ref().is_some_and(|outcome| change.forbids(outcome, catalog)),
            outcome: match &outcome {
                Some(outcome) => outcome_name(context, Some(catalog), outcome),
                None => context.t("default-exemption-none"),
            },
            options: options(context, catalog, change, setting),
        });
    }
    rows
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let change = asked_change(context)?;
    let catalog = catalog(context);
    let rows = match (change, &catalog) {
        (Some(change), Ok(catalog)) => rows(context, catalog, change),
        _ => Vec::new(),
    };
    context.page(&context.t("regime-rules-title"), &Page { context, catalog, change, rows })
}

fn save(context: &RequestContext) -> ActionResult<Reply> {
    let company = context.company();
    let change = asked_change(context)?.ok_or(Refusal::ChangedMeanwhile)?;
    let settings = change.affected(company.policy(), &*company.catalog()?);
    let fields: Vec<String> = settings.iter().map(field_of).collect();
    let mut chosen = context.form.pairs().filter(|(name, value)| name.starts_with(ROW_PREFIX) && !value.is_empty());
    if chosen.any(|(name, _)| !fields.iter().any(|field| field == name)) {
        return Err(Refusal::ChangedMeanwhile.into());
    }
    let mut choices = Vec::new();
    for setting in settings {
        let field = field_of(&setting);
        let outcome = match context.form.given(&field) {
            None => continue,
            Some(END) => None,
            Some(_) => Some(typed_tax(context, &field)?),
        };
        in_field(&field, taxes::check_for_regime(&context.app, company, change, &setting, outcome.as_ref()))?;
        choices.push((setting, outcome));
    }
    if choices.is_empty() {
        return Err(Refusal::RulesUnchosen.into());
    }
    let count = choices.len();
    taxes::adapt_to_regime(&context.app, context.actor(), company, change, choices)?;
    Ok(Reply::done_for(count, &context.own("/taxes"), "rules_saved"))
}

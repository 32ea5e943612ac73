//! The company's VAT map: what Stripe has charged, what each case becomes, and who decided.

use askama::Template;
use rust_decimal::Decimal;
use serde_json::json;

use super::coverage::{buyers_name, days_name};
use super::described::Describer;
use super::history::{self, Change};
use super::lists::Lists;
use super::products::{Matches, Sold};
use super::rules::{self, Gap};
use super::seen::{Seen, TaxUsage};
use super::tax_choices::{choice_of, condition_name, instruction_name, outcome_name, tax_name};
use super::{catalog, in_field, releasable, saved, stated_tax, tax_options};
use crate::actions::taxes;
use crate::app::ActionResult;
use crate::fiscal::regime::RegimeChange;
use crate::fiscal::tax_rules::Covering;
use crate::fiscal::{Catalog, DefaultTax, Policy, StatedTax, TaxRule, tax_rules};
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

pub fn routes() -> Vec<Route> {
    let post = |path, handler: fn(&RequestContext) -> ActionResult<Reply>| {
        Section::Companies.post(path, Access::Write, handler).or_show(show)
    };
    vec![
        Section::Companies.get("/companies/{slug}/taxes", Access::Read, show),
        post("/companies/{slug}/taxes", |context| rules::fill_gaps(context, "/taxes")),
        post("/companies/{slug}/taxes/default", save_default),
        post("/companies/{slug}/taxes/exempt", save_exempt_tax),
    ]
}

struct RuleRow {
    name: String,
    outcome: String,
    /// The provider's tax is gone, or has another rate.
    is_stale: bool,
    /// As JSON.
    condition: String,
    matches: Option<Matches>,
}

struct SeenRow {
    name: String,
    usage: TaxUsage,
    outcomes: Vec<String>,
    /// The condition of a rule for this Stripe rate alone, as JSON.
    own_rule: Option<String>,
}

struct DefaultTaxRow<'a> {
    default_tax: &'a DefaultTax,
    name: String,
    outcome: String,
    matches: Option<Matches>,
}

#[derive(Template)]
#[template(path = "companies/taxes.html")]
struct Page<'a> {
    context: &'a RequestContext,
    policy: &'a Policy,
    catalog: Lists,
    releasable: usize,
    /// A regime that some of the settings contradict.
    unsettled: Option<RegimeChange>,
    gaps: Vec<Gap>,
    seen: Vec<SeenRow>,
    rules: Vec<RuleRow>,
    default_taxes: Vec<DefaultTaxRow<'a>>,
    /// The value and the name of the default exemption.
    default: (String, String),
    exemptions: Vec<(String, String)>,
    /// The provider's 0% taxes, when there is a choice to make.
    zero_taxes: Vec<(String, String)>,
    changes: Vec<Change>,
}

fn seen_row(context: &RequestContext, usage: TaxUsage, catalog: Option<&Catalog>) -> SeenRow {
    let outcome = |rule: &TaxRule| {
        let name = outcome_name(context, catalog, &rule.outcome()?);
        let country = if usage.condition.country.is_none() { rule.country.as_ref() } else { None };
        let limits = [
            country.map(|code| context.country(code)),
            rule.product.clone(),
            buyers_name(context, &rule.buyers),
            days_name(context, rule.days()),
        ];
        let only: Vec<String> = limits.into_iter().flatten().collect();
        Some(if only.is_empty() { name } else { format!("{}: {name}", only.join(", ")) })
    };
    let has_own = context.can_write() && !usage.rate_id.is_empty() && usage.condition.rate.is_some();
    SeenRow {
        name: condition_name(context, &usage.condition),
        outcomes: usage.rules(context.company().policy()).into_iter().filter_map(outcome).collect(),
        own_rule: has_own.then(|| json!({"tax_rate_id": usage.rate_id}).to_string()),
        usage,
    }
}

fn zero_taxes(context: &RequestContext, catalog: &Catalog) -> Vec<(String, String)> {
    let policy = context.company().policy();
    let zeros =
        catalog.taxes.iter().filter(|tax| tax.rate.is_zero()).map(|tax| (tax.id.clone(), tax_name(context, tax)));
    let automatic = tax_rules::exempt_tax(&Policy { exempt_tax: None, ..policy.clone() }, catalog);
    let first = automatic
        .map_or_else(|| context.t("choose"), |tax| context.t1("exempt-tax-automatic", "name", tax_name(context, tax)));
    let options: Vec<_> = [(String::new(), first)].into_iter().chain(zeros).collect();
    if options.len() > 2 || policy.exempt_tax.is_some() { options } else { Vec::new() }
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let policy = context.company().policy();
    let catalog = catalog(context);
    let seen = Seen::read(context)?;
    let known = catalog.as_deref().ok();
    let ruled = policy.taxes.iter().map(|rule| &rule.product);
    let names_a_product = ruled.chain(policy.standing_taxes.iter().map(|tax| &tax.product)).any(Option::is_some);
    let sold = if names_a_product { Sold::read(context) } else { Sold::default() };
    let rule_row = |rule: &TaxRule| {
        let listed = known.zip(rule.provider_tax.as_ref()).map(|(catalog, id)| catalog.tax(id));
        Some(RuleRow {
            name: condition_name(
                context,
                &TaxRule { product: rule.product.as_ref().map(|id| sold.name(id)), ..rule.clone() },
            ),
            matches: sold.product_matches(context, rule.product.as_ref()),
            outcome: outcome_name(context, known, &rule.outcome()?),
            is_stale: listed.is_some_and(|tax| tax.is_none_or(|tax| rule.rate.is_some_and(|rate| rate != tax.rate))),
            condition: json!(rule.condition()).to_string(),
        })
    };
    let default_taxes = policy.standing_taxes.iter().map(|default_tax| DefaultTaxRow {
        default_tax,
        name: instruction_name(context, &sold, default_tax),
        matches: sold.product_matches(context, default_tax.product.as_ref()),
        outcome: outcome_name(context, known, &default_tax.tax),
    });
    let none = (String::new(), context.t("default-exemption-none"));
    let default = policy.default_exemption.clone().map(StatedTax::Exemption);
    let exemptions = tax_options(context, &Catalog::default(), Some(Decimal::ZERO)).into_iter().skip(1);
    let describer = Describer { context, sold: &sold, catalog: known };
    let page = Page {
        context,
        policy,
        releasable: releasable(context, &catalog)?,
        unsettled: known.and_then(|catalog| RegimeChange::first_unsettled(policy, catalog, context.company().today())),
        gaps: rules::gaps(context, seen.missing(policy), &catalog),
        seen: seen.usages.into_iter().map(|usage| seen_row(context, usage, known)).collect(),
        rules: policy.taxes.iter().filter_map(rule_row).collect(),
        default_taxes: default_taxes.collect(),
        default: default.map_or(none.clone(), |code| (choice_of(&code), outcome_name(context, known, &code))),
        exemptions: [none].into_iter().chain(exemptions).collect(),
        zero_taxes: known.map(|catalog| zero_taxes(context, catalog)).unwrap_or_default(),
        changes: history::changes(context, |settings| describer.taxes(&settings.policy))?,
        catalog: catalog.clone(),
    };
    context.page(&context.t("tab-taxes"), &page)
}

fn save_default(context: &RequestContext) -> ActionResult<Reply> {
    let code = match stated_tax(context.form.text("default_exemption")) {
        Some(StatedTax::Exemption(code)) => Some(code),
        _ => None,
    };
    in_field(
        "default_exemption",
        taxes::set_default_exemption(&context.app, context.actor(), context.company(), code),
    )?;
    saved(context, "/taxes")
}

fn save_exempt_tax(context: &RequestContext) -> ActionResult<Reply> {
    let id = context.form.given("exempt_tax").map(str::to_owned);
    in_field("exempt_tax", taxes::set_exempt_tax(&context.app, context.actor(), context.company(), id))?;
    saved(context, "/taxes")
}

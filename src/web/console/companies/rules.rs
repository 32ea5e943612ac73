//! The forms that make VAT rules: for all that are missing at once, for one condition, and from scratch.

use askama::Template;
use rust_decimal::Decimal;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::coverage::{self, Fields};
use super::lists::Lists;
use super::products::{self, Sold};
use super::seen::Seen;
use super::tax_choices::{REASONS, abroad_warning, choice_of, condition_name, reason_name};
use super::tax_choices::{replacement_warning, suggestion, typed_tax};
use super::{ask, catalog, in_field, rule_options, saved, tax_options};
use crate::actions::taxes;
use crate::app::{ActionResult, NotFound};
use crate::fiscal::tax_rules::{Covering, Days};
use crate::fiscal::{StatedTax, TaxRule, buyer, money, regions, text};
use crate::net::Service;
use crate::refusal::Refusal;
use crate::web::console::{Access, Reply, RequestContext, Route, Section, question};

pub(super) const ROW_PREFIX: &str = "tax-";
const MAX_RULES_AT_ONCE: usize = 200;
const MAX_QUOTED_CHARS: usize = 60;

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
pub(super) fn row_field(condition: &str) -> String {
    format!("{ROW_PREFIX}{}", hex::encode(&Sha256::digest(condition)[..6]))
}

fn can_widen(condition: &TaxRule) -> bool {
    condition.country.is_some() && condition.reason.as_deref().is_some_and(|reason| reason != "not_collecting")
}

pub(super) fn gaps(context: &RequestContext, mut missing: Vec<(TaxRule, i64)>, catalog: &Lists) -> Vec<Gap> {
    let gap = |(rule, sales): (TaxRule, i64)| {
        let condition = json!(rule).to_string();
        Gap {
            field: row_field(&condition),
            condition,
            name: condition_name(context, &rule),
            sales,
            suggestion: suggestion(context, &rule),
            options: catalog.as_ref().map(|catalog| rule_options(context, catalog, &rule)).unwrap_or_default(),
            can_widen: can_widen(&rule),
        }
    };
    missing.sort_by_key(|(_, sales)| -sales);
    missing.into_iter().take(MAX_RULES_AT_ONCE).map(gap).collect()
}

fn parse_condition(json: &str) -> Result<TaxRule, NotFound> {
    serde_json::from_str::<TaxRule>(json).map(|rule| rule.condition()).map_err(|_| NotFound)
}

/// That the rule replaces what a saved one says, other than `shown`, or that it has another country's tax.
fn warnings(context: &RequestContext, rule: &TaxRule, shown: Option<&TaxRule>) -> ActionResult<Vec<String>> {
    let catalog = context.company().catalog()?;
    let Some(chosen) = rule.outcome() else { return Ok(Vec::new()) };
    let mut warnings = Vec::new();
    for earlier in &context.company().policy().taxes {
        if earlier.overlaps(rule) && Some(earlier) != shown {
            warnings.extend(replacement_warning(context, &catalog, earlier.outcome().as_ref(), &chosen));
        }
    }
    if rule.country.is_none() {
        warnings.extend(abroad_warning(context, &catalog, &chosen));
    }
    let name = condition_name(context, rule);
    Ok(warnings.into_iter().map(|warning| format!("{name}: {warning}")).collect())
}

/// The rule, for the buyers and the days that the form gives.
fn with_typed_coverage(context: &RequestContext, rule: TaxRule, prefix: &str) -> Result<TaxRule, Refusal> {
    let buyers = coverage::ticked_buyers(context, prefix)?;
    if !buyers.is_empty() && rule.exemption.is_none() {
        return Err(Refusal::BuyersWithRate.in_field(format!("{prefix}buyers")));
    }
    Ok(TaxRule { buyers, ..rule }.with_days(coverage::typed_days(context, prefix)?))
}

/// Saves the rows of `gaps` in which something was chosen, and goes back to `page`.
pub(super) fn fill_gaps(context: &RequestContext, page: &str) -> ActionResult<Reply> {
    let mut rules = Vec::new();
    for json in context.form.all("condition").into_iter().take(MAX_RULES_AT_ONCE) {
        let field = row_field(json);
        let mut condition = parse_condition(json)?;
        let Some(outcome) = super::stated_tax(context.form.text(&field)) else { continue };
        if can_widen(&condition) && context.form.given(&format!("{field}-anywhere")).is_some() {
            condition.country = None;
        }
        let rule = condition.with_outcome(outcome);
        in_field(&field, taxes::check_rule(&context.app, context.company(), &rule))?;
        // Days that have a rule keep it. Where all do, the person is asked whether to replace it.
        let missing = rule.missing_from(&context.company().policy().taxes);
        if missing.is_empty() {
            rules.push(rule);
        }
        rules.extend(missing);
    }
    let count = rules.len();
    if count == 0 {
        return Err(Refusal::RulesUnchosen.into());
    }
    let mut warned = Vec::new();
    for rule in &rules {
        warned.extend(warnings(context, rule, None)?);
    }
    if let Some(question) = question::ask_first(context, warned)? {
        return Ok(question);
    }
    taxes::save_rules(&context.app, context.actor(), context.company(), rules)?;
    Ok(Reply::done_for(count, &context.own(page), "rules_saved"))
}

#[derive(Template)]
#[template(path = "companies/rule.html")]
struct Edit<'a> {
    context: &'a RequestContext,
    catalog: Lists,
    condition: String,
    name: String,
    suggestion: Option<String>,
    options: Vec<(String, String)>,
    /// What the saved rule chooses, if there is one.
    current: Option<String>,
    coverage: Fields<'a>,
}

fn asked_condition(context: &RequestContext) -> Result<TaxRule, NotFound> {
    parse_condition(context.form.given("condition").unwrap_or(context.query.text("condition")))
}

fn saved_rule<'a>(context: &'a RequestContext, condition: &TaxRule) -> Option<&'a TaxRule> {
    context.company().policy().taxes.iter().find(|rule| rule.condition() == *condition)
}

fn edit(context: &RequestContext) -> ActionResult<Reply> {
    let condition = asked_condition(context)?;
    let catalog = catalog(context);
    let options = match (&catalog, condition.tax_rate_id.clone()) {
        (Err(_), _) => Vec::new(),
        (Ok(catalog), None) => rule_options(context, catalog, &condition),
        (Ok(catalog), Some(id)) => {
            let rate = ask(context, Service::Stripe, move |company| company.stripe.percentage_of(&id));
            tax_options(context, catalog, rate.ok())
        }
    };
    let current = saved_rule(context, &condition);
    let mut coverage = Fields::days(context, "", condition.days());
    if condition.reason.is_some() || current.is_some_and(|rule| rule.exemption.is_some()) {
        coverage = coverage.with_buyers("field-rule-buyers", &condition.buyers);
    }
    let page = Edit {
        context,
        condition: json!(condition).to_string(),
        name: condition_name(context, &condition),
        suggestion: suggestion(context, &condition),
        options,
        coverage,
        current: current.and_then(TaxRule::outcome).as_ref().map(choice_of),
        catalog,
    };
    context.page(&context.t("rule-title"), &page)
}

/// Asks first if there is anything to warn of. `field` is the one that chose the rule's outcome.
fn save_one(context: &RequestContext, rule: TaxRule, field: &str, warnings: Vec<String>) -> ActionResult<Reply> {
    in_field(field, taxes::check_rule(&context.app, context.company(), &rule))?;
    if let Some(question) = question::ask_first(context, warnings)? {
        return Ok(question);
    }
    in_field(field, taxes::save_rule(&context.app, context.actor(), context.company(), rule))?;
    Ok(Reply::done(&context.own("/taxes"), "rules_saved"))
}

/// With another outcome, the rule that the page showed keeps the other buyers and days. With the same, it loses them.
fn save(context: &RequestContext) -> ActionResult<Reply> {
    let condition = asked_condition(context)?;
    let shown = saved_rule(context, &condition);
    let rule = with_typed_coverage(context, condition.with_outcome(typed_tax(context, "tax")?), "")?;
    let warnings = warnings(context, &rule, shown)?;
    if shown.is_none_or(|shown| shown.outcome() != rule.outcome()) {
        return save_one(context, rule, "tax", warnings);
    }
    if let Some(question) = question::ask_first(context, warnings)? {
        return Ok(question);
    }
    taxes::move_rule(&context.app, context.actor(), context.company(), &condition, rule)?;
    Ok(Reply::done(&context.own("/taxes"), "rules_saved"))
}

fn remove(context: &RequestContext) -> ActionResult<Reply> {
    taxes::remove_rule(&context.app, context.actor(), context.company(), &asked_condition(context)?)?;
    saved(context, "/taxes")
}

#[derive(Template)]
#[template(path = "companies/new_rule.html")]
struct Blank<'a> {
    context: &'a RequestContext,
    catalog: Lists,
    sold: Sold,
    reasons: Vec<(String, String)>,
    both: Vec<(String, String)>,
    taxes: Vec<(String, String)>,
    exemptions: Vec<(String, String)>,
}

impl<'a> Blank<'a> {
    fn days(&self, prefix: &'static str) -> Fields<'a> {
        Fields::days(self.context, prefix, Days::default())
    }

    fn buyers_and_days(&self, prefix: &'static str) -> Fields<'a> {
        self.days(prefix).with_buyers("field-rule-buyers", &[])
    }
}

fn blank(context: &RequestContext) -> ActionResult<Reply> {
    let catalog = catalog(context);
    let both = catalog.as_ref().map(|catalog| tax_options(context, catalog, None)).unwrap_or_default();
    let is_exemption = |value: &str| matches!(super::stated_tax(value), Some(StatedTax::Exemption(_)));
    let taxes = both.iter().filter(|(value, _)| !is_exemption(value)).cloned().collect();
    let exemptions = both.iter().filter(|(value, _)| value.is_empty() || is_exemption(value)).cloned().collect();
    let reasons = REASONS.iter().map(|&reason| (reason.to_owned(), reason_name(context, reason)));
    let reasons = [(String::new(), context.t("choose"))].into_iter().chain(reasons).collect();
    context.page(
        &context.t("rule-add"),
        &Blank { context, catalog, sold: Sold::read(context), reasons, both, taxes, exemptions },
    )
}

fn typed_country(context: &RequestContext, field: &str) -> Result<Option<String>, Refusal> {
    let Some(typed) = context.form.given(field) else { return Ok(None) };
    let code = text::fit(&typed.to_uppercase(), MAX_QUOTED_CHARS);
    if !buyer::is_country_code(&code) {
        return Err(Refusal::CountryInvalid { value: code }.in_field(field));
    }
    Ok(Some(code))
}

fn typed_state(context: &RequestContext) -> Result<Option<String>, Refusal> {
    let Some(typed) = context.form.given("state") else { return Ok(None) };
    let code = regions::code(typed);
    if !regions::is_code(&code) {
        return Err(Refusal::RegionInvalid { value: text::fit(typed, MAX_QUOTED_CHARS) }.in_field("state"));
    }
    Ok(Some(code))
}

/// The conditions with this rate among the company's sales and its tax rates in Stripe.
fn known_at_rate(context: &RequestContext, rate: Decimal) -> ActionResult<Vec<TaxRule>> {
    let seen = Seen::read(context)?.usages.into_iter().map(|usage| usage.condition);
    let listed = ask(context, Service::Stripe, |company| company.stripe.rate_conditions()).unwrap_or_default();
    let mut known = Vec::new();
    for condition in seen.chain(listed) {
        if condition.rate == Some(rate) && !known.contains(&condition) {
            known.push(condition);
        }
    }
    Ok(known)
}

/// The condition, and a warning if Stripe has its rate only with another country or region.
fn rate_condition(context: &RequestContext) -> ActionResult<(TaxRule, Option<String>)> {
    let rate = in_field("rate", money::parse_rate(context.form.text("rate")))?;
    let state = typed_state(context)?;
    let is_autonomous = state.as_deref().and_then(regions::autonomous).is_some();
    let mut country = typed_country(context, "country")?;
    if is_autonomous {
        country.get_or_insert_with(|| "PT".to_owned());
    }
    let typed = TaxRule { rate: Some(rate), country, state, ..TaxRule::default() };
    let known = known_at_rate(context, rate)?;
    if known.is_empty() || known.contains(&typed) {
        return Ok((typed, None));
    }
    // A seller's rate for Madeira or the Azores often names only Portugal.
    let without_state = TaxRule { state: None, ..typed.clone() };
    if is_autonomous && known.contains(&without_state) {
        return Ok((without_state, None));
    }
    let names: Vec<String> = known.iter().map(|condition| condition_name(context, condition)).collect();
    let warning = context.t2("rule-unmatched", "name", condition_name(context, &typed), "known", names.join("; "));
    Ok((typed, Some(warning)))
}

fn reason_condition(context: &RequestContext) -> ActionResult<TaxRule> {
    let reason = REASONS.iter().find(|&&reason| reason == context.form.text("reason"));
    let reason = reason.ok_or_else(|| Refusal::ChoiceMissing.in_field("reason"))?;
    Ok(TaxRule {
        reason: Some((*reason).into()),
        country: typed_country(context, "place")?,
        product: products::chosen(context)?,
        ..TaxRule::default()
    })
}

fn id_condition(context: &RequestContext) -> ActionResult<TaxRule> {
    let id = context.form.given("tax_rate_id").filter(|id| id.starts_with("txr_"));
    let id = id.ok_or(Refusal::TaxRateInvalid)?;
    let condition = TaxRule { tax_rate_id: Some(id.into()), ..TaxRule::default() };
    in_field("tax_rate_id", taxes::charged_rate(context.company(), &condition))?;
    Ok(condition)
}

fn add(context: &RequestContext) -> ActionResult<Reply> {
    let by = context.form.text("by");
    let (condition, unmatched) = match by {
        "rate" => rate_condition(context)?,
        "reason" => (reason_condition(context)?, None),
        "id" => (id_condition(context)?, None),
        _ => return Err(NotFound.into()),
    };
    let field = format!("{by}_tax");
    let rule = with_typed_coverage(context, condition.with_outcome(typed_tax(context, &field)?), &format!("{by}_"))?;
    let mut warnings = warnings(context, &rule, None)?;
    warnings.extend(unmatched);
    save_one(context, rule, &field, warnings)
}

//! The provider's taxes and AT's exemption codes, as the options of a form's field, and VAT rules in words.

use rust_decimal::Decimal;

use super::coverage::{buyers_name, days_name};
use super::products::Sold;
use crate::actions::taxes;
use crate::fiscal::tax_rules::Covering;
use crate::fiscal::{Catalog, DefaultTax, ProviderTax, StatedTax, TaxRule, exemptions, regions};
use crate::refusal::Refusal;
use crate::web::console::RequestContext;

const ENDING_CHARS: usize = 6;

/// Stripe's usual reasons for charging no tax. Each has the message `untaxed-{reason}`.
pub(super) const REASONS: [&str; 9] = [
    "reverse_charge",
    "not_collecting",
    "product_exempt",
    "zero_rated",
    "not_subject_to_tax",
    "customer_exempt",
    "not_available",
    "not_calculated",
    "tip",
];

/// What a line at this rate can take: the provider's taxes of that rate, or at zero the exemptions. Without a rate, both.
pub fn tax_options(context: &RequestContext, catalog: &Catalog, rate: Option<Decimal>) -> Vec<(String, String)> {
    let mut options = vec![(String::new(), context.t("choose"))];
    for tax in &catalog.taxes {
        if !tax.rate.is_zero() && rate.is_none_or(|rate| rate == tax.rate) {
            options.push((format!("tax:{}", tax.id), tax_name(context, tax)));
        }
    }
    if rate.is_none_or(|rate| rate.is_zero()) {
        for exemption in exemptions::ALL.iter() {
            options.push((format!("exemption:{}", exemption.code), exemption_name(exemption.code)));
        }
    }
    options
}

/// What a rule on this condition can take: `tax_options` without the taxes of other places.
pub fn rule_options(context: &RequestContext, catalog: &Catalog, condition: &TaxRule) -> Vec<(String, String)> {
    let taxes = catalog.taxes.iter().filter(|tax| taxes::check_place(condition, tax).is_ok()).cloned().collect();
    tax_options(context, &Catalog { taxes, ..Catalog::default() }, Some(condition.rate.unwrap_or_default()))
}

/// For a choice that takes the place of another.
pub(super) fn replacement_warning(
    context: &RequestContext,
    catalog: &Catalog,
    earlier: Option<&StatedTax>,
    chosen: &StatedTax,
) -> Option<String> {
    let earlier = earlier.filter(|earlier| *earlier != chosen)?;
    let before = outcome_name(context, Some(catalog), earlier);
    Some(context.t2("rule-replaces", "before", before, "after", outcome_name(context, Some(catalog), chosen)))
}

/// For another country's tax, where nothing says that the sale is that country's.
pub(super) fn abroad_warning(context: &RequestContext, catalog: &Catalog, chosen: &StatedTax) -> Option<String> {
    let StatedTax::ProviderTax(id) = chosen else { return None };
    let tax = catalog.tax(id)?;
    let country = regions::country_of(tax.region.as_ref()?);
    if country == "PT" {
        return None;
    }
    Some(context.t2("rule-abroad", "name", tax_name(context, tax), "country", context.country(country)))
}

/// Reads the value of one of `tax_options`.
pub fn stated_tax(text: &str) -> Option<StatedTax> {
    match text.trim().split_once(':')? {
        ("tax", id) => Some(StatedTax::ProviderTax(id.to_owned())),
        ("exemption", code) => Some(StatedTax::Exemption(code.to_uppercase())),
        _ => None,
    }
}

pub(super) fn tax_name(context: &RequestContext, tax: &ProviderTax) -> String {
    let region = tax.region.as_ref().map(|region| format!(", {}", context.country(region))).unwrap_or_default();
    format!("{} ({}{region})", tax.name, context.rate(tax.rate))
}

/// Several codes share a wording, so the article goes with it unless the wording is the article.
pub(super) fn exemption_name(code: &str) -> String {
    match exemptions::find(code) {
        Some(exemption) if exemption.mention.contains(".º") => format!("{code} · {}", exemption.mention),
        Some(exemption) => format!("{code} · {} ({})", exemption.mention, exemption.legal_basis),
        None => code.to_owned(),
    }
}

/// The value of its option.
pub fn choice_of(stated: &StatedTax) -> String {
    match stated {
        StatedTax::ProviderTax(id) => format!("tax:{id}"),
        StatedTax::Exemption(code) => format!("exemption:{code}"),
    }
}

pub(super) fn typed_tax(context: &RequestContext, field: &str) -> Result<StatedTax, Refusal> {
    stated_tax(context.form.text(field)).ok_or_else(|| Refusal::ChoiceMissing.in_field(field))
}

/// Without the provider's list, a tax has only its id.
pub(super) fn outcome_name(context: &RequestContext, catalog: Option<&Catalog>, outcome: &StatedTax) -> String {
    match outcome {
        StatedTax::Exemption(code) => exemption_name(code),
        StatedTax::ProviderTax(id) => match catalog.and_then(|catalog| catalog.tax(id)) {
            Some(tax) => tax_name(context, tax),
            None => context.t1("provider-tax-number", "id", id),
        },
    }
}

pub(super) fn reason_name(context: &RequestContext, reason: &str) -> String {
    if REASONS.contains(&reason) { context.name("untaxed", reason) } else { reason.replace('_', " ") }
}

/// Enough of an id to tell it from the account's others.
fn ending_of(id: &str) -> &str {
    let start = id.char_indices().rev().nth(ENDING_CHARS - 1).map_or(0, |(index, _)| index);
    &id[start..]
}

/// Such as `23% · Portugal`.
pub fn condition_name(context: &RequestContext, rule: &TaxRule) -> String {
    let mut place = context.place(rule.country.as_deref(), rule.state.as_deref());
    if place.is_none() && rule.rate.is_some() {
        place = Some(context.t("condition-no-country"));
    }
    let parts = [
        rule.rate.map(|rate| context.rate(rate)),
        rule.reason.as_ref().map(|reason| reason_name(context, reason)),
        rule.tax_rate_id.as_ref().map(|id| context.t1("condition-rate-id", "id", ending_of(id))),
        place,
        rule.product.as_ref().map(|id| context.t1("condition-product", "id", id)),
        buyers_name(context, &rule.buyers),
        days_name(context, rule.days()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

pub(super) fn instruction_name(context: &RequestContext, sold: &Sold, instruction: &DefaultTax) -> String {
    let product = match &instruction.product {
        Some(product) => context.t1("standing-product", "id", sold.name(product)),
        None => context.t("standing-all"),
    };
    let parts = [Some(product), buyers_name(context, &instruction.buyers), days_name(context, instruction.days())];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// The codes that are usual for such a case without VAT. They are only ever shown, never chosen.
pub(super) fn suggestion(context: &RequestContext, condition: &TaxRule) -> Option<String> {
    let key = format!("suggestion-{}", condition.reason.as_ref()?);
    Some(context.t(if context.language.knows(&key) { &key } else { "suggestion-other" }))
}

//! The provider's taxes and AT's exemption codes, as the options of a form's field, and VAT rules in words.

use rust_decimal::Decimal;

use crate::fiscal::{Catalog, ProviderTax, StatedTax, TaxRule, exemptions};
use crate::refusal::Refusal;
use crate::web::console::RequestContext;

/// Stripe's usual reasons for charging no tax. Each has the message `untaxed-{reason}`.
pub(super) const REASONS: [&str; 8] = [
    "reverse_charge",
    "not_collecting",
    "product_exempt",
    "zero_rated",
    "not_subject_to_tax",
    "customer_exempt",
    "not_available",
    "not_calculated",
];

/// What a line at this rate can take: the provider's taxes of that rate, or at zero the exemptions. Without a rate, both.
pub fn tax_options(v: &RequestContext, catalog: &Catalog, rate: Option<Decimal>) -> Vec<(String, String)> {
    let taxes = catalog.taxes.iter().filter(|tax| !tax.rate.is_zero() && rate.is_none_or(|rate| rate == tax.rate));
    let taxes = taxes.map(|tax| (format!("tax:{}", tax.id), tax_name(v, tax)));
    let exempt = exemptions::ALL.iter().filter(|_| rate.is_none_or(|rate| rate.is_zero()));
    let exempt = exempt.map(|exemption| (format!("exemption:{}", exemption.code), exemption_name(exemption.code)));
    [(String::new(), v.t("choose"))].into_iter().chain(taxes).chain(exempt).collect()
}

/// Reads the value of one of `tax_options`.
pub fn stated_tax(text: &str) -> Option<StatedTax> {
    match text.trim().split_once(':')? {
        ("tax", id) => Some(StatedTax::ProviderTax(id.to_owned())),
        ("exemption", code) => Some(StatedTax::Exemption(code.to_uppercase())),
        _ => None,
    }
}

pub(super) fn tax_name(v: &RequestContext, tax: &ProviderTax) -> String {
    let region = tax.region.as_ref().map(|region| format!(", {region}")).unwrap_or_default();
    format!("{} ({}{region})", tax.name, v.rate(tax.rate))
}

/// Several codes share a wording, so the article goes with it unless the wording is the article.
pub(super) fn exemption_name(code: &str) -> String {
    match exemptions::find(code) {
        Some(it) if it.mention.contains(".º") => format!("{code} · {}", it.mention),
        Some(it) => format!("{code} · {} ({})", it.mention, it.legal_basis),
        None => code.to_owned(),
    }
}

/// The value of its option.
pub(super) fn choice_of(stated: &StatedTax) -> String {
    match stated {
        StatedTax::ProviderTax(id) => format!("tax:{id}"),
        StatedTax::Exemption(code) => format!("exemption:{code}"),
    }
}

pub(super) fn typed_tax(v: &RequestContext, field: &str) -> Result<StatedTax, Refusal> {
    stated_tax(v.form.text(field)).ok_or_else(|| Refusal::ChoiceMissing.in_field(field))
}

/// Without the provider's list, a tax has only its id.
pub(super) fn outcome_name(v: &RequestContext, catalog: Option<&Catalog>, outcome: &StatedTax) -> String {
    match outcome {
        StatedTax::Exemption(code) => exemption_name(code),
        StatedTax::ProviderTax(id) => match catalog.and_then(|catalog| catalog.tax(id)) {
            Some(tax) => tax_name(v, tax),
            None => v.t1("provider-tax-number", "id", id),
        },
    }
}

pub(super) fn reason_name(v: &RequestContext, reason: &str) -> String {
    if REASONS.contains(&reason) { format!("{} ({reason})", v.name("untaxed", reason)) } else { reason.to_owned() }
}

/// Such as `23% · PT`.
pub(super) fn condition_name(v: &RequestContext, rule: &TaxRule) -> String {
    let place = match (&rule.country, &rule.state) {
        (Some(country), Some(state)) => Some(format!("{country}, {state}")),
        (None, None) if rule.rate.is_some() => Some(v.t("condition-no-country")),
        (country, state) => country.clone().or(state.clone()),
    };
    let parts = [
        rule.rate.map(|rate| v.rate(rate)),
        rule.reason.as_ref().map(|reason| reason_name(v, reason)),
        rule.tax_rate_id.as_ref().map(|id| v.t1("condition-rate-id", "id", id)),
        place,
        rule.product.as_ref().map(|id| v.t1("condition-product", "id", id)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// The codes that are usual for such a case without VAT. They are only ever shown, never chosen.
pub(super) fn suggestion(v: &RequestContext, condition: &TaxRule) -> Option<String> {
    let key = format!("suggestion-{}", condition.reason.as_ref()?);
    Some(v.t(if v.language.knows(&key) { &key } else { "suggestion-other" }))
}

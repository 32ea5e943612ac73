//! The provider's taxes and AT's exemption codes, as the options of a form's field.

use rust_decimal::Decimal;

use crate::fiscal::{Catalog, ProviderTax, StatedTax, exemptions};
use crate::web::console::Visit;

/// What a line at this rate can take: the provider's taxes of that rate, or at zero the exemptions. Without a rate, both.
pub fn tax_options(v: &Visit, catalog: &Catalog, rate: Option<Decimal>) -> Vec<(String, String)> {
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

pub(super) fn tax_name(v: &Visit, tax: &ProviderTax) -> String {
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

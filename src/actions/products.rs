//! The products that settings name. Sales are matched by a product's id, so anything else would match none.

use std::collections::BTreeSet;

use super::MAX_QUOTED_CHARS;
use crate::app::{ActionResult, Company};
use crate::fiscal::{Exclusion, Policy, text};
use crate::net::Failure;
use crate::refusal::Refusal;

/// The id of the product in Stripe that has this id, or of the only one that has this name.
pub fn resolve(company: &Company, typed: &str) -> ActionResult<String> {
    let typed = text::clean(typed);
    if typed.is_empty() {
        return Err(Refusal::ChoiceMissing.into());
    }
    if let Some(product) = company.stripe.product(&typed)? {
        return Ok(product.id);
    }
    let mut named = company.stripe.products()?.listed;
    named.retain(|product| text::clean(&product.name).to_lowercase() == typed.to_lowercase());
    let value = text::fit(&typed, MAX_QUOTED_CHARS);
    match &named[..] {
        [] => Err(Refusal::ProductUnknown { value }.into()),
        [only] => Ok(only.id.clone()),
        _ => Err(Refusal::ProductAmbiguous { value }.into()),
    }
}

/// Those that the exclusions, the rules, the instructions and the VAT profile name.
pub fn named_in(policy: &Policy) -> BTreeSet<&str> {
    let excluded = policy.exclusions.iter().filter_map(|exclusion| match exclusion {
        Exclusion::Product(id) => Some(id),
        Exclusion::Application(_) | Exclusion::Metadata { .. } => None,
    });
    let ruled = policy.taxes.iter().filter_map(|rule| rule.product.as_ref());
    let instructed = policy.standing_taxes.iter().filter_map(|default_tax| default_tax.product.as_ref());
    let profiled = policy.products.iter().map(|profile| &profile.product);
    excluded.chain(ruled).chain(instructed).chain(profiled).map(|id| id.trim()).collect()
}

/// What can be told without asking Stripe: an id has no spaces.
pub(super) fn check_ids(policy: &Policy) -> Result<(), Refusal> {
    match named_in(policy).into_iter().find(|id| id.contains(char::is_whitespace)) {
        Some(name) => Err(Refusal::StripeIdInvalid { value: name.to_owned() }),
        None => Ok(()),
    }
}

/// A refusal for each product in the settings that Stripe does not have.
pub(super) fn unknown(company: &Company) -> Result<Vec<Refusal>, Failure> {
    let mut refusals = Vec::new();
    for id in named_in(company.policy()) {
        if company.stripe.product(id)?.is_none() {
            refusals.push(Refusal::ProductUnknown { value: text::fit(id, MAX_QUOTED_CHARS) });
        }
    }
    Ok(refusals)
}

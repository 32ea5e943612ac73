//! What would keep a company from issuing: faults of its credentials, its series and its taxes.

use std::sync::atomic::Ordering;

use super::{series, taxes};
use crate::app::{Company, Platform};
use crate::fiscal::{Catalog, Reason};
use crate::net::{Cause, Failure};
use crate::provider::Diagnosis;
use crate::refusal::Refusal;
use crate::stripe::permissions::{Permission, Permissions};

/// Tries every permission of the company's Stripe key.
pub fn permissions(company: &Company) -> Result<Permissions, Failure> {
    let permissions = company.stripe.permissions()?;
    company.has_permissions.store(permissions.missing().is_empty(), Ordering::Relaxed);
    Ok(permissions)
}

pub fn lacking(permissions: &Permissions) -> Option<Refusal> {
    let missing = permissions.missing();
    if missing.is_empty() {
        return None;
    }
    Some(Refusal::PermissionsMissing { names: Permission::names(missing) })
}

/// What is wrong with the saved Stripe key. An outage is not. It takes one request once all permissions were found.
pub fn stripe_fault(company: &Company) -> Option<Refusal> {
    match try_key(company) {
        Ok(fault) => fault,
        Err(failure) if failure.cause == Cause::Credentials => Some(Refusal::StripeKeyRejected),
        Err(_) => None,
    }
}

fn try_key(company: &Company) -> Result<Option<Refusal>, Failure> {
    company.stripe.probe()?;
    if company.has_permissions.load(Ordering::Relaxed) {
        return Ok(None);
    }
    Ok(lacking(&permissions(company)?))
}

/// What a failure to read the provider's lists shows to be wrong with its saved settings. An outage is not.
pub fn provider_fault(company: &Company, failure: &Failure) -> Option<Refusal> {
    match explain(company, failure) {
        None if failure.cause == Cause::Credentials => Some(Refusal::ProviderRejected { setting: String::new() }),
        explained => explained,
    }
}

/// Why the company's saved credentials did not open its provider: the setting at fault, if one can be told.
pub fn explain(company: &Company, failure: &Failure) -> Option<Refusal> {
    if matches!(failure.cause, Cause::Throttled(_) | Cause::Quota) {
        return None;
    }
    match company.provider().ok()?.diagnose()? {
        Diagnosis::Wrong(refusal) => Some(refusal),
        Diagnosis::NeedsAuthorisation => Some(Refusal::AuthorisationNeeded),
        Diagnosis::NeedsChoice => Some(Refusal::ProviderCompanyUnchosen),
    }
}

/// A connected account's events are signed with the platform's secrets.
pub fn connect_fault(company: &Company, platform: Option<&Platform>) -> Option<Refusal> {
    let has_secret = platform.is_some_and(|platform| !platform.webhook_secrets.is_empty());
    if !company.settings.stripe.is_connect() || has_secret {
        return None;
    }
    Some(Refusal::PlatformSecretMissing)
}

/// `Company::unusable`, and last year's series for as long as sales are still dated in that year.
pub fn unusable(company: &Company, catalog: &Catalog) -> Vec<Reason> {
    let policy = company.policy();
    let mut reasons = company.unusable(catalog);
    if let Some(day) = series::open_day_of_last_year(company) {
        reasons.extend(policy.series_for(catalog, policy.document.kind, day).err());
    }
    reasons
}

pub(super) fn tax_faults(company: &Company, catalog: &Catalog) -> Vec<Refusal> {
    let policy = company.policy();
    if !policy.has_any_tax() {
        return vec![Refusal::RulesAbsent];
    }
    let misplaced = policy.taxes.iter().filter_map(|rule| {
        let tax = catalog.tax(rule.provider_tax.as_ref()?)?;
        taxes::check_place(rule, tax).err()
    });
    misplaced.collect()
}

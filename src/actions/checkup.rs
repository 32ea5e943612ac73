//! Tries a company's credentials, series and taxes, and says in plain words what failed.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::{products, readiness};
use crate::app::{App, Company};
use crate::fiscal::Catalog;
use crate::net::Failure;
use crate::refusal::Refusal;
use crate::words::Language;
use crate::work::{JobError, accounts};

/// What trying a company's credentials, series and taxes showed.
#[derive(Default, Serialize)]
pub struct Checkup {
    /// Whose Stripe account the key opens, where it may read that.
    pub stripe_account: Option<String>,
    pub catalog: Option<Arc<Catalog>>,
    /// Each in plain words. None means that the company is ready to issue.
    pub faults: Vec<String>,
}

pub fn check(app: &App, company: &Company, language: Language) -> anyhow::Result<Checkup> {
    let mut checkup = Checkup::default();
    let stripe_answers = check_stripe(company, language, &mut checkup);
    let connect_fault = readiness::connect_fault(company, app.directory().platform.as_ref());
    checkup.faults.extend(connect_fault.map(|refusal| refusal.say(language)));
    let catalog = match company.catalog_within(Duration::ZERO) {
        Ok(catalog) => catalog,
        Err(failure) => {
            checkup.faults.push(say_provider_failure(company, &failure, language));
            return Ok(checkup);
        }
    };
    for reason in readiness::unusable(company, &catalog) {
        checkup.faults.push(reason.say(language));
    }
    for refusal in readiness::tax_faults(company, &catalog) {
        checkup.faults.push(refusal.say(language));
    }
    if stripe_answers {
        match accounts::confirm(app, company, &catalog) {
            Ok(()) => {}
            Err(JobError::AccountShared(refusal) | JobError::AnothersAccount(refusal)) => {
                checkup.faults.push(refusal.say(language))
            }
            Err(JobError::Upstream(failure)) => checkup.faults.push(say_failure(&failure, language)),
            Err(JobError::StopsServer(code, _)) => anyhow::bail!("the server has stopped: {code}"),
            Err(JobError::Internal(error)) => return Err(error),
        }
    }
    checkup.catalog = Some(catalog);
    Ok(checkup)
}

/// Returns whether Stripe accepts the key.
fn check_stripe(company: &Company, language: Language, checkup: &mut Checkup) -> bool {
    checkup.stripe_account = match company.stripe.account() {
        Ok(Some((id, Some(name)))) => Some(format!("{name} ({id})")),
        Ok(Some((id, None))) => Some(id),
        Ok(None) => None,
        Err(failure) => {
            checkup.faults.push(say_failure(&failure, language));
            return false;
        }
    };
    match key_faults(company) {
        Ok(refusals) => checkup.faults.extend(refusals.iter().map(|refusal| refusal.say(language))),
        Err(failure) => checkup.faults.push(say_failure(&failure, language)),
    }
    true
}

/// The permissions that the key lacks, or else the products in the settings that its account does not have.
fn key_faults(company: &Company) -> Result<Vec<Refusal>, Failure> {
    match readiness::lacking(&readiness::permissions(company)?) {
        Some(refusal) => Ok(vec![refusal]),
        None => products::unknown(company),
    }
}

/// Why the provider's lists could not be read. It asks the provider more, to find the setting at fault.
fn say_provider_failure(company: &Company, failure: &Failure, language: Language) -> String {
    match readiness::explain(company, failure) {
        Some(refusal) => refusal.say(language),
        None => say_failure(failure, language),
    }
}

/// A failed call to an outside service, for the person who caused it.
pub fn say_failure(failure: &Failure, language: Language) -> String {
    let text = say_cause(failure, language);
    if failure.detail.is_empty() { text } else { format!("{text} ({})", failure.detail) }
}

/// The same, without the service's own words.
pub fn say_cause(failure: &Failure, language: Language) -> String {
    let args = crate::words::args([("service", &failure.service), ("cause", &<&str>::from(failure.cause))]);
    language.say("failure", &args)
}

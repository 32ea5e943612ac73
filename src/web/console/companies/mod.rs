//! The firm's companies: how each is doing, its set-up, its VAT rules, its series and its rehearsal.

mod activation;
mod chart;
mod coverage;
mod described;
mod drafts;
mod exclusions;
mod history;
mod instructions;
mod lists;
mod overview;
mod owners;
mod past;
mod past_requests;
mod platform;
mod position_warnings;
mod problem_rows;
mod products;
mod provider;
mod regime_rules;
mod rehearsal;
mod removal;
mod rules;
mod search;
mod seen;
mod selftest;
mod series;
mod settings;
mod stripe;
mod tasks;
mod tax_choices;
mod taxes;
mod thresholds;
mod vat_profile;
mod webhook;

use std::time::Duration;

pub use coverage::ticked_buyers;
pub use tax_choices::{choice_of, condition_name, rule_options, stated_tax, tax_options};

pub(super) use self::history::say_changes_since;
use self::lists::{Lists, catalog};
pub(super) use self::problem_rows::ProblemRow;
use super::{Reply, RequestContext, RestsOn, Route};
use crate::actions::checkup::say_cause;
use crate::actions::release;
use crate::app::{ActionError, ActionResult, Company};
use crate::fiscal::Policy;
use crate::net::{Cause, Failure, Service};
use crate::refusal::Refusal;

/// Longer than elsewhere, since what the services say is what these pages are for.
const MAX_WAIT: Duration = Duration::from_secs(10);
const LISTS_LIFETIME: Duration = Duration::from_secs(60);

pub fn routes() -> Vec<Route> {
    // `/companies/new` has to come before `/companies/{slug}`.
    let of_settings = [
        settings::routes(),
        stripe::routes(),
        provider::routes(),
        activation::routes(),
        vat_profile::routes(),
        taxes::routes(),
        rules::routes(),
        series::routes(),
        webhook::routes(),
        exclusions::routes(),
        instructions::routes(),
        drafts::routes(),
        removal::routes(),
        regime_rules::routes(),
    ];
    let others = [
        tasks::routes(),
        overview::routes(),
        history::routes(),
        rehearsal::routes(),
        selftest::routes(),
        past::routes(),
        past_requests::routes(),
        platform::routes(),
    ];
    let versioned = of_settings.concat().into_iter().map(|route| route.rests_on(RestsOn::CompanySettings));
    versioned.chain(others.concat()).collect()
}

impl RequestContext {
    /// The address of one of this company's pages.
    fn own(&self, page: impl AsRef<str>) -> String {
        format!("/companies/{}{}", self.company().settings.slug, page.as_ref())
    }

    /// The same, for the next step of what this page does. It keeps the way back to a month's close.
    fn onward(&self, page: impl AsRef<str>) -> String {
        self.with_way_back(&self.own(page))
    }

    /// Where a person goes on to after a step of the set-up.
    fn leaving_setup(&self) -> String {
        self.close_url().unwrap_or_else(|| self.own("/setup"))
    }
}

fn saved(context: &RequestContext, page: &str) -> ActionResult<Reply> {
    Ok(Reply::done(&context.own(page), "saved"))
}

/// Asks an outside service for a page that must open without it. The error is the explanation to show.
fn ask<T: Send + 'static>(
    context: &RequestContext,
    service: Service,
    question: impl FnOnce(&Company) -> Result<T, Failure> + Send + 'static,
) -> Result<T, String> {
    let answer =
        context.ask_within(MAX_WAIT, question).unwrap_or_else(|| Err(Failure::new(service, Cause::NoAnswer, "")));
    answer.map_err(|failure| say_cause(&failure, context.language))
}

/// How many sales in review the settings now let through, for someone who may release them.
fn releasable(context: &RequestContext, catalog: &Lists) -> ActionResult<usize> {
    match catalog {
        Ok(catalog) if context.can_write() => Ok(release::releasable(&context.app, context.company(), catalog)?.len()),
        _ => Ok(0),
    }
}

/// Ties a refusal to a form's field.
fn in_field<T>(field: &str, result: Result<T, impl Into<ActionError>>) -> ActionResult<T> {
    result.map_err(|error| match error.into() {
        ActionError::Refused(refusal) => refusal.in_field(field).into(),
        other => other,
    })
}

/// A value that the form's field must have.
fn chosen<T: std::str::FromStr>(context: &RequestContext, field: &str) -> Result<T, Refusal> {
    context.form.parse(field).ok_or_else(|| Refusal::ChoiceMissing.in_field(field))
}

/// Such as `FR, final`.
fn document_summary(context: &RequestContext, company: &Company) -> String {
    let document = &company.policy().document;
    context.t1(if document.finalize { "documents-final" } else { "documents-draft" }, "kind", document.kind)
}

/// Such as `WEB, WEB2027 (2027)`.
fn series_summary(company: &Company) -> String {
    let mut names = Vec::new();
    for series in &company.policy().series {
        match series.year {
            Some(year) => names.push(format!("{} ({year})", series.name)),
            None => names.push(series.name.clone()),
        }
    }
    names.join(", ")
}

/// As the form names it.
fn terms_choice(policy: &Policy) -> String {
    policy.document.on_terms.map_or_else(|| "undecided".to_owned(), |choice| choice.to_string())
}

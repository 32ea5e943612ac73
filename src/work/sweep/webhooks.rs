//! Notices a webhook endpoint that is disabled, silent, saved with the wrong secret, or lacks types of event.

use std::time::Duration;

use anyhow::Result;

use crate::app::Company;
use crate::net::Cause;
use crate::store::billing::events::{self, IgnoredDelivery};
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::stripe::event::TERMS_TYPES;
use crate::stripe::lists::Endpoint;
use crate::words::Args;
use crate::work::{JobResult, Run};

/// A delivery that has not come by then counts as missed.
const MAX_DELIVERY_DELAY: Duration = Duration::from_secs(10 * 60);
/// Stripe repeats a refused delivery for this long, so an older refusal is no longer happening.
const REPEATED_FOR: Duration = Duration::from_secs(3 * 24 * 3600);

fn finding(company: &Company, kind: FindingKind) -> NewFinding<'static> {
    NewFinding::new(company.id, kind, "", company.today(), Args::new())
}

/// Returns whether the endpoint itself should be checked at Stripe.
pub(super) fn check_deliveries(run: Run) -> Result<bool> {
    let Run { app, company, job } = run;
    run.write(|db| {
        let since = events::last_delivery(db, company.id)?.max(Some(db.now - REPEATED_FOR));
        let refused = events::ignored_deliveries(db, company.id)?.iter().any(|count| {
            matches!(count.outcome, IgnoredDelivery::BadSignature | IgnoredDelivery::StaleSignature)
                && Some(count.last_at) > since
        });
        findings::set(db, refused, &finding(company, FindingKind::WebhookRefused))?;

        let missed =
            if refused { None } else { events::last_missed_payment(db, company.id, MAX_DELIVERY_DELAY, &TERMS_TYPES)? };
        // Nothing could have been delivered before the company was added, or while the server was down.
        if missed.is_none_or(|missed| missed >= job.created_at.max(app.started_at())) {
            findings::set(db, missed.is_some(), &finding(company, FindingKind::WebhookSilent))?;
        }
        Ok(missed.is_some() || !findings::of_kind(db, company.id, FindingKind::WebhookDisabled)?.is_empty())
    })
}

/// A connected account's events come through the platform's endpoint, which that account cannot list.
fn own_endpoints(company: &Company) -> JobResult<Vec<Endpoint>> {
    let mut ours = if company.settings.stripe.is_connect() { Vec::new() } else { company.stripe.endpoints()? };
    let path = format!("/webhooks/stripe/{}", company.settings.slug);
    ours.retain(|endpoint| {
        endpoint.url.split('?').next().is_some_and(|url| url.trim_end_matches('/').ends_with(&path))
    });
    Ok(ours)
}

pub(super) fn check_endpoint(run: Run) -> JobResult<()> {
    let company = run.company;
    let ours = own_endpoints(company)?;
    let is_disabled = !ours.is_empty() && ours.iter().all(|endpoint| !endpoint.enabled);
    run.write(|db| findings::set(db, is_disabled, &finding(company, FindingKind::WebhookDisabled)))?;
    Ok(())
}

/// Has the endpoint of a company that invoices at finalisation send those events, or else asks a person to.
pub(super) fn add_terms_events(run: Run) -> JobResult<()> {
    let company = run.company;
    let ours = if company.policy().invoices_at_finalisation() { own_endpoints(company)? } else { Vec::new() };
    let mut is_outdated = false;
    for endpoint in ours.iter().filter(|endpoint| endpoint.enabled) {
        let sent: Vec<&str> = endpoint.events.iter().map(String::as_str).collect();
        let lacking: Vec<&str> = TERMS_TYPES.into_iter().filter(|kind| !sent.contains(kind)).collect();
        // The write replaces the list, so one that could not be read is left alone.
        if lacking.is_empty() || sent.is_empty() || sent.contains(&"*") {
            continue;
        }
        let answer = company.stripe.set_endpoint_events(&endpoint.id, &[sent, lacking].concat());
        match answer {
            Ok(()) => {}
            Err(failure) if matches!(failure.cause, Cause::Permission | Cause::Refused | Cause::NotFound) => {
                is_outdated = true
            }
            Err(failure) => return Err(failure.into()),
        }
    }
    run.write(|db| findings::set(db, is_outdated, &finding(company, FindingKind::WebhookOutdated)))?;
    Ok(())
}

//! Notices a webhook endpoint that is disabled, silent, or saved with the wrong secret.

use std::time::Duration;

use anyhow::Result;

use crate::app::Company;
use crate::store::billing::events::{self, IgnoredDelivery};
use crate::store::review::findings::{self, FindingKind, NewFinding};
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

        let missed = if refused { None } else { events::last_missed_payment(db, company.id, MAX_DELIVERY_DELAY)? };
        // Nothing could have been delivered before the company was added, or while the server was down.
        if missed.is_none_or(|missed| missed >= job.created_at.max(app.started_at())) {
            findings::set(db, missed.is_some(), &finding(company, FindingKind::WebhookSilent))?;
        }
        Ok(missed.is_some() || !findings::of_kind(db, company.id, FindingKind::WebhookDisabled)?.is_empty())
    })
}

/// A connected account's events come through the platform's endpoint, which that account cannot list.
pub(super) fn check_endpoint(run: Run) -> JobResult<()> {
    let company = run.company;
    let mut ours = if company.settings.stripe.is_connect() { Vec::new() } else { company.stripe.endpoints()? };
    let path = format!("/webhooks/stripe/{}", company.settings.slug);
    ours.retain(|endpoint| {
        endpoint.url.split('?').next().is_some_and(|url| url.trim_end_matches('/').ends_with(&path))
    });
    let is_disabled = !ours.is_empty() && ours.iter().all(|endpoint| !endpoint.enabled);
    run.write(|db| findings::set(db, is_disabled, &finding(company, FindingKind::WebhookDisabled)))?;
    Ok(())
}

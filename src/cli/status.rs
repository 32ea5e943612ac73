//! `status`.

use anyhow::Context as _;
use serde_json::json;

use super::Context;
use super::output::table;
use crate::app::ActionResult;
use crate::queue::jobs;
use crate::refusal::StorageError;
use crate::store::billing::events::{self, IgnoredDelivery};
use crate::store::billing::sales;
use crate::store::review::problems;

pub(super) fn run(context: &Context) -> ActionResult<()> {
    // A new installation has a status too, but a mistyped folder must not pass for a healthy one.
    let database = context.location().database();
    let exists = database.try_exists().with_context(|| format!("cannot open {}", database.display()))?;
    if !exists {
        eprintln!("warning: {}", StorageError::DatabaseMissing { path: database });
        return context
            .print(&json!({ "jobs": jobs::Counts::default(), "companies": [] }), "No jobs and no companies.");
    }
    let app = context.open()?;
    let mut listed = Vec::new();
    let mut rows = Vec::new();
    let jobs = app.store.read(|db| {
        let in_review = sales::count_in_review(db)?;
        for company in &app.directory().companies {
            let slug = &company.settings.slug;
            let active = company.settings.active;
            let problems = problems::of_company(db, company.id)?;
            let review = in_review.get(&company.id).copied().unwrap_or(0);
            let ignored_deliveries = events::ignored_deliveries(db, company.id)?;
            let count = |wanted: &[IgnoredDelivery]| -> i64 {
                ignored_deliveries.iter().filter(|entry| wanted.contains(&entry.outcome)).map(|entry| entry.count).sum()
            };
            let bad_signatures = count(&[IgnoredDelivery::BadSignature, IgnoredDelivery::StaleSignature]);
            let ignored = count(&[
                IgnoredDelivery::UnusedType,
                IgnoredDelivery::ThinEvent,
                IgnoredDelivery::OtherMode,
                IgnoredDelivery::UnknownAccount,
            ]);
            let last_event = events::last_delivery(db, company.id)?;
            listed.push(json!({
                "slug": slug, "active": active, "problems": problems, "in_review": review, "last_event_at": last_event,
                "signature_failures": bad_signatures, "ignored_events": ignored,
            }));
            rows.push([
                slug.clone(),
                if active { "active" } else { "inactive" }.to_owned(),
                review.to_string(),
                last_event.map_or("never".to_owned(), |time| format!("{time:.0}")),
                bad_signatures.to_string(),
                problems.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
            ]);
        }
        jobs::counts(db)
    })?;
    let companies = if rows.is_empty() {
        "No companies yet. Add one in the console, or with `faturista company apply`.".to_owned()
    } else {
        table(["COMPANY", "STATE", "IN REVIEW", "LAST EVENT", "BAD SIGNATURES", "PROBLEMS"], rows)
    };
    let jobs::Counts { due, running, waiting, failed } = jobs;
    let text = format!("Jobs: {due} due, {running} running, {waiting} waiting, {failed} failed\n\n{companies}");
    context.print(&json!({ "jobs": jobs, "companies": listed }), text)
}

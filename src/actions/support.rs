//! The support bundle: what someone far away needs to mend a fault, with no secret and no buyer's data.

use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};

use super::doctor;
use super::selftest::Report;
use crate::app::{App, Company};
use crate::queue::jobs;
use crate::store::firm::{exchanges, selftests};
use crate::store::review::problems;
use crate::store::{self, CompanyId, Db, SERVER};
use crate::stripe;
use crate::work::selftest::clearance;

/// Takes the outcome of opening the database, since a server that cannot start needs a bundle most.
pub fn bundle(opened: Result<Arc<App>>) -> Result<Value> {
    let app = opened.as_ref().ok().cloned();
    let mut checks = doctor::examine(opened);
    for check in checks.iter_mut().filter(|check| check.quotes_services && !check.ok) {
        check.detail = "Left out, since it can quote Stripe or the provider. See the company's entry.".to_owned();
    }
    let mut bundle = json!({ "versions": versions(), "doctor": checks });
    let Some(app) = app else { return Ok(bundle) };

    let mut companies = Vec::new();
    for company in &app.directory().companies {
        let pace = company.rate_limiter.pace();
        companies.push(app.store.read(|db| describe(db, company, pace))?);
    }
    bundle["made_at"] = json!(app.now());
    bundle["problems"] = json!(app.store.read(|db| problem_codes(db, SERVER))?);
    bundle["jobs"] = json!(app.store.read(jobs::counts)?);
    bundle["companies"] = json!(companies);
    Ok(bundle)
}

fn versions() -> Value {
    json!({
        "faturista": env!("CARGO_PKG_VERSION"),
        "database_format": store::LATEST_FORMAT,
        "stripe_api": stripe::API_VERSION,
        "system": format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
    })
}

fn describe(db: &Db, company: &Company, pace: f64) -> Result<Value> {
    let settings = &company.settings;
    let account = settings.provider_account().unwrap_or_default();
    Ok(json!({
        "slug": settings.slug,
        "active": settings.active,
        "live": company.live,
        "connect": settings.stripe.is_connect(),
        "provider": settings.provider.as_ref().map(|connection| connection.kind().key),
        "document": company.policy().document,
        "problems": problem_codes(db, company.id)?,
        "requests_per_minute": pace,
        "search_lag_ms": selftests::search_lag(db, company.id)?.as_millis(),
        "lessons": selftests::lessons(db, company.id, &account)?,
        "clearance": <&str>::from(clearance(db, company.id, settings)?),
        "selftest": selftests::get(db, company.id)?.map(Report::without_quotes),
        "failed_exchanges": exchanges::of_company(db, company.id)?,
    }))
}

fn problem_codes(db: &Db, owner: CompanyId) -> Result<Vec<String>> {
    Ok(problems::of_company(db, owner)?.iter().map(ToString::to_string).collect())
}

//! Saving and checking a company's settings, and the Connect platform's.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use crate::app::{App, Company, Platform, Settings};
use crate::fiscal::{Catalog, Reason, ReasonCode, StatedTax, tax_rules};
use crate::net::Failure;
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::billing::sales::{self, SaleState};
use crate::store::firm::companies::{self, Accounts};
use crate::store::firm::{server_settings, setup};
use crate::store::{CompanyId, Db};
use crate::words::{Args, Language};
use crate::work::requests::{self, Request};
use crate::work::{self, accounts};

/// Creates or replaces a company's settings, with no network call. An omitted secret keeps its stored value.
pub fn apply(app: &App, actor: &str, given: Value) -> Result<Arc<Company>> {
    let slug = given["slug"].as_str().unwrap_or_default().trim().to_lowercase();
    save(app, actor, "company_applied", |db| {
        let stored = companies::id_of(db, &slug)?.map(|id| companies::get(db, id)).transpose()?;
        Ok(Settings::parse(given, &stored.map(|row| row.secrets).unwrap_or_default())?)
    })
}

/// Adds a company whose slug must be free.
pub fn create(app: &App, actor: &str, settings: Settings) -> Result<Arc<Company>> {
    save(app, actor, "company_created", |db| match companies::id_of(db, &settings.slug)? {
        Some(_) => Err(Refusal::SlugTaken { slug: settings.slug.clone() }.into()),
        None => Ok(settings),
    })
}

/// Changes part of the stored settings. `action` names the change in the audit trail.
pub fn update(
    app: &App,
    actor: &str,
    id: CompanyId,
    action: &str,
    change: impl FnOnce(&mut Settings) -> Result<(), Refusal>,
) -> Result<Arc<Company>> {
    save(app, actor, action, |db| {
        let stored = companies::get(db, id)?;
        let mut settings = Settings::parse(stored.settings, &stored.secrets)?;
        change(&mut settings)?;
        // Through JSON again, so that what is stored is known to load.
        let (shown, secrets) = settings.split();
        Ok(Settings::parse(shown, &secrets)?)
    })
}

fn save(app: &App, actor: &str, action: &str, settings: impl FnOnce(&Db) -> Result<Settings>) -> Result<Arc<Company>> {
    let directory = app.refresh()?;
    let id = app.store.write(|db| {
        let settings = settings(db)?;
        settings.check(directory.platform.as_ref(), &app.config.extra_provider_hosts)?;
        // What the APIs said of an account holds only while the credentials are the same.
        let mut known = Accounts::default();
        if let Some(earlier) = directory.by_slug(&settings.slug) {
            change_mode(db, actor, earlier, settings.stripe.access(directory.platform.as_ref()).live())?;
            known = companies::accounts(db, earlier.id)?;
            known.stripe.take_if(|_| !earlier.settings.stripe.has_same_access(&settings.stripe));
            known.provider.take_if(|_| earlier.settings.provider != settings.provider);
        }
        if let Some(refusal) = accounts::clash(db, &directory, &settings, &known)? {
            return Err(refusal.into());
        }
        let (shown, secrets) = settings.split();
        let id = companies::save(db, &settings.slug, &settings.name, &shown, &secrets, actor)?;
        companies::set_accounts(db, id, &known)?;
        work::define_lanes(db, id, &settings, directory.platform.as_ref())?;
        let access = |settings: &Settings| {
            (settings.stripe.api_key.expose().to_owned(), settings.stripe.connect_account.clone())
        };
        if directory.by_id(id).is_some_and(|earlier| access(&earlier.settings) != access(&settings)) {
            work::JobKind::Subscriptions.wake(db, id, "", db.now)?;
        }
        audit::record(db, actor, Some(id), action, &settings.slug).map(|()| id)
    })?;
    app.company(id)
}

/// Under a key of the other mode, the company's sales can never be read again. Test-mode ones are left behind, with
/// their drafts withdrawn; real ones may not be.
fn change_mode(db: &Db, actor: &str, company: &Company, live: Option<bool>) -> Result<()> {
    match live.filter(|&live| Some(live) != company.live) {
        Some(false) if setup::latest_live_sale(db, company.id)?.is_some() => Err(Refusal::StripeAccountChanged.into()),
        Some(true) => {
            setup::dismiss_test_items(db, company.id)?;
            for state in [SaleState::Pending, SaleState::Draft, SaleState::Review] {
                for sale in sales::open(db, company.id, state)?.iter().filter(|sale| !sale.live) {
                    requests::submit(
                        db,
                        sale,
                        actor,
                        Request::Exclude { note: Language::Pt.say("test-mode", &Args::new()) },
                    )?;
                }
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

/// `seen` is the revision of the settings that the person checked. Repeating it has no further effect.
pub fn activate(app: &App, actor: &str, company: &Company, seen: i64) -> Result<()> {
    if company.settings.active {
        return Ok(());
    }
    super::check_version(company.revision, Some(seen))?;
    set_active(app, actor, company, "company_activated", true)
}

/// Events are still kept, and nothing is sent to the provider.
pub fn pause(app: &App, actor: &str, company: &Company) -> Result<()> {
    set_active(app, actor, company, "company_paused", false)
}

fn set_active(app: &App, actor: &str, company: &Company, action: &str, active: bool) -> Result<()> {
    let change = |settings: &mut Settings| {
        settings.active = active;
        Ok(())
    };
    update(app, actor, company.id, action, change).map(drop)
}

pub fn apply_platform(app: &App, actor: &str, given: Value) -> Result<()> {
    let directory = app.refresh()?;
    let platform = Platform::parse(given, directory.platform.as_ref())?;
    app.store.write(|db| {
        for company in directory.companies.iter().filter(|company| company.settings.stripe.is_connect()) {
            company.settings.check(Some(&platform), &app.config.extra_provider_hosts)?;
            change_mode(db, actor, company, company.settings.stripe.access(Some(&platform)).live())?;
            work::define_lanes(db, company.id, &company.settings, Some(&platform))?;
            work::JobKind::Subscriptions.wake(db, company.id, "", db.now)?;
        }
        server_settings::set(db, Platform::NAME, Some(&crate::vault::exposed_json(&platform)))?;
        audit::record(db, actor, None, "platform_applied", "")
    })?;
    app.refresh().map(drop)
}

/// What trying a company's credentials, series and taxes showed.
#[derive(Default, Serialize)]
pub struct Checkup {
    /// Whose Stripe account the key opens, where it may read that.
    pub stripe_account: Option<String>,
    pub catalog: Option<Arc<Catalog>>,
    /// Each in plain words. None means that the company is ready to issue.
    pub faults: Vec<String>,
}

pub fn check(app: &App, company: &Company, language: Language) -> Result<Checkup> {
    let mut checkup = Checkup::default();
    match company.stripe.account() {
        Ok(account) => {
            checkup.stripe_account = account.map(|(id, name)| name.map_or(id.clone(), |name| format!("{name} ({id})")))
        }
        Err(failure) => checkup.faults.push(say_failure(&failure, language)),
    }
    let stripe_answers = checkup.faults.is_empty();
    match stripe_answers.then(|| company.stripe.missing_permissions()) {
        Some(Ok(missing)) if !missing.is_empty() => {
            let names = missing.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
            checkup.faults.push(Refusal::PermissionsMissing { names }.say(language));
        }
        Some(Err(failure)) => checkup.faults.push(say_failure(&failure, language)),
        _ => {}
    }
    match company.catalog_within(Duration::ZERO) {
        Ok(catalog) => {
            checkup.faults.extend(unusable(company, &catalog).iter().map(|reason| reason.say(language)));
            if stripe_answers && let Err(error) = accounts::confirm(app, company, &catalog) {
                checkup.faults.push(error.downcast::<accounts::AccountShared>()?.0.say(language));
            }
            checkup.catalog = Some(catalog);
        }
        Err(failure) => checkup.faults.push(say_failure(&failure, language)),
    }
    Ok(checkup)
}

/// A failed call to an outside service, for the person who caused it.
pub fn say_failure(failure: &Failure, language: Language) -> String {
    let args = crate::words::args([("service", &failure.service), ("cause", &<&str>::from(failure.cause))]);
    let text = language.say("failure", &args);
    if failure.detail.is_empty() { text } else { format!("{text} ({})", failure.detail) }
}

/// The series and taxes in the settings that the provider's lists do not bear out.
pub fn unusable(company: &Company, catalog: &Catalog) -> Vec<Reason> {
    let policy = company.policy();
    let kinds = policy.kinds_issued();
    let mut reasons: Vec<Reason> =
        kinds.filter_map(|kind| policy.series_for(catalog, kind, company.today()).err()).collect();
    let ruled = policy.taxes.iter().filter_map(|rule| Some((rule.provider_tax.as_ref()?, rule.rate)));
    let defaults = policy.standing_taxes.iter().filter_map(|default_tax| match &default_tax.tax {
        StatedTax::ProviderTax(id) => Some((id, None)),
        StatedTax::Exemption(_) => None,
    });
    for (id, rate) in ruled.chain(defaults) {
        if catalog.tax(id).is_none_or(|tax| tax.rate.is_zero() || rate.is_some_and(|rate| rate != tax.rate)) {
            reasons.push(ReasonCode::TaxMappingInvalid.with("provider_tax", id));
        }
    }
    let exempts = policy.default_exemption.is_some() || policy.taxes.iter().any(|rule| rule.exemption.is_some());
    if exempts && tax_rules::exempt_tax(policy, catalog).is_none() {
        reasons.push(ReasonCode::TaxMappingInvalid.with("provider_tax", "exempt"));
    }
    reasons
}

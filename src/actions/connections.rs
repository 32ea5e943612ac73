//! Connecting a company to Stripe and to its provider, and the firm to its Connect platform.
//!
//! Credentials are first tried, which saves nothing and gives a trial. Only a trial can be saved. Where it opens an
//! account that is new to the company, the caller has a person confirm that account first.

use std::sync::Arc;

use serde_json::Value;

use super::companies::{apply_platform, update, update_in};
use crate::app::{ActionError, ActionResult, App, Company, Platform, Settings, StripeSettings};
use crate::fiscal::{Catalog, Policy, StatedTax};
use crate::net::{Cause, Failure};
use crate::provider::{Choice, Connection, Diagnosis};
use crate::refusal::Refusal;
use crate::store::Db;
use crate::store::access::audit;
use crate::store::firm::companies::{self, Accounts};
use crate::store::firm::{removal, selftests, setup};
use crate::stripe::permissions::Permission;
use crate::stripe::{Access, Stripe};
use crate::vault::{Secret, exposed_json};
use crate::work::accounts;
use crate::work::selftest::clearance;

/// Credentials that Stripe has accepted.
pub struct StripeTrial {
    /// The company as it would be with them.
    pub company: Company,
    /// The account's id and name, as far as Stripe tells.
    pub account: Option<(String, Option<String>)>,
    pub missing: Vec<Permission>,
    /// It is the account, in the same mode, that the company already has.
    pub is_same_account: bool,
    /// It is known not to be, so the saved webhook secrets are of no use. Both are false when that cannot be told.
    pub is_another_account: bool,
}

pub fn try_stripe_key(app: &App, company: &Company, key: Secret) -> ActionResult<StripeTrial> {
    if key.is_empty() {
        return Err(Refusal::StripeKeyInvalid.into());
    }
    try_stripe(app, company, StripeSettings { api_key: key, ..StripeSettings::default() })
}

/// `account` must come from `redeem_connect_code`, which shows that its owner agreed.
pub fn try_connected_account(app: &App, company: &Company, account: String) -> ActionResult<StripeTrial> {
    try_stripe(app, company, StripeSettings { connect_account: Some(account), ..StripeSettings::default() })
}

/// The account whose owner agreed on Stripe's consent page. A code that came before is not sent to Stripe again.
pub fn redeem_connect_code(app: &App, code: &str) -> ActionResult<String> {
    let platform = app.refresh()?.platform.clone().ok_or(Refusal::PlatformMissing)?;
    if !app.store.write(|db| setup::spend_connect_code(db, code))? {
        return Err(Refusal::ConnectCodeSpent.into());
    }
    let stripe = client(app, Access { key: platform.api_key, account: None });
    Ok(stripe.redeem_connect_code(&app.config.stripe_connect_url, code)?)
}

fn client(app: &App, access: Access) -> Stripe {
    Stripe::new(app.transport.clone(), app.config.stripe_url.clone(), access, app.store.clock().clone())
}

fn try_stripe(app: &App, company: &Company, given: StripeSettings) -> ActionResult<StripeTrial> {
    let trial = company.trying(app, Settings { stripe: given, ..company.settings.clone() })?;
    let account = trial.stripe.account().map_err(key_failure)?;
    let id = account.as_ref().map(|(id, _)| id.clone());
    let known = app.store.read(|db| companies::accounts(db, company.id))?;
    refuse_shared(app, &trial.settings, &Accounts { stripe: id.clone(), ..known.clone() })?;
    let missing = trial.stripe.permissions()?.missing();
    let has_its_sales = check_has_its_sales(app, &trial, &missing)?;
    refuse_lost_permissions(company, &missing)?;

    let known_id = known.stripe.or_else(|| current_account(company));
    let is_another_mode = company.live.is_some() && company.live != trial.live;
    let is_another_account = is_another_mode || (id.is_some() && known_id.is_some() && id != known_id);
    let is_same_account = has_its_sales || (!is_another_mode && id.is_some() && id == known_id);
    if company.settings.active && is_another_account && !trial.settings.stripe.is_connect() {
        return Err(Refusal::PauseFirst.into());
    }
    Ok(StripeTrial { company: trial, account, missing, is_same_account, is_another_account })
}

/// A rejected key is the fault of what was typed, unlike an outage.
fn key_failure(failure: Failure) -> ActionError {
    match failure.cause {
        Cause::Credentials => Refusal::StripeKeyRejected.into(),
        _ => failure.into(),
    }
}

fn current_account(company: &Company) -> Option<String> {
    let (id, _) = company.stripe.account().ok()??;
    Some(id)
}

/// A key that works is not replaced by one that can read less.
fn refuse_lost_permissions(company: &Company, missing: &[Permission]) -> ActionResult<()> {
    if missing.is_empty() {
        return Ok(());
    }
    let missing_now = match company.stripe.permissions() {
        Ok(permissions) => permissions.missing(),
        Err(failure) if failure.cause == Cause::Credentials => return Ok(()),
        Err(failure) => return Err(failure.into()),
    };
    if missing.iter().all(|permission| missing_now.contains(permission)) {
        return Ok(());
    }
    Err(Refusal::PermissionsMissing { names: Permission::names(missing.iter().copied()) }.into())
}

/// Only the same account has the same sales. Returns whether the company has a live sale to show that by.
fn check_has_its_sales(app: &App, trial: &Company, missing: &[Permission]) -> ActionResult<bool> {
    let Some(sale) = app.store.read(|db| setup::latest_live_sale(db, trial.id))? else { return Ok(false) };
    if missing.contains(&Permission::Invoices) || missing.contains(&Permission::PaymentIntents) {
        return Err(Refusal::PermissionsMissing { names: Permission::names(missing.iter().copied()) }.into());
    }
    if trial.live == Some(true) && trial.stripe.has_sale(&sale.stripe_id)? {
        return Ok(true);
    }
    if app.store.read(|db| removal::has_issued(db, trial.id))? {
        return Err(Refusal::StripeAccountChanged.into());
    }
    Err(Refusal::StripeAccountNeedsReset.into())
}

/// From now on, the account's payments are imported.
pub fn save_stripe(app: &App, actor: &str, trial: StripeTrial) -> ActionResult<()> {
    let id = trial.company.id;
    let given = &trial.company.settings.stripe;
    app.try_write(|db| {
        update_in(db, app, actor, id, "stripe_connected", |settings| {
            let earlier = std::mem::replace(&mut settings.stripe, given.clone());
            if !trial.is_another_account && !given.is_connect() {
                settings.stripe.webhook_secrets = earlier.webhook_secrets;
            }
            if settings.active && !given.is_connect() && settings.stripe.webhook_secrets.is_empty() {
                return Err(Refusal::PauseFirst);
            }
            Ok(())
        })?;
        let Some((account, name)) = &trial.account else { return Ok(()) };
        let found = Accounts { stripe: Some(account.clone()), ..companies::accounts(db, id)? };
        save_accounts(db, app, &trial.company, &found)?;
        Ok(setup::name_account(db, account, name.as_deref())?)
    })?;
    app.refresh()?;
    Ok(())
}

/// Forgets the credentials, which frees the account for another company. The sales stay.
pub fn disconnect_stripe(app: &App, actor: &str, company: &Company) -> ActionResult<Arc<Company>> {
    update(app, actor, company.id, "stripe_disconnected", |settings| {
        settings.stripe = StripeSettings::default();
        Ok(())
    })
}

fn refuse_shared(app: &App, settings: &Settings, found: &Accounts) -> ActionResult<()> {
    match app.store.read(|db| accounts::clash(db, &app.directory(), settings, found))? {
        Some(refusal) => Err(refusal.into()),
        None => Ok(()),
    }
}

/// Another company may have taken the account since it was tried.
fn save_accounts(db: &Db, app: &App, tried: &Company, found: &Accounts) -> ActionResult<()> {
    if let Some(refusal) = accounts::clash(db, &app.directory(), &tried.settings, found)? {
        return Err(refusal.into());
    }
    Ok(companies::set_accounts(db, tried.id, found)?)
}

/// A platform's key that Stripe has accepted.
pub struct PlatformTrial {
    platform: Platform,
    pub account: Option<(String, Option<String>)>,
    pub live: Option<bool>,
    pub is_same_key: bool,
}

/// `given` is as for `connect apply`. The key must open every account that is connected through the saved one.
pub fn try_platform(app: &App, given: Value) -> ActionResult<PlatformTrial> {
    let directory = app.refresh()?;
    let platform = Platform::parse(given, directory.platform.as_ref())?;
    let stripe = client(app, Access { key: platform.api_key.clone(), account: None });
    let account = stripe.account().map_err(key_failure)?;
    let is_same_key = directory.platform.as_ref().is_some_and(|saved| saved.api_key == platform.api_key);
    if !is_same_key {
        for company in directory.in_use().filter(|company| company.settings.stripe.is_connect()) {
            check_stays_connected(app, company, &platform)?;
        }
    }
    Ok(PlatformTrial { account, live: stripe.live(), is_same_key, platform })
}

fn check_stays_connected(app: &App, company: &Company, platform: &Platform) -> ActionResult<()> {
    match client(app, company.settings.stripe.access(Some(platform))).probe() {
        Err(failure) if failure.cause != Cause::Credentials => Err(failure.into()),
        // An account that has left the platform opens with neither key.
        Err(_) if company.stripe.probe().is_ok() => {
            Err(Refusal::PlatformLosesCompany { name: company.settings.name.clone() }.into())
        }
        _ => Ok(()),
    }
}

pub fn save_platform(app: &App, actor: &str, trial: PlatformTrial) -> ActionResult<()> {
    apply_platform(app, actor, exposed_json(&trial.platform))
}

/// Credentials that the provider has accepted.
pub struct ProviderTrial {
    company: Company,
    connection: Connection,
    pub catalog: Arc<Catalog>,
    pub is_same_account: bool,
    /// How many settings name the taxes of the account that it would leave. The same ids could mean other taxes.
    pub taxes_dropped: usize,
    /// The company finalises, and would move to an account that has not been tested.
    pub stops_finalising: bool,
}

pub enum Tried {
    Accepted(Box<ProviderTrial>),
    /// A person has to grant access at `authorisation_url`, and bring back what it gives.
    NeedsAuthorisation,
    /// A person has to pick one of `choices`.
    NeedsChoice,
}

/// `given` is the `provider` of the settings' JSON. An omitted secret keeps its stored value.
/// `authorisation` is what the provider's own page gave a person, if they were sent there.
pub fn try_provider(
    app: &App,
    actor: &str,
    company: &Company,
    given: Value,
    authorisation: Option<&str>,
) -> ActionResult<Tried> {
    let trial = with_provider(app, company, given)?;
    let connection = trial.settings.provider.clone().ok_or(Refusal::ProviderMissing)?;
    if !connection.has_credentials() {
        return Err(Refusal::ProviderMissing.into());
    }
    let provider = trial.provider()?;
    if let Some(pasted) = authorisation {
        provider.authorise(pasted).map_err(authorisation_failure)?;
        app.store.write(|db| audit::record(db, actor, Some(company.id), "provider_authorised", ""))?;
    }
    let catalog = match trial.catalog() {
        Ok(catalog) => catalog,
        Err(failure) => match provider.diagnose() {
            // A code that was traded before, for access that has ended or for other credentials.
            Some(Diagnosis::NeedsAuthorisation) if authorisation.is_some() => {
                return Err(Refusal::AuthorisationRejected.in_field("code").into());
            }
            Some(Diagnosis::NeedsAuthorisation) => return Ok(Tried::NeedsAuthorisation),
            Some(Diagnosis::NeedsChoice) => return Ok(Tried::NeedsChoice),
            Some(Diagnosis::Wrong(refusal)) => return Err(refusal.into()),
            None => return Err(failure.into()),
        },
    };

    let known = app.store.read(|db| companies::accounts(db, company.id))?;
    refuse_shared(app, &trial.settings, &Accounts { provider: Some(catalog.account.clone()), ..known.clone() })?;
    let is_same_account = match (&known.provider, &company.settings.provider) {
        (Some(account), _) => *account == catalog.account,
        (None, Some(earlier)) if earlier.account_hint() == connection.account_hint() => true,
        (None, _) => company.catalog().is_ok_and(|current| current.account == catalog.account),
    };
    let taxes_dropped = if is_same_account { 0 } else { forget_provider_taxes(&mut company.policy().clone()) };
    let stops_finalising = !is_same_account && app.store.read(|db| finalises_untested(db, &trial))?;
    let trial = ProviderTrial { company: trial, connection, catalog, is_same_account, taxes_dropped, stops_finalising };
    Ok(Tried::Accepted(Box::new(trial)))
}

fn finalises_untested(db: &Db, company: &Company) -> anyhow::Result<bool> {
    Ok(selftests::was_finalising(db, company.id)? && !clearance(db, company.id, &company.settings)?.allows_finalising())
}

fn with_provider(app: &App, company: &Company, given: Value) -> ActionResult<Company> {
    let (mut shown, secrets) = company.settings.split();
    shown["provider"] = given;
    company.trying(app, Settings::parse(shown, &secrets)?)
}

/// Where a person can grant access to these credentials, if their provider has such a page. It makes no call.
pub fn authorisation_url(app: &App, company: &Company, given: Value) -> Option<String> {
    let trial = with_provider(app, company, given).ok()?;
    let provider = trial.provider().ok()?;
    if !provider.capabilities().authorisation {
        return None;
    }
    provider.authorisation_url()
}

/// What these credentials offer for the form's chosen field. None while they give no access.
pub fn choices(app: &App, company: &Company, given: Value) -> Vec<Choice> {
    let Ok(trial) = with_provider(app, company, given) else { return Vec::new() };
    trial.provider().and_then(|provider| provider.choices()).unwrap_or_default()
}

fn authorisation_failure(failure: Failure) -> ActionError {
    match Diagnosis::of_authorisation(&failure) {
        Some(refusal) => refusal.into(),
        None => failure.into(),
    }
}

/// Also lets the work go on that the earlier credentials held up.
pub fn save_provider(app: &App, actor: &str, trial: ProviderTrial) -> ActionResult<()> {
    let ProviderTrial { company, connection, catalog, is_same_account, stops_finalising, .. } = trial;
    app.try_write(|db| {
        update_in(db, app, actor, company.id, "provider_connected", |settings| {
            if !is_same_account {
                forget_provider_taxes(&mut settings.policy);
            }
            if stops_finalising {
                settings.policy.document.finalize = false;
            }
            settings.provider = Some(connection);
            Ok(())
        })?;
        let found = Accounts { provider: Some(catalog.account.clone()), ..companies::accounts(db, company.id)? };
        save_accounts(db, app, &company, &found)?;
        Ok(setup::name_account(db, &catalog.account, catalog.owner.as_deref())?)
    })?;
    app.refresh()?;
    Ok(())
}

/// Returns how many settings named one.
fn forget_provider_taxes(policy: &mut Policy) -> usize {
    let before = policy.taxes.len() + policy.standing_taxes.len();
    policy.taxes.retain(|rule| rule.provider_tax.is_none());
    policy.standing_taxes.retain(|default_tax| matches!(default_tax.tax, StatedTax::Exemption(_)));
    let after = policy.taxes.len() + policy.standing_taxes.len();
    let had_exempt_tax = policy.exempt_tax.take().is_some();
    before - after + usize::from(had_exempt_tax)
}

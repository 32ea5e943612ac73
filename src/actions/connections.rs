//! Connecting a company to Stripe and to its provider. Credentials are tried before they replace any.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::companies::update;
use crate::app::{ActionError, ActionResult, App, Company, Settings, StripeSettings};
use crate::fiscal::{Policy, StatedTax};
use crate::net::Cause;
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::firm::companies::{self, Accounts};
use crate::store::firm::setup;
use crate::stripe::{Access, Stripe};
use crate::vault::Secret;
use crate::work::accounts;

const MAX_WEBHOOK_SECRETS: usize = 5;

pub fn save_stripe_key(app: &App, actor: &str, company: &Company, key: Secret) -> ActionResult<Arc<Company>> {
    if key.is_empty() {
        return Err(Refusal::StripeKeyInvalid.into());
    }
    connect_stripe(app, actor, company, StripeSettings { api_key: key, ..StripeSettings::default() })
}

/// Takes the code that Stripe's consent page sent back. A code that came before is not sent to Stripe again.
pub fn redeem_connect_code(app: &App, actor: &str, company: &Company, code: &str) -> ActionResult<Arc<Company>> {
    let platform = app.refresh()?.platform.clone().ok_or(Refusal::PlatformMissing)?;
    if !app.store.write(|db| setup::spend_connect_code(db, code))? {
        return Err(Refusal::ConnectCodeSpent.into());
    }
    let access = Access { key: platform.api_key, account: None };
    let stripe = Stripe::new(app.transport.clone(), app.config.stripe_url.clone(), access, app.store.clock().clone());
    let account = stripe.redeem_connect_code(&app.config.stripe_connect_url, code)?;
    connect_stripe(app, actor, company, StripeSettings { connect_account: Some(account), ..StripeSettings::default() })
}

fn connect_stripe(app: &App, actor: &str, company: &Company, given: StripeSettings) -> ActionResult<Arc<Company>> {
    let trial = company.trying(app, Settings { stripe: given.clone(), ..company.settings.clone() })?;
    let account = trial.stripe.account()?;
    let id = account.as_ref().map(|(id, _)| id.clone());
    let known = app.store.read(|db| companies::accounts(db, company.id))?;
    let latest = app.store.read(|db| setup::latest_live_sale(db, company.id))?;
    // A key may not be allowed to say whose it is, but only the same account has the same sales.
    if let Some(sale) = latest
        && (trial.live != Some(true) || !trial.stripe.has_sale(&sale.stripe_id)?)
    {
        return Err(Refusal::StripeAccountChanged.into());
    }
    let is_another = company.live != trial.live || (id.is_some() && known.stripe.is_some() && id != known.stripe);
    let found = Accounts { stripe: id, ..known };
    refuse_shared(app, &trial.settings, &found)?;
    let company = update(app, actor, company.id, "stripe_connected", |settings| {
        let earlier = std::mem::replace(&mut settings.stripe, given);
        if !settings.stripe.is_connect() {
            settings.stripe.webhook_secrets = if is_another { Vec::new() } else { earlier.webhook_secrets };
            if settings.active && settings.stripe.webhook_secrets.is_empty() {
                return Err(Refusal::PauseFirst);
            }
        }
        Ok(())
    })?;
    save_accounts(app, &company, &found, account)?;
    Ok(company)
}

/// Forgets the credentials, which frees the account for another company. The sales stay.
pub fn disconnect_stripe(app: &App, actor: &str, company: &Company) -> ActionResult<Arc<Company>> {
    update(app, actor, company.id, "stripe_disconnected", |settings| {
        settings.stripe = StripeSettings::default();
        Ok(())
    })
}

fn refuse_shared(app: &App, settings: &Settings, found: &Accounts) -> ActionResult<()> {
    let clash = app.store.read(|db| accounts::clash(db, &app.directory(), settings, found))?;
    match clash {
        Some(refusal) => Err(refusal.into()),
        None => Ok(()),
    }
}

/// `named` is the id and the name of the account that has just answered.
fn save_accounts(
    app: &App,
    company: &Company,
    found: &Accounts,
    named: Option<(String, Option<String>)>,
) -> ActionResult<()> {
    app.try_write(|db| {
        companies::set_accounts(db, company.id, found)?;
        if let Some((id, name)) = named {
            setup::name_account(db, &id, name.as_deref())?;
        }
        Ok(())
    })
}

/// Creates the company's webhook endpoint at `url` and saves its secret, unless that has been done.
pub fn create_endpoint(app: &App, actor: &str, company: &Company, url: &str) -> ActionResult<Arc<Company>> {
    // A double click's second request waits here, and then finds the first one's endpoint.
    let _turn = company.creating_endpoint.lock();
    let company = app.company(company.id)?;
    if company.live.is_none() || company.settings.stripe.is_connect() {
        return Err(Refusal::EndpointNeedsKey.into());
    }
    if company.stripe.endpoints()?.iter().any(|endpoint| endpoint.url == url) {
        if company.settings.stripe.webhook_secrets.is_empty() {
            return Err(Refusal::EndpointExists.into());
        }
        return Ok(company);
    }
    let secret = company.stripe.create_endpoint(url).map_err(|failure| match failure.cause {
        Cause::Permission => ActionError::from(Refusal::EndpointForbidden),
        _ => failure.into(),
    })?;
    update(app, actor, company.id, "endpoint_created", |settings| {
        let secrets = &mut settings.stripe.webhook_secrets;
        // Stripe shows the secret only once, so the oldest ones make room for it.
        secrets.drain(..secrets.len().saturating_sub(MAX_WEBHOOK_SECRETS - 1));
        add_secret(secrets, secret)
    })
}

pub fn add_webhook_secret(app: &App, actor: &str, company: &Company, secret: Secret) -> ActionResult<Arc<Company>> {
    update(app, actor, company.id, "webhook_secret_added", |settings| {
        add_secret(&mut settings.stripe.webhook_secrets, secret)
    })
}

pub fn drop_old_webhook_secrets(app: &App, actor: &str, company: &Company) -> ActionResult<Arc<Company>> {
    update(app, actor, company.id, "webhook_secrets_dropped", |settings| {
        keep_newest(&mut settings.stripe.webhook_secrets);
        Ok(())
    })
}

/// Makes it the newest. The others go on working, so that no delivery is refused while a secret is rolled.
pub fn add_secret(secrets: &mut Vec<Secret>, secret: Secret) -> Result<(), Refusal> {
    secrets.retain(|known| known.expose() != secret.expose());
    if secrets.len() >= MAX_WEBHOOK_SECRETS {
        return Err(Refusal::WebhookSecretsFull { limit: MAX_WEBHOOK_SECRETS });
    }
    secrets.push(secret);
    Ok(())
}

pub fn keep_newest(secrets: &mut Vec<Secret>) {
    secrets.drain(..secrets.len().saturating_sub(1));
}

/// What saving a provider's credentials came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Connected {
    Checked,
    /// It is another account, where the earlier tax ids could mean other taxes.
    RulesDropped,
    AwaitsAuthorisation,
}

/// `given` is the `provider` of the settings' JSON. An omitted secret keeps its stored value.
pub fn save_provider(app: &App, actor: &str, company: &Company, given: Value) -> ActionResult<Connected> {
    let (mut shown, secrets) = company.settings.split();
    shown["provider"] = given;
    let trial = company.trying(app, Settings::parse(shown, &secrets)?)?;
    let connection = trial.settings.provider.clone().ok_or(Refusal::ProviderMissing)?;
    if !connection.has_credentials() {
        return Err(Refusal::ProviderMissing.into());
    }
    let catalog = match trial.catalog() {
        Ok(catalog) => Some(catalog),
        Err(failure) if failure.cause == Cause::Credentials && may_await_authorisation(company, &trial)? => None,
        Err(failure) => return Err(failure.into()),
    };
    let known = app.store.read(|db| companies::accounts(db, company.id))?;
    let is_another = match (&known.provider, &catalog) {
        (Some(earlier), Some(catalog)) => *earlier != catalog.account,
        _ => company
            .settings
            .provider
            .as_ref()
            .is_some_and(|earlier| earlier.account_hint() != connection.account_hint()),
    };
    let found = Accounts { provider: catalog.as_ref().map(|catalog| catalog.account.clone()), ..known };
    refuse_shared(app, &trial.settings, &found)?;
    let mut dropped = false;
    update(app, actor, company.id, "provider_connected", |settings| {
        dropped = is_another && forget_provider_taxes(&mut settings.policy);
        settings.provider = Some(connection);
        Ok(())
    })?;
    let Some(catalog) = catalog else { return Ok(Connected::AwaitsAuthorisation) };
    save_accounts(app, company, &found, Some((catalog.account.clone(), catalog.owner.clone())))?;
    Ok(if dropped { Connected::RulesDropped } else { Connected::Checked })
}

/// Some providers refuse credentials until a person has authorised them, which needs them saved first. They are not
/// saved over those of a company that is active and works.
fn may_await_authorisation(company: &Company, trial: &Company) -> ActionResult<bool> {
    if !trial.provider()?.capabilities().authorisation {
        return Ok(false);
    }
    Ok(!company.settings.active || company.catalog_within(Duration::ZERO).is_err())
}

/// Returns whether the policy named any.
fn forget_provider_taxes(policy: &mut Policy) -> bool {
    let before = policy.taxes.len() + policy.standing_taxes.len();
    policy.taxes.retain(|rule| rule.provider_tax.is_none());
    policy.standing_taxes.retain(|default_tax| matches!(default_tax.tax, StatedTax::Exemption(_)));
    let had_exempt_tax = policy.exempt_tax.take().is_some();
    let after = policy.taxes.len() + policy.standing_taxes.len();
    had_exempt_tax || after < before
}

/// Takes what the provider's own page gave a person, and lets the waiting work go on.
pub fn authorise_provider(app: &App, actor: &str, company: &Company, pasted: &str) -> ActionResult<()> {
    company.provider()?.authorise(pasted)?;
    let catalog = company.catalog_within(Duration::ZERO)?;
    app.store.write(|db| audit::record(db, actor, Some(company.id), "provider_authorised", ""))?;
    let known = app.store.read(|db| companies::accounts(db, company.id))?;
    let found = Accounts { provider: Some(catalog.account.clone()), ..known };
    refuse_shared(app, &company.settings, &found)?;
    save_accounts(app, company, &found, Some((catalog.account.clone(), catalog.owner.clone())))?;
    super::findings::try_now(app, actor, company.id)
}

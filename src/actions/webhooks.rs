//! A company's webhook endpoint, and the secrets that its deliveries, or the Connect platform's, are signed with.

use super::companies::update;
use crate::app::{ActionError, ActionResult, App, Company};
use crate::net::Cause;
use crate::refusal::Refusal;
use crate::vault::Secret;

const MAX_SECRETS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoint {
    Created,
    /// Stripe had it already, and does not tell its secret again.
    Found,
}

/// Creates the company's webhook endpoint at `url` and saves its secret, unless Stripe has it already.
pub fn create_endpoint(app: &App, actor: &str, company: &Company, url: &str) -> ActionResult<Endpoint> {
    // A double click's second request waits here, and then finds the first one's endpoint.
    let _turn = company.creating_endpoint.lock();
    let company = app.company(company.id)?;
    company.refuse_if_archived()?;
    if company.live.is_none() || company.settings.stripe.is_connect() {
        return Err(Refusal::EndpointNeedsKey.into());
    }
    if company.stripe.endpoints()?.iter().any(|endpoint| endpoint.url == url) {
        if company.settings.stripe.webhook_secrets.is_empty() {
            return Err(Refusal::EndpointExists.into());
        }
        return Ok(Endpoint::Found);
    }
    let secret = company.stripe.create_endpoint(url).map_err(|failure| match failure.cause {
        Cause::Permission => ActionError::from(Refusal::EndpointForbidden),
        _ => failure.into(),
    })?;
    update(app, actor, company.id, "endpoint_created", |settings| {
        let secrets = &mut settings.stripe.webhook_secrets;
        // Stripe shows the secret only once, so the oldest ones make room for it.
        secrets.drain(..secrets.len().saturating_sub(MAX_SECRETS - 1));
        add(secrets, secret)
    })?;
    Ok(Endpoint::Created)
}

pub enum SecretChange {
    /// It becomes the newest. The others go on working, so that no delivery is refused while a secret is rolled.
    Add(Secret),
    /// Only once a delivery has been signed with the newest.
    DropOld,
    /// Only while no delivery has been signed with it, and there is another.
    DropNewest,
}

impl SecretChange {
    /// The secrets as they are to be afterwards.
    pub fn applied_to(self, app: &App, secrets: &[Secret]) -> ActionResult<Vec<Secret>> {
        let mut changed = secrets.to_vec();
        let is_proven = is_newest_proven(app, secrets)?;
        match self {
            Self::Add(secret) => add(&mut changed, secret)?,
            Self::DropOld if secrets.len() > 1 && !is_proven => return Err(Refusal::WebhookSecretUnproven.into()),
            Self::DropOld => changed = changed.split_off(secrets.len().saturating_sub(1)),
            Self::DropNewest if secrets.len() < 2 || is_proven => return Err(Refusal::ChangedMeanwhile.into()),
            Self::DropNewest => changed.truncate(secrets.len() - 1),
        }
        Ok(changed)
    }

    fn action(&self) -> &'static str {
        match self {
            Self::Add(_) => "webhook_secret_added",
            Self::DropOld => "webhook_secrets_dropped",
            Self::DropNewest => "webhook_secret_withdrawn",
        }
    }
}

pub fn is_newest_proven(app: &App, secrets: &[Secret]) -> anyhow::Result<bool> {
    let Some(newest) = secrets.last() else { return Ok(false) };
    app.proven_secrets.has(&app.store, newest)
}

pub fn change_secrets(app: &App, actor: &str, company: &Company, change: SecretChange) -> ActionResult<()> {
    let action = change.action();
    let seen = &company.settings.stripe.webhook_secrets;
    let changed = change.applied_to(app, seen)?;
    update(app, actor, company.id, action, |settings| {
        let secrets = &mut settings.stripe.webhook_secrets;
        if secrets != seen && *secrets != changed {
            return Err(Refusal::ChangedMeanwhile);
        }
        *secrets = changed;
        Ok(())
    })?;
    Ok(())
}

fn add(secrets: &mut Vec<Secret>, secret: Secret) -> Result<(), Refusal> {
    secrets.retain(|known| *known != secret);
    if secrets.len() >= MAX_SECRETS {
        return Err(Refusal::WebhookSecretsFull { limit: MAX_SECRETS });
    }
    secrets.push(secret);
    Ok(())
}

//! Connecting an account: whether it has a sale, its webhook endpoint, and Connect's OAuth.

use url::Url;

use super::wire::account::{ConnectGrant, WebhookEndpoint};
use super::wire::{AnyObject, required};
use super::{API_VERSION, Result, Stripe, event};
use crate::net::{Cause, Request, Service};
use crate::vault::Secret;

impl Stripe {
    /// Whether an invoice or a PaymentIntent is this account's.
    pub fn has_sale(&self, id: &str) -> Result<bool> {
        let resource = if super::is_invoice(id) { "invoices" } else { "payment_intents" };
        match self.get::<AnyObject>(&[resource, id], &[]) {
            Ok(_) => Ok(true),
            Err(failure) if failure.cause == Cause::NotFound => Ok(false),
            Err(failure) => Err(failure),
        }
    }

    /// Returns its signing secret, which Stripe's API gives only this once.
    pub fn create_endpoint(&self, url: &str) -> Result<Secret> {
        let mut form = vec![("url", url), ("api_version", API_VERSION), ("description", "Faturista")];
        form.extend(event::company_types().map(|kind| ("enabled_events[]", kind)));
        let request = self.request("POST", &["webhook_endpoints"], &[]).form(&form);
        let endpoint: WebhookEndpoint = self.send(request)?;
        let secret = required(endpoint.secret.as_str(), "secret")?;
        Ok(Secret::new(secret))
    }

    /// Replaces the types of event that an endpoint sends. Its secret stays the same.
    pub fn set_endpoint_events(&self, id: &str, events: &[&str]) -> Result<()> {
        let form: Vec<_> = events.iter().map(|&kind| ("enabled_events[]", kind)).collect();
        let request = self.request("POST", &["webhook_endpoints", id], &[]).form(&form);
        self.send::<AnyObject>(request)?;
        Ok(())
    }

    /// With the platform's key: the account that gave this code. Sending a code again disconnects that account.
    pub fn redeem_connect_code(&self, connect_url: &Url, code: &str) -> Result<String> {
        let form = [("grant_type", "authorization_code"), ("code", code)];
        let request = Request::new(Service::Stripe, "POST", oauth_url(connect_url, "token")).form(&form);
        let grant: ConnectGrant = self.send(request)?;
        Ok(grant.stripe_user_id)
    }
}

/// Where an account's owner agrees to connect it to the platform.
pub fn consent_url(connect_url: &Url, client_id: &str, return_to: &str, state: &str) -> String {
    let mut url = oauth_url(connect_url, "authorize");
    url.query_pairs_mut().extend_pairs([
        ("response_type", "code"),
        ("client_id", client_id),
        ("scope", "read_write"),
        ("redirect_uri", return_to),
        ("state", state),
    ]);
    url.into()
}

fn oauth_url(connect_url: &Url, step: &str) -> Url {
    let mut url = connect_url.clone();
    url.set_path(&format!("/oauth/{step}"));
    url
}

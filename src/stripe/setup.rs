//! Connecting an account: what a key may read, its webhook endpoint, and Connect's OAuth.

use strum::IntoEnumIterator;
use url::Url;

use super::wire::account::{ConnectGrant, WebhookEndpoint};
use super::wire::{AnyObject, required};
use super::{API_VERSION, Result, Stripe, event};
use crate::net::{Cause, Request, Service};
use crate::vault::Secret;

/// What a restricted key must be able to read. Each is displayed as Stripe's form for keys names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "title_case")]
pub enum Permission {
    Balance,
    #[strum(to_string = "Charges and Refunds")]
    Charges,
    CheckoutSessions,
    CreditNotes,
    Customers,
    Disputes,
    Events,
    Invoices,
    PaymentIntents,
    Payouts,
    Subscriptions,
    #[strum(to_string = "Tax Calculations and Transactions")]
    TaxCalculations,
    #[strum(to_string = "Tax IDs")]
    TaxIds,
    TaxRates,
}

impl Permission {
    fn path(self) -> &'static [&'static str] {
        match self {
            Self::Balance => &["balance_transactions"],
            Self::Charges => &["refunds"],
            Self::CheckoutSessions => &["checkout", "sessions"],
            Self::CreditNotes => &["credit_notes"],
            Self::Customers => &["customers"],
            Self::Disputes => &["disputes"],
            Self::Events => &["events"],
            Self::Invoices => &["invoices"],
            Self::PaymentIntents => &["payment_intents"],
            Self::Payouts => &["payouts"],
            Self::Subscriptions => &["subscriptions"],
            // There is no list of them. A key that may read them is told that this one does not exist.
            Self::TaxCalculations => &["tax", "calculations", "taxcalc_none", "line_items"],
            Self::TaxIds => &["tax_ids"],
            Self::TaxRates => &["tax_rates"],
        }
    }
}

impl Stripe {
    /// Tries one read under each permission, all at once.
    pub fn missing_permissions(&self) -> Result<Vec<Permission>> {
        std::thread::scope(|scope| {
            let mut probes = Vec::new();
            for permission in Permission::iter() {
                probes.push((permission, scope.spawn(move || self.has_permission(permission))));
            }
            let mut missing = Vec::new();
            for (permission, probe) in probes {
                let allowed = probe.join().expect("a read does not panic")?;
                if !allowed {
                    missing.push(permission);
                }
            }
            Ok(missing)
        })
    }

    fn has_permission(&self, permission: Permission) -> Result<bool> {
        let Err(failure) = self.get::<AnyObject>(permission.path(), &[("limit", "1")]) else {
            return Ok(true);
        };
        match failure.cause {
            Cause::Permission => Ok(false),
            Cause::NotFound | Cause::Refused => Ok(true),
            _ => Err(failure),
        }
    }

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

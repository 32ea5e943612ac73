//! Connecting an account: what a key may read, its webhook endpoint, and Connect's OAuth.

use strum::IntoEnumIterator;
use url::Url;

use super::{API_VERSION, Result, Stripe, event, required};
use crate::net::{Cause, Request, Service, text};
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
        let probe = |permission: Permission| match self.get(permission.path(), &[("limit", "1")]) {
            Err(failure) if failure.cause == Cause::Permission => Ok(Some(permission)),
            Err(failure) if !matches!(failure.cause, Cause::NotFound | Cause::Refused) => Err(failure),
            _ => Ok(None),
        };
        std::thread::scope(|scope| {
            let probes: Vec<_> = Permission::iter().map(|permission| scope.spawn(move || probe(permission))).collect();
            probes.into_iter().filter_map(|probe| probe.join().expect("a read does not panic").transpose()).collect()
        })
    }

    /// Whether an invoice or a PaymentIntent is this account's.
    pub fn has_sale(&self, id: &str) -> Result<bool> {
        match self.get(&[if id.starts_with("in_") { "invoices" } else { "payment_intents" }, id], &[]) {
            Err(failure) if failure.cause == Cause::NotFound => Ok(false),
            result => result.map(|_| true),
        }
    }

    /// Returns its signing secret, which Stripe's API gives only this once.
    pub fn create_endpoint(&self, url: &str) -> Result<Secret> {
        let mut form = vec![("url", url), ("api_version", API_VERSION), ("description", "Faturista")];
        form.extend(event::company_types().map(|kind| ("enabled_events[]", kind)));
        let endpoint = self.send(self.request("POST", &["webhook_endpoints"], &[]).form(&form))?;
        required(text(&endpoint["secret"]), "secret").map(|secret| Secret::new(&secret))
    }

    /// With the platform's key: the account that gave this code. Sending a code again disconnects that account.
    pub fn redeem_connect_code(&self, connect_url: &Url, code: &str) -> Result<String> {
        let request = Request::new(Service::Stripe, "POST", oauth_url(connect_url, "token"));
        let grant = self.send(request.form(&[("grant_type", "authorization_code"), ("code", code)]))?;
        required(text(&grant["stripe_user_id"]), "account")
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

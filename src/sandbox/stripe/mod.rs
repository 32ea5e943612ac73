//! A simulated Stripe: many accounts behind one API, with their keys and Connect.

mod account;
mod api;
mod buyer_spec;
mod checkout;
mod connect;
mod credit_notes;
mod holds;
mod invoices;
mod money;
mod permissions;
mod pricing;
mod shop;
mod spec;
mod subscriptions;

use std::collections::HashMap;

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::Sha256;

use self::account::Account;
pub use self::account::Event;
pub use self::buyer_spec::BuyerSpec;
pub use self::credit_notes::CreditSpec;
pub use self::shop::{Recorded, Sale, Shop};
pub use self::spec::{ConnectCharge, LineSpec, SaleSpec, TaxSpec};
use super::faults::Operation;
use super::service::{Api, Simulator};
use super::wire::{Answer, Reply, Request};
use crate::clock::Clock;

const API_VERSION: &str = "2026-12-16.endive";
const PLATFORM_KEY: &str = "sk_live_plataforma";
const PLATFORM_SECRET: &str = "whsec_plataforma";
const PLATFORM_CLIENT_ID: &str = "ca_plataforma";

/// The `Stripe-Signature` header of a delivery made at `time`.
pub fn sign(body: impl AsRef<[u8]>, secret: &str, time: Timestamp) -> String {
    let mut mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes any key");
    mac.update(format!("{}.", time.as_second()).as_bytes());
    mac.update(body.as_ref());
    format!("t={},v1={}", time.as_second(), hex::encode(mac.finalize().into_bytes()))
}

pub type StripeSim = Simulator<Stripe>;

#[derive(Default, Serialize, Deserialize)]
pub struct Stripe {
    accounts: Vec<Account>,
    /// Each key's account, and the permissions it lacks.
    keys: HashMap<String, (usize, Vec<String>)>,
    /// The account whose owner will accept the next OAuth authorisation.
    consenting: Option<usize>,
    oauth_codes: HashMap<String, usize>,
}

impl StripeSim {
    pub fn new(clock: Clock) -> Self {
        Self::around(clock, Stripe::default())
    }

    /// A new live account with a key of its own. `name` goes into its id, key and secret.
    pub fn shop(&self, name: &str) -> Shop {
        self.open_account(name, true, false)
    }

    pub fn test_shop(&self, name: &str) -> Shop {
        self.open_account(name, false, false)
    }

    /// A new live account that is connected to the platform.
    pub fn connected_shop(&self, name: &str) -> Shop {
        self.open_account(name, true, true)
    }

    /// The Connect platform's settings.
    pub fn platform_settings(&self) -> Value {
        json!({"api_key": PLATFORM_KEY, "webhook_secrets": [PLATFORM_SECRET], "client_id": PLATFORM_CLIENT_ID})
    }

    /// Every account, without faults or idempotency keys.
    pub fn save(&self) -> Value {
        json!(*self.state())
    }

    /// Replaces every account with what `save` gave. `saved_shop` then finds each.
    pub fn load(&self, saved: &Value) {
        let mut loaded = Stripe::deserialize(saved).expect("this simulator saved it");
        loaded.accounts.iter_mut().for_each(Account::rebuild_lists);
        *self.state() = loaded;
    }

    pub fn saved_shop(&self, name: &str) -> Shop {
        let at = self.state().accounts.iter().position(|account| account.name == name);
        Shop::new(self.clone(), at.expect("an account has this name"))
    }

    fn open_account(&self, name: &str, live: bool, connected: bool) -> Shop {
        let mut state = self.state();
        let at = state.accounts.len();
        state.accounts.push(Account::new(at, name, live, connected));
        drop(state);
        let shop = Shop::new(self.clone(), at);
        shop.new_key(&[]);
        shop
    }
}

fn error(status: u16, code: &str, message: &str) -> Reply {
    let kind = if code == "idempotency_error" { code } else { "invalid_request_error" };
    Reply::json(status, &json!({"error": {"type": kind, "code": code, "message": message}}))
}

fn is_for_the_platform(request: &Request) -> bool {
    request.bearer() == Some(PLATFORM_KEY) && request.header("stripe-account").is_none()
}

impl Stripe {
    fn authenticate(&self, request: &Request, resource: &str) -> Answer<usize> {
        let key = request.bearer().unwrap_or_default();
        let wanted = request.header("stripe-account");
        let no_access = || error(403, "account_invalid", "The provided key does not have access to that account.");
        if key == PLATFORM_KEY {
            let wanted = wanted.ok_or_else(|| error(404, "resource_missing", "No such object on the platform."))?;
            return self
                .accounts
                .iter()
                .position(|account| account.connected && account.id == wanted)
                .ok_or_else(no_access);
        }
        let (at, lacking) =
            self.keys.get(key).ok_or_else(|| error(401, "api_key_invalid", "Invalid API Key provided."))?;
        if let Some(needed) = permissions::needed(request, resource).iter().find(|needed| lacking.contains(needed)) {
            let message = format!(
                "The provided key does not have the required permissions for this endpoint on account '{}'. \
                 Having the 'rak_{needed}' permission would allow this request to continue.",
                self.accounts[*at].id
            );
            return Err(error(403, "more_permissions_required", &message));
        }
        if wanted.is_some_and(|id| id != self.accounts[*at].id) { Err(no_access()) } else { Ok(*at) }
    }

    fn oauth(&mut self, step: &str, request: &Request) -> Answer {
        let refuse = |status, code: &str| Reply::json(status, &json!({"error": code, "error_description": code}));
        match step {
            "authorize" if request.param("client_id") == Some(PLATFORM_CLIENT_ID) => Ok(match self.consenting.take() {
                Some(at) => {
                    let code = self.accounts[at].next_id("ac");
                    self.oauth_codes.insert(code.clone(), at);
                    Reply::oauth_redirect(request, "code", &code)
                }
                None => Reply::oauth_redirect(request, "error", "access_denied"),
            }),
            "token" if request.bearer().or(request.param("client_secret")) == Some(PLATFORM_KEY) => {
                let at = self.oauth_codes.remove(request.param("code").unwrap_or_default());
                let account = &mut self.accounts[at.ok_or_else(|| refuse(400, "invalid_grant"))?];
                account.connected = true;
                Ok(Reply::json(
                    200,
                    &json!({"stripe_user_id": account.id, "livemode": account.live, "scope": "read_write"}),
                ))
            }
            _ => Err(refuse(401, "invalid_client")),
        }
    }
}

impl Api for Stripe {
    fn classify(request: &Request) -> Operation {
        match (request.method.as_str(), request.segments().as_slice()) {
            (_, ["oauth", ..]) => Operation::Token,
            ("GET", [_, "account" | "balance"]) => Operation::Read,
            ("GET", [_, _] | [_, "checkout", "sessions"]) => Operation::List,
            ("GET", _) => Operation::Read,
            _ => Operation::StripeWrite,
        }
    }

    fn answer(&mut self, request: &Request, now: Timestamp) -> Answer {
        let request = &request.with_form();
        match request.segments().as_slice() {
            ["oauth", step] => self.oauth(step, request),
            ["v1", "account"] if is_for_the_platform(request) => {
                let profile = json!({"name": "Gabinete Exemplo"});
                Ok(Reply::json(
                    200,
                    &json!({"id": "acct_plataforma", "object": "account", "business_profile": profile}),
                ))
            }
            ["v1", path @ ..] if !path.is_empty() => {
                let at = self.authenticate(request, path[0])?;
                self.accounts[at].now = now.as_second();
                self.accounts[at].route(path, request)
            }
            _ => Err(api::unrecognised()),
        }
    }
}

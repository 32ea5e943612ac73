//! TOConline's OAuth: access that renews itself, and a way in for a person when it cannot.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use parking_lot::Mutex;
use rust_decimal::prelude::ToPrimitive;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{DOMAINS, account};
use crate::net::{self, Cause, Failure, Request};
use crate::provider::connection::TocOnlineSettings;
use crate::provider::{ProviderDeps, Result, reply};

const SCOPE: (&str, &str) = ("scope", "commercial");
const ASSUMED_LIFE_SECONDS: i64 = 3600;
const MARGIN_SECONDS: i64 = 300;

#[derive(Clone, Serialize, Deserialize)]
struct Tokens {
    access: String,
    refresh: Option<String>,
    /// In Unix seconds.
    renew_at: i64,
}

pub struct Access {
    pub settings: TocOnlineSettings,
    pub deps: ProviderDeps,
    /// Held through a renewal, since a refresh token may work only once.
    tokens: Mutex<Option<Tokens>>,
}

impl Access {
    pub fn new(settings: TocOnlineSettings, deps: ProviderDeps) -> Self {
        Self { settings, deps, tokens: Mutex::default() }
    }

    /// An access token other than `rejected`.
    pub fn token(&self, rejected: Option<&str>) -> Result<String> {
        if self.settings.client_secret.is_empty() {
            return Err(reply::no_credentials());
        }
        let now = self.deps.clock.now().as_second();
        let usable = |tokens: &&Tokens| tokens.renew_at > now && Some(tokens.access.as_str()) != rejected;
        let mut held = self.tokens.lock();
        if held.as_ref().filter(usable).is_none() {
            // Another process may have renewed them.
            let stored = self.deps.cache.recall(&self.cache_name("tokens"));
            let stored: Option<Tokens> = stored.and_then(|text| serde_json::from_str(&text).ok());
            *held = [held.take(), stored].into_iter().flatten().max_by_key(|tokens| tokens.renew_at);
        }
        if let Some(tokens) = held.as_ref().filter(usable) {
            return Ok(tokens.access.clone());
        }
        let renewed =
            self.renew(held.as_ref().and_then(|tokens| tokens.refresh.as_deref())).map_err(before_the_call)?;
        Ok(held.insert(renewed).access.clone())
    }

    pub fn authorisation_request(&self) -> Result<Request> {
        let TocOnlineSettings { oauth_url, client_id, redirect_uri, .. } = &self.settings;
        let query = [("client_id", &**client_id), ("redirect_uri", redirect_uri), ("response_type", "code"), SCOPE];
        reply::request(&self.deps, DOMAINS, "GET", &format!("{oauth_url}/auth"), &query)
    }

    pub fn authorise(&self, pasted: &str) -> Result<()> {
        if self.settings.client_secret.is_empty() {
            return Err(reply::no_credentials());
        }
        let pasted = pasted.trim();
        let bare = Some(pasted.to_owned()).filter(|code| !code.is_empty() && !code.contains(['?', ' ']));
        let code = parameter(pasted, "code").or(bare);
        let code = code.ok_or_else(|| reply::failure(Cause::Credentials, "what was pasted holds no code"))?;
        let mut held = self.tokens.lock();
        *held = Some(self.redeem(&code).map_err(before_the_call)?);
        Ok(())
    }

    /// A name in `AdapterCache` that other settings never share.
    pub fn cache_name(&self, what: &str) -> String {
        let TocOnlineSettings { api_url, oauth_url, client_id, client_secret, .. } = &self.settings;
        let credentials = reply::digest(&[api_url, oauth_url, client_secret.expose()]);
        format!("{} {credentials} {what}", account(&self.settings, client_id))
    }

    /// A refresh token dies within hours, so refreshing alone cannot keep access alive.
    fn renew(&self, refresh: Option<&str>) -> Result<Tokens> {
        if let Some(token) = refresh {
            match self.grant(&[("grant_type", "refresh_token"), ("refresh_token", token), SCOPE], refresh) {
                Err(failure) if matches!(failure.cause, Cause::Credentials | Cause::Refused) => {}
                answer => return answer,
            }
        }
        let request = self.authorisation_request()?.header("Content-Type", "application/json");
        let response = reply::send(&self.deps, request)?;
        let location = response.header("Location").unwrap_or_default();
        if let Some(code) = parameter(location, "code") {
            return self.redeem(&code);
        }
        if response.status >= 400 {
            reply::json(&self.deps, "GET", &response, &[])?;
        }
        let why = parameter(location, "error").unwrap_or_else(|| "a person has to authorise access".to_owned());
        Err(reply::failure(Cause::Credentials, why))
    }

    fn redeem(&self, code: &str) -> Result<Tokens> {
        let redirect = ("redirect_uri", self.settings.redirect_uri.as_str());
        self.grant(&[("grant_type", "authorization_code"), ("code", code), SCOPE, redirect], None)
    }

    /// `form[1]` is the secret that is being traded. Without rotation the reply has no refresh token, and `kept` stays.
    fn grant(&self, form: &[(&str, &str)], kept: Option<&str>) -> Result<Tokens> {
        let secret = self.settings.client_secret.expose();
        let basic = STANDARD.encode(format!("{}:{secret}", self.settings.client_id));
        let request = reply::request(&self.deps, DOMAINS, "POST", &format!("{}/token", self.settings.oauth_url), &[])?;
        let response = reply::send(&self.deps, request.header("Authorization", format!("Basic {basic}")).form(form))?;
        let body = reply::json(&self.deps, "POST", &response, &[secret, &basic, form[1].1])?;
        let life = net::decimal(&body["expires_in"]).and_then(|life| life.to_i64()).unwrap_or(ASSUMED_LIFE_SECONDS);
        let tokens = Tokens {
            access: net::text(&body["access_token"]).ok_or_else(|| reply::unreadable("token"))?,
            refresh: net::text(&body["refresh_token"]).or_else(|| kept.map(str::to_owned)),
            renew_at: self.deps.clock.now().as_second().saturating_add(life - MARGIN_SECONDS.min(life / 2)),
        };
        self.deps.cache.remember(&self.cache_name("tokens"), &json!(tokens).to_string());
        Ok(tokens)
    }
}

/// The call that wanted the token never left, and a refusal is about the credentials, not about a sale.
fn before_the_call(failure: Failure) -> Failure {
    let cause = match failure.cause {
        Cause::NoAnswer => Cause::Unreachable,
        Cause::Refused | Cause::NotFound | Cause::DateBehindSeries => Cause::Credentials,
        other => other,
    };
    Failure { cause, ..failure }
}

fn parameter(address: &str, name: &str) -> Option<String> {
    let query = address.split_once('?').map_or(address, |(_, query)| query).split('#').next()?;
    let mut pairs = url::form_urlencoded::parse(query.as_bytes());
    pairs.find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.into_owned())
}

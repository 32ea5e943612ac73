//! TOConline's OAuth: renewing access unattended, and taking a person's code when that fails.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rust_decimal::prelude::ToPrimitive;
use serde_json::json;

use super::api::Api;
use super::settings::Settings;
use super::tokens::Tokens;
use crate::net::{self, Cause, Failure, Request};
use crate::provider::pasted::{self, parameter};
use crate::provider::{Result, failure};

const SCOPE: (&str, &str) = ("scope", "commercial");
const CACHE_KEY: &str = "tokens";
/// For a reply that does not say how long its token lasts.
const ASSUMED_LIFE_SECONDS: i64 = 3600;
/// A token is renewed this long before it expires.
const MARGIN_SECONDS: i64 = 300;

/// What is traded for new tokens.
#[derive(Clone, Copy)]
enum Grant<'a> {
    Code(&'a str),
    RefreshToken(&'a str),
}

impl Api {
    /// An access token other than `rejected`.
    pub fn access_token(&self, rejected: Option<&str>) -> Result<String> {
        if self.settings.client_secret.is_empty() {
            return Err(failure::no_credentials());
        }
        let mut held = self.tokens.lock();
        if let Some(token) = self.usable_token(held.as_ref(), rejected) {
            return Ok(token);
        }

        // Another process may have renewed them.
        *held = [held.take(), self.cached_tokens()].into_iter().flatten().max_by_key(|tokens| tokens.renew_at);
        if let Some(token) = self.usable_token(held.as_ref(), rejected) {
            return Ok(token);
        }

        let refresh_token = held.as_ref().and_then(|tokens| tokens.refresh.as_deref());
        let renewed = self.renew(refresh_token).map_err(token_failure)?;
        let token = renewed.access.clone();
        *held = Some(renewed);
        Ok(token)
    }

    /// Renews access before it is due. Returns whether that gave a new refresh token.
    pub fn renew_now(&self) -> Result<bool> {
        let token = self.access_token(None)?;
        let before = self.refresh_token();
        self.access_token(Some(&token))?;
        Ok(self.refresh_token() != before)
    }

    fn refresh_token(&self) -> Option<String> {
        self.tokens.lock().as_ref()?.refresh.clone()
    }

    pub fn authorisation_request(&self) -> Result<Request> {
        let Settings { oauth_url, client_id, redirect_uri, .. } = &self.settings;
        let query =
            [("client_id", client_id.as_str()), ("redirect_uri", redirect_uri), ("response_type", "code"), SCOPE];
        self.http.request("GET", &format!("{oauth_url}/auth"), &query)
    }

    pub fn authorise(&self, text: &str) -> Result<()> {
        if self.settings.client_secret.is_empty() {
            return Err(failure::no_credentials());
        }
        pasted::redeem(text, self.http.deps.cache.as_ref(), |code| {
            let mut held = self.tokens.lock();
            *held = Some(self.trade(Grant::Code(code)).map_err(token_failure)?);
            Ok(())
        })
    }

    fn usable_token(&self, tokens: Option<&Tokens>, rejected: Option<&str>) -> Option<String> {
        let tokens = tokens?;
        let is_due = tokens.renew_at <= self.http.deps.clock.now().as_second();
        if is_due || rejected == Some(&tokens.access) {
            return None;
        }
        Some(tokens.access.clone())
    }

    fn cached_tokens(&self) -> Option<Tokens> {
        serde_json::from_str(&self.recall(CACHE_KEY)?).ok()
    }

    /// A refresh token expires within hours, so a refused one leads to a new authorisation.
    fn renew(&self, refresh_token: Option<&str>) -> Result<Tokens> {
        if let Some(token) = refresh_token {
            match self.trade(Grant::RefreshToken(token)) {
                Err(failure) if matches!(failure.cause, Cause::Credentials | Cause::Refused) => {}
                answer => return answer,
            }
        }
        let code = self.unattended_code()?;
        self.trade(Grant::Code(&code))
    }

    /// TOConline usually redirects at once, with the code in the address.
    pub fn unattended_code(&self) -> Result<String> {
        let request = self.authorisation_request()?.header("Content-Type", "application/json");
        let response = self.http.send(request)?;
        let location = response.header("Location").unwrap_or_default();
        if let Some(code) = parameter(location, "code") {
            return Ok(code);
        }
        if response.status >= 400 {
            // Always fails, with the cause that the status gives.
            self.http.json("GET", &response, &[])?;
        }
        let reason = parameter(location, "error").unwrap_or_else(|| "a person has to authorise access".to_owned());
        Err(failure::new(Cause::Credentials, reason))
    }

    fn trade(&self, grant: Grant) -> Result<Tokens> {
        let Settings { oauth_url, client_id, client_secret, redirect_uri, .. } = &self.settings;
        let form = match grant {
            Grant::Code(code) => {
                vec![("grant_type", "authorization_code"), ("code", code), SCOPE, ("redirect_uri", redirect_uri)]
            }
            Grant::RefreshToken(token) => vec![("grant_type", "refresh_token"), ("refresh_token", token), SCOPE],
        };
        let login = STANDARD.encode(format!("{client_id}:{}", client_secret.expose()));
        let request = self.http.request("POST", &format!("{oauth_url}/token"), &[])?;
        let request = request.header("Authorization", format!("Basic {login}")).form(&form);

        let response = self.http.send(request)?;
        let (Grant::Code(traded) | Grant::RefreshToken(traded)) = grant;
        let body = self.http.json("POST", &response, &[client_secret.expose(), &login, traded])?;

        let life = net::decimal(&body["expires_in"]).and_then(|life| life.to_i64()).unwrap_or(ASSUMED_LIFE_SECONDS);
        let margin = MARGIN_SECONDS.min(life / 2);
        let mut tokens = Tokens {
            access: net::text(&body["access_token"]).ok_or_else(|| failure::unreadable("token"))?,
            refresh: net::text(&body["refresh_token"]),
            renew_at: self.http.deps.clock.now().as_second().saturating_add(life - margin),
        };
        // Without rotation the reply has no refresh token, and the old one stays valid.
        if let Grant::RefreshToken(old) = grant {
            tokens.refresh.get_or_insert_with(|| old.to_owned());
        }
        self.remember(CACHE_KEY, &json!(tokens).to_string());
        Ok(tokens)
    }
}

fn token_failure(failure: Failure) -> Failure {
    let cause = match failure.cause {
        // A refusal here is about the credentials, not about a sale.
        Cause::Refused | Cause::NotFound | Cause::DateBehindSeries => Cause::Credentials,
        // The token may be wanted for a read. `Api::call` makes it `NotSent` for a write.
        Cause::NotSent => Cause::NoAnswer,
        other => other,
    };
    Failure { cause, ..failure }
}

//! Moloni's OAuth. A refresh token works once, and only a person can replace one that is lost.
//!
//! So the stored pair is the only copy. It is renewed under a lock that all processes share, and stored before it is used.

use serde_json::{Value, json};

use super::api::Api;
use super::tokens::Tokens;
use super::wire;
use crate::net::{self, Cause, Failure};
use crate::provider::diagnosis::WRONG_CLIENT;
use crate::provider::{Result, failure, pasted, reply};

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
        if let Some(token) = self.usable_token(self.stored()?.as_ref(), rejected) {
            return Ok(token);
        }

        let _renewing = self.http.deps.cache.lock().map_err(failure::token_storage)?;
        let unsaved = self.unsaved.lock().take();
        if let Some(tokens) = unsaved {
            self.keep(tokens)?;
        }
        // Another process may have renewed them while this one waited.
        let stored = self.stored()?;
        if let Some(token) = self.usable_token(stored.as_ref(), rejected) {
            return Ok(token);
        }
        let renewed = self.renew(stored.as_ref())?;
        let token = renewed.access.clone();
        self.keep(renewed)?;
        Ok(token)
    }

    /// Renews access before it is due. Returns whether that gave a new refresh token.
    pub fn renew_now(&self) -> Result<bool> {
        let token = self.access_token(None)?;
        let before = self.stored()?.map(|tokens| tokens.refresh);
        self.access_token(Some(&token))?;
        Ok(self.stored()?.map(|tokens| tokens.refresh) != before)
    }

    pub fn authorisation_url(&self) -> Option<String> {
        let settings = &self.settings;
        if settings.redirect_uri.is_empty() {
            return None;
        }
        let query =
            [("response_type", "code"), ("client_id", &settings.client_id), ("redirect_uri", &settings.redirect_uri)];
        let request = self.http.request("GET", &settings.consent_page()?, &query).ok()?;
        Some(request.url.into())
    }

    /// The new tokens are kept only if `check` accepts their access token.
    pub fn authorise(&self, text: &str, check: impl FnOnce(&str) -> Result<()>) -> Result<()> {
        pasted::redeem(text, self.http.deps.cache.as_ref(), |code| {
            let tokens = self.trade(Grant::Code(code), self.stored()?.as_ref())?;
            check(&tokens.access)?;
            self.unsaved.lock().take();
            self.keep(tokens)
        })
    }

    fn usable_token(&self, tokens: Option<&Tokens>, rejected: Option<&str>) -> Option<String> {
        let tokens = tokens?;
        let is_due = tokens.renew_at <= self.http.deps.clock.now().as_second();
        if is_due || rejected == Some(&tokens.access) || self.newly_given(Some(tokens)).is_some() {
            return None;
        }
        Some(tokens.access.clone())
    }

    /// The settings' refresh token, unless it has been used.
    fn newly_given(&self, stored: Option<&Tokens>) -> Option<&str> {
        let given = self.settings.refresh_token.expose();
        if given.is_empty() || stored.is_some_and(|tokens| tokens.given.contains(&reply::digest(&[given]))) {
            return None;
        }
        Some(given)
    }

    fn renew(&self, stored: Option<&Tokens>) -> Result<Tokens> {
        if let Some(given) = self.newly_given(stored) {
            match self.trade(Grant::RefreshToken(given), stored) {
                // A mistyped token must not end the access that there is.
                Err(failure) if failure.cause == Cause::Credentials && stored.is_some() => {}
                answer => return answer,
            }
        }
        let Some(stored) = stored else {
            return Err(failure::new(Cause::Credentials, "a person has to authorise access"));
        };
        // The token is not spent while its successor could not be stored.
        self.store(stored)?;
        self.trade(Grant::RefreshToken(&stored.refresh), Some(stored))
    }

    /// Moloni reads a grant's parameters only from the query.
    fn trade(&self, grant: Grant, earlier: Option<&Tokens>) -> Result<Tokens> {
        let settings = &self.settings;
        let mut query = match grant {
            Grant::Code(code) => {
                vec![("grant_type", "authorization_code"), ("code", code), ("redirect_uri", &settings.redirect_uri)]
            }
            Grant::RefreshToken(token) => vec![("grant_type", "refresh_token"), ("refresh_token", token)],
        };
        query.extend([("client_id", settings.client_id.as_str()), ("client_secret", settings.client_secret.expose())]);
        let response = self.http.send(self.http.request("GET", &format!("{}/grant/", settings.api_url), &query)?)?;
        let body = self.http.json("GET", &response, &[]).map_err(|failure| grant_failure(&failure, response.status))?;

        let mut given = earlier.map(|tokens| tokens.given.clone()).unwrap_or_default();
        given.extend(self.newly_given(earlier).map(|token| reply::digest(&[token])));
        let life = wire::integer(&body["expires_in"]).unwrap_or(ASSUMED_LIFE_SECONDS);
        let margin = MARGIN_SECONDS.min(life / 2);
        Ok(Tokens {
            access: token(&body["access_token"])?,
            refresh: token(&body["refresh_token"])?,
            renew_at: self.http.deps.clock.now().as_second().saturating_add(life - margin),
            given,
        })
    }

    fn stored(&self) -> Result<Option<Tokens>> {
        let text = self.http.deps.cache.load(&self.tokens_name()).map_err(failure::token_storage)?;
        Ok(text.and_then(|text| serde_json::from_str(&text).ok()))
    }

    fn store(&self, tokens: &Tokens) -> Result<()> {
        self.http.deps.cache.save(&self.tokens_name(), &json!(tokens).to_string()).map_err(failure::token_storage)
    }

    /// Stores new tokens, or else holds them for the next call to store.
    fn keep(&self, tokens: Tokens) -> Result<()> {
        self.store(&tokens).inspect_err(|_| *self.unsaved.lock() = Some(tokens))
    }

    /// It leaves out the company, which is chosen after access is granted.
    fn tokens_name(&self) -> String {
        let settings = &self.settings;
        let credentials = reply::digest(&[&settings.api_url, &settings.client_id, settings.client_secret.expose()]);
        format!("moloni {credentials} tokens")
    }
}

fn token(value: &Value) -> Result<String> {
    net::text(value).ok_or_else(|| failure::unreadable("token"))
}

/// Keeps none of the reply's words, since an error page can quote the address with every secret in it.
fn grant_failure(failure: &Failure, status: u16) -> Failure {
    let cause = match failure.cause {
        Cause::Throttled(_) | Cause::Credentials => failure.cause,
        _ if status == 400 => Cause::Credentials,
        _ => Cause::NoAnswer,
    };
    let what = if failure.detail.contains(WRONG_CLIENT) { WRONG_CLIENT } else { "access was not granted" };
    failure::new(cause, format!("HTTP {status}: {what}"))
}

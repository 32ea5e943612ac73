//! TOConline's OAuth: codes, four-hour access tokens and eight-hour refresh tokens.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{TocOnline, error};
use crate::sandbox::wire::{Answer, Reply, Request};

pub const REDIRECT_URI: &str = "https://oauth.example.com/callback";

/// Each one's value is its life in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grant {
    Code = 600,
    Access = 14_400,
    Refresh = 28_800,
}

impl TocOnline {
    pub(super) fn client_id(&self) -> String {
        format!("cliente-{}", self.ledger.account)
    }

    pub(super) fn grant(&mut self, grant: Grant, now: Timestamp) -> String {
        self.grants_given += 1;
        let token = format!("{grant:?}-{}-{}", self.ledger.account, self.grants_given);
        self.grants.insert(token.clone(), (grant, now + Duration::from_secs(grant as u64)));
        token
    }

    fn is_valid(&self, token: &str, wanted: Grant, now: Timestamp) -> bool {
        self.grants.get(token).is_some_and(|(grant, end)| *grant == wanted && now < *end)
    }

    pub(super) fn authenticate(&self, request: &Request, now: Timestamp) -> Answer<()> {
        let token = request.bearer().ok_or_else(|| error(400, "BROKER_MISSING_AUTHORIZATION_HEADER", ""))?;
        if !self.is_valid(token, Grant::Access, now) {
            return Err(error(401, "AUTH_INVALID_SESSION_ID", ""));
        }
        Ok(())
    }

    pub(super) fn authorise(&mut self, request: &Request, now: Timestamp) -> Reply {
        if request.param("client_id") != Some(&self.client_id()) {
            return Reply::oauth_redirect(request, "error", "unauthorized_client");
        }
        if request.param("redirect_uri") != Some(REDIRECT_URI) || request.param("response_type") != Some("code") {
            return Reply::oauth_redirect(request, "error", "invalid_request");
        }
        let redirect = Reply::oauth_redirect(request, "code", &self.grant(Grant::Code, now));
        match redirect.headers.last() {
            Some((_, link)) if self.ledger.quirks.auth_needs_person => {
                Reply::new(200, "text/html", format!(r#"<html><body><a href="{link}">Autorizar</a></body></html>"#))
            }
            _ => redirect,
        }
    }

    pub(super) fn token(&mut self, request: &Request, now: Timestamp) -> Answer {
        let refuse = |status, code: &str| Err(Reply::json(status, &json!({"error": code})));
        let basic =
            format!("Basic {}", BASE64_STANDARD.encode(format!("{}:{}", self.client_id(), self.ledger.secret())));
        let (offered, kind) = match request.param("grant_type") {
            Some("authorization_code") => (request.param("code"), Grant::Code),
            Some("refresh_token") => (request.param("refresh_token"), Grant::Refresh),
            _ => return refuse(501, "unsupported_grant_type"),
        };
        let offered = offered.unwrap_or_default();
        if request.header("authorization") != Some(&basic) || !self.is_valid(offered, kind, now) {
            return refuse(401, "unauthorized_client");
        }
        let access = self.grant(Grant::Access, now);
        let mut reply = json!({"access_token": access, "expires_in": Grant::Access as u64, "token_type": "Bearer"});
        if kind == Grant::Code || self.ledger.quirks.rotates_refresh_token {
            self.grants.remove(offered);
            reply["refresh_token"] = self.grant(Grant::Refresh, now).into();
        }
        Ok(Reply::json(200, &reply))
    }
}

//! Moloni's OAuth: codes, one-hour access tokens, and refresh tokens that work once within 14 days.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Moloni;
use crate::sandbox::wire::{Answer, Reply, Request};

/// The path of the company's callback, which the simulator serves itself.
pub const CALLBACK: &str = "autorizado";

/// Each one's value is its life in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Grant {
    Code = 600,
    Access = 3600,
    Refresh = 1_209_600,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Access {
    /// Codes and tokens, with what each is and when it ends.
    grants: HashMap<String, (Grant, Timestamp)>,
    grants_given: usize,
    /// Each time that access ends, a person gets a new first refresh token for the settings.
    times_ended: usize,
    is_first_token_spent: bool,
}

impl Access {
    pub fn end(&mut self) {
        self.grants.clear();
        self.times_ended += 1;
        self.is_first_token_spent = false;
    }

    fn is_valid(&self, token: &str, wanted: Grant, now: Timestamp) -> bool {
        self.grants.get(token).is_some_and(|(grant, end)| *grant == wanted && now < *end)
    }
}

fn denied(status: u16, error: &str) -> Reply {
    Reply::json(status, &json!({"error": error, "error_description": "Pedido recusado"}))
}

fn web_page(content: &str) -> Reply {
    let page = format!(r#"<html lang="pt"><head><title>Moloni simulado</title></head><body>{content}</body></html>"#);
    Reply::new(200, "text/html; charset=utf-8", page)
}

pub fn callback_page() -> Reply {
    web_page("<p>Copie o endereço desta página. / Copy this page's address.</p>")
}

impl Moloni {
    pub(super) fn client_id(&self) -> String {
        format!("cliente-{}", self.ledger.account)
    }

    pub(super) fn first_token(&self) -> String {
        format!("primeiro-{}-{}", self.ledger.account, self.access.times_ended)
    }

    fn give(&mut self, grant: Grant, now: Timestamp) -> String {
        self.access.grants_given += 1;
        let token = format!("{grant:?}-{}-{}", self.ledger.account, self.access.grants_given);
        self.access.grants.insert(token.clone(), (grant, now + Duration::from_secs(grant as u64)));
        token
    }

    pub(super) fn authenticate(&self, request: &Request, now: Timestamp) -> Answer<()> {
        let token = request.param("access_token").ok_or_else(|| denied(400, "invalid_request"))?;
        if !self.access.is_valid(token, Grant::Access, now) {
            let status = if self.ledger.quirks.stale_token_is_401 { 401 } else { 400 };
            return Err(denied(status, "invalid_grant"));
        }
        Ok(())
    }

    /// Always a page for a person. Its link stands for signing in and agreeing.
    pub(super) fn consent(&mut self, request: &Request, now: Timestamp) -> Answer {
        if request.param("client_id") != Some(&self.client_id()) || request.param("response_type") != Some("code") {
            return Err(denied(400, "invalid_client"));
        }
        check_callback(request)?;
        let code = self.give(Grant::Code, now);
        Ok(web_page(&format!(r#"<a href="{}/{CALLBACK}?code={code}">Autorizar</a>"#, request.origin)))
    }

    /// Spends a code or a refresh token, and says whether it was good.
    fn redeem(&mut self, offered: &str, grant: Grant, now: Timestamp) -> bool {
        let is_first = offered == self.first_token();
        if grant == Grant::Refresh && self.ledger.quirks.refresh_tokens_last {
            return is_first || self.access.grants.contains_key(offered);
        }
        if is_first {
            return !std::mem::replace(&mut self.access.is_first_token_spent, true);
        }
        self.access.is_valid(offered, grant, now) && self.access.grants.remove(offered).is_some()
    }

    /// Only the query counts: parameters in a body are not seen.
    pub(super) fn grant(&mut self, request: &Request, now: Timestamp) -> Answer {
        let has_secret = request.param("client_secret") == Some(&self.ledger.secret());
        if request.param("client_id") != Some(&self.client_id()) || !has_secret {
            return Err(denied(400, "invalid_client"));
        }
        let (offered, grant) = match request.param("grant_type") {
            Some("authorization_code") => {
                check_callback(request)?;
                (request.param("code").unwrap_or_default(), Grant::Code)
            }
            Some("refresh_token") => (request.param("refresh_token").unwrap_or_default(), Grant::Refresh),
            _ => return Err(denied(400, "unsupported_grant_type")),
        };
        if !self.redeem(offered, grant, now) {
            return Err(denied(400, "invalid_grant"));
        }
        let (access, refresh) = (self.give(Grant::Access, now), self.give(Grant::Refresh, now));
        let reply = json!({"access_token": access, "expires_in": Grant::Access as u64, "token_type": "bearer",
            "scope": null, "refresh_token": refresh});
        Ok(Reply::json(200, &reply))
    }
}

fn check_callback(request: &Request) -> Answer<()> {
    if request.param("redirect_uri") != Some(&format!("{}/{CALLBACK}", request.origin)) {
        return Err(denied(400, "redirect_uri_mismatch"));
    }
    Ok(())
}

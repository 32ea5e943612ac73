//! Finds the step of signing in that fails, and so the setting that is wrong.

use super::api::Api;
use crate::net::Cause;
use crate::provider::Diagnosis;
use crate::provider::pasted::parameter;

impl Api {
    pub fn diagnose(&self) -> Option<Diagnosis> {
        match self.access_token(None) {
            Ok(token) => self.diagnose_api(&token),
            Err(failure) if failure.cause == Cause::Credentials => self.diagnose_sign_in(),
            Err(failure) if failure.cause == Cause::Unreachable => {
                Some(Diagnosis::unreachable("oauth_url", &self.settings.oauth_url))
            }
            Err(_) => None,
        }
    }

    fn diagnose_api(&self, token: &str) -> Option<Diagnosis> {
        let url = &self.settings.api_url;
        let request = self.http.request("GET", &format!("{url}/api/current_company"), &[]).ok()?;
        let answer = self.http.send(request.header("Authorization", format!("Bearer {token}")));
        // The token is good, so an API that refuses it is another company's.
        if answer.as_ref().is_ok_and(|response| response.status == 401) {
            return Some(Diagnosis::wrong_address("api_url", url));
        }
        Diagnosis::of_address("api_url", url, &answer)
    }

    fn diagnose_sign_in(&self) -> Option<Diagnosis> {
        let request = self.authorisation_request().ok()?.header("Content-Type", "application/json");
        let response = self.http.send(request).ok()?;
        let location = response.header("Location").unwrap_or_default();
        if parameter(location, "code").is_some() {
            return Some(Diagnosis::rejected("client_secret"));
        }
        match (parameter(location, "error").as_deref(), response.status) {
            (Some("unauthorized_client" | "invalid_client"), _) | (None, 401 | 403) => {
                Some(Diagnosis::rejected("client_id"))
            }
            (Some("invalid_request" | "redirect_uri_mismatch"), _) => Some(Diagnosis::rejected("redirect_uri")),
            (None, 404 | 405 | 410) => Some(Diagnosis::wrong_address("oauth_url", &self.settings.oauth_url)),
            (_, 200..=399) => Some(Diagnosis::NeedsAuthorisation),
            _ => None,
        }
    }
}

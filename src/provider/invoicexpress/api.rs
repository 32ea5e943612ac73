//! Calls to InvoiceXpress, whose key travels in the address.

use serde_json::Value;

use super::errors;
use super::settings::{DOMAINS, Settings};
use crate::provider::http::HttpClient;
use crate::provider::{ProviderDeps, Result, failure, reply};

pub struct Api {
    pub settings: Settings,
    pub http: HttpClient,
}

pub struct Success {
    pub status: u16,
    pub body: Value,
}

impl Api {
    pub fn new(settings: Settings, deps: ProviderDeps) -> Self {
        Self { settings, http: HttpClient { deps, domains: DOMAINS, recognise_error: errors::recognise } }
    }

    pub fn get(&self, path: &str, query: &[(&str, &str)]) -> Result<Value> {
        Ok(self.send("GET", path, query, None)?.body)
    }

    /// The rows under `key`, for a list that has no pages.
    pub fn list(&self, path: &str, key: &str) -> Result<Vec<Value>> {
        let body = self.get(path, &[]).map_err(failure::must_exist)?;
        reply::rows(body, key)
    }

    pub fn write(&self, method: &'static str, path: &str, body: &Value) -> Result<Value> {
        Ok(self.send(method, path, &[], Some(body))?.body)
    }

    pub fn send(
        &self,
        method: &'static str,
        path: &str,
        query: &[(&str, &str)],
        body: Option<&Value>,
    ) -> Result<Success> {
        let key = self.settings.api_key.expose();
        if key.is_empty() {
            return Err(failure::no_credentials());
        }
        let address = format!("{}{path}", self.settings.url);
        let query = [query, &[("api_key", key)]].concat();
        let mut request = self.http.request(method, &address, &query)?;
        if let Some(body) = body {
            request = request.body("application/json", body.to_string());
        }

        let response = self.http.send(request)?;
        let body = self.http.json(method, &response, &[key])?;
        Ok(Success { status: response.status, body })
    }

    pub fn recall(&self, what: &str) -> Option<String> {
        self.http.deps.cache.recall(&self.cache_name(what))
    }

    pub fn remember(&self, what: &str, value: &str) {
        self.http.deps.cache.remember(&self.cache_name(what), value);
    }

    /// A name that another account or key never shares.
    fn cache_name(&self, what: &str) -> String {
        let credentials = reply::digest(&[self.settings.api_key.expose()]);
        format!("{} {credentials} {what}", self.settings.account())
    }
}

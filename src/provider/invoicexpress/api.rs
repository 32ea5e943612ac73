//! Calls to InvoiceXpress, whose key travels in the address.

use serde_json::Value;
use url::Url;

use crate::provider::connection::InvoiceXpressSettings;
use crate::provider::{ProviderDeps, Result, hosts, reply};

pub const DOMAINS: &[&str] = &["invoicexpress.com"];

/// An address copied from the browser has the path of some page.
fn base(settings: &InvoiceXpressSettings) -> String {
    let own = Url::parse(&settings.url).ok().filter(|url| hosts::domain_of(url, DOMAINS).is_some());
    own.map_or_else(|| settings.url.clone(), |url| url[..url::Position::BeforePath].to_owned())
}

/// Each account has a host name of its own.
pub fn account(settings: &InvoiceXpressSettings) -> String {
    format!("invoicexpress:{}", base(settings))
}

pub struct Api {
    pub settings: InvoiceXpressSettings,
    pub deps: ProviderDeps,
}

impl Api {
    pub fn get(&self, path: &str, query: &[(&str, &str)]) -> Result<Value> {
        self.call("GET", path, query, None)
    }

    pub fn list(&self, path: &str, key: &str) -> Result<Vec<Value>> {
        reply::rows(reply::listed(self.get(path, &[]))?, key)
    }

    pub fn write(&self, method: &'static str, path: &str, body: &Value) -> Result<Value> {
        self.call(method, path, &[], Some(body))
    }

    pub fn send(
        &self,
        method: &'static str,
        path: &str,
        query: &[(&str, &str)],
        body: Option<&Value>,
    ) -> Result<(u16, Value)> {
        let key = self.settings.api_key.expose();
        if key.is_empty() {
            return Err(reply::no_credentials());
        }
        let (address, query) = (format!("{}{path}", base(&self.settings)), [query, &[("api_key", key)]].concat());
        let mut request = reply::request(&self.deps, DOMAINS, method, &address, &query)?;
        if let Some(body) = body {
            request = request.body("application/json", body.to_string());
        }
        let response = reply::send(&self.deps, request)?;
        Ok((response.status, reply::json(&self.deps, method, &response, &[key])?))
    }

    /// A name in `AdapterCache` that other settings never share.
    pub fn cache_name(&self, what: &str) -> String {
        format!("{} {} {what}", account(&self.settings), reply::digest(&[self.settings.api_key.expose()]))
    }

    fn call(&self, method: &'static str, path: &str, query: &[(&str, &str)], body: Option<&Value>) -> Result<Value> {
        self.send(method, path, query, body).map(|(_, body)| body)
    }
}

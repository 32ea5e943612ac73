//! Calls to TOConline, in its JSON:API envelope (v0) and its flat style (v1).

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::errors;
use super::settings::{DOMAINS, Settings};
use super::tokens::Tokens;
use crate::net::{Cause, Request};
use crate::provider::http::HttpClient;
use crate::provider::{ProviderDeps, Result, failure, reply};

pub const PAGE_SIZE: usize = 100;
pub const MAX_PAGES: u32 = 200;

pub struct Api {
    pub settings: Settings,
    pub http: HttpClient,
    /// Locked for the whole of a renewal, since a refresh token may work only once.
    pub tokens: Mutex<Option<Tokens>>,
}

impl Api {
    pub fn new(settings: Settings, deps: ProviderDeps) -> Self {
        let http = HttpClient { deps, domains: DOMAINS, recognise_error: errors::recognise };
        Self { settings, http, tokens: Mutex::default() }
    }

    /// `path` follows `/api/`.
    pub fn call(
        &self,
        method: &'static str,
        path: &str,
        query: &[(&str, &str)],
        body: Option<&Value>,
    ) -> Result<Value> {
        // Built first, so that no token is fetched for an address that is not allowed.
        let request = self.request(method, path, query, body)?;
        let token = self.token_for(method, None)?;
        match self.send(request, &token) {
            Err(failure) if failure.cause == Cause::Credentials => {}
            answer => return answer,
        }

        // A 401 did nothing, so even a write can be sent again.
        let request = self.request(method, path, query, body)?;
        let new_token = self.token_for(method, Some(&token))?;
        self.send(request, &new_token)
    }

    pub fn one(&self, path: &str, query: &[(&str, &str)]) -> Result<Value> {
        record(self.call("GET", path, query, None)?)
    }

    /// Pages count from 1.
    pub fn page(&self, path: &str, query: &[(&str, &str)], number: u32) -> Result<Vec<Value>> {
        let size = PAGE_SIZE.to_string();
        let number = number.to_string();
        let query = [query, &[("page[size]", &size), ("page[number]", &number)]].concat();
        let body = self.call("GET", path, &query, None).map_err(failure::must_exist)?;
        let rows = reply::rows(body, "data")?;
        Ok(rows.into_iter().map(flatten).collect())
    }

    /// Every page, in the order of the ids.
    pub fn all(&self, path: &str) -> Result<Vec<Value>> {
        let mut rows = Vec::new();
        for number in 1..=MAX_PAGES {
            let page = self.page(path, &[("sort", "id")], number)?;
            let is_last = page.len() < PAGE_SIZE;
            rows.extend(page);
            if is_last {
                // A nested route ignores `sort`.
                rows.sort_by_key(numeric_id);
                return Ok(rows);
            }
        }
        Err(failure::unreadable("last page"))
    }

    pub fn post(&self, resource: &str, attributes: Value) -> Result<Value> {
        self.post_related(resource, attributes, Value::Null)
    }

    /// `relationships` may be null.
    pub fn post_related(&self, resource: &str, attributes: Value, relationships: Value) -> Result<Value> {
        let data = json!({ "type": resource, "attributes": without_nulls(attributes), "relationships": relationships });
        let body = json!({ "data": without_nulls(data) });
        let answer = self.call("POST", resource, &[], Some(&body))?;
        record(answer)
    }

    pub fn patch(&self, resource: &str, id: &str, attributes: Value) -> Result<Value> {
        let body = json!({ "data": { "type": resource, "id": id, "attributes": attributes } });
        self.call("PATCH", resource, &[], Some(&body))
    }

    pub fn recall(&self, what: &str) -> Option<String> {
        self.http.deps.cache.recall(&self.cache_name(what))
    }

    pub fn remember(&self, what: &str, value: &str) {
        self.http.deps.cache.remember(&self.cache_name(what), value);
    }

    /// A name that other settings never share.
    fn cache_name(&self, what: &str) -> String {
        let Settings { api_url, oauth_url, client_id, client_secret, .. } = &self.settings;
        let credentials = reply::digest(&[api_url, oauth_url, client_secret.expose()]);
        format!("{} {credentials} {what}", self.settings.account(client_id))
    }

    fn request(
        &self,
        method: &'static str,
        path: &str,
        query: &[(&str, &str)],
        body: Option<&Value>,
    ) -> Result<Request> {
        let address = format!("{}/api/{path}", self.settings.api_url);
        let content_type = if path.starts_with("v1/") { "application/json" } else { "application/vnd.api+json" };
        let request = self.http.request(method, &address, query)?;
        Ok(request.body(content_type, body.map(Value::to_string).unwrap_or_default()))
    }

    fn token_for(&self, method: &str, rejected: Option<&str>) -> Result<String> {
        let token = self.access_token(rejected);
        if method == "GET" {
            return token;
        }
        token.map_err(failure::before_write)
    }

    fn send(&self, request: Request, token: &str) -> Result<Value> {
        let method = request.method;
        let response = self.http.send(request.header("Authorization", format!("Bearer {token}")))?;
        self.http.json(method, &response, &[token, self.settings.client_secret.expose()])
    }
}

/// The one record in a reply. It may be under `data`, and may be the only item of a list.
pub fn record(mut body: Value) -> Result<Value> {
    let mut data = body.get_mut("data").map(Value::take).unwrap_or(body);
    let row = data.get_mut(0).map(Value::take).unwrap_or(data);
    let record = flatten(row);
    if reply::id(&record["id"]).is_none() {
        return Err(failure::unreadable("record"));
    }
    Ok(record)
}

/// A v0 resource in the v1 style: its attributes, its id, and each relationship `x` as `x_id`.
fn flatten(mut row: Value) -> Value {
    let Some(Value::Object(mut fields)) = row.get_mut("attributes").map(Value::take) else { return row };
    for (name, relationship) in row["relationships"].as_object().into_iter().flatten() {
        fields.entry(format!("{name}_id")).or_insert_with(|| relationship["data"]["id"].clone());
    }
    fields.insert("id".to_owned(), row["id"].take());
    Value::Object(fields)
}

fn numeric_id(row: &Value) -> Option<u64> {
    reply::id(&row["id"])?.parse().ok()
}

pub fn without_nulls(mut attributes: Value) -> Value {
    if let Value::Object(fields) = &mut attributes {
        fields.retain(|_, value| !value.is_null());
    }
    attributes
}

//! Calls to TOConline, in its JSON:API envelope (v0) and its flat style (v1).

use serde_json::{Value, json};
use url::Url;

use super::oauth::Access;
use crate::net::Cause;
use crate::provider::connection::TocOnlineSettings;
use crate::provider::{Result, hosts, reply};

pub const DOMAINS: &[&str] = &["toconline.pt", "business-pt.cegid.cloud"];
pub const PAGE_SIZE: usize = 100;
pub const MAX_PAGES: u32 = 200;

/// A company or a client id, with the service that gave it: the numbered hosts of one domain are one service.
pub fn account(settings: &TocOnlineSettings, id: &str) -> String {
    let domain = Url::parse(&settings.api_url).ok().and_then(|url| hosts::domain_of(&url, DOMAINS));
    format!("toconline:{}:{id}", domain.unwrap_or(&settings.api_url))
}

pub struct Api {
    pub access: Access,
}

impl Api {
    /// `path` follows `/api/`.
    pub fn call(
        &self,
        method: &'static str,
        path: &str,
        query: &[(&str, &str)],
        body: Option<&Value>,
    ) -> Result<Value> {
        let Access { settings, deps, .. } = &self.access;
        let address = format!("{}/api/{path}", settings.api_url);
        let content_type = if path.starts_with("v1/") { "application/json" } else { "application/vnd.api+json" };
        let send = |rejected: Option<&str>| {
            let request = reply::request(deps, DOMAINS, method, &address, query)?;
            let token = self.access.token(rejected)?;
            let request = request.header("Authorization", format!("Bearer {token}"));
            let request = request.body(content_type, body.map(Value::to_string).unwrap_or_default());
            let response = reply::send(deps, request)?;
            Ok((reply::json(deps, method, &response, &[&token, settings.client_secret.expose()]), token))
        };
        match send(None)? {
            // A 401 did nothing, so even a write can be sent again.
            (Err(failure), token) if failure.cause == Cause::Credentials => send(Some(&token))?.0,
            (answer, _) => answer,
        }
    }

    pub fn one(&self, path: &str, query: &[(&str, &str)]) -> Result<Value> {
        record(self.call("GET", path, query, None)?)
    }

    pub fn page(&self, path: &str, query: &[(&str, &str)], number: u32) -> Result<Vec<Value>> {
        let (size, number) = (PAGE_SIZE.to_string(), number.to_string());
        let query = [query, &[("page[size]", &size), ("page[number]", &number)]].concat();
        let rows = reply::rows(reply::listed(self.call("GET", path, &query, None))?, "data")?;
        Ok(rows.into_iter().map(flatten).collect())
    }

    /// Every page, in the order of the ids.
    pub fn all(&self, path: &str, filters: &[(&str, &str)]) -> Result<Vec<Value>> {
        let mut rows = Vec::new();
        for number in 1..=MAX_PAGES {
            let page = self.page(path, &[filters, &[("sort", "id")]].concat(), number)?;
            let last = page.len() < PAGE_SIZE;
            rows.extend(page);
            if last {
                return Ok(rows);
            }
        }
        Err(reply::unreadable("last page"))
    }

    pub fn post(&self, resource: &str, attributes: Value) -> Result<Value> {
        let body = json!({ "data": { "type": resource, "attributes": without_nulls(attributes) } });
        record(self.call("POST", resource, &[], Some(&body))?)
    }

    pub fn patch(&self, resource: &str, id: &str, attributes: Value) -> Result<Value> {
        let body = json!({ "data": { "type": resource, "id": id, "attributes": attributes } });
        self.call("PATCH", resource, &[], Some(&body))
    }
}

/// The one record in a reply of either style.
pub fn record(mut body: Value) -> Result<Value> {
    let mut data = body.get_mut("data").map(Value::take).unwrap_or(body);
    let row = flatten(data.get_mut(0).map(Value::take).unwrap_or(data));
    if reply::id(&row["id"]).is_some() { Ok(row) } else { Err(reply::unreadable("record")) }
}

/// A resource as one object: its attributes, its id, and each relationship `x` as `x_id`.
fn flatten(mut row: Value) -> Value {
    let Some(Value::Object(mut fields)) = row.get_mut("attributes").map(Value::take) else { return row };
    for (name, relation) in row["relationships"].as_object().into_iter().flatten() {
        fields.entry(format!("{name}_id")).or_insert_with(|| relation["data"]["id"].clone());
    }
    fields.insert("id".to_owned(), row["id"].take());
    Value::Object(fields)
}

fn without_nulls(mut attributes: Value) -> Value {
    if let Value::Object(fields) = &mut attributes {
        fields.retain(|_, value| !value.is_null());
    }
    attributes
}

//! Calls to Moloni. Every one is a POST of a form, with the token in its address.

use std::collections::HashSet;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::settings::{COMPANY_ID, DOMAINS, Settings};
use super::tokens::Tokens;
use super::{errors, wire};
use crate::net::{Cause, Failure};
use crate::provider::diagnosis::OTHER_COMPANY;
use crate::provider::http::{self, HttpClient};
use crate::provider::{ProviderDeps, Result, failure};

/// The most rows that a list gives. Nothing says whether there are more.
pub const PAGE_SIZE: usize = 50;
const MAX_PAGES: usize = 400;

pub struct Api {
    pub settings: Settings,
    pub http: HttpClient,
    /// Tokens that could not be stored. They are not used until they are.
    pub unsaved: Mutex<Option<Tokens>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    Write,
}

impl Api {
    pub fn new(settings: Settings, deps: ProviderDeps) -> Self {
        let http = HttpClient { deps, domains: DOMAINS, recognise_error: errors::recognise };
        Self { settings, http, unsaved: Mutex::default() }
    }

    /// `name` is such as `taxes/getAll`.
    pub fn read(&self, name: &str, fields: Value) -> Result<Value> {
        self.call(Access::Read, name, fields).map_err(read_failure)
    }

    /// Succeeds only on `valid` 1.
    pub fn write(&self, name: &str, fields: Value) -> Result<Value> {
        let body = self.call(Access::Write, name, fields)?;
        match wire::integer(&body["valid"]) {
            Some(1) => Ok(body),
            Some(0) => Err(errors::refusal(&[])),
            _ if body.is_array() => Err(errors::refusal(&[])),
            _ => Err(failure::unreadable("confirmation")),
        }
    }

    /// Gives the new record's id, which the reply has under `key`.
    pub fn insert(&self, family: &str, key: &str, fields: Value) -> Result<u64> {
        wire::id(&self.write(&format!("{family}/insert"), fields)?, key)
    }

    /// Pages count from 0.
    pub fn page(&self, name: &str, filters: &Value, number: usize) -> Result<Vec<Value>> {
        let mut fields = filters.clone();
        fields["qty"] = json!(PAGE_SIZE);
        fields["offset"] = json!(number * PAGE_SIZE);
        match self.read(name, fields)? {
            Value::Array(rows) => Ok(rows),
            _ => Err(failure::unreadable("list")),
        }
    }

    /// Every row of a list, whose ids are under `key`.
    pub fn all(&self, name: &str, key: &str, filters: &Value) -> Result<Vec<Value>> {
        let mut rows = Vec::new();
        self.each_page(name, key, filters, |page| {
            rows.extend(page);
            Ok(true)
        })?;
        Ok(rows)
    }

    /// `visit` gets each row once, and says whether to go on.
    pub fn each_page(
        &self,
        name: &str,
        key: &str,
        filters: &Value,
        mut visit: impl FnMut(Vec<Value>) -> Result<bool>,
    ) -> Result<()> {
        let mut seen = HashSet::new();
        for number in 0..MAX_PAGES {
            let page = self.page(name, filters, number)?;
            let is_full = page.len() == PAGE_SIZE;
            let mut new_rows = Vec::new();
            for row in page {
                if seen.insert(wire::id(&row, key)?) {
                    new_rows.push(row);
                }
            }
            // Some lists are not paged, and come whole whatever the offset.
            let is_last = !is_full || new_rows.is_empty();
            if !visit(new_rows)? || is_last {
                return Ok(());
            }
        }
        Err(failure::new(Cause::NoAnswer, "there are too many records to look through"))
    }

    /// For a token that is not stored yet.
    pub fn check_opens_company(&self, token: &str) -> Result<()> {
        let companies = self.send(Access::Read, "companies/getAll", &[], token).map_err(read_failure)?;
        let mut ids = wire::list(&companies).iter().map(|row| wire::id(row, COMPANY_ID).ok());
        if ids.any(|id| id == self.settings.company_id) {
            return Ok(());
        }
        Err(failure::new(Cause::Credentials, OTHER_COMPANY))
    }

    fn call(&self, access: Access, name: &str, mut fields: Value) -> Result<Value> {
        fields[COMPANY_ID] = json!(self.settings.company_id);
        let mut form = Vec::new();
        flatten("", &fields, &mut form);

        let token = self.access_token(None).map_err(failure::before_write)?;
        match self.send(access, name, &form, &token) {
            Err(failure) if failure.cause == Cause::Credentials => {}
            answer => return answer,
        }

        // A call with a rejected token did nothing, so even a write can be sent again.
        let new_token = self.access_token(Some(&token)).map_err(failure::before_write)?;
        self.send(access, name, &form, &new_token)
    }

    fn send(&self, access: Access, name: &str, form: &[(String, String)], token: &str) -> Result<Value> {
        let address = format!("{}/{name}/", self.settings.api_url);
        let request = self.http.request("POST", &address, &[("access_token", token), ("human_errors", "true")])?;
        let response = self.http.send(request.form(form))?;

        let secrets = [token, self.settings.client_secret.expose()];
        let judged_as = if access == Access::Read { "GET" } else { "POST" };
        let body = self.http.json(judged_as, &response, &secrets)?;
        if body.is_null() && response.body.trim_ascii() != b"null" {
            return Err(failure::unreadable("content"));
        }
        let listed = errors::listed(&body);
        if listed.is_empty() {
            return Ok(body);
        }
        let redacted: Vec<String> = listed.into_iter().map(|error| http::redact(error, &secrets)).collect();
        Err(errors::refusal(&redacted))
    }
}

/// A read is a POST too, so the transport may take it for a write. A missing record is never a 404.
fn read_failure(failure: Failure) -> Failure {
    match failure.cause {
        Cause::NotSent | Cause::NotFound => Failure { cause: Cause::NoAnswer, ..failure },
        _ => failure,
    }
}

/// Nests as PHP does: `products[0][name]`. Nulls are left out.
fn flatten(name: &str, value: &Value, form: &mut Vec<(String, String)>) {
    let inner = |key: &str| if name.is_empty() { key.to_owned() } else { format!("{name}[{key}]") };
    match value {
        Value::Null => {}
        Value::Object(fields) => {
            for (key, field) in fields {
                flatten(&inner(key), field, form);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                flatten(&inner(&index.to_string()), item, form);
            }
        }
        Value::String(text) => form.push((name.to_owned(), text.clone())),
        other => form.push((name.to_owned(), other.to_string())),
    }
}

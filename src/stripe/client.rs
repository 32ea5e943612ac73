//! Requests to one Stripe account, and what each kind of failure means.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use url::Url;

use super::tax::TaxRate;
use super::{Result, required};
use crate::clock::Clock;
use crate::net::{Cause, Failure, Request, Response, Service, Transport, text};
use crate::vault::Secret;

pub const API_VERSION: &str = "2026-12-16.endive";

pub(super) type Query<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone, Debug, Default)]
pub struct Access {
    pub key: Secret,
    /// Through Connect, the key is the platform's and this is the account to act on.
    pub account: Option<String>,
}

impl Access {
    /// Live or test mode, by the key's prefix. `None` for anything that is not a secret or restricted key.
    pub fn live(&self) -> Option<bool> {
        match self.key.expose().split('_').collect::<Vec<_>>()[..] {
            ["sk" | "rk", "live", _, ..] => Some(true),
            ["sk" | "rk", "test", _, ..] => Some(false),
            _ => None,
        }
    }
}

pub struct Stripe {
    transport: Arc<dyn Transport>,
    base: Url,
    access: Access,
    pub(super) clock: Clock,
    /// A rate's percentage and place cannot be edited.
    pub(super) tax_rates: Mutex<HashMap<String, TaxRate>>,
    /// Only for show, so a renamed product can wait for a restart.
    pub(super) product_names: Mutex<HashMap<String, Option<String>>>,
}

impl Stripe {
    pub fn new(transport: Arc<dyn Transport>, base: Url, access: Access, clock: Clock) -> Self {
        Self { transport, base, access, clock, tax_rates: Mutex::default(), product_names: Mutex::default() }
    }

    pub fn live(&self) -> Option<bool> {
        self.access.live()
    }

    /// The account's id and name. `None` when the key may not read them.
    pub fn account(&self) -> Result<Option<(String, Option<String>)>> {
        match self.get(&["account"], &[]) {
            Ok(account) => Ok(text(&account["id"]).map(|id| (id, text(&account["business_profile"]["name"])))),
            Err(failure) if failure.cause == Cause::Permission => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    /// Whether Stripe answers this key at all.
    pub fn probe(&self) -> Result<()> {
        self.account().map(drop)
    }

    /// A request for `/v1/{path}`. Each part of the path is escaped, since ids come from outside.
    pub(super) fn request(&self, method: &'static str, path: &[&str], query: Query) -> Request {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().push("v1").extend(path);
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        Request::new(Service::Stripe, method, url)
    }

    pub(super) fn send(&self, request: Request) -> Result<Value> {
        if self.access.key.is_empty() {
            return Err(Failure::new(Service::Stripe, Cause::Credentials, "no key is saved"));
        }
        let mut request = request
            .header("Authorization", format!("Bearer {}", self.access.key.expose()))
            .header("Stripe-Version", API_VERSION);
        if let Some(account) = &self.access.account {
            request = request.header("Stripe-Account", account);
        }
        let response = self.transport.send(request)?;
        match serde_json::from_slice::<Value>(&response.body) {
            Ok(body) if response.is_success() && body.is_object() => Ok(body),
            body => Err(self.failure(&response, &body.unwrap_or_default()["error"])),
        }
    }

    fn failure(&self, response: &Response, error: &Value) -> Failure {
        let cause = match response.status {
            401 => Cause::Credentials,
            403 if error["code"] == "account_invalid" => Cause::Credentials,
            403 => Cause::Permission,
            404 => Cause::NotFound,
            429 => Cause::Throttled(response.retry_after(self.clock.now())),
            400 | 402 if response.header("Stripe-Should-Retry") != Some("true") => Cause::Refused,
            _ => Cause::NoAnswer,
        };
        // Stripe's messages can quote part of the key.
        let message = text(&error["message"]).unwrap_or_default();
        let words = message.split(' ').filter(|word| !word.contains("k_live_") && !word.contains("k_test_"));
        Failure::new(
            Service::Stripe,
            cause,
            format!("HTTP {}: {}", response.status, words.collect::<Vec<_>>().join(" ")),
        )
    }

    pub(super) fn get(&self, path: &[&str], query: Query) -> Result<Value> {
        self.send(self.request("GET", path, query))
    }

    /// Up to 100 entries of a list, and the id after which the next page starts, if there is one.
    pub(super) fn page(
        &self,
        path: &[&str],
        query: Query,
        after: Option<&str>,
    ) -> Result<(Vec<Value>, Option<String>)> {
        let paging = [("limit", "100")].into_iter().chain(after.map(|id| ("starting_after", id)));
        let mut list = self.get(path, &query.iter().copied().chain(paging).collect::<Vec<_>>())?;
        let entries = required(list["data"].as_array_mut().map(std::mem::take), "list")?;
        let next = match list["has_more"] == true {
            true => Some(required(entries.last().and_then(|last| text(&last["id"])), "id to go on from")?),
            false => None,
        };
        Ok((entries, next))
    }

    /// A whole list. Only for lists that belong to one object.
    pub(super) fn list(&self, path: &[&str], query: Query) -> Result<Vec<Value>> {
        let (mut entries, mut next) = self.page(path, query, None)?;
        while let Some(after) = next {
            let (more, following) = self.page(path, query, Some(&after))?;
            entries.extend(more);
            next = following;
        }
        Ok(entries)
    }

    /// The list embedded in an object, which stops at ten entries, or else the whole of it from `path`.
    pub(super) fn whole(&self, embedded: &Value, path: &[&str]) -> Result<Vec<Value>> {
        match embedded["data"].as_array() {
            Some(entries) if embedded["has_more"] != true => Ok(entries.clone()),
            _ => self.list(path, &[]),
        }
    }
}

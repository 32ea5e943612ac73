//! Requests to one Stripe account, and what each kind of failure means.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use url::Url;

use super::Result;
use super::tax::Rate;
use super::wire::account::Account;
use super::wire::error::{ApiError, ErrorCode, ErrorReply, OAuthError};
use super::wire::{self, Identified, List, required};
use crate::clock::Clock;
use crate::net::{Cause, Failure, Request, Response, Service, Transport};
use crate::vault::Secret;

pub const API_VERSION: &str = "2026-12-16.endive";

pub(super) type Query<'a> = &'a [(&'a str, &'a str)];

/// Up to 100 entries, newest first.
pub struct Page<T> {
    pub entries: Vec<T>,
    /// The id after which the next page starts.
    pub next: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Access {
    pub key: Secret,
    /// Through Connect, the key is the platform's and this is the account to act on.
    pub account: Option<String>,
}

impl Access {
    /// Live or test mode, by the key's prefix. `None` for anything that is not a secret or restricted key.
    pub fn live(&self) -> Option<bool> {
        let parts: Vec<&str> = self.key.expose().split('_').collect();
        match parts[..] {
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
    pub(super) tax_rates: Mutex<HashMap<String, Rate>>,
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

    /// The account's id and name. A key that may not read them is still told the id, in Stripe's refusal.
    pub fn account(&self) -> Result<Option<(String, Option<String>)>> {
        match self.get::<Account>(&["account"], &[]) {
            Ok(account) => Ok(account.id.get().map(|id| (id, account.name()))),
            Err(failure) if failure.cause == Cause::Permission => {
                let id = self.access.account.clone().or_else(|| account_named_in(&failure.detail));
                Ok(id.map(|id| (id, None)))
            }
            Err(failure) => Err(failure),
        }
    }

    /// Whether Stripe answers this key at all.
    pub fn probe(&self) -> Result<()> {
        self.account()?;
        Ok(())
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

    pub(super) fn send<T: DeserializeOwned>(&self, request: Request) -> Result<T> {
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
        if !response.is_success() {
            return Err(self.failure(&response));
        }
        wire::decode(&response.body)
    }

    fn failure(&self, response: &Response) -> Failure {
        // A 5xx may not be JSON.
        let error = match wire::decode::<ErrorReply>(&response.body) {
            Ok(reply) => reply.error,
            Err(_) => wire::decode::<OAuthError>(&response.body).map(ApiError::from).unwrap_or_default(),
        };
        let cause = match response.status {
            401 => Cause::Credentials,
            // A firewall's page says nothing about the key or the object.
            400..=404 if response.is_web_page() => Cause::NoAnswer,
            403 if error.code == Some(ErrorCode::AccountInvalid) => Cause::Credentials,
            403 => Cause::Permission,
            404 => Cause::NotFound,
            429 => Cause::Throttled(response.retry_after(self.clock.now())),
            400 | 402 if response.header("Stripe-Should-Retry") != Some("true") => Cause::Refused,
            _ => Cause::NoAnswer,
        };
        let message = without_keys(error.message.as_str().unwrap_or_default());
        Failure::new(Service::Stripe, cause, format!("HTTP {}: {message}", response.status))
    }

    pub(super) fn get<T: DeserializeOwned>(&self, path: &[&str], query: Query) -> Result<T> {
        self.send(self.request("GET", path, query))
    }

    /// Up to 100 entries of a list.
    pub(super) fn page<T>(&self, path: &[&str], query: Query, after: Option<&str>) -> Result<Page<T>>
    where
        T: DeserializeOwned + Identified,
    {
        let mut query = query.to_vec();
        query.push(("limit", "100"));
        if let Some(id) = after {
            query.push(("starting_after", id));
        }
        let list: List<T> = self.get(path, &query)?;
        if !list.has_more {
            return Ok(Page { entries: list.data, next: None });
        }
        let last_id = list.data.last().map(T::id).filter(|id| !id.is_empty());
        let next = required(last_id, "id to go on from")?.to_owned();
        Ok(Page { entries: list.data, next: Some(next) })
    }

    /// A whole list. Only for lists that belong to one object.
    pub(super) fn list<T>(&self, path: &[&str], query: Query) -> Result<Vec<T>>
    where
        T: DeserializeOwned + Identified,
    {
        let mut entries = Vec::new();
        let mut after = None;
        loop {
            let page = self.page(path, query, after.as_deref())?;
            entries.extend(page.entries);
            if page.next.is_none() {
                return Ok(entries);
            }
            after = page.next;
        }
    }
}

/// For a read that the product can do without. `None` when the key may not make it, or there is no such thing.
pub(super) fn if_allowed<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(reply) => Ok(Some(reply)),
        Err(failure) if matches!(failure.cause, Cause::Permission | Cause::NotFound) => Ok(None),
        Err(failure) => Err(failure),
    }
}

/// The id in `… on account 'acct_…'`.
fn account_named_in(message: &str) -> Option<String> {
    let (_, rest) = message.split_once("on account '")?;
    let (id, _) = rest.split_once('\'')?;
    id.starts_with("acct_").then(|| id.to_owned())
}

/// Stripe's messages can quote part of the key.
fn without_keys(message: &str) -> String {
    let words: Vec<&str> =
        message.split(' ').filter(|word| !word.contains("k_live_") && !word.contains("k_test_")).collect();
    words.join(" ")
}

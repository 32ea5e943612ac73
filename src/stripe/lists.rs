//! The account-wide lists that the sweeps read: events, balance transactions, payouts and webhook endpoints.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde_json::Value;

use super::client::Query;
use super::event::{self, Event};
use super::{Result, Stripe, cents, id_of, items, required, time};
use crate::fiscal::Cents;
use crate::fiscal::movement::{Category, Movement};
use crate::net::{Cause, text};

const TYPES_PER_REQUEST: usize = 20;

/// Up to 100 entries, newest first.
pub struct Page<T> {
    pub entries: Vec<T>,
    /// The id after which the next page starts.
    pub next: Option<String>,
}

/// One page of what was created from `from` until just before `to`.
pub struct Slice<'a> {
    pub from: Timestamp,
    pub to: Option<Timestamp>,
    pub after: Option<&'a str>,
}

/// A balance transaction, with what Stripe says now of the refund or dispute that caused it.
pub struct Transaction {
    pub movement: Movement,
    pub charge: Option<String>,
    pub status: Option<String>,
}

pub struct Payout {
    pub status: String,
    pub arrives_on: Date,
    /// Whether Stripe can list what it is made of; `None` while it is still working that out.
    pub can_itemise: Option<bool>,
}

pub struct Endpoint {
    pub url: String,
    pub enabled: bool,
}

/// How many requests it takes to ask for every type of event that we use.
pub fn event_batches() -> usize {
    event::company_types().count().div_ceil(TYPES_PER_REQUEST)
}

fn transaction(entry: &Value) -> Result<Transaction> {
    let (source, kind) = (&entry["source"], required(text(&entry["type"]), "type")?);
    let category = match &*kind {
        "charge" | "payment" => Category::Charge,
        "payment_failure_refund" => Category::FailedCharge,
        "refund" | "payment_refund" | "refund_failure" => Category::Refund,
        "payout" | "payout_cancel" | "payout_failure" => Category::Payout,
        "stripe_fee" | "stripe_fx_fee" | "tax_fee" => Category::Fee,
        _ if source["object"] == "dispute" => Category::Dispute,
        _ => Category::Other,
    };
    let charge = if source["object"] == "charge" { id_of(source) } else { id_of(&source["charge"]) };
    let status = text(&source["status"]);
    let movement = Movement {
        id: required(text(&entry["id"]), "id")?,
        created_at: required(time(&entry["created"]), "time")?,
        source: id_of(source),
        payment: id_of(&source["payment_intent"]).or_else(|| charge.clone()),
        pending: category == Category::Charge && status.as_deref() == Some("pending"),
        currency: required(text(&entry["currency"]), "currency")?,
        amount: required(entry["amount"].as_i64().map(Cents), "amount")?,
        fee: cents(&entry["fee"]),
        category,
        kind,
    };
    Ok(Transaction { movement, charge, status })
}

/// For a read that the product can do without, and that a key may not be allowed.
fn if_allowed<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(failure) if matches!(failure.cause, Cause::Permission | Cause::NotFound) => Ok(None),
        result => result.map(Some),
    }
}

impl Stripe {
    fn slice(&self, path: &str, query: Query, slice: &Slice) -> Result<(Vec<Value>, Option<String>)> {
        let (from, to) = (slice.from.as_second().to_string(), slice.to.map(|to| to.as_second().to_string()));
        let mut query = query.to_vec();
        query.push(("created[gte]", &from));
        query.extend(to.as_deref().map(|to| ("created[lt]", to)));
        self.page(&[path], &query, slice.after)
    }

    pub fn events(&self, batch: usize, slice: &Slice) -> Result<Page<Event>> {
        let types = event::company_types().skip(batch * TYPES_PER_REQUEST).take(TYPES_PER_REQUEST);
        let (entries, next) = self.slice("events", &types.map(|kind| ("types[]", kind)).collect::<Vec<_>>(), slice)?;
        Ok(Page { entries: entries.iter().filter_map(Event::from_value).collect(), next })
    }

    pub fn transactions(&self, slice: &Slice) -> Result<Page<Transaction>> {
        let (entries, next) = self.slice("balance_transactions", &[("expand[]", "data.source")], slice)?;
        Ok(Page { entries: entries.iter().map(transaction).collect::<Result<_>>()?, next })
    }

    /// Each with the time of its creation.
    pub fn paid_invoices(&self, slice: &Slice) -> Result<Page<(String, Timestamp)>> {
        let (entries, next) = self.slice("invoices", &[("status", "paid")], slice)?;
        Ok(Page { entries: entries.iter().filter_map(|it| text(&it["id"]).zip(time(&it["created"]))).collect(), next })
    }

    pub fn transactions_of_payout(&self, payout: &str, after: Option<&str>) -> Result<Page<Transaction>> {
        let query = [("payout", payout), ("expand[]", "data.source")];
        let (entries, next) = self.page(&["balance_transactions"], &query, after)?;
        Ok(Page { entries: entries.iter().map(transaction).collect::<Result<_>>()?, next })
    }

    pub fn payout(&self, id: &str) -> Result<Payout> {
        let payout = self.get(&["payouts", id], &[])?;
        let reconciliation = &payout["reconciliation_status"];
        Ok(Payout {
            status: required(text(&payout["status"]), "status")?,
            // Stripe gives the day as its midnight in UTC.
            arrives_on: TimeZone::UTC.to_datetime(required(time(&payout["arrival_date"]), "arrival date")?).date(),
            can_itemise: (reconciliation != "in_progress").then(|| reconciliation == "completed"),
        })
    }

    /// What the account holds in each currency, available or not yet.
    pub fn balance(&self) -> Result<Option<BTreeMap<String, Cents>>> {
        let Some(balance) = if_allowed(self.get(&["balance"], &[]))? else { return Ok(None) };
        let mut held = BTreeMap::new();
        for funds in items(&balance["available"]).iter().chain(items(&balance["pending"])) {
            *held.entry(required(text(&funds["currency"]), "currency")?).or_default() += cents(&funds["amount"]);
        }
        Ok(Some(held))
    }

    /// Empty when the key may not list them.
    pub fn endpoints(&self) -> Result<Vec<Endpoint>> {
        let endpoint = |entry: &Value| Endpoint {
            url: text(&entry["url"]).unwrap_or_default(),
            enabled: entry["status"] != "disabled",
        };
        Ok(if_allowed(self.list(&["webhook_endpoints"], &[]))?.iter().flatten().map(endpoint).collect())
    }
}

//! The account-wide lists that the sweeps read: events, balance transactions, payouts and webhook endpoints.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::de::DeserializeOwned;

pub use super::client::Page;
use super::client::{Query, if_allowed};
use super::event::{self, Event};
use super::wire::account::{EndpointStatus, WebhookEndpoint};
use super::wire::balance::{
    self as wire, Balance, BalanceTransaction, FeeKind, ReconciliationStatus, ReportingCategory, SourceKind,
};
use super::wire::invoice::{CollectionMethod, ListedInvoice};
use super::wire::{Identified, ListedEvent, expanded, id_of};
use super::{Result, Stripe};
use crate::fiscal::Cents;
use crate::fiscal::movement::{Category, Movement};

const TYPES_PER_REQUEST: usize = 20;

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
    pub id: String,
    pub url: String,
    pub enabled: bool,
    /// The types that it sends. `*` stands for all.
    pub events: Vec<String>,
}

/// How many requests it takes to ask for every type of event that we use.
pub fn event_batches() -> usize {
    event::company_types().count().div_ceil(TYPES_PER_REQUEST)
}

impl Stripe {
    fn slice<T: DeserializeOwned + Identified>(&self, path: &str, query: Query, slice: &Slice) -> Result<Page<T>> {
        let from = slice.from.as_second().to_string();
        let to = slice.to.map(|to| to.as_second().to_string());
        let mut query = query.to_vec();
        query.push(("created[gte]", &from));
        if let Some(to) = &to {
            query.push(("created[lt]", to));
        }
        self.page(&[path], &query, slice.after)
    }

    pub fn events(&self, batch: usize, slice: &Slice) -> Result<Page<Event>> {
        let types = event::company_types().skip(batch * TYPES_PER_REQUEST).take(TYPES_PER_REQUEST);
        let query: Vec<_> = types.map(|kind| ("types[]", kind)).collect();
        let page: Page<ListedEvent> = self.slice("events", &query, slice)?;
        let entries = page.entries.iter().filter_map(|entry| Event::parse(entry.json.get().as_bytes())).collect();
        Ok(Page { entries, next: page.next })
    }

    pub fn transactions(&self, slice: &Slice) -> Result<Page<Transaction>> {
        let page = self.slice("balance_transactions", &[("expand[]", "data.source")], slice)?;
        Ok(Page { entries: page.entries.into_iter().map(transaction).collect(), next: page.next })
    }

    /// Each with the time of its creation.
    pub fn paid_invoices(&self, slice: &Slice) -> Result<Page<(String, Timestamp)>> {
        let page: Page<ListedInvoice> = self.slice("invoices", &[("status", "paid")], slice)?;
        let entries = page.entries.into_iter().map(|invoice| (invoice.id, invoice.created)).collect();
        Ok(Page { entries, next: page.next })
    }

    /// Each with the time of its finalisation.
    pub fn open_invoices_on_terms(&self, after: Option<&str>) -> Result<Page<(String, Timestamp)>> {
        let page: Page<ListedInvoice> = self.page(&["invoices"], &[("status", "open")], after)?;
        let mut entries = Vec::new();
        for invoice in page.entries {
            if invoice.collection_method == Some(CollectionMethod::SendInvoice) {
                entries.push((invoice.id, invoice.status_transitions.finalized_at.unwrap_or(invoice.created)));
            }
        }
        Ok(Page { entries, next: page.next })
    }

    pub fn transactions_of_payout(&self, payout: &str, after: Option<&str>) -> Result<Page<Transaction>> {
        let query = [("payout", payout), ("expand[]", "data.source")];
        let page = self.page(&["balance_transactions"], &query, after)?;
        Ok(Page { entries: page.entries.into_iter().map(transaction).collect(), next: page.next })
    }

    pub fn payout(&self, id: &str) -> Result<Payout> {
        let payout: wire::Payout = self.get(&["payouts", id], &[])?;
        let can_itemise = match payout.reconciliation_status {
            Some(ReconciliationStatus::InProgress) => None,
            Some(ReconciliationStatus::Completed) => Some(true),
            Some(ReconciliationStatus::Other) | None => Some(false),
        };
        let arrives_on = TimeZone::UTC.to_datetime(payout.arrival_date).date();
        Ok(Payout { status: payout.status, arrives_on, can_itemise })
    }

    /// What the account holds in each currency, available or not yet. `None` when the key may not read it.
    pub fn balance(&self) -> Result<Option<BTreeMap<String, Cents>>> {
        let Some(balance) = if_allowed(self.get::<Balance>(&["balance"], &[]))? else {
            return Ok(None);
        };
        let mut held = BTreeMap::new();
        for funds in balance.available.into_iter().chain(balance.pending) {
            *held.entry(funds.currency).or_default() += funds.amount;
        }
        Ok(Some(held))
    }

    /// Empty when the key may not list them.
    pub fn endpoints(&self) -> Result<Vec<Endpoint>> {
        let entries = if_allowed(self.list(&["webhook_endpoints"], &[]))?.unwrap_or_default();
        Ok(entries.iter().map(endpoint).collect())
    }
}

fn endpoint(entry: &WebhookEndpoint) -> Endpoint {
    Endpoint {
        id: entry.id.clone(),
        events: entry.enabled_events.clone(),
        url: entry.url.get().unwrap_or_default(),
        enabled: entry.status != Some(EndpointStatus::Disabled),
    }
}

fn transaction(entry: BalanceTransaction) -> Transaction {
    let source = expanded(&entry.source);
    let source_kind = source.and_then(|source| source.object);
    let category = category(&entry);
    let charge = match source_kind {
        Some(SourceKind::Charge) => id_of(&entry.source),
        _ => source.and_then(|source| id_of(&source.charge)),
    };
    let intent = source.and_then(|source| id_of(&source.payment_intent));
    let status = source.and_then(|source| source.status.get());
    let movement = Movement {
        fee_tax: entry.fees_of(FeeKind::Tax),
        fee_for_others: entry.fees_of(FeeKind::Other),
        id: entry.id,
        created_at: entry.created,
        category,
        kind: entry.kind,
        source: id_of(&entry.source),
        payment: intent.or_else(|| charge.clone()),
        pending: category == Category::Charge && status.as_deref() == Some("pending"),
        currency: entry.currency,
        amount: entry.amount,
        fee: entry.fee,
    };
    Transaction { movement, charge, status }
}

fn category(entry: &BalanceTransaction) -> Category {
    if entry.reporting_category == Some(ReportingCategory::PartialCaptureReversal) {
        return Category::Released;
    }
    let source = expanded(&entry.source);
    let source_kind = source.and_then(|source| source.object);
    // A customer's cash balance can be returned without having paid for anything.
    let has_payment = source.is_some_and(|source| source.charge.is_some() || source.payment_intent.is_some());
    if source_kind == Some(SourceKind::Refund) && !has_payment {
        return Category::Other;
    }
    match entry.kind.as_str() {
        "charge" | "payment" => Category::Charge,
        "payment_failure_refund" => Category::FailedCharge,
        "refund" | "payment_refund" | "refund_failure" => Category::Refund,
        "payout" | "payout_cancel" | "payout_failure" => Category::Payout,
        "stripe_fee" | "stripe_fx_fee" | "tax_fee" => Category::Fee,
        _ if source_kind == Some(SourceKind::Dispute) => Category::Dispute,
        _ => Category::Other,
    }
}

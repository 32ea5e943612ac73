//! Commands on a subscription, which are writes to Stripe only, and a subscription as scripts see it.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use crate::app::{ActionResult, App, Company};
use crate::fiscal::subscription::{Attention, Command, Item, Terms};
use crate::fiscal::text;
use crate::net::{Cause, Failure};
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::billing::subscriptions::{self, SubscriptionRow};
use crate::stripe::subscriptions::Write;
use crate::vault::random_token;
use crate::work;

/// Far longer than a request can be under way, and far shorter than the day for which Stripe replays even an error.
const KEY_LIFETIME: Duration = Duration::from_secs(3600);
const MAX_ID_BYTES: usize = 255;

#[derive(Serialize)]
pub struct SubscriptionReport {
    pub id: String,
    pub customer: String,
    pub client_reference_id: Option<String>,
    pub status: String,
    pub access: bool,
    pub attention: Option<Attention>,
    pub buyer_link: Option<String>,
    /// Of the first item.
    pub price: Option<String>,
    pub currency: String,
    pub items: Vec<Item>,
    pub current_period_end: Option<Timestamp>,
    pub cancel_at_period_end: bool,
    pub cancel_at: Option<Timestamp>,
    pub collection_paused: bool,
    pub latest_invoice: Option<String>,
    pub read_at: Timestamp,
}

impl From<SubscriptionRow> for SubscriptionReport {
    fn from(row: SubscriptionRow) -> Self {
        let terms = row.stripe.terms;
        Self {
            access: terms.access(),
            cancel_at_period_end: terms.ends_with_period(),
            cancel_at: terms.ends_at(),
            price: terms.items.first().map(|item| item.price.id.clone()),
            id: terms.id,
            customer: terms.customer,
            client_reference_id: row.client_reference_id,
            status: terms.status,
            attention: row.stripe.attention,
            buyer_link: row.stripe.link,
            currency: terms.currency,
            items: terms.items,
            current_period_end: terms.current_period_end,
            collection_paused: terms.collection_paused,
            latest_invoice: terms.latest_invoice,
            read_at: row.read_at,
        }
    }
}

pub fn unknown(id: &str) -> Refusal {
    Refusal::SubscriptionUnknown { id: text::fit(&text::clean(id), 80) }
}

/// A change of plan from what a person typed.
pub fn change(price: &str, item: Option<&str>) -> Result<Command, Refusal> {
    let price = price.trim();
    if !(1..=MAX_ID_BYTES).contains(&price.len()) {
        return Err(Refusal::PriceMissing);
    }
    let item = item.map(str::trim).filter(|item| !item.is_empty());
    Ok(Command::Change { price: price.to_owned(), item: item.map(str::to_owned) })
}

fn read_terms(company: &Company, id: &str) -> ActionResult<Terms> {
    // Anything else could turn the request's path into another one.
    if !(1..=MAX_ID_BYTES).contains(&id.len())
        || !id.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
    {
        return Err(unknown(id).into());
    }
    company.stripe.subscription_terms(id).map_err(|failure| match failure.cause {
        Cause::NotFound => unknown(id).into(),
        _ => failure.into(),
    })
}

/// Sends the command to Stripe and queues a fresh read, which alone changes the copy.
/// Returns false if Stripe already had it so, which makes a repeat harmless.
pub fn command(app: &App, actor: &str, company: &Company, id: &str, command: &Command) -> ActionResult<bool> {
    let id = id.trim();
    let terms = read_terms(company, id)?;
    let is_needed = terms.needs(command);
    if is_needed != Ok(true) {
        // The person may have acted on a copy that is behind.
        app.store.write(|db| work::subscriptions::wake(db, company, id))?;
        return Ok(is_needed?);
    }
    let write = Write::of(command, &terms)?;
    let request = write.stored_form();
    let key = app.try_write(|db| {
        if let Some(key) = subscriptions::write_key(db, company.id, id, &request, KEY_LIFETIME)? {
            return Ok(key);
        }
        let key = random_token();
        subscriptions::begin_write(db, company.id, id, &request, &key)?;
        audit::record(db, actor, Some(company.id), &format!("subscription_{}", <&str>::from(command)), id)?;
        Ok(key)
    })?;
    let outcome = company.stripe.write_subscription(id, &write, &key);
    app.try_write(|db| {
        // Any other failure leaves the key standing, since an earlier try with it may still be under way.
        if matches!(outcome, Ok(()) | Err(Failure { cause: Cause::Refused | Cause::NotFound, .. })) {
            subscriptions::end_write(db, company.id, &key)?;
        }
        work::subscriptions::wake(db, company, id)?;
        Ok(())
    })?;
    let Err(failure) = outcome else { return Ok(true) };
    let refusal = match failure.cause {
        Cause::Permission => Refusal::SubscriptionWriteForbidden,
        // The reply was lost, or a second click came first.
        Cause::NoAnswer | Cause::Refused | Cause::NotFound
            if read_terms(company, id).is_ok_and(|terms| terms.needs(command) == Ok(false)) =>
        {
            return Ok(true);
        }
        Cause::NoAnswer => Refusal::SubscriptionOutcomeUnknown,
        Cause::Refused | Cause::NotFound => Refusal::SubscriptionWriteRefused { detail: failure.detail },
        _ => return Err(failure.into()),
    };
    Err(refusal.into())
}

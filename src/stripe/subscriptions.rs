//! Reads subscriptions and what their buyers have to do, and writes the commands.

use jiff::Timestamp;

use super::client::if_allowed;
use super::payment::SessionOf;
use super::wire::checkout::Session;
use super::wire::customer::Customer;
use super::wire::error::ErrorCode;
use super::wire::invoice::{BillingReason, Invoice, InvoicePayment, InvoicePaymentStatus, InvoiceStatus};
use super::wire::payment::{IntentStatus, PaymentIntent};
use super::wire::subscription::{self as wire, Product, SubscriptionItem};
use super::wire::{AnyObject, Expandable, expanded, id_of, required};
use super::{Result, Stripe};
use crate::fiscal::Cents;
use crate::fiscal::subscription::{Attention, Command, Item, Price, Subscription, Terms};
use crate::net::Request;
use crate::refusal::Refusal;

/// Entries of a list, and the id after which its next page starts.
pub type Page<T> = (Vec<T>, Option<String>);

/// A price that a subscription could change to.
pub struct Offer {
    pub price: Price,
    pub name: String,
}

/// A renewal that waits for its buyer, with what it takes to tell them.
pub struct Unpaid {
    pub subscription: String,
    pub attention: Attention,
    /// Empty when Stripe has none.
    pub email: String,
    pub country: Option<String>,
    pub link: String,
    pub amount: Cents,
    pub currency: String,
}

/// A command as a request to Stripe.
pub struct Write(Call);

enum Call {
    Update(Vec<(&'static str, String)>),
    Resume,
    Delete,
}

impl Write {
    pub fn of(command: &Command, terms: &Terms) -> std::result::Result<Self, Refusal> {
        let call = match command {
            Command::Pause => set("pause_collection[behavior]", "void"),
            Command::Resume if terms.collection_paused => set("pause_collection", ""),
            Command::Resume => Call::Resume,
            Command::Cancel => set("cancel_at_period_end", "true"),
            Command::CancelNow => Call::Delete,
            Command::Keep if terms.cancel_at_period_end => set("cancel_at_period_end", "false"),
            Command::Keep => set("cancel_at", ""),
            Command::Change { price, item } => change_price(terms.item(item.as_deref())?, price),
        };
        Ok(Self(call))
    }

    /// What tells a repeat of this write from another. Part of the stored format: the text must not change.
    pub fn stored_form(&self) -> String {
        match &self.0 {
            Call::Update(fields) => {
                let pairs: Vec<String> = fields.iter().map(|(name, value)| format!("({name:?}, {value:?})")).collect();
                format!(r#"Write {{ method: "POST", action: None, fields: [{}] }}"#, pairs.join(", "))
            }
            Call::Resume => r#"Write { method: "POST", action: Some("resume"), fields: [] }"#.to_owned(),
            Call::Delete => r#"Write { method: "DELETE", action: None, fields: [] }"#.to_owned(),
        }
    }
}

/// An empty value unsets the field.
fn set(field: &'static str, value: &str) -> Call {
    Call::Update(vec![(field, value.to_owned())])
}

fn change_price(item: &Item, price: &str) -> Call {
    let mut fields = vec![
        // Without the item's id the price would be added beside the old one.
        ("items[0][id]", item.id.clone()),
        ("items[0][price]", price.to_owned()),
        ("proration_behavior", "create_prorations".to_owned()),
        // A change of interval bills at once, and would otherwise stand even if that payment failed.
        ("payment_behavior", "error_if_incomplete".to_owned()),
    ];
    // Without it the quantity would become 1.
    if let Some(quantity) = item.quantity {
        fields.push(("items[0][quantity]", quantity.to_string()));
    }
    Call::Update(fields)
}

impl Stripe {
    pub fn subscription(&self, id: &str) -> Result<Subscription> {
        let object: wire::Subscription = self.get(&["subscriptions", id], &[("expand[]", "latest_invoice")])?;
        let mut subscription = self.without_attention(&object)?;
        if subscription.terms.has_ended() {
            return Ok(subscription);
        }
        let Some(invoice) = expanded(&object.latest_invoice) else {
            return Ok(subscription);
        };
        subscription.attention = self.attention(invoice)?;
        if subscription.attention.is_some() {
            subscription.link = invoice.hosted_invoice_url.get();
        }
        Ok(subscription)
    }

    pub fn subscription_terms(&self, id: &str) -> Result<Terms> {
        let object = self.get(&["subscriptions", id], &[])?;
        Ok(terms(&object))
    }

    /// Every subscription of the account, newest first and without `attention`.
    pub fn subscriptions(&self, after: Option<&str>) -> Result<Page<Subscription>> {
        let page = self.page(&["subscriptions"], &[("status", "all")], after)?;
        let subscriptions = page.entries.iter().map(|entry| self.without_attention(entry)).collect::<Result<_>>()?;
        Ok((subscriptions, page.next))
    }

    fn without_attention(&self, object: &wire::Subscription) -> Result<Subscription> {
        let mut names = Vec::new();
        for item in object.items() {
            if let Expandable::Object(price) = &item.price {
                names.extend(self.price_name(price)?);
            }
        }
        let plan = if names.is_empty() { None } else { Some(names.join(" + ")) };
        Ok(Subscription { terms: terms(object), attention: None, plan, link: None })
    }

    /// Its nickname, or else its product's name.
    fn price_name(&self, price: &wire::Price) -> Result<Option<String>> {
        if let Some(nickname) = price.nickname.get() {
            return Ok(Some(nickname));
        }
        match id_of(&price.product) {
            Some(product) => self.product_name(&product),
            None => Ok(None),
        }
    }

    /// `None` when the key may not read products.
    pub(super) fn product_name(&self, id: &str) -> Result<Option<String>> {
        if let Some(name) = self.product_names.lock().get(id) {
            return Ok(name.clone());
        }
        let product = if_allowed(self.get::<Product>(&["products", id], &[]))?;
        let name = product.and_then(|product| product.name.get());
        self.product_names.lock().insert(id.to_owned(), name.clone());
        Ok(name)
    }

    fn attention(&self, invoice: &Invoice) -> Result<Option<Attention>> {
        if invoice.status != Some(InvoiceStatus::Open) {
            return Ok(None);
        }
        let query = [("invoice", invoice.id.as_str()), ("expand[]", "data.payment.payment_intent")];
        let links: Vec<InvoicePayment> = self.list(&["invoice_payments"], &query)?;
        let open = links.iter().find(|link| link.status == Some(InvoicePaymentStatus::Open));
        let intent = open.and_then(|link| expanded(&link.payment.payment_intent));
        Ok(attention_for(invoice, intent))
    }

    /// `None` unless the invoice is a renewal that waits for its buyer. They were present when any other one failed.
    pub fn unpaid_renewal(&self, invoice: &str) -> Result<Option<Unpaid>> {
        let invoice: Invoice = self.get(&["invoices", invoice], &[("expand[]", "customer")])?;
        let is_renewal = matches!(
            invoice.billing_reason,
            Some(BillingReason::SubscriptionCycle | BillingReason::SubscriptionThreshold)
        );
        if !is_renewal {
            return Ok(None);
        }
        let Some(attention) = self.attention(&invoice)? else {
            return Ok(None);
        };
        let subscription = id_of(&invoice.parent.subscription_details.subscription);
        let subscription = required(subscription, "parent.subscription_details.subscription")?;
        // A failed renewal can be what made Stripe cancel, and paying it would not bring the subscription back.
        if self.subscription_terms(&subscription)?.has_ended() {
            return Ok(None);
        }
        let current_email = expanded(&invoice.customer).and_then(|customer| customer.email.get());
        Ok(Some(Unpaid {
            subscription,
            attention,
            email: current_email.or(invoice.customer_email.get()).unwrap_or_default(),
            country: invoice.customer_address.country.get(),
            link: required(invoice.hosted_invoice_url.get(), "hosted_invoice_url")?,
            amount: invoice.amount_remaining,
            currency: invoice.currency,
        }))
    }

    /// The customer's name, or else their e-mail address.
    pub fn customer_name(&self, id: &str) -> Result<Option<String>> {
        let customer: Customer = self.get(&["customers", id], &[])?;
        Ok(customer.name.get().or(customer.email.get()))
    }

    /// The hundred newest recurring prices on sale in this currency.
    pub fn offers(&self, currency: &str) -> Result<Vec<Offer>> {
        let query = [("active", "true"), ("type", "recurring"), ("currency", currency), ("expand[]", "data.product")];
        let page = self.page(&["prices"], &query, None)?;
        Ok(page.entries.iter().map(offer).collect())
    }

    pub fn client_reference_of(&self, subscription: &str) -> Result<Option<String>> {
        let session = self.checkout_session(SessionOf::Subscription(subscription))?;
        Ok(session.and_then(|session| session.client_reference_id.get()))
    }

    /// Each subscription started through Checkout since then, with its `client_reference_id`.
    pub fn client_references(&self, since: Timestamp, after: Option<&str>) -> Result<Page<(String, String)>> {
        let query = [("status", "complete"), ("created[gte]", &since.as_second().to_string())];
        let page = self.page(&["checkout", "sessions"], &query, after)?;
        let references = page.entries.iter().filter_map(client_reference).collect();
        Ok((references, page.next))
    }

    pub fn write_subscription(&self, id: &str, write: &Write, idempotency_key: &str) -> Result<()> {
        let request = match &write.0 {
            Call::Update(fields) => self.post(&["subscriptions", id], fields, idempotency_key),
            Call::Resume => self.post(&["subscriptions", id, "resume"], &[], idempotency_key),
            Call::Delete => self.request("DELETE", &["subscriptions", id], &[]),
        };
        self.send::<AnyObject>(request)?;
        Ok(())
    }

    fn post(&self, path: &[&str], fields: &[(&str, String)], idempotency_key: &str) -> Request {
        self.request("POST", path, &[]).header("Idempotency-Key", idempotency_key).form(fields)
    }
}

/// Of an open invoice, and the PaymentIntent that is to pay it.
fn attention_for(invoice: &Invoice, intent: Option<&PaymentIntent>) -> Option<Attention> {
    match intent.and_then(|intent| intent.status) {
        // A debit on its way, or a payment that Stripe is about to credit.
        Some(IntentStatus::Processing | IntentStatus::Succeeded) => return None,
        Some(IntentStatus::RequiresAction) => return Some(Attention::ActionRequired),
        _ => {}
    }
    let error = intent.and_then(|intent| intent.last_payment_error.as_ref());
    if error.is_some_and(|error| error.code == Some(ErrorCode::AuthenticationRequired)) {
        return Some(Attention::ActionRequired);
    }
    let was_attempted = invoice.attempt_count.is_some_and(|count| count > 0);
    if error.is_some() || was_attempted {
        return Some(Attention::PaymentFailed);
    }
    None
}

fn terms(object: &wire::Subscription) -> Terms {
    Terms {
        id: object.id.clone(),
        customer: id_of(&object.customer).or_else(|| id_of(&object.customer_account)).unwrap_or_default(),
        live: object.livemode,
        status: object.status.clone(),
        currency: object.currency.clone(),
        items: object.items().iter().map(item).collect(),
        created_at: object.created,
        current_period_end: object.items().iter().filter_map(|item| item.current_period_end).min(),
        cancel_at_period_end: object.cancel_at_period_end,
        cancel_at: object.cancel_at,
        ended_at: object.ended_at,
        collection_paused: object.pause_collection.is_some(),
        latest_invoice: id_of(&object.latest_invoice),
    }
}

fn item(entry: &SubscriptionItem) -> Item {
    let price = match &entry.price {
        Expandable::Object(object) => price(object),
        Expandable::Id(id) => price(&wire::Price { id: id.clone(), ..wire::Price::default() }),
    };
    Item { id: entry.id.clone(), quantity: entry.quantity, price }
}

fn price(object: &wire::Price) -> Price {
    Price {
        id: object.id.clone(),
        product: id_of(&object.product),
        unit_amount: object.unit_amount,
        interval: object.recurring.interval.get().unwrap_or_default(),
        interval_count: object.recurring.interval_count.unwrap_or(1),
    }
}

fn offer(object: &wire::Price) -> Offer {
    let product_name = expanded(&object.product).and_then(|product| product.name.get());
    let name = object.nickname.get().or(product_name).unwrap_or_else(|| object.id.clone());
    Offer { price: price(object), name }
}

/// The subscription that a session started, and its `client_reference_id`.
fn client_reference(session: &Session) -> Option<(String, String)> {
    id_of(&session.subscription).zip(session.client_reference_id.get())
}

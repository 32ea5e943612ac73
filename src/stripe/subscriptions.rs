//! Reads subscriptions and what their buyers have to do, and writes the commands.

use jiff::Timestamp;
use serde_json::Value;

use super::{Result, Stripe, cents, id_of, items, required, time};
use crate::fiscal::Cents;
use crate::fiscal::subscription::{Attention, Command, Item, Price, Subscription, Terms};
use crate::net::{Cause, text};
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
#[derive(Debug)]
pub struct Write {
    method: &'static str,
    action: Option<&'static str>,
    fields: Vec<(&'static str, String)>,
}

impl Write {
    pub fn of(command: &Command, terms: &Terms) -> std::result::Result<Self, Refusal> {
        let post = |fields: &[(&'static str, &str)]| Self {
            method: "POST",
            action: None,
            fields: fields.iter().map(|&(name, value)| (name, value.to_owned())).collect(),
        };
        Ok(match command {
            Command::Pause => post(&[("pause_collection[behavior]", "void")]),
            Command::Resume if terms.collection_paused => post(&[("pause_collection", "")]),
            Command::Resume => Self { action: Some("resume"), ..post(&[]) },
            Command::Cancel => post(&[("cancel_at_period_end", "true")]),
            Command::CancelNow => Self { method: "DELETE", ..post(&[]) },
            Command::Keep if terms.cancel_at_period_end => post(&[("cancel_at_period_end", "false")]),
            Command::Keep => post(&[("cancel_at", "")]),
            Command::Change { price, item } => {
                // Without the item's id the price would be added beside the old one, and the quantity would become 1.
                let item = terms.item(item.as_deref())?;
                let mut write = post(&[
                    ("items[0][id]", &item.id),
                    ("items[0][price]", price),
                    ("proration_behavior", "create_prorations"),
                    // A change of interval bills at once, and would otherwise stand even if that payment failed.
                    ("payment_behavior", "error_if_incomplete"),
                ]);
                write.fields.extend(item.quantity.map(|quantity| ("items[0][quantity]", quantity.to_string())));
                write
            }
        })
    }
}

fn price(price: &Value) -> Result<Price> {
    Ok(Price {
        id: required(id_of(price), "price")?,
        product: id_of(&price["product"]),
        unit_amount: price["unit_amount"].as_i64().map(Cents),
        interval: text(&price["recurring"]["interval"]).unwrap_or_default(),
        interval_count: price["recurring"]["interval_count"].as_i64().unwrap_or(1),
    })
}

fn terms(object: &Value) -> Result<Terms> {
    let entries = items(&object["items"]["data"]);
    let item = |entry: &Value| {
        let id = required(text(&entry["id"]), "item")?;
        Ok(Item { id, quantity: entry["quantity"].as_i64(), price: price(&entry["price"])? })
    };
    Ok(Terms {
        id: required(text(&object["id"]), "id")?,
        customer: id_of(&object["customer"]).or_else(|| id_of(&object["customer_account"])).unwrap_or_default(),
        live: object["livemode"] == true,
        status: required(text(&object["status"]), "status")?,
        currency: required(text(&object["currency"]), "currency")?,
        items: entries.iter().map(item).collect::<Result<_>>()?,
        created_at: required(time(&object["created"]), "time")?,
        current_period_end: entries.iter().filter_map(|entry| time(&entry["current_period_end"])).min(),
        cancel_at_period_end: object["cancel_at_period_end"] == true,
        cancel_at: time(&object["cancel_at"]),
        ended_at: time(&object["ended_at"]),
        collection_paused: object["pause_collection"].is_object(),
        latest_invoice: id_of(&object["latest_invoice"]),
    })
}

impl Stripe {
    /// Without `attention`, which takes its latest invoice.
    fn named(&self, object: &Value) -> Result<Subscription> {
        let mut names = Vec::new();
        for price in items(&object["items"]["data"]).iter().map(|item| &item["price"]) {
            names.extend(match (text(&price["nickname"]), id_of(&price["product"])) {
                (None, Some(product)) => self.product_name(&product)?,
                (nickname, _) => nickname,
            });
        }
        let plan = (!names.is_empty()).then(|| names.join(" + "));
        Ok(Subscription { terms: terms(object)?, attention: None, plan, link: None })
    }

    /// `None` when the key may not read products.
    fn product_name(&self, id: &str) -> Result<Option<String>> {
        if let Some(name) = self.product_names.lock().get(id) {
            return Ok(name.clone());
        }
        let name = match self.get(&["products", id], &[]) {
            Err(failure) if matches!(failure.cause, Cause::Permission | Cause::NotFound) => None,
            product => text(&product?["name"]),
        };
        self.product_names.lock().insert(id.to_owned(), name.clone());
        Ok(name)
    }

    pub fn subscription(&self, id: &str) -> Result<Subscription> {
        let object = self.get(&["subscriptions", id], &[("expand[]", "latest_invoice")])?;
        let (found, invoice) = (self.named(&object)?, &object["latest_invoice"]);
        let attention = if found.terms.has_ended() { None } else { self.attention(invoice)? };
        Ok(Subscription { attention, link: attention.and_then(|_| text(&invoice["hosted_invoice_url"])), ..found })
    }

    pub fn subscription_terms(&self, id: &str) -> Result<Terms> {
        terms(&self.get(&["subscriptions", id], &[])?)
    }

    /// Every subscription of the account, newest first and without `attention`.
    pub fn subscriptions(&self, after: Option<&str>) -> Result<Page<Subscription>> {
        let (entries, next) = self.page(&["subscriptions"], &[("status", "all")], after)?;
        Ok((entries.iter().map(|entry| self.named(entry)).collect::<Result<_>>()?, next))
    }

    fn attention(&self, invoice: &Value) -> Result<Option<Attention>> {
        let Some(id) = text(&invoice["id"]).filter(|_| invoice["status"] == "open") else { return Ok(None) };
        let links =
            self.list(&["invoice_payments"], &[("invoice", &id), ("expand[]", "data.payment.payment_intent")])?;
        let open = links.iter().find(|link| link["status"] == "open");
        let intent = open.map_or(&Value::Null, |link| &link["payment"]["payment_intent"]);
        let error = &intent["last_payment_error"];
        Ok(match intent["status"].as_str() {
            // A debit on its way, or a payment that Stripe is about to credit.
            Some("processing" | "succeeded") => None,
            Some("requires_action") => Some(Attention::ActionRequired),
            _ if error["code"] == "authentication_required" => Some(Attention::ActionRequired),
            _ => (error.is_object() || invoice["attempt_count"].as_i64() > Some(0)).then_some(Attention::PaymentFailed),
        })
    }

    /// `None` unless the invoice is a renewal that waits for its buyer. Anything else they were there to see fail.
    pub fn unpaid_renewal(&self, invoice: &str) -> Result<Option<Unpaid>> {
        let invoice = self.get(&["invoices", invoice], &[("expand[]", "customer")])?;
        let is_renewal =
            matches!(invoice["billing_reason"].as_str(), Some("subscription_cycle" | "subscription_threshold"));
        let Some(attention) = (if is_renewal { self.attention(&invoice)? } else { None }) else { return Ok(None) };
        let subscription = required(id_of(&invoice["parent"]["subscription_details"]["subscription"]), "subscription")?;
        // A failed renewal can be what made Stripe cancel, and paying it would not bring the subscription back.
        if self.subscription_terms(&subscription)?.has_ended() {
            return Ok(None);
        }
        Ok(Some(Unpaid {
            subscription,
            attention,
            email: text(&invoice["customer"]["email"]).or_else(|| text(&invoice["customer_email"])).unwrap_or_default(),
            country: text(&invoice["customer_address"]["country"]),
            link: required(text(&invoice["hosted_invoice_url"]), "link")?,
            amount: cents(&invoice["amount_remaining"]),
            currency: required(text(&invoice["currency"]), "currency")?,
        }))
    }

    /// The customer's name, or else their e-mail address.
    pub fn customer_name(&self, id: &str) -> Result<Option<String>> {
        let customer = self.get(&["customers", id], &[])?;
        Ok(text(&customer["name"]).or_else(|| text(&customer["email"])))
    }

    /// The hundred newest recurring prices on sale in this currency.
    pub fn offers(&self, currency: &str) -> Result<Vec<Offer>> {
        let query = [("active", "true"), ("type", "recurring"), ("currency", currency), ("expand[]", "data.product")];
        let offer = |entry: &Value| {
            let price = price(entry)?;
            let name = text(&entry["nickname"]).or_else(|| text(&entry["product"]["name"]));
            Ok(Offer { name: name.unwrap_or_else(|| price.id.clone()), price })
        };
        self.page(&["prices"], &query, None)?.0.iter().map(offer).collect()
    }

    pub fn client_reference_of(&self, subscription: &str) -> Result<Option<String>> {
        Ok(text(&self.checkout_session(("subscription", subscription))?["client_reference_id"]))
    }

    /// Each subscription started through Checkout since then, with its `client_reference_id`.
    pub fn client_references(&self, since: Timestamp, after: Option<&str>) -> Result<Page<(String, String)>> {
        let query = [("status", "complete"), ("created[gte]", &since.as_second().to_string())];
        let (sessions, next) = self.page(&["checkout", "sessions"], &query, after)?;
        let pair = |session: &Value| id_of(&session["subscription"]).zip(text(&session["client_reference_id"]));
        Ok((sessions.iter().filter_map(pair).collect(), next))
    }

    pub fn write_subscription(&self, id: &str, write: &Write, idempotency_key: &str) -> Result<()> {
        let path: Vec<&str> = ["subscriptions", id].into_iter().chain(write.action).collect();
        let request = self.request(write.method, &path, &[]);
        self.send(match write.method {
            "POST" => request.header("Idempotency-Key", idempotency_key).form(&write.fields),
            _ => request,
        })
        .map(drop)
    }
}

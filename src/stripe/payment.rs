//! A PaymentIntent: whether an invoice owns it, and otherwise the sale that it is, with its Checkout Session's lines.

use jiff::Timestamp;
use serde_json::Value;

use super::buyer::Gathering;
use super::{Result, Stripe, cents, id_of, metadata, required, tax, time};
use crate::fiscal::{Cents, Line, Origin, Payment, PaymentMethod, Sale, Source};
use crate::net::text;

pub enum Owner {
    /// The money has not come.
    Nobody,
    Invoices(Vec<String>),
    /// As far as can be told now: a payment can be attached to an invoice at any time.
    Itself(Box<Standalone>),
}

pub struct Standalone {
    intent: Value,
    /// Null without one.
    session: Value,
}

/// What a Checkout Session leads to.
pub struct Checkout {
    pub payment: Option<String>,
    pub invoice: Option<String>,
    pub subscription: Option<String>,
    pub client_reference_id: Option<String>,
}

impl Standalone {
    pub fn has_checkout(&self) -> bool {
        !self.session.is_null()
    }

    /// An invoice's own PaymentIntent always has a customer, so such a one deserves a longer wait.
    pub fn has_customer(&self) -> bool {
        !self.intent["customer"].is_null()
    }

    /// Checkout is to make an invoice, or the payment reads like a subscription's. A reason to wait, never a key.
    pub fn awaits_invoice(&self) -> bool {
        let order = text(&self.intent["payment_details"]["order_reference"]).unwrap_or_default();
        let like_a_subscription = order.starts_with("in_")
            || matches!(self.intent["description"].as_str(), Some("Subscription creation" | "Subscription update"));
        if self.has_checkout() { self.session["invoice_creation"]["enabled"] == true } else { like_a_subscription }
    }

    /// When the money came, short of the event that says so. A delayed method's charge starts days before it.
    pub fn charged_at(&self) -> Option<Timestamp> {
        let charge = &self.intent["latest_charge"];
        time(&charge["created"]).max(time(&charge["balance_transaction"]["created"]))
    }
}

impl Stripe {
    /// The invoices that a PaymentIntent pays, or is to pay.
    pub fn invoices_of(&self, payment: &str) -> Result<Vec<String>> {
        let query = [("payment[type]", "payment_intent"), ("payment[payment_intent]", payment)];
        let links = self.list(&["invoice_payments"], &query)?;
        let live = links.iter().filter(|link| link["status"] != "canceled");
        Ok(live.filter_map(|link| id_of(&link["invoice"])).collect())
    }

    pub fn owner_of(&self, payment: &str) -> Result<Owner> {
        let invoices = self.invoices_of(payment)?;
        if !invoices.is_empty() {
            return Ok(Owner::Invoices(invoices));
        }
        let standalone = self.standalone(payment)?;
        Ok(match id_of(&standalone.session["invoice"]) {
            _ if standalone.intent["status"] != "succeeded" => Owner::Nobody,
            Some(invoice) => Owner::Invoices(vec![invoice]),
            None => Owner::Itself(Box::new(standalone)),
        })
    }

    pub(super) fn standalone(&self, payment: &str) -> Result<Standalone> {
        let intent = self.get(&["payment_intents", payment], &[("expand[]", "latest_charge.balance_transaction")])?;
        Ok(Standalone { intent, session: self.checkout_session(("payment_intent", payment))? })
    }

    /// The first Checkout Session that the filter finds, or null.
    pub(super) fn checkout_session(&self, filter: (&str, &str)) -> Result<Value> {
        Ok(self.list(&["checkout", "sessions"], &[filter])?.pop().unwrap_or_default())
    }

    pub fn checkout(&self, id: &str) -> Result<Checkout> {
        let session = self.get(&["checkout", "sessions", id], &[])?;
        Ok(Checkout {
            payment: id_of(&session["payment_intent"]),
            invoice: id_of(&session["invoice"]),
            subscription: id_of(&session["subscription"]),
            client_reference_id: text(&session["client_reference_id"]),
        })
    }

    pub fn standalone_sale(&self, standalone: &Standalone, tax_id_fields: &[String]) -> Result<Sale> {
        let Standalone { intent, session } = standalone;
        let id = required(text(&intent["id"]), "id")?;
        let received = required(intent["amount_received"].as_i64().map(Cents), "amount")?;
        let (source, total, lines) = match standalone.has_checkout() {
            true => (Source::Checkout, cents(&session["amount_total"]), self.checkout_lines(session)?),
            false => {
                let description = text(&intent["description"]);
                let whole = Line { description, quantity: 1, gross: received, ..Line::default() };
                (Source::PaymentIntent, received, self.calculated_lines(intent, &whole)?.unwrap_or_else(|| vec![whole]))
            }
        };
        let mut buyer = Gathering::new(&intent["customer"], tax_id_fields);
        buyer.checkout(session);
        buyer.payment(intent);
        Ok(Sale {
            source,
            live: intent["livemode"] == true,
            currency: required(text(&intent["currency"]), "currency")?,
            total,
            tax: session["total_details"]["amount_tax"]
                .as_i64()
                .map(Cents)
                .unwrap_or_else(|| lines.iter().map(Line::tax).sum()),
            lines,
            buyer: buyer.finish(self)?,
            payments: vec![Payment { id: id.clone(), amount: received, method: method(intent), ..Payment::default() }],
            arose_at: required(standalone.charged_at(), "charge")?,
            paid_at: standalone.charged_at(),
            paid_at_origin: Origin::Charge,
            application: id_of(&intent["application"]),
            metadata: metadata(session).chain(metadata(intent)).collect(),
            stripe_is_merchant: is_managed(intent) || is_managed(session),
            awaits_invoice: standalone.awaits_invoice(),
            id,
            ..Sale::default()
        })
    }

    fn checkout_lines(&self, session: &Value) -> Result<Vec<Line>> {
        let id = required(text(&session["id"]), "id")?;
        let exempt = &session["customer_details"]["tax_exempt"];
        let line = |item: &Value| {
            Ok(Line {
                id: text(&item["id"]),
                description: text(&item["description"]),
                quantity: item["quantity"].as_i64().unwrap_or(1),
                gross: cents(&item["amount_total"]),
                taxes: self.taxes(&item["taxes"], exempt)?,
                product: id_of(&item["price"]["product"]),
            })
        };
        let entries = self.list(&["checkout", "sessions", &id, "line_items"], &[("expand[]", "data.taxes")])?;
        let mut lines = entries.iter().map(line).collect::<Result<Vec<_>>>()?;
        lines.extend(self.shipping(session, &["checkout", "sessions", &id], exempt)?);
        tax::flag_failed_automatic_tax(session, &mut lines);
        Ok(lines)
    }
}

/// Stripe is the merchant of record.
pub(super) fn is_managed(object: &Value) -> bool {
    object["managed_payments"]["enabled"] == true
}

/// Of a PaymentIntent with its latest charge expanded.
pub(super) fn method(intent: &Value) -> PaymentMethod {
    let details = &intent["latest_charge"]["payment_method_details"];
    match details["type"].as_str().unwrap_or_default() {
        kind @ ("card" | "card_present") if details[kind]["funding"] == "debit" => PaymentMethod::DebitCard,
        "card" | "card_present" => PaymentMethod::CreditCard,
        "multibanco" => PaymentMethod::Multibanco,
        "mb_way" => PaymentMethod::MbWay,
        "sepa_debit" | "bacs_debit" | "us_bank_account" => PaymentMethod::DirectDebit,
        "customer_balance" | "sepa_credit_transfer" => PaymentMethod::Transfer,
        _ => PaymentMethod::Other,
    }
}

//! The adapter against fixed replies.

mod amounts;
mod replies;
mod tolerance;

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::date;
use serde_json::{Value, json};

use super::lists::Slice;
use super::{Access, Result, Stripe};
use crate::clock::Clock;
use crate::fiscal::{Policy, Sale, Source};
use crate::net::{Cause, Request, Response, Transport};
use crate::vault::Secret;

const ALL_TIME: Slice = Slice { from: Timestamp::UNIX_EPOCH, to: None, after: None };

/// An object with a reply for each path under `/v1/`. Any other path is not found.
struct Replies(Value);

impl Transport for Replies {
    fn send(&self, request: Request) -> Result<Response> {
        let path = request.url.path().trim_start_matches("/v1/");
        let (status, body) = match self.0.get(path) {
            Some(reply) => (200, reply.to_string()),
            None => (404, json!({"error": {"code": "resource_missing"}}).to_string()),
        };
        Ok(Response::new(status, Vec::new(), body.into_bytes()))
    }
}

fn stripe_through(transport: impl Transport + 'static) -> Stripe {
    let access = Access { key: Secret::new("sk_test_example"), account: None };
    Stripe::new(Arc::new(transport), "https://stripe.invalid".parse().unwrap(), access, Clock::system())
}

fn stripe(replies: &Value) -> Stripe {
    stripe_through(Replies(replies.clone()))
}

fn invoice_sale(stripe: &Stripe) -> Result<Sale> {
    Ok(stripe.sale("in_1", Source::Invoice, &Policy::starting(date(2026, 1, 1)))?.unwrap())
}

fn payment_sale(stripe: &Stripe) -> Result<Sale> {
    Ok(stripe.sale("pi_1", Source::PaymentIntent, &Policy::starting(date(2026, 1, 1)))?.unwrap())
}

/// The detail of a call that must fail for want of a usable answer.
#[track_caller]
fn no_answer<T>(result: Result<T>) -> String {
    let failure = result.err().expect("the call fails");
    assert_eq!(failure.cause, Cause::NoAnswer);
    failure.detail
}

fn list(entry: Value) -> Value {
    json!({"data": [entry], "has_more": false})
}

fn transaction() -> Value {
    json!({"id": "txn_1", "type": "charge", "created": 1_800_000_000, "currency": "eur", "amount": 1230, "fee": 43})
}

fn intent() -> Value {
    json!({
        "id": "pi_1", "status": "succeeded", "currency": "eur", "amount_received": 1230,
        "latest_charge": {"id": "ch_1", "created": 1_800_000_000, "balance_transaction": transaction()},
    })
}

fn rate() -> Value {
    json!({"id": "txr_1", "percentage": 23.0})
}

fn shipping_cost() -> Value {
    json!({"amount_total": 123, "taxes": [{"amount": 23, "rate": rate()}]})
}

/// A line of an invoice or of a credit note that comes to 1107.
fn line() -> Value {
    json!({
        "id": "il_1", "amount": 1200, "discount_amounts": [{"amount": 200}],
        "pretax_credit_amounts": [{"amount": 100, "type": "credit_balance_transaction"}],
        "taxes": [{"amount": 207, "tax_rate_details": {"tax_rate": "txr_1"}}],
    })
}

fn invoice_replies() -> Value {
    json!({
        "invoices/in_1": {
            "id": "in_1", "status": "paid", "status_transitions": {"paid_at": 1_800_000_000}, "currency": "eur",
            "total": 1230, "amount_due": 1230, "amount_remaining": 0, "amount_overpaid": 0,
            "pre_payment_credit_notes_amount": 0, "total_taxes": [{"amount": 230}],
            "lines": list(line()), "shipping_cost": shipping_cost(),
        },
        "invoice_payments": list(json!({
            "id": "inpay_1", "status": "paid", "amount_paid": 1230, "payment": {"payment_intent": intent()},
        })),
        "checkout/sessions": {"data": []},
        "tax_rates/txr_1": rate(),
    })
}

fn checkout_replies() -> Value {
    let session = json!({
        "id": "cs_1", "amount_total": 1230, "total_details": {"amount_tax": 230}, "shipping_cost": shipping_cost(),
    });
    json!({
        "payment_intents/pi_1": intent(),
        "checkout/sessions": list(session.clone()),
        "checkout/sessions/cs_1": session,
        "checkout/sessions/cs_1/line_items": list(json!({
            "id": "li_1", "amount_total": 1107, "taxes": [{"amount": 207, "rate": rate()}],
        })),
    })
}

fn calculation_replies() -> Value {
    let line = json!({
        "id": "tax_li_1", "amount": 500, "amount_tax": 115,
        "tax_breakdown": [{"amount": 115, "tax_rate_details": {"percentage_decimal": "23.0"}}],
    });
    json!({
        "payment_intents/pi_1": intent(),
        "checkout/sessions": {"data": []},
        "tax/associations/find": {"calculation": "taxcalc_1"},
        "tax/calculations/taxcalc_1": {"shipping_cost": line},
        "tax/calculations/taxcalc_1/line_items": list(line),
    })
}

fn price_replies() -> Value {
    json!({"prices": list(json!({"id": "price_1", "unit_amount": 1000}))})
}

//! Money moving in a Stripe account: payments, refunds, disputes, fees and payouts.

use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::account::{Account, as_int, as_str};
use super::connect;
use super::pricing::{round, share};
use super::spec::SaleSpec;
use crate::sandbox::wire::{merge, number};

const DISPUTE_FEE: i64 = 2000;

/// Stripe's own rate into euro cents, per minor unit.
fn exchange_rate(currency: &str) -> Option<Decimal> {
    let hundredths = match currency {
        "eur" => return None,
        "jpy" => 61,
        "gbp" => 116,
        "chf" => 105,
        "brl" => 16,
        _ => 91,
    };
    Some(Decimal::new(hundredths, 2))
}

impl Account {
    /// Adds a balance transaction for `amount` in the currency of `source`. `fee` gets the amount in euro cents.
    pub(super) fn add_transaction(
        &mut self,
        kind: &str,
        category: &str,
        source: &str,
        amount: i64,
        fee: fn(i64) -> i64,
    ) -> String {
        let rate = exchange_rate(as_str(&self.get(source)["currency"]));
        let amount = rate.map_or(amount, |rate| round(rate * Decimal::from(amount)));
        let fee = fee(amount);
        let details = (fee != 0).then(|| json!({"amount": fee, "currency": "eur", "type": "stripe_fee"}));
        let fields = json!({"type": kind, "reporting_category": category, "source": source, "amount": amount, "fee": fee,
            "net": amount - fee, "currency": "eur", "exchange_rate": rate.map(number), "status": "available",
            "available_on": self.now, "description": null, "fee_details": Vec::from_iter(details)});
        let id = self.create("txn", "balance_transaction", fields);
        self.balance += amount - fee;
        self.unsettled.push(id.clone());
        id
    }

    /// A PaymentIntent that nobody has paid yet.
    pub fn create_intent(&mut self, spec: &SaleSpec, amount: i64, customer: Option<&str>) -> String {
        let buyer = spec.cardholder.as_ref().unwrap_or(&spec.buyer);
        let details = json!({"tip": {"amount": spec.tip}, "tax": {"total_tax_amount": spec.declared_tax}});
        let mut fields = json!({"amount": amount, "amount_received": 0, "currency": spec.currency, "customer": customer,
            "status": "requires_payment_method", "latest_charge": null, "description": null, "metadata": {},
            "application": spec.application, "managed_payments": {"enabled": spec.managed_payments},
            "payment_method_types": [spec.method], "last_payment_error": null, "next_action": null, "receipt_email": null,
            "amount_details": details, "shipping": spec.shipping_details(),
            "+billing_details": {"name": buyer.name, "email": buyer.email, "address": buyer.address}});
        merge(&mut fields, connect::payment_fields(spec));
        self.create("pi", "payment_intent", fields)
    }

    /// The charge for all of a PaymentIntent's amount, not yet in the balance.
    pub(super) fn create_charge(&mut self, id: &str) -> String {
        let intent = self.get(id);
        let amount = as_int(&intent["amount"]);
        let method = as_str(&intent["payment_method_types"][0]);
        let prefix = if method == "card" { "ch" } else { "py" };
        let details = if method == "card" { json!({"brand": "visa", "funding": "credit"}) } else { json!({}) };
        let fields = json!({"amount": amount, "amount_captured": amount, "amount_refunded": 0, "refunded": false,
            "currency": intent["currency"], "customer": intent["customer"], "payment_intent": id, "status": "succeeded",
            "paid": true, "captured": true, "disputed": false, "description": intent["description"],
            "metadata": intent["metadata"], "application": intent["application"],
            "billing_details": intent["+billing_details"], "payment_method_details": {"type": method, method: details}});
        self.create(prefix, "charge", fields)
    }

    pub(super) fn credit_charge(&mut self, charge: &str, amount: i64) {
        let kind = if charge.starts_with("ch") { "charge" } else { "payment" };
        let transaction = self.add_transaction(kind, "charge", charge, amount, |amount| 25 + share(amount, 15, 1000));
        self.update(charge, json!({"balance_transaction": transaction}));
    }

    pub fn collect(&mut self, id: &str) {
        let amount = as_int(&self.get(id)["amount"]);
        let charge = self.create_charge(id);
        self.credit_charge(&charge, amount);
        let paid = json!({"status": "succeeded", "amount_received": amount, "latest_charge": charge,
            "last_payment_error": null, "next_action": null});
        self.update(id, paid);
        self.record("payment_intent.succeeded", id);
    }

    /// The fields that a refund and a dispute share, and the charge they take from.
    pub(super) fn reversal_fields(&self, intent: &str, amount: i64, status: &str, reason: &str) -> (Value, String) {
        let paid = self.get(intent);
        let charge = paid["latest_charge"].as_str().expect("the payment has succeeded");
        let fields = json!({"amount": amount, "currency": paid["currency"], "charge": charge, "payment_intent": intent,
            "status": status, "reason": reason, "metadata": {}});
        (fields, charge.to_owned())
    }

    pub(super) fn count_refunded(&mut self, id: &str, amount: i64) {
        let charge = self.get(id);
        let refunded = as_int(&charge["amount_refunded"]) + amount;
        assert!(refunded <= as_int(&charge["amount"]), "Stripe refunds no more than was charged");
        self.update(id, json!({"amount_refunded": refunded, "refunded": charge["amount"] == refunded}));
    }

    pub fn refund(&mut self, intent: &str, amount: i64, status: &str) -> String {
        let (fields, charge) = self.reversal_fields(intent, amount, status, "requested_by_customer");
        self.count_refunded(&charge, amount);
        let (prefix, kind) = if charge.starts_with("ch") { ("re", "refund") } else { ("pyr", "payment_refund") };
        let id = self.create(prefix, "refund", fields);
        let transaction = self.add_transaction(kind, "refund", &id, -amount, |_| 0);
        self.update(&id, json!({"balance_transaction": transaction}));
        self.record("refund.created", &id);
        self.record("charge.refunded", &charge);
        id
    }

    /// Returns a bank transfer that paid for nothing. Such a Refund has no charge.
    pub fn refund_cash_balance(&mut self, amount: i64) -> String {
        let fields =
            json!({"amount": amount, "currency": "eur", "charge": null, "payment_intent": null, "status": "succeeded"});
        let id = self.create("pyr", "refund", fields);
        let transaction = self.add_transaction("payment_refund", "refund", &id, -amount, |_| 0);
        self.update(&id, json!({"balance_transaction": transaction}));
        self.record("refund.created", &id);
        id
    }

    pub fn fail_refund(&mut self, id: &str) {
        let refund = self.get(id);
        let amount = as_int(&refund["amount"]);
        self.count_refunded(as_str(&refund["charge"]), -amount);
        let returned = self.add_transaction("refund_failure", "refund_failure", id, amount, |_| 0);
        let reason = "expired_or_canceled_card";
        self.update(id, json!({"status": "failed", "failure_reason": reason, "failure_balance_transaction": returned}));
        self.record("refund.updated", id);
        self.record("refund.failed", id);
    }

    pub fn dispute(&mut self, intent: &str, amount: i64) -> String {
        let (fields, charge) = self.reversal_fields(intent, amount, "needs_response", "fraudulent");
        let id = self.create("du", "dispute", fields);
        let withdrawal = self.add_transaction("adjustment", "dispute", &id, -amount, |_| DISPUTE_FEE);
        self.update(&id, json!({"balance_transactions": [self.get(&withdrawal)]}));
        self.update(&charge, json!({"disputed": true}));
        self.record("charge.dispute.created", &id);
        self.record("charge.dispute.funds_withdrawn", &id);
        id
    }

    pub fn close_dispute(&mut self, id: &str, won: bool) {
        self.update(id, json!({"status": if won { "won" } else { "lost" }}));
        if won {
            self.add_transaction("adjustment", "dispute_reversal", id, as_int(&self.get(id)["amount"]), |_| 0);
            self.update(id, json!({"balance_transactions": self.linked("balance_transaction", "source", id)}));
            self.record("charge.dispute.funds_reinstated", id);
        }
        self.record("charge.dispute.closed", id);
    }

    pub fn pay_out(&mut self) -> String {
        let amount = self.balance;
        let fields = json!({"amount": amount, "currency": "eur", "status": "paid", "automatic": true,
            "arrival_date": self.now, "reconciliation_status": "completed", "description": "STRIPE PAYOUT"});
        let id = self.create("po", "payout", fields);
        let transaction = self.add_transaction("payout", "payout", &id, -amount, |_| 0);
        self.update(&id, json!({"balance_transaction": transaction}));
        for transaction in std::mem::take(&mut self.unsettled) {
            self.update(&transaction, json!({"+payout": id}));
        }
        self.record("payout.reconciliation_completed", &id);
        id
    }
}

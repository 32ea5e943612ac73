//! Card payments that are first held, and then captured in one or more parts, or let go.

use serde_json::json;

use super::account::{Account, as_int, as_str};
use super::spec::SaleSpec;

impl Account {
    pub fn hold(&mut self, spec: &SaleSpec, amount: i64) -> String {
        let intent = self.bare_intent(spec);
        self.update(&intent, json!({"amount": amount, "capture_method": "manual", "status": "requires_capture"}));
        let charge = self.create_charge(&intent);
        self.update(&charge, json!({"captured": false, "amount_captured": 0}));
        self.update(&intent, json!({"latest_charge": charge}));
        intent
    }

    /// `credited` is what the balance transaction shows. The payment succeeds only with its last capture.
    pub fn capture(&mut self, intent: &str, amount: i64, credited: i64) {
        let held = self.get(intent);
        let charge = as_str(&held["latest_charge"]);
        let captured = as_int(&held["amount_received"]) + amount;
        self.update(charge, json!({"captured": true, "amount_captured": captured}));
        self.credit_charge(charge, credited);
        self.update(intent, json!({"amount_received": captured}));
    }

    pub fn end_captures(&mut self, intent: &str) {
        self.update(intent, json!({"status": "succeeded"}));
        self.record("payment_intent.succeeded", intent);
    }

    /// The Refund by which API versions before 2025-03-31 let go of what was not captured.
    pub fn release_rest(&mut self, intent: &str) -> String {
        let held = self.get(intent);
        let rest = as_int(&held["amount"]) - as_int(&held["amount_received"]);
        let (mut fields, charge) = self.reversal_fields(intent, rest, "succeeded", "");
        fields["reason"] = json!(null);
        fields["destination_details"] = json!({"type": "card", "card": {"type": "reversal"}});
        let id = self.create("re", "refund", fields);
        if held["amount_received"] == 0 {
            self.update(intent, json!({"status": "canceled"}));
        } else {
            let transaction = self.add_transaction("refund", "partial_capture_reversal", &id, -rest, |_| 0);
            self.update(&id, json!({"balance_transaction": transaction}));
        }
        self.count_refunded(&charge, rest);
        self.record("refund.created", &id);
        self.record("charge.refunded", &charge);
        id
    }
}

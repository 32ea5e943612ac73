//! Fees and payouts that belong to no sale.

use serde_json::json;

use super::{Recorded, Sale, Shop};
use crate::sandbox::stripe::account::{as_int, as_str};

impl Shop {
    /// For Billing, as a balance transaction of its own.
    pub fn product_fee(&self, amount: i64) -> Recorded {
        self.record(|account| {
            let fields = json!({"type": "stripe_fee", "reporting_category": "fee", "source": null, "amount": -amount,
                "fee": 0, "net": -amount, "currency": "eur", "exchange_rate": null, "status": "available",
                "available_on": account.now, "description": "Billing - Usage Fee", "fee_details": []});
            let id = account.create("txn", "balance_transaction", fields);
            account.balance -= amount;
            account.unsettled.push(id.clone());
            id
        })
    }

    /// Takes one more fee from the sale's payment. `kind` is its type in `fee_details`.
    pub fn add_fee(&self, sale: &Sale, kind: &str, amount: i64) -> Recorded {
        self.record(|account| {
            let charge = account.get(as_str(&account.get(&sale.payment_intents[0])["latest_charge"]));
            let id = as_str(&charge["balance_transaction"]).to_owned();
            let transaction = account.get(&id);
            let mut details = transaction["fee_details"].as_array().cloned().unwrap_or_default();
            details.push(json!({"amount": amount, "currency": "eur", "type": kind}));
            let fee = as_int(&transaction["fee"]) + amount;
            account
                .update(&id, json!({"fee": fee, "net": as_int(&transaction["amount"]) - fee, "fee_details": details}));
            account.balance -= amount;
            id
        })
    }

    /// Stripe does not say what a manual payout is made of.
    pub fn manual_payout(&self, amount: i64) -> Recorded {
        self.record(|account| {
            let fields = json!({"amount": amount, "currency": "eur", "status": "paid", "automatic": false,
                "arrival_date": account.now, "reconciliation_status": "not_applicable", "description": "STRIPE PAYOUT"});
            let id = account.create("po", "payout", fields);
            let transaction = account.add_transaction("payout", "payout", &id, -amount, |_| 0);
            account.update(&id, json!({"balance_transaction": transaction}));
            id
        })
    }
}

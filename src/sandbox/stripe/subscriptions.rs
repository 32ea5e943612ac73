//! The life of a monthly Stripe subscription, driven by its buyer or through the API.

use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use super::account::{Account, Plan, as_int, as_str, list};
use super::api::bad_request;
use super::pricing::share;
use super::spec::{LineSpec, SaleSpec};
use crate::sandbox::wire::{Answer, Reply, Request};

fn month_from(start: i64) -> (i64, i64) {
    let time = Timestamp::from_second(start).expect("a time within the calendar");
    (start, (&time.in_tz("UTC").expect("the time zones are bundled") + 1.month()).timestamp().as_second())
}

fn item_id(subscription: &str, at: usize) -> String {
    format!("{}i{at}", subscription.replace("sub_", "si_"))
}

impl Account {
    /// Starts a subscription and pays its first invoice. Gives both ids.
    pub fn subscribe(&mut self, spec: &SaleSpec) -> (String, String) {
        let fields = json!({"status": "active", "customer": self.customer(&spec.buyer), "currency": spec.currency,
            "metadata": spec.metadata, "application": spec.application, "managed_payments": {"enabled": spec.managed_payments},
            "cancel_at_period_end": false, "cancel_at": null, "canceled_at": null, "ended_at": null, "trial_end": null,
            "pause_collection": null, "start_date": self.now, "collection_method": "charge_automatically"});
        let id = self.create("sub", "subscription", fields);
        let mut spec = SaleSpec { time: None, ..spec.clone() };
        // A custom field stays on the Checkout Session.
        spec.buyer.custom_fields.clear();
        self.plans.insert(id.clone(), Plan { spec: spec.clone(), period: month_from(self.now), pending: Vec::new() });
        let invoice = self.bill(&id, &spec, "subscription_create");
        self.record("customer.subscription.created", &id);
        self.pay_invoice(&invoice, &spec, None);
        (id, invoice)
    }

    fn plan(&mut self, id: &str) -> &mut Plan {
        self.plans.get_mut(id).expect("the account has this subscription")
    }

    fn show_items(&mut self, id: &str) {
        let spec = self.plans[id].spec.clone();
        let (start, end) = self.plans[id].period;
        let item = |(at, line): (usize, &LineSpec)| {
            let price = self.price(line, &spec.currency, true);
            json!({"id": item_id(id, at), "object": "subscription_item", "subscription": id, "price": self.get(&price),
                "quantity": line.quantity, "current_period_start": start, "current_period_end": end})
        };
        let items = spec.lines.iter().enumerate().map(item).collect();
        self.update(id, json!({"items": list(items)}));
    }

    fn bill(&mut self, id: &str, spec: &SaleSpec, reason: &str) -> String {
        let invoice = self.open_invoice(spec, Some((id, reason)));
        self.update(id, json!({"latest_invoice": invoice}));
        self.show_items(id);
        invoice
    }

    /// Moves to the next period and opens its invoice.
    pub fn next_period(&mut self, id: &str) -> (String, SaleSpec) {
        let plan = self.plan(id);
        plan.period = month_from(plan.period.1);
        let mut spec = plan.spec.clone();
        spec.lines.append(&mut plan.pending);
        let invoice = self.bill(id, &spec, "subscription_cycle");
        self.record("customer.subscription.updated", id);
        (invoice, spec)
    }

    pub fn decline(&mut self, id: &str, invoice: &str, needs_action: bool) {
        let payment = self.open_payment(invoice).expect("the invoice has something to pay");
        let state = if needs_action {
            json!({"status": "requires_action", "next_action": {"type": "use_stripe_sdk"}})
        } else {
            json!({"last_payment_error": {"type": "card_error", "code": "card_declined"}})
        };
        self.update(as_str(&payment["payment"]["payment_intent"]), state);
        self.update(invoice, json!({"attempted": true, "attempt_count": 1}));
        self.update(id, json!({"status": "past_due"}));
        self.record("invoice.payment_failed", invoice);
        if needs_action {
            self.record("invoice.payment_action_required", invoice);
        }
        self.record("customer.subscription.updated", id);
    }

    /// Ends `past_due`, if `invoice` was the one that caused it.
    pub fn recover_subscription(&mut self, id: &str, invoice: &str) {
        let subscription = self.get(id);
        if subscription["status"] == "past_due" && subscription["latest_invoice"] == invoice {
            self.update(id, json!({"status": "active"}));
            self.record("customer.subscription.updated", id);
        }
    }

    /// Puts `line` in place of the item at `at`, or beside the others, and prorates what is left of the period.
    pub fn change_item(&mut self, id: &str, at: Option<usize>, line: LineSpec, prorate: bool) {
        let now = self.now;
        let plan = self.plan(id);
        let (start, end) = plan.period;
        let prorated = |line: &LineSpec, words: &str, sign: i64| LineSpec {
            description: format!("{words} time on {}", line.description),
            amount: sign * share(line.amount - line.discount, end - now.clamp(start, end), end - start),
            discount: 0,
            ..line.clone().proration()
        };
        if prorate {
            plan.pending.extend(at.map(|at| prorated(&plan.spec.lines[at], "Unused", -1)));
            plan.pending.push(prorated(&line, "Remaining", 1));
        }
        match at {
            Some(at) => plan.spec.lines[at] = line,
            None => plan.spec.lines.push(line),
        }
        self.show_items(id);
    }

    pub fn invoice_prorations(&mut self, id: &str) -> (String, SaleSpec) {
        let plan = self.plan(id);
        let spec = SaleSpec { lines: std::mem::take(&mut plan.pending), shipping: None, ..plan.spec.clone() };
        let invoice = self.bill(id, &spec, "subscription_update");
        self.pay_invoice(&invoice, &spec, None);
        (invoice, spec)
    }

    pub fn cancel_subscription(&mut self, id: &str) {
        self.update(id, json!({"status": "canceled", "canceled_at": self.now, "ended_at": self.now}));
        self.record("customer.subscription.deleted", id);
    }

    pub fn check_not_cancelled(&self, id: &str) -> Answer<()> {
        let ended = self.retrieve("subscription", id)?["status"] == "canceled";
        if ended { Err(bad_request("A canceled subscription can only update its metadata.")) } else { Ok(()) }
    }

    pub fn resume_subscription(&mut self, id: &str) -> Answer<Value> {
        if self.retrieve("subscription", id)?["status"] != "paused" {
            return Err(bad_request("Only a paused subscription can be resumed."));
        }
        self.update(id, json!({"status": "active"}));
        self.record("customer.subscription.resumed", id);
        Ok(self.get(id))
    }

    pub fn update_subscription(&mut self, id: &str, request: &Request) -> Answer<Value> {
        self.check_not_cancelled(id)?;
        if let Some(price) = request.param("items[0][price]") {
            self.change_price(id, price, request)?;
        }
        if let Some(behavior) = request.param("pause_collection[behavior]") {
            let resumes_at = request.number("pause_collection[resumes_at]");
            self.update(id, json!({"pause_collection": {"behavior": behavior, "resumes_at": resumes_at}}));
        } else if request.param("pause_collection") == Some("") {
            self.update(id, json!({"pause_collection": null}));
        }
        if let Some(cancels) =
            request.param("cancel_at_period_end").or(request.param("cancel_at")).map(|flag| flag == "true")
        {
            let (asked, due) = cancels.then(|| (self.now, self.plans[id].period.1)).unzip();
            self.update(id, json!({"cancel_at_period_end": cancels, "canceled_at": asked, "cancel_at": due}));
        }
        self.record("customer.subscription.updated", id);
        Ok(self.get(id))
    }

    fn change_price(&mut self, id: &str, price: &str, request: &Request) -> Answer<()> {
        let price = self.retrieve("price", price).map_err(|refusal| Reply { status: 400, ..refusal })?;
        let lines = &self.plans[id].spec.lines;
        let find =
            |item| (0..lines.len()).find(|at| item_id(id, *at) == item).ok_or_else(|| bad_request("No such item."));
        let at = request.param("items[0][id]").map(find).transpose()?;
        let quantity = request.param("items[0][quantity]").and_then(|quantity| quantity.parse().ok()).unwrap_or(1);
        let line =
            LineSpec::new(as_str(&price["nickname"]), as_int(&price["unit_amount"]) * quantity).quantity(quantity);
        let line = LineSpec { tax: lines[at.unwrap_or(0)].tax.clone(), ..line.product(as_str(&price["product"])) };
        let behavior = request.param("proration_behavior");
        self.change_item(id, at, line, behavior != Some("none"));
        if behavior == Some("always_invoice") {
            self.invoice_prorations(id);
        }
        Ok(())
    }
}

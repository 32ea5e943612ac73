//! Stripe invoices and their payments, with the customers, prices and tax rates they name.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::account::{Account, as_int, as_str, list};
use super::buyer_spec::BuyerSpec;
use super::connect;
use super::pricing::PricedLine;
use super::spec::{LineSpec, SaleSpec, TaxSpec};
use crate::sandbox::wire::{merge, number};

/// The subscription that an invoice bills, and its `billing_reason`.
pub type Billing<'a> = Option<(&'a str, &'a str)>;

pub(super) fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Tax entries added up by rate and reason.
pub(super) fn total_taxes<'a>(taxes: impl Iterator<Item = &'a Value>) -> Vec<Value> {
    let mut totals: BTreeMap<_, Value> = BTreeMap::new();
    for tax in taxes {
        let key = (as_str(&tax["tax_rate_details"]["tax_rate"]), as_str(&tax["taxability_reason"]));
        let add = |sum: &mut Value| {
            for figure in ["amount", "taxable_amount"] {
                sum[figure] = json!(as_int(&sum[figure]) + as_int(&tax[figure]));
            }
        };
        totals.entry(key).and_modify(add).or_insert_with(|| tax.clone());
    }
    totals.into_values().collect()
}

impl Account {
    pub fn customer(&mut self, buyer: &BuyerSpec) -> String {
        let key = json!([buyer.name, buyer.email]).to_string();
        let id = self.customers.get(&key).cloned().unwrap_or_else(|| self.create("cus", "customer", json!({})));
        let fields = json!({"name": buyer.name, "email": buyer.email, "address": buyer.address, "metadata": {},
            "tax_exempt": buyer.tax_status(), "+tax_ids": list(buyer.checked_tax_ids())});
        self.update(&id, fields);
        self.customers.insert(key, id.clone());
        id
    }

    pub fn tax_rate(&mut self, tax: &TaxSpec) -> String {
        let id = tax.rate_id();
        if !self.has(&id) {
            let fields = json!({"percentage": number(tax.rate), "effective_percentage": number(tax.effective_rate()),
                "inclusive": tax.inclusive, "country": tax.country, "state": tax.state, "jurisdiction": tax.country,
                "tax_type": tax.kind.as_deref().unwrap_or("vat"), "display_name": "IVA", "active": true,
                "rate_type": if tax.flat_amount.is_some() { "flat_amount" } else { "percentage" },
                "flat_amount": tax.flat_amount.map(|amount| json!({"amount": amount, "currency": "eur"}))});
            self.put(&id, "tax_rate", fields);
        }
        id
    }

    /// The price of one unit of the line, made on first use along with its product.
    pub fn price(&mut self, line: &LineSpec, currency: &str, monthly: bool) -> String {
        let unit = (Decimal::from(line.amount) / Decimal::from(line.quantity.max(1))).round_dp(12).normalize();
        let period = if monthly { "monthly" } else { "once" };
        let id =
            format!("price_{}_{unit}{currency}_{period}", line.product.trim_start_matches("prod_")).replace('.', "p");
        if !self.has(&line.product) {
            self.put(&line.product, "product", json!({"name": line.description, "active": true, "metadata": {}}));
        }
        if !self.has(&id) {
            let fields = json!({"product": line.product, "currency": currency, "active": true, "nickname": line.description,
                "unit_amount": unit.is_integer().then(|| number(unit)), "unit_amount_decimal": unit.to_string(),
                "type": if monthly { "recurring" } else { "one_time" },
                "recurring": monthly.then(|| json!({"interval": "month", "interval_count": 1}))});
            self.put(&id, "price", fields);
        }
        id
    }

    /// Tax entries that name their rate by id, as invoices have them.
    pub(super) fn invoice_taxes(&mut self, line: &PricedLine) -> Vec<Value> {
        let Some(tax) = &line.spec.tax else { return Vec::new() };
        let mut entry = line.tax_entry(tax);
        let rate = json!({"tax_rate": self.tax_rate(tax)});
        merge(
            &mut entry,
            json!({"tax_behavior": tax.behavior(), "type": "tax_rate_details", "tax_rate_details": rate}),
        );
        vec![entry]
    }

    /// Tax entries that embed their rate, as Checkout and shipping have them.
    pub(super) fn embedded_taxes(&mut self, line: &PricedLine) -> Vec<Value> {
        let Some(tax) = &line.spec.tax else { return Vec::new() };
        let mut entry = line.tax_entry(tax);
        let rate = self.tax_rate(tax);
        entry["rate"] = self.get(&rate);
        vec![entry]
    }

    pub(super) fn shipping_cost(&mut self, line: &PricedLine) -> Value {
        let rate = self.create("shr", "shipping_rate", json!({"display_name": line.spec.description}));
        json!({"amount_subtotal": line.spec.amount, "amount_tax": line.tax, "amount_total": line.gross,
            "shipping_rate": rate, "+taxes": self.embedded_taxes(line)})
    }

    fn invoice_line(&mut self, line: &PricedLine, currency: &str, billing: Billing, period: &Value) -> Value {
        let spec = line.spec;
        let price = self.price(spec, currency, billing.is_some());
        let unit = if spec.proration { Value::Null } else { self.get(&price)["unit_amount_decimal"].take() };
        let kind = if billing.is_some() { "subscription_item_details" } else { "invoice_item_details" };
        let discount = (spec.discount != 0)
            .then(|| json!({"amount": spec.discount, "discount": "di_exemplo", "type": "discount"}));
        let credit = (spec.billing_credit != 0)
            .then(|| json!({"amount": spec.billing_credit, "type": "credit_balance_transaction"}));
        let quantity = spec.quantity_decimal.clone().unwrap_or_else(|| spec.quantity.to_string());
        json!({"id": self.next_id("il"), "object": "line_item", "amount": spec.amount, "subtotal": spec.amount,
            "currency": currency, "description": (!spec.description.is_empty()).then_some(&spec.description),
            "quantity": spec.quantity, "quantity_decimal": quantity, "metadata": {}, "period": period,
            "discount_amounts": Vec::from_iter(&discount), "pretax_credit_amounts": Vec::from_iter(discount.iter().chain(&credit)),
            "parent": {"type": kind, kind: {"proration": spec.proration, "subscription": billing.map(|(subscription, _)| subscription)}},
            "pricing": {"type": "price_details", "price_details": {"price": price, "product": spec.product}, "unit_amount_decimal": unit},
            "taxes": self.invoice_taxes(line), "+gross": line.gross})
    }

    /// A finalised invoice with no payment attached.
    pub fn finalise_invoice(&mut self, spec: &SaleSpec, billing: Billing) -> String {
        let priced = spec.priced();
        let buyer = &spec.buyer;
        let id = self.next_id("in");
        let (start, end) = billing.map_or((self.now, self.now), |(subscription, _)| self.plans[subscription].period);
        let period = json!({"start": start, "end": end});
        let lines: Vec<_> =
            priced.lines.iter().map(|line| self.invoice_line(line, &spec.currency, billing, &period)).collect();
        let shipping_taxes: Vec<_> = priced.shipping.iter().flat_map(|line| self.invoice_taxes(line)).collect();
        let taxes = total_taxes(lines.iter().flat_map(|line| entries(&line["taxes"])).chain(&shipping_taxes));
        let owed = priced.total - spec.customer_balance;
        let parent = billing.map(|(subscription, _)| {
            json!({"type": "subscription_details", "subscription_details": {"subscription": subscription, "metadata": spec.metadata}})
        });
        let mut fields = json!({"status": "open", "number": format!("EXEMPLO-{}", &id[id.len() - 7..]), "parent": parent,
            "currency": spec.currency, "total": priced.total, "total_excluding_tax": priced.total - priced.tax,
            "subtotal": priced.sum(|line| line.amount), "total_taxes": taxes, "amount_due": owed.max(0), "amount_paid": 0,
            "amount_remaining": owed.max(0), "amount_overpaid": 0, "starting_balance": -spec.customer_balance,
            "ending_balance": owed.min(0), "pre_payment_credit_notes_amount": 0, "post_payment_credit_notes_amount": 0,
            "status_transitions": {"finalized_at": self.now, "paid_at": null}, "attempt_count": 0, "attempted": false});
        let custom_fields = buyer.custom_fields.iter().map(|(name, value)| json!({"name": name, "value": value}));
        let details = json!({"customer": self.customer(buyer), "customer_name": buyer.name, "customer_email": buyer.email,
            "customer_address": buyer.address, "customer_tax_ids": buyer.tax_ids, "customer_tax_exempt": buyer.tax_status(),
            "custom_fields": Vec::from_iter(custom_fields), "effective_at": self.now, "from_invoice": null,
            "metadata": if billing.is_some() { json!({}) } else { json!(spec.metadata) }, "application": spec.application,
            "billing_reason": billing.map_or("manual", |(_, reason)| reason), "description": null,
            "collection_method": "charge_automatically", "automatic_tax": connect::automatic_tax(spec),
            "shipping_details": spec.shipping_details(),
            "hosted_invoice_url": format!("https://invoice.example.com/{id}"),
            "shipping_cost": priced.shipping.as_ref().map(|line| self.shipping_cost(line))});
        merge(&mut fields, details);
        merge(&mut fields, connect::invoice_fields(spec));
        fields["lines"] = list(lines);
        self.put(&id, "invoice", fields);
        id
    }

    /// An open invoice with its default payment, unless nothing is due.
    pub fn open_invoice(&mut self, spec: &SaleSpec, billing: Billing) -> String {
        let id = self.finalise_invoice(spec, billing);
        let invoice = self.get(&id);
        if invoice["amount_due"] != 0 {
            let intent = self.create_intent(spec, as_int(&invoice["amount_due"]), invoice["customer"].as_str());
            self.link_payment(&id, &intent, true);
        }
        id
    }

    fn link_payment(&mut self, invoice: &str, intent: &str, is_default: bool) -> String {
        let paying = self.get(intent);
        let fields = json!({"invoice": invoice, "payment": {"type": "payment_intent", "payment_intent": intent},
            "status": "open", "amount_requested": paying["amount"], "amount_paid": null, "currency": paying["currency"],
            "is_default": is_default, "status_transitions": {"paid_at": null, "canceled_at": null}});
        self.create("inpay", "invoice_payment", fields)
    }

    pub fn open_payment(&self, invoice: &str) -> Option<Value> {
        self.linked("invoice_payment", "invoice", invoice).into_iter().find(|payment| payment["status"] == "open")
    }

    /// Pays `amount`, or else all that remains.
    pub fn pay_invoice(&mut self, id: &str, spec: &SaleSpec, amount: Option<i64>) {
        let invoice = self.get(id);
        let amount = amount.unwrap_or(as_int(&invoice["amount_remaining"]));
        if let Some(payment) = self.open_payment(id).filter(|payment| payment["amount_requested"] == amount) {
            self.collect(as_str(&payment["payment"]["payment_intent"]));
            self.credit_payment(id, as_str(&payment["id"]), amount);
        } else if amount == 0 {
            self.close_invoice(id, true);
        } else {
            let intent = self.create_intent(spec, amount, invoice["customer"].as_str());
            self.collect(&intent);
            self.attach_payment(id, &intent);
        }
    }

    pub fn attach_payment(&mut self, invoice: &str, intent: &str) {
        let payment = self.link_payment(invoice, intent, false);
        self.credit_payment(invoice, &payment, as_int(&self.get(intent)["amount_received"]));
    }

    fn credit_payment(&mut self, id: &str, payment: &str, amount: i64) {
        self.update(
            payment,
            json!({"status": "paid", "amount_paid": amount, "status_transitions": {"paid_at": self.now}}),
        );
        let invoice = self.get(id);
        let paid = as_int(&invoice["amount_paid"]) + amount;
        let remaining = as_int(&invoice["amount_remaining"]) - amount;
        self.update(
            id,
            json!({"amount_paid": paid, "amount_remaining": remaining.max(0), "amount_overpaid": (-remaining).max(0)}),
        );
        self.record("invoice_payment.paid", payment);
        if remaining <= 0 {
            self.close_invoice(id, true);
        }
    }

    pub fn close_invoice(&mut self, id: &str, through_stripe: bool) {
        if let Some(unused) = self.open_payment(id) {
            self.update(as_str(&unused["id"]), json!({"status": "canceled"}));
            self.update(as_str(&unused["payment"]["payment_intent"]), json!({"status": "canceled"}));
        }
        let invoice = self.get(id);
        let transitions = json!({"finalized_at": invoice["status_transitions"]["finalized_at"], "paid_at": self.now});
        let elsewhere = if through_stripe { 0 } else { as_int(&invoice["amount_remaining"]) };
        let paid = json!({"status": "paid", "status_transitions": transitions, "amount_remaining": 0, "attempted": true,
            "amount_paid": as_int(&invoice["amount_paid"]) + elsewhere, "amount_paid_off_stripe": elsewhere});
        self.update(id, paid);
        self.record("invoice.paid", id);
        if through_stripe {
            self.record("invoice.payment_succeeded", id);
        }
        self.recover_subscription(as_str(&invoice["parent"]["subscription_details"]["subscription"]), id);
    }

    /// Voids an open invoice, and opens another in its place.
    pub fn revise_invoice(&mut self, original: &str, spec: &SaleSpec) -> String {
        let id = self.open_invoice(spec, None);
        self.update(&id, json!({"from_invoice": {"action": "revision", "invoice": original}}));
        self.update(original, json!({"status": "void", "latest_revision": id}));
        id
    }
}

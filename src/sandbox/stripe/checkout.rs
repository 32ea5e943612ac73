//! Sales without an invoice: Checkout Sessions, and bare PaymentIntents with or without a tax calculation.

use serde_json::{Value, json};

use super::account::{Account, list};
use super::connect;
use super::pricing::PricedLine;
use super::spec::SaleSpec;
use crate::sandbox::wire::merge;

const CALCULATION_LIFE_SECONDS: i64 = 90 * 24 * 3600;

fn calculation_line(line: &PricedLine) -> Value {
    let tax = line.spec.tax.as_ref();
    let breakdown = tax.map(|tax| {
        let rate = tax.effective_rate();
        let details = (!rate.is_zero()).then(|| json!({"percentage_decimal": format!("{rate:.2}"), "tax_type": tax.kind.as_deref().unwrap_or("vat")}));
        let mut entry = line.tax_entry(tax);
        merge(&mut entry, json!({"jurisdiction": {"country": tax.country, "state": tax.state, "level": "country"}, "tax_rate_details": details}));
        entry
    });
    json!({"object": "tax.calculation_line_item", "amount": line.spec.amount - line.spec.discount - line.spec.billing_credit,
        "amount_tax": line.tax, "quantity": line.spec.quantity, "reference": line.spec.description,
        "product": line.spec.product, "tax_behavior": tax.map_or("exclusive", |tax| tax.behavior()),
        "+tax_breakdown": Vec::from_iter(breakdown)})
}

impl Account {
    fn checkout_line(&mut self, line: &PricedLine, currency: &str, monthly: bool) -> Value {
        let spec = line.spec;
        let discount = line.spec.discount + line.spec.billing_credit;
        let price = self.price(spec, currency, monthly);
        let discounts = (discount != 0).then(|| json!({"amount": discount, "discount": {"id": "di_exemplo"}}));
        json!({"id": self.next_id("li"), "object": "item", "description": spec.description, "quantity": spec.quantity,
            "currency": currency, "price": self.get(&price), "amount_subtotal": spec.amount, "amount_discount": discount,
            "amount_tax": line.tax, "amount_total": line.gross, "+taxes": self.embedded_taxes(line),
            "+discounts": Vec::from_iter(discounts)})
    }

    /// A completed Session, paid and in payment mode unless `overrides` says otherwise.
    pub fn complete_session(&mut self, spec: &SaleSpec, overrides: Value) -> String {
        let priced = spec.priced();
        let buyer = &spec.buyer;
        let monthly = overrides["mode"] == "subscription";
        let lines: Vec<_> = priced.lines.iter().map(|line| self.checkout_line(line, &spec.currency, monthly)).collect();
        let all = priced.lines.iter().chain(&priced.shipping);
        let taxes: Vec<_> = all.flat_map(|line| self.embedded_taxes(line)).collect();
        let custom_fields = buyer.custom_fields.iter().map(|(key, value)| {
            json!({"key": key, "type": "text", "label": {"type": "custom", "custom": key}, "text": {"value": value}})
        });
        let totals = json!({"amount_discount": priced.sum(|line| line.discount + line.billing_credit), "amount_tax": priced.tax,
            "amount_shipping": spec.shipping.as_ref().map_or(0, |line| line.amount), "+breakdown": {"taxes": taxes, "discounts": []}});
        let mut fields = json!({"mode": "payment", "status": "complete", "payment_status": "paid", "currency": spec.currency,
            "amount_subtotal": priced.sum(|line| line.amount), "amount_total": priced.total, "total_details": totals,
            "payment_intent": null, "subscription": null, "invoice": null, "customer": null, "metadata": spec.metadata,
            "invoice_creation": {"enabled": false}, "client_reference_id": spec.client_reference_id,
            "customer_details": {"name": buyer.name, "email": buyer.email, "address": buyer.address,
                "tax_ids": buyer.tax_ids, "tax_exempt": buyer.tax_status()},
            "custom_fields": Vec::from_iter(custom_fields), "managed_payments": {"enabled": spec.managed_payments},
            "collected_information": {"shipping_details": spec.shipping_details()},
            "payment_method_types": [spec.method], "automatic_tax": connect::automatic_tax(spec),
            "shipping_cost": priced.shipping.as_ref().map(|line| self.shipping_cost(line)), "+line_items": list(lines)});
        merge(&mut fields, overrides);
        let id = self.create("cs", "checkout.session", fields);
        self.record("checkout.session.completed", &id);
        id
    }

    pub fn bare_payment(&mut self, spec: &SaleSpec) -> String {
        let id = self.bare_intent(spec);
        self.collect(&id);
        id
    }

    /// A PaymentIntent that nobody has paid yet. It links a calculation if any line has a tax.
    pub(super) fn bare_intent(&mut self, spec: &SaleSpec) -> String {
        let priced = spec.priced();
        let customer = spec.cardholder.is_some().then(|| self.customer(&spec.buyer));
        let id = self.create_intent(spec, priced.total, customer.as_deref());
        let description = spec.lines.first().map(|line| &line.description).filter(|text| !text.is_empty());
        self.update(&id, json!({"description": description, "metadata": spec.metadata}));
        if spec.lines.iter().any(|line| line.tax.is_some()) {
            let mut lines: Vec<_> = priced.lines.iter().map(calculation_line).collect();
            for line in &mut lines {
                line["id"] = self.next_id("tax_li").into();
            }
            let fields = json!({"currency": spec.currency, "amount_total": priced.total,
                "expires_at": self.now + CALCULATION_LIFE_SECONDS, "+line_items": list(lines),
                "customer_details": {"address": spec.buyer.address, "tax_ids": spec.buyer.tax_ids},
                "shipping_cost": priced.shipping.as_ref().map(calculation_line)});
            let calculation = self.create("taxcalc", "tax.calculation", fields);
            self.update(&id, json!({"hooks": {"inputs": {"tax": {"calculation": calculation}}}}));
        }
        id
    }
}

//! Stripe's own credit notes.

use serde_json::{Value, json};

use super::account::{Account, as_int, list};
use super::invoices::{entries, total_taxes};
use super::pricing::share;
use super::spec::{LineSpec, SaleSpec};
use crate::sandbox::wire::merge;

/// One part of a credit note.
#[derive(Clone, Debug)]
pub enum CreditSpec {
    /// The index of a line of the invoice, and the gross amount to credit.
    Line(usize, i64),
    /// All of the shipping.
    Shipping,
    /// A line that the invoice does not have.
    Custom(Box<LineSpec>),
}

impl CreditSpec {
    pub fn custom(line: LineSpec) -> Self {
        Self::Custom(Box::new(line))
    }
}

impl Account {
    pub fn credit_note(&mut self, id: &str, parts: &[CreditSpec]) -> String {
        let invoice = self.get(id);
        let mut lines = Vec::new();
        let mut shipping = Value::Null;
        for part in parts {
            match part {
                CreditSpec::Line(at, gross) => lines.push(self.credited_line(&invoice["lines"]["data"][at], *gross)),
                CreditSpec::Custom(spec) => lines.push(self.custom_line(spec)),
                CreditSpec::Shipping => shipping = invoice["shipping_cost"].clone(),
            }
        }
        let total = lines.iter().map(|line| as_int(&line["+gross"])).sum::<i64>() + as_int(&shipping["amount_total"]);
        let (kind, before, after) =
            if invoice["status"] == "open" { ("pre_payment", total, 0) } else { ("post_payment", 0, total) };
        let fields = json!({"invoice": id, "customer": invoice["customer"], "currency": invoice["currency"], "type": kind,
            "status": "issued", "amount": total, "total": total, "pre_payment_amount": before, "post_payment_amount": after,
            "total_taxes": total_taxes(lines.iter().flat_map(|line| entries(&line["taxes"]))), "lines": list(lines.clone()),
            "refunds": [], "out_of_band_amount": after, "shipping_cost": shipping, "reason": null});
        let sum = format!("{kind}_credit_notes_amount");
        let lowered = |field: &str| as_int(&invoice[field]) - before;
        self.update(id, json!({&sum: as_int(&invoice[&sum]) + total, "amount_due": lowered("amount_due"), "amount_remaining": lowered("amount_remaining")}));
        self.create("cn", "credit_note", fields)
    }

    /// All of the note goes back through this refund.
    pub fn link_refund(&mut self, note: &str, refund: &str) {
        let entry = json!({"type": "refund", "refund": refund, "amount_refunded": self.get(note)["total"]});
        self.update(note, json!({"refunds": [entry], "out_of_band_amount": null}));
    }

    fn credited_line(&mut self, line: &Value, gross: i64) -> Value {
        let mut taxes = line["taxes"].clone();
        let mut amount = gross;
        if let Some(tax) = taxes.get_mut(0) {
            let part = share(as_int(&tax["amount"]), gross, as_int(&line["+gross"]));
            amount -= if tax["tax_behavior"] == "exclusive" { part } else { 0 };
            merge(tax, json!({"amount": part, "taxable_amount": gross - part}));
        }
        json!({"id": self.next_id("cnli"), "object": "credit_note_line_item", "type": "invoice_line_item",
            "invoice_line_item": line["id"], "description": line["description"], "amount": amount, "quantity": null,
            "discount_amount": 0, "discount_amounts": [], "pretax_credit_amounts": [], "taxes": taxes, "+gross": gross})
    }

    fn custom_line(&mut self, spec: &LineSpec) -> Value {
        let sale = SaleSpec::of([spec.clone()]);
        let line = sale.priced().lines.remove(0);
        json!({"id": self.next_id("cnli"), "object": "credit_note_line_item", "type": "custom_line_item",
            "description": spec.description, "amount": spec.amount, "quantity": 1, "discount_amount": 0,
            "discount_amounts": [], "pretax_credit_amounts": [], "taxes": self.invoice_taxes(&line), "+gross": line.gross})
    }
}

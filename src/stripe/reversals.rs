//! Refunds, disputes, and Stripe's own credit notes, which are not Portuguese ones.

use jiff::Timestamp;
use serde_json::Value;

use super::{Result, Stripe, cents, id_of, invoice, items, required, time};
use crate::fiscal::{Cents, Reversal};
use crate::net::text;

pub struct CreditNote {
    pub id: String,
    pub created_at: Timestamp,
    /// Each refund, with the amount of it that this note covers.
    pub refunds: Vec<(String, Cents)>,
    /// What it credits after the payment. Nothing once it is void.
    pub after_payment: Cents,
    /// The gross that it takes from each line of the invoice, by the line's id.
    pub split: Vec<(String, Cents)>,
}

fn reversal(object: &Value) -> Result<Reversal> {
    Ok(Reversal {
        id: required(text(&object["id"]), "id")?,
        payment: required(id_of(&object["payment_intent"]).or_else(|| id_of(&object["charge"])), "payment")?,
        amount: required(object["amount"].as_i64().map(Cents), "amount")?,
        currency: required(text(&object["currency"]), "currency")?,
        status: required(text(&object["status"]), "status")?,
        created_at: required(time(&object["created"]), "time")?,
    })
}

impl Stripe {
    pub fn refunds_of(&self, charge: &str) -> Result<Vec<Reversal>> {
        self.list(&["refunds"], &[("charge", charge)])?.iter().rev().map(reversal).collect()
    }

    pub fn refund(&self, id: &str) -> Result<Reversal> {
        reversal(&self.get(&["refunds", id], &[])?)
    }

    pub fn dispute(&self, id: &str) -> Result<Reversal> {
        reversal(&self.get(&["disputes", id], &[])?)
    }

    pub fn credit_notes_of(&self, invoice: &str) -> Result<Vec<CreditNote>> {
        self.list(&["credit_notes"], &[("invoice", invoice)])?.iter().map(|note| self.credit_note(note)).collect()
    }

    fn credit_note(&self, note: &Value) -> Result<CreditNote> {
        let id = required(text(&note["id"]), "id")?;
        let refund = |entry: &Value| Some((id_of(&entry["refund"])?, cents(&entry["amount_refunded"])));
        let part =
            |line: &Value| (text(&line["invoice_line_item"]).unwrap_or_default(), invoice::gross(line, &line["taxes"]));
        Ok(CreditNote {
            created_at: required(time(&note["created"]), "time")?,
            refunds: items(&note["refunds"]).iter().filter_map(refund).collect(),
            after_payment: if note["status"] == "void" { Cents::ZERO } else { cents(&note["post_payment_amount"]) },
            split: self.whole(&note["lines"], &["credit_notes", &id, "lines"])?.iter().map(part).collect(),
            id,
        })
    }
}

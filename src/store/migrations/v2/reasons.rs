//! From format 1's reasons, a code with display arguments, to typed ones.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
pub struct ReasonV1 {
    code: String,
    #[serde(default)]
    args: BTreeMap<String, String>,
    #[serde(default)]
    lines: Vec<usize>,
}

impl ReasonV1 {
    /// A dash stood for an absent value.
    fn arg(&self, name: &str) -> Option<&str> {
        self.args.get(name).map(String::as_str).filter(|value| !["", "-"].contains(value))
    }

    pub fn to_skip_reason(&self) -> Value {
        match self.code.as_str() {
            "excluded" if self.arg("by") == Some("rule") => json!("excluded_by_rule"),
            "excluded" => json!("excluded_by_person"),
            "superseded" => json!({ "superseded": { "sale": self.arg("sale") } }),
            code => json!(code),
        }
    }

    pub fn to_reason(&self) -> Result<Value> {
        let lines = &self.lines;
        let fields = match self.code.as_str() {
            "payment_conflict" => json!({ "sale": self.arg("sale") }),
            "maybe_invoiced_elsewhere" => json!({ "doubt": self.arg("why") }),
            "paid_differs" => json!({ "settlement": self.arg("settlement") }),
            "negative_amount" | "description_missing" => json!({ "lines": lines }),
            "amounts_inconsistent" => json!({ "check": self.arg("check"), "lines": lines }),
            "tax_missing" => json!({ "product": self.arg("product"), "lines": lines }),
            "tax_unmapped" => {
                let condition =
                    BTreeMap::from(["rate", "country", "state", "reason"].map(|name| (name, self.arg(name))));
                json!({ "condition": condition, "lines": lines })
            }
            "tax_mapping_invalid" => {
                json!({ "provider_tax": self.arg("provider_tax").filter(|id| *id != "exempt"), "lines": lines })
            }
            "exemptions_mixed" => json!({ "codes": Vec::from_iter(self.arg("codes").unwrap_or_default().split(", ")) }),
            "series_missing" => {
                let year: i16 = self.arg("year").context("a missing series has no year")?.parse()?;
                json!({ "year": year, "kind": self.arg("kind"), "series": self.arg("series") })
            }
            "exchange_rate_missing" => json!({ "currency": self.arg("currency") }),
            "tax_id_missing" | "country_missing" => json!({ "exemption": self.arg("exemption") }),
            "provider_mismatch" => return Ok(self.to_mismatch()),
            "outcome_unknown" => return Ok(self.to_unknown_outcome()),
            code => return Ok(json!(code)),
        };
        Ok(json!({ self.code.as_str(): fields }))
    }

    fn to_mismatch(&self) -> Value {
        let document = self.arg("document").unwrap_or_default();
        match self.arg("what") {
            Some("receipt") => json!({ "receipt_mismatch": { "document": document } }),
            Some("credit") => json!({ "credited_by_hand": { "document": document } }),
            what if document == "draft" => json!({ "draft_mismatch": { "what": what } }),
            what => json!({ "issued_mismatch": { "what": what, "document": document } }),
        }
    }

    fn to_unknown_outcome(&self) -> Value {
        json!(match self.arg("step") {
            Some("receipt") => "receipt_unknown",
            Some("email") => "email_unknown",
            Some("account") => "account_changed",
            _ => "decision_lost",
        })
    }
}

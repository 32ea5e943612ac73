//! Descriptions of the buyers of sales to make.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BuyerSpec {
    pub(super) name: Option<String>,
    pub(super) email: Option<String>,
    pub(super) address: Value,
    pub(super) tax_ids: Vec<Value>,
    #[serde(default)]
    pub(super) custom_fields: Vec<(String, String)>,
    pub(super) tax_exempt: Option<String>,
    #[serde(default)]
    pub(super) verification: Option<(String, Timestamp)>,
}

impl BuyerSpec {
    /// Someone in Lisbon with no tax id. The same name and e-mail are the same Stripe customer.
    pub fn new(name: &str) -> Self {
        let mailbox = name.to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "");
        let buyer = Self { name: Some(name.into()), ..Self::default() }.email(&format!("{mailbox}@example.com"));
        buyer.address("PT", "1000-001", "Lisboa")
    }

    /// Someone of whom Stripe knows nothing.
    pub fn anonymous() -> Self {
        Self::default()
    }

    pub fn email(self, email: &str) -> Self {
        Self { email: Some(email.into()), ..self }
    }

    pub fn address(self, country: &str, postal_code: &str, city: &str) -> Self {
        let address = json!({"line1": "Rua Inventada 1", "line2": null, "postal_code": postal_code, "city": city,
            "state": null, "country": country});
        Self { address, ..self }
    }

    /// A Stripe tax id, such as `("eu_vat", "PT123456789")`.
    pub fn tax_id(mut self, kind: &str, value: &str) -> Self {
        self.tax_ids.push(json!({"type": kind, "value": value}));
        self
    }

    /// What Stripe's check said when the tax id was added: `verified`, `unverified`, `pending` or `unavailable`.
    pub fn verification(self, status: &str, added_at: Timestamp) -> Self {
        Self { verification: Some((status.into(), added_at)), ..self }
    }

    /// Only a Customer's own tax ids show the check.
    pub(super) fn checked_tax_ids(&self) -> Vec<Value> {
        let mut ids = self.tax_ids.clone();
        let Some((status, added_at)) = &self.verification else { return ids };
        for id in &mut ids {
            id["created"] = json!(added_at.as_second());
            id["verification"] = json!({"status": status, "verified_name": null, "verified_address": null});
        }
        ids
    }

    /// A custom field of the Checkout Session or the invoice, such as `("nif", "123 456 789")`.
    pub fn custom_field(mut self, key: &str, value: &str) -> Self {
        self.custom_fields.push((key.into(), value.into()));
        self
    }

    /// All that a card form usually collects of an address.
    pub fn only_country(self, country: &str) -> Self {
        Self { address: json!({"line1": null, "postal_code": null, "city": null, "country": country}), ..self }
    }

    /// `exempt` or `reverse`. Manual rates then charge nothing, and an inclusive one is taken out of the price.
    pub fn tax_exempt(self, status: &str) -> Self {
        Self { tax_exempt: Some(status.into()), ..self }
    }

    pub(super) fn tax_status(&self) -> &str {
        self.tax_exempt.as_deref().unwrap_or("none")
    }
}

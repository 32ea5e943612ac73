//! A Checkout Session and its line items.

use serde::Deserialize;

use super::customer::{Address, CustomField, Shipping, TaxExempt, TaxId};
use super::fields::{not_blank, or_default};
use super::objects::identified;
use super::subscription::Price;
use super::tax::{AutomaticTax, ShippingCost, TaxAmount};
use super::{Expandable, Feature, Metadata, Reference, Text};
use crate::fiscal::Cents;

#[derive(Deserialize)]
pub struct Session {
    #[serde(deserialize_with = "not_blank")]
    pub id: String,
    /// Null in a Session that takes no payment.
    pub amount_total: Option<Cents>,
    pub total_details: Option<TotalDetails>,
    pub shipping_cost: Option<ShippingCost>,
    #[serde(default, deserialize_with = "or_default")]
    pub automatic_tax: AutomaticTax,
    pub payment_intent: Option<Reference>,
    pub invoice: Option<Reference>,
    pub subscription: Option<Reference>,
    pub client_reference_id: Text,
    #[serde(default, deserialize_with = "or_default")]
    pub invoice_creation: Feature,
    #[serde(default, deserialize_with = "or_default")]
    pub managed_payments: Feature,
    #[serde(default, deserialize_with = "or_default")]
    pub customer_details: CustomerDetails,
    #[serde(default, deserialize_with = "or_default")]
    pub collected_information: CollectedInformation,
    #[serde(default, deserialize_with = "or_default")]
    pub custom_fields: Vec<CustomField>,
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: Metadata,
}

#[derive(Deserialize)]
pub struct TotalDetails {
    pub amount_tax: Cents,
}

#[derive(Default, Deserialize)]
pub struct CustomerDetails {
    pub business_name: Text,
    pub name: Text,
    pub individual_name: Text,
    pub email: Text,
    #[serde(default, deserialize_with = "or_default")]
    pub address: Address,
    #[serde(default, deserialize_with = "or_default")]
    pub tax_ids: Vec<TaxId>,
    pub tax_exempt: Option<TaxExempt>,
}

#[derive(Default, Deserialize)]
pub struct CollectedInformation {
    #[serde(default, deserialize_with = "or_default")]
    pub shipping_details: Shipping,
    pub business_name: Text,
    pub individual_name: Text,
}

#[derive(Deserialize)]
pub struct LineItem {
    pub id: String,
    pub description: Text,
    pub quantity: Option<i64>,
    /// After discounts, with tax.
    pub amount_total: Cents,
    #[serde(default, deserialize_with = "or_default")]
    pub taxes: Vec<TaxAmount>,
    pub price: Option<Expandable<Price>>,
}

identified!(Session, LineItem);

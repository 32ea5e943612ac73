//! An invoice, its lines and its payments.

use jiff::Timestamp;
use serde::Deserialize;

use super::customer::{Address, CustomField, Customer, Shipping, TaxExempt, TaxId};
use super::fields::{Number, if_present, not_blank, or_default, seconds};
use super::objects::identified;
use super::payment::PaymentIntent;
use super::tax::{AutomaticTax, ShippingCost, TaxAmount};
use super::{AccountRole, Amount, Expandable, Feature, List, Metadata, Reference, Text};
use crate::fiscal::Cents;

#[derive(Deserialize)]
pub struct Invoice {
    pub id: String,
    pub number: Text,
    #[serde(default, deserialize_with = "or_default")]
    pub livemode: bool,
    #[serde(default, with = "seconds::optional")]
    pub created: Option<Timestamp>,
    pub status: Option<InvoiceStatus>,
    #[serde(default, deserialize_with = "or_default")]
    pub status_transitions: StatusTransitions,
    /// The date of issue that it prints, which the seller can set.
    #[serde(default, with = "seconds::optional")]
    pub effective_at: Option<Timestamp>,
    /// The invoice that this one revises.
    pub from_invoice: Option<FromInvoice>,
    pub billing_reason: Option<BillingReason>,
    pub collection_method: Option<CollectionMethod>,
    #[serde(default, with = "seconds::optional")]
    pub due_date: Option<Timestamp>,
    pub attempt_count: Option<i64>,
    pub hosted_invoice_url: Text,
    #[serde(default, deserialize_with = "or_default")]
    pub parent: Parent,
    pub application: Option<Reference>,
    pub on_behalf_of: Option<Reference>,
    #[serde(default, deserialize_with = "or_default")]
    pub issuer: AccountRole,
    #[serde(default, deserialize_with = "or_default")]
    pub managed_payments: Feature,
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: Metadata,

    #[serde(deserialize_with = "not_blank")]
    pub currency: String,
    pub total: Cents,
    pub amount_due: Cents,
    pub amount_remaining: Cents,
    pub amount_overpaid: Cents,
    pub pre_payment_credit_notes_amount: Cents,
    /// Stripe may leave it out.
    pub amount_paid_off_stripe: Option<Cents>,
    #[serde(default, deserialize_with = "if_present")]
    total_taxes: Option<Vec<Amount>>,
    /// The former name of `total_taxes`.
    #[serde(default, deserialize_with = "or_default")]
    total_tax_amounts: Vec<Amount>,
    #[serde(default, deserialize_with = "or_default")]
    pub automatic_tax: AutomaticTax,
    pub shipping_cost: Option<ShippingCost>,
    #[serde(default, deserialize_with = "or_default")]
    pub shipping_details: Shipping,
    #[serde(default, deserialize_with = "or_default")]
    pub customer_shipping: Shipping,
    pub lines: Option<List<InvoiceLine>>,

    pub customer: Option<Expandable<Customer>>,
    pub customer_account: Option<Reference>,
    pub customer_name: Text,
    pub customer_email: Text,
    #[serde(default, deserialize_with = "or_default")]
    pub customer_address: Address,
    #[serde(default, deserialize_with = "or_default")]
    pub customer_tax_ids: Vec<TaxId>,
    pub customer_tax_exempt: Option<TaxExempt>,
    #[serde(default, deserialize_with = "or_default")]
    pub custom_fields: Vec<CustomField>,
}

impl Invoice {
    /// Stripe can send them under both names. They are never added together.
    pub fn total_taxes(&self) -> &[Amount] {
        self.total_taxes.as_ref().unwrap_or(&self.total_tax_amounts)
    }
}

#[derive(Deserialize)]
pub struct FromInvoice {
    pub invoice: Option<Reference>,
}

/// An entry of the account's list of invoices, which is read only for which ones exist.
#[derive(Deserialize)]
pub struct ListedInvoice {
    #[serde(deserialize_with = "not_blank")]
    pub id: String,
    #[serde(with = "seconds::required")]
    pub created: Timestamp,
    pub collection_method: Option<CollectionMethod>,
    #[serde(default, deserialize_with = "or_default")]
    pub status_transitions: StatusTransitions,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CollectionMethod {
    SendInvoice,
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InvoiceStatus {
    Draft,
    Open,
    Paid,
    Uncollectible,
    Void,
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BillingReason {
    SubscriptionCreate,
    SubscriptionCycle,
    SubscriptionThreshold,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
pub struct StatusTransitions {
    #[serde(default, with = "seconds::optional")]
    pub finalized_at: Option<Timestamp>,
    #[serde(default, with = "seconds::optional")]
    pub paid_at: Option<Timestamp>,
    #[serde(default, with = "seconds::optional")]
    pub voided_at: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
pub struct Parent {
    #[serde(default, deserialize_with = "or_default")]
    pub subscription_details: SubscriptionDetails,
}

#[derive(Default, Deserialize)]
pub struct SubscriptionDetails {
    pub subscription: Option<Reference>,
    pub application: Option<Reference>,
    #[serde(default, deserialize_with = "or_default")]
    pub managed_payments: Feature,
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: Metadata,
}

#[derive(Deserialize)]
pub struct InvoiceLine {
    pub id: String,
    pub description: Text,
    /// Only the whole part of `quantity_decimal`.
    pub quantity: Option<i64>,
    pub quantity_decimal: Option<Number>,
    /// Before discounts, and with tax only if that is inclusive.
    pub amount: Cents,
    #[serde(default, deserialize_with = "or_default")]
    pub discount_amounts: Vec<Amount>,
    #[serde(default, deserialize_with = "or_default")]
    pub pretax_credit_amounts: Vec<PretaxCredit>,
    #[serde(default, deserialize_with = "if_present")]
    taxes: Option<Vec<TaxAmount>>,
    /// The former name of `taxes`.
    #[serde(default, deserialize_with = "or_default")]
    tax_amounts: Vec<TaxAmount>,
    #[serde(default, deserialize_with = "or_default")]
    pub pricing: Pricing,
    #[serde(default, deserialize_with = "or_default")]
    pub parent: LineParent,
    #[serde(default, deserialize_with = "or_default")]
    pub period: LinePeriod,
}

#[derive(Default, Deserialize)]
pub struct LineParent {
    subscription_item_details: Option<LineOrigin>,
    invoice_item_details: Option<LineOrigin>,
}

#[derive(Deserialize)]
struct LineOrigin {
    #[serde(default, deserialize_with = "or_default")]
    proration: bool,
}

impl LineParent {
    /// A proration may come as an invoice item.
    pub fn is_subscription(&self) -> bool {
        self.subscription_item_details.is_some()
            || self.invoice_item_details.as_ref().is_some_and(|item| item.proration)
    }
}

#[derive(Default, Deserialize)]
pub struct LinePeriod {
    #[serde(default, with = "seconds::optional")]
    pub start: Option<Timestamp>,
    #[serde(default, with = "seconds::optional")]
    pub end: Option<Timestamp>,
}

impl InvoiceLine {
    /// Stripe can send them under both names. They are never added together.
    pub fn taxes(&self) -> &[TaxAmount] {
        self.taxes.as_ref().unwrap_or(&self.tax_amounts)
    }
}

#[derive(Deserialize)]
pub struct PretaxCredit {
    #[serde(rename = "type")]
    pub kind: Option<PretaxCreditKind>,
    pub amount: Cents,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PretaxCreditKind {
    Discount,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
pub struct Pricing {
    #[serde(default, deserialize_with = "or_default")]
    pub price_details: PriceDetails,
}

#[derive(Default, Deserialize)]
pub struct PriceDetails {
    pub product: Option<Reference>,
}

/// Links an invoice to one of its payments.
#[derive(Deserialize)]
pub struct InvoicePayment {
    pub id: String,
    pub invoice: Option<Reference>,
    pub status: Option<InvoicePaymentStatus>,
    #[serde(default, deserialize_with = "or_default")]
    pub status_transitions: StatusTransitions,
    #[serde(default, deserialize_with = "or_default")]
    pub is_default: bool,
    /// Null until it is paid.
    pub amount_paid: Option<Cents>,
    #[serde(default, deserialize_with = "or_default")]
    pub payment: LinkedPayment,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InvoicePaymentStatus {
    Open,
    Paid,
    Canceled,
    #[serde(other)]
    Other,
}

/// Has neither field for a payment that was only recorded in Stripe.
#[derive(Default, Deserialize)]
pub struct LinkedPayment {
    pub payment_intent: Option<Expandable<PaymentIntent>>,
    pub charge: Option<Reference>,
}

identified!(Invoice, ListedInvoice, InvoiceLine, InvoicePayment);

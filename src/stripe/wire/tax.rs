//! Tax rates, the tax on a line or on shipping, and Stripe Tax calculations.

use serde::Deserialize;

use super::customer::{Address, TaxId};
use super::fields::{Number, or_default};
use super::objects::identified;
use super::{AccountRole, AnyObject, Expandable, Reference, Text};
use crate::fiscal::Cents;

#[derive(Deserialize)]
pub struct TaxRate {
    pub id: Text,
    pub percentage: Number,
    pub effective_percentage: Option<Number>,
    pub country: Text,
    pub state: Text,
    /// Such as `vat` or `tourism_tax`. A manual rate may have none.
    pub tax_type: Text,
    pub flat_amount: Option<AnyObject>,
}

/// One tax on a line of an invoice or of a credit note, on a Checkout item, or on shipping.
#[derive(Deserialize)]
pub struct TaxAmount {
    pub amount: Cents,
    pub taxability_reason: Text,
    tax_behavior: Option<TaxBehavior>,
    /// The former way to give `tax_behavior`.
    #[serde(default, deserialize_with = "or_default")]
    inclusive: bool,
    /// Where an invoice gives the rate.
    #[serde(default, deserialize_with = "or_default")]
    tax_rate_details: TaxRateDetails,
    /// Where Checkout and shipping give it.
    rate: Option<Expandable<TaxRate>>,
    /// Where an invoice gave it formerly.
    tax_rate: Option<Expandable<TaxRate>>,
}

impl TaxAmount {
    pub fn is_inclusive(&self) -> bool {
        self.tax_behavior == Some(TaxBehavior::Inclusive) || self.inclusive
    }

    pub fn rate(&self) -> Option<&Expandable<TaxRate>> {
        self.tax_rate_details.tax_rate.as_ref().or(self.rate.as_ref()).or(self.tax_rate.as_ref())
    }
}

#[derive(Default, Deserialize)]
struct TaxRateDetails {
    tax_rate: Option<Expandable<TaxRate>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaxBehavior {
    Inclusive,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
pub struct AutomaticTax {
    #[serde(default, deserialize_with = "or_default")]
    pub enabled: bool,
    /// Why Stripe switched it off by itself.
    pub disabled_reason: Text,
    #[serde(default, deserialize_with = "or_default")]
    pub liability: AccountRole,
}

impl AutomaticTax {
    /// The seller asked Stripe to work out the tax, whether or not it did.
    pub fn was_wanted(&self) -> bool {
        self.enabled || self.disabled_reason.as_str().is_some()
    }
}

/// A subscription that is read only for the state of Stripe Tax.
#[derive(Deserialize)]
pub struct WithAutomaticTax {
    #[serde(default, deserialize_with = "or_default")]
    pub automatic_tax: AutomaticTax,
}

#[derive(Deserialize)]
pub struct ShippingCost {
    pub amount_total: Cents,
    /// Only when expanded.
    #[serde(default, deserialize_with = "or_default")]
    pub taxes: Vec<TaxAmount>,
}

/// An invoice, a Checkout Session or a credit note that was read again for its shipping's taxes.
#[derive(Deserialize)]
pub struct WithShipping {
    pub shipping_cost: ShippingCost,
}

/// Links a PaymentIntent to its calculation.
#[derive(Deserialize)]
pub struct Association {
    pub calculation: Option<Reference>,
}

#[derive(Deserialize)]
pub struct Calculation {
    pub shipping_cost: Option<CalculatedShipping>,
    #[serde(default, deserialize_with = "or_default")]
    pub customer_details: CalculatedCustomer,
}

#[derive(Default, Deserialize)]
pub struct CalculatedCustomer {
    #[serde(default, deserialize_with = "or_default")]
    pub address: Address,
    pub address_source: Option<AddressSource>,
    #[serde(default, deserialize_with = "or_default")]
    pub tax_ids: Vec<TaxId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AddressSource {
    Shipping,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct CalculatedShipping {
    /// With tax only if that is inclusive.
    pub amount: Cents,
    pub amount_tax: Cents,
    pub tax_behavior: Option<TaxBehavior>,
    #[serde(default, deserialize_with = "or_default")]
    pub tax_breakdown: Vec<CalculatedTax>,
}

#[derive(Deserialize)]
pub struct CalculatedLine {
    pub id: String,
    pub reference: Text,
    pub quantity: Option<i64>,
    pub product: Option<Reference>,
    /// With tax only if that is inclusive.
    pub amount: Cents,
    pub amount_tax: Cents,
    pub tax_behavior: Option<TaxBehavior>,
    #[serde(default, deserialize_with = "or_default")]
    pub tax_breakdown: Vec<CalculatedTax>,
}

identified!(CalculatedLine);

#[derive(Deserialize)]
pub struct CalculatedTax {
    pub amount: Cents,
    pub taxability_reason: Text,
    #[serde(default, deserialize_with = "or_default")]
    pub jurisdiction: Jurisdiction,
    /// Null where no tax is imposed.
    pub tax_rate_details: Option<CalculatedRate>,
}

#[derive(Default, Deserialize)]
pub struct Jurisdiction {
    pub country: Text,
    pub state: Text,
}

#[derive(Deserialize)]
pub struct CalculatedRate {
    pub percentage_decimal: Number,
    pub tax_type: Text,
}

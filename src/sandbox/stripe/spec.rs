//! Descriptions of sales to make. Amounts are in minor units.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::buyer_spec::BuyerSpec;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaxSpec {
    pub(super) id: Option<String>,
    pub(super) rate: Decimal,
    pub(super) country: Option<String>,
    pub(super) state: Option<String>,
    pub(super) inclusive: bool,
    pub(super) reason: String,
    /// Stripe's `tax_type`, when it is not VAT.
    pub(super) kind: Option<String>,
    pub(super) flat_amount: Option<i64>,
    /// The average of the basket's rates, which Stripe Tax applies to shipping.
    pub(super) weighted_rate: Option<Decimal>,
}

impl TaxSpec {
    /// An exclusive rate such as `("23", "PT")`. An empty country is a manual rate with none.
    pub fn new(rate: &str, country: &str) -> Self {
        let rate = rate.parse().expect("a rate is a number");
        let country = (!country.is_empty()).then(|| country.into());
        Self {
            id: None,
            rate,
            country,
            state: None,
            inclusive: false,
            reason: "standard_rated".into(),
            kind: None,
            flat_amount: None,
            weighted_rate: None,
        }
    }

    pub fn id(self, id: &str) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    pub fn state(self, state: &str) -> Self {
        Self { state: Some(state.into()), ..self }
    }

    pub fn inclusive(self) -> Self {
        Self { inclusive: true, ..self }
    }

    /// Stripe's `taxability_reason`. One such as `reverse_charge` keeps the rate as a label and charges nothing.
    pub fn reason(self, reason: &str) -> Self {
        Self { reason: reason.into(), ..self }
    }

    /// A tax other than VAT, such as `tourism_tax`.
    pub fn kind(self, kind: &str) -> Self {
        Self { kind: Some(kind.into()), ..self }
    }

    /// A fixed amount in place of a percentage.
    pub fn flat(self, amount: i64) -> Self {
        Self { rate: Decimal::ZERO, flat_amount: Some(amount), ..self }
    }

    /// Charges this average of the basket's rates, and keeps its own rate as a label.
    pub fn weighted(self, rate: &str) -> Self {
        Self { weighted_rate: Some(rate.parse().expect("a rate is a number")), ..self.reason("proportionally_rated") }
    }

    pub(super) fn effective_rate(&self) -> Decimal {
        if let Some(rate) = self.weighted_rate {
            return rate;
        }
        let charged = ["standard_rated", "reduced_rated", "not_available"].contains(&self.reason.as_str());
        if charged { self.rate } else { Decimal::ZERO }
    }

    pub(super) fn rate_id(&self) -> String {
        self.id.clone().unwrap_or_else(|| {
            let place = [&self.country, &self.state].map(|part| part.as_deref().unwrap_or_default()).concat();
            let kind = self.kind.as_deref().unwrap_or_default();
            format!("txr_{place}{kind}_{}_{}_{}", self.rate, self.effective_rate(), self.behavior()).replace('.', "p")
        })
    }

    pub(super) fn behavior(&self) -> &'static str {
        if self.inclusive { "inclusive" } else { "exclusive" }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LineSpec {
    pub(super) description: String,
    pub(super) amount: i64,
    pub(super) quantity: i64,
    pub(super) quantity_decimal: Option<String>,
    pub(super) discount: i64,
    pub(super) billing_credit: i64,
    pub(super) proration: bool,
    pub(super) product: String,
    pub(super) tax: Option<TaxSpec>,
}

impl LineSpec {
    /// `amount` is for the whole quantity, before discounts. Portugal's 23% goes on top unless `tax` says otherwise.
    pub fn new(description: &str, amount: i64) -> Self {
        let description = description.into();
        let product = "prod_exemplo".into();
        let tax = Some(TaxSpec::new("23", "PT"));
        Self {
            description,
            amount,
            quantity: 1,
            quantity_decimal: None,
            discount: 0,
            billing_credit: 0,
            proration: false,
            product,
            tax,
        }
    }

    pub fn quantity(self, quantity: i64) -> Self {
        Self { quantity, ..self }
    }

    /// A quantity such as `2.5`, of which an invoice's `quantity` shows only the whole part.
    pub fn quantity_decimal(self, quantity: &str) -> Self {
        let whole = quantity.split('.').next().and_then(|whole| whole.parse().ok());
        Self { quantity: whole.expect("a quantity is a number"), quantity_decimal: Some(quantity.into()), ..self }
    }

    pub fn discount(self, discount: i64) -> Self {
        Self { discount, ..self }
    }

    pub fn billing_credit(self, billing_credit: i64) -> Self {
        Self { billing_credit, ..self }
    }

    pub fn proration(self) -> Self {
        Self { proration: true, ..self }
    }

    pub fn product(self, product: &str) -> Self {
        Self { product: product.into(), ..self }
    }

    pub fn tax(self, tax: TaxSpec) -> Self {
        Self { tax: Some(tax), ..self }
    }

    /// No tax data at all, which is not 0%.
    pub fn untaxed(self) -> Self {
        Self { tax: None, ..self }
    }
}

/// How a Connect platform's payment involves another account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ConnectCharge {
    /// Made on this account, with a fee for the platform.
    Direct,
    Destination,
    OnBehalfOf,
    /// Transfers to other accounts follow by themselves.
    Separate,
    /// The other account issues the invoice.
    Issuer,
    /// The other account is liable for the tax.
    TaxLiability,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SaleSpec {
    pub(super) lines: Vec<LineSpec>,
    pub(super) shipping: Option<LineSpec>,
    pub(super) shipped_to: Option<String>,
    pub(super) sums_first: bool,
    pub(super) buyer: BuyerSpec,
    pub(super) currency: String,
    pub(super) method: String,
    pub(super) customer_balance: i64,
    pub(super) metadata: BTreeMap<String, String>,
    pub(super) application: Option<String>,
    pub(super) managed_payments: bool,
    pub(super) client_reference_id: Option<String>,
    pub(super) time: Option<Timestamp>,
    pub(super) cardholder: Option<BuyerSpec>,
    pub(super) tip: Option<i64>,
    pub(super) declared_tax: Option<i64>,
    pub(super) automatic_tax: Option<Value>,
    pub(super) connect: Option<ConnectCharge>,
}

impl Default for SaleSpec {
    fn default() -> Self {
        Self::of([LineSpec::new("Plano mensal", 1000)])
    }
}

impl SaleSpec {
    /// Rita Exemplo, NIF 123456789, pays 10.00 plus 23% by card.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same buyer, with these lines.
    pub fn of(lines: impl IntoIterator<Item = LineSpec>) -> Self {
        Self {
            lines: lines.into_iter().collect(),
            shipping: None,
            shipped_to: None,
            sums_first: false,
            buyer: BuyerSpec::new("Rita Exemplo").email("rita@example.com").tax_id("eu_vat", "PT123456789"),
            currency: "eur".into(),
            method: "card".into(),
            customer_balance: 0,
            metadata: BTreeMap::new(),
            application: None,
            managed_payments: false,
            client_reference_id: None,
            time: None,
            cardholder: None,
            tip: None,
            declared_tax: None,
            automatic_tax: None,
            connect: None,
        }
    }

    pub fn shipping(self, shipping: LineSpec) -> Self {
        Self { shipping: Some(shipping), ..self }
    }

    /// Gives it a shipping address in this country.
    pub fn shipped_to(self, country: &str) -> Self {
        Self { shipped_to: Some(country.into()), ..self }
    }

    pub(super) fn shipping_details(&self) -> Value {
        let Some(country) = &self.shipped_to else { return Value::Null };
        json!({"name": self.buyer.name, "address": {"line1": "Rua Inventada 2", "country": country}})
    }

    /// Rounds once per rate and spreads the cents, instead of rounding each line.
    pub fn sum_first(self) -> Self {
        Self { sums_first: true, ..self }
    }

    pub fn buyer(self, buyer: BuyerSpec) -> Self {
        Self { buyer, ..self }
    }

    pub fn currency(self, currency: &str) -> Self {
        Self { currency: currency.to_lowercase(), ..self }
    }

    /// `card`, `multibanco`, `sepa_debit`, `mb_way`, or `customer_balance` for a bank transfer to the cash balance.
    pub fn method(self, method: &str) -> Self {
        Self { method: method.into(), ..self }
    }

    /// Credit that the customer holds, which an invoice uses first.
    pub fn customer_balance(self, customer_balance: i64) -> Self {
        Self { customer_balance, ..self }
    }

    /// Goes on the object that owns the sale, and on no other.
    pub fn metadata(mut self, key: &str, value: &str) -> Self {
        self.metadata.insert(key.into(), value.into());
        self
    }

    pub fn application(self, application: &str) -> Self {
        Self { application: Some(application.into()), ..self }
    }

    pub fn managed_payments(self) -> Self {
        Self { managed_payments: true, ..self }
    }

    pub fn client_reference_id(self, id: &str) -> Self {
        Self { client_reference_id: Some(id.into()), ..self }
    }

    /// The card is this person's. A bare payment then has the buyer as its saved Customer.
    pub fn cardholder(self, cardholder: BuyerSpec) -> Self {
        Self { cardholder: Some(cardholder), ..self }
    }

    /// Added to a bare payment.
    pub fn tip(self, tip: i64) -> Self {
        Self { tip: Some(tip), ..self }
    }

    /// The tax that the seller tells the card networks of, with no rate.
    pub fn declared_tax(self, tax: i64) -> Self {
        Self { declared_tax: Some(tax), ..self }
    }

    /// Stripe Tax is on, and ends with this status, such as `complete` or `failed`.
    pub fn stripe_tax(self, status: &str) -> Self {
        Self { automatic_tax: Some(json!({"enabled": true, "status": status})), ..self }
    }

    /// Stripe Tax switched itself off, so that the invoice could be finalised.
    pub fn stripe_tax_disabled(self) -> Self {
        let state =
            json!({"enabled": false, "status": null, "disabled_reason": "finalization_requires_location_inputs"});
        Self { automatic_tax: Some(state), ..self }
    }

    pub fn connect(self, charge: ConnectCharge) -> Self {
        Self { connect: Some(charge), ..self }
    }

    /// Makes the sale at this time instead of the clock's.
    pub fn paid_at(self, time: Timestamp) -> Self {
        Self { time: Some(time), ..self }
    }
}

//! Descriptions of sales to make, and Stripe's arithmetic on them. Amounts are in minor units.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use rust_decimal::{Decimal, RoundingStrategy};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaxSpec {
    pub(super) id: Option<String>,
    pub(super) rate: Decimal,
    pub(super) country: Option<String>,
    pub(super) state: Option<String>,
    pub(super) inclusive: bool,
    pub(super) reason: String,
}

impl TaxSpec {
    /// An exclusive rate such as `("23", "PT")`. An empty country is a manual rate with none.
    pub fn new(rate: &str, country: &str) -> Self {
        let rate = rate.parse().expect("a rate is a number");
        let country = (!country.is_empty()).then(|| country.into());
        Self { id: None, rate, country, state: None, inclusive: false, reason: "standard_rated".into() }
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

    pub(super) fn effective_rate(&self) -> Decimal {
        let charged = ["standard_rated", "reduced_rated", "not_available"].contains(&self.reason.as_str());
        if charged { self.rate } else { Decimal::ZERO }
    }

    pub(super) fn rate_id(&self) -> String {
        self.id.clone().unwrap_or_else(|| {
            let place = [&self.country, &self.state].map(|part| part.as_deref().unwrap_or_default()).concat();
            format!("txr_{place}_{}_{}_{}", self.rate, self.effective_rate(), self.behavior()).replace('.', "p")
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
        Self { description, amount, quantity: 1, discount: 0, billing_credit: 0, proration: false, product, tax }
    }

    pub fn quantity(self, quantity: i64) -> Self {
        Self { quantity, ..self }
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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BuyerSpec {
    pub(super) name: Option<String>,
    pub(super) email: Option<String>,
    pub(super) address: Value,
    pub(super) tax_ids: Vec<Value>,
    pub(super) custom_field: Option<(String, String)>,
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

    /// A custom field of the Checkout Session or the invoice, such as `("nif", "123 456 789")`.
    pub fn custom_field(self, key: &str, value: &str) -> Self {
        Self { custom_field: Some((key.into(), value.into())), ..self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SaleSpec {
    pub(super) lines: Vec<LineSpec>,
    pub(super) shipping: Option<LineSpec>,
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
        }
    }

    pub fn shipping(self, shipping: LineSpec) -> Self {
        Self { shipping: Some(shipping), ..self }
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

    /// `card`, `multibanco`, `sepa_debit` or `mb_way`.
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

    /// Makes the sale at this time instead of the clock's.
    pub fn paid_at(self, time: Timestamp) -> Self {
        Self { time: Some(time), ..self }
    }

    pub(super) fn priced(&self) -> Priced<'_> {
        let mut running: HashMap<String, Decimal> = HashMap::new();
        let mut lines = Vec::new();
        for spec in self.lines.iter().chain(&self.shipping) {
            let after = spec.amount - spec.discount - spec.billing_credit;
            let inclusive = spec.tax.as_ref().is_some_and(|tax| tax.inclusive);
            let tax = spec.tax.as_ref().map_or(0, |tax| {
                let rate = tax.effective_rate();
                let on = |base: Decimal| {
                    round(base * rate / (Decimal::ONE_HUNDRED + if inclusive { rate } else { Decimal::ZERO }))
                };
                let sum = running.entry(tax.rate_id()).or_default();
                let before = if self.sums_first { *sum } else { Decimal::ZERO };
                *sum += Decimal::from(after);
                on(before + Decimal::from(after)) - on(before)
            });
            lines.push(PricedLine { spec, tax, gross: if inclusive { after } else { after + tax } });
        }
        let total = lines.iter().map(|line| line.gross).sum();
        let tax = lines.iter().map(|line| line.tax).sum();
        let shipping = if self.shipping.is_some() { lines.pop() } else { None };
        Priced { lines, shipping, total, tax }
    }
}

pub(super) struct Priced<'a> {
    pub lines: Vec<PricedLine<'a>>,
    pub shipping: Option<PricedLine<'a>>,
    pub total: i64,
    pub tax: i64,
}

impl Priced<'_> {
    /// The sum of one figure over the lines, without shipping.
    pub fn sum(&self, figure: impl Fn(&LineSpec) -> i64) -> i64 {
        self.lines.iter().map(|line| figure(line.spec)).sum()
    }
}

pub(super) struct PricedLine<'a> {
    pub spec: &'a LineSpec,
    pub tax: i64,
    pub gross: i64,
}

impl PricedLine<'_> {
    /// What every shape of tax entry has. Stripe reports no base where it charged nothing.
    pub fn tax_entry(&self, tax: &TaxSpec) -> Value {
        let taxable = if tax.effective_rate().is_zero() { 0 } else { self.gross - self.tax };
        json!({"amount": self.tax, "taxability_reason": tax.reason, "taxable_amount": taxable})
    }
}

pub(super) fn round(amount: Decimal) -> i64 {
    amount.round_dp_with_strategy(0, RoundingStrategy::MidpointAwayFromZero).try_into().expect("an amount fits")
}

/// `amount × part / whole`, rounded.
pub(super) fn share(amount: i64, part: i64, whole: i64) -> i64 {
    round(Decimal::from(amount) * Decimal::from(part) / Decimal::from(whole))
}

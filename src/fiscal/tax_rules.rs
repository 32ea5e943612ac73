//! The mapping, saved by a person, from what Stripe charged to a provider's tax or an exemption.

mod coverage;
pub(super) mod instructions;
mod resolver;

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

pub use self::coverage::{Coverage, Covering, Days, every_buyer, parse_buyers};
use self::coverage::{typed_buyers, typed_day};
pub use self::instructions::{BUYERS_OF_THE_DEFAULT_EXEMPTION, DefaultTax};
pub(super) use self::resolver::{Resolver, Treatment};
use super::typed::{typed_code, typed_text};
use super::{BuyerKind, Catalog, LineTax, Party, Policy, ProviderTax, StatedTax, exemptions, money, regions, tax_id};
use crate::refusal::Refusal;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct TaxRule {
    #[serde(deserialize_with = "typed_rate", skip_serializing_if = "Option::is_none")]
    pub rate: Option<Decimal>,
    #[serde(deserialize_with = "typed_code", skip_serializing_if = "Option::is_none")]
    pub country: Option<String>,
    #[serde(deserialize_with = "typed_state", skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    #[serde(deserialize_with = "typed_reason", skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(deserialize_with = "typed_text", skip_serializing_if = "Option::is_none")]
    pub product: Option<String>,
    #[serde(deserialize_with = "typed_text", skip_serializing_if = "Option::is_none")]
    pub tax_rate_id: Option<String>,
    #[serde(deserialize_with = "typed_text", skip_serializing_if = "Option::is_none")]
    pub provider_tax: Option<String>,
    #[serde(deserialize_with = "typed_code", skip_serializing_if = "Option::is_none")]
    pub exemption: Option<String>,
    /// Empty for every buyer.
    #[serde(deserialize_with = "typed_buyers", skip_serializing_if = "Vec::is_empty")]
    pub buyers: Vec<BuyerKind>,
    #[serde(deserialize_with = "typed_day", skip_serializing_if = "Option::is_none")]
    pub from: Option<Date>,
    #[serde(deserialize_with = "typed_day", skip_serializing_if = "Option::is_none")]
    pub until: Option<Date>,
}

/// To whom and when a line was sold.
#[derive(Clone, Copy)]
pub struct Occasion<'a> {
    pub buyer: BuyerKind,
    /// The buyer's.
    pub country: Option<&'a str>,
    /// The tax point.
    pub day: Date,
}

impl<'a> Occasion<'a> {
    pub fn of(party: &'a Party, day: Date) -> Self {
        Self { buyer: BuyerKind::of(party), country: party.address.country.as_deref(), day }
    }
}

/// Why a line has its tax.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Basis {
    Rule(Box<TaxRule>),
    DefaultExemption,
    /// For this sale, by this person.
    Stated(String),
    /// The company's `DefaultTax` for sales without tax data, set by this person.
    DefaultTax(String),
    /// Read from a document that the provider holds.
    #[default]
    Document,
}

/// What a rule names of a line's tax, from the loosest to the closest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    RateOrReason,
    Country,
    Product,
    ProductAndCountry,
    TaxRateId,
}

/// The rule of the highest rank applies. The fields count in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    names_tax_rate: bool,
    names_buyers: bool,
    fit: Fit,
}

impl TaxRule {
    /// The rule without its outcome.
    pub fn condition(&self) -> Self {
        Self { provider_tax: None, exemption: None, ..self.clone() }
    }

    /// Its condition, whoever buys and on any day.
    fn subject(&self) -> Self {
        Self { buyers: Vec::new(), from: None, until: None, ..self.condition() }
    }

    /// Whether some sale would have two outcomes.
    pub fn contradicts(&self, other: &Self) -> bool {
        self.overlaps(other) && self.outcome() != other.outcome()
    }

    /// The condition of the plainest rule that would cover this tax.
    pub fn condition_for(tax: &LineTax) -> Self {
        let country = tax.country.clone();
        if tax.rate.is_zero() {
            Self { reason: Some(tax.reason.clone()), country, ..Self::default() }
        } else {
            Self { rate: Some(tax.rate), country, state: tax.state.as_deref().map(regions::code), ..Self::default() }
        }
    }

    pub fn with_outcome(&self, outcome: StatedTax) -> Self {
        match outcome {
            StatedTax::ProviderTax(id) => Self { provider_tax: Some(id), ..self.condition() },
            StatedTax::Exemption(code) => Self { exemption: Some(code), ..self.condition() },
        }
    }

    /// Whether it covers the lines that a plain condition describes, given the right product, buyer and day.
    pub fn may_cover(&self, seen: &Self) -> bool {
        let rate = seen.rate.unwrap_or_default();
        let tax = LineTax {
            rate,
            statutory_rate: rate,
            country: seen.country.clone(),
            state: seen.state.clone(),
            reason: seen.reason.clone().unwrap_or_default(),
            ..LineTax::default()
        };
        let mut buyers = seen.coverage().buyers.into_iter();
        buyers.any(|buyer| self.fit(&tax, self.product.as_deref(), buyer, None).is_some())
    }

    pub fn outcome(&self) -> Option<StatedTax> {
        match (&self.provider_tax, &self.exemption) {
            (Some(id), None) => Some(StatedTax::ProviderTax(id.clone())),
            (None, Some(code)) => Some(StatedTax::Exemption(code.clone())),
            _ => None,
        }
    }

    fn is_well_formed(&self) -> bool {
        let narrowed = self.country.is_some() || self.state.is_some() || self.product.is_some();
        let country_is_a_code = self.country.as_deref().is_none_or(super::buyer::is_country_code);
        let shape = match (self.rate, &self.reason, &self.tax_rate_id) {
            (Some(rate), None, None) => !rate.is_zero() && self.product.is_none() && self.provider_tax.is_some(),
            (None, Some(_), None) => self.state.is_none() && self.exemption.is_some(),
            (None, None, Some(_)) => !narrowed,
            _ => false,
        };
        // Only an exemption may depend on the buyer.
        let buyers_suit = self.buyers.is_empty() || self.exemption.is_some();
        shape && country_is_a_code && buyers_suit && self.outcome().is_some()
    }

    /// How closely the rule fits, when it does.
    fn fit(&self, tax: &LineTax, product: Option<&str>, buyer: BuyerKind, buyer_country: Option<&str>) -> Option<Fit> {
        let names_buyer = self.buyers.contains(&buyer);
        if !self.buyers.is_empty() && !names_buyer {
            return None;
        }
        if self.tax_rate_id.is_some() {
            let applied = tax.rate == tax.statutory_rate && tax.reason != "reverse_charge";
            return (self.tax_rate_id == tax.rate_id && applied).then_some(Fit::TaxRateId);
        }
        if !tax.rate.is_zero() {
            return (self.subject() == Self::condition_for(tax)).then_some(Fit::RateOrReason);
        }
        let place = tax.country.as_deref().or(buyer_country);
        // Inside the EU, "not collecting" usually means that VAT is owed, unless a business accounts for it.
        let is_for_eu_business = names_buyer && buyer == BuyerKind::EuBusiness;
        let must_name_country = tax.reason == "not_collecting"
            && !is_for_eu_business
            && self.exemption.as_deref().is_some_and(exemptions::rests_on_buyer_abroad)
            && [place, buyer_country].into_iter().flatten().any(tax_id::is_eu);
        let fits = self.reason.as_ref() == Some(&tax.reason)
            && self.country.as_deref().map_or(!must_name_country, |country| Some(country) == place)
            && self.product.as_deref().is_none_or(|wanted| Some(wanted) == product);
        if !fits {
            return None;
        }
        Some(match (&self.product, &self.country) {
            (Some(_), Some(_)) => Fit::ProductAndCountry,
            (Some(_), None) => Fit::Product,
            (None, Some(_)) => Fit::Country,
            (None, None) => Fit::RateOrReason,
        })
    }
}

impl Covering for TaxRule {
    fn coverage(&self) -> Coverage {
        let buyers = if self.buyers.is_empty() { every_buyer() } else { self.buyers.clone() };
        Coverage { buyers, days: Days { from: self.from, until: self.until } }
    }

    fn with_coverage(&self, Coverage { buyers, days }: Coverage) -> Self {
        let buyers = if self.buyers.is_empty() { Vec::new() } else { buyers };
        Self { buyers, from: days.from, until: days.until, ..self.clone() }
    }

    fn is_peer_of(&self, other: &Self) -> bool {
        self.buyers.is_empty() == other.buyers.is_empty() && self.subject() == other.subject()
    }
}

impl Policy {
    /// Adds the rule. Earlier ones for the same lines keep only their other buyers and days.
    pub fn set_rule(&mut self, rule: TaxRule) {
        rule.withdraw_from(&mut self.taxes);
        self.taxes.push(rule);
    }
}

pub(super) fn check(rules: &[TaxRule]) -> Result<(), Refusal> {
    for (index, rule) in rules.iter().enumerate() {
        if !rule.is_well_formed() {
            return Err(Refusal::RuleMalformed { number: index + 1 });
        }
        rule.days().check()?;
        let clash = rules[..index].iter().position(|earlier| earlier.contradicts(rule));
        if let Some(earlier) = clash {
            return Err(Refusal::RulesContradict { number: index + 1, other: earlier + 1 });
        }
    }
    Ok(())
}

pub fn find<'a>(rules: &'a [TaxRule], tax: &LineTax, product: Option<&str>, occasion: Occasion) -> Option<&'a TaxRule> {
    let mut ranked = Vec::new();
    for rule in rules.iter().filter(|rule| rule.days().contains(occasion.day)) {
        let Some(fit) = rule.fit(tax, product, occasion.buyer, occasion.country) else { continue };
        ranked.push((Rank { names_tax_rate: fit == Fit::TaxRateId, names_buyers: !rule.buyers.is_empty(), fit }, rule));
    }
    ranked.into_iter().max_by_key(|(rank, _)| *rank).map(|(_, rule)| rule)
}

/// The 0% tax that the company named, else the provider's only one, else mainland Portugal's only one.
pub fn exempt_tax<'a>(policy: &Policy, catalog: &'a Catalog) -> Option<&'a ProviderTax> {
    let mut candidates: Vec<&ProviderTax> = catalog.taxes.iter().filter(|tax| tax.rate.is_zero()).collect();
    if let Some(id) = &policy.exempt_tax {
        candidates.retain(|tax| tax.id == *id);
    } else if candidates.len() > 1 {
        candidates.retain(|tax| tax.region.as_deref() == Some("PT"));
    }
    match candidates[..] {
        [only] => Some(only),
        _ => None,
    }
}

fn typed_rate<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Decimal>, D::Error> {
    typed_text(deserializer)?.map(|text| money::parse_rate(&text)).transpose().map_err(D::Error::custom)
}

fn typed_state<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(typed_text(deserializer)?.as_deref().map(regions::code))
}

fn typed_reason<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(typed_text(deserializer)?.map(|reason| reason.to_lowercase().replace([' ', '-'], "_")))
}

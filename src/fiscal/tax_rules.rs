//! The mapping, saved by a person, from what Stripe charged to a provider's tax or an exemption.

use rust_decimal::Decimal;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use super::policy::{typed_code, typed_text};
use super::{AmountCheck, Catalog, Decisions, Line, LineTax, Policy, ProviderTax, Reason, Sale, StatedTax, TaxStatus};
use super::{exemptions, lines, money, regions, tax_id};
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

#[derive(Clone, Debug)]
pub(super) struct Treatment {
    pub tax: ProviderTax,
    pub exemption: Option<String>,
    pub basis: Basis,
}

/// What a rule names of a line's tax, from the loosest to the closest. The closest rule applies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    RateOrReason,
    Country,
    Product,
    ProductAndCountry,
    TaxRateId,
}

impl TaxRule {
    /// The rule without its outcome. Two rules with the same condition contradict or repeat each other.
    pub fn condition(&self) -> Self {
        Self { provider_tax: None, exemption: None, ..self.clone() }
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

    /// Whether it covers the lines that a plain condition describes, given the right product.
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
        self.fit(&tax, self.product.as_deref(), None).is_some()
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
        shape && country_is_a_code && self.outcome().is_some()
    }

    /// How closely the rule fits, when it does.
    fn fit(&self, tax: &LineTax, product: Option<&str>, buyer_country: Option<&str>) -> Option<Fit> {
        if self.tax_rate_id.is_some() {
            let applied = tax.rate == tax.statutory_rate && tax.reason != "reverse_charge";
            return (self.tax_rate_id == tax.rate_id && applied).then_some(Fit::TaxRateId);
        }
        if !tax.rate.is_zero() {
            return (self.condition() == Self::condition_for(tax)).then_some(Fit::RateOrReason);
        }
        let place = tax.country.as_deref().or(buyer_country);
        // Inside the EU, "not collecting" usually means that VAT is owed.
        let must_name_country = tax.reason == "not_collecting"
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

pub(super) fn check(rules: &[TaxRule]) -> Result<(), Refusal> {
    for (index, rule) in rules.iter().enumerate() {
        if !rule.is_well_formed() {
            return Err(Refusal::RuleMalformed { number: index + 1 });
        }
        let clash =
            rules[..index].iter().position(|earlier| earlier.condition() == rule.condition() && earlier != rule);
        if let Some(earlier) = clash {
            return Err(Refusal::RulesContradict { number: index + 1, other: earlier + 1 });
        }
    }
    Ok(())
}

pub fn find<'a>(
    rules: &'a [TaxRule],
    tax: &LineTax,
    product: Option<&str>,
    buyer_country: Option<&str>,
) -> Option<&'a TaxRule> {
    let fitting = rules.iter().filter_map(|rule| Some((rule.fit(tax, product, buyer_country)?, rule)));
    fitting.max_by_key(|(fit, _)| *fit).map(|(_, rule)| rule)
}

pub(super) struct Resolver<'a> {
    pub sale: &'a Sale,
    pub policy: &'a Policy,
    pub catalog: &'a Catalog,
    pub decisions: &'a Decisions,
    pub buyer_country: Option<&'a str>,
}

impl Resolver<'_> {
    pub fn line(&self, line: &Line) -> Result<Treatment, Reason> {
        if line.taxes.iter().any(|tax| tax.is_levy && !tax.amount.is_zero()) {
            return Err(lines::inconsistent(AmountCheck::Levy));
        }
        let mut charged = line.taxes.iter().filter(|tax| !tax.rate.is_zero());
        match (charged.next().or(line.taxes.first()), charged.next()) {
            (None, _) => self.without_tax_data(line),
            (Some(tax), None) => self.by_rule(tax, line),
            (Some(_), Some(_)) => Err(lines::inconsistent(AmountCheck::SeveralTaxes)),
        }
    }

    fn by_rule(&self, tax: &LineTax, line: &Line) -> Result<Treatment, Reason> {
        let rule = find(&self.policy.taxes, tax, line.product.as_deref(), self.buyer_country);
        let Some((rule, outcome)) = rule.and_then(|rule| Some((rule, rule.outcome()?))) else {
            // The provider has no tax at an average rate, so there is no rule to ask for.
            if tax.is_partial() && !tax.rate.is_zero() {
                return Err(lines::inconsistent(AmountCheck::PartialTax));
            }
            let mut condition = TaxRule::condition_for(tax);
            if tax.rate.is_zero() && condition.country.is_none() && tax.reason != LineTax::TIP {
                condition.country = self.buyer_country.map(str::to_owned);
            }
            return Err(Reason::TaxUnmapped { condition: Box::new(condition), lines: Vec::new() });
        };
        let treatment = self.stated(&outcome, Basis::Rule(Box::new(rule.clone())))?;
        if treatment.tax.rate != tax.rate {
            return Err(Reason::TaxMappingInvalid { provider_tax: Some(treatment.tax.id), lines: Vec::new() });
        }
        Ok(treatment)
    }

    fn without_tax_data(&self, line: &Line) -> Result<Treatment, Reason> {
        if let Some(stated) = &self.decisions.stated_tax {
            return self.stated(stated, Basis::Stated(self.decisions.taxes_decided_by.clone()));
        }
        if self.sale.uses_stripe_tax {
            let failure = LineTax { reason: LineTax::NOT_CALCULATED.to_owned(), ..LineTax::default() };
            return match find(&self.policy.taxes, &failure, line.product.as_deref(), self.buyer_country) {
                Some(_) => self.by_rule(&failure, line),
                None => Err(Reason::TaxNotCalculated { lines: Vec::new() }),
            };
        }
        let is_abroad = self.buyer_country.is_some_and(|country| country != "PT");
        let takes_instructions = !is_abroad && self.sale.buyer.tax_status == TaxStatus::Taxable;
        let instruction_for = |product: &Option<String>| {
            self.policy.standing_taxes.iter().find(|default_tax| default_tax.product == *product)
        };
        match (instruction_for(&line.product).or_else(|| instruction_for(&None)), &self.policy.default_exemption) {
            (Some(default_tax), _) if takes_instructions => {
                self.stated(&default_tax.tax, Basis::DefaultTax(default_tax.decided_by.clone()))
            }
            (None, Some(code)) => self.stated(&StatedTax::Exemption(code.clone()), Basis::DefaultExemption),
            _ => Err(Reason::TaxMissing { product: line.product.clone(), lines: Vec::new() }),
        }
    }

    pub fn stated(&self, stated: &StatedTax, basis: Basis) -> Result<Treatment, Reason> {
        match stated {
            StatedTax::ProviderTax(id) => {
                let tax = self.catalog.tax(id).filter(|tax| !tax.rate.is_zero());
                let invalid = || Reason::TaxMappingInvalid { provider_tax: Some(id.clone()), lines: Vec::new() };
                Ok(Treatment { tax: tax.cloned().ok_or_else(invalid)?, exemption: None, basis })
            }
            StatedTax::Exemption(code) => {
                let tax = exempt_tax(self.policy, self.catalog);
                let invalid = Reason::TaxMappingInvalid { provider_tax: None, lines: Vec::new() };
                Ok(Treatment { tax: tax.cloned().ok_or(invalid)?, exemption: Some(code.clone()), basis })
            }
        }
    }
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

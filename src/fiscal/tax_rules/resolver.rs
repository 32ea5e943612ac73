//! Gives each line of a sale its tax: by a rule, a person's statement, an instruction or the default exemption.

use super::{Basis, Occasion, TaxRule, exempt_tax, find};
use crate::fiscal::amount_reasons;
use crate::fiscal::{
    AmountCheck, Catalog, Decisions, Line, LineTax, Party, PlanContext, Policy, ProviderTax, Reason, Sale, StatedTax,
    TaxStatus,
};

#[derive(Clone, Debug)]
pub(in crate::fiscal) struct Treatment {
    pub tax: ProviderTax,
    pub exemption: Option<String>,
    pub basis: Basis,
}

pub(in crate::fiscal) struct Resolver<'a> {
    pub sale: &'a Sale,
    pub policy: &'a Policy,
    pub catalog: &'a Catalog,
    pub decisions: &'a Decisions,
    pub occasion: Occasion<'a>,
}

impl<'a> Resolver<'a> {
    pub fn new(sale: &'a Sale, context: &PlanContext<'a>, party: &'a Party) -> Self {
        let PlanContext { policy, catalog, decisions, .. } = *context;
        Self { sale, policy, catalog, decisions, occasion: Occasion::of(party, policy.day_of(sale.arose_at)) }
    }

    pub fn line(&self, line: &Line) -> Result<Treatment, Reason> {
        if line.taxes.iter().any(|tax| tax.is_levy && !tax.amount.is_zero()) {
            return Err(amount_reasons::inconsistent(AmountCheck::Levy));
        }
        let mut charged = line.taxes.iter().filter(|tax| !tax.rate.is_zero());
        match (charged.next().or(line.taxes.first()), charged.next()) {
            (None, _) => self.without_tax_data(line),
            (Some(tax), None) => self.by_rule(tax, line),
            (Some(_), Some(_)) => Err(amount_reasons::inconsistent(AmountCheck::SeveralTaxes)),
        }
    }

    fn by_rule(&self, tax: &LineTax, line: &Line) -> Result<Treatment, Reason> {
        let rule = find(&self.policy.taxes, tax, line.product.as_deref(), self.occasion);
        let Some((rule, outcome)) = rule.and_then(|rule| Some((rule, rule.outcome()?))) else {
            // The provider has no tax at an average rate, so there is no rule to ask for.
            if tax.is_partial() && !tax.rate.is_zero() {
                return Err(amount_reasons::inconsistent(AmountCheck::PartialTax));
            }
            return Err(Reason::TaxUnmapped { condition: Box::new(self.missing_condition(tax)), lines: Vec::new() });
        };
        let treatment = self.stated(&outcome, Basis::Rule(Box::new(rule.clone())))?;
        if treatment.tax.rate != tax.rate {
            return Err(Reason::TaxMappingInvalid { provider_tax: Some(treatment.tax.id), lines: Vec::new() });
        }
        Ok(treatment)
    }

    /// The condition of the rule to ask a person for.
    fn missing_condition(&self, tax: &LineTax) -> TaxRule {
        let mut condition = TaxRule::condition_for(tax);
        if !tax.rate.is_zero() {
            return condition;
        }
        if condition.country.is_none() && tax.reason != LineTax::TIP {
            condition.country = self.occasion.country.map(str::to_owned);
        }
        // A company that tells buyers apart for this reason is asked about each kind.
        if self.policy.taxes.iter().any(|rule| rule.reason == condition.reason && !rule.buyers.is_empty()) {
            condition.buyers = vec![self.occasion.buyer];
        }
        condition
    }

    fn without_tax_data(&self, line: &Line) -> Result<Treatment, Reason> {
        if let Some(stated) = &self.decisions.stated_tax {
            return self.stated(stated, Basis::Stated(self.decisions.taxes_decided_by.clone()));
        }
        if self.sale.uses_stripe_tax {
            let failure = LineTax { reason: LineTax::NOT_CALCULATED.to_owned(), ..LineTax::default() };
            return match find(&self.policy.taxes, &failure, line.product.as_deref(), self.occasion) {
                Some(_) => self.by_rule(&failure, line),
                None => Err(Reason::TaxNotCalculated { lines: Vec::new() }),
            };
        }
        let Occasion { buyer, day, .. } = self.occasion;
        let product = line.product.as_deref();
        let missing = Reason::TaxMissing { product: line.product.clone(), buyer: Some(buyer), lines: Vec::new() };
        if let Some(instruction) = self.policy.instruction_for(product, buyer, day) {
            if self.sale.buyer.tax_status != TaxStatus::Taxable {
                return Err(missing);
            }
            return self.stated(&instruction.tax, Basis::DefaultTax(instruction.decided_by.clone()));
        }
        let code = self.policy.default_exemption_for(product, buyer, day).ok_or(missing)?;
        self.stated(&StatedTax::Exemption(code.to_owned()), Basis::DefaultExemption)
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

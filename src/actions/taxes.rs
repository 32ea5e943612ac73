//! Changing how a company's Stripe taxes map to its provider's.

use std::sync::Arc;

use anyhow::Result;
use rust_decimal::Decimal;

use super::companies::update;
use crate::app::{App, Company};
use crate::fiscal::{TaxRule, money, tax_rules};
use crate::words::Refusal;

/// Adds the rule, or replaces the one with its condition.
pub fn save_rule(app: &App, actor: &str, company: &Company, rule: TaxRule) -> Result<Arc<Company>> {
    check_rule(app, company, &rule)?;
    update(app, actor, company.id, "tax_rule_saved", |settings| {
        settings.policy.set_rule(rule);
        Ok(())
    })
}

fn check_rule(app: &App, company: &Company, rule: &TaxRule) -> Result<()> {
    // A rule on a reason is about lines on which Stripe charged nothing.
    let charged = rule.rate.or(rule.reason.as_ref().map(|_| Decimal::ZERO));
    let catalog = company.catalog_within(app.config.retry_wait)?;
    let mapped = match (&rule.provider_tax, &rule.exemption) {
        (Some(id), None) => {
            let tax = catalog.tax(id).filter(|tax| !tax.rate.is_zero());
            tax.ok_or_else(|| Refusal::new("provider_tax_unknown").with("value", id))?.rate
        }
        (None, Some(_)) => {
            tax_rules::exempt_tax(company.policy(), &catalog).ok_or_else(|| Refusal::new("exempt_tax_missing"))?.rate
        }
        _ => return Err(Refusal::new("choice_missing").into()),
    };
    let shown = |rate: Decimal| money::with_comma(rate.normalize());
    match charged.filter(|&charged| charged != mapped) {
        Some(charged) => {
            Err(Refusal::new("rates_disagree").with("charged", shown(charged)).with("mapped", shown(mapped)).into())
        }
        None => Ok(()),
    }
}

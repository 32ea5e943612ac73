//! Changing how a company's Stripe taxes map to its provider's.

use std::sync::Arc;

use rust_decimal::Decimal;

use super::MAX_QUOTED_CHARS;
use super::companies::update;
use crate::app::{ActionResult, App, Company};
use crate::fiscal::regime::{Affected, RegimeChange};
use crate::fiscal::tax_rules::{Coverage, Covering};
use crate::fiscal::{DefaultTax, ProviderTax, StatedTax, TaxRule, money, regions, tax_rules, text};
use crate::net::Cause;
use crate::refusal::Refusal;

/// Adds the rule, in place of what earlier ones say for its buyers and days.
pub fn save_rule(app: &App, actor: &str, company: &Company, rule: TaxRule) -> ActionResult<Arc<Company>> {
    save_rules(app, actor, company, vec![rule])
}

/// Gives the saved rule with this condition the buyers and the days of `rule`.
pub fn move_rule(
    app: &App,
    actor: &str,
    company: &Company,
    condition: &TaxRule,
    rule: TaxRule,
) -> ActionResult<Arc<Company>> {
    update(app, actor, company.id, "tax_rule_saved", |settings| {
        settings.policy.taxes.retain(|earlier| earlier.condition() != *condition);
        settings.policy.set_rule(rule);
        Ok(())
    })
}

/// Saves all of them, or none.
pub fn save_rules(app: &App, actor: &str, company: &Company, rules: Vec<TaxRule>) -> ActionResult<Arc<Company>> {
    for (index, rule) in rules.iter().enumerate() {
        check_rule(app, company, rule)?;
        if rules[..index].iter().any(|earlier| earlier.contradicts(rule)) {
            return Err(Refusal::ChoicesContradict.into());
        }
    }
    update(app, actor, company.id, "tax_rule_saved", |settings| {
        for rule in rules {
            settings.policy.set_rule(rule);
        }
        Ok(())
    })
}

pub fn remove_rule(app: &App, actor: &str, company: &Company, condition: &TaxRule) -> ActionResult<Arc<Company>> {
    update(app, actor, company.id, "tax_rule_removed", |settings| {
        settings.policy.taxes.retain(|rule| rule.condition() != condition.condition());
        Ok(())
    })
}

/// Refuses an outcome that the provider does not have, or whose rate or place is not that of Stripe's tax.
pub fn check_rule(app: &App, company: &Company, rule: &TaxRule) -> ActionResult<()> {
    let mapped = rate_of(app, company, &rule.outcome().ok_or(Refusal::ChoiceMissing)?)?;
    let charged = charged_rate(company, rule)?;
    if charged != mapped {
        let shown = |rate: Decimal| money::with_comma(rate.normalize());
        return Err(Refusal::RatesDisagree { charged: shown(charged), mapped: shown(mapped) }.into());
    }
    let catalog = company.catalog()?;
    if let Some(tax) = rule.provider_tax.as_ref().and_then(|id| catalog.tax(id)) {
        check_place(rule, tax)?;
    }
    Ok(())
}

/// Countries share rates, as Portugal and Ireland do, and the document would report the VAT to the wrong one.
pub fn check_place(condition: &TaxRule, tax: &ProviderTax) -> Result<(), Refusal> {
    let (Some(country), Some(region)) = (&condition.country, &tax.region) else { return Ok(()) };
    let autonomous = if country == "PT" { condition.state.as_deref().and_then(regions::autonomous) } else { None };
    let agrees = match autonomous {
        Some(autonomous) => autonomous == region,
        None => country == regions::country_of(region),
    };
    if !agrees {
        return Err(Refusal::PlacesDisagree {
            charged: autonomous.unwrap_or(country).to_owned(),
            mapped: region.clone(),
        });
    }
    Ok(())
}

/// The rate on the lines that a rule covers. Under a rule on a reason, Stripe charged nothing.
pub fn charged_rate(company: &Company, rule: &TaxRule) -> ActionResult<Decimal> {
    let Some(id) = &rule.tax_rate_id else { return Ok(rule.rate.unwrap_or_default()) };
    company.stripe.percentage_of(id).map_err(|failure| match failure.cause {
        Cause::NotFound => Refusal::TaxRateUnknown { value: text::fit(id, MAX_QUOTED_CHARS) }.into(),
        _ => failure.into(),
    })
}

/// Refused when the provider has no such tax.
fn rate_of(app: &App, company: &Company, stated: &StatedTax) -> ActionResult<Decimal> {
    let catalog = company.catalog_within(app.config.retry_wait)?;
    let tax = match stated {
        StatedTax::ProviderTax(id) => {
            let tax = catalog.tax(id).filter(|tax| !tax.rate.is_zero());
            tax.ok_or_else(|| Refusal::ProviderTaxUnknown { value: text::fit(id, MAX_QUOTED_CHARS) })
        }
        StatedTax::Exemption(_) => tax_rules::exempt_tax(company.policy(), &catalog).ok_or(Refusal::ExemptTaxMissing),
    };
    Ok(tax?.rate)
}

/// The code for sales with no tax data at all. Without one, they go to review.
pub fn set_default_exemption(
    app: &App,
    actor: &str,
    company: &Company,
    code: Option<String>,
) -> ActionResult<Arc<Company>> {
    if let Some(code) = &code {
        rate_of(app, company, &StatedTax::Exemption(code.clone()))?;
    }
    update(app, actor, company.id, "default_exemption_set", |settings| {
        settings.policy.default_exemption = code;
        Ok(())
    })
}

/// Which of the provider's 0% taxes exempt lines take.
pub fn set_exempt_tax(app: &App, actor: &str, company: &Company, id: Option<String>) -> ActionResult<Arc<Company>> {
    let catalog = company.catalog_within(app.config.retry_wait)?;
    if id.as_ref().is_some_and(|id| catalog.tax(id).is_none_or(|tax| !tax.rate.is_zero())) {
        return Err(Refusal::ChoiceMissing.into());
    }
    update(app, actor, company.id, "exempt_tax_set", |settings| {
        settings.policy.exempt_tax = id;
        Ok(())
    })
}

/// States the tax that prices without tax data include, in place of what was stated for its buyers and days.
pub fn set_default_tax(
    app: &App,
    actor: &str,
    company: &Company,
    instruction: DefaultTax,
) -> ActionResult<Arc<Company>> {
    rate_of(app, company, &instruction.tax)?;
    update(app, actor, company.id, "standing_tax_set", |settings| {
        settings.policy.set_default_tax(instruction);
        Ok(())
    })
}

pub fn remove_default_tax(
    app: &App,
    actor: &str,
    company: &Company,
    product: Option<&str>,
    coverage: &Coverage,
) -> ActionResult<Arc<Company>> {
    update(app, actor, company.id, "standing_tax_removed", |settings| {
        let instructions = &mut settings.policy.standing_taxes;
        instructions.retain(|saved| saved.product.as_deref() != product || saved.coverage() != *coverage);
        Ok(())
    })
}

/// Refuses an outcome that the setting cannot take, or that the new regime forbids.
pub fn check_for_regime(
    app: &App,
    company: &Company,
    change: RegimeChange,
    setting: &Affected,
    outcome: Option<&StatedTax>,
) -> ActionResult<()> {
    let Some(outcome) = outcome else { return Ok(()) };
    rate_of(app, company, outcome)?;
    if let Affected::Rule(rule) = setting {
        check_rule(app, company, &rule.with_outcome(outcome.clone()))?;
    }
    if change.forbids(outcome, &*company.catalog()?) {
        return Err(Refusal::RegimeContradicted.into());
    }
    Ok(())
}

/// Gives each setting its checked outcome, or none, from the day of the change. Saves all of them, or none.
pub fn adapt_to_regime(
    app: &App,
    actor: &str,
    company: &Company,
    change: RegimeChange,
    choices: Vec<(Affected, Option<StatedTax>)>,
) -> ActionResult<Arc<Company>> {
    update(app, actor, company.id, "rules_adapted", |settings| {
        for (setting, outcome) in choices {
            change.apply(&mut settings.policy, &setting, outcome, actor)?;
        }
        Ok(())
    })
}

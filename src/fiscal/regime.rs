//! What contradicts the seller's VAT regime: on a document, and among the settings after a change of regime.

use jiff::civil::Date;

use super::reason::Reasons;
use super::tax_rules::{BUYERS_OF_THE_DEFAULT_EXEMPTION, Basis, Covering, Days};
use super::{
    BuyerKind, Catalog, DefaultTax, PlanLine, Policy, ProviderTax, Reason, Regime, StatedTax, TaxRule, TaxSource,
    regions,
};
use crate::refusal::Refusal;

const ART53_EXEMPTION: &str = "M10";
const ART9_EXEMPTION: &str = "M07";

impl Regime {
    fn forbids(self, exemption: Option<&str>, has_portuguese_vat: bool) -> bool {
        if self == Self::Art53 {
            return has_portuguese_vat;
        }
        exemption == Some(ART53_EXEMPTION)
    }
}

/// Where the provider gives its tax no region, it is of the country that the rule names, or else Portugal's.
fn is_portuguese_vat(tax: &ProviderTax, rule: Option<&TaxRule>) -> bool {
    let country = tax.region.as_deref().map(regions::country_of).or_else(|| rule?.country.as_deref());
    !tax.rate.is_zero() && country.is_none_or(|country| country == "PT")
}

/// A company that has not stated its regime for that day has nothing to contradict.
pub(super) fn check(policy: &Policy, tax_point: Date, lines: &[PlanLine], reasons: &mut Reasons) {
    let Some(position) = policy.vat_on(tax_point) else { return };
    for line in lines {
        let rule = if let Basis::Rule(rule) = &line.basis { Some(&**rule) } else { None };
        if !position.regime.forbids(line.exemption.as_deref(), is_portuguese_vat(&line.provider_tax, rule)) {
            continue;
        }
        let source = match line.basis {
            Basis::Rule(_) if line.exemption.is_none() => TaxSource::Stripe,
            Basis::Rule(_) => TaxSource::Rule,
            Basis::DefaultExemption | Basis::DefaultTax(_) => TaxSource::Default,
            Basis::Stated(_) | Basis::Document => TaxSource::Person,
        };
        reasons.add(Reason::RegimeConflict { regime: position.regime, since: position.from, source });
    }
}

/// A setting that a change of regime bears on.
#[derive(Clone, Debug, serde::Serialize)]
pub enum Affected {
    Rule(TaxRule),
    Instruction(DefaultTax),
    /// The default exemption, or the lack of one.
    DefaultExemption(Option<String>),
}

impl Affected {
    pub fn outcome(&self) -> Option<StatedTax> {
        match self {
            Self::Rule(rule) => rule.outcome(),
            Self::Instruction(instruction) => Some(instruction.tax.clone()),
            Self::DefaultExemption(code) => code.clone().map(StatedTax::Exemption),
        }
    }

    /// VAT that Stripe charges can only be stopped in Stripe.
    pub fn is_charged_by_stripe(&self) -> bool {
        matches!(self, Self::Rule(rule) if rule.provider_tax.is_some())
    }
}

/// The regime that holds from a day until the next change.
#[derive(Clone, Copy)]
pub struct RegimeChange {
    pub regime: Regime,
    pub from: Date,
    before: Option<Regime>,
    until: Option<Date>,
}

impl RegimeChange {
    /// `None` where the company has stated no regime for that day.
    pub fn on(policy: &Policy, from: Date) -> Option<Self> {
        let regime = policy.vat_on(from)?.regime;
        let before = policy.vat_on(from.yesterday().ok()?).map(|position| position.regime);
        let later = policy.vat.iter().filter(|position| position.from > from && position.regime != regime);
        let until = later.map(|position| position.from).min().and_then(|next| next.yesterday().ok());
        Some(Self { regime, from, before, until })
    }

    /// The first regime, today's or a later one, that a setting contradicts.
    pub fn first_unsettled(policy: &Policy, catalog: &Catalog, today: Date) -> Option<Self> {
        let current = policy.vat_on(today).map_or(today, |position| position.from);
        let starts = policy.vat.iter().map(|position| position.from).filter(|from| *from >= current);
        let changes = starts.filter_map(|from| Self::on(policy, from));
        changes.filter(|change| !change.is_settled(policy, catalog)).min_by_key(|change| change.from)
    }

    fn days(self) -> Days {
        Days { from: Some(self.from), until: self.until }
    }

    pub fn forbids(self, outcome: &StatedTax, catalog: &Catalog) -> bool {
        match outcome {
            StatedTax::Exemption(code) => self.regime.forbids(Some(code), false),
            StatedTax::ProviderTax(id) => {
                self.regime.forbids(None, catalog.tax(id).is_some_and(|tax| is_portuguese_vat(tax, None)))
            }
        }
    }

    /// A company may have both exempt and taxed sales, so art. 9 forbids neither. Joining or leaving it casts doubt.
    fn casts_doubt_on(self, outcome: &StatedTax) -> bool {
        let was_art9 = self.before == Some(Regime::Art9);
        let is_art9 = self.regime == Regime::Art9;
        match outcome {
            StatedTax::Exemption(code) => was_art9 && !is_art9 && code == ART9_EXEMPTION,
            StatedTax::ProviderTax(_) => is_art9 && !was_art9,
        }
    }

    pub fn affected(self, policy: &Policy, catalog: &Catalog) -> Vec<Affected> {
        let mut settings = Vec::new();
        for instruction in &policy.standing_taxes {
            if instruction.days().shared_with(self.days()).is_some() {
                settings.push(Affected::Instruction(instruction.clone()));
            }
        }
        // After the instructions, since what replaces it takes only the buyers that they leave.
        if policy.instruction_for(None, BuyerKind::Portugal, self.from).is_none() {
            settings.push(Affected::DefaultExemption(policy.default_exemption.clone()));
        }
        for rule in &policy.taxes {
            let is_foreign_vat = rule.rate.is_some() && rule.country.as_deref().is_some_and(|country| country != "PT");
            if !is_foreign_vat && rule.days().shared_with(self.days()).is_some() {
                settings.push(Affected::Rule(rule.clone()));
            }
        }
        settings.retain(|setting| match setting.outcome() {
            Some(outcome) => self.forbids(&outcome, catalog) || self.casts_doubt_on(&outcome),
            None => self.regime != Regime::Normal,
        });
        settings
    }

    /// Whether nothing that can be mended here contradicts the regime.
    pub fn is_settled(self, policy: &Policy, catalog: &Catalog) -> bool {
        let mut settings = self.affected(policy, catalog);
        settings.retain(|setting| !setting.is_charged_by_stripe());
        !settings.iter().filter_map(Affected::outcome).any(|outcome| self.forbids(&outcome, catalog))
    }

    /// Gives the setting another outcome, or none, for the days of this regime. Other days keep what they had.
    pub fn apply(
        self,
        policy: &mut Policy,
        setting: &Affected,
        outcome: Option<StatedTax>,
        actor: &str,
    ) -> Result<(), Refusal> {
        match setting {
            Affected::Rule(rule) => {
                let part = self.part_of(rule)?;
                part.withdraw_from(&mut policy.taxes);
                policy.taxes.extend(outcome.map(|outcome| part.with_outcome(outcome)));
            }
            Affected::Instruction(instruction) => {
                let part = self.part_of(instruction)?;
                part.withdraw_from(&mut policy.standing_taxes);
                let decided_by = actor.to_owned();
                policy.standing_taxes.extend(outcome.map(|tax| DefaultTax { tax, decided_by, ..part }));
            }
            // It has no dates, so it stays for the earlier sales, and an instruction takes over from it.
            Affected::DefaultExemption(_) => {
                let mut instruction = DefaultTax::new(None, outcome.ok_or(Refusal::ChoiceMissing)?, actor);
                if matches!(instruction.tax, StatedTax::Exemption(_)) {
                    instruction.buyers = BUYERS_OF_THE_DEFAULT_EXEMPTION.to_vec();
                }
                policy.add_missing_default_tax(&instruction.with_days(self.days()));
            }
        }
        Ok(())
    }

    fn part_of<T: Covering>(self, setting: &T) -> Result<T, Refusal> {
        let days = setting.days().shared_with(self.days()).ok_or(Refusal::ChangedMeanwhile)?;
        Ok(setting.with_days(days))
    }
}

//! One decision applied to one sale or to many: perhaps a setting that was missing, then a step for each sale.

use anyhow::Result;

use super::{companies, replace, review, series, taxes};
use crate::app::{App, Company};
use crate::fiscal::{AmountChoice, Decisions, DefaultTax, Policy, TaxRule};
use crate::refusal::Refusal;
use crate::store::billing::sales::SaleRow;

pub struct Fix {
    pub setting: Option<Setting>,
    pub step: Step,
}

#[derive(Clone)]
pub enum Setting {
    Rule(TaxRule),
    Series { year: i16, name: String },
    DefaultExemption(String),
    DefaultDescription(String),
    DefaultTax(DefaultTax),
    CustomerBalance(AmountChoice),
}

#[derive(Clone)]
pub enum Step {
    Retry,
    Decide { decisions: Box<Decisions>, for_customer: bool },
    Replace { decisions: Box<Decisions>, for_customer: bool },
    UndoDecisions,
    Confirm { send_again: bool },
    TakePayment,
    Exclude { note: String },
}

impl Setting {
    fn change(self, policy: &mut Policy) {
        match self {
            Self::Rule(rule) => policy.set_rule(rule),
            Self::Series { year, name } => policy.set_series(Some(year), name),
            Self::DefaultExemption(code) => policy.default_exemption = Some(code),
            Self::DefaultDescription(text) => policy.default_description = Some(text),
            Self::CustomerBalance(choice) => policy.customer_balance = Some(choice),
            Self::DefaultTax(default_tax) => policy.set_default_tax(default_tax),
        }
    }

    fn save(self, app: &App, actor: &str, company: &Company) -> Result<()> {
        match self {
            Self::Rule(rule) => taxes::save_rule(app, actor, company, rule),
            Self::Series { year, name } => series::choose(app, actor, company, Some(year), &name),
            setting => companies::update(app, actor, company.id, "default_saved", |settings| {
                setting.change(&mut settings.policy);
                Ok(())
            }),
        }
        .map(drop)
    }
}

impl Fix {
    /// The company's policy as it would be afterwards.
    pub fn policy(&self, company: &Company) -> Result<Policy, Refusal> {
        let mut policy = company.policy().clone();
        self.setting.clone().into_iter().for_each(|setting| setting.change(&mut policy));
        policy.check().map(|()| policy)
    }

    pub fn decisions(&self) -> Decisions {
        match &self.step {
            Step::Decide { decisions, .. } | Step::Replace { decisions, .. } => (**decisions).clone(),
            _ => Decisions::default(),
        }
    }

    /// Each sale comes with the version that the person saw. Those that changed since are left alone, so a repeat
    /// does nothing. Returns how many were acted on; if none could be, the first refusal.
    pub fn apply(self, app: &App, actor: &str, company: &Company, sales: &[(SaleRow, i64)]) -> Result<usize> {
        let unchanged: Vec<&SaleRow> =
            sales.iter().filter(|(sale, seen)| sale.version == *seen).map(|(sale, _)| sale).collect();
        if let Some(setting) = self.setting.filter(|_| !unchanged.is_empty()) {
            setting.save(app, actor, company)?;
        }
        super::for_each(unchanged, |sale| {
            let (id, seen) = (sale.id, Some(sale.version));
            match self.step.clone() {
                Step::Retry => review::retry(app, actor, id, seen).map(drop),
                Step::Decide { decisions, for_customer } => {
                    review::decide(app, actor, id, seen, *decisions, for_customer)
                }
                Step::Replace { decisions, for_customer } => {
                    replace::replace(app, actor, company, sale, seen, *decisions, for_customer)
                }
                Step::UndoDecisions => review::undo_decisions(app, actor, id, seen),
                Step::Confirm { send_again } => review::confirm(app, actor, id, seen, send_again),
                Step::TakePayment => review::take_payment(app, actor, id, seen),
                Step::Exclude { note } => review::exclude(app, actor, id, seen, &note),
            }
        })
    }
}

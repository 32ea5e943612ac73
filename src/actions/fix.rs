//! One decision applied to one sale or to many: perhaps a setting that was missing, then a step for each sale.

use jiff::civil::Date;

use super::{companies, decisions, links, replace, review, series, taxes, withholding};
use crate::app::{ActionResult, App, Company};
use crate::fiscal::tax_rules::Covering;
use crate::fiscal::withholding::Withholding;
use crate::fiscal::{AmountChoice, Decisions, DefaultTax, OnTerms, Policy, TaxRule, Verdict};
use crate::refusal::Refusal;
use crate::store::billing::sales::SaleRow;
use crate::work::planning;

pub struct Fix {
    pub setting: Option<Setting>,
    pub step: Step,
}

/// A rule or an instruction takes only the buyers and days that have none, so earlier sales keep theirs.
#[derive(Clone)]
pub enum Setting {
    Rule(TaxRule),
    Series { year: i16, name: String },
    DefaultExemption(String),
    DefaultDescription(String),
    DefaultTax(DefaultTax),
    WhoeverBuys { product: Option<String>, day: Date, decided_by: String },
    CustomerBalance(AmountChoice),
    IssueConnectSales,
    OnTerms(OnTerms),
}

#[derive(Clone)]
pub enum Step {
    Retry,
    Decide { decisions: Box<Decisions>, for_customer: bool },
    Replace { decisions: Box<Decisions>, for_customer: bool },
    KeepWithholding(Withholding),
    UndoDecisions,
    Confirm,
    SkipFollowUp,
    TakePayment,
    Exclude { note: String },
    Unlink,
    CheckDraft,
}

impl Setting {
    fn change(self, policy: &mut Policy) {
        match self {
            Self::Rule(rule) => policy.taxes.extend(rule.missing_from(&policy.taxes)),
            Self::Series { year, name } => policy.set_series(Some(year), name),
            Self::DefaultExemption(code) => policy.default_exemption = Some(code),
            Self::DefaultDescription(text) => policy.default_description = Some(text),
            Self::CustomerBalance(choice) => policy.customer_balance = Some(choice),
            Self::IssueConnectSales => policy.issue_connect_sales = true,
            Self::OnTerms(choice) => policy.document.on_terms = Some(choice),
            Self::DefaultTax(default) => policy.add_missing_default_tax(&default),
            Self::WhoeverBuys { product, day, decided_by } => {
                policy.extend_to_whoever_buys(product.as_deref(), day, &decided_by)
            }
        }
    }

    fn save(self, app: &App, actor: &str, company: &Company) -> ActionResult<()> {
        match self {
            Self::Rule(rule) => taxes::save_rules(app, actor, company, rule.missing_from(&company.policy().taxes))?,
            Self::Series { year, name } => series::choose(app, actor, company, Some(year), &name)?,
            setting => companies::update(app, actor, company.id, "default_saved", |settings| {
                setting.change(&mut settings.policy);
                Ok(())
            })?,
        };
        Ok(())
    }
}

impl Step {
    /// Whether it can lead to a document for this sale, so that a person must see that document first.
    pub fn may_issue(&self, sale: &SaleRow) -> bool {
        match self {
            Self::Exclude { .. } | Self::Unlink | Self::SkipFollowUp | Self::KeepWithholding(_) | Self::CheckDraft => {
                false
            }
            Self::UndoDecisions => decisions::undoing_plans_again(sale),
            Self::Retry | Self::Confirm => !sale.state.request().is_some_and(|request| request.issues_nothing()),
            Self::Decide { .. } => sale.state.is_released_by_deciding(),
            Self::Replace { .. } | Self::TakePayment => true,
        }
    }

    fn apply(self, app: &App, actor: &str, company: &Company, sale: &SaleRow) -> ActionResult<()> {
        let id = sale.id;
        let seen = Some(sale.version);
        match self {
            Self::Retry => {
                review::retry(app, actor, id, seen)?;
            }
            Self::Decide { decisions, for_customer } => {
                decisions::decide(app, actor, id, seen, *decisions, for_customer)?
            }
            Self::Replace { decisions, for_customer } => {
                replace::replace(app, actor, company, sale, seen, *decisions, for_customer)?
            }
            Self::KeepWithholding(usual) => withholding::keep(app, actor, id, seen, usual)?,
            Self::UndoDecisions => decisions::undo(app, actor, id, seen)?,
            Self::Confirm => review::confirm(app, actor, id, seen)?,
            Self::SkipFollowUp => review::skip_follow_up(app, actor, id, seen)?,
            Self::TakePayment => review::take_payment(app, actor, id, seen)?,
            Self::Exclude { note } => {
                review::exclude(app, actor, id, seen, &note)?;
            }
            Self::CheckDraft => review::check_draft(app, actor, id)?,
            Self::Unlink => links::unlink(app, actor, id, seen)?,
        }
        Ok(())
    }
}

impl Fix {
    /// The company's policy as it would be afterwards.
    pub fn policy(&self, company: &Company) -> Result<Policy, Refusal> {
        let mut policy = company.policy().clone();
        if let Some(setting) = self.setting.clone() {
            setting.change(&mut policy);
        }
        policy.check()?;
        Ok(policy)
    }

    /// What the sale would become. `policy` is the one that `Fix::policy` gives.
    pub fn verdict(&self, app: &App, company: &Company, policy: &Policy, sale: &SaleRow) -> ActionResult<Verdict> {
        let verdict = decisions::preview(app, company, policy, sale, self.added_decisions())?;
        if matches!(self.step, Step::TakePayment) {
            return Ok(verdict);
        }
        Ok(app.store.read(|db| planning::with_conflicts(db, sale, verdict))?)
    }

    /// What it adds to a sale's decisions. `None` when it withdraws them all.
    fn added_decisions(&self) -> Option<Decisions> {
        match &self.step {
            Step::Decide { decisions, .. } | Step::Replace { decisions, .. } => Some((**decisions).clone()),
            Step::UndoDecisions => None,
            _ => Some(Decisions::default()),
        }
    }

    /// Each sale is as the person saw it. Those that have changed since are left alone, so a repeat does nothing.
    /// Returns those that were left alone; if all were refused, the first refusal.
    pub fn apply<'a>(
        self,
        app: &App,
        actor: &str,
        company: &Company,
        sales: &'a [SaleRow],
    ) -> ActionResult<Vec<&'a SaleRow>> {
        if let Some(setting) = self.setting {
            setting.save(app, actor, company)?;
        }
        super::for_each(sales, |sale| self.step.clone().apply(app, actor, company, sale))
    }
}

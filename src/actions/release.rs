//! Retrying the sales in review whose every reason a change of settings has since removed.

use super::review;
use crate::app::{ActionResult, App, Company};
use crate::fiscal::lifecycle::SaleStatus;
use crate::fiscal::{Catalog, Policy, Reason, Remedy};
use crate::store::billing::sales::{self, SaleRow};

/// The settings of today, as far as they bear on reasons for review.
struct AppliedRemedies<'a> {
    policy: &'a Policy,
    catalog: &'a Catalog,
    /// What the provider's lists still show to be wrong with the settings.
    still_needed: Vec<Remedy>,
}

pub fn count(app: &App, company: &Company, catalog: &Catalog) -> ActionResult<usize> {
    let applied = AppliedRemedies::of(company, catalog);
    let stuck = app.store.read(|db| sales::open(db, company.id, SaleStatus::Review))?;
    Ok(stuck.iter().filter(|sale| applied.cover(sale)).count())
}

/// Returns how many.
pub fn release(app: &App, actor: &str, company: &Company) -> ActionResult<usize> {
    let catalog = company.catalog()?;
    let applied = AppliedRemedies::of(company, &catalog);
    review::retry_all(app, actor, company.id, |sale| applied.cover(sale))
}

impl<'a> AppliedRemedies<'a> {
    fn of(company: &'a Company, catalog: &'a Catalog) -> Self {
        let still_needed = company.unusable(catalog).iter().flat_map(Reason::remedies).collect();
        Self { policy: company.policy(), catalog, still_needed }
    }

    /// Whether every reason that holds the sale has a remedy that is applied.
    fn cover(&self, sale: &SaleRow) -> bool {
        sale.state.reasons().iter().all(|reason| reason.remedies().iter().any(|remedy| self.is_applied(remedy)))
    }

    /// As far as the settings tell. The planner checks again when the sale is retried.
    fn is_applied(&self, remedy: &Remedy) -> bool {
        let policy = self.policy;
        match remedy {
            Remedy::SaveRule { condition } => policy.taxes.iter().any(|rule| rule.may_cover(condition)),
            Remedy::MendRule { .. } => !self.still_needed.contains(remedy),
            Remedy::StateTax { product } => {
                let mut defaults = policy.standing_taxes.iter();
                policy.default_exemption.is_some()
                    || defaults.any(|tax| tax.product.is_none() || tax.product == *product)
            }
            Remedy::ChooseSeries { year, kind } => {
                policy.series_name(*year).is_some_and(|name| self.catalog.usable_series(name, *kind).is_some())
            }
            Remedy::SetDescription => policy.default_description.is_some(),
            Remedy::ChooseAmount { is_customer_balance } => *is_customer_balance && policy.customer_balance.is_some(),
            // These are decided sale by sale.
            Remedy::StateTaxOnce
            | Remedy::TypeExchangeRate
            | Remedy::EditLines
            | Remedy::CorrectBuyer
            | Remedy::IssueToFinalConsumer
            | Remedy::VouchForVatId
            | Remedy::StateWithholding
            | Remedy::IssueAnyway
            | Remedy::TakePayment
            | Remedy::Confirm
            | Remedy::Replace => false,
        }
    }
}

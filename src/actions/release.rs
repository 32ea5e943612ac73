//! The sales in review whose every reason a change of settings has since removed.

use jiff::civil::Date;

use crate::app::{ActionResult, App, Company};
use crate::fiscal::lifecycle::SaleStatus;
use crate::fiscal::regime::RegimeChange;
use crate::fiscal::tax_rules::Covering;
use crate::fiscal::thresholds::Threshold;
use crate::fiscal::{BuyerKind, Catalog, Policy, Reason, Regime, Release, Remedy, TaxSource, turnover};
use crate::store::billing::sales::{self, SaleRow};

/// The settings of today, as far as they bear on reasons for review.
struct AppliedRemedies<'a> {
    policy: &'a Policy,
    catalog: &'a Catalog,
    /// What the provider's lists still show to be wrong with the settings.
    still_needed: Vec<Remedy>,
}

/// Oldest first.
pub fn releasable(app: &App, company: &Company, catalog: &Catalog) -> ActionResult<Vec<SaleRow>> {
    let applied = AppliedRemedies::of(company, catalog);
    let mut stuck = app.store.read(|db| sales::open(db, company.id, SaleStatus::Review))?;
    stuck.retain(|sale| applied.cover(sale));
    Ok(stuck)
}

/// Whether all these sales are releasable.
pub fn covers_all(company: &Company, catalog: &Catalog, sales: &[SaleRow]) -> bool {
    let applied = AppliedRemedies::of(company, catalog);
    sales.iter().all(|sale| applied.cover(sale))
}

impl<'a> AppliedRemedies<'a> {
    fn of(company: &'a Company, catalog: &'a Catalog) -> Self {
        let still_needed = company.unusable(catalog).iter().flat_map(Reason::remedies).collect();
        Self { policy: company.policy(), catalog, still_needed }
    }

    /// Whether every reason that holds the sale has a remedy that is applied.
    fn cover(&self, sale: &SaleRow) -> bool {
        let is_mended =
            |reason: &Reason| reason.remedies().iter().any(|remedy| self.is_applied(remedy, sale.tax_point));
        sale.state.release() == Release::Retry && sale.state.reasons().iter().all(is_mended)
    }

    /// As far as the settings tell. The planner checks again when the sale is retried.
    fn is_applied(&self, remedy: &Remedy, tax_point: Date) -> bool {
        let policy = self.policy;
        match remedy {
            Remedy::SaveRule { condition } => {
                policy.taxes.iter().any(|rule| rule.days().contains(tax_point) && rule.may_cover(condition))
            }
            Remedy::MendRule { .. } => !self.still_needed.contains(remedy),
            Remedy::StateTax { product, buyer } => {
                policy.instruction_for(product.as_deref(), *buyer, tax_point).is_some()
                    || policy.default_exemption_for(product.as_deref(), *buyer, tax_point).is_some()
            }
            Remedy::AdaptToRegime { regime, source, .. } => {
                let Some(change) = RegimeChange::on(policy, tax_point) else { return true };
                let is_from_settings = matches!(source, TaxSource::Rule | TaxSource::Default);
                change.regime != *regime || (is_from_settings && change.is_settled(policy, self.catalog))
            }
            Remedy::AnswerThreshold { threshold: Threshold::Art53 } => RegimeChange::on(policy, tax_point)
                .is_some_and(|change| change.regime != Regime::Art53 && change.is_settled(policy, self.catalog)),
            Remedy::AnswerThreshold { threshold: Threshold::Distance } => {
                let products = policy.products.iter().map(|profile| Some(profile.product.as_str()));
                !products.chain([None]).any(|product| turnover::is_distance_sale(policy, product, tax_point))
            }
            Remedy::WhoeverBuys { is_standing, product } => {
                let product = product.as_deref();
                let instruction = policy.instruction_for(product, BuyerKind::Portugal, tax_point);
                *is_standing && instruction.is_some_and(|own| policy.holds_whoever_buys(product, &own.tax, tax_point))
            }
            Remedy::ChooseSeries { year, kind } => {
                policy.series_name(*year).is_some_and(|name| self.catalog.usable_series(name, *kind).is_some())
            }
            Remedy::SetDescription => policy.default_description.is_some(),
            Remedy::ChooseAmount { is_customer_balance } => *is_customer_balance && policy.customer_balance.is_some(),
            Remedy::IssueConnectSales => policy.issue_connect_sales,
            Remedy::ChooseTerms => policy.document.on_terms.is_some(),
            // These are decided sale by sale.
            Remedy::StateTaxOnce
            | Remedy::ConfirmGoodsLeft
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

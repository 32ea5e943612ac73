//! Sending on the sales in review whose every reason a change of settings has since removed.

use anyhow::Result;

use super::review;
use crate::app::{App, Company};
use crate::fiscal::{Catalog, DocumentKind, Policy, Reason, ReasonCode, TaxRule};
use crate::store::billing::sales::{self, SaleRow, SaleState};

pub fn count(app: &App, company: &Company, catalog: &Catalog) -> Result<usize> {
    let stuck = app.store.read(|db| sales::open(db, company.id, SaleState::Review))?;
    Ok(stuck.iter().filter(cured(company, catalog)).count())
}

/// Returns how many.
pub fn release(app: &App, actor: &str, company: &Company) -> Result<usize> {
    let catalog = company.catalog()?;
    let is_cured = cured(company, &catalog);
    review::retry_all(app, actor, company.id, |sale| is_cured(&sale))
}

fn cured(company: &Company, catalog: &Catalog) -> impl Fn(&&SaleRow) -> bool {
    let unusable = super::companies::unusable(company, catalog);
    move |sale| {
        let is_gone = |reason| is_gone(reason, company.policy(), catalog, &unusable);
        !sale.reasons.is_empty() && sale.reasons.iter().all(is_gone)
    }
}

/// As far as the reason itself tells. The planner has the last word.
fn is_gone(reason: &Reason, policy: &Policy, catalog: &Catalog, unusable: &[Reason]) -> bool {
    match reason.code {
        ReasonCode::TaxUnmapped => {
            let missing = TaxRule::condition_missing(reason);
            policy.taxes.iter().any(|rule| rule.may_cover(&missing))
        }
        ReasonCode::TaxMissing => {
            let products = policy.standing_taxes.iter().map(|default_tax| default_tax.product.as_deref());
            let mut fitting = products.filter(|product| product.is_none() || *product == reason.arg("product"));
            policy.default_exemption.is_some() || fitting.next().is_some()
        }
        ReasonCode::TaxMappingInvalid => unusable.iter().all(|still| still.cause() != reason.cause()),
        ReasonCode::SeriesMissing => {
            let kind = reason.arg("kind").and_then(|kind| kind.parse::<DocumentKind>().ok());
            let name = reason.arg("year").and_then(|year| policy.series_name(year.parse().ok()?));
            name.zip(kind).is_some_and(|(name, kind)| catalog.usable_series(name, kind).is_some())
        }
        ReasonCode::DescriptionMissing => policy.default_description.is_some(),
        ReasonCode::PaidDiffers => {
            policy.customer_balance.is_some() && reason.arg("settlement") == Some("customer_balance")
        }
        _ => false,
    }
}

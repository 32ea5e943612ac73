//! Choosing the series that a company issues in.

use std::sync::Arc;

use super::MAX_QUOTED_CHARS;
use super::companies::update;
use crate::app::{ActionResult, App, Company};
use crate::fiscal::text;
use crate::refusal::Refusal;

/// Sets the series of a year, or without one of any year that has none. It must be able to issue the company's invoices.
pub fn choose(app: &App, actor: &str, company: &Company, year: Option<i16>, name: &str) -> ActionResult<Arc<Company>> {
    if name.trim().is_empty() {
        return Err(Refusal::ChoiceMissing.into());
    }
    let catalog = company.catalog_within(app.config.retry_wait)?;
    let kind = company.policy().document.kind;
    let series = catalog.usable_series(name.trim(), kind).ok_or_else(|| Refusal::SeriesUnregistered {
        series: text::fit(&text::clean(name), MAX_QUOTED_CHARS),
        kind: kind.to_string(),
    })?;
    update(app, actor, company.id, "series_chosen", |settings| {
        settings.policy.set_series(year, series.name.clone());
        Ok(())
    })
}

pub fn remove(app: &App, actor: &str, company: &Company, year: Option<i16>) -> ActionResult<Arc<Company>> {
    update(app, actor, company.id, "series_removed", |settings| {
        settings.policy.series.retain(|choice| choice.year != year);
        Ok(())
    })
}

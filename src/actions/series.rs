//! Choosing the series that a company issues in.

use std::sync::Arc;

use jiff::civil::{Date, date};

use super::MAX_QUOTED_CHARS;
use super::companies::update;
use crate::app::{ActionResult, App, Company};
use crate::fiscal::text;
use crate::refusal::Refusal;

/// Sets the series of a year, or without one of any year that has none.
pub fn choose(app: &App, actor: &str, company: &Company, year: Option<i16>, typed: &str) -> ActionResult<Arc<Company>> {
    let name = find(app, company, typed)?;
    update(app, actor, company.id, "series_chosen", |settings| {
        settings.policy.set_series(year, name);
        Ok(())
    })
}

/// The series' name as the provider writes it. It must be able to issue the company's invoices.
pub fn find(app: &App, company: &Company, typed: &str) -> ActionResult<String> {
    if typed.trim().is_empty() {
        return Err(Refusal::ChoiceMissing.into());
    }
    let catalog = company.catalog_within(app.config.retry_wait)?;
    let kind = company.policy().document.kind;
    let series = catalog.usable_series(typed.trim(), kind).ok_or_else(|| Refusal::SeriesUnregistered {
        series: text::fit(&text::clean(typed), MAX_QUOTED_CHARS),
        kind: kind.to_string(),
    })?;
    Ok(series.name.clone())
}

/// Last year's last day, while a sale of that day would still be dated by it and so need last year's series.
pub fn open_day_of_last_year(company: &Company) -> Option<Date> {
    let today = company.today();
    let day = date(today.year() - 1, 12, 31);
    let policy = company.policy();
    let is_open = day >= policy.start_date && policy.document.date.choose(day, today, None, false) == day;
    is_open.then_some(day)
}

pub fn remove(app: &App, actor: &str, company: &Company, year: Option<i16>) -> ActionResult<Arc<Company>> {
    update(app, actor, company.id, "series_removed", |settings| {
        settings.policy.series.retain(|choice| choice.year != year);
        Ok(())
    })
}

//! The company's lists at TOConline, whose ids differ from one company to the next.

use jiff::tz::TimeZone;

use super::{TocOnline, wire};
use crate::fiscal::{ProviderTax, Series};
use crate::net;
use crate::provider::{Result, reply};

#[derive(Clone)]
pub struct Exemption {
    pub id: String,
    /// Such as `M07`.
    pub code: String,
}

impl TocOnline {
    /// The taxes that have not expired.
    pub(super) fn taxes(&self) -> Result<Vec<ProviderTax>> {
        let today = TimeZone::UTC.to_datetime(self.api.http.deps.clock.now()).date();
        let mut rows = self.api.all("taxes")?;
        rows.retain(|row| reply::date(&row["tax_expiration_date"]).is_none_or(|last_day| last_day >= today));
        Ok(rows.iter().filter_map(wire::tax).collect())
    }

    pub(super) fn series(&self) -> Result<Vec<Series>> {
        let rows = self.api.all("commercial_document_series")?;
        let series: Vec<Series> = rows.iter().filter_map(wire::series).collect();
        self.known_series.lock().clone_from(&series);
        Ok(series)
    }

    pub(super) fn series_name(&self, id: &str) -> Result<Option<String>> {
        if let Some(known) = self.known_series.lock().iter().find(|series| series.id == id) {
            return Ok(Some(known.name.clone()));
        }
        let found = self.series()?.into_iter().find(|series| series.id == id);
        Ok(found.map(|series| series.name))
    }

    /// The newest exemption reason that is `wanted`. The list is read again only when none is known.
    pub(super) fn exemption(&self, wanted: impl Fn(&Exemption) -> bool) -> Result<Option<Exemption>> {
        if let Some(known) = self.known_exemptions.lock().iter().rfind(|exemption| wanted(exemption)) {
            return Ok(Some(known.clone()));
        }
        let rows = self.api.all("tax_exemption_reasons")?;
        let exemptions: Vec<Exemption> = rows
            .iter()
            .filter_map(|row| Some(Exemption { id: reply::id(&row["id"])?, code: net::text(&row["code"])? }))
            .collect();
        self.known_exemptions.lock().clone_from(&exemptions);
        Ok(exemptions.into_iter().rfind(wanted))
    }
}

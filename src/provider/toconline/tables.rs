//! The company's lists at TOConline, whose ids differ from one company to the next.

use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::{TocOnline, api, wire};
use crate::fiscal::{ProviderTax, Series};
use crate::net;
use crate::provider::{Result, failure, reply};

/// The one service that every line names. Each line has its own text, price and tax.
const SERVICE_CODE: &str = "STRIPE";
const SERVICE_CACHE_KEY: &str = "service";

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
        rows.retain(|row| wire::date(&row["tax_expiration_date"]).is_none_or(|last_day| last_day >= today));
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

    /// The id of the service for every line, from the cache if it is there.
    pub(super) fn service_id(&self) -> Result<u64> {
        match self.api.recall(SERVICE_CACHE_KEY).and_then(|id| id.parse().ok()) {
            Some(id) => Ok(id),
            None => self.find_or_create_service(),
        }
    }

    pub(super) fn find_or_create_service(&self) -> Result<u64> {
        let listed = self.api.page("services", &[("filter[item_code]", SERVICE_CODE)], 1)?;
        let service = match listed.into_iter().find(|row| row["item_code"] == SERVICE_CODE) {
            Some(service) => service,
            None => self.create_service()?,
        };
        let id = reply::id(&service["id"]).ok_or_else(|| failure::unreadable("service"))?;
        self.api.remember(SERVICE_CACHE_KEY, &id);
        reply::numeric(&id)
    }

    fn create_service(&self) -> Result<Value> {
        let attributes = json!({
            "type": "Service",
            "item_code": SERVICE_CODE,
            "item_description": "Venda online",
            "sales_price": 0,
            "tax_code": "NOR",
        });
        let body = json!({ "data": [{ "type": "services", "attributes": attributes }] });
        let answer = self.api.call("POST", "services", &[], Some(&body))?;
        api::record(answer)
    }
}

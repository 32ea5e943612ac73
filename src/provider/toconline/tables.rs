//! The company's lists at TOConline, whose ids differ from one company to the next.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::{TocOnline, api, wire};
use crate::fiscal::{ProviderTax, Series};
use crate::net;
use crate::provider::{Result, reply};

/// The one service that every line names, with its own text, price and tax.
const SERVICE_CODE: &str = "STRIPE";

/// The code or name of each id in a list.
pub type Names = Vec<(String, String)>;

impl TocOnline {
    pub(super) fn taxes(&self) -> Result<Vec<ProviderTax>> {
        let today = TimeZone::UTC.to_datetime(self.api.access.deps.clock.now()).date();
        let in_force = |row: &&Value| wire::date(&row["tax_expiration_date"]).unwrap_or(Date::MAX) >= today;
        let tax = |row: &Value| {
            let (rate, region) = (net::decimal(&row["tax_percentage"])?, reply::region(&row["tax_country_region"]));
            let name = net::text(&row["description"]).or_else(|| net::text(&row["tax_code"])).unwrap_or_default();
            Some(ProviderTax { id: reply::id(&row["id"])?, name, rate, region })
        };
        Ok(self.api.all("taxes", &[])?.iter().filter(in_force).filter_map(tax).collect())
    }

    pub(super) fn series(&self) -> Result<Vec<Series>> {
        let series = |row: &Value| {
            Some(Series {
                id: reply::id(&row["id"])?,
                name: reply::id(&row["prefix"])?,
                kind: row["document_type"].as_str()?.parse().ok()?,
                registered: row["active"] != false && row["at_status"] == "active",
            })
        };
        let all: Vec<Series> = self.api.all("commercial_document_series", &[])?.iter().filter_map(series).collect();
        *self.series_names.lock() = all.iter().map(|series| (series.id.clone(), series.name.clone())).collect();
        Ok(all)
    }

    pub(super) fn series_name(&self, id: &str) -> Result<Option<String>> {
        let known = || self.series_names.lock().iter().find(|(known, _)| known == id).map(|(_, name)| name.clone());
        if known().is_none() {
            self.series()?;
        }
        Ok(known())
    }

    /// The id and code of the newest exemption reason that is `wanted`.
    pub(super) fn exemption(&self, wanted: impl Fn(&str, &str) -> bool) -> Result<Option<(String, String)>> {
        let known = || self.exemption_codes.lock().iter().rfind(|(id, code)| wanted(id, code)).cloned();
        if known().is_none() {
            let rows = self.api.all("tax_exemption_reasons", &[])?;
            let pairs = rows.iter().filter_map(|row| reply::id(&row["id"]).zip(net::text(&row["code"])));
            *self.exemption_codes.lock() = pairs.collect();
        }
        Ok(known())
    }

    pub(super) fn remembered_service(&self) -> Option<u64> {
        self.api.access.deps.cache.recall(&self.api.access.cache_name("service"))?.parse().ok()
    }

    /// The generic service's id, after creating it if need be.
    pub(super) fn resolve_service(&self) -> Result<u64> {
        let listed = self.api.page("services", &[("filter[item_code]", SERVICE_CODE)], 1)?;
        let service = match listed.into_iter().find(|row| row["item_code"] == SERVICE_CODE) {
            Some(service) => service,
            None => {
                let attributes = json!({
                    "type": "Service",
                    "item_code": SERVICE_CODE,
                    "item_description": "Venda online",
                    "sales_price": 0,
                    "tax_code": "NOR",
                });
                let body = json!({ "data": [{ "type": "services", "attributes": attributes }] });
                api::record(self.api.call("POST", "services", &[], Some(&body))?)?
            }
        };
        let id = reply::id(&service["id"]).ok_or_else(|| reply::unreadable("service"))?;
        self.api.access.deps.cache.remember(&self.api.access.cache_name("service"), &id);
        reply::numeric(&id)
    }
}

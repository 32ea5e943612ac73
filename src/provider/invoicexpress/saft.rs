//! The month's SAF-T. The call is known from InvoiceXpress's documentation and other clients, not from an account.

use super::api::Api;
use crate::fiscal::calendar::Month;
use crate::net::{self, Cause};
use crate::provider::{Result, SaftExport, failure, hosts};

impl Api {
    pub fn saft(&self, month: Month) -> Result<SaftExport> {
        let (number, year) = (month.first_day().month().to_string(), month.first_day().year().to_string());
        // The documentation says `years`, and working clients send `year`.
        let query = [("month", &*number), ("year", &*year), ("years", &*year)];
        let answer = match self.send("GET", "/api/export_saft.json", &query, None) {
            Err(failure) if matches!(failure.cause, Cause::Refused | Cause::NotFound) => {
                return Ok(SaftExport::Declined);
            }
            answer => answer?,
        };
        if answer.status == 202 {
            return Ok(SaftExport::Preparing);
        }
        let link = ["url", "Url"].iter().find_map(|key| net::text(&answer.body[key]));
        let link = link.ok_or_else(|| failure::unreadable("link"))?;
        let bytes = self.http.download(hosts::public(&link, &self.http.deps.extra_hosts), "SAF-T")?;
        Ok(SaftExport::Ready(bytes))
    }
}

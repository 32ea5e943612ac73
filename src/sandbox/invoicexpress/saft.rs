//! The export of a month's SAF-T: accepted first, then a link to a zip.

use jiff::civil::Date;
use serde_json::json;

use super::{InvoiceXpress, invalid, not_found};
use crate::sandbox::wire::{Answer, Reply, Request};
use crate::sandbox::{SaftFile, account_nif};

impl InvoiceXpress {
    pub(super) fn export_saft(&mut self, request: &Request) -> Answer {
        let asked = request.number("years").zip(request.number("month"));
        let first = asked.and_then(|(year, month)| format!("{year}-{month:02}-01").parse::<Date>().ok());
        let first = first.ok_or_else(|| invalid("Invalid period"))?;
        if self.ledger.dated(first, first.last_of_month()).is_empty() {
            return Err(invalid("No documents in this period"));
        }
        if self.exported.insert(first) {
            return Ok(Reply::json(202, &json!({"accepted": {"code": "202"}})));
        }
        Ok(Reply::json(200, &json!({"url": format!("{}/files/saft/{first}", request.origin)})))
    }

    /// Its host is not the API's, and must not be sent the key.
    pub(super) fn download_saft(&self, name: &str, request: &Request) -> Answer {
        let first = name.parse::<Date>().ok().filter(|_| request.param("api_key").is_none()).ok_or_else(not_found)?;
        let file = SaftFile::new(
            &account_nif(&self.ledger.account),
            first,
            first.last_of_month(),
            self.ledger.documents.clone(),
        );
        Ok(Reply::new(200, "application/zip", file.zipped()))
    }
}

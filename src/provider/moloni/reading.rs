//! Reading one document at Moloni, by its id.

use serde_json::{Value, json};

use super::wire::DOCUMENT_ID;
use super::{Moloni, errors, wire};
use crate::fiscal::{Document, DocumentKind};
use crate::provider::{Result, failure, reply};

impl Moloni {
    /// The document as Moloni gives it. `None` only when two reads agree that there is none.
    pub(super) fn whole(&self, id: &str) -> Result<Option<Value>> {
        // Asked for 0, Moloni gives whichever document comes first.
        let Some(id) = id.parse().ok().filter(|id| *id > 0) else { return Ok(None) };
        match self.get_one(id)? {
            Some(whole) => Ok(Some(whole)),
            None => self.get_one(id),
        }
    }

    pub(super) fn whole_existing(&self, id: &str) -> Result<Value> {
        self.whole(id)?.ok_or_else(|| failure::unreadable("document"))
    }

    pub(super) fn read_existing(&self, id: u64) -> Result<Document> {
        self.document(&self.whole_existing(&id.to_string())?)
    }

    fn get_one(&self, id: u64) -> Result<Option<Value>> {
        let body = match self.api.read("documents/getOne", json!({ DOCUMENT_ID: id })) {
            Err(failure) if errors::is_only_about(&failure, DOCUMENT_ID) => return Ok(None),
            answer => answer?,
        };
        if body.is_null() || body == json!([]) {
            return Ok(None);
        }
        if wire::id(&body, DOCUMENT_ID)? != id {
            return Err(failure::unreadable("document"));
        }
        Ok(Some(body))
    }

    /// With its lines, and with what Moloni gives only by id.
    pub(super) fn document(&self, whole: &Value) -> Result<Document> {
        let mut document = wire::header(whole)?.ok_or_else(|| failure::unreadable("type"))?;
        wire::add_lines(&mut document, whole)?;
        let deduction_id = wire::list(&whole["products"]).iter().find_map(|line| wire::id(line, "deduction_id").ok());
        if let (Some(withheld), Some(id)) = (&mut document.withholding, deduction_id) {
            withheld.rate = self.deduction_rate(id)?.unwrap_or(withheld.rate);
        }
        if document.kind == DocumentKind::NC
            && let Some(parent_id) = reply::id(&whole["associated_documents"][0]["associated_id"])
        {
            let parent = wire::header(&self.whole_existing(&parent_id)?)?;
            document.parent_number = parent.and_then(|parent| parent.number);
            document.parent_record =
                json!({ "associated_documents": whole["associated_documents"], "net_value": whole["net_value"] });
        }
        Ok(document)
    }
}

/// With what it pays of this invoice as its total. One receipt can pay several.
pub fn receipt(whole: &Value, invoice: &Document) -> Result<Document> {
    let receipt = wire::header(whole)?.ok_or_else(|| failure::unreadable("receipt"))?;
    let paid = wire::link_to(whole, &invoice.id).and_then(|link| reply::cents(&link["value"]));
    Ok(Document { total: paid.ok_or_else(|| failure::unreadable("total"))?, ..receipt })
}

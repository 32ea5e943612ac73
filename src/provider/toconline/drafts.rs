//! Making a draft at TOConline: one write for its header, and one for each line.

use serde_json::{Value, json};

use super::{DOCUMENTS, TocOnline, wire};
use crate::fiscal::{Document, DocumentState, Plan};
use crate::net::Cause;
use crate::provider::{Addressee, Deletion, Lesson, Order, Provider, Result, failure, reply};

const LINES: &str = "commercial_sales_document_lines";

impl TocOnline {
    pub(super) fn create_header(&self, order: &Order) -> Result<Document> {
        let (buyer, parent_number) = match order.addressee {
            Addressee::Buyer(party) if self.has_learnt(Lesson::BareVatIds) => {
                (wire::buyer(&wire::without_vat_prefix(party)), None)
            }
            Addressee::Buyer(party) => (wire::buyer(party), None),
            Addressee::BuyerOf(invoice) => (invoice.buyer_record.clone(), invoice.number.clone()),
        };
        let mut fields = wire::header(order.plan, order.reference, &buyer);
        fields["parent_document_reference"] = json!(parent_number);
        fields["tax_exemption_reason_id"] = self.exemption_id(order.plan).map_err(failure::before_write)?;
        if self.has_learnt(Lesson::NetPrices) {
            fields["vat_included_prices"] = json!(false);
        }
        let mut relationships = Value::Null;
        if self.has_learnt(Lesson::SeriesById) {
            relationships = wire::series_relationship(&order.plan.series);
        }
        // Before the header, so that trouble with the service leaves no empty draft behind.
        self.service_id().map_err(failure::before_write)?;

        let header = self.api.post_related(DOCUMENTS, fields, relationships)?;

        let draft = wire::document(&header)?.ok_or_else(|| failure::unreadable("draft"))?;
        if wire::is_same_buyer(&buyer, &draft.buyer_record) && draft.parent_number == parent_number {
            return Ok(draft);
        }
        let deletion = self.delete_draft(draft.kind, &draft.id).map_err(failure::after_write)?;
        match deletion {
            Deletion::Gone => Err(failure::refused("TOConline did not keep the buyer or the corrected invoice")),
            Deletion::Issued(document) => Ok(Document { irregularity: Some("buyer"), ..*document }),
        }
    }

    pub(super) fn add_missing_lines(&self, draft: &Document, plan: &Plan) -> Result<Document> {
        let lines = wire::new_lines(plan, draft)?;
        let missing = match draft.state {
            DocumentState::Draft => lines.get(draft.lines.len()..).unwrap_or_default(),
            _ => &[],
        };
        let Some((first, others)) = missing.split_first() else {
            return self.read_back(draft).map_err(failure::before_write);
        };
        let mut service_id = self.service_id().map_err(failure::before_write)?;

        self.add_line(first, &mut service_id)?;
        for line in others {
            if let Some(wait) = self.api.http.deps.rate_limiter.wait_to_continue() {
                return Err(failure::new(Cause::Throttled(Some(wait)), "paused between two lines"));
            }
            match self.add_line(line, &mut service_id) {
                Ok(()) => {}
                // The earlier lines were sent.
                Err(not_sent) if not_sent.cause == Cause::NotSent => return Err(failure::after_write(not_sent)),
                Err(failure) => return Err(failure),
            }
        }
        self.read_back(draft)
    }

    /// Null when the plan has no exempt line.
    fn exemption_id(&self, plan: &Plan) -> Result<Value> {
        let Some(code) = plan.exemption() else { return Ok(Value::Null) };
        let Some(exemption) = self.exemption(|exemption| exemption.code == code)? else {
            return Err(failure::refused(format!("TOConline has no exemption reason {code}")));
        };
        Ok(json!(reply::numeric(&exemption.id)?))
    }

    /// Updates `service_id` if the service had to be found or made again.
    fn add_line(&self, line: &Value, service_id: &mut u64) -> Result<()> {
        let attempt = self.api.post(LINES, wire::with_service(line, *service_id));
        let refusal = match attempt {
            Ok(_) => return Ok(()),
            Err(failure) if failure.cause == Cause::Refused => failure,
            Err(failure) => return Err(failure),
        };

        // Nothing was written, perhaps because someone deleted the service.
        let current_id = self.find_or_create_service().map_err(failure::before_write)?;
        if current_id == *service_id {
            return Err(refusal);
        }
        *service_id = current_id;
        self.api.post(LINES, wire::with_service(line, current_id))?;
        Ok(())
    }

    fn read_back(&self, draft: &Document) -> Result<Document> {
        let header = self.header(&draft.id).map_err(failure::must_exist)?;
        self.with_lines(&header)?.ok_or_else(|| failure::unreadable("draft"))
    }
}

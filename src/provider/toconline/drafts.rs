//! Making a draft at TOConline: one write for its header, and one for each line.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{DOCUMENTS, TocOnline, shown, wire};
use crate::fiscal::{Document, DocumentState, Item, Plan};
use crate::net::Cause;
use crate::provider::{Addressee, Deletion, Lesson, Order, Provider, Result, failure, reply};

const LINES: &str = "commercial_sales_document_lines";

type ItemIds<'a> = BTreeMap<&'a Item, u64>;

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
        // Before the header, so that trouble with an item leaves no empty draft behind.
        self.item_ids(order.plan).map_err(failure::before_write)?;

        let header = self.api.post_related(DOCUMENTS, fields, relationships)?;

        let draft = shown::document(&header)?.ok_or_else(|| failure::unreadable("draft"))?;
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
        let items = plan.lines.iter().map(|line| &line.item);
        let lines: Vec<(Value, &Item)> = wire::new_lines(plan, draft)?.into_iter().zip(items).collect();
        let missing = match draft.state {
            DocumentState::Draft => lines.get(draft.lines.len()..).unwrap_or_default(),
            _ => &[],
        };
        let Some((first, others)) = missing.split_first() else {
            return self.read_back(draft).map_err(failure::before_write);
        };
        let mut item_ids = self.item_ids(plan).map_err(failure::before_write)?;

        self.add_line(first, &mut item_ids)?;
        for line in others {
            if let Some(wait) = self.api.http.deps.rate_limiter.wait_to_continue() {
                return Err(failure::new(Cause::Throttled(Some(wait)), "paused between two lines"));
            }
            match self.add_line(line, &mut item_ids) {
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

    fn item_ids<'a>(&self, plan: &'a Plan) -> Result<ItemIds<'a>> {
        let mut ids = ItemIds::new();
        for line in &plan.lines {
            if !ids.contains_key(&line.item) {
                ids.insert(&line.item, self.item_id(&line.item)?);
            }
        }
        Ok(ids)
    }

    /// Updates `item_ids` if the line's item had to be found or made again.
    fn add_line<'a>(&self, (line, item): &(Value, &'a Item), item_ids: &mut ItemIds<'a>) -> Result<()> {
        let known_id = item_ids[item];
        let attempt = self.api.post(LINES, wire::with_item(line, known_id));
        let refusal = match attempt {
            Ok(_) => return Ok(()),
            Err(failure) if failure.cause == Cause::Refused => failure,
            Err(failure) => return Err(failure),
        };

        // Nothing was written, perhaps because someone deleted the item.
        let current_id = self.find_item(item).map_err(failure::before_write)?;
        if current_id == known_id {
            return Err(refusal);
        }
        item_ids.insert(item, current_id);
        self.api.post(LINES, wire::with_item(line, current_id))?;
        Ok(())
    }

    fn read_back(&self, draft: &Document) -> Result<Document> {
        let header = self.header(&draft.id).map_err(failure::must_exist)?;
        self.with_lines(&header)?.ok_or_else(|| failure::unreadable("draft"))
    }
}

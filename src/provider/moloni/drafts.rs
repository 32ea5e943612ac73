//! Making a draft at Moloni, in one write, and closing it.

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::lines::{MAX_NAME_CHARS, line_fields};
use super::prices::{self, Wanted};
use super::tables::Ids;
use super::wire::DOCUMENT_ID;
use super::{Moloni, credit_notes, customers, wire};
use crate::fiscal::{Cents, Document, DocumentKind, DocumentState, MAX_NOTES_CHARS, Party, Plan, text};
use crate::net::Cause;
use crate::provider::{Addressee, Deletion, Order, Provider, Result, failure, reply};

const DRAFT: u8 = 0;
pub const CLOSED: u8 = 1;

impl Moloni {
    pub(super) fn create(&self, order: &Order) -> Result<Document> {
        for ids in [Ids::Remembered, Ids::Fresh] {
            let id = self.insert_document(order.plan.kind, ids, |ids| self.draft_fields(order, ids))?;
            let draft = self.read_existing(id).map_err(failure::after_write)?;
            let is_as_ordered = match order.addressee {
                Addressee::Buyer(party) => customers::is_addressed_to(&draft, party),
                Addressee::BuyerOf(invoice) => draft.parent_number == invoice.number,
            };
            if is_as_ordered {
                return Ok(draft);
            }
            if let Deletion::Issued(issued) = self.delete_draft(draft.kind, &draft.id).map_err(failure::after_write)? {
                return Ok(Document { irregularity: Some("buyer"), ..*issued });
            }
        }
        Err(failure::refused("Moloni did not keep the buyer or the corrected invoice"))
    }

    /// A refusal wrote nothing. If it came from a remembered id that is out of date, the write is sent once more.
    pub(super) fn insert_document(
        &self,
        kind: DocumentKind,
        ids: Ids,
        fields_with: impl Fn(Ids) -> Result<Value>,
    ) -> Result<u64> {
        let fields = fields_with(ids).map_err(failure::before_write)?;
        let refusal = match self.api.insert(wire::family(kind), DOCUMENT_ID, fields.clone()) {
            Err(failure) if failure.cause == Cause::Refused && ids == Ids::Remembered => failure,
            answer => return answer,
        };
        let current = fields_with(Ids::Fresh).map_err(failure::before_write)?;
        if current == fields {
            return Err(refusal);
        }
        self.api.insert(wire::family(kind), DOCUMENT_ID, current)
    }

    fn draft_fields(&self, order: &Order, ids: Ids) -> Result<Value> {
        let plan = order.plan;
        let mut fields = match order.addressee {
            Addressee::Buyer(party) => self.invoice_fields(plan, party, ids)?,
            Addressee::BuyerOf(invoice) => credit_notes::fields(plan, &self.whole_existing(&invoice.id)?)?,
        };
        fields["status"] = json!(DRAFT);
        fields["date"] = json!(plan.date);
        fields["document_set_id"] = json!(plan.series.id);
        fields["our_reference"] = json!(order.reference);
        fields["notes"] = json!(text::field(Some(&plan.notes), MAX_NOTES_CHARS));
        if let Some(withheld) = plan.withholding {
            let deduction_id = self.deduction_id(withheld, ids)?;
            for line in fields["products"].as_array_mut().into_iter().flatten() {
                line["deduction_id"] = json!(deduction_id);
            }
        }
        Ok(fields)
    }

    fn invoice_fields(&self, plan: &Plan, party: &Party, ids: Ids) -> Result<Value> {
        let wanted: Vec<Wanted> = plan.lines.iter().map(Wanted::sold).collect();
        let mut products = Vec::new();
        for (index, (line, price)) in plan.lines.iter().zip(prices::for_lines(&wanted, plan.total())).enumerate() {
            let is_first_of_its_item = plan.lines[..index].iter().all(|earlier| earlier.item != line.item);
            let product_id = self.product_id(line, if is_first_of_its_item { ids } else { Ids::Remembered })?;
            let mut product = line_fields(index, line, price, product_id);
            if price.quantity != Decimal::from(line.quantity) {
                let counted = format!("{} × {}", line.quantity, line.description);
                product["name"] = json!(text::fit(&counted, MAX_NAME_CHARS));
            }
            products.push(product);
        }
        // For an FT too: a crash while its receipt is under way would leave that in doubt.
        let method_id = self.payment_method_id(plan.method, ids)?;
        let is_paid = plan.kind == DocumentKind::FR;
        Ok(json!({
            "customer_id": self.customer_id(party, ids)?,
            "expiration_date": plan.due_date.unwrap_or(plan.date),
            "products": products,
            "payments": is_paid.then(|| payments(method_id, plan.date, plan.payable())),
        }))
    }

    /// `recipients` is null, or those to whom Moloni is to e-mail the document.
    pub(super) fn close(&self, draft: &Document, recipients: Value) -> Result<Document> {
        let id = reply::numeric(&draft.id)?;
        let mut fields = json!({ DOCUMENT_ID: id, "status": CLOSED, "send_email": recipients });
        if draft.kind == DocumentKind::NC {
            credit_notes::repeat_link(&mut fields, &draft.parent_record)?;
        }

        self.api.write(&format!("{}/update", wire::family(draft.kind)), fields)?;

        let whole = self.whole_existing(&draft.id).map_err(failure::after_write)?;
        let mut issued = self.document(&whole).map_err(failure::after_write)?;
        if issued.state == DocumentState::Draft {
            return Err(failure::unreadable("issued document"));
        }
        let has_lost_payment = issued.kind == DocumentKind::FR && whole["payments"] == json!([]);
        if has_lost_payment || issued.parent_number != draft.parent_number {
            issued.irregularity = Some("lost_on_closing");
        }
        Ok(issued)
    }
}

pub fn payments(method_id: u64, date: Date, amount: Cents) -> Value {
    json!([{ "payment_method_id": method_id, "date": date, "value": wire::euros(amount) }])
}

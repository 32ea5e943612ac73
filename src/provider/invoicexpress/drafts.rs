//! Creating a draft at InvoiceXpress, and making sure of whom it names.

use serde_json::{Value, json};

use super::clients::{Client, Clients};
use super::{InvoiceXpress, wire};
use crate::fiscal::{Document, DocumentState, Party};
use crate::net::Cause;
use crate::provider::{Deletion, Order, Provider, Result, reply};

const OTHER_BUYER: &str = "buyer";

impl InvoiceXpress {
    /// A remembered client saves calls, but a person may since have deleted it or made it someone else's.
    pub(super) fn invoice_draft(&self, order: &Order, party: &Party) -> Result<Document> {
        let clients = Clients::of(&self.api, party);
        let Some(remembered) = clients.remembered() else {
            return self.draft_naming(&clients, clients.resolve()?, order, Some(order.key));
        };
        let remembered_id = remembered.id;
        match self.draft_naming(&clients, remembered, order, Some(order.key)) {
            Err(refusal) if refusal.cause == Cause::Refused => match clients.resolve()? {
                client if client.id == remembered_id => Err(refusal),
                client => self.draft_naming(&clients, client, order, Some(order.key)),
            },
            Ok(draft) if draft.irregularity == Some(OTHER_BUYER) && draft.state == DocumentState::Draft => {
                match self.delete_draft(draft.kind, &draft.id)? {
                    Deletion::Gone => self.draft_naming(&clients, clients.resolve()?, order, None),
                    Deletion::Issued(issued) => Ok(Document { irregularity: draft.irregularity, ..*issued }),
                }
            }
            answer => answer,
        }
    }

    pub(super) fn credit_note_draft(&self, order: &Order, invoice: &Document) -> Result<Document> {
        let mut fields = wire::draft(order.plan, order.reference, &invoice.buyer_record);
        fields["owner_invoice_id"] = json!(reply::numeric(&invoice.id)?);
        let (mut note, _) = self.post(order, &fields, Some(order.key))?;
        note.parent_number = invoice.number.clone();
        if note.buyer_record == invoice.buyer_record {
            note.buyer_tax_id = note.buyer_tax_id.or_else(|| invoice.buyer_tax_id.clone());
        } else {
            note.irregularity = Some(OTHER_BUYER);
        }
        Ok(note)
    }

    fn draft_naming(&self, clients: &Clients, client: Client, order: &Order, key: Option<&str>) -> Result<Document> {
        let record = json!({ "id": client.id });
        let (mut document, code) = self.post(order, &wire::draft(order.plan, order.reference, &record), key)?;
        let is_buyer = document.buyer_record == record
            && (code.is_none() || code == client.code)
            && document.buyer_tax_id.as_deref().is_none_or(|stored| clients.has_tax_id(stored));
        if is_buyer {
            document.buyer_tax_id = Some(client.tax_id);
        } else {
            clients.forget();
            document.irregularity = Some(OTHER_BUYER);
        }
        Ok(document)
    }

    /// The document in the reply, and its client's code.
    fn post(&self, order: &Order, fields: &Value, key: Option<&str>) -> Result<(Document, Option<String>)> {
        let wrapper = wire::wrapper(order.plan.kind);
        let mut request = json!({ "invoice": fields });
        if let Some(key) = key {
            request["proprietary_uid"] = json!(key);
        }
        let body = self.api.write("POST", &format!("/{wrapper}s.json"), &request)?;
        match self.unwrap(order.plan.kind, &body)? {
            Some(document) if document.reference == order.reference => {
                Ok((document, reply::id(&body[wrapper]["client"]["code"])))
            }
            // The key brought back a draft that has since been deleted, and would do so for ever.
            None if key.is_some() => self.post(order, fields, None),
            _ => Err(reply::unreadable("draft")),
        }
    }
}

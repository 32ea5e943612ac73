//! Creating a draft at InvoiceXpress, and checking whom it names.

use serde_json::{Value, json};

use super::clients::{Buyer, Client};
use super::names::ClientDraft;
use super::{InvoiceXpress, records, wire};
use crate::fiscal::{Document, DocumentState, Party};
use crate::net::{self, Cause};
use crate::provider::{Deletion, Order, Provider, Result, failure, reply};

/// The `Document::irregularity` of a document that names someone else.
const OTHER_BUYER: &str = "buyer";

/// A new draft, and what the reply says of its client.
struct Created {
    document: Document,
    client_code: Option<String>,
    client_name: Option<String>,
}

impl InvoiceXpress {
    /// A remembered client saves calls, but it may since have been deleted, renamed or made someone else's.
    pub(super) fn invoice_draft(&self, order: &Order, party: &Party) -> Result<Document> {
        let buyer = Buyer::new(self, party);
        let key = Some(order.key);
        let Some(remembered) = buyer.remembered() else {
            let client = buyer.resolve()?;
            return Ok(self.post_invoice(order, &buyer, &client, key)?.document);
        };

        let created = match self.post_invoice(order, &buyer, &remembered, key) {
            Ok(created) => created,
            Err(refusal) if refusal.cause == Cause::Refused => {
                let client = buyer.resolve()?;
                if client.id == remembered.id {
                    return Err(refusal);
                }
                return Ok(self.post_invoice(order, &buyer, &client, key)?.document);
            }
            Err(failure) => return Err(failure),
        };

        let draft = created.document;
        let was_renamed = created.client_name.is_some_and(|name| name != remembered.name);
        let is_outdated = was_renamed || draft.irregularity == Some(OTHER_BUYER);
        if !is_outdated || draft.state != DocumentState::Draft {
            return Ok(draft);
        }
        buyer.forget();
        self.replace_draft(order, &buyer, &draft)
    }

    pub(super) fn credit_note_draft(&self, order: &Order, invoice: &Document) -> Result<Document> {
        let mut fields = wire::draft(order.plan, order.reference, &invoice.buyer_record);
        fields["owner_invoice_id"] = json!(reply::numeric(&invoice.id)?);
        if let Some(client_id) = records::id_of(&invoice.buyer_record) {
            self.restore_name(client_id).map_err(failure::before_write)?;
        }

        let mut note = self.post(order, &fields, Some(order.key))?.document;
        note.parent_number = invoice.number.clone();
        if note.buyer_record == invoice.buyer_record {
            note.buyer_tax_id = note.buyer_tax_id.or_else(|| invoice.buyer_tax_id.clone());
        } else {
            note.irregularity = Some(OTHER_BUYER);
        }
        Ok(note)
    }

    fn replace_draft(&self, order: &Order, buyer: &Buyer, draft: &Document) -> Result<Document> {
        let deletion = self.delete_draft(draft.kind, &draft.id).map_err(failure::after_write)?;
        if let Deletion::Issued(issued) = deletion {
            return Ok(Document { irregularity: draft.irregularity, ..*issued });
        }
        let client = buyer.resolve()?;
        // The order's key would bring back the deleted draft.
        Ok(self.post_invoice(order, buyer, &client, None)?.document)
    }

    fn post_invoice(&self, order: &Order, buyer: &Buyer, client: &Client, key: Option<&str>) -> Result<Created> {
        let record = json!({ "id": client.id });
        let fields = wire::draft(order.plan, order.reference, &record);
        let mut created = self.post(order, &fields, key)?;

        let document = &mut created.document;
        let names_the_buyer = document.buyer_record == record
            && (created.client_code.is_none() || created.client_code == client.code)
            && document.buyer_tax_id.as_deref().is_none_or(|stored| buyer.has_tax_id(stored));
        if names_the_buyer {
            document.buyer_tax_id = Some(client.tax_id.clone());
        } else {
            buyer.forget();
            document.irregularity = Some(OTHER_BUYER);
        }
        Ok(created)
    }

    fn post(&self, order: &Order, fields: &Value, key: Option<&str>) -> Result<Created> {
        let kind = order.plan.kind;
        let wrapper = wire::wrapper(kind);
        let mut request = json!({ "invoice": fields });
        if let Some(key) = key {
            request["proprietary_uid"] = json!(key);
        }

        let body = self.api.write("POST", &format!("/{wrapper}s.json"), &request)?;

        let document = match self.document_in(kind, &body).map_err(failure::after_write)? {
            Some(document) if document.reference == order.reference => document,
            // The key brought back a draft that has since been deleted, and would do so every time.
            None if key.is_some() => return self.post(order, fields, None),
            _ => return Err(failure::unreadable("draft")),
        };
        if let Some(client_id) = records::id_of(&document.buyer_record) {
            self.recent_drafts.add(ClientDraft { client_id, kind, id: document.id.clone() });
        }
        let client = &body[wrapper]["client"];
        Ok(Created { document, client_code: reply::id(&client["code"]), client_name: net::text(&client["name"]) })
    }
}

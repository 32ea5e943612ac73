//! Moloni's writes: drafts, closing, deleting, receipts, and what a credit note may take of its invoice.

use jiff::Timestamp;
use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::form::{self, Invalid, Outcome, invalid};
use super::{Moloni, catalog, views};
use crate::sandbox::held::{HeldDocument, HeldLine, HeldState, HeldType};
use crate::sandbox::ledger::Refusal;
use crate::sandbox::wire::{decimal, text};

const SERVICE: &str = "2";

fn refused(refusal: Refusal) -> Invalid {
    match refusal {
        Refusal::NotDraft => invalid("5 document_id"),
        Refusal::Unregistered => invalid("5 document_set_id"),
        Refusal::Empty | Refusal::ExceedsOriginal => invalid("2 net_value 0"),
        Refusal::ExemptionMissing => invalid("1 exemption_reason"),
        Refusal::DateBehind(last) => invalid(format!("12 date >= {last}")),
    }
}

fn done(document: &HeldDocument) -> Value {
    json!({"valid": 1, "document_id": views::numeric(&document.id)})
}

/// A credit note's lines that name this line of its invoice.
fn credits_of(note: &HeldDocument, line_id: usize) -> impl Iterator<Item = &HeldLine> {
    let sent = form::elements(&note.echo, "products");
    let named =
        note.lines.iter().zip(sent).filter(move |(_, sent)| text(&sent["related_id"]) == Some(line_id.to_string()));
    named.map(|(line, _)| line)
}

impl Moloni {
    /// A write has to come through the document's own family.
    pub(super) fn find(&self, kind: Option<HeldType>, fields: &Value) -> Option<usize> {
        let at = self.ledger.find(&text(&fields["document_id"])?)?;
        let held = &self.ledger.documents[at];
        (held.state != HeldState::Deleted && kind.is_none_or(|kind| kind == held.kind)).then_some(at)
    }

    /// Nothing checks whether the reference is in use.
    pub(super) fn insert(&mut self, kind: HeldType, fields: &Value, now: Timestamp) -> Outcome {
        let mut draft = self.header(kind, fields)?;
        let sent = form::elements(fields, "products");
        if sent.is_empty() {
            return Err(invalid("1 products"));
        }
        for line in &sent {
            let (tax, exemption) = catalog::taxation(line)?;
            draft.exemption = draft.exemption.take().or(exemption);
            draft.lines.push(self.line(line, tax)?);
        }
        draft.retention = self.retention(&sent)?;
        if kind == HeldType::NC {
            self.link(&mut draft, fields)?;
            self.check_credits(&draft)?;
        } else {
            draft.echo["due_date"] = json!(form::date(fields, "expiration_date")?);
        }
        self.ledger.check_date(&draft).map_err(refused)?;
        let at = self.ledger.add(draft, now);
        if fields["status"] == "1" {
            self.ledger.finalise(at).map_err(refused)?;
        }
        Ok(done(&self.ledger.documents[at]))
    }

    fn header(&self, kind: HeldType, fields: &Value) -> Outcome<HeldDocument> {
        let mechanism = match form::elements(fields, "payments").first() {
            Some(payment) => text(&self.row("paymentMethods", payment)?["name"]),
            None if matches!(kind, HeldType::FR | HeldType::RC) => Some("Numerário".to_owned()),
            None => None,
        };
        Ok(HeldDocument {
            kind,
            series: self.set_named_by(fields)?,
            date: form::date(fields, "date")?,
            buyer: self.ledger.customers[self.customer_named_by(fields)?].clone(),
            reference: text(&fields["our_reference"]).unwrap_or_default(),
            notes: text(&fields["notes"]).unwrap_or_default(),
            mechanism,
            echo: fields.clone(),
            ..HeldDocument::default()
        })
    }

    /// Nothing is inherited from the product.
    fn line(&self, sent: &Value, tax: usize) -> Outcome<HeldLine> {
        let quirks = &self.ledger.quirks;
        let product = self.row("products", sent).map_err(|_| invalid("1 products"))?;
        let line = self.ledger.line(form::required(sent, "name")?, form::amount(sent, "qty")?, Decimal::ZERO, tax);
        Ok(HeldLine {
            unit_price: form::amount(sent, "price")?.round_dp(self.price_decimals())
                + Decimal::new(quirks.price_skew, 2),
            discount: decimal(&sent["discount"]).unwrap_or_default(),
            item: text(&product["reference"]).unwrap_or_default(),
            ..line
        })
    }

    /// It is offered on services only. The ledger withholds on all of a document or none of it.
    fn retention(&self, lines: &[&Value]) -> Outcome<Decimal> {
        let mut rate = Decimal::ZERO;
        for line in lines {
            if form::filter(line, "deduction_id").is_none() || self.row("products", line)?["type"] != SERVICE {
                return Ok(Decimal::ZERO);
            }
            rate = form::amount(self.row("deductions", line)?, "value")?;
        }
        Ok(rate)
    }

    /// Only to a closed invoice of the same customer, and for no more than is left to settle. Gives the invoice's place.
    fn link(&self, document: &mut HeldDocument, fields: &Value) -> Outcome<usize> {
        let links = form::elements(fields, "associated_documents");
        let link = links.first().ok_or_else(|| invalid("1 associated_documents"))?;
        let value = self.ledger.quirks.cents(form::amount(link, "value")?);
        let may_overpay = document.kind == HeldType::RC && self.ledger.quirks.receipt_can_overpay;
        let is_linkable = |at: &usize| {
            let invoice = &self.ledger.documents[*at];
            let has_room = may_overpay || value <= self.ledger.owed(invoice) - self.settled(invoice);
            invoice.state == HeldState::Final && invoice.buyer.id == document.buyer.id && has_room
        };
        let at = self.ledger.find(&form::required(link, "associated_id")?).filter(is_linkable);
        let at = at.ok_or(Invalid::Nested("10 associated_id"))?;
        document.parent = Some(self.ledger.documents[at].id.clone());
        document.echo["settles"] = json!(value);
        Ok(at)
    }

    fn price_decimals(&self) -> u32 {
        if self.ledger.quirks.keeps_four_decimals { 4 } else { 5 }
    }

    /// Each line names a line of the invoice and has its product, and takes no more units and no higher price.
    fn check_credits(&self, note: &HeldDocument) -> Outcome<()> {
        let Some(at) = note.parent.as_ref().and_then(|id| self.ledger.find(id)) else { return Ok(()) };
        let invoice = &self.ledger.documents[at];
        let children = invoice.children.iter().map(|at| &self.ledger.documents[*at]);
        let earlier: Vec<_> = children.filter(|child| child.state == HeldState::Final).collect();
        let mut named = 0;
        for (index, original) in invoice.lines.iter().enumerate() {
            let line_id = views::line_id(invoice, index);
            let mut units_left = original.quantity;
            if self.ledger.quirks.credit_uses_up_units {
                let credited = earlier.iter().flat_map(|other| credits_of(other, line_id));
                units_left -= credited.map(|line| line.quantity).sum::<Decimal>();
            }
            for credit in credits_of(note, line_id) {
                if credit.quantity > units_left {
                    return Err(Invalid::Nested("2 qty 0"));
                }
                if credit.unit_price > original.unit_price.round_dp(self.price_decimals()) {
                    return Err(Invalid::Nested("2 price 0"));
                }
                named += usize::from(self.product_id(credit) == self.product_id(original));
            }
        }
        if named != note.lines.len() {
            return Err(invalid("5 related_id"));
        }
        Ok(())
    }

    /// Only closing is simulated. A credit note's link is lost unless it is sent again.
    pub(super) fn update(&mut self, kind: HeldType, fields: &Value) -> Outcome {
        let at = self.find(Some(kind), fields).ok_or_else(|| invalid("5 document_id"))?;
        if fields["status"] != "1" {
            return Err(invalid("5 status"));
        }
        let recipients: Vec<String> =
            form::elements(fields, "send_email").iter().map(|to| text(&to["email"]).unwrap_or_default()).collect();
        let has_bad_address = !recipients.iter().all(|address| form::is_email(address));
        if has_bad_address && !self.ledger.quirks.closes_despite_bad_email {
            return Err(invalid("3 email"));
        }
        let mut draft = self.ledger.documents[at].clone();
        self.ledger.check_issuable(&draft).map_err(refused)?;
        if kind == HeldType::NC && fields["associated_documents"].is_null() {
            draft.parent = None;
        } else if kind == HeldType::NC {
            self.link(&mut draft, fields)?;
            self.check_credits(&draft)?;
        }
        if self.ledger.quirks.closing_drops_payments {
            draft.mechanism = None;
        }
        self.ledger.edit(at, |held| *held = draft);
        self.ledger.give_number(at);
        if has_bad_address {
            return Err(invalid("3 email"));
        }
        for address in recipients {
            self.ledger.send_email(at, address);
        }
        Ok(done(&self.ledger.documents[at]))
    }

    pub(super) fn delete(&mut self, kind: HeldType, fields: &Value) -> Outcome {
        let at = self.find(Some(kind), fields).ok_or(Invalid::Unexplained)?;
        if !self.ledger.change_state(at, HeldState::Draft, HeldState::Deleted) {
            return Err(Invalid::Unexplained);
        }
        Ok(json!({"valid": 1}))
    }

    /// A receipt has no reference among its inputs.
    pub(super) fn insert_receipt(&mut self, fields: &Value, now: Timestamp) -> Outcome {
        let mut receipt = self.header(HeldType::RC, fields)?;
        let invoice = self.link(&mut receipt, fields)?;
        receipt.total = self.ledger.quirks.cents(form::amount(fields, "net_value")?);
        receipt.reference.clone_from(&receipt.notes);
        if fields["status"] != "1" || receipt.echo["settles"] != receipt.total {
            return Err(invalid("2 net_value 0"));
        }
        let at = self.ledger.pay(invoice, receipt, now).map_err(refused)?;
        Ok(done(&self.ledger.documents[at]))
    }
}

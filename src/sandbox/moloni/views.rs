//! How Moloni shows a document, in a list and by itself.

use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::form::{self, Outcome, invalid};
use super::{Moloni, catalog, customers, type_id};
use crate::sandbox::held::{HeldDocument, HeldLine, HeldState, HeldType, Missing, Rounding};
use crate::sandbox::ledger::EXEMPT_TAX;
use crate::sandbox::wire::{euros, merge, number, text};

const LINE_IDS_PER_DOCUMENT: usize = 10_000;

pub fn numeric(id: &str) -> usize {
    id.parse().unwrap_or_default()
}

pub fn line_id(document: &HeldDocument, index: usize) -> usize {
    numeric(&document.id) * LINE_IDS_PER_DOCUMENT + index
}

/// Midnight in Lisbon's summer, which is the day before in UTC.
fn stamp(date: Date) -> String {
    format!("{date}T00:00:00+0100")
}

/// What a receipt or a credit note settles of its invoice.
fn settles(document: &HeldDocument) -> i64 {
    if document.kind == HeldType::RC { document.total } else { document.echo["settles"].as_i64().unwrap_or(0) }
}

impl Moloni {
    /// An FR is born settled.
    pub(super) fn settled(&self, invoice: &HeldDocument) -> i64 {
        if invoice.kind == HeldType::FR && invoice.state == HeldState::Final {
            return self.ledger.owed(invoice);
        }
        let children = invoice.children.iter().map(|at| &self.ledger.documents[*at]);
        children.filter(|child| child.state == HeldState::Final && child.parent.is_some()).map(settles).sum()
    }

    /// A line made by hand has the sample product.
    pub(super) fn product_id(&self, line: &HeldLine) -> Value {
        let product = self.tables["products"].iter().find(|row| row["reference"] == line.item);
        product.map_or(json!(catalog::SAMPLE_PRODUCT), |row| row["product_id"].clone())
    }

    /// Without an id, or with 0, it is whichever document comes first.
    pub(super) fn get_one(&self, kind: Option<HeldType>, fields: &Value, now: Timestamp) -> Outcome {
        let found = match form::filter(fields, "document_id") {
            Some(_) => self.find(kind, fields).map(|at| &self.ledger.documents[at]),
            None => self.matching(kind, fields, now).first().copied(),
        };
        match (found, self.ledger.quirks.missing) {
            (Some(document), _) => Ok(self.whole(document)),
            (None, Missing::EmptyList) => Ok(json!([])),
            (None, Missing::Null) => Ok(Value::Null),
            (None, Missing::Refused) => Err(invalid("5 document_id")),
        }
    }

    pub(super) fn get_all(&self, kind: Option<HeldType>, fields: &Value, now: Timestamp) -> Value {
        form::page(self.matching(kind, fields, now), fields).into_iter().map(|held| self.listed(held)).collect()
    }

    /// A filter that Moloni does not know is ignored.
    fn matching(&self, kind: Option<HeldType>, fields: &Value, now: Timestamp) -> Vec<&HeldDocument> {
        let ledger = &self.ledger;
        let reference = form::filter(fields, "our_reference").filter(|_| !ledger.quirks.reference_filter_refused);
        let day = form::date(fields, "date").ok().filter(|_| !ledger.quirks.date_filter_refused);
        let places = match (&reference, day) {
            (Some(reference), _) => ledger.with_reference(reference),
            (None, Some(day)) => ledger.dated(day, day),
            (None, None) => ledger.dated(Date::MIN, Date::MAX),
        };
        let [customer, set, count, year] =
            ["customer_id", "document_set_id", "number", "year"].map(|name| form::filter(fields, name));
        let is_match = |held: &&HeldDocument| {
            held.state != HeldState::Deleted
                && ledger.is_searchable(held, now)
                && kind.is_none_or(|kind| kind == held.kind)
                && (reference.is_none() || held.kind != HeldType::RC)
                && customer.as_ref().is_none_or(|id| *id == held.buyer.id)
                && set.as_ref().is_none_or(|id| numeric(id) == self.set_id(&held.series))
                && count.as_ref().is_none_or(|count| held.number.is_some() && numeric(count) == held.position)
                && year.as_ref().is_none_or(|year| year.parse() == Ok(held.date.year()))
        };
        let mut found: Vec<&HeldDocument> =
            places.into_iter().map(|at| &ledger.documents[at]).filter(is_match).collect();
        if !ledger.quirks.lists_oldest_first {
            found.reverse();
        }
        found
    }

    /// `net_value` is the total with VAT, and `gross_value` the sum without it.
    fn summary(&self, held: &HeldDocument) -> Value {
        let status = match held.state {
            HeldState::Final => 1,
            HeldState::Cancelled => 2,
            HeldState::Draft | HeldState::Deleted => 0,
        };
        let count = if held.number.is_some() { json!(held.position) } else { json!(-1) };
        let reference = if held.kind == HeldType::RC { "" } else { &held.reference };
        json!({
            "document_id": numeric(&held.id), "document_type_id": type_id(held.kind), "status": status, "number": count,
            "document_set": {"document_set_id": self.set_id(&held.series), "name": held.series},
            "date": stamp(held.date), "expiration_date": held.due_date().map(stamp), "our_reference": reference,
            "customer_id": numeric(&held.buyer.id), "entity_name": held.buyer.name,
            "entity_vat": customers::vat(&held.buyer),
            "gross_value": euros(held.total - held.tax), "taxes_value": euros(held.tax),
            "deduction_value": euros(held.withheld), "net_value": euros(self.ledger.owed(held)),
            "reconciled_value": euros(self.settled(held)),
            "comercial_discount_value": 0, "financial_discount": 0, "exchange_currency_id": 0,
        })
    }

    /// No lines, no notes, and links without their values.
    fn listed(&self, held: &HeldDocument) -> Value {
        let mut row = self.summary(held);
        row["associated_documents"] = held.parent.iter().map(|id| json!({"associated_id": numeric(id)})).collect();
        let method = if self.ledger.quirks.rounding == Rounding::PerLine { 2 } else { 1 };
        row["document_calc_method"] = json!({"calc_method_id": method});
        row
    }

    fn whole(&self, held: &HeldDocument) -> Value {
        let link = |id: &String| json!({"associated_id": numeric(id), "value": euros(settles(held))});
        let mut lines: Vec<Value> = (0..held.lines.len()).map(|index| self.shown_line(held, index)).collect();
        if self.ledger.quirks.lines_reversed {
            lines.reverse();
        }
        let mut whole = self.summary(held);
        whole["notes"] = json!(held.notes);
        whole["products"] = Value::Array(lines);
        whole["associated_documents"] = held.parent.iter().map(link).collect();
        whole["payments"] = held.mechanism.iter().map(|name| json!({"payment_method_name": name})).collect();
        whole
    }

    fn shown_line(&self, held: &HeldDocument, index: usize) -> Value {
        let line = &held.lines[index];
        let sent = &held.echo["products"][index.to_string()];
        let cents = |amount: Decimal| euros(self.ledger.quirks.cents(amount));
        let mut taxes = Vec::new();
        if line.tax != EXEMPT_TAX {
            let (base, vat) = line.amounts(false);
            let mut tax = catalog::tax_row(line.tax);
            merge(&mut tax, json!({"incidence_value": cents(base), "total_value": cents(vat)}));
            taxes.push(tax);
        }
        json!({
            "document_product_id": line_id(held, index), "order": index + 1, "product_id": self.product_id(line),
            "name": line.text, "qty": number(line.quantity), "price": number(line.unit_price.round_dp(5)),
            "discount": number(line.discount), "taxes": taxes,
            "exemption_reason": text(&sent["exemption_reason"]).unwrap_or_default(),
            "deduction_id": numeric(&text(&sent["deduction_id"]).unwrap_or_default()),
        })
    }
}

//! TOConline's reads: the JSON of documents and receipts in both styles, and their filtered lists.

use std::cmp::Ordering;

use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::catalog::{self, resource};
use super::{DOCUMENTS, LINES, RECEIPTS, TocOnline, bad_request, is_in};
use crate::sandbox::held::{HeldDocument, HeldState, HeldType};
use crate::sandbox::ledger::{FINAL_CONSUMER, TAXES, lisbon_day, tax_id};
use crate::sandbox::wire::{Answer, Request, euros, merge, number};

const FILTERABLE: [&str; 6] = ["external_reference", "document_no", "document_type", "status", "date", "created_at"];
const COMPARISONS: [(&str, &[Ordering]); 5] = [
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    (">", &[Ordering::Greater]),
    ("<", &[Ordering::Less]),
    ("=", &[Ordering::Equal]),
];

struct Condition<'a> {
    field: &'a str,
    accepts: &'static [Ordering],
    value: &'a str,
}

/// From `filter[name]=value` and from `filter="documents.date>='2027-01-01'::date AND …"`.
fn conditions(request: &Request) -> Option<Vec<Condition<'_>>> {
    let equal = |(field, value)| Condition { field, accepts: &[Ordering::Equal], value };
    let mut conditions: Vec<_> = catalog::filters(request).map(equal).collect();
    if let Some(expression) = request.param("filter") {
        for term in expression.strip_prefix('"')?.strip_suffix('"')?.split(" AND ").flat_map(|term| term.split(" and "))
        {
            let (sign, accepts) = COMPARISONS.into_iter().find(|(sign, _)| term.contains(sign))?;
            let (column, value) = term.split_once(sign)?;
            let field = column.trim().strip_prefix("documents.").or(column.trim().strip_prefix("receipts."))?;
            conditions.push(Condition {
                field,
                accepts,
                value: value.trim().trim_end_matches("::date").trim_matches('\''),
            });
        }
    }
    conditions.iter().all(|condition| FILTERABLE.contains(&condition.field)).then_some(conditions)
}

fn id_number(id: &str) -> Option<u64> {
    id.parse().ok()
}

fn link(kind: &str, id: Option<usize>) -> Value {
    json!({"data": id.map(|id| json!({"type": kind, "id": id.to_string()}))})
}

impl TocOnline {
    fn status(&self, document: &HeldDocument) -> u8 {
        match document.state {
            HeldState::Draft | HeldState::Deleted => 0,
            HeldState::Final if document.kind == HeldType::FT && self.ledger.unpaid(document) <= 0 => 3,
            HeldState::Final => 1,
            HeldState::Cancelled => 4,
        }
    }

    fn attributes(&self, document: &HeldDocument) -> Value {
        let buyer = &document.buyer;
        let is_issued = document.number.is_some();
        let mut attributes = json!({"document_no": document.number, "date": document.date,
            "gross_total": euros(document.total), "net_total": euros(document.total - document.tax),
            "document_series_id": self.ledger.sequence_of(document).id, "customer_id": id_number(&buyer.id),
            "payment_mechanism": document.mechanism, "emailed": document.emailed,
            "created_at": document.created_at.strftime("%Y-%m-%d %H:%M:%S%.6f").to_string()});
        if document.kind == HeldType::RC {
            merge(
                &mut attributes,
                json!({"observations": document.reference, "deleted": document.state == HeldState::Cancelled}),
            );
            return attributes;
        }
        let children = |kind| {
            let issued =
                document.children.iter().map(|at| &self.ledger.documents[*at]).filter(|child| child.number.is_some());
            let ids: Vec<_> = issued.filter(|child| child.kind == kind).map(|child| id_number(&child.id)).collect();
            (!ids.is_empty()).then_some(ids)
        };
        let parent = document.parent.as_ref().and_then(|id| self.ledger.find(id)).map(|at| &self.ledger.documents[at]);
        let filled = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let identity = json!({"document_type": document.kind.to_string(), "status": self.status(document),
            "document_series_prefix": document.series, "document_series_no": is_issued.then_some(document.position),
            "external_reference": filled(&document.reference), "notes": filled(&document.notes),
            "document_hash_sum": is_issued.then_some("c2ltdWxhZG8="), "communication_status": "unsent",
            "public_link": if is_issued { format!("https://documents.example.com/{}", document.id) } else { String::new() },
            "customer_business_name": buyer.name, "customer_country": buyer.country,
            "customer_tax_registration_number": buyer.tax_id.as_deref().unwrap_or(FINAL_CONSUMER),
            "parent_document_reference": parent.map(|parent| &parent.number),
            "parent_documents_ids": parent.map(|parent| [id_number(&parent.id)]),
            "child_documents_ids": children(HeldType::NC), "receipts_ids": children(HeldType::RC)});
        let money = json!({"tax_payable": euros(document.tax), "pending_total": euros(self.ledger.unpaid(document)),
            "vat_included_prices": document.prices_include_vat, "currency_iso_code": "EUR", "currency_conversion_rate": 1,
            "retention": number(document.retention), "retention_type": document.echo["retention_type"],
            "retention_value": euros(document.withheld),
            "retention_aware_gross_total": euros(document.total - document.withheld),
            "settlement_total": 0, "other_taxes_total": 0, "other_retentions": 0});
        merge(&mut attributes, identity);
        merge(&mut attributes, money);
        if self.ledger.quirks.series_prefix_ignored && !is_issued {
            attributes["document_series_prefix"] = document.echo["document_series_prefix"].clone();
        }
        for name in ["due_date", "customer_address_detail", "customer_postcode", "customer_city", "operation_country"] {
            attributes[name] = document.echo[name].clone();
        }
        attributes
    }

    pub(super) fn line_resource(&self, at: usize, index: usize) -> Value {
        let document = &self.ledger.documents[at];
        let line = &document.lines[index];
        let (net, vat) = line.amounts(document.prices_include_vat);
        let rounded = |amount: Decimal| euros(self.ledger.quirks.cents(amount));
        let attributes = json!({"document_id": id_number(&document.id), "item_type": "Service", "description": line.text,
            "quantity": number(line.quantity), "unit_price": number(line.unit_price), "amount": euros(line.gross),
            "net_amount": rounded(net), "tax_amount": rounded(vat), "tax_id": tax_id(line.tax), "tax_code": TAXES[line.tax].2,
            "net_unit_price": number(net.checked_div(line.quantity).unwrap_or_default().round_dp(4)),
            "tax_percentage": number(line.rate), "tax_country_region": catalog::tax_region(&line.region)});
        resource(LINES, format!("{}{index:04}", document.id), attributes)
    }

    pub(super) fn line_resources(&self, at: usize) -> Vec<Value> {
        let document = &self.ledger.documents[at];
        if document.kind != HeldType::RC {
            return (0..document.lines.len()).map(|index| self.line_resource(at, index)).collect();
        }
        let attributes = json!({"receipt_id": id_number(&document.id), "receivable_type": "Document",
            "receivable_id": document.parent.as_deref().and_then(id_number), "received_value": euros(document.total)});
        vec![resource("commercial_sales_receipt_lines", format!("{}0000", document.id), attributes)]
    }

    /// The v0 style.
    pub(super) fn resource(&self, at: usize) -> Value {
        let document = &self.ledger.documents[at];
        let kind = if document.kind == HeldType::RC { RECEIPTS } else { DOCUMENTS };
        let reason = catalog::exemptions().find(|(_, code)| document.exemption.as_deref() == Some(code));
        let line = |index| json!({"type": LINES, "id": format!("{}{index:04}", document.id)});
        let mut resource = resource(kind, &document.id, self.attributes(document));
        resource["relationships"] = json!({
            "commercial_document_series": link("commercial_document_series", Some(self.ledger.sequence_of(document).id)),
            "tax_exemption_reasons": link("tax_exemption_reasons", reason.map(|(id, _)| id)),
            "lines": {"data": (0..document.lines.len()).map(line).collect::<Value>()}});
        resource
    }

    /// The v1 style.
    pub(super) fn flat(&self, at: usize) -> Value {
        let flatten = |mut resource: Value| {
            let mut flat = resource["attributes"].take();
            flat["id"] = resource["id"].as_str().and_then(id_number).into();
            flat
        };
        let mut document = flatten(self.resource(at));
        document["lines"] = self.line_resources(at).into_iter().map(flatten).collect();
        document
    }

    fn meets(&self, document: &HeldDocument, condition: &Condition) -> bool {
        let actual = match condition.field {
            "external_reference" => document.reference.clone(),
            "document_no" => document.number.clone().unwrap_or_default(),
            "document_type" => document.kind.to_string(),
            "status" => self.status(document).to_string(),
            "date" => document.date.to_string(),
            // A moment within a day sorts after the bare date.
            _ => format!("{} ", lisbon_day(document.created_at)),
        };
        condition.accepts.contains(&actual.as_str().cmp(condition.value))
    }

    pub(super) fn list(&self, resource: &str, request: &Request, now: Timestamp) -> Answer<Vec<usize>> {
        let ledger = &self.ledger;
        let conditions = conditions(request).ok_or_else(bad_request)?;
        let exactly = |field: &str| request.param(&format!("filter[{field}]"));
        if exactly("external_reference").is_some() && (ledger.quirks.reference_filter_refused || resource == RECEIPTS) {
            return Err(bad_request());
        }
        if ledger.quirks.date_filter_refused && request.param("filter").is_some() {
            return Err(bad_request());
        }
        let bound = |beyond: Ordering, open: Date| {
            let limit = conditions.iter().find(|limit| limit.field == "date" && !limit.accepts.contains(&beyond));
            match limit {
                Some(limit) => limit.value.parse().map_err(|_| bad_request()),
                None => Ok(open),
            }
        };
        // An empty value means "is null", so it matches other people's documents.
        let indexed = |field| exactly(field).filter(|value| !value.is_empty());
        let mut found = match (indexed("external_reference"), indexed("document_no")) {
            (Some(reference), _) => ledger.with_reference(reference),
            (None, Some(number)) => Vec::from_iter(ledger.by_number.get(number).copied()),
            (None, None) => ledger.dated(bound(Ordering::Less, Date::MIN)?, bound(Ordering::Greater, Date::MAX)?),
        };
        found.retain(|at| {
            let document = &ledger.documents[*at];
            is_in(resource, document)
                && ledger.is_searchable(document, now)
                && conditions.iter().all(|condition| self.meets(document, condition))
        });
        for key in request.param("sort").unwrap_or("id").rsplit(',') {
            let direction = if key.starts_with('-') { Ordering::reverse } else { std::convert::identity };
            match key.trim_start_matches('-') {
                "id" | "created_at" => found.sort_by(|one, other| direction(one.cmp(other))),
                "date" => found
                    .sort_by(|one, other| direction(ledger.documents[*one].date.cmp(&ledger.documents[*other].date))),
                _ => return Err(bad_request()),
            }
        }
        Ok(catalog::page(found, request))
    }
}

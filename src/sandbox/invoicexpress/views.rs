//! InvoiceXpress's reads: the JSON of series, taxes, documents and lists.

use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::{InvoiceXpress, clients, invalid, kind_at, not_found, type_name, wrapper};
use crate::sandbox::held::{HeldDocument, HeldLine, HeldState, HeldType};
use crate::sandbox::ledger::{Sequence, TAXES, TYPES, tax_id};
use crate::sandbox::wire::{Answer, Reply, Request, decimal, euros, merge, number};

const DATE_FORMAT: &str = "%d/%m/%Y";

pub(super) fn parse_date(text: &str) -> Option<Date> {
    Date::strptime(DATE_FORMAT, text).ok()
}

pub(super) fn tax_name(tax: usize) -> String {
    match TAXES[tax] {
        (_, 0, _) => "Isento".into(),
        ("PT", rate, _) => format!("IVA{rate}"),
        (region, rate, _) => format!("IVA{rate}-{}", region.trim_start_matches("PT-")),
    }
}

pub(super) fn taxes() -> Vec<Value> {
    let view = |(tax, (region, rate, band)): (usize, (&str, i64, &str))| {
        json!({"id": tax_id(tax), "name": tax_name(tax), "value": format!("{rate}.0"), "default_tax": u8::from(tax == 0),
            "region": (rate > 0).then_some(region), "code": (rate > 0).then_some(band)})
    };
    TAXES.into_iter().enumerate().map(view).collect()
}

fn validation_code(sequence: &Sequence) -> String {
    if sequence.registered { format!("JJAA{}", sequence.id) } else { "N/D".into() }
}

fn item(line: &HeldLine) -> Value {
    let (net, vat) = line.amounts(false);
    let amount = |amount: Decimal| number(amount.round_dp(7));
    json!({"name": line.item, "description": line.text, "unit_price": line.unit_price.normalize().to_string(),
        "quantity": format!("{:.*}", line.quantity.scale().max(1) as usize, line.quantity), "unit": "service",
        "discount": number(line.discount), "discount_amount": amount(line.unit_price * line.quantity - net),
        "tax": {"id": tax_id(line.tax), "name": tax_name(line.tax), "value": number(line.rate)},
        "subtotal": amount(net), "tax_amount": amount(vat), "total": amount(net + vat)})
}

impl InvoiceXpress {
    pub(super) fn sequences(&self) -> Vec<Value> {
        let view = |series: &[Sequence]| {
            let first = &series[0];
            let mut view =
                json!({"id": first.id, "serie": first.name, "default_sequence": u8::from(first.name == "OUTRA")});
            for sequence in series {
                let name = wrapper(sequence.kind);
                view[format!("current_{name}_sequence_id")] = json!(sequence.id);
                view[format!("current_{name}_number")] = json!(sequence.issued);
                view[format!("current_{name}_validation_code")] = json!(validation_code(sequence));
            }
            view
        };
        self.ledger.sequences.chunks(TYPES.len()).map(view).collect()
    }

    fn status(&self, document: &HeldDocument) -> &'static str {
        match document.state {
            HeldState::Draft => "draft",
            HeldState::Final if self.ledger.unpaid(document) <= 0 => "settled",
            HeldState::Final => "final",
            HeldState::Cancelled => "canceled",
            HeldState::Deleted => "deleted",
        }
    }

    fn is_archived(&self, document: &HeldDocument) -> bool {
        self.ledger.quirks.archives_issued && document.number.is_some()
    }

    fn view(&self, at: usize) -> Value {
        let document = &self.ledger.documents[at];
        let cents = |amount| self.ledger.quirks.cents(amount);
        let sum = cents(document.lines.iter().map(|line| line.unit_price * line.quantity).sum());
        let net = cents(document.lines.iter().map(|line| line.amounts(false).0).sum());
        let date = document.date.strftime(DATE_FORMAT).to_string();
        let is_receipt = document.kind == HeldType::RC;
        let mut view = json!({"id": document.id.parse::<u64>().ok(), "status": self.status(document),
            "archived": self.is_archived(document), "type": type_name(document.kind), "sequence_number": "rascunho",
            "date": date, "due_date": document.echo["due_date"].as_str().unwrap_or(&date),
            "reference": (!is_receipt).then_some(&document.reference),
            "observations": if is_receipt { &document.reference } else { &document.notes },
            "retention": (!document.retention.is_zero()).then(|| document.retention.to_string()),
            "permalink": format!("https://documents.example.com/{}", document.id), "currency": "Euro",
            "sum": euros(sum), "discount": euros(sum - net), "before_taxes": euros(net), "taxes": euros(document.tax),
            "total": euros(self.ledger.owed(document)), "tax_exemption": "",
            "client": clients::view(&document.buyer, json!(document.buyer.id.parse::<u64>().unwrap_or(1)))});
        view["items"] = document.lines.iter().map(item).collect();
        if self.ledger.quirks.draft_shows_exemption {
            view["tax_exemption"] = json!(document.exemption);
        }
        if document.number.is_some() {
            let sequence = self.ledger.sequence_of(document);
            let position = document.position;
            let issued = json!({"sequence_id": sequence.id, "sequence_number": format!("{position}/{}", sequence.name),
                "inverted_sequence_number": format!("{}/{position}", sequence.name), "saft_hash": "aB3d",
                "atcud": format!("{}-{position}", validation_code(sequence)), "tax_exemption": document.exemption});
            merge(&mut view, issued);
        }
        if let Some(rate) = decimal(&document.echo["rate"]) {
            let total = (Decimal::new(document.total, 2) * rate).to_string();
            view["multicurrency"] =
                json!({"rate": rate.to_string(), "currency": document.echo["currency"], "total": total});
        }
        view
    }

    pub(super) fn wrapped(&self, status: u16, at: usize) -> Reply {
        let mut body = json!({});
        body[wrapper(self.ledger.documents[at].kind)] = self.view(at);
        Reply::json(status, &body)
    }

    pub(super) fn related(&self, at: usize) -> Answer<Value> {
        let document = &self.ledger.documents[at];
        let parent = document.parent.as_ref().and_then(|id| self.ledger.find(id));
        let related = parent.iter().chain(&document.children).filter(|at| self.ledger.documents[**at].number.is_some());
        let documents: Vec<Value> = related.map(|at| self.view(*at)).collect();
        if documents.is_empty() && self.ledger.quirks.unrelated_is_404 {
            return Err(not_found());
        }
        Ok(json!({"documents": documents}))
    }

    /// `/invoices.json` lists every type; the other paths only their own.
    pub(super) fn list(&self, path: &str, request: &Request, now: Timestamp) -> Answer {
        let ledger = &self.ledger;
        let only = kind_at(path)?;
        if ledger.quirks.false_flag_refused && request.param("non_archived") == Some("false") {
            return Err(invalid("non_archived is invalid"));
        }
        let bound =
            |name, open| request.param(name).map_or(Some(open), parse_date).ok_or_else(|| invalid("Invalid date"));
        let from = bound("date[from]", Date::MIN)?;
        let to = bound("date[to]", Date::MAX)?;
        let mut found = match (request.param("reference"), request.param("text")) {
            (Some(reference), _) => ledger.with_reference(reference),
            (None, Some(words)) => words.split_whitespace().flat_map(|word| self.with_word(word)).collect(),
            (None, None) => ledger.dated(from, to),
        };
        let types = request.params("type");
        let statuses = request.params("status");
        let flag = |name| request.param(name) == Some("true");
        let archived = flag("archived");
        let current = flag("non_archived") || !flag("archived");
        found.retain(|at| {
            let document = &ledger.documents[*at];
            // The filter calls a final document "sent".
            let status = match self.status(document) {
                "final" => "sent",
                other => other,
            };
            (from..=to).contains(&document.date)
                && ledger.is_searchable(document, now)
                && (only == HeldType::FT || only == document.kind)
                && (types.is_empty() || types.contains(&type_name(document.kind)))
                && (statuses.contains(&status) || (statuses.is_empty() && status != "deleted"))
                && !(archived && current && ledger.quirks.archived_flags_exclusive)
                && if self.is_archived(document) { archived } else { current }
        });
        let page = request.number("page").unwrap_or(1).max(1);
        let size = request.number("per_page").unwrap_or(10).clamp(1, 30);
        let mut body = json!({"pagination": {"total_entries": found.len(), "current_page": page,
            "total_pages": found.len().div_ceil(size), "per_page": size}});
        body[path] = found.iter().rev().skip((page - 1) * size).take(size).map(|at| self.view(*at)).collect();
        Ok(Reply::json(200, &body))
    }

    /// The loose search: a reference, or a number in either order, in any document type.
    fn with_word(&self, word: &str) -> Vec<usize> {
        let (left, right) = word.split_once('/').unwrap_or_default();
        let numbers =
            TYPES.iter().flat_map(|kind| [format!("{kind} {left}/{right}"), format!("{kind} {right}/{left}")]);
        let numbered = numbers.filter_map(|number| self.ledger.by_number.get(&number).copied());
        numbered.chain(self.ledger.with_reference(word)).collect()
    }
}

//! Reads the documents, lines and receipts that TOConline shows.

use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::retention;
use super::wire::TAX_ID;
use crate::fiscal::{Cents, Document, DocumentKind, DocumentLine, DocumentState, WriterMark, tax_id};
use crate::net;
use crate::provider::{Result, failure, printed, reply};

const BUYER_FIELDS: [&str; 6] = [
    TAX_ID,
    "customer_business_name",
    "customer_address_detail",
    "customer_postcode",
    "customer_city",
    "customer_country",
];

/// Without its lines or exemption. `None` for a type that we never issue.
pub fn document(row: &Value) -> Result<Option<Document>> {
    let kind = net::text(&row["document_type"]).ok_or_else(|| failure::unreadable("type"))?;
    let Ok(kind) = kind.parse() else { return Ok(None) };
    let state = state(row)?;
    let number = match state {
        DocumentState::Draft => None,
        _ => net::text(&row["document_no"]),
    };
    let series = number.as_deref().and_then(printed::series_of);
    let is_final_ft = kind == DocumentKind::FT && state == DocumentState::Final;
    Ok(Some(Document {
        id: reply::id(&row["id"]).ok_or_else(|| failure::unreadable("id"))?,
        kind,
        state,
        reference: net::text(&row["external_reference"]).unwrap_or_default(),
        writer: row["notes"].as_str().and_then(WriterMark::find_in),
        series: series.or_else(|| reply::id(&row["document_series_prefix"])),
        number,
        date: reply::date(&row["date"]).ok_or_else(|| failure::unreadable("date"))?,
        due_date: reply::date(&row["due_date"]),
        total: reply::required_once_issued(euro_amount(row, "gross_total"), state, "total")?,
        tax: reply::required_once_issued(euro_amount(row, "tax_payable"), state, "VAT")?,
        buyer_tax_id: buyer_tax_id(row),
        buyer_record: BUYER_FIELDS.iter().map(|&name| (name, json!(reply::id(&row[name])))).collect(),
        buyer_name: net::text(&row["customer_business_name"]),
        notes: net::text(&row["notes"]).unwrap_or_default(),
        parent_number: net::text(&row["parent_document_reference"]),
        is_unpaid: is_final_ft && reply::is_nonzero(&row["pending_total"]),
        has_net_prices: row["vat_included_prices"] == false,
        irregularity: irregularity(row),
        withholding: retention::read(row),
        ..Document::default()
    }))
}

/// `None` for any other type. It has the fields of an FR.
pub fn simplified(row: &Value) -> Result<Option<Document>> {
    if row["document_type"] != "FS" {
        return Ok(None);
    }
    let mut row = row.clone();
    row["document_type"] = json!(DocumentKind::FR);
    Ok(document(&row)?.map(printed::as_simplified))
}

/// The statuses are 0 draft, 1 final, 2 overdue, 3 paid and 4 voided.
fn state(row: &Value) -> Result<DocumentState> {
    let has_number = net::text(&row["document_no"]).is_some();
    match reply::id(&row["status"]).as_deref() {
        Some("0") => Ok(DocumentState::Draft),
        Some("4") => Ok(DocumentState::Cancelled),
        Some(_) if has_number => Ok(DocumentState::Final),
        _ => Err(failure::unreadable("status")),
    }
}

/// A document in another currency has its amounts in euros in fields of their own.
fn euro_amount(row: &Value, field: &str) -> Option<Cents> {
    if is_foreign(row)
        && let Some(euros) = reply::cents(&row[format!("base_currency_{field}")])
    {
        return Some(euros);
    }
    reply::cents(&row[field])
}

/// Empty for a consumidor final.
fn buyer_tax_id(row: &Value) -> Option<String> {
    let id = reply::id(&row[TAX_ID])?;
    if tax_id::search_key(&id).is_empty() {
        return Some(String::new());
    }
    Some(id)
}

/// v0 and v1 name the field differently.
pub fn series_id(header: &Value) -> Option<String> {
    reply::id(&header["commercial_document_series_id"]).or_else(|| reply::id(&header["document_series_id"]))
}

/// v0 and v1 name the field differently.
pub fn exemption_id(header: &Value) -> Option<String> {
    reply::id(&header["tax_exemption_reasons_id"]).or_else(|| reply::id(&header["tax_exemption_reason_id"]))
}

/// The field is null before the first receipt. So the rest of the header must be readable for null to mean none.
pub fn receipt_ids(header: &Value) -> Result<Vec<String>> {
    document(header)?;
    let ids = match &header["receipts_ids"] {
        Value::Null => Some(Vec::new()),
        Value::Array(ids) => ids.iter().map(reply::id).collect(),
        _ => None,
    };
    ids.ok_or_else(|| failure::unreadable("list of receipts"))
}

/// Whether a credit note's header names this invoice, by its id or by its number.
pub fn corrects(header: &Value, invoice: &Document) -> bool {
    let mut parent_ids = header["parent_documents_ids"].as_array().into_iter().flatten().filter_map(reply::id);
    if parent_ids.any(|id| id == invoice.id) {
        return true;
    }
    let parent_number = net::text(&header["parent_document_reference"]);
    parent_number.is_some() && parent_number == invoice.number
}

/// `None` for a line of text alone.
pub fn line(row: &Value, state: DocumentState) -> Result<Option<DocumentLine>> {
    if row["amount"].is_null() {
        return Ok(None);
    }
    let gross = reply::required_once_issued(reply::cents(&row["amount"]), state, "amount of a line")?;
    if gross.is_zero() {
        return Ok(None);
    }

    // An exempt line needs only one of its rate and its VAT, since either being zero gives the other.
    let stated_rate = net::decimal(&row["tax_percentage"]);
    let tax = match reply::cents(&row["tax_amount"]) {
        None if stated_rate == Some(Decimal::ZERO) => Cents::ZERO,
        tax => reply::required_once_issued(tax, state, "VAT of a line")?,
    };
    let rate = match stated_rate {
        Some(rate) => rate,
        None if tax.is_zero() || state == DocumentState::Draft => Decimal::ZERO,
        None => return Err(failure::unreadable("rate of a line")),
    };
    Ok(Some(DocumentLine {
        description: net::text(&row["description"]).unwrap_or_default(),
        quantity: net::decimal(&row["quantity"]).unwrap_or_default(),
        gross,
        tax,
        rate,
        tax_id: reply::id(&row["tax_id"]),
        region: reply::region(&row["tax_country_region"]),
    }))
}

/// With what it pays of this invoice as its total.
pub fn receipt(row: &Value, invoice: &Document) -> Result<Document> {
    let number = net::text(&row["document_no"]);
    Ok(Document {
        id: reply::id(&row["id"]).ok_or_else(|| failure::unreadable("id"))?,
        kind: DocumentKind::RC,
        state: if row["deleted"] == true { DocumentState::Cancelled } else { DocumentState::Final },
        reference: net::text(&row["observations"]).unwrap_or_default(),
        series: number.as_deref().and_then(printed::series_of),
        number,
        date: reply::date(&row["date"]).ok_or_else(|| failure::unreadable("date"))?,
        total: amount_paid(row, invoice).ok_or_else(|| failure::unreadable("total"))?,
        ..Document::default()
    })
}

/// One receipt can pay several invoices, with a line for each.
fn amount_paid(receipt: &Value, invoice: &Document) -> Option<Cents> {
    let Some(lines) = receipt["lines"].as_array().filter(|lines| !lines.is_empty()) else {
        return reply::cents(&receipt["gross_total"]);
    };
    let mut paid = Cents::ZERO;
    for line in lines {
        if reply::id(&line["receivable_id"])? == invoice.id {
            paid += reply::cents(&line["received_value"])?;
        }
    }
    Some(paid)
}

fn is_foreign(row: &Value) -> bool {
    net::text(&row["currency_iso_code"]).is_some_and(|code| code != "EUR")
}

fn irregularity(row: &Value) -> Option<&'static str> {
    if reply::is_nonzero(&row["other_retentions"]) {
        return Some("withholding");
    }
    if reply::is_nonzero(&row["other_taxes_total"]) {
        return Some("other_taxes");
    }
    if reply::is_nonzero(&row["settlement_expression"]) || reply::is_nonzero(&row["settlement_percentage"]) {
        return Some("discount");
    }
    is_foreign(row).then_some("currency")
}

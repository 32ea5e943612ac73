//! Reading Moloni's documents, taxes and series.

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde_json::{Value, json};

use crate::fiscal::withholding::{self, Withheld};
use crate::fiscal::{
    Cents, Document, DocumentKind, DocumentLine, DocumentState, ProviderTax, Series, WriterMark, money, tax_id,
};
use crate::net;
use crate::provider::printed;
use crate::provider::{Result, failure, reply};

const INVOICE_RECEIPT: i64 = 27;
/// Unconfirmed.
const SIMPLIFIED_INVOICE: i64 = 20;
pub const DOCUMENT_ID: &str = "document_id";
const KINDS: [DocumentKind; 4] = [DocumentKind::FT, DocumentKind::FR, DocumentKind::RC, DocumentKind::NC];
const DISCOUNTS: [&str; 3] = ["financial_discount", "special_discount", "comercial_discount_value"];

/// The first part of the name of a call. A write must go to its document's own.
pub fn family(kind: DocumentKind) -> &'static str {
    match kind {
        DocumentKind::FT => "invoices",
        DocumentKind::FR => "invoiceReceipts",
        DocumentKind::RC => "receipts",
        DocumentKind::NC => "creditNotes",
    }
}

fn kind_of(type_id: i64) -> Option<DocumentKind> {
    match type_id {
        1 => Some(DocumentKind::FT),
        2 => Some(DocumentKind::RC),
        3 => Some(DocumentKind::NC),
        INVOICE_RECEIPT => Some(DocumentKind::FR),
        _ => None,
    }
}

/// A whole number, whether it came as a number or a string.
pub fn integer(value: &Value) -> Option<i64> {
    net::decimal(value).filter(Decimal::is_integer)?.to_i64()
}

/// Never 0, which Moloni takes as "any".
pub fn id(row: &Value, key: &str) -> Result<u64> {
    let id = integer(&row[key]).and_then(|id| u64::try_from(id).ok());
    id.filter(|id| *id > 0).ok_or_else(|| failure::unreadable(key))
}

pub fn euros(amount: Cents) -> String {
    reply::euros(amount).to_string()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// `None` unless it is VAT at a percentage above zero.
pub fn tax(row: &Value) -> Option<ProviderTax> {
    let rate = net::decimal(&row["value"]).filter(|rate| *rate > Decimal::ZERO)?;
    if integer(&row["type"]) != Some(1) || integer(&row["saft_type"]) != Some(1) {
        return None;
    }
    Some(ProviderTax {
        id: reply::id(&row["tax_id"])?,
        name: net::text(&row["name"]).unwrap_or_default(),
        rate,
        region: reply::region(&row["fiscal_zone"]),
    })
}

/// One set serves every type, and is registered for each apart.
pub fn series(row: &Value) -> Vec<Series> {
    let (Some(id), Some(name)) = (reply::id(&row["document_set_id"]), reply::id(&row["name"])) else {
        return Vec::new();
    };
    let in_force = list(&row["document_set_at_codes"]).iter().filter(|code| is_in_force(code));
    let registered: Vec<DocumentKind> =
        in_force.filter_map(|code| kind_of(integer(&code["document_type_id"])?)).collect();
    let of_kind = |kind| Series { id: id.clone(), name: name.clone(), kind, registered: registered.contains(&kind) };
    KINDS.map(of_kind).to_vec()
}

fn is_in_force(registration: &Value) -> bool {
    net::text(&registration["document_set_at_code"]).is_some()
        && integer(&registration["document_set_state"]) == Some(0)
        && !reply::is_nonzero(&registration["end_num"])
}

/// A list's row, or a document without its lines. `None` for a type that we never issue.
pub fn header(row: &Value) -> Result<Option<Document>> {
    let type_id = integer(&row["document_type_id"]).ok_or_else(|| failure::unreadable("type"))?;
    let Some(kind) = kind_of(type_id) else { return Ok(None) };
    let count = integer(&row["number"]).filter(|count| *count > 0);
    let (state, is_reopened) = match (integer(&row["status"]), count) {
        (Some(0), None) => (DocumentState::Draft, false),
        (Some(0), Some(_)) => (DocumentState::Final, true),
        (Some(1), Some(_)) => (DocumentState::Final, false),
        (Some(2), _) => (DocumentState::Cancelled, false),
        _ => return Err(failure::unreadable("status")),
    };
    let series = reply::id(&row["document_set"]["name"]).ok_or_else(|| failure::unreadable("series"))?;
    let code = if kind == DocumentKind::RC { "RE" } else { kind.into() };
    let reference_field = if kind == DocumentKind::RC { "notes" } else { "our_reference" };
    let mut document = Document {
        id: id(row, DOCUMENT_ID)?.to_string(),
        kind,
        state,
        reference: reply::id(&row[reference_field]).unwrap_or_default(),
        writer: row["notes"].as_str().and_then(WriterMark::find_in),
        number: count.map(|count| format!("{code} {series}/{count}")),
        series: Some(series),
        date: reply::date(&row["date"]).ok_or_else(|| failure::unreadable("date"))?,
        due_date: reply::date(&row["expiration_date"]),
        total: reply::required_once_issued(reply::cents(&row["net_value"]), state, "total")?,
        buyer_tax_id: buyer_tax_id(row),
        buyer_record: json!({ "customer_id": row["customer_id"], "name": row["entity_name"] }),
        buyer_name: net::text(&row["entity_name"]),
        notes: net::text(&row["notes"]).unwrap_or_default(),
        has_net_prices: true,
        has_rounding_setting: true,
        is_reopened,
        irregularity: if is_reopened { Some("reopened") } else { irregularity(row) },
        ..Document::default()
    };
    if kind != DocumentKind::RC {
        document.tax = reply::required_once_issued(reply::cents(&row["taxes_value"]), state, "VAT")?;
        add_withholding(&mut document, row);
    }
    let is_final_ft = kind == DocumentKind::FT && state == DocumentState::Final;
    document.is_unpaid = is_final_ft && unsettled(&document, row).is_some_and(Cents::is_positive);
    Ok(Some(document))
}

/// The same as `header`, but also for a simplified invoice, which has the fields of an FR.
pub fn header_of_any_sale(row: &Value) -> Result<Option<Document>> {
    if integer(&row["document_type_id"]) != Some(SIMPLIFIED_INVOICE) {
        return header(row);
    }
    let mut row = row.clone();
    row["document_type_id"] = json!(INVOICE_RECEIPT);
    Ok(header(&row)?.map(printed::as_simplified))
}

/// What receipts and credit notes have left to settle of an invoice.
pub fn unsettled(invoice: &Document, row: &Value) -> Option<Cents> {
    let settled = reply::cents(&row["reconciled_value"])?;
    Some((invoice.payable() - settled).max(Cents::ZERO))
}

/// `net_value` is the total with VAT, and may or may not be less the withholding. The base and the VAT tell which.
fn add_withholding(document: &mut Document, row: &Value) {
    let amount_of = |field: &str| reply::cents(&row[field]).unwrap_or_default();
    let amount = amount_of("deduction_value");
    if amount.is_zero() {
        return;
    }
    let base = amount_of("gross_value") - amount_of("comercial_discount_value") - amount_of("financial_discount_value");
    let gap = |total: Cents| (total - base - document.tax).abs();
    if gap(document.total + amount) < gap(document.total) {
        document.total += amount;
    }
    let rate = withholding::rate_giving(amount, document.total - document.tax).unwrap_or_default();
    document.withholding = Some(Withheld { tax: None, rate, amount });
}

/// Empty for a consumidor final.
fn buyer_tax_id(row: &Value) -> Option<String> {
    let id = reply::id(&row["entity_vat"])?;
    if tax_id::search_key(&id).is_empty() {
        return Some(String::new());
    }
    Some(id)
}

fn irregularity(row: &Value) -> Option<&'static str> {
    if DISCOUNTS.iter().any(|field| reply::is_nonzero(&row[field])) {
        return Some("discount");
    }
    reply::is_nonzero(&row["exchange_currency_id"]).then_some("currency")
}

/// The lines that have a value, in their order, each with the row that it was read from.
pub fn priced_lines(document: &Value) -> Result<Vec<(DocumentLine, &Value)>> {
    let mut rows: Vec<&Value> =
        document["products"].as_array().ok_or_else(|| failure::unreadable("lines"))?.iter().collect();
    rows.sort_by_key(|row| integer(&row["order"]));
    let mut lines = Vec::new();
    for row in rows {
        let line = line(row).ok_or_else(|| failure::unreadable("amount of a line"))?;
        if !line.gross.is_zero() {
            lines.push((line, row));
        }
    }
    Ok(lines)
}

/// A line's price for one unit, after its discount and without VAT.
pub fn unit_price(row: &Value) -> Option<Decimal> {
    let discount = net::decimal(&row["discount"]).unwrap_or_default();
    net::decimal(&row["price"])?.checked_mul(Decimal::ONE - discount / Decimal::ONE_HUNDRED)
}

fn line(row: &Value) -> Option<DocumentLine> {
    let description = reply::id(&row["name"]).unwrap_or_default();
    let quantity = net::decimal(&row["qty"])?;
    let Some(vat) = list(&row["taxes"]).iter().find(|tax| is_vat(tax) && reply::is_nonzero(&tax["value"])) else {
        let gross = money::euros_to_cents(unit_price(row)?.checked_mul(quantity)?);
        return Some(DocumentLine { description, quantity, gross, ..DocumentLine::default() });
    };
    let tax = reply::cents(&vat["total_value"])?;
    Some(DocumentLine {
        description,
        quantity,
        gross: reply::cents(&vat["incidence_value"])? + tax,
        tax,
        rate: net::decimal(&vat["value"])?,
        tax_id: reply::id(&vat["tax_id"]),
        region: reply::region(&vat["fiscal_zone"]),
    })
}

fn is_vat(tax: &Value) -> bool {
    integer(&tax["saft_type"]).is_none_or(|saft_type| saft_type == 1)
}

/// Gives a header the lines of the whole document, and what only they tell.
pub fn add_lines(document: &mut Document, whole: &Value) -> Result<()> {
    for (line, row) in priced_lines(whole)? {
        if !list(&row["taxes"]).iter().all(is_vat) {
            document.irregularity.get_or_insert("other_taxes");
        }
        if line.rate.is_zero()
            && let Some(code) = net::text(&row["exemption_reason"])
            && *document.exemption.get_or_insert_with(|| code.clone()) != code
        {
            document.irregularity.get_or_insert("exemptions");
        }
        document.lines.push(line);
    }
    Ok(())
}

/// A receipt's or a credit note's link to this invoice.
pub fn link_to<'a>(row: &'a Value, invoice_id: &str) -> Option<&'a Value> {
    let mut links = list(&row["associated_documents"]).iter();
    links.find(|link| reply::id(&link["associated_id"]).as_deref() == Some(invoice_id))
}

/// Moloni refuses an address such as `ana@example.pt912`, and with it the whole call.
pub fn is_acceptable_email(address: &str) -> bool {
    let Some((user, host)) = address.split_once('@') else { return false };
    let Some((_, ending)) = host.rsplit_once('.') else { return false };
    let is_made_of = |text: &str, signs: &str| {
        !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric() || signs.contains(letter))
    };
    user.split('.').all(|part| is_made_of(part, "_+-'%"))
        && host.split('.').all(|part| is_made_of(part, "-"))
        && ending.len() > 1
        && ending.chars().all(|letter| letter.is_ascii_alphabetic())
}

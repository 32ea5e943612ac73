//! TOConline's attributes for documents, lines and receipts, to and from ours.

use jiff::civil::Date;
use serde_json::{Number, Value, json};

use crate::fiscal::tax_id::{self, FINAL_CONSUMER};
use crate::fiscal::{
    Cents, Document, DocumentKind, DocumentLine, DocumentState, Party, PaymentMethod, Plan, PlanLine, text,
};
use crate::net;
use crate::provider::printed::{self, FINAL_CONSUMER_NAME};
use crate::provider::{Result, reply};

const TAX_ID: &str = "customer_tax_registration_number";
const BUYER_FIELDS: [&str; 6] = [
    TAX_ID,
    "customer_business_name",
    "customer_address_detail",
    "customer_postcode",
    "customer_city",
    "customer_country",
];

pub fn mechanism(method: PaymentMethod) -> &'static str {
    match method {
        PaymentMethod::CreditCard => "CC",
        PaymentMethod::DebitCard => "DC",
        PaymentMethod::Multibanco | PaymentMethod::MbWay => "MB",
        PaymentMethod::DirectDebit => "DDA",
        // There is no code for "other", and leaving it out means cash.
        PaymentMethod::Transfer | PaymentMethod::Other => "TR",
    }
}

/// How the print and e-mail calls tell a receipt's id from a document's.
pub fn family(kind: DocumentKind) -> &'static str {
    if kind == DocumentKind::RC { "Receipt" } else { "Document" }
}

pub fn amount(cents: Cents) -> Number {
    reply::euros(cents).to_string().parse().expect("a decimal is a JSON number")
}

pub fn date(value: &Value) -> Option<Date> {
    value.as_str()?.get(..10)?.parse().ok()
}

/// The buyer goes on the header itself, so no customer record is ever looked up or changed.
pub fn buyer(party: &Party) -> Value {
    let (street, postcode) = printed::street_and_postcode(&party.address);
    json!({
        TAX_ID: party.tax_id.as_ref().map_or(FINAL_CONSUMER, |tax_id| &tax_id.number),
        "customer_business_name": party.name.as_deref().unwrap_or(FINAL_CONSUMER_NAME),
        "customer_address_detail": street,
        "customer_postcode": postcode,
        "customer_city": party.address.city,
        "customer_country": party.address.country.as_deref().unwrap_or("PT"),
    })
}

/// Whether a header kept the tax id and country that were sent, and for a consumer the name:
/// many customer records share 999999990.
pub fn same_buyer(sent: &Value, kept: &Value) -> bool {
    let id = |buyer: &Value| tax_id::search_key(buyer[TAX_ID].as_str().unwrap_or_default());
    let country = |buyer: &Value| Some(buyer["customer_country"].as_str()?.get(..2)?.to_owned());
    let name = |buyer: &Value| net::text(&buyer["customer_business_name"]).map(|name| name.to_lowercase());
    let anonymous = name(kept).is_none_or(|name| name.eq_ignore_ascii_case(FINAL_CONSUMER_NAME));
    id(sent) == id(kept)
        && country(kept).is_none_or(|kept| Some(kept) == country(sent))
        && (!id(sent).is_empty() || anonymous || name(sent) == name(kept))
}

/// Prices include VAT, so the total is what was charged whichever way TOConline splits it.
pub fn header(plan: &Plan, reference: &str, mut buyer: Value) -> Value {
    let mut regions = plan.lines.iter().filter(|line| line.exemption.is_none()).map(|line| &line.provider_tax.region);
    let region = regions.next().filter(|&first| regions.all(|other| other == first)).and_then(Option::as_deref);
    let fields = [
        ("document_type", json!(plan.kind)),
        ("date", json!(plan.date)),
        ("due_date", json!(plan.date)),
        ("document_series_prefix", json!(plan.series.name)),
        ("external_reference", json!(reference)),
        ("vat_included_prices", json!(true)),
        ("currency_iso_code", json!("EUR")),
        ("operation_country", json!(region)),
        ("payment_mechanism", json!((plan.kind == DocumentKind::FR).then(|| mechanism(plan.method)))),
        ("notes", json!(text::field(Some(&plan.notes), crate::fiscal::MAX_NOTES_CHARS))),
    ];
    for (name, value) in fields {
        buyer[name] = value;
    }
    buyer
}

pub fn new_line(line: &PlanLine, document: u64, service: u64) -> Result<Value> {
    Ok(json!({
        "document_id": document,
        "item_type": "Service",
        "item_id": service,
        "description": line.description,
        "quantity": line.quantity,
        "unit_price": amount(line.gross / line.quantity),
        "tax_id": line.provider_tax.id.parse::<u64>().map_err(|_| reply::refused("the line has no TOConline tax"))?,
    }))
}

/// Without its lines or exemption. `None` for a type that we never issue.
pub fn document(row: &Value) -> Result<Option<Document>> {
    let kind = net::text(&row["document_type"]).ok_or_else(|| reply::unreadable("type"))?;
    let Ok(kind) = kind.parse() else { return Ok(None) };
    let (state, number) = match (reply::id(&row["status"]).as_deref(), net::text(&row["document_no"])) {
        (Some("0"), _) => (DocumentState::Draft, None),
        (Some("4"), number) => (DocumentState::Cancelled, number),
        (Some(_), Some(number)) => (DocumentState::Final, Some(number)),
        _ => return Err(reply::unreadable("status")),
    };
    let in_euros = |name: &str| reply::cents(&row[format!("base_currency_{name}")]).filter(|_| is_foreign(row));
    let total = |name: &str| in_euros(name).or_else(|| reply::cents(&row[name]));
    let unpriced = (state == DocumentState::Draft).then_some(Cents::ZERO);
    let tax_id = reply::id(&row[TAX_ID]);
    Ok(Some(Document {
        id: reply::id(&row["id"]).ok_or_else(|| reply::unreadable("id"))?,
        kind,
        state,
        reference: net::text(&row["external_reference"]).unwrap_or_default(),
        series: number.as_deref().and_then(printed::series_of).or_else(|| reply::id(&row["document_series_prefix"])),
        number,
        date: date(&row["date"]).ok_or_else(|| reply::unreadable("date"))?,
        total: total("gross_total").or(unpriced).ok_or_else(|| reply::unreadable("total"))?,
        tax: total("tax_payable").unwrap_or_default(),
        buyer_tax_id: tax_id.map(|id| if tax_id::search_key(&id).is_empty() { String::new() } else { id }),
        buyer_record: BUYER_FIELDS.iter().map(|&name| (name, json!(reply::id(&row[name])))).collect(),
        parent_number: net::text(&row["parent_document_reference"]),
        is_unpaid: kind == DocumentKind::FT
            && state == DocumentState::Final
            && reply::is_nonzero(&row["pending_total"]),
        irregularity: irregularity(row),
        ..Document::default()
    }))
}

/// `None` for a line of text alone.
pub fn line(row: &Value) -> Option<DocumentLine> {
    Some(DocumentLine {
        gross: reply::cents(&row["amount"]).filter(|&gross| !gross.is_zero())?,
        description: net::text(&row["description"]).unwrap_or_default(),
        quantity: net::decimal(&row["quantity"]).unwrap_or_default(),
        tax: reply::cents(&row["tax_amount"]).unwrap_or_default(),
        rate: net::decimal(&row["tax_percentage"]).unwrap_or_default(),
        tax_id: reply::id(&row["tax_id"]),
        region: reply::region(&row["tax_country_region"]),
    })
}

/// With what it pays of this invoice as its total.
pub fn receipt(row: &Value, invoice: &Document) -> Result<Document> {
    let paid = |line: &Value| {
        reply::cents(&line["received_value"])
            .filter(|_| reply::id(&line["receivable_id"]).as_ref() == Some(&invoice.id))
    };
    let lines = row["lines"].as_array().filter(|lines| !lines.is_empty());
    let total = lines.map(|lines| lines.iter().filter_map(paid).sum()).or_else(|| reply::cents(&row["gross_total"]));
    let number = net::text(&row["document_no"]);
    Ok(Document {
        id: reply::id(&row["id"]).ok_or_else(|| reply::unreadable("id"))?,
        kind: DocumentKind::RC,
        state: if row["deleted"] == true { DocumentState::Cancelled } else { DocumentState::Final },
        reference: net::text(&row["observations"]).unwrap_or_default(),
        series: number.as_deref().and_then(printed::series_of),
        number,
        date: date(&row["date"]).ok_or_else(|| reply::unreadable("date"))?,
        total: total.ok_or_else(|| reply::unreadable("total"))?,
        ..Document::default()
    })
}

fn is_foreign(row: &Value) -> bool {
    net::text(&row["currency_iso_code"]).is_some_and(|code| code != "EUR")
}

fn irregularity(row: &Value) -> Option<&'static str> {
    let checks = [
        ("retention_value", "withholding"),
        ("other_retentions", "withholding"),
        ("other_taxes_total", "other_taxes"),
        ("settlement_expression", "discount"),
        ("settlement_percentage", "discount"),
    ];
    let found = checks.into_iter().find_map(|(name, what)| reply::is_nonzero(&row[name]).then_some(what));
    found.or_else(|| is_foreign(row).then_some("currency"))
}

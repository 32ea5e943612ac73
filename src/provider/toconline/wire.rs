//! TOConline's attributes for its tables, and for the documents, lines and receipts that we send.

use serde_json::{Number, Value, json};

use super::items::ItemList;
use super::{api, prices, retention};
use crate::fiscal::tax_id::{self, FINAL_CONSUMER};
use crate::fiscal::{
    Cents, Document, DocumentKind, MAX_NOTES_CHARS, Party, PaymentMethod, Plan, PlanLine, ProviderTax, Series, money,
    text,
};
use crate::net;
use crate::provider::discount::Price;
use crate::provider::printed::{self, FINAL_CONSUMER_NAME};
use crate::provider::{Receipt, Result, failure, reply};

pub(super) const TAX_ID: &str = "customer_tax_registration_number";
const MAX_DESCRIPTION_CHARS: usize = 200;

fn mechanism(method: PaymentMethod) -> &'static str {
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

fn amount(cents: Cents) -> Number {
    reply::euros(cents).to_string().parse().expect("a decimal is a JSON number")
}

/// The company's name and tax id, as far as the reply has them.
pub fn owner(company: &Value) -> Option<String> {
    let name = net::text(&company["business_name"]).or_else(|| net::text(&company["name"]));
    let Some(tax_id) = reply::id(&company["tax_registration_number"]) else { return name };
    match name {
        Some(name) => Some(format!("{name} ({tax_id})")),
        None => Some(tax_id),
    }
}

pub fn tax(row: &Value) -> Option<ProviderTax> {
    Some(ProviderTax {
        id: reply::id(&row["id"])?,
        name: net::text(&row["description"]).or_else(|| net::text(&row["tax_code"])).unwrap_or_default(),
        rate: net::decimal(&row["tax_percentage"])?,
        region: reply::region(&row["tax_country_region"]),
    })
}

pub fn series(row: &Value) -> Option<Series> {
    Some(Series {
        id: reply::id(&row["id"])?,
        name: reply::id(&row["prefix"])?,
        kind: row["document_type"].as_str()?.parse().ok()?,
        registered: row["active"] != false && row["at_status"] == "active",
    })
}

/// A PDF's link, which comes in parts.
pub fn link(url: &Value) -> Option<String> {
    let scheme = net::text(&url["scheme"])?;
    let host = net::text(&url["host"])?;
    let port = reply::id(&url["port"]).map(|port| format!(":{port}")).unwrap_or_default();
    let path = net::text(&url["path"])?;
    Some(format!("{scheme}://{host}{port}{path}"))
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

/// For an account that refuses an EU VAT id with its country in front.
pub fn without_vat_prefix(party: &Party) -> Party {
    let mut party = party.clone();
    if let Some(given) = &mut party.tax_id
        && tax_id::is_eu(&given.country)
    {
        given.number = tax_id::search_key(&given.number);
    }
    party
}

/// Whether a header kept the tax id and the country that were sent.
pub fn is_same_buyer(sent: &Value, kept: &Value) -> bool {
    let tax_id = buyer_tax_id_key(sent);
    if buyer_tax_id_key(kept) != tax_id {
        return false;
    }
    if buyer_country(kept).is_some_and(|country| Some(country) != buyer_country(sent)) {
        return false;
    }
    if !tax_id.is_empty() {
        return true;
    }
    // Many customer records share 999999990, so a consumer must not get the name of another.
    let Some(kept_name) = buyer_name(kept) else { return true };
    kept_name.eq_ignore_ascii_case(FINAL_CONSUMER_NAME) || Some(kept_name) == buyer_name(sent)
}

fn buyer_tax_id_key(buyer: &Value) -> String {
    tax_id::search_key(buyer[TAX_ID].as_str().unwrap_or_default())
}

/// `PT-MA` counts as `PT`.
fn buyer_country(buyer: &Value) -> Option<&str> {
    buyer["customer_country"].as_str()?.get(..2)
}

fn buyer_name(buyer: &Value) -> Option<String> {
    Some(net::text(&buyer["customer_business_name"])?.to_lowercase())
}

pub fn header(plan: &Plan, reference: &str, buyer: &Value) -> Value {
    let mut fields = buyer.clone();
    fields["document_type"] = json!(plan.kind);
    fields["date"] = json!(plan.date);
    fields["due_date"] = json!(plan.due_date.unwrap_or(plan.date));
    fields["document_series_prefix"] = json!(plan.series.name);
    fields["external_reference"] = json!(reference);
    // With prices that include VAT, the total is what was charged however TOConline splits it.
    fields["vat_included_prices"] = json!(true);
    fields["currency_iso_code"] = json!("EUR");
    fields["operation_country"] = json!(common_region(plan).map(tax_region));
    fields["notes"] = json!(text::field(Some(&plan.notes), MAX_NOTES_CHARS));
    retention::write(&mut fields, plan.withholding);
    if plan.kind == DocumentKind::FR {
        fields["payment_mechanism"] = json!(mechanism(plan.method));
    }
    fields
}

/// Greece is `EL` in TOConline's tax regions.
fn tax_region(region: &str) -> &str {
    if region == "GR" { "EL" } else { region }
}

pub fn series_relationship(series: &Series) -> Value {
    json!({ "commercial_document_series": { "data": { "type": "commercial_document_series", "id": series.id } } })
}

/// The region of the taxed lines, when they all have the same one.
fn common_region(plan: &Plan) -> Option<&str> {
    let taxed_lines = plan.lines.iter().filter(|line| line.exemption.is_none());
    let mut regions = taxed_lines.map(|line| line.provider_tax.region.as_deref());
    let first = regions.next()?;
    if regions.any(|other| other != first) {
        return None;
    }
    first
}

/// The attributes of each line of the plan, priced as the draft's header expects.
pub fn new_lines(plan: &Plan, draft: &Document) -> Result<Vec<Value>> {
    let document_id = reply::numeric(&draft.id)?;
    if !draft.has_net_prices {
        return plan.lines.iter().map(|line| new_line(line, document_id)).collect();
    }
    let mut lines = Vec::new();
    for (line, price) in plan.lines.iter().zip(prices::for_lines(&plan.lines)) {
        lines.push(new_net_line(line, price, document_id)?);
    }
    Ok(lines)
}

fn new_line(line: &PlanLine, document_id: u64) -> Result<Value> {
    let tax_id: u64 = line.provider_tax.id.parse().map_err(|_| failure::refused("the line has no TOConline tax"))?;
    Ok(json!({
        "document_id": document_id,
        "item_type": ItemList::of(&line.item).item_type,
        "description": line.description,
        "quantity": line.quantity,
        "unit_price": amount(line.gross / line.quantity),
        "tax_id": tax_id,
    }))
}

fn new_net_line(line: &PlanLine, price: Price, document_id: u64) -> Result<Value> {
    let mut fields = new_line(line, document_id)?;
    fields["description"] = json!(text::fit(&price.describe(line), MAX_DESCRIPTION_CHARS));
    fields["quantity"] = json!(price.quantity);
    fields["unit_price"] = json!(amount(price.unit));
    fields["settlement_expression"] = json!(price.discount_percent().map(|percent| percent.to_string()));
    Ok(fields)
}

pub fn with_item(line: &Value, item_id: u64) -> Value {
    let mut line = line.clone();
    line["item_id"] = json!(item_id);
    line
}

/// `header` is the invoice's.
pub fn new_receipt(receipt: &Receipt, invoice: &Document, header: &Value) -> Result<Value> {
    let customer_id = reply::id(&header["customer_id"]).map(|id| reply::numeric(&id)).transpose()?;
    let net_total = money::share(invoice.total - invoice.tax, receipt.amount, invoice.total);
    let line = json!({
        "receivable_type": "Document",
        "receivable_id": reply::numeric(&invoice.id)?,
        "received_value": amount(receipt.amount),
    });
    Ok(api::without_nulls(json!({
        "date": receipt.date,
        "payment_mechanism": mechanism(receipt.method),
        "document_series_id": reply::numeric(&receipt.series.id)?,
        "customer_id": customer_id,
        "gross_total": amount(receipt.amount),
        "net_total": amount(net_total),
        "standalone": true,
        "observations": receipt.reference,
        "lines": [line],
    })))
}

//! InvoiceXpress's JSON for documents, taxes and series, to and from ours.

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::{prices, records, retention};
use crate::fiscal::WriterMark;
use crate::fiscal::calendar::portuguese;
use crate::fiscal::{
    Cents, Document, DocumentKind, DocumentLine, DocumentState, PaymentMethod, Plan, PlanLine, ProviderTax, Series,
    money, text,
};
use crate::net;
use crate::provider::discount::Price;
use crate::provider::{Receipt, Result, failure, printed, reply};

const KINDS: [DocumentKind; 4] = [DocumentKind::FT, DocumentKind::FR, DocumentKind::RC, DocumentKind::NC];
const MAX_ITEM_NAME_CHARS: usize = 60;
const MAX_DESCRIPTION_CHARS: usize = 200;

/// Gives the account's taxes, for a line that lacks its rate.
type ReadTaxes<'a> = &'a dyn Fn() -> Result<Vec<ProviderTax>>;

/// The key around a reply. With an `s` it is the path.
pub fn wrapper(kind: DocumentKind) -> &'static str {
    match kind {
        DocumentKind::FT => "invoice",
        DocumentKind::FR => "invoice_receipt",
        DocumentKind::RC => "receipt",
        DocumentKind::NC => "credit_note",
    }
}

pub fn type_name(kind: DocumentKind) -> &'static str {
    match kind {
        DocumentKind::FT => "Invoice",
        DocumentKind::FR => "InvoiceReceipt",
        DocumentKind::RC => "Receipt",
        DocumentKind::NC => "CreditNote",
    }
}

/// A document's path, without `.json`.
pub fn path(kind: DocumentKind, id: &str) -> Result<String> {
    Ok(format!("/{}s/{}", wrapper(kind), reply::numeric(id)?))
}

pub fn mechanism(method: PaymentMethod) -> &'static str {
    match method {
        PaymentMethod::CreditCard => "CC",
        PaymentMethod::DebitCard => "CD",
        PaymentMethod::Multibanco | PaymentMethod::MbWay => "MB",
        PaymentMethod::DirectDebit | PaymentMethod::Transfer => "TB",
        PaymentMethod::Other => "OU",
    }
}

/// Only CC, MB and TB are known to work in every account. This is the nearest of them, for the other mechanisms.
pub fn fallback_mechanism(method: PaymentMethod) -> Option<&'static str> {
    match method {
        PaymentMethod::DebitCard => Some("CC"),
        PaymentMethod::Other => Some("TB"),
        _ => None,
    }
}

pub fn tax(row: &Value) -> Option<ProviderTax> {
    Some(ProviderTax {
        id: reply::id(&row["id"])?,
        // Not trimmed: a line whose tax name is not found silently takes the default tax.
        name: row["name"].as_str()?.to_owned(),
        rate: net::decimal(&row["value"])?,
        region: reply::region(&row["region"]),
    })
}

/// A named series has an id and a validation code for each type of document.
pub fn series(row: &Value) -> Vec<Series> {
    KINDS.into_iter().filter_map(|kind| series_of_kind(row, kind)).collect()
}

fn series_of_kind(row: &Value, kind: DocumentKind) -> Option<Series> {
    let prefix = format!("current_{}", wrapper(kind));
    let validation_code = net::text(&row[format!("{prefix}_validation_code")]);
    Some(Series {
        id: reply::id(&row[format!("{prefix}_sequence_id")])?,
        name: reply::id(&row["serie"])?,
        kind,
        registered: validation_code.is_some_and(|code| code != "N/D" && code != "N/A"),
    })
}

pub fn draft(plan: &Plan, reference: &str, client: &Value) -> Value {
    let prices = prices::for_lines(&plan.lines);
    let items: Vec<Value> = plan.lines.iter().zip(prices).map(|(line, price)| item(line, price)).collect();
    let mut fields = json!({
        "date": portuguese(plan.date),
        "due_date": portuguese(plan.due_date.unwrap_or(plan.date)),
        "sequence_id": plan.series.id,
        "reference": reference,
        "client": client,
        "observations": plan.notes,
        "items": items,
    });
    if let Some(code) = plan.exemption() {
        fields["tax_exemption"] = json!(code);
    }
    if let Some(withheld) = plan.withholding {
        fields["retention"] = json!(withheld.rate.to_string());
    }
    fields
}

fn item(line: &PlanLine, price: Price) -> Value {
    let mut item = json!({
        "name": text::fit(&item_name(line), MAX_ITEM_NAME_CHARS),
        "description": text::fit(&price.describe(line), MAX_DESCRIPTION_CHARS),
        "unit_price": reply::euros(price.unit).to_string(),
        "quantity": price.quantity.to_string(),
        "tax": { "name": line.provider_tax.name },
    });
    if line.item.is_goods {
        item["unit"] = json!("product");
    }
    if let Some(discount) = price.discount_percent() {
        item["discount"] = json!(discount.to_string());
    }
    item
}

/// A line overwrites the catalogue item of its name, so each tax has an item of its own, and another for goods.
fn item_name(line: &PlanLine) -> String {
    let tax = line.provider_tax.name.trim();
    match &line.item.code {
        Some(code) => code.clone(),
        None if line.item.is_goods => format!("BENS-{tax}"),
        None => format!("VENDA-{tax}"),
    }
}

pub fn payment(receipt: &Receipt, mechanism: &str) -> Value {
    let payment = json!({
        "amount": reply::euros(receipt.amount).to_string(),
        "payment_mechanism": mechanism,
        "payment_date": portuguese(receipt.date),
        "serie": receipt.series.name,
        "note": receipt.reference,
    });
    json!({ "partial_payment": payment })
}

pub fn email(document: &Document, address: &str) -> Value {
    let number = document.number.as_deref().unwrap_or_default();
    let message = json!({
        "client": { "email": address, "save": "0" },
        "subject": number,
        "body": format!("Segue o documento {number}."),
        "logo": "1",
    });
    json!({ "message": message })
}

pub fn is_deleted(row: &Value) -> bool {
    net::text(&row["status"]).is_some_and(|status| status.eq_ignore_ascii_case("deleted"))
}

/// `None` for a deleted draft, and for a type that we never issue.
pub fn document(row: &Value, taxes: ReadTaxes) -> Result<Option<Document>> {
    let type_text = required_text(row, "type")?;
    let status = required_text(row, "status")?.to_lowercase();
    let Some(kind) = KINDS.into_iter().find(|&kind| type_name(kind) == type_text) else { return Ok(None) };
    let state = match status.as_str() {
        "deleted" => return Ok(None),
        "draft" => DocumentState::Draft,
        "canceled" | "cancelled" => DocumentState::Cancelled,
        _ => DocumentState::Final,
    };
    let number = match state {
        DocumentState::Draft => None,
        _ => Some(number(row, kind)?),
    };

    // A receipt has no lines, reference or VAT of its own.
    let is_receipt = kind == DocumentKind::RC;
    let lines = if is_receipt { Vec::new() } else { lines(row, state, taxes)? };
    let reference = if is_receipt { &row["observations"] } else { &row["reference"] };
    let tax = match reply::cents(&row["taxes"]) {
        None if is_receipt => Cents::ZERO,
        tax => reply::required_once_issued(tax, state, "VAT")?,
    };

    let has_exempt_line = lines.iter().any(|line| line.rate.is_zero());
    let date = required_text(row, "date")?;
    let client = &row["client"];
    let document = Document {
        id: reply::id(&row["id"]).ok_or_else(|| failure::unreadable("id"))?,
        kind,
        state,
        reference: net::text(reference).unwrap_or_default(),
        writer: row["observations"].as_str().and_then(WriterMark::find_in),
        series: number.as_deref().and_then(printed::series_of),
        number,
        date: Date::strptime("%d/%m/%Y", date).map_err(|_| failure::unreadable("date"))?,
        due_date: net::text(&row["due_date"]).and_then(|day| Date::strptime("%d/%m/%Y", day).ok()),
        total: reply::cents(&row["total"]).ok_or_else(|| failure::unreadable("total"))?,
        tax,
        exemption: if has_exempt_line { net::text(&row["tax_exemption"]) } else { None },
        lines,
        buyer_tax_id: client.get("fiscal_id").is_some().then(|| records::tax_id_of(client)),
        buyer_record: json!({ "id": records::id_of(client) }),
        buyer_name: net::text(&client["name"]),
        notes: net::text(&row["observations"]).unwrap_or_default(),
        is_simplified: false,
        parent_number: None,
        parent_record: Value::Null,
        has_net_prices: true,
        has_rounding_setting: false,
        is_reopened: false,
        is_unpaid: kind == DocumentKind::FT && matches!(status.as_str(), "final" | "sent"),
        irregularity: irregularity(row),
        withholding: None,
    };
    retention::add_to(document, row).map(Some)
}

/// `None` for any other type. It has the fields of an FR.
pub fn simplified(row: &Value, taxes: ReadTaxes) -> Result<Option<Document>> {
    if row["type"] != "SimplifiedInvoice" {
        return Ok(None);
    }
    let mut row = row.clone();
    row["type"] = json!(type_name(DocumentKind::FR));
    Ok(document(&row, taxes)?.map(printed::as_simplified))
}

/// Such as `FR WEB/12`. InvoiceXpress gives it as `WEB/12`, or only as `12/WEB`.
fn number(row: &Value, kind: DocumentKind) -> Result<String> {
    if let Some(series_and_count) = net::text(&row["inverted_sequence_number"])
        && series_and_count.contains('/')
    {
        return Ok(format!("{kind} {series_and_count}"));
    }
    let parts = row["sequence_number"].as_str().and_then(|number| number.split_once('/'));
    let (count, series) = parts.ok_or_else(|| failure::unreadable("number"))?;
    Ok(format!("{kind} {series}/{count}"))
}

fn lines(row: &Value, state: DocumentState, taxes: ReadTaxes) -> Result<Vec<DocumentLine>> {
    let Some(items) = row["items"].as_array() else { return Ok(Vec::new()) };
    items.iter().map(|item| line(item, state, taxes)).collect()
}

fn line(item: &Value, state: DocumentState, taxes: ReadTaxes) -> Result<DocumentLine> {
    let rate = rate(item, taxes)?;
    let tax = match reply::cents(&item["tax_amount"]) {
        None if rate.is_zero() => Cents::ZERO,
        tax => reply::required_once_issued(tax, state, "VAT of a line")?,
    };
    Ok(DocumentLine {
        description: net::text(&item["description"]).or_else(|| net::text(&item["name"])).unwrap_or_default(),
        quantity: required_decimal(item, "quantity")?,
        gross: money::euros_to_cents(required_decimal(item, "total")?),
        tax,
        rate,
        tax_id: reply::id(&item["tax"]["id"]),
        region: None,
    })
}

/// A line sometimes has only the id of its tax.
fn rate(item: &Value, taxes: ReadTaxes) -> Result<Decimal> {
    if let Some(rate) = net::decimal(&item["tax"]["value"]) {
        return Ok(rate);
    }
    let tax_id = reply::id(&item["tax"]["id"]);
    if let Some(tax) = taxes()?.iter().find(|tax| Some(&tax.id) == tax_id.as_ref()) {
        return Ok(tax.rate);
    }
    // The tax has since been deleted, which must not make a whole list unreadable.
    let tax_amount = required_decimal(item, "tax_amount")?;
    let net_amount = required_decimal(item, "subtotal")?;
    let share = tax_amount.checked_div(net_amount).unwrap_or_default();
    Ok(share.saturating_mul(Decimal::ONE_HUNDRED).round_dp(1).normalize())
}

fn irregularity(row: &Value) -> Option<&'static str> {
    if reply::is_nonzero(&row["global_discount"]["value"]) {
        return Some("discount");
    }
    let currency = net::text(&row["currency"])?;
    let is_euro = currency.to_lowercase().starts_with("eur");
    (!is_euro).then_some("currency")
}

fn required_text(row: &Value, field: &str) -> Result<String> {
    net::text(&row[field]).ok_or_else(|| failure::unreadable(field))
}

fn required_decimal(row: &Value, field: &str) -> Result<Decimal> {
    net::decimal(&row[field]).ok_or_else(|| failure::unreadable(field))
}

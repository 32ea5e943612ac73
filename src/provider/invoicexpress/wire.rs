//! InvoiceXpress's JSON for documents, taxes and series, to and from ours.

use jiff::civil::Date;
use serde_json::{Value, json};

use super::{clients, prices};
use crate::fiscal::calendar::portuguese;
use crate::fiscal::{
    Document, DocumentKind, DocumentLine, DocumentState, PaymentMethod, Plan, ProviderTax, Series, money, text,
};
use crate::net;
use crate::provider::{Result, printed, reply};

const KINDS: [DocumentKind; 4] = [DocumentKind::FT, DocumentKind::FR, DocumentKind::RC, DocumentKind::NC];
const ITEM_NAME_LIMIT: usize = 60;
const DESCRIPTION_LIMIT: usize = 200;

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

/// The payment mechanism, and the nearest of the three that every account is known to take.
pub fn mechanisms(method: PaymentMethod) -> (&'static str, &'static str) {
    match method {
        PaymentMethod::CreditCard => ("CC", "CC"),
        PaymentMethod::DebitCard => ("CD", "CC"),
        PaymentMethod::Multibanco | PaymentMethod::MbWay => ("MB", "MB"),
        PaymentMethod::DirectDebit | PaymentMethod::Transfer => ("TB", "TB"),
        PaymentMethod::Other => ("OU", "TB"),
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
    let of_kind = |kind| {
        let field = |name| &row[format!("current_{}_{name}", wrapper(kind))];
        let registered = net::text(field("validation_code")).is_some_and(|code| code != "N/D" && code != "N/A");
        Some(Series { id: reply::id(field("sequence_id"))?, name: reply::id(&row["serie"])?, kind, registered })
    };
    KINDS.into_iter().filter_map(of_kind).collect()
}

pub fn draft(plan: &Plan, reference: &str, client: &Value) -> Value {
    let items = plan.lines.iter().zip(prices::land(&plan.lines)).map(|(line, price)| {
        let count = if price.quantity == line.quantity { String::new() } else { format!("{} × ", line.quantity) };
        // A line overwrites the catalogue item of its name, so each tax has one of its own.
        let mut item = json!({
            "name": text::fit(&format!("VENDA-{}", line.provider_tax.name.trim()), ITEM_NAME_LIMIT),
            "description": text::fit(&format!("{count}{}", line.description), DESCRIPTION_LIMIT),
            "unit_price": reply::euros(price.unit).to_string(),
            "quantity": price.quantity.to_string(),
            "tax": { "name": line.provider_tax.name },
        });
        if let Some(discount) = price.discount_percent() {
            item["discount"] = json!(discount.to_string());
        }
        item
    });
    let mut fields = json!({
        "date": portuguese(plan.date),
        "due_date": portuguese(plan.date),
        "sequence_id": plan.series.id,
        "reference": reference,
        "client": client,
        "observations": plan.notes,
        "items": items.collect::<Vec<_>>(),
    });
    if let Some(code) = plan.exemption() {
        fields["tax_exemption"] = json!(code);
    }
    fields
}

/// `None` for a deleted draft, and for a type that we never issue.
pub fn document(row: &Value, taxes: &dyn Fn() -> Result<Vec<ProviderTax>>) -> Result<Option<Document>> {
    let field = |name: &str| net::text(&row[name]).ok_or_else(|| reply::unreadable(name));
    let (type_text, status) = (field("type")?, field("status")?.to_lowercase());
    let kind = KINDS.into_iter().find(|&kind| type_name(kind) == type_text);
    let Some(kind) = kind.filter(|_| status != "deleted") else { return Ok(None) };
    let state = match status.as_str() {
        "draft" => DocumentState::Draft,
        "canceled" | "cancelled" => DocumentState::Cancelled,
        _ => DocumentState::Final,
    };
    let number = match state {
        DocumentState::Draft => None,
        _ => Some(format!("{kind} {}", series_and_count(row).ok_or_else(|| reply::unreadable("number"))?)),
    };
    let items = row["items"].as_array().filter(|_| kind != DocumentKind::RC).map_or(&[][..], Vec::as_slice);
    let lines: Vec<DocumentLine> = items.iter().map(|item| line(item, taxes)).collect::<Result<_>>()?;
    let client = &row["client"];
    Ok(Some(Document {
        id: reply::id(&row["id"]).ok_or_else(|| reply::unreadable("id"))?,
        kind,
        state,
        reference: field(if kind == DocumentKind::RC { "observations" } else { "reference" }).unwrap_or_default(),
        series: number.as_deref().and_then(printed::series_of),
        number,
        date: Date::strptime("%d/%m/%Y", field("date")?).map_err(|_| reply::unreadable("date"))?,
        total: reply::cents(&row["total"]).ok_or_else(|| reply::unreadable("total"))?,
        tax: reply::cents(&row["taxes"]).unwrap_or_default(),
        exemption: field("tax_exemption").ok().filter(|_| lines.iter().any(|line| line.rate.is_zero())),
        lines,
        buyer_tax_id: client.get("fiscal_id").map(|_| clients::stored_tax_id(client)),
        buyer_record: json!({ "id": reply::id(&client["id"]).and_then(|id| id.parse::<u64>().ok()) }),
        parent_number: None,
        is_unpaid: kind == DocumentKind::FT && matches!(status.as_str(), "final" | "sent"),
        irregularity: irregularity(row),
    }))
}

fn series_and_count(row: &Value) -> Option<String> {
    net::text(&row["inverted_sequence_number"]).filter(|text| text.contains('/')).or_else(|| {
        let (count, series) = row["sequence_number"].as_str()?.split_once('/')?;
        Some(format!("{series}/{count}"))
    })
}

fn line(item: &Value, taxes: &dyn Fn() -> Result<Vec<ProviderTax>>) -> Result<DocumentLine> {
    let amount = |name: &str| net::decimal(&item[name]).ok_or_else(|| reply::unreadable("line"));
    let tax_id = reply::id(&item["tax"]["id"]);
    let rate = match (net::decimal(&item["tax"]["value"]), &tax_id) {
        (Some(rate), _) => rate,
        (None, id) => match taxes()?.iter().find(|tax| Some(&tax.id) == id.as_ref()) {
            Some(tax) => tax.rate,
            // A tax that has since been deleted must not make a whole list unreadable.
            None => {
                let share = amount("tax_amount")?.checked_div(amount("subtotal")?).unwrap_or_default();
                share.saturating_mul(100.into()).round_dp(1).normalize()
            }
        },
    };
    Ok(DocumentLine {
        description: net::text(&item["description"]).or_else(|| net::text(&item["name"])).unwrap_or_default(),
        quantity: amount("quantity")?,
        gross: money::euros_to_cents(amount("total")?),
        tax: reply::cents(&item["tax_amount"]).unwrap_or_default(),
        rate,
        tax_id,
        region: None,
    })
}

fn irregularity(row: &Value) -> Option<&'static str> {
    let foreign = net::text(&row["currency"]).is_some_and(|name| !name.to_lowercase().starts_with("eur"));
    let checks = [
        (reply::is_nonzero(&row["retention"]), "withholding"),
        (reply::is_nonzero(&row["global_discount"]["value"]), "discount"),
        (foreign, "currency"),
    ];
    checks.into_iter().find_map(|(found, what)| found.then_some(what))
}

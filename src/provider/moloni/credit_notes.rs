//! A credit note's fields. Each of its lines names a line of the invoice, and keeps that line's product.

use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::prices::{self, Price, Wanted};
use super::wire::DOCUMENT_ID;
use super::{lines, wire};
use crate::fiscal::{DocumentLine, Plan, PlanLine};
use crate::provider::{Result, failure, reply};

type Original<'a> = (DocumentLine, &'a Value);

/// `whole` is the invoice, as just read.
pub fn fields(plan: &Plan, whole: &Value) -> Result<Value> {
    let invoice = wire::header(whole)?.ok_or_else(|| failure::unreadable("invoice"))?;
    let invoice_id = wire::id(whole, DOCUMENT_ID)?;
    let originals = wire::priced_lines(whole)?;
    let credited: Vec<&Original> = plan.lines.iter().map(|line| original(line, &originals)).collect::<Result<_>>()?;
    let original_prices: Vec<Price> = credited.iter().map(|line| price_of(line)).collect::<Result<_>>()?;

    // The invoice's own prices have already given this total.
    let is_whole = plan.total() == invoice.total && plan.lines.len() == originals.len();
    let chosen = if is_whole {
        original_prices
    } else {
        let lines = plan.lines.iter().zip(original_prices);
        let wanted: Vec<Wanted> = lines.map(|(line, price)| Wanted::credited(line, price)).collect();
        prices::for_lines(&wanted, plan.total())
    };
    let mut products = Vec::new();
    for (index, (line, (_, row))) in plan.lines.iter().zip(credited).enumerate() {
        let mut product = lines::line_fields(index, line, chosen[index], wire::id(row, "product_id")?);
        product["related_id"] = json!(wire::id(row, "document_product_id")?);
        product["origin_id"] = json!(invoice_id);
        products.push(product);
    }

    // The link's value is what the note settles, so it is 0 for an invoice that is paid.
    let unsettled = wire::unsettled(&invoice, whole).ok_or_else(|| failure::unreadable("settled amount"))?;
    let link = json!({ "associated_id": invoice_id, "value": wire::euros(plan.payable().min(unsettled)) });
    Ok(json!({ "customer_id": wire::id(whole, "customer_id")?, "associated_documents": [link], "products": products }))
}

/// Moloni drops a draft's link unless the call that closes it sends the link again.
pub fn repeat_link(closing: &mut Value, parent_record: &Value) -> Result<()> {
    let mut links = Vec::new();
    for link in wire::list(&parent_record["associated_documents"]) {
        let value = reply::cents(&link["value"]).unwrap_or_default();
        links.push(json!({ "associated_id": link["associated_id"], "value": wire::euros(value) }));
    }
    if links.is_empty() {
        return Err(failure::refused("the credit note is no longer linked to its invoice"));
    }
    closing["associated_documents"] = json!(links);
    closing["net_value"] = parent_record["net_value"].clone();
    Ok(())
}

/// The line that the plan names. An adopted invoice may have other lines than its plan, so then the largest at the rate.
fn original<'a, 'b>(credit: &PlanLine, originals: &'a [Original<'b>]) -> Result<&'a Original<'b>> {
    let has_rate = |(line, _): &&Original| line.rate == credit.provider_tax.rate;
    let named = credit.credited_line.and_then(|index| originals.get(index)).filter(has_rate);
    let found = named.or_else(|| originals.iter().filter(has_rate).max_by_key(|(line, _)| line.gross));
    found.ok_or_else(|| failure::refused("the invoice has no line at the rate that is to be credited"))
}

fn price_of((line, row): &Original) -> Result<Price> {
    let euros = wire::unit_price(row).ok_or_else(|| failure::unreadable("price of a line"))?;
    Ok(Price { quantity: line.quantity, unit: euros * Decimal::ONE_HUNDRED })
}

//! A line of an invoice or a credit note, as Moloni takes it.

use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::prices::Price;
use super::tables;
use crate::fiscal::{PlanLine, text};

pub(super) const MAX_NAME_CHARS: usize = 200;

pub fn line_fields(index: usize, line: &PlanLine, price: Price, product_id: u64) -> Value {
    let mut fields = tables::taxation(line);
    fields["product_id"] = json!(product_id);
    fields["order"] = json!(index + 1);
    fields["name"] = json!(text::fit(&line.description, MAX_NAME_CHARS));
    fields["qty"] = json!(price.quantity.normalize().to_string());
    fields["price"] = json!((price.unit / Decimal::ONE_HUNDRED).normalize().to_string());
    fields["discount"] = json!(0);
    fields
}

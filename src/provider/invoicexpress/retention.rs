//! Reads the withholding on a document. InvoiceXpress gives only its percentage.

use rust_decimal::Decimal;
use serde_json::Value;

use crate::fiscal::withholding::{MAX_ROUNDING, Withheld};
use crate::fiscal::{Cents, Document, DocumentKind, money};
use crate::net;
use crate::provider::{Result, failure, reply};

/// Whether `total` is before or after the withholding is unconfirmed, so both are recognised.
pub fn add_to(document: Document, row: &Value) -> Result<Document> {
    let rate = net::decimal(&row["retention"]).unwrap_or_default();
    if rate.is_zero() || document.kind == DocumentKind::RC {
        return Ok(document);
    }
    let net = reply::cents(&row["before_taxes"]).ok_or_else(|| failure::unreadable("net"))?;
    let gross = sum_of_items(row).unwrap_or(net + document.tax);
    let deducted = gross - document.total;
    if deducted.abs() <= MAX_ROUNDING {
        let withheld = Withheld { tax: None, rate, amount: money::tax_on(net, rate) };
        return Ok(Document { withholding: Some(withheld), ..document });
    }
    let withheld = Withheld { tax: None, rate, amount: deducted };
    Ok(Document { total: gross, withholding: Some(withheld), ..document })
}

/// The total is rounded once, so the rounded net and VAT can add up to a cent more or less than this.
fn sum_of_items(row: &Value) -> Option<Cents> {
    let items = row["items"].as_array().filter(|items| !items.is_empty())?;
    let mut sum = Decimal::ZERO;
    for item in items {
        sum = sum.checked_add(net::decimal(&item["total"])?)?;
    }
    Some(money::euros_to_cents(sum))
}

//! The withholding on a document's header. `gross_total` includes it.

use serde_json::{Number, Value, json};

use crate::fiscal::Cents;
use crate::fiscal::withholding::{self, Withheld};
use crate::net;
use crate::provider::reply;

pub fn write(fields: &mut Value, withheld: Option<Withheld>) {
    let Some(withheld) = withheld else { return };
    let rate: Number = withheld.rate.to_string().parse().expect("a decimal is a JSON number");
    fields["retention"] = json!(rate);
    fields["retention_type"] = json!(withheld.tax.unwrap_or_default().to_string());
    // On the document itself, where the draft shows it, and not only on its receipt.
    fields["apply_retention_when_paid"] = json!(false);
}

pub fn read(row: &Value) -> Option<Withheld> {
    let amount = reply::cents(&row["retention_value"]).filter(|amount| !amount.is_zero())?;
    let net = reply::cents(&row["net_total"]).unwrap_or(Cents::ZERO);
    let rate = net::decimal(&row["retention"]).or_else(|| withholding::rate_giving(amount, net));
    let tax = net::text(&row["retention_type"]).and_then(|name| name.parse().ok());
    Some(Withheld { tax, rate: rate.unwrap_or_default(), amount })
}

//! The fields by which a Connect platform's sale names another account.

use serde_json::{Value, json};

use super::spec::{ConnectCharge, SaleSpec};

const OTHER_ACCOUNT: &str = "acct_parceiro";

fn other_account() -> Value {
    json!({"type": "account", "account": OTHER_ACCOUNT})
}

pub(super) fn payment_fields(spec: &SaleSpec) -> Value {
    match spec.connect {
        Some(ConnectCharge::Direct) => json!({"application_fee_amount": 100}),
        Some(ConnectCharge::Destination) => json!({"transfer_data": {"destination": OTHER_ACCOUNT}}),
        Some(ConnectCharge::OnBehalfOf) => json!({"on_behalf_of": OTHER_ACCOUNT}),
        Some(ConnectCharge::Separate) => json!({"transfer_group": "grupo_exemplo"}),
        Some(ConnectCharge::Issuer | ConnectCharge::TaxLiability) | None => json!({}),
    }
}

pub(super) fn invoice_fields(spec: &SaleSpec) -> Value {
    match spec.connect {
        Some(ConnectCharge::OnBehalfOf) => json!({"issuer": {"type": "self"}, "on_behalf_of": OTHER_ACCOUNT}),
        Some(ConnectCharge::Issuer) => json!({"issuer": other_account()}),
        _ => json!({"issuer": {"type": "self"}}),
    }
}

/// Of an invoice or a Checkout Session.
pub(super) fn automatic_tax(spec: &SaleSpec) -> Value {
    if spec.connect == Some(ConnectCharge::TaxLiability) {
        return json!({"enabled": true, "status": "complete", "liability": other_account()});
    }
    spec.automatic_tax.clone().unwrap_or_else(|| json!({"enabled": false, "status": null}))
}

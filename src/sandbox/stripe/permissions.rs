//! What a restricted key needs for each request: a permission for its resource, and one for each object it expands.

use crate::sandbox::wire::Request;

/// Every permission that the simulator knows.
pub const ALL: [&str; 21] = [
    "balance_read",
    "balance_transaction_source_read",
    "charge_read",
    "checkout_session_read",
    "connected_account_read",
    "credit_note_read",
    "customer_read",
    "dispute_read",
    "event_read",
    "invoice_read",
    "payment_intent_read",
    "payout_read",
    "plan_read",
    "product_read",
    "subscription_read",
    "subscription_write",
    "tax_calculations_and_transactions_read",
    "tax_id_read",
    "tax_rate_read",
    "webhook_read",
    "webhook_write",
];

/// In the order in which they are checked.
pub fn needed(request: &Request, resource: &str) -> Vec<String> {
    let verb = if request.method == "GET" { "read" } else { "write" };
    let mut needed = vec![format!("{}_{verb}", of_resource(resource))];
    for expansion in request.params("expand") {
        needed.extend(expansion.split('.').filter_map(of_expanded_field).map(|name| format!("{name}_read")));
    }
    needed
}

fn of_resource(resource: &str) -> &str {
    match resource {
        "account" => "connected_account",
        "invoice_payments" => "invoice",
        "checkout" => "checkout_session",
        "refunds" => "charge",
        "balance_transactions" => "balance",
        "prices" => "plan",
        "tax" => "tax_calculations_and_transactions",
        "webhook_endpoints" => "webhook",
        other => other.trim_end_matches('s'),
    }
}

/// `None` for a field that is part of its owner.
fn of_expanded_field(field: &str) -> Option<&str> {
    match field {
        "source" => Some("balance_transaction_source"),
        "balance_transaction" => Some("balance"),
        "charge" | "latest_charge" | "refunds" => Some("charge"),
        "invoice" | "latest_invoice" => Some("invoice"),
        "price" => Some("plan"),
        "tax_ids" => Some("tax_id"),
        "customer" | "payment_intent" | "product" | "subscription" => Some(field),
        _ => None,
    }
}

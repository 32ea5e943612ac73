//! A missing or mistyped amount fails the call, and is never read as 0.

use serde_json::{Value, json};

use super::*;

/// A value that no failure may quote.
const PERSONAL: &str = "Rita Exemplo";

/// The object that holds a field with a path such as `lines.data[0].amount`, and the field's name.
fn parent_of<'a>(reply: &'a mut Value, path: &'a str) -> (&'a mut serde_json::Map<String, Value>, &'a str) {
    let (parent, name) = path.rsplit_once('.').unwrap_or(("", path));
    let steps = parent.split(['.', '[', ']']).filter(|step| !step.is_empty());
    let pointer: String = steps.map(|step| format!("/{step}")).collect();
    (reply.pointer_mut(&pointer).unwrap().as_object_mut().unwrap(), name)
}

/// The replies with one field of one of them replaced, or removed for `None`.
fn with_field(replies: &Value, reply: &str, path: &str, value: Option<Value>) -> Value {
    let mut replies = replies.clone();
    let (parent, name) = parent_of(&mut replies[reply], path);
    match value {
        Some(value) => parent.insert(name.to_owned(), value),
        None => parent.remove(name),
    };
    replies
}

/// The call works as it is, and fails when any of these fields of `reply` is absent, null or of another type.
#[track_caller]
fn assert_required<T>(call: fn(&Stripe) -> Result<T>, replies: &Value, reply: &str, paths: &[&str]) {
    assert_eq!(call(&stripe(replies)).err().map(|failure| failure.detail), None);
    for path in paths {
        for value in [None, Some(Value::Null), Some(json!(PERSONAL)), Some(json!(true)), Some(json!([PERSONAL]))] {
            let damaged = with_field(replies, reply, path, value);
            assert_eq!(no_answer(call(&stripe(&damaged))), format!("the reply has no usable {path}"));
        }
    }
}

#[test]
fn an_invoice_needs_its_amounts() {
    let replies = invoice_replies();
    let paths = [
        "total",
        "amount_due",
        "amount_remaining",
        "amount_overpaid",
        "pre_payment_credit_notes_amount",
        "total_taxes[0].amount",
        "shipping_cost.amount_total",
        "shipping_cost.taxes[0].amount",
        "shipping_cost.taxes[0].rate.percentage",
        "lines.data[0].amount",
        "lines.data[0].discount_amounts[0].amount",
        "lines.data[0].pretax_credit_amounts[0].amount",
        "lines.data[0].taxes[0].amount",
    ];
    assert_required(invoice_sale, &replies, "invoices/in_1", &paths);
    assert_required(invoice_sale, &replies, "invoice_payments", &["data[0].payment.payment_intent.amount_received"]);
    assert_required(invoice_sale, &replies, "tax_rates/txr_1", &["percentage"]);
}

#[test]
fn lines_that_are_read_apart_need_their_amounts() {
    let mut replies = invoice_replies();
    replies["invoices/in_1"]["lines"]["has_more"] = json!(true);
    replies["invoices/in_1/lines"] = list(line());
    assert_required(invoice_sale, &replies, "invoices/in_1/lines", &["data[0].amount"]);
}

#[test]
fn a_checkout_needs_its_amounts() {
    let replies = checkout_replies();
    let of_session = ["data[0].total_details.amount_tax", "data[0].shipping_cost.amount_total"];
    let of_shipping = ["shipping_cost.amount_total", "shipping_cost.taxes[0].amount"];
    let of_items = ["data[0].amount_total", "data[0].taxes[0].amount", "data[0].taxes[0].rate.percentage"];
    assert_required(payment_sale, &replies, "payment_intents/pi_1", &["amount_received"]);
    assert_required(payment_sale, &replies, "checkout/sessions", &of_session);
    assert_required(payment_sale, &replies, "checkout/sessions/cs_1", &of_shipping);
    assert_required(payment_sale, &replies, "checkout/sessions/cs_1/line_items", &of_items);
}

#[test]
fn a_tax_calculation_needs_its_amounts() {
    let replies = calculation_replies();
    let of_shipping = ["shipping_cost.amount", "shipping_cost.amount_tax", "shipping_cost.tax_breakdown[0].amount"];
    let of_lines = [
        "data[0].amount",
        "data[0].amount_tax",
        "data[0].tax_breakdown[0].amount",
        "data[0].tax_breakdown[0].tax_rate_details.percentage_decimal",
    ];
    assert_required(payment_sale, &replies, "tax/calculations/taxcalc_1", &of_shipping);
    assert_required(payment_sale, &replies, "tax/calculations/taxcalc_1/line_items", &of_lines);
}

#[test]
fn refunds_and_disputes_need_their_amounts() {
    let reversal = json!({
        "id": "re_1", "created": 1_800_000_000, "status": "succeeded", "currency": "eur", "amount": 500,
        "charge": "ch_1",
    });
    let replies = json!({"refunds/re_1": reversal, "disputes/du_1": reversal, "refunds": list(reversal)});
    assert_required(|stripe| stripe.refund("re_1"), &replies, "refunds/re_1", &["amount"]);
    assert_required(|stripe| stripe.dispute("du_1"), &replies, "disputes/du_1", &["amount"]);
    assert_required(|stripe| stripe.refunds_of("ch_1"), &replies, "refunds", &["data[0].amount"]);
}

#[test]
fn a_credit_note_needs_its_amounts() {
    let note = json!({
        "id": "cn_1", "created": 1_800_000_000, "total": 1107, "post_payment_amount": 1107, "lines": list(line()),
        "refunds": [{"refund": "re_1", "amount_refunded": 1107}],
    });
    let paths = [
        "data[0].total",
        "data[0].post_payment_amount",
        "data[0].refunds[0].amount_refunded",
        "data[0].lines.data[0].amount",
        "data[0].lines.data[0].discount_amounts[0].amount",
        "data[0].lines.data[0].pretax_credit_amounts[0].amount",
        "data[0].lines.data[0].taxes[0].amount",
    ];
    let replies = json!({"credit_notes": list(note), "tax_rates/txr_1": rate()});
    assert_required(|stripe| stripe.credit_notes_of("in_1"), &replies, "credit_notes", &paths);
}

#[test]
fn the_balance_and_its_transactions_need_their_amounts() {
    let funds = json!([{"currency": "eur", "amount": 500}]);
    let replies =
        json!({"balance": {"available": funds, "pending": funds}, "balance_transactions": list(transaction())});
    let paths = ["data[0].amount", "data[0].fee"];
    assert_required(|stripe| stripe.transactions(&ALL_TIME), &replies, "balance_transactions", &paths);
    assert_required(Stripe::balance, &replies, "balance", &["available[0].amount", "pending[0].amount"]);
    let without_list = with_field(&replies, "balance", "pending", None);
    assert_eq!(no_answer(stripe(&without_list).balance()), "the reply has no usable pending");
}

#[test]
fn a_nullable_amount_is_needed_once_money_has_moved() {
    for value in [None, Some(Value::Null)] {
        let invoice = with_field(&invoice_replies(), "invoice_payments", "data[0].amount_paid", value.clone());
        assert_eq!(no_answer(invoice_sale(&stripe(&invoice))), "the reply has no usable invoice_payment.amount_paid");
        let checkout = with_field(&checkout_replies(), "checkout/sessions", "data[0].amount_total", value);
        assert_eq!(
            no_answer(payment_sale(&stripe(&checkout))),
            "the reply has no usable checkout_session.amount_total"
        );
    }
}

#[track_caller]
fn assert_whole_number<T>(call: fn(&Stripe) -> Result<T>, replies: &Value, reply: &str, path: &str) {
    for value in [json!("1230"), json!(12.3), json!(u64::MAX)] {
        let damaged = with_field(replies, reply, path, Some(value));
        assert_eq!(no_answer(call(&stripe(&damaged))), format!("the reply has no usable {path}"));
    }
}

#[test]
fn an_amount_is_a_whole_number_even_where_it_may_be_null() {
    assert_whole_number(invoice_sale, &invoice_replies(), "invoices/in_1", "total");
    assert_whole_number(invoice_sale, &invoice_replies(), "invoices/in_1", "amount_paid_off_stripe");
    assert_whole_number(invoice_sale, &invoice_replies(), "invoice_payments", "data[0].amount_paid");
    assert_whole_number(payment_sale, &checkout_replies(), "checkout/sessions", "data[0].amount_total");
    assert_whole_number(|stripe| stripe.offers("eur"), &price_replies(), "prices", "data[0].unit_amount");
}

//! What Stripe may leave out, add or expand without failing a call.

use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::*;
use crate::fiscal::{Cents, PaymentMethod, Settlement};

#[test]
fn null_reads_like_absent() {
    let mut replies = invoice_replies();
    let sale = invoice_sale(&stripe(&replies)).unwrap();
    assert_eq!(sale.lines.iter().map(|line| line.gross).collect::<Vec<_>>(), [Cents(1107), Cents(123)]);
    assert_eq!(sale.settlement, Settlement::Payments);

    let fields = "amount_paid_off_stripe application automatic_tax billing_reason created custom_fields customer \
        customer_address customer_email customer_name customer_tax_exempt customer_tax_ids livemode managed_payments \
        metadata parent";
    for field in fields.split(' ') {
        replies["invoices/in_1"][field] = Value::Null;
    }
    let with_nulls = invoice_sale(&stripe(&replies)).unwrap();
    assert_eq!(format!("{with_nulls:?}"), format!("{sale:?}"));
}

#[test]
fn unknown_fields_and_values_are_accepted() {
    let mut replies = invoice_replies();
    replies["invoices/in_1"]["novelty"] = json!({"amount": "none"});
    replies["invoices/in_1"]["billing_reason"] = json!("novelty");
    let charge = &mut replies["invoice_payments"]["data"][0]["payment"]["payment_intent"]["latest_charge"];
    charge["payment_method_details"] = json!({"type": "novelty", "novelty": {}});
    assert_eq!(invoice_sale(&stripe(&replies)).unwrap().method(), PaymentMethod::Other);
}

#[test]
fn a_customer_may_be_an_id_expanded_or_deleted() {
    let deleted = json!({"id": "cus_1", "deleted": true});
    for customer in [json!("cus_1"), json!({"id": "cus_1", "name": "Rita Exemplo"}), deleted.clone()] {
        let mut replies = invoice_replies();
        replies["invoices/in_1"]["customer"] = customer;
        replies["customers/cus_1"] = deleted.clone();
        assert_eq!(invoice_sale(&stripe(&replies)).unwrap().buyer.customer.as_deref(), Some("cus_1"));
    }
}

#[test]
fn an_account_may_stand_for_the_customer() {
    let mut replies = calculation_replies();
    replies["payment_intents/pi_1"]["customer_account"] = json!("acct_1");
    assert_eq!(payment_sale(&stripe(&replies)).unwrap().buyer.name, None);
    replies["customers/acct_1"] = json!({"id": "cus_1", "name": "Padaria Exemplo, Lda"});
    assert_eq!(payment_sale(&stripe(&replies)).unwrap().buyer.name.as_deref(), Some("Padaria Exemplo, Lda"));
}

#[test]
fn a_price_may_have_no_unit_amount_and_a_deleted_product() {
    let mut replies = price_replies();
    replies["prices"]["data"][0]["unit_amount"] = Value::Null;
    replies["prices"]["data"][0]["product"] = json!({"id": "prod_1", "deleted": true});
    let offer = stripe(&replies).offers("eur").unwrap().remove(0);
    assert_eq!(offer.name, "price_1");
    assert_eq!(offer.price.unit_amount, None);
    assert_eq!(offer.price.product.as_deref(), Some("prod_1"));
}

#[test]
fn amounts_may_be_null_while_no_money_has_moved() {
    let replies = json!({
        "invoice_payments": list(json!({"id": "inpay_1", "status": "open", "invoice": "in_1", "amount_paid": null})),
        "checkout/sessions/cs_1": {"id": "cs_1", "amount_total": null, "total_details": null},
    });
    assert_eq!(stripe(&replies).invoices_of("pi_1").unwrap(), ["in_1"]);
    assert_eq!(stripe(&replies).checkout("cs_1").unwrap().payment, None);
}

#[test]
fn a_checkout_without_total_details_has_the_tax_of_its_lines() {
    let mut replies = checkout_replies();
    replies["checkout/sessions"]["data"][0]["total_details"] = Value::Null;
    assert_eq!(payment_sale(&stripe(&replies)).unwrap().tax, Cents(230));
}

#[test]
fn a_calculation_that_imposes_no_tax_has_no_rate() {
    let mut replies = calculation_replies();
    replies["tax/calculations/taxcalc_1/line_items"]["data"][0]["tax_breakdown"] =
        json!([{"amount": 0, "taxability_reason": "not_collecting", "tax_rate_details": null}]);
    let sale = payment_sale(&stripe(&replies)).unwrap();
    assert_eq!(sale.lines[0].taxes[0].statutory_rate, Decimal::ZERO);
    assert_eq!(sale.lines[0].taxes[0].reason, "not_collecting");
}

#[test]
fn taxes_under_their_former_name_count_only_without_the_new_one() {
    let mut replies = invoice_replies();
    replies["invoices/in_1"]["total_tax_amounts"] = json!([{"amount": 99}]);
    assert_eq!(invoice_sale(&stripe(&replies)).unwrap().tax, Cents(230));
    replies["invoices/in_1"].as_object_mut().unwrap().remove("total_taxes");
    assert_eq!(invoice_sale(&stripe(&replies)).unwrap().tax, Cents(99));
}

//! One 404 or one odd reply never proves that something is gone, absent or zero.

use faturista::fiscal::DocumentKind::{FR, FT, NC};
use faturista::fiscal::{Cents, DocumentState, PaymentMethod};
use faturista::net::Cause;
use faturista::provider::Deletion;
use faturista::sandbox::{Effect, Fault, HeldType, Operation, Quirks};
use serde_json::{Value, json};

use super::rig::{Rig, TODAY, answer, cause, every_rig};

/// One body that both adapters read, with these documents in it.
fn list_of(rows: Value) -> Effect {
    answer(200, json!({"documents": rows, "data": rows}))
}

#[test]
fn one_404_does_not_make_a_finalised_draft_gone() {
    for rig in every_rig() {
        let draft = rig.draft("in_1", &rig.plan(FR));
        rig.books.finalise_by_hand(&draft.id);
        let absent = if rig.is_moloni() { answer(200, json!([])) } else { Effect::Status(404) };

        rig.once(Operation::Read, absent.clone());
        assert!(matches!(rig.provider.delete_draft(FR, &draft.id), Ok(Deletion::Issued(_))));

        rig.once(Operation::Delete, Effect::Status(404));
        rig.once(Operation::Read, absent.clone());
        assert!(matches!(rig.provider.delete_draft(FR, &draft.id), Ok(Deletion::Issued(_))));

        rig.once(Operation::Read, absent.clone());
        let read = rig.provider.read(FR, &draft.id).unwrap().expect("it exists");
        assert_eq!((read.state, read.lines.len()), (DocumentState::Final, 1));
    }
}

#[test]
fn a_document_that_toconline_refuses_to_delete_is_not_gone() {
    let rig = Rig::toconline(Quirks::default());
    let issued = rig.issue("in_1", &rig.plan(FR));
    rig.books.faults().add(Fault::on(Operation::Read, Effect::Status(404)));
    assert_eq!(cause(rig.provider.delete_draft(FR, &issued.id)), Cause::NoAnswer);
}

#[test]
fn an_issued_invoicexpress_document_needs_its_total_and_its_vat() {
    let rig = Rig::invoicexpress(Quirks::default());
    for (kind, type_name) in [(FT, "Invoice"), (FR, "InvoiceReceipt"), (NC, "CreditNote")] {
        let item = json!({"quantity": 1, "total": 12.3, "tax_amount": 2.3, "tax": {"value": 23}});
        let whole = json!({"invoice": {"id": 1, "type": type_name, "status": "final", "date": "10/03/2027",
            "inverted_sequence_number": "WEB/1", "total": 12.3, "taxes": 2.3, "items": [item]}});
        rig.once(Operation::Read, answer(200, whole.clone()));
        assert_eq!(rig.provider.read(kind, "1").unwrap().unwrap().tax, Cents(230));

        for field in ["/invoice/total", "/invoice/taxes", "/invoice/items/0/tax_amount"] {
            for unreadable in [Value::Null, json!("n/d")] {
                let mut body = whole.clone();
                *body.pointer_mut(field).unwrap() = unreadable;
                rig.once(Operation::Read, answer(200, body));
                assert_eq!(cause(rig.provider.read(kind, "1")), Cause::NoAnswer, "{field}");
            }
        }
    }
}

#[test]
fn an_issued_toconline_document_needs_its_total_and_its_vat() {
    let rig = Rig::toconline(Quirks::default());
    let issued = rig.issue("in_1", &rig.plan(FR));
    for kind in [FT, FR, NC] {
        let whole = json!({"id": issued.id, "document_type": kind, "status": 1, "date": "2027-03-10",
            "document_no": format!("{kind} WEB/1"), "gross_total": 15, "tax_payable": 2.8});
        rig.once(Operation::Read, answer(200, whole.clone()));
        assert_eq!(rig.provider.read(kind, &issued.id).unwrap().unwrap().tax, Cents(280));

        for field in ["gross_total", "tax_payable"] {
            let mut body = whole.clone();
            body[field] = Value::Null;
            rig.once(Operation::Read, answer(200, body));
            assert_eq!(cause(rig.provider.read(kind, &issued.id)), Cause::NoAnswer, "{field}");
        }
    }
    let lines = [
        json!({"amount": 15, "tax_percentage": 23}),
        json!({"amount": 15, "tax_amount": 2.8}),
        json!({"amount": "n/d", "tax_amount": 2.8, "tax_percentage": 23}),
    ];
    for line in lines {
        rig.books.faults().add(Fault::any(list_of(json!([line]))).containing("/lines").times(1));
        assert_eq!(cause(rig.provider.read(FR, &issued.id)), Cause::NoAnswer, "{line}");
    }
}

#[test]
fn one_odd_reply_never_hides_a_receipt_or_a_credit_note() {
    for rig in every_rig() {
        let invoice = rig.issue("in_1", &rig.plan(FT));
        rig.pay(&invoice, PaymentMethod::Transfer).unwrap();
        rig.books.issue_by_hand(HeldType::NC, TODAY, "", 100, Some(&invoice.id));
        rig.let_the_search_catch_up();
        let odd_replies = [
            Effect::Status(404),
            Effect::Status(200),
            list_of(json!([])),
            list_of(json!([{"id": invoice.id}])),
            list_of(json!([{"id": invoice.id, "receipts_ids": "n/d"}])),
            list_of(json!([{"id": invoice.id, "receipts_ids": null}])),
        ];
        for (index, effect) in odd_replies.into_iter().enumerate() {
            rig.books.faults().add(Fault::any(effect.clone()).times(1));
            let receipts = rig.provider.receipts(&invoice);
            rig.books.faults().add(Fault::any(effect).times(1));
            let credit_notes = rig.provider.credit_notes(&invoice);
            for listed in [receipts, credit_notes] {
                match listed {
                    Ok(documents) => assert_eq!(documents.len(), 1, "reply {index}"),
                    Err(failure) => assert_eq!(failure.cause, Cause::NoAnswer, "reply {index}"),
                }
            }
        }
    }
}

#[test]
fn a_toconline_receipt_with_no_readable_amount_is_not_zero() {
    let rig = Rig::toconline(Quirks::default());
    let invoice = rig.issue("in_1", &rig.plan(FT));
    let receipt = rig.pay(&invoice, PaymentMethod::Transfer).unwrap();
    let body = json!({"id": receipt.id, "date": "2027-03-10", "lines": [{"receivable_id": invoice.id}]});
    rig.books.faults().add(Fault::any(answer(200, body)).containing("commercial_sales_receipts"));
    assert_eq!(cause(rig.provider.receipts(&invoice)), Cause::NoAnswer);
}

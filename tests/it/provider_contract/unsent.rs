//! Telling a write that never left from one whose outcome is unknown.

use std::io::Write;
use std::net::TcpListener;
use std::time::Duration;

use faturista::fiscal::DocumentKind::{FR, FT};
use faturista::fiscal::{Cents, Document, PaymentMethod, Plan};
use faturista::net::{Cause, Http, Request, Service, Transport};
use faturista::provider::Addressee;
use faturista::sandbox::{Effect, Fault, Operation, Quirks};
use serde_json::json;

use super::rig::{Rig, answer, cause, every_rig, rita};

const TOKEN_LIFE: Duration = Duration::from_hours(5);

fn create_invoice(rig: &Rig, plan: &Plan) -> Cause {
    cause(rig.create("in_1", plan, Addressee::Buyer(&rita())))
}

#[test]
fn a_failed_read_before_a_receipt_means_that_none_was_sent() {
    let rig = Rig::toconline(Quirks::default());
    let invoice = rig.issue("in_1", &rig.plan(FT));
    let without_amounts = answer(200, json!({"data": {"id": invoice.id, "attributes": {}}}));
    for effect in [Effect::Status(502), Effect::Status(404), Effect::Drop, without_amounts] {
        rig.once(Operation::Read, effect);
        assert_eq!(cause(rig.pay(&invoice, PaymentMethod::Transfer)), Cause::NotSent);
    }
    assert_eq!(rig.books.faults().calls(Operation::Receipt), 0);
}

#[test]
fn trouble_with_the_client_record_means_that_no_draft_was_sent() {
    let rig = Rig::invoicexpress(Quirks::default());
    for operation in [Operation::FindCustomer, Operation::Customer] {
        rig.once(operation, Effect::LoseReply);
        assert_eq!(create_invoice(&rig, &rig.plan(FR)), Cause::NotSent);
    }
    assert_eq!(rig.books.faults().calls(Operation::Create), 0);
}

#[test]
fn trouble_with_the_exemption_or_the_service_means_that_no_draft_was_sent() {
    // The exemption reasons are read, then the service is looked for, then it is created.
    for calls_that_pass in 0..3 {
        let rig = Rig::toconline(Quirks::default());
        let exempt = Plan { lines: vec![rig.line(Cents(500), "0", "PT")], ..rig.plan(FR) };
        rig.books.faults().add(Fault::on(Operation::Catalog, Effect::Status(503)).skip(calls_that_pass));
        assert_eq!(create_invoice(&rig, &exempt), Cause::NotSent);
        assert_eq!(rig.books.faults().calls(Operation::Create), 0);
    }
}

#[test]
fn completing_a_draft_is_not_sent_only_while_no_line_has_left() {
    for mut rig in every_rig() {
        let plan = rig.plan(FR);
        let draft = rig.create("in_1", &plan, Addressee::Buyer(&rita())).unwrap();
        let without_lines = Document { lines: Vec::new(), ..draft };
        rig.lose_database();
        rig.books.faults().add(Fault::any(Effect::Status(503)));
        assert_eq!(cause(rig.provider.complete_draft(without_lines, &plan)), Cause::NotSent);
    }

    let rig = Rig::toconline(Quirks::default());
    let plan = Plan { lines: vec![rig.line(Cents(500), "23", "PT"); 2], ..rig.plan(FR) };
    let draft = rig.create("in_1", &plan, Addressee::Buyer(&rita())).unwrap();
    let clock = rig.deps.clock.clone();
    rig.once(Operation::Line, Effect::after(move || clock.advance(TOKEN_LIFE)));
    rig.once(Operation::Token, Effect::Drop);
    assert_eq!(cause(rig.provider.complete_draft(draft, &plan)), Cause::NoAnswer);
}

#[test]
fn a_failed_token_renewal_is_not_sent_for_every_write_and_no_answer_for_a_read() {
    let rig = Rig::toconline(Quirks::default());
    let plan = rig.plan(FT);
    let invoice = rig.issue("in_2", &plan);
    let draft = rig.create("in_3", &plan, Addressee::Buyer(&rita())).unwrap();
    rig.books.faults().add(Fault::on(Operation::Token, Effect::Status(503)));

    rig.once(Operation::Finalise, Effect::Status(401));
    assert_eq!(cause(rig.provider.finalise(&draft)), Cause::NotSent, "a 401 did nothing");

    rig.deps.clock.advance(TOKEN_LIFE);
    assert_eq!(create_invoice(&rig, &plan), Cause::NotSent);
    assert_eq!(cause(rig.provider.complete_draft(draft.clone(), &plan)), Cause::NotSent);
    assert_eq!(cause(rig.provider.finalise(&draft)), Cause::NotSent);
    assert_eq!(cause(rig.provider.delete_draft(FT, &draft.id)), Cause::NotSent);
    assert_eq!(cause(rig.pay(&invoice, PaymentMethod::Transfer)), Cause::NotSent);
    assert_eq!(cause(rig.provider.email(&invoice, "rita@example.com")), Cause::NotSent);

    assert_eq!(cause(rig.provider.probe()), Cause::NoAnswer);
    assert_eq!(cause(rig.provider.read(FT, &invoice.id)), Cause::NoAnswer);
    assert_eq!(cause(rig.provider.receipts(&invoice)), Cause::NoAnswer);
}

#[test]
fn any_failure_that_leaves_a_draft_behind_is_no_answer() {
    let rig = Rig::toconline(Quirks::default());
    let other_buyer = json!({"document_type": "FR", "status": 0, "date": "2027-03-10"});
    rig.once(Operation::Create, answer(200, json!({"data": {"id": "1", "attributes": other_buyer}})));
    rig.once(Operation::Delete, Effect::Throttle(7));
    assert_eq!(create_invoice(&rig, &rig.plan(FR)), Cause::NoAnswer);

    let rig = Rig::invoicexpress(Quirks::default());
    let needs_the_taxes = json!({"id": 1, "type": "InvoiceReceipt", "status": "draft", "items": [{"tax": {"id": 1}}]});
    rig.once(Operation::Create, answer(201, json!({ "invoice_receipt": needs_the_taxes })));
    rig.once(Operation::Catalog, Effect::Throttle(7));
    assert_eq!(create_invoice(&rig, &rig.plan(FR)), Cause::NoAnswer);
}

#[test]
fn a_write_whose_connection_was_never_made_is_not_sent() {
    for (method, wanted) in [("POST", Cause::NotSent), ("GET", Cause::NoAnswer)] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://{}/", listener.local_addr().unwrap()).parse().unwrap();
        let server = std::thread::spawn(move || {
            let (mut socket, _) = listener.accept().unwrap();
            socket.write_all(b"this is not TLS").unwrap();
            socket
        });
        let sent = Http::new(Duration::from_secs(10)).send(Request::new(Service::Provider, method, url));
        assert_eq!(cause(sent), wanted);
        server.join().unwrap();
    }
}

//! What only Moloni asks of its adapter.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use faturista::fiscal::DocumentKind::{FR, FT, NC};
use faturista::fiscal::{Cents, DocumentState, Party, PaymentMethod, Plan, PlanLine, agreement};
use faturista::net::Cause;
use faturista::provider::{Addressee, Deletion, Diagnosis};
use faturista::sandbox::{Effect, Fault, HeldType, Missing, Operation, Quirks, Request};
use faturista::vault::exposed_json;
use jiff::ToSpan;
use serde_json::{Value, json};

use super::rig::{MemoryCache, Rig, TODAY, answer, buyer, cause, connection, rita};

const TOKEN_LIFE: Duration = Duration::from_hours(1);

fn rig() -> Rig {
    Rig::moloni(Quirks::default())
}

fn both_sides() -> [Rig; 2] {
    [Quirks::default(), Quirks::contrary()].map(Rig::moloni)
}

fn settings_with(rig: &Rig, key: &str, value: Value) -> Value {
    let mut settings = rig.books.settings(rig.url);
    settings[key] = value;
    settings
}

fn grants(rig: &Rig) -> usize {
    rig.books.faults().calls(Operation::Token)
}

#[test]
fn every_shape_of_refusal_with_http_200_is_a_refusal() {
    let rig = rig();
    let draft = rig.draft("in_1", &rig.plan(FR));
    let bodies = [
        json!(["17 notes"]),
        json!([{"code": "2 net_value 0", "description": "Verifique"}]),
        json!([["10 associated_id"], "5 related_id"]),
        json!([{"outra": "forma"}]),
        json!([]),
        json!({"valid": 0}),
    ];
    for body in bodies {
        rig.once(Operation::Finalise, answer(200, body.clone()));
        assert_eq!(cause(rig.provider.finalise(&draft)), Cause::Refused, "{body}");
    }
    rig.once(Operation::Search, answer(200, json!(["5 our_reference"])));
    assert_eq!(cause(rig.find("in_1", false)), Cause::Refused, "it is not an empty list");
}

#[test]
fn any_failure_of_the_read_after_a_write_leaves_its_outcome_open() {
    let rig = rig();
    let draft = rig.draft("in_1", &rig.plan(FT));
    rig.once(Operation::Read, Effect::Throttle(7));
    assert_eq!(cause(rig.provider.finalise(&draft)), Cause::NoAnswer);
    rig.once(Operation::Read, Effect::Throttle(7));
    assert_eq!(cause(rig.create("in_2", &rig.plan(FR), Addressee::Buyer(&rita()))), Cause::NoAnswer);
    rig.books.faults().add(Fault::on(Operation::Read, Effect::Throttle(7)).skip(1).times(1));
    assert_eq!(cause(rig.pay(&draft, PaymentMethod::Transfer)), Cause::NoAnswer);
}

#[test]
fn a_missing_document_is_absent_in_each_form_and_no_other_stands_in_for_it() {
    for missing in [Missing::EmptyList, Missing::Null, Missing::Refused] {
        let rig = Rig::moloni(Quirks { missing, ..Quirks::default() });
        let issued = rig.issue("in_1", &rig.plan(FR));
        assert!(rig.provider.read(FR, "77").unwrap().is_none() && rig.provider.read(FR, "0").unwrap().is_none());
        rig.once(Operation::Read, answer(200, json!([])));
        assert!(rig.provider.read(FR, &issued.id).unwrap().is_some());
        rig.once(Operation::Read, answer(200, json!({"document_id": 1, "document_type_id": 27})));
        assert_eq!(cause(rig.provider.read(FR, &issued.id)), Cause::NoAnswer);
    }
}

#[test]
fn adapters_that_share_a_store_share_one_renewal() {
    for rig in both_sides() {
        rig.deps.clock.advance(TOKEN_LIFE);
        let before = grants(&rig);
        rig.once(Operation::Token, Effect::before(|| std::thread::sleep(Duration::from_millis(20))));
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| connection(rig.books.settings(rig.url)).open(rig.deps.clone()).probe().unwrap());
            }
        });
        assert_eq!(grants(&rig) - before, 1);
    }
}

#[test]
fn tokens_that_cannot_be_stored_are_not_used_and_not_lost() {
    let mut rig = rig();
    let cache = Arc::new(MemoryCache::default());
    rig.deps.cache = cache.clone();
    rig.books.expire_tokens();
    rig.reopen();
    let draft = rig.draft("in_1", &rig.plan(FR));

    rig.deps.clock.advance(TOKEN_LIFE);
    cache.is_full.store(true, Ordering::Relaxed);
    assert_eq!(rig.calls_made_by(|| assert_eq!(cause(rig.provider.probe()), Cause::NoAnswer)), 0);

    cache.is_full.store(false, Ordering::Relaxed);
    let filling = cache.clone();
    rig.once(Operation::Token, Effect::after(move || filling.is_full.store(true, Ordering::Relaxed)));
    assert_eq!(rig.calls_made_by(|| assert_eq!(cause(rig.provider.finalise(&draft)), Cause::NotSent)), 1);

    cache.is_full.store(false, Ordering::Relaxed);
    assert_eq!(rig.calls_made_by(|| rig.provider.probe().unwrap()), 1);
    rig.deps.clock.advance(TOKEN_LIFE);
    rig.reopen();
    rig.provider.probe().unwrap();
}

#[test]
fn a_token_from_the_settings_is_tried_once_and_a_wrong_one_ends_nothing() {
    let rig = rig();
    let probe = |token: &str| {
        let provider = connection(settings_with(&rig, "refresh_token", json!(token))).open(rig.deps.clone());
        rig.calls_made_by(|| provider.probe().unwrap())
    };
    let first = rig.books.settings(rig.url)["refresh_token"].as_str().unwrap().to_owned();
    assert_eq!([probe(&first), probe("errado"), probe("errado"), probe(&first), probe("")], [1, 3, 1, 1, 1]);
}

#[test]
fn only_a_refusal_of_the_grant_means_that_access_is_lost() {
    let rig = rig();
    rig.deps.clock.advance(TOKEN_LIFE);
    let secret = rig.books.settings(rig.url)["client_secret"].take();
    rig.once(Operation::Token, answer(502, json!({"error": format!("No upstream for {secret} Refresh-oficina-2")})));
    let outage = rig.provider.probe().unwrap_err();
    assert_eq!((outage.cause, &*outage.detail), (Cause::NoAnswer, "HTTP 502: access was not granted"));

    rig.once(Operation::Token, Effect::LoseReply);
    assert_eq!(cause(rig.provider.probe()), Cause::NoAnswer);
    assert_eq!(cause(rig.provider.probe()), Cause::Credentials);
    assert_eq!(rig.provider.diagnose(), Some(Diagnosis::NeedsAuthorisation));
}

#[test]
fn the_company_is_a_number_however_it_was_typed_and_never_the_demonstration() {
    let with = |id: Value| json!({"kind": " Moloni", "client_id": "um", "api_url": "api.moloni.pt/", "company_id": id});
    assert_eq!(connection(with(json!(" 4001 "))), connection(with(json!(4001))));
    assert_eq!(exposed_json(&connection(with(json!(4001))))["api_url"], "https://api.moloni.pt/v1");
    assert!(connection(with(json!("5"))).check(&[]).unwrap_err().to_string().contains("demonstration"));
    for wrong in [json!("Oficina"), json!(0), json!(-4), json!(1.5)] {
        assert!(serde_json::from_value::<faturista::provider::Connection>(with(wrong)).is_err());
    }
}

#[test]
fn a_customers_record_follows_the_sale_but_keeps_what_the_sale_does_not_tell() {
    let rig = rig();
    rig.sell_to(&rita());
    rig.sell_to(&buyer("Rita Exemplo", "123456789", "PT"));
    assert_eq!(rig.books.faults().calls(Operation::Customer), 1, "a sale with no address changes none");
    assert_eq!(rig.sell_to(&buyer("Rita Nova Exemplo", "123456789", "PT")).buyer.name, "Rita Nova Exemplo");
    let (_, update) = rig.books.faults().requests().into_iter().rfind(|call| call.0 == Operation::Customer).unwrap();
    assert_eq!(update.with_form().param("address"), Some("Rua Inventada 1"));

    for email in ["ana@example.pt912", "ana@example.invalid"] {
        let party = Party { email: Some(email.into()), ..buyer(email, "", "PT") };
        assert_eq!(rig.sell_to(&party).buyer.email, None);
    }
    rig.once(Operation::Customer, answer(200, json!(["4 number"])));
    assert_eq!(rig.sell_to(&buyer("Rui Exemplo", "", "PT")).buyer.name, "Rui Exemplo");
    assert_eq!(cause(rig.create("in_9", &rig.plan(FR), Addressee::Buyer(&buyer("Eva", "", "XK")))), Cause::Refused);
}

#[test]
fn remembered_ids_that_name_nothing_or_someone_else_heal_themselves() {
    let earlier = rig();
    earlier.sell_to(&Party::default());
    let mut rig = rig();
    rig.sell_to(&rita());
    rig.deps.cache = earlier.deps.cache;
    rig.books.expire_tokens();
    rig.reopen();
    let named = rig.sell_to(&Party::default()).buyer;
    assert_eq!((named.name.as_str(), named.tax_id, rig.books.documents().len()), ("Consumidor Final", None, 2));
}

#[test]
fn a_credit_note_takes_the_fewest_units_of_the_line_that_it_names() {
    for rig in both_sides() {
        let three = PlanLine { quantity: 3, ..rig.line(Cents(3690), "23", "PT") };
        let lines = vec![rig.line(Cents(9900), "23", "PT"), three];
        let invoice = rig.issue("in_1", &Plan { lines, ..rig.plan(FT) });
        for (gross, units) in [(2500, 3), (1230, 1), (1231, 2), (1, 1)] {
            let line = PlanLine { credited_line: Some(1), ..rig.line(Cents(gross), "23", "PT") };
            let plan = Plan { lines: vec![line], ..rig.plan(NC) };
            let draft = rig.draft_for("re_1", &plan, Addressee::BuyerOf(&invoice)).unwrap();
            assert_eq!((agreement::differs(&plan, &draft), draft.lines[0].quantity), (None, units.into()));
        }
    }
}

#[test]
fn a_credit_note_settles_an_unpaid_invoice_and_no_receipt_pays_more_than_is_left() {
    for rig in both_sides() {
        let invoice = rig.issue("in_1", &rig.plan(FT));
        assert!(invoice.is_unpaid);
        let draft = rig.draft_for("re_1", &rig.plan(NC), Addressee::BuyerOf(&invoice)).unwrap();
        assert_eq!(rig.provider.finalise(&draft).unwrap().parent_number, invoice.number);
        assert!(!rig.provider.read(FT, &invoice.id).unwrap().unwrap().is_unpaid);
        assert_eq!(cause(rig.pay(&invoice, PaymentMethod::Transfer)), Cause::Refused);
        assert_eq!(rig.books.faults().calls(Operation::Receipt), 0);
    }
}

#[test]
fn no_call_comes_between_the_last_check_and_the_closing_of_a_credit_note() {
    let rig = rig();
    let invoice = rig.issue("in_1", &rig.plan(FR));
    let draft = rig.draft_for("re_1", &rig.plan(NC), Addressee::BuyerOf(&invoice)).unwrap();
    let calls_before = rig.books.faults().requests().len();
    assert_eq!(rig.provider.finalise(&draft).unwrap().parent_number, invoice.number);
    assert_eq!(rig.books.faults().requests()[calls_before].0, Operation::Finalise);
}

#[test]
fn a_sign_in_that_cannot_open_the_company_leaves_working_access_alone() {
    let rig = rig();
    rig.provider.probe().unwrap();
    let last_token = || {
        let (_, request) = rig.books.faults().requests().pop().unwrap();
        request.param("access_token").unwrap().to_owned()
    };
    let working = last_token();
    let consent = || {
        // The simulator serves Moloni's site at the API's address.
        let address = rig.provider.authorisation_url().unwrap().replace("//www.", "//api.");
        let visit = Request::new("GET", &address, Vec::new(), Vec::new());
        let page = String::from_utf8(rig.books.handle(visit).unwrap().body).unwrap();
        page.split('"').find(|part| part.contains("code=")).unwrap().to_owned()
    };

    // The first list is read with the access that works.
    let others = answer(200, json!([{"company_id": 7, "name": "Outra Empresa, Lda"}]));
    rig.books.faults().add(Fault::on(Operation::Catalog, others).skip(1).times(1));
    let failure = rig.provider.authorise(&consent()).unwrap_err();
    assert_eq!(Diagnosis::of_authorisation(&failure).unwrap().code(), "authorisation_of_another");
    rig.provider.probe().unwrap();
    assert_eq!(last_token(), working);

    rig.provider.authorise(&consent()).unwrap();
    rig.provider.probe().unwrap();
    assert_ne!(last_token(), working);
}

#[test]
fn a_bad_address_never_stops_the_closing() {
    for rig in both_sides() {
        for (address, is_sent) in [("rita@example.com", true), ("rita@example.invalid", false), ("a@b.pt9", false)] {
            let closed = rig.provider.finalise_and_email(&rig.draft(address, &rig.plan(FR)), address).unwrap();
            assert_eq!((closed.document.state, closed.was_emailed), (DocumentState::Final, is_sent));
        }
        assert_eq!(rig.books.emails().len(), 1);
    }
}

#[test]
fn a_reopened_document_with_its_number_is_not_deleted_and_a_lost_payment_shows() {
    let rig = Rig::moloni(Quirks { reopened_keeps_number: true, closing_drops_payments: true, ..Quirks::default() });
    let issued = rig.issue("in_1", &rig.plan(FR));
    assert!(issued.irregularity.is_some());
    rig.books.reopen_by_hand(&issued.id);
    let Ok(Deletion::Issued(shown)) = rig.provider.delete_draft(FR, &issued.id) else { panic!("it was issued") };
    assert!(shown.is_reopened && rig.books.faults().calls(Operation::Delete) == 0);
}

#[test]
fn an_ignored_filter_costs_calls_and_changes_no_answer() {
    let ignoring = Quirks { reference_filter_refused: true, date_filter_refused: true, ..Quirks::default() };
    let rig = Rig::moloni(ignoring);
    for _ in 0..200 {
        rig.books.issue_by_hand(HeldType::FR, TODAY - 9.days(), "antiga", 123, None);
    }
    let issued = rig.issue("in_1", &rig.plan(FR));
    let calls = rig.calls_made_by(|| assert_eq!(rig.find("in_1", false).unwrap()[0].id, issued.id));
    assert_eq!(calls, 2, "one page, since it reaches older days, and the read");
    assert_eq!(rig.provider.list(TODAY, TODAY, 1).unwrap().documents.len(), 1);
}

//! Client names are unique at InvoiceXpress, and a document should still carry the buyer's name alone.

use faturista::fiscal::DocumentKind::{FR, NC};
use faturista::fiscal::Party;
use faturista::net::Cause;
use faturista::provider::Addressee;
use faturista::sandbox::{Effect, Fault, HeldCustomer, Operation, Quirks};
use serde_json::json;

use super::rig::{NIF, OTHER_NIF, Rig, answer, buyer, cause, rita};

const NAME: &str = "Teresa Exemplo";

fn without_nif(customer: &str) -> Party {
    Party { customer: Some(customer.into()), address: rita().address, ..buyer(NAME, "", "PT") }
}

fn with_nif(nif: &str) -> Party {
    Party { customer: Some("cus_1".into()), ..buyer(NAME, nif, "PT") }
}

fn record(rig: &Rig, id: &str) -> HeldCustomer {
    rig.books.customers().into_iter().find(|customer| customer.id == id).unwrap()
}

/// Sells, and checks that the preview wrote nothing and told the name that the document got.
#[track_caller]
fn name_printed_for(rig: &Rig, party: &Party) -> String {
    let writes_before = rig.books.faults().calls(Operation::Customer);
    let previewed = rig.provider.printed_name(party).unwrap();
    assert_eq!(rig.books.faults().calls(Operation::Customer), writes_before);

    let printed = rig.sell_to(party).buyer.name;
    assert_eq!(previewed.as_deref().unwrap_or(NAME), printed);
    assert_ne!(previewed.as_deref(), Some(NAME));
    printed
}

#[track_caller]
fn assert_suffixed(name: &str) {
    assert!(name.starts_with("Teresa Exemplo ("), "{name}");
}

#[test]
fn a_buyer_who_adds_a_nif_keeps_her_name() {
    let by_email = Party { email: Some("teresa@example.com".into()), ..buyer(NAME, "", "ES") };
    for first in [without_nif("cus_1"), by_email, buyer(NAME, "", "PT")] {
        for quirks in [Quirks::default(), Quirks::contrary()] {
            let rig = Rig::invoicexpress(quirks);
            let earlier = rig.sell_to(&first).buyer;
            assert_eq!(name_printed_for(&rig, &with_nif(NIF)), NAME);

            let renamed = record(&rig, &earlier.id);
            assert_suffixed(&renamed.name);
            assert_eq!((renamed.code, renamed.country, renamed.tax_id), (earlier.code, earlier.country, None));
        }
    }
}

#[test]
fn a_record_with_a_nif_is_never_renamed_for_another_buyer() {
    let rig = Rig::invoicexpress(Quirks::default());
    rig.sell_to(&without_nif("cus_1"));
    let holder = rig.sell_to(&with_nif(NIF)).buyer;
    for party in [without_nif("cus_1"), without_nif("cus_2"), with_nif(OTHER_NIF)] {
        assert_suffixed(&name_printed_for(&rig, &party));
        assert_eq!(record(&rig, &holder.id).name, NAME);
    }
    assert_eq!(name_printed_for(&rig, &with_nif(NIF)), NAME);
}

#[test]
fn namesakes_without_a_nif_each_get_the_name_when_they_buy() {
    let rig = Rig::invoicexpress(Quirks::default());
    for customer in ["cus_1", "cus_2", "cus_1", "cus_2"] {
        assert_eq!(name_printed_for(&rig, &without_nif(customer)), NAME);
    }
    assert_eq!(rig.books.customers().len(), 2);
    assert_eq!(rig.books.faults().calls(Operation::Delete), 0);
}

#[test]
fn a_credit_note_gets_the_name_back_too() {
    let rig = Rig::invoicexpress(Quirks::default());
    let first = rig.sell_to(&without_nif("cus_1"));
    rig.sell_to(&without_nif("cus_2"));
    let invoice = rig.provider.read(FR, &first.id).unwrap().unwrap();

    rig.once(Operation::FindCustomer, Effect::Drop);
    assert_eq!(cause(rig.create("re_1", &rig.plan(NC), Addressee::BuyerOf(&invoice))), Cause::NotSent);

    let note = rig.create("re_1", &rig.plan(NC), Addressee::BuyerOf(&invoice)).unwrap();
    let named = rig.held(&note).buyer;
    assert_eq!((named.id, named.name.as_str()), (first.buyer.id, NAME));
}

#[test]
fn a_record_made_by_hand_is_left_alone_until_a_person_renames_it() {
    let rig = Rig::invoicexpress(Quirks::default());
    rig.client_by_hand("POST", "/clients", json!({"code": "17", "name": NAME}));
    assert_suffixed(&name_printed_for(&rig, &with_nif(NIF)));
    let by_hand = rig.books.customers().remove(0);
    assert_eq!(by_hand.name, NAME);

    rig.client_by_hand("PUT", &format!("/clients/{}", by_hand.id), json!({"name": "Teresa (loja)"}));
    assert_eq!(name_printed_for(&rig, &with_nif(NIF)), NAME);
}

#[test]
fn a_record_keeps_its_name_while_a_draft_names_it() {
    for restarted in [false, true] {
        let mut rig = Rig::invoicexpress(Quirks::default());
        let draft = rig.draft_for("in_1", &rig.plan(FR), Addressee::Buyer(&without_nif("cus_2"))).unwrap();
        if restarted {
            rig.let_the_search_catch_up();
            rig.lose_database();
        } else {
            let nothing_yet = answer(200, json!({"invoices": []}));
            rig.books.faults().add(Fault::on(Operation::List, nothing_yet));
        }
        assert_suffixed(&name_printed_for(&rig, &with_nif(NIF)));
        assert_eq!(record(&rig, &rig.held(&draft).buyer.id).name, NAME);

        rig.books.finalise_by_hand(&draft.id);
        assert_eq!(name_printed_for(&rig, &with_nif(NIF)), NAME);
    }
}

#[test]
fn a_crash_between_the_calls_costs_nobody_their_name() {
    // The writes are the refused creation, the renaming, and the creation.
    for writes_that_pass in 0..3 {
        for effect in [Effect::Drop, Effect::LoseReply] {
            for next in [with_nif(NIF), without_nif("cus_1")] {
                let mut rig = Rig::invoicexpress(Quirks::default());
                rig.sell_to(&without_nif("cus_1"));
                rig.books.faults().add(Fault::on(Operation::Customer, effect.clone()).skip(writes_that_pass).times(1));
                assert_eq!(cause(rig.create("in_1", &rig.plan(FR), Addressee::Buyer(&with_nif(NIF)))), Cause::NotSent);
                rig.reopen();

                let nif_record_exists = rig.books.customers().len() == 2;
                let printed = name_printed_for(&rig, &next);
                assert_eq!(printed == NAME, next.tax_id.is_some() || !nif_record_exists);
                assert!(rig.books.customers().len() <= 2);
            }
        }
    }
}

#[test]
fn a_refused_renaming_leaves_the_suffix_on_the_new_record() {
    let rig = Rig::invoicexpress(Quirks::default());
    let earlier = rig.sell_to(&without_nif("cus_1")).buyer;
    rig.books.faults().add(Fault::on(Operation::Customer, Effect::Status(422)).containing("cus_1"));
    assert_suffixed(&rig.sell_to(&with_nif(NIF)).buyer.name);
    assert_eq!(record(&rig, &earlier.id).name, NAME);
}

#[test]
fn a_remembered_record_that_was_renamed_gets_its_name_back() {
    let rig = Rig::invoicexpress(Quirks::default());
    let named = rig.sell_to(&without_nif("cus_1")).buyer;
    rig.client_by_hand("PUT", &format!("/clients/{}", named.id), json!({"name": "Outro Nome"}));
    assert_eq!(name_printed_for(&rig, &without_nif("cus_1")), NAME);
}

#[test]
fn toconline_prints_the_buyers_own_name_and_needs_no_call_to_say_so() {
    let rig = Rig::toconline(Quirks::default());
    rig.sell_to(&without_nif("cus_1"));
    let calls = rig.calls_made_by(|| assert_eq!(rig.provider.printed_name(&with_nif(NIF)).unwrap(), None));
    assert_eq!(calls, 0);
}

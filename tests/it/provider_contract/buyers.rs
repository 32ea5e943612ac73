//! Whom a document names.

use faturista::fiscal::DocumentKind::FR;
use faturista::fiscal::{Address, Buyer, Cents, Party, Plan, PlanLine, agreement, buyer::party, text};
use faturista::net::Cause;
use faturista::provider::Addressee;
use faturista::sandbox::{Operation, Quirks};
use serde_json::json;

use super::rig::{NIF, OTHER_NIF, Rig, answer, buyer, cause, every_rig, rita};

#[test]
fn people_of_one_name_are_never_mixed_up() {
    for mut rig in every_rig() {
        let consumer = |id: &str| Party { customer: Some(id.into()), ..buyer("Ana Exemplo", "", "PT") };
        let with = |nif| buyer("Ana Exemplo", nif, "PT");
        let people = [with(NIF), consumer("cus_1"), with(OTHER_NIF), consumer("cus_2"), buyer("Ana Exemplo", "", "ES")];
        let mut records = Vec::new();
        for _ in 0..2 {
            for person in &people {
                let named = rig.sell_to(person).buyer;
                assert!(named.name.starts_with("Ana Exemplo"));
                assert_eq!(named.tax_id, person.tax_id.clone().map(|tax_id| tax_id.number));
                assert_eq!(named.country, person.address.country);
            }
            records.push(rig.books.customers().len());
            rig.lose_database();
        }
        assert_eq!(records[0], records[1], "a lost database makes no second record");
    }
}

#[test]
fn one_nif_written_two_ways_is_one_customer() {
    for rig in every_rig() {
        for typed in ["PT123456789", "123 456 789"] {
            assert_eq!(rig.sell_to(&buyer("Rita Exemplo", typed, "PT")).buyer.tax_id.as_deref(), Some(NIF));
        }
        assert_eq!(rig.books.customers().len(), 1);
    }
}

#[test]
fn each_document_has_the_name_and_country_of_its_own_sale() {
    for rig in every_rig() {
        let customer = |name, country| Party { customer: Some("cus_1".into()), ..buyer(name, "", country) };
        let sales = [
            (customer("Rui Exemplo", "PT"), "Rui Exemplo"),
            (customer("Rui Novo Exemplo", "PT"), "Rui Novo Exemplo"),
            (customer("Rui Exemplo", "PT"), "Rui Exemplo"),
            (customer("Rui Exemplo", "GB"), "Rui Exemplo"),
            (customer("", "PT"), "Consumidor Final"),
            (customer("", "US"), "Consumidor Final"),
            (buyer("Exemple SARL", "FR00123456789", "FR"), "Exemple SARL"),
            (buyer("Exemple SAS", "FR00123456789", "FR"), "Exemple SAS"),
            (buyer("Paradeigma AE", "EL123456789", "GR"), "Paradeigma AE"),
        ];
        for (party, name) in sales {
            let named = rig.sell_to(&party).buyer;
            assert_eq!((named.name.split(" (").next(), named.country), (Some(name), party.address.country));
            assert_eq!(named.tax_id, party.tax_id.map(|tax_id| tax_id.number));
        }
    }
}

#[test]
fn long_accented_and_marked_up_text_arrives_as_text() {
    let typed = format!("<b>Conceição</b> & Irmão \"Ção\" 100% {}", "ã".repeat(300));
    for rig in every_rig() {
        // The second of one name needs room for a suffix.
        for (email, postcode) in [("a@example.com", "1000"), ("b@example.com", "SW1A 1AA")] {
            let (street, postcode) = (Some(typed.clone()), Some(postcode.into()));
            let address = Address { street, postcode, city: Some(typed.clone()), country: Some("PT".into()) };
            let given = Buyer { name: Some(typed.clone()), email: Some(email.into()), address, ..Buyer::default() };
            let line =
                PlanLine { description: text::field(Some(&typed), 200).unwrap(), ..rig.line(Cents(1500), "23", "PT") };
            let plan = Plan { lines: vec![line], ..rig.plan(FR) };
            let draft = rig.draft_for(email, &plan, Addressee::Buyer(&party(&given, None).0)).unwrap();
            assert_eq!(agreement::differs(&plan, &draft), None);
            let held = rig.held(&draft);
            assert_eq!(held.lines[0].text, plan.lines[0].description);
            assert!(held.buyer.name.starts_with("‹b›Conceição‹/b› & Irmão \"Ção\" 100% ã"));
        }
    }
}

#[test]
fn invoicexpress_adopts_a_namesake_only_when_it_is_the_buyer() {
    let rig = Rig::invoicexpress(Quirks::default());
    let existing = [
        json!({"code": "1", "name": "Rita Exemplo", "fiscal_id": "PT123456789"}),
        json!({"code": "2", "name": "Rui Exemplo", "fiscal_id": "999999990"}),
        json!({"code": "3", "name": "Consumidor Final", "fiscal_id": "999999990", "country": "Portugal"}),
        json!({"code": OTHER_NIF, "name": "Outra Exemplo, Lda", "fiscal_id": "500000000"}),
    ];
    existing.into_iter().for_each(|fields| rig.client_by_hand("POST", "/clients", fields));
    assert_eq!(rig.sell_to(&rita()).buyer.code.as_deref(), Some("1"));
    assert_ne!(rig.sell_to(&buyer("Rui Exemplo", "", "PT")).buyer.code.as_deref(), Some("2"));
    assert_eq!(rig.sell_to(&Party::default()).buyer.code.as_deref(), Some("3"));
    assert_eq!(rig.sell_to(&buyer("Eva Exemplo", OTHER_NIF, "PT")).buyer.tax_id.as_deref(), Some(OTHER_NIF));
    assert_eq!(rig.books.customers()[3].name, "Outra Exemplo, Lda");
}

#[test]
fn invoicexpress_refuses_a_client_that_was_not_stored_as_sent() {
    let rig = Rig::invoicexpress(Quirks::default());
    let stored = [json!({"id": "1", "country": "France"}), json!({"id": "1", "fiscal_id": "FR00123456789"})];
    for client in stored {
        rig.once(Operation::Customer, answer(201, json!({ "client": client })));
        let party = buyer("Exemple SARL", "FR00123456789", "FR");
        assert_eq!(cause(rig.create("in_1", &rig.plan(FR), Addressee::Buyer(&party))), Cause::Refused);
    }
    assert!(rig.books.documents().is_empty());
}

#[test]
fn a_remembered_client_that_is_gone_or_changed_heals_itself() {
    let earlier = Rig::invoicexpress(Quirks::default());
    earlier.sell_to(&Party::default());
    earlier.sell_to(&rita());
    let mut rig = Rig::invoicexpress(Quirks::default());
    rig.deps.cache = earlier.deps.cache;
    rig.reopen();
    let named = rig.sell_to(&rita()).buyer;
    assert_eq!(named.tax_id.as_deref(), Some(NIF));

    rig.client_by_hand("PUT", &format!("/clients/{}", named.id), json!({"fiscal_id": OTHER_NIF}));
    assert_eq!(rig.sell_to(&rita()).buyer.tax_id.as_deref(), Some(NIF));
    assert_eq!(rig.books.documents().len(), 2, "the draft for the other NIF is deleted");
}

#[test]
fn a_remembered_service_that_is_gone_is_made_again() {
    let rig = Rig::toconline(Quirks::default());
    rig.once(Operation::Catalog, answer(200, json!({"data": [{"id": "99", "attributes": {"item_code": "STRIPE"}}]})));
    assert_eq!(rig.sell_to(&rita()).total, 1500);
    assert_eq!(rig.books.faults().calls(Operation::Line), 2);
}

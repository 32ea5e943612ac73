//! A company that has issued nothing is reset or deleted. Any other is archived.

use std::sync::mpsc;

use faturista::actions::credits::{self, Consent};
use faturista::actions::{decisions, removal, review, selftest};
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{Decisions, ReasonCode};
use faturista::sandbox::{Effect, Fault, Operation, SaleSpec, Service};
use serde_json::json;

use super::{DETAILS, new_company, open, refused, submit, submit_and_agree};
use crate::backup::{back_up, restore};
use crate::browser::Browser;
use crate::desk::Desk;
use crate::process::{Program, eventually};
use crate::world::{ACTOR, DAY, HOUR, Provider, Seller, World, on_both_providers, refusal, temporary_folder};

const NAMED: [(&str, &str); 1] = [("short_name", " Oficina ")];

#[test]
fn a_reset_forgets_the_wrong_accounts_payments_and_lets_the_right_key_in() {
    let world = World::new();
    let (ana, seller) = new_company(&world, Provider::InvoiceXpress);
    let stranger = world.stripe.shop("padaria");
    let theirs = stranger.invoice(&SaleSpec::new());
    stranger.refund(&theirs, 100);
    submit_and_agree(&ana, "/setup/stripe", &[("api_key", &stranger.api_key())]);
    world.settle();
    assert_eq!(world.sales(&seller).len(), 1);
    refused(&ana, "/setup/stripe", &[("api_key", &seller.shop.api_key())], "can be reset");

    refused(&ana, "/setup/remove/reset", &[("short_name", "padaria")], "Type oficina");
    submit(&ana, "/setup/remove/reset", &NAMED);
    assert!(world.sales(&seller).is_empty() && world.company(&seller).live.is_none());
    let own = seller.shop.invoice(&SaleSpec::new());
    submit_and_agree(&ana, "/setup/stripe", &[("api_key", &seller.shop.api_key())]);
    let rightful = world.add(Seller::new(&world, "padaria", Provider::InvoiceXpress, stranger), json!({}));
    world.settle();
    assert_eq!(world.sales(&seller).iter().map(|sale| &sale.stripe_id).collect::<Vec<_>>(), [&own.id]);
    assert_eq!(world.state(&rightful, &theirs.id), SaleStatus::Issued);
}

#[test]
fn deleting_removes_the_drafts_and_frees_the_short_name_under_another_id() {
    on_both_providers(json!({"document": {"finalize": false}}), |world, seller| {
        let ana = Browser::administrator(world);
        let id = world.company(seller).id;
        world.sell(seller, &SaleSpec::new());
        seller.books.faults().add(Fault::any(Effect::Status(503)));
        refused(&ana, "/setup/remove/delete", &NAMED, "not answering");
        assert_eq!(world.sales(seller).len(), 1);

        seller.books.faults().clear();
        assert!(submit(&ana, "/setup/remove/delete", &NAMED).contains("was deleted"));
        assert!(seller.books.documents().is_empty() && world.app.directory().companies.is_empty());
        assert!(ana.page("/settings/audit").contains("Deleted a company"));
        assert_eq!(ana.post("/companies/new", &DETAILS).status, 303);
        world.settle();
        assert!(world.company(seller).id != id && world.sales(seller).is_empty());
    });
}

#[test]
fn a_draft_that_a_person_has_just_finalised_stops_the_deletion() {
    on_both_providers(json!({"document": {"finalize": false}}), |world, seller| {
        let ana = Browser::administrator(world);
        let sale = world.sell(seller, &SaleSpec::new());
        seller.books.finalise_by_hand(&seller.document(&sale.id).id);
        refused(&ana, "/setup/remove/delete", &NAMED, "Archive it instead");
        assert_eq!(world.sales(seller).len(), 1);
    });
}

#[test]
fn a_company_that_has_issued_is_archived_and_comes_back_with_nothing_missing() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    let issued = world.sell(&seller, &SaleSpec::new());
    world.sell(&seller, &SaleSpec::new().currency("aoa"));
    for action in ["reset", "delete"] {
        refused(&ana, &format!("/setup/remove/{action}"), &NAMED, "Archive it instead");
    }
    assert!(world.company(&seller).settings.active);
    refused(&ana, "/setup/remove/archive", &[], "1 sale or refund has no document");
    assert!(submit(&ana, "/setup/remove/archive", &[("leave_unissued", "on")]).contains("Archived"));

    let calls = world.stripe.faults().total_calls();
    let later = seller.shop.invoice(&SaleSpec::new());
    world.deliver(&seller, &later.events);
    world.run_for(2 * HOUR);
    assert_eq!(world.stripe.faults().total_calls(), calls);
    assert!(!ana.page("/").contains("/companies/oficina/queue"));
    assert!(open(&ana, &format!("/sales/{}", issued.id)).contains("FR WEB/1"));
    assert_eq!(refusal(world.apply(&seller, json!({}))), "company_archived");

    submit(&ana, "/setup/remove/unarchive", &[]);
    assert!(ana.page("/").contains("/companies/oficina/queue"));
    world.apply(&seller, json!({})).unwrap();
    world.settle();
    assert_eq!(world.state(&seller, &later.id), SaleStatus::Issued);
}

#[test]
fn an_archived_companys_accounts_are_free_and_it_cannot_return_while_another_has_them() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    let sale = world.sell(&seller, &SaleSpec::new());
    submit(&ana, "/setup/remove/archive", &[]);
    let heir = world.add(Seller { slug: "herdeira".into(), ..seller.clone() }, json!({}));
    world.settle();
    assert_eq!(world.state(&heir, &sale.id), SaleStatus::Review);
    assert_eq!(seller.books.documents().len(), 1);
    refused(&ana, "/setup/remove/unarchive", &[], "Another company");
}

/// Active, with a provider account that has none of the earlier company's documents.
fn successor(world: &World, slug: &str, earlier: &Seller) -> Seller {
    let elsewhere = Seller::new(world, "sucessora", Provider::InvoiceXpress, earlier.shop.clone());
    let successor = world.add(Seller { slug: slug.into(), ..elsewhere }, json!({}));
    world.catch_up(&successor);
    successor
}

#[test]
fn a_sale_that_another_company_invoiced_names_that_invoice_and_is_not_ticked() {
    let world = World::new();
    let earlier = world.invoicexpress("antiga");
    let sale = world.sell(&earlier, &SaleSpec::new());
    removal::archive(&world.app, ACTOR, &world.company(&earlier), false).unwrap();
    let seller = successor(&world, "oficina", &earlier);
    world.process(&seller, &sale.events);
    let desk = Desk::new(&world, &seller);

    let group = desk.browser.page(&desk.group());
    assert!(group.contains("has already invoiced this payment") && !group.contains("No document has been issued"));
    let tick = group.split(r#"name="item""#).nth(1).unwrap().split('>').next().unwrap();
    assert!(!tick.contains("checked"), "{tick}");
    assert!(desk.browser.page(&desk.url(&sale)).contains("FR WEB/1"));
    assert!(desk.send(&desk.url(&sale), &[("do", "anyway")]).text().contains("would be its second invoice"));
}

#[test]
fn archiving_asks_about_an_open_credit_note_and_nothing_is_decided_afterwards() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    let sale = world.sell(&seller, &SaleSpec::new());
    let refund = seller.shop.refund(&sale, 100);
    world.catch_up(&seller);
    refused(&ana, "/setup/remove/archive", &[], "1 sale or refund has no document");
    submit(&ana, "/setup/remove/archive", &[("leave_unissued", "on")]);

    let approved = credits::approve(&world.app, ACTOR, world.refund(&seller, &refund.id).id, None, &Consent::default());
    assert_eq!(refusal(approved), "company_archived");
    assert_eq!(refusal(review::retry(&world.app, ACTOR, world.sale(&seller, &sale.id).id, None)), "company_archived");
}

#[test]
fn what_a_removed_company_left_to_others_is_not_issued_when_it_is_set_up_again() {
    for remove in [removal::reset, removal::delete] {
        let world = World::new();
        let settings = json!({"document": {"finalize": false}, "exclusions": [{"application": "ca_loja"}]});
        let seller = world.seller("oficina", Provider::InvoiceXpress, settings);
        let by_rule = world.sell(&seller, &SaleSpec::new().application("ca_loja"));
        let [by_person, draft_deleted, owed] = [(); 3].map(|()| world.sell(&seller, &SaleSpec::new()));
        review::exclude(&world.app, ACTOR, world.sale(&seller, &by_person.id).id, None, "Faturada à mão").unwrap();
        seller.books.delete_by_hand(&seller.document(&draft_deleted.id).id);
        world.run_for(DAY);
        assert_eq!(world.reasons(&seller, &draft_deleted.id), [ReasonCode::DraftDeleted]);
        remove(&world.app, ACTOR, &world.company(&seller)).unwrap();

        let again = successor(&world, "oficina", &seller);
        for sale in [by_person, by_rule, draft_deleted] {
            assert_eq!(world.reasons(&again, &sale.id), [ReasonCode::MaybeInvoicedElsewhere]);
        }
        assert_eq!(world.state(&again, &owed.id), SaleStatus::Issued);
    }
}

#[test]
fn a_sale_whose_draft_stayed_in_another_account_is_not_issued_after_a_deletion() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"document": {"finalize": false}}));
    let sale = world.sell(&seller, &SaleSpec::new());
    let other = Seller::new(&world, "outra", Provider::InvoiceXpress, seller.shop.clone());
    world.apply(&seller, json!({"active": false, "provider": other.books.settings(&other.provider_url)})).unwrap();
    removal::delete(&world.app, ACTOR, &world.company(&seller)).unwrap();
    seller.books.finalise_by_hand(&seller.document(&sale.id).id);

    let again = successor(&world, "oficina", &seller);
    assert_eq!(world.reasons(&again, &sale.id), [ReasonCode::MaybeInvoicedElsewhere]);
}

#[test]
fn a_company_that_comes_back_does_not_issue_what_its_successor_has() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"active": false}));
    let sale = world.sell(&seller, &SaleSpec::new());
    removal::archive(&world.app, ACTOR, &world.company(&seller), true).unwrap();
    let heir = successor(&world, "herdeira", &seller);
    let confirmed = Decisions { not_invoiced_elsewhere: true, ..Decisions::default() };
    decisions::decide(&world.app, ACTOR, world.sale(&heir, &sale.id).id, None, confirmed, false).unwrap();
    world.settle();
    assert_eq!(world.state(&heir, &sale.id), SaleStatus::Issued);

    removal::archive(&world.app, ACTOR, &world.company(&heir), false).unwrap();
    removal::unarchive(&world.app, ACTOR, &world.company(&seller)).unwrap();
    world.apply(&seller, json!({})).unwrap();
    world.settle();
    assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::MaybeInvoicedElsewhere]);
    assert!(seller.books.documents().is_empty());
}

#[test]
fn a_self_test_that_starts_during_a_reset_stops_the_reset() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"document": {"finalize": false}}));
    world.sell(&seller, &SaleSpec::new());
    let app = world.app.clone();
    let company = world.company(&seller);
    let colleague_starts = move || selftest::start(&app, ACTOR, &company).unwrap();
    seller.once(Operation::Delete, Effect::before(colleague_starts));
    assert_eq!(refusal(removal::reset(&world.app, ACTOR, &world.company(&seller))), "selftest_running");
}

#[test]
fn a_reset_waits_for_a_running_job_and_forgets_what_it_read() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    world.deliver(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    let (began, reading) = mpsc::channel();
    let app = world.app.clone();
    let until_paused = move || {
        began.send(()).unwrap();
        eventually(|| app.directory().companies.iter().find(|company| !company.settings.active).cloned());
    };
    world.stripe.faults().add(Fault::any(Effect::before(until_paused)).times(1));
    std::thread::scope(|scope| {
        scope.spawn(|| world.step().unwrap());
        reading.recv().unwrap();
        removal::reset(&world.app, ACTOR, &world.company(&seller)).unwrap();
    });
    world.settle();
    assert!(world.sales(&seller).is_empty() && world.problems(&seller).is_empty());
}

#[test]
fn a_company_is_not_removed_under_its_self_test() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    selftest::start(&world.app, ACTOR, &world.company(&seller)).unwrap();
    assert_eq!(refusal(removal::delete(&world.app, ACTOR, &world.company(&seller))), "selftest_running");
    world.settle();
    removal::delete(&world.app, ACTOR, &world.company(&seller)).unwrap();
    assert!(seller.books.documents().is_empty());
}

#[test]
fn a_company_deleted_since_a_backup_is_restored_paused() {
    let mut world = World::new();
    let folder = temporary_folder();
    let seller = world.invoicexpress("oficina");
    let file = back_up(&world, folder.path(), "copy.db");
    removal::delete(&world.app, ACTOR, &world.company(&seller)).unwrap();
    restore(&mut world, &file).unwrap();
    assert!(!world.company(&seller).settings.active);
}

#[test]
fn the_commands_reset_archive_and_delete() {
    let program = Program::new();
    let file = program.location().data_dir.with_file_name("oficina.json");
    let settings = json!({"slug": "oficina", "name": "Oficina", "start_date": "2027-01-01",
        "stripe": {"api_key": "rk_live_exemplo"}});
    std::fs::write(&file, settings.to_string()).unwrap();
    program.run(&["company", "apply", file.to_str().unwrap()]).unwrap();
    for verb in ["reset", "delete"] {
        assert!(program.run(&["company", verb, "oficina"]).unwrap_err().contains("--yes"));
    }
    program.run(&["company", "reset", "oficina", "--yes"]).unwrap();
    program.run(&["company", "archive", "oficina"]).unwrap();
    assert!(program.run(&["company", "apply", file.to_str().unwrap()]).unwrap_err().contains("archived"));
    program.run(&["company", "unarchive", "oficina"]).unwrap();
    program.run(&["company", "delete", "oficina", "--yes"]).unwrap();
    assert!(program.run(&["company", "show", "oficina"]).is_err());
}

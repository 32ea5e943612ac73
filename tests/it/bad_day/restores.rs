//! A restored backup issues nothing that was settled since, and nothing beside the server that it came from.

use std::fs;
use std::path::Path;

use faturista::actions::backups::{self, Outcome};
use faturista::actions::{credits, decisions, review, takeover, tokens};
use faturista::fiscal::lifecycle::{CreditState, SaleStatus};
use faturista::fiscal::{BuyerCorrection, Decisions, Doubt, Reason};
use faturista::machine::Machine;
use faturista::sandbox::{Effect, Fault, HeldType, LineSpec, Sale, SaleSpec};
use faturista::store::access::{self, users::Role};
use faturista::store::billing::timeline;
use faturista::store::review::findings::FindingKind;
use faturista::store::review::problems::ProblemCode;
use serde_json::json;

use super::final_documents;
use crate::backup::{back_up, restore};
use crate::browser::{Browser, complaint};
use crate::desk::Desk;
use crate::process::Program;
use crate::world::{ACTOR, HOUR, MINUTE, Provider, Seller, World, on_every_side, temporary_folder};

/// A sale that is known and not issued, since the provider is down until its faults are cleared.
pub(super) fn waiting_sale(world: &World, seller: &Seller) -> Sale {
    seller.books.faults().add(Fault::any(Effect::Status(503)));
    world.sell(seller, &SaleSpec::new())
}

pub(super) fn exclude(world: &World, seller: &Seller, sale: &Sale) {
    review::exclude(&world.app, ACTOR, world.sale(seller, &sale.id).id, None, "Faturada na loja").unwrap();
}

fn decide(world: &World, seller: &Seller, sale: &Sale, added: Decisions) {
    decisions::decide(&world.app, ACTOR, world.sale(seller, &sale.id).id, None, added, false).unwrap();
}

fn issue_anyway(world: &World, seller: &Seller, sale: &Sale) {
    decide(world, seller, sale, Decisions { not_invoiced_elsewhere: true, ..Decisions::default() });
}

#[track_caller]
pub(super) fn assert_held(world: &World, seller: &Seller, sale: &Sale, doubt: Doubt) {
    assert_eq!(world.sale(seller, &sale.id).state.reasons().first(), Some(&Reason::MaybeInvoicedElsewhere { doubt }));
}

fn history_details(world: &World, seller: &Seller, sale: &Sale) -> Vec<String> {
    let id = world.sale(seller, &sale.id).id;
    world.read(|db| timeline::of_sale(db, id)).into_iter().filter_map(|entry| entry.detail).collect()
}

pub(super) fn restore_on_a_new_installation(world: &mut World, file: &Path) -> Outcome {
    let clock = world.clock.clone();
    world.while_stopped(|location| {
        fs::remove_file(location.database()).unwrap();
        backups::restore(location, clock, ACTOR, file, None).unwrap().outcome
    })
}

#[test]
fn promise_8_sales_linked_excluded_or_corrected_since_the_backup_are_held() {
    on_every_side(json!({}), |world, seller| {
        let folder = temporary_folder();
        let excluded = waiting_sale(world, seller);
        let file = back_up(world, folder.path(), "copy.db");
        // Of its own amount, or its invoice by hand would look like one for the others.
        let linked = world.sell(seller, &SaleSpec::of([LineSpec::new("Livro", 4100)]));
        let [corrected, issued] = [(); 2].map(|()| waiting_sale(world, seller));
        seller.books.faults().clear();
        exclude(world, seller, &excluded);
        let desk = Desk::new(world, seller);
        let by_hand = desk.invoice_by_hand(world.sale(seller, &linked.id).total.0).number.unwrap();
        world.clock.advance(MINUTE);
        desk.link(&linked, &by_hand);
        let buyer = Some(BuyerCorrection { name: Some("Nome Corrigido".into()), ..BuyerCorrection::default() });
        world.apply(seller, json!({"active": false})).unwrap();
        decide(world, seller, &corrected, Decisions { buyer, ..Decisions::default() });
        world.apply(seller, json!({})).unwrap();

        // Twice, since the second replaces a database that itself knows only the holds.
        for _ in 0..2 {
            assert!(matches!(restore(world, &file).unwrap().outcome, Outcome::CarriedOver(_)));
            world.run_for(HOUR);
            assert_held(world, seller, &excluded, Doubt::ExcludedBeforeRestore);
            assert_held(world, seller, &linked, Doubt::InvoicedBeforeRestore);
            assert_held(world, seller, &corrected, Doubt::DecidedBeforeRestore);
            assert!(history_details(world, seller, &linked).contains(&by_hand));
            assert_eq!(world.state(seller, &issued.id), SaleStatus::Issued);
            assert_eq!(final_documents(seller).len(), 2);
        }
        issue_anyway(world, seller, &excluded);
        world.settle();
        assert_eq!(world.state(seller, &excluded.id), SaleStatus::Issued);
    });
}

#[test]
fn a_confirmation_in_the_backup_does_not_outweigh_a_later_exclusion() {
    let mut world = World::new();
    let folder = temporary_folder();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"start_date": "2027-06-01"}));
    let sale = waiting_sale(&world, &seller);
    issue_anyway(&world, &seller, &sale);
    let file = back_up(&world, folder.path(), "copy.db");
    exclude(&world, &seller, &sale);
    seller.books.faults().clear();
    restore(&mut world, &file).unwrap();
    world.run_for(HOUR);
    assert_held(&world, &seller, &sale, Doubt::ExcludedBeforeRestore);
}

#[test]
fn promise_2_a_restore_across_a_change_of_provider_gives_no_sale_an_invoice_at_each() {
    let mut world = World::new();
    let folder = temporary_folder();
    let first = world.invoicexpress("oficina");
    let file = back_up(&world, folder.path(), "copy.db");
    let second = Seller::new(&world, "oficina", Provider::TocOnline, first.shop.clone());
    world.apply(&second, json!({})).unwrap();
    let sale = world.sell(&second, &SaleSpec::new());

    let Outcome::CarriedOver(carried) = restore(&mut world, &file).unwrap().outcome else { panic!() };
    assert_eq!(carried.paused, ["oficina"]);
    world.run_for(HOUR);
    assert_eq!(world.finding_kinds(&first), [FindingKind::SettingsRestored]);

    // Even if it is resumed as it is, at the former provider.
    world.apply(&first, json!({})).unwrap();
    world.run_for(HOUR);
    assert_held(&world, &first, &sale, Doubt::InvoicedBeforeRestore);
    assert!(first.books.documents().is_empty());
    assert_eq!(world.finding_kinds(&first), []);
}

#[test]
fn a_restore_revives_no_approval_e_mail_or_token() {
    let mut world = World::new();
    let folder = temporary_folder();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"document": {"email": true}}));
    let company = world.company(&seller).id;
    let sale = world.sell(&seller, &SaleSpec::new());
    let refund = seller.shop.refund(&sale, 500);
    world.catch_up(&seller);
    tokens::create(&world.app, ACTOR, company, "loja", false).unwrap();
    seller.books.faults().add(Fault::on(faturista::sandbox::Operation::Email, Effect::Throttle(3000)));
    world.sell(&seller, &SaleSpec::new());
    let id = world.refund(&seller, &refund.id).id;
    credits::approve(&world.app, ACTOR, id, None, &Default::default()).unwrap();
    let file = back_up(&world, folder.path(), "copy.db");

    credits::dismiss(&world.app, ACTOR, id, None, "Já creditada").unwrap();
    tokens::revoke(&world.app, ACTOR, company, "loja").unwrap();
    seller.books.faults().clear();
    world.run_for(HOUR * 2);
    assert_eq!(seller.books.emails().len(), 2);
    restore(&mut world, &file).unwrap();
    world.run_for(HOUR * 2);
    assert_eq!(world.refund(&seller, &refund.id).credit, CreditState::Proposed);
    assert!(seller.books.documents().iter().all(|document| document.kind != HeldType::NC));
    assert_eq!(seller.books.emails().len(), 2);
    assert!(world.read(access::tokens::digests).is_empty());
}

#[test]
fn over_a_damaged_database_earlier_sales_are_adopted_or_held_and_later_ones_issued() {
    let mut world = World::new();
    let folder = temporary_folder();
    let seller = world.invoicexpress("oficina");
    let file = back_up(&world, folder.path(), "copy.db");
    let issued = world.sell(&seller, &SaleSpec::new());
    let excluded = waiting_sale(&world, &seller);
    exclude(&world, &seller, &excluded);
    seller.books.faults().clear();
    let clock = world.clock.clone();
    let restored = world.while_stopped(|location| {
        fs::remove_file(location.database().with_extension("db-wal")).unwrap();
        fs::write(location.database(), [7; 9000]).unwrap();
        backups::restore(location, clock, ACTOR, &file, None).unwrap()
    });
    assert!(matches!(restored.outcome, Outcome::RecordsLost));
    let later = world.sell(&seller, &SaleSpec::new());
    assert_held(&world, &seller, &excluded, Doubt::RecordsLost);
    assert_eq!([issued, later].map(|sale| world.state(&seller, &sale.id)), [SaleStatus::Issued; 2]);
    assert_eq!(final_documents(&seller).len(), 2);
}

#[test]
fn another_installation_calls_no_provider_until_an_administrator_takes_over() {
    let mut world = World::new();
    let folder = temporary_folder();
    let seller = world.toconline("oficina");
    let file = back_up(&world, folder.path(), "copy.db");
    let issued = world.sell(&seller, &SaleSpec::new());
    assert!(matches!(restore_on_a_new_installation(&mut world, &file), Outcome::AwaitsTakeover { .. }));
    let calls = seller.books.faults().total_calls();
    let meanwhile = [(); 2].map(|()| world.sell(&seller, &SaleSpec::new()));
    // Neither a restart nor a second restore stands in for the confirmation.
    assert!(matches!(restore(&mut world, &file).unwrap().outcome, Outcome::AwaitsTakeover { .. }));
    world.run_for(HOUR * 2);
    assert_eq!(world.problems(&seller), [ProblemCode::TakeoverUnconfirmed]);
    assert_eq!(seller.books.faults().total_calls(), calls);

    let limited = Some(vec![world.company(&seller).id]);
    let accountant = Browser::signed_in(&world, "rui@example.com", Role::Accountant, limited);
    assert!(accountant.page("/").contains("comes from another server"));
    assert!(accountant.page("/").contains("All companies held up"));
    assert!(accountant.page("/companies/oficina").contains("comes from another server"));
    assert!(accountant.page("/server/problems").contains("Only an administrator"));
    assert_eq!(accountant.post("/server/takeover", &[("is_only_server", "1")]).status, 403);
    let desk = Desk::new(&world, &seller);
    assert!(complaint(&desk.browser.post("/server/takeover", &[]).text()).contains("Tick the box"));
    for message in ["now issues the documents", "already been confirmed"] {
        let answer = desk.browser.post("/server/takeover", &[("is_only_server", "1")]);
        assert!(desk.browser.follow(answer).contains(message));
    }
    let later = world.sell(&seller, &SaleSpec::new());
    assert_eq!([issued, later].map(|sale| world.state(&seller, &sale.id)), [SaleStatus::Issued; 2]);
    assert_held(&world, &seller, &meanwhile[0], Doubt::RecordsLost);
    desk.fix(&desk.group(), &[("do", "anyway")]);
    assert_eq!(final_documents(&seller).len(), 4);
}

#[test]
fn a_sale_begun_before_a_takeover_is_held_although_it_is_settled_afterwards() {
    let mut world = World::new();
    let folder = temporary_folder();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"document": {"on_terms": "at_payment"}}));
    let file = back_up(&world, folder.path(), "copy.db");
    // The old server may have linked or excluded any of these.
    let on_terms = seller.shop.send_invoice(&SaleSpec::new(), 30);
    let part_paid = seller.shop.pay_part(&seller.shop.open_invoice(&SaleSpec::new()), 500);
    let payment = seller.shop.payment_intent(&SaleSpec::new());
    world.clock.advance(MINUTE);
    restore_on_a_new_installation(&mut world, &file);
    takeover::confirm(&world.app, ACTOR).unwrap();
    world.clock.advance(MINUTE);

    let attached = seller.shop.attach_payment(&seller.shop.open_invoice(&SaleSpec::new()), &payment);
    let settled = [seller.shop.pay(&on_terms), seller.shop.pay(&part_paid), attached];
    world.catch_up(&seller);
    assert_eq!(final_documents(&seller).len(), 0);
    for sale in &settled {
        assert_held(&world, &seller, sale, Doubt::RecordsLost);
    }
}

#[test]
fn a_data_folder_on_another_machine_waits_for_the_takeover() {
    let machine = |machine_id: Option<&str>, hardware_id: Option<&str>| Machine {
        machine_id: machine_id.map(Into::into),
        hardware_id: hardware_id.map(Into::into),
    };
    for (next, is_another) in [
        (machine(Some("a"), Some("x")), false),
        (machine(Some("a"), None), false),
        (machine(None, None), false),
        (machine(Some("b"), None), true),
        (machine(Some("a"), Some("y")), true),
    ] {
        let world = World::new();
        let seller = world.invoicexpress("oficina");
        for machine in [machine(Some("a"), Some("x")), next.clone(), next.clone()] {
            world.app.store.write(|db| takeover::check_machine(db, &machine)).unwrap();
        }
        world.sell(&seller, &SaleSpec::new());
        assert_eq!(seller.books.documents().is_empty(), is_another, "{next:?}");
        assert_eq!(takeover::confirm(&world.app, ACTOR).unwrap(), is_another);
    }
}

#[test]
fn the_commands_say_what_a_restore_elsewhere_waits_for() {
    let world = World::new();
    let folder = temporary_folder();
    world.invoicexpress("oficina");
    let file = back_up(&world, folder.path(), "copy.db");
    let program = Program::new();
    program.run(&["init"]).unwrap();
    assert!(program.run(&["takeover"]).unwrap().contains("nothing to confirm"));
    let restore = ["restore", file.to_str().unwrap(), "--earlier-key", world.location.key_file.to_str().unwrap()];
    assert!(program.run(&restore).unwrap().contains("faturista takeover"));
    assert!(program.run(&["status"]).unwrap().contains("takeover_unconfirmed"));
    assert!(program.run(&["takeover"]).unwrap().contains("now issues"));
    assert!(!program.run(&["status"]).unwrap().contains("takeover_unconfirmed"));
}

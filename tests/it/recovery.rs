//! Lost replies, crashes, failed writes and rollbacks, at every step of issuing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use faturista::actions::decisions;
use faturista::actions::review;
use faturista::fiscal::Reason;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{Decisions, ReasonCode};
use faturista::sandbox::{Effect, Fault, HeldState, HeldType, LineSpec, Operation, Quirks, SaleSpec};
use faturista::store::review::findings::FindingKind;
use serde_json::{Value, json};

use crate::world::{ACTOR, HOUR, MINUTE, Seller, World, on_both_providers, on_every_side};

fn with_receipts() -> Value {
    json!({"document": {"type": "FT"}})
}

fn finals(seller: &Seller) -> Vec<HeldType> {
    seller.books.documents().iter().filter(|held| held.state == HeldState::Final).map(|held| held.kind).collect()
}

/// Runs jobs up to a crash at the call that `fault` picks, and restarts. False when no such call came.
pub fn crash(world: &mut World, seller: &Seller, fault: impl Fn(Arc<dyn Fn() + Send + Sync>) -> Fault) -> bool {
    let (store, crashed) = (world.app.store.clone(), Arc::new(AtomicBool::new(false)));
    let flag = crashed.clone();
    seller.books.faults().add(
        fault(Arc::new(move || {
            flag.store(true, Ordering::SeqCst);
            store.fail_commits(true);
            std::panic::resume_unwind(Box::new("crash"))
        }))
        .times(1),
    );
    world.clock.advance(MINUTE * 2);
    while world.step().unwrap_or(false) {}
    seller.books.faults().clear();
    world.clock.advance(Duration::from_secs(1));
    world.restart();
    crashed.load(Ordering::SeqCst)
}

#[test]
fn promise_2_a_crash_after_any_call_leaves_one_invoice_and_one_receipt() {
    on_every_side(with_receipts(), |world, seller| {
        let spec = SaleSpec::of([LineSpec::new("Livro", 1500), LineSpec::new("Caderno", 700)]);
        for call in 0.. {
            let sale = seller.shop.invoice(&spec.clone().paid_at(world.clock.now() + MINUTE));
            world.deliver(seller, [sale.event("invoice.paid")]);
            let crashed = crash(world, seller, |crash| Fault::any(Effect::After(crash)).skip(call));
            world.settle();
            // Only a crash between storing the receipt's intent and sending it needs a person.
            if world.reasons(seller, &sale.id) == [ReasonCode::OutcomeUnknown] {
                review::confirm(&world.app, ACTOR, world.sale(seller, &sale.id).id, None).unwrap();
                world.settle();
            }
            assert_eq!(world.state(seller, &sale.id), SaleStatus::Issued, "call {call}");
            assert_eq!(finals(seller), [HeldType::FT, HeldType::RC].repeat(call + 1), "call {call}");
            if !crashed {
                return assert!(call >= 6);
            }
        }
    });
}

#[test]
fn promise_2_provider_success_followed_by_a_failed_local_write_is_not_repeated() {
    for operation in [Operation::Create, Operation::Finalise, Operation::Receipt] {
        on_every_side(with_receipts(), |world, seller| {
            let (sale, store) = (seller.shop.invoice(&SaleSpec::new()), world.app.store.clone());
            seller.once(operation, Effect::after(move || store.fail_commits(true)));
            world.deliver(seller, &sale.events);
            world.clock.advance(MINUTE);
            while world.step().is_ok_and(|ran| ran || panic!("{operation:?} never came")) {}
            world.app.store.fail_commits(false);
            world.app.store.write(faturista::queue::recover).unwrap();
            world.settle();
            assert_eq!(finals(seller), [HeldType::FT, HeldType::RC]);
            assert_eq!(world.report(seller, &sale.id).documents.len(), 2);
        });
    }
}

#[test]
fn promise_2_a_write_whose_reply_is_lost_or_that_lands_late_is_not_doubled() {
    on_every_side(with_receipts(), |world, seller| {
        let mut sold = 0;
        for operation in [Operation::Create, Operation::Line, Operation::Finalise, Operation::Receipt] {
            for effect in [Effect::LoseReply, Effect::DoThenStatus(502), Effect::LandLate(Duration::from_secs(29))] {
                seller.once(operation, effect);
                let sale = world.sell(seller, &SaleSpec::new());
                seller.books.faults().clear();
                seller.books.land_late_requests();
                sold += 1;
                assert_eq!(world.state(seller, &sale.id), SaleStatus::Issued, "{operation:?}");
                assert_eq!(finals(seller), [HeldType::FT, HeldType::RC].repeat(sold), "{operation:?}");
            }
        }
        assert!(seller.books.documents().iter().all(|held| held.state != HeldState::Final || held.total == 1230));
    });
}

#[test]
fn no_wake_up_shortens_the_wait_after_a_lost_reply() {
    on_both_providers(json!({}), |world, seller| {
        world.run_for(MINUTE * 2);
        seller.once(Operation::Create, Effect::LoseReply);
        let sale = seller.shop.invoice(&SaleSpec::new());
        world.deliver(seller, &sale.events);
        world.run_for(Duration::from_secs(10));
        let searches = seller.books.faults().calls(Operation::Search);
        review::retry(&world.app, ACTOR, world.sale(seller, &sale.id).id, None).unwrap();
        world.run_for(Duration::from_secs(49));
        assert_eq!(seller.books.faults().calls(Operation::Search), searches);
        world.settle();
        assert_eq!(seller.document(&sale.id).state, HeldState::Final);
    });
}

#[test]
fn promise_2_a_failed_look_up_is_never_taken_for_not_found() {
    on_both_providers(json!({}), |world, seller| {
        seller.books.faults().add(Fault::on(Operation::Search, Effect::Status(500)));
        let sale = world.sell(seller, &SaleSpec::new());
        assert_eq!(world.reasons(seller, &sale.id), [ReasonCode::ProviderFailed]);
        assert_eq!(seller.books.faults().calls(Operation::Create), 0);
    });
}

#[test]
fn promise_2_after_a_rollback_the_documents_are_adopted_whatever_the_settings_now_say() {
    on_every_side(json!({"document": {"type": "FT", "email": true}}), |world, seller| {
        let before = world.snapshot();
        let sale = world.sell(seller, &SaleSpec::new());
        world.roll_back(&before);
        world.apply(seller, json!({"document": {"email": true}, "series": [{"name": "OUTRA"}]})).unwrap();
        world.process(seller, &sale.events);
        assert_eq!(finals(seller), [HeldType::FT, HeldType::RC]);
        assert_eq!((world.report(seller, &sale.id).documents.len(), seller.books.emails().len()), (2, 1));
    });
}

#[test]
fn promise_2_a_restored_draft_is_not_finalised_once_another_has_been() {
    on_both_providers(json!({}), |world, seller| {
        seller.books.set_quirks(Quirks { search_misses_drafts: true, ..Quirks::default() });
        let older = world.snapshot();
        let sale = seller.shop.invoice(&SaleSpec::new());
        world.deliver(seller, &sale.events);
        assert!(crash(world, seller, |crash| Fault::on(Operation::Finalise, Effect::Before(crash))));
        let newer = world.snapshot();

        // The operator restores the wrong backup first.
        world.roll_back(&older);
        world.process(seller, &sale.events);
        world.roll_back(&newer);
        world.settle();
        assert_eq!(world.report(seller, &sale.id).documents[0].provider_id, seller.document(&sale.id).id);
        assert_eq!(finals(seller), [HeldType::FR]);
    });
}

#[test]
fn promise_2_a_payment_issued_before_a_rollback_is_not_issued_again_under_its_later_invoice() {
    on_every_side(json!({}), |world, seller| {
        let before = world.snapshot();
        let payment = seller.shop.checkout(&SaleSpec::new());
        world.process(seller, &payment.events);
        world.roll_back(&before);
        world.clock.advance(Duration::from_secs(2));
        let invoice = seller.shop.attach_payment(&seller.shop.open_invoice(&SaleSpec::new()), &payment);
        world.process(seller, &invoice.events);
        assert_eq!(finals(seller), [HeldType::FR]);
        assert_eq!(world.state(seller, &invoice.id), SaleStatus::Issued);
    });
}

#[test]
fn promise_2_a_payment_is_looked_for_from_its_own_day_however_late_its_invoice_comes() {
    on_every_side(json!({}), |world, seller| {
        let payment = seller.shop.checkout(&SaleSpec::new());
        seller.books.issue_by_hand(HeldType::FR, world.company(seller).today(), &payment.id, 1230, None);
        world.clock.advance(HOUR * 24 * 10);
        seller.shop.attach_payment(&seller.shop.open_invoice(&SaleSpec::new()), &payment);
        world.catch_up(seller);
        assert_eq!(finals(seller), [HeldType::FR]);
    });
}

#[test]
fn promise_2_an_invoice_issued_before_a_rollback_is_not_issued_again_under_its_payment() {
    on_every_side(json!({}), |world, seller| {
        let payment = seller.shop.checkout_awaiting_invoice(&SaleSpec::new());
        world.deliver(seller, &payment.events);
        world.run_for(HOUR * 2);
        let waiting = world.snapshot();
        world.process(seller, &seller.shop.create_checkout_invoice(&payment).events);
        world.roll_back(&waiting);
        let decisions = Decisions { not_invoiced_elsewhere: true, ..Decisions::default() };
        decisions::decide(&world.app, ACTOR, world.sale(seller, &payment.id).id, None, decisions, false).unwrap();
        world.settle();
        assert_eq!(finals(seller), [HeldType::FR]);
    });
}

#[test]
fn a_match_that_disagrees_is_cancelled_or_is_not_alone_goes_to_review() {
    on_both_providers(json!({}), |world, seller| {
        let today = world.company(seller).today();
        for (totals, what) in [(&[1200][..], "total"), (&[1230], "cancelled"), (&[1230, 1230], "several")] {
            let sale = seller.shop.invoice(&SaleSpec::new());
            for &total in totals {
                let held = seller.books.issue_by_hand(HeldType::FT, today, &sale.id, total, None);
                assert!(what != "cancelled" || seller.books.cancel_by_hand(&held.id));
            }
            world.process(seller, &sale.events);
            let state = world.sale(seller, &sale.id).state;
            let [Reason::IssuedMismatch { what: found, .. }] = state.reasons() else { panic!("{state:?}") };
            assert_eq!(found.to_string(), what);
        }
        assert_eq!(seller.books.faults().calls(Operation::Create), 0);
    });
}

#[test]
fn promise_4_a_draft_that_disagrees_is_deleted_and_never_finalised() {
    on_both_providers(json!({}), |world, seller| {
        seller.books.set_quirks(Quirks { price_skew: 1, ..Quirks::default() });
        let sale = world.sell(seller, &SaleSpec::new());
        assert_eq!(world.reasons(seller, &sale.id), [ReasonCode::ProviderMismatch]);
        assert_eq!((seller.books.documents().len(), seller.books.faults().calls(Operation::Finalise)), (0, 0));
    });
}

#[test]
fn promise_4_a_draft_edited_while_finalising_was_failing_is_compared_again() {
    on_both_providers(json!({}), |world, seller| {
        let sale = seller.shop.invoice(&SaleSpec::new());
        world.deliver(seller, &sale.events);
        assert!(crash(world, seller, |crash| Fault::on(Operation::Finalise, Effect::Before(crash))));
        assert!(seller.books.edit_draft_by_hand(&seller.document(&sale.id).id));
        world.settle();
        assert_eq!(world.reasons(seller, &sale.id), [ReasonCode::ProviderMismatch]);
        assert_eq!(finals(seller), []);
    });
}

#[test]
fn a_difference_seen_after_finalising_is_an_exception_and_never_a_second_document() {
    on_both_providers(with_receipts(), |world, seller| {
        let books = seller.books.clone();
        seller
            .once(Operation::Finalise, Effect::before(move || _ = books.edit_draft_by_hand(&books.documents()[0].id)));
        world.sell(seller, &SaleSpec::new());
        assert_eq!(
            (finals(seller), world.finding_kinds(seller)),
            (vec![HeldType::FT], vec![FindingKind::TotalDiffers])
        );
    });
}

#[test]
fn a_draft_from_before_a_change_of_settings_is_rebuilt_under_the_new_ones() {
    on_both_providers(json!({}), |world, seller| {
        let sale = seller.shop.invoice(&SaleSpec::new());
        world.deliver(seller, &sale.events);
        assert!(crash(world, seller, |crash| Fault::on(Operation::Finalise, Effect::Before(crash))));
        world
            .apply(seller, json!({"document": {"type": "FT", "receipt": false}, "series": [{"name": "OUTRA"}]}))
            .unwrap();
        let later = world.sell(seller, &SaleSpec::new());
        let numbers = [&sale, &later].map(|sale| seller.document(&sale.id).number.unwrap());
        assert_eq!(numbers, ["FT OUTRA/1", "FT OUTRA/2"]);
    });
}

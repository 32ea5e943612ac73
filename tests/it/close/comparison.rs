//! What the comparison with the provider finds, and what it must not.

use faturista::actions::close;
use faturista::actions::credit_links::{self, IfDifferent};
use faturista::close::MonthVerdict;
use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Effect, Fault, HeldState, HeldType, Operation, Quirks, SaleSpec};
use faturista::store::review::findings::FindingKind;
use jiff::civil::date;
use serde_json::{Value, json};

use super::{differences, explain, jump, priced, refund_id, report, sell, vat};
use crate::sweep::{open_findings, reconcile};
use crate::world::{ACTOR, DAY, HOUR, Provider, Seller, World, on_both_providers, on_every_side};

#[test]
fn a_cancelled_document_is_found_without_anyone_asking() {
    on_every_side(Value::Null, |world, seller| {
        let sale = sell(world, seller, &SaleSpec::new());
        world.run_for(2 * HOUR);
        assert_eq!(report(world, seller, "2027-03").status.verdict(), MonthVerdict::BalancedSoFar);
        seller.books.cancel_by_hand(&seller.document(&sale.id).id);
        world.run_for(8 * HOUR);
        assert_eq!(world.reasons(seller, &sale.id), [ReasonCode::InvoiceCancelled]);
        assert_eq!((open_findings(world, seller), seller.books.documents().len()), (vec![], 1));
    });
}

#[test]
fn a_failed_read_is_not_checked_and_never_agrees() {
    on_both_providers(Value::Null, |world, seller| {
        sell(world, seller, &SaleSpec::new());
        reconcile(world, seller);
        seller.books.faults().add(Fault::any(Effect::Status(500)));
        world.run_for(8 * HOUR);
        assert_eq!(differences(&report(world, seller, "2027-03")), [("not_checked", "provider")]);

        seller.books.faults().clear();
        world.run_for(2 * HOUR);
        assert_eq!((report(world, seller, "2027-03").status.balanced, open_findings(world, seller)), (true, vec![]));
    });
}

#[test]
fn a_document_that_the_list_lags_behind_is_read_by_its_id() {
    on_both_providers(Value::Null, |world, seller| {
        seller.books.set_quirks(Quirks { search_lag: DAY, ..Quirks::default() });
        let [_, cancelled] = [1000, 2000].map(|net| seller.document(&sell(world, seller, &priced(net)).id));
        seller.books.cancel_by_hand(&cancelled.id);
        reconcile(world, seller);
        assert_eq!(world.reasons(seller, &cancelled.reference), [ReasonCode::InvoiceCancelled]);
        assert_eq!(open_findings(world, seller), []);
    });
}

#[test]
fn a_document_that_is_gone_or_changed_is_a_finding_until_it_is_back() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let document = seller.document(&sell(&world, &seller, &SaleSpec::new()).id);
    seller.books.set_quirks(Quirks { search_lag: DAY, ..Quirks::default() });
    let changed = json!({"invoice_receipt": {"id": document.id, "type": "InvoiceReceipt", "status": "settled",
        "date": "10/03/2027", "inverted_sequence_number": "WEB/1", "total": 13.3, "taxes": 2.3}});
    let answers = [
        (Effect::Status(404), FindingKind::DocumentMissing),
        (Effect::Answer(faturista::sandbox::Reply::json(200, &changed)), FindingKind::DocumentChanged),
    ];
    // A document counts as missing only after a second 404.
    seller.once(Operation::Read, Effect::Status(404));
    for (answer, finding) in answers {
        seller.once(Operation::Read, answer);
        reconcile(&world, &seller);
        assert_eq!(
            (open_findings(&world, &seller), report(&world, &seller, "2027-03").status.balanced),
            (vec![finding], false)
        );
    }
    reconcile(&world, &seller);
    assert_eq!(open_findings(&world, &seller), []);
}

#[test]
fn drafts_that_a_person_finalised_changed_or_deleted_are_followed() {
    on_both_providers(json!({"document": {"finalize": false}}), |world, seller| {
        let sales = [1000, 2000, 3000].map(|net| sell(world, seller, &priced(net)));
        let [finalised, changed, deleted] = sales.each_ref().map(|sale| seller.document(&sale.id).id);
        assert_eq!(differences(&report(world, seller, "2027-03")).iter().filter(|it| it.0 != "not_checked").count(), 3);
        seller.books.finalise_by_hand(&finalised);
        seller.books.edit_draft_by_hand(&changed);
        seller.books.delete_by_hand(&deleted);
        close::reconcile(&world.app, ACTOR, &world.company(seller), None).unwrap();
        world.run_due();
        let states = sales.map(|sale| world.sale(seller, &sale.id).status());
        assert_eq!(states, [SaleStatus::Issued, SaleStatus::Draft, SaleStatus::Review]);
        assert_eq!(open_findings(world, seller), [FindingKind::TotalDiffers]);
    });
}

#[test]
fn a_stray_keeps_its_explanation_and_moves_its_series_on() {
    on_both_providers(Value::Null, |world, seller| {
        jump(world, "2027-03-12T10:00:00Z");
        seller.books.issue_by_hand(HeldType::FR, date(2027, 3, 11), "", 500, None);
        reconcile(world, seller);
        assert_eq!(open_findings(world, seller), [FindingKind::DocumentWithoutPayment]);
        explain(world, seller, FindingKind::DocumentWithoutPayment, "Paga em numerário");
        reconcile(world, seller);
        let status = report(world, seller, "2027-03").status;
        assert_eq!((status.balanced, status.explained.len()), (true, 1));

        let late = sell(world, seller, &SaleSpec::new().paid_at("2027-03-10T12:00:00Z".parse().unwrap()));
        assert_eq!(
            (seller.document(&late.id).date, seller.books.faults().calls(Operation::Create)),
            (date(2027, 3, 12), 1)
        );
    });
}

#[test]
fn another_series_is_none_of_our_business_unless_it_repeats_a_sale() {
    on_both_providers(Value::Null, |world, seller| {
        seller.books.add_series("LOJA", true);
        world.apply(seller, json!({"series": [{"name": "LOJA"}]})).unwrap();
        let sale = sell(world, seller, &SaleSpec::new());
        seller.books.issue_by_hand(HeldType::FR, date(2027, 3, 10), "", 500, None);
        let twin = seller.books.issue_by_hand(HeldType::FR, date(2027, 3, 10), &sale.id, 1230, None);
        reconcile(world, seller);
        assert_eq!(
            differences(&report(world, seller, "2027-03")),
            [("document_without_payment", &*twin.number.unwrap())]
        );
    });
}

#[test]
fn a_credit_note_made_by_hand_is_counted_and_waits_for_its_refund() {
    on_both_providers(Value::Null, |world, seller| {
        let [sale, _] = [1000, 2000].map(|net| sell(world, seller, &priced(net)));
        let refund = seller.shop.refund(&sale, 615);
        world.process(seller, &refund.events);
        let invoice = seller.document(&sale.id).id;
        let note = seller.books.issue_by_hand(HeldType::NC, date(2027, 3, 10), "", 615, Some(&invoice));
        reconcile(world, seller);
        assert_eq!(open_findings(world, seller), [FindingKind::CreditWithoutRefund]);
        assert_eq!(vat(&report(world, seller, "2027-03")), ["PT 23 - 2500 575"]);

        let (company, id) = (world.company(seller), refund_id(world, seller, &refund.id));
        credit_links::link(&world.app, ACTOR, &company, id, None, &note.number.unwrap(), IfDifferent::Refuse).unwrap();
        assert_eq!(differences(&report(world, seller, "2027-03")), []);
    });
}

#[test]
fn a_surplus_draft_is_deleted() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::TocOnline, Value::Null);
    seller.once(Operation::Create, Effect::LandLate(HOUR / 2));
    let sale = sell(&world, &seller, &SaleSpec::new());
    seller.books.land_late_requests();
    let states = || seller.books.documents_for(&sale.id).iter().map(|held| held.state).collect::<Vec<_>>();
    assert_eq!(states(), [HeldState::Final, HeldState::Draft]);
    reconcile(&world, &seller);
    assert_eq!((states(), open_findings(&world, &seller)), (vec![HeldState::Final], vec![]));
}

#[test]
fn promise_2_a_draft_that_waits_for_a_person_is_deleted_once_a_copy_of_it_is_issued() {
    on_every_side(json!({"document": {"finalize": false}}), |world, seller| {
        let sale = sell(world, seller, &SaleSpec::new());
        let draft = seller.document(&sale.id);
        seller.books.issue_by_hand(draft.kind, draft.date, &sale.id, draft.total, None);
        world.run_for(HOUR);
        reconcile(world, seller);
        world.run_for(HOUR);
        assert!(seller.books.documents().iter().all(|held| held.state != HeldState::Draft));
        assert!(matches!(world.state(seller, &sale.id), SaleStatus::Issued | SaleStatus::Review));
    });
}

#[test]
fn our_own_documents_are_not_strays_while_a_rollback_is_swept_up() {
    on_both_providers(Value::Null, |world, seller| {
        let snapshot = world.snapshot();
        sell(world, seller, &SaleSpec::new());
        world.clock.advance(DAY);
        world.roll_back(&snapshot);
        faturista::sandbox::Service::faults(&world.stripe).add(Fault::any(Effect::Status(500)));
        world.run_for(HOUR);
        assert!(!open_findings(world, seller).contains(&FindingKind::DocumentWithoutPayment));
        faturista::sandbox::Service::faults(&world.stripe).clear();
        world.run_for(2 * HOUR);
        assert_eq!(differences(&report(world, seller, "2027-03")), []);
    });
}

#[test]
fn a_sale_goes_between_two_pages_of_a_comparison() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"series": [{"name": "LOJA"}]}));
    seller.books.add_series("LOJA", true);
    (0..250).for_each(|_| drop(seller.books.issue_by_hand(HeldType::FT, date(2027, 3, 10), "", 500, None)));
    close::reconcile(&world.app, ACTOR, &world.company(&seller), None).unwrap();
    let pages = || seller.books.faults().calls(Operation::List);
    while pages() == 0 {
        assert!(world.step().unwrap());
    }
    let (sale, first_page) = (seller.shop.invoice(&SaleSpec::new().paid_at(world.clock.now() - HOUR)), pages());
    world.deliver(&seller, &sale.events);
    world.clock.advance(HOUR / 6);
    while seller.books.documents_for(&sale.id).is_empty() {
        assert!(world.step().unwrap());
    }
    assert!(pages() <= 3 * first_page && !report(&world, &seller, "2027-03").status.provider.checked);
    world.settle();
    assert!(report(&world, &seller, "2027-03").status.balanced);
}

#[test]
fn documents_left_in_a_former_account_are_not_said_to_agree() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    sell(&world, &seller, &SaleSpec::new());
    let moved = Seller::new(&world, "oficina", Provider::TocOnline, seller.shop.clone());
    world.apply(&moved, Value::Null).unwrap();
    reconcile(&world, &moved);
    assert_eq!(differences(&report(&world, &moved, "2027-03")), [("documents_out_of_reach", "2027-03")]);
}

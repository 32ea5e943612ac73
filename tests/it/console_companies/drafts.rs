//! The drafts that are open when a company turns finalising on.

use faturista::actions::credits;
use faturista::fiscal::ReasonCode;
use faturista::sandbox::{HeldState, SaleSpec};
use serde_json::json;

use super::{open, submit};
use crate::browser::Browser;
use crate::world::on_both_providers;

#[test]
fn open_drafts_are_rebuilt_and_issued_once_on_request() {
    on_both_providers(json!({}), |world, seller| {
        let ana = Browser::administrator(world);
        let refunded = world.sell(seller, &SaleSpec::new());
        world.apply(seller, json!({"document": {"finalize": false}})).unwrap();
        let refund = seller.shop.refund(&refunded, 100);
        world.process(seller, &refund.events);
        let proposed = world.refund(seller, &refund.id).id;
        credits::approve(&world.app, "cli", proposed, None, &Default::default()).unwrap();
        let sales = [world.sell(seller, &SaleSpec::new()), world.sell(seller, &SaleSpec::new())];
        assert!(!open(&ana, "").contains("Up to date"));

        world.apply(seller, json!({})).unwrap();
        let offer = submit(&ana, "/setup/documents", &[("type", "FR"), ("finalize", "true")]);
        assert!(offer.contains("Rebuild and issue 3 drafts") && open(&ana, "").contains("3 drafts"));
        seller.books.finalise_by_hand(&seller.document(&sales[0].id).id);
        submit(&ana, "/drafts", &[]);
        submit(&ana, "/drafts", &[]);
        world.settle();
        for reference in [&sales[0].id, &sales[1].id, &refund.id] {
            assert_eq!(seller.document(reference).state, HeldState::Final);
        }
        assert!(open(&ana, "").contains("Up to date"));
    });
}

#[test]
fn a_draft_that_a_person_has_just_deleted_is_not_issued_with_the_rest() {
    on_both_providers(json!({"document": {"finalize": false}}), |world, seller| {
        let ana = Browser::administrator(world);
        let sale = world.sell(seller, &SaleSpec::new());
        world.apply(seller, json!({})).unwrap();
        seller.books.delete_by_hand(&seller.document(&sale.id).id);
        submit(&ana, "/drafts", &[]);
        world.settle();
        assert_eq!(world.reasons(seller, &sale.id), [ReasonCode::DraftDeleted]);
    });
}

#[test]
fn a_credit_notes_draft_that_a_person_has_just_deleted_is_not_issued_either() {
    on_both_providers(json!({}), |world, seller| {
        let sale = world.sell(seller, &SaleSpec::new());
        world.apply(seller, json!({"document": {"finalize": false}})).unwrap();
        let refund = seller.shop.refund(&sale, 100);
        world.process(seller, &refund.events);
        credits::approve(&world.app, "cli", world.refund(seller, &refund.id).id, None, &Default::default()).unwrap();
        world.settle();
        world.apply(seller, json!({})).unwrap();
        seller.books.delete_by_hand(&seller.document(&refund.id).id);
        submit(&Browser::administrator(world), "/drafts", &[]);
        world.settle();
        assert!(seller.books.documents_for(&refund.id).is_empty());
    });
}

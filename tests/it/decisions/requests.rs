//! Links, exclusions and confirmations, while the provider fails or Stripe sends more.

use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{BuyerSpec, HeldState, HeldType, Operation, Sale, SaleSpec};
use faturista::store::review::findings::FindingKind;
use serde_json::json;

use super::{refuse, untaxed};
use crate::browser::complaint;
use crate::desk::Desk;
use crate::sweep::reconcile;
use crate::world::{HOUR, on_both_providers};

/// A sale whose draft the provider will neither finalise nor delete.
fn stuck_with_a_draft(desk: &Desk) -> Sale {
    refuse(desk.seller, Operation::Finalise);
    refuse(desk.seller, Operation::Delete);
    let sale = desk.sell(&SaleSpec::new());
    desk.assert_waits_for(&sale, ReasonCode::ProviderFailed);
    sale
}

/// Every attempt at the deletion fails. Then the provider recovers, and a person retries.
fn fail_then_retry(desk: &Desk, sale: &Sale) {
    desk.world.run_for(HOUR * 2);
    desk.assert_waits_for(sale, ReasonCode::ProviderFailed);
    desk.seller.books.faults().clear();
    desk.act(&desk.url(sale), &[("do", "retry")]);
    desk.world.run_for(HOUR * 2);
}

#[test]
fn promise_8_a_link_outlasts_every_failed_deletion() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = stuck_with_a_draft(&desk);
        let by_hand = desk.invoice_by_hand(1230);
        assert!(
            desk.link(&sale, by_hand.number.as_deref().unwrap()).contains("once the invoicing program has deleted")
        );
        fail_then_retry(&desk, &sale);
        assert_eq!(desk.state(&sale), SaleStatus::Issued);
        assert_eq!(seller.books.documents().len(), 1);
        assert_eq!(world.report(seller, &sale.id).documents[0].provider_id, by_hand.id);
    });
}

#[test]
fn promise_8_an_exclusion_outlasts_every_failed_deletion() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = stuck_with_a_draft(&desk);
        desk.act(&desk.url(&sale), &[("do", "exclude"), ("note", "Faturada noutro programa")]);
        fail_then_retry(&desk, &sale);
        assert_eq!(world.reasons(seller, &sale.id), [ReasonCode::Excluded]);
        assert!(seller.books.documents().is_empty());
        assert!(desk.browser.page(&desk.url(&sale)).contains("Faturada noutro programa"));
    });
}

#[test]
fn a_correction_does_not_displace_a_link_that_waits() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = stuck_with_a_draft(&desk);
        desk.link(&sale, &desk.invoice_by_hand(1230).number.unwrap());
        world.run_for(HOUR * 2);
        let refused = desk.send(&desk.url(&sale), &[("do", "final_consumer"), ("confirmed", "1")]);
        assert_ne!(complaint(&refused.text()), "");
        fail_then_retry(&desk, &sale);
        assert_eq!(seller.books.documents().len(), 1);
    });
}

#[test]
fn a_link_that_came_too_late_is_shown_beside_the_invoice() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = stuck_with_a_draft(&desk);
        desk.link(&sale, &desk.invoice_by_hand(1230).number.unwrap());
        assert!(seller.books.finalise_by_hand(&seller.document(&sale.id).id));
        seller.books.faults().clear();
        world.settle();
        assert_eq!(desk.state(&sale), SaleStatus::Issued);
        assert_eq!(world.finding_kinds(seller), [FindingKind::RequestTooLate]);
        desk.browser.page(&desk.group());
    });
}

#[test]
fn a_wrong_link_is_undone_and_the_sale_is_issued_only_once_confirmed() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let wrong = desk.sell(&untaxed(1230));
        let right = desk.sell(&untaxed(1230));
        let number = desk.invoice_by_hand(1230).number.unwrap();
        desk.link(&wrong, &number);
        desk.act(&desk.url(&wrong), &[("do", "unlink")]);
        world.process(seller, &wrong.events);
        desk.assert_waits_for(&wrong, ReasonCode::LinkUndone);
        assert!(world.report(seller, &wrong.id).documents.is_empty());

        desk.link(&right, &number);
        assert_eq!(desk.state(&right), SaleStatus::Issued);
        desk.fix(&desk.url(&wrong), &[("do", "confirm")]);
        desk.assert_waits_for(&wrong, ReasonCode::TaxMissing);
    });
}

#[test]
fn our_own_invoice_cannot_be_unlinked() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&SaleSpec::new());
        let row = world.sale(seller, &sale.id);
        let item = format!("{}:{}", row.id, row.version);
        let refused = desk.browser.post(&desk.url(&sale), &[("do", "unlink"), ("item", &item)]);
        assert_ne!(complaint(&refused.text()), "");
        assert_eq!(desk.state(&sale), SaleStatus::Issued);
    });
}

#[test]
fn a_further_payment_does_not_confirm_a_deleted_draft() {
    on_both_providers(json!({"document": {"finalize": false}}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&SaleSpec::new());
        let draft = seller.document(&sale.id);
        assert_eq!(draft.state, HeldState::Draft);
        assert!(seller.books.delete_by_hand(&draft.id));
        world.run_for(HOUR * 7);
        desk.assert_waits_for(&sale, ReasonCode::DraftDeleted);

        world.apply(seller, json!({"document": {"finalize": true}})).unwrap();
        let further = seller.shop.pay_part(&sale, 100);
        world.process(seller, &further.events);
        reconcile(world, seller);
        assert_eq!(world.sale(seller, &sale.id).payments.len(), 2);
        desk.assert_waits_for(&sale, ReasonCode::DraftDeleted);
        assert!(desk.issued(HeldType::FR).is_empty());
    });
}

#[test]
fn confirming_shows_the_invoice_first() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = stuck_with_a_draft(&desk);
        desk.link(&sale, &desk.invoice_by_hand(1230).number.unwrap());
        desk.act(&desk.url(&sale), &[("do", "unlink")]);
        seller.books.faults().clear();
        world.run_for(HOUR * 2);
        desk.assert_waits_for(&sale, ReasonCode::LinkUndone);

        let preview = desk.send(&desk.url(&sale), &[("do", "confirm")]);
        assert!(preview.text().contains("Rita Exemplo"));
        world.settle();
        assert_eq!(desk.issued(HeldType::FR).len(), 1);
        desk.browser.confirm(&desk.url(&sale), &preview);
        world.settle();
        assert_eq!(seller.document(&sale.id).state, HeldState::Final);
    });
}

#[test]
fn a_link_that_would_be_refused_is_not_shown_as_agreeing() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let linked = desk.sell(&untaxed(1230));
        let other = desk.sell(&untaxed(1230));
        let taken = desk.invoice_by_hand(1230).number.unwrap();
        desk.link(&linked, &taken);
        let answer = desk.send(&format!("{}/link", desk.url(&other)), &[("numbers", &taken)]);
        assert!(complaint(&answer.text()).contains("already belongs"));

        let free = desk.invoice_by_hand(1230).number.unwrap();
        let answer = desk.send(&format!("{}/link", desk.url(&linked)), &[("numbers", &free)]);
        assert!(complaint(&answer.text()).contains("already has"));
    });
}

#[test]
fn an_exclusion_from_a_stale_page_is_not_shown_as_a_success() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&untaxed(1230));
        let seen = world.sale(seller, &sale.id);
        desk.fix(&desk.url(&sale), &[("do", "retry")]);
        let item = format!("{}:{}", seen.id, seen.version);
        let answer = desk.browser.post(&desk.url(&sale), &[("do", "exclude"), ("note", "Engano"), ("item", &item)]);
        assert!(desk.browser.follow(answer).contains(r#"notice warn" role="status"><p>Your change was not applied"#));
        desk.assert_waits_for(&sale, ReasonCode::TaxMissing);
    });
}

#[test]
fn a_correction_is_kept_but_does_not_stand_in_for_the_confirmation() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&SaleSpec::new().buyer(BuyerSpec::new("Rui Exemplo").custom_field("nif", "12345")));
        desk.link(&sale, &desk.invoice_by_hand(1230).number.unwrap());
        desk.act(&desk.url(&sale), &[("do", "unlink")]);
        desk.act(&desk.url(&sale), &[("do", "buyer"), ("tax_id", "599999993"), ("confirmed", "1")]);
        world.settle();
        desk.assert_waits_for(&sale, ReasonCode::LinkUndone);

        desk.fix(&desk.url(&sale), &[("do", "confirm")]);
        assert_eq!(seller.document(&sale.id).buyer.tax_id.as_deref(), Some("599999993"));
    });
}

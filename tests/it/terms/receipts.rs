//! Each payment has exactly one receipt, whatever goes wrong.

use faturista::actions::review;
use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Effect, Fault, HeldType, Sale};
use faturista::store::review::findings::FindingKind;
use jiff::civil::date;

use super::{TOTAL, at_finalisation, held, send, work, world_with};
use crate::world::{ACTOR, DAY, HOUR, Seller, World, on_both_providers, on_every_side};

const HALF: i64 = TOTAL / 2;
const PAID_IN_HALVES: [(HeldType, i64); 3] = [(HeldType::FT, TOTAL), (HeldType::RC, HALF), (HeldType::RC, HALF)];

fn pay_half(world: &World, seller: &Seller, sale: &Sale) {
    seller.shop.pay_part(sale, HALF);
    world.catch_up(seller);
}

#[test]
fn equal_payments_each_get_one_receipt_when_the_replies_are_lost() {
    on_every_side(at_finalisation(), |world, seller| {
        let sale = send(world, seller);
        for _ in 0..2 {
            seller.books.faults().add(Fault::writes(Effect::LoseReply).containing("pi_").times(1));
            pay_half(world, seller, &sale);
        }
        assert_eq!(held(seller), PAID_IN_HALVES);
        assert_eq!(world.state(seller, &sale.id), SaleStatus::Issued);
        assert_eq!(world.documents(seller, &sale.id).len(), 3);
    });
}

#[test]
fn a_rollback_to_any_point_repeats_no_document() {
    on_every_side(at_finalisation(), |world, seller| {
        let mut snapshots = vec![world.snapshot()];
        let sale = send(world, seller);
        for _ in 0..2 {
            snapshots.push(world.snapshot());
            pay_half(world, seller, &sale);
        }
        for snapshot in &snapshots {
            world.roll_back(snapshot);
            world.run_for(HOUR * 2);
            assert_eq!(held(seller), PAID_IN_HALVES);
            assert_eq!(world.state(seller, &sale.id), SaleStatus::Issued);
            assert_eq!(world.documents(seller, &sale.id).len(), 3);
        }
    });
}

#[test]
fn a_receipt_in_doubt_waits_for_a_person_and_doing_without_it_keeps_the_next() {
    on_both_providers(at_finalisation(), |world, seller| {
        let sale = send(world, seller);
        seller.books.faults().add(Fault::writes(Effect::Status(500)).containing("pi_").times(1));
        seller.shop.pay_part(&sale, 100_000);
        world.catch_up(seller);
        seller.shop.pay(&sale);
        world.catch_up(seller);
        assert_eq!(world.reasons(seller, &sale.id), [ReasonCode::OutcomeUnknown]);
        assert_eq!(held(seller), [(HeldType::FT, TOTAL)]);

        review::skip_follow_up(&world.app, ACTOR, world.sale(seller, &sale.id).id, None).unwrap();
        world.settle();
        assert_eq!(held(seller), [(HeldType::FT, TOTAL), (HeldType::RC, 146_000)]);
    });
}

#[test]
fn a_receipt_made_by_hand_stands_for_its_payment_and_one_that_fits_none_stops_the_next() {
    on_both_providers(at_finalisation(), |world, seller| {
        let by_hand = |sale: &Sale, total| {
            let invoice = seller.document(&sale.id).id;
            seller.books.issue_by_hand(HeldType::RC, date(2027, 3, 10), "", total, Some(&invoice));
        };
        let sale = send(world, seller);
        by_hand(&sale, HALF);
        pay_half(world, seller, &sale);
        pay_half(world, seller, &sale);
        assert_eq!(held(seller), PAID_IN_HALVES);

        let other = send(world, seller);
        by_hand(&other, 5000);
        pay_half(world, seller, &other);
        assert_eq!(world.reasons(seller, &other.id), [ReasonCode::ProviderMismatch]);
    });
}

#[test]
fn a_cancelled_receipt_is_a_finding_and_is_not_issued_again_with_the_next() {
    let (world, seller) = world_with(at_finalisation());
    let sale = send(&world, &seller);
    pay_half(&world, &seller, &sale);
    assert!(seller.books.cancel_by_hand(&seller.books.documents()[1].id));
    pay_half(&world, &seller, &sale);
    world.run_for(DAY);

    assert_eq!(held(&seller), PAID_IN_HALVES);
    assert_eq!(world.finding_kinds(&seller), [FindingKind::ReceiptCancelled]);
}

#[test]
fn many_payments_in_another_currency_add_up_to_the_invoice() {
    let (world, seller) = world_with(at_finalisation());
    let sale = seller.shop.send_invoice(&work().currency("usd"), 30);
    for _ in 0..24 {
        seller.shop.pay_part(&sale, 10_001);
    }
    seller.shop.pay(&sale);
    world.catch_up(&seller);

    let documents = held(&seller);
    assert_eq!(documents.len(), 26);
    assert_eq!(documents[1..].iter().map(|(_, total)| total).sum::<i64>(), documents[0].1);
}

//! An invoice on terms whose document is replaced, cancelled, or known only to the provider.

use faturista::actions::credits::{self, Consent};
use faturista::actions::decisions;
use faturista::fiscal::lifecycle::{CreditState, SaleStatus};
use faturista::fiscal::{AmountChoice, Cents, Decisions, EditedLine, ReasonCode, StatedTax};
use faturista::sandbox::HeldType;
use jiff::civil::date;
use serde_json::json;

use super::closing::{differences, report};
use super::{TOTAL, at_finalisation, choice, held, send, work, world_with};
use crate::desk::Desk;
use crate::world::{ACTOR, DAY, HOUR, on_both_providers};

const NEW_NAME: [(&str, &str); 2] = [("do", "replace"), ("name", "Outro Nome, Lda")];

#[test]
fn an_unpaid_ft_is_replaced_by_an_ft_although_the_company_has_turned_to_payment() {
    let (world, seller) = world_with(at_finalisation());
    let desk = Desk::new(&world, &seller);
    let sale = send(&world, &seller);
    world.apply(&seller, choice("at_payment")).unwrap();
    assert!(seller.books.cancel_by_hand(&seller.document(&sale.id).id));
    desk.fix(&format!("{}/replace", desk.url(&sale)), &NEW_NAME);
    assert_eq!(desk.issued(HeldType::FT).len(), 1);

    seller.shop.pay(&sale);
    world.catch_up(&seller);
    assert_eq!(desk.issued(HeldType::RC).len(), 1);
}

#[test]
fn a_replacement_keeps_the_tax_point_of_its_payment_although_the_company_has_turned_to_finalisation() {
    let (world, seller) = world_with(choice("at_payment"));
    let sale = send(&world, &seller);
    world.clock.advance(DAY * 25);
    seller.shop.pay(&sale);
    world.catch_up(&seller);
    world.apply(&seller, at_finalisation()).unwrap();

    let desk = Desk::new(&world, &seller);
    assert!(seller.books.cancel_by_hand(&seller.document(&sale.id).id));
    desk.fix(&format!("{}/replace", desk.url(&sale)), &NEW_NAME);
    assert_eq!(desk.issued(HeldType::FR).len(), 1);
    assert_eq!(world.sale(&seller, &sale.id).tax_point, date(2027, 4, 4));
}

#[test]
fn voiding_an_ft_that_was_issued_for_less_than_the_total_credits_that_ft() {
    let (world, seller) = world_with(at_finalisation());
    let sale = seller.shop.send_invoice(&work(), 30);
    seller.shop.credit_note(&sale, &[(0, 123_000)]);
    world.catch_up(&seller);
    assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::PaidDiffers]);

    let tax = StatedTax::ProviderTax(seller.books.tax_id("23", "PT"));
    let line = EditedLine { description: "Meio dia".to_owned(), quantity: 1, gross: Cents(123_000), tax };
    let less = Decisions { amount: Some(AmountChoice::Paid), lines: Some(vec![line]), ..Decisions::default() };
    decisions::decide(&world.app, ACTOR, world.sale(&seller, &sale.id).id, None, less, false).unwrap();
    world.settle();
    seller.shop.void(&sale);
    world.catch_up(&seller);
    let voiding = world.refund(&seller, &format!("void_{}", sale.id));
    credits::approve(&world.app, ACTOR, voiding.id, None, &Consent::default()).unwrap();
    world.settle();
    assert_eq!(held(&seller), [(HeldType::FT, 123_000), (HeldType::NC, 123_000)]);
}

#[test]
fn an_ft_whose_invoice_was_voided_after_a_rollback_is_a_difference_and_is_credited_once() {
    on_both_providers(at_finalisation(), |world, seller| {
        let before = world.snapshot();
        let sale = send(world, seller);
        let id = format!("void_{}", sale.id);
        seller.shop.void(&sale);
        // The second time, the credit note is at the provider too.
        for _ in 0..2 {
            world.roll_back(&before);
            world.run_for(HOUR * 2);
            assert!(differences(&report(world, seller, "2027-03")).contains(&"document_without_payment".to_owned()));

            Desk::new(world, seller).link(&sale, seller.document(&sale.id).number.as_deref().unwrap());
            credits::approve(&world.app, ACTOR, world.refund(seller, &id).id, None, &Consent::default()).unwrap();
            world.settle();
            assert_eq!(world.refund(seller, &id).credit, CreditState::Issued);
            assert_eq!(held(seller), [(HeldType::FT, TOTAL), (HeldType::NC, TOTAL)]);
            assert_eq!(differences(&report(world, seller, "2027-03")), [""; 0]);
        }
    });
}

#[test]
fn an_overpayment_is_one_difference_which_a_person_can_explain() {
    let (world, seller) = world_with(at_finalisation());
    let sale = send(&world, &seller);
    seller.shop.pay_part(&sale, 1000);
    seller.shop.pay_part(&sale, TOTAL);
    world.catch_up(&seller);
    assert_eq!(differences(&report(&world, &seller, "2027-03")), ["total_differs"]);
}

#[test]
fn a_draft_that_a_person_finalises_after_a_payment_gets_its_receipt() {
    let (world, seller) = world_with(json!({"document": {"on_terms": "at_finalisation", "finalize": false}}));
    let sale = send(&world, &seller);
    seller.shop.pay_part(&sale, 100_000);
    world.catch_up(&seller);
    seller.books.finalise_by_hand(&seller.books.documents()[0].id);
    world.run_for(HOUR * 2);
    assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
    assert_eq!(held(&seller), [(HeldType::FT, TOTAL), (HeldType::RC, 100_000)]);
}

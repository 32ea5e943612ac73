//! Before a company has chosen, and when it changes its choice with invoices open.

use faturista::actions::fix::{Fix, Setting, Step};
use faturista::actions::{decisions, findings, review};
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{Decisions, OnTerms, ReasonCode};
use faturista::sandbox::HeldType;
use faturista::store::review::findings::{FindingKind, unexplained};
use jiff::civil::date;
use serde_json::{Value, json};

use super::{TOTAL, at_finalisation, choice, held, send, work, world_with};
use crate::world::{ACTOR, DAY, HOUR, World};

#[test]
fn at_payment_nothing_happens_until_the_money_comes() {
    let (world, seller) = world_with(choice("at_payment"));
    let sale = send(&world, &seller);
    world.clock.advance(DAY * 20);
    world.settle();
    assert!(world.sales(&seller).is_empty());
    assert_eq!(world.finding_kinds(&seller), []);

    seller.shop.pay(&sale);
    world.catch_up(&seller);
    assert_eq!(held(&seller), [(HeldType::FR, TOTAL)]);
    assert_eq!(world.sale(&seller, &sale.id).tax_point, date(2027, 3, 30));
}

#[test]
fn undecided_an_open_one_is_in_the_queue_until_it_is_paid_or_voided_and_the_fifth_working_day_is_in_time() {
    let (world, seller) = world_with(Value::Null);
    let [in_time, late, voided] = std::array::from_fn(|_| send(&world, &seller));
    assert_eq!(world.finding_kinds(&seller), [FindingKind::InvoiceOnTerms; 3]);

    world.clock.advance(DAY * 7);
    seller.shop.pay(&in_time);
    seller.shop.void(&voided);
    world.catch_up(&seller);
    world.clock.advance(DAY);
    seller.shop.pay(&late);
    world.catch_up(&seller);

    assert_eq!(held(&seller), [(HeldType::FR, TOTAL)]);
    assert_eq!(world.reasons(&seller, &late.id), [ReasonCode::TermsUndecided]);
    assert_eq!(world.finding_kinds(&seller), []);
}

#[test]
fn promise_2_one_that_a_person_accounted_for_while_it_was_open_is_not_issued_unasked_when_it_is_paid() {
    for later in [Value::Null, choice("at_payment"), at_finalisation()] {
        let (world, seller) = world_with(Value::Null);
        let sale = send(&world, &seller);
        let company = world.company(&seller).id;
        let open = world.read(|db| unexplained(db, company));
        let finding = open.iter().find(|finding| finding.kind == FindingKind::InvoiceOnTerms).unwrap();
        findings::explain(&world.app, ACTOR, finding.id, "Faturada à mão").unwrap();
        world.apply(&seller, later).unwrap();
        world.settle();

        seller.shop.pay(&sale);
        world.catch_up(&seller);
        assert_eq!(held(&seller), []);
        assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::MaybeInvoicedElsewhere]);

        let asked = Decisions { not_invoiced_elsewhere: true, ..Decisions::default() };
        decisions::decide(&world.app, ACTOR, world.sale(&seller, &sale.id).id, None, asked, false).unwrap();
        world.settle();
        assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
    }
}

#[test]
fn either_choice_releases_one_that_was_paid_late_with_its_own_tax_point() {
    let outcomes = [
        (OnTerms::AtFinalisation, date(2027, 3, 10), vec![(HeldType::FT, TOTAL), (HeldType::RC, TOTAL)]),
        (OnTerms::AtPayment, date(2027, 3, 30), vec![(HeldType::FR, TOTAL)]),
    ];
    for (chosen, tax_point, documents) in outcomes {
        let (world, seller) = world_with(Value::Null);
        let sale = send(&world, &seller);
        world.clock.advance(DAY * 20);
        seller.shop.pay(&sale);
        world.catch_up(&seller);
        world.clock.advance(HOUR);

        let fix = Fix { setting: Some(Setting::OnTerms(chosen)), step: Step::Retry };
        fix.apply(&world.app, ACTOR, &world.company(&seller), &[world.sale(&seller, &sale.id)]).unwrap();
        world.settle();
        assert_eq!(held(&seller), documents);
        assert_eq!(world.sale(&seller, &sale.id).tax_point, tax_point);
    }
}

#[test]
fn those_open_when_the_company_turns_to_finalisation_wait_for_a_person_even_once_paid() {
    for earlier in [Value::Null, choice("at_payment")] {
        let (world, seller) = world_with(earlier);
        let sale = send(&world, &seller);
        world.clock.advance(HOUR);
        world.apply(&seller, at_finalisation()).unwrap();
        world.settle();
        assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::MaybeInvoicedElsewhere]);
        assert_eq!(world.finding_kinds(&seller), []);

        seller.shop.pay(&sale);
        world.catch_up(&seller);
        assert_eq!(held(&seller), []);

        let asked = Decisions { not_invoiced_elsewhere: true, ..Decisions::default() };
        decisions::decide(&world.app, ACTOR, world.sale(&seller, &sale.id).id, None, asked, false).unwrap();
        world.settle();
        assert_eq!(held(&seller), [(HeldType::FT, TOTAL), (HeldType::RC, TOTAL)]);
    }
}

#[test]
fn one_finalised_before_the_start_date_is_never_issued_unasked() {
    let (world, seller) = world_with(json!({"start_date": "2027-03-11", "document": {"on_terms": "at_finalisation"}}));
    let sale = send(&world, &seller);
    assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::BeforeStartDate]);

    world.clock.advance(DAY * 2);
    seller.shop.pay(&sale);
    world.catch_up(&seller);
    assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::MaybeInvoicedElsewhere]);
    assert_eq!(held(&seller), []);
}

#[test]
fn after_turning_to_payment_an_issued_ft_still_gets_its_receipt_and_an_unissued_one_awaits_its_payment() {
    let (world, seller) = world_with(at_finalisation());
    let issued = send(&world, &seller);
    world.apply(&seller, json!({"document": {"on_terms": "at_finalisation"}, "taxes": []})).unwrap();
    let stopped = send(&world, &seller);
    assert_eq!(world.state(&seller, &stopped.id), SaleStatus::Review);

    world.apply(&seller, choice("at_payment")).unwrap();
    world.settle();
    assert_eq!(world.reasons(&seller, &stopped.id), [ReasonCode::AwaitsPayment]);
    review::retry(&world.app, ACTOR, world.sale(&seller, &stopped.id).id, None).unwrap();
    world.settle();

    for sale in [issued, stopped] {
        seller.shop.pay(&sale);
        world.catch_up(&seller);
    }
    assert_eq!(held(&seller), [(HeldType::FT, TOTAL), (HeldType::RC, TOTAL), (HeldType::FR, TOTAL)]);
}

#[test]
fn promise_2_a_rollback_to_before_the_choice_finds_the_ft_when_the_payment_comes() {
    crate::world::on_every_side(choice("at_payment"), |world: &mut World, seller| {
        let before_the_choice = world.snapshot();
        world.apply(seller, at_finalisation()).unwrap();
        let sale = seller.shop.send_invoice(&work(), 30);
        world.catch_up(seller);

        world.roll_back(&before_the_choice);
        world.clock.advance(DAY * 20);
        seller.shop.pay(&sale);
        world.catch_up(seller);
        assert_eq!(held(seller), [(HeldType::FT, TOTAL), (HeldType::RC, TOTAL)]);
    });
}

#[test]
fn the_choice_is_read_as_people_type_it_and_another_word_is_refused() {
    let (world, seller) = world_with(choice(" At Finalization "));
    assert_eq!(world.company(&seller).policy().document.on_terms, Some(OnTerms::AtFinalisation));
    let refusal = world.apply(&seller, choice("later")).err().unwrap().to_string();
    assert!(refusal.contains("at_finalisation") && refusal.contains("at_payment"), "{refusal}");
}

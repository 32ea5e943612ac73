//! Replacing a document with a wrong or late NIF, and the chain that the sale keeps.

use faturista::actions::links;
use faturista::actions::{replace, review};
use faturista::app::ActionResult;
use faturista::fiscal::lifecycle::CreditStatus;
use faturista::fiscal::{BuyerCorrection, Decisions, DocumentState, ReasonCode};
use faturista::sandbox::{Effect, HeldType, Operation, Sale, SaleSpec};
use serde_json::json;

use super::{approve, credited, final_notes, refunded};
use crate::world::{ACTOR, HOUR, Seller, World, on_both_providers, refusal};

fn replace_for(world: &World, seller: &Seller, sale: &Sale, nif: &str) -> ActionResult<()> {
    let buyer = Some(BuyerCorrection { tax_id: Some(nif.into()), ..Default::default() });
    let (company, row) = (world.company(seller), world.sale(seller, &sale.id));
    replace::replace(&world.app, ACTOR, &company, &row, None, Decisions { buyer, ..Default::default() }, false)?;
    world.settle();
    Ok(())
}

#[test]
fn promise_2_a_document_is_replaced_only_once_it_is_cancelled_or_fully_credited() {
    on_both_providers(json!({}), |world, seller| {
        let (sale, today) = (world.sell(seller, &SaleSpec::new()), world.company(seller).today());
        assert_eq!(refusal(replace_for(world, seller, &sale, "599999993")), "original_stands");
        assert!(seller.books.cancel_by_hand(&seller.document(&sale.id).id));
        replace_for(world, seller, &sale, "599999993").unwrap();
        let second = seller.document(&format!("{}-2", sale.id));
        assert_eq!((second.total, second.buyer.tax_id.as_deref()), (1230, Some("599999993")));

        for _ in 0..2 {
            assert_eq!(refusal(replace_for(world, seller, &sale, "500000000")), "original_stands");
            seller.books.issue_by_hand(HeldType::NC, today, "", 615, Some(&second.id));
        }
        replace_for(world, seller, &sale, "500000000").unwrap();
        let chain = world.report(seller, &sale.id).documents.into_iter();
        let mut chain: Vec<_> =
            chain.map(|it| (it.number.unwrap(), it.state == DocumentState::Final, it.replaced)).collect();
        chain[2..4].sort();
        let expected = [
            ("FR WEB/1", false, true),
            ("FR WEB/2", true, true),
            ("NC WEB/1", true, true),
            ("NC WEB/2", true, true),
            ("FR WEB/3", true, false),
        ];
        assert_eq!(chain, expected.map(|(number, stands, replaced)| (number.to_owned(), stands, replaced)));
        assert_eq!(world.finding_kinds(seller), []);
    });
}

#[test]
fn a_refund_of_a_replaced_document_is_proposed_again_on_the_new_one() {
    on_both_providers(json!({"document": {"type": "FT"}}), |world, seller| {
        let sale = world.sell(seller, &SaleSpec::new());
        let refund = refunded(world, seller, &sale, 230);
        let original = credited(world, seller, &refund).parent.unwrap();
        seller.books.issue_by_hand(HeldType::NC, world.company(seller).today(), "", 1000, Some(&original));
        replace_for(world, seller, &sale, "599999993").unwrap();
        assert_eq!(world.refund(seller, &refund).credit.status(), CreditStatus::Proposed);
        let note = credited(world, seller, &refund);
        assert_eq!((note.reference, note.buyer.tax_id.unwrap()), (format!("{refund}-2"), "599999993".into()));
    });
}

#[test]
fn a_replacement_lost_in_a_rollback_is_found_and_not_made_again() {
    on_both_providers(json!({}), |world, seller| {
        let before = world.snapshot();
        let sale = world.sell(seller, &SaleSpec::new());
        assert!(seller.books.cancel_by_hand(&seller.document(&sale.id).id));
        replace_for(world, seller, &sale, "599999993").unwrap();
        world.roll_back(&before);
        world.process(seller, &sale.events);
        assert_eq!(world.reasons(seller, &sale.id), [ReasonCode::ProviderMismatch]);
        replace_for(world, seller, &sale, "599999993").unwrap();
        assert_eq!((seller.books.documents().len(), world.report(seller, &sale.id).documents.len()), (2, 2));
    });
}

#[test]
fn promise_2_a_payments_lost_replacement_is_found_when_its_later_invoice_takes_over() {
    on_both_providers(json!({}), |world, seller| {
        let payment = seller.shop.checkout(&SaleSpec::new());
        world.process(seller, &payment.events);
        let before = world.snapshot();
        assert!(seller.books.cancel_by_hand(&seller.document(&payment.id).id));
        replace_for(world, seller, &payment, "123456789").unwrap();
        world.roll_back(&before);
        let invoice = seller.shop.attach_payment(&seller.shop.open_invoice(&SaleSpec::new()), &payment);
        world.deliver(seller, &invoice.events);
        world.run_for(HOUR * 7);
        review::take_payment(&world.app, ACTOR, world.sale(seller, &invoice.id).id, None).unwrap();
        world.settle();
        assert_eq!(world.report(seller, &invoice.id).documents[0].number.as_deref(), Some("FR WEB/2"));
        assert_eq!(seller.books.documents().len(), 2);
    });
}

#[test]
fn a_credit_note_is_withdrawn_when_one_of_several_linked_invoices_is_cancelled_under_it() {
    on_both_providers(json!({}), |world, seller| {
        let (sale, company) = (world.sell(seller, &SaleSpec::new().customer_balance(30)), world.company(seller));
        let halves = [700, 530].map(|total| seller.books.issue_by_hand(HeldType::FR, company.today(), "", total, None));
        let row = world.sale(seller, &sale.id);
        let links = links::read(&world.app, &company, &row, "FR WEB/1, FR WEB/2").unwrap();
        links::link(&world.app, ACTOR, row.id, None, links, false).unwrap();
        let refund = refunded(world, seller, &sale, 100);
        let (books, larger) = (seller.books.clone(), halves[0].id.clone());
        seller.once(Operation::Create, Effect::after(move || _ = books.cancel_by_hand(&larger)));
        approve(world, seller, &refund, None).unwrap();
        world.settle();
        assert_eq!(world.refund(seller, &refund).credit.reason().unwrap().code(), ReasonCode::CreditExceeds);
        assert_eq!(credited(world, seller, &refund).parent.as_ref(), Some(&halves[1].id));
        assert_eq!((final_notes(seller).len(), seller.books.documents().len()), (1, 3));
    });
}

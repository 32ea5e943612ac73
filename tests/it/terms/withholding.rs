//! An FT that is issued ahead of its payments, to a buyer who withholds: 2,000.00 plus 460.00 of VAT, less 460.00.

use faturista::actions::credits::{self, Consent};
use faturista::close::Outcome;
use faturista::fiscal::lifecycle::CreditState;
use faturista::fiscal::{Cents, ReasonCode};
use faturista::sandbox::{HeldType, Sale};
use faturista::store::review::findings::FindingKind;
use serde_json::json;

use super::closing::{differences, figures, report};
use super::{TOTAL, at_finalisation, held, send, work, world_with};
use crate::browser::complaint;
use crate::desk::Desk;
use crate::process::Program;
use crate::world::{ACTOR, DAY, HOUR, on_both_providers, on_every_side};

const WITHHELD: i64 = 46_000;
const PAYABLE: i64 = TOTAL - WITHHELD;

/// States the customer's usual rate on an earlier sale, which has its FR.
fn always_withholds(desk: &Desk) {
    let shop = &desk.seller.shop;
    let earlier = shop.pay_part(&shop.open_invoice(&work()), PAYABLE);
    desk.world.catch_up(desk.seller);
    desk.fix(&desk.url(&earlier), &[("do", "withholding"), ("withholding_rate", "23"), ("withholds_always", "on")]);
}

fn withheld_invoice(desk: &Desk) -> Sale {
    always_withholds(desk);
    let sale = send(desk.world, desk.seller);
    assert_eq!(desk.seller.document(&sale.id).withheld, WITHHELD);
    sale
}

fn pay(desk: &Desk, sale: &Sale, amount: i64) -> Sale {
    let paid = desk.seller.shop.pay_part(sale, amount);
    desk.world.catch_up(desk.seller);
    paid
}

fn receipts(desk: &Desk) -> Vec<i64> {
    desk.issued(HeldType::RC).iter().map(|receipt| receipt.total).collect()
}

/// Approves the proposal as it stands, and gives the credit note's total and withholding.
fn credit(desk: &Desk, id: &str) -> [i64; 2] {
    let Desk { world, seller, .. } = desk;
    credits::approve(&world.app, ACTOR, world.refund(seller, id).id, None, &Consent::default()).unwrap();
    world.settle();
    assert_eq!(world.refund(seller, id).credit, CreditState::Issued);
    let note = seller.document(id);
    [note.total, note.withheld]
}

#[test]
fn the_ft_carries_the_usual_rate_each_receipt_is_for_its_payment_and_both_months_balance() {
    on_every_side(at_finalisation(), |world, seller| {
        let desk = Desk::new(world, seller);
        always_withholds(&desk);
        world.clock.advance(DAY * 25);
        let sale = send(world, seller);
        pay(&desk, &sale, 50_000);
        world.clock.advance(DAY * 30);
        pay(&desk, &sale, 150_000);
        assert_eq!(seller.document(&sale.id).withheld, WITHHELD);
        assert_eq!(receipts(&desk), [50_000, 150_000]);

        let april = report(world, seller, "2027-04");
        assert_eq!(figures(&april), [50_000, 61_500, 46_000, 150_000]);
        assert_eq!((april.payments[0].outcome, april.payments[0].withheld), (Outcome::Withheld, Cents(11_500)));
        let may = report(world, seller, "2027-05");
        assert_eq!(figures(&may), [150_000, 184_500, 0, 0]);
        assert!(may.unpaid.is_empty(), "Stripe still asks for the withheld part, which nobody owes the seller");
        assert_eq!([differences(&april), differences(&may)].concat(), [""; 0]);
    });
}

#[test]
fn the_documents_are_the_same_when_payments_come_before_the_ft() {
    for first in [50_000, PAYABLE] {
        let (world, seller) = world_with(at_finalisation());
        let desk = Desk::new(&world, &seller);
        always_withholds(&desk);
        let sale = seller.shop.send_invoice(&work(), 30);
        pay(&desk, &sale, first);
        assert_eq!(seller.document(&sale.id).withheld, WITHHELD);
        assert_eq!(receipts(&desk), [first]);
    }
}

#[test]
fn however_the_seller_clears_the_withheld_part_in_stripe_nothing_more_is_asked() {
    for way in ["void", "write_off", "out_of_band", "credit_note"] {
        let (world, seller) = world_with(at_finalisation());
        let desk = Desk::new(&world, &seller);
        let sale = withheld_invoice(&desk);
        pay(&desk, &sale, PAYABLE);
        match way {
            "void" => drop(seller.shop.void(&sale)),
            "write_off" => drop(seller.shop.write_off(&sale)),
            "out_of_band" => drop(seller.shop.pay_out_of_band(&sale)),
            _ => drop(seller.shop.credit_note(&sale, &[(0, WITHHELD)])),
        }
        world.catch_up(&seller);

        assert_eq!(differences(&report(&world, &seller, "2027-03")), [""; 0], "{way}");
        assert_eq!(world.finding_kinds(&seller), [], "{way}");
        assert_eq!(receipts(&desk), [PAYABLE], "{way}");
    }
}

#[test]
fn voiding_credits_what_is_unpaid_with_its_share_of_the_withholding() {
    for (paid, note) in [(0, [TOTAL, WITHHELD]), (50_000, [184_500, 34_500])] {
        on_both_providers(at_finalisation(), |world, seller| {
            let desk = Desk::new(world, seller);
            let sale = withheld_invoice(&desk);
            if paid > 0 {
                pay(&desk, &sale, paid);
            }
            let voided = seller.shop.void(&sale);
            world.catch_up(seller);
            assert_eq!(credit(&desk, &format!("void_{}", sale.id)), note);

            world.process(seller, &voided.events);
            assert_eq!(differences(&report(world, seller, "2027-03")), [""; 0]);
        });
    }
}

#[test]
fn a_refund_is_credited_with_its_share_of_the_withholding() {
    on_both_providers(at_finalisation(), |world, seller| {
        let desk = Desk::new(world, seller);
        let paid = pay(&desk, &withheld_invoice(&desk), PAYABLE);
        let refund = seller.shop.refund(&paid, 50_000);
        world.catch_up(seller);
        assert_eq!(credit(&desk, &refund.id), [61_500, 11_500]);
        assert_eq!(differences(&report(world, seller, "2027-03")), [""; 0]);
    });
}

#[test]
fn a_buyer_who_pays_in_full_after_all_is_a_finding_and_a_write_off_is_of_what_was_payable() {
    let (world, seller) = world_with(at_finalisation());
    let desk = Desk::new(&world, &seller);
    let sale = withheld_invoice(&desk);
    seller.shop.write_off(&sale);
    world.catch_up(&seller);
    assert!(desk.browser.page(&desk.url(&sale)).contains("with 2000.00 EUR unpaid"));

    pay(&desk, &sale, TOTAL);
    assert_eq!(receipts(&desk), [PAYABLE]);
    assert_eq!(world.finding_kinds(&seller), [FindingKind::PaidAfterIssue]);
}

#[test]
fn it_is_stated_for_an_unpaid_draft() {
    let (world, seller) = world_with(json!({"document": {"on_terms": "at_finalisation", "finalize": false}}));
    let desk = Desk::new(&world, &seller);
    let sale = send(&world, &seller);
    assert!(desk.browser.page(&desk.url(&sale)).contains(r#"name="withholding_amount""#));
    desk.fix(&desk.url(&sale), &[("do", "withholding"), ("withholding_amount", "460")]);
    assert_eq!(held(&seller), [(HeldType::FT, TOTAL)]);
    assert_eq!(seller.books.documents()[0].withheld, WITHHELD);
}

#[test]
fn an_issued_fts_page_keeps_a_rate_for_the_customers_next_invoices_and_withdraws_it() {
    let (world, seller) = world_with(at_finalisation());
    let desk = Desk::new(&world, &seller);
    let first = send(&world, &seller);
    let url = desk.url(&first);
    for rate in ["", "100", "muito", "0,23"] {
        let refused = desk.send(&url, &[("do", "keep_withholding"), ("withholding_rate", rate)]);
        assert!(complaint(&refused.text()).contains("#withholding_rate"), "{rate}");
    }
    let page = desk.act(&url, &[("do", "keep_withholding"), ("withholding_rate", "23 %")]);
    assert!(page.contains("This customer withholds 23"));
    let second = send(&world, &seller);
    desk.act(&url, &[("do", "undo")]);
    let third = send(&world, &seller);

    let folder = world.location.data_dir.to_str().unwrap();
    let command = ["sales", "keep-withholding", "--data-dir", folder, "--company", "oficina", &first.id];
    Program::new().run(&[&command[..], &["--rate", "11,5"]].concat()).unwrap();
    let fourth = send(&world, &seller);
    let withheld = [first, second, third, fourth].map(|sale| seller.document(&sale.id).withheld);
    assert_eq!(withheld, [0, WITHHELD, 0, 23_000]);
}

#[test]
fn a_replacement_gains_or_loses_the_withholding() {
    let (world, seller) = world_with(at_finalisation());
    let desk = Desk::new(&world, &seller);
    let sale = send(&world, &seller);
    for (field, withheld) in [(("withholding_rate", "23"), WITHHELD), (("no_withholding", "on"), 0)] {
        assert!(seller.books.cancel_by_hand(&desk.issued(HeldType::FT)[0].id));
        desk.fix(&format!("{}/replace", desk.url(&sale)), &[("do", "replace"), field]);
        assert_eq!(desk.issued(HeldType::FT)[0].withheld, withheld);
    }
}

#[test]
fn a_mistyped_rate_that_is_corrected_is_not_kept_for_the_customer() {
    let (world, seller) = world_with(at_finalisation());
    let desk = Desk::new(&world, &seller);
    let earlier = pay(&desk, &seller.shop.open_invoice(&work()), PAYABLE);
    let url = desk.url(&earlier);
    desk.fix(&url, &[("do", "withholding"), ("withholding_rate", "32"), ("withholds_always", "on")]);
    desk.assert_waits_for(&earlier, ReasonCode::WithholdingInvalid);
    desk.fix(&url, &[("do", "withholding"), ("withholding_rate", "23")]);
    assert!(!desk.browser.page(&url).contains("kept for their later sales"));
    assert_eq!(seller.document(&send(&world, &seller).id).withheld, 0);
}

#[test]
fn a_rollback_repeats_neither_the_ft_nor_a_receipt() {
    on_every_side(at_finalisation(), |world, seller| {
        always_withholds(&Desk::new(world, seller));
        let before = world.snapshot();
        let sale = send(world, seller);
        seller.shop.pay_part(&sale, 50_000);
        world.catch_up(seller);
        world.roll_back(&before);
        world.run_for(HOUR * 2);
        assert_eq!(held(seller)[1..], [(HeldType::FT, TOTAL), (HeldType::RC, 50_000)]);
        assert_eq!(world.documents(seller, &sale.id).len(), 2);
    });
}

//! What the console says of an invoice on terms.

use faturista::fiscal::ReasonCode;
use faturista::sandbox::HeldType;
use jiff::civil::date;
use serde_json::{Value, json};

use super::closing::{differences, report};
use super::{TOTAL, at_finalisation, choice, held, send, world_with};
use crate::desk::Desk;
use crate::world::DAY;

#[test]
fn one_that_is_paid_in_part_voided_or_written_off_is_called_neither_paid_nor_still_to_pay() {
    let (world, seller) = world_with(at_finalisation());
    let desk = Desk::new(&world, &seller);
    let [part_paid, voided, written_off] = std::array::from_fn(|_| send(&world, &seller));
    seller.shop.pay_part(&part_paid, 100_000);
    seller.shop.void(&voided);
    seller.shop.write_off(&written_off);
    world.catch_up(&seller);

    let list = desk.browser.page("/sales");
    for (sale, words) in [(part_paid, "Paid in part"), (voided, "Voided in Stripe"), (written_off, "Written off")] {
        let page = desk.browser.page(&desk.url(&sale));
        assert!(page.contains(&format!("<small>{words} ·")) && list.contains(words), "{words}");
        assert!(!page.contains("Not paid yet") && !list.contains("Not paid yet"));
    }
}

#[test]
fn a_linked_ft_says_that_its_receipts_are_made_by_hand() {
    let (world, seller) = world_with(json!({"document": {"on_terms": "at_finalisation"}, "taxes": []}));
    let desk = Desk::new(&world, &seller);
    let sale = send(&world, &seller);
    let invoice = seller.books.issue_by_hand(HeldType::FT, date(2027, 3, 10), "", TOTAL, None);
    assert!(desk.link(&sale, &invoice.number.unwrap()).contains("Faturista issues no receipt"));

    seller.shop.pay(&sale);
    world.catch_up(&seller);
    assert_eq!(held(&seller), [(HeldType::FT, TOTAL)]);
}

#[test]
fn the_way_out_of_a_late_payment_shows_what_a_colleague_has_chosen_since() {
    let (world, seller) = world_with(Value::Null);
    let sale = send(&world, &seller);
    world.clock.advance(DAY * 20);
    seller.shop.pay(&sale);
    world.catch_up(&seller);
    let desk = Desk::new(&world, &seller);
    world.apply(&seller, choice("at_payment")).unwrap();

    let page = desk.browser.page(&desk.url(&sale));
    let radio = page.split_once(r#"name="on_terms" value="at_payment""#).unwrap().1.split_once('>').unwrap().0;
    assert!(radio.contains("checked"), "{radio}");
    desk.fix(&desk.url(&sale), &[("do", "terms"), ("on_terms", "at_payment")]);
    assert_eq!(held(&seller), [(HeldType::FR, TOTAL)]);
}

#[test]
fn an_ft_that_a_person_cancels_after_its_voiding_gets_no_credit_note_and_its_sale_can_be_excluded() {
    let (world, seller) = world_with(at_finalisation());
    let desk = Desk::new(&world, &seller);
    let sale = send(&world, &seller);
    seller.shop.void(&sale);
    world.catch_up(&seller);
    assert!(seller.books.cancel_by_hand(&seller.document(&sale.id).id));
    assert_eq!(differences(&report(&world, &seller, "2027-03")), ["document_cancelled"]);
    desk.assert_waits_for(&sale, ReasonCode::InvoiceCancelled);

    desk.act(&desk.url(&sale), &[("do", "exclude"), ("note", "Anulada")]);
    assert_eq!(differences(&report(&world, &seller, "2027-03")), [""; 0]);
    assert_eq!(held(&seller), [(HeldType::FT, TOTAL)]);
}

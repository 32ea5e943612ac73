//! A refund is credited once, and in full.

use faturista::fiscal::lifecycle::CreditStatus;
use faturista::sandbox::{Effect, Fault, HeldType, Operation, Sale, SaleSpec};
use serde_json::json;

use super::untaxed;
use crate::browser::complaint;
use crate::desk::Desk;
use crate::sweep::reconcile;
use crate::world::on_both_providers;

const APPROVE: [(&str, &str); 2] = [("do", "approve"), ("reason", "Devolução")];

/// A refund of the company's, open at its page.
struct Refund<'a> {
    desk: &'a Desk<'a>,
    id: String,
    url: String,
}

impl<'a> Refund<'a> {
    fn of(desk: &'a Desk<'a>, sale: &Sale, amount: i64) -> Self {
        let refund = desk.seller.shop.refund(sale, amount);
        desk.world.process(desk.seller, &refund.events);
        Self { desk, url: format!("/companies/oficina/refunds/{}", refund.id), id: refund.id }
    }

    fn status(&self) -> CreditStatus {
        self.desk.world.refund(self.desk.seller, &self.id).credit.status()
    }

    /// The words with which an approval is refused.
    fn refusal(&self) -> String {
        let answer = self.desk.send(&self.url, &[&APPROVE[..], &[("confirmed", "1")]].concat());
        complaint(&answer.text()).to_owned()
    }
}

/// Makes a credit note in the provider's own site, and gives its number.
fn credit_by_hand(desk: &Desk, invoice: &str, total: i64) -> String {
    let today = desk.world.company(desk.seller).today();
    desk.seller.books.issue_by_hand(HeldType::NC, today, "", total, Some(invoice)).number.unwrap()
}

fn note_totals(desk: &Desk) -> Vec<i64> {
    desk.issued(HeldType::NC).iter().map(|note| note.total).collect()
}

fn linked_to_two_invoices(desk: &Desk) -> Sale {
    let sale = desk.sell(&untaxed(246));
    desk.invoice_by_hand(123);
    desk.invoice_by_hand(123);
    desk.link(&sale, "FR WEB/1, FR WEB/2");
    sale
}

#[test]
fn promise_2_a_credit_note_made_by_hand_stops_the_proposal_until_it_is_linked() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&SaleSpec::new());
        let refund = Refund::of(&desk, &sale, 369);
        let number = credit_by_hand(&desk, &seller.document(&sale.id).id, 369);
        reconcile(world, seller);
        assert!(desk.browser.page(&refund.url).contains("This refund may be credited already"));
        assert!(refund.refusal().contains(&number));

        desk.act(&refund.url, &[("do", "link"), ("number", &number)]);
        world.settle();
        assert_eq!(refund.status(), CreditStatus::Issued);
        assert_eq!(note_totals(&desk), [369]);
        assert_eq!(world.finding_kinds(seller), []);
    });
}

#[test]
fn promise_2_a_credit_note_made_by_hand_that_nothing_has_seen_stops_an_approved_one() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&SaleSpec::new());
        let refund = Refund::of(&desk, &sale, 369);
        let books = seller.books.clone();
        let invoice = seller.document(&sale.id);
        let make_one = move || _ = books.issue_by_hand(HeldType::NC, invoice.date, "", 369, Some(&invoice.id));
        seller.once(Operation::Create, Effect::after(make_one));
        desk.fix(&refund.url, &APPROVE);
        assert_eq!(refund.status(), CreditStatus::Review);
        assert_eq!(note_totals(&desk), [369]);
        assert!(desk.browser.page(&refund.url).contains("This refund may be credited already"));
    });
}

#[test]
fn a_person_can_say_that_a_credit_note_is_for_something_else() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&SaleSpec::new());
        let number = credit_by_hand(&desk, &seller.document(&sale.id).id, 123);
        let refund = Refund::of(&desk, &sale, 369);
        reconcile(world, seller);
        desk.fix(&refund.url, &[&APPROVE[..], &[("unrelated", &number)]].concat());
        assert_eq!(refund.status(), CreditStatus::Issued);
        assert_eq!(note_totals(&desk), [123, 369]);
    });
}

#[test]
fn a_refund_of_two_linked_invoices_credits_both() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = linked_to_two_invoices(&desk);
        let refund = Refund::of(&desk, &sale, 246);
        let page = desk.browser.page(&refund.url);
        assert!(page.contains("credit note for FR WEB/1") && page.contains("credit note for FR WEB/2"));
        desk.fix(&refund.url, &APPROVE);

        let mut credited: Vec<_> = desk.issued(HeldType::NC).into_iter().filter_map(|note| note.parent).collect();
        credited.sort();
        let invoices: Vec<_> = desk.issued(HeldType::FR).into_iter().map(|invoice| invoice.id).collect();
        assert_eq!(credited, invoices);
        assert_eq!(note_totals(&desk), [123, 123]);
        assert_eq!(refund.status(), CreditStatus::Issued);
    });
}

#[test]
fn a_refund_is_not_credited_until_its_last_credit_note_is_issued() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = linked_to_two_invoices(&desk);
        let refund = Refund::of(&desk, &sale, 246);
        seller.books.faults().add(Fault::on(Operation::Create, Effect::Status(422)).skip(1));
        desk.fix(&refund.url, &APPROVE);
        assert_eq!(refund.status(), CreditStatus::Review);
        assert_eq!(note_totals(&desk), [123]);

        seller.books.faults().clear();
        desk.fix(&refund.url, &APPROVE);
        assert_eq!(refund.status(), CreditStatus::Issued);
        assert_eq!(note_totals(&desk), [123, 123]);
    });
}

#[test]
fn a_refund_larger_than_what_is_left_is_capped_only_when_a_person_says_so() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&untaxed(246));
        desk.invoice_by_hand(123);
        let link = [("numbers", "FR WEB/1"), ("confirmed", "1"), ("accept_difference", "1")];
        desk.act(&format!("{}/link", desk.url(&sale)), &link);
        let refund = Refund::of(&desk, &sale, 246);
        assert!(desk.browser.page(&refund.url).contains("would have no credit note"));
        assert!(refund.refusal().contains("1.23"));

        desk.fix(&refund.url, &[&APPROVE[..], &[("accept_shortfall", "1")]].concat());
        assert_eq!(refund.status(), CreditStatus::Issued);
        assert_eq!(note_totals(&desk), [123]);
    });
}

#[test]
fn linking_the_refunds_own_credit_note_again_does_not_waive_the_rest() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = linked_to_two_invoices(&desk);
        let refund = Refund::of(&desk, &sale, 246);
        seller.books.faults().add(Fault::on(Operation::Create, Effect::Status(422)).skip(1));
        desk.fix(&refund.url, &APPROVE);
        seller.books.faults().clear();
        let own = desk.issued(HeldType::NC).remove(0);
        let own_number = own.number.unwrap();
        let refused = desk.send(&refund.url, &[("do", "link"), ("number", &own_number)]);
        assert_eq!(refund.status(), CreditStatus::Review);
        assert!(complaint(&refused.text()).contains(&own_number));

        let invoices = desk.issued(HeldType::FR);
        let uncredited = invoices.iter().find(|invoice| Some(&invoice.id) != own.parent.as_ref()).unwrap();
        let both = format!("{own_number}, {}", credit_by_hand(&desk, &uncredited.id, 123));
        desk.act(&refund.url, &[("do", "link"), ("number", &both)]);
        assert_eq!(refund.status(), CreditStatus::Issued);
    });
}

#[test]
fn a_link_is_undone_once_our_credit_note_on_it_is_cancelled() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&untaxed(123));
        desk.link(&sale, &desk.invoice_by_hand(123).number.unwrap());
        let refund = Refund::of(&desk, &sale, 123);
        desk.fix(&refund.url, &APPROVE);
        let refused = desk.send(&desk.url(&sale), &[("do", "unlink")]);
        assert!(complaint(&refused.text()).contains("NC WEB/1"));

        assert!(seller.books.cancel_by_hand(&desk.issued(HeldType::NC)[0].id));
        reconcile(world, seller);
        desk.act(&desk.url(&sale), &[("do", "unlink")]);
        desk.link(&sale, &desk.invoice_by_hand(123).number.unwrap());
        desk.fix(&refund.url, &APPROVE);
        assert_eq!(refund.status(), CreditStatus::Issued);
        assert_eq!(note_totals(&desk), [123]);
    });
}

#[test]
fn a_credit_note_for_part_of_a_refund_is_linked_and_the_rest_proposed() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&SaleSpec::new());
        let refund = Refund::of(&desk, &sale, 369);
        let number = credit_by_hand(&desk, &seller.document(&sale.id).id, 123);
        desk.act(&refund.url, &[("do", "link"), ("number", &number), ("if_different", "propose_rest")]);
        assert_eq!(refund.status(), CreditStatus::Proposed);
        desk.fix(&refund.url, &APPROVE);
        assert_eq!(refund.status(), CreditStatus::Issued);
        assert_eq!(note_totals(&desk), [123, 246]);
    });
}

#[test]
fn a_credit_note_linked_to_the_wrong_refund_is_moved_to_the_right_one() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&SaleSpec::new());
        let wrong = Refund::of(&desk, &sale, 369);
        let right = Refund::of(&desk, &sale, 123);
        let number = credit_by_hand(&desk, &seller.document(&sale.id).id, 123);
        desk.act(&wrong.url, &[("do", "link"), ("number", &number), ("if_different", "accept")]);
        assert_eq!(wrong.status(), CreditStatus::Issued);

        desk.act(&wrong.url, &[("do", "unlink")]);
        assert_eq!(wrong.status(), CreditStatus::Proposed);
        desk.act(&right.url, &[("do", "link"), ("number", &number)]);
        desk.fix(&wrong.url, &APPROVE);
        assert_eq!(note_totals(&desk), [123, 369]);
        assert!(!desk.browser.page(&wrong.url).contains(r#"value="unlink""#), "our own credit note stays");
    });
}

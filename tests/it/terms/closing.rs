//! Invoices on terms in the month's close.

use faturista::actions::close;
use faturista::close::Report;
use faturista::fiscal::Cents;
use serde_json::{Value, json};

use super::{TOTAL, at_finalisation, send, world_with};
use crate::world::{ACTOR, DAY, Seller, World};

pub(super) fn report(world: &World, seller: &Seller, month: &str) -> Report {
    let company = world.company(seller);
    let month = month.parse().unwrap();
    close::reconcile(&world.app, ACTOR, &company, Some(month)).unwrap();
    world.settle();
    world.read(|db| Report::of(db, &company, month))
}

pub(super) fn differences(report: &Report) -> Vec<String> {
    report.status.differences.iter().map(|difference| difference.kind.to_string()).collect()
}

/// Paid through Stripe, invoiced of that, VAT, and still to be received.
pub(super) fn figures(report: &Report) -> [i64; 4] {
    let tax: Cents = report.figures.vat.iter().map(|band| band.tax).sum();
    let outstanding: Cents = report.unpaid.iter().map(|invoice| invoice.outstanding).sum();
    [report.figures.stripe_total.0, report.figures.documented_total.0, tax.0, outstanding.0]
}

#[test]
fn the_vat_counts_in_the_invoices_month_and_each_payment_in_its_own_without_touching_a_closed_one() {
    let (world, seller) = world_with(at_finalisation());
    let sale = send(&world, &seller);
    assert_eq!(figures(&report(&world, &seller, "2027-03")), [0, 0, 46_000, TOTAL]);
    seller.shop.pay_part(&sale, 100_000);
    world.catch_up(&seller);

    world.clock.advance(DAY * 26);
    assert!(report(&world, &seller, "2027-03").status.balanced);
    close::sign_off(&world.app, ACTOR, &world.company(&seller), "2027-03".parse().unwrap(), None, "").unwrap();
    seller.shop.pay(&sale);
    world.catch_up(&seller);

    let march = report(&world, &seller, "2027-03");
    assert_eq!(figures(&march), [100_000, 100_000, 46_000, 146_000]);
    assert!(march.status.balanced && march.signed_otherwise().is_none(), "{:?}", differences(&march));
    let april = report(&world, &seller, "2027-04");
    assert_eq!(figures(&april), [146_000, 146_000, 0, 0]);
    assert!(april.status.balanced, "{:?}", differences(&april));
}

#[test]
fn an_unpaid_invoice_without_its_document_unbalances_its_month() {
    let without_a_rule = json!({"document": {"on_terms": "at_finalisation"}, "taxes": []});
    for changes in [Value::Null, without_a_rule] {
        let (world, seller) = world_with(changes);
        send(&world, &seller);
        assert_eq!(differences(&report(&world, &seller, "2027-03")), ["invoice_on_terms"]);
    }
}

#[test]
fn a_voiding_needs_its_credit_note_and_counts_as_no_refund() {
    let (world, seller) = world_with(at_finalisation());
    seller.shop.void(&send(&world, &seller));
    world.catch_up(&seller);

    let march = report(&world, &seller, "2027-03");
    assert_eq!(differences(&march), ["refund_without_credit"]);
    assert_eq!(march.figures.refunded_total, Cents::ZERO);
    assert!(march.unpaid.is_empty());
}

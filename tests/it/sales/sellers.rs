//! Whose sale it is, and how much of it was paid: Connect, revised invoices, holds and the cash balance.

use faturista::actions::release;
use faturista::close::Report;
use faturista::fiscal::lifecycle::{CreditStatus, SaleStatus};
use faturista::fiscal::{Cents, PaymentMethod, ReasonCode};
use faturista::sandbox::{ConnectCharge, SaleSpec};
use faturista::work::current;
use serde_json::json;

use super::{issued, stopped, untaxed};
use crate::desk::Desk;
use crate::sweep::reconcile;
use crate::world::{DAY, Provider, Seller, World};

const ELSEWHERE: &[ReasonCode] = &[ReasonCode::MaybeInvoicedElsewhere];

fn open() -> (World, Seller) {
    let world = World::new();
    let settings = json!({"default_exemption": "M07", "start_date": "2027-03-05"});
    let seller = world.seller("oficina", Provider::InvoiceXpress, settings);
    (world, seller)
}

/// After a sweep, with no difference.
#[track_caller]
fn balanced_month(world: &World, seller: &Seller) -> Report {
    reconcile(world, seller);
    let company = world.company(seller);
    let report = world.read(|db| Report::of(db, &company, "2027-03".parse().unwrap()));
    let differences: Vec<&str> = report.status.differences.iter().map(|difference| &*difference.id).collect();
    assert!(differences.is_empty(), "{differences:?}");
    report
}

#[test]
fn a_sale_made_for_a_connected_account_waits_for_a_person() {
    let (world, seller) = open();
    let shop = &seller.shop;
    let spec = |charge| SaleSpec::new().connect(charge);
    for sale in [
        shop.payment_intent(&spec(ConnectCharge::Destination)),
        shop.checkout(&spec(ConnectCharge::OnBehalfOf)),
        shop.checkout(&spec(ConnectCharge::TaxLiability)),
        shop.invoice(&spec(ConnectCharge::Destination)),
        shop.invoice(&spec(ConnectCharge::Issuer)),
        shop.invoice(&spec(ConnectCharge::TaxLiability)),
    ] {
        stopped(&world, &seller, &sale, SaleStatus::Review, ELSEWHERE);
    }
    for charge in [ConnectCharge::Direct, ConnectCharge::Separate] {
        assert_eq!(issued(&world, &seller, &shop.checkout(&spec(charge))).total, 1230);
    }
}

#[test]
fn a_platform_that_is_the_seller_says_so_once() {
    let (world, seller) = open();
    let desk = Desk::new(&world, &seller);
    let spec = |charge| SaleSpec::new().connect(charge);
    let waiting = [ConnectCharge::Destination, ConnectCharge::OnBehalfOf].map(|charge| desk.sell(&spec(charge)));
    desk.fix(&desk.group(), &[("do", "connect_sales")]);
    assert_eq!(waiting.map(|sale| desk.state(&sale)), [SaleStatus::Issued; 2]);
    for charge in [ConnectCharge::Destination, ConnectCharge::OnBehalfOf, ConnectCharge::Issuer] {
        assert_eq!(desk.state(&desk.sell(&spec(charge))), SaleStatus::Issued);
    }
    let by_stripe = seller.shop.checkout(&spec(ConnectCharge::Destination).managed_payments());
    stopped(&world, &seller, &by_stripe, SaleStatus::Review, ELSEWHERE);

    desk.act("/companies/oficina/setup/buyers", &[("buyer_notices", "false"), ("issue_connect_sales", "false")]);
    let after_second_thoughts = desk.sell(&spec(ConnectCharge::Destination));
    desk.assert_waits_for(&after_second_thoughts, ReasonCode::MaybeInvoicedElsewhere);
}

#[test]
fn saying_in_the_settings_that_the_platform_sells_releases_what_waited() {
    let (world, seller) = open();
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&SaleSpec::new().connect(ConnectCharge::Destination));
    desk.act("/companies/oficina/setup/buyers", &[("buyer_notices", "false"), ("issue_connect_sales", "true")]);
    let company = world.company(&seller);
    let releasable = release::releasable(&world.app, &company, &company.catalog().unwrap()).unwrap();
    assert_eq!(releasable.len(), 1);
    faturista::actions::review::retry(&world.app, "ana", releasable[0].id, None).unwrap();
    world.settle();
    assert_eq!(desk.state(&sale), SaleStatus::Issued);
}

#[test]
fn an_invoice_that_revises_or_is_dated_before_the_start_may_have_been_invoiced_by_hand() {
    let (world, seller) = open();
    let shop = &seller.shop;
    let before_start = world.clock.now() - 10 * DAY;
    let old = shop.open_invoice(&SaleSpec::new().paid_at(before_start));
    let twice_revised = shop.revise(&shop.revise(&old, &SaleSpec::new()), &SaleSpec::new());
    stopped(&world, &seller, &shop.pay(&twice_revised), SaleStatus::Review, ELSEWHERE);

    let backdated = shop.invoice(&SaleSpec::new());
    shop.overwrite(&backdated.id, json!({"effective_at": before_start.as_second()}));
    stopped(&world, &seller, &backdated, SaleStatus::Review, ELSEWHERE);

    let revised = shop.revise(&shop.open_invoice(&SaleSpec::new()), &untaxed("Consulta"));
    assert_eq!(issued(&world, &seller, &shop.pay(&revised)).total, 4000);
}

#[test]
fn a_hold_is_invoiced_once_for_all_that_was_captured() {
    let (world, seller) = open();
    let shop = &seller.shop;
    let overcaptured = shop.capture(&shop.hold(&untaxed("Aluguer"), 3500), 4000);
    assert_eq!(issued(&world, &seller, &overcaptured).total, 4000);

    let in_parts = shop.capture_part(&shop.hold(&untaxed("Aluguer"), 5000), 1500);
    reconcile(&world, &seller);
    assert_eq!(world.sales(&seller).len(), 1);
    assert_eq!(issued(&world, &seller, &shop.capture(&in_parts, 2500)).total, 4000);
    assert_eq!(balanced_month(&world, &seller).figures.stripe_total, Cents(8000));
}

#[test]
fn money_that_was_only_held_is_no_refund() {
    let (world, seller) = open();
    let shop = &seller.shop;
    let sale = shop.capture_and_release(&shop.hold(&untaxed("Aluguer"), 8000), 4000);
    issued(&world, &seller, &sale);
    world.process(&seller, &shop.cancel_hold(&shop.hold(&untaxed("Caução"), 9000)).events);
    let report = balanced_month(&world, &seller);
    assert_eq!((report.figures.stripe_total, report.figures.refunded_total), (Cents(4000), Cents(0)));
    let printed = json!(report);
    assert_eq!(printed["refunds"], json!([]));
    assert_eq!([&printed["clearing"][0]["charges"], &printed["clearing"][0]["refunds"]], [4000, 0]);

    // Card networks also call an early refund a reversal, and this one is as large as what was released.
    let refund = shop.refund(&sale, 4000);
    shop.overwrite(&refund.id, json!({"destination_details": {"type": "card", "card": {"type": "reversal"}}}));
    world.process(&seller, &refund.events);
    assert_eq!(world.refund(&seller, &refund.id).credit.status(), CreditStatus::Proposed);
    assert_eq!(world.report(&seller, &sale.id).refunded, Cents(4000));
}

#[test]
fn the_cash_balance_counts_only_once_it_pays_for_a_sale() {
    let (world, seller) = open();
    let sale = seller.shop.invoice(&SaleSpec::new().method("customer_balance"));
    issued(&world, &seller, &sale);
    let read = current::read_sale(&world.company(&seller), &world.sale(&seller, &sale.id)).unwrap();
    assert_eq!(read.method(), PaymentMethod::Transfer);

    world.process(&seller, &seller.shop.refund_cash_balance(700).events);
    assert_eq!(balanced_month(&world, &seller).figures.refunded_total, Cents(0));
}

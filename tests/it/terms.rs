//! Invoices on terms, under each value of `document.on_terms`.

mod choosing;
mod closing;
mod pages;
mod receipts;
mod replacing;
mod withholding;

use faturista::actions::credits::{self, Consent};
use faturista::fiscal::lifecycle::{CreditState, SaleStatus};
use faturista::fiscal::{Cents, ReasonCode};
use faturista::sandbox::{HeldType, LineSpec, Sale, SaleSpec};
use faturista::store::review::findings::FindingKind;
use jiff::civil::date;
use serde_json::{Value, json};

use crate::world::{ACTOR, DAY, HOUR, Provider, Seller, World, notes, on_both_providers, on_every_side};

const TOTAL: i64 = 246_000;

fn choice(on_terms: &str) -> Value {
    json!({"document": {"on_terms": on_terms}})
}

fn at_finalisation() -> Value {
    choice("at_finalisation")
}

fn work() -> SaleSpec {
    SaleSpec::of([LineSpec::new("Consultoria", 200_000)])
}

fn world_with(changes: Value) -> (World, Seller) {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, changes);
    (world, seller)
}

/// Sends an invoice due in 30 days, and delivers its events.
fn send(world: &World, seller: &Seller) -> Sale {
    let sale = seller.shop.send_invoice(&work(), 30);
    world.catch_up(seller);
    sale
}

/// The type and the total of everything that the provider holds.
fn held(seller: &Seller) -> Vec<(HeldType, i64)> {
    seller.books.documents().iter().map(|document| (document.kind, document.total)).collect()
}

#[test]
fn the_ft_comes_at_finalisation_with_its_due_date_and_each_payment_has_a_receipt_on_its_day() {
    on_every_side(at_finalisation(), |world, seller| {
        let sale = send(world, seller);
        let invoice = seller.document(&sale.id);
        assert_eq!((invoice.date, invoice.due_date()), (date(2027, 3, 10), Some(date(2027, 4, 9))));
        assert_eq!(held(seller), [(HeldType::FT, TOTAL)]);
        assert_eq!(world.sale(seller, &sale.id).paid_at, None);

        world.clock.advance(DAY * 12);
        seller.shop.pay_part(&sale, 100_000);
        world.catch_up(seller);
        world.clock.advance(DAY * 14);
        let paid = seller.shop.pay(&sale);
        world.process(seller, paid.events.iter().chain(&sale.events).chain(&paid.events));

        assert_eq!(held(seller), [(HeldType::FT, TOTAL), (HeldType::RC, 100_000), (HeldType::RC, 146_000)]);
        let dates: Vec<_> = seller.books.documents().iter().map(|document| document.date).collect();
        assert_eq!(dates, [date(2027, 3, 10), date(2027, 3, 22), date(2027, 4, 5)]);
        let row = world.sale(seller, &sale.id);
        assert_eq!((row.tax_point, row.paid_on), (date(2027, 3, 10), Some(date(2027, 4, 5))));
        assert_eq!(row.status(), SaleStatus::Issued);
    });
}

#[test]
fn promise_2_one_invoice_whichever_event_comes_first() {
    on_both_providers(at_finalisation(), |world, seller| {
        seller.shop.pay(&seller.shop.send_invoice(&work(), 30));
        for event in seller.shop.take_events().iter().rev() {
            world.process(seller, [event]);
        }
        assert_eq!(held(seller), [(HeldType::FT, TOTAL), (HeldType::RC, TOTAL)]);
    });
}

#[test]
fn one_that_is_found_after_its_due_date_and_its_event_is_due_on_its_own_date_and_states_the_operation() {
    let (world, seller) = world_with(at_finalisation());
    let sale = seller.shop.send_invoice(&work(), 30);
    world.clock.advance(DAY * 40);
    world.settle();

    let invoice = seller.document(&sale.id);
    assert_eq!((invoice.date, invoice.due_date()), (date(2027, 4, 19), Some(date(2027, 4, 19))));
    assert!(notes(&invoice).contains("10/03/2027"));
}

#[test]
fn voiding_proposes_a_credit_note_that_a_person_approves() {
    on_both_providers(at_finalisation(), |world, seller| {
        let sale = send(world, seller);
        let voided = seller.shop.void(&sale);
        world.process(seller, voided.events.iter().chain(&voided.events));
        let id = format!("void_{}", sale.id);
        let voiding = world.refund(seller, &id);
        assert_eq!((&voiding.credit, voiding.stripe.amount), (&CreditState::Proposed, Cents(TOTAL)));
        assert_eq!(held(seller), [(HeldType::FT, TOTAL)]);

        credits::approve(&world.app, ACTOR, voiding.id, None, &Consent::default()).unwrap();
        world.run_for(DAY + HOUR);
        assert_eq!(held(seller), [(HeldType::FT, TOTAL), (HeldType::NC, TOTAL)]);
        assert!(!notes(&seller.document(&id)).contains("Reembolso"));
        assert_eq!(world.refund(seller, &id).credit, CreditState::Issued);
        assert_eq!(world.finding_kinds(seller), []);
    });
}

#[test]
fn one_that_is_voided_before_it_has_a_document_gets_none_and_loses_its_draft() {
    let (world, seller) = world_with(json!({"document": {"on_terms": "at_finalisation", "finalize": false}}));
    let drafted = send(&world, &seller);
    assert_eq!(world.state(&seller, &drafted.id), SaleStatus::Draft);
    seller.shop.void(&drafted);
    let unseen = seller.shop.void(&seller.shop.send_invoice(&work(), 30));
    world.catch_up(&seller);

    assert_eq!(held(&seller), []);
    for sale in [drafted, unseen] {
        assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::Voided]);
    }
    assert_eq!(world.finding_kinds(&seller), []);
}

#[test]
fn a_write_off_is_a_finding_until_the_invoice_is_paid_after_all() {
    let (world, seller) = world_with(at_finalisation());
    let sale = send(&world, &seller);
    seller.shop.write_off(&sale);
    world.catch_up(&seller);
    assert_eq!(world.finding_kinds(&seller), [FindingKind::InvoiceWrittenOff]);

    seller.shop.pay(&sale);
    world.catch_up(&seller);
    assert_eq!(world.finding_kinds(&seller), []);
    assert_eq!(held(&seller), [(HeldType::FT, TOTAL), (HeldType::RC, TOTAL)]);
}

#[test]
fn what_is_settled_without_a_stripe_payment_gets_no_receipt_and_goes_to_a_person() {
    let (world, seller) = world_with(at_finalisation());
    seller.shop.pay_out_of_band(&send(&world, &seller));
    seller.shop.credit_note(&send(&world, &seller), &[(0, 12_300)]);
    world.catch_up(&seller);

    assert_eq!(held(&seller), [(HeldType::FT, TOTAL); 2]);
    assert_eq!(world.finding_kinds(&seller), [FindingKind::SettledWithoutPayment; 2]);
}

#[test]
fn promise_2_a_payment_that_is_attached_to_an_invoiced_sale_is_not_invoiced_again() {
    let (world, seller) = world_with(at_finalisation());
    let sale = send(&world, &seller);
    let waiting = seller.shop.payment_intent(&SaleSpec::of([LineSpec::new("Transferência", TOTAL).untaxed()]));
    world.catch_up(&seller);
    seller.shop.attach_payment(&sale, &waiting);
    world.catch_up(&seller);

    assert_eq!(world.reasons(&seller, &waiting.id), [ReasonCode::Superseded]);
    assert_eq!(held(&seller), [(HeldType::FT, TOTAL), (HeldType::RC, TOTAL)]);
}

#[test]
fn an_attached_payment_that_was_invoiced_already_goes_to_a_person() {
    let (world, seller) = world_with(at_finalisation());
    let sale = send(&world, &seller);
    let invoiced = seller.shop.checkout(&work());
    world.catch_up(&seller);
    seller.shop.attach_payment(&sale, &invoiced);
    world.catch_up(&seller);

    assert_eq!(held(&seller), [(HeldType::FT, TOTAL), (HeldType::FR, TOTAL)]);
    assert_eq!(world.finding_kinds(&seller), [FindingKind::PaymentInvoicedTwice]);
}

#[test]
fn an_older_endpoint_gains_the_events_or_a_person_is_asked_to_add_them() {
    let (world, seller) = world_with(Value::Null);
    let url = "https://faturas.example.com/webhooks/stripe/oficina";
    let endpoint = seller.shop.add_endpoint(url, &["invoice.paid", "customer.created"]);
    seller.shop.new_key(&["webhook_write"]);
    world.apply(&seller, at_finalisation()).unwrap();
    seller.shop.send_invoice(&work(), 30);
    world.run_for(HOUR * 2);
    assert_eq!(held(&seller), [(HeldType::FT, TOTAL)]);
    assert_eq!(world.finding_kinds(&seller), [FindingKind::WebhookOutdated]);

    seller.shop.new_key(&[]);
    world.apply(&seller, at_finalisation()).unwrap();
    world.run_for(DAY);
    let expected =
        ["invoice.paid", "customer.created", "invoice.finalized", "invoice.voided", "invoice.marked_uncollectible"];
    assert_eq!(seller.shop.object(&endpoint)["enabled_events"], json!(expected));
    assert_eq!(world.finding_kinds(&seller), []);
}

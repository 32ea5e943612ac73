//! The guard on late issuing.

use faturista::actions::decisions;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{Decisions, ReasonCode};
use faturista::sandbox::{HeldType, Operation, Sale, Typed};
use jiff::civil::{Date, date};
use serde_json::{Value, json};

use super::{ANA, PROVIDERS, RUI, by_hand, number, paid, typed};
use crate::desk::Desk;
use crate::world::{ACTOR, Seller, World};

const TODAY: Date = date(2027, 3, 10);
const LAST_WEEK: Date = date(2027, 3, 3);

fn lookalikes(world: &World, seller: &Seller, sale: &Sale) -> Vec<String> {
    world.sale(seller, &sale.id).state.reasons().iter().flat_map(|reason| reason.lookalikes().to_vec()).collect()
}

fn confirm(world: &World, seller: &Seller, sale: &Sale) {
    let checked = Decisions { not_invoiced_elsewhere: true, ..Decisions::default() };
    decisions::decide(&world.app, ACTOR, world.sale(seller, &sale.id).id, None, checked, false).unwrap();
    world.settle();
}

fn listings(seller: &Seller) -> usize {
    seller.books.faults().calls(Operation::List)
}

#[test]
fn a_late_sale_with_a_lookalike_waits_and_its_page_offers_the_link() {
    for provider in PROVIDERS {
        let world = World::new();
        let oficina = world.seller("oficina", provider, Value::Null);
        let manual = by_hand(&oficina, typed(LAST_WEEK, 4500, Some(ANA)));
        let sale = paid(&oficina, LAST_WEEK, 4500, ANA);
        world.catch_up(&oficina);
        assert_eq!(world.reasons(&oficina, &sale.id), [ReasonCode::MaybeInvoicedElsewhere]);

        let desk = Desk::new(&world, &oficina);
        assert!(desk.browser.page(&desk.url(&sale)).contains("/link?numbers=FR%20LOJA%2F1"));
        let form = desk.browser.page(&format!("{}/link?numbers=FR%20LOJA%2F1", desk.url(&sale)));
        assert!(form.contains(r#"value="FR LOJA/1""#));
        desk.link(&sale, &number(&manual));
        world.settle();
        assert_eq!(world.state(&oficina, &sale.id), SaleStatus::Issued);
        assert_eq!(oficina.books.documents().len(), 1);
    }
}

#[test]
fn a_backlog_shares_one_listing_and_prompt_sales_need_none() {
    for provider in PROVIDERS {
        let world = World::new();
        let oficina = world.seller("oficina", provider, Value::Null);
        // The same buyer and price at the counter today, and counter sales at that price all week.
        for _ in 0..3 {
            by_hand(&oficina, typed(LAST_WEEK, 1230, None));
        }
        by_hand(&oficina, typed(TODAY, 990, Some(ANA)));
        // TOConline's look-up lists too, until a document of ours has proved its filter.
        for total in [500, 600] {
            world.process(&oficina, &paid(&oficina, TODAY, total, RUI).events);
        }
        let before = listings(&oficina);
        let prompt = paid(&oficina, TODAY, 990, ANA);
        world.process(&oficina, &prompt.events);
        assert_eq!(world.state(&oficina, &prompt.id), SaleStatus::Issued);
        assert_eq!(listings(&oficina), before);

        let buyers = [ANA, RUI, ("Eva Fingida", "")].into_iter().cycle().take(12);
        let backlog: Vec<Sale> = buyers.map(|buyer| paid(&oficina, LAST_WEEK, 1230, buyer)).collect();
        world.catch_up(&oficina);
        assert!(backlog.iter().all(|sale| world.state(&oficina, &sale.id) == SaleStatus::Issued));
        assert!(listings(&oficina) - before <= 4, "{provider:?} listed {} times", listings(&oficina) - before);
    }
}

#[test]
fn our_own_documents_resemble_nothing_even_after_a_rollback() {
    let mut world = World::new();
    let oficina = world.invoicexpress("oficina");
    let empty = world.snapshot();
    let first = paid(&oficina, LAST_WEEK, 4500, ANA);
    world.catch_up(&oficina);
    world.roll_back(&empty);
    let second = paid(&oficina, date(2027, 3, 2), 4500, ANA);
    world.process(&oficina, &second.events);
    assert_eq!(world.state(&oficina, &second.id), SaleStatus::Issued);
    assert_ne!(oficina.document(&first.id).id, oficina.document(&second.id).id);
}

#[test]
fn a_cancelled_or_credited_document_holds_nothing_and_a_nameless_one_holds_one_sale() {
    let world = World::new();
    let oficina = world.invoicexpress("oficina");
    oficina.books.cancel_by_hand(&by_hand(&oficina, typed(LAST_WEEK, 4500, Some(ANA))).id);
    let credited = by_hand(&oficina, typed(LAST_WEEK, 4500, Some(ANA)));
    by_hand(&oficina, Typed { kind: HeldType::NC, parent: Some(&credited.id), ..typed(LAST_WEEK, 4500, None) });
    by_hand(&oficina, typed(LAST_WEEK, 700, None));
    let named = paid(&oficina, LAST_WEEK, 4500, ANA);
    let guests = [(); 3].map(|()| paid(&oficina, LAST_WEEK, 700, ("Eva Fingida", "")));
    world.catch_up(&oficina);
    assert_eq!(world.state(&oficina, &named.id), SaleStatus::Issued);
    assert_eq!(guests.iter().filter(|sale| world.state(&oficina, &sale.id) == SaleStatus::Review).count(), 1);
}

#[test]
fn a_persons_word_covers_only_the_documents_that_they_were_shown() {
    let world = World::new();
    let oficina = world.seller("oficina", PROVIDERS[0], json!({"start_date": "2027-03-05"}));
    let first = by_hand(&oficina, typed(LAST_WEEK, 4500, Some(ANA)));
    let sale = paid(&oficina, LAST_WEEK, 4500, ANA);
    world.catch_up(&oficina);
    assert_eq!(world.state(&oficina, &sale.id), SaleStatus::Skipped);

    confirm(&world, &oficina, &sale);
    assert_eq!(lookalikes(&world, &oficina, &sale), [number(&first)]);
    let second = by_hand(&oficina, typed(TODAY, 4500, Some(ANA)));
    confirm(&world, &oficina, &sale);
    assert_eq!(lookalikes(&world, &oficina, &sale), [number(&second)]);
    confirm(&world, &oficina, &sale);
    assert_eq!(world.state(&oficina, &sale.id), SaleStatus::Issued);
}

#[test]
fn an_invoice_under_another_name_is_known_by_its_tax_id() {
    for provider in PROVIDERS {
        let world = World::new();
        let oficina = world.seller("oficina", provider, Value::Null);
        let manual = by_hand(&oficina, typed(LAST_WEEK, 4500, Some(("Padaria Imaginária, Lda", ANA.1))));
        let [hers, his] = [ANA, RUI].map(|buyer| paid(&oficina, LAST_WEEK, 4500, buyer));
        world.catch_up(&oficina);
        assert_eq!(lookalikes(&world, &oficina, &hers), [number(&manual)], "{provider:?}");
        assert_eq!(world.state(&oficina, &his.id), SaleStatus::Issued);
    }
}

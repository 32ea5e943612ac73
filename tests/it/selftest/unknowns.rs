//! Each unknown that a draft can settle: the self-test tells its sides apart, and sales come out right on both.

use std::time::Duration;

use faturista::actions::credits::{self, Consent};
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{
    BuyerSpec, Effect, HeldState, HeldType, LineSpec, Operation, Quirks, RepeatedUid, SaleSpec, TaxSpec,
};
use faturista::store::firm::selftests::Verdict;
use faturista::store::review::findings::FindingKind;
use serde_json::{Value, json};

use super::{EVERY, check, failures, run, untested};
use crate::world::Provider::{InvoiceXpress, Moloni, TocOnline};
use crate::world::{ACTOR, Provider, Seller, World};

type Flip = fn(&mut Quirks);

fn flipped(flip: Flip) -> Quirks {
    let mut quirks = Quirks::default();
    flip(&mut quirks);
    quirks
}

fn fifteen_euros() -> SaleSpec {
    SaleSpec::of([LineSpec::new("Plano mensal", 1500).tax(TaxSpec::new("23", "PT").inclusive())])
}

fn reverse_charge() -> SaleSpec {
    let line = LineSpec::new("Consultoria", 4000).tax(TaxSpec::new("19", "DE").reason("reverse_charge"));
    SaleSpec::of([line])
        .buyer(BuyerSpec::new("Beispiel GmbH").address("DE", "10115", "Berlin").tax_id("eu_vat", "DE123456788"))
}

/// Two sales, one of them through a lost reply, and a refund: each ends as exactly one final document.
fn issues_correctly(world: &World, seller: &Seller) {
    seller.once(Operation::Create, Effect::LoseReply);
    for spec in [fifteen_euros(), reverse_charge()] {
        let sale = world.sell(seller, &spec);
        assert_eq!(world.state(seller, &sale.id), SaleStatus::Issued, "{:?}", world.reasons(seller, &sale.id));
        let refund = seller.shop.refund(&sale, sale.total);
        world.catch_up(seller);
        approve(world, seller, &refund.id);
        for reference in [&sale.id, &refund.id] {
            let mut issued = seller.books.documents_for(reference);
            issued.retain(|held| held.state == HeldState::Final);
            let found: Vec<_> = issued.iter().map(|held| (held.total, held.series.as_str())).collect();
            assert_eq!(found, [(sale.total, "WEB")], "{reference}");
        }
    }
}

fn approve(world: &World, seller: &Seller, refund: &str) {
    let consent = Consent { reason: "Devolução".to_owned(), ..Consent::default() };
    credits::approve(&world.app, ACTOR, world.refund(seller, refund).id, None, &consent).unwrap();
    world.settle();
}

/// The check must say something else on the other side, and pass on both.
fn settles(provider: Provider, name: &str, flip: Flip) {
    let mut details = Vec::new();
    for quirks in [Quirks::default(), flipped(flip)] {
        let (mut world, seller) = untested(provider, quirks, Value::Null);
        let report = run(&world, &seller);
        assert!(report.passed, "{name}");
        details.push(check(&report, name).detail.clone());
        world.restart();
        issues_correctly(&world, &seller);
    }
    assert_ne!(details[0], details[1], "{name}");
}

#[test]
fn whether_the_search_lags_or_shows_drafts() {
    for provider in EVERY {
        settles(provider, "search", |quirks| quirks.search_lag = Duration::from_secs(15));
        settles(provider, "search", |quirks| quirks.search_misses_drafts = true);
    }
}

#[test]
fn when_an_old_date_is_refused() {
    for provider in [InvoiceXpress, TocOnline] {
        settles(provider, "old_date", |quirks| quirks.date_checked_at_header = true);
    }
}

#[test]
fn what_invoicexpress_does_with_a_repeated_key() {
    settles(InvoiceXpress, "repeated_key", |quirks| quirks.repeated_uid = RepeatedUid::Conflicts);
    settles(InvoiceXpress, "repeated_key", |quirks| quirks.repeated_uid = RepeatedUid::Forgotten);
}

#[test]
fn how_invoicexpress_answers_reads() {
    settles(InvoiceXpress, "archive_filter", |quirks| quirks.false_flag_refused = true);
    settles(InvoiceXpress, "no_links", |quirks| quirks.unrelated_is_404 = true);
    settles(InvoiceXpress, "deleted_draft", |quirks| quirks.deleted_draft_readable = true);
    settles(InvoiceXpress, "exemption", |quirks| quirks.draft_shows_exemption = true);
}

#[test]
fn what_toconline_keeps_of_a_draft() {
    settles(TocOnline, "price", |quirks| quirks.rebuilds_gross = true);
    settles(TocOnline, "draft", |quirks| quirks.series_prefix_ignored = true);
    settles(TocOnline, "eu_business", |quirks| quirks.vat_prefix_refused = true);
}

#[test]
fn which_filters_toconline_takes_and_how_it_renews_access() {
    settles(TocOnline, "reference_filter", |quirks| quirks.reference_filter_refused = true);
    settles(TocOnline, "date_filter", |quirks| quirks.date_filter_refused = true);
    settles(TocOnline, "renewal", |quirks| quirks.rotates_refresh_token = true);
}

#[test]
fn whether_toconline_needs_a_person_to_authorise() {
    let (world, seller) = untested(TocOnline, Quirks::default(), Value::Null);
    assert_eq!(check(&run(&world, &seller), "unattended").verdict, Verdict::Passed);
    seller.books.set_quirks(flipped(|quirks| quirks.auth_needs_person = true));
    let report = run(&world, &seller);
    assert_eq!((report.passed, check(&report, "unattended").verdict), (true, Verdict::Noted));
    issues_correctly(&world, &seller);
}

#[test]
fn a_toconline_that_moves_a_consumer_to_portugal_fails_and_issues_no_such_sale() {
    let (world, seller) = untested(TocOnline, flipped(|quirks| quirks.consumer_country_replaced = true), Value::Null);
    assert_eq!(failures(&run(&world, &seller)), ["foreign_consumer"]);
    issues_correctly(&world, &seller);
    let abroad =
        world.sell(&seller, &fifteen_euros().buyer(BuyerSpec::new("Lucía Ejemplo").address("ES", "28001", "Madrid")));
    assert_eq!(world.state(&seller, &abroad.id), SaleStatus::Review);
    assert!(seller.books.documents_for(&abroad.id).is_empty());
}

#[test]
fn a_toconline_that_drops_a_credit_notes_link_fails_and_issues_no_such_note() {
    let (world, seller) = untested(TocOnline, flipped(|quirks| quirks.parent_reference_dropped = true), Value::Null);
    assert_eq!(failures(&run(&world, &seller)), ["credit_note"]);
    let sale = world.sell(&seller, &fifteen_euros());
    let refund = seller.shop.refund(&sale, sale.total);
    world.catch_up(&seller);
    approve(&world, &seller, &refund.id);
    assert_eq!(seller.document(&sale.id).state, HeldState::Final);
    assert!(seller.books.documents_for(&refund.id).is_empty());
}

#[test]
fn a_receipt_is_issued_where_no_links_is_a_404_only_once_that_is_learnt() {
    let quirks = flipped(|quirks| quirks.unrelated_is_404 = true);
    let (world, seller) = untested(InvoiceXpress, quirks, json!({"document": {"type": "FT"}}));
    let receipts = |id: &str| seller.books.documents_for(id).iter().filter(|held| held.kind == HeldType::RC).count();
    assert_eq!(receipts(&world.sell(&seller, &fifteen_euros()).id), 0);
    assert!(run(&world, &seller).passed);
    assert_eq!(receipts(&world.sell(&seller, &fifteen_euros()).id), 1);
}

#[test]
fn a_receipt_that_lands_in_another_series_is_reported() {
    let world = World::new();
    let seller = world.seller("oficina", TocOnline, json!({"document": {"type": "FT"}}));
    world.sell(&seller, &fifteen_euros());
    assert_eq!(world.finding_kinds(&seller), []);
    seller.books.set_quirks(flipped(|quirks| quirks.receipt_series_ignored = true));
    world.sell(&seller, &fifteen_euros());
    assert_eq!(world.finding_kinds(&seller), [FindingKind::ReceiptSeriesDiffers]);
}

#[test]
fn the_wait_after_a_lost_reply_is_three_times_the_measured_lag() {
    let lag = Duration::from_secs(70);
    for provider in EVERY {
        let (world, seller) = untested(provider, Quirks { search_lag: lag, ..Quirks::default() }, Value::Null);
        assert!(run(&world, &seller).passed);
        seller.once(Operation::Create, Effect::LoseReply);
        let sale = seller.shop.invoice(&fifteen_euros());
        world.deliver(&seller, &sale.events);
        world.run_due();
        let searches = seller.books.faults().calls(Operation::Search);
        world.run_for(3 * lag);
        assert_eq!(seller.books.faults().calls(Operation::Search), searches);
        world.settle();
        assert_eq!(seller.document(&sale.id).state, HeldState::Final);
    }
}

#[test]
fn how_moloni_rounds_and_which_filters_it_applies() {
    settles(Moloni, "rounding", |quirks| quirks.rounding = faturista::sandbox::Rounding::TotalOnce);
    settles(Moloni, "reference_filter", |quirks| quirks.reference_filter_refused = true);
    settles(Moloni, "day_filter", |quirks| quirks.date_filter_refused = true);
}

#[test]
fn a_moloni_that_rounds_each_line_passes_and_names_the_setting() {
    let (world, seller) = untested(Moloni, Quirks::contrary(), Value::Null);
    let report = run(&world, &seller);
    let rounding = check(&report, "rounding");
    assert!(report.passed && rounding.verdict == Verdict::Noted && rounding.detail.contains("calculation method"));
    assert_eq!([check(&report, "credit_note").verdict, check(&report, "pdf").verdict], [Verdict::Passed; 2]);
}

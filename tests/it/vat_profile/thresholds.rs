//! The running totals, and the sales that they stop.

use faturista::actions::credits::{self, Consent};
use faturista::actions::{close, rehearsal, review};
use faturista::app::Config;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::turnover::YearTotals;
use faturista::fiscal::{Cents, ReasonCode};
use faturista::sandbox::{BuyerSpec, HeldState, HeldType, LineSpec, Sale, SaleSpec};
use faturista::store::billing::turnover;
use faturista::store::firm::rehearsals;
use faturista::store::review::findings::FindingKind;
use faturista::work::thresholds::scope;
use serde_json::{Value, json};

use super::profile;
use crate::desk::Desk;
use crate::world::{ACTOR, DAY, HOUR, MINUTE, Provider, Seller, World};

fn exempt_settings(year: i16, elsewhere: i64) -> Value {
    let mut settings = profile("art53", "services");
    settings["default_exemption"] = json!("M10");
    settings["other_turnover"] = json!([{"year": year, "domestic": elsewhere}]);
    settings
}

fn coach(world: &World, elsewhere: i64) -> Seller {
    world.seller("oficina", Provider::InvoiceXpress, exempt_settings(2027, elsewhere))
}

fn untaxed(amount: i64) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Sessão", amount).untaxed()])
}

fn to_france(lines: impl IntoIterator<Item = LineSpec>) -> SaleSpec {
    SaleSpec::of(lines).buyer(BuyerSpec::new("Jean Exemple").address("FR", "75001", "Paris"))
}

fn totals(world: &World, seller: &Seller, year: i16) -> YearTotals {
    let company = world.company(seller);
    world.read(|db| turnover::years(db, &scope(&company), year, None)).current
}

#[track_caller]
fn issues(world: &World, seller: &Seller, spec: &SaleSpec) -> Sale {
    world.run_for(MINUTE);
    let sale = world.sell(seller, spec);
    assert_eq!(world.state(seller, &sale.id), SaleStatus::Issued, "{:?}", world.reasons(seller, &sale.id));
    sale
}

#[track_caller]
fn stops(world: &World, seller: &Seller, spec: &SaleSpec) -> Sale {
    world.run_for(MINUTE);
    let sale = world.sell(seller, spec);
    assert_eq!(world.reasons(seller, &sale.id), [ReasonCode::ThresholdCrossed]);
    sale
}

fn credit(world: &World, seller: &Seller, sale: &Sale, amount: i64) {
    let refund = seller.shop.refund(sale, amount);
    world.catch_up(seller);
    let consent = Consent { reason: "Devolução".to_owned(), ..Consent::default() };
    credits::approve(&world.app, ACTOR, world.refund(seller, &refund.id).id, None, &consent).unwrap();
    world.settle();
}

fn retry_all(world: &World, seller: &Seller) {
    review::retry_all(&world.app, ACTOR, world.company(seller).id, |_| true).unwrap();
    world.settle();
}

#[test]
fn exactly_18750_is_inside_and_the_queue_says_when_to_tell_at() {
    let world = World::new();
    let seller = coach(&world, 1_490_000);
    let desk = Desk::new(&world, &seller);
    issues(&world, &seller, &untaxed(10_000));
    assert_eq!(world.finding_kinds(&seller), [FindingKind::ThresholdNear]);
    issues(&world, &seller, &untaxed(375_000));
    assert_eq!(world.finding_kinds(&seller), [FindingKind::ThresholdPassed]);
    assert!(
        desk.browser
            .page("/companies/oficina/queue?topic=finding:threshold_passed")
            .contains("AT must be told by 21/01/2028")
    );
    stops(&world, &seller, &untaxed(50));
    assert!(
        desk.browser
            .page("/companies/oficina/queue?topic=finding:threshold_passed")
            .contains("AT must be told by 01/04/2027")
    );
    assert!(desk.browser.page("/companies/oficina").contains("At least 18,750.00"));
}

#[test]
fn later_sales_wait_behind_the_one_that_crosses_and_an_earlier_one_does_not() {
    let world = World::new();
    let seller = coach(&world, 1_850_000);
    let earlier = seller.shop.invoice(&untaxed(1000));
    let crossing = stops(&world, &seller, &untaxed(30_000));
    let later = stops(&world, &seller, &untaxed(1000));
    world.process(&seller, &earlier.events);
    assert_eq!(world.state(&seller, &earlier.id), SaleStatus::Issued);
    retry_all(&world, &seller);
    assert_eq!(world.reasons(&seller, &later.id), [ReasonCode::ThresholdCrossed]);

    let desk = Desk::new(&world, &seller);
    let blank = desk.send(&desk.url(&crossing), &[("do", "outside_thresholds"), ("uncounted", " ")]);
    assert!(!crate::browser::complaint(&blank.text()).is_empty());
    desk.fix(&desk.url(&crossing), &[("do", "outside_thresholds"), ("uncounted", "Venda da passadeira")]);
    assert!(desk.browser.page(&desk.url(&crossing)).contains("Venda da passadeira"));
    assert!(!world.holds_in_the_clear("passadeira"));
    retry_all(&world, &seller);
    assert_eq!([desk.state(&crossing), desk.state(&later)], [SaleStatus::Issued; 2]);
    assert_eq!(totals(&world, &seller, 2027).exempt, Cents(2000));
}

#[test]
fn a_company_without_a_profile_is_held_to_both_limits() {
    let world = World::new();
    let other_turnover = json!([{"year": 2027, "domestic": 1_875_000, "eu_consumers": 1_000_000}]);
    let settings = json!({"default_exemption": "M10", "other_turnover": other_turnover});
    let seller = world.seller("oficina", Provider::InvoiceXpress, settings);
    stops(&world, &seller, &untaxed(100));
    stops(&world, &seller, &to_france([LineSpec::new("Curso", 100)]));
    issues(&world, &seller, &SaleSpec::new());
}

#[test]
fn drafts_count_until_they_are_deleted() {
    let world = World::new();
    let mut settings = exempt_settings(2027, 1_850_000);
    settings["document"] = json!({"finalize": false});
    let seller = world.seller("oficina", Provider::InvoiceXpress, settings);
    let first = world.sell(&seller, &untaxed(20_000));
    let second = stops(&world, &seller, &untaxed(20_000));
    assert!(seller.books.delete_by_hand(&seller.document(&first.id).id));
    world.run_for(HOUR);
    retry_all(&world, &seller);
    assert_eq!(world.state(&seller, &second.id), SaleStatus::Draft);
    assert_eq!(totals(&world, &seller, 2027).exempt, Cents(20_000));
}

#[test]
fn the_totals_follow_cancellations_replacements_and_links() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, profile("normal", "goods"));
    let desk = Desk::new(&world, &seller);
    let sums = || {
        let totals = totals(&world, &seller, 2027);
        (totals.taxed.0, totals.distance.0)
    };
    let sale = issues(&world, &seller, &to_france([LineSpec::new("Sapatos", 10_000)]));
    assert_eq!(sums(), (10_000, 10_000));
    assert!(seller.books.cancel_by_hand(&seller.document(&sale.id).id));
    close::reconcile(&world.app, ACTOR, &world.company(&seller), None).unwrap();
    world.settle();
    assert_eq!(sums(), (0, 0));
    desk.fix(&format!("{}/replace", desk.url(&sale)), &[("do", "replace"), ("country", "PT")]);
    assert_eq!(sums(), (10_000, 0), "the buyer was in Portugal after all");

    let by_hand = desk.sell(&to_france([LineSpec::new("Sapatos", 12_300).untaxed()]));
    desk.link(&by_hand, desk.invoice_by_hand(12_300).number.as_deref().unwrap());
    world.settle();
    assert_eq!(sums(), (20_000, 10_000));
    desk.act(&desk.url(&by_hand), &[("do", "unlink")]);
    assert_eq!(sums(), (10_000, 0));
}

#[test]
fn stating_the_kinds_of_supply_counts_earlier_sales_again() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let lines = [LineSpec::new("Consultoria", 990_000), LineSpec::new("Curso", 10_000).product("prod_curso")];
    let mixed = issues(&world, &seller, &to_france(lines));
    let waiting = stops(&world, &seller, &to_france([LineSpec::new("Curso", 5000).product("prod_curso")]));

    let mut settings = profile("normal", "services");
    settings["products"] = json!([{"product": "prod_curso", "supplies": "digital"}]);
    world.apply(&seller, settings).unwrap();
    retry_all(&world, &seller);
    assert_eq!(world.state(&seller, &waiting.id), SaleStatus::Issued);
    assert_eq!(totals(&world, &seller, 2027).distance, Cents(15_000));
    assert_eq!(world.finding_kinds(&seller), []);
    credit(&world, &seller, &mixed, mixed.total / 2);
    assert_eq!(totals(&world, &seller, 2027).distance, Cents(10_000));
}

#[test]
fn a_sale_counts_in_the_year_of_its_tax_point_and_so_does_its_credit_note() {
    let world = World::with("2027-12-31T23:30:00Z", Config::default());
    let seller = coach(&world, 1_495_000);
    let december = seller.shop.invoice(&untaxed(10_000));
    world.clock.advance_to(world.clock.now() + DAY);
    world.process(&seller, &december.events);
    assert_eq!(world.state(&seller, &december.id), SaleStatus::Issued);
    assert_eq!(totals(&world, &seller, 2028).domestic(), Cents::ZERO);
    let january = stops(&world, &seller, &untaxed(1000));

    credit(&world, &seller, &december, 5000);
    assert_eq!(totals(&world, &seller, 2027).domestic(), Cents(1_500_000));
    retry_all(&world, &seller);
    assert_eq!(world.state(&seller, &january.id), SaleStatus::Issued);
    assert_eq!(world.finding_kinds(&seller), []);
}

#[test]
fn a_sale_that_still_waits_from_december_ends_the_exemption_and_keeps_its_date() {
    let world = World::with("2027-12-30T10:00:00Z", Config::default());
    let seller = coach(&world, 1_400_000);
    stops(&world, &seller, &untaxed(600_000));
    world.clock.advance_to(world.clock.now() + 4 * DAY);
    stops(&world, &seller, &untaxed(1000));
    assert!(
        Desk::new(&world, &seller)
            .browser
            .page("/companies/oficina/queue?topic=finding:threshold_passed")
            .contains("AT must be told by 20/01/2028")
    );
}

#[test]
fn the_rehearsal_reports_the_sales_that_would_cross() {
    let world = World::new();
    let mut settings = exempt_settings(2027, 1_800_000);
    settings["start_date"] = json!("2027-03-10");
    let seller = world.seller("oficina", Provider::InvoiceXpress, settings);
    let past = |amount, days| seller.shop.invoice(&untaxed(amount).paid_at(world.clock.now() - days * DAY));
    past(75_000, 9_u32);
    let crossing = past(50, 8);
    rehearsal::start(&world.app, ACTOR, &world.company(&seller), 30).unwrap();
    world.settle();
    let tally = world.read(|db| rehearsals::get(db, world.company(&seller).id)).unwrap().tally;
    let [(reason, count)] = &tally.stops[..] else { panic!("{:?}", tally.stops) };
    assert_eq!((reason.code(), &count.examples), (ReasonCode::ThresholdCrossed, &vec![crossing.id]));
    assert_eq!(tally.issued.sales, 1);
}

/// The provider's own books are the judge.
#[test]
fn in_any_order_of_sales_and_refunds_the_total_is_the_books_and_stays_inside() {
    for seed in 0..6 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let world = World::new();
        let seller = coach(&world, 1_775_000);
        let mut sales = Vec::new();
        for _ in 0..10 {
            world.clock.advance_to(world.clock.now() + MINUTE);
            sales.push(seller.shop.invoice(&untaxed(rng.i64(11..30) * 1000)));
        }
        seller.shop.take_events();
        rng.shuffle(&mut sales);
        for sale in &sales {
            world.process(&seller, &sale.events);
            if world.state(&seller, &sale.id) == SaleStatus::Issued && rng.u8(..3) == 0 {
                credit(&world, &seller, sale, rng.i64(100..=sale.total));
                retry_all(&world, &seller);
            }
            let mut in_the_books = 0;
            for held in seller.books.documents().iter().filter(|held| held.state == HeldState::Final) {
                in_the_books += if held.kind == HeldType::NC { -held.total } else { held.total };
            }
            assert_eq!(totals(&world, &seller, 2027).exempt, Cents(in_the_books), "seed {seed}");
            assert!(in_the_books <= 100_000, "seed {seed}");
        }
    }
}

#[test]
fn where_goods_are_shipped_decides_whether_they_are_a_distance_sale() {
    let world = World::new();
    let mut settings = profile("normal", "goods");
    settings["other_turnover"] = json!([{"year": 2027, "eu_consumers": 1_000_000}]);
    let seller = world.seller("oficina", Provider::InvoiceXpress, settings);
    issues(&world, &seller, &to_france([LineSpec::new("Sapatos", 1000)]).shipped_to("PT"));
    assert_eq!(totals(&world, &seller, 2027).distance, Cents(1_000_000));
    stops(&world, &seller, &SaleSpec::new().buyer(BuyerSpec::new("Rui Exemplo")).shipped_to("FR"));
}

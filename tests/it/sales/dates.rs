//! The document's date and series.

use faturista::app::Config;
use faturista::fiscal::ReasonCode;
use faturista::sandbox::{Effect, Fault, HeldType, Operation, SaleSpec};
use jiff::civil::date;
use serde_json::json;

use super::{in_review, invoiced, issued};
use crate::world::{DAY, Provider, World, notes, on_both_providers, on_every_side};

fn paid_at(time: &str) -> SaleSpec {
    SaleSpec::new().paid_at(time.parse().unwrap())
}

#[test]
fn multibanco_and_sepa_are_dated_when_the_money_comes() {
    on_both_providers(json!({}), |world, seller| {
        for method in ["multibanco", "sepa_debit"] {
            let awaited = seller.shop.delayed_checkout(&SaleSpec::new().method(method));
            world.deliver(seller, &awaited.events);
            world.run_for(DAY * 3);
            let (today, document) =
                (world.company(seller).today(), issued(world, seller, &seller.shop.confirm(&awaited)));
            assert_eq!((document.date, notes(&document)), (today, ""));
        }
    });
}

#[test]
fn a_document_takes_the_payments_day_while_it_may_and_otherwise_states_it() {
    on_every_side(json!({}), |world, seller| {
        let in_time = invoiced(world, seller, &paid_at("2027-03-03T12:00:00Z"));
        assert_eq!((in_time.date, notes(&in_time)), (date(2027, 3, 3), ""));
        // Too late for the law, and then overtaken by that one.
        for (time, day) in [("2027-03-02T12:00:00Z", "02/03/2027"), ("2027-03-09T12:00:00Z", "09/03/2027")] {
            let document = invoiced(world, seller, &paid_at(time));
            assert_eq!(document.date, date(2027, 3, 10));
            assert!(document.notes.starts_with(&format!("Data da operação: {day}")));
        }
    });
}

#[test]
fn a_series_that_someone_else_has_moved_on_gives_todays_date() {
    on_every_side(json!({"document": {"type": "FT"}}), |world, seller| {
        seller.books.issue_by_hand(HeldType::FT, date(2027, 3, 9), "", 100, None);
        let sale = world.sell(seller, &paid_at("2027-03-04T12:00:00Z"));
        let dates: Vec<_> = seller.books.documents_for(&sale.id).iter().map(|held| held.date).collect();
        assert_eq!(dates, [date(2027, 3, 10); 2]);
    });
}

#[test]
fn a_draft_that_an_outage_made_too_old_is_rebuilt_with_todays_date() {
    on_both_providers(json!({}), |world, seller| {
        let books = seller.books.clone();
        let drafted = if seller.provider_url.contains("toconline") { Operation::Line } else { Operation::Create };
        seller.once(
            drafted,
            Effect::after(move || books.faults().add(Fault::on(Operation::Finalise, Effect::Throttle(3600)))),
        );
        let sale = world.sell(seller, &SaleSpec::new());
        world.clock.advance(DAY * 9);
        seller.books.faults().clear();
        let document = issued(world, seller, &sale);
        assert_eq!((document.date, document.notes.contains("10/03/2027")), (date(2027, 3, 19), true));
    });
}

#[test]
fn the_day_is_the_companys_and_not_utcs() {
    let world = World::with("2027-07-01T09:00:00Z", Config::default());
    for (slug, zone, day) in
        [("lisboa", "Europe/Lisbon", date(2027, 7, 1)), ("acores", "Atlantic/Azores", date(2027, 6, 30))]
    {
        let seller = world.seller(slug, Provider::TocOnline, json!({"time_zone": zone}));
        assert_eq!(invoiced(&world, &seller, &paid_at("2027-06-30T23:30:00Z")).date, day);
    }
}

#[test]
fn the_series_goes_by_the_documents_year_and_must_be_registered() {
    let world = World::with("2028-01-03T09:00:00Z", Config::default());
    let series = json!([{"name": "A2027", "year": 2027}, {"name": "A2028", "year": 2028}]);
    for (slug, provider) in [("oficina", Provider::InvoiceXpress), ("padaria", Provider::TocOnline)] {
        let seller = world.seller(slug, provider, json!({"series": series}));
        seller.books.add_series("A2027", true);
        seller.books.add_series("A2028", false);
        assert_eq!(invoiced(&world, &seller, &paid_at("2027-12-31T22:00:00Z")).series, "A2027");
        in_review(&world, &seller, &SaleSpec::new(), &[ReasonCode::SeriesMissing]);
        seller.books.add_series("A2028", true);
        world.run_for(crate::world::MINUTE);
        assert_eq!(invoiced(&world, &seller, &paid_at("2027-12-01T10:00:00Z")).series, "A2028");
    }
}

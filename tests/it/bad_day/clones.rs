//! Two copies of one data folder, running at once on machines that look the same.

use std::time::Duration;

use faturista::actions::takeover;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Quirks, SaleSpec};
use faturista::store::review::problems::ProblemCode;
use serde_json::json;

use super::final_documents;
use crate::world::{ACTOR, HOUR, MINUTE, Provider, Seller, World, on_every_side};

const SALES: usize = 20;

/// The two take turns, a job at a time.
fn run_together(servers: [&World; 2], time: Duration) {
    let clock = &servers[0].clock;
    let end = clock.now() + time;
    loop {
        while servers.map(|server| server.step().unwrap()).contains(&true) {}
        let wake = servers.iter().filter_map(|server| server.next_wake()).min();
        let Some(wake) = wake.filter(|wake| *wake <= end) else { return clock.advance_to(end) };
        clock.advance_to(wake);
    }
}

/// Both sweep the same sales at the same moment. Returns how many were invoiced twice.
fn duplicates_of_a_joint_sweep(provider: Provider, quirks: Quirks) -> usize {
    let world = World::new();
    let seller = Seller::new(&world, "oficina", provider, world.stripe.shop("oficina"));
    seller.books.set_quirks(quirks);
    let seller = world.add(seller, json!({}));
    let clone = world.clone_server();
    run_together([&world, &clone], MINUTE * 10);
    let sales: Vec<_> = (0..SALES).map(|_| seller.shop.invoice(&SaleSpec::new())).collect();
    run_together([&world, &clone], HOUR * 2);

    let has_stopped = |server: &World| server.problems(&seller) == [ProblemCode::AnotherServer];
    assert!(has_stopped(&world) || has_stopped(&clone));
    let documents = final_documents(&seller);
    sales.iter().filter(|sale| documents.iter().filter(|held| held.reference == sale.id).count() > 1).count()
}

#[test]
fn promise_2_copies_that_sweep_together_stop_before_a_duplicate_where_the_search_lists_drafts() {
    for provider in [Provider::InvoiceXpress, Provider::TocOnline] {
        for lag in [0, 15, 55] {
            let quirks = Quirks { search_lag: Duration::from_secs(lag), ..Quirks::default() };
            assert_eq!(duplicates_of_a_joint_sweep(provider, quirks), 0, "{provider:?}, {lag} s");
        }
    }
}

#[test]
fn where_the_search_lags_and_misses_drafts_they_stop_after_one_duplicate() {
    for provider in [Provider::InvoiceXpress, Provider::TocOnline] {
        for lag in [0, 15, 55] {
            let search_lag = Duration::from_secs(lag);
            let quirks = Quirks { search_lag, search_misses_drafts: true, ..Quirks::default() };
            let duplicates = duplicates_of_a_joint_sweep(provider, quirks);
            println!("{provider:?}, {lag} s: {duplicates} of {SALES}");
            assert!(duplicates <= 1);
        }
    }
}

#[test]
fn the_copy_without_webhooks_stops_at_its_first_sweep_and_the_other_goes_on() {
    on_every_side(json!({}), |world, seller| {
        let clone = world.clone_server();
        run_together([world, &clone], MINUTE * 10);
        for _ in 0..3 {
            world.deliver(seller, &seller.shop.invoice(&SaleSpec::new()).events);
            run_together([world, &clone], HOUR);
        }
        assert_eq!(clone.problems(seller), [ProblemCode::AnotherServer]);
        assert_eq!(world.problems(seller), []);
        assert_eq!(seller.books.documents().len(), 3);

        // It is the copy that stays, and it adopts what the other issued.
        assert!(takeover::confirm(&clone.app, ACTOR).unwrap());
        clone.run_for(HOUR * 7);
        assert_eq!(clone.problems(seller), []);
        assert!(clone.sales(seller).iter().all(|sale| sale.status() == SaleStatus::Issued));
        assert_eq!(seller.books.documents().len(), 3);
    });
}

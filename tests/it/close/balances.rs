//! The balance's change over any span, which is kept by the day.

use faturista::fiscal::Cents;
use faturista::fiscal::movement::{Category, Movement};
use faturista::store::closing::movements;

use crate::world::{HOUR, World};

#[test]
fn any_span_sums_exactly_its_own_movements_however_often_they_were_read() {
    let world = World::new();
    let company = world.company(&world.invoicexpress("oficina")).id;
    // Every six hours, so that some fall on midnight.
    let time = |step: u32| "2027-01-01T00:00:00Z".parse::<jiff::Timestamp>().unwrap() + HOUR * 6 * step;
    let movement = |step| Movement {
        id: format!("txn_{step}"),
        created_at: time(step),
        category: Category::Other,
        kind: "adjustment".into(),
        source: None,
        payment: None,
        pending: false,
        currency: "eur".into(),
        amount: Cents((1 << step) + 7),
        fee: Cents(7),
        fee_tax: Cents::ZERO,
        fee_for_others: Cents::ZERO,
    };
    for payout in [None, Some("po_1")] {
        world
            .app
            .store
            .write(|db| (0..14).try_for_each(|step| movements::save(db, company, &movement(step), payout)))
            .unwrap();
    }
    for (from, to) in (0..15).flat_map(|from| (0..15).map(move |to| (from, to))) {
        let net = world.read(|db| movements::net(db, company, time(from), time(to)));
        assert_eq!(net.values().sum::<Cents>().0, (from..to).map(|step| 1 << step).sum::<i64>(), "{from}..{to}");
    }
}

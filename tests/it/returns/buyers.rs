//! The VAT numbers of the recapitulative statement.

use faturista::actions::offboarding;
use faturista::close::returns::Warning;
use faturista::close::returns::calendar::DutyState;
use faturista::fiscal::Cents;
use faturista::sandbox::Operation;
use faturista::store::returns::buyers;
use serde_json::Value;

use super::*;
use crate::world::DAY;

const ROWS: [&str; 2] = ["DE 111111125 5 80060", "EL 123456783 5 30050"];

/// Returns the sales.
fn trade_abroad(world: &World, seller: &Seller) -> Vec<Sale> {
    let sales = [(GERMAN, 50040), (GERMAN, 40020), ("EL123456783", 30050), ("GB123456789", 40000)];
    let sales = sales.map(|(number, net)| sell(world, seller, &to_business(number, net)));
    credit(world, seller, &sales[1], 10000);
    sales.into()
}

#[test]
fn promise_6_the_statement_lists_eu_buyers_alone_and_their_numbers_stay_sealed() {
    let world = World::new();
    let seller = filer(&world);
    trade_abroad(&world, &seller);
    jump(&world, "2027-04-07");
    assert_eq!(returns(&world, &seller, "2027-Q1").warnings, [Warning::NotBalanced, Warning::FeesPartial]);
    world.run_for(DAY);
    file(&world, &seller, ReturnKind::Recapitulative, "2027-Q1").unwrap();

    let quarter = returns(&world, &seller, "2027-Q1");
    assert_eq!(
        (recapitulative(&quarter), fields(&quarter)),
        (ROWS.map(String::from).into(), vec!["PT 7 110110".into(), "PT 8 40000".into()])
    );
    let rounded: Vec<_> = quarter.lines.recapitulative.iter().map(|line| line.whole_euros()).collect();
    assert_eq!((rounded, quarter.warnings), (vec![Cents(80100), Cents(30100)], vec![Warning::FeeVatUnchosen]));
    for number in ["111111125", "123456783"] {
        assert!(!world.holds_in_the_clear(number));
    }

    offboarding::erase(&world.app, ACTOR, world.company(&seller).id).unwrap();
    let erased = returns(&world, &seller, "2027-Q1");
    assert_eq!(recapitulative(&erased), ["DE  5 80060", "EL  5 30050"]);
    assert_eq!(fields(&erased), ["PT 7 110110", "PT 8 40000"]);
    assert_eq!(erased.standing(ReturnKind::Recapitulative).unwrap().duty.state, DutyState::Filed);
}

#[test]
fn the_numbers_of_earlier_documents_are_read_once_and_nothing_is_dropped_meanwhile() {
    for provider in [Provider::InvoiceXpress, Provider::TocOnline] {
        let world = World::new();
        let seller = filer_at(&world, provider, Value::Null);
        for sale in trade_abroad(&world, &seller) {
            let invoice = world.documents(&seller, &sale.id)[0].id;
            world.app.store.write(|db| buyers::forget(db, invoice)).unwrap();
        }
        let before = returns(&world, &seller, "2027-Q1");
        assert!(fields(&before).is_empty() && before.warnings.contains(&Warning::BuyersUnknown));
        assert_eq!(before.lines.unassigned[0].amounts.net, Cents(150_110));

        world.run_for(DAY);
        let after = returns(&world, &seller, "2027-Q1");
        assert_eq!(recapitulative(&after), ROWS);
        assert_eq!(fields(&after), ["PT 7 110110", "PT 8 40000"]);
        let reads = seller.books.faults().calls(Operation::Read);
        world.run_for(DAY);
        assert_eq!(seller.books.faults().calls(Operation::Read), reads, "{provider:?}");
    }
}

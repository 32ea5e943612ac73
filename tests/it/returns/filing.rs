//! Marking returns as filed, the corrections that follow, and the calendar.

use faturista::actions::{keys, returns as actions};
use faturista::close::returns::calendar::duties;
use faturista::close::returns::{Filings, Warning};
use faturista::fiscal::returns::ReturnKind::{Oss, Periodic, Recapitulative};
use faturista::sandbox::{LineSpec, SaleSpec, TaxSpec};
use serde_json::{Value, json};

use super::*;
use crate::backup::{back_up, restore};
use crate::sweep::reconcile;
use crate::world::{refusal, temporary_folder};

fn calendar(world: &World, seller: &Seller) -> Vec<String> {
    let company = world.company(seller);
    let listed = world.read(|db| duties(db, &company));
    listed.iter().map(|duty| format!("{} {} {}", duty.kind, duty.period, duty.state)).collect()
}

fn corrections(world: &World, seller: &Seller, kind: ReturnKind, period: &str) -> Vec<(i64, i64)> {
    let returns = returns(world, seller, period);
    returns.standing(kind).unwrap().corrections.iter().map(|line| (line.filed.0, line.now.0)).collect()
}

fn withdraw(world: &World, seller: &Seller, kind: ReturnKind, period: &str) -> ActionResult<()> {
    actions::withdraw(&world.app, ACTOR, &world.company(seller), kind, period.parse().unwrap(), None)
}

#[test]
fn a_company_that_files_each_month_cannot_mark_a_quarter() {
    let world = World::new();
    let seller = filer_at(&world, Provider::InvoiceXpress, json!({"period": "monthly"}));
    sell(&world, &seller, &domestic(10000, "23"));
    jump(&world, "2027-04-07");
    assert_eq!(refusal(file(&world, &seller, Periodic, "2027-Q1")), "return_other_period");
    file(&world, &seller, Periodic, "2027-03").unwrap();
}

#[test]
fn a_filed_return_keeps_its_figures_and_any_change_is_a_correction_until_it_is_replaced() {
    let world = World::new();
    let seller = filer_at(&world, Provider::InvoiceXpress, json!({"oss": false}));
    let sale = sell(&world, &seller, &domestic(10000, "23"));
    assert_eq!(refusal(file(&world, &seller, Periodic, "2027-Q1")), "period_not_over");
    jump(&world, "2027-04-07");
    assert_eq!(calendar(&world, &seller), ["periodic 2027-Q1 ready", "periodic 2027-Q2 under_way"]);
    file(&world, &seller, Periodic, "2027-Q1").unwrap();
    assert_eq!(refusal(file(&world, &seller, Periodic, "2027-Q1")), "return_filed");
    assert_eq!(refusal(file(&world, &seller, Periodic, "2027-03")), "return_overlaps");

    // A credit note belongs to its own quarter, and touches nothing.
    credit(&world, &seller, &sale, 1230);
    let company = world.company(&seller);
    assert_eq!(world.read(|db| Ok(Filings::of(db, &company)?.current[0].touches)), 0);
    assert_eq!(calendar(&world, &seller)[0], "periodic 2027-Q1 filed");

    let late = sell(&world, &seller, &domestic(5000, "23").paid_at(morning("2027-03-20")));
    assert_eq!(calendar(&world, &seller)[0], "periodic 2027-Q1 to_correct");
    assert_eq!(corrections(&world, &seller, Periodic, "2027-Q1"), [(10000, 15000), (2300, 3450)]);
    file(&world, &seller, Periodic, "2027-Q1").unwrap();
    world.settle();
    assert_eq!(calendar(&world, &seller)[0], "periodic 2027-Q1 filed");

    assert!(seller.books.cancel_by_hand(&seller.document(&late.id).id));
    reconcile(&world, &seller);
    assert_eq!(calendar(&world, &seller)[0], "periodic 2027-Q1 to_correct");
    assert_eq!(refusal(file(&world, &seller, Periodic, "2027-Q1")), "return_incomplete");
    withdraw(&world, &seller, Periodic, "2027-Q1").unwrap();
    assert_eq!(calendar(&world, &seller)[0], "periodic 2027-Q1 filed", "the first mark counts again");
    withdraw(&world, &seller, Periodic, "2027-Q1").unwrap();
    assert_eq!(calendar(&world, &seller)[0], "periodic 2027-Q1 incomplete");
    assert_eq!(refusal(withdraw(&world, &seller, Periodic, "2027-Q1")), "return_not_filed");
    jump(&world, "2027-05-21");
    assert_eq!(calendar(&world, &seller)[0], "periodic 2027-Q1 overdue");
}

#[test]
fn a_change_of_settings_is_a_correction_too() {
    let world = World::new();
    let seller = filer_at(&world, Provider::InvoiceXpress, json!({"oss": false}));
    sell(&world, &seller, &exempt(4000));
    jump(&world, "2027-04-07");
    file(&world, &seller, Periodic, "2027-Q1").unwrap();
    world.settle();
    let choice = [("M07".parse().unwrap(), "8".parse().ok())];
    actions::pair(&world.app, ACTOR, &world.company(&seller), &choice).unwrap();
    assert_eq!(calendar(&world, &seller)[0], "periodic 2027-Q1 to_correct");
    assert_eq!(corrections(&world, &seller, Periodic, "2027-Q1"), [(0, 4000), (4000, 0)]);
}

#[test]
fn a_change_to_a_filed_oss_return_is_declared_once_in_the_next() {
    let world = World::new();
    let seller = filer(&world);
    let sale = sell(&world, &seller, &to_spain(100_000));
    jump(&world, "2027-04-07");
    file(&world, &seller, Oss, "2027-02").unwrap();
    credit(&world, &seller, &sale, 12100);
    assert!(corrections(&world, &seller, Oss, "2027-Q1").is_empty());
    sell(&world, &seller, &to_spain(30000).paid_at(morning("2027-03-20")));
    assert_eq!(corrections(&world, &seller, Oss, "2027-Q1"), [(21000, 27300)]);
    assert_eq!(refusal(file(&world, &seller, Oss, "2027-Q1")), "oss_corrected_later");

    jump(&world, "2027-07-07");
    assert_eq!(oss_corrections(&returns(&world, &seller, "2027-Q2")), ["ES 2027-Q1 4200"]);
    assert!(oss_corrections(&returns(&world, &seller, "2027-Q3")).is_empty());
    file(&world, &seller, Oss, "2027-Q2").unwrap();
    assert!(corrections(&world, &seller, Oss, "2027-Q1").is_empty());
    assert_eq!(refusal(withdraw(&world, &seller, Oss, "2027-Q1")), "later_oss_filed");

    sell(&world, &seller, &to_spain(1000).paid_at(morning("2027-03-21")));
    assert_eq!(oss_corrections(&returns(&world, &seller, "2027-Q2")), ["ES 2027-Q1 4200"]);
    assert_eq!(oss_corrections(&returns(&world, &seller, "2027-Q3")), ["ES 2027-Q1 210"]);
    withdraw(&world, &seller, Oss, "2027-Q2").unwrap();
    assert_eq!(oss_corrections(&returns(&world, &seller, "2027-Q2")), ["ES 2027-Q1 4410"]);
}

#[test]
fn the_statement_is_owed_only_with_eu_sales_and_monthly_above_fifty_thousand_of_goods() {
    let world = World::new();
    let seller = filer(&world);
    let mut changes = settings(&seller, Value::Null);
    changes["products"] = json!([{"product": "prod_forno", "supplies": "goods"}]);
    let rule = json!({"reason": "reverse_charge", "product": "prod_forno", "exemption": "M16"});
    changes["taxes"].as_array_mut().unwrap().push(rule);
    world.apply(&seller, changes).unwrap();
    let goods = |net| {
        let line =
            LineSpec::new("Forno", net).product("prod_forno").tax(TaxSpec::new("19", "DE").reason("reverse_charge"));
        let buyer = BuyerSpec::new("Beispiel GmbH").address("DE", "10115", "Berlin").tax_id("eu_vat", GERMAN);
        SaleSpec::of([line]).buyer(buyer).shipped_to("DE")
    };
    let statements = || {
        let mut listed = calendar(&world, &seller);
        listed.retain(|duty| duty.starts_with(&Recapitulative.to_string()));
        listed
    };
    sell(&world, &seller, &to_business("GB123456789", 1000));
    assert_eq!(calendar(&world, &seller), ["oss 2027-Q1 under_way", "periodic 2027-Q1 under_way"]);
    sell(&world, &seller, &goods(5_000_000));
    assert_eq!(statements(), ["recapitulative 2027-Q1 under_way"]);
    sell(&world, &seller, &goods(100));
    assert_eq!(statements(), ["recapitulative 2027-03 under_way"]);
    assert_eq!(recapitulative(&returns(&world, &seller, "2027-03")), ["DE 111111125 1 5000100"]);
    jump(&world, "2027-05-04");
    sell(&world, &seller, &to_business(GERMAN, 1000));
    assert_eq!(statements(), ["recapitulative 2027-03 overdue", "recapitulative 2027-05 under_way"]);
}

#[test]
fn a_mark_and_its_vat_numbers_outlast_a_restore_and_a_change_of_key() {
    let mut world = World::new();
    let seller = filer_at(&world, Provider::InvoiceXpress, json!({"oss": false}));
    sell(&world, &seller, &to_business(GERMAN, 50000));
    let folder = temporary_folder();
    let copy = back_up(&world, folder.path(), "copy.db");
    jump(&world, "2027-04-07");
    file(&world, &seller, Recapitulative, "2027-Q1").unwrap();

    restore(&mut world, &copy).unwrap();
    let clock = world.clock.clone();
    world.while_stopped(|location| keys::rotate(location, &clock, ACTOR).unwrap());
    assert_eq!(calendar(&world, &seller)[0], "recapitulative 2027-Q1 filed");
    let choice = [("M40".parse().unwrap(), "8".parse().ok())];
    actions::pair(&world.app, ACTOR, &world.company(&seller), &choice).unwrap();
    let quarter = returns(&world, &seller, "2027-Q1");
    assert_eq!(recapitulative(&quarter), ["DE 111111125 5 50000"]);
    assert!(quarter.warnings.contains(&Warning::RecapitulativeDiffers));
}

#[test]
fn filing_one_month_of_a_quarter_leaves_its_other_months_in_the_calendar() {
    let world = World::new();
    let seller = filer_at(&world, Provider::InvoiceXpress, json!({"oss": false}));
    world.apply(&seller, json!({"start_date": "2027-02-01"})).unwrap();
    sell(&world, &seller, &domestic(10000, "23"));
    jump(&world, "2027-04-07");
    file(&world, &seller, Periodic, "2027-02").unwrap();
    let listed = calendar(&world, &seller);
    assert_eq!(listed, ["periodic 2027-02 filed", "periodic 2027-03 ready", "periodic 2027-Q2 under_way"]);
    assert!(returns(&world, &seller, "2027-03").standing(Periodic).is_some());
}

//! Turning finalising on in the console, an administrator's override, and the reminder for active companies.

use faturista::actions::companies;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Quirks, SaleSpec};
use faturista::store::access::users::Role;
use faturista::store::review::findings::FindingKind::SelftestDue;
use serde_json::{Value, json};

use super::{run, untested};
use crate::browser::{Browser, complaint};
use crate::world::Provider::InvoiceXpress;
use crate::world::{ACTOR, Seller, World};

const SELFTEST: &str = "/companies/oficina/setup/selftest";
const OVERRIDE: &str = "/companies/oficina/setup/selftest/override";
const ACTIVATE: &str = "/companies/oficina/setup/activate";
const WHY_NOT: &str = "only once the self-test has passed";

fn drafting(quirks: Quirks) -> (World, Seller) {
    untested(InvoiceXpress, quirks, json!({"document": {"finalize": false}}))
}

fn is_reminded(world: &World, seller: &Seller) -> bool {
    world.finding_kinds(seller).contains(&SelftestDue)
}

/// The complaint, if any.
fn turn_finalising_on(user: &Browser) -> String {
    let answer = user.post("/companies/oficina/setup/documents", &[("type", "FR"), ("finalize", "true")]);
    complaint(&answer.text()).to_owned()
}

/// The complaint, if any.
fn activate(world: &World, seller: &Seller, user: &Browser) -> String {
    let revision = world.company(seller).revision.to_string();
    complaint(&user.post(ACTIVATE, &[("revision", &revision), ("anyway", "on")]).text()).to_owned()
}

#[test]
fn an_active_company_starts_to_finalise_only_after_a_pass() {
    let (world, seller) = drafting(Quirks::default());
    let ana = Browser::administrator(&world);
    assert!(turn_finalising_on(&ana).contains(WHY_NOT));
    assert!(!world.company(&seller).policy().document.finalize);

    assert!(ana.page(SELFTEST).contains("Teste Faturista"));
    assert!(ana.follow(ana.post(SELFTEST, &[])).contains("The self-test is running"));
    assert!(turn_finalising_on(&ana).contains(WHY_NOT));
    world.settle();
    assert!(ana.page(SELFTEST).contains("The self-test passed."));
    assert_eq!(turn_finalising_on(&ana), "");
    assert!(world.company(&seller).policy().document.finalize);
}

#[test]
fn pausing_is_no_way_round_it() {
    let (world, seller) = drafting(Quirks::default());
    let ana = Browser::administrator(&world);
    companies::pause(&world.app, ACTOR, &world.company(&seller)).unwrap();
    assert_eq!(turn_finalising_on(&ana), "");
    assert!(ana.page(ACTIVATE).contains(SELFTEST));
    assert!(activate(&world, &seller, &ana).contains(WHY_NOT));
    assert!(run(&world, &seller).passed);
    assert_eq!(activate(&world, &seller, &ana), "");
}

#[test]
fn after_a_failure_only_an_administrator_can_override_and_that_is_recorded() {
    let (world, seller) = drafting(Quirks { price_skew: 100, ..Quirks::default() });
    let ana = Browser::administrator(&world);
    let rui = Browser::signed_in(&world, "rui@example.com", Role::Accountant, None);
    assert!(!run(&world, &seller).passed);
    assert!(!rui.page(SELFTEST).contains(OVERRIDE));
    assert_eq!(rui.post(OVERRIDE, &[("note", "Quero")]).status, 403);
    assert_ne!(complaint(&ana.post(OVERRIDE, &[("note", " ")]).text()), "");
    assert!(turn_finalising_on(&rui).contains(WHY_NOT));

    let page = ana.follow(ana.post(OVERRIDE, &[("note", "Confirmado com o fornecedor")]));
    assert!(page.contains("ana@example.com allowed finalising") && page.contains("Confirmado com o fornecedor"));
    assert!(ana.page("/settings/audit").contains("Allowed finalising without a passed self-test"));
    assert!(!is_reminded(&world, &seller));
    assert_eq!(turn_finalising_on(&rui), "");
}

#[test]
fn a_pass_holds_only_for_the_account_that_was_tried() {
    let (world, seller) = drafting(Quirks::default());
    assert!(run(&world, &seller).passed);
    let other = Seller::new(&world, "outra", InvoiceXpress, seller.shop.clone());
    let changes = json!({"provider": other.books.settings(&other.provider_url), "document": {"finalize": false}});
    companies::apply(&world.app, ACTOR, seller.settings(changes)).unwrap();
    assert!(is_reminded(&world, &seller));
    let ana = Browser::administrator(&world);
    assert!(!ana.page(SELFTEST).contains("The self-test passed."));
    assert!(turn_finalising_on(&ana).contains(WHY_NOT));
}

#[test]
fn a_company_that_already_finalises_goes_on_with_a_reminder() {
    let (world, seller) = untested(InvoiceXpress, Quirks::default(), Value::Null);
    let ana = Browser::administrator(&world);
    assert!(is_reminded(&world, &seller));
    assert!(ana.page("/").contains("Self-test to run"));
    assert!(ana.page("/companies/oficina/queue?topic=finding:selftest_due").contains(SELFTEST));

    companies::pause(&world.app, ACTOR, &world.company(&seller)).unwrap();
    assert!(!is_reminded(&world, &seller));
    assert_eq!(activate(&world, &seller, &ana), "");
    assert_eq!(world.state(&seller, &world.sell(&seller, &SaleSpec::new()).id), SaleStatus::Issued);
    assert!(is_reminded(&world, &seller));
    assert!(run(&world, &seller).passed);
    assert!(!is_reminded(&world, &seller));
}

//! The monthly summary for a company's owner, against a real SMTP listener.

use faturista::actions::{close, mail};
use faturista::sandbox::{BuyerSpec, LineSpec, SaleSpec};
use faturista::store::review::findings::FindingKind;
use serde_json::{Value, json};

use super::{jump, priced};
use crate::browser::{Browser, complaint};
use crate::smtp::{MailServer, Mood, Received};
use crate::sweep::reconcile;
use crate::world::{ACTOR, HOUR, Provider, Seller, World};

const OWNER: &str = "gerente@example.com";
const PAGE: &str = "/companies/oficina/books/2027-03/summary";

/// On 2 April, after a sale of 100.00 plus VAT and a payout of 40.00 in March.
fn march(settings: Value) -> (World, Seller, MailServer) {
    let world = World::new();
    let server = MailServer::start();
    mail::save(&world.app, ACTOR, server.settings()).unwrap();
    let seller = world.seller("oficina", Provider::InvoiceXpress, settings);
    world.sell(&seller, &priced(10_000).buyer(BuyerSpec::new("Rita Exemplo")));
    seller.shop.manual_payout(4000);
    jump(&world, "2027-04-02T10:00:00Z");
    reconcile(&world, &seller);
    (world, seller, server)
}

fn with_owner() -> Value {
    json!({"books": {"owner_email": OWNER, "owner_language": "en"}})
}

fn sign_off(world: &World, seller: &Seller) {
    close::sign_off(&world.app, ACTOR, &world.company(seller), "2027-03".parse().unwrap(), None, "Visto").unwrap();
}

fn reopen(world: &World, seller: &Seller) {
    close::reopen(&world.app, ACTOR, &world.company(seller), "2027-03".parse().unwrap()).unwrap();
}

fn mailed(world: &World, server: &MailServer) -> Vec<Received> {
    world.run_for(HOUR);
    server.take().into_iter().filter(|email| email.to == OWNER).collect()
}

#[test]
fn nothing_is_mailed_by_default() {
    let (world, seller, server) = march(Value::Null);
    sign_off(&world, &seller);
    world.run_for(HOUR);
    assert!(server.take().iter().all(|email| !email.body.contains("Stripe de")));
    assert!(Browser::administrator(&world).page(PAGE).contains("nobody is mailed"));
}

#[test]
fn signing_off_mails_the_owner_once() {
    let (world, seller, server) = march(with_owner());
    assert!(mailed(&world, &server).is_empty());
    sign_off(&world, &seller);
    let [email] = &mailed(&world, &server)[..] else { panic!("not one summary") };
    for part in [
        "without VAT: 100.00 €",
        "Received from customers: 123.00 €",
        "Fees: 2.10 €",
        "Paid out to the bank: 40.00 €",
        "end of the month: 80.90 €",
        "2027: 23.00 €, to be paid by 25/05/2027",
    ] {
        assert!(email.body.contains(part), "{part} is not in {}", email.body);
    }
    assert!(!email.body.contains("Rita") && !email.body.contains('⟦') && !email.body.contains("{$"));

    reopen(&world, &seller);
    sign_off(&world, &seller);
    assert!(mailed(&world, &server).is_empty());

    let browser = Browser::administrator(&world);
    let page = browser.get(PAGE);
    assert!(browser.follow(browser.confirm(PAGE, &page)).contains("waiting to be sent"));
    assert_eq!(mailed(&world, &server).len(), 1);
    assert_eq!(browser.confirm(PAGE, &page).status / 100, 4);
    assert!(mailed(&world, &server).is_empty());
}

#[test]
fn it_waits_out_an_outage_and_is_dropped_when_the_month_is_reopened() {
    let (world, seller, server) = march(with_owner());
    server.set(Mood::Down);
    sign_off(&world, &seller);
    assert!(mailed(&world, &server).is_empty());
    reopen(&world, &seller);
    server.set(Mood::Willing);
    assert!(mailed(&world, &server).is_empty());

    server.set(Mood::Refusing(450));
    sign_off(&world, &seller);
    assert!(mailed(&world, &server).is_empty());
    server.set(Mood::Willing);
    assert_eq!(mailed(&world, &server).len(), 1);
}

#[test]
fn one_that_may_have_arrived_is_not_repeated_and_a_person_is_told() {
    let (world, seller, server) = march(with_owner());
    server.set(Mood::LosingReplies);
    sign_off(&world, &seller);
    assert_eq!(mailed(&world, &server).len(), 1);
    server.set(Mood::Willing);
    assert!(mailed(&world, &server).is_empty());
    assert!(world.finding_kinds(&seller).contains(&FindingKind::SummaryUndelivered));
}

#[test]
fn an_exempt_owner_reads_the_distance_to_the_limit() {
    let world = World::new();
    let vat = json!([{"from": "2027-01-01", "regime": "art53"}]);
    let seller =
        world.seller("oficina", Provider::InvoiceXpress, json!({"vat": vat, "taxes": [], "default_exemption": "M10"}));
    world.sell(&seller, &SaleSpec::of([LineSpec::new("Aulas", 400_000).untaxed()]));
    let browser = Browser::administrator(&world);
    let page = browser.page(PAGE);
    assert!(page.contains("faltam 11000,00 € para 15000,00 €") && !page.contains("IVA a pôr de parte"), "{page}");

    let owner = "/companies/oficina/books/2027-03/owner";
    let refused = browser.post(owner, &[("owner_email", "gerente")]).text();
    assert!(complaint(&refused).contains("is not valid") && refused.contains("value=\"gerente\""));
    let saved =
        browser.follow(browser.post(owner, &[("owner_email", " gerente@example.com "), ("owner_language", "en")]));
    assert!(saved.contains("11000.00 € short of 15000.00 €") && saved.contains("not signed off yet"), "{saved}");
    assert!(complaint(&browser.post(PAGE, &[("seen", "0")]).text()).contains("Sign the month off first"));
}

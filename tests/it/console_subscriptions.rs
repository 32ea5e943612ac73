//! The console's pages for subscriptions, API tokens and the mail server.

use faturista::sandbox::{BuyerSpec, Effect, Fault, LineSpec, Operation, SaleSpec, Service};
use faturista::store::access::users::Role;
use serde_json::Value;

use crate::browser::{Browser, complaint};
use crate::smtp::{MailServer, Mood};
use crate::world::{ACTOR, HOUR, World, request};

#[test]
fn the_list_puts_dunning_first_is_paged_and_keeps_to_the_users_companies() {
    let world = World::new();
    let (own, other) = (world.invoicexpress("oficina"), world.invoicexpress("atelier"));
    let browser = Browser::administrator(&world);
    assert!(browser.page("/subscriptions").contains("No subscriptions"));

    let owing = own.shop.subscribe(&SaleSpec::new()).subscription.unwrap();
    own.shop.fail_renewal(&owing);
    let foreign =
        other.shop.subscribe_through_checkout(&SaleSpec::new().client_reference_id("user-7")).subscription.unwrap();
    world.clock.advance(HOUR);
    (0..50).for_each(|_| _ = own.shop.subscribe(&SaleSpec::new()));
    for seller in [&own, &other] {
        world.deliver(seller, seller.shop.take_events().iter().filter(|event| event.kind.starts_with("customer.")));
    }
    world.run_due();

    let first = browser.page("/subscriptions");
    assert!(first.split("<tr>").nth(2).is_some_and(|row| row.contains(&owing) && row.contains("Payment failed")));
    assert!(!first.contains(&foreign) && first.contains("before=50"));
    assert!(browser.page("/subscriptions?before=50").contains(&foreign));
    let limited = Browser::signed_in(&world, "rui@example.com", Role::Reader, Some(vec![world.company(&own).id]));
    for search in [None, Some(" user-7 "), Some(&foreign)] {
        let ask = |browser: &Browser| match search {
            None => browser.get("/subscriptions?company=atelier").text(),
            Some(text) => browser.follow(browser.post("/search/subscriptions", &[("q", text)])),
        };
        let page = ask(&browser);
        assert!(page.contains(&format!("atelier/{foreign}")) && !page.contains(&owing), "{search:?}");
        assert!(!ask(&limited).contains("atelier/"), "{search:?}");
    }
    assert!(!limited.page(&format!("/subscriptions/oficina/{owing}")).contains("Pause collection"));
}

#[test]
fn each_command_is_explained_first_and_a_double_click_acts_once() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let spec = SaleSpec::of([LineSpec::new("<b>Base</b>", 1000)]).buyer(BuyerSpec::new("Rita Exemplo"));
    let first = seller.shop.subscribe(&spec);
    world.process(&seller, &first.events);
    let (browser, price) = (Browser::administrator(&world), seller.shop.price(&LineSpec::new("Plano Pro", 2500)));
    let path = format!("/subscriptions/oficina/{}", first.subscription.unwrap());
    let page = browser.page(&path);
    let number = world.report(&seller, &first.id).documents.remove(0).number.unwrap();
    assert!(page.contains("Rita Exemplo") && page.contains(&number) && !page.contains("<b>"));
    let sale_page = format!("/companies/oficina/sales/{}", first.id);
    assert!(page.contains(&sale_page) && browser.page(&sale_page).contains(&number));
    assert!(browser.page(&format!("{path}/change")).contains("Plano Pro · 25.00\u{a0}€ / month"));
    assert!(complaint(&browser.post(&format!("{path}/change"), &[]).text()).contains("which price"));

    let steps = [
        ("pause", "Collection paused"),
        ("resume", "Pause collection"),
        ("change", "<h1>Plano Pro"),
        ("cancel", "Set to end"),
        ("keep", "Cancel at period end"),
        ("cancel_now", "Cancelled"),
    ];
    for (sent, (verb, result)) in steps.into_iter().enumerate() {
        let target = format!("{path}/{verb}");
        assert!(browser.page(&path).contains(&format!("{target}\"")), "{verb} is offered");
        browser.page(&target);
        assert_eq!(world.stripe.faults().calls(Operation::StripeWrite), sent);
        (0..2).for_each(|_| assert_eq!(browser.post(&target, &[("price", &price)]).status, 303));
        assert!(browser.page(&path).contains("Being read again"));
        world.run_due();
        assert!(browser.page(&path).contains(result), "{verb}");
    }
    assert_eq!(world.stripe.faults().calls(Operation::StripeWrite), steps.len());

    world.stripe.faults().add(Fault::any(Effect::Status(503)));
    assert!(browser.page(&path).contains(&number), "the page opens without Stripe");
}

#[test]
fn a_key_that_may_not_write_is_explained_on_the_page() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let id = seller.shop.subscribe(&SaleSpec::new()).subscription.unwrap();
    seller.shop.new_key(&["subscription_write"]);
    world.apply(&seller, Value::Null).unwrap();
    world.run_due();
    let answer = Browser::administrator(&world).post(&format!("/subscriptions/oficina/{id}/pause"), &[]);
    assert!(complaint(&answer.text()).contains("Write permission for Subscriptions"));
}

#[test]
fn a_token_is_shown_once_and_can_be_revoked() {
    let world = World::new();
    world.invoicexpress("oficina");
    let (browser, path) = (Browser::administrator(&world), "/companies/oficina/tokens");
    let made = browser.post(path, &[("name", "Loja"), ("access", "read")]).text();
    let token = made.split(['<', '>']).find(|text| text.starts_with("faturista_")).unwrap();
    let bearer = format!("Bearer {token}");
    let status = || request("GET", &world.url("/api/v1/subscriptions"), &[("authorization", &bearer)], b"").status;
    assert_eq!(status(), 200);
    let page = browser.page(path);
    assert!(page.contains("Read only") && !page.contains(token));
    assert!(complaint(&browser.post(path, &[("name", "loja")]).text()).contains("already has a token"));
    assert_eq!(browser.post(&format!("{path}/revoke"), &[("token", "Loja")]).status, 303);
    assert_eq!(status(), 401);
}

#[test]
fn the_mail_server_is_saved_and_tried_and_its_password_is_never_shown() {
    let (world, server) = (World::new(), MailServer::start());
    let (browser, smtp) = (Browser::administrator(&world), server.settings());
    let save = |port: &str| {
        let login = [("username", &*smtp.username), ("password", smtp.password.expose())];
        let fields = [("host", "127.0.0.1"), ("security", "none"), ("port", port), ("from", " alertas@example.com ")];
        browser.post("/settings/mail", &[&login[..], &fields].concat())
    };
    assert!(complaint(&save("70000").text()).contains("1 to 65535"));
    assert_eq!(save(&smtp.port.to_string()).status, 303);
    assert!(!browser.page("/settings/mail").contains(smtp.password.expose()));
    assert_eq!(browser.post("/settings/mail/test", &[]).status, 303);
    assert_eq!(server.take()[0].to, ACTOR);
    server.set(Mood::Down);
    assert!(complaint(&browser.post("/settings/mail/test", &[]).text()).contains("come back later"));
    browser.post("/settings/mail/off", &[]);
    assert!(browser.page("/settings/mail").contains("Not set up"));
}

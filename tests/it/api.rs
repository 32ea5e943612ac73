//! `/api/v1`: its tokens, its walls and its answers.

use std::sync::{Arc, Barrier};

use faturista::actions::tokens;
use faturista::sandbox::{Effect, Fault, LineSpec, Operation, SaleSpec, Service};
use serde_json::{Value, json};

use crate::world::{ACTOR, Answer, HOUR, MINUTE, Provider, Seller, World, refusal, request};

struct Site<'a> {
    world: &'a World,
    token: String,
}

impl<'a> Site<'a> {
    fn new(world: &'a World, seller: &Seller, name: &str, writes: bool) -> Self {
        let token = tokens::create(&world.app, ACTOR, world.company(seller).id, name, writes).unwrap();
        Self { world, token: token.expose().into() }
    }

    fn call(&self, method: &str, path: &str, body: &str) -> Answer {
        let (url, bearer) = (self.world.url(&format!("/api/v1/{path}")), format!("Bearer {}", self.token));
        request(method, &url, &[("authorization", &bearer)], body.as_bytes())
    }

    #[track_caller]
    fn json(&self, method: &str, path: &str, body: &str) -> Value {
        let answer = self.call(method, path, body);
        assert_eq!(answer.status, 200, "{}", answer.text());
        serde_json::from_slice(&answer.body).unwrap()
    }

    #[track_caller]
    fn ids(&self, query: &str) -> (Vec<String>, bool) {
        let page = self.json("GET", &format!("subscriptions?{query}"), "");
        let ids = page["data"].as_array().unwrap().iter().map(|entry| entry["id"].as_str().unwrap().to_owned());
        (ids.collect(), page["has_more"] == true)
    }

    /// The status and the code.
    #[track_caller]
    fn error(&self, method: &str, path: &str, body: &str) -> String {
        let answer = self.call(method, path, body);
        let error = &serde_json::from_slice::<Value>(&answer.body).unwrap()["error"];
        assert!(error["message"].as_str().is_some_and(|message| !message.contains('⟦')), "{}", answer.text());
        format!("{} {}", answer.status, error["code"].as_str().unwrap())
    }
}

fn subscribe(world: &World, seller: &Seller, reference: &str) -> (String, String) {
    let first = seller.shop.subscribe_through_checkout(&SaleSpec::new().client_reference_id(reference));
    world.process(seller, &first.events);
    (first.subscription.unwrap(), first.id)
}

#[test]
fn a_token_is_stored_hashed_and_works_until_it_is_revoked() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let (site, company) = (Site::new(&world, &seller, " Site ", false), world.company(&seller).id);
    assert_eq!(site.ids(""), (vec![], false));
    assert!(!world.holds_in_the_clear(&site.token));
    assert_eq!(refusal(tokens::create(&world.app, ACTOR, company, "site", true)), "token_name_taken");
    assert_eq!(refusal(tokens::create(&world.app, ACTOR, company, " ", true)), "token_name_invalid");

    let anonymous = world.get("/api/v1/subscriptions");
    assert_eq!((anonymous.status, anonymous.header("www-authenticate")), (401, Some("Bearer")));
    tokens::revoke(&world.app, ACTOR, company, "SITE").unwrap();
    assert_eq!(site.error("GET", "subscriptions", ""), "401 token_invalid");
    assert_eq!(refusal(tokens::revoke(&world.app, ACTOR, company, "site")), "token_unknown");
}

#[test]
fn a_token_never_reaches_another_company() {
    let world = World::new();
    let (ours, theirs) = (world.invoicexpress("oficina"), world.invoicexpress("padaria"));
    let (own, _) = subscribe(&world, &ours, "user-1");
    let (id, invoice) = subscribe(&world, &theirs, "user-1");
    let site = Site::new(&world, &ours, "site", true);

    assert_eq!(site.ids("").0, [&*own]);
    assert_eq!(site.ids("client_reference_id=user-1").0, [&*own]);
    assert!(site.ids(&format!("customer={}", theirs.shop.object(&id)["customer"].as_str().unwrap())).0.is_empty());
    for (method, path) in [
        ("GET", format!("subscriptions/{id}")),
        ("GET", format!("subscriptions?starting_after={id}")),
        ("POST", format!("subscriptions/{id}/cancel")),
    ] {
        assert_eq!(site.error(method, &path, ""), "404 subscription_unknown");
    }
    for path in [format!("payments/{invoice}"), format!("payments/{invoice}/pdf")] {
        assert_eq!(site.error("GET", &path, ""), "404 payment_unknown");
    }
    assert_eq!(world.stripe.faults().calls(Operation::StripeWrite), 0);
    assert_eq!(refusal(tokens::revoke(&world.app, ACTOR, world.company(&theirs).id, "site")), "token_unknown");
}

#[test]
fn subscriptions_are_found_by_id_customer_or_reference_a_page_at_a_time() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let [oldest, other, newest] = ["rita+pt@example.com", "user-2", "rita+pt@example.com"].map(|reference| {
        world.clock.advance(HOUR);
        subscribe(&world, &seller, reference).0
    });
    let renewal = seller.shop.renew_requiring_action(&other);
    world.process(&seller, &renewal.events);
    let site = Site::new(&world, &seller, "site", false);

    let rita = "client_reference_id=rita%2Bpt%40example.com&limit=1";
    assert_eq!(site.ids(rita), (vec![newest.clone()], true));
    assert_eq!(site.ids(&format!("{rita}&starting_after={newest}")), (vec![oldest.clone()], false));
    assert_eq!(site.ids("").0, [&*newest, &other, &oldest]);
    let shown = site.json("GET", &format!("subscriptions/{other}"), "");
    assert_eq!(
        json!([shown["access"], shown["attention"], shown["buyer_link"], shown["client_reference_id"]]),
        json!([true, "action_required", seller.shop.object(&renewal.id)["hosted_invoice_url"], "user-2"])
    );
    let customer = shown["customer"].as_str().unwrap();
    assert_eq!(site.ids(&format!("customer={customer}&client_reference_id=user-2")).0, [other]);

    assert!(site.call("GET", "subscriptions?limit=x", "").text().contains("limit: invalid digit"));
    for query in ["client_reference_id=", "customer=%20", "customer", "client_reference=user-2", "limit=0", "limit=x"] {
        assert_eq!(site.error("GET", &format!("subscriptions?{query}"), ""), "400 request_invalid", "{query}");
    }
}

#[test]
fn only_a_writing_token_sends_commands() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let (id, _) = subscribe(&world, &seller, "user-1");
    let path = |verb: &str| format!("subscriptions/{id}/{verb}");
    assert_eq!(Site::new(&world, &seller, "leitura", false).error("POST", &path("pause"), ""), "403 token_read_only");

    let (site, price) = (Site::new(&world, &seller, "site", true), seller.shop.price(&LineSpec::new("Pro", 2500)));
    for (method, path, body, expected) in [
        ("GET", path("cancel"), "", "405 method_wrong"),
        ("POST", path("delete"), "", "404 route_unknown"),
        ("POST", path("cancel?now=true"), "", "400 request_invalid"),
        ("POST", path("cancel"), r#"{"now": "false"}"#, "400 request_invalid"),
        ("POST", path("cancel"), "now=true", "400 json_invalid"),
        ("POST", path("change"), "", "400 request_invalid"),
        ("POST", path("pause"), &" ".repeat(17_000), "413 body_too_large"),
    ] {
        assert_eq!(site.error(method, &path, body), expected, "{path}");
    }
    assert_eq!(world.stripe.faults().calls(Operation::StripeWrite), 0);

    for (verb, body, field, expected) in [
        ("pause", "", "collection_paused", json!(true)),
        ("resume", "{}", "collection_paused", json!(false)),
        ("change", &json!({"price": price}).to_string(), "price", json!(price)),
        ("cancel", "", "cancel_at_period_end", json!(true)),
        ("keep", "", "cancel_at_period_end", json!(false)),
        ("cancel", r#"{"now": true}"#, "access", json!(false)),
    ] {
        assert_eq!(site.json("POST", &path(verb), body)["changed"], true);
        assert_eq!(site.json("POST", &path(verb), body)["changed"], false);
        world.run_due();
        assert_eq!(site.json("GET", &format!("subscriptions/{id}"), "")[field], expected, "{verb}");
    }
    assert_eq!(site.error("POST", &path("pause"), ""), "409 subscription_ended");

    world.stripe.faults().add(Fault::any(Effect::Status(503)));
    assert_eq!(site.error("POST", &path("pause"), ""), "502 stripe_failed");
    assert_eq!(site.ids("").0, [id], "reads need no Stripe");
}

#[test]
fn a_payment_gives_its_documents_and_the_pdf_of_an_issued_one() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let drafter = world.seller("padaria", Provider::TocOnline, json!({"document": {"finalize": false}}));
    let [sale, draft] = [&seller, &drafter].map(|seller| {
        let sale = seller.shop.invoice(&SaleSpec::new());
        world.process(seller, &sale.events);
        sale
    });
    let site = Site::new(&world, &seller, "site", false);
    let shown = site.json("GET", &format!("payments/{}", sale.payment_intents[0]), "");
    assert_eq!(shown, json!(world.report(&seller, &sale.id)));

    let number = shown["documents"][0]["number"].as_str().unwrap().replace(' ', "%20");
    for query in [String::new(), format!("?number={number}")] {
        let pdf = site.call("GET", &format!("payments/{}/pdf{query}", sale.id), "");
        assert_eq!((pdf.status, pdf.header("content-type")), (200, Some("application/pdf")), "{}", pdf.text());
        assert!(pdf.body.starts_with(b"%PDF"));
    }
    assert_eq!(site.error("GET", &format!("payments/{}/pdf?number=FR+WEB/99", sale.id), ""), "404 document_not_issued");
    let other_site = Site::new(&world, &drafter, "site", false);
    assert_eq!(other_site.error("GET", &format!("payments/{}/pdf", draft.id), ""), "404 document_not_issued");
}

#[test]
fn a_token_over_its_rate_waits_for_the_next_minute_and_holds_up_no_other() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let site = Site::new(&world, &seller, "site", false);
    for _ in 0..1200 {
        assert_eq!(site.call("GET", "nothing", "").status, 404);
    }
    world.clock.advance(MINUTE / 4);
    assert_eq!(site.error("GET", "subscriptions", ""), "429 too_many_requests");
    assert_eq!(site.call("GET", "subscriptions", "").header("retry-after"), Some("45"));
    assert_eq!(Site::new(&world, &seller, "loja", false).ids(""), (vec![], false));
    world.clock.advance(MINUTE * 3 / 4);
    assert_eq!(site.ids(""), (vec![], false));
}

#[test]
fn pdfs_cannot_use_up_the_companys_rate_at_the_provider() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let other = world.invoicexpress("atelier");
    let site = Site::new(&world, &seller, "site", false);
    let pdf = "payments/in_unknown/pdf";
    for _ in 0..60 {
        assert_eq!(site.error("GET", pdf, ""), "404 payment_unknown");
    }
    assert_eq!(Site::new(&world, &seller, "loja", false).error("GET", pdf, ""), "429 too_many_requests");
    assert_eq!(site.ids(""), (vec![], false));
    assert_eq!(Site::new(&world, &other, "site", false).error("GET", pdf, ""), "404 payment_unknown");
}

#[test]
fn a_slow_provider_holds_only_eight_of_a_companys_requests() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = seller.shop.invoice(&SaleSpec::new());
    world.process(&seller, &sale.events);
    let site = Site::new(&world, &seller, "site", false);
    let pdf = format!("payments/{}/pdf", sale.id);
    let all_have_arrived = Arc::new(Barrier::new(9));
    let may_go_on = Arc::new(Barrier::new(9));
    let barriers = [all_have_arrived.clone(), may_go_on.clone()];
    let hang = Effect::before(move || {
        for barrier in &barriers {
            barrier.wait();
        }
    });
    seller.books.faults().add(Fault::on(Operation::Pdf, hang).times(8));
    let ninth = std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| site.call("GET", &pdf, ""));
        }
        all_have_arrived.wait();
        let ninth = site.call("GET", &pdf, "").status;
        may_go_on.wait();
        ninth
    });
    assert_eq!(ninth, 429);
    assert_eq!(site.call("GET", &pdf, "").status, 200);
}

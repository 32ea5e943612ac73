//! From Stripe's delivery to one sale: signatures, statuses, repeats and order.

use std::time::Duration;

use faturista::fiscal::lifecycle::SaleStatus;
use faturista::queue::jobs;
use faturista::sandbox::{Effect, Fault, Operation, Sale, SaleSpec, Service, sign};
use faturista::store::billing::arrivals;
use faturista::store::billing::events::{self, EventState, IgnoredDelivery};
use faturista::store::review::findings::FindingKind;
use faturista::stripe::event::Event;
use faturista::work::intake;
use serde_json::{Value, json};

use crate::process::eventually;
use crate::world::{HOUR, Provider, Seller, World, on_both_providers, on_every_side, request};

fn post(world: &World, path: &str, signature: &str, body: &[u8]) -> u16 {
    request("POST", &world.url(path), &[("stripe-signature", signature)], body).status
}

fn count(world: &World, seller: &Seller, outcome: IgnoredDelivery) -> i64 {
    world.run_due();
    let company = world.company(seller).id;
    let counts = world.read(|db| events::ignored_deliveries(db, company));
    counts.iter().filter(|counted| counted.outcome == outcome).map(|counted| counted.count).sum()
}

fn event_state(world: &World, seller: &Seller, id: &str) -> Option<EventState> {
    let company = world.company(seller).id;
    world.read(|db| events::find(db, company, id)).map(|event| event.state)
}

#[test]
fn promise_1_an_acknowledged_event_survives_a_crash() {
    on_every_side(json!({}), |world, seller| {
        let sale = seller.shop.invoice(&SaleSpec::new());
        world.deliver(seller, &sale.events);
        world.restart();
        assert_eq!(event_state(world, seller, &sale.event("invoice.paid").id), Some(EventState::Processing));
        world.settle();
        assert_eq!(world.state(seller, &sale.id), SaleStatus::Issued);
        assert_eq!(seller.document(&sale.id).total, 1230);
    });
}

/// Stores the sales' events as the server does with deliveries that arrive together.
fn store_together(world: &World, sales: &[(&Seller, &Sale)]) {
    let mut together = Vec::new();
    for (seller, sale) in sales {
        let events = sale.events.iter().map(|event| Event::parse(event.body.as_bytes()).unwrap());
        together.extend(events.map(|event| intake::new_event(&world.company(seller), event)));
    }
    world.app.store.write(|db| intake::store_together(db, &together)).unwrap();
}

#[test]
fn promise_1_a_burst_that_was_cut_off_is_counted_and_then_filed_by_the_next_start() {
    let mut world = World::new();
    let seller = world.invoicexpress("oficina");
    world.settle();
    let sales: Vec<Sale> = (0..6).map(|_| seller.shop.invoice(&SaleSpec::new())).collect();
    let each_twice: Vec<_> = sales.iter().chain(&sales).map(|sale| (&seller, sale)).collect();
    store_together(&world, &each_twice);
    assert!(world.read(jobs::counts).due >= 12);
    assert_eq!(event_state(&world, &seller, &sales[0].event("invoice.paid").id), None);

    world.restart();
    assert_eq!(world.get("/healthz").status, 200);
    eventually(|| (!world.read(arrivals::any)).then_some(()));
    world.settle();
    assert!(sales.iter().all(|sale| world.state(&seller, &sale.id) == SaleStatus::Issued));
    assert_eq!(seller.books.documents().len(), 6);
}

#[test]
fn another_companys_event_does_not_wait_behind_a_burst() {
    let world = World::new();
    let busy = world.invoicexpress("oficina");
    let quiet = world.invoicexpress("loja");
    let burst: Vec<Sale> = (0..6).map(|_| busy.shop.invoice(&SaleSpec::new())).collect();
    let mut lone = quiet.shop.invoice(&SaleSpec::new());
    lone.events.retain(|event| event.kind == "invoice.paid");
    let mut together: Vec<_> = burst.iter().map(|sale| (&busy, sale)).collect();
    together.push((&quiet, &lone));
    store_together(&world, &together);
    assert_eq!(event_state(&world, &busy, &burst[0].event("invoice.paid").id), None);
    assert_eq!(event_state(&world, &quiet, &lone.events[0].id), Some(EventState::Processing));
}

#[test]
fn a_payment_in_a_burst_keeps_the_time_that_its_event_gave() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let company = world.company(&seller).id;
    let sale = seller.shop.payment_intent(&SaleSpec::new());
    let paid_at = world.clock.now();
    world.clock.advance(HOUR);
    store_together(&world, &[(&seller, &sale); 4]);
    assert!(!world.app.store.write(|db| intake::file_arrivals(db, 100)).unwrap());
    let job = world.read(|db| jobs::find(db, company.into(), "payment", &sale.id)).unwrap();
    assert_eq!(job.hint, Some(paid_at));
}

/// A copy of the server must not take the journal that it inherited for webhooks that reach it.
#[test]
fn an_event_of_a_burst_counts_as_delivered_when_it_arrived() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let company = world.company(&seller).id;
    let sale = seller.shop.invoice(&SaleSpec::new());
    let arrived_at = world.clock.now();
    store_together(&world, &[(&seller, &sale); 4]);
    world.clock.advance(HOUR);
    world.app.store.write(|db| intake::file_arrivals(db, 100)).unwrap();
    assert_eq!(world.read(|db| events::last_delivery(db, company)), Some(arrived_at));
    assert_eq!(event_state(&world, &seller, &sale.event("invoice.paid").id), Some(EventState::Processing));
}

#[test]
fn an_event_for_a_job_of_an_unknown_kind_does_not_block_the_journal() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = seller.shop.invoice(&SaleSpec::new());
    let event = Event::parse(sale.events[0].body.as_bytes()).unwrap();
    let mut strange = intake::new_event(&world.company(&seller), event);
    strange.stripe_id = "evt_strange".to_owned();
    strange.job_kind = Some("no_such_kind".to_owned());
    world.app.store.write(|db| arrivals::append(db, &strange)).unwrap();
    store_together(&world, &[(&seller, &sale); 4]);
    assert!(!world.app.store.write(|db| intake::file_arrivals(db, 100)).unwrap());
    world.settle();
    assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
}

#[test]
fn promise_1_an_event_that_cannot_be_stored_is_not_acknowledged() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = seller.shop.invoice(&SaleSpec::new());
    let event = sale.event("invoice.paid");
    world.app.store.fail_commits(true);
    assert_eq!(world.post_event(&seller, event.body.as_bytes()), 503);
    world.app.store.fail_commits(false);
    assert_eq!(event_state(&world, &seller, &event.id), None);
    world.process(&seller, [event]);
    assert_eq!(event_state(&world, &seller, &event.id), Some(EventState::Processed));
}

#[test]
fn one_altered_byte_is_refused_and_counted_for_that_company() {
    let world = World::new();
    let (seller, other) = (world.invoicexpress("oficina"), world.toconline("padaria"));
    let sale = seller.shop.invoice(&SaleSpec::new());
    let body = &sale.event("invoice.paid").body;
    let signature = sign(body, &seller.shop.webhook_secret(), world.clock.now());
    for altered in [body.replacen("1230", "1231", 1), format!("{body}\n")] {
        assert_eq!(post(&world, &seller.webhook_path(), &signature, altered.as_bytes()), 400);
    }
    world.settle();
    assert!(world.sales(&seller).is_empty());
    assert_eq!([&seller, &other].map(|seller| count(&world, seller, IgnoredDelivery::BadSignature)), [2, 0]);
}

#[test]
fn the_endpoint_answers_each_kind_of_bad_delivery_with_its_status() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let body = seller.shop.invoice(&SaleSpec::new()).events.remove(0).body;
    let (path, secret, now) = (seller.webhook_path(), seller.shop.webhook_secret(), world.clock.now());
    let late = Duration::from_secs(301);
    for (path, signature, status) in [
        (&*path, String::new(), 400),
        (&path, sign(&body, "whsec_outro", now), 400),
        (&path, sign(&body, &secret, now - late), 400),
        (&path, sign(&body, &secret, now + late), 400),
        ("/webhooks/stripe/ninguem", sign(&body, &secret, now), 404),
        ("/webhooks/stripe-connect", sign(&body, &secret, now), 404),
        (&path, sign(&body, &secret, now), 200),
    ] {
        assert_eq!(post(&world, path, &signature, body.as_bytes()), status, "{path} {signature}");
    }
    for malformed in [&b""[..], b"{", b"[]", b"{}", b"\xff\xfe"] {
        assert_eq!(world.post_event(&seller, malformed), 400);
    }
    let counted = [IgnoredDelivery::BadSignature, IgnoredDelivery::StaleSignature, IgnoredDelivery::Malformed];
    assert_eq!(counted.map(|outcome| count(&world, &seller, outcome)), [2, 2, 5]);
    assert_eq!(world.get("/healthz").status, 200);
}

#[test]
fn a_body_may_take_two_mebibytes_and_no_more() {
    use std::io::{BufRead, BufReader, Write};
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let mut body = seller.shop.invoice(&SaleSpec::new()).events.remove(0).body.into_bytes();
    body.resize(2 * 1024 * 1024, b' ');
    assert_eq!(world.post_event(&seller, &body), 200);

    // Only the head is sent, since the answer comes before the body would.
    let mut socket = std::net::TcpStream::connect(world.url("").trim_start_matches("http://")).unwrap();
    let head =
        format!("POST {} HTTP/1.1\r\nhost: x\r\ncontent-length: {}\r\n\r\n", seller.webhook_path(), body.len() + 1);
    socket.write_all(head.as_bytes()).unwrap();
    assert!(BufReader::new(socket).lines().next().unwrap().unwrap().starts_with("HTTP/1.1 413"));
}

#[test]
fn either_secret_is_accepted_while_one_is_being_rolled() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let secrets = ["whsec_novo".to_owned(), seller.shop.webhook_secret()];
    world.apply(&seller, json!({"stripe": {"webhook_secrets": secrets}})).unwrap();
    let body = seller.shop.invoice(&SaleSpec::new()).events.remove(0).body;
    for secret in secrets {
        assert_eq!(
            post(&world, &seller.webhook_path(), &sign(&body, &secret, world.clock.now()), body.as_bytes()),
            200
        );
    }
}

#[test]
fn an_event_of_an_unused_type_or_the_other_mode_is_acknowledged_and_counted() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = seller.shop.invoice(&SaleSpec::new());
    let event: Value = serde_json::from_str(&sale.event("invoice.paid").body).unwrap();
    for (id, field, value, outcome) in [
        ("evt_a", "type", json!("customer.updated"), IgnoredDelivery::UnusedType),
        ("evt_b", "livemode", json!(false), IgnoredDelivery::OtherMode),
        ("evt_c", "account", json!("acct_outra"), IgnoredDelivery::UnknownAccount),
    ] {
        let mut changed = event.clone();
        (changed["id"], changed[field]) = (id.into(), value);
        assert_eq!(world.post_event(&seller, changed.to_string().as_bytes()), 200);
        assert_eq!(count(&world, &seller, outcome), 1);
    }
    assert!(world.sales(&seller).is_empty());
    assert_eq!(event_state(&world, &seller, "evt_a"), Some(EventState::Ignored));
}

#[test]
fn promise_2_one_event_delivered_in_parallel_gives_one_document() {
    on_both_providers(json!({}), |world, seller| {
        let sale = seller.shop.invoice(&SaleSpec::new());
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| world.deliver(seller, [sale.event("invoice.paid")]));
            }
        });
        world.settle();
        assert_eq!((world.sales(seller).len(), seller.books.documents().len()), (1, 1));
    });
}

#[test]
fn promise_2_events_in_either_order_give_the_invoice_and_not_its_payment() {
    on_both_providers(json!({}), |world, seller| {
        for reversed in [false, true] {
            let mut sale = seller.shop.invoice(&SaleSpec::new());
            if reversed {
                sale.events.reverse();
            }
            sale.events.iter().for_each(|event| world.process(seller, [event]));
            assert_eq!(world.sale(seller, &sale.id).payments, sale.payment_intents);
        }
        assert_eq!((world.sales(seller).len(), seller.books.documents().len()), (2, 2));
    });
}

#[test]
fn promise_2_ten_repeats_leave_one_sale_one_document_and_one_provider_id() {
    on_both_providers(json!({}), |world, seller| {
        let sale = seller.shop.invoice(&SaleSpec::new());
        (0..10).for_each(|_| world.process(seller, &sale.events));
        let shown: Vec<_> = world.report(seller, &sale.id).documents.into_iter().map(|it| it.provider_id).collect();
        assert_eq!(shown, [seller.document(&sale.id).id]);
        assert_eq!((world.sales(seller).len(), seller.books.faults().calls(Operation::Create)), (1, 1));
    });
}

#[test]
fn any_one_of_a_sales_events_is_enough() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    for kind in ["payment_intent.succeeded", "invoice_payment.paid", "invoice.paid", "invoice.payment_succeeded"] {
        let sale = seller.shop.invoice(&SaleSpec::new());
        world.process(&seller, [sale.event(kind)]);
        assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued, "{kind}");
    }
}

#[test]
fn an_event_of_an_old_version_only_says_where_to_look() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = seller.shop.invoice(&SaleSpec::new());
    let object =
        json!({"id": sale.id, "object": "invoice", "total": 1, "tax_percent": 5, "charge": "ch_1", "paid": true});
    let event = json!({"id": "evt_2020", "type": "invoice.payment_succeeded", "api_version": "2020-03-02",
        "created": world.clock.now().as_second(), "livemode": true, "request": null, "data": {"object": object}});
    assert_eq!(world.post_event(&seller, event.to_string().as_bytes()), 200);
    world.settle();
    assert_eq!(seller.document(&sale.id).total, 1230);
}

#[test]
fn promise_3_an_event_that_keeps_failing_is_shown_and_runs_again_when_it_is_delivered_again() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = seller.shop.invoice(&SaleSpec::new());
    let event = sale.event("invoice.paid");
    world.stripe.faults().add(Fault::any(Effect::Status(500)).containing(&sale.id));
    world.process(&seller, [event]);
    assert_eq!(event_state(&world, &seller, &event.id), Some(EventState::Failed));
    assert_eq!(world.finding_kinds(&seller), [FindingKind::JobFailed]);

    world.stripe.faults().clear();
    world.process(&seller, [event]);
    assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
    assert_eq!(world.finding_kinds(&seller), []);
}

#[test]
fn an_inactive_company_keeps_its_events_and_sends_nothing_until_it_is_active() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"active": false}));
    let sale = world.sell(&seller, &SaleSpec::new());
    world.run_for(HOUR);
    assert_eq!((world.state(&seller, &sale.id), seller.books.faults().total_calls()), (SaleStatus::Pending, 0));
    world.apply(&seller, json!({})).unwrap();
    world.settle();
    assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
}

//! Nothing goes missing: the sweeps of Stripe, and what they notice about the webhook and the series.

use faturista::actions::close;
use faturista::app::Config;
use faturista::fiscal::lifecycle::CreditStatus;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Effect, Fault, Operation, Reply, Request, SaleSpec, Service};
use faturista::store::billing::refunds;
use faturista::store::closing::sync_cursors::{self, List};
use faturista::store::review::findings::{self, FindingKind};
use serde_json::json;

use crate::world::{ACTOR, DAY, HOUR, MINUTE, Provider, Seller, World, request};

pub fn open_findings(world: &World, seller: &Seller) -> Vec<FindingKind> {
    let company = world.company(seller).id;
    let mut kinds: Vec<_> = world.read(|db| findings::unexplained(db, company)).iter().map(|it| it.kind).collect();
    kinds.sort();
    kinds
}

pub fn reconcile(world: &World, seller: &Seller) {
    close::reconcile(&world.app, ACTOR, &world.company(seller), None).unwrap();
    world.settle();
}

fn states(world: &World, seller: &Seller) -> Vec<SaleStatus> {
    world.sales(seller).iter().map(|sale| sale.status()).collect()
}

#[test]
fn nothing_goes_missing_when_no_webhook_comes() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sales = [seller.shop.invoice(&SaleSpec::new()), seller.shop.checkout(&SaleSpec::new())];
    world.run_for(HOUR + 20 * MINUTE);
    assert_eq!(states(&world, &seller), [SaleStatus::Issued; 2]);

    world.process(&seller, sales.iter().flat_map(|sale| &sale.events));
    world.run_for(2 * DAY);
    assert_eq!(seller.books.documents().len(), 2);
}

#[test]
fn nothing_goes_missing_after_forty_days_offline() {
    let mut world = World::new();
    let seller = world.invoicexpress("oficina");
    let (refunded, disputed) = (seller.shop.invoice(&SaleSpec::new()), seller.shop.checkout(&SaleSpec::new()));
    let refund = seller.shop.refund(&refunded, 500);
    seller.shop.lose_dispute(&seller.shop.dispute(&disputed).id);
    world.clock.advance(40 * DAY);
    world.restart();
    world.settle();

    assert_eq!(states(&world, &seller), [SaleStatus::Issued; 2]);
    let company = world.company(&seller).id;
    assert_eq!(
        world.read(|db| refunds::find(db, company, &refund.id)).unwrap().credit.status(),
        CreditStatus::Proposed
    );
    assert_eq!(open_findings(&world, &seller), [FindingKind::DisputeLost]);
}

#[test]
fn a_backlog_of_many_pages_is_issued_oldest_day_first() {
    let mut world = World::new();
    let seller = world.invoicexpress("oficina");
    let mut days = Vec::new();
    for _ in 0..3 {
        let today = world.company(&seller).today();
        days.extend((0..45).map(|_| (seller.shop.invoice(&SaleSpec::new()).id, today)));
        world.clock.advance(DAY);
    }
    world.restart();
    world.run_for(HOUR);
    assert!(days.iter().all(|(id, day)| seller.document(id).date == *day));
}

#[test]
fn a_failed_page_moves_no_cursor() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let company = world.company(&seller).id;
    let cursor = || world.read(|db| sync_cursors::get(db, company, List::Events));
    let before = cursor().covers_to;
    seller.shop.invoice(&SaleSpec::new());
    world.stripe.faults().add(Fault::any(Effect::Status(500)).containing("/v1/events"));
    world.run_for(3 * HOUR);
    assert_eq!((cursor().covers_to, cursor().settled, states(&world, &seller)), (before, false, vec![]));

    world.stripe.faults().clear();
    world.run_for(2 * HOUR);
    assert_eq!((cursor().settled, states(&world, &seller)), (true, vec![SaleStatus::Issued]));
}

#[test]
fn a_rollback_is_swept_up_without_a_second_invoice() {
    let mut world = World::new();
    let seller = world.invoicexpress("oficina");
    let snapshot = world.snapshot();
    world.process(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    world.run_for(2 * DAY);
    world.roll_back(&snapshot);
    world.run_for(2 * HOUR);
    assert_eq!((states(&world, &seller), seller.books.documents().len()), (vec![SaleStatus::Issued], 1));
    assert_eq!(open_findings(&world, &seller), []);
}

#[test]
fn an_earlier_start_date_reaches_back() {
    let world = World::with("2027-01-20T10:00:00Z", Config::default());
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"start_date": "2027-03-01"}));
    world.process(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    seller.shop.invoice(&SaleSpec::new());
    world.clock.advance(45 * DAY);
    world.settle();
    assert_eq!(states(&world, &seller), [SaleStatus::Skipped]);

    world.apply(&seller, json!({"start_date": "2027-01-01"})).unwrap();
    world.settle();
    assert_eq!(states(&world, &seller), [SaleStatus::Review; 2]);
    assert_eq!(seller.books.documents().len(), 0);
}

#[test]
fn a_quiet_company_uses_a_fifth_of_the_least_read_allowance() {
    let world = World::new();
    world.invoicexpress("oficina");
    let before = world.stripe.faults().total_calls();
    world.run_for(3 * DAY);
    let in_thirty_days = (world.stripe.faults().total_calls() - before) * 10;
    assert!(in_thirty_days <= 2000, "{in_thirty_days}");
    assert_eq!(world.stripe.faults().calls(Operation::StripeWrite), 0);
}

#[test]
fn a_silent_webhook_is_noticed_until_it_delivers_again() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    world.run_for(MINUTE);
    seller.shop.invoice(&SaleSpec::new());
    world.run_for(HOUR);
    assert_eq!(open_findings(&world, &seller), [FindingKind::WebhookSilent]);

    world.process(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    world.run_for(HOUR);
    assert_eq!(open_findings(&world, &seller), []);
}

#[test]
fn a_delivery_that_the_sweep_overtook_is_not_silence() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    world.run_for(MINUTE);
    let sale = seller.shop.invoice(&SaleSpec::new());
    reconcile(&world, &seller);
    world.process(&seller, &sale.events);
    world.run_for(3 * HOUR);
    assert_eq!(open_findings(&world, &seller), []);
}

#[test]
fn a_wrong_signing_secret_is_noticed() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = seller.shop.invoice(&SaleSpec::new());
    let signature = faturista::sandbox::sign(&sale.events[0].body, "whsec_listen", world.clock.now());
    let url = world.url(&seller.webhook_path());
    assert_eq!(request("POST", &url, &[("stripe-signature", &signature)], sale.events[0].body.as_bytes()).status, 400);
    world.run_for(HOUR + MINUTE);
    assert_eq!(open_findings(&world, &seller), [FindingKind::WebhookRefused]);

    world.process(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    reconcile(&world, &seller);
    assert_eq!(open_findings(&world, &seller), []);
}

#[test]
fn a_disabled_endpoint_is_noticed_where_the_key_may_see_it() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let form = "url=https://faturas.example.com/webhooks/stripe/oficina&enabled_events[]=invoice.paid";
    let key = vec![("authorization".to_owned(), format!("Bearer {}", seller.shop.api_key()))];
    let create =
        Request::new("POST", &format!("http://stripe.example.com/v1/webhook_endpoints?{form}"), key, Vec::new());
    let created = world.stripe.handle(create).unwrap().value();
    seller.shop.overwrite(created["id"].as_str().unwrap(), json!({"status": "disabled"}));
    reconcile(&world, &seller);
    assert_eq!(open_findings(&world, &seller), [FindingKind::WebhookDisabled]);

    let forbidden = Reply::new(403, "application/json", r#"{"error": {"type": "invalid_request_error"}}"#);
    world.stripe.faults().add(Fault::any(Effect::Answer(forbidden)).containing("webhook_endpoints"));
    world.run_for(HOUR);
    assert_eq!((open_findings(&world, &seller), world.problems(&seller)), (vec![], vec![]));
}

#[test]
fn next_years_series_is_asked_for_from_december() {
    let world = World::with("2027-11-30T10:00:00Z", Config::default());
    let this_year = json!({"name": "WEB", "year": 2027});
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"series": [this_year]}));
    world.run_for(2 * HOUR);
    assert_eq!(open_findings(&world, &seller), []);
    world.run_for(DAY);
    assert_eq!(open_findings(&world, &seller), [FindingKind::SeriesUnusable]);

    seller.books.add_series("WEB2028", true);
    world.apply(&seller, json!({"series": [this_year, {"name": "WEB2028", "year": 2028}]})).unwrap();
    world.run_due();
    assert_eq!(open_findings(&world, &seller), []);
}

#[test]
fn a_sweep_at_the_stroke_of_midnight_gets_through_a_full_day() {
    let world = World::with("2027-03-10T23:00:00Z", Config::default());
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"active": false}));
    (0..30).for_each(|_| _ = seller.shop.invoice(&SaleSpec::new()));
    world.run_for(HOUR);
    assert_eq!(world.sales(&seller).len(), 30);
}

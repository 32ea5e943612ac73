//! Outages, throttling and poisoned sales: each stops only what it must, and ends by itself.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use faturista::actions::{companies, review};
use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Effect, Fault, Operation, SaleSpec, Service};
use faturista::store::billing::timeline::{self, TimelineEvent};
use faturista::store::review::problems::ProblemCode;
use faturista::work;
use parking_lot::Mutex;
use serde_json::json;

use crate::world::{ACTOR, DAY, HOUR, MINUTE, Provider, Seller, World, on_both_providers, refusal};

fn failed_attempts(world: &World, seller: &Seller, id: &str) -> usize {
    let sale = world.sale(seller, id).id;
    world
        .read(|db| timeline::of_sale(db, sale))
        .iter()
        .filter(|entry| entry.what == TimelineEvent::AttemptFailed)
        .count()
}

#[test]
fn promise_3_an_outage_is_one_problem_of_the_company_and_ends_by_itself() {
    on_both_providers(json!({}), |world, seller| {
        seller.books.faults().add(Fault::any(Effect::Status(503)));
        let sales = [(); 3].map(|()| world.sell(seller, &SaleSpec::new()));
        world.run_for(DAY);
        assert_eq!(world.problems(seller), [ProblemCode::ProviderUnavailable]);
        assert!(world.sales(seller).iter().all(|sale| sale.status() == SaleStatus::Pending));
        assert!(seller.books.faults().total_calls() < 400, "the lane backs off");

        seller.books.faults().clear();
        world.settle();
        assert_eq!(world.problems(seller), []);
        let numbers = sales.map(|sale| seller.document(&sale.id).number.unwrap());
        assert_eq!(numbers, ["FR WEB/1", "FR WEB/2", "FR WEB/3"]);
    });
}

#[test]
fn rejected_credentials_and_a_spent_quota_hold_the_sales_until_they_are_cured() {
    on_both_providers(json!({}), |world, seller| {
        type Break = fn(&Seller);
        let breaks: [(Break, ProblemCode); 3] = [
            (|seller| seller.books.change_credentials(), ProblemCode::ProviderCredentialsRejected),
            (|seller| seller.books.set_quota_exhausted(true), ProblemCode::ProviderQuota),
            (|seller| seller.shop.revoke_keys(), ProblemCode::StripeCredentialsRejected),
        ];
        for (breaking, problem) in breaks {
            breaking(seller);
            let sale = world.sell(seller, &SaleSpec::new());
            assert_eq!(world.problems(seller), [problem]);
            seller.books.set_quota_exhausted(false);
            seller.shop.new_key(&[]);
            world.apply(seller, json!({})).unwrap();
            world.run_due();
            assert_eq!((world.state(seller, &sale.id), world.problems(seller)), (SaleStatus::Issued, vec![]));
            assert_eq!(failed_attempts(world, seller, &sale.id), 0);
        }
    });
}

#[test]
fn a_spent_quota_is_shown_for_as_long_as_it_holds_up_a_sale() {
    on_both_providers(json!({}), |world, seller| {
        seller.books.set_quota_exhausted(true);
        let sale = world.sell(seller, &SaleSpec::new());
        let since =
            || world.read(faturista::store::review::problems::all).iter().map(|it| it.since).collect::<Vec<_>>();
        let raised = since();
        world.run_for(DAY);
        assert_eq!((since(), world.problems(seller)), (raised, vec![ProblemCode::ProviderQuota]));
        review::exclude(&world.app, ACTOR, world.sale(seller, &sale.id).id, None, "Faturada à mão").unwrap();
        world.run_for(HOUR * 2);
        assert_eq!(world.problems(seller), []);
    });
}

#[test]
fn a_stripe_outage_is_one_problem_too() {
    let world = World::new();
    let seller = world.toconline("oficina");
    world.stripe.faults().add(Fault::any(Effect::Drop));
    let sale = world.sell(&seller, &SaleSpec::new());
    world.run_for(HOUR * 3);
    assert_eq!((world.problems(&seller), world.finding_kinds(&seller)), (vec![ProblemCode::StripeUnavailable], vec![]));
    world.stripe.faults().clear();
    world.settle();
    assert_eq!((world.state(&seller, &sale.id), world.problems(&seller)), (SaleStatus::Issued, vec![]));
}

#[test]
fn a_poisoned_sale_goes_to_review_after_eight_attempts_and_holds_up_no_other() {
    on_both_providers(json!({}), |world, seller| {
        world.run_for(MINUTE * 2);
        let (poisoned, next) = (seller.shop.invoice(&SaleSpec::new()), seller.shop.invoice(&SaleSpec::new()));
        seller.books.faults().add(Fault::on(Operation::Create, Effect::Status(500)).containing(&poisoned.id));
        world.deliver(seller, poisoned.events.iter().chain(&next.events));
        world.run_due();
        assert_eq!(world.state(seller, &next.id), SaleStatus::Issued);
        world.run_for(HOUR);
        assert_eq!(world.reasons(seller, &poisoned.id), [ReasonCode::ProviderFailed]);
        assert_eq!((failed_attempts(world, seller, &poisoned.id), world.problems(seller)), (8, vec![]));

        seller.books.faults().clear();
        review::retry(&world.app, ACTOR, world.sale(seller, &poisoned.id).id, None).unwrap();
        world.settle();
        assert_eq!(world.state(seller, &poisoned.id), SaleStatus::Issued);
    });
}

#[test]
fn a_refusal_goes_to_review_at_once_and_is_not_tried_again() {
    on_both_providers(json!({}), |world, seller| {
        seller.books.faults().add(Fault::on(Operation::Create, Effect::Status(422)));
        let sale = world.sell(seller, &SaleSpec::new());
        world.process(seller, &sale.events);
        world.run_for(DAY);
        assert_eq!(world.reasons(seller, &sale.id), [ReasonCode::ProviderRefused]);
        assert_eq!(seller.books.faults().calls(Operation::Create), 1);
    });
}

#[test]
fn a_panic_fails_one_attempt() {
    on_both_providers(json!({}), |world, seller| {
        seller.once(Operation::Create, Effect::after(|| std::panic::resume_unwind(Box::new("a fault of ours"))));
        let sale = world.sell(seller, &SaleSpec::new());
        assert_eq!((world.state(seller, &sale.id), failed_attempts(world, seller, &sale.id)), (SaleStatus::Issued, 1));
        assert_eq!(seller.books.documents().len(), 1);
    });
}

#[test]
fn retry_after_is_honoured_from_stripe_and_from_both_providers() {
    on_both_providers(json!({}), |world, seller| {
        world.run_for(MINUTE * 2);
        for service in [&world.stripe as &dyn Service, &*seller.books] {
            let sale = seller.shop.invoice(&SaleSpec::new());
            service.faults().add(Fault::any(Effect::Throttle(90)).times(1));
            world.deliver(seller, &sale.events);
            let calls = service.faults().total_calls();
            world.run_for(Duration::from_secs(89));
            assert_eq!(service.faults().total_calls(), calls + 1);
            world.run_for(Duration::from_secs(1));
            assert_eq!(world.state(seller, &sale.id), SaleStatus::Issued);
            assert_eq!((failed_attempts(world, seller, &sale.id), world.problems(seller)), (0, vec![]));
        }
    });
}

#[test]
fn a_backlog_keeps_to_the_companys_rate_limit() {
    on_both_providers(json!({"provider": {"requests_per_minute": 30}}), |world, seller| {
        world.run_for(MINUTE * 2);
        (0..20).for_each(|_| world.deliver(seller, [seller.shop.invoice(&SaleSpec::new()).event("invoice.paid")]));
        for _ in 0..8 {
            let calls = seller.books.faults().total_calls();
            world.run_for(Duration::from_secs(59));
            assert!(seller.books.faults().total_calls() - calls <= 30);
            world.clock.advance(Duration::from_secs(1));
        }
        assert_eq!(seller.books.documents().len(), 20);
    });
}

#[test]
fn promise_7_a_hung_company_does_not_delay_another() {
    let world = World::new();
    let (hung, other) = (world.invoicexpress("oficina"), world.toconline("padaria"));
    world.run_for(MINUTE * 2);
    let patience = Duration::from_secs(60);
    let ((tell, told), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let (tell_too, released) = (tell.clone(), Arc::new(Mutex::new(released)));
    let hang = move || {
        tell.send("hung").unwrap();
        released.lock().recv_timeout(patience).ok();
    };
    hung.once(Operation::Create, Effect::before(hang));
    other.once(Operation::Finalise, Effect::after(move || tell_too.send("finalised").unwrap()));

    let dispatcher = work::start(&world.app).unwrap();
    let stuck = hung.shop.invoice(&SaleSpec::new());
    world.deliver(&hung, &stuck.events);
    assert_eq!(told.recv_timeout(patience), Ok("hung"));
    let sale = other.shop.invoice(&SaleSpec::new());
    world.deliver(&other, &sale.events);
    assert_eq!(told.recv_timeout(patience), Ok("finalised"));
    assert_eq!(world.state(&hung, &stuck.id), SaleStatus::Pending);
    drop((release, dispatcher));
    assert_eq!([world.state(&hung, &stuck.id), world.state(&other, &sale.id)], [SaleStatus::Issued; 2]);
}

#[test]
fn promise_7_one_companys_secret_key_and_problem_never_reach_another() {
    let world = World::new();
    let (oficina, padaria) = (world.invoicexpress("oficina"), world.invoicexpress("padaria"));
    let sale = oficina.shop.invoice(&SaleSpec::new());
    let misdirected = Seller { slug: padaria.slug.clone(), ..oficina.clone() };
    assert_eq!(world.post_event(&misdirected, sale.event("invoice.paid").body.as_bytes()), 400);
    // Even when the other company signs it, its own key finds no such invoice.
    world.process(&padaria, [sale.event("invoice.paid")]);
    assert!(world.sales(&padaria).is_empty() && padaria.books.documents().is_empty());

    padaria.books.change_credentials();
    world.sell(&padaria, &SaleSpec::new());
    world.process(&oficina, &sale.events);
    assert_eq!((world.state(&oficina, &sale.id), world.problems(&oficina)), (SaleStatus::Issued, vec![]));
    assert_ne!(world.company(&oficina).tax_id_hash("123456789"), world.company(&padaria).tax_id_hash("123456789"));
}

#[test]
fn promise_7_two_companies_may_share_neither_a_stripe_account_nor_a_series() {
    let world = World::new();
    let first = world.invoicexpress("oficina");
    let sale = world.sell(&first, &SaleSpec::new());
    let same_books = Seller { slug: "padaria".into(), shop: world.stripe.shop("padaria"), ..first.clone() };
    assert_eq!(refusal(world.apply(&same_books, json!({}))), "series_shared");
    world.apply(&same_books, json!({"series": [{"name": "OUTRA"}]})).unwrap();

    let same_shop = Seller::new(&world, "talho", Provider::TocOnline, first.shop.clone());
    assert_eq!(refusal(world.apply(&same_shop, json!({}))), "stripe_account_shared");
    // With another key, only Stripe can tell.
    first.shop.new_key(&[]);
    world.apply(&same_shop, json!({})).unwrap();
    world.process(&same_shop, &sale.events);
    assert_eq!((world.problems(&same_shop), world.problems(&first)), (vec![ProblemCode::AccountShared], vec![]));
    assert!(same_shop.books.documents().is_empty());
}

#[test]
fn promise_7_a_newer_company_cannot_take_the_stripe_account_of_one_that_changed_its_key() {
    let world = World::new();
    let first = world.invoicexpress("oficina");
    first.shop.new_key(&[]);
    let later = world.add(Seller::new(&world, "talho", Provider::TocOnline, first.shop.clone()), json!({}));
    first.shop.new_key(&[]);
    world.apply(&first, json!({})).unwrap();
    world.sell(&later, &SaleSpec::new());
    assert_eq!((world.problems(&later), world.problems(&first)), (vec![ProblemCode::AccountShared], vec![]));
    assert!(later.books.documents().is_empty());
}

#[test]
fn connect_routes_by_the_signed_account_and_a_disconnection_stops_only_that_company() {
    let world = World::new();
    companies::apply_platform(&world.app, ACTOR, world.stripe.platform_settings()).unwrap();
    let connected = |slug| Seller::new(&world, slug, Provider::TocOnline, world.stripe.connected_shop(slug));
    let (oficina, padaria) = (world.add(connected("oficina"), json!({})), world.add(connected("padaria"), json!({})));
    world.sell(&connected("desconhecida"), &SaleSpec::new());
    let sale = world.sell(&padaria, &SaleSpec::new());
    assert_eq!((world.sales(&oficina).len(), padaria.document(&sale.id).total), (0, 1230));

    let event = &oficina.shop.deauthorise().events[0];
    // The platform signs it, as it does the others.
    world.process(&padaria, [event]);
    assert_eq!(
        (world.problems(&oficina), world.problems(&padaria)),
        (vec![ProblemCode::StripeCredentialsRejected], vec![])
    );
}

//! Failures that are about no one sale, and replies that say less than they seem to.

use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::{CreditState, SaleStatus};
use faturista::sandbox::{Effect, Fault, LineSpec, Operation, Reply, SaleSpec, Service};
use faturista::store::closing::movements;
use faturista::store::review::findings::FindingKind;
use faturista::store::review::problems::ProblemCode;
use serde_json::json;

use crate::world::{DAY, HOUR, MINUTE, World, on_both_providers};

#[test]
fn a_refusal_of_every_request_is_one_problem_of_the_company() {
    let suspended = Reply::new(403, "application/json", r#"{"errors": [{"error": "Conta suspensa"}]}"#);
    let refusals = [Effect::Status(403), Effect::Status(400), Effect::Status(404), Effect::Answer(suspended)];
    for refusal in refusals {
        // From the first request of the sale, and from each later one.
        for skipped in 0..6 {
            on_both_providers(json!({"document": {"email": true}}), |world, seller| {
                world.sell(seller, &SaleSpec::new());
                seller.books.faults().add(Fault::any(refusal.clone()).skip(skipped));
                let sales = [(); 2].map(|()| world.sell(seller, &SaleSpec::new()));
                world.run_for(HOUR * 3);
                assert_eq!(world.problems(seller).len(), 1);
                assert!(world.sales(seller).iter().all(|sale| sale.status() != SaleStatus::Review));
                seller.books.faults().clear();
                world.run_for(HOUR);
                assert_eq!(world.problems(seller), []);
                assert_eq!(sales.map(|sale| world.state(seller, &sale.id)), [SaleStatus::Issued; 2]);
                assert_eq!(seller.books.emails().len(), 3);
            });
        }
    }
}

#[test]
fn a_firewall_in_front_of_stripe_is_an_outage_and_not_a_missing_permission() {
    for status in [403, 404] {
        let world = World::new();
        let seller = world.invoicexpress("oficina");
        world.stripe.faults().add(Fault::any(Effect::Status(status)));
        let sale = world.sell(&seller, &SaleSpec::new());
        world.run_for(HOUR * 3);
        assert_eq!(world.problems(&seller), [ProblemCode::StripeUnavailable]);
        world.stripe.faults().clear();
        world.settle();
        assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
    }
}

#[test]
fn a_firewall_that_blocks_one_sale_holds_up_no_other() {
    on_both_providers(json!({}), |world, seller| {
        let blocked = seller.shop.invoice(&SaleSpec::new());
        seller.books.faults().add(Fault::on(Operation::Create, Effect::Status(403)).containing(&blocked.id));
        world.process(seller, &blocked.events);
        let other = world.sell(seller, &SaleSpec::new());
        assert_eq!(world.reasons(seller, &blocked.id), [ReasonCode::ProviderFailed]);
        assert_eq!(world.state(seller, &other.id), SaleStatus::Issued);
    });
}

#[test]
fn promise_3_whatever_was_unsettled_before_a_long_outage_is_read_again() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let company = world.company(&seller).id;
    let sale = world.sell(&seller, &SaleSpec::new());
    let refund = seller.shop.pending_refund(&sale, 500);
    let part_paid = seller.shop.pay_part(&seller.shop.open_invoice(&SaleSpec::new()), 100);
    let payout = seller.shop.payout();
    seller.shop.overwrite(&payout.id, json!({"status": "in_transit"}));
    world.catch_up(&seller);
    world.run_for(DAY * 3);

    seller.shop.settle_refund(&refund.id);
    seller.shop.pay_out_of_band(&part_paid);
    seller.shop.overwrite(&payout.id, json!({"status": "paid"}));
    world.clock.advance(DAY * 40);
    world.settle();
    assert_eq!(world.refund(&seller, &refund.id).credit, CreditState::Proposed);
    assert_eq!(world.reasons(&seller, &part_paid.id), [ReasonCode::PaidOutsideStripe]);
    assert_eq!(world.read(|db| movements::payout_status(db, company, &payout.id)).unwrap(), "paid");
}

#[test]
fn a_long_invoice_goes_on_from_the_lines_that_its_draft_holds() {
    let world = World::new();
    let seller = world.toconline("oficina");
    // More failures than a job has attempts. Some of the lines arrive all the same, or late.
    let effects = [Effect::Status(502), Effect::LoseReply, Effect::LandLate(MINUTE / 2)];
    for (index, effect) in effects.iter().cycle().take(11).enumerate() {
        seller.books.faults().add(Fault::on(Operation::Line, effect.clone()).skip(9 * (index + 1)).times(1));
    }
    let lines = (0..120).map(|number| LineSpec::new(&format!("Artigo {number}"), 100));
    let sale = world.sell(&seller, &SaleSpec::of(lines));
    world.run_for(HOUR);
    assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
    assert_eq!(seller.books.faults().calls(Operation::Create), 1);
    let descriptions: Vec<String> = seller.document(&sale.id).lines.into_iter().map(|line| line.text).collect();
    assert_eq!(descriptions, (0..120).map(|number| format!("Artigo {number}")).collect::<Vec<_>>());
}

#[test]
fn a_line_that_always_fails_uses_the_attempts_up() {
    let world = World::new();
    let seller = world.toconline("oficina");
    seller.books.faults().add(Fault::on(Operation::Line, Effect::Status(502)).containing("Avariado"));
    let sale = world.sell(&seller, &SaleSpec::of([LineSpec::new("Bom", 100), LineSpec::new("Avariado", 100)]));
    world.run_for(HOUR);
    assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::ProviderFailed]);
}

#[test]
fn a_web_page_does_not_count_as_a_sent_e_mail() {
    on_both_providers(json!({"document": {"email": true}}), |world, seller| {
        seller.once(Operation::Email, Effect::Status(200));
        let sale = world.sell(seller, &SaleSpec::new());
        assert_eq!(world.reasons(seller, &sale.id), [ReasonCode::OutcomeUnknown]);
    });
}

#[test]
fn promise_3_an_unknown_status_leaves_a_finding() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let invoice = seller.shop.pay_out_of_band(&seller.shop.open_invoice(&SaleSpec::new()));
    let payment = seller.shop.payment_intent(&SaleSpec::new());
    for sale in [&invoice, &payment] {
        seller.shop.overwrite(&sale.id, json!({"status": "settled"}));
    }
    world.catch_up(&seller);
    assert_eq!(world.finding_kinds(&seller), [FindingKind::JobFailed; 2]);
}

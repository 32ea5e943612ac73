//! Whose payment it is, whether it covers the sale, and which documents follow.

use faturista::fiscal::Cents;
use faturista::fiscal::ReasonCode::*;
use faturista::fiscal::lifecycle::SaleStatus::{Draft, Issued, Review, Skipped};
use faturista::sandbox::{HeldState, HeldType, LineSpec, SaleSpec};
use faturista::store::review::findings::FindingKind;
use serde_json::json;

use super::{in_review, invoiced, issued, stopped};
use crate::world::{DAY, HOUR, MINUTE, Provider, Seller, World, on_both_providers};

#[test]
fn an_ft_gets_its_receipt_with_the_payments_mechanism() {
    on_both_providers(json!({"document": {"type": "FT"}}), |world, seller| {
        let direct_debit = if seller.provider_url.contains("toconline") { "DDA" } else { "TB" };
        for (method, mechanism) in
            [("card", "CC"), ("multibanco", "MB"), ("mb_way", "MB"), ("sepa_debit", direct_debit)]
        {
            let sale = world.sell(seller, &SaleSpec::new().method(method));
            let [invoice, receipt] = &seller.books.documents_for(&sale.id)[..] else { panic!("{method}") };
            assert_eq!((invoice.kind, receipt.kind, receipt.total), (HeldType::FT, HeldType::RC, 1230));
            assert_eq!((receipt.mechanism.as_deref(), &*receipt.series), (Some(mechanism), "WEB"));
        }
        world.apply(seller, json!({"document": {"type": "FT", "receipt": false}})).unwrap();
        assert_eq!(seller.books.documents_for(&world.sell(seller, &SaleSpec::new()).id).len(), 1);
    });
}

#[test]
fn a_draft_is_followed_until_a_person_finalises_it_and_then_gets_its_receipt() {
    on_both_providers(json!({"document": {"type": "FT", "finalize": false}}), |world, seller| {
        let sale = world.sell(seller, &SaleSpec::new());
        world.run_for(DAY);
        let draft = seller.document(&sale.id);
        assert_eq!((world.state(seller, &sale.id), draft.state), (Draft, HeldState::Draft));
        assert!(seller.books.finalise_by_hand(&draft.id));
        world.run_for(HOUR * 4);
        assert_eq!((world.state(seller, &sale.id), seller.books.documents().len()), (Issued, 2));
    });
}

#[test]
fn test_mode_stays_in_draft_unless_the_provider_account_is_for_tests() {
    let world = World::new();
    let seller =
        world.add(Seller::new(&world, "ensaio", Provider::InvoiceXpress, world.stripe.test_shop("ensaio")), json!({}));
    assert_eq!(world.state(&seller, &world.sell(&seller, &SaleSpec::new()).id), Draft);
    world.apply(&seller, json!({"provider": {"test_account": true}})).unwrap();
    assert_eq!(world.state(&seller, &world.sell(&seller, &SaleSpec::new()).id), Issued);
}

#[test]
fn a_bare_payment_waits_in_case_an_invoice_claims_it() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let payment = seller.shop.payment_intent(&SaleSpec::new());
    world.deliver(&seller, &payment.events);
    world.run_for(MINUTE);
    let invoice = seller.shop.attach_payment(&seller.shop.open_invoice(&SaleSpec::new()), &payment);
    world.settle();
    assert_eq!((world.sales(&seller).len(), world.state(&seller, &invoice.id)), (1, Issued));
}

#[test]
fn a_checkout_that_makes_its_invoice_afterwards_is_one_sale_however_late_that_comes() {
    on_both_providers(json!({}), |world, seller| {
        for (wait, stand_ins) in [(MINUTE * 10, 0), (HOUR * 3, 1)] {
            let checkout = seller.shop.checkout_awaiting_invoice(&SaleSpec::new());
            world.deliver(seller, &checkout.events);
            world.run_for(wait);
            assert_eq!(
                world.sales(seller).iter().filter(|sale| sale.state.reason_codes().contains(&InvoiceMissing)).count(),
                stand_ins
            );
            issued(world, seller, &seller.shop.create_checkout_invoice(&checkout));
            assert!(
                world
                    .sales(seller)
                    .iter()
                    .all(|sale| sale.status() == Issued || sale.state.reason_codes().contains(&Superseded))
            );
        }
        assert_eq!(seller.books.documents().len(), 2);
    });
}

#[test]
fn promise_2_a_payment_attached_to_an_invoice_after_it_was_issued_is_a_conflict() {
    on_both_providers(json!({}), |world, seller| {
        let payment = seller.shop.checkout(&SaleSpec::new());
        issued(world, seller, &payment);
        let invoice = seller.shop.attach_payment(&seller.shop.open_invoice(&SaleSpec::new()), &payment);
        stopped(world, seller, &invoice, Review, &[PaymentConflict]);
    });
}

#[test]
fn a_part_paid_invoice_issues_by_itself_once_it_is_fully_paid() {
    on_both_providers(json!({}), |world, seller| {
        let part = seller.shop.pay_part(&seller.shop.open_invoice(&SaleSpec::new()), 500);
        stopped(world, seller, &part, Review, &[PaidDiffers]);
        issued(world, seller, &seller.shop.pay(&part));
        assert_eq!((world.sales(seller).len(), world.sale(seller, &part.id).payments.len()), (1, 2));
    });
}

#[test]
fn promise_3_an_invoice_part_paid_before_the_start_date_is_not_skipped_when_the_rest_comes() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"start_date": "2027-03-11"}));
    let part = seller.shop.pay_part(&seller.shop.open_invoice(&SaleSpec::new()), 500);
    stopped(&world, &seller, &part, Skipped, &[BeforeStartDate]);
    world.run_for(DAY);
    stopped(&world, &seller, &seller.shop.pay(&part), Review, &[MaybeInvoicedElsewhere]);
}

#[test]
fn money_that_differs_from_the_total_waits_for_a_person() {
    on_both_providers(json!({}), |world, seller| {
        let (shop, open) = (&seller.shop, || seller.shop.open_invoice(&SaleSpec::new()));
        stopped(world, seller, &shop.pay_out_of_band(&open()), Review, &[PaidOutsideStripe]);
        stopped(world, seller, &shop.pay_part(&open(), 2000), Review, &[PaidDiffers]);
        for balance in [500, 5000, -500] {
            in_review(world, seller, &SaleSpec::new().customer_balance(balance), &[PaidDiffers]);
        }
        let credited = open();
        shop.credit_note(&credited, &[(0, 230)]);
        stopped(world, seller, &shop.pay(&credited), Review, &[PaidDiffers]);
    });
}

#[test]
fn a_companys_policy_settles_customer_balance() {
    on_both_providers(json!({"customer_balance": "total"}), |world, seller| {
        let spec = SaleSpec::new().customer_balance(615);
        assert_eq!(invoiced(world, seller, &spec).total, 1230);
        world.apply(seller, json!({"customer_balance": "paid"})).unwrap();
        let sale = world.sell(seller, &spec);
        let document = seller.document(&sale.id);
        assert_eq!(
            (document.total, document.tax, world.documents(seller, &sale.id)[0].rounding),
            (615, 115, Cents::ZERO)
        );
    });
}

#[test]
fn more_money_for_an_issued_sale_is_an_exception_and_not_a_second_document() {
    on_both_providers(json!({}), |world, seller| {
        let sale = world.sell(seller, &SaleSpec::new());
        world.process(seller, &seller.shop.pay_part(&sale, 300).events);
        assert_eq!(
            (world.finding_kinds(seller), seller.books.documents().len()),
            (vec![FindingKind::PaidAfterIssue], 1)
        );
    });
}

#[test]
fn unpaid_sales_are_not_sales() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let first = seller.shop.subscribe(&SaleSpec::new());
    seller.shop.fail_renewal(first.subscription.as_ref().unwrap());
    seller.shop.delayed_checkout(&SaleSpec::new().method("sepa_debit"));
    world.catch_up(&seller);
    assert_eq!(world.sales(&seller).into_iter().map(|sale| sale.stripe_id).collect::<Vec<_>>(), [first.id]);
}

#[test]
fn promise_3_a_sale_that_needs_no_document_is_skipped_with_its_reason() {
    let exclusions =
        json!([{"application": "ca_loja"}, {"product": "prod_loja"}, {"metadata": {"key": "site", "value": "loja"}}]);
    on_both_providers(json!({"exclusions": exclusions}), |world, seller| {
        for (spec, reason) in [
            (SaleSpec::of([LineSpec::new("Período experimental", 0)]), ZeroTotal),
            (SaleSpec::new().paid_at("2026-12-31T23:59:59Z".parse().unwrap()), BeforeStartDate),
            (SaleSpec::new().application("ca_loja"), Excluded),
            (SaleSpec::of([LineSpec::new("Caneca", 900).product("prod_loja")]), Excluded),
            (SaleSpec::new().metadata("Site", "LOJA"), Excluded),
        ] {
            stopped(world, seller, &seller.shop.invoice(&spec), Skipped, &[reason]);
        }
        stopped(world, seller, &seller.shop.checkout(&SaleSpec::new().metadata("site", "loja")), Skipped, &[Excluded]);
        invoiced(world, seller, &SaleSpec::new().metadata("site", "outro"));
        let mixed =
            SaleSpec::of(["prod_loja", "prod_aula"].map(|product| LineSpec::new("Caneca", 900).product(product)));
        stopped(world, seller, &seller.shop.invoice(&mixed), Review, &[MaybeInvoicedElsewhere]);
    });
}

#[test]
fn a_sale_that_someone_else_may_invoice_waits_for_a_person() {
    on_both_providers(json!({}), |world, seller| {
        let managed = SaleSpec::new().managed_payments();
        let old = seller.shop.open_invoice(&SaleSpec::new().paid_at("2026-12-20T10:00:00Z".parse().unwrap()));
        for sale in [seller.shop.checkout(&managed), seller.shop.invoice(&managed), seller.shop.pay(&old)] {
            stopped(world, seller, &sale, Review, &[MaybeInvoicedElsewhere]);
        }
    });
}

#[test]
fn what_only_the_checkout_session_says_counts_for_its_invoice_too() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    world.apply(&seller, json!({"exclusions": [{"metadata": {"key": "loja"}}]})).unwrap();
    for (fields, state, reason) in [
        (json!({"metadata": {"loja": "1"}}), Skipped, Excluded),
        (json!({"managed_payments": {"enabled": true}}), Review, MaybeInvoicedElsewhere),
    ] {
        let checkout = seller.shop.checkout_awaiting_invoice(&SaleSpec::new());
        let event: serde_json::Value =
            serde_json::from_str(&checkout.event("checkout.session.completed").body).unwrap();
        seller.shop.overwrite(event["data"]["object"]["id"].as_str().unwrap(), fields);
        stopped(&world, &seller, &seller.shop.create_checkout_invoice(&checkout), state, &[reason]);
    }
}

#[test]
fn an_overpayment_that_only_the_invoice_shows_goes_to_review() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = seller.shop.invoice(&SaleSpec::new());
    seller.shop.overwrite(&sale.id, json!({"amount_overpaid": 770}));
    stopped(&world, &seller, &sale, Review, &[PaidDiffers]);
    assert_eq!(world.sale(&seller, &sale.id).paid, Cents(2000));
}

//! Proving a month: its verdict, its figures and its sign-off.

mod amounts;
mod balances;
mod comparison;
mod month_page;
mod pages;

use faturista::actions::credits::Consent;
use faturista::actions::{close, credits, findings as explaining, replace, review};
use faturista::app::ActionResult;
use faturista::app::Config;
use faturista::close::{MonthVerdict, Outcome, Report};
use faturista::fiscal::{Cents, Decisions};
use faturista::sandbox::{BuyerSpec, HeldType, LineSpec, Sale, SaleSpec, TaxSpec};
use faturista::store::RefundId;
use faturista::store::billing::refunds;
use faturista::store::review::findings::{self, FindingKind};
use jiff::civil::date;
use serde_json::json;

use crate::sweep::{open_findings, reconcile};
use crate::world::{ACTOR, DAY, HOUR, Provider, Seller, World, refusal};

fn report(world: &World, seller: &Seller, month: &str) -> Report {
    let company = world.company(seller);
    world.read(|db| Report::of(db, &company, month.parse().unwrap()))
}

fn differences(report: &Report) -> Vec<(&str, &str)> {
    let mut listed: Vec<_> =
        report.status.differences.iter().map(|it| (<&str>::from(it.kind), it.id.as_str())).collect();
    listed.sort_unstable();
    listed
}

fn vat(report: &Report) -> Vec<String> {
    let bands = report.figures.vat.iter();
    bands
        .map(|it| format!("{} {} {} {} {}", it.region, it.rate, it.exemption.as_deref().unwrap_or("-"), it.net, it.tax))
        .collect()
}

/// Moves the clock with no job running on the way.
fn jump(world: &World, to: &str) {
    world.clock.advance_to(to.parse().unwrap());
}

/// By way of every tenth day, since Moloni ends access that is not used for 14.
fn keep_running_until(world: &World, to: &str) {
    while world.clock.now() + 10 * DAY < to.parse().unwrap() {
        world.clock.advance(10 * DAY);
        world.run_due();
    }
    jump(world, to);
}

fn sell(world: &World, seller: &Seller, spec: &SaleSpec) -> Sale {
    let sale = seller.shop.invoice(spec);
    world.process(seller, &sale.events);
    sale
}

fn priced(net: i64) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Licença", net)])
}

fn refund_id(world: &World, seller: &Seller, id: &str) -> RefundId {
    let company = world.company(seller).id;
    world.read(|db| refunds::find(db, company, id)).unwrap().id
}

fn approve(world: &World, seller: &Seller, refund: &str) {
    credits::approve(
        &world.app,
        ACTOR,
        refund_id(world, seller, refund),
        None,
        &Consent { reason: "Reembolso".to_owned(), ..Consent::default() },
    )
    .unwrap();
    world.settle();
}

fn explain(world: &World, seller: &Seller, kind: FindingKind, note: &str) {
    let company = world.company(seller).id;
    for finding in world.read(|db| findings::of_kind(db, company, kind)) {
        explaining::explain(&world.app, ACTOR, finding.id, note).unwrap();
    }
}

fn sign_off(world: &World, seller: &Seller, month: &str, note: &str) -> ActionResult<()> {
    close::sign_off(&world.app, ACTOR, &world.company(seller), month.parse().unwrap(), None, note)
}

#[test]
fn a_troubled_month_reports_each_trouble_and_then_balances_to_the_cent() {
    for provider in [Provider::InvoiceXpress, Provider::TocOnline, Provider::Moloni] {
        let world = World::with("2027-06-15T10:00:00Z", Config::default());
        let seller = world.seller("oficina", provider, json!({"start_date": "2027-06-01"}));
        let in_june = sell(&world, &seller, &priced(700));
        // Half past midnight in Lisbon, on 1 July and then on 1 August.
        keep_running_until(&world, "2027-06-30T23:30:00Z");
        let first = sell(&world, &seller, &priced(1000));
        jump(&world, "2027-07-05T10:00:00Z");
        let payout = seller.shop.payout();
        let [cancelled, refunded, disputed] = [2000, 3000, 4000].map(|net| sell(&world, &seller, &priced(net)));
        let (refund, dispute) = (seller.shop.refund(&refunded, 1230), seller.shop.dispute(&disputed));
        world.process(&seller, refund.events.iter().chain(&seller.shop.lose_dispute(&dispute.id).events));
        let original = seller.document(&cancelled.id);
        seller.books.cancel_by_hand(&original.id);
        let stray = seller.books.issue_by_hand(HeldType::FR, date(2027, 7, 5), "", 999, None);
        keep_running_until(&world, "2027-07-30T10:00:00Z");
        let lost = seller.shop.invoice(&priced(5000));
        jump(&world, "2027-07-31T23:30:00Z");
        let in_august = sell(&world, &seller, &priced(6000));
        reconcile(&world, &seller);

        let july = report(&world, &seller, "2027-07");
        let expected = [
            ("dispute_lost", &*dispute.id),
            ("document_cancelled", original.number.as_deref().unwrap()),
            ("document_without_payment", stray.number.as_deref().unwrap()),
            ("refund_without_credit", &refund.id),
        ];
        assert_eq!((differences(&july), july.status.balanced), (expected.to_vec(), false));
        let paid: Vec<_> = july.payments.iter().map(|entry| &entry.id).collect();
        assert_eq!(paid, [&first, &cancelled, &refunded, &disputed, &lost].map(|sale| &sale.id));
        assert_eq!((july.figures.stripe_total, july.figures.documented_total), (Cents(18450), Cents(18450 - 2460)));
        assert_eq!(report(&world, &seller, "2027-08").payments[0].id, in_august.id);

        let sale = world.sale(&seller, &cancelled.id);
        replace::replace(&world.app, ACTOR, &world.company(&seller), &sale, None, Decisions::default(), false).unwrap();
        approve(&world, &seller, &refund.id);
        explain(&world, &seller, FindingKind::DisputeLost, "Crédito incobrável");
        seller.books.cancel_by_hand(&stray.id);
        reconcile(&world, &seller);

        let (june, july) = (report(&world, &seller, "2027-06"), report(&world, &seller, "2027-07"));
        assert_eq!((differences(&july), july.status.balanced), (vec![], true));
        let figures = &july.figures;
        assert_eq!(
            (figures.stripe_total, figures.documented_total, july.credited_total),
            (Cents(18450), Cents(18450), Cents(1230))
        );
        assert_eq!((figures.refunded_total, figures.refunds_credited_total), (Cents(1230), Cents(1230)));
        assert_eq!(july.payments[1].replaced, [original.number.clone().unwrap()]);
        assert_eq!(july.status.explained[0].note.as_deref(), Some("Crédito incobrável"));
        // The replacement and the credit note are dated in August.
        assert_eq!(vat(&july), ["PT 23 - 13000 2990"]);
        let august = report(&world, &seller, "2027-08");
        assert_eq!(vat(&august), ["PT 23 - 7000 1610"]);
        assert_eq!(
            august.documents.iter().filter(|it| it.late).map(|it| &it.sale).collect::<Vec<_>>(),
            [&cancelled.id]
        );

        let paid_out = &july.payouts[0];
        let numbers: Vec<_> = paid_out.lines.iter().map(|line| line.documents.clone()).collect();
        assert_eq!(numbers, [&in_june, &first].map(|sale| seller.document(&sale.id).number));
        assert_eq!(paid_out.amount.0, seller.shop.object(&payout.id)["amount"]);
        assert_eq!(
            (paid_out.flows.charges, paid_out.flows.net(), paid_out.not_itemised),
            (Cents(2091), paid_out.amount, Cents::ZERO)
        );
        let (before, account) = (&june.clearing[0], &july.clearing[0]);
        assert_eq!((before.opening, before.closing), (Some(Cents::ZERO), account.opening));
        assert_eq!(
            (account.flows.charges, account.flows.refunds, account.flows.disputes),
            (Cents(18450), Cents(-1230), Cents(-4920))
        );
        assert_eq!((account.flows.payouts, account.closing), (-paid_out.amount, august.clearing[0].opening));
        assert_eq!(json!(august.clearing[0].closing), seller.shop.object(&seller.shop.payout().id)["amount"]);
    }
}

#[test]
fn the_opening_balance_is_what_stripe_held_before_the_start_date_or_else_unknown() {
    let world = World::with("2027-02-20T10:00:00Z", Config::default());
    let sellers =
        ["oficina", "atelier"].map(|slug| Seller::new(&world, slug, Provider::InvoiceXpress, world.stripe.shop(slug)));
    sellers.iter().for_each(|seller| drop(seller.shop.invoice(&priced(10000))));
    jump(&world, "2027-03-10T10:00:00Z");
    sellers.iter().for_each(|seller| drop(seller.shop.invoice(&priced(1000))));
    let [known, unknown] = sellers;
    let known = world.add(known, json!({"start_date": "2027-03-01"}));
    let forbidden = faturista::sandbox::Fault::any(faturista::sandbox::Effect::Status(403));
    faturista::sandbox::Service::faults(&world.stripe).add(forbidden.containing("/v1/balance").skip(1).times(1));
    let unknown = world.add(unknown, json!({"start_date": "2027-03-01"}));

    let balances = |seller| report(&world, seller, "2027-03").clearing.iter().map(|it| (it.opening, it.closing)).next();
    assert_eq!(balances(&known), Some((Some(Cents(12300 - 210)), Some(Cents(12300 - 210 + 1230 - 43)))));
    assert_eq!((balances(&unknown), world.problems(&unknown)), (Some((None, None)), vec![]));
}

#[test]
fn what_a_person_decided_is_listed_and_does_not_unbalance_the_month() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let untaxed = sell(&world, &seller, &SaleSpec::of([LineSpec::new("Donativo", 4000).untaxed()]));
    let refund = seller.shop.refund(&sell(&world, &seller, &priced(1000)), 100);
    reconcile(&world, &seller);
    let open = [("payment_without_document", &*untaxed.id), ("refund_without_credit", &refund.id)];
    assert_eq!(differences(&report(&world, &seller, "2027-03")), open);

    review::exclude(&world.app, ACTOR, world.sale(&seller, &untaxed.id).id, None, "Donativo").unwrap();
    credits::dismiss(&world.app, ACTOR, refund_id(&world, &seller, &refund.id), None, "Portes").unwrap();
    let march = report(&world, &seller, "2027-03");
    assert_eq!(
        (march.status.balanced, march.figures.stripe_total, march.figures.documented_total),
        (true, Cents(5230), Cents(1230))
    );
    for (entry, note) in [(&march.payments[0], "Donativo"), (&march.refunds[0], "Portes")] {
        assert_eq!((entry.outcome, entry.note.clone()), (Outcome::NoneNeeded, Some(format!("{note} ({ACTOR})"))));
    }
}

#[test]
fn money_that_no_sale_accounts_for_unbalances_the_month() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = seller.shop.payment_intent(&priced(1000));
    let charge = seller.shop.object(&sale.id)["latest_charge"].as_str().unwrap().to_owned();
    seller.shop.overwrite(&charge, json!({"payment_intent": null}));
    seller.shop.overwrite(&sale.id, json!({"status": "canceled"}));
    reconcile(&world, &seller);
    let march = report(&world, &seller, "2027-03");
    assert_eq!(
        (differences(&march), march.figures.stripe_total),
        (vec![("payment_without_document", &*charge)], Cents(sale.total))
    );

    explain(&world, &seller, FindingKind::ChargeWithoutSale, "FR LOJA/7");
    assert!(report(&world, &seller, "2027-03").status.balanced);
}

#[test]
fn foreign_sales_are_at_their_own_rate_and_oss_goes_by_quarter() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let mut taxes = seller.settings(json!(null))["taxes"].clone();
    taxes.as_array_mut().unwrap().push(seller.rule("21", "ES"));
    world.apply(&seller, json!({"taxes": taxes})).unwrap();
    let spanish = BuyerSpec::new("Ejemplo SL").address("ES", "28001", "Madrid");
    let taxed = |tax: TaxSpec, buyer| SaleSpec::of([LineSpec::new("Curso", 10000).tax(tax)]).buyer(buyer);
    let consumer = sell(&world, &seller, &taxed(TaxSpec::new("21", "ES"), spanish.clone()));
    sell(
        &world,
        &seller,
        &taxed(TaxSpec::new("21", "ES").reason("reverse_charge"), spanish.tax_id("eu_vat", "ESB12345674")),
    );
    let dollars = seller.document(&sell(&world, &seller, &priced(10000).currency("usd")).id);
    reconcile(&world, &seller);

    let march = report(&world, &seller, "2027-03");
    assert!(march.status.balanced, "{:?}", differences(&march));
    assert_eq!((march.figures.stripe_total, march.payments[2].amount), (Cents(22100 + dollars.total), Cents(12300)));
    let mainland = format!("PT 23 - {} {}", dollars.total - dollars.tax, dollars.tax);
    assert_eq!(vat(&march), [&mainland, "PT 0 M40 10000 0", "ES 21 - 10000 2100"]);
    let reversed: Vec<_> = march.documents.iter().filter_map(|it| it.reverse_charge.clone()).collect();
    assert_eq!(reversed, [("M40".to_owned(), Cents(10000))]);

    jump(&world, "2027-04-07T10:00:00Z");
    let refund = seller.shop.refund(&consumer, 1210);
    world.process(&seller, &refund.events);
    approve(&world, &seller, &refund.id);
    let oss = |month| json!(report(&world, &seller, month).oss);
    let line = |net, tax| json!([{"quarter": "2027-Q1", "country": "ES", "rate": "21", "net": net, "tax": tax}]);
    assert_eq!((oss("2027-01"), oss("2027-04")), (line(10000, 2100), line(-1000, -210)));
}

#[test]
fn a_month_is_signed_off_once_it_is_over_and_read_to_its_end() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    sell(&world, &seller, &priced(1000));
    reconcile(&world, &seller);
    assert_eq!(refusal(sign_off(&world, &seller, "2027-03", "")), "month_not_over");
    assert_eq!(refusal(sign_off(&world, &seller, "2026-12", "")), "month_out_of_range");
    jump(&world, "2027-04-01T10:00:00Z");
    let unread = [("not_checked", "provider"), ("not_checked", "stripe")];
    assert_eq!(differences(&report(&world, &seller, "2027-03")), unread);
    assert_eq!(refusal(sign_off(&world, &seller, "2027-03", " ")), "month_not_balanced");

    world.settle();
    sign_off(&world, &seller, "2027-03", "").unwrap();
    assert_eq!(refusal(sign_off(&world, &seller, "2027-03", "")), "month_signed_off");
    let signed = report(&world, &seller, "2027-03").status.sign_off.unwrap();
    assert_eq!(
        (&*signed.signed_by, signed.signed_at, signed.figures.stripe_total),
        (ACTOR, world.clock.now(), Cents(1230))
    );
}

#[test]
fn whatever_touches_a_signed_off_month_is_flagged() {
    let touches: [fn(&World, &Seller, &Sale); 4] = [
        |_, seller, sale| assert!(seller.books.cancel_by_hand(&seller.document(&sale.id).id)),
        |_, seller, _| drop(seller.books.issue_by_hand(HeldType::FR, date(2027, 3, 31), "", 500, None)),
        |_, seller, _| drop(seller.shop.invoice(&priced(500).paid_at("2027-03-31T12:00:00Z".parse().unwrap()))),
        |world, seller, sale| {
            let refund = seller.shop.refund(sale, 100);
            seller.shop.overwrite(&refund.id, json!({"created": sale.paid_at.unwrap().as_second()}));
            world.deliver(seller, &refund.events);
        },
    ];
    for touch in touches {
        let world = World::new();
        let seller = world.invoicexpress("oficina");
        let sale = sell(&world, &seller, &priced(1000));
        jump(&world, "2027-04-01T10:00:00Z");
        world.settle();
        sign_off(&world, &seller, "2027-03", "").unwrap();
        touch(&world, &seller, &sale);
        reconcile(&world, &seller);

        let flags =
            || open_findings(&world, &seller).iter().filter(|&&it| it == FindingKind::ClosedMonthTouched).count();
        let status = report(&world, &seller, "2027-03").status;
        assert_eq!((flags(), status.balanced, status.sign_off.unwrap().figures.stripe_total), (1, false, Cents(1230)));
        close::reopen(&world.app, ACTOR, &world.company(&seller), "2027-03".parse().unwrap()).unwrap();
        assert_eq!((flags(), report(&world, &seller, "2027-03").status.sign_off.is_some()), (0, false));
    }
}

#[test]
fn a_month_is_ready_in_the_first_hours_of_the_next() {
    let world = World::with("2027-03-30T15:00:00Z", Config::default());
    let seller = world.invoicexpress("oficina");
    sell(&world, &seller, &priced(1000));
    world.run_for(34 * HOUR);
    assert_eq!(report(&world, &seller, "2027-03").status.verdict(), MonthVerdict::Balanced);
}

#[test]
fn going_live_leaves_the_test_mode_behind() {
    let world = World::new();
    let trial = Seller::new(&world, "oficina", Provider::InvoiceXpress, world.stripe.test_shop("oficina"));
    let trial = world.add(trial, json!(null));
    sell(&world, &trial, &priced(1000));
    reconcile(&world, &trial);
    let live = Seller { shop: world.stripe.shop("oficina-live"), ..trial };
    live.shop.invoice(&priced(2000).paid_at("2027-02-10T10:00:00Z".parse().unwrap()));
    world.apply(&live, json!(null)).unwrap();
    world.settle();
    let totals = |month| {
        let report = report(&world, &live, month);
        (report.figures.stripe_total, report.clearing[0].flows.charges)
    };
    assert_eq!([totals("2027-02"), totals("2027-03")], [(Cents(2460), Cents(2460)), (Cents::ZERO, Cents::ZERO)]);
    assert_eq!(
        live.books.documents().iter().map(|held| held.total).collect::<Vec<_>>(),
        [2460],
        "no test draft is left"
    );
}

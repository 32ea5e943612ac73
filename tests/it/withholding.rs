//! A buyer who withholds income tax: 1,000.00 plus 230.00 of VAT, less 230.00.

use faturista::actions::credits::{self, Consent};
use faturista::close::{Outcome, Report};
use faturista::fiscal::lifecycle::{CreditStatus, SaleStatus};
use faturista::fiscal::{Cents, ReasonCode};
use faturista::sandbox::{BuyerSpec, HeldType, LineSpec, Quirks, Sale, SaleSpec};
use faturista::store::review::findings::FindingKind;
use serde_json::json;

use crate::browser::complaint;
use crate::desk::Desk;
use crate::process::Program;
use crate::sweep::reconcile;
use crate::world::{ACTOR, World, on_both_providers, on_every_side};

const AT_23: [(&str, &str); 2] = [("do", "withholding"), ("withholding_rate", "23 %")];

fn fees(net: i64) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Honorários", net)])
}

fn paid_in_part(desk: &Desk, spec: &SaleSpec, amount: i64) -> Sale {
    let shop = &desk.seller.shop;
    let sale = shop.pay_part(&shop.open_invoice(spec), amount);
    desk.world.process(desk.seller, &sale.events);
    sale
}

fn withheld_sale(desk: &Desk) -> Sale {
    let sale = paid_in_part(desk, &fees(100_000), 100_000);
    desk.fix(&desk.url(&sale), &AT_23);
    sale
}

/// The total, the VAT and the withholding of each.
fn amounts(desk: &Desk, kind: HeldType) -> Vec<[i64; 3]> {
    desk.issued(kind).iter().map(|document| [document.total, document.tax, document.withheld]).collect()
}

fn march(desk: &Desk) -> Report {
    reconcile(desk.world, desk.seller);
    let company = desk.world.company(desk.seller);
    desk.world.read(|db| Report::of(db, &company, "2027-03".parse().unwrap()))
}

#[test]
fn the_invoice_carries_it_the_receipt_is_for_what_was_paid_and_the_month_balances() {
    on_every_side(json!({"document": {"type": "FT"}}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = paid_in_part(&desk, &fees(100_000), 100_000);
        desk.assert_waits_for(&sale, ReasonCode::PaidDiffers);
        let fields = [("do", "withholding"), ("withholding_amount", "230,00 €"), ("withholding_tax", "irc")];
        let preview = desk.fix(&desk.url(&sale), &fields);
        assert!(preview.contains("Withheld at 23") && preview.contains("(IRC)"));
        assert_eq!(amounts(&desk, HeldType::FT), [[123_000, 23_000, 23_000]]);
        assert_eq!(desk.issued(HeldType::RC).iter().map(|receipt| receipt.total).collect::<Vec<_>>(), [100_000]);

        let report = march(&desk);
        assert!(report.status.differences.is_empty() && world.finding_kinds(seller).is_empty());
        assert_eq!((report.payments[0].outcome, report.payments[0].withheld), (Outcome::Withheld, Cents(23_000)));
    });
}

#[test]
fn awkward_amounts_go_on_an_invoice_receipt() {
    on_every_side(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        // 11.5% of each net, rounded up, down and from a half.
        for (net, paid) in [(123_456, 137_654), (3_333, 3_717), (10_100, 11_261)] {
            let sale = paid_in_part(&desk, &fees(net), paid);
            desk.fix(&desk.url(&sale), &[("do", "withholding"), ("withholding_rate", "11,5")]);
            assert_eq!(desk.state(&sale), SaleStatus::Issued, "{net}");
            let invoice = seller.document(&sale.id);
            assert!((invoice.total - invoice.withheld - paid).abs() <= 1);
        }
        assert!(desk.issued(HeldType::RC).is_empty());
    });
}

#[test]
fn a_draft_without_the_withholding_is_never_finalised() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        seller.books.set_quirks(Quirks { retention_ignored: true, ..Quirks::default() });
        let sale = withheld_sale(&desk);
        desk.assert_waits_for(&sale, ReasonCode::ProviderMismatch);
        assert!(seller.books.documents().is_empty());
    });
}

#[test]
fn what_does_not_explain_the_payment_is_refused_or_stays_in_review() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = paid_in_part(&desk, &fees(100_000), 100_000);
    for (rate, amount, always, field) in [
        ("", "", "", "#withholding_rate"),
        ("23", "230", "", "#withholding_rate"),
        ("0", "", "", "#withholding_rate"),
        ("23,456", "", "", "#withholding_rate"),
        ("", "1230", "", "#withholding_amount"),
        ("", "muito", "", "#withholding_amount"),
        ("", "230", "on", "#withholding_rate"),
    ] {
        let typed = [("withholding_rate", rate), ("withholding_amount", amount), ("withholds_always", always)];
        let refused = desk.send(&desk.url(&sale), &[&[("do", "withholding")], &typed[..]].concat());
        assert!(complaint(&refused.text()).contains(field), "{rate} {amount}");
    }
    desk.fix(&desk.url(&sale), &[("do", "withholding"), ("withholding_rate", "25")]);
    desk.assert_waits_for(&sale, ReasonCode::WithholdingInvalid);
    desk.fix(&desk.url(&sale), &[("do", "amount"), ("amount", "total")]);
    assert_eq!(amounts(&desk, HeldType::FR), [[123_000, 23_000, 0]]);

    let consumer = paid_in_part(&desk, &fees(100_000).buyer(BuyerSpec::new("Rui Exemplo")), 100_000);
    desk.fix(&desk.url(&consumer), &AT_23);
    desk.assert_waits_for(&consumer, ReasonCode::WithholdingInvalid);
}

#[test]
fn a_customers_usual_rate_applies_only_to_payments_that_it_explains() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let first = paid_in_part(&desk, &fees(100_000), 100_000);
    desk.fix(&desk.url(&first), &[AT_23[0], AT_23[1], ("withholds_always", "on")]);

    let same = paid_in_part(&desk, &fees(50_000), 50_000);
    assert_eq!(seller.document(&same.id).withheld, 11_500);
    let in_full = desk.sell(&fees(50_000));
    assert_eq!(seller.document(&in_full.id).withheld, 0);
    let other = paid_in_part(&desk, &fees(50_000), 30_000);
    desk.assert_waits_for(&other, ReasonCode::PaidDiffers);

    desk.act(&desk.url(&first), &[("do", "undo")]);
    let later = paid_in_part(&desk, &fees(50_000), 50_000);
    desk.assert_waits_for(&later, ReasonCode::PaidDiffers);
}

#[test]
fn refunding_all_that_was_paid_credits_the_whole_invoice() {
    on_every_side(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = withheld_sale(&desk);
        for amount in [25_000, 75_000] {
            let refund = seller.shop.refund(&sale, amount);
            world.process(seller, &refund.events);
            let consent = Consent { reason: "Devolução".to_owned(), ..Consent::default() };
            credits::approve(&world.app, ACTOR, world.refund(seller, &refund.id).id, None, &consent).unwrap();
            world.settle();
            assert_eq!(world.refund(seller, &refund.id).credit.status(), CreditStatus::Issued);
        }
        assert_eq!(amounts(&desk, HeldType::NC), [[30_750, 5_750, 5_750], [92_250, 17_250, 17_250]]);
        let report = march(&desk);
        assert!(report.status.differences.is_empty());
        assert!(report.refunds.iter().all(|entry| entry.outcome == Outcome::Withheld));
    });
}

#[test]
fn a_rollback_adopts_the_invoice_and_its_receipt() {
    on_every_side(json!({"document": {"type": "FT"}}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = paid_in_part(&desk, &fees(100_000), 100_000);
        desk.act(&desk.url(&sale), &[AT_23[0], AT_23[1], ("confirmed", "1")]);
        let before = world.snapshot();
        world.settle();
        world.roll_back(&before);
        world.settle();
        assert_eq!(world.state(seller, &sale.id), SaleStatus::Issued);
        assert_eq!(seller.books.documents().len(), 2);
    });
}

#[test]
fn paying_the_withheld_part_after_all_is_a_finding() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = withheld_sale(&Desk::new(&world, &seller));
    world.process(&seller, &seller.shop.pay(&sale).events);
    assert_eq!(world.finding_kinds(&seller), [FindingKind::PaidAfterIssue]);
}

#[test]
fn the_command_line_states_it_for_an_invoice_paid_outside_stripe() {
    let world = World::new();
    let seller = world.toconline("oficina");
    let sale = seller.shop.pay_out_of_band(&seller.shop.open_invoice(&fees(100_000)));
    world.process(&seller, &sale.events);
    let folder = world.location.data_dir.to_str().unwrap();
    let decide = ["sales", "decide", "--data-dir", folder, "--company", "oficina", &sale.id];
    Program::new().run(&[&decide[..], &["--withholding-rate", "25%", "--withholding-tax", "IRC"]].concat()).unwrap();
    world.settle();
    assert_eq!(seller.document(&sale.id).withheld, 25_000);
}

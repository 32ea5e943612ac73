//! Moloni from webhook to document: what its way of e-mailing, rounding, crediting and reopening asks of the jobs.

mod access;

use faturista::actions::credits::{self, Consent};
use faturista::fiscal::agreement::Mismatch;
use faturista::fiscal::lifecycle::{CreditStatus, SaleStatus};
use faturista::fiscal::{Cents, Reason};
use faturista::sandbox::{
    BuyerSpec, Effect, HeldState, HeldType, LineSpec, Operation, Quirks, Rounding, Sale, SaleSpec, TaxSpec,
};
use faturista::store::review::findings::FindingKind;
use serde_json::{Value, json};

use crate::desk::Desk;
use crate::sweep::reconcile;
use crate::world::{ACTOR, MINUTE, Provider, Seller, World};

fn on_both_sides(changes: Value, test: impl Fn(&mut World, &Seller)) {
    for quirks in [Quirks::default(), Quirks::contrary()] {
        let mut world = World::new();
        let seller = world.seller("oficina", Provider::Moloni, changes.clone());
        seller.books.set_quirks(quirks);
        test(&mut world, &seller);
    }
}

fn credit(world: &World, seller: &Seller, sale: &Sale, split: &[i64]) -> CreditStatus {
    let refund = seller.shop.refund(sale, split.iter().sum());
    world.process(seller, &refund.events);
    let split = Some(split.iter().copied().map(Cents).collect());
    let consent = Consent { reason: "Devolução".to_owned(), split, ..Consent::default() };
    credits::approve(&world.app, ACTOR, world.refund(seller, &refund.id).id, None, &consent).unwrap();
    world.settle();
    world.refund(seller, &refund.id).credit.status()
}

fn writes(seller: &Seller) -> usize {
    seller.books.faults().requests().iter().filter(|(operation, _)| operation.is_write()).count()
}

#[test]
fn the_email_goes_with_the_closing_and_only_once() {
    on_both_sides(json!({"document": {"type": "FT", "email": true}}), |world, seller| {
        let effects = [Effect::LoseReply, Effect::Drop, Effect::Throttle(5), Effect::LandLate(MINUTE / 60 * 3)];
        for (index, effect) in effects.into_iter().enumerate() {
            seller.once(Operation::Finalise, effect);
            let sale = world.sell(seller, &SaleSpec::new());
            assert_eq!((world.state(seller, &sale.id), seller.books.emails().len()), (SaleStatus::Issued, index + 1));
        }
        let sale = world.sell(seller, &SaleSpec::new().buyer(BuyerSpec::anonymous()));
        assert_eq!((world.state(seller, &sale.id), world.finding_kinds(seller)), (SaleStatus::Issued, vec![]));

        let sale =
            world.sell(seller, &SaleSpec::new().buyer(BuyerSpec::new("Ana Exemplo").email("ana@example.invalid")));
        assert_eq!(world.state(seller, &sale.id), SaleStatus::Issued);
        assert_eq!((world.finding_kinds(seller), seller.books.emails().len()), (vec![FindingKind::EmailRefused], 4));
    });
}

#[test]
fn an_amount_out_of_reach_names_the_setting_and_is_issued_once_that_changes() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::Moloni, Value::Null);
    world.apply(&seller, json!({"taxes": [seller.rule("20", "FR")]})).unwrap();
    seller.books.set_quirks(Quirks { rounding: Rounding::PerLine, ..Quirks::default() });
    let line = LineSpec::new("Plano mensal", 999).tax(TaxSpec::new("20", "FR").inclusive());
    let buyer = BuyerSpec::new("Marie Exemple").address("FR", "75001", "Paris");
    let pair = world.sell(&seller, &SaleSpec::of([line.clone(), line.clone()]).buyer(buyer.clone()));
    assert_eq!(seller.document(&pair.id).total, 1998);

    let alone = world.sell(&seller, &SaleSpec::of([line]).buyer(buyer));
    assert_eq!(world.sale(&seller, &alone.id).state.reasons(), [Reason::DraftMismatch { what: Mismatch::Rounding }]);
    let desk = Desk::new(&world, &seller);
    assert!(desk.browser.page(&desk.url(&alone)).contains("calculation method"));
    assert_eq!(seller.books.documents().len(), 1);

    seller.books.set_quirks(Quirks { rounding: Rounding::TotalOnce, ..Quirks::default() });
    desk.fix(&desk.url(&alone), &[("do", "retry")]);
    assert_eq!(seller.document(&alone.id).total, 999);
}

#[test]
fn refunds_of_twin_lines_each_credit_their_own() {
    on_both_sides(Value::Null, |world, seller| {
        let sale = world.sell(seller, &SaleSpec::of([LineSpec::new("Licença", 1000), LineSpec::new("Licença", 3000)]));
        for split in [[0, 3000], [1230, 690]] {
            assert_eq!(credit(world, seller, &sale, &split), CreditStatus::Issued);
        }
        let invoice = seller.document(&sale.id);
        let notes: Vec<_> = seller.books.documents().into_iter().filter(|held| held.kind == HeldType::NC).collect();
        assert!(notes.iter().all(|note| note.parent.as_ref() == Some(&invoice.id)));
        assert_eq!(notes.iter().map(|note| note.total).sum::<i64>(), invoice.total);
    });
}

#[test]
fn a_second_refund_of_a_line_that_is_used_up_waits_for_a_person() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::Moloni, Value::Null);
    seller.books.set_quirks(Quirks { credit_uses_up_units: true, ..Quirks::default() });
    let sale = world.sell(&seller, &SaleSpec::new());
    assert_eq!(credit(&world, &seller, &sale, &[500]), CreditStatus::Issued);
    assert_eq!(credit(&world, &seller, &sale, &[300]), CreditStatus::Review);
    assert_eq!(seller.books.documents().len(), 2);
}

#[test]
fn a_reopened_document_is_shown_and_left_alone() {
    on_both_sides(Value::Null, |world, seller| {
        let sale = world.sell(seller, &SaleSpec::new());
        assert!(seller.books.reopen_by_hand(&seller.document(&sale.id).id));
        let before = writes(seller);
        world.restart();
        world.process(seller, &sale.events);
        reconcile(world, seller);
        assert_eq!((writes(seller), seller.document(&sale.id).state), (before, HeldState::Draft));
        assert_eq!(world.finding_kinds(seller), [FindingKind::DocumentChanged]);
    });
}

#[test]
fn a_reopened_document_that_a_rollback_forgot_is_known_by_its_number() {
    let mut world = World::new();
    let seller = world.seller("oficina", Provider::Moloni, Value::Null);
    seller.books.set_quirks(Quirks { reopened_keeps_number: true, ..Quirks::default() });
    world.sell(&seller, &SaleSpec::new());
    let snapshot = world.snapshot();
    let sale = world.sell(&seller, &SaleSpec::new());
    seller.books.reopen_by_hand(&seller.document(&sale.id).id);
    let before = writes(&seller);
    world.roll_back(&snapshot);
    world.process(&seller, &sale.events);
    assert_eq!((world.state(&seller, &sale.id), writes(&seller)), (SaleStatus::Review, before));
}

#[test]
fn withholding_goes_on_the_lines_and_the_receipt_is_for_the_rest() {
    on_both_sides(json!({"document": {"type": "FT"}}), |world, seller| {
        let desk = Desk::new(world, seller);
        let open = seller.shop.open_invoice(&SaleSpec::of([LineSpec::new("Honorários", 100_000)]));
        let sale = seller.shop.pay_part(&open, 111_500);
        world.process(seller, &sale.events);
        desk.fix(&desk.url(&sale), &[("do", "withholding"), ("withholding_rate", "11,5")]);
        let [invoice, receipt] = &seller.books.documents()[..] else { panic!("an invoice and its receipt") };
        assert_eq!([invoice.total, invoice.withheld, receipt.total], [123_000, 11_500, 111_500]);
        reconcile(world, seller);
        assert_eq!(world.finding_kinds(seller), []);
    });
}

#[test]
fn goods_services_and_named_items_each_have_their_product() {
    let world = World::new();
    let products = json!([{"product": "prod_bens", "supplies": "goods"},
        {"product": "prod_sapato", "supplies": "goods", "item": "SAPATO"}, {"product": "prod_outro", "item": "NENHUM"}]);
    let seller = world.seller("oficina", Provider::Moloni, json!({"products": products}));
    let line = |product| LineSpec::new("Artigo", 1000).product(product);
    let sale = world.sell(&seller, &SaleSpec::of(["prod_servico", "prod_bens", "prod_sapato"].map(line)));
    let items: Vec<String> = seller.document(&sale.id).lines.into_iter().map(|line| line.item).collect();
    assert_eq!(items, ["STRIPE", "STRIPE-BENS", "SAPATO"]);
    let sale = world.sell(&seller, &SaleSpec::of([line("prod_outro")]));
    assert_eq!(world.sale(&seller, &sale.id).state.reasons(), [Reason::ProviderRefused]);
}

//! Refunds, disputes and their credit notes.

mod replacing;
mod splits;

use faturista::actions::credit_links::{self, IfDifferent};
use faturista::actions::credits::Consent;
use faturista::actions::{credits, findings};
use faturista::app::ActionResult;
use faturista::close::Report;
use faturista::fiscal::lifecycle::CreditStatus;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{Cents, ReasonCode};
use faturista::sandbox::{BuyerSpec, Effect, Fault, HeldDocument, HeldState, HeldType, LineSpec, Operation, Sale};
use faturista::sandbox::{SaleSpec, TaxSpec};
use faturista::store::review::findings::FindingKind;
use serde_json::json;

use crate::recovery::crash;
use crate::sweep::reconcile;
use crate::world::{ACTOR, DAY, Seller, World, notes, on_both_providers, on_every_side, refusal};

/// 24.60 at 23% and 10.60 at 6%.
fn two_rates() -> SaleSpec {
    SaleSpec::of([LineSpec::new("Avental", 2000), LineSpec::new("Livro", 1000).tax(TaxSpec::new("6", "PT"))])
}

/// Refunds, delivers, and gives the refund's id.
fn refunded(world: &World, seller: &Seller, sale: &Sale, amount: i64) -> String {
    let refund = seller.shop.refund(sale, amount);
    world.process(seller, &refund.events);
    refund.id
}

fn approve(world: &World, seller: &Seller, refund: &str, split: Option<Vec<i64>>) -> ActionResult<bool> {
    let split = split.map(|split| split.into_iter().map(Cents).collect());
    let consent = Consent { reason: "Devolução".to_owned(), split, ..Consent::default() };
    let approved = credits::approve(&world.app, ACTOR, world.refund(seller, refund).id, None, &consent)?;
    Ok(approved == credits::Approved::Queued)
}

#[track_caller]
fn credited(world: &World, seller: &Seller, refund: &str) -> HeldDocument {
    approve(world, seller, refund, None).unwrap();
    world.settle();
    let row = world.refund(seller, refund);
    assert_eq!(row.credit.status(), CreditStatus::Issued);
    seller.books.documents().into_iter().rfind(|held| held.reference.starts_with(refund)).unwrap()
}

fn grosses(note: &HeldDocument) -> Vec<i64> {
    note.lines.iter().map(|line| line.gross).collect()
}

fn final_notes(seller: &Seller) -> Vec<HeldDocument> {
    seller
        .books
        .documents()
        .into_iter()
        .filter(|held| held.kind == HeldType::NC && held.state == HeldState::Final)
        .collect()
}

#[test]
fn promise_5_a_refund_is_only_proposed_until_a_person_approves_it() {
    on_every_side(json!({}), |world, seller| {
        let sale = world.sell(seller, &two_rates());
        let refund = refunded(world, seller, &sale, 1760);
        world.run_for(DAY);
        assert_eq!(
            (world.refund(seller, &refund).credit.status(), seller.books.documents().len()),
            (CreditStatus::Proposed, 1)
        );

        let (note, invoice) = (credited(world, seller, &refund), seller.document(&sale.id));
        assert_eq!((grosses(&note), note.tax, &note.parent), (vec![1230, 530], 260, &Some(invoice.id)));
        assert_eq!(notes(&note), format!("Retifica FR WEB/1. Reembolso {refund} de 10/03/2027. Motivo: Devolução"));
        assert_eq!((note.buyer.tax_id, invoice.state, invoice.total), (invoice.buyer.tax_id, HeldState::Final, 3520));
        assert!(!approve(world, seller, &refund, None).unwrap());
        world.settle();
        assert_eq!((final_notes(seller).len(), world.report(seller, &sale.id).refunded), (1, Cents(1760)));
    });
}

#[test]
fn a_credit_note_follows_stripes_split_or_a_persons_and_never_takes_more_than_a_line_has() {
    on_both_providers(json!({}), |world, seller| {
        let sale = world.sell(seller, &two_rates());
        let by_stripe = seller.shop.refund_with_credit_note(&sale, &[(1, 530)]);
        world.process(seller, by_stripe.events.iter().rev());
        let note = credited(world, seller, &by_stripe.id);
        assert_eq!((grosses(&note), note.tax, world.finding_kinds(seller)), (vec![530], 30, vec![]));

        let refund = refunded(world, seller, &sale, 1000);
        for (split, code) in [
            ([0, 1000], "split_line"),
            ([1001, -1], "split_line"),
            ([500, 400], "split_total"),
            ([i64::MAX; 2], "split_total"),
        ] {
            assert_eq!(refusal(approve(world, seller, &refund, Some(split.into()))), code);
        }
        approve(world, seller, &refund, Some(vec![470, 530])).unwrap();
        assert_eq!(grosses(&credited(world, seller, &refund)), [470, 530]);
    });
}

#[test]
fn a_released_hold_that_is_on_record_as_a_refund_is_not_credited() {
    on_both_providers(json!({}), |world, seller| {
        let sale = world.sell(seller, &two_rates());
        let refund = refunded(world, seller, &sale, 1500);
        reconcile(world, seller);
        let transaction = seller.shop.object(&refund)["balance_transaction"].take();
        seller.shop.overwrite(transaction.as_str().unwrap(), json!({"reporting_category": "partial_capture_reversal"}));
        approve(world, seller, &refund, None).unwrap();
        world.settle();
        assert_eq!(world.refund(seller, &refund).credit.status(), CreditStatus::None);
        assert_eq!((seller.books.documents().len(), world.report(seller, &sale.id).refunded), (1, Cents(0)));
        let company = world.company(seller);
        let report = world.read(|db| Report::of(db, &company, "2027-03".parse().unwrap()));
        assert_eq!(json!(report)["clearing"][0]["refunds"], 0);
    });
}

#[test]
fn a_credit_note_mirrors_the_exemption_and_the_exchange_rate() {
    on_both_providers(json!({}), |world, seller| {
        let line = LineSpec::new("Licença", 10_000).tax(TaxSpec::new("19", "DE").reason("reverse_charge"));
        let buyer = BuyerSpec::new("Beispiel GmbH").address("DE", "10115", "Berlin").tax_id("eu_vat", "DE123456789");
        let sale = world.sell(seller, &SaleSpec::of([line]).buyer(buyer).currency("usd"));
        world.run_for(DAY * 6);
        let notes = [3333, 3333, 3334].map(|amount| credited(world, seller, &refunded(world, seller, &sale, amount)));
        assert_eq!(notes.iter().map(|note| note.total).sum::<i64>(), seller.document(&sale.id).total);
        assert!(notes.iter().all(|note| note.exemption.as_deref() == Some("M40")));
    });
}

#[test]
fn any_sequence_of_partial_refunds_is_credited_exactly_and_never_beyond_the_invoice() {
    on_every_side(json!({}), |world, seller| {
        let mut dice = fastrand::Rng::with_seed(5);
        for _ in 0..8 {
            let count = dice.usize(1..5);
            let line = |_| {
                LineSpec::new("Artigo", dice.i64(20..40_000))
                    .tax(TaxSpec::new(["23", "13", "6"][dice.usize(..3)], "PT"))
            };
            let sale = world.sell(seller, &SaleSpec::of((0..count).map(line)));
            let (mut left, mut notes) = (sale.total, Vec::new());
            while left > 0 {
                let amount = [1, dice.i64(1..=left), left][dice.usize(..3)];
                notes.push(credited(world, seller, &refunded(world, seller, &sale, amount)));
                assert_eq!(notes.last().unwrap().total, amount);
                left -= amount;
            }
            // What is recorded per rate comes back to nothing, to the cent.
            for rate in [23, 13, 6] {
                let at_rate = |row: &faturista::store::billing::documents::DocumentRow| {
                    let gross: i64 =
                        row.vat.iter().filter(|band| band.rate == rate.into()).map(|it| (it.net + it.tax).0).sum();
                    if row.kind.is_invoice() { gross } else { -gross }
                };
                assert_eq!(world.documents(seller, &sale.id).iter().map(at_rate).sum::<i64>(), 0);
            }
        }
    });
}

#[test]
fn a_refund_that_arrives_before_its_sale_brings_the_sale_in() {
    on_both_providers(json!({}), |world, seller| {
        for sale in [seller.shop.invoice(&SaleSpec::new()), seller.shop.checkout(&SaleSpec::new())] {
            let refund = refunded(world, seller, &sale, 1230);
            assert_eq!(
                (seller.document(&sale.id).total, world.refund(seller, &refund).credit.status()),
                (1230, CreditStatus::Proposed)
            );
        }
    });
}

#[test]
fn only_a_succeeded_refund_of_an_issued_sale_is_proposed() {
    on_both_providers(json!({"document": {"finalize": false}}), |world, seller| {
        let sale = world.sell(seller, &SaleSpec::new());
        let (done, pending) = (seller.shop.refund(&sale, 100).id, seller.shop.pending_refund(&sale, 200).id);
        let credits = || {
            world.catch_up(seller);
            [&done, &pending].map(|id| world.refund(seller, id).credit.status())
        };
        assert_eq!(
            (credits(), refusal(approve(world, seller, &done, None))),
            ([CreditStatus::None; 2], "refund_not_creditable".into())
        );
        assert!(seller.books.finalise_by_hand(&seller.document(&sale.id).id));
        assert_eq!(credits(), [CreditStatus::Proposed, CreditStatus::None]);
        seller.shop.settle_refund(&pending);
        seller.shop.fail_refund(&done);
        assert_eq!(credits(), [CreditStatus::None, CreditStatus::Proposed]);
    });
}

#[test]
fn an_older_read_never_brings_a_failed_refund_back() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let refund = refunded(&world, &seller, &world.sell(&seller, &SaleSpec::new()), 500);
    let older = world.refund(&seller, &refund);
    world.process(&seller, &seller.shop.fail_refund(&refund).events);
    let saved =
        world.app.store.write(|db| faturista::store::billing::refunds::save(db, older.company_id, &older.stripe));
    assert!(!saved.unwrap());
    assert_eq!(world.refund(&seller, &refund).credit.status(), CreditStatus::None);
}

#[test]
fn promise_4_the_refund_and_the_other_credit_notes_are_read_again_before_finalising() {
    on_both_providers(json!({}), |world, seller| {
        let sale = world.sell(seller, &SaleSpec::new());
        let (failing, doubled) = (refunded(world, seller, &sale, 300), refunded(world, seller, &sale, 400));
        approve(world, seller, &failing, None).unwrap();
        seller.shop.fail_refund(&failing);
        world.settle();
        assert_eq!(
            (world.refund(seller, &failing).credit.status(), seller.books.documents().len()),
            (CreditStatus::None, 1)
        );

        let (company, invoice) = (world.company(seller), seller.document(&sale.id));
        let by_hand = seller.books.issue_by_hand(HeldType::NC, company.today(), "", 400, Some(&invoice.id));
        approve(world, seller, &doubled, None).unwrap();
        world.settle();
        let stopped = world.refund(seller, &doubled);
        assert_eq!(
            (stopped.credit.status(), stopped.credit.reason().unwrap().code()),
            (CreditStatus::Review, ReasonCode::ProviderMismatch)
        );
        credit_links::link(
            &world.app,
            ACTOR,
            &company,
            stopped.id,
            None,
            &by_hand.number.unwrap(),
            IfDifferent::Refuse,
        )
        .unwrap();
        world.settle();
        assert_eq!(
            (world.refund(seller, &doubled).credit.status(), seller.books.documents().len()),
            (CreditStatus::Issued, 2)
        );
    });
}

#[test]
fn promise_2_a_crash_after_any_call_leaves_one_credit_note() {
    on_every_side(json!({}), |world, seller| {
        for call in 0.. {
            let refund = refunded(world, seller, &world.sell(seller, &two_rates()), 100);
            approve(world, seller, &refund, None).unwrap();
            let crashed = crash(world, seller, |crash| Fault::any(Effect::After(crash)).skip(call));
            world.settle();
            assert_eq!(
                (world.refund(seller, &refund).credit.status(), final_notes(seller).len()),
                (CreditStatus::Issued, call + 1)
            );
            if !crashed {
                return assert!(call >= 6);
            }
        }
    });
}

#[test]
fn promise_2_credit_notes_lost_in_a_rollback_are_neither_repeated_nor_left_out_of_the_sums() {
    on_every_side(json!({}), |world, seller| {
        let sale = world.sell(seller, &two_rates());
        let (first, second) = (refunded(world, seller, &sale, 1060), refunded(world, seller, &sale, 2460));
        let before = world.snapshot();
        approve(world, seller, &first, Some(vec![0, 1060])).unwrap();
        world.settle();
        world.roll_back(&before);
        assert_eq!(grosses(&credited(world, seller, &second)), [2460]);
        assert_eq!(
            (world.refund(seller, &first).credit.status(), final_notes(seller).len()),
            (CreditStatus::Issued, 2)
        );
    });
}

#[test]
fn a_refund_can_be_dismissed_even_with_its_draft_made_and_reopened() {
    on_both_providers(json!({}), |world, seller| {
        let refund = refunded(world, seller, &world.sell(seller, &SaleSpec::new()), 500);
        let (app, id) = (world.app.clone(), world.refund(seller, &refund).id);
        seller
            .once(Operation::Create, Effect::after(move || credits::dismiss(&app, ACTOR, id, None, "Engano").unwrap()));
        approve(world, seller, &refund, None).unwrap();
        world.settle();
        assert_eq!(
            (world.refund(seller, &refund).credit.status(), seller.books.documents().len()),
            (CreditStatus::Dismissed, 1)
        );
        credits::reopen(&world.app, ACTOR, id, None).unwrap();
        assert_eq!(credited(world, seller, &refund).total, 500);
        assert_eq!(refusal(credits::dismiss(&world.app, ACTOR, id, None, "Tarde")), "already_credited");
    });
}

#[test]
fn what_no_credit_note_can_settle_is_an_exception_that_a_person_explains() {
    on_both_providers(json!({}), |world, seller| {
        let [disputed, failed, lowered] = [(); 3].map(|()| world.sell(seller, &SaleSpec::new()));
        let early = world.sell(seller, &SaleSpec::new().paid_at("2026-12-30T10:00:00Z".parse().unwrap()));
        let (won, lost) = (seller.shop.dispute(&lowered).id, seller.shop.dispute(&disputed).id);
        let refund = refunded(world, seller, &failed, 500);
        credited(world, seller, &refund);
        world.catch_up(seller);
        assert_eq!(
            (world.finding_kinds(seller), &*world.report(seller, &disputed.id).disputes[0].status),
            (vec![], "needs_response")
        );

        seller.shop.win_dispute(&won);
        seller.shop.lose_dispute(&lost);
        seller.shop.fail_refund(&refund);
        seller.shop.credit_note(&lowered, &[(0, 100)]);
        seller.shop.refund(&early, 100);
        world.catch_up(seller);
        use FindingKind::*;
        assert_eq!(
            world.finding_kinds(seller),
            [DisputeLost, RefundFailedAfterCredit, StripeCreditWithoutRefund, RefundOfSkippedSale]
        );
        assert_eq!((seller.books.documents().len(), world.state(seller, &disputed.id)), (4, SaleStatus::Issued));

        let company = world.company(seller).id;
        for finding in world.read(|db| faturista::store::review::findings::unexplained(db, company)) {
            findings::explain(&world.app, ACTOR, finding.id, "Tratado à mão").unwrap();
        }
        refunded(world, seller, &early, 50);
        assert_eq!(world.finding_kinds(seller), [RefundOfSkippedSale], "an explanation stands");
    });
}

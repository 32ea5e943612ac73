//! Three months of seeded trade, and what must hold of the journal under every choice of settings.

use std::collections::BTreeMap;

use fastrand::Rng;
use faturista::actions::{books as actions, close};
use faturista::close::books::Books;
use faturista::fiscal::DocumentKind;
use faturista::fiscal::books::{Detail, Role, postings};
use faturista::fiscal::lifecycle::CreditState;
use faturista::fiscal::{Cents, money};
use faturista::sandbox::{LineSpec, Sale, SaleSpec};
use serde_json::json;

use super::{approve, balance, books, jump, priced};
use crate::world::{ACTOR, HOUR, Provider, Seller, World};

const MONTHS: [&str; 4] = ["2027-03", "2027-04", "2027-05", "2027-06"];
const STEPS: usize = 36;

/// What the simulator was made to do, in euro cents.
#[derive(Default)]
struct Truth {
    never_documented: i64,
    product_fees: i64,
    paid_out: i64,
}

struct Trade<'a> {
    world: &'a World,
    seller: &'a Seller,
    rng: Rng,
    /// Neither refunded nor disputed yet.
    sales: Vec<Sale>,
    half_paid: Vec<Sale>,
    refunds: Vec<String>,
    disputes: Vec<String>,
    truth: Truth,
}

impl Trade<'_> {
    fn spec(&mut self) -> SaleSpec {
        priced(self.rng.i64(500..90_000)).currency(["eur", "eur", "usd", "gbp"][self.rng.usize(..4)])
    }

    fn step(&mut self) {
        let shop = &self.seller.shop;
        let spec = self.spec();
        let amount = self.rng.i64(100..5000);
        match self.rng.u8(..12) {
            0..=3 => self.sales.push(shop.invoice(&spec)),
            4 => {
                shop.invoice(&SaleSpec::of([LineSpec::new("Donativo", amount).untaxed()]));
                self.truth.never_documented += amount;
            }
            5 => {
                let invoice = shop.send_invoice(&spec, 30);
                shop.pay_part(&invoice, invoice.total / 3);
                self.half_paid.push(invoice);
            }
            6 | 7 => {
                let refund = self.sales.pop().map(|sale| shop.refund(&sale, self.rng.i64(100..=sale.total)));
                self.refunds.extend(refund.map(|refund| refund.id));
            }
            8 => self.disputes.extend(self.sales.pop().map(|sale| shop.dispute(&sale).id)),
            9 => self.settle_one(),
            10 => {
                shop.product_fee(amount);
                self.truth.product_fees += amount;
            }
            _ => {
                shop.manual_payout(amount);
                self.truth.paid_out += amount;
            }
        }
    }

    fn settle_one(&mut self) {
        let shop = &self.seller.shop;
        if let Some(invoice) = self.half_paid.pop() {
            shop.pay(&invoice);
        }
        match self.disputes.pop() {
            Some(dispute) if self.rng.bool() => drop(shop.win_dispute(&dispute)),
            Some(dispute) => drop(shop.lose_dispute(&dispute)),
            None => {}
        }
    }

    fn catch_up(&mut self) {
        self.world.catch_up(self.seller);
        for refund in std::mem::take(&mut self.refunds) {
            assert_eq!(self.world.refund(self.seller, &refund).credit, CreditState::Proposed);
            approve(self.world, self.seller, &refund);
        }
    }
}

/// The server hears of the trade only now and then, so some documents fall in a later month than their money.
fn trade(world: &World, seller: &Seller, seed: u64) -> Truth {
    let mut trade = Trade {
        world,
        seller,
        rng: Rng::with_seed(seed),
        sales: Vec::new(),
        half_paid: Vec::new(),
        refunds: Vec::new(),
        disputes: Vec::new(),
        truth: Truth::default(),
    };
    for _ in 0..STEPS {
        world.clock.advance_to(world.clock.now() + HOUR * trade.rng.u32(20..80));
        trade.step();
        if trade.rng.u8(..8) == 0 {
            trade.catch_up();
        }
    }
    while !trade.half_paid.is_empty() || !trade.disputes.is_empty() {
        trade.settle_one();
    }
    trade.catch_up();
    jump(world, "2027-07-01T10:00:00Z");
    close::reconcile(&world.app, ACTOR, &world.company(seller), Some(MONTHS[0].parse().unwrap())).unwrap();
    world.settle();
    trade.truth
}

fn assert_is_sound(month: &Books) {
    let mut by_entry = BTreeMap::<&str, Cents>::new();
    for line in &month.journal {
        assert!(line.debit.min(line.credit).is_zero() && line.debit.max(line.credit).is_positive(), "{line:?}");
        assert!(line.date.to_string().starts_with(&month.month.to_string()), "{line:?}");
        *by_entry.entry(&line.entry).or_default() += line.debit - line.credit;
    }
    assert!(by_entry.values().all(|gap| gap.is_zero()), "{by_entry:?}");
    let runs = month.journal.chunk_by(|line, next| line.entry == next.entry).count();
    assert_eq!(runs, by_entry.len(), "two entries share a number");

    let account = &month.accounts[0];
    let change = account.closing.unwrap() - account.opening.unwrap();
    assert_eq!(account.rows.iter().map(|row| row.amount).sum::<Cents>(), change);
    assert_eq!(Cents(balance(month, Role::Stripe)) + month.journal_totals.left_out, change);

    let bridge = &month.journal_totals.bridge;
    let parts = bridge.same_month + bridge.earlier_month + bridge.later_month + bridge.undocumented + bridge.exchange;
    assert_eq!(parts, bridge.moved);
}

#[test]
fn every_entry_balances_and_every_account_ends_where_the_documents_say() {
    let mut late = 0;
    for seed in 1..=3 {
        println!("seed {seed}");
        let world = World::new();
        let settings = json!({"start_date": "2027-03-01", "document": {"on_terms": "at_finalisation"}});
        let seller = world.seller("oficina", Provider::InvoiceXpress, settings);
        let truth = trade(&world, &seller, seed);
        let documents: Vec<_> =
            world.sales(&seller).iter().flat_map(|sale| world.documents(&seller, &sale.stripe_id)).collect();
        let total = |kinds: &[DocumentKind]| -> i64 {
            documents.iter().filter(|document| kinds.contains(&document.kind)).map(|document| document.total.0).sum()
        };
        let invoiced = total(&[DocumentKind::FR, DocumentKind::FT]);
        let credited = total(&[DocumentKind::NC]);

        for (detail, includes_all) in [Detail::Movement, Detail::Day, Detail::Month].into_iter().flat_map(both_ways) {
            actions::change_settings(&world.app, ACTOR, &world.company(&seller), |settings| {
                settings.detail = detail;
                settings.receipts = includes_all;
                settings.payouts = includes_all;
            })
            .unwrap();
            let months = MONTHS.map(|month| books(&world, &seller, month));
            for month in &months {
                assert_is_sound(month);
                assert!(!includes_all || month.journal_totals.left_out.is_zero());
                late += usize::from(!month.journal_totals.from_earlier_months.is_zero());
            }
            assert!(months.windows(2).all(|pair| pair[0].accounts[0].closing == pair[1].accounts[0].opening));

            let over_all = |role| months.iter().map(|month| balance(month, role)).sum::<i64>();
            let included = |amount| if includes_all { amount } else { 0 };
            assert_eq!(over_all(Role::Customers), credited - included(invoiced), "{detail}");
            assert_eq!(over_all(Role::Suspense), -truth.never_documented);
            assert_eq!(over_all(Role::Disputes), 0);
            assert_eq!(over_all(Role::ProductFees), truth.product_fees);
            assert_eq!(over_all(Role::Bank), included(truth.paid_out));
        }
    }
    assert!(late > 0, "no seed has a late document");
}

fn both_ways(detail: Detail) -> [(Detail, bool); 2] {
    [(detail, true), (detail, false)]
}

#[test]
fn the_parts_of_a_payment_add_up_to_its_receipt() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let held = rng.i64(2..1_000_000);
        let mut amounts = vec![Cents(held), Cents(-rng.i64(0..held))];
        amounts.extend((0..rng.usize(..3)).map(|_| Cents(rng.i64(1..1_000_000))));
        let whole = Cents(rng.i64(1..2_000_000));
        let parts: Vec<Cents> = (0..amounts.len()).map(|index| postings::part_of(whole, &amounts, index)).collect();
        assert_eq!(parts.iter().sum::<Cents>(), whole);
        for (part, amount) in parts.iter().zip(&amounts) {
            assert!((*part - money::share(whole, *amount, amounts.iter().sum())).abs() <= Cents(1));
        }
    }
}

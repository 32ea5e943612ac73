//! The Stripe side of the books: the statement, the journal, the fees and deferred revenue.

mod deferred;
mod download;
mod fees;
mod invariants;
mod pages;
mod summary;

use faturista::actions::credits::{self, Consent};
use faturista::actions::{close, companies};
use faturista::close::books::statement::RowKind;
use faturista::close::books::{Books, Scope};
use faturista::fiscal::Cents;
use faturista::fiscal::books::Role;
use faturista::fiscal::calendar::Month;
use faturista::fiscal::movement::{Category, Movement};
use faturista::sandbox::{LineSpec, SaleSpec};
use faturista::store::closing::movements;
use serde_json::json;

use crate::sweep::reconcile;
use crate::world::{ACTOR, MINUTE, Provider, Seller, World, refusal};

fn books(world: &World, seller: &Seller, month: &str) -> Books {
    let company = world.company(seller);
    let month: Month = month.parse().unwrap();
    world.read(|db| Books::of(db, &Scope::of(db, &company, month)?, month.last_day()))
}

/// Moves the clock with no job running on the way.
fn jump(world: &World, to: &str) {
    world.clock.advance_to(to.parse().unwrap());
}

fn priced(net: i64) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Licença", net)])
}

fn approve(world: &World, seller: &Seller, refund: &str) {
    let consent = Consent { reason: "Reembolso".to_owned(), ..Consent::default() };
    credits::approve(&world.app, ACTOR, world.refund(seller, refund).id, None, &consent).unwrap();
    world.settle();
}

/// Debits less credits.
fn balance(books: &Books, role: Role) -> i64 {
    books.journal.iter().filter(|line| line.role == role).map(|line| (line.debit - line.credit).0).sum()
}

/// Each line as its account and amount, with a credit negative.
fn lines(books: &Books) -> Vec<(&str, i64)> {
    books.journal.iter().map(|line| (line.account.as_str(), (line.debit - line.credit).0)).collect()
}

#[test]
fn the_statement_lists_every_movement_and_follows_on() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = world.sell(&seller, &priced(10_000));
    world.clock.advance_to(world.clock.now() + MINUTE);
    seller.shop.product_fee(1500);
    jump(&world, "2027-03-20T10:00:00Z");
    seller.shop.manual_payout(4000);
    // Half past midnight in Lisbon.
    jump(&world, "2027-03-31T23:30:00Z");
    let refund = seller.shop.refund(&sale, 2460);
    jump(&world, "2027-04-02T10:00:00Z");
    reconcile(&world, &seller);
    approve(&world, &seller, &refund.id);

    let march = books(&world, &seller, "2027-03");
    let rows: Vec<_> =
        march.accounts[0].rows.iter().map(|row| (row.kind, row.amount.0, row.balance.unwrap().0)).collect();
    let expected = [
        (RowKind::Charge, 12_300, 12_300),
        (RowKind::Fee, -210, 12_090),
        (RowKind::Fee, -1500, 10_590),
        (RowKind::Payout, -4000, 6590),
    ];
    assert_eq!(rows, expected);
    assert_eq!(march.accounts[0].rows[0].document.as_deref(), Some("FR WEB/1"));
    assert!(march.complete);

    let april = &books(&world, &seller, "2027-04").accounts[0];
    assert_eq!((april.opening, april.closing), (Some(Cents(6590)), Some(Cents(4130))));
    assert_eq!((april.rows[0].kind, april.rows[0].document.as_deref()), (RowKind::Refund, Some("NC WEB/1")));
}

#[test]
fn stripes_own_rate_is_an_exchange_difference_and_receipts_can_be_left_out() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = world.sell(&seller, &priced(10_000).currency("usd"));
    reconcile(&world, &seller);
    let invoiced = world.documents(&seller, &sale.id)[0].total.0;
    // The simulator settles a dollar at 91 cents, and takes 25 cents and 1.5%.
    let gain = 11_193 - invoiced;
    let exchange = if gain > 0 { "7887" } else { "6887" };
    assert_ne!(gain, 0);

    let march = books(&world, &seller, "2027-03");
    let rest = [("1291", gain), (exchange, -gain), ("6227", 193), ("1291", -193)];
    assert_eq!(lines(&march), [&[("1291", invoiced), ("2111", -invoiced)], &rest[..]].concat());
    assert!(march.journal.iter().all(|line| line.entry == "27031000001"));
    let bridge = &march.journal_totals.bridge;
    assert_eq!((bridge.moved.0, bridge.same_month.0, bridge.exchange.0), (11_193, invoiced, gain));

    world.apply(&seller, json!({"books": {"receipts": false}})).unwrap();
    let march = books(&world, &seller, "2027-03");
    assert_eq!(lines(&march), rest);
    assert_eq!(march.journal_totals.left_out.0, invoiced);
}

#[test]
fn a_document_issued_next_month_changes_nothing_in_the_month_of_its_payment() {
    for receipts in [true, false] {
        let world = World::new();
        let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"books": {"receipts": receipts}}));
        companies::pause(&world.app, ACTOR, &world.company(&seller)).unwrap();
        world.sell(&seller, &priced(1000));
        jump(&world, "2027-04-06T10:00:00Z");
        reconcile(&world, &seller);
        let before = books(&world, &seller, "2027-03");
        assert_eq!((balance(&before, Role::Suspense), before.journal_totals.bridge.undocumented.0), (-1230, 1230));

        world.apply(&seller, json!({"books": {"receipts": receipts}})).unwrap();
        world.settle();
        let after = books(&world, &seller, "2027-03");
        assert_eq!(after.journal, before.journal);
        assert_eq!(after.journal_totals.bridge.later_month.0, 1230);
        // Without receipts, the SAF-T's import has debited the Stripe account a second time.
        let credited = if receipts { "2111" } else { "1291" };
        assert_eq!(lines(&books(&world, &seller, "2027-04")), [("2789", 1230), (credited, -1230)]);
    }
}

#[test]
fn a_dispute_waits_in_its_account_until_it_is_won_or_lost() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let [won, lost] = [1000, 2000].map(|net| seller.shop.dispute(&world.sell(&seller, &priced(net))));
    world.catch_up(&seller);
    jump(&world, "2027-04-12T10:00:00Z");
    seller.shop.win_dispute(&won.id);
    seller.shop.lose_dispute(&lost.id);
    world.catch_up(&seller);
    jump(&world, "2027-05-02T10:00:00Z");
    close::reconcile(&world.app, ACTOR, &world.company(&seller), Some("2027-03".parse().unwrap())).unwrap();
    world.settle();

    assert_eq!(balance(&books(&world, &seller, "2027-03"), Role::Disputes), 3690);
    let april = books(&world, &seller, "2027-04");
    assert_eq!(lines(&april), [("1291", 1230), ("2781", -1230), ("683", 2460), ("2781", -2460)]);
    assert!(books(&world, &seller, "2027-05").journal.is_empty());
}

#[test]
fn money_held_in_another_currency_has_its_own_statement_and_account() {
    let world = World::new();
    let seller =
        world.seller("oficina", Provider::InvoiceXpress, json!({"books": {"currency_accounts": {"USD": 1292}}}));
    let company = world.company(&seller).id;
    for currency in ["usd", "xaf"] {
        let fee = Movement {
            id: format!("txn_{currency}"),
            created_at: world.clock.now(),
            category: Category::Fee,
            kind: "stripe_fee".into(),
            source: None,
            payment: None,
            pending: false,
            currency: currency.into(),
            amount: Cents(-1000),
            fee: Cents::ZERO,
            fee_tax: Cents::ZERO,
            fee_for_others: Cents::ZERO,
        };
        world.app.store.write(|db| movements::save(db, company, &fee, None)).unwrap();
    }
    assert_eq!(books(&world, &seller, "2027-03").journal_totals.unconverted, 2);

    reconcile(&world, &seller);
    let march = books(&world, &seller, "2027-03");
    let rows: Vec<_> = march.accounts.iter().map(|account| (account.currency.as_str(), account.rows.len())).collect();
    assert_eq!(rows, [("eur", 0), ("usd", 1), ("xaf", 1)]);
    let euros = march.fees.totals.product.0;
    assert!((500..1000).contains(&euros), "{euros}");
    assert_eq!(lines(&march), [("1292", -euros), ("6227", euros)]);
    // The ECB does not quote the other.
    assert_eq!((march.journal_totals.unconverted, march.complete, march.fees.complete), (1, false, false));
    assert_eq!(march.fees.unconverted["xaf"], Cents(1000));
}

#[test]
fn settings_that_would_spoil_the_journal_are_refused() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let refused = |books| refusal(world.apply(&seller, json!({ "books": books })));
    assert_eq!(refused(json!({"accounts": {"stripe": "2111"}})), "ledger_account_shared");
    assert_eq!(refused(json!({"currency_accounts": {"usd": "1291"}})), "ledger_account_shared");
    assert_eq!(refused(json!({"accounts": {"bank": "=1+1"}})), "setting_invalid");
    assert_eq!(refused(json!({"accounts": {"revenue": "72"}})), "setting_invalid");
    assert_eq!(refused(json!({"fee_vat": "some"})), "setting_invalid");
    assert_eq!(refused(json!({"owner_email": "gerente"})), "owner_email_invalid");

    let typed = json!({"accounts": {"stripe": " 12 9 9", "bank": 1202}, "fee_vat": "Reverse charge"});
    let saved = world.apply(&seller, json!({ "books": typed })).unwrap();
    let stored = &saved.settings.split().0["books"];
    assert_eq!(stored["accounts"], json!({"stripe": "1299", "bank": "1202"}));
    assert_eq!(stored["fee_vat"], "reverse_charge");
}

//! The close in the console and on the command line, and its files.

use std::fs;
use std::process::Command;

use faturista::actions::review;
use faturista::app::Config;
use faturista::close::tables::{Table, Topic};
use faturista::sandbox::{LineSpec, SaleSpec};
use faturista::words::Language;
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::{approve, jump, priced, report, sell};
use crate::browser::{Browser, complaint};
use crate::sweep::reconcile;
use crate::world::{ACTOR, Provider, World};

const MARCH: &str = "/companies/oficina/close/2027-03";

#[test]
fn a_month_is_reconciled_previewed_signed_off_and_reopened() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    sell(&world, &seller, &priced(1000));
    jump(&world, "2027-04-02T10:00:00Z");
    let (browser, sign) = (Browser::administrator(&world), format!("{MARCH}/sign"));
    let firm = browser.page("/close");
    assert!(firm.contains("March 2027") && firm.contains("Not checked") && firm.contains("<dd>3</dd>"), "{firm}");
    assert!(complaint(&browser.confirm(&sign, &browser.get(&sign)).text()).contains("does not balance"));

    assert!(browser.follow(browser.post(&format!("{MARCH}/reconcile"), &[])).contains("updates by itself"));
    world.settle();
    let stale = browser.get(&sign);
    sell(&world, &seller, &priced(500).paid_at("2027-03-31T12:00:00Z".parse().unwrap()));
    assert_eq!(browser.confirm(&sign, &stale).status / 100, 4);
    assert!(browser.follow(browser.confirm(&sign, &browser.get(&sign))).contains("Signed off by ana@example.com"));
    let trail = browser.page("/settings/audit?action=month_signed_off");
    assert!(trail.contains("<small>March 2027</small>") && trail.contains("Stripe 18,45"));
    let reopen = format!("{MARCH}/reopen");
    assert!(browser.follow(browser.confirm(&reopen, &browser.get(&reopen))).contains("Reopened by ana@example.com"));
    for month in ["2026-12", "2027-05", "soon"] {
        assert_eq!(browser.get(&format!("/companies/oficina/close/{month}")).status, 404);
    }
}

#[test]
fn every_table_opens_and_downloads_and_typed_text_stays_text() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let refund = seller.shop.refund(&sell(&world, &seller, &priced(123_456)), 1230);
    let untaxed = sell(&world, &seller, &SaleSpec::of([LineSpec::new("Donativo", 4000).untaxed()]));
    seller.shop.dispute(&untaxed);
    seller.shop.payout();
    reconcile(&world, &seller);
    approve(&world, &seller, &refund.id);
    review::exclude(&world.app, ACTOR, world.sale(&seller, &untaxed.id).id, None, "=1+1 & 2").unwrap();

    let (browser, march) = (Browser::administrator(&world), report(&world, &seller, "2027-03"));
    assert!(browser.page(&format!("{MARCH}/summary")).contains("=1+1 &#38; 2"));
    assert!(browser.get(&format!("{MARCH}/workbook")).text().starts_with("PK"));
    for topic in Topic::iter() {
        browser.page(&format!("{MARCH}?table={topic}&page=99"));
        assert!(!browser.page(&format!("{MARCH}/csv?table={topic}")).contains('⟦'));
        let table = Table::of(&march, &world.company(&seller), topic, Language::Pt);
        assert!(table.rows.iter().all(|row| row.values.len() == table.columns.len()), "{topic}");
    }
    let csv = browser.page(&format!("{MARCH}/csv?table=payments"));
    assert!(csv.contains(";1518,51;EUR;1518,51;FR WEB/1;10/03/2027;1518,51;Issued;"), "{csv}");
    assert!(csv.contains(";-12,30;NC WEB/1;") && csv.contains(";'=1+1 & 2 (ana@example.com);"), "{csv}");
}

#[test]
fn the_command_reports_and_exports_a_month_that_does_not_balance() {
    let world = World::with("2025-03-10T10:00:00Z", Config::default());
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"start_date": "2025-03-01"}));
    sell(&world, &seller, &priced(1000));
    let folder = &world.location.data_dir;
    let close = |more: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_faturista"));
        command.current_dir(folder).args(["close", "--data-dir", ".", "--company", "Oficina", "--month", "03/2025"]);
        let output = command.args(more).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let found: Value = serde_json::from_str(&close(&["--json", "--csv", "a.csv", "--xlsx", "a.xlsx"])).unwrap();
    assert_eq!(
        (&found["balanced"], &found["stripe_total"], &found["vat"][0]["tax"]),
        (&json!(false), &json!(1230), &json!(230))
    );
    assert!(fs::read_to_string(folder.join("a.csv")).unwrap().contains("10/03/2025;Pagamento;"));
    assert!(fs::read(folder.join("a.xlsx")).unwrap().starts_with(b"PK"));
    assert!(close(&["--table", "Documents"]).contains("FR WEB/1"));
    assert!(close(&["--sign-off", "--note", "Conta encerrada"]).contains("Conta encerrada"));
}
